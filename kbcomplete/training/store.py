"""Stores each trained model in a folder of its own, with a JSON card that describes it."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from kbcomplete.errors import ModelError
from kbcomplete.util.files import locked, scratch_folder
from kbcomplete.util.folders import cache_folder, folder_in
from kbcomplete.util.progress import log

Card = TypeVar("Card")


@dataclass(frozen=True)
class ModelStore(Generic[Card]):
    """Reads and writes the models of one kind, in the folder `name` of a home."""

    name: str
    card_file: str
    #: The dataclass of the card. Its field `format` may be at most `newest_format`.
    card_type: type[Card]
    newest_format: int

    def root(self, home: Path) -> Path:
        """Make and return the folder that holds this kind's models."""
        return folder_in(home, self.name)

    def folders(self, home: Path) -> list[Path]:
        """List the models' folders by name. Drafts and checkpoints are hidden, and left out."""
        return sorted(home.glob(f"{self.name}/[!.]*/"))

    def cards(self, home: Path) -> Iterator[tuple[Path, Card]]:
        """Yield each model's folder and card, and warn of those whose cards cannot be read."""
        for folder in self.folders(home):
            with passed_over_if_damaged():
                yield folder, self.read_card(folder)

    def read_card(self, folder: Path) -> Card:
        """Read a model's card, and refuse one that is damaged or from a later release."""
        file = folder / self.card_file
        try:
            written = msgspec.json.decode(file.read_bytes(), type=dict)
            if written.get("format", 0) > self.newest_format:
                raise ModelError(f"The model in {folder} needs a later release of kbcomplete.")
            return msgspec.convert(written, self.card_type)
        except (OSError, TypeError, ValueError) as error:
            raise damaged(file, error) from error

    def save(self, folder: Path, card: Card, write_files: Callable[[Path], None]) -> None:
        """Store a model in `folder`, where it appears whole or not at all.

        `write_files` writes the model's files, other than its card, into the folder it is given.
        """
        with scratch_folder(folder.parent, "saving") as scratch:
            (draft := scratch / "model").mkdir()
            write_files(draft)
            (draft / self.card_file).write_bytes(msgspec.json.format(msgspec.json.encode(card)))
            if folder.exists():
                shutil.move(folder, scratch / "replaced")
            draft.rename(folder)


def damaged(file: Path, cause: Exception) -> ModelError:
    return ModelError(f"{file} is missing or damaged ({cause}).")


@contextmanager
def passed_over_if_damaged() -> Iterator[None]:
    """End the block with a warning if it reads a damaged model, as another one can serve."""
    try:
        yield
    except ModelError as error:
        log.warning("%s It is passed over.", error)


def log_misfits(reasons: Mapping[Path, str]) -> None:
    """Say why each model does not fit, unless one does, which has an empty reason."""
    if all(reasons.values()):
        for folder, reason in reasons.items():
            log.info("The stored model %s does not fit. %s", folder.name, reason)


def name_for(identity: object) -> str:
    """Return a name of 12 hex digits that is a hash of anything that can be written as JSON."""
    return hashlib.sha256(msgspec.json.encode(identity)).hexdigest()[:12]


@contextmanager
def checkpoint_folder(parent: Path, name: str) -> Iterator[Path]:
    """Yield a locked folder for a training run's checkpoints, and remove it if the block succeeds.

    `name` must cover all that the training depends on, as a later run of that name resumes it.
    """
    folder = parent / f".checkpoints-{name}"
    # The lock is kept elsewhere, so that it outlasts the folder for a process that waits on it.
    with locked(cache_folder("locks") / name_for(os.fsencode(folder)), "training the same model"):
        folder.mkdir(exist_ok=True)
        yield folder
        shutil.rmtree(folder, ignore_errors=True)

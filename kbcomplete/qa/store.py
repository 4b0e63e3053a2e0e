"""Trained ensembles on disk."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

import msgspec

from kbcomplete.errors import ModelError
from kbcomplete.files import scratch_folder
from kbcomplete.places import StrPath, folder_in
from kbcomplete.qa.members import Member
from kbcomplete.qa.settings import MEMBERS

QA_FORMAT = 1
_CARD_FILE = "qa.json"


@dataclass(frozen=True)
class QaCard:
    format: int
    #: By member. Each has a folder of its name.
    weights: dict[str, float]
    #: The same without `knowledge`.
    weights_without_graph: dict[str, float]
    training_questions: int
    dev_questions: int
    #: Cross-validated, in percent.
    dev_accuracy: float
    seed: int


@dataclass(frozen=True)
class QaModel:
    folder: Path
    card: QaCard

    @classmethod
    def open(cls, home: Path, folder: StrPath | None) -> Self:
        """By default the last that was trained in `home`."""
        trained = sorted(home.glob("qa/[!.]*/"))
        if folder is None and not trained:
            raise ModelError(f"There is no reading model in {home}. Run `kbc qa train` first.")
        file = (trained[-1] if folder is None else Path(folder)) / _CARD_FILE
        try:
            written = msgspec.json.decode(file.read_bytes(), type=dict)
            if written.get("format", 0) > QA_FORMAT:
                raise ModelError(f"The model in {file.parent} needs a later release of kbcomplete.")
            card = msgspec.convert(written, QaCard)
            for weights in (card.weights, card.weights_without_graph):
                if not weights or weights.keys() - set(MEMBERS):
                    raise ValueError("its members are unknown")
        except (OSError, TypeError, ValueError) as error:
            raise ModelError(f"{file} is missing or damaged ({error}).") from error
        return cls(file.parent, card)

    @classmethod
    def save(cls, home: Path, card: QaCard, members: Mapping[str, Member]) -> Self:
        """The folder appears with all its files, or not at all. It replaces no other."""
        folder = models_folder(home) / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"
        with scratch_folder(folder.parent, "saving") as scratch:
            for name, member in members.items():
                (scratch / "model" / name).mkdir(parents=True)
                member.save(scratch / "model" / name)
            (scratch / "model" / _CARD_FILE).write_bytes(
                msgspec.json.format(msgspec.json.encode(card))
            )
            (scratch / "model").rename(folder)
        return cls(folder, card)


def models_folder(home: Path) -> Path:
    return folder_in(home, "qa")

"""Save trained ensembles to disk and open them again."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from kbcomplete.errors import ModelError
from kbcomplete.qa.members import Member
from kbcomplete.qa.settings import MEMBERS
from kbcomplete.training.store import ModelStore
from kbcomplete.util.folders import StrPath

QA_FORMAT = 1


@dataclass(frozen=True)
class QaCard:
    """The description of a trained ensemble, stored as `qa.json` in its folder."""

    format: int
    #: Each member's weight, by name. A member's files are in a subfolder of that name.
    weights: dict[str, float]
    #: The weights to use when no graph is loaded, which leave out the `knowledge` member.
    weights_without_graph: dict[str, float]
    training_questions: int
    dev_questions: int
    #: The ensemble's cross-validated accuracy on the dev questions, in percent.
    dev_accuracy: float
    seed: int

    def __post_init__(self) -> None:
        for weights in (self.weights, self.weights_without_graph):
            if not weights or weights.keys() - set(MEMBERS):
                raise ValueError("its members are unknown")


READING_MODELS = ModelStore("qa", "qa.json", QaCard, QA_FORMAT)


@dataclass(frozen=True)
class QaModel:
    """A trained ensemble on disk: its folder and its card."""

    folder: Path
    card: QaCard

    @classmethod
    def open(cls, home: Path, folder: StrPath | None) -> Self:
        """Open the ensemble in `folder`, or by default the one last trained in `home`."""
        trained = READING_MODELS.folders(home)
        if folder is None and not trained:
            raise ModelError(f"There is no reading model in {home}. Run `kbc qa train` first.")
        chosen = trained[-1] if folder is None else Path(folder)
        return cls(chosen, READING_MODELS.read_card(chosen))

    @classmethod
    def save(cls, home: Path, card: QaCard, members: Mapping[str, Member]) -> Self:
        """Store an ensemble in a new folder that is named by the time."""

        def write_files(draft: Path) -> None:
            for name, member in members.items():
                (draft / name).mkdir()
                member.save(draft / name)

        folder = READING_MODELS.root(home) / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"
        READING_MODELS.save(folder, card, write_files)
        return cls(folder, card)

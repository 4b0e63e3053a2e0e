"""Train and open the members of an ensemble. Only the neural members import torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from kbcomplete.qa.knowledge import Knowledge
from kbcomplete.qa.questions import Question, Reading
from kbcomplete.qa.regression import Regression
from kbcomplete.training.store import name_for

if TYPE_CHECKING:
    from kbcomplete.qa.neural import NeuralReader


class Member(Protocol):
    """A trained reader that scores the choices of questions and can be saved to a folder."""

    def read(self, questions: Sequence[Question]) -> Reading: ...

    def save(self, folder: Path) -> None: ...


@dataclass(frozen=True)
class Recipe:
    """The settings from which one member is trained."""

    #: `lr`, `knowledge`, `attention`, `encoder`, or the name of a baseline with its own class.
    kind: str
    #: The name or path of the word vectors or the encoder. None means the kind's default.
    source: str | None = None
    seed: int = 0
    #: None means the number in the kind's own schedule.
    epochs: int | None = None


def train_member(
    recipe: Recipe,
    train: Sequence[Question],
    dev: Sequence[Question],
    knowledge: Knowledge | None,
    device: str,
    checkpoints: Path,
    reader_class: "type[NeuralReader] | None" = None,
) -> Member:
    """Train one member of an ensemble.

    A neural member resumes from `checkpoints`, a folder that belongs to these questions alone.
    `reader_class` overrides the class that `recipe.kind` names, for baselines that are not members.
    """
    if recipe.kind in ("lr", "knowledge"):
        return Regression.trained(train, knowledge if recipe.kind == "knowledge" else None)
    from kbcomplete.model.device import seeded, use_device

    kind, torch_device = reader_class or _neural(recipe.kind), use_device(device)
    with seeded(recipe.seed, torch_device):
        reader = kind(recipe.source or kind.default_source, torch_device)
        schedule = kind.schedule._replace(epochs=recipe.epochs or kind.schedule.epochs)
        folder = checkpoints / name_for([recipe.kind, recipe.seed, reader.identity, schedule])
        folder.mkdir(exist_ok=True)
        reader.fit(train, dev, schedule, folder)
    return reader


def open_member(kind: str, folder: Path, knowledge: Knowledge | None, device: str) -> Member:
    if kind in ("lr", "knowledge"):
        return Regression.open(folder, knowledge if kind == "knowledge" else None)
    from kbcomplete.model.device import seeded, use_device

    with seeded(0, torch_device := use_device(device)):
        return _neural(kind).open(folder, torch_device)


def _neural(kind: str) -> "type[NeuralReader]":
    """Import and return the reader class for a neural kind of member."""
    from kbcomplete.qa.attention import AttentionNetwork
    from kbcomplete.qa.encoder import Encoder

    return {"attention": AttentionNetwork, "encoder": Encoder}[kind]

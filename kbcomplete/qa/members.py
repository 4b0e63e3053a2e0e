"""The readers that an ensemble can have. Only the neural ones load torch."""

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
    def read(self, questions: Sequence[Question]) -> Reading: ...

    def save(self, folder: Path) -> None: ...


@dataclass(frozen=True)
class Recipe:
    #: `lr`, `knowledge`, or one of `_neural`'s.
    kind: str
    #: The word vectors or the encoder, if not the default.
    source: str | None = None
    seed: int = 0
    #: None for as many as its kind usually takes.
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
    """Train one member. A neural one resumes from `checkpoints`, a folder for these questions.

    `reader_class` is for a neural reader that is none of an ensemble's own kinds.
    """
    if recipe.kind in ("lr", "knowledge"):
        return Regression.trained(train, knowledge if recipe.kind == "knowledge" else None)
    from kbcomplete.model.device import seeded, use_device

    kind, chosen = reader_class or _neural(recipe.kind), use_device(device)
    with seeded(recipe.seed, chosen):
        reader = kind(recipe.source or kind.default_source, chosen)
        schedule = kind.schedule._replace(epochs=recipe.epochs or kind.schedule.epochs)
        folder = checkpoints / name_for([recipe.kind, recipe.seed, reader.identity, schedule])
        folder.mkdir(exist_ok=True)
        reader.fit(train, dev, schedule, folder)
    return reader


def open_member(kind: str, folder: Path, knowledge: Knowledge | None, device: str) -> Member:
    if kind in ("lr", "knowledge"):
        return Regression.open(folder, knowledge if kind == "knowledge" else None)
    from kbcomplete.model.device import seeded, use_device

    with seeded(0, place := use_device(device)):
        return _neural(kind).open(folder, place)


def _neural(kind: str) -> "type[NeuralReader]":
    from kbcomplete.qa.attention import AttentionNetwork
    from kbcomplete.qa.encoder import Encoder

    return {"attention": AttentionNetwork, "encoder": Encoder}[kind]

"""The readers that an ensemble can have. Only the neural ones load torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from kbcomplete.qa.knowledge import Knowledge
from kbcomplete.qa.questions import Question, Reading
from kbcomplete.qa.regression import Regression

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
) -> Member:
    if recipe.kind in ("lr", "knowledge"):
        return Regression.trained(train, knowledge if recipe.kind == "knowledge" else None)
    from kbcomplete.model.device import choose_device, seeded

    kind, place = _neural(recipe.kind), choose_device(device)
    with seeded(recipe.seed, place):
        reader = kind(recipe.source or kind.default_source, place)
        reader.fit(train, dev, kind.schedule._replace(epochs=recipe.epochs or kind.schedule.epochs))
    return reader


def open_member(kind: str, folder: Path, knowledge: Knowledge | None, device: str) -> Member:
    if kind in ("lr", "knowledge"):
        return Regression.open(folder, knowledge if kind == "knowledge" else None)
    from kbcomplete.model.device import choose_device, seeded

    with seeded(0, place := choose_device(device)):
        return _neural(kind).open(folder, place)


def _neural(kind: str) -> "type[NeuralReader]":
    from kbcomplete.qa.attention import AttentionNetwork
    from kbcomplete.qa.encoder import Encoder
    from kbcomplete.qa.story_blind import AnswersOnly, QuestionAndAnswers

    kinds: dict[str, type[NeuralReader]] = {
        "attention": AttentionNetwork,
        "encoder": Encoder,
        "a-only": AnswersOnly,
        "qa-only": QuestionAndAnswers,
    }
    return kinds[kind]

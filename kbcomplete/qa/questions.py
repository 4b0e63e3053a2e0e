"""Define a question about a story, a reader's output, and helpers that work on both."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kbcomplete.corpus.sentences import split_sentences
from kbcomplete.errors import InputError
from kbcomplete.util.arrays import Array, Indices


@dataclass(frozen=True)
class Question:
    """A multiple-choice question about a story."""

    story: str
    question: str
    choices: Sequence[str]
    #: The index of the right choice, from 0, or None if it is unknown.
    correct: int | None = None
    id: str = ""
    #: A label to group results by. MCScript's test set has `commonsense` and `text`.
    type: str = ""

    def __post_init__(self) -> None:
        if isinstance(self.choices, str) or len(self.choices) < 2:
            raise InputError("A question needs two or more choices.")
        parts = {
            "The story": [self.story],
            "The question": [self.question],
            "A choice": self.choices,
        }
        for name, texts in parts.items():
            if not all(text.strip() for text in texts):
                raise InputError(f"{name} is empty.")
        if self.correct is not None and not 0 <= self.correct < len(self.choices):
            raise InputError(f"`correct` must be from 0 to {len(self.choices) - 1}.")

    @property
    def sentences(self) -> list[str]:
        return _sentences(self.story)


_sentences = lru_cache(4096)(split_sentences)


class Reading(NamedTuple):
    """A reader's scores for the choices of some questions, and its attention to their stories."""

    #: [questions, most choices]: logits, and minus infinity beyond a question's choices.
    scores: Array
    #: For each question, [choices, sentences]: how much each choice's score drew on each sentence.
    attention: list[Array]


def score_table(scores: Iterable[Sequence[float] | Array]) -> Array:
    """Stack each question's scores into [questions, most choices], padded with minus infinity."""
    rows = list(scores)
    table = np.full((len(rows), max(map(len, rows))), -np.inf)
    for index, row in enumerate(rows):
        table[index, : len(row)] = row
    return table


def shares(attention: Array) -> Array:
    """Normalise `attention` so that its last axis sums to 1. A row of zeros stays zero."""
    return np.asarray(attention / attention.sum(axis=-1, keepdims=True).clip(min=1e-30))


def by_story(questions: Sequence[Question]) -> list[list[int]]:
    """Return the indices of the questions, grouped by story."""
    indices: dict[str, list[int]] = {}
    for index, question in enumerate(questions):
        indices.setdefault(question.story, []).append(index)
    return list(indices.values())


def answer_key(questions: Sequence[Question]) -> Indices:
    """Return the index of each question's right choice. Raise InputError if one has none."""
    for one in questions:
        if one.correct is None:
            raise InputError(
                f"The question {one.id or one.question!r} has no correct choice marked."
            )
    return np.array([one.correct for one in questions])


def are_right(scores: Array, questions: Sequence[Question]) -> Array:
    """Return each question's credit: 1 if the right choice has the top score, and else 0.

    `scores` is [questions, most choices]. A right choice among n that tie for the top earns 1 / n.
    """
    best = scores == scores.max(axis=1, keepdims=True)
    return np.asarray(best[np.arange(len(best)), answer_key(questions)] / best.sum(axis=1))

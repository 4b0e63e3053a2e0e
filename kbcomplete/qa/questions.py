"""Questions about stories, and what a reader makes of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kbcomplete.corpus.sentences import split_sentences
from kbcomplete.errors import InputError
from kbcomplete.util.arrays import Array


@dataclass(frozen=True)
class Question:
    story: str
    question: str
    choices: Sequence[str]
    #: The place of the right choice, from 0, where it is known.
    correct: int | None = None
    id: str = ""
    #: MCScript's test set tells `commonsense` from `text`.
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
    #: [questions, most choices]: logits, and minus infinity beyond a question's choices.
    scores: Array
    #: For each question, [choices, sentences]: how much each choice's score drew on each sentence.
    attention: list[Array]


def score_table(scores: Iterable[Sequence[float] | Array]) -> Array:
    """From a row of scores for each question, as `Reading.scores`."""
    rows = list(scores)
    table = np.full((len(rows), max(map(len, rows))), -np.inf)
    for place, row in enumerate(rows):
        table[place, : len(row)] = row
    return table


def shares(attention: Array) -> Array:
    """Scaled so that the last axis sums to 1, or stays 0."""
    return np.asarray(attention / attention.sum(axis=-1, keepdims=True).clip(min=1e-30))


def by_story(questions: Sequence[Question]) -> list[list[int]]:
    """The places of each story's questions."""
    places: dict[str, list[int]] = {}
    for place, question in enumerate(questions):
        places.setdefault(question.story, []).append(place)
    return list(places.values())


def answer_key(questions: Sequence[Question]) -> Array:
    for one in questions:
        if one.correct is None:
            raise InputError(
                f"The question {one.id or one.question!r} has no correct choice marked."
            )
    return np.array([one.correct for one in questions])


def are_right(scores: Array, questions: Sequence[Question]) -> Array:
    """By question. Where the right choice ties with others, it has its share."""
    best = scores == scores.max(axis=1, keepdims=True)
    return np.asarray(best[np.arange(len(best)), answer_key(questions)] / best.sum(axis=1))

"""Rebuild the paper's table 1, which breaks the dev set down by type of question."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from kbcomplete.corpus.sentences import tokenise
from kbcomplete.qa.questions import Question
from kbcomplete.qa.regression import stems_of
from kbcomplete.util.arrays import Array


@dataclass(frozen=True)
class TypeResult:
    """One question type's share of the dev set and a system's accuracy on it, in percent."""

    type: str
    share: float
    paper_share: float
    system: str
    accuracy: float | None


def _yes_and_no(words: int | None, question: Question) -> bool:
    """Say whether the choices, cut to their first `words` words, are "yes" and "no"."""
    answers = ([word for word in tokenise(one) if word.isalnum()] for one in question.choices)
    return sorted(one[:words] for one in answers) == [["no"], ["yes"]]


def _begins_with(word: str, question: Question) -> bool:
    return tokenise(question.question)[:1] == [word]


def _in_story(every: bool, right: Sequence[bool], question: Question) -> bool:
    """Say whether the story has every stem of some answers or, if not `every`, none of them.

    `right` selects the answers: [True] the right one, [False] the wrong ones, [True, False] all.
    """
    chosen = [one for at, one in enumerate(question.choices) if (at == question.correct) in right]
    words, story = frozenset().union(*map(stems_of, chosen)), stems_of(question.story)
    return words <= story if every else words.isdisjoint(story)


#: The paper's share, in percent, of the questions that begin with each word.
_ASKING = {
    "who": 13.0,
    "what": 12.8,
    "where": 8.9,
    "when": 5.4,
    "how": 17.6,
    "why": 12.1,
    "which": 0.4,
}
#: Each type's name, its share in the paper, and the test of whether a question has that type.
_TYPES: list[tuple[str, float, Callable[[Question], bool]]] = [
    ("yes/no", 22.8, partial(_yes_and_no, 1)),
    ("yes/no only", 9.4, partial(_yes_and_no, None)),
    *[(word, share, partial(_begins_with, word)) for word, share in _ASKING.items()],
    ("all correct answer words in the story", 23.7, partial(_in_story, True, [True])),
    ("no correct answer word in the story", 30.7, partial(_in_story, False, [True])),
    ("all incorrect answer words in the story", 13.7, partial(_in_story, True, [False])),
    ("no incorrect answer word in the story", 37.6, partial(_in_story, False, [False])),
    ("no word of either answer in the story", 15.6, partial(_in_story, False, [True, False])),
]


def type_table(dev: Sequence[Question], system: str, right: Array) -> list[TypeResult]:
    """Return a row for each type of question. `right` is the system's credit for each question."""
    rows = []
    for name, published, applies in _TYPES:
        chosen = np.array(list(map(applies, dev)))
        accuracy = 100 * float(right[chosen].mean()) if chosen.any() else None
        rows.append(TypeResult(name, 100 * float(chosen.mean()), published, system, accuracy))
    return rows

"""More wrong answers for training, taken from the most similar questions."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from kbcomplete.corpus.sentences import tokenise
from kbcomplete.qa.questions import Question, answer_key
from kbcomplete.util.arrays import Array
from kbcomplete.util.sequences import batches

_NEIGHBOURS = 10


def nearest_questions(
    questions: Sequence[Question], vectors: Callable[[Sequence[str]], Array]
) -> list[list[int]]:
    """For each, the places of the others whose mean word vector has the highest cosine."""
    tokens = [tokenise(one.question) or [one.question] for one in questions]
    words = sorted({word for its in tokens for word in its})
    table = dict(zip(words, vectors(words).astype(np.float32), strict=True))
    means = np.array([np.mean([table[word] for word in its], axis=0) for its in tokens])
    means /= np.linalg.norm(means, axis=1, keepdims=True)
    nearest = []
    for places in batches(np.arange(len(means)), 1000):
        cosines = means[places] @ means.T
        cosines[np.arange(len(places)), places] = -np.inf
        count = min(_NEIGHBOURS, len(means) - 1)
        nearest += np.argpartition(-cosines, count, axis=1)[:, :count].tolist()
    return nearest


def with_negatives(
    questions: Sequence[Question], nearest: list[list[int]], count: int, kept: bool, seed: int
) -> list[Question]:
    """Up to `count` choices each. Unless `kept`, its own wrong ones are drawn like any other."""
    random, result = np.random.default_rng(seed), []
    for question, correct, others in zip(questions, answer_key(questions), nearest, strict=True):
        right = question.choices[correct]
        own = [one for place, one in enumerate(question.choices) if place != correct]
        pool = own + [one for place in others for one in questions[place].choices]
        drawn = list({_plain(one): one for one in pool}.values())
        drawn = (own if kept else []) + [drawn[place] for place in random.permutation(len(drawn))]
        wrong = {_plain(one): one for one in drawn if _plain(one) != _plain(right)}
        choices = [right, *(list(wrong.values()) or own)][:count]
        result.append(replace(question, choices=choices, correct=0))
    return result


def _plain(answer: str) -> tuple[str, ...]:
    return tuple(word for word in tokenise(answer) if word[0].isalnum())

"""Give training questions more wrong answers, taken from the most similar questions."""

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
    """Return the indices of each question's nearest others, by the cosine of mean word vectors."""
    tokens = [tokenise(one.question) or [one.question] for one in questions]
    words = sorted({word for question_words in tokens for word in question_words})
    table = dict(zip(words, vectors(words).astype(np.float32), strict=True))
    means = np.array(
        [np.mean([table[word] for word in question_words], axis=0) for question_words in tokens]
    )
    means /= np.linalg.norm(means, axis=1, keepdims=True)
    nearest = []
    for indices in batches(np.arange(len(means)), 1000):
        cosines = means[indices] @ means.T
        cosines[np.arange(len(indices)), indices] = -np.inf
        count = min(_NEIGHBOURS, len(means) - 1)
        nearest += np.argpartition(-cosines, count, axis=1)[:, :count].tolist()
    return nearest


def with_negatives(
    questions: Sequence[Question], nearest: list[list[int]], count: int, kept: bool, seed: int
) -> list[Question]:
    """Return the questions with up to `count` choices each, the right one first.

    Wrong choices are drawn from the question's own and from all choices of its `nearest` questions.
    With `kept`, its own wrong choices come before any that are drawn.
    """
    random, result = np.random.default_rng(seed), []
    for question, correct, others in zip(questions, answer_key(questions), nearest, strict=True):
        right = question.choices[correct]
        own = [one for index, one in enumerate(question.choices) if index != correct]
        pool = own + [one for index in others for one in questions[index].choices]
        drawn = list({_plain(one): one for one in pool}.values())
        drawn = (own if kept else []) + [drawn[index] for index in random.permutation(len(drawn))]
        wrong = {_plain(one): one for one in drawn if _plain(one) != _plain(right)}
        choices = [right, *(list(wrong.values()) or own)][:count]
        result.append(replace(question, choices=choices, correct=0))
    return result


def _plain(answer: str) -> tuple[str, ...]:
    """Return an answer's words without punctuation, as a key for finding duplicates."""
    return tuple(word for word in tokenise(answer) if word[0].isalnum())

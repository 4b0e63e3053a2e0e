"""Combine the scores of several readers, with weights fitted by logistic regression."""

import zlib
from collections.abc import Sequence

import numpy as np

from kbcomplete.qa.questions import Question, answer_key
from kbcomplete.util.arrays import Array, Indices

FOLDS = 10


def as_votes(scores: Array) -> Array:
    """Replace each question's top score by 1 and its others by 0. Padding stays minus infinity."""
    return np.where(np.isfinite(scores), scores == scores.max(axis=-1, keepdims=True), -np.inf)


def fit_weights(scores: Array, questions: Sequence[Question]) -> Array:
    """Return a non-negative weight for each reader, from `scores`, [readers, questions, choices].

    The regression's features are the readers' margins: the right choice's score minus a wrong
    one's.
    """
    from sklearn.linear_model import LogisticRegression

    key, rows = answer_key(questions), np.arange(len(questions))
    is_wrong = np.isfinite(scores[0]) & (np.arange(scores.shape[2]) != key[:, None])
    margins = (scores[:, rows, key, None] - scores)[:, is_wrong].T
    regression = LogisticRegression(fit_intercept=False)
    regression.fit(np.concatenate([margins, -margins]), np.repeat([1, 0], len(margins)))
    # A reader can be worse than chance on a small dev set. A negative weight would invert it.
    weights = regression.coef_[0].clip(min=0)
    return np.asarray(weights if weights.any() else np.full(len(weights), 1e-3))


def combined(scores: Array, weights: Array) -> Array:
    """Sum `scores`, [readers, questions, choices], over the readers with the given weights."""
    is_choice = np.isfinite(scores[0])
    return np.where(is_choice, np.tensordot(weights, np.where(is_choice, scores, 0), 1), -np.inf)


def cross_validated(scores: Array, questions: Sequence[Question]) -> Array:
    """Return the combined scores, with each fold's weights fitted on the other folds' stories."""
    folds, result = story_folds(questions), np.empty(scores.shape[1:])
    for fold in np.unique(folds):
        others = np.flatnonzero(folds != fold)
        weights = fit_weights(scores[:, others], [questions[index] for index in others.tolist()])
        result[folds == fold] = combined(scores[:, folds == fold], weights)
    return result


def story_folds(questions: Sequence[Question], seed: int = 0) -> Indices:
    """Return each question's fold, from 0 to FOLDS - 1. A story's questions share a fold."""
    stories = {one.story for one in questions}
    ordered = sorted(stories, key=lambda story: (zlib.crc32(story.encode()), story))
    folds = np.random.default_rng(seed).permutation(len(ordered)) % FOLDS
    fold_of = dict(zip(ordered, folds.tolist(), strict=True))
    return np.array([fold_of[one.story] for one in questions])

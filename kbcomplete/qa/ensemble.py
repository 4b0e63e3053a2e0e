"""Weighing several readers by a logistic regression."""

import zlib
from collections.abc import Sequence

import numpy as np

from kbcomplete.qa.questions import Question, answer_key
from kbcomplete.util.arrays import Array

FOLDS = 10


def as_votes(scores: Array) -> Array:
    """1 for a reader's choice and 0 for the others."""
    return np.where(np.isfinite(scores), scores == scores.max(axis=-1, keepdims=True), -np.inf)


def fit_weights(scores: Array, questions: Sequence[Question]) -> Array:
    """`scores` is [readers, questions, choices]. It learns from each right choice's leads."""
    from sklearn.linear_model import LogisticRegression

    key, places = answer_key(questions), np.arange(len(questions))
    is_wrong = np.isfinite(scores[0]) & (np.arange(scores.shape[2]) != key[:, None])
    leads = (scores[:, places, key, None] - scores)[:, is_wrong].T
    regression = LogisticRegression(fit_intercept=False)
    regression.fit(np.concatenate([leads, -leads]), np.repeat([1, 0], len(leads)))
    # A reader that is worse than chance on a few questions must not be turned round.
    weights = regression.coef_[0].clip(min=0)
    return np.asarray(weights if weights.any() else np.full(len(weights), 1e-3))


def combined(scores: Array, weights: Array) -> Array:
    is_choice = np.isfinite(scores[0])
    return np.where(is_choice, np.tensordot(weights, np.where(is_choice, scores, 0), 1), -np.inf)


def cross_validated(scores: Array, questions: Sequence[Question]) -> Array:
    """Each question's combined scores, with weights from the stories of the other folds."""
    folds, result = story_folds(questions), np.empty(scores.shape[1:])
    for fold in np.unique(folds):
        others = np.flatnonzero(folds != fold)
        weights = fit_weights(scores[:, others], [questions[place] for place in others.tolist()])
        result[folds == fold] = combined(scores[:, folds == fold], weights)
    return result


def story_folds(questions: Sequence[Question], seed: int = 0) -> Array:
    """By question, from 0 to FOLDS - 1. The stories are dealt out in turn."""
    stories = {one.story for one in questions}
    dealt = sorted(stories, key=lambda story: (zlib.crc32(story.encode()), story))
    turns = np.random.default_rng(seed).permutation(len(dealt)) % FOLDS
    fold_of = dict(zip(dealt, turns.tolist(), strict=True))
    return np.array([fold_of[one.story] for one in questions])

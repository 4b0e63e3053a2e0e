"""Turning the model's scores into the chance that this graph's reviewers accept a fact."""

from collections.abc import Mapping

import numpy as np

from kbcomplete.arrays import Array
from kbcomplete.facts import RELATION_NUMBERS, RELATIONS, Triple
from kbcomplete.graph.candidates import Stored

#: Someone who only ever accepts, and skips the rest, has said nothing about the odds.
FEWEST_DECISIONS, FEWEST_OF_EACH = 30, 5
#: The prior, in logits: of the ceiling, of the offset, and of each relation's own offset.
_MEANS = np.array([3.0, 0.0, *[0.0] * len(RELATIONS)])
_SPREADS = np.array([2.0, 1.5, *[0.3] * len(RELATIONS)])


class Feedback:
    """Fits a ceiling, and shifts the scores' logits by relation.

    It fits no slope: one that suits the reviewed top of the queue overrates all that lies below.
    """

    def __init__(self, stored: Mapping[Triple, Stored]) -> None:
        judged = [
            (one.score, RELATION_NUMBERS[triple.relation], one.status == "accepted")
            for triple, one in stored.items()
            if one.judged
        ]
        scores, relations, accepted = np.array(judged).reshape(-1, 3).T
        self.decisions = len(judged)
        rarer = min(accepted.sum(), len(judged) - accepted.sum())
        self.applies = len(judged) >= FEWEST_DECISIONS and rarer >= FEWEST_OF_EACH
        if self.applies:
            self._ceiling, self._offsets = _fit(_logit(scores), relations.astype(int), accepted)

    def confidence(self, scores: Array, relations: Array | slice = slice(None)) -> Array:
        """Without `relations`, the last axis of `scores` has them all."""
        if not self.applies:
            return scores
        shifted = _logit(scores) + self._offsets[relations]
        return np.asarray(self._ceiling * _sigmoid(shifted), np.float32)


def _logit(scores: Array) -> Array:
    within = scores.astype(float).clip(1e-12, 1 - 1e-6)
    return np.asarray(np.log(within / (1 - within)))


def _sigmoid(logits: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-logits)))


def _fit(logits: Array, relations: Array, accepted: Array) -> tuple[float, Array]:
    from scipy.optimize import minimize

    def cost(weights: Array) -> tuple[float, Array]:
        ceiling, below = (
            _sigmoid(weights[0]),
            _sigmoid(logits + weights[1] + weights[2:][relations]),
        )
        chance, strain = ceiling * below, (weights - _MEANS) / _SPREADS
        likelihood = np.where(accepted, chance, 1 - chance)
        pull = np.where(accepted, -1, chance / likelihood)  # the gradient in log(chance)
        by_relation = np.bincount(relations, pull * (1 - below), len(RELATIONS))
        gradient = np.r_[pull.sum() * (1 - ceiling), by_relation.sum(), by_relation]
        return strain @ strain / 2 - np.log(likelihood).sum(), gradient + strain / _SPREADS

    weights = minimize(cost, _MEANS, jac=True, bounds=[(-20, 20)] * len(_MEANS)).x
    return float(_sigmoid(weights[0])), weights[1] + weights[2:]

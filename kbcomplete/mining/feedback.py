"""Turning the model's scores into the chance that this graph's reviewers accept a fact."""

from collections.abc import Mapping

import numpy as np

from kbcomplete.arrays import Array
from kbcomplete.facts import RELATION_NUMBERS, RELATIONS, Triple
from kbcomplete.graph.candidates import Stored

#: Someone who only ever accepts, and skips the rest, has said nothing about the odds.
FEWEST_DECISIONS, FEWEST_OF_EACH = 30, 5
#: The prior's spread: of the slope about 1, of the offset, and of each relation's own offset.
_SPREADS = np.array([0.5, 1.5, *[0.5] * len(RELATIONS)])
#: Decisions may flatten the model's order, but never turn it round.
_LEAST_SLOPE = 0.1


class Feedback:
    """A logistic regression of decisions on the score and the relation, held near no change."""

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
            self._slope, self._offsets = _fit(_logit(scores), relations.astype(int), accepted)

    def confidence(self, scores: Array, relations: Array | slice = slice(None)) -> Array:
        """Without `relations`, the last axis of `scores` has them all."""
        if not self.applies:
            return scores
        logits = self._slope * _logit(scores) + self._offsets[relations]
        return np.asarray(1 / (1 + np.exp(-logits)), np.float32)


def _logit(scores: Array) -> Array:
    within = scores.astype(float).clip(1e-12, 1 - 1e-6)
    return np.asarray(np.log(within / (1 - within)))


def _fit(logits: Array, relations: Array, accepted: Array) -> tuple[float, Array]:
    from scipy.optimize import minimize
    from scipy.special import expit

    features = np.column_stack([logits, np.ones(len(logits)), np.eye(len(RELATIONS))[relations]])
    start = np.eye(len(_SPREADS))[0]

    def cost(weights: Array) -> tuple[float, Array]:
        fitted, strain = features @ weights, (weights - start) / _SPREADS
        value = (np.logaddexp(0, fitted) - accepted * fitted).sum() + strain @ strain / 2
        return value, features.T @ (expit(fitted) - accepted) + strain / _SPREADS

    bounds = [(_LEAST_SLOPE, None)] + [(None, None)] * (len(start) - 1)
    slope, offset, *by_relation = minimize(cost, start, jac=True, bounds=bounds).x
    return float(slope), offset + np.array(by_relation)

"""Turning the model's scores into the chance that this graph's reviewers accept a fact."""

from collections.abc import Mapping

import numpy as np

from kbcomplete.facts import Triple
from kbcomplete.graph.candidates import Stored
from kbcomplete.relations import RelationSet
from kbcomplete.util.arrays import Array

#: Someone who only ever accepts, and skips the rest, has said nothing about the odds.
FEWEST_DECISIONS, FEWEST_OF_EACH = 30, 5
#: The prior, in logits: of the ceiling, of the offset, and of each relation's own offset.
_MEANS = (3.0, 0.0, 0.0)
_SPREADS = (2.0, 1.5, 0.3)


class ReviewerCalibration:
    """Fits a ceiling, and shifts the scores' logits by relation.

    It fits no slope: one that suits the reviewed top of the queue overrates all that lies below.
    """

    def __init__(self, stored: Mapping[Triple, Stored], relations: RelationSet) -> None:
        feedback = [
            (one.score, relations.numbers[triple.relation], one.status == "accepted")
            for triple, one in stored.items()
            if one.is_feedback
        ]
        scores, numbers, accepted = np.array(feedback).reshape(-1, 3).T
        self.decisions = len(feedback)
        rarer = min(accepted.sum(), len(feedback) - accepted.sum())
        self.applies = len(feedback) >= FEWEST_DECISIONS and rarer >= FEWEST_OF_EACH
        if self.applies:
            self._ceiling, self._offsets = _fit(
                _logit(scores), numbers.astype(int), accepted, len(relations)
            )

    def confidence(self, scores: Array, relations: Array) -> Array:
        """Return ceiling * sigmoid(logit(score) + the relation's offset), for each triple."""
        if not self.applies:
            return scores
        shifted = _logit(scores) + self._offsets[relations]
        return np.asarray(self._ceiling * _sigmoid(shifted), np.float32)

    def lowest_score_for(self, confidence: float) -> float:
        """Return a score below which no relation's triples reach this confidence."""
        if not self.applies or not confidence:
            return confidence
        logit = _logit(np.array(confidence / self._ceiling)) - self._offsets.max()
        return 0.999 * float(_sigmoid(logit))  # a little lower, for rounding


def _logit(scores: Array) -> Array:
    within = scores.astype(float).clip(1e-12, 1 - 1e-6)
    return np.asarray(np.log(within / (1 - within)))


def _sigmoid(logits: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-logits)))


def _fit(logits: Array, relations: Array, accepted: Array, count: int) -> tuple[float, Array]:
    from scipy.optimize import minimize

    means, spreads = (np.repeat(prior, [1, 1, count]) for prior in (_MEANS, _SPREADS))

    def cost(weights: Array) -> tuple[float, Array]:
        ceiling, below = (
            _sigmoid(weights[0]),
            _sigmoid(logits + weights[1] + weights[2:][relations]),
        )
        chance, strain = ceiling * below, (weights - means) / spreads
        likelihood = np.where(accepted, chance, 1 - chance)
        pull = np.where(accepted, -1, chance / likelihood)  # the gradient in log(chance)
        by_relation = np.bincount(relations, pull * (1 - below), count)
        gradient = np.r_[pull.sum() * (1 - ceiling), by_relation.sum(), by_relation]
        return strain @ strain / 2 - np.log(likelihood).sum(), gradient + strain / spreads

    weights = minimize(cost, means, jac=True, bounds=[(-20, 20)] * len(means)).x
    return float(_sigmoid(weights[0])), weights[1] + weights[2:]

"""Turns the models' estimates into the chance that this graph's reviewers accept a fact."""

from collections.abc import Mapping

import numpy as np

from kbcomplete.facts import Triple
from kbcomplete.graph.candidates import StoredCandidate
from kbcomplete.graph.runs import Edge
from kbcomplete.judge.combination import MINED, combined
from kbcomplete.relations import RelationSet
from kbcomplete.util.arrays import Array, Indices

#: Calibration needs this many decisions, and this many each of accepted and rejected candidates.
#: Someone who only ever accepts, and skips the rest, has said nothing about the odds.
FEWEST_DECISIONS, FEWEST_OF_EACH = 30, 5
#: The means and standard deviations of the normal priors, in logits: for the ceiling, for the
#: shared offset, and for each relation's own offset.
_MEANS = (3.0, 0.0, 0.0)
_SPREADS = (2.0, 1.5, 0.3)


class ReviewerCalibration:
    """Fits P(accepted) = ceiling * sigmoid(logit(estimate) + the relation's offset) to feedback.

    It fits no slope, as one that suits the reviewed top of the queue overrates all that lies below.
    With too few decisions, `applies` is false and estimates are left as they are.
    """

    def __init__(self, stored: Mapping[Triple, StoredCandidate], relations: RelationSet) -> None:
        feedback = {triple: one for triple, one in stored.items() if one.is_feedback}
        numbers = np.array([relations.numbers[triple.relation] for triple in feedback], int)
        accepted = np.array([one.status == "accepted" for one in feedback.values()], float)
        self.decisions = len(feedback)
        rarer = min(accepted.sum(), len(feedback) - accepted.sum())
        self.applies = len(feedback) >= FEWEST_DECISIONS and rarer >= FEWEST_OF_EACH
        if self.applies:
            self._ceiling, self._offsets = _fit(
                _logit(estimates_of(feedback)), numbers, accepted, len(relations)
            )

    def confidence(self, estimates: Array, relations: Indices) -> Array:
        """Return ceiling * sigmoid(logit(estimate) + the relation's offset), for each triple."""
        if not self.applies:
            return estimates
        shifted = _logit(estimates) + self._offsets[relations]
        return np.asarray(self._ceiling * _sigmoid(shifted), np.float32)

    def lowest_score_for(self, confidence: float) -> float:
        """Return a score below which no relation's triples reach this confidence."""
        if not self.applies or not confidence:
            return confidence
        logit = _logit(np.array(confidence / self._ceiling)) - self._offsets.max()
        return 0.999 * float(_sigmoid(logit))  # The factor leaves room for rounding errors.


def estimates_of(candidates: Mapping[Triple, StoredCandidate] | Mapping[Triple, Edge]) -> Array:
    """Return each stated candidate's estimate, and each other one's score with its verdict."""
    scores = np.array([one.score for one in candidates.values()])
    verdicts = np.array([one.verdict for one in candidates.values()])
    stated = np.array([one.stated_estimate for one in candidates.values()])
    inferred = combined(verdicts, scores, [triple.relation for triple in candidates], MINED)
    return np.where(np.isnan(stated), inferred, stated)


def _logit(scores: Array) -> Array:
    within = scores.astype(float).clip(1e-12, 1 - 1e-6)
    return np.asarray(np.log(within / (1 - within)))


def _sigmoid(logits: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-logits)))


def _fit(logits: Array, relations: Indices, accepted: Array, count: int) -> tuple[float, Array]:
    """Return the most probable ceiling, and [count]: the total offset of each relation.

    `logits`, `relations` and `accepted` (1 or 0) have an entry for each decision.
    """
    from scipy.optimize import minimize

    means, spreads = (np.repeat(prior, [1, 1, count]) for prior in (_MEANS, _SPREADS))

    def cost(weights: Array) -> tuple[float, Array]:
        """Return the negative log posterior and its gradient.

        `weights` is [2 + count]: the ceiling's logit, the shared offset, and each relation's own.
        """
        ceiling, uncapped = (
            _sigmoid(weights[0]),
            _sigmoid(logits + weights[1] + weights[2:][relations]),
        )
        chance, z_scores = ceiling * uncapped, (weights - means) / spreads
        likelihood = np.where(accepted, chance, 1 - chance)
        # This is the derivative of -log(likelihood) with respect to log(chance).
        slopes = np.where(accepted, -1, chance / likelihood)
        by_relation = np.bincount(relations, slopes * (1 - uncapped), count)
        gradient = np.r_[slopes.sum() * (1 - ceiling), by_relation.sum(), by_relation]
        return z_scores @ z_scores / 2 - np.log(likelihood).sum(), gradient + z_scores / spreads

    weights = minimize(cost, means, jac=True, bounds=[(-20, 20)] * len(means)).x
    return float(_sigmoid(weights[0])), weights[1] + weights[2:]

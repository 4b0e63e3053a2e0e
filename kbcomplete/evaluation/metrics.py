"""Compute ranking and calibration metrics. Ties count as if they were broken at random."""

from dataclasses import dataclass

import numpy as np

from kbcomplete.relations import RelationSet
from kbcomplete.util.arrays import Array, Mask, run_starts

#: Calibration is measured above this confidence, in bins a tenth wide.
CALIBRATED_FROM = 0.1
ALL, TYPED_ONLY = "all", "typed"


@dataclass(frozen=True)
class Figures:
    """The metrics of one ranking: average precision, precision at two ranks, and calibration."""

    #: The number of hidden facts that there are to find.
    facts: float
    ap: float
    p_at_100: float
    p_at_1000: float
    #: Expected calibration error; None if no confidence is above CALIBRATED_FROM.
    ece: float | None


class Ranking:
    """Triples ranked by score, each marked right or wrong.

    A triple whose score is NaN is not ranked. If it is right, it counts as a fact that was not
    found.
    """

    def __init__(self, scores: Array, right: Mask) -> None:
        self.facts = int(right.sum())
        ranked = ~np.isnan(scores)
        order = np.argsort(-scores[ranked])
        self._scores, self._right = scores[ranked][order], right[ranked][order]
        # These count the triples, and the right ones, up to the end of each run of equal scores.
        self._seen = np.r_[run_starts(self._scores), len(order)]
        self._found = np.r_[0, np.cumsum(self._right)][self._seen]

    def precision_at(self, rank: int) -> float:
        return float(np.interp(rank, self._seen, self._found)) / rank

    def curve(self) -> tuple[Array, Array]:
        """Return the recall and the precision at each score where the recall grows."""
        grows = np.flatnonzero(np.diff(self._found)) + 1
        return self._found[grows] / max(self.facts, 1), self._found[grows] / self._seen[grows]

    def reliability(self) -> tuple[Array, Array, Array]:
        """Return the size, mean confidence and share of right triples of each non-empty bin."""
        above = self._scores > CALIBRATED_FROM
        bins = (self._scores[above] * 10).astype(int).clip(max=9)
        sizes = np.bincount(bins)
        confidence, right = (np.bincount(bins, one[above]) for one in (self._scores, self._right))
        used = sizes > 0
        return sizes[used], confidence[used] / sizes[used], right[used] / sizes[used]

    def figures(self) -> Figures:
        recall, precision = self.curve()
        sizes, confidence, right = self.reliability()
        return Figures(
            self.facts,
            float(np.diff(recall, prepend=0) @ precision),
            self.precision_at(100),
            self.precision_at(1000),
            float(np.average(abs(confidence - right), weights=sizes)) if len(sizes) else None,
        )


def ranking_of(scores: Array, truth: Mask, kind: str, relations: RelationSet) -> Ranking:
    """Rank the triples of one `kind`: ALL, TYPED_ONLY or a relation's name.

    `scores` and `truth` are [2, pairs, relations]. A symmetric triple counts once.
    """
    named = np.array([kind in (ALL, relation.name) for relation in relations])
    wanted = relations.distinct_triples & (relations.typed if kind == TYPED_ONLY else named)
    chosen = np.broadcast_to(wanted, truth.shape)
    return Ranking(scores[chosen], truth[chosen])


def auc(scores: Array, labels: Mask) -> float | None:
    """Return the chance that a true row outscores a false one, or None without both kinds."""
    if labels.all() or not labels.any():
        return None
    false = np.sort(scores[~labels])
    beaten = sum(np.searchsorted(false, scores[labels], side) for side in ("left", "right")) / 2
    return float(np.mean(beaten)) / len(false)


def calibration_error(chances: Array, labels: Mask) -> float | None:
    """Return the mean gap between chance and share of true rows, in bins a tenth wide."""
    gaps = np.bincount((chances * 10).astype(int).clip(max=9), chances - labels)
    return float(abs(gaps).sum() / len(labels)) if len(labels) else None


def rank_among(scores: Array, score: float) -> float:
    """Return the rank of `score` among its rivals' `scores`. A tie takes its middle rank."""
    return float(1 + (scores > score).sum() + (scores == score).sum() / 2)


def best_threshold(scores: Array, labels: Mask) -> float:
    """Return the threshold with the best accuracy when scores above it are classed as true."""
    values, value_indices = np.unique(scores, return_inverse=True)
    gain = np.cumsum(np.bincount(value_indices, np.where(labels, -1, 1)))
    return float(values[gain.argmax()])

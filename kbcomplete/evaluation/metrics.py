"""How good a ranking is. Ties count as if they were broken at random."""

from dataclasses import dataclass

import numpy as np

from kbcomplete.relations import RelationSet
from kbcomplete.util.arrays import Array, Mask, run_starts

#: Calibration is measured above this confidence, in bins a tenth wide.
CALIBRATED_FROM = 0.1
ALL, TYPED_ONLY = "all", "typed"


@dataclass(frozen=True)
class Figures:
    #: The hidden facts that there are to find.
    facts: float
    ap: float
    p_at_100: float
    p_at_1000: float
    #: Expected calibration error; None if no confidence is above CALIBRATED_FROM.
    ece: float | None


class Ranking:
    """Triples' scores and whether each is right. A score of NaN leaves a triple out."""

    def __init__(self, scores: Array, right: Array) -> None:
        self.facts = int(right.sum())
        ranked = ~np.isnan(scores)
        order = np.argsort(-scores[ranked])
        self._scores, self._right = scores[ranked][order], right[ranked][order]
        # At the end of each run of equal scores: how many triples, and how many right ones.
        self._seen = np.r_[run_starts(self._scores), len(order)]
        self._found = np.r_[0, np.cumsum(self._right)][self._seen]

    def precision_at(self, rank: int) -> float:
        return float(np.interp(rank, self._seen, self._found)) / rank

    def curve(self) -> tuple[Array, Array]:
        """Recall and precision, wherever recall grows."""
        grows = np.flatnonzero(np.diff(self._found)) + 1
        return self._found[grows] / max(self.facts, 1), self._found[grows] / self._seen[grows]

    def reliability(self) -> tuple[Array, Array, Array]:
        """For each bin that has triples: their number, mean confidence and share that is right."""
        above = self._scores > CALIBRATED_FROM
        bins = (self._scores[above] * 10).astype(int).clip(max=9)
        sizes = np.bincount(bins)
        said, right = (np.bincount(bins, one[above]) for one in (self._scores, self._right))
        used = sizes > 0
        return sizes[used], said[used] / sizes[used], right[used] / sizes[used]

    def figures(self) -> Figures:
        recall, precision = self.curve()
        sizes, said, right = self.reliability()
        return Figures(
            self.facts,
            float(np.diff(recall, prepend=0) @ precision),
            self.precision_at(100),
            self.precision_at(1000),
            float(np.average(abs(said - right), weights=sizes)) if len(sizes) else None,
        )


def ranking_of(scores: Array, truth: Mask, kind: str, relations: RelationSet) -> Ranking:
    """Rank the triples of one `kind`: ALL, TYPED_ONLY or a relation's name.

    `scores` and `truth` are [2, pairs, relations]. A symmetric triple counts once.
    """
    named = np.array([kind in (ALL, relation.name) for relation in relations])
    wanted = relations.distinct_triples & (relations.typed if kind == TYPED_ONLY else named)
    chosen = np.broadcast_to(wanted, truth.shape)
    return Ranking(scores[chosen], truth[chosen])


def rank_among(scores: Array, score: float) -> float:
    """The rank of `score` among its rivals' `scores`; in a tie, the middle."""
    return float(1 + (scores > score).sum() + (scores == score).sum() / 2)


def best_threshold(scores: Array, labels: Array) -> float:
    """The one that is right most often, if a score above it says true."""
    values, places = np.unique(scores, return_inverse=True)
    gain = np.cumsum(np.bincount(places, np.where(labels, -1, 1)))
    return float(values[gain.argmax()])

"""The few concepts that could complete a fact, found cheaply for the model to score."""

import numpy as np
import torch

from kbcomplete.arrays import Array
from kbcomplete.graph.sampler import Neo4jSampler
from kbcomplete.mining.surroundings import WIDEST
from kbcomplete.mining.workbench import Workbench
from kbcomplete.model.edge_types import FOLDED

#: Without text, the model's odds are for concepts drawn by their number of facts. A ranking meets
#: each concept once, so it multiplies by this power of that number. Chosen on CN-100K's dev sets.
POPULARITY = 0.4

_ALIKE, _SHARPNESS = 300, 8.0
#: Of the list, the shares for what like concepts have, for what is two hops away, and for the like.
_SHARES = (0.6, 0.25, 0.15)


class Shortlist:
    """`known` are the ids of the concepts among which like ones are sought."""

    def __init__(self, bench: Workbench, known: Array) -> None:
        self._table, self._known = bench.table, known
        self._sampler = Neo4jSampler(bench.graph, new_concepts=bench.table.new_concepts)
        rows = bench.table.concept_rows(known)
        self._vectors = bench.table.vectors[rows]

    def __call__(self, concept: int, edge_types: Array, size: int) -> Array:
        """About `size` sorted ids that `concept` may have an edge to, with one of these types."""
        row = self._table.concept_rows(np.array([concept]))[0]
        cosines, places = (self._vectors @ self._table.vectors[row]).topk(
            min(_ALIKE, len(self._known))
        )
        alike, weights = self._known[places.numpy()], torch.exp(_SHARPNESS * cosines).numpy()
        theirs = self._sampler.hop(alike, WIDEST)
        fits = np.isin(FOLDED[theirs.types], FOLDED[edge_types])
        own = self._sampler.hop(np.array([concept]), WIDEST).neighbours
        beyond = self._sampler.hop(np.unique(own), WIDEST)
        votes = [
            (theirs.neighbours[fits], np.repeat(weights, theirs.counts)[fits]),
            (beyond.neighbours, np.repeat(1 / np.log(2 + beyond.counts), beyond.counts)),
            (alike, weights),
        ]
        best = [
            _most_voted(ids, weight, int(size * share))
            for (ids, weight), share in zip(votes, _SHARES, strict=True)
        ]
        return np.setdiff1d(np.concatenate([own, *best]), [concept])


def _most_voted(ids: Array, weights: Array, count: int) -> Array:
    distinct, places = np.unique(ids, return_inverse=True)
    return distinct[np.argsort(-np.bincount(places, weights), kind="stable")[:count]]

"""The few concepts that could complete a fact, found cheaply for the model to score."""

import numpy as np
import torch

from kbcomplete.embeddings.vector_table import VectorTable
from kbcomplete.features.inputs import ModelInputs
from kbcomplete.features.subgraph import MOST_EDGES_READ
from kbcomplete.graph.sampling.sampler import Neo4jSampler
from kbcomplete.util.arrays import Array, ConceptIds

#: Without text, the model's odds are for concepts drawn by their number of facts. A ranking meets
#: each concept once, so it multiplies by this power of that number. Chosen on CN-100K's dev sets.
POPULARITY = 0.4

_ALIKE, _SHARPNESS = 300, 8.0
#: Of the list, the shares for what like concepts have, for what is two hops away, and for the like.
_SHARES = (0.6, 0.25, 0.15)


class Shortlist:
    """Finds likely other ends for a concept, by votes from its own and similar concepts' edges.

    `table` has the vectors of every concept that is asked about, and of the `known` concepts,
    among which similar ones are sought.
    """

    def __init__(self, inputs: ModelInputs, table: VectorTable, known: ConceptIds) -> None:
        self._table, self._known, self._folded = table, known, inputs.relations.folded_types
        self._sampler = Neo4jSampler(inputs.graph, new_concepts=list(inputs.new_concepts))
        self._vectors = table.vectors[table.concept_rows(known)]

    def __call__(self, concept: int, edge_types: Array, size: int) -> ConceptIds:
        """Return about `size` sorted ids that `concept` may have an edge of one of these types to."""
        vector = self._table.vectors[self._table.concept_rows(np.array([concept]))[0]]
        cosines, nearest = (self._vectors @ vector).topk(min(_ALIKE, len(self._known)))
        alike, weights = self._known[nearest.numpy()], torch.exp(_SHARPNESS * cosines).numpy()
        theirs = self._sampler.hop(alike, MOST_EDGES_READ)
        fits = np.isin(self._folded[theirs.types], self._folded[edge_types])
        own = self._sampler.hop(np.array([concept]), MOST_EDGES_READ).neighbours
        beyond = self._sampler.hop(np.unique(own), MOST_EDGES_READ)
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

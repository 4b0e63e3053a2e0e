"""Shortlists the concepts that could complete a fact, so that the model has few to score."""

import numpy as np
import torch

from kbcomplete.embeddings.vector_table import VectorTable
from kbcomplete.features.inputs import ModelInputs
from kbcomplete.features.subgraph import MOST_EDGES_READ
from kbcomplete.graph.sampling.sampler import Neo4jSampler
from kbcomplete.util.arrays import Array, ConceptIds, Indices

#: Without text, the model's odds are for concepts drawn in proportion to their number of facts. A
#: ranking considers each concept once, so it multiplies the score by this power of that number. The
#: value was chosen on CN-100K's dev sets.
POPULARITY = 0.4

#: This many of the most similar concepts vote, each with the weight exp(_SHARPNESS * cosine).
_SIMILAR_CONCEPTS, _SHARPNESS = 300, 8.0
#: The shares of the shortlist that go to the similar concepts' neighbours, to concepts two hops
#: away, and to the similar concepts themselves.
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

    def __call__(self, concept: int, edge_types: Indices, size: int) -> ConceptIds:
        """Return the sorted ids that `concept` is likely to have an edge of these types to.

        They are its own neighbours, and up to `size` concepts that are chosen by votes.
        """
        vector = self._table.vectors[self._table.concept_rows(np.array([concept]))[0]]
        cosines, nearest = (self._vectors @ vector).topk(min(_SIMILAR_CONCEPTS, len(self._known)))
        similar, weights = self._known[nearest.numpy()], torch.exp(_SHARPNESS * cosines).numpy()
        theirs = self._sampler.hop(similar, MOST_EDGES_READ)
        fits = np.isin(self._folded[theirs.types], self._folded[edge_types])
        own = self._sampler.hop(np.array([concept]), MOST_EDGES_READ).neighbours
        second_hop = self._sampler.hop(np.unique(own), MOST_EDGES_READ)
        votes = [
            (theirs.neighbours[fits], np.repeat(weights, theirs.counts)[fits]),
            (
                second_hop.neighbours,
                np.repeat(1 / np.log(2 + second_hop.counts), second_hop.counts),
            ),
            (similar, weights),
        ]
        best = [
            _most_voted(ids, weight, int(size * share))
            for (ids, weight), share in zip(votes, _SHARES, strict=True)
        ]
        return np.setdiff1d(np.concatenate([own, *best]), [concept])


def _most_voted(ids: ConceptIds, weights: Array, count: int) -> ConceptIds:
    """Return the `count` distinct ids whose weights have the highest sums."""
    distinct, indices = np.unique(ids, return_inverse=True)
    return distinct[np.argsort(-np.bincount(indices, weights), kind="stable")[:count]]

"""What the graph says of a pair, apart from the pair's own edges."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy.sparse
import torch

from kbcomplete.relations import RelationSet
from kbcomplete.util.arrays import Array, run_starts
from kbcomplete.util.sequences import batches

_SHARPNESS = 8.0
_PAIRS_A_JOIN = 50_000


class Paths(NamedTuple):
    """Two-hop paths, a pair after another."""

    #: [pairs + 1]: where each pair's paths begin.
    bounds: Array
    #: [2, paths]: the type of the edge at each end.
    types: Array
    #: The row of the concept in the middle.
    middles: Array

    def owners(self) -> Array:
        """The pair that each path joins."""
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))


class Adjacency:
    """The edges of some concepts. Concepts and their neighbours are rows of one table of vectors.

    `edges` is (a place among `concepts`, type, the neighbour's row). Pairs are given as
    [pairs, 2] such places.
    """

    def __init__(self, concepts: Array, edges: Array, relations: RelationSet) -> None:
        self._edge_types, folded = relations.edge_types, relations.folded_types
        self.concepts = concepts
        owners, types, neighbours = edges
        self._shape = (len(concepts), self._edge_types, int(neighbours.max(initial=0)) + 1)
        # A stable sort keeps the neighbours in the caller's order, whatever their rows.
        packed = np.ravel_multi_index((owners, folded[types], neighbours), self._shape)
        distinct = np.sort(np.unique(packed, return_index=True)[1])
        order = distinct[np.argsort(packed[distinct] // self._shape[2], kind="stable")]
        self._owners, self._types = owners[order], folded[types[order]]
        self._neighbours = neighbours[order]

    def similarity(self, pairs: Array, vectors: torch.Tensor) -> Array:
        """[2, pairs, 2, edge types]: how like the other end each end's neighbours are.

        For each edge type, the highest cosine, and log(1 + sum of exp(8 * (cosine - 0.6))).
        """
        result = np.zeros((2 * len(pairs), 2, self._edge_types), np.float16)
        anchors, partners = pairs.T.ravel(), self.concepts[pairs.T[::-1].ravel()]
        order = np.argsort(anchors, kind="stable")
        places = np.arange(len(self.concepts) + 1)
        pair_bounds = np.searchsorted(anchors[order], places)
        edge_bounds = np.searchsorted(self._owners, places)
        for anchor in np.flatnonzero(np.diff(pair_bounds) * np.diff(edge_bounds)):
            mine = order[pair_bounds[anchor] : pair_bounds[anchor + 1]]
            edges = slice(edge_bounds[anchor], edge_bounds[anchor + 1])
            others, neighbours, types = partners[mine], self._neighbours[edges], self._types[edges]
            left = vectors.index_select(0, torch.from_numpy(others))
            cosines = (left @ vectors.index_select(0, torch.from_numpy(neighbours)).T).numpy()
            cosines[others[:, None] == neighbours] = -1.0  # the pair's own edges
            starts = run_starts(types)
            block = np.zeros((len(mine), 2, self._edge_types), np.float16)
            block[:, 0, types[starts]] = np.maximum.reduceat(cosines, starts, axis=1).clip(min=0)
            softened = np.exp(_SHARPNESS * (cosines - 0.6))
            block[:, 1, types[starts]] = np.log1p(np.add.reduceat(softened, starts, axis=1))
            result[mine] = block
        return result.reshape(2, len(pairs), 2, self._edge_types)

    def paths(self, pairs: Array) -> Paths:
        """A path for each neighbour that both ends have, by the first of its edge types."""
        typed = self._first_types
        counts, middles = [np.zeros(1, int)], [np.empty(0, np.int32)]
        ends = [np.empty((2, 0), np.int16)]
        for batch in batches(pairs, _PAIRS_A_JOIN):
            one, other = (typed[end] for end in batch.T)
            # Element-wise products keep the shared neighbours; the quotient is the other type.
            own, product = one.multiply(other.astype(bool)), one.multiply(other)
            counts.append(np.diff(product.indptr))
            ends.append(np.stack([own.data, product.data // own.data]) - 1)
            middles.append(product.indices)
        return Paths(np.cumsum(np.concatenate(counts)), np.hstack(ends), np.concatenate(middles))

    @cached_property
    def _first_types(self) -> scipy.sparse.csr_array:
        """[concepts, rows]: one more than the type of the first edge between the two."""
        concepts, _, rows = self._shape
        first = np.unique(self._owners * rows + self._neighbours, return_index=True)[1]
        at = np.array([self._owners[first], self._neighbours[first]], np.int32)
        types = self._types[first].astype(np.int16) + 1
        return scipy.sparse.csr_array((types, at), shape=(concepts, rows))

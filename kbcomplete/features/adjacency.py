"""Computes pairs' neighbour similarity and two-hop paths, without the pairs' own edges."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy.sparse
import torch

from kbcomplete.relations import RelationSet
from kbcomplete.util.arrays import Array, Indices, run_starts
from kbcomplete.util.sequences import batches

_SHARPNESS = 8.0
_PAIRS_PER_JOIN = 50_000


class Paths(NamedTuple):
    """Holds the two-hop paths between the ends of some pairs, grouped by pair."""

    #: [pairs + 1]: the paths of pair i are those from bounds[i] to bounds[i + 1].
    bounds: Indices
    #: [2, paths]: the type of the edge at each end.
    types: Indices
    #: [paths]: the middle concept's row in the table of vectors.
    middles: Indices

    def owners(self) -> Indices:
        """Return [paths]: the index of the pair that each path joins."""
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))


class Adjacency:
    """Indexes the edges of some nodes by node and edge type.

    `concepts` is [nodes]: each node's row in the table of vectors. `edges` is [3, edges]: the node,
    the edge type, and the neighbour's row in that table. The methods take `pairs` as [pairs, 2]
    nodes. Both directions of a symmetric relation count as one edge type.
    """

    def __init__(self, concepts: Indices, edges: Array, relations: RelationSet) -> None:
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

    def similarity(self, pairs: Indices, vectors: torch.Tensor) -> Array:
        """Return [2, pairs, 2, edge types]: how similar each end's neighbours are to the other end.

        For each edge type, the two channels are the maximum, max(0, highest cosine), and the soft
        sum, log(1 + sum of exp(8 * (cosine - 0.6))). `vectors` is the table, [rows, vector size].
        """
        result = np.zeros((2 * len(pairs), 2, self._edge_types), np.float16)
        anchors, partners = pairs.T.ravel(), self.concepts[pairs.T[::-1].ravel()]
        order = np.argsort(anchors, kind="stable")
        nodes = np.arange(len(self.concepts) + 1)
        pair_bounds = np.searchsorted(anchors[order], nodes)
        edge_bounds = np.searchsorted(self._owners, nodes)
        for anchor in np.flatnonzero(np.diff(pair_bounds) * np.diff(edge_bounds)):
            its_pairs = order[pair_bounds[anchor] : pair_bounds[anchor + 1]]
            edges = slice(edge_bounds[anchor], edge_bounds[anchor + 1])
            others, neighbours, types = (
                partners[its_pairs],
                self._neighbours[edges],
                self._types[edges],
            )
            left = vectors.index_select(0, torch.from_numpy(others))
            cosines = (left @ vectors.index_select(0, torch.from_numpy(neighbours)).T).numpy()
            # A pair's own edges get the lowest cosine, so that they cannot give its label away.
            cosines[others[:, None] == neighbours] = -1.0
            starts = run_starts(types)
            block = np.zeros((len(its_pairs), 2, self._edge_types), np.float16)
            block[:, 0, types[starts]] = np.maximum.reduceat(cosines, starts, axis=1).clip(min=0)
            softened = np.exp(_SHARPNESS * (cosines - 0.6))
            block[:, 1, types[starts]] = np.log1p(np.add.reduceat(softened, starts, axis=1))
            result[its_pairs] = block
        return result.reshape(2, len(pairs), 2, self._edge_types)

    def paths(self, pairs: Indices) -> Paths:
        """Return a path for each neighbour that both ends of a pair share.

        Where an end has several edges to that neighbour, the path has the lowest of their types.
        """
        typed = self._first_types
        counts, middles = [np.zeros(1, int)], [np.empty(0, np.int32)]
        ends = [np.empty((2, 0), np.int16)]
        for batch in batches(pairs, _PAIRS_PER_JOIN):
            one, other = (typed[end] for end in batch.T)
            # An element-wise product keeps only the shared neighbours. Dividing the product of both
            # ends' entries by the first end's recovers the second end's.
            own, product = one.multiply(other.astype(bool)), one.multiply(other)
            counts.append(np.diff(product.indptr))
            ends.append(np.stack([own.data, product.data // own.data]) - 1)
            middles.append(product.indices)
        return Paths(np.cumsum(np.concatenate(counts)), np.hstack(ends), np.concatenate(middles))

    @cached_property
    def _first_types(self) -> scipy.sparse.csr_array:
        """Return [nodes, rows]: 1 + the lowest edge type between the two, or 0 for no edge."""
        concepts, _, rows = self._shape
        first = np.unique(self._owners * rows + self._neighbours, return_index=True)[1]
        at = np.array([self._owners[first], self._neighbours[first]], np.int32)
        types = self._types[first].astype(np.int16) + 1
        return scipy.sparse.csr_array((types, at), shape=(concepts, rows))

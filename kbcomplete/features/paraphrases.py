"""Counts the known facts that paraphrase a fact about a pair of concepts."""

import numpy as np
import scipy.sparse
import torch
from torch import Tensor

from kbcomplete.model.adjacency import ROW_BITS, expanded
from kbcomplete.relations import RelationSet
from kbcomplete.util.arrays import Array, Indices


class CountsByKey:
    """Maps integer keys to rows of `width` sums, which it holds sparsely on `device`.

    Each values[i] is added to column columns[i] of the row for keys[i].
    """

    def __init__(
        self, keys: Array, columns: Indices, values: Array, width: int, device: torch.device
    ) -> None:
        cells, cell_of_value = np.unique(keys * width + columns, return_inverse=True)
        sums = np.bincount(cell_of_value, values).astype(np.float32)
        self._cells, self._sums = (torch.from_numpy(one).to(device) for one in (cells, sums))
        self._width = width

    def __getitem__(self, keys: Tensor) -> Tensor:
        """Return [keys, width]. An unknown key gives a row of zeros."""
        start, stop = (
            torch.searchsorted(self._cells, one * self._width) for one in (keys, keys + 1)
        )
        rows, cells = expanded(start, stop - start)
        counts = self._sums.new_zeros(len(keys), self._width)
        counts[rows, self._cells[cells] % self._width] = self._sums[cells]
        return counts


class ParaphraseCounts:
    """Counts the edges from one node's word forms to another's, and to phrases that contain those.

    So `dogs CapableOf barking` and `dog CapableOf bark loudly` are both evidence for (dog, bark).

    `rows` and `groups` are [nodes]: each node's row in the table of vectors, and its stem group.
    `own` and `borrowed` are the edges of the nodes and of their other word forms, as [3, edges]:
    the node, the edge type and the neighbour's row. `naming` is [table rows, 2 * stem groups]: 1
    where a row's name is a form of a group, then the weight with which it contains one.
    """

    def __init__(
        self,
        rows: Indices,
        groups: Indices,
        own: Array,
        borrowed: Array,
        naming: scipy.sparse.csr_array,
        relations: RelationSet,
        device: torch.device,
    ) -> None:
        edge_types, folded = relations.edge_types, relations.folded_types
        self._rows, self._groups = (torch.from_numpy(one).to(device) for one in (rows, groups))
        concepts, types, neighbours = np.hstack([own, borrowed])
        at = (concepts * edge_types + folded[types], neighbours)
        shape = (len(rows) * edge_types, naming.shape[0])
        reached = (scipy.sparse.csr_array((np.ones(len(types)), at), shape) @ naming).tocoo()
        concepts, types = np.divmod(reached.row.astype(np.int64), edge_types)
        channels, group = np.divmod(reached.col, naming.shape[1] // 2)
        width = 2 * edge_types
        columns = channels * edge_types + types
        self._all = CountsByKey(concepts << ROW_BITS | group, columns, reached.data, width, device)
        ones = np.ones(own.shape[1])
        self._own = CountsByKey(own[0] << ROW_BITS | own[2], folded[own[1]], ones, width, device)

    def __call__(self, one: Tensor, other: Tensor) -> Tensor:
        """Return [pairs, 2, edge types]: log(1 + 2 * count), by the edge type at the node `one`.

        Channel 0 counts the edges to a form of `other`, and channel 1 sums the weights of those to
        phrases that contain one. The pair's own edges do not count.
        """
        counts = self._all[one << ROW_BITS | self._groups[other]]
        counts -= self._own[one << ROW_BITS | self._rows[other]]
        return (2 * counts).log1p().unflatten(1, (2, -1))

"""Counts the known facts that paraphrase a fact about a pair of concepts."""

import numpy as np
import scipy.sparse

from kbcomplete.relations import RelationSet
from kbcomplete.util.arrays import Array, Indices, find


class CountsByKey:
    """Maps integer keys to sparse rows of `width` sums. An unknown key gives a row of zeros.

    Each values[i] is added to column columns[i] of the row for keys[i].
    """

    def __init__(self, keys: Array, columns: Indices, values: Array, width: int) -> None:
        self._keys, rows = np.unique(keys, return_inverse=True)
        shape = (len(self._keys) + 1, width)
        self._rows = scipy.sparse.csr_array((values, (rows, columns)), shape, np.float32)

    def __getitem__(self, keys: Array) -> scipy.sparse.csr_array:
        found, indices = find(self._keys, keys)
        return self._rows[np.where(found, indices, len(self._keys))]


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
    ) -> None:
        edge_types, folded = relations.edge_types, relations.folded_types
        self._rows, self._groups = rows, groups
        concepts, types, neighbours = np.hstack([own, borrowed])
        at = (concepts * edge_types + folded[types], neighbours)
        shape = (len(rows) * edge_types, naming.shape[0])
        reached = (scipy.sparse.csr_array((np.ones(len(types)), at), shape) @ naming).tocoo()
        concepts, types = np.divmod(reached.row.astype(np.int64), edge_types)
        channels, group = np.divmod(reached.col, naming.shape[1] // 2)
        width = 2 * edge_types
        self._all = CountsByKey(
            concepts << 32 | group, channels * edge_types + types, reached.data, width
        )
        self._own = CountsByKey(own[0] << 32 | own[2], folded[own[1]], np.ones(own.shape[1]), width)

    def __call__(self, one: Indices, other: Indices) -> Array:
        """Return [pairs, 2, edge types]: log(1 + 2 * count), by the edge type at the node `one`.

        Channel 0 counts the edges to a form of `other`, and channel 1 sums the weights of those to
        phrases that contain one. The pair's own edges do not count.
        """
        counts = self._all[one << 32 | self._groups[other]]
        counts = counts - self._own[one << 32 | self._rows[other]]
        counts.data = np.log1p(2 * counts.data)
        return np.asarray(counts.toarray()).reshape(len(one), 2, counts.shape[1] // 2)

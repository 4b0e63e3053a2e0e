"""Facts that say of a pair, in other words, what its own fact would say."""

import numpy as np
import scipy.sparse

from kbcomplete.relations import RelationSet
from kbcomplete.util.arrays import Array, find


class CountsByKey:
    """A sparse row of sums for each integer key. A key that was never given has zeros."""

    def __init__(self, keys: Array, columns: Array, values: Array, width: int) -> None:
        self._keys, rows = np.unique(keys, return_inverse=True)
        shape = (len(self._keys) + 1, width)
        self._rows = scipy.sparse.csr_array((values, (rows, columns)), shape, np.float32)

    def __getitem__(self, keys: Array) -> scipy.sparse.csr_array:
        found, places = find(self._keys, keys)
        return self._rows[np.where(found, places, len(self._keys))]


class ParaphraseCounts:
    """Counts the edges from a concept or its forms to another's forms, and to phrases with it.

    So `dogs CapableOf barking` and `dog CapableOf bark loudly` both speak for (dog, bark).

    Concepts are places in `rows`, their rows in the table of vectors, and `groups` numbers
    them by their stems. `own` and `borrowed` are edges as (concept, type, the neighbour's row).
    `naming` is [rows, 2 * groups]: 1 where a row is a form of a group, then the weight with
    which it contains one.
    """

    def __init__(
        self,
        rows: Array,
        groups: Array,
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

    def __call__(self, one: Array, other: Array) -> Array:
        """[pairs, 2, edge types], as `one` sees them. The pair's own edges do not count."""
        counts = self._all[one << 32 | self._groups[other]]
        counts = counts - self._own[one << 32 | self._rows[other]]
        counts.data = np.log1p(2 * counts.data)
        return np.asarray(counts.toarray()).reshape(len(one), 2, counts.shape[1] // 2)

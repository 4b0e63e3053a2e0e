"""Facts that say of a pair, in other words, what its own fact would say."""

import numpy as np
import scipy.sparse

from kbcomplete.arrays import Array, find
from kbcomplete.model.edge_types import EDGE_TYPES, FOLDED


class CountsByKey:
    """A sparse row of sums for each integer key. A key that was never given has zeros."""

    def __init__(self, keys: Array, columns: Array, values: Array, width: int) -> None:
        self._keys, rows = np.unique(keys, return_inverse=True)
        shape = (len(self._keys) + 1, width)
        self._rows = scipy.sparse.csr_array((values, (rows, columns)), shape, np.float32)

    def __getitem__(self, keys: Array) -> scipy.sparse.csr_array:
        found, places = find(self._keys, keys)
        return self._rows[np.where(found, places, len(self._keys))]


class Echoes:
    """Counts the edges from a concept or its forms to another's forms, and to phrases with it.

    So `dogs CapableOf barking` and `dog CapableOf bark loudly` both speak for (dog, bark).

    Concepts are places in `rows`, their rows in the table of vectors, and `families` numbers
    them by their stems. `own` and `borrowed` are edges as (concept, type, the neighbour's row).
    `naming` is [rows, 2 * families]: 1 where a row is a form of a family, then the weight with
    which it contains one.
    """

    def __init__(
        self,
        rows: Array,
        families: Array,
        own: Array,
        borrowed: Array,
        naming: scipy.sparse.csr_array,
    ) -> None:
        self._rows, self._families = rows, families
        concepts, types, neighbours = np.hstack([own, borrowed])
        at = (concepts * EDGE_TYPES + FOLDED[types], neighbours)
        shape = (len(rows) * EDGE_TYPES, naming.shape[0])
        reached = (scipy.sparse.csr_array((np.ones(len(types)), at), shape) @ naming).tocoo()
        concepts, types = np.divmod(reached.row.astype(np.int64), EDGE_TYPES)
        channels, family = np.divmod(reached.col, naming.shape[1] // 2)
        width = 2 * EDGE_TYPES
        self._all = CountsByKey(
            concepts << 32 | family, channels * EDGE_TYPES + types, reached.data, width
        )
        self._own = CountsByKey(own[0] << 32 | own[2], FOLDED[own[1]], np.ones(own.shape[1]), width)

    def __call__(self, one: Array, other: Array) -> Array:
        """[pairs, 2, edge types], as `one` sees them. The pair's own edges do not count."""
        counts = self._all[one << 32 | self._families[other]]
        counts = counts - self._own[one << 32 | self._rows[other]]
        counts.data = np.log1p(2 * counts.data)
        return np.asarray(counts.toarray()).reshape(len(one), 2, EDGE_TYPES)

"""A meeting is one place where two concepts occur together, packed into one integer.

Its highest bits are its cost as evidence, so that sorting puts the best meetings first.
"""

from typing import NamedTuple

import numpy as np

from kbcomplete.util.arrays import Array

NO_MENTION_PAIR = np.iinfo(np.int64).max
COSTS = 1 << 10
_SHAPE = (COSTS - 1, 1 << 31, 256, 8, 256, 8)


class MentionPairs(NamedTuple):
    """Positions count tokens from the start of the window: two consecutive sentences."""

    cost: Array
    #: The number of the window's first sentence in the corpus.
    window: Array
    #: The phrase of the concept with the lower id.
    low_start: Array
    low_length: Array
    high_start: Array
    high_length: Array

    def pack(self) -> Array:
        return np.asarray(np.ravel_multi_index(self, _SHAPE))

    @classmethod
    def unpack(cls, packed: Array) -> "MentionPairs":
        return cls(*np.unravel_index(packed, _SHAPE))

"""Pack mention pairs into one integer each, and unpack them.

A mention pair is one occurrence of two concepts together in a text. The highest bits hold its cost,
which is lower for better evidence, so sorting puts the best mention pairs first.
"""

from typing import NamedTuple

import numpy as np

from kbcomplete.util.arrays import Array, Indices

#: This value pads rows, and sorts after every real mention pair.
NO_MENTION_PAIR = np.iinfo(np.int64).max
COSTS = 1 << 10
#: The number of values that each field of `MentionPairs` can take.
_SHAPE = (COSTS - 1, 1 << 31, 256, 8, 256, 8)


class MentionPairs(NamedTuple):
    """The fields of some mention pairs, as arrays of one shape.

    Starts and lengths are in tokens. Starts count from the beginning of the window, which is two
    consecutive sentences.
    """

    cost: Array
    #: The index of the window's first sentence in the corpus.
    window: Indices
    #: `low` is the phrase of the concept with the lower id, and `high` is the other phrase.
    low_start: Indices
    low_length: Array
    high_start: Indices
    high_length: Array

    def pack(self) -> Array:
        return np.asarray(np.ravel_multi_index(self, _SHAPE))

    @classmethod
    def unpack(cls, packed: Array) -> "MentionPairs":
        return cls(*np.unravel_index(packed, _SHAPE))

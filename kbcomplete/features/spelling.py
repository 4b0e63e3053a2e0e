"""How alike two names are spelled."""

from collections.abc import Sequence

import numpy as np

from kbcomplete.util.arrays import Array

_LETTERS = 24


class Spelling:
    def __init__(self, names: Sequence[str]) -> None:
        self._starts = np.array(names, f"U{_LETTERS}")
        self._ends = np.array([name[::-1] for name in names], f"U{_LETTERS}")
        self._lengths = np.strings.str_len(self._starts).clip(min=1)
        self._spaces = np.strings.count(self._starts, " ")

    def __call__(self, one: Array, other: Array) -> list[Array]:
        """Seven columns about the names at these places, as `one` sees them."""
        start, end = (_shared(names[one], names[other]) for names in (self._starts, self._ends))
        length = self._lengths[one]
        return [
            start / length,
            start.clip(max=8) / 4,
            end / length,
            end == length,
            np.strings.find(self._starts[other], self._starts[one]) >= 0,
            length / 8,
            self._spaces[one],
        ]


def _shared(one: Array, other: Array) -> Array:
    """The length of the common beginning."""
    letters, others = (names.view(np.uint32).reshape(-1, _LETTERS) for names in (one, other))
    agree = np.logical_and.accumulate((letters == others) & (letters > 0), axis=1)
    return np.asarray(agree.sum(axis=1))

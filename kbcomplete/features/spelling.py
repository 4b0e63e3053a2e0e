"""Computes the name features that compare how two concepts are spelled."""

from collections.abc import Sequence

import numpy as np

from kbcomplete.util.arrays import Array, Indices

_LETTERS = 24


class Spelling:
    """Compares names by their first and last 24 characters."""

    def __init__(self, names: Sequence[str]) -> None:
        self._starts = np.array(names, f"U{_LETTERS}")
        self._ends = np.array([name[::-1] for name in names], f"U{_LETTERS}")
        self._lengths = np.strings.str_len(self._starts).clip(min=1)
        self._spaces = np.strings.count(self._starts, " ")

    def __call__(self, one: Indices, other: Indices) -> list[Array]:
        """Return seven columns, each [pairs], that compare the names at these indices.

        With n the length of the name `one`, they are: the shared prefix's length / n; that length,
        up to 8, / 4; the shared suffix's length / n; whether `other` ends with `one`; whether it
        contains `one`; n / 8; and the number of spaces in `one`.
        """
        start, end = (
            _shared_prefix(names[one], names[other]) for names in (self._starts, self._ends)
        )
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


def _shared_prefix(one: Array, other: Array) -> Array:
    """Return the length of the common prefix of each two names."""
    letters, others = (names.view(np.uint32).reshape(-1, _LETTERS) for names in (one, other))
    agree = np.logical_and.accumulate((letters == others) & (letters > 0), axis=1)
    return np.asarray(agree.sum(axis=1))

"""Array idioms for ragged rows and for pairs of concepts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

#: Any array. The names below say what an array of integers or booleans stands for.
Array = NDArray[Any]
#: The `id`s of concepts in Neo4j, or the provisional ids of phrases that the graph lacks.
ConceptIds = NDArray[Any]
#: Unordered pairs of concept ids, each packed into one integer by `pair_keys`.
PairKeys = NDArray[Any]
#: Positions in another array or table, counted from 0.
Indices = NDArray[Any]
#: Booleans that choose rows of another array or table.
Mask = NDArray[Any]


def ranges(starts: Array, counts: Array) -> Array:
    """The ranges [start, start + count), end to end."""
    ends = np.cumsum(counts)
    return np.repeat(starts - (ends - counts), counts) + np.arange(counts.sum())


def run_starts(values: Array) -> Array:
    """Where each run of equal values begins."""
    return np.flatnonzero(np.r_[len(values) > 0, values[1:] != values[:-1]])


def find(sorted_values: Array, wanted: Array) -> tuple[Array, Array]:
    """Whether each of `wanted` is among `sorted_values`, and where."""
    places = np.searchsorted(sorted_values, wanted)
    found = places < len(sorted_values)
    found[found] = sorted_values[places[found]] == wanted[found]
    return found, places


def pair_keys(one: Array, other: Array) -> Array:
    """One integer for an unordered pair of concept ids."""
    return np.minimum(one, other).astype(np.int64) << 32 | np.maximum(one, other)


def pair_ends(keys: Array) -> Array:
    """The ids behind `pair_keys`, as [pairs, 2], the lower first."""
    return np.stack([keys >> 32, keys & 0xFFFFFFFF], axis=1)


def scramble(values: Array, salt: int = 0) -> Array:
    """A number in [0, 1) for each integer, as good as random but always the same."""
    mixed = (values.astype(np.uint64) + np.uint64(salt)) * np.uint64(0x9E3779B97F4A7C15)
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        mixed = (mixed ^ mixed >> np.uint64(31)) * np.uint64(multiplier)
    return np.asarray((mixed >> np.uint64(11)) / 2**53)

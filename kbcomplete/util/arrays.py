"""Provide array type aliases, and NumPy helpers for ragged rows and for pairs of concepts."""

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


def ranges(starts: Indices, counts: Array) -> Indices:
    """Concatenate the ranges [start, start + count): starts 5, 0 and counts 2, 1 give 5, 6, 0."""
    ends = np.cumsum(counts)
    return np.repeat(starts - (ends - counts), counts) + np.arange(counts.sum())


def run_starts(values: Array) -> Indices:
    """Return the index at which each run of equal values begins."""
    return np.flatnonzero(np.r_[len(values) > 0, values[1:] != values[:-1]])


def find(sorted_values: Array, wanted: Array) -> tuple[Mask, Indices]:
    """Return whether each of `wanted` is in `sorted_values`, and its index there.

    Both results have the shape of `wanted`. The index of an absent value is its insertion point.
    """
    indices = np.searchsorted(sorted_values, wanted)
    found = indices < len(sorted_values)
    found[found] = sorted_values[indices[found]] == wanted[found]
    return found, indices


def pair_keys(one: ConceptIds, other: ConceptIds) -> PairKeys:
    """Pack each unordered pair of concept ids into one integer, `lower << 32 | higher`."""
    return np.minimum(one, other).astype(np.int64) << 32 | np.maximum(one, other)


def pair_ends(keys: PairKeys) -> ConceptIds:
    """Unpack pair keys into concept ids of shape [pairs, 2], with the lower id first."""
    return np.stack([keys >> 32, keys & 0xFFFFFFFF], axis=1)


def scramble(values: Array, salt: int = 0) -> Array:
    """Hash each integer to a pseudo-random float in [0, 1) that depends only on it and `salt`."""
    mixed = (values.astype(np.uint64) + np.uint64(salt)) * np.uint64(0x9E3779B97F4A7C15)
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        mixed = (mixed ^ mixed >> np.uint64(31)) * np.uint64(multiplier)
    return np.asarray((mixed >> np.uint64(11)) / 2**53)

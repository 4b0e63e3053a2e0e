"""Concept pairs as the model meets them: with their corpus statistics and one context each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from kbcomplete.model.batch import STATISTICS
from kbcomplete.reading.cooccurrence import CooccurrenceCounts
from kbcomplete.reading.mention_pairs import NO_MENTION_PAIR, MentionPairs
from kbcomplete.util.arrays import Array, PairKeys, pair_ends

NO_WINDOW = -1


@dataclass(frozen=True)
class Pairs:
    keys: Array
    #: [pairs, 6]: documents by nearness (three), with each end, and in all. Zero without a corpus.
    counts: Array
    mention_pair: Array

    @classmethod
    def from_corpus(cls, counted: CooccurrenceCounts, keys: PairKeys | None = None) -> Self:
        """Take all pairs of a counted corpus, or those of them that have these `keys`."""
        rows = slice(None) if keys is None else np.searchsorted(counted.keys, keys)
        chosen = counted.keys[rows]
        frequency = np.zeros(max(counted.concepts, default=0) + 1, np.int32)
        frequency[list(counted.concepts)] = list(counted.concepts.values())
        documents = np.full((len(chosen), 1), counted.documents, np.int32)
        counts = np.hstack([counted.counts[rows], frequency[pair_ends(chosen)], documents])
        return cls(chosen, counts, counted.mention_pairs[rows, 0])

    @classmethod
    def without_text(cls, keys: Array) -> Self:
        return cls(keys, np.zeros((len(keys), 6), np.int32), np.full(len(keys), NO_MENTION_PAIR))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        columns = zip(*((part.keys, part.counts, part.mention_pair) for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, rows: Array | slice) -> Self:
        return type(self)(self.keys[rows], self.counts[rows], self.mention_pair[rows])

    @property
    def has_text(self) -> Array:
        return np.asarray(self.counts[:, -1] > 0)

    @property
    def has_window(self) -> Array:
        return np.asarray(self.mention_pair != NO_MENTION_PAIR)

    def without_windows(self, dropped: Array) -> Self:
        return type(self)(
            self.keys, self.counts, np.where(dropped, NO_MENTION_PAIR, self.mention_pair)
        )

    def windows(self) -> Array:
        windows = MentionPairs.unpack(np.where(self.has_window, self.mention_pair, 0)).window
        return np.where(self.has_window, windows, NO_WINDOW)

    def statistics(self) -> Array:
        """[2, pairs, STATISTICS], each of about unit size."""
        result = np.zeros((2, len(self), STATISTICS), np.float32)
        close, same_sentence, consecutive, *ends, documents = self.counts[self.has_text].T * 1.0
        within, support = close + same_sentence, close + same_sentence + consecutive
        expected = ends[0] * ends[1] / documents
        for side, frequency in enumerate(ends):
            columns = [
                np.ones(len(support)),
                *np.log1p([close, within, support]),
                *np.log((np.array([close, within, support]) + 0.5) / (expected + 0.5)),  # PMI
                2 * np.sqrt(support / (frequency + 1)),
                np.log(frequency) / 4,
                np.log(documents) / 8,
            ]
            result[side, self.has_text] = np.stack(columns, axis=1)
        return result

"""Concept pairs as the model meets them: with their corpus statistics and one context each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from kbcomplete.arrays import Array, pair_ends
from kbcomplete.model.batch import STATISTICS
from kbcomplete.text.cooccurrence import Cooccurrence
from kbcomplete.text.meetings import NO_MEETING, Meetings

NO_WINDOW = -1


@dataclass(frozen=True)
class Pairs:
    keys: Array
    #: [pairs, 6]: documents by nearness (three), with each end, and in all. Zero without a corpus.
    counts: Array
    meeting: Array

    @classmethod
    def from_corpus(cls, counted: Cooccurrence) -> Self:
        frequency = np.zeros(max(counted.concepts, default=0) + 1, np.int32)
        frequency[list(counted.concepts)] = list(counted.concepts.values())
        documents = np.full((len(counted.keys), 1), counted.documents, np.int32)
        counts = np.hstack([counted.counts, frequency[pair_ends(counted.keys)], documents])
        return cls(counted.keys, counts, counted.meetings[:, 0])

    @classmethod
    def without_text(cls, keys: Array) -> Self:
        return cls(keys, np.zeros((len(keys), 6), np.int32), np.full(len(keys), NO_MEETING))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        columns = zip(*((part.keys, part.counts, part.meeting) for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, rows: Array | slice) -> Self:
        return type(self)(self.keys[rows], self.counts[rows], self.meeting[rows])

    @property
    def has_text(self) -> Array:
        return np.asarray(self.counts[:, -1] > 0)

    @property
    def has_window(self) -> Array:
        return np.asarray(self.meeting != NO_MEETING)

    def without_windows(self, dropped: Array) -> Self:
        return type(self)(self.keys, self.counts, np.where(dropped, NO_MEETING, self.meeting))

    def windows(self) -> Array:
        windows = Meetings.unpack(np.where(self.has_window, self.meeting, 0)).window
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

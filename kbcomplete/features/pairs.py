"""Holds concept pairs with their co-occurrence counts, and derives statistics such as PMI."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from kbcomplete.model.batch import STATISTICS
from kbcomplete.reading.cooccurrence import CooccurrenceCounts
from kbcomplete.reading.mention_pairs import NO_MENTION_PAIR, MentionPairs
from kbcomplete.util.arrays import Array, Indices, Mask, PairKeys, find, pair_ends

NO_WINDOW = -1


@dataclass(frozen=True)
class Pairs:
    """Holds pairs of concepts, each with its corpus counts and one mention pair as context."""

    keys: PairKeys
    #: [pairs, 6]: the documents in which the pair is close, in one sentence, or in consecutive ones
    #: (each counts once, under its nearest); those that mention each end; and all documents. All
    #: are zero without a corpus.
    counts: Array
    #: [pairs]: the best mention pair, packed by `MentionPairs`, or NO_MENTION_PAIR.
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
    def without_text(cls, keys: PairKeys) -> Self:
        """Make pairs that have no counts and no mention pair."""
        return cls(keys, np.zeros((len(keys), 6), np.int32), np.full(len(keys), NO_MENTION_PAIR))

    @classmethod
    def with_any_text(cls, counted: CooccurrenceCounts, keys: PairKeys) -> Self:
        """Make the pairs with these `keys`, with counts for those that the corpus has."""
        pairs, is_counted = cls.without_text(keys), find(counted.keys, keys)[0]
        in_corpus = cls.from_corpus(counted, keys[is_counted])
        pairs.counts[is_counted] = in_corpus.counts
        pairs.mention_pair[is_counted] = in_corpus.mention_pair
        return pairs

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        columns = zip(*((part.keys, part.counts, part.mention_pair) for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, rows: Indices | Mask | slice) -> Self:
        return type(self)(self.keys[rows], self.counts[rows], self.mention_pair[rows])

    @property
    def has_text(self) -> Mask:
        """Say whether each pair has counts from a corpus."""
        return np.asarray(self.counts[:, -1] > 0)

    @property
    def has_window(self) -> Mask:
        """Say whether each pair has sentences for the context encoder to read."""
        return np.asarray(self.mention_pair != NO_MENTION_PAIR)

    def without_windows(self, dropped: Mask) -> Self:
        """Return a copy in which the `dropped` pairs lose their sentences but keep their counts."""
        return type(self)(
            self.keys, self.counts, np.where(dropped, NO_MENTION_PAIR, self.mention_pair)
        )

    def windows(self) -> Indices:
        """Return [pairs]: the number of each pair's window in the corpus, or NO_WINDOW."""
        windows = MentionPairs.unpack(np.where(self.has_window, self.mention_pair, 0)).window
        return np.where(self.has_window, windows, NO_WINDOW)

    def statistics(self) -> Array:
        """Return [2, pairs, STATISTICS]: each end's features from the counts, of about unit size.

        Let n be the documents in which the pair is close, within one sentence, or together at all
        (its support). Let f and g be the documents that mention this end and the other, and N all
        documents. The columns are zero for a pair without text, and otherwise:

            0     1
            1-3   log(1 + n), for each n
            4-6   log((n + 0.5) / (f * g / N + 0.5)), a smoothed PMI, for each n
            7     2 * sqrt(support / (f + 1))
            8, 9  log(f) / 4 and log(N) / 8
        """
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

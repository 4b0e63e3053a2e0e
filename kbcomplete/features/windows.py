"""Prepares windows, each two consecutive sentences of a corpus, for the context encoder."""

import numpy as np
import torch

from kbcomplete.corpus.documents import Corpus
from kbcomplete.corpus.sentences import tokenise
from kbcomplete.embeddings.vector_table import VectorTable
from kbcomplete.features.pairs import Pairs
from kbcomplete.reading.mention_pairs import MentionPairs
from kbcomplete.util.arrays import Array, Indices, ranges


class Windows:
    """Holds the tokens of the windows that `pairs` have as context, as rows of `table`."""

    def __init__(self, corpus: Corpus | None, pairs: Pairs, table: VectorTable) -> None:
        self._numbers = np.unique(pairs.windows()[pairs.has_window])
        vocabulary: dict[str, int] = {}
        words: list[int] = []
        sizes = np.zeros((len(self._numbers), 2), np.int64)
        for index, number in enumerate(self._numbers.tolist()):
            assert corpus, "pairs with text come from a corpus"
            for half, tokens in enumerate(map(tokenise, corpus.window(number))):
                words += [vocabulary.setdefault(token, len(vocabulary)) for token in tokens]
                sizes[index, half] = len(tokens)
        self._tokens = table.word_rows(list(vocabulary))[words]
        # A window's break is the position at which its second sentence starts.
        self._breaks, self._lengths = sizes[:, 0], sizes.sum(axis=1)
        self._starts = np.cumsum(self._lengths) - self._lengths

    def lengths(self, numbers: Indices) -> Array:
        """Return the length in tokens of the windows with these numbers."""
        return np.asarray(self._lengths[np.searchsorted(self._numbers, numbers)])

    def reading_order(self, pairs: Pairs) -> Indices:
        """Return the pairs' rows, ordered so that a batch has few windows, of about one length."""
        numbers, lengths = pairs.windows(), np.zeros(len(pairs), np.int64)
        lengths[pairs.has_window] = self.lengths(numbers[pairs.has_window])
        return np.lexsort((numbers, lengths))

    def tensors(self, pairs: Pairs) -> dict[str, torch.Tensor]:
        """Return the `PairBatch` fields `tokens`, `lengths`, `spans` and `end_spans`."""
        mention_pairs = MentionPairs.unpack(pairs.mention_pair[pairs.has_window])
        numbers, row = np.unique(mention_pairs.window, return_inverse=True)
        indices = np.searchsorted(self._numbers, numbers)
        lengths = self._lengths[indices]
        # The width is padded to a multiple of 4, as few distinct shapes let the LSTM's kernels be
        # reused.
        tokens = np.zeros((len(indices), -(-lengths.max(initial=0) // 4) * 4), np.int64)
        filled = np.arange(tokens.shape[1]) < lengths[:, None]
        tokens[filled] = self._tokens[ranges(self._starts[indices], lengths)]

        starts = np.stack([mention_pairs.low_start, mention_pairs.high_start])
        ends = starts + np.stack([mention_pairs.low_length, mention_pairs.high_length])
        # Packing each (row, start, end) into one integer lets np.unique find the distinct phrases.
        distinct, span = np.unique((row << 16) + (starts << 8) + ends, return_inverse=True)
        row, start, end = distinct >> 16, distinct >> 8 & 255, distinct & 255
        middle = self._breaks[indices][row]
        second = start >= middle
        sentence = (np.where(second, middle, 0), np.where(second, lengths[row], middle))
        end_spans = np.zeros((2, len(pairs)), np.int64)
        end_spans[:, pairs.has_window] = span + 1
        return {
            "tokens": torch.from_numpy(tokens),
            "lengths": torch.from_numpy(lengths),
            "spans": torch.from_numpy(np.stack([row, start, end, *sentence], axis=1)),
            "end_spans": torch.from_numpy(end_spans),
        }

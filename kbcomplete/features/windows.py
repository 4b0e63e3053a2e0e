"""The sentences of a corpus as the context layer reads them."""

import numpy as np
import torch

from kbcomplete.corpus.documents import Corpus
from kbcomplete.corpus.sentences import tokenise
from kbcomplete.embeddings.vector_table import VectorTable
from kbcomplete.features.pairs import Pairs
from kbcomplete.reading.mention_pairs import MentionPairs
from kbcomplete.util.arrays import Array, ranges


class Windows:
    """The tokens of every window that is the context of one of `pairs`."""

    def __init__(self, corpus: Corpus | None, pairs: Pairs, table: VectorTable) -> None:
        self._numbers = np.unique(pairs.windows()[pairs.has_window])
        vocabulary: dict[str, int] = {}
        words: list[int] = []
        sizes = np.zeros((len(self._numbers), 2), np.int64)
        for place, number in enumerate(self._numbers.tolist()):
            assert corpus, "pairs with text come from a corpus"
            for half, tokens in enumerate(map(tokenise, corpus.window(number))):
                words += [vocabulary.setdefault(token, len(vocabulary)) for token in tokens]
                sizes[place, half] = len(tokens)
        self._tokens = table.word_rows(list(vocabulary))[words]
        self._breaks, self._lengths = sizes[:, 0], sizes.sum(axis=1)
        self._starts = np.cumsum(self._lengths) - self._lengths

    def lengths(self, numbers: Array) -> Array:
        return np.asarray(self._lengths[np.searchsorted(self._numbers, numbers)])

    def reading_order(self, pairs: Pairs) -> Array:
        """The pairs' rows, so ordered that a batch has few windows, all of about one length."""
        numbers, lengths = pairs.windows(), np.zeros(len(pairs), np.int64)
        lengths[pairs.has_window] = self.lengths(numbers[pairs.has_window])
        return np.lexsort((numbers, lengths))

    def tensors(self, pairs: Pairs) -> dict[str, torch.Tensor]:
        """The text fields of a `PairBatch`."""
        mention_pairs = MentionPairs.unpack(pairs.mention_pair[pairs.has_window])
        numbers, row = np.unique(mention_pairs.window, return_inverse=True)
        places = np.searchsorted(self._numbers, numbers)
        lengths = self._lengths[places]
        # Few distinct shapes let the LSTM's kernels be reused.
        tokens = np.zeros((len(places), -(-lengths.max(initial=0) // 4) * 4), np.int64)
        filled = np.arange(tokens.shape[1]) < lengths[:, None]
        tokens[filled] = self._tokens[ranges(self._starts[places], lengths)]

        starts = np.stack([mention_pairs.low_start, mention_pairs.high_start])
        ends = starts + np.stack([mention_pairs.low_length, mention_pairs.high_length])
        distinct, span = np.unique((row << 16) + (starts << 8) + ends, return_inverse=True)
        row, start, end = distinct >> 16, distinct >> 8 & 255, distinct & 255
        middle = self._breaks[places][row]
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

"""Turn a data set's instances into the model's batches, over the held-out graph.

The held-out graph lacks every edge between the two words of any instance.
"""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch

from kbcomplete.corpus.documents import Corpus
from kbcomplete.corpus.sentences import tokenise
from kbcomplete.features.batching import Batcher
from kbcomplete.features.inputs import ModelInputs
from kbcomplete.features.pairs import Pairs
from kbcomplete.features.subgraph import fetch_subgraph
from kbcomplete.model.batch import PairBatch
from kbcomplete.reading.cooccurrence import count_pairs
from kbcomplete.reading.linked_corpus import linker_for
from kbcomplete.reading.mention_pairs import MentionPairs
from kbcomplete.reproduce.mining_paper.dataset import Dataset
from kbcomplete.training.graph_model.trainer import architecture_for
from kbcomplete.util.arrays import Array, Indices, find, pair_keys, scramble
from kbcomplete.util.sequences import batches


class Instances(NamedTuple):
    """One batch of instances, with their labels."""

    #: The instances' indices in the data set.
    rows: Indices
    pairs: PairBatch
    #: Whether the first sentence's word has the higher concept id, and so is the pair's second end.
    turned: torch.Tensor
    labels: torch.Tensor


class Inputs:
    """The subgraph, text windows and pair features from which a data set's batches are built."""

    def __init__(self, model_inputs: ModelInputs, corpus: Corpus, data: Dataset) -> None:
        graph, settings = model_inputs.graph, model_inputs.settings
        self.model_inputs, self.settings = model_inputs, settings
        self._data, self._device = data, model_inputs.device
        one, other = ends = data.concepts[data.ends]
        keys, self._turned = pair_keys(one, other), one > other
        low, high = np.where(self._turned, data.positions[::-1], data.positions)
        ones = np.ones(len(data), int)
        mention_pairs = MentionPairs(0 * ones, data.windows, low, ones, high, ones).pack()
        self._graph, self._corpus, self._keys = graph, corpus, keys
        counts = Pairs.without_text(keys).counts if settings.is_paper else self._counts
        self._pairs = Pairs(keys, counts, mention_pairs)
        hidden = np.unique(keys[data.labels > 0])
        texts = (
            text for number in np.unique(data.windows).tolist() for text in corpus.window(number)
        )
        words = sorted({word for text in texts for word in tokenise(text)})
        subgraph = fetch_subgraph(model_inputs, np.unique(ends), hidden=hidden, words=words)
        self.table = subgraph.table
        self._view = subgraph.view(hidden[:0])
        # The baselines take these batches too, and some read the windows whatever the network does.
        reads = replace(architecture_for(model_inputs), reads_context=True)
        self._batcher = Batcher(self._pairs, subgraph, reads, corpus)

    @cached_property
    def _counts(self) -> Array:
        """The corpus's co-occurrence counts for each instance's pair, one row an instance."""
        counted = Pairs.from_corpus(count_pairs(self._corpus, linker_for(self._graph)))
        found, indices = find(counted.keys, self._keys)
        counts = Pairs.without_text(self._keys).counts
        counts[found] = counted.counts[indices[found]]
        return counts

    def thinned(self, rows: Indices) -> Indices:
        """Keep one in n instances of a pair that co-occurs in n documents, whatever its label."""
        return rows[scramble(rows, 2) * self._counts[rows, :3].sum(axis=1) <= 1]

    def batches(self, rows: Indices, size: int) -> list[Instances]:
        """Cut `rows` into batches, keeping a window's instances together to encode it once."""
        windows = self._data.windows[rows]
        rows = rows[np.lexsort((scramble(windows), self._batcher.windows.lengths(windows)))]
        return [
            Instances(
                part,
                self._batcher.batch(part, self._view).to(self._device),
                torch.from_numpy(self._turned[part]).to(self._device),
                torch.from_numpy(self._data.labels[part]).to(self._device),
            )
            for part in batches(rows, size)
        ]

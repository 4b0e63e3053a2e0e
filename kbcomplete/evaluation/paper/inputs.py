"""A data set's instances as the product's batches, around which Neo4j shows the held-out graph."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch

from kbcomplete.arrays import Array, find, pair_keys, scramble
from kbcomplete.evaluation.paper.dataset import Dataset
from kbcomplete.graph.connection import Graph
from kbcomplete.mining.batching import Batcher
from kbcomplete.mining.linked_corpus import linker_for
from kbcomplete.mining.pairs import Pairs
from kbcomplete.mining.settings import ModelSettings
from kbcomplete.mining.surroundings import Surroundings
from kbcomplete.mining.vector_table import VectorTable
from kbcomplete.mining.windows import Windows
from kbcomplete.model.batch import PairBatch
from kbcomplete.sequences import batches
from kbcomplete.text.cooccurrence import count_pairs
from kbcomplete.text.corpus import Corpus
from kbcomplete.text.meetings import Meetings


class Instances(NamedTuple):
    rows: Array
    pairs: PairBatch
    #: Whether phrase 1 is the pair's second end.
    turned: torch.Tensor
    labels: torch.Tensor


class Inputs:
    def __init__(
        self,
        graph: Graph,
        corpus: Corpus,
        data: Dataset,
        settings: ModelSettings,
        device: torch.device,
    ) -> None:
        self.settings, self._data, self._device = settings, data, device
        self.table = VectorTable(graph, device, settings)
        one, other = ends = data.concepts[data.ends]
        keys, self._turned = pair_keys(one, other), one > other
        low, high = np.where(self._turned, data.positions[::-1], data.positions)
        ones = np.ones(len(data), int)
        meetings = Meetings(0 * ones, data.windows, low, ones, high, ones).pack()
        self._graph, self._corpus, self._keys = graph, corpus, keys
        counts = Pairs.without_text(keys).counts if settings.is_paper else self._counts
        self._pairs = Pairs(keys, counts, meetings)
        hidden = np.unique(keys[data.labels > 0])
        around = Surroundings(graph, settings, self.table, np.unique(ends), hidden)
        self._view = around.view(hidden[:0])
        self._windows = Windows(corpus, self._pairs, self.table)
        self._batcher = Batcher(self._pairs, around, self._windows)

    @cached_property
    def _counts(self) -> Array:
        counted = Pairs.from_corpus(count_pairs(self._corpus, linker_for(self._graph)))
        found, places = find(counted.keys, self._keys)
        counts = Pairs.without_text(self._keys).counts
        counts[found] = counted.counts[places[found]]
        return counts

    def thinned(self, rows: Array) -> Array:
        """One in n instances of a pair that meets in n documents, whatever its label."""
        return rows[scramble(rows, 2) * self._counts[rows, :3].sum(axis=1) <= 1]

    def batches(self, rows: Array, size: int) -> list[Instances]:
        """The instances of one window stay together, so that it is encoded once."""
        windows = self._data.windows[rows]
        rows = rows[np.lexsort((scramble(windows), self._windows.lengths(windows)))]
        return [
            Instances(
                part,
                self._batcher.batch(part, self._view).to(self._device),
                torch.from_numpy(self._turned[part]).to(self._device),
                torch.from_numpy(self._data.labels[part]).to(self._device),
            )
            for part in batches(rows, size)
        ]

"""One table of vectors for the concepts and words that a run touches, and no others."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch

from kbcomplete.arrays import Array
from kbcomplete.graph.concepts import concept_details
from kbcomplete.graph.connection import Graph
from kbcomplete.model.device import mixed_precision
from kbcomplete.text.vectors import VECTOR_SIZE, PhraseVectors


class VectorTable:
    def __init__(self, graph: Graph, device: torch.device) -> None:
        self._graph, self._device = graph, device
        self._embed = PhraseVectors(device, partial(mixed_precision, device))
        self._rows: dict[str, int] = {}
        self._concept_rows = np.empty(0, np.int64)
        self._vectors = torch.empty(0, VECTOR_SIZE)
        self._on_device = torch.empty(0, VECTOR_SIZE, device=device)
        #: By row: the concept's number of facts.
        self.degrees = np.empty(0, np.float32)

    @property
    def vectors(self) -> torch.Tensor:
        return self._vectors[: len(self._rows)]

    def on_device(self) -> torch.Tensor:
        """The same table where the model runs. A row is copied there once."""
        if self._device.type == "cpu":
            return self.vectors
        if len(added := self.vectors[len(self._on_device) :]):
            self._on_device = torch.cat([self._on_device, added.to(self._device)])
        return self._on_device

    def phrase_rows(self, phrases: Sequence[str]) -> Array:
        if new := [phrase for phrase in dict.fromkeys(phrases) if phrase not in self._rows]:
            first, end = len(self._rows), len(self._rows) + len(new)
            if end > len(self._vectors):
                spare = end * 5 // 4 - len(self._vectors)
                self._vectors = torch.cat([self._vectors, torch.zeros(spare, VECTOR_SIZE)])
                self.degrees = np.pad(self.degrees, (0, spare))
            self._vectors[first:end] = torch.from_numpy(self._embed(new))
            self._rows.update(zip(new, range(first, end), strict=True))
        return np.array([self._rows[phrase] for phrase in phrases], np.int64)

    def concept_rows(self, ids: Array) -> Array:
        if (lacking := ids.max(initial=-1) + 1 - len(self._concept_rows)) > 0:
            self._concept_rows = np.pad(self._concept_rows, (0, lacking), constant_values=-1)
        if len(new := np.unique(ids[self._concept_rows[ids] < 0])):
            names, degrees = concept_details(self._graph, new.tolist())
            rows = self._concept_rows[new] = self.phrase_rows(names)
            self.degrees[rows] = degrees
        return self._concept_rows[ids]

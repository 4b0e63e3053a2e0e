"""One table of vectors for the concepts and words that a run touches, and no others."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import torch

from kbcomplete.arrays import Array
from kbcomplete.graph.concepts import best_connected, concept_details, concept_names
from kbcomplete.graph.connection import Graph
from kbcomplete.mining.settings import ModelSettings
from kbcomplete.model.device import mixed_precision, out_of_memory
from kbcomplete.text.encoder_names import LARGE_ENCODER, SMALL_ENCODER
from kbcomplete.text.vectors import PhraseVectors

_FIRST_ROWS = 1_500_000
#: A file of word vectors must know some of this many best connected concepts.
_CONCEPTS_CHECKED = 1000


class VectorTable:
    def __init__(self, graph: Graph, device: torch.device, settings: ModelSettings) -> None:
        source = settings.vectors
        self._graph, self._device = graph, device
        precision = partial(mixed_precision, device)
        self._embed = PhraseVectors(SMALL_ENCODER if source is None else source, device, precision)
        # Too slow for all the neighbours, which are ten times as many as the concepts in pairs.
        is_detailed = source is None and not settings.is_paper
        self._detail = PhraseVectors(LARGE_ENCODER, device, precision) if is_detailed else None
        self._embed.require_coverage(
            lambda: concept_names(graph, best_connected(graph, _CONCEPTS_CHECKED))
        )
        self.size, self.detail_size = self._embed.size, self._detail.size if self._detail else 0
        #: Names the vectors' content, wherever it is kept.
        self.identity = "+".join(one.identity for one in (self._embed, self._detail) if one)
        self._names: list[str] = []
        #: The ids of the concepts that the graph does not have.
        self.new_concepts: list[int] = []
        self._rows: dict[str, int] = {}
        self._concept_rows = np.empty(0, np.int64)
        self._vectors = torch.empty(0, self.size)
        self._on_device = torch.empty(0, self.size, device=device)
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
            try:
                self._on_device = torch.cat([self._on_device, added.to(self._device)])
            except torch.OutOfMemoryError as error:
                raise out_of_memory(self._device) from error
        return self._on_device

    def phrase_rows(self, phrases: Sequence[str]) -> Array:
        return self._rows_for(phrases, phrases)

    def _rows_for(self, names: Sequence[str], phrases: Sequence[str]) -> Array:
        """Return the row of each name. A new name gets a row with the vector of its phrase."""
        pairs = zip(names, phrases, strict=True)
        if new := {name: phrase for name, phrase in pairs if name not in self._rows}:
            first, end = len(self._rows), len(self._rows) + len(new)
            if end > len(self._vectors):
                # Rows cost memory only once they are written, and a move costs it twice.
                roomy = torch.empty(max(2 * end, _FIRST_ROWS), self.size)
                roomy[:first], self._vectors = self.vectors, roomy
                self.degrees = np.pad(self.degrees, (0, len(roomy) - len(self.degrees)))
            self._vectors[first:end] = torch.from_numpy(self._embed(list(new.values())))
            self._rows.update(zip(new, range(first, end), strict=True))
            self._names += new
        return np.array([self._rows[name] for name in names], np.int64)

    def details(self, phrases: Sequence[str]) -> Array:
        """[phrases, detail_size]: a second vector, from the larger encoder."""
        if self._detail is None:
            return np.empty((len(phrases), 0), np.float16)
        details = self._detail(phrases)
        self._detail.unload()  # half a gigabyte, and seldom needed twice
        return details

    def names_of(self, rows: Array) -> list[str]:
        """Name each row. A concept that is not English goes by its URI, such as `/c/fr/chat`."""
        return [self._names[row] for row in rows.tolist()]

    def add_new_concepts(self, names: Mapping[int, str]) -> None:
        self.new_concepts += names
        self._make_room(max(names, default=-1))
        self._concept_rows[list(names)] = self.phrase_rows(list(names.values()))

    def concept_rows(self, ids: Array) -> Array:
        self._make_room(ids.max(initial=-1))
        if len(new := np.unique(ids[self._concept_rows[ids] < 0])):
            phrases, foreign_uris, degrees = concept_details(self._graph, new.tolist())
            names = [uri or phrase for uri, phrase in zip(foreign_uris, phrases, strict=True)]
            rows = self._concept_rows[new] = self._rows_for(names, phrases)
            self.degrees[rows] = degrees
        return self._concept_rows[ids]

    def _make_room(self, highest_id: int) -> None:
        if (lacking := highest_id + 1 - len(self._concept_rows)) > 0:
            self._concept_rows = np.pad(self._concept_rows, (0, lacking), constant_values=-1)

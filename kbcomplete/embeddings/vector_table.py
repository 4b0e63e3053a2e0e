"""Build a fixed table of vectors, with a row for each concept and word that some batches need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch

from kbcomplete.embeddings.embedder import Embedder
from kbcomplete.graph.concepts import concept_details
from kbcomplete.graph.connection import Graph
from kbcomplete.util.arrays import Array, ConceptIds, Indices, scramble
from kbcomplete.util.sequences import batches

#: The table is filled this many rows at a time, so that its vectors are never held twice.
_ROWS_AT_ONCE = 200_000


class Budget(NamedTuple):
    """Limits how many concepts are embedded. The `needed` come first, then the best connected."""

    most: int
    needed: ConceptIds


@dataclass(frozen=True)
class VectorTable:
    """A table of vectors whose rows are the concepts, in the order of their ids, then the words."""

    #: [rows, size]: unit vectors, on the CPU.
    vectors: torch.Tensor
    #: For each concept's row: its name, or its URI, such as `/c/fr/chat`, if it is not English.
    names: list[str]
    #: For each concept's row: its number of facts.
    degrees: Array
    #: For each concept id: its row, or -1 for a concept that the table lacks.
    row_of_concept: Indices
    row_of_word: Mapping[str, int]

    def concept_rows(self, ids: ConceptIds) -> Indices:
        rows = self.row_of_concept[ids]
        assert (rows >= 0).all(), "the table was built for other concepts"
        return rows

    def word_rows(self, words: Sequence[str]) -> Indices:
        return np.array([self.row_of_word[word] for word in words], np.int64)

    def names_of(self, rows: Indices) -> list[str]:
        return [self.names[row] for row in rows.tolist()]


def build_vector_table(
    graph: Graph,
    embedder: Embedder,
    ids: ConceptIds,
    new_concepts: Mapping[int, str],
    words: Sequence[str] = (),
    budget: Budget | None = None,
) -> VectorTable:
    """Look up and embed the concepts with these `ids`, which may repeat, and these `words`.

    `new_concepts` has the names for the provisional ids of phrases that the graph lacks. A
    concept beyond the `budget` gets a vector of zeros.
    """
    row_of_concept = np.full(ids.max(initial=0) + 1, -1)
    row_of_concept[ids] = 0
    concepts = np.flatnonzero(row_of_concept == 0)
    row_of_concept[concepts] = np.arange(len(concepts))

    is_new = np.isin(concepts, list(new_concepts))
    found = concept_details(graph, concepts[~is_new].tolist())
    phrases, degrees = np.empty(len(concepts), object), np.zeros(len(concepts), np.float32)
    phrases[is_new] = [new_concepts[concept] for concept in concepts[is_new].tolist()]
    phrases[~is_new], degrees[~is_new] = found.names, found.degrees
    names = phrases.copy()
    names[~is_new] = [
        uri or name for uri, name in zip(found.foreign_uris, found.names, strict=True)
    ]

    texts = np.array([*phrases.tolist(), *words], object)
    embedded = np.arange(len(texts))
    if budget:
        merit = np.where(np.isin(concepts, budget.needed), np.inf, degrees + scramble(concepts))
        embedded = np.delete(embedded, np.argsort(-merit)[max(budget.most, len(budget.needed)) :])
    vectors = torch.zeros(len(texts), embedder.size)
    for rows in batches(embedded, _ROWS_AT_ONCE):
        vectors.numpy()[rows] = embedder.embed(texts[rows].tolist())
    row_of_word = {word: row for row, word in enumerate(words, len(concepts))}
    return VectorTable(vectors, names.tolist(), degrees, row_of_concept, row_of_word)

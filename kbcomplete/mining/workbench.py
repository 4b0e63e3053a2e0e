"""A graph, a linked corpus and their vectors: what training and scoring share."""

from collections.abc import Sequence

import numpy as np

from kbcomplete.arrays import Array
from kbcomplete.errors import InputError
from kbcomplete.facts import concept_uri
from kbcomplete.graph.concepts import ids_by_uri, next_concept_id
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.schema import require_loaded, require_up_to_date
from kbcomplete.mining.linked_corpus import LinkedCorpus
from kbcomplete.mining.pairs import Pairs
from kbcomplete.mining.settings import ModelSettings
from kbcomplete.mining.surroundings import Surroundings
from kbcomplete.mining.vector_table import VectorTable
from kbcomplete.model.device import choose_device
from kbcomplete.text.corpus import CorpusSource, as_corpus
from kbcomplete.text.language import language_complaint


class Workbench:
    def __init__(
        self,
        graph: Graph,
        corpus: CorpusSource | None,
        settings: ModelSettings,
        device: str,
        scheduler: str | None = None,
        *,
        records_edits: bool = False,
    ) -> None:
        self.graph, self.settings = graph, settings
        self.device = choose_device(device)
        self.corpus = None if corpus is None else as_corpus(corpus)
        if self.corpus and (complaint := language_complaint(self.corpus)):
            raise InputError(f"{complaint} Translate it, or leave it out.")
        self.state = (require_up_to_date if records_edits else require_loaded)(graph)
        self.table = VectorTable(graph, self.device, settings)
        self.text = None if self.corpus is None else LinkedCorpus(graph, self.corpus, scheduler)
        #: The sorted ids of the corpus's concepts, new ones included.
        self.concepts = self.text.concepts if self.text else np.empty(0, np.int64)
        self.table.add_new_concepts(self.text.new_concepts if self.text else {})

    def concepts_named(self, names: Sequence[str]) -> list[int]:
        """The ids of distinct phrases. Those that the graph lacks become new concepts."""
        uris = list(map(concept_uri, names))
        ids = ids_by_uri(self.graph, uris)
        first = max([next_concept_id(self.graph) - 1, *self.table.new_concepts]) + 1
        new = dict(enumerate((name for name in names if concept_uri(name) not in ids), first))
        self.table.add_new_concepts(new)
        ids |= {concept_uri(name): concept for concept, name in new.items()}
        return [ids[uri] for uri in uris]

    def degrees(self, concepts: Array) -> Array:
        rows = self.table.concept_rows(concepts)
        return self.table.degrees[rows]

    def surroundings(self, concepts: Array, hidden: Array | None = None) -> Surroundings:
        hidden = concepts[:0] if hidden is None else hidden
        return Surroundings(self.graph, self.settings, self.table, concepts, hidden)

    def pairs(self, with_text: bool) -> Pairs:
        """The corpus's pairs, sorted by key."""
        assert self.text
        counted = self.text.counted
        return self.as_read(
            Pairs.from_corpus(counted) if with_text else Pairs.without_text(counted.keys)
        )

    def as_read(self, pairs: Pairs) -> Pairs:
        """The pairs as a model with these settings meets them."""
        return Pairs.without_text(pairs.keys) if "text" in self.settings.without else pairs

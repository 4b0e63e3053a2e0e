"""Gathers the inputs of training and scoring: the graph, the encoders and a linked corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import torch

from kbcomplete.corpus.documents import Corpus
from kbcomplete.embeddings.embedder import Embedder, load_embedder
from kbcomplete.facts import concept_uri
from kbcomplete.graph.concepts import ids_by_uri, next_concept_id, proposed_concepts
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.schema import GraphState, require_loaded, require_up_to_date
from kbcomplete.model.device import use_device
from kbcomplete.reading.linked_corpus import LinkedCorpus, link_corpus
from kbcomplete.relations import RelationSet
from kbcomplete.settings import ModelSettings
from kbcomplete.util.arrays import ConceptIds


@dataclass(frozen=True)
class ModelInputs:
    """Holds a graph, its encoders, and optionally a linked corpus. Creating one does no work."""

    graph: Graph
    #: The graph as it was when the command began.
    state: GraphState
    settings: ModelSettings
    device: torch.device
    embedder: Embedder
    text: LinkedCorpus | None = None
    #: The phrases that the graph lacks, by provisional ids.
    new_concepts: Mapping[int, str] = field(default_factory=dict)

    @property
    def relations(self) -> RelationSet:
        return self.state.relations

    @property
    def corpus(self) -> Corpus | None:
        return self.text.corpus if self.text else None

    @property
    def corpus_concepts(self) -> ConceptIds:
        return self.text.concepts if self.text else np.empty(0, np.int64)


def graph_inputs(
    graph: Graph, settings: ModelSettings, device: str = "auto", *, records_edits: bool = False
) -> ModelInputs:
    """Check the device and the graph, and load the encoders, which may have to be downloaded.

    With `records_edits`, statuses that were set by plain Cypher are first recorded as decisions.
    """
    chosen = use_device(device)
    state = require_up_to_date(graph) if records_edits else require_loaded(graph)
    return ModelInputs(graph, state, settings, chosen, load_embedder(graph, settings, chosen))


def with_corpus(
    inputs: ModelInputs, corpus: Corpus, scheduler: str | None = None, *, parses: bool = False
) -> ModelInputs:
    """Link a corpus to the graph's concepts, and return the inputs with it."""
    text = link_corpus(inputs.graph, corpus, scheduler, parses=parses)
    return replace(inputs, text=text, new_concepts=text.new_concepts)


def with_phrases(inputs: ModelInputs, names: Sequence[str]) -> tuple[ModelInputs, list[int]]:
    """Return inputs extended by the phrases that the graph lacks, and the id of each phrase.

    `names` must be distinct. A phrase that the graph lacks gets a provisional id. So does one that
    an earlier mine has proposed, which is then scored exactly as it was the first time.
    """
    uris = list(map(concept_uri, names))
    proposed = set(map(concept_uri, proposed_concepts(inputs.graph)))
    ids = ids_by_uri(inputs.graph, [uri for uri in uris if uri not in proposed])
    ids |= {concept_uri(name): concept for concept, name in inputs.new_concepts.items()}
    first = max([next_concept_id(inputs.graph) - 1, *inputs.new_concepts]) + 1
    new = dict(enumerate((name for name in names if concept_uri(name) not in ids), first))
    ids |= {concept_uri(name): concept for concept, name in new.items()}
    return replace(inputs, new_concepts={**inputs.new_concepts, **new}), [ids[uri] for uri in uris]

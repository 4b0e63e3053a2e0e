"""Holds a graph's facts in memory as numbered edges, with a text for each concept."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import scipy.sparse

from kbcomplete.facts import concept_name
from kbcomplete.graph.concepts import described_concepts, english_concepts, proposed_concepts
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.fact_index import facts_among
from kbcomplete.relations import RelationSet
from kbcomplete.util.arrays import Array, Indices


@dataclass(frozen=True)
class FactGraph:
    """A node is a position in `uris`. An edge type is numbered as in `RelationSet`."""

    uris: list[str]
    #: For each node: its name without any id that tells it from others, and its description or "".
    names: list[str]
    descriptions: list[str]
    #: The relations that have facts.
    relations: RelationSet
    #: [facts, 3]: the head's node, the number in `relations`, and the tail's node.
    facts: Array

    def __len__(self) -> int:
        return len(self.uris)

    def with_facts(self, facts: Array) -> Self:
        return replace(self, facts=facts)

    @cached_property
    def edges(self) -> Array:
        return edges_of(self.facts)

    @cached_property
    def answers(self) -> scipy.sparse.csr_array:
        """Return [nodes * edge types, nodes]: which answers each query has."""
        sources, types, targets = self.edges
        shape = (len(self) * self.relations.edge_types, len(self))
        at = (sources * self.relations.edge_types + types, targets)
        return scipy.sparse.csr_array((np.ones(len(sources), bool), at), shape)

    def known(self, sources: Indices, types: Indices) -> tuple[Indices, Indices]:
        """Return the query and the node of each known answer to these queries."""
        queries, nodes = self.answers[sources * self.relations.edge_types + types].nonzero()
        return queries, nodes


def edges_of(facts: Array) -> Array:
    """Return [3, 2 * facts]: the source, type and answer of each fact, seen from each end."""
    heads, relations, tails = facts.T
    return np.hstack([[heads, 2 * relations + 1, tails], [tails, 2 * relations, heads]]).astype(
        np.int64
    )


def read_fact_graph(graph: Graph, relations: RelationSet, more: Sequence[str] = ()) -> FactGraph:
    """Read all English concepts and their facts. `more` are URIs to include though it lacks them.

    A concept that only candidates have is left out, as are the facts that an audit accepted.
    """
    described, proposed = described_concepts(graph), proposed_concepts(graph)
    uri_of = {
        concept: uri
        for concept, uri in english_concepts(graph).items()
        if uri in described or concept_name(uri) not in proposed
    }
    uris = sorted({*uri_of.values(), *more})
    node_of_uri = {uri: node for node, uri in enumerate(uris)}
    node_of_id = np.zeros(max(uri_of, default=0) + 1, np.int64)
    node_of_id[list(uri_of)] = [node_of_uri[uri] for uri in uri_of.values()]
    facts = facts_among(graph, np.array(list(uri_of), np.int64), relations, audited=False)
    facts[:, ::2] = node_of_id[facts[:, ::2]]
    used, facts[:, 1] = np.unique(facts[:, 1], return_inverse=True)
    details = [described.get(uri, (None, None)) for uri in uris]
    names = [
        concept_name(uri).removesuffix(f" ({(external or '').lower().replace('_', ' ')})")
        for uri, (external, _) in zip(uris, details, strict=True)
    ]
    descriptions = [text or "" for _, text in details]
    in_use = RelationSet(relations[number] for number in used)
    return FactGraph(uris, names, descriptions, in_use, np.unique(facts, axis=0))

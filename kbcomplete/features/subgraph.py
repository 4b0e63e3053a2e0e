"""Fetches the subgraph around some concepts from Neo4j once, and computes pair features on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy.sparse
import torch

from kbcomplete.embeddings.vector_table import Budget, VectorTable, build_vector_table
from kbcomplete.features.inputs import ModelInputs
from kbcomplete.features.paraphrases import ParaphraseCounts
from kbcomplete.features.spelling import Spelling
from kbcomplete.features.word_forms import WordForms, find_word_forms
from kbcomplete.graph.concepts import concept_names
from kbcomplete.graph.sampling.sampler import Neo4jSampler
from kbcomplete.model.adjacency import Adjacency, Paths
from kbcomplete.model.device import needing_memory
from kbcomplete.util.arrays import Array, ConceptIds, Indices, PairKeys, find, pair_ends, pair_keys

#: Pair features read up to this many edges of a concept. They are computed once, not in each step.
MOST_EDGES_READ = 1000


class MaskedView(NamedTuple):
    """Holds the inputs that all pairs of a concept share, with the edges of some pairs masked."""

    sampler: Neo4jSampler
    #: [nodes, edge types + 1]: the values for `PairBatch.degrees`.
    degrees: Array


@dataclass(frozen=True)
class Subgraph:
    """Holds some concepts (its nodes), their edges, and the vectors of all that these reach.

    A node is a position in `concepts`, and a pair is given as two nodes. No feature of a pair sees
    that pair's own edges. `fetch_subgraph` makes one, and nothing changes it afterwards.
    """

    inputs: ModelInputs
    #: [nodes] each: the concept's id, in ascending order, and its name.
    concepts: ConceptIds
    names: list[str]
    table: VectorTable
    sampler: Neo4jSampler
    #: [3, edges]: the node, the edge type, and the neighbour's row in `table`.
    edges: Array
    #: [edges]: the pair of concepts that each edge joins.
    edge_keys: PairKeys
    word_forms: WordForms
    #: Like `edges`, for the edges that each node borrows from its other word forms.
    borrowed_edges: Array
    #: [nodes, detail size]: vectors from the larger encoder.
    details: Array

    @cached_property
    def rows(self) -> Indices:
        """Return [nodes]: each node's row in `table`."""
        return self.table.concept_rows(self.concepts)

    @cached_property
    def degrees(self) -> Array:
        """Return [nodes]: each node's number of edges, up to MOST_EDGES_READ."""
        return np.bincount(self.edges[0], minlength=len(self.concepts))

    @cached_property
    def adjacency(self) -> Adjacency:
        rows, own, borrowed = map(self.on_device, (self.rows, self.edges, self.borrowed_edges))
        return Adjacency(rows, own, borrowed, self.inputs.relations)

    @cached_property
    def edge_cosines(self) -> torch.Tensor:
        """Return the cosine between the node and the neighbour of each edge of `adjacency`."""
        adjacency = self.adjacency
        ends = torch.stack([adjacency.rows[adjacency.nodes], adjacency.neighbours])
        return cosines_between(self.vectors_on_device, ends)

    @cached_property
    def path_weights(self) -> torch.Tensor:
        """Return the Adamic-Adar weight, 1 / log(2 + degree), of each concept's row of `table`."""
        return self.on_device(1 / np.log(2 + self.table.degrees))

    @cached_property
    def paraphrases(self) -> ParaphraseCounts:
        reached = np.union1d(self.edges[2], self.borrowed_edges[2])
        naming = self.word_forms.naming(reached, self.table.names_of(reached))
        edges, inputs = (self.edges, self.borrowed_edges), self.inputs
        return ParaphraseCounts(
            self.rows, self.word_forms.groups, *edges, naming, inputs.relations, inputs.device
        )

    @cached_property
    def vectors_on_device(self) -> torch.Tensor:
        """Return the table's vectors on the model's device. All batches share this one copy."""
        with needing_memory(self.inputs.device, "choose smaller --vectors"):
            return self.table.vectors.to(self.inputs.device)

    def on_device(self, values: Array) -> torch.Tensor:
        return torch.from_numpy(values).to(self.inputs.device)

    def shared_neighbours(self, nodes: Indices) -> Array:
        """Return [nodes, all nodes]: the Adamic-Adar sum over the neighbours that two share.

        One sparse product gives these for millions of pairs sooner than listing their paths does.
        """
        links, weighted = self._links
        return np.asarray((links[nodes] @ weighted).toarray())

    @cached_property
    def _links(self) -> tuple[scipy.sparse.csr_array, scipy.sparse.csr_array]:
        """Return which rows of `table` each node has an edge to, and the weighted transpose."""
        weights, ones = self.path_weights.cpu().numpy(), np.ones(self.edges.shape[1], np.float32)
        links = scipy.sparse.csr_array(
            (ones, self.edges[::2]), (len(self.concepts), len(weights))
        ).sign()
        return links, links.multiply(weights[None]).T.tocsr()

    def paths(self, pairs: Indices) -> Paths:
        """Return, on the CPU, the two-hop paths between the nodes in `pairs` [pairs, 2]."""
        return Paths(*(one.cpu() for one in self.adjacency.paths(self.on_device(pairs.T))))

    def nodes(self, ids: ConceptIds) -> Indices:
        """Return the node of each concept id, in an array of the same shape."""
        return np.searchsorted(self.concepts, ids)

    def node_indices(self, keys: PairKeys) -> Indices:
        """Return [pairs, 2]: the nodes of each pair, the lower id first."""
        return self.nodes(pair_ends(keys))

    def own_edge_counts(self, keys: PairKeys) -> Array:
        """Count the edges between the two ends of each pair, once for each end that has them."""
        own = np.sort(self.edge_keys)
        return np.searchsorted(own, keys, "right") - np.searchsorted(own, keys)

    def view(self, masked: PairKeys, draw: int = 0) -> MaskedView:
        """Return a sampler and degrees that leave out the edges of the sorted `masked` pairs.

        Where a concept has more edges than the GCN reads, each `draw` picks another sample of them.
        """
        owners, types, _ = self.edges[:, ~find(masked, self.edge_keys)[0]]
        width = self.inputs.relations.edge_types + 1
        degrees = np.bincount(owners * width + types, minlength=len(self.concepts) * width)
        degrees = degrees.reshape(-1, width)
        # A concept whose edges are all masked must look new, or the mark would give them away.
        degrees[:, -1] = 4 * ~degrees.any(axis=1)
        return MaskedView(self.sampler.masking(masked, draw), np.log1p(degrees, dtype=np.float32))

    def name_features(self, one: Indices, other: Indices) -> Array:
        """Return [pairs, NAME_FEATURES]: how the name of node `one` relates to that of `other`.

        The columns are the seven of `Spelling`, whether both are in one stem group, log(1 +
        compounds of the two), and log(1 + edges that `one` borrows) / 2.
        """
        columns = [
            *self._spelling(one, other),
            self.word_forms.groups[one] == self.word_forms.groups[other],
            np.log1p(self.word_forms.compounds(one, other)),
            np.log1p(self._borrowed_degrees[one]) / 2,
        ]
        return np.stack(columns, axis=1, dtype=np.float32)

    @cached_property
    def _spelling(self) -> Spelling:
        return Spelling(self.names)

    @cached_property
    def _borrowed_degrees(self) -> Array:
        return np.bincount(self.borrowed_edges[0], minlength=len(self.concepts))


def cosines_between(vectors: torch.Tensor, ends: torch.Tensor) -> torch.Tensor:
    """Return [pairs]: the product of the two unit `vectors` whose rows are `ends`, [2, pairs]."""
    parts = (torch.embedding(vectors, part) for part in ends.split(2048, dim=1))
    return torch.cat([torch.linalg.vecdot(*part) for part in parts])


def fetch_subgraph(
    inputs: ModelInputs,
    concepts: ConceptIds,
    *,
    hidden: PairKeys | None = None,
    words: Sequence[str] = (),
    most_embedded: int | None = None,
) -> Subgraph:
    """Read the edges around the sorted `concepts`, and embed all that a batch of them can hold.

    The edges of the `hidden` pairs are left out of everything. `words` are the tokens of the
    sentences that the batches will have. If the edges reach more than `most_embedded` concepts, the
    neighbours with the fewest facts get a vector of zeros.
    """
    graph, settings, new_concepts = inputs.graph, inputs.settings, inputs.new_concepts
    sampler = Neo4jSampler(
        graph,
        hops=settings.hops,
        neighbours=settings.caps,
        seed=settings.seed,
        masked_pairs=() if hidden is None else pair_ends(hidden),
        new_concepts=list(new_concepts),
    )

    def edges_of(nodes: Indices, ids: ConceptIds) -> Array:
        """Return [3, edges] for the concepts `ids`: the node, the type and the neighbour's id."""
        hop = sampler.hop(ids if settings.reads_graph else ids[:0], MOST_EDGES_READ)
        return np.stack(
            [np.repeat(nodes[: len(hop.counts)], hop.counts), hop.types, hop.neighbours]
        )

    in_graph = iter(
        concept_names(graph, [one for one in concepts.tolist() if one not in new_concepts])
    )
    names = [new_concepts.get(concept) or next(in_graph) for concept in concepts.tolist()]
    forms = find_word_forms(graph, concepts, names)
    edges, borrowed = edges_of(np.arange(len(concepts)), concepts), edges_of(*forms.other_forms)
    edge_keys = pair_keys(concepts[edges[0]], edges[2])

    reached = np.concatenate([edges[2], borrowed[2], sampler.reachable(concepts)])
    budget = None if most_embedded is None else Budget(most_embedded, concepts)
    table = build_vector_table(graph, inputs.embedder, reached, new_concepts, words, budget)
    edges[2], borrowed[2] = table.concept_rows(edges[2]), table.concept_rows(borrowed[2])
    # An edge from one form of a word to another says nothing about what the word means.
    rows, row_of_edge = np.unique(borrowed[2], return_inverse=True)
    groups = forms.groups_of(table.names_of(rows))[row_of_edge]
    borrowed = borrowed[:, groups != forms.groups[borrowed[0]]]
    details = inputs.embedder.details(names)
    return Subgraph(
        inputs, concepts, names, table, sampler, edges, edge_keys, forms, borrowed, details
    )

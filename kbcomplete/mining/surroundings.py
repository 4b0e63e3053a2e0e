"""The graph around some concepts, read from Neo4j once, and what it says of their pairs."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch

from kbcomplete.arrays import Array, find, pair_ends, pair_keys
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.sampler import Neo4jSampler
from kbcomplete.mining.families import Families
from kbcomplete.mining.settings import ModelSettings
from kbcomplete.mining.vector_table import VectorTable
from kbcomplete.model.echoes import Echoes
from kbcomplete.model.edge_types import EDGE_TYPES
from kbcomplete.model.pair_features import Adjacency
from kbcomplete.text.spelling import Spelling

#: The most edges of a concept that pair features read. They are computed once, not in each step.
WIDEST = 1000


class View(NamedTuple):
    """The inputs that all pairs of a concept share, with some pairs masked."""

    sampler: Neo4jSampler
    #: As `PairBatch.degrees`, by the concept's place.
    degrees: Array


class Surroundings:
    """`concepts` are sorted ids, and pairs are given as [pairs, 2] places among them.

    Nothing here sees the edges of the `hidden` pair keys. Features of a pair never see its own.
    """

    def __init__(
        self,
        graph: Graph,
        settings: ModelSettings,
        table: VectorTable,
        concepts: Array,
        hidden: Array,
    ) -> None:
        self.concepts, self.table = concepts, table
        self._graph, self.settings = graph, settings
        self._sampler = Neo4jSampler(
            graph,
            hops=settings.hops,
            neighbours=settings.caps,
            seed=settings.seed,
            masked_pairs=pair_ends(hidden),
            new_concepts=table.new_concepts,
        )
        self.rows = table.concept_rows(concepts)
        self.names = table.names_of(self.rows)
        self._own, neighbours = self._edges(np.arange(len(concepts)), concepts)
        self._own_keys = pair_keys(concepts[self._own[0]], neighbours)
        #: By place: the number of edges.
        self.degrees = np.bincount(self._own[0], minlength=len(concepts))
        self.adjacency = Adjacency(self.rows, self._own)
        self.details = table.details(self.names)
        self.spelling = Spelling(self.names)

    def places(self, keys: Array) -> Array:
        return np.searchsorted(self.concepts, pair_ends(keys))

    def own_edge_counts(self, keys: Array) -> Array:
        """Count the edges between the two ends of each pair, once for each end that has them."""
        own = np.sort(self._own_keys)
        return np.searchsorted(own, keys, "right") - np.searchsorted(own, keys)

    def view(self, masked: Array, draw: int = 0) -> View:
        """`masked` are sorted pair keys. Each `draw` keeps other edges of the hubs."""
        owners, types, _ = self._own[:, ~find(masked, self._own_keys)[0]]
        width = EDGE_TYPES + 1
        degrees = np.bincount(owners * width + types, minlength=len(self.concepts) * width)
        # A concept whose edges are all masked must look new, or the mark would give them away.
        degrees[EDGE_TYPES::width] = 4 * (np.bincount(owners, minlength=len(self.concepts)) == 0)
        return View(
            self._sampler.masking(masked, draw),
            np.log1p(degrees.reshape(-1, width), dtype=np.float32),
        )

    def cosines(self, pairs: Array) -> Array:
        vectors = self.table.vectors[self.rows]
        parts = torch.from_numpy(pairs).split(2048)
        return torch.cat([torch.linalg.vecdot(*vectors[part.T]) for part in parts]).numpy()

    def path_weights(self, middles: Array) -> Array:
        return np.asarray(1 / np.log(2 + self.table.degrees[middles]))

    def nearness(self, pairs: Array) -> Array:
        """[2, pairs, 3, edge types]: maximum and soft sum, then the soft sum of the forms."""
        forms = self._adjacency_of_forms  # may add vectors to the table
        result = np.empty((2, len(pairs), 3, EDGE_TYPES), np.float16)
        result[:, :, :2] = self.adjacency.nearness(pairs, self.table.vectors)
        result[:, :, 2] = forms.nearness(pairs, self.table.vectors)[:, :, 1]
        return result

    def wording(self, one: Array, other: Array) -> Array:
        """[pairs, WORDING], as `one` sees them."""
        columns = [
            *self.spelling(one, other),
            self._families.of[one] == self._families.of[other],
            np.log1p(self._families.compounds(one, other)),
            np.log1p(self._borrowed_counts[one]) / 2,
        ]
        return np.stack(columns, axis=1, dtype=np.float32)

    @cached_property
    def echoes(self) -> Echoes:
        reached = np.union1d(self._own[2], self._borrowed[2])
        naming = self._families.naming(reached, self.table.names_of(reached))
        return Echoes(self.rows, self._families.of, self._own, self._borrowed, naming)

    @cached_property
    def _families(self) -> Families:
        return Families(self._graph, self.concepts, self.names)

    @cached_property
    def _borrowed(self) -> Array:
        """The edges of each concept's other forms, but for those that stay in the family."""
        edges, _ = self._edges(*self._families.forms)
        reached, places = np.unique(edges[2], return_inverse=True)
        family = self._families.family_of(self.table.names_of(reached))[places]
        return edges[:, family != self._families.of[edges[0]]]

    @cached_property
    def _borrowed_counts(self) -> Array:
        return np.bincount(self._borrowed[0], minlength=len(self.concepts))

    @cached_property
    def _adjacency_of_forms(self) -> Adjacency:
        return Adjacency(self.rows, self._borrowed)

    def _edges(self, owners: Array, concepts: Array) -> tuple[Array, Array]:
        """Their edges as (owner, type, the neighbour's row), and the neighbours' ids."""
        if not self.settings.reads_graph:
            owners, concepts = owners[:0], concepts[:0]
        hop = self._sampler.hop(concepts, WIDEST)
        rows = self.table.concept_rows(hop.neighbours)
        return np.stack([np.repeat(owners, hop.counts), hop.types, rows]), hop.neighbours

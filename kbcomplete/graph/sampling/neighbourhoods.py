"""Fetch and cache a capped sample of the edges of many concepts, one hop at a time."""

import os
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, pairwise, repeat
from typing import NamedTuple

import numpy as np

from kbcomplete.graph.concepts import concept_details
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.schema import graph_state, require_loaded
from kbcomplete.relations import MOST_RELATIONS
from kbcomplete.util.arrays import (
    Array,
    ConceptIds,
    Indices,
    PairKeys,
    find,
    pair_keys,
    ranges,
    scramble,
)
from kbcomplete.util.queries import cypher
from kbcomplete.util.sequences import batches

#: A masked sample is drawn from this many times as many edges as it keeps.
POOL_FACTOR = 10
_MODULUS = 2**31 - 1  # This must match neighbourhoods.cypher.
#: The bounds on the batch size, in concepts, when a fetch is split into queries.
_FEWEST_PER_QUERY, _MOST_PER_QUERY = 128, 2048
#: The ranges of the three numbers that the query packs into one integer for each edge: the
#: concept's position in the batch, the neighbour's id and the edge type.
_PACKING = (_MOST_PER_QUERY, 1 << 32, 2 * MOST_RELATIONS)


class Hop(NamedTuple):
    """The sampled edges of some concepts, concatenated in the order of the concepts.

    `counts` has the shape [concepts] and gives each one's number of edges. `neighbours` (concept
    ids) and `types` (edge types) have the shape [edges].
    """

    counts: Array
    neighbours: ConceptIds
    types: Indices


class Neighbourhoods:
    """A cache of each concept's seeded sample of edges, fetched once for each cap.

    The edges between the `masked_pairs`, of shape [pairs, 2], are left out before the cap applies.
    `new_concepts` are ids that the graph need not have, and they get no edges.
    """

    #: Neo4j Community runs a query on one core, so several queries are sent in parallel.
    _QUERIES_AT_ONCE = min(4, os.cpu_count() or 1)

    def __init__(
        self, graph: Graph, seed: int, masked_pairs: ConceptIds, new_concepts: Iterable[int] = ()
    ) -> None:
        self.graph = graph
        self._new_concepts = frozenset(new_concepts)
        self.salt = np.random.default_rng(seed).integers(1, _MODULUS, 3).tolist()
        self._masked: defaultdict[int, list[int]] = defaultdict(list)
        for one, other in masked_pairs.tolist():
            self._masked[one].append(other)
            self._masked[other].append(one)
        self._version: object = None
        self._relation_numbers: dict[str, int] = {}
        self._by_cap: defaultdict[int, dict[int, Array]] = defaultdict(dict)

    def forget_if_graph_changed(self) -> None:
        """Clear the cache if the graph's loads, facts, decisions or relations have changed."""
        state = (graph_state if self._version else require_loaded)(self.graph)
        if (
            version := (state.loads, state.facts, state.revision, state.relations)
        ) != self._version:
            self._by_cap.clear()
            self._version, self._relation_numbers = version, state.relations.numbers

    def hop(self, ids: ConceptIds, cap: int) -> Hop:
        """Return at most `cap` edges of each concept, fetching those that are not cached."""
        cached = self._by_cap[cap]
        wanted = ids.tolist()
        missing = sorted({concept for concept in wanted if concept not in cached})
        size = int(
            np.clip(-(-len(missing) // self._QUERIES_AT_ONCE), _FEWEST_PER_QUERY, _MOST_PER_QUERY)
        )
        parts = list(batches(missing, size))
        with ThreadPoolExecutor(self._QUERIES_AT_ONCE) as pool:
            fetched = pool.map(self._fetch, parts, repeat(cap))
            cached.update(zip(missing, chain.from_iterable(fetched), strict=True))
        rows = [cached[concept] for concept in wanted]
        edges = np.concatenate([np.empty((0, 2), np.int64), *rows])
        return Hop(np.array([len(row) for row in rows], np.int64), edges[:, 0], edges[:, 1])

    def _fetch(self, ids: list[int], cap: int) -> list[Array]:
        """Return an array [edges, 2] of neighbour id and edge type for each concept."""
        (packed,) = self.graph.read(
            cypher("sample/neighbourhoods"),
            ids=[-1 if concept in self._new_concepts else concept for concept in ids],
            masked=[self._masked.get(concept, []) for concept in ids],
            cap=cap,
            relations=self._relation_numbers,
            salt=self.salt,
        )[0]
        # The edges are sorted here, as Cypher promises no order for the rows that reach collect().
        edges = np.array(np.unravel_index(np.sort(np.array(packed, np.int64)), _PACKING))
        # Another command can give a new concept's id to a concept of its own in the meantime.
        positions, neighbours, types = edges[:, ~np.isin(edges[1], list(self._new_concepts))]
        counts = np.bincount(positions, minlength=len(ids))
        # An id without edges is an isolated concept or a wrong id. The lookup raises for a wrong
        # id.
        isolated = {ids[position] for position in np.flatnonzero(counts == 0)}
        concept_details(self.graph, sorted(isolated - self._new_concepts))
        return _by_concept(Hop(counts, neighbours, types))


class MaskedNeighbourhoods(Neighbourhoods):
    """A view of `source` that masks more pairs without reading the graph again.

    It takes `POOL_FACTOR` times the cap from `source`, drops the edges of the sorted pair keys
    `masked`, and samples up to the cap from the rest. Many masks can thus share one read of the
    graph. `draw` seeds the sample.
    """

    _QUERIES_AT_ONCE = 1

    def __init__(self, source: Neighbourhoods, masked: PairKeys, draw: int) -> None:
        super().__init__(source.graph, 0, np.empty((0, 2)))
        self._source, self._masked_keys, self._draw = source, masked, draw

    def forget_if_graph_changed(self) -> None:
        """Do nothing, since this view keeps showing the graph as its source read it."""

    def _fetch(self, ids: list[int], cap: int) -> list[Array]:
        counts, neighbours, types = self._source.hop(np.array(ids), POOL_FACTOR * cap)
        positions = np.repeat(np.arange(len(ids)), counts)
        keys = pair_keys(np.array(ids)[positions], neighbours)
        shown = np.flatnonzero(~find(self._masked_keys, keys)[0])
        counts = np.bincount(positions[shown], minlength=len(ids))
        order = np.lexsort((scramble(keys[shown], self._draw), positions[shown]))
        kept = shown[order[ranges(np.cumsum(counts) - counts, counts.clip(max=cap))]]
        return _by_concept(Hop(counts.clip(max=cap), neighbours[kept], types[kept]))


def _by_concept(hop: Hop) -> list[Array]:
    """Split a hop into one array [edges, 2] of neighbour id and edge type for each concept."""
    edges, ends = np.stack([hop.neighbours, hop.types], axis=1), np.cumsum(hop.counts).tolist()
    return [edges[start:end] for start, end in pairwise([0, *ends])]

"""One hop around many concepts, read from Neo4j as one list."""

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
from kbcomplete.util.arrays import Array, find, pair_keys, ranges, scramble
from kbcomplete.util.queries import cypher
from kbcomplete.util.sequences import batches

#: A masked sample is drawn from this many times as many edges as it keeps.
POOL_FACTOR = 10
_MODULUS = 2**31 - 1  # as in neighbourhoods.cypher
_FEWEST_A_QUERY, _CONCEPTS_A_QUERY = 128, 2048
_PACKING = (_CONCEPTS_A_QUERY, 1 << 32, 256)


class Hop(NamedTuple):
    """The edges of some concepts, a concept after another."""

    counts: Array
    neighbours: Array
    types: Array


class Neighbourhoods:
    """Capped, seeded neighbourhoods without the masked pairs. Each is fetched once."""

    #: Neo4j Community gives a query one core.
    _QUERIES_AT_ONCE = min(4, os.cpu_count() or 1)

    def __init__(
        self, graph: Graph, seed: int, masked_pairs: Array, new_concepts: Iterable[int] = ()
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
        state = (graph_state if self._version else require_loaded)(self.graph)
        if (
            version := (state.loads, state.facts, state.revision, state.relations)
        ) != self._version:
            self._by_cap.clear()
            self._version, self._relation_numbers = version, state.relations.numbers

    def hop(self, ids: Array, cap: int) -> Hop:
        known = self._by_cap[cap]
        wanted = ids.tolist()
        missing = sorted({concept for concept in wanted if concept not in known})
        size = int(
            np.clip(-(-len(missing) // self._QUERIES_AT_ONCE), _FEWEST_A_QUERY, _CONCEPTS_A_QUERY)
        )
        parts = list(batches(missing, size))
        with ThreadPoolExecutor(self._QUERIES_AT_ONCE) as pool:
            fetched = pool.map(self._fetch, parts, repeat(cap))
            known.update(zip(missing, chain.from_iterable(fetched), strict=True))
        rows = [known[concept] for concept in wanted]
        edges = np.concatenate([np.empty((0, 2), np.int64), *rows])
        return Hop(np.array([len(row) for row in rows], np.int64), edges[:, 0], edges[:, 1])

    def _fetch(self, ids: list[int], cap: int) -> list[Array]:
        (packed,) = self.graph.read(
            cypher("sample/neighbourhoods"),
            ids=[-1 if concept in self._new_concepts else concept for concept in ids],
            masked=[self._masked.get(concept, []) for concept in ids],
            cap=cap,
            relations=self._relation_numbers,
            salt=self.salt,
        )[0]
        # Sorted here, as Cypher promises no order for the rows that reach collect().
        edges = np.array(np.unravel_index(np.sort(np.array(packed, np.int64)), _PACKING))
        # Another command can give a new concept's id to a concept of its own in the meantime.
        positions, neighbours, types = edges[:, ~np.isin(edges[1], list(self._new_concepts))]
        counts = np.bincount(positions, minlength=len(ids))
        # No rows means an isolated concept or a wrong id. This raises for the second.
        isolated = {ids[place] for place in np.flatnonzero(counts == 0)}
        concept_details(self.graph, sorted(isolated - self._new_concepts))
        return _by_concept(Hop(counts, neighbours, types))


class MaskedNeighbourhoods(Neighbourhoods):
    """Masks more pairs, then caps, in what `source` fetches with ten times the cap.

    Many masks can so share one read of the graph. `masked` are sorted pair keys.
    """

    _QUERIES_AT_ONCE = 1

    def __init__(self, source: Neighbourhoods, masked: Array, draw: int) -> None:
        super().__init__(source.graph, 0, np.empty((0, 2)))
        self._source, self._masked_keys, self._draw = source, masked, draw

    def forget_if_graph_changed(self) -> None:
        """It stands for the graph as its source read it."""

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
    edges, ends = np.stack([hop.neighbours, hop.types], axis=1), np.cumsum(hop.counts).tolist()
    return [edges[start:end] for start, end in pairwise([0, *ends])]

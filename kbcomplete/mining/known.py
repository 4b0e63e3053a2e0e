"""The facts that the graph already has among some concepts."""

import numpy as np

from kbcomplete.arrays import Array, find, pair_keys
from kbcomplete.facts import RELATIONS
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.neighbourhoods import facts_among
from kbcomplete.model.edge_types import SYMMETRIC


class KnownFacts:
    def __init__(self, graph: Graph, concepts: Array) -> None:
        heads, relations, tails = facts_among(graph, concepts).T
        #: The sorted keys of the linked pairs.
        self.keys, pairs = np.unique(pair_keys(heads, tails), return_inverse=True)
        self._facts = np.zeros((2, len(self.keys), len(RELATIONS)), bool)
        self._facts[(heads > tails).astype(int), pairs, relations] = True
        self._facts |= self._facts[::-1] & SYMMETRIC

    def links(self, keys: Array) -> Array:
        return find(self.keys, keys)[0]

    def of(self, keys: Array) -> Array:
        """[2, pairs, relations]: whether the fact from that end is known, the lower id first."""
        found, places = find(self.keys, keys)
        facts = np.zeros((2, len(keys), len(RELATIONS)), bool)
        facts[:, found] = self._facts[:, places[found]]
        return facts

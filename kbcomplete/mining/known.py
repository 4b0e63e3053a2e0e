"""Facts, looked up by their pair of concepts."""

from typing import Self

import numpy as np

from kbcomplete.arrays import Array, find, pair_keys
from kbcomplete.facts import RELATIONS
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.neighbourhoods import facts_among
from kbcomplete.model.edge_types import SYMMETRIC


class KnownFacts:
    """`facts` has rows of head, relation number and tail."""

    def __init__(self, facts: Array) -> None:
        heads, relations, tails = facts.T
        #: The sorted keys of the linked pairs.
        self.keys, pairs = np.unique(pair_keys(heads, tails), return_inverse=True)
        self._facts = np.zeros((2, len(self.keys), len(RELATIONS)), bool)
        self._facts[(heads > tails).astype(int), pairs, relations] = True
        self._facts |= self._facts[::-1] & SYMMETRIC

    @classmethod
    def among(cls, graph: Graph, concepts: Array) -> Self:
        return cls(facts_among(graph, concepts))

    def links(self, keys: Array) -> Array:
        return find(self.keys, keys)[0]

    def of(self, keys: Array) -> Array:
        """[2, pairs, relations]: whether the fact from that end is known, the lower id first."""
        found, places = find(self.keys, keys)
        facts = np.zeros((2, len(keys), len(RELATIONS)), bool)
        facts[:, found] = self._facts[:, places[found]]
        return facts

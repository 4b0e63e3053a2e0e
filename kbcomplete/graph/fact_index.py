"""Read the facts among some concepts, and index them in memory by their pair of concepts."""

from functools import partial

import numpy as np

from kbcomplete.graph.connection import Graph
from kbcomplete.relations import RelationSet
from kbcomplete.util.arrays import Array, ConceptIds, Indices, Mask, PairKeys, find, pair_keys
from kbcomplete.util.queries import cypher
from kbcomplete.util.sequences import batches

_CONCEPTS_PER_QUERY = 2048


class FactIndex:
    """Facts in memory, indexed by their unordered pair of concepts.

    `facts` has the shape [facts, 3], with rows of head id, relation number and tail id.
    """

    def __init__(self, facts: Array, relations: RelationSet) -> None:
        heads, numbers, tails = facts.T
        #: The sorted keys of the pairs that have a fact.
        self.keys, pairs = np.unique(pair_keys(heads, tails), return_inverse=True)
        self._facts = np.zeros((2, len(self.keys), len(relations)), bool)
        self._facts[(heads > tails).astype(int), pairs, numbers] = True
        self._facts |= self._facts[::-1] & relations.symmetric

    def links(self, keys: PairKeys, by: Mask | None = None) -> Mask:
        """Say whether each pair has a fact in either direction.

        `by` is a mask of shape [relations]. If it is given, only facts of those relations count.
        """
        linked = self.keys if by is None else self.keys[(self._facts & by).any(axis=(0, 2))]
        return find(linked, keys)[0]

    def contains(self, heads: ConceptIds, relations: Indices, tails: ConceptIds) -> Mask:
        """Say whether each triple is among the facts."""
        found, pairs = find(self.keys, pair_keys(heads, tails))
        found[found] = self._facts[
            (heads > tails)[found].astype(int), pairs[found], relations[found]
        ]
        return found

    def of(self, keys: PairKeys) -> Mask:
        """Return the facts of each pair as a mask of shape [2, pairs, relations].

        Index 0 has the facts whose head is the lower id, and index 1 those whose head is the
        higher. A symmetric fact is in both.
        """
        found, pairs = find(self.keys, keys)
        facts = np.zeros((2, len(keys), self._facts.shape[2]), bool)
        facts[:, found] = self._facts[:, pairs[found]]
        return facts


def index_facts(
    graph: Graph, ids: ConceptIds, relations: RelationSet, *, audited: bool = True
) -> FactIndex:
    """Read and index every fact with both ends in `ids`."""
    return FactIndex(facts_among(graph, ids, relations, audited=audited), relations)


def facts_among(
    graph: Graph,
    ids: ConceptIds,
    relations: RelationSet,
    *,
    mined: bool = True,
    audited: bool = True,
) -> Array:
    """Return every fact with both ends in `ids`, as [facts, 3]: head id, relation number, tail id.

    If `mined` is false, the facts whose only source is an accepted candidate are left out. If
    `audited` is, only those that an audit accepted are.
    """
    read = partial(
        graph.read,
        cypher("sample/facts_from"),
        relations=relations.numbers,
        mined=mined,
        audited=audited,
    )
    parts = [
        np.array(read(ids=batch)[0], int).T for batch in batches(ids.tolist(), _CONCEPTS_PER_QUERY)
    ]
    facts = np.concatenate([np.empty((0, 3), np.int64), *parts])
    return facts[np.isin(facts[:, 2], ids)]

"""Makes the first candidate table, from a corpus, the stored queue or a user's question."""

import numpy as np

from kbcomplete.features.pairs import Pairs
from kbcomplete.mining.table import CandidateTable, Context
from kbcomplete.reading.linked_corpus import LinkedCorpus
from kbcomplete.util.arrays import ConceptIds, Indices, PairKeys, find


def cooccurring_pairs(text: LinkedCorpus, among: PairKeys | None = None) -> CandidateTable:
    """Propose each pair of concepts that co-occur in the corpus, or only those `among` these keys.

    The rows are sorted by the window of their best mention pair, so that pairs which share a window
    stay together and it is encoded once.
    """
    pairs = Pairs.from_corpus(text.counted)
    if among is not None:
        pairs = pairs[find(np.sort(among), pairs.keys)[0]]
    return CandidateTable.of_pairs(pairs.keys[np.argsort(pairs.windows(), kind="stable")])


def pending_in_corpus(context: Context, besides: CandidateTable) -> CandidateTable:
    """Propose the graph's pending candidates whose ends co-occur, except those in `besides`."""
    pending = {triple for triple, stored in context.stored.items() if stored.status == "pending"}
    others = sorted(pending.difference(context.triples(besides)))
    table = CandidateTable.of_triples(*context.numbered(others).T)
    return table.take(find(context.text.counted.keys, table.pair_keys())[0])


def all_triples(heads: ConceptIds, relations: Indices, tails: ConceptIds) -> CandidateTable:
    """Propose every combination of one of the heads, one of the tails and one of the relations."""
    head, tail, relation = (grid.ravel() for grid in np.meshgrid(heads, tails, relations))
    return CandidateTable.of_triples(head, relation, tail)

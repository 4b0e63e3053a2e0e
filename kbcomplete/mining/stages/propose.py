"""Makes the first candidate table, from a corpus, the graph, the stored queue or a question."""

import numpy as np
import torch

from kbcomplete.features.pairs import Pairs
from kbcomplete.features.subgraph import Subgraph
from kbcomplete.mining.stages.filters import drop_unsuited_mentions
from kbcomplete.mining.table import CandidateTable, Context
from kbcomplete.reading.linked_corpus import LinkedCorpus
from kbcomplete.util.arrays import ConceptIds, Indices, PairKeys, find, pair_keys
from kbcomplete.util.sequences import batches

_PARTNERS = 40


def cooccurring_pairs(text: LinkedCorpus, among: PairKeys | None = None) -> CandidateTable:
    """Propose each pair of concepts that co-occur in the corpus, or only those `among` these keys.

    The rows are sorted by the window of their best mention pair, so that pairs which share a window
    stay together and it is encoded once.
    """
    pairs = Pairs.from_corpus(text.counted)
    if among is not None:
        pairs = pairs[find(np.sort(among), pairs.keys)[0]]
    return CandidateTable.of_pairs(pairs.keys[np.argsort(pairs.windows(), kind="stable")])


def likely_pairs(subgraph: Subgraph, concept: int | None = None) -> CandidateTable:
    """Pair one concept with all other nodes, or else each node with those that are likeliest.

    Those are the nodes with the closest vectors, and those with which it shares most neighbours.
    """
    ids = subgraph.concepts
    if concept is not None:
        return CandidateTable.of_pairs(pair_keys(ids[ids != concept], np.array(concept)))
    vectors, keys = subgraph.table.vectors[subgraph.rows], []
    for rows in batches(np.arange(len(ids)), 1000):
        shared = subgraph.shared_neighbours(rows) / np.sqrt(1 + subgraph.degrees)
        for merit in (torch.from_numpy(shared), vectors[rows] @ vectors.T):
            others = merit.topk(min(_PARTNERS, len(ids))).indices.numpy()
            keys.append(pair_keys(ids[rows, None], ids[others])[others != rows[:, None]])
    return CandidateTable.of_pairs(np.unique(np.concatenate(keys)))


def stated_triples(context: Context) -> CandidateTable:
    """Propose what the corpus states."""
    statements = context.reading.statements if context.reading else []
    table = CandidateTable.of_triples(*context.numbered(one.triple for one in statements).T)
    return table.with_columns(statement=np.arange(len(statements), dtype=np.int32))


def pending_in_corpus(context: Context) -> CandidateTable:
    """Propose the graph's pending candidates for which the corpus has evidence."""
    pending = {triple for triple, stored in context.stored.items() if stored.status == "pending"}
    stated = stated_triples(context)
    restated = stated.take(np.array([one in pending for one in context.triples(stated)], bool))
    others = sorted(pending.difference(context.triples(restated)))
    table = CandidateTable.of_triples(*context.numbered(others).T)
    table = table.take(find(context.text.counted.keys, table.pair_keys())[0])
    return CandidateTable.concatenate([restated, drop_unsuited_mentions(table, context)])


def all_triples(heads: ConceptIds, relations: Indices, tails: ConceptIds) -> CandidateTable:
    """Propose every combination of one of the heads, one of the tails and one of the relations."""
    head, tail, relation = (grid.ravel() for grid in np.meshgrid(heads, tails, relations))
    return CandidateTable.of_triples(head, relation, tail)

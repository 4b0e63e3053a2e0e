"""Ranks held-out answers as link prediction does: filtered, in both directions, and tie-aware."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from kbcomplete.ranking.fact_graph import FactGraph
from kbcomplete.util.arrays import Array, Indices
from kbcomplete.util.sequences import batches

#: Maps queries' sources and edge types to [queries, nodes] logits. A node that is not on a query's
#: shortlist has minus infinity.
Scorer = Callable[[Indices, Indices], Tensor]
QUERIES_AT_ONCE = 64


def filtered_ranks(scorer: Scorer, edges: Array, everything: FactGraph) -> Array:
    """Return the rank of each edge's answer among the nodes that are no answer in `everything`.

    A tie takes its middle rank, and an answer that is not on the shortlist has an infinite one.
    """
    ranks = [np.empty(0)]
    for sources, types, answers in map(np.transpose, batches(edges.T, QUERIES_AT_ONCE)):
        logits, queries = scorer(sources, types).cpu(), np.arange(len(sources))
        right = logits[queries, answers][:, None]
        logits[everything.known(sources, types)] = logits[queries, answers] = -torch.inf
        rank = 1 + (logits > right).sum(1) + (logits == right).sum(1) / 2
        ranks.append(rank.where(right[:, 0] > -torch.inf, torch.inf).numpy())
    return np.concatenate(ranks)

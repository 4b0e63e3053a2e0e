"""Asks a ranker for the facts that a graph lacks."""

from typing import NamedTuple

import numpy as np
import scipy.sparse
import torch

from kbcomplete.ranking.fact_graph import FactGraph
from kbcomplete.ranking.ranks import QUERIES_AT_ONCE, Scorer
from kbcomplete.util.arrays import Array, Indices, Mask, scramble
from kbcomplete.util.progress import progress_bar
from kbcomplete.util.sequences import batches

#: The most queries that are asked, and the most answers that are taken from each.
MOST_QUERIES, _ANSWERS = 20_000, 20
_FEATURES = 4


class Proposals(NamedTuple):
    """Holds answers that the graph lacks. A fact may come twice, once from each end."""

    #: [proposals, 3], like `FactGraph.facts`.
    facts: Array
    #: [proposals, _FEATURES]: the log of the answer's share among the new answers, and among all;
    #: log(1 + the query's known answers); and the log of the query's promise.
    features: Array


def proposals(
    scorer: Scorer, graph: FactGraph, node: int | None = None, relations: Mask | None = None
) -> Proposals:
    """Ask the most promising queries, or only those of one `node` or of some `relations`."""
    promise = _promise(graph)
    if node is not None:
        promise = promise.multiply((np.arange(len(graph)) == node)[:, None]).tocoo()
    wanted = promise.data > 0
    if relations is not None:
        wanted &= relations[promise.col // 2]
    order = np.lexsort((scramble(np.arange(promise.nnz)), -promise.data))
    chosen = order[wanted[order]][:MOST_QUERIES]
    parts = [Proposals(np.empty((0, 3), np.int64), np.empty((0, _FEATURES)))]
    with progress_bar("Ranking", len(chosen), " queries") as bar:
        for rows in batches(chosen, QUERIES_AT_ONCE):
            sources, types = (one[rows].astype(np.int64) for one in promise.coords)
            parts.append(_answers(scorer, graph, sources, types, promise.data[rows]))
            bar.update(len(rows))
    return Proposals(*map(np.concatenate, zip(*parts, strict=True)))


def _promise(graph: FactGraph) -> scipy.sparse.coo_array:
    """Return [nodes, edge types]: about how likely each query is to have an answer that is missing.

    That is the share of concepts with edges like the node's that have this type. If the node has
    the type already, it is scaled by the share of such concepts that have several answers.
    """
    sources, types, _ = graph.edges
    shape = (len(graph), graph.relations.edge_types)
    counts = scipy.sparse.csr_array((np.ones(len(sources)), (sources, types)), shape)
    has = counts.sign()
    holders = has.sum(axis=0).clip(min=1)
    together = scipy.sparse.diags_array(1 / holders) @ (has.T @ has)
    together = together.multiply(together >= 0.01)
    expected = scipy.sparse.diags_array(1 / has.sum(axis=1).clip(min=1)) @ has @ together
    # A concept without facts is taken to be like all others.
    is_bare = scipy.sparse.csr_array((has.sum(axis=1) == 0)[:, None])
    expected += is_bare @ scipy.sparse.csr_array(holders[None] / len(graph))
    single = 1 - ((counts > 1).sum(axis=0) + 1) / (holders + 2)
    return (expected - expected.multiply(has).multiply(single[None])).tocoo()


def _answers(
    scorer: Scorer, graph: FactGraph, sources: Indices, types: Indices, promise: Array
) -> Proposals:
    logits, known = scorer(sources, types).float().cpu(), graph.known(sources, types)
    zero = torch.zeros(len(sources))
    of_all = logits.logsumexp(1).logaddexp(zero)
    logits[known] = logits[np.arange(len(sources)), sources] = -torch.inf
    of_new = logits.logsumexp(1).logaddexp(zero)
    best, answers = logits.topk(min(_ANSWERS, len(graph)))
    query, place = (best > -torch.inf).numpy().nonzero()
    best, ends = best[query, place], np.stack([sources[query], answers.numpy()[query, place]])
    heads, tails = np.where(types[query] % 2, ends, ends[::-1])
    degrees = np.bincount(known[0], minlength=len(sources))
    shares = [(best - total[query]).clamp(min=-15) for total in (of_new, of_all)]
    features = np.column_stack([*shares, np.log1p(degrees[query]), np.log(promise[query])])
    return Proposals(np.column_stack([heads, types[query] // 2, tails]), features)

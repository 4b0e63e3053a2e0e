"""Asks a ranker for the facts that a graph lacks, and calibrates it on held-out ones."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import scipy.sparse
import torch
from torch.nn.functional import logsigmoid

from kbcomplete.model.calibration import trusted_share
from kbcomplete.ranking.fact_graph import FactGraph
from kbcomplete.ranking.ranks import QUERIES_AT_ONCE, Scorer
from kbcomplete.util.arrays import Array, Indices, Mask, scramble
from kbcomplete.util.progress import progress_bar
from kbcomplete.util.sequences import batches

#: The most queries that are asked, and the most answers that are taken from each.
MOST_QUERIES, _ANSWERS = 20_000, 20
#: The mean and the standard deviation of the prior on the logit of the calibration's ceiling.
_CEILING_PRIOR = (1.0, 1.0)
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


@dataclass(frozen=True)
class Calibration:
    """Gives a proposal its chance of being a fact: trust * sigmoid(weights . features)."""

    weights: list[float]
    bias: float
    #: It is below 1 as far as few held-out facts were found, and so few vouch for the weights.
    trust: float

    @classmethod
    def fitted(cls, found: Proposals, visible: FactGraph, held_out: Array) -> Self:
        """Fit P(held out) = ceiling * sigmoid(...), and leave the ceiling out.

        Even the surest proposals are not all held-out facts, as the graph lacks true ones too.
        """
        queries, tails = visible.with_facts(held_out).known(
            found.facts[:, 0], 2 * found.facts[:, 1] + 1
        )
        is_held_out = torch.zeros(len(found.facts), dtype=torch.bool)
        is_held_out[queries[tails == found.facts[queries, 2]]] = True
        features = torch.from_numpy(found.features)
        fitted = (
            torch.tensor([*[0.0] * _FEATURES, -2.0, _CEILING_PRIOR[0]]).double().requires_grad_()
        )
        start, optimiser = (
            fitted.detach().clone(),
            torch.optim.LBFGS([fitted], max_iter=200, line_search_fn="strong_wolfe"),
        )
        spreads = torch.tensor([*[0.7] * _FEATURES, 2.0, _CEILING_PRIOR[1]])

        def objective() -> torch.Tensor:
            optimiser.zero_grad()
            log_chances = logsigmoid(features @ fitted[:-2] + fitted[-2]) + logsigmoid(fitted[-1])
            likelihood = log_chances.where(
                is_held_out, (-log_chances.expm1()).clamp(min=1e-12).log()
            )
            cost = ((fitted - start) / spreads).square().sum() / 2 - likelihood.sum()
            cost.backward()
            return cost.detach()

        optimiser.step(objective)
        *weights, bias, _ = fitted.tolist()
        return cls(
            weights, bias, trusted_share(len(np.unique(found.facts[is_held_out.numpy()], axis=0)))
        )

    def chances(self, found: Proposals, symmetric: Mask) -> tuple[Array, Array]:
        """Return the distinct facts, and each one's mean chance over the queries that gave it."""
        chances = self.trust * (1 + np.tanh((found.features @ self.weights + self.bias) / 2)) / 2
        is_turned = symmetric[found.facts[:, 1]] & (found.facts[:, 0] > found.facts[:, 2])
        facts = np.where(is_turned[:, None], found.facts[:, ::-1], found.facts)
        facts, rows = np.unique(facts, axis=0, return_inverse=True)
        return facts, np.bincount(rows, chances) / np.bincount(rows)

"""Turns a ranker's proposals into chances, by how often such proposals are held-out facts."""

import numpy as np
import torch
from scipy.special import expit
from torch.nn.functional import logsigmoid

from kbcomplete.model.calibration import trusted_share
from kbcomplete.ranking.card import Calibration
from kbcomplete.ranking.fact_graph import FactGraph
from kbcomplete.ranking.proposals import Proposals
from kbcomplete.util.arrays import Array, Mask

#: The mean and the standard deviation of the prior on the logit of the calibration's ceiling.
_CEILING_PRIOR = (1.0, 1.0)


def calibrated(found: Proposals, visible: FactGraph, held_out: Array) -> Calibration:
    """Fit P(held out) = ceiling * sigmoid(...), and leave the ceiling out.

    Even the surest proposals are not all held-out facts, as the graph lacks true ones too.
    """
    queries, tails = visible.with_facts(held_out).known(
        found.facts[:, 0], 2 * found.facts[:, 1] + 1
    )
    is_held_out = torch.zeros(len(found.facts), dtype=torch.bool)
    is_held_out[queries[tails == found.facts[queries, 2]]] = True
    features, count = torch.from_numpy(found.features), found.features.shape[1]
    fitted = torch.tensor([*[0.0] * count, -2.0, _CEILING_PRIOR[0]]).double().requires_grad_()
    start, optimiser = (
        fitted.detach().clone(),
        torch.optim.LBFGS([fitted], max_iter=200, line_search_fn="strong_wolfe"),
    )
    spreads = torch.tensor([*[0.7] * count, 2.0, _CEILING_PRIOR[1]])

    def objective() -> torch.Tensor:
        optimiser.zero_grad()
        log_chances = logsigmoid(features @ fitted[:-2] + fitted[-2]) + logsigmoid(fitted[-1])
        likelihood = log_chances.where(is_held_out, (-log_chances.expm1()).clamp(min=1e-12).log())
        cost = ((fitted - start) / spreads).square().sum() / 2 - likelihood.sum()
        cost.backward()
        return cost.detach()

    optimiser.step(objective)
    *weights, bias, _ = fitted.tolist()
    return Calibration(
        weights, bias, trusted_share(len(np.unique(found.facts[is_held_out.numpy()], axis=0)))
    )


def mean_chances(
    calibration: Calibration, found: Proposals, symmetric: Mask
) -> tuple[Array, Array]:
    """Return the distinct facts, and each one's mean chance over the queries that gave it."""
    chances = calibration.trust * expit(found.features @ calibration.weights + calibration.bias)
    is_turned = symmetric[found.facts[:, 1]] & (found.facts[:, 0] > found.facts[:, 2])
    facts = np.where(is_turned[:, None], found.facts[:, ::-1], found.facts)
    facts, rows = np.unique(facts, axis=0, return_inverse=True)
    return facts, np.bincount(rows, chances) / np.bincount(rows)

"""Calibrates the network's logits by Platt scaling, on pairs that training never saw."""

import torch
from torch import Tensor

from kbcomplete.model.batch import Targets
from kbcomplete.model.loss import LISTED_SHARE, Scores, loss
from kbcomplete.relations import RelationSet

#: The weights of an L2 penalty that holds each fitted value (those of UNCALIBRATED, then the logit
#: of the listed share) near its start. It matters where few pairs are held out.
_PRIOR_WEIGHTS = torch.tensor([5.0, 1.0, 5.0, 1.0, 0.5])
#: With this many held-out facts, no chance is above a half.
_DOUBT = 10
#: The slope and offset for the logit that a pair is linked, then for its relations' logits.
UNCALIBRATED = torch.tensor([1.0, 0.0, 1.0, 0.0])


def trusted_share(held_out: int) -> float:
    """Return the highest chance that so many held-out facts can vouch for."""
    return held_out / (held_out + _DOUBT)


def calibrated(scores: Scores, parameters: Tensor) -> Scores:
    """Return slope * logit + offset for each logit.

    `parameters` is laid out like UNCALIBRATED: [4] for all pairs alike, or [pairs, 4].
    """
    slope, offset, relation_slope, relation_offset = parameters.unbind(-1)
    return Scores(
        scores.linked * slope + offset,
        scores.relations * relation_slope[..., None] + relation_offset[..., None],
    )


def fit_calibration(
    scores: Scores, targets: Targets, relations: RelationSet
) -> tuple[Tensor, float]:
    """Fit Platt scaling, and return its [4] parameters and the share of facts that is listed.

    An incomplete graph lists only a share of even the surest pairs. That ceiling is fitted with the
    parameters but not applied to the scores, so that gaps do not lower every confidence.
    """
    start = torch.cat([UNCALIBRATED, torch.tensor([LISTED_SHARE]).logit()])
    fitted = start.clone().requires_grad_()
    optimiser = torch.optim.LBFGS([fitted], max_iter=50, line_search_fn="strong_wolfe")

    def objective() -> Tensor:
        optimiser.zero_grad()
        total = loss(calibrated(scores, fitted[:4]), targets, relations, fitted[4].sigmoid())
        total = total + _PRIOR_WEIGHTS @ (fitted - start) ** 2
        total.backward()
        return total.detach()

    optimiser.step(objective)
    return fitted.detach()[:4], float(fitted.detach()[4].sigmoid())

"""Making confidences mean what they say, on pairs that training never saw."""

import torch
from torch import Tensor

from kbcomplete.model.batch import Targets
from kbcomplete.model.loss import LISTED_SHARE, Scores, loss
from kbcomplete.relations import RelationSet

#: How firmly the fit holds to its start, which matters where few pairs are held out.
_PRIOR_WEIGHTS = torch.tensor([5.0, 1.0, 5.0, 1.0, 0.5])
#: Slope and offset for whether a pair is linked, then for its relations.
UNCALIBRATED = torch.tensor([1.0, 0.0, 1.0, 0.0])


def calibrated(scores: Scores, parameters: Tensor) -> Scores:
    """`parameters` is like UNCALIBRATED: one row for all pairs, or one for each."""
    slope, offset, relation_slope, relation_offset = parameters.unbind(-1)
    return Scores(
        scores.linked * slope + offset,
        scores.relations * relation_slope[..., None] + relation_offset[..., None],
    )


def fit_calibration(
    scores: Scores, targets: Targets, relations: RelationSet
) -> tuple[Tensor, float]:
    """Platt scaling, and the share of its facts that the graph lists.

    Even of the surest pairs, an incomplete graph lists only a share. That ceiling is fitted with
    the rest and then left out, so that gaps in the graph do not lower every confidence.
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

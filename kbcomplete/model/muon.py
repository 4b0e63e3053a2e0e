"""Implements Muon (Jordan et al. 2024), a momentum optimiser with nearly orthogonal updates.

torch's own always computes in bfloat16, which is very slow on a processor that lacks it.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

from kbcomplete.model.device import has_bfloat16

_MOMENTUM = 0.95
#: A matrix is orthogonalised in blocks of this many rows, as the cost grows with their square.
_ROWS_A_BLOCK = 128
_NEWTON_SCHULZ_STEPS, _COEFFICIENTS = 5, (3.4445, -4.775, 2.0315)


class Muon(torch.optim.Optimizer):
    """Optimises weight matrices with orthogonalised Nesterov momentum.

    Each update is scaled by 0.2 * sqrt(max(rows, columns)), which makes it as large as AdamW's, so
    one learning rate and weight decay serve both optimisers.
    """

    def __init__(self, matrices: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for matrix in (one for one in group["params"] if one.grad is not None):
            state = self.state[matrix]
            if not state:
                state["momentum"] = torch.zeros_like(matrix)
            state["momentum"].lerp_(matrix.grad, 1 - _MOMENTUM)
            blocks = matrix.grad.lerp(state["momentum"], _MOMENTUM).split(_ROWS_A_BLOCK)
            direction = torch.cat([_orthogonal(one) * max(one.shape) ** 0.5 for one in blocks])
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.add_(direction, alpha=-group["lr"] * 0.2)


def _orthogonal(matrix: Tensor) -> Tensor:
    """Approximate U V^T for the matrix U S V^T, by Newton-Schulz iteration."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    x = matrix / matrix.norm().clamp(min=1e-7)
    x = x.bfloat16() if has_bfloat16(x.device) else x
    linear, cubic, quintic = _COEFFICIENTS
    for _ in range(_NEWTON_SCHULZ_STEPS):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), x, beta=linear)
    return x

"""Defines a dropout layer that is faster on a CPU, where torch's own took a tenth of each step."""

import torch
from torch import Tensor, nn


class Dropout(nn.Module):
    """Drops values by drawing one random byte for each, so `rate` is rounded to 256ths."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.dropped = round(256 * rate)

    def forward(self, x: Tensor) -> Tensor:
        if not self.training:
            return x
        random_bits = x.new_empty(-(-x.numel() // 8), dtype=torch.int64).random_(-(2**63), None)
        kept = random_bits.view(torch.uint8)[: x.numel()].view(x.shape) >= self.dropped
        return x * kept.to(x.dtype).mul_(256 / (256 - self.dropped))

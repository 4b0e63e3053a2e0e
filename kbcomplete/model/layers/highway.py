"""Defines the highway layer of Srivastava, Greff and Schmidhuber (2015)."""

import torch
from torch import Tensor, nn


class Highway(nn.Module):
    """Computes y = t * relu(W x + b) + (1 - t) * x, where t = sigmoid(W_t x + b_t).

    x and y: [..., size].
    """

    def __init__(self, size: int) -> None:
        super().__init__()
        self.transform = nn.Linear(size, size)
        self.gate = nn.Linear(size, size)
        # With a negative bias, the layer starts by mostly carrying its input through.
        nn.init.constant_(self.gate.bias, -1.0)

    def forward(self, x: Tensor) -> Tensor:
        gate = torch.sigmoid(self.gate(x))
        return gate * torch.relu(self.transform(x)) + (1 - gate) * x

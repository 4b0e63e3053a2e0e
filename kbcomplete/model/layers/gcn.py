"""Defines a graph convolution with a learned weight for each edge type."""

import torch
from torch import Tensor, nn


class RelationWeightedConv(nn.Module):
    """Computes h_v = relu(sum over edges u -> v of w[type] * (W x_u + b)) for each target v.

    With `normalise`, the sum is divided by the square root of v's number of edges.

    x: [sources, in_size]; edge_index: [2, edges], sorted by target; edge_type: [edges].
    Returns [targets, out_size].
    """

    def __init__(self, in_size: int, out_size: int, edge_types: int, *, normalise: bool) -> None:
        super().__init__()
        self.linear = nn.Linear(in_size, out_size)
        self.importance = nn.Parameter(torch.ones(edge_types))
        self.normalise = normalise

    def forward(self, x: Tensor, edge_index: Tensor, edge_type: Tensor, targets: int) -> Tensor:
        return self.with_sums(x, edge_index, edge_type, targets)[0]

    def with_sums(
        self, x: Tensor, edge_index: Tensor, edge_type: Tensor, targets: int
    ) -> tuple[Tensor, Tensor]:
        """Return h, and [targets, in_size]: the sum over edges u -> v of w[type] * x_u."""
        source, target = edge_index
        bounds = torch.searchsorted(target, torch.arange(targets + 1, device=x.device))
        weight = self.importance.index_select(0, edge_type)
        # W is linear, so it can be applied after the sum. That takes one product for each target,
        # and no tensor of all the edges' messages.
        summed = nn.functional.embedding_bag(
            source, x.float(), bounds[:-1], mode="sum", per_sample_weights=weight
        )
        total = weight.new_zeros(targets).index_add(0, target, weight)
        h = nn.functional.linear(summed, self.linear.weight) + total[:, None] * self.linear.bias
        if self.normalise:
            h = h * bounds.diff().clamp(min=1).rsqrt()[:, None]
        return torch.relu(h), summed

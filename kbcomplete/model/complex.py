"""Defines ComplEx (Trouillon et al. 2016), with inverse relations as relations of their own."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

#: The weight of the N3 penalty (Lacroix et al. 2018).
_PENALTY = 0.01


class ComplEx(nn.Module):
    """Scores a fact as Re(sum of source * type * conjugate(answer)), over complex embeddings."""

    def __init__(self, concepts: int, edge_types: int, size: int) -> None:
        super().__init__()
        self.concepts = nn.Parameter(1e-3 * torch.randn(concepts, 2 * size))
        self.types = nn.Parameter(1e-3 * torch.randn(edge_types, 2 * size))

    def forward(self, sources: Tensor, types: Tensor) -> Tensor:
        """Return [queries, concepts]: the logit of each answer."""
        return _product(self.concepts[sources], self.types[types]) @ self.concepts.T

    def loss(self, edges: Tensor) -> Tensor:
        """Return the mean loss of `edges`, [3, edges]: the source, the type and the answer."""
        tables = (self.concepts, self.types, self.concepts)
        source, kind, answer = map(nn.functional.embedding, edges, tables)
        squares = torch.cat([source, kind, answer]).square().unflatten(1, (2, -1)).sum(1)
        return cross_entropy(_product(source, kind) @ self.concepts.T, edges[2]) + _PENALTY * (
            squares * (squares + 1e-12).sqrt()
        ).sum() / len(source)


def _product(one: Tensor, other: Tensor) -> Tensor:
    """Multiply complex vectors that are stored as their real and then their imaginary parts."""
    (a, b), (c, d) = one.chunk(2, dim=1), other.chunk(2, dim=1)
    return torch.cat([a * c - b * d, a * d + b * c], dim=1)

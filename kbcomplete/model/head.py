"""The pair-aware head: it sees two concepts together, which a linear output layer cannot."""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from kbcomplete.facts import RELATIONS
from kbcomplete.model.batch import STATISTICS, PairBatch
from kbcomplete.model.edge_types import EDGE_TYPES, FOLDED, SYMMETRIC

_PATH_SIZE = 32


class PairHead(nn.Module):
    """Reads each pair from both ends, so the order of the two makes no difference.

    Returns the logit that the pair is linked at all, [pairs], and the logit of each relation from
    each end given that it is, [2, pairs, relations].
    """

    folded: Tensor
    symmetric: Tensor

    def __init__(
        self, vector_size: int, size: int, context_size: int, hidden: int, dropout: float
    ) -> None:
        super().__init__()
        self.register_buffer("folded", torch.from_numpy(FOLDED), persistent=False)
        self.register_buffer("symmetric", torch.from_numpy(SYMMETRIC), persistent=False)
        self.phrase = nn.Sequential(nn.Linear(vector_size, size), nn.LayerNorm(size))
        self.alone = nn.Linear(2 * size + EDGE_TYPES, 2 * hidden)
        self.as_either_end = nn.Linear(2 * size, 2 * size)
        self.path_kinds = nn.Parameter(torch.zeros(EDGE_TYPES**2, _PATH_SIZE))
        per_end = size + 3 * EDGE_TYPES + _PATH_SIZE + STATISTICS + context_size + 1
        self.together = nn.Linear(per_end, 2 * hidden, bias=False)
        self.output = nn.Sequential(
            nn.ReLU(),
            nn.Linear(hidden, hidden // 2),
            nn.ReLU(),
            nn.Linear(hidden // 2, 1 + len(RELATIONS)),
        )
        # One rule for all relations, so that a rare one profits from the common ones.
        self.analogy = nn.Parameter(torch.tensor([1.0, 0.5, 0.5]))
        self.dropout = nn.Dropout(dropout)

    def forward(
        self, batch: PairBatch, knowledge: Tensor, context: Tensor
    ) -> tuple[Tensor, Tensor]:
        vectors = batch.vectors[batch.nodes[: len(knowledge)]]
        degrees = self._degrees(batch)
        concepts = self.dropout(torch.cat([self.phrase(vectors), knowledge], dim=1))
        as_head, as_tail = embedding(batch.ends, self.as_either_end(concepts)).chunk(2, dim=2)
        cosine = embedding(batch.ends, vectors).prod(0).sum(1)
        seen_from_end = [
            as_head * as_tail.flip(0),
            batch.nearness.flatten(2),
            *self._paths(batch),
            batch.statistics,
            context,
            4 * cosine.expand(2, -1)[:, :, None],
        ]
        pair = self.together(torch.cat([part.to(as_head.dtype) for part in seen_from_end], dim=2))
        alone = embedding(batch.ends, self.alone(torch.cat([concepts, degrees], dim=1)))
        near, far = (pair + alone).chunk(2, dim=2)
        logits = self.output(near + far.flip(0)).float()

        likeness, soft_sum = batch.nearness.float().unbind(2)
        has_any = embedding(batch.ends, degrees).clamp(max=1)
        votes = self.analogy[0] * likeness + self.analogy[1] * soft_sum + self.analogy[2] * has_any
        arriving, leaving = votes.index_select(2, self.folded).unflatten(2, (-1, 2)).unbind(3)
        relations = logits[:, :, 1:] + leaving + arriving.flip(0) - 4.0
        return logits[:, :, 0].mean(0) - 3.0, relations.where(~self.symmetric, relations.mean(0))

    def _degrees(self, batch: PairBatch) -> Tensor:
        concepts, edges = batch.nodes_by_hop[0], batch.edges_by_hop[0]
        slots = batch.edge_index[1, :edges] * EDGE_TYPES + self.folded[batch.edge_type[:edges]]
        counts = batch.vectors.new_zeros(concepts * EDGE_TYPES)
        return counts.index_add(0, slots, counts.new_ones(edges)).view(concepts, -1).log1p()

    def _paths(self, batch: PairBatch) -> tuple[Tensor, Tensor]:
        """Adamic-Adar sums by the type at each end, and a learned vector for each two types."""
        pairs, weight, types = batch.ends.shape[1], batch.path_weight, batch.path_types
        slots = batch.path_pair * EDGE_TYPES + types
        by_type = weight.new_zeros(2, pairs * EDGE_TYPES).scatter_add(
            1, slots, weight.expand(2, -1)
        )
        kinds = embedding(types * EDGE_TYPES + types.flip(0), self.path_kinds) * weight[:, None]
        summed = kinds.new_zeros(2, pairs, _PATH_SIZE).index_add(1, batch.path_pair, kinds)
        return (4 * by_type).log1p().view(2, pairs, -1), (20 * summed).asinh()

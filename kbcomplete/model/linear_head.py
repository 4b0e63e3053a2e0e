"""Defines an output layer that is linear over the two phrases, as the paper's is."""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from kbcomplete.model.batch import PairBatch
from kbcomplete.model.knowledge import Knowledge
from kbcomplete.relations import RelationSet


class LinearHead(nn.Module):
    """Scores a pair as the sum of a linear function of each end.

    It takes and returns what `PairHead` does, but cannot tell whether two ends belong together.
    """

    symmetric: Tensor

    def __init__(self, size: int, relations: RelationSet) -> None:
        super().__init__()
        self.register_buffer("symmetric", torch.from_numpy(relations.symmetric), persistent=False)
        self.output = nn.Linear(size, 2 * (1 + len(relations)))

    def forward(
        self, batch: PairBatch, knowledge: Knowledge | None, context: Tensor
    ) -> tuple[Tensor, Tensor]:
        concepts = torch.cat(
            [batch.concept_vectors(), *([knowledge.states] if knowledge else [])], dim=1
        )
        ends = torch.cat([embedding(batch.ends, concepts), context], dim=2)
        own_half, other_half = self.output(ends).float().chunk(2, dim=2)
        logits = own_half + other_half.flip(0) - 3.0
        relations = logits[:, :, 1:]
        return logits[:, :, 0].mean(0), relations.where(~self.symmetric, relations.mean(0))

"""The default network, and its loss."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from kbcomplete.model.batch import PairBatch, Targets
from kbcomplete.model.context import ContextEncoder
from kbcomplete.model.head import PairHead
from kbcomplete.model.knowledge import KnowledgeEncoder


@dataclass(frozen=True)
class Architecture:
    vector_size: int
    longest_phrase: int
    hops: int
    size: int = 192
    context_size: int = 64
    hidden: int = 384
    dropout: float = 0.5


class Scores(NamedTuple):
    #: [pairs]: the logit that the graph links the pair.
    linked: Tensor
    #: [2, pairs, relations]: the logit of each fact, from either end, given that it does.
    relations: Tensor

    def confidence(self) -> Tensor:
        """[2, pairs, relations]."""
        return self.linked.sigmoid()[:, None] * self.relations.sigmoid()


class FactScorer(nn.Module):
    """Context and knowledge layers under the pair-aware head.

    Unlisted pairs teach only whether a pair is linked. Which relation it has is learned from listed
    pairs alone, so a fact that the graph lacks never counts against its relation.
    """

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = a = architecture
        self.context = ContextEncoder(a.vector_size, a.context_size, a.longest_phrase)
        self.knowledge = KnowledgeEncoder(a.vector_size, a.size, a.hops)
        self.head = PairHead(a.vector_size, a.size, a.context_size, a.hidden, a.dropout)

    def forward(self, batch: PairBatch) -> Scores:
        return Scores(*self.head(batch, self.knowledge(batch), self.context(batch)))

    def loss(self, scores: Scores, targets: Targets) -> Tensor:
        """The negative log-likelihood of the targets, summed over pairs."""
        linked = targets.facts.amax(dim=(0, 2))
        link_loss = binary_cross_entropy_with_logits(
            scores.linked + targets.sampling_shift, linked, reduction="sum"
        )
        # A symmetric fact stands at both ends.
        weight = linked[:, None] * torch.where(self.head.symmetric, 0.5, 1.0)
        return link_loss + binary_cross_entropy_with_logits(
            scores.relations, targets.facts, weight, reduction="sum"
        )

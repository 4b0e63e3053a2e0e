"""What the network says of pairs, and how wrong that is."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from kbcomplete.model.batch import Targets
from kbcomplete.relations import RelationSet

#: Training takes the graph to list this share of the pairs that belong in it. So an unlisted pair
#: that looks linked costs little, and is not memorised as false.
LISTED_SHARE = 0.85


class Scores(NamedTuple):
    #: [pairs]: the logit that the pair belongs in the graph.
    linked: Tensor
    #: [2, pairs, relations]: the logit of each fact, from either end, given that it does.
    relations: Tensor

    def confidence(self) -> Tensor:
        """[2, pairs, relations]."""
        return self.linked.sigmoid()[:, None] * self.relations.sigmoid()


def loss(
    scores: Scores, targets: Targets, relations: RelationSet, listed_share: Tensor | None = None
) -> Tensor:
    """The negative log-likelihood of the targets, summed over pairs.

    Unlisted pairs teach only whether a pair is linked. Which relation it has is learned from listed
    pairs alone, so a fact that the graph lacks never counts against its relation. A rejected
    fact does: it is the one kind that is known to be false.
    """
    share = scores.linked.new_full((), LISTED_SHARE) if listed_share is None else listed_share
    facts, rejected = targets.facts.clamp(min=0), (-targets.facts).clamp(min=0)
    linked = facts.amax(dim=(0, 2))
    listed = share.log() - torch.logaddexp(-scores.linked, (1 - share).log())
    # A pair that is here only for a rejected fact may well be linked in some other way.
    drawn = torch.maximum(linked, 1 - rejected.amax(dim=(0, 2)))
    link_loss = binary_cross_entropy_with_logits(
        listed + targets.sampling_shift, linked, drawn, reduction="sum"
    )
    # A symmetric fact stands at both ends of its pair, so each counts for half.
    once = (
        torch.from_numpy(1 - relations.symmetric / 2).float().to(linked.device, non_blocking=True)
    )
    relation_loss = binary_cross_entropy_with_logits(
        scores.relations, facts, linked[:, None] * once, reduction="sum"
    )
    false = (1 - scores.confidence()).clamp(min=1e-6).log()
    return link_loss + relation_loss - (rejected * once * false).sum()

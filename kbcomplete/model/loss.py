"""Defines the scores that the network gives to pairs, and the loss on them."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from kbcomplete.model.batch import Targets
from kbcomplete.relations import RelationSet

#: Training assumes that the graph lists this share of the pairs that belong in it. So an unlisted
#: pair that looks linked costs little, and is not memorised as false.
LISTED_SHARE = 0.85


class Scores(NamedTuple):
    """Holds the network's logits for a batch of pairs."""

    #: [pairs]: the logit that the pair belongs in the graph.
    linked: Tensor
    #: [2, pairs, relations]: the logit of each fact, with that end as its head, given that the pair
    #: belongs in the graph.
    relations: Tensor

    def confidence(self) -> Tensor:
        """Return [2, pairs, relations]: P(linked) * P(relation | linked) for each fact."""
        return self.linked.sigmoid()[:, None] * self.relations.sigmoid()


def scaled_logit(logits: Tensor, share: Tensor) -> Tensor:
    """Return logit(share * sigmoid(logits))."""
    return share.log() - torch.logaddexp(-logits, (1 - share).log())


def loss(
    scores: Scores, targets: Targets, relations: RelationSet, listed_share: Tensor | None = None
) -> Tensor:
    """Return the negative log-likelihood of the targets, summed over pairs.

    It is the sum of three terms, where BCE is binary cross-entropy on a logit:

        each pair:           BCE(logit(listed_share * P(linked)) + sampling_shift, is listed)
        each listed pair:    BCE(relation's logit, has the fact), for each relation and end
        each rejected fact:  -log(1 - confidence)

    Unlisted pairs teach only whether a pair is linked. Which relation it has is learned from listed
    pairs alone, so an unlisted pair never counts against a relation. A rejected fact does, as it is
    the one kind that is known to be false.
    """
    share = scores.linked.new_full((), LISTED_SHARE) if listed_share is None else listed_share
    facts, rejected = targets.facts.clamp(min=0), (-targets.facts).clamp(min=0)
    linked = facts.amax(dim=(0, 2))
    listed_logit = scaled_logit(scores.linked, share)
    # An unlisted pair with a rejected fact may well be linked in some other way, so it is left out
    # of the first term.
    link_weight = torch.maximum(linked, 1 - rejected.amax(dim=(0, 2)))
    link_loss = binary_cross_entropy_with_logits(
        listed_logit + targets.sampling_shift, linked, link_weight, reduction="sum"
    )
    # A symmetric fact appears at both ends of its pair, so each appearance counts for half.
    relation_weight = (
        torch.from_numpy(1 - relations.symmetric / 2).float().to(linked.device, non_blocking=True)
    )
    relation_loss = binary_cross_entropy_with_logits(
        scores.relations, facts, linked[:, None] * relation_weight, reduction="sum"
    )
    log_p_false = (1 - scores.confidence()).clamp(min=1e-6).log()
    return link_loss + relation_loss - (rejected * relation_weight * log_p_false).sum()

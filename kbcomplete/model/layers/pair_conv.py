"""Defines the graph convolution whose messages depend on the pair that is being scored."""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, embedding_bag, linear, silu

from kbcomplete.model.batch import MESSAGE_FEATURES, PairBatch
from kbcomplete.relations import RelationSet
from kbcomplete.util.pyg import scatter


class PairConditionedConv(nn.Module):
    """Lets an end's neighbours say, each by its relation, what they make of the other end.

    A message is an MLP over the edge's type, the type of the neighbour's edge to the other end,
    `PairBatch.message_features`, and the states of both ends. The last layer starts at zero, so a
    new network begins with the messages of fixed weight alone.

    `concepts` is [concepts, concept_size]. Returns [2, pairs, 2 * size], the messages' sum and
    maximum, and [2, pairs, edge types], their votes for a fact of their own edge's type.
    """

    folded: Tensor

    def __init__(self, concept_size: int, size: int, relations: RelationSet) -> None:
        super().__init__()
        self.edge_types = edge_types = relations.edge_types
        self.register_buffer("folded", torch.from_numpy(relations.folded_types), persistent=False)
        self.own_type = nn.Parameter(0.3 * torch.randn(edge_types, size))
        #: The first row stands for a neighbour that has no edge to the other end.
        self.other_type = nn.Parameter(0.3 * torch.randn(1 + edge_types, size))
        self.features = nn.Linear(MESSAGE_FEATURES + 2, size)
        self.ends = nn.Linear(concept_size, 2 * size)
        self.output = nn.Linear(size, 1 + size)
        nn.init.zeros_(self.output.weight)
        nn.init.zeros_(self.output.bias)

    def forward(self, batch: PairBatch, concepts: Tensor) -> tuple[Tensor, Tensor]:
        target, (own_type, other_type) = batch.message_target, batch.message_types
        ends = batch.ends.T
        as_own, as_other = embedding(ends, self.ends(concepts)).chunk(2, dim=2)
        condition = 0.3 * (as_own + as_other.flip(1)).flatten(0, 1)
        # A message counts for less among many of its type, and for more if the other end has the
        # edges that such a fact would give it.
        degrees = scatter(batch.degrees[:, :-1], self.folded, 1, self.edge_types)
        peers = degrees[ends.flatten()[target], own_type]
        matches = degrees[ends.flatten()[target ^ 1], self.folded[own_type ^ 1]]
        features = torch.column_stack([4 * batch.message_features, peers, matches])
        hidden = self.features(features).float()
        hidden += condition.index_select(0, target)
        hidden += self.own_type.index_select(0, own_type)
        hidden += self.other_type.index_select(0, other_type + 1)
        # The layer is split, and not its output, as contiguous messages are reduced much faster.
        hidden, weight, bias = silu(hidden), self.output.weight, self.output.bias
        vote, messages = (
            silu(linear(hidden, weight[rows], bias[rows])).float()
            for rows in (slice(1), slice(1, None))
        )
        count = ends.numel()
        states = [scatter(messages, target, 0, count).asinh(), _maxima(messages, target, count)]
        votes = scatter(vote[:, 0], target * self.edge_types + own_type, 0, count * self.edge_types)
        by_end = (torch.cat(states, dim=1), votes.view(count, -1))
        states_by_end, votes_by_end = (one.unflatten(0, (-1, 2)).transpose(0, 1) for one in by_end)
        return states_by_end, votes_by_end


def _maxima(messages: Tensor, target: Tensor, count: int) -> Tensor:
    """Return [count, size]: the maximum of each target's messages, or 0 if it has none.

    PyG's scatter gives the same, but its gradient takes four times as long, as it must search for
    the maxima again.
    """
    sorted_targets, order = target.sort(stable=True)
    starts = torch.searchsorted(sorted_targets, torch.arange(count, device=target.device))
    return embedding_bag(order, messages, starts, mode="max")

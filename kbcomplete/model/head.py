"""Defines the pair-aware head, which can model how two concepts interact, unlike a linear layer."""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, linear

from kbcomplete.model.architecture import Architecture
from kbcomplete.model.batch import NAME_FEATURES, SIMILARITY_CHANNELS, STATISTICS, PairBatch
from kbcomplete.model.knowledge import Knowledge
from kbcomplete.model.layers.dropout import Dropout
from kbcomplete.model.layers.pair_conv import PairConditionedConv
from kbcomplete.relations import RelationSet

_PATH_SIZE, _MESSAGE_SIZE = 32, 48


class PairHead(nn.Module):
    """Scores pairs with an MLP over both ends' encodings and the pair's features.

    It reads each pair from both ends, so their order makes no difference. `context` is
    [2, pairs, context_size].

    Returns two tensors of logits: [pairs], that the pair is linked at all, and
    [2, pairs, relations], that a linked pair has each relation with that end as the head. A
    symmetric relation gets the mean of both ends' logits.
    """

    folded: Tensor
    symmetric: Tensor

    def __init__(self, architecture: Architecture, relations: RelationSet) -> None:
        super().__init__()
        a, size, hidden, dropout = (
            architecture,
            architecture.size,
            architecture.hidden,
            architecture.dropout,
        )
        self.edge_types = relations.edge_types
        self.register_buffer("folded", torch.from_numpy(relations.folded_types), persistent=False)
        self.register_buffer("symmetric", torch.from_numpy(relations.symmetric), persistent=False)
        self.phrase = nn.Sequential(
            nn.Linear(a.vector_size + a.detail_size, size), nn.LayerNorm(size)
        )
        per_concept = size + a.knowledge_size + self.edge_types + 1
        self.alone = nn.Linear(per_concept, 2 * hidden)
        self.as_either_end = nn.Linear(per_concept, 2 * size)
        self.path_kinds = nn.Parameter(torch.zeros(self.edge_types**2, _PATH_SIZE))
        self.neighbours = (
            PairConditionedConv(per_concept, _MESSAGE_SIZE, relations) if a.messages else None
        )
        cosines, messages = 5 if a.hops else 2, 2 * _MESSAGE_SIZE * bool(a.messages)
        learned = size + _PATH_SIZE + a.context_size + cosines + messages
        self.together = nn.Linear(learned, 2 * hidden, bias=False)
        # The precomputed features have a layer of their own, since they need no gradient.
        given = (SIMILARITY_CHANNELS + 1) * self.edge_types + NAME_FEATURES + STATISTICS
        self.given = nn.Linear(given, 2 * hidden, bias=False)
        self.output = nn.Sequential(
            nn.SiLU(),
            Dropout(dropout / 2.5),
            nn.Linear(hidden, hidden // 2),
            nn.SiLU(),
            nn.Linear(hidden // 2, 1 + len(relations)),
        )
        # These weigh each similarity channel, and having any edge of a type, as votes for a
        # relation. All relations share them, so that a rare one profits from the common ones.
        self.analogy = nn.Parameter(torch.tensor([1.0, *[0.25] * (SIMILARITY_CHANNELS - 1), 0.5]))
        self.dropout = Dropout(dropout)

    def forward(
        self, batch: PairBatch, knowledge: Knowledge | None, context: Tensor
    ) -> tuple[Tensor, Tensor]:
        vectors, details = batch.concept_vectors(), batch.details.float()
        concepts = self.phrase(torch.cat([vectors, details], dim=1))
        if knowledge:
            concepts = torch.cat([concepts, knowledge.states], dim=1)
        concepts = torch.cat([self.dropout(concepts), batch.degrees], dim=1)
        as_head, as_tail = embedding(batch.ends, self.as_either_end(concepts)).chunk(2, dim=2)
        path_sums, path_kinds = self._paths(batch)
        learned = [as_head * as_tail.flip(0), path_kinds, context]
        learned.append(
            4 * _cosines(batch.ends, [vectors, knowledge.profiles] if knowledge else [vectors])
        )
        learned.append(4 * _cosines(batch.ends, [details]))
        given = [batch.similarity.flatten(2), path_sums, batch.name_features, batch.statistics]

        votes = self.votes(batch)
        if self.neighbours:
            messages, their_votes = self.neighbours(batch, concepts)
            learned.append(messages)
            votes = votes + 0.5 * their_votes.asinh()

        pair = _both_readings(self.together, learned) + _both_readings(self.given, given)
        own_half, other_half = embedding(batch.ends, self.alone(concepts)).chunk(2, dim=2)
        logits = self.output(pair + own_half + other_half.flip(0)).float()
        relations = logits[:, :, 1:] + voted_logits(votes, self.folded)
        return logits[:, :, 0].mean(0) - 3.0, relations.where(~self.symmetric, relations.mean(0))

    def votes(self, batch: PairBatch) -> Tensor:
        """Return [2, pairs, edge types]: how well each end's edges of a type suit the other end.

        The weights are the same for all types, so they serve relations that the head never saw.
        """
        has_any = embedding(batch.ends, batch.degrees[:, :-1].clamp(max=1))
        return (batch.similarity * self.analogy[:-1, None]).sum(2) + self.analogy[-1] * has_any

    def _paths(self, batch: PairBatch) -> tuple[Tensor, Tensor]:
        """Sum each pair's two-hop paths in two ways, each path with its Adamic-Adar weight w.

        Returns [2, pairs, edge types], log(1 + 4 * sum of w) by the type of the edge at that end,
        and [2, pairs, _PATH_SIZE], asinh(20 * sum of w * v), where v is a learned vector for the
        path's two edge types.
        """
        pairs, weight, types = batch.ends.shape[1], batch.path_weight, batch.path_types
        slots = batch.path_pair * self.edge_types + types
        by_type = weight.new_zeros(2, pairs * self.edge_types).scatter_add(
            1, slots, weight.expand(2, -1)
        )
        kinds = (
            embedding(types * self.edge_types + types.flip(0), self.path_kinds) * weight[:, None]
        )
        summed = kinds.new_zeros(2, pairs, _PATH_SIZE).index_add(1, batch.path_pair, kinds)
        return (4 * by_type).log1p().view(2, pairs, -1), (20 * summed).asinh()


def voted_logits(votes: Tensor, folded: Tensor) -> Tensor:
    """Give each fact the votes of its head's outgoing edges and of its tail's incoming ones."""
    arriving, leaving = votes.index_select(2, folded).unflatten(2, (-1, 2)).unbind(3)
    return leaving + arriving.flip(0) - 4.0


def _both_readings(layer: nn.Linear, parts: list[Tensor]) -> Tensor:
    """Return [2, pairs, hidden]: A x + B y for each end's features x and the other end's y.

    The layer's weight is [A; B]. Going by the sum and the difference of x and y halves the work.
    """
    one, other = torch.cat([part.float() for part in parts], dim=2)
    own, others = layer.weight.chunk(2)
    shared, opposed = (
        linear(one + other, (own + others) / 2),
        linear(one - other, (own - others) / 2),
    )
    return torch.stack([shared + opposed, shared - opposed])


def _cosines(ends: Tensor, kinds: list[Tensor]) -> Tensor:
    """Return [2, pairs, kinds * kinds]: the cosines of an end's vectors with the other end's.

    Each of `kinds` is [concepts, vector size], and is normalised already.
    """
    at_ends = [embedding(ends, vectors) for vectors in kinds]
    rows = [[torch.linalg.vecdot(one[0], other[1]) for other in at_ends] for one in at_ends]
    cosines = torch.stack([torch.stack(row, dim=1) for row in rows], dim=1)
    return torch.stack([cosines, cosines.mT]).flatten(2)

"""Defines the batch of concept pairs that the network reads, and its training targets."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import torch
from torch import Tensor

#: The columns of `PairBatch.statistics` and `name_features`, and the channels of `similarity`.
STATISTICS, NAME_FEATURES, SIMILARITY_CHANNELS = 10, 10, 5
MESSAGE_FEATURES = 5


@dataclass(frozen=True)
class PairBatch:
    """Holds a batch of concept pairs, with their subgraph, their features and their sentences.

    Each distinct concept, window and phrase is stored once, and pairs refer to it by index. A first
    dimension of 2 stands for a pair's two ends, the one with the lower concept id first.
    """

    #: [rows, vector size]: phrase vectors. `nodes` and `tokens` hold rows of this table.
    vectors: Tensor

    #: [nodes]: each sampled node's row in `vectors`. The pairs' own concepts come first.
    nodes: Tensor
    #: [2, edges]: the source and target node of each edge, sorted by target as the GCN needs.
    edge_index: Tensor
    #: [edges]: each edge's relation and direction, numbered as in `RelationSet`.
    edge_type: Tensor
    #: The number of nodes and of edges that each hop adds. The nodes begin with hop 0.
    nodes_by_hop: list[int]
    edges_by_hop: list[int]
    #: [concepts, edge types + 1]: log(1 + the number of edges) of each type. The last column is
    #: above 0 only for a concept with no edges, which marks it as new.
    degrees: Tensor
    #: [concepts, detail size]: vectors from a larger encoder, if there is one.
    details: Tensor

    #: [2, pairs]: the index of each end in `nodes`.
    ends: Tensor
    #: [2, pairs, SIMILARITY_CHANNELS, edge types]: three channels of neighbour similarity
    #: (`Likeness.similarity`), then two of paraphrase counts (`ParaphraseCounts`).
    similarity: Tensor
    #: [2, pairs, NAME_FEATURES]: what the two names have in common.
    name_features: Tensor
    #: [2, pairs, STATISTICS]: counts and PMI, from `Pairs.statistics`. Zero without a corpus.
    statistics: Tensor

    #: [paths] each: the pair that a two-hop path joins (ascending), and its Adamic-Adar weight.
    path_pair: Tensor
    path_weight: Tensor
    #: [2, paths]: the type of the path's edge at each end.
    path_types: Tensor

    #: [messages]: 2 * pair + end, for each message from a neighbour to an end of a pair.
    message_target: Tensor
    #: [2, messages]: the type of the neighbour's edge at that end, and at the other end or else -1.
    message_types: Tensor
    #: [messages, MESSAGE_FEATURES]: the neighbour's cosine with the other end and with this one;
    #: whether the edge is borrowed; whether it was chosen as a path; log(2 + its facts) / 3.
    message_features: Tensor

    #: [windows, tokens], padded on the right, and [windows]. A window is two consecutive sentences.
    tokens: Tensor
    lengths: Tensor
    #: [phrases, 5]: each phrase's window, its start and end, and its sentence's start and end.
    spans: Tensor
    #: [2, pairs]: 1 + each end's index in `spans`, or 0 for a pair without a window.
    end_spans: Tensor

    @property
    def has_text(self) -> Tensor:
        """Return [pairs]: whether each pair has corpus statistics."""
        return self.statistics[0, :, 0] > 0

    def concept_vectors(self) -> Tensor:
        """Return [concepts, vector size]: the vectors of the pairs' own concepts."""
        return self.vectors[self.nodes[: len(self.degrees)]]

    def by_layer(self) -> Iterator[tuple[Tensor, Tensor, int]]:
        """Yield each GCN layer's `edge_index`, `edge_type` and number of target nodes.

        The first layer reads the edges of all hops, and each later one reads a hop less. The first
        layer's sources are rows of `vectors`, so that it reads that table without a copy.
        """
        source, target = self.edge_index
        edge_index = torch.stack([self.nodes[source], target])
        for hops in range(len(self.edges_by_hop), 0, -1):
            edges = sum(self.edges_by_hop[:hops])
            yield edge_index[:, :edges], self.edge_type[:edges], sum(self.nodes_by_hop[:hops])
            edge_index = self.edge_index

    def narrowed(self, edge_types: int, stand_in: int) -> Self:
        """Return the batch with only the first `edge_types`. Other types become `stand_in`."""
        typed = ("edge_type", "path_types", "message_types")
        changed = {
            name: (types := getattr(self, name)).where(types < edge_types, stand_in)
            for name in typed
        }
        degrees = torch.cat([self.degrees[:, :edge_types], self.degrees[:, -1:]], dim=1)
        return replace(
            self, degrees=degrees, similarity=self.similarity[..., :edge_types], **changed
        )

    def part(self, pairs: slice) -> Self:
        """Return some consecutive pairs, with only the subgraph and the windows that they read."""
        if pairs.start == 0 and pairs.stop >= self.ends.shape[1]:
            return self
        bounds = self.path_pair.new_tensor([pairs.start, pairs.stop])
        paths = slice(*torch.searchsorted(self.path_pair, bounds).tolist())
        messages = (self.message_target >= 2 * pairs.start) & (self.message_target < 2 * pairs.stop)
        by_pair = ("similarity", "name_features", "statistics")
        concepts, ends = self.ends[:, pairs].unique(return_inverse=True)
        return replace(
            self,
            ends=ends,
            degrees=self.degrees[concepts],
            details=self.details[concepts],
            path_pair=self.path_pair[paths] - pairs.start,
            path_weight=self.path_weight[paths],
            path_types=self.path_types[:, paths],
            message_target=self.message_target[messages] - 2 * pairs.start,
            message_types=self.message_types[:, messages],
            message_features=self.message_features[messages],
            **{name: getattr(self, name)[:, pairs] for name in by_pair},
            **self._subgraph_around(concepts),
            **self._windows_of(self.end_spans[:, pairs]),
        )

    def _subgraph_around(self, concepts: Tensor) -> dict[str, Any]:
        """Return the subgraph's fields for the nodes within reach of these sorted concepts."""
        (source, target), nodes, edges = self.edge_index, [concepts], []
        for _ in self.edges_by_hop:
            edges.append(torch.isin(target, nodes[-1]).nonzero()[:, 0])
            reached = source[edges[-1]].unique()
            nodes.append(reached[~torch.isin(reached, torch.cat(nodes))])
        kept_nodes, kept_edges = torch.cat(nodes), torch.cat([concepts[:0], *edges])
        renumbered = torch.empty(len(self.nodes), dtype=torch.long)
        renumbered[kept_nodes] = torch.arange(len(kept_nodes))
        return {
            "nodes": self.nodes[kept_nodes],
            "edge_index": renumbered[self.edge_index[:, kept_edges]],
            "edge_type": self.edge_type[kept_edges],
            "nodes_by_hop": list(map(len, nodes)),
            "edges_by_hop": list(map(len, edges)),
        }

    def _windows_of(self, end_spans: Tensor) -> dict[str, Any]:
        """Return the text's fields for these values of `end_spans`."""
        phrases = end_spans[end_spans > 0].unique()
        spans = self.spans[phrases - 1]
        windows, spans[:, 0] = spans[:, 0].unique(return_inverse=True)
        return {
            "tokens": self.tokens[windows],
            "lengths": self.lengths[windows],
            "spans": spans,
            "end_spans": torch.searchsorted(phrases, end_spans.contiguous(), right=True),
        }

    def to(self, device: torch.device) -> Self:
        moved = {
            field.name: value.to(device, non_blocking=device.type == "cuda")
            for field in fields(self)
            if isinstance(value := getattr(self, field.name), Tensor)
        }
        return replace(self, **moved)  # type: ignore[arg-type]


def empty_fields(pairs: int) -> dict[str, Any]:
    """Return those fields of a `PairBatch` that not every network reads, with nothing in them."""
    indices = ("edge_type", "path_pair", "message_target")
    return {
        **dict.fromkeys(indices, torch.empty(0, dtype=torch.long)),
        **dict.fromkeys(("edge_index", "path_types", "message_types"), torch.empty(2, 0).long()),
        "edges_by_hop": [],
        "similarity": torch.empty(2, pairs, 0, 0),
        "name_features": torch.empty(2, pairs, 0),
        "path_weight": torch.empty(0),
        "message_features": torch.empty(0, MESSAGE_FEATURES),
    }


@dataclass(frozen=True)
class Targets:
    """Holds the labels of a batch's pairs, and the correction for how they were sampled."""

    #: [2, pairs, relations], with that end as the head: 1 where the graph has the fact, -1 where a
    #: reviewer rejected it, and 0 elsewhere.
    facts: Tensor
    #: [pairs]: the log of the factor by which sampling raised the odds that such a pair is linked.
    #: The loss adds it to the logit, so that the model learns the odds before sampling.
    sampling_shift: Tensor

    def to(self, device: torch.device) -> "Targets":
        moved = (one.to(device, non_blocking=device.type == "cuda") for one in vars(self).values())
        return Targets(*moved)

    def of_first(self, relations: int) -> "Targets":
        return Targets(self.facts[..., :relations], self.sampling_shift)

    def part(self, pairs: slice) -> "Targets":
        return Targets(self.facts[:, pairs], self.sampling_shift[pairs])


Labelled = tuple[PairBatch, Targets]

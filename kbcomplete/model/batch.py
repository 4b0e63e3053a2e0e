"""What the network reads."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import Self

import torch
from torch import Tensor

#: The columns of `PairBatch.statistics` and `name_features`, and the channels of `similarity`.
STATISTICS, NAME_FEATURES, SIMILARITY_CHANNELS = 10, 10, 5


@dataclass(frozen=True)
class PairBatch:
    """Concept pairs, with their neighbourhoods and sentences. Each distinct thing is here once."""

    #: [rows, vector size]: phrase vectors. `nodes` and `tokens` are rows of this table.
    vectors: Tensor

    #: The PyG sample around the pairs' concepts, which come first among the nodes.
    nodes: Tensor
    edge_index: Tensor
    edge_type: Tensor
    nodes_by_hop: list[int]
    edges_by_hop: list[int]
    #: [concepts, edge types + 1]: log counts of edges, then a mark for a concept that is new.
    degrees: Tensor
    #: [concepts, detail size]: vectors from a larger encoder, if there is one.
    details: Tensor

    #: [2, pairs]: each end's place among the nodes.
    ends: Tensor
    #: [2, pairs, SIMILARITY_CHANNELS, edge types]: `Subgraph.similarity`, then `ParaphraseCounts`.
    similarity: Tensor
    #: [2, pairs, NAME_FEATURES]: what the two names have in common.
    name_features: Tensor
    #: [2, pairs, STATISTICS]: counts and PMI as each end sees them; zero without a corpus.
    statistics: Tensor

    #: [paths]: the pair that a two-hop path joins, in order, and its Adamic-Adar weight.
    path_pair: Tensor
    path_weight: Tensor
    #: [2, paths]: the type of the path's edge at each end.
    path_types: Tensor

    #: [windows, tokens] and [windows]: two consecutive sentences a row.
    tokens: Tensor
    lengths: Tensor
    #: [phrases, 5], as `DilatedCNN` takes them.
    spans: Tensor
    #: [2, pairs]: one more than each end's place among the spans, or 0 without a sentence.
    end_spans: Tensor

    @property
    def has_text(self) -> Tensor:
        return self.statistics[0, :, 0] > 0

    def concept_vectors(self) -> Tensor:
        return self.vectors[self.nodes[: len(self.degrees)]]

    def by_layer(self) -> Iterator[tuple[Tensor, Tensor, int]]:
        """For each GCN layer: its edges, their types, and the number of nodes that they lead to.

        The first layer's sources are rows of `vectors`, so that it reads the table in place.
        """
        source, target = self.edge_index
        edge_index = torch.stack([self.nodes[source], target])
        for hops in range(len(self.edges_by_hop), 0, -1):
            edges = sum(self.edges_by_hop[:hops])
            yield edge_index[:, :edges], self.edge_type[:edges], sum(self.nodes_by_hop[:hops])
            edge_index = self.edge_index

    def part(self, start: int, stop: int) -> Self:
        """Some of the pairs, with all of the concepts and sentences."""
        first, last = torch.searchsorted(
            self.path_pair, self.path_pair.new_tensor([start, stop])
        ).tolist()
        by_pair = ("ends", "similarity", "name_features", "statistics", "end_spans")
        return replace(
            self,
            path_pair=self.path_pair[first:last] - start,
            path_weight=self.path_weight[first:last],
            path_types=self.path_types[:, first:last],
            **{name: getattr(self, name)[:, start:stop] for name in by_pair},
        )

    def to(self, device: torch.device) -> Self:
        moved = {
            field.name: value.to(device, non_blocking=device.type == "cuda")
            for field in fields(self)
            if isinstance(value := getattr(self, field.name), Tensor)
        }
        return replace(self, **moved)  # type: ignore[arg-type]


@dataclass(frozen=True)
class Targets:
    #: [2, pairs, relations]: 1 where the graph has the fact from that end, -1 where it is rejected.
    facts: Tensor
    #: [pairs]: the log of how much commoner linked pairs are in the sample than among its like.
    sampling_shift: Tensor

    def to(self, device: torch.device) -> "Targets":
        moved = (one.to(device, non_blocking=device.type == "cuda") for one in vars(self).values())
        return Targets(*moved)

    def part(self, start: int, stop: int) -> "Targets":
        return Targets(self.facts[:, start:stop], self.sampling_shift[start:stop])


Labelled = tuple[PairBatch, Targets]

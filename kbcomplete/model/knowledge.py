"""Encodes each concept from its subgraph with the paper's knowledge layer."""

from itertools import pairwise
from typing import NamedTuple

from torch import Tensor, nn

from kbcomplete.model.batch import PairBatch
from kbcomplete.model.layers.gcn import RelationWeightedConv
from kbcomplete.model.layers.highway import Highway


class Knowledge(NamedTuple):
    """Holds the knowledge layer's output, with a row for each concept of the batch's pairs."""

    #: [concepts, size]: the output of the highway layer.
    states: Tensor
    #: [concepts, vector size]: the first layer's weighted sum of neighbours' vectors, normalised.
    profiles: Tensor


class KnowledgeEncoder(nn.Module):
    """Runs a GCN layer for each hop, then layer normalisation and a highway layer."""

    def __init__(self, vector_size: int, size: int, hops: int, edge_types: int) -> None:
        super().__init__()
        # Layers before the last run on many times more concepts, so they are narrow.
        sizes = [vector_size, *[size // 4] * (hops - 1), size]
        self.layers = nn.ModuleList(
            RelationWeightedConv(in_size, out_size, edge_types, normalise=True)
            for in_size, out_size in pairwise(sizes)
        )
        # These add a node's own vector to its state. Without them, a later layer would see a
        # neighbour's neighbours but not the neighbour.
        self.own = nn.ModuleList(nn.Linear(vector_size, narrow) for narrow in sizes[1:-1])
        self.norm = nn.LayerNorm(size)
        self.highway = Highway(size)

    def forward(self, batch: PairBatch) -> Knowledge:
        x = batch.vectors
        for depth, (layer, edges) in enumerate(zip(self.layers, batch.by_layer(), strict=True)):
            assert isinstance(layer, RelationWeightedConv)
            x, sums = layer.with_sums(x, *edges)
            if not depth:
                profiles = nn.functional.normalize(sums[: batch.nodes_by_hop[0]], eps=0.01)
            if depth < len(self.own):
                x = x + self.own[depth](batch.vectors.index_select(0, batch.nodes[: len(x)]))
        return Knowledge(self.highway(self.norm(x)), profiles)

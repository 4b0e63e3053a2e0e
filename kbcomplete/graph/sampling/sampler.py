"""Provide a PyG sampler that reads k-hop subgraphs from Neo4j."""

import copy
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike

from kbcomplete.errors import InputError
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.sampling.neighbourhoods import (
    POOL_FACTOR,
    Hop,
    MaskedNeighbourhoods,
    Neighbourhoods,
)
from kbcomplete.util.arrays import ConceptIds, PairKeys
from kbcomplete.util.pyg import BaseSampler, Data, EdgeSamplerInput, NodeSamplerInput, SamplerOutput

Ids = ArrayLike | torch.Tensor


class Neo4jSampler(BaseSampler):
    """A PyG sampler of the facts around concepts. It never returns a candidate or a masked pair.

    `neighbours` caps the edges of each concept: one number for all `hops`, or one for each hop.
    `masked_pairs` has a row of two concept ids for each pair whose edges are left out, in both
    directions and before the cap. A concept's sample depends on the graph, `seed` and the mask
    alone, not on the batch. `new_concepts` are ids that the graph need not have.
    """

    def __init__(
        self,
        graph: Graph,
        *,
        hops: int = 1,
        neighbours: int | Sequence[int] = 200,
        seed: int = 0,
        masked_pairs: Ids = (),
        new_concepts: Ids = (),
    ) -> None:
        self.caps = [neighbours] * hops if isinstance(neighbours, int) else list(neighbours)
        if hops < 1 or len(self.caps) != hops or min(self.caps) < 1:
            raise InputError(
                f"Cannot sample {hops} hops with {neighbours} neighbours: give at least one hop, "
                "and one positive cap for all hops or one for each."
            )
        masked = np.asarray(masked_pairs, np.int64)
        if masked.size and (masked.ndim != 2 or masked.shape[1] != 2):
            raise InputError(f"masked_pairs must have the shape [pairs, 2], not {masked.shape}.")
        self._neighbourhoods = Neighbourhoods(
            graph, seed, masked.reshape(-1, 2), np.asarray(new_concepts).tolist()
        )

    def masking(self, keys: PairKeys, draw: int) -> Self:
        """Return a sampler that shares this one's cache and also masks these sorted pair keys.

        `draw` seeds the choice of edges for concepts that have more than the cap.
        """
        masked = copy.copy(self)
        masked._neighbourhoods = MaskedNeighbourhoods(self._neighbourhoods, keys, draw)
        return masked

    def sample(self, ids: Ids) -> Data:
        """Return the subgraph around `ids`, laid out like a batch of PyG's `NeighborLoader`.

        `n_id` starts with `ids`. Messages flow along `edge_index`, from a neighbour to the concept
        it was sampled for, and edges are sorted by that concept. `edge_type` is twice the
        relation's index in `RELATIONS`, plus one where the fact points against the message.
        """
        return as_data(self._sample_subgraph(np.asarray(ids, np.int64)))

    def hop(self, ids: ConceptIds, cap: int) -> Hop:
        """Return at most `cap` edges of each concept, with the neighbours as concept ids."""
        self._neighbourhoods.forget_if_graph_changed()
        return self._neighbourhoods.hop(ids, cap)

    def reachable(self, ids: ConceptIds) -> ConceptIds:
        """Prefetch every edge that a sampler from `masking` could draw around `ids`.

        Return the sorted ids of all concepts that such a sampler could reach, including `ids`.
        """
        self._neighbourhoods.forget_if_graph_changed()
        levels = [ids]
        for cap in self.caps:
            neighbours = self._neighbourhoods.hop(levels[-1], POOL_FACTOR * cap).neighbours
            levels.append(_unseen(neighbours, ids[:0]))
        return _unseen(np.concatenate(levels), ids[:0])

    def sample_from_nodes(self, index: NodeSamplerInput, **_: Any) -> SamplerOutput:
        return self._sample_subgraph(index.node.numpy(), input_id=index.input_id)

    def sample_from_edges(self, index: EdgeSamplerInput, neg_sampling: Any = None) -> SamplerOutput:
        if neg_sampling is not None:
            raise InputError("Neo4jSampler draws no negatives: pass them as pairs with a label.")
        seeds, ends = torch.stack([index.row, index.col]).unique(return_inverse=True)
        return self._sample_subgraph(
            seeds.numpy(), input_id=index.input_id, edge_label_index=ends, edge_label=index.label
        )

    def _sample_subgraph(self, seeds: ConceptIds, **attributes: Any) -> SamplerOutput:
        """Sample outwards from `seeds` hop by hop. `attributes` are passed on to the batch."""
        self._neighbourhoods.forget_if_graph_changed()
        frontiers, hops = [seeds], []
        for cap in self.caps:
            hops.append(self._neighbourhoods.hop(frontiers[-1], cap))
            frontiers.append(_unseen(hops[-1].neighbours, np.concatenate(frontiers)))
        nodes = np.concatenate(frontiers)
        counts, neighbours, types = (np.concatenate(column) for column in zip(*hops, strict=True))
        node_of_id = np.full(nodes.max(initial=0) + 1, len(nodes))
        # A seed that is repeated maps to its first node.
        np.minimum.at(node_of_id, nodes, np.arange(len(nodes)))
        return SamplerOutput(
            node=torch.from_numpy(nodes),
            row=torch.from_numpy(node_of_id[neighbours]),
            col=torch.from_numpy(np.repeat(np.arange(len(counts)), counts)),
            edge=None,
            num_sampled_nodes=[len(frontier) for frontier in frontiers],
            num_sampled_edges=[len(hop.types) for hop in hops],
            metadata={"edge_type": torch.from_numpy(types), **attributes},
        )


def _unseen(ids: ConceptIds, seen: ConceptIds) -> ConceptIds:
    """Return the sorted, distinct `ids` that are not in `seen`."""
    # Ids are dense, so marking is quicker than sorting.
    marked = np.zeros(max(ids.max(initial=0), seen.max(initial=0)) + 1, bool)
    marked[ids] = True
    marked[seen] = False
    return np.flatnonzero(marked)


def as_data(sampled: SamplerOutput) -> Data:
    """Convert a sampler's output to a PyG `Data` batch without node features."""
    return Data(
        n_id=sampled.node,
        edge_index=torch.stack([sampled.row, sampled.col]),
        num_nodes=len(sampled.node),
        num_sampled_nodes=sampled.num_sampled_nodes,
        num_sampled_edges=sampled.num_sampled_edges,
        batch_size=sampled.num_sampled_nodes[0],
        **sampled.metadata,
    )

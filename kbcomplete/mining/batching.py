"""From pairs to the network's batches."""

import numpy as np
import torch

from kbcomplete.arrays import Array, pair_ends, ranges
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.sampler import Neo4jSampler
from kbcomplete.mining.pairs import Pairs
from kbcomplete.mining.settings import ModelSettings
from kbcomplete.mining.vector_table import VectorTable
from kbcomplete.mining.windows import Windows
from kbcomplete.model.batch import PairBatch
from kbcomplete.model.pair_features import Adjacency


def sampler_for(graph: Graph, settings: ModelSettings, masked_keys: Array) -> Neo4jSampler:
    return Neo4jSampler(
        graph,
        hops=settings.hops,
        neighbours=settings.caps,
        seed=settings.seed,
        masked_pairs=pair_ends(masked_keys),
    )


class Batcher:
    """Computes the features of many pairs at once, and deals them out in batches."""

    def __init__(
        self, pairs: Pairs, sampler: Neo4jSampler, table: VectorTable, windows: Windows
    ) -> None:
        self._pairs = pairs
        self._sampler, self._table, self._windows = sampler, table, windows
        self._concepts, self._ends = np.unique(pair_ends(pairs.keys), return_inverse=True)
        hop = sampler.first_hop(self._concepts)
        rows = table.concept_rows(np.concatenate([self._concepts, hop.neighbours]))
        concept_rows, neighbour_rows = np.split(rows, [len(self._concepts)])
        adjacency = Adjacency(concept_rows, hop.counts, neighbour_rows, hop.types)
        self._nearness = adjacency.nearness(self._ends, table.vectors)
        self._paths = adjacency.paths(self._ends)

    def batch(self, rows: Array) -> PairBatch:
        pairs, paths = self._pairs[rows], self._paths
        concepts, ends = np.unique(self._ends[rows].T, return_inverse=True)
        sample = self._sampler.sample(self._concepts[concepts])
        nodes = self._table.concept_rows(sample.n_id.numpy())

        path_counts = paths.bounds[rows + 1] - paths.bounds[rows]
        chosen = ranges(paths.bounds[rows], path_counts)
        path_pair = np.repeat(np.arange(len(rows)), path_counts)
        types = paths.types[:, chosen]
        weight = 1 / np.log(2 + self._table.degrees[paths.middles[chosen]])
        # Floats are summed in this order, which must not depend on how the table was filled.
        order = np.lexsort((weight, *types, path_pair))
        return PairBatch(
            vectors=self._table.on_device(),
            nodes=torch.from_numpy(nodes),
            edge_index=sample.edge_index,
            edge_type=sample.edge_type,
            nodes_by_hop=sample.num_sampled_nodes,
            edges_by_hop=sample.num_sampled_edges,
            ends=torch.from_numpy(ends),
            nearness=torch.from_numpy(self._nearness[:, rows]),
            statistics=torch.from_numpy(pairs.statistics()),
            path_pair=torch.from_numpy(path_pair),
            path_weight=torch.from_numpy(weight[order]),
            path_types=torch.from_numpy(types[:, order]),
            **self._windows.tensors(pairs),
        )

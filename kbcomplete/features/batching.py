"""Builds the network's batches from pairs, their subgraph and their windows of text."""

from typing import Any

import numpy as np
import torch

from kbcomplete.features.pairs import Pairs
from kbcomplete.features.subgraph import MaskedView, Subgraph
from kbcomplete.features.windows import Windows
from kbcomplete.model.batch import PairBatch
from kbcomplete.util.arrays import Indices, Mask, ranges


class Batcher:
    """Computes the features of many pairs at once, and deals them out in batches."""

    def __init__(self, pairs: Pairs, subgraph: Subgraph, windows: Windows) -> None:
        self._pairs, self._subgraph, self._windows = pairs, subgraph, windows
        self._ends = subgraph.node_indices(pairs.keys)
        self._features = (
            _no_features
            if subgraph.inputs.settings.is_paper
            else _PairFeatures(subgraph, self._ends)
        )

    def batch(self, rows: Indices, view: MaskedView, withheld: Mask | None = None) -> PairBatch:
        """Build a batch of these `rows` of the pairs, with the GCN's edges and degrees from `view`.

        `withheld` is [rows], and marks the pairs that come without their sentences.
        """
        pairs, subgraph = self._pairs[rows], self._subgraph
        concepts, ends = np.unique(self._ends[rows].T, return_inverse=True)
        sample = view.sampler.sample(subgraph.concepts[concepts])
        nodes = subgraph.table.concept_rows(sample.n_id.numpy())
        features = self._features(rows)
        return PairBatch(
            vectors=subgraph.vectors_on_device,
            nodes=torch.from_numpy(nodes),
            edge_index=sample.edge_index,
            edge_type=sample.edge_type,
            nodes_by_hop=sample.num_sampled_nodes,
            edges_by_hop=sample.num_sampled_edges,
            degrees=torch.from_numpy(view.degrees[concepts]),
            details=torch.from_numpy(subgraph.details[concepts]),
            ends=torch.from_numpy(ends),
            statistics=torch.from_numpy(pairs.statistics()),
            **features,
            **self._windows.tensors(pairs if withheld is None else pairs.without_windows(withheld)),
        )


class _PairFeatures:
    """Computes the fields of a `PairBatch` that only the pair-aware head reads.

    `ends` is [pairs, 2] nodes. A call returns the fields for some rows of it.
    """

    def __init__(self, subgraph: Subgraph, ends: Indices) -> None:
        self._subgraph, self._ends = subgraph, ends
        self._similarity = subgraph.similarity(ends)
        self._paths = subgraph.adjacency.paths(ends)

    def __call__(self, rows: Indices) -> dict[str, Any]:
        paths, subgraph, nodes = self._paths, self._subgraph, self._ends[rows].T
        path_counts = paths.bounds[rows + 1] - paths.bounds[rows]
        chosen = ranges(paths.bounds[rows], path_counts)
        path_pair = np.repeat(np.arange(len(rows)), path_counts)
        types, weight = paths.types[:, chosen], subgraph.path_weights(paths.middles[chosen])
        # The head sums floats in this order, so it must not depend on the order of the table's
        # rows.
        order = np.lexsort((weight, *types, path_pair))
        both_ways = (nodes.ravel(), nodes[::-1].ravel())
        paraphrases, name_features = (
            torch.from_numpy(features(*both_ways)).unflatten(0, (2, -1))
            for features in (subgraph.paraphrases, subgraph.name_features)
        )
        similarity = torch.from_numpy(self._similarity[:, rows])
        return {
            "similarity": torch.cat([similarity, paraphrases.half()], dim=2),
            "name_features": name_features,
            "path_pair": torch.from_numpy(path_pair),
            "path_weight": torch.from_numpy(weight[order]),
            "path_types": torch.from_numpy(types[:, order].astype(np.int64)),
        }


def _no_features(rows: Indices) -> dict[str, Any]:
    """Return the fields of `_PairFeatures` empty, for the paper's network, which reads none."""
    return {
        "similarity": torch.empty(2, len(rows), 0, 0),
        "name_features": torch.empty(2, len(rows), 0),
        "path_pair": torch.empty(0, dtype=torch.long),
        "path_weight": torch.empty(0),
        "path_types": torch.empty(2, 0, dtype=torch.long),
    }

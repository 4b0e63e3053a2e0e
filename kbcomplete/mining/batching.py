"""From pairs to the network's batches."""

from typing import Any

import numpy as np
import torch

from kbcomplete.arrays import Array, ranges
from kbcomplete.mining.pairs import Pairs
from kbcomplete.mining.surroundings import Surroundings, View
from kbcomplete.mining.windows import Windows
from kbcomplete.model.batch import PairBatch


class Batcher:
    """Computes the features of many pairs at once, and deals them out in batches."""

    def __init__(self, pairs: Pairs, around: Surroundings, windows: Windows) -> None:
        self._pairs, self._around, self._windows = pairs, around, windows
        self._ends = around.places(pairs.keys)
        self._features = (
            _no_features if around.settings.is_paper else _PairFeatures(around, self._ends)
        )

    def batch(self, rows: Array, view: View, unread: Array | None = None) -> PairBatch:
        """The pairs marked in `unread` come without their sentences."""
        pairs, around = self._pairs[rows], self._around
        concepts, ends = np.unique(self._ends[rows].T, return_inverse=True)
        sample = view.sampler.sample(around.concepts[concepts])
        nodes = around.table.concept_rows(sample.n_id.numpy())
        features = self._features(rows)  # may add vectors to the table
        return PairBatch(
            vectors=around.table.on_device(),
            nodes=torch.from_numpy(nodes),
            edge_index=sample.edge_index,
            edge_type=sample.edge_type,
            nodes_by_hop=sample.num_sampled_nodes,
            edges_by_hop=sample.num_sampled_edges,
            degrees=torch.from_numpy(view.degrees[concepts]),
            details=torch.from_numpy(around.details[concepts]),
            ends=torch.from_numpy(ends),
            statistics=torch.from_numpy(pairs.statistics()),
            **features,
            **self._windows.tensors(pairs if unread is None else pairs.without_windows(unread)),
        )


class _PairFeatures:
    """The fields of a `PairBatch` that only the pair-aware head reads."""

    def __init__(self, around: Surroundings, ends: Array) -> None:
        self._around, self._ends = around, ends
        self._nearness = around.nearness(ends)
        self._paths = around.adjacency.paths(ends)

    def __call__(self, rows: Array) -> dict[str, Any]:
        paths, around, places = self._paths, self._around, self._ends[rows].T
        path_counts = paths.bounds[rows + 1] - paths.bounds[rows]
        chosen = ranges(paths.bounds[rows], path_counts)
        path_pair = np.repeat(np.arange(len(rows)), path_counts)
        types, weight = paths.types[:, chosen], around.path_weights(paths.middles[chosen])
        # Floats are summed in this order, which must not depend on how the table was filled.
        order = np.lexsort((weight, *types, path_pair))
        both_ways = (places.ravel(), places[::-1].ravel())
        echoes, wording = (
            torch.from_numpy(features(*both_ways)).unflatten(0, (2, -1))
            for features in (around.echoes, around.wording)
        )
        nearness = torch.from_numpy(self._nearness[:, rows])
        return {
            "nearness": torch.cat([nearness, echoes.half()], dim=2),
            "wording": wording,
            "path_pair": torch.from_numpy(path_pair),
            "path_weight": torch.from_numpy(weight[order]),
            "path_types": torch.from_numpy(types[:, order].astype(np.int64)),
        }


def _no_features(rows: Array) -> dict[str, Any]:
    return {
        "nearness": torch.empty(2, len(rows), 0, 0),
        "wording": torch.empty(2, len(rows), 0),
        "path_pair": torch.empty(0, dtype=torch.long),
        "path_weight": torch.empty(0),
        "path_types": torch.empty(2, 0, dtype=torch.long),
    }

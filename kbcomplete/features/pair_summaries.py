"""Describes pairs by a few cheap numbers, by which the plainly unrelated ones can be told."""

import numpy as np
import torch

from kbcomplete.features.pairs import Pairs
from kbcomplete.features.subgraph import Subgraph, cosines_between
from kbcomplete.util.arrays import Array, Mask
from kbcomplete.util.sequences import batches


def summaries(pairs: Pairs, linked: Mask, subgraph: Subgraph) -> Array:
    """Return [pairs, 3 + STATISTICS].

    The columns are the ends' cosine, log(1 + the Adamic-Adar sum), the sum over both ends of log(1
    + degree) without the edge of a `linked` pair, and the mean of both ends' corpus statistics.
    """
    parts = batches(np.arange(len(pairs)), 200_000)
    return np.concatenate([_summaries(pairs[rows], linked[rows], subgraph) for rows in parts])


def _summaries(pairs: Pairs, linked: Mask, subgraph: Subgraph) -> Array:
    nodes = subgraph.node_indices(pairs.keys)
    ends, adjacency = subgraph.on_device(nodes.T), subgraph.adjacency
    paths = adjacency.paths(ends)
    cosines = cosines_between(subgraph.vectors_on_device, adjacency.rows[ends])
    shared = torch.zeros_like(cosines).index_add_(
        0, paths.pairs, subgraph.path_weights[paths.middles]
    )
    other_edges = (subgraph.degrees[nodes] - linked[:, None]).clip(min=0)
    columns = [cosines.cpu(), shared.log1p().cpu(), np.log1p(other_edges).sum(axis=1)]
    return np.column_stack([*columns, pairs.statistics().mean(axis=0)]).astype(np.float32)

"""Describes pairs by a few cheap numbers, by which the plainly unrelated ones can be told."""

import numpy as np

from kbcomplete.features.pairs import Pairs
from kbcomplete.features.subgraph import Subgraph, cosines_between
from kbcomplete.model.batch import STATISTICS
from kbcomplete.util.arrays import Array, Mask

_NODES_AT_ONCE = 500


def summaries(pairs: Pairs, linked: Mask, subgraph: Subgraph) -> Array:
    """Return [pairs, 3 + STATISTICS].

    The columns are the ends' cosine, log(1 + the Adamic-Adar sum), the sum over both ends of log(1
    + degree) without the edge of a `linked` pair, and the mean of both ends' corpus statistics.
    """
    nodes, vectors = subgraph.node_indices(pairs.keys), subgraph.vectors_on_device[subgraph.rows]
    result, order = np.empty((len(pairs), 3 + STATISTICS), np.float32), np.argsort(nodes[:, 0])
    starts = np.arange(0, len(vectors), _NODES_AT_ONCE)
    parts = np.split(order, np.searchsorted(nodes[order, 0], starts[1:]))
    for start, rows in zip(starts.tolist(), parts, strict=True):
        one, other = nodes[rows].T
        block = np.arange(start, min(start + _NODES_AT_ONCE, len(vectors)))
        cosines = cosines_between(vectors, subgraph.on_device(nodes[rows].T)).cpu()
        shared = subgraph.shared_neighbours(block)[one - start, other]
        other_edges = (subgraph.degrees[nodes[rows]] - linked[rows, None]).clip(min=0)
        columns = [cosines, np.log1p(shared), np.log1p(other_edges).sum(axis=1)]
        result[rows] = np.column_stack([*columns, pairs[rows].statistics().mean(axis=0)])
    return result

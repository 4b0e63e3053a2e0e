"""Passes messages with fixed weights: a neighbour of one end counts by its likeness to the other.

This layer reads every edge of every pair, which is hundreds of millions of cosines for a corpus.
It has nothing to learn, so it runs once, and chooses the few edges that the learned layer reads.
"""

from collections.abc import Iterator

import torch
from torch import Tensor

from kbcomplete.model.adjacency import Adjacency, expanded
from kbcomplete.util.pyg import scatter

_SHARPNESS, _ALIKE = 8.0, 0.6
#: A borrowed edge is chosen over a node's own only if its cosine is higher by this much.
_BORROWED_HANDICAP = 0.1
#: It is lower than any cosine. A pair's own edges get it, so that they cannot give its label away.
_UNREAD = -4.0
_MOST_PARTNERS_A_TILE = 256
#: The floats that one product may take and give. A CPU is fastest if they stay in its cache.
_FLOATS_AT_ONCE = {"cpu": 1 << 21, "cuda": 1 << 26, "mps": 1 << 24}


class Likeness:
    """Compares each end of the pairs `ends`, [2, pairs] nodes, with the other end's neighbours.

    It keeps the results for each group of a node's edges, and the `count` most alike edges.
    """

    def __init__(self, adjacency: Adjacency, ends: Tensor, vectors: Tensor, count: int) -> None:
        self._adjacency, self._nodes = adjacency, ends.flatten()
        # One more place than there are ends takes the results for padding.
        partners = torch.cat([adjacency.rows[ends.flip(0).flatten()], ends.new_zeros(1)])
        sizes = adjacency.group_bounds.diff()[self._nodes]
        self._starts = torch.cat([sizes.new_zeros(1), sizes.cumsum(0)])
        groups = int(self._starts[-1]) + 2 * adjacency.edge_types
        self._highest, self._sums = vectors.new_zeros(2, groups, dtype=torch.half)
        self._closest = ends.new_full((len(partners), count), -1, dtype=torch.int32)
        self._cosines = self._sums.new_zeros(self._closest.shape)
        for edges, is_edge, places in _tiles(adjacency, self._nodes, vectors.shape[1]):
            neighbours, others = adjacency.neighbours[edges], partners[places]
            cosines = torch.embedding(vectors, neighbours) @ torch.embedding(vectors, others).mT
            is_unread = (neighbours[:, :, None] == others[:, None]) | ~is_edge[:, :, None]
            self._keep_closest(cosines.masked_fill_(is_unread, _UNREAD), edges, places.flatten())
            self._aggregate(cosines.flatten(0, 1), edges, places)

    def similarity(self, pairs: Tensor) -> Tensor:
        """Return [2, pairs, 3, edge types] for the pairs with these indices.

        The channels are max(0, highest cosine), the soft sum log(1 + sum of exp(8 * (cosine -
        0.6))), and the soft sum over the borrowed edges.
        """
        adjacency, places, types = self._adjacency, self._places(pairs), self._adjacency.edge_types
        nodes = self._nodes[places]
        first = adjacency.group_bounds[nodes]
        ends, groups = expanded(first, adjacency.group_bounds[nodes + 1] - first)
        cells, kinds = (self._starts[places] - first)[ends] + groups, adjacency.group_kinds[groups]
        result = self._sums.new_zeros(len(places), 3 * types)
        # A borrowed group has no channel for its maximum, so the sums overwrite that.
        result[ends, kinds.where(kinds < types, types + kinds)] = self._highest[cells]
        result[ends, types + kinds] = self._sums[cells]
        return result.view(2, len(pairs), 3, types)

    def closest(self, pairs: Tensor) -> tuple[Tensor, Tensor]:
        """Return the most alike edges, padded with -1, and their cosines: [2, pairs, count]."""
        places = self._places(pairs).view(2, -1)
        return self._closest[places].long(), self._cosines[places]

    def _places(self, pairs: Tensor) -> Tensor:
        return torch.cat([pairs, pairs + len(self._nodes) // 2])

    def _keep_closest(self, cosines: Tensor, edges: Tensor, places: Tensor) -> None:
        """Choose from `cosines`, [tiles, edges, partners]."""
        adjacency, count = self._adjacency, min(self._closest.shape[1], edges.shape[1])
        # The small term breaks the tie between two edges to one neighbour, however they are tiled.
        handicaps = (
            _BORROWED_HANDICAP * adjacency.is_borrowed[edges] + 1e-5 * adjacency.types[edges]
        )
        best, at = (cosines - handicaps[:, :, None]).topk(count, dim=1)
        chosen = edges[:, :, None].expand_as(cosines).gather(1, at).where(best > _UNREAD / 2, -1)
        self._closest[places, :count] = chosen.mT.flatten(0, 1).int()
        self._cosines[places, :count] = cosines.gather(1, at).mT.flatten(0, 1).half()

    def _aggregate(self, messages: Tensor, edges: Tensor, places: Tensor) -> None:
        """Reduce `messages`, [tiles * edges, partners], by group. They are overwritten."""
        adjacency, width = self._adjacency, 2 * self._adjacency.edge_types
        within_node = (
            adjacency.groups[edges] - adjacency.group_bounds[adjacency.nodes[edges[:, :1]]]
        )
        tile = torch.arange(len(edges), device=edges.device)[:, None]
        groups, target = (tile * width + within_node).flatten().unique(return_inverse=True)
        cells = self._starts[places[groups // width]] + groups[:, None] % width
        self._highest[cells] = scatter(messages, target, 0, len(groups), "max").clamp(min=0).half()
        weights = messages.sub_(_ALIKE).mul_(_SHARPNESS).exp_()
        self._sums[cells] = scatter(weights, target, 0, len(groups)).log1p().half()


def _tiles(
    adjacency: Adjacency, nodes: Tensor, width: int
) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
    """Yield stacks of equal tiles, each tile a node's edges and some of its places in `nodes`.

    A tile's cosines are one matrix product, for which each vector is read once. A stack has the
    edges and whether each is real, both [tiles, edges], and the places, [tiles, partners], which
    are padded with len(nodes).
    """
    order, degrees, step = (
        nodes.argsort(stable=True),
        adjacency.bounds.diff(),
        _MOST_PARTNERS_A_TILE,
    )
    counts = nodes.bincount(minlength=len(degrees))
    owners, number = expanded(torch.zeros_like(counts), (counts + step - 1) // step * (degrees > 0))
    starts = (counts.cumsum(0) - counts)[owners] + number * step
    sizes = torch.stack([degrees[owners], (counts[owners] - number * step).clamp(max=step)])
    # Sizes are rounded up to a power of 1.4, so that there are few shapes and little padding.
    steps = (sizes.float().log2() * 2).ceil().long()
    shapes = steps[0] * 64 + steps[1]
    for shape in shapes.unique().tolist():
        tiles = (shapes == shape).nonzero()[:, 0]
        edges, partners = sizes[:, tiles].amax(dim=1).tolist()
        floats = edges * partners + (edges + partners) * width
        for stack in tiles.split(max(1, _FLOATS_AT_ONCE[nodes.device.type] // floats)):
            edge, partner = (torch.arange(n, device=nodes.device) for n in (edges, partners))
            is_edge, is_partner = edge < sizes[0, stack, None], partner < sizes[1, stack, None]
            places = order[starts[stack, None] + partner * is_partner].where(is_partner, len(nodes))
            yield adjacency.bounds[owners[stack], None] + edge * is_edge, is_edge, places

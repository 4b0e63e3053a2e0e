"""Indexes a subgraph's edges on the device, and finds the two-hop paths between pairs of nodes."""

from typing import NamedTuple

import torch
from torch import Tensor

from kbcomplete.relations import RelationSet

#: A row of the table of vectors takes this many bits of a packed key.
ROW_BITS = 28
_PAIRS_PER_JOIN = 50_000


class Paths(NamedTuple):
    """Holds the two-hop paths between the ends of some pairs."""

    #: [paths]: the index of the pair that each path joins, in ascending order.
    pairs: Tensor
    #: [2, paths] each: the edge at each end, as an index into `Adjacency`, and its type.
    edges: Tensor
    types: Tensor
    #: [paths]: the middle concept's row in the table of vectors.
    middles: Tensor


class Adjacency:
    """Holds the distinct edges of some nodes, sorted by node.

    `rows` is [nodes]: each node's row in the table of vectors. `own` and `borrowed` are the edges
    of the nodes and of their other word forms, as [3, edges]: the node, the edge type, and the
    neighbour's row in that table. Both directions of a symmetric relation count as one edge type.
    """

    def __init__(self, rows: Tensor, own: Tensor, borrowed: Tensor, relations: RelationSet) -> None:
        self.rows, self.edge_types = rows, relations.edge_types
        nodes, types, neighbours = torch.cat([own, borrowed], dim=1)
        is_borrowed = torch.arange(len(nodes), device=rows.device) >= own.shape[1]
        types = torch.from_numpy(relations.folded_types).to(rows.device)[types]
        packed = (
            (((nodes * 2 + is_borrowed) << ROW_BITS) + neighbours) * self.edge_types + types
        ).unique()
        links, self.types = packed // self.edge_types, packed % self.edge_types
        #: [edges] each, like `types`.
        self.nodes, self.is_borrowed = links >> (ROW_BITS + 1), (links >> ROW_BITS) & 1
        self.neighbours = links % (1 << ROW_BITS)
        #: [nodes + 1]: the edges of node i are those from bounds[i] to bounds[i + 1].
        self.bounds = _bounds(self.nodes, len(rows))
        kinds = (self.nodes * 2 + self.is_borrowed) * self.edge_types + self.types
        #: A group is a node's own edges of one type, or its borrowed ones. `groups` is [edges].
        kinds, self.groups = kinds.unique(return_inverse=True)
        #: [groups]: the type, plus the number of types if it is borrowed.
        self.group_kinds = kinds % (2 * self.edge_types)
        self.group_bounds = _bounds(kinds // (2 * self.edge_types), len(rows))

        # A link is a node's own edge to a neighbour, or the one of lowest type if it has several.
        is_link = (self.is_borrowed == 0) & (links.diff(prepend=links.new_tensor([-1])) > 0)
        self._link_bounds = _bounds(self.nodes[is_link], len(rows))
        # The last entry is past every link, so that a search always lands on an entry.
        self._links = torch.cat([links[is_link], links.new_tensor([len(rows) << (ROW_BITS + 1)])])
        self._link_edges = torch.cat([is_link.nonzero()[:, 0], links.new_tensor([-1])])

    def link_types(self, nodes: Tensor, rows: Tensor) -> Tensor:
        """Return the lowest type of an edge from each node to each row's concept, or else -1."""
        edges = self._edges_between(nodes, rows)
        return self.types[edges].where(edges >= 0, -1)

    def paths(self, ends: Tensor) -> Paths:
        """Return a path for each neighbour that both `ends`, [2, pairs] nodes, share."""
        parts = [
            self._joined(part, number * _PAIRS_PER_JOIN)
            for number, part in enumerate(ends.split(_PAIRS_PER_JOIN, dim=1))
        ]
        return Paths(*(torch.cat(column, dim=-1) for column in zip(*parts, strict=True)))

    def _joined(self, ends: Tensor, first_pair: int) -> Paths:
        """Walk the links of each pair's end that has fewer, and look them up at its other end."""
        counts, side = self._link_bounds.diff()[ends].min(dim=0)
        walked, other = ends.gather(0, torch.stack([side, 1 - side]))
        pairs, links = expanded(self._link_bounds[walked], counts)
        middles = self._links[links] % (1 << ROW_BITS)
        other_edges = self._edges_between(other[pairs], middles)
        shared = (other_edges >= 0).nonzero()[:, 0]
        pairs, edges = (
            pairs[shared],
            torch.stack([self._link_edges[links[shared]], other_edges[shared]]),
        )
        edges = edges.where(side[pairs] == 0, edges.flip(0))
        return Paths(first_pair + pairs, edges, self.types[edges], middles[shared])

    def _edges_between(self, nodes: Tensor, rows: Tensor) -> Tensor:
        wanted = (nodes << (ROW_BITS + 1)) + rows
        at = torch.searchsorted(self._links, wanted)
        return self._link_edges[at].where(self._links[at] == wanted, -1)


def expanded(starts: Tensor, counts: Tensor) -> tuple[Tensor, Tensor]:
    """Concatenate the ranges [start, start + count). Return each value's range, and the values."""
    owners = torch.repeat_interleave(counts)
    shifts = starts - (counts.cumsum(0) - counts)
    return owners, shifts[owners] + torch.arange(len(owners), device=starts.device)


def _bounds(sorted_nodes: Tensor, count: int) -> Tensor:
    return torch.searchsorted(sorted_nodes, torch.arange(count + 1, device=sorted_nodes.device))

"""Defines a network that answers a query by passing messages outwards from its concept.

Like NBFNet (Zhu et al. 2021), it has no weights for any concept, so it takes new concepts and new
facts without training. Like A*Net (Zhu et al. 2023), it lets only the most promising nodes send.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, relu

from kbcomplete.model.adjacency import expanded
from kbcomplete.util.pyg import scatter

_SIZE, _LAYERS, _TEXT_SIZE = 32, 4, 32
#: In each layer this many nodes send along this many edges. The query's own concept has more edges.
_SENDERS, _EDGES, _FIRST_EDGES = 20, 24, 160
_NODE_FEATURES = 5


class PathGraph(NamedTuple):
    """Holds the edges that messages follow, sorted by sender and then by their worth."""

    #: [nodes + 1]: the edges of node i are those from bounds[i] to bounds[i + 1].
    bounds: Tensor
    #: [edges] each. An edge that comes from names and descriptions has a type after the facts'.
    types: Tensor
    targets: Tensor
    #: [edges]: the number of an edge's fact, or the number of facts for any other edge.
    facts: Tensor
    #: [nodes, edge types + 1]: the number of facts of each type, and of all.
    degrees: Tensor
    #: [nodes, vector size]: unit vectors of the names and descriptions.
    vectors: Tensor


class Reached(NamedTuple):
    """Holds the nodes that each query's messages reach, sorted by query."""

    queries: Tensor
    nodes: Tensor
    logits: Tensor


class PathNetwork(nn.Module):
    """Scores the nodes near a query's concept by the paths that lead there, and by their text."""

    def __init__(self, edge_types: int, text_types: int, vector_size: int) -> None:
        super().__init__()
        self.query = nn.Parameter(torch.randn(edge_types, 3 * _SIZE))
        self.edge = nn.Parameter(torch.randn(_LAYERS, edge_types + text_types, _SIZE))
        self.features = nn.Linear(_NODE_FEATURES, _SIZE)
        self.updates = nn.ModuleList(nn.Linear(2 * _SIZE, _SIZE) for _ in range(_LAYERS))
        self.norms = nn.ModuleList(nn.LayerNorm(_SIZE) for _ in range(_LAYERS))
        self.priority = nn.Linear(_SIZE, 1)
        self.output = nn.Sequential(
            nn.Linear(2 * _SIZE, 2 * _SIZE), nn.ReLU(), nn.Linear(2 * _SIZE, 1)
        )
        self.source_text = nn.Sequential(nn.Linear(vector_size, 8 * _TEXT_SIZE), nn.ReLU())
        self.text_gate = nn.Parameter(torch.ones(edge_types, 8 * _TEXT_SIZE))
        self.answer_text = nn.Linear(8 * _TEXT_SIZE, vector_size)
        self.likeness = nn.Parameter(torch.zeros(edge_types))

    def forward(
        self, graph: PathGraph, sources: Tensor, types: Tensor, is_visible: Tensor
    ) -> Reached:
        """Answer queries. `is_visible` marks the facts to follow, and has a last entry of True."""
        count, size = len(sources), len(graph.vectors)
        start, scale, shift = embedding(types, self.query).chunk(3, dim=1)
        keys = torch.arange(count, device=sources.device) * size + sources
        states, senders = start, torch.arange(count, device=sources.device)
        sending = states
        cosines = (graph.vectors[sources] @ graph.vectors.T).flatten()
        for depth, (update, norm) in enumerate(zip(self.updates, self.norms, strict=True)):
            if depth:
                priorities = self.priority(states)[:, 0]
                senders = _best_of_each(priorities.detach(), keys // size, count)
                # Weighing a message by its sender's priority is what trains the priorities.
                sending = states[senders] * priorities[senders, None].sigmoid()
            nodes = keys[senders] % size
            degrees = (graph.bounds[nodes + 1] - graph.bounds[nodes]).clamp(
                max=_EDGES if depth else _FIRST_EDGES
            )
            sender, edges = expanded(graph.bounds[nodes], degrees)
            shown = is_visible[graph.facts[edges]].nonzero()[:, 0]
            sender, edges = sender[shown], edges[shown]
            messages = embedding(sender, sending) * embedding(graph.types[edges], self.edge[depth])
            receivers = (keys[senders] - nodes)[sender] + graph.targets[edges]
            keys, places = torch.cat([keys, receivers]).unique(return_inverse=True)
            old, received = places.tensor_split([len(states)])

            queries = keys // size
            about = self.features(_node_features(graph, keys % size, types[queries], cosines[keys]))
            about = about * embedding(queries, scale)
            states = states.new_zeros(len(keys), _SIZE).index_copy(0, old, states)
            summed = scatter(messages, received, 0, len(keys))
            states = states + relu(norm(update(torch.cat([states + about, summed], dim=1))))

        logits = self.output(torch.cat([states, about + embedding(queries, shift)], dim=1))[:, 0]
        text = 8 * graph.vectors[sources]
        wanted = self.answer_text(self.source_text(text) * embedding(types, self.text_gate))
        wanted = wanted + self.likeness[types, None] * text
        return Reached(queries, keys % size, logits + _products(wanted, graph.vectors, keys))


def _products(wanted: Tensor, vectors: Tensor, keys: Tensor) -> Tensor:
    """Return the product of a query's row of `wanted` and a node's vector, for each packed key."""
    nodes, column = (keys % len(vectors)).unique(return_inverse=True)
    return (wanted @ vectors[nodes].T)[keys // len(vectors), column]


def _node_features(graph: PathGraph, nodes: Tensor, types: Tensor, cosines: Tensor) -> Tensor:
    """Describe nodes by their likeness to the query's concept, and by the facts that they have."""
    degrees = graph.degrees[
        nodes[:, None], torch.stack([types, types ^ 1, -torch.ones_like(types)], dim=1)
    ].float()
    return torch.column_stack([4 * cosines, degrees.log1p(), degrees[:, 1] == 0])


def _best_of_each(priorities: Tensor, queries: Tensor, count: int) -> Tensor:
    """Return the indices of each query's _SENDERS highest priorities. `queries` is sorted."""
    sizes = queries.bincount(minlength=count)
    starts = sizes.cumsum(0) - sizes
    table = priorities.new_full((count, int(sizes.max())), -torch.inf)
    table[queries, torch.arange(len(queries), device=queries.device) - starts[queries]] = priorities
    best, places = table.topk(min(_SENDERS, table.shape[1]))
    return (starts[:, None] + places)[best > -torch.inf]

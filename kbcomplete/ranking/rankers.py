"""Defines the two rankers: ComplEx for a small, dense graph, and the path network for any other."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor, nn

from kbcomplete.embeddings.phrase_vectors import PhraseVectors
from kbcomplete.model.complex import ComplEx
from kbcomplete.model.path_network import PathGraph, PathNetwork, Reached
from kbcomplete.ranking.fact_graph import FactGraph, edges_of
from kbcomplete.ranking.ranks import QUERIES_AT_ONCE, Scorer, filtered_ranks
from kbcomplete.ranking.text_edges import TEXT_TYPES, ranks_within, text_edges
from kbcomplete.training.loop import Task, train
from kbcomplete.util.arrays import Array, Indices, scramble

#: ComplEx needs this many facts for each concept, and a step's cost grows with the concepts.
_LEAST_DENSITY, _MOST_CONCEPTS = 10, 5000
#: The path network is shown each edge this often, within these bounds on the number of queries.
_PASSES, _FEWEST_QUERIES, _MOST_QUERIES = 3, 6_000, 120_000
_MOST_VALIDATED = 2000
#: A node sends along this many edges of facts for each edge of one kind that its text gives.
_FACTS_A_TEXT_EDGE = 4


class Ranker(Protocol):
    """A network for some concepts and relations."""

    name: str
    #: Whether it reads the facts that it is given, and not only those that it was trained on.
    takes_new_facts: bool
    network: nn.Module

    def fit(self, graph: FactGraph, held_out: Array, checkpoints: Path) -> None:
        """Train on the graph's facts for as long as the ranks of the `held_out` facts improve."""

    def scorer(self, graph: FactGraph) -> Scorer:
        """Return a function that answers queries, given the facts of this graph."""


def is_dense(graph: FactGraph) -> bool:
    return len(graph) <= _MOST_CONCEPTS and len(graph.facts) >= _LEAST_DENSITY * len(graph)


class ComplExRanker:
    name, takes_new_facts = "ComplEx", False

    def __init__(self, graph: FactGraph, device: torch.device) -> None:
        self._model = ComplEx(len(graph), graph.relations.edge_types, 200).to(device)
        self.network: nn.Module = self._model
        self._device = device

    def fit(self, graph: FactGraph, held_out: Array, checkpoints: Path) -> None:
        edges, size = torch.from_numpy(graph.edges).to(self._device), 512

        def compute_gradients(rows: Tensor) -> None:
            self._model.zero_grad()
            self._model.loss(edges[:, rows]).backward()

        steps = -(-edges.shape[1] // size)
        passes = max(1, 100 // steps)
        task = Task(
            self.network,
            [torch.optim.Adagrad(self._model.parameters())],
            most_epochs=15,
            batches=lambda _: [
                rows for _ in range(passes) for rows in torch.randperm(edges.shape[1]).split(size)
            ],
            steps_per_epoch=steps * passes,
            compute_gradients=compute_gradients,
            learning_rate=lambda _: 0.1,
            averaging=lambda step: max(0.02, 4 / (step + 4)),
            **_validation(lambda model: _scorer_of(model, self._device), graph, held_out),
        )
        train(task, checkpoints)

    def scorer(self, graph: FactGraph) -> Scorer:
        return _scorer_of(self._model, self._device)


class PathRanker:
    name, takes_new_facts = "a path network", True

    def __init__(self, graph: FactGraph, embed: PhraseVectors, device: torch.device) -> None:
        texts = zip(graph.names, graph.descriptions, strict=True)
        vectors = embed([f"{name}: {text}" if text else name for name, text in texts])
        self._vectors, self._device = torch.from_numpy(vectors).float().to(device), device
        self._text = text_edges(graph, self._vectors)
        self.network: nn.Module = PathNetwork(
            graph.relations.edge_types, TEXT_TYPES, embed.size
        ).to(device)

    def fit(self, graph: FactGraph, held_out: Array, checkpoints: Path) -> None:
        paths, count = self._path_graph(graph), graph.edges.shape[1]
        queries = int(np.clip(_PASSES * count, _FEWEST_QUERIES, _MOST_QUERIES))
        # A batch's facts are all hidden from it, so it must be a small part of the graph.
        size, epochs = int(np.clip(count // 50, 4, QUERIES_AT_ONCE)), 6
        order = torch.cat([torch.randperm(count) for _ in range(-(-queries // count))])
        parts = order[:queries].tensor_split(epochs)
        steps = len(parts[0]) / size

        def batches(epoch: int) -> Iterator[Indices]:
            return (rows.numpy() for rows in parts[epoch].split(size))

        task = Task(
            self.network,
            [torch.optim.AdamW(self.network.parameters(), weight_decay=0.01, fused=True)],
            most_epochs=epochs,
            batches=batches,
            steps_per_epoch=steps,
            compute_gradients=lambda rows: self._compute_gradients(graph, paths, rows),
            learning_rate=lambda step: (
                5e-3 * min((step + 1) / 30, max(0.02, 1 - step / steps / epochs))
            ),
            **_validation(lambda _: self._scorer(graph, paths), graph, held_out),
        )
        train(task, checkpoints)

    def scorer(self, graph: FactGraph) -> Scorer:
        return self._scorer(graph, self._path_graph(graph))

    def _scorer(self, graph: FactGraph, paths: PathGraph) -> Scorer:
        is_visible = torch.ones(len(graph.facts) + 1, dtype=torch.bool, device=self._device)

        def logits(sources: Tensor, types: Tensor) -> Tensor:
            return _as_table(self.network(paths, sources, types, is_visible), sources, len(graph))

        return _scorer_of(logits, self._device)

    def _compute_gradients(self, graph: FactGraph, paths: PathGraph, rows: Indices) -> None:
        """Ask for the answers of these edges with their facts hidden, and only those."""
        hidden = np.unique(rows % len(graph.facts))
        is_visible = torch.ones(len(graph.facts) + 1, dtype=torch.bool, device=self._device)
        is_visible[hidden] = False
        sources, types, answers = torch.from_numpy(graph.edges[:, rows]).to(self._device)
        nodes, kinds, _ = torch.from_numpy(edges_of(graph.facts[hidden])).to(self._device)
        cells = (nodes.repeat(2), torch.cat([kinds, -torch.ones_like(kinds)]))
        paths.degrees.index_put_(cells, paths.degrees.new_tensor(-1), accumulate=True)
        reached: Reached = self.network(paths, sources, types, is_visible)
        paths.degrees.index_put_(cells, paths.degrees.new_tensor(1), accumulate=True)

        queries, others = (
            torch.from_numpy(one).to(self._device).long()
            for one in graph.known(*graph.edges[:2, rows])
        )
        is_right = reached.nodes == answers[reached.queries]
        is_known = torch.isin(
            reached.queries * len(graph) + reached.nodes, queries * len(graph) + others
        )
        weights = reached.logits.clamp(max=50).exp() * (is_right | ~is_known)
        # A logit of 0 stands for an answer that the messages do not reach.
        totals = weights.new_ones(len(rows)).index_add(0, reached.queries, weights)
        self.network.zero_grad()
        ((totals.log().sum() - reached.logits[is_right].sum()) / len(rows)).backward()

    def _path_graph(self, graph: FactGraph) -> PathGraph:
        (sources, types, targets), edge_types = graph.edges, graph.relations.edge_types
        facts = np.arange(len(sources)) % len(graph.facts)
        # A node's types take turns, so that a hub sends along some edges of each.
        turns = ranks_within(sources * edge_types + types, scramble(targets))
        ranks = np.r_[ranks_within(sources, -turns), _FACTS_A_TEXT_EDGE * (self._text.ranks + 0.5)]
        edges = np.hstack([graph.edges, self._text.edges + np.array([[0], [edge_types], [0]])])
        facts = np.r_[facts, np.full(len(self._text.ranks), len(graph.facts))]
        order = np.lexsort((ranks, edges[0]))
        degrees = np.zeros((len(graph), edge_types + 1), np.int32)
        np.add.at(degrees, (sources, types), 1)
        degrees[:, -1] = degrees.sum(axis=1)
        bounds = np.searchsorted(edges[0, order], np.arange(len(graph) + 1))
        arrays = (bounds, edges[1, order], edges[2, order], facts[order], degrees)
        tensors = [torch.from_numpy(one).to(self._device) for one in arrays]
        return PathGraph._make([*tensors, self._vectors])


def _as_table(reached: Reached, sources: Tensor, nodes: int) -> Tensor:
    table = reached.logits.new_full((len(sources), nodes), -torch.inf)
    return table.index_put_((reached.queries, reached.nodes), reached.logits)


def _scorer_of(logits: Callable[[Tensor, Tensor], Tensor], device: torch.device) -> Scorer:
    @torch.no_grad()
    def scorer(sources: Indices, types: Indices) -> Tensor:
        return logits(*(torch.tensor(one, device=device) for one in (sources, types)))

    return scorer


def _validation(
    scorer_for: Callable[[nn.Module], Scorer], graph: FactGraph, held_out: Array
) -> dict[str, Any]:
    """Return the fields of a `Task` that stop its training by the held-out facts' ranks."""
    everything, edges = graph.with_facts(np.vstack([graph.facts, held_out])), edges_of(held_out)
    edges = edges[:, np.argsort(scramble(np.arange(edges.shape[1])))[:_MOST_VALIDATED]]

    def loss(network: nn.Module) -> float:
        return -float(np.mean(1 / filtered_ranks(scorer_for(network), edges, everything)))

    return {
        "validation_loss": loss,
        "describe": lambda loss: f"validation MRR {-loss:.3f}",
        "patience": 4,
    }

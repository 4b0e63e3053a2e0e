"""Builds the network's batches from pairs, their subgraph and their windows of text."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from kbcomplete.corpus.documents import Corpus
from kbcomplete.features.pairs import Pairs
from kbcomplete.features.subgraph import MaskedView, Subgraph
from kbcomplete.features.windows import Windows
from kbcomplete.model.adjacency import Paths
from kbcomplete.model.architecture import Architecture
from kbcomplete.model.batch import PairBatch, empty_fields
from kbcomplete.model.device import needing_memory
from kbcomplete.model.layers.likeness import Likeness
from kbcomplete.util.arrays import Indices, Mask


class Batcher:
    """Deals pairs out in batches, with the inputs that a network of this `architecture` reads.

    The pairs' windows are in `corpus`, by default the subgraph's.
    """

    def __init__(
        self,
        pairs: Pairs,
        subgraph: Subgraph,
        architecture: Architecture,
        corpus: Corpus | None = None,
    ) -> None:
        self._pairs = (
            pairs if architecture.reads_context else pairs.without_windows(pairs.has_window)
        )
        self._subgraph, self._hops = subgraph, architecture.hops
        self._ends = subgraph.node_indices(pairs.keys)
        self.windows = Windows(corpus or subgraph.inputs.corpus, self._pairs, subgraph.table)
        with needing_memory(subgraph.inputs.device, "mine a smaller corpus"):
            self._features = (
                None
                if architecture.paper
                else _PairFeatures(subgraph, self._ends, architecture.messages)
            )

    def reading_order(self, rows: Indices) -> Indices:
        """Return the order of `rows` in which a batch has few windows, of about one length."""
        return self.windows.reading_order(self._pairs[rows])

    def batch(self, rows: Indices, view: MaskedView, withheld: Mask | None = None) -> PairBatch:
        """Build a batch of these `rows` of the pairs, with the degrees and samples of `view`.

        `withheld` is [rows], and marks the pairs that come without their sentences.
        """
        pairs, subgraph = self._pairs[rows], self._subgraph
        concepts, ends = np.unique(self._ends[rows].T, return_inverse=True)
        fields = empty_fields(len(rows)) | self._sampled(concepts, view)
        fields |= self._features(rows) if self._features else {}
        fields |= self.windows.tensors(
            pairs if withheld is None else pairs.without_windows(withheld)
        )
        return PairBatch(
            vectors=subgraph.vectors_on_device,
            degrees=torch.from_numpy(view.degrees[concepts]),
            details=torch.from_numpy(subgraph.details[concepts]),
            ends=torch.from_numpy(ends),
            statistics=torch.from_numpy(pairs.statistics()),
            **fields,
        )

    def _sampled(self, concepts: Indices, view: MaskedView) -> dict[str, Any]:
        """Return the fields for the layers that encode each concept whatever its partner is."""
        if not self._hops:
            nodes = torch.from_numpy(self._subgraph.rows[concepts])
            return {"nodes": nodes, "nodes_by_hop": [len(nodes)]}
        sample = view.sampler.sample(self._subgraph.concepts[concepts])
        return {
            "nodes": torch.from_numpy(self._subgraph.table.concept_rows(sample.n_id.numpy())),
            "edge_index": sample.edge_index,
            "edge_type": sample.edge_type,
            "nodes_by_hop": sample.num_sampled_nodes,
            "edges_by_hop": sample.num_sampled_edges,
        }


class _PairFeatures:
    """Computes, on the device, the fields of a `PairBatch` that only the pair-aware head reads.

    `ends` is [pairs, 2] nodes. A call returns the fields for some rows of it. Each end gets
    `messages` from its neighbours that are most like the other end, and one along each path.
    """

    def __init__(self, subgraph: Subgraph, ends: Indices, messages: int) -> None:
        self._subgraph, self._ends, self._has_messages = subgraph, ends, messages > 0
        self._likeness = Likeness(
            subgraph.adjacency, subgraph.on_device(ends.T), subgraph.vectors_on_device, messages
        )

    def __call__(self, rows: Indices) -> dict[str, Any]:
        subgraph, nodes = self._subgraph, self._ends[rows].T
        ends, chosen = subgraph.on_device(nodes), subgraph.on_device(rows)
        similarity, (closest, cosines) = (
            self._likeness.similarity(chosen),
            self._likeness.closest(chosen),
        )
        paraphrases = subgraph.paraphrases(ends.flatten(), ends.flip(0).flatten())
        name_features = subgraph.name_features(nodes.ravel(), nodes[::-1].ravel())
        paths = subgraph.adjacency.paths(ends)
        return {
            "similarity": torch.cat([similarity, paraphrases.unflatten(0, (2, -1)).half()], dim=2),
            "name_features": torch.from_numpy(name_features).unflatten(0, (2, -1)),
            "path_pair": paths.pairs,
            "path_weight": subgraph.path_weights[paths.middles],
            "path_types": paths.types,
            **(self._messages(ends, closest, cosines, paths) if self._has_messages else {}),
        }

    def _messages(
        self, ends: Tensor, closest: Tensor, cosines: Tensor, paths: Paths
    ) -> dict[str, Tensor]:
        subgraph, adjacency = self._subgraph, self._subgraph.adjacency
        side, pair, place = (closest >= 0).nonzero().T
        edges = closest[side, pair, place]
        neighbours, zeros = adjacency.neighbours[edges], cosines.new_zeros(len(edges))
        types = [adjacency.types[edges], adjacency.link_types(ends[1 - side, pair], neighbours)]
        columns = [
            cosines[side, pair, place],
            subgraph.edge_cosines[edges],
            adjacency.is_borrowed[edges],
            zeros,
        ]
        of_edges = [2 * pair + side, torch.stack(types), neighbours, torch.stack(columns)]

        alike = subgraph.edge_cosines[paths.edges]
        sides = torch.arange(2, device=ends.device)[:, None]
        columns = [alike.flip(0), alike, torch.zeros_like(alike), torch.ones_like(alike)]
        of_paths = [
            (2 * paths.pairs + sides).flatten(),
            torch.cat([paths.types, paths.types.flip(0)], dim=1),
            paths.middles.repeat(2),
            torch.stack(columns).flatten(1),
        ]
        target, both_types, neighbours, features = (
            torch.cat(parts, dim=-1) for parts in zip(of_edges, of_paths, strict=True)
        )
        log_degrees = 1 / subgraph.path_weights[neighbours]
        return {
            "message_target": target,
            "message_types": both_types,
            "message_features": torch.column_stack([*features, log_degrees / 3]),
        }

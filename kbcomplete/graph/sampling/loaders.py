"""Provide PyG node and link loaders that draw their batches from a `Neo4jSampler`."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from kbcomplete.errors import InputError
from kbcomplete.graph.sampling.sampler import Ids, Neo4jSampler, as_data

# isort: split
from torch_geometric.data import Data
from torch_geometric.loader import LinkLoader, NodeLoader
from torch_geometric.sampler import SamplerOutput

#: A tensor indexed by concept id, or a function from `n_id` to features.
Features = torch.Tensor | Callable[[torch.Tensor], torch.Tensor] | None


class _FromNeo4j:
    """A mixin that builds each batch from the sampler's output alone.

    PyG's own loaders look a sample's edges up in a graph in memory, and here there is none.
    """

    transform: Callable[[Data], Data] | None
    transform_sampler_output: Callable[[SamplerOutput], SamplerOutput] | None

    def _prepare(self, ids: Ids, features: Features, options: dict[str, Any]) -> torch.Tensor:
        """Refuse unsupported options, store `features`, and return `ids` as a tensor."""
        if options.get("num_workers"):
            raise InputError("num_workers must be 0: processes cannot share a Neo4j connection.")
        if any(options.get(name) is not None for name in ("input_time", "edge_label_time")):
            raise InputError("Facts have no times, so there is no temporal sampling.")
        self._features = features
        given = torch.as_tensor(np.asarray(ids))
        return given if given.dtype == torch.bool else given.long()  # PyG also takes a mask.

    def filter_fn(self, out: SamplerOutput) -> Data:
        batch = as_data(
            self.transform_sampler_output(out) if self.transform_sampler_output else out
        )
        if isinstance(self._features, torch.Tensor):
            batch.x = self._features[batch.n_id]
        elif self._features is not None:
            batch.x = self._features(batch.n_id)
        return self.transform(batch) if self.transform else batch


class Neo4jLoader(_FromNeo4j, NodeLoader):
    """A loader of subgraphs around the concept ids `input_nodes`.

    `features` gives each batch its `x`. Other options, such as `batch_size`, `shuffle` and
    `transform`, are those of `NodeLoader`.
    """

    def __init__(
        self, sampler: Neo4jSampler, input_nodes: Ids, *, features: Features = None, **options: Any
    ) -> None:
        seeds = self._prepare(input_nodes, features, options)
        super().__init__(Data(num_nodes=0), sampler, input_nodes=seeds, **options)


class Neo4jLinkLoader(_FromNeo4j, LinkLoader):
    """A loader of subgraphs around both ends of the pairs in `edge_label_index`, [2, pairs].

    The pairs' own edges stay visible unless the sampler masks them. Other options, such as
    `edge_label` and `batch_size`, are those of `LinkLoader`.
    """

    def __init__(
        self,
        sampler: Neo4jSampler,
        edge_label_index: Ids,
        *,
        features: Features = None,
        **options: Any,
    ) -> None:
        pairs = self._prepare(edge_label_index, features, options)
        if pairs.ndim != 2 or len(pairs) != 2:
            raise InputError(
                f"edge_label_index must have the shape [2, pairs], not {list(pairs.shape)}."
            )
        if options.get("edge_label") is not None:
            options["edge_label"] = torch.as_tensor(options["edge_label"])
        super().__init__(Data(num_nodes=0), sampler, edge_label_index=pairs, **options)

"""Train the paper's network, or kbc's own, to label a data set's instances."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from kbcomplete.model.device import mixed_precision, seeded
from kbcomplete.model.paper import PaperLayers, PaperNetwork
from kbcomplete.model.scorer import FactScorer
from kbcomplete.reproduce.mining_paper.dataset import DEV, TEST, TRAIN
from kbcomplete.reproduce.mining_paper.inputs import Inputs, Instances
from kbcomplete.reproduce.mining_paper.scores import micro_scores
from kbcomplete.training.classifier import Schedule, fit
from kbcomplete.training.graph_model.trainer import architecture_for
from kbcomplete.util.arrays import Indices

SCHEDULE = Schedule(epochs=8, rate=4e-3)
THINNED_SCHEDULE = Schedule(epochs=6, rate=4e-3, weight_decay=0.5)
_BATCH = 512


def network_labels(
    inputs: Inputs,
    parts: dict[str, Indices],
    layers: PaperLayers | None,
    schedule: Schedule,
    seed: int,
    checkpoints: Path,
) -> dict[str, Indices]:
    """Train a network, and return the labels that it predicts for dev and test.

    The network is the paper's, with `layers`, or kbc's default architecture if that is None.
    """
    rows, shared = parts[TRAIN], inputs.model_inputs
    device = shared.device
    training = inputs.batches(rows, int(np.clip(len(rows) // 200, 32, _BATCH)))
    scored = {part: inputs.batches(parts[part], _BATCH // 2) for part in (DEV, TEST)}
    with seeded(seed, device):
        network = (
            PaperNetwork(shared.embedder.size, 1, layers, shared.relations)
            if layers
            else FactScorer(architecture_for(shared), shared.relations)
        ).to(device)

        @torch.no_grad()
        def labels_of(part: str) -> Indices:
            with mixed_precision(device):
                labels = [_logits(network, batch).argmax(1) for batch in scored[part]]
            return torch.cat(labels).cpu().numpy()

        def loss(batch: Instances) -> Tensor:
            return nn.functional.cross_entropy(_logits(network, batch), batch.labels)

        truth = torch.cat([batch.labels for batch in scored[DEV]]).cpu().numpy()
        fit(
            network,
            training,
            loss,
            lambda: micro_scores(labels_of(DEV), truth)[2],
            schedule,
            checkpoints,
        )
    return {
        part: labels_of(part)[np.argsort(np.concatenate([batch.rows for batch in batches]))]
        for part, batches in scored.items()
    }


def _logits(network: nn.Module, batch: Instances) -> Tensor:
    """Return the logits, [instances, labels], with the label None in column 0.

    A label has no direction, so kbc's scores for the two directions are added.
    """
    if isinstance(network, PaperNetwork):
        return network.forward(batch.pairs, batch.turned[None])[0]
    linked, relations = network(batch.pairs)
    related = linked[:, None] + relations.logsumexp(0).log_softmax(1)
    return nn.functional.pad(related, (1, 0))

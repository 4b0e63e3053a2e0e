"""One step of scoring or of training, on a device."""

import torch
from torch.optim import Optimizer

from kbcomplete.model.batch import Labelled, PairBatch
from kbcomplete.model.device import mixed_precision
from kbcomplete.model.loss import Scores, loss
from kbcomplete.model.muon import Muon
from kbcomplete.model.scorer import FactScorer

LEARNING_RATE, WEIGHT_DECAY = 4e-3, 0.5
#: A step of Muon costs as much as 400 pairs do, so it pays on large batches alone.
_MUON_FROM = 1000


@torch.no_grad()
def score(model: FactScorer, batch: PairBatch, device: torch.device) -> Scores:
    with mixed_precision(device):
        scores: Scores = model(batch.to(device))
    return scores


def new_optimisers(model: FactScorer, batch_size: int) -> list[Optimizer]:
    """Muon for the head's hidden layers, and AdamW for the rest."""
    layers = [layer for layer in model.head.modules() if isinstance(layer, torch.nn.Linear)]
    hidden = [layer.weight for layer in layers[:-1] if batch_size >= _MUON_FROM]
    rest = [weight for weight in model.parameters() if all(weight is not one for one in hidden)]
    adam = torch.optim.AdamW(rest, LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True)
    return [adam, Muon(hidden, LEARNING_RATE, WEIGHT_DECAY)] if hidden else [adam]


def training_step(
    model: FactScorer, optimisers: list[Optimizer], labelled: Labelled, device: torch.device
) -> None:
    batch, targets = labelled
    with mixed_precision(device):
        scores = model(batch.to(device))
    model.zero_grad()
    (loss(scores, targets.to(device)) / len(scores.linked)).backward()
    for optimiser in optimisers:
        optimiser.step()

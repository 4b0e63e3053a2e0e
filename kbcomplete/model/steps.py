"""One step of scoring or of training, on a device."""

import torch

from kbcomplete.model.batch import Labelled, PairBatch
from kbcomplete.model.device import mixed_precision
from kbcomplete.model.loss import Scores, loss
from kbcomplete.model.scorer import FactScorer

LEARNING_RATE, WEIGHT_DECAY = 4e-3, 0.5


@torch.no_grad()
def score(model: FactScorer, batch: PairBatch, device: torch.device) -> Scores:
    with mixed_precision(device):
        scores: Scores = model(batch.to(device))
    return scores


def new_optimiser(model: FactScorer) -> torch.optim.AdamW:
    return torch.optim.AdamW(
        model.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True
    )


def training_step(
    model: FactScorer, optimiser: torch.optim.Optimizer, labelled: Labelled, device: torch.device
) -> None:
    batch, targets = labelled
    with mixed_precision(device):
        scores = model(batch.to(device))
    optimiser.zero_grad()
    (loss(scores, targets.to(device)) / len(scores.linked)).backward()
    optimiser.step()

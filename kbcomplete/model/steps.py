"""One step of scoring or of training, on a device."""

import torch

from kbcomplete.model.batch import Labelled, PairBatch
from kbcomplete.model.device import mixed_precision
from kbcomplete.model.scorer import FactScorer, Scores

LEARNING_RATE = 2e-3


@torch.no_grad()
def score(model: FactScorer, batch: PairBatch, device: torch.device) -> Scores:
    with mixed_precision(device):
        scores: Scores = model(batch.to(device))
    return scores


def new_optimiser(model: FactScorer) -> torch.optim.AdamW:
    return torch.optim.AdamW(model.parameters(), LEARNING_RATE, weight_decay=0.5, fused=True)


def training_step(
    model: FactScorer, optimiser: torch.optim.Optimizer, labelled: Labelled, device: torch.device
) -> None:
    batch, targets = labelled
    with mixed_precision(device):
        scores = model(batch.to(device))
    optimiser.zero_grad()
    (model.loss(scores, targets.to(device)) / len(scores.linked)).backward()
    optimiser.step()

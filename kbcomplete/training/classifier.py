"""Trains a classifier on fixed batches, and keeps the epoch that is best on a dev set."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import torch
from torch import Tensor, nn

from kbcomplete.model.device import mixed_precision
from kbcomplete.training.loop import Task, train

_WARM_UP_SHARE = 0.06

Batch = TypeVar("Batch")


class Schedule(NamedTuple):
    """Configures AdamW, whose learning rate warms up towards `rate` and then falls linearly."""

    epochs: int
    rate: float
    weight_decay: float = 0.01
    #: Training stops after this many epochs without a better dev score.
    patience: int = 3


def fit(
    network: nn.Module,
    batches: Sequence[Batch],
    loss_of: Callable[[Batch], Tensor],
    dev_score: Callable[[], float],
    schedule: Schedule,
    checkpoints: Path,
) -> None:
    """Train on the batches, shuffled each epoch, and keep the epoch with the best dev score."""
    weights = [one for one in network.parameters() if one.requires_grad]
    steps = schedule.epochs * len(batches)

    def compute_gradients(batch: Batch) -> None:
        network.zero_grad()
        with mixed_precision(weights[0].device):
            loss = loss_of(batch)
        loss.backward()
        nn.utils.clip_grad_norm_(weights, 1.0, foreach=True)

    def learning_rate(step: float) -> float:
        return schedule.rate * min((step + 1) / (_WARM_UP_SHARE * steps), 1 - step / steps)

    adam = torch.optim.AdamW(weights, schedule.rate, weight_decay=schedule.weight_decay, fused=True)
    task = Task(
        network,
        [adam],
        most_epochs=schedule.epochs,
        batches=lambda _: [batches[index] for index in torch.randperm(len(batches)).tolist()],
        steps_per_epoch=len(batches),
        compute_gradients=compute_gradients,
        learning_rate=learning_rate,
        validation_loss=lambda _: -dev_score(),
        describe=lambda loss: f"{-loss:.2f} on dev",
        patience=schedule.patience,
    )
    train(task, checkpoints)

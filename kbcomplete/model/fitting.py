"""Training a classifier on fixed batches, and keeping the epoch that is best on a dev set."""

import copy
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import torch
from torch import Tensor, nn

from kbcomplete.errors import ModelError
from kbcomplete.model.device import mixed_precision
from kbcomplete.progress import log, progress_bar

_WARM_UP_SHARE = 0.06

Batch = TypeVar("Batch")


class Schedule(NamedTuple):
    """AdamW, whose rate rises to `rate` and then falls in a line."""

    epochs: int
    rate: float
    weight_decay: float = 0.01
    #: It stops after this many epochs without gain.
    patience: int = 3


def fit(
    network: nn.Module,
    batches: Sequence[Batch],
    loss_of: Callable[[Batch], Tensor],
    dev_score: Callable[[], float] | None,
    schedule: Schedule,
) -> None:
    """Leaves `network` in evaluation mode. Without `dev_score` it keeps the last epoch."""
    weights = [one for one in network.parameters() if one.requires_grad]
    optimiser = torch.optim.AdamW(
        weights, schedule.rate, weight_decay=schedule.weight_decay, fused=True
    )
    steps = schedule.epochs * len(batches)
    rates = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (_WARM_UP_SHARE * steps), 1 - step / steps)
    )
    scores: list[float] = []
    for epoch in range(1, schedule.epochs + 1):
        network.train()
        with progress_bar(f"Epoch {epoch}", len(batches), " batches") as bar:
            for place in torch.randperm(len(batches)).tolist():
                optimiser.zero_grad()
                with mixed_precision(weights[0].device):
                    loss = loss_of(batches[place])
                loss.backward()
                nn.utils.clip_grad_norm_(weights, 1.0, foreach=True)
                optimiser.step()
                rates.step()
                bar.update()
        if not loss.isfinite():
            raise ModelError("Training diverged. Try another --seed, or --device cpu.")
        network.eval()
        if dev_score is None:
            continue
        scores.append(dev_score())
        log.info("Epoch %d of at most %d: %.2f on dev.", epoch, schedule.epochs, scores[-1])
        since_best = epoch - 1 - scores.index(max(scores))
        if not since_best:
            best = copy.deepcopy(network.state_dict())
        elif since_best >= schedule.patience:
            break
    if scores:
        network.load_state_dict(best)

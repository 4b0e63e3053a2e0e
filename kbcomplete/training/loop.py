"""Runs the training loop of every network: the graph model, the readers and the papers' models."""

import copy
import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Generic, TypeVar

import torch
from torch import nn

from kbcomplete.errors import ModelError
from kbcomplete.training.checkpoint import TrainingState, learned_tensors
from kbcomplete.util.progress import log, progress_bar

#: A long epoch is also saved this often, so that an interruption loses no more work than this.
SECONDS_BETWEEN_CHECKPOINTS = 180.0

Network = TypeVar("Network", bound=nn.Module)
Batch = TypeVar("Batch")


@dataclass(frozen=True)
class Task(Generic[Network, Batch]):
    """Describes one training run to `train`: the network, its batches and its schedule."""

    network: Network
    optimisers: Sequence[torch.optim.Optimizer]
    most_epochs: int
    #: Returns the batches of an epoch, counted from 0. If it draws from torch's generator, it must
    #: do so when it is called and not lazily, so that a resumed epoch gets the same batches.
    batches: Callable[[int], Iterable[Batch]]
    steps_per_epoch: float
    #: Sets the network's gradients for one batch.
    compute_gradients: Callable[[Batch], None]
    #: Returns the learning rate of a step, counted from 0.
    learning_rate: Callable[[float], float]
    #: Returns the loss on held-out examples. A score where higher is better must be negated.
    validation_loss: Callable[[Network], float]
    #: Formats a validation loss for the log.
    describe: Callable[[float], str]
    #: Training stops after `patience` epochs that lower the best loss by no more than the share
    #: `least_gain`.
    patience: int
    least_gain: float = 0.0
    #: If given, a moving average of the weights is validated and kept. After each step, average +=
    #: averaging(step) * (weights - average).
    averaging: Callable[[float], float] | None = None


def train(task: Task[Network, Batch], checkpoints: Path) -> list[float]:
    """Train until validation stops improving, and return the validation loss of each epoch.

    The network is left in evaluation mode with the best epoch's weights. A training that was
    interrupted goes on from its state in the folder `checkpoints`, and ends as it would have.
    """
    network, file = task.network, checkpoints / "state.safetensors"
    device = next(network.parameters()).device
    # Moving the copy lays an LSTM's weights out as cuDNN wants them.
    validated = copy.deepcopy(network).to(device) if task.averaging else network
    state = TrainingState(network, validated, task.optimisers, device)
    if state.restore(file):
        within = f" and {state.steps_done:,} steps" if state.steps_done else ""
        log.info("Resuming training after epoch %d%s.", len(state.losses), within)
    while len(state.losses) < task.most_epochs and not has_stalled(state.losses, task):
        _run_epoch(task, state, file)
        latest = task.validation_loss(validated.eval())
        weights = learned_tensors(validated)
        if not (math.isfinite(latest) and all(one.isfinite().all() for one in weights.values())):
            raise ModelError("Training diverged. Try another --seed, or --device cpu.")
        if latest < min(state.losses, default=math.inf):
            state.best = {name: tensor.clone() for name, tensor in weights.items()}
        state.finish_epoch(latest)
        state.save(file)
        log.info(
            "Epoch %d of at most %d: %s.",
            len(state.losses),
            task.most_epochs,
            task.describe(latest),
        )
    network.load_state_dict(state.best, strict=False)
    network.eval()
    return state.losses


def has_stalled(losses: Sequence[float], task: Task[Network, Batch]) -> bool:
    """Say whether the last `patience` epochs were no better than the best one before them."""
    earlier, recent = losses[: -task.patience], losses[-task.patience :]
    return bool(earlier) and min(recent) >= min(earlier) - task.least_gain * abs(min(earlier))


def _run_epoch(task: Task[Network, Batch], state: TrainingState, file: Path) -> None:
    """Run the remaining steps of the current epoch, and save the state to `file` at intervals."""
    epoch, last_saved = len(state.losses), time.monotonic()
    with state.random_numbers_of_epoch_start():
        batches = task.batches(epoch)
    averages = list(zip(state.validated.parameters(), task.network.parameters(), strict=True))
    task.network.train()
    with progress_bar(f"Epoch {epoch + 1}", task.steps_per_epoch, " steps") as bar:
        bar.update(state.steps_done)
        for batch in islice(batches, state.steps_done, None):
            step = epoch * task.steps_per_epoch + state.steps_done
            task.compute_gradients(batch)
            for optimiser in task.optimisers:
                optimiser.param_groups[0]["lr"] = task.learning_rate(step)
                optimiser.step()
            if task.averaging:
                for average, weight in averages:
                    average.detach().lerp_(weight.detach(), task.averaging(step))
            state.steps_done += 1
            bar.update()
            if time.monotonic() - last_saved > SECONDS_BETWEEN_CHECKPOINTS:
                state.save(file)
                last_saved = time.monotonic()

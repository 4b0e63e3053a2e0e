"""Runs a stored graph model on the batches that were recorded with it."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial

import torch

from kbcomplete.model.batch import Labelled
from kbcomplete.model.device import mixed_precision, synchronise
from kbcomplete.model.loss import loss
from kbcomplete.model.steps import MUON_FROM, compute_gradients, new_optimisers, score
from kbcomplete.training.graph_model.recorded_batches import recorded_batches
from kbcomplete.training.graph_model.stored import StoredModel


def confidences_and_gradients(
    stored: StoredModel, device: torch.device, *, exact: bool
) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the recorded batches' confidences and summed gradients, as two flat CPU tensors.

    With `exact` they are computed in float32.
    """
    network = stored.network(device)
    for layer in network.modules():
        if isinstance(layer, torch.nn.LSTM):
            # cuDNN gives gradients only in training mode. The LSTM has no dropout to turn on.
            layer.train()
    confidences = []
    for batch, targets in recorded_batches(stored.folder, device):
        with nullcontext() if exact else mixed_precision(device):
            scores = network(batch.to(device))
        loss(scores, targets.to(device), network.relations).backward()
        confidences.append(scores.confidence().detach().flatten())
    gradients = [
        weight.grad.flatten() for weight in network.parameters() if weight.grad is not None
    ]
    return torch.cat(confidences).cpu(), torch.cat(gradients).cpu()


def pairs_per_second(stored: StoredModel, device: torch.device, seconds: float) -> tuple[int, int]:
    """Measure the speed of scoring and then of training, each for at least `seconds`."""
    network, batches = stored.network(device), recorded_batches(stored.folder, device)
    pairs = sum(batch.ends.shape[1] for batch, _ in batches)

    def one_pass(work: Callable[[Labelled], object]) -> float:
        start = time.perf_counter()
        for labelled in batches:
            work(labelled)
        synchronise(device)
        return time.perf_counter() - start

    def rate(work: Callable[[Labelled], object]) -> int:
        one_pass(work)  # The first pass warms the kernels up, and is not counted.
        passes = [one_pass(work)]
        while sum(passes) < seconds:
            passes.append(one_pass(work))
        return round(pairs * len(passes) / sum(passes))

    scoring = rate(lambda labelled: score(network, labelled[0], device).confidence().cpu())
    network.train()

    def training_step(optimisers: list[torch.optim.Optimizer], labelled: Labelled) -> None:
        compute_gradients(network, labelled, device)
        for optimiser in optimisers:
            optimiser.step()

    # A larger graph trains with Muon too, so that gets one step, whatever these batches' size.
    training_step(new_optimisers(network, MUON_FROM), batches[0])
    optimisers = new_optimisers(network, batches[0][0].ends.shape[1])
    return scoring, rate(partial(training_step, optimisers))

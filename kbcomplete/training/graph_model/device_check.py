"""Checks a device's scores and gradients against the CPU's, and times both."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import torch

from kbcomplete.errors import ModelError
from kbcomplete.model.batch import Labelled
from kbcomplete.model.device import has_bfloat16, mixed_precision, use_device
from kbcomplete.model.loss import loss
from kbcomplete.model.steps import compute_gradients, new_optimisers, score
from kbcomplete.training.graph_model.recorded_batches import recorded_batches
from kbcomplete.training.graph_model.stored import StoredModel, stored_models
from kbcomplete.util.folders import StrPath, home_folder

#: A device passes if no confidence differs by more than the first, and the cosine between the
#: gradients is at least the second.
CONFIDENCE_TOLERANCE, GRADIENT_TOLERANCE = 0.03, 0.99


@dataclass(frozen=True)
class DeviceReport:
    """Says how closely one device agrees with float32 on the CPU, and how fast it is."""

    device: str
    precision: str
    #: The largest difference in a confidence, and the cosine between the two gradients.
    largest_difference: float
    gradient_cosine: float
    passed: bool
    scored_pairs_a_second: int
    trained_pairs_a_second: int


def check_device(
    model: StrPath | None = None,
    *,
    device: str = "auto",
    home: StrPath | None = None,
    seconds: float = 3.0,
) -> list[DeviceReport]:
    """Run the batches recorded in a model's folder on the CPU and on `device`.

    `model` defaults to the newest in `home`. Needs neither Neo4j nor a network.
    """
    cpu, chosen = torch.device("cpu"), use_device(device)
    stored = StoredModel.open(Path(model)) if model else _newest_model(home_folder(home))
    confidences, gradients = _confidences_and_gradients(stored, cpu, exact=True)
    reports = []
    for its_device in dict.fromkeys([cpu, chosen]):
        its_confidences, its_gradients = _confidences_and_gradients(stored, its_device, exact=False)
        difference = float((its_confidences - confidences).abs().max())
        cosine = float(torch.cosine_similarity(its_gradients.double(), gradients.double(), dim=0))
        reports.append(
            DeviceReport(
                torch.cuda.get_device_name(its_device) if its_device.type == "cuda" else "cpu",
                "bfloat16" if has_bfloat16(its_device) else "float32",
                difference,
                cosine,
                difference <= CONFIDENCE_TOLERANCE and cosine >= GRADIENT_TOLERANCE,
                *_pairs_per_second(stored, its_device, seconds),
            )
        )
    return reports


def _newest_model(home: Path) -> StoredModel:
    models = list(stored_models(home))
    if not models:
        raise ModelError(
            f"There is no model in {home}. `kbc train`, `kbc mine` and `kbc demo` each leave "
            "one; name its folder if it is elsewhere."
        )
    return max(models, key=lambda model: model.folder.stat().st_mtime)


def _confidences_and_gradients(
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


def _pairs_per_second(stored: StoredModel, device: torch.device, seconds: float) -> tuple[int, int]:
    """Measure the speed of scoring and then of training, each for at least `seconds`."""
    network, batches = stored.network(device), recorded_batches(stored.folder, device)
    pairs = sum(batch.ends.shape[1] for batch, _ in batches)

    def one_pass(work: Callable[[Labelled], object]) -> float:
        start = time.perf_counter()
        for labelled in batches:
            work(labelled)
        if device.type == "cuda":
            torch.cuda.synchronize(device)
        return time.perf_counter() - start

    def rate(work: Callable[[Labelled], object]) -> int:
        one_pass(work)  # The first pass warms the kernels up, and is not counted.
        passes = [one_pass(work)]
        while sum(passes) < seconds:
            passes.append(one_pass(work))
        return round(pairs * len(passes) / sum(passes))

    scoring = rate(lambda labelled: score(network, labelled[0], device).confidence().cpu())
    optimisers = new_optimisers(network.train(), batches[0][0].ends.shape[1])

    def training_step(labelled: Labelled) -> None:
        compute_gradients(network, labelled, device)
        for optimiser in optimisers:
            optimiser.step()

    return scoring, rate(training_step)

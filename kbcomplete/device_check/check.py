"""Compares each device's results with the CPU's, and times the graph model on both."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import torch

from kbcomplete.device_check.graph_model import confidences_and_gradients, pairs_per_second
from kbcomplete.device_check.text_models import TEXT_MODELS
from kbcomplete.device_check.untrained import write_untrained_models
from kbcomplete.errors import ModelError
from kbcomplete.model.device import CPU, first_line, has_bfloat16, use_device
from kbcomplete.training.graph_model.recorded_batches import BATCHES_FILE
from kbcomplete.training.graph_model.stored import StoredModel, stored_models
from kbcomplete.util.folders import StrPath, home_folder

#: To pass, no confidence may differ by more than the first, and no cosine be below the second.
CONFIDENCE_TOLERANCE, LEAST_COSINE = 0.03, 0.99


@dataclass(frozen=True)
class DeviceReport:
    """Says how closely one device agrees with the CPU, and how fast the graph model is on it."""

    device: str
    precision: str
    #: The largest difference in a confidence, and the cosine between the two gradients.
    largest_difference: float
    gradient_cosine: float
    passed: bool
    scored_pairs_a_second: int
    trained_pairs_a_second: int
    #: The lowest cosines with the CPU's vectors, hidden states and gradients. The CPU has none.
    encoder_cosine: float | None = None
    judge_cosine: float | None = None
    reader_cosine: float | None = None


def check_device(
    model: StrPath | None = None,
    *,
    device: str = "auto",
    home: StrPath | None = None,
    seconds: float = 3.0,
) -> list[DeviceReport]:
    """Run a graph model, and small text models of every kind, on the CPU and on `device`.

    `model` is a folder, by default the newest in `home`. Needs neither Neo4j nor a network.
    """
    chosen = use_device(device)
    stored = StoredModel.open(Path(model)) if model else _newest_model(home_folder(home))
    confidences, gradients = confidences_and_gradients(stored, CPU, exact=True)
    reports = []
    for one in dict.fromkeys([CPU, chosen]):
        with _running("graph model", one):
            its_confidences, its_gradients = confidences_and_gradients(stored, one, exact=False)
            rates = pairs_per_second(stored, one, seconds)
        difference = float((its_confidences - confidences).abs().max())
        cosine = _lowest_cosine([its_gradients], [gradients])
        others = [] if one == CPU else text_model_cosines(one)
        reports.append(
            DeviceReport(
                torch.cuda.get_device_name(one) if one.type == "cuda" else one.type,
                "bfloat16" if has_bfloat16(one) else "float32",
                difference,
                cosine,
                difference <= CONFIDENCE_TOLERANCE
                and all(each >= LEAST_COSINE for each in (cosine, *others)),
                *rates,
                *others,
            )
        )
    return reports


def text_model_cosines(device: torch.device) -> list[float]:
    """Return how closely the encoders, the judge and the readers agree with the CPU."""
    cosines = []
    with tempfile.TemporaryDirectory() as scratch:
        write_untrained_models(folder := Path(scratch))
        for name, run in TEXT_MODELS.items():
            expected = list(run(folder, CPU))
            with _running(name, device):
                cosines.append(_lowest_cosine(list(run(folder, device)), expected))
    return cosines


@contextmanager
def _running(name: str, device: torch.device) -> Iterator[None]:
    """Report an operator that the device lacks, or any other failure of torch, as the finding."""
    try:
        yield
    except (RuntimeError, TypeError) as error:
        raise ModelError(f"The {name} fails on {device}: {first_line(error)}") from error


def _lowest_cosine(found: list[torch.Tensor], expected: list[torch.Tensor]) -> float:
    cosines = [
        torch.cosine_similarity(one.cpu().double(), other.double(), dim=-1).min()
        for one, other in zip(found, expected, strict=True)
    ]
    return float(torch.stack(cosines).min())


def _newest_model(home: Path) -> StoredModel:
    models = [one for one in stored_models(home) if (one.folder / BATCHES_FILE).exists()]
    if not models:
        raise ModelError(
            f"There is no model in {home}. `kbc train`, `kbc mine` and `kbc demo` each leave "
            "one; name its folder if it is elsewhere."
        )
    return max(models, key=lambda model: model.folder.stat().st_mtime)

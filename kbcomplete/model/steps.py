"""Runs one step of scoring or training on a device, in parts if the batch exceeds its memory."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import TypeVar

import torch
from torch.optim import Optimizer

from kbcomplete.model.batch import Labelled, PairBatch
from kbcomplete.model.device import in_parts_that_fit, mixed_precision, needing_memory
from kbcomplete.model.loss import Scores, loss
from kbcomplete.model.muon import Muon
from kbcomplete.model.scorer import FactScorer

LEARNING_RATE, WEIGHT_DECAY = 4e-3, 0.5
#: Muon is used from this batch size on, as its step costs as much as hundreds of pairs do.
MUON_FROM = 1000
#: It takes the layers with at least this many inputs and outputs.
_NARROWEST_HIDDEN = 48
#: A part of at most this many pairs is not halved again when it runs out of memory.
_FEWEST_PAIRS = 16

Result = TypeVar("Result")


@torch.no_grad()
def score(
    model: FactScorer, batch: PairBatch, device: torch.device, *, exact: bool = False
) -> Scores:
    """Score a batch. With `exact` it is done in float32, so its size does not move the result."""

    def scored(spans: list[slice]) -> Scores:
        with nullcontext() if exact else mixed_precision(device):
            linked, relations = zip(
                *(model(batch.part(span).to(device)) for span in spans), strict=True
            )
        return Scores(torch.cat(linked), torch.cat(relations, dim=1))

    return _within_memory(scored, batch.ends.shape[1], device)


def new_optimisers(model: FactScorer, batch_size: int) -> list[Optimizer]:
    """Return AdamW and, for large batches, also Muon, which takes the head's hidden layers."""
    layers = [layer for layer in model.head.modules() if isinstance(layer, torch.nn.Linear)]
    wide = [layer.weight for layer in layers[:-1] if min(layer.weight.shape) >= _NARROWEST_HIDDEN]
    hidden = wide if batch_size >= MUON_FROM else []
    rest = [weight for weight in model.parameters() if all(weight is not one for one in hidden)]
    adam = torch.optim.AdamW(rest, LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True)
    return [adam, Muon(hidden, LEARNING_RATE, WEIGHT_DECAY)] if hidden else [adam]


def compute_gradients(model: FactScorer, labelled: Labelled, device: torch.device) -> None:
    """Set the model's gradients to those of its mean loss on one batch."""
    batch, targets = labelled
    pairs = batch.ends.shape[1]

    def accumulate(spans: list[slice]) -> None:
        model.zero_grad()
        for span in spans:
            with mixed_precision(device):
                scores = model(batch.part(span).to(device))
            (loss(scores, targets.part(span).to(device), model.relations) / pairs).backward()

    _within_memory(accumulate, pairs, device)


def _within_memory(
    work: Callable[[list[slice]], Result], pairs: int, device: torch.device
) -> Result:
    with needing_memory(device, "lower --neighbours"):
        return in_parts_that_fit(work, pairs, _FEWEST_PAIRS)

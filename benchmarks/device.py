"""Compare training and scoring on a GPU with the CPU, and with the plain baseline on that GPU.

    python benchmarks/device.py MODEL_FOLDER [DEVICE]

It runs on the batches recorded in the model's folder, so it needs no Neo4j and no network.
"""

import sys
import time
from pathlib import Path

import plain
import torch

import kbcomplete
from kbcomplete.model.device import synchronise, use_device
from kbcomplete.training.graph_model.recorded_batches import recorded_batches

#: The tokens in two captions of ActivityNet, on average.
WINDOW = 30


def as_instances(batch):
    """Make the baseline's input for a batch's pairs: their messages' neighbours and a window.

    A recorded batch holds no text and names no neighbours, so both are drawn from its vectors.
    """
    pairs, rows = batch.ends.shape[1], len(batch.vectors)
    tokens, positions = torch.randint(rows, (pairs, WINDOW)), torch.randint(WINDOW, (pairs, 2))
    neighbours = torch.randint(rows, batch.message_target.shape)
    return tokens, positions, neighbours, batch.message_types[0], batch.message_target


def baseline_rate(folder, device, training):
    """Return the pairs per second that the plain baseline scores, or trains on, on `device`."""
    batches = [batch for batch, _ in recorded_batches(folder, device)]
    prepared = [(batch.vectors, *as_instances(batch)) for batch in batches]
    model = plain.PaperModel(batches[0].vectors.shape[1]).to(device)
    optimiser = torch.optim.Adam(model.parameters()) if training else None

    def one_pass():
        for inputs in prepared:
            plain.step(model, optimiser, [tensor.to(device) for tensor in inputs])
        synchronise(device)
        return sum(batch.ends.shape[1] for batch in batches)

    one_pass()
    start, pairs = time.perf_counter(), 0
    while time.perf_counter() - start < 3:
        pairs += one_pass()
    return round(pairs / (time.perf_counter() - start))


def main(folder, device="auto"):
    print("| model | device | scored a second | trained a second | largest difference |")
    print("|---" * 5 + "|")
    for one in kbcomplete.check_device(folder, device=device):
        rates = f"{one.scored_pairs_a_second:,} | {one.trained_pairs_a_second:,}"
        print(f"| kbc, {one.precision} | {one.device} | {rates} | {one.largest_difference:.3f} |")
    chosen = use_device(device)
    rates = " | ".join(f"{baseline_rate(Path(folder), chosen, mode):,}" for mode in (False, True))
    print(f"| plain, float32 | {chosen} | {rates} | |")


if __name__ == "__main__":
    main(*sys.argv[1:])

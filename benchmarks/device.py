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


def as_instances(batch):
    """Convert a batch to the baseline's input, copying a window and neighbours for each pair."""
    row, start = batch.spans[(batch.end_spans - 1).clamp(min=0), :2].unbind(2)
    edges, owners = plain.each_ends_edges(batch.ends.T.flatten(), batch.edge_index[1])
    neighbours = batch.nodes[batch.edge_index[0, edges]]
    return batch.tokens[row[0]], start.T, neighbours, batch.edge_type[edges], owners


def baseline_rate(folder, device, training):
    """Return the pairs per second that the plain baseline scores, or trains on, on `device`."""
    batches = [batch for batch, _ in recorded_batches(folder, device) if len(batch.spans)]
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

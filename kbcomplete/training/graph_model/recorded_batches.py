"""Records batches in a file, so that the network can be run with no server and no corpus."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from kbcomplete.errors import ModelError
from kbcomplete.model.batch import Labelled, PairBatch, Targets, empty_fields
from kbcomplete.training.tensor_files import read_tensors, section, write_tensors

BATCHES_FILE = "batches.safetensors"
#: Model format 2 stores these two fields of a `PairBatch` under other names.
_STORED_NAMES = {"similarity": "nearness", "name_features": "wording"}


def record_batches(folder: Path, batches: Sequence[Labelled]) -> None:
    """Write the batches into a model's folder, with only the vectors that they use."""
    used = torch.cat(
        [rows.flatten() for batch, _ in batches for rows in (batch.nodes, batch.tokens)]
    )
    used = used.unique()
    table = max((batch.vectors for batch, _ in batches), key=len)
    tensors, lists = {"vectors": table.cpu()[used].half()}, []
    for number, (batch, targets) in enumerate(batches):
        nodes, tokens = (torch.searchsorted(used, rows) for rows in (batch.nodes, batch.tokens))
        fields = dict(vars(replace(batch, nodes=nodes, tokens=tokens)))
        del fields["vectors"]
        lists.append({name: fields.pop(name) for name in ("nodes_by_hop", "edges_by_hop")})
        tensors |= {
            f"{number}/batch/{_STORED_NAMES.get(name, name)}": value
            for name, value in fields.items()
        }
        tensors |= {f"{number}/targets/{name}": value for name, value in vars(targets).items()}
    write_tensors(folder / BATCHES_FILE, tensors, lists)


def recorded_batches(folder: Path, device: torch.device) -> list[Labelled]:
    """Read a model's batches. As in training, only their vectors are put on `device`."""
    if not (folder / BATCHES_FILE).exists():
        raise ModelError(
            f"The model in {folder} has no batches to run. Use one that was trained here."
        )
    tensors, lists = read_tensors(folder / BATCHES_FILE)
    vectors = tensors["vectors"].float().to(device)
    batches = []
    for number, by_hop in enumerate(lists):
        fields = section(tensors, f"{number}/batch")
        fields |= {name: fields.pop(stored) for name, stored in _STORED_NAMES.items()}
        fields = empty_fields(0) | fields | by_hop  # Release 0.1.0 recorded no messages.
        targets = Targets(**section(tensors, f"{number}/targets"))
        batches.append((PairBatch(vectors=vectors, **fields), targets))
    return batches

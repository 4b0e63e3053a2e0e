"""Reads and writes safetensors files, which, unlike pickles, cannot run code when loaded."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from kbcomplete.errors import ModelError
from kbcomplete.training.store import damaged
from kbcomplete.util.files import replacing


def write_tensors(path: Path, tensors: Mapping[str, torch.Tensor], about: object = None) -> None:
    """Write the tensors, with `about` as JSON metadata. The file appears whole or not at all."""
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    with replacing(path) as draft:
        try:
            save_file(plain, draft, {"about": json.dumps(about)})
        except SafetensorError as error:
            # safetensors reports a full disk with this class too.
            raise ModelError(f"Cannot write {path}: {error}") from error


def read_tensors(path: Path) -> tuple[dict[str, torch.Tensor], Any]:
    """Return a file's tensors, on the CPU, and the `about` that was written with them."""
    try:
        with safe_open(path, "pt") as file:
            # Cloning releases the memory-mapped file, which Windows could not otherwise replace.
            tensors = {name: file.get_tensor(name).clone() for name in list(file.keys())}
            return tensors, json.loads(file.metadata()["about"])
    except (SafetensorError, OSError, ValueError, KeyError, TypeError) as error:
        raise damaged(path, error) from error


def section(tensors: Mapping[str, torch.Tensor], prefix: str) -> dict[str, Any]:
    """Return the tensors named `prefix/...`, keyed by the rest of their names."""
    return {
        name.removeprefix(f"{prefix}/"): tensor
        for name, tensor in tensors.items()
        if name.startswith(f"{prefix}/")
    }

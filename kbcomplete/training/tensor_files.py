"""Safetensors files, written whole or not at all. Nothing here can run code."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from kbcomplete.errors import ModelError
from kbcomplete.util.files import replacing


def write_tensors(path: Path, tensors: Mapping[str, torch.Tensor], about: object = None) -> None:
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    with replacing(path) as draft:
        try:
            save_file(plain, draft, {"about": json.dumps(about)})
        except SafetensorError as error:  # it has no other class for a full disk
            raise ModelError(f"Cannot write {path}: {error}") from error


def read_tensors(path: Path) -> tuple[dict[str, torch.Tensor], Any]:
    try:
        with safe_open(path, "pt") as file:
            # Copies let go of the file. Windows cannot replace one that is still memory-mapped.
            tensors = {name: file.get_tensor(name).clone() for name in list(file.keys())}
            return tensors, json.loads(file.metadata()["about"])
    except (SafetensorError, OSError, ValueError, KeyError, TypeError) as error:
        raise ModelError(f"{path} is missing or damaged ({error}).") from error


def section(tensors: Mapping[str, torch.Tensor], prefix: str) -> dict[str, Any]:
    """The tensors named `prefix/...`, by the rest of their names."""
    return {
        name.removeprefix(f"{prefix}/"): tensor
        for name, tensor in tensors.items()
        if name.startswith(f"{prefix}/")
    }

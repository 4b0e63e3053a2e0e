"""Chooses the device and the precision in which tensors are computed."""

import ctypes
import functools
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import torch

from kbcomplete.errors import ModelError
from kbcomplete.util.sequences import prefetch

_Batch = TypeVar("_Batch")

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def use_device(name: str) -> torch.device:
    """Return the named device, and prepare this process to run models.

    `auto` is the first CUDA GPU where there is one, and otherwise the CPU.
    """
    _tune_memory()
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    kind, _, number = name.partition(":")
    if name != "cpu" and (kind != "cuda" or not (number or "0").isdecimal()):
        raise ModelError(f"There is no device {name!r}. Choose auto, cpu, cuda or cuda:N.")
    if kind == "cuda" and int(number or 0) >= torch.cuda.device_count():
        raise ModelError(
            f"Cannot use {name}: PyTorch sees {torch.cuda.device_count()} GPUs here. "
            "Use --device cpu, or check the driver with nvidia-smi."
        )
    return torch.device(kind, int(number or 0)) if kind == "cuda" else torch.device("cpu")


@functools.cache
def _tune_memory() -> None:
    """Set how much memory oneDNN and glibc hold on to, for the rest of the process."""
    # oneDNN keeps a CPU kernel for each of the last 1,024 shapes. Our batches rarely repeat a
    # shape, so that costs 1.5 GB and saves no time.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
    os.environ.setdefault("LRU_CACHE_CAPACITY", "64")
    # glibc hands a step's tensors back to the kernel, and faulting them in again can double the
    # step's time.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 512 << 20)
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 32 << 20)


def has_bfloat16(device: torch.device) -> bool:
    """Say whether the hardware supports bfloat16. Emulating it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def mixed_precision(device: torch.device) -> torch.autocast:
    """Return a context that computes in bfloat16 where the device supports it."""
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed torch's random generators for the block, and restore their state afterwards."""
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.manual_seed(seed)
        yield


def prefetched(batches: Iterator[_Batch], device: torch.device) -> Iterator[_Batch]:
    """On a GPU, build the next batch while one is computed. A CPU has no core to spare for that."""
    return batches if device.type == "cpu" else prefetch(batches)


def out_of_memory(device: torch.device, remedy: str = "lower --neighbours") -> ModelError:
    """Return the error to raise when `device` has run out of memory."""
    return ModelError(f"{device} is out of memory. Free some, {remedy}, or use --device cpu.")

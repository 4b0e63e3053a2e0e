"""Chooses the device and the precision in which tensors are computed."""

import ctypes
import functools
import os
import platform
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import torch

from kbcomplete.errors import ModelError
from kbcomplete.util.progress import log
from kbcomplete.util.sequences import prefetch

_Batch = TypeVar("_Batch")
_Result = TypeVar("_Result")

CPU = torch.device("cpu")
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def use_device(name: str) -> torch.device:
    """Return the named device, and prepare this process to run models.

    `auto` is the first CUDA GPU that works, and otherwise the CPU.
    """
    _tune_process()
    if name == "auto":
        return _first_working_gpu() or CPU
    if not re.fullmatch(r"cpu|mps|cuda(:[1-9]?[0-9])?", name):
        raise ModelError(f"There is no device {name!r}. Choose auto, cpu, cuda, cuda:N or mps.")
    device = torch.device("cuda:0" if name == "cuda" else name)
    if device != CPU and (fault := _fault_of(device)):
        raise ModelError(f"Cannot use {name}: {fault} Use --device cpu, or check the driver.")
    return device


def _first_working_gpu() -> torch.device | None:
    for number in range(torch.cuda.device_count()):
        if not (fault := _fault_of(device := torch.device("cuda", number))):
            return device
        log.warning("Not using %s: %s", device, fault)
    return None


def _fault_of(device: torch.device) -> str | None:
    """Say why a GPU cannot compute, if it cannot.

    PyTorch also lists cards whose driver is too old, or that its build has no kernels for.
    """
    if (device.index or 0) >= (count := torch.get_device_module(device).device_count()):
        return f"PyTorch sees {count} GPUs of that kind here."
    try:
        with warnings.catch_warnings(action="ignore"):
            ones = torch.ones(8, 8, device=device)
            (ones @ ones).sum().item()
    except (RuntimeError, AssertionError) as error:
        return f"{first_line(error)}."
    return None


def first_line(error: Exception) -> str:
    """Return the cause of one of torch's errors, without the advice on debugging that follows."""
    return str(error).strip().partition("\n")[0].rstrip(".")


@functools.cache
def _tune_process() -> None:
    """Limit torch's threads, and the memory that oneDNN and glibc hold on to, from now on."""
    from joblib import cpu_count

    # PyTorch counts the host's cores, also where a container's quota allows fewer.
    if (allowed := cpu_count()) < torch.get_num_threads():
        torch.set_num_threads(allowed)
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
    return device == CPU and any(map(capabilities.get, ("avx512_bf16", "amx_bf16")))


def mixed_precision(device: torch.device) -> torch.autocast:
    """Return a context that computes in bfloat16 where the device supports it."""
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed torch's random generators for the block, and restore their state afterwards."""
    with torch.random.fork_rng([] if device == CPU else [device], device_type=device.type):
        torch.manual_seed(seed)
        yield


def prefetched(batches: Iterator[_Batch], device: torch.device) -> Iterator[_Batch]:
    """On a GPU, build the next batch while one is computed. A CPU has no core to spare for that."""
    return batches if device.type == "cpu" else prefetch(batches)


def synchronise(device: torch.device) -> None:
    """Wait until the device has done all that it was given."""
    if device != CPU:
        torch.accelerator.synchronize(device)


def has_room(device: torch.device, size: int) -> bool:
    """Say whether a GPU can take `size` more bytes. Any other device is assumed to."""
    if device.type != "cuda":
        return True
    torch.cuda.empty_cache()
    return torch.cuda.mem_get_info(device)[0] >= size


@contextmanager
def needing_memory(device: torch.device, remedy: str) -> Iterator[None]:
    """Turn running out of memory into an error that names the `remedy`."""
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise ModelError(
            f"{device} is out of memory. Free some, {remedy}, or use --device cpu."
        ) from error


def in_parts_that_fit(work: Callable[[list[slice]], _Result], count: int, fewest: int) -> _Result:
    """Call `work` with one slice of `count` items, and halve the slices whenever memory runs out.

    Slices of at most `fewest` items are not halved again.
    """
    size = count = max(count, 1)
    while True:
        try:
            return work([slice(start, start + size) for start in range(0, count, size)])
        except torch.OutOfMemoryError:
            if size <= fewest:
                raise
        size = -(-size // 2)

"""Cutting a sequence into batches, and making the next item while one is used."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, TypeVar, cast

if TYPE_CHECKING:
    from kbcomplete.arrays import Array

_Rows = TypeVar("_Rows", bound="Sequence[Any] | Array")
_Item = TypeVar("_Item")


def batches(rows: _Rows, size: int = 10_000) -> Iterator[_Rows]:
    return (cast(_Rows, rows[start : start + size]) for start in range(0, len(rows), size))


def ahead(items: Iterator[_Item]) -> Iterator[_Item]:
    """The same items, each made in another thread while the one before it is in use."""
    pool, end = ThreadPoolExecutor(1), object()
    try:
        coming = pool.submit(next, items, end)
        while (item := coming.result()) is not end:
            coming = pool.submit(next, items, end)
            yield cast(_Item, item)
    finally:
        pool.shutdown(wait=False)

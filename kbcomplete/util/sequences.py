"""Choosing from a sequence, cutting it into batches, and making an item while one is used."""

from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, TypeVar, cast

from kbcomplete.errors import InputError

if TYPE_CHECKING:
    from kbcomplete.util.arrays import Array

_Rows = TypeVar("_Rows", bound="Sequence[Any] | Array")
_Item = TypeVar("_Item")


def chosen_from(known: Collection[str], named: Sequence[str], kind: str) -> list[str]:
    """Those that are named, in the order of `known`. Naming none chooses all."""
    names = {name.lower() for name in ([named] if isinstance(named, str) else named)}
    if unknown := names.difference(known):
        raise InputError(f"There is no {kind} {min(unknown)!r}. Choose from {', '.join(known)}.")
    return [name for name in known if name in names or not names]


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

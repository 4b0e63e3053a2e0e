"""Select names from a list, split a sequence into batches, and prefetch from an iterator."""

from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, TypeVar, cast

from kbcomplete.errors import InputError

if TYPE_CHECKING:
    from kbcomplete.util.arrays import Array

_Rows = TypeVar("_Rows", bound="Sequence[Any] | Array")
_Item = TypeVar("_Item")


def select_names(known: Collection[str], named: Sequence[str], kind: str) -> list[str]:
    """Return the `named` members of `known` in the order of `known`, or all if none is named.

    The names may be in any case. `kind` says what they are, in the error for an unknown one.
    """
    names = {name.lower() for name in ([named] if isinstance(named, str) else named)}
    if unknown := names.difference(known):
        raise InputError(f"There is no {kind} {min(unknown)!r}. Choose from {', '.join(known)}.")
    return [name for name in known if name in names or not names]


def batches(rows: _Rows, size: int = 10_000) -> Iterator[_Rows]:
    return (cast(_Rows, rows[start : start + size]) for start in range(0, len(rows), size))


def prefetch(items: Iterator[_Item]) -> Iterator[_Item]:
    """Yield the items, computing the next one in a background thread while the last is in use."""
    pool, end = ThreadPoolExecutor(1), object()
    try:
        pending = pool.submit(next, items, end)
        while (item := pending.result()) is not end:
            pending = pool.submit(next, items, end)
            yield cast(_Item, item)
    finally:
        pool.shutdown(wait=False)

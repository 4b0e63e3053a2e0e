"""Cutting a sequence or an array into batches."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, cast

if TYPE_CHECKING:
    from kbcomplete.arrays import Array

_Rows = TypeVar("_Rows", bound="Sequence[Any] | Array")


def batches(rows: _Rows, size: int = 10_000) -> Iterator[_Rows]:
    return (cast(_Rows, rows[start : start + size]) for start in range(0, len(rows), size))

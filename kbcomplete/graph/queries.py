"""The queries in cypher/, and batches of their parameters."""

import functools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

_Row = TypeVar("_Row")

_PACKAGE = Path(__file__).parents[1]
# Inside the package in a wheel, beside it in a checkout.
FOLDER = _PACKAGE / "cypher" if (_PACKAGE / "cypher").is_dir() else _PACKAGE.parent / "cypher"


@functools.cache
def cypher(name: str) -> str:
    return (FOLDER / f"{name}.cypher").read_text(encoding="utf-8")


def batches(rows: Sequence[_Row], size: int = 10_000) -> Iterator[Sequence[_Row]]:
    return (rows[start : start + size] for start in range(0, len(rows), size))

"""The queries in cypher/, by name."""

import functools
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# Inside the package in a wheel, beside it in a checkout.
FOLDER = _PACKAGE / "cypher" if (_PACKAGE / "cypher").is_dir() else _PACKAGE.parent / "cypher"


@functools.cache
def query_text(name: str) -> str:
    return (FOLDER / f"{name}.cypher").read_text(encoding="utf-8")


def cypher(name: str) -> str:
    """Later servers default to a later language, which the queries are not tested in."""
    return f"CYPHER 5\n{query_text(name)}"

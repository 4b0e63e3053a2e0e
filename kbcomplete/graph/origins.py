"""Name the origin of a table's facts, so that a file or one of its sources can be unloaded."""

from collections.abc import Iterable
from urllib.parse import quote, unquote

#: A fact from a table has a dataset that begins so. The queries know this text too.
_OF_TABLE = "/d/file/"
#: It stands between the sources of a fact that has several.
SEPARATOR = " | "


def dataset_of(file: str, source: str) -> str:
    """Return the dataset of a row of `file` that names this `source`, which may be empty."""
    return _OF_TABLE + "/".join(quote(part, safe=" ") for part in (file, source) if part)


def source_of(dataset: str) -> str:
    """Return what a user calls a dataset: the row's source, or else its file, or else itself."""
    return unquote(dataset.rpartition("/")[2]) if dataset.startswith(_OF_TABLE) else dataset


def joined(texts: Iterable[str]) -> str:
    """Return the distinct texts as one cell."""
    return SEPARATOR.join(
        sorted({part for text in texts for part in text.split(SEPARATOR) if part})
    )

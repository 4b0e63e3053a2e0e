"""Escape text so that terminals do not obey it and spreadsheets do not run it as a formula."""

import csv
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, TextIO

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_FORMULA_STARTS = ("=", "+", "-", "@")


def as_row(record: Any) -> dict[str, Any]:
    """Return a dataclass's fields by name, without copying their values."""
    return {field.name: getattr(record, field.name) for field in fields(record)}


def printable(text: str) -> str:
    """Escape control characters other than the newline, and those that set the text direction."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def file_name(path: str | os.PathLike[str]) -> str:
    """Return a path's last part as valid text, with bytes that are not UTF-8 written as `\\xe9`."""
    return os.fsencode(Path(path).name).decode(errors="backslashreplace")


def cell_text(value: Any) -> str:
    """Format a value for a table cell. None is empty, and a list's items are joined by ` | `."""
    if isinstance(value, list):
        return " | ".join(map(cell_text, value))
    return "" if value is None else printable(str(value))


def write_csv(
    file: TextIO, columns: Sequence[str], rows: Iterable[Mapping[str, Any]], delimiter: str = ","
) -> None:
    """Write rows as CSV, with an apostrophe before any text that would run as a formula."""
    writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_guarded(row[name]) for name in columns] for row in rows)


def unguarded(cell: str) -> str:
    """Remove the apostrophe that `write_csv` puts before text that looks like a formula."""
    return cell[1:] if cell.startswith("'") and _looks_like_formula(cell[1:]) else cell


def _guarded(value: Any) -> Any:
    if isinstance(value, int | float):
        return value
    text = cell_text(value)
    return f"'{text}" if _looks_like_formula(text) else text


def _looks_like_formula(text: str) -> bool:
    return text.lstrip().startswith(_FORMULA_STARTS)

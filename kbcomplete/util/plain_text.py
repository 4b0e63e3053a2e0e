"""Text that stays text in terminals and in spreadsheets."""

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
    """A dataclass's fields by name."""
    return {field.name: getattr(record, field.name) for field in fields(record)}


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def file_name(path: str | os.PathLike[str]) -> str:
    """Return a path's last part as valid text, with bytes that are not UTF-8 spelled as `\\xe9`."""
    return os.fsencode(Path(path).name).decode(errors="backslashreplace")


def cell_text(value: Any) -> str:
    if isinstance(value, list):
        return " | ".join(map(cell_text, value))
    return "" if value is None else printable(str(value))


def write_csv(file: TextIO, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_guarded(row[name]) for name in columns] for row in rows)


def unguarded(cell: str) -> str:
    """Without the apostrophe that `write_csv` puts before a formula."""
    return cell[1:] if cell.startswith("'") and _would_run(cell[1:]) else cell


def _guarded(value: Any) -> Any:
    if isinstance(value, int | float):
        return value
    text = cell_text(value)
    return f"'{text}" if _would_run(text) else text


def _would_run(text: str) -> bool:
    return text.lstrip().startswith(_FORMULA_STARTS)

"""Interpret a field's value as an id, a time or a list."""

import ast
import json
import math
import re
import unicodedata
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

#: These stand for a missing value. A spreadsheet also ruins long numbers, as in 1.00009E+15, so
#: that different ids become equal.
_NO_ID = re.compile(
    r"|-+|\?+|<?n/?a>?|nan|null|none|unknown|\\N|#[a-z/0]+[?!]|#n/a|\d([.,]\d+)?e\+\d+",
    re.IGNORECASE,
)
_QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
#: NumPy prints a list without commas, which Python's parser would read as one string.
_TEXT_LIST = re.compile(rf"\[\s*+(?:(?:{_QUOTED}|null|None|nan)\s*+,?\s*+)*+\]", re.DOTALL)


def identifier(fields: Mapping[str, Any], names: Iterable[str]) -> str | None:
    """Return the first of these fields that holds a single, usable value, as text, or None."""
    for name in names:
        if not isinstance(value := fields[name], list | dict):
            text = (
                value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
            )
            if not _NO_ID.fullmatch(text := text.strip()):
                return text
    return None


def unpacked(value: Any) -> Any:
    """Return the list that a cell spells in JSON's, Python's or NumPy's way, or else the value."""
    if not (isinstance(value, str) and value.startswith("[") and value.endswith("]")):
        return value
    with suppress(ValueError, RecursionError):
        return json.loads(value)
    if _TEXT_LIST.fullmatch(value):
        with suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
            quoted = re.findall(_QUOTED, value.replace("\n", " "))
            return [ast.literal_eval(one) for one in quoted]
    return value


def seconds(value: Any) -> float | None:
    """Return the seconds in a number, a clock time such as 00:01:02.5, or an ISO date.

    A [start, end] pair gives its start. Anything else gives None.
    """
    first = value[0] if isinstance(value, list) and value else value
    try:
        total = float(first)
    except (ValueError, TypeError, OverflowError):
        total = _clock_seconds(unicodedata.normalize("NFKC", str(first)))
    return total if math.isfinite(total) else None


def _clock_seconds(text: str) -> float:
    with suppress(ValueError):
        parts = [float(part) for part in text.replace(",", ".").replace(" ", "").split(":", 2)]
        return sum(part * 60.0**power for power, part in enumerate(reversed(parts)))
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromisoformat(text).timestamp()
    return math.nan

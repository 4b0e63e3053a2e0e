"""Parse JSON Lines as a stream, and any other JSON as a whole."""

import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

from kbcomplete.corpus.readers.caption import Malformed, Source

TOO_DEEP = "the JSON is nested too deeply."
_NEXT_VALUE = re.compile(r"[^\s,]")


def json_values(lines: Iterator[tuple[int, str]], source: Source) -> Iterator[tuple[int, Any]]:
    """Yield each top-level JSON value with the number of the line on which it starts.

    The file is read as JSON Lines, unless its first value spans several lines. Then the whole text
    is parsed at once, however it is laid out.
    """
    opening = list(itertools.islice(lines, 2))
    lines = itertools.chain(opening, lines)
    if _spans_lines([text.strip() for _, text in opening]):
        yield from _multiline_values(opening[0][0], "\n".join(text for _, text in lines))
        return
    for number, line in lines:
        if line := line.strip():
            try:
                value = json.loads(line)
            except (RecursionError, ValueError) as error:
                if len(opening) == 1:
                    raise _not_json(number, error) from error
                source.reject(_not_json(number, error))
            else:
                yield number, value


def _spans_lines(opening: list[str]) -> bool:
    """Say whether the first of a file's first two lines begins a value that goes on below it."""
    if len(opening) < 2:
        return False
    if all(one.startswith('{"') for one in opening):
        return opening[0].endswith(("[", "},"))
    if opening[0][-1] in "[{,:":
        return True
    if not opening[1]:
        return False
    try:
        json.loads(opening[0])
    except (RecursionError, ValueError):
        return True
    return False


def _multiline_values(first_line: int, text: str) -> Iterator[tuple[int, Any]]:
    """Yield the line number and value of each JSON value in `text`, whatever its layout."""
    decoder, number, start, end = json.JSONDecoder(), first_line, 0, 0
    while found := _NEXT_VALUE.search(text, end):
        number, start = number + text.count("\n", start, found.start()), found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise _not_json(first_line + error.lineno - 1, error) from error
        except (RecursionError, ValueError) as error:
            raise _not_json(number, error) from error
        yield number, value


def _not_json(number: int, error: Exception) -> Malformed:
    if isinstance(error, RecursionError):
        return Malformed(number, TOO_DEEP)
    cause = (
        f"{error.msg}: column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
    )
    return Malformed(number, f"not JSON ({cause}).")

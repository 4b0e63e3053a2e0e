"""Find the rows in JSON Lines, and in nested JSON such as COCO's, ActivityNet's and Whisper's."""

import itertools
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from kbcomplete.corpus.readers.caption import Fields, Malformed
from kbcomplete.corpus.readers.field_names import TEXT, layout_of, plain
from kbcomplete.corpus.readers.rows import Row, identifier

#: The rows under these fields are cues of continuous speech.
_SPEECH = ("segments", "chunks", "transcription")
#: Where several fields hold rows with text, the first of these has the captions.
_HOLDERS = (*_SPEECH, "annotations", "sentences", "captions", "database", "data", "images")
_NEXT_VALUE = re.compile(r"[^\s,]")
_LIKE_AN_ID = re.compile(r"\d|\.\w+$")

#: The group and the id of the object that a row is nested in, such as a video.
Parent = tuple[str, str] | None


def json_rows(lines: Iterator[tuple[int, str]], chosen: Fields) -> Iterator[Row]:
    values = _values(lines)
    first = list(itertools.islice(values, 2))
    for number, value in itertools.chain(first, values):
        try:
            yield from _Walk(chosen, number, is_whole_file=len(first) == 1).rows(value, "", None)
        except RecursionError as error:
            raise Malformed(number, "the JSON is nested too deeply.") from error


def nested_rows(value: dict[str, Any], row_number: int, chosen: Fields) -> Iterator[Row]:
    """Yield the rows within one record of a Parquet file, which may be nested like JSON."""
    return _Walk(chosen, row_number, is_whole_file=False).rows(value, "", None)


def _values(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, Any]]:
    """Yield each top-level JSON value with the number of the line on which it starts.

    The file is read as JSON Lines, unless its first value spans several lines. Then the whole text
    is parsed at once, however it is laid out.
    """
    has_lines = False
    for number, line in lines:
        if not (line := line.strip()):
            continue
        try:
            value = json.loads(line)
        except json.JSONDecodeError as error:
            rest = [] if has_lines else list(itertools.islice(lines, 1))
            if not rest or (
                line.startswith('{"') and rest[0][1].startswith('{"') and line[-1] != "["
            ):
                raise _not_json(number, error) from error
            yield from _multiline_values(
                number, "\n".join([line, *(text for _, text in [*rest, *lines])])
            )
        except (RecursionError, ValueError) as error:
            raise _not_json(number, error) from error
        else:
            has_lines = True
            yield number, value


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
        return Malformed(number, "the JSON is nested too deeply.")
    cause = (
        f"{error.msg}: column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
    )
    return Malformed(number, f"not JSON ({cause}).")


class _Walk:
    """A search for the rows within one top-level JSON value.

    A `path` says where a nested value lies, as in `annotations[3]`.
    """

    def __init__(self, chosen: Fields, line: int, *, is_whole_file: bool) -> None:
        self._chosen, self._line, self._is_whole_file = chosen, line, is_whole_file

    def rows(self, value: Any, path: str, parent: Parent, is_cue: bool = False) -> Iterator[Row]:
        """Yield the rows within `value`. A bare string is a row with only a text."""
        location = f"line {self._line}, {path.lstrip('.')}" if path else self._line
        text = self._chosen.text or "text"
        if isinstance(value, dict):
            yield from self._of_object(Row(location, value, parent, is_cue), path)
        elif isinstance(value, str) or (_is_texts(value) and (path or not self._is_whole_file)):
            yield Row(location, {text: value}, parent)
        elif isinstance(value, list):
            for number, item in enumerate(value):
                yield from self.rows(item, f"{path}[{number}]", parent, is_cue)
        elif value is not None:
            raise Malformed(location, "expected an object or a text.")

    def _of_object(self, row: Row, path: str) -> Iterator[Row]:
        """Yield the object itself if it is a row, or else the rows nested in it."""
        fields, parent = row.fields, row.parent
        is_top = self._is_whole_file and not path
        nested = [name for name, value in fields.items() if _is_nested(value)]
        if not nested and not self._is_whole_file:
            yield row
            return
        layout = layout_of(tuple(itertools.islice(fields, 1000)), self._chosen)
        own = [name for name in layout.texts if name not in nested]
        # A top-level field such as `description` describes the data set, and is not a caption.
        has_own = bool(own) and not (is_top and not self._chosen.text and plain(own[0]) not in TEXT)
        usual = [
            name
            for one in (_SPEECH if has_own else _HOLDERS)
            for name in nested
            if plain(name) == one
        ]
        holders = [name for name in usual if self._has_text(fields[name])][:1]

        if not holders and not own and self._is_whole_file and _is_keyed_by_id(fields):
            for name, entry in fields.items():
                is_id = isinstance(entry, dict) or _LIKE_AN_ID.search(name)
                yield from self.rows(
                    entry, f"{path}.{name}", (f"={name}", name) if is_id else parent
                )
            return
        if not own:
            # If no field holds text, descend into a usual one so that the error lists its fields.
            holders = (
                holders or [name for name in nested if self._has_text(fields[name])] or usual[:1]
            )
        if not holders:
            yield row
            return
        if named := identifier(fields, [*layout.ids, None if is_top else layout.row_id]):
            parent = (f"={named}", named)
        elif not parent and (not self._is_whole_file or path.endswith("]")):
            parent = (f"{self._line}{path}",) * 2
        for name in holders:
            yield from self.rows(fields[name], f"{path}.{name}", parent, name in _SPEECH)

    def _has_text(self, value: Any) -> bool:
        """Say whether `value` has a text field at any depth, judging a list by its first item."""
        if isinstance(value, list):
            return bool(value) and self._has_text(value[0])
        if not isinstance(value, dict):
            return False
        names = tuple(itertools.islice(value, 100))
        return bool(layout_of(names, self._chosen).texts) or any(
            self._has_text(value[name]) for name in names
        )


def _is_keyed_by_id(fields: Mapping[str, Any]) -> bool:
    """Say whether an object's keys may be ids, as in {"v_abc": {"sentences": [...]}}."""
    return all(
        _is_nested(entry) or (isinstance(entry, list) and _LIKE_AN_ID.search(name))
        for name, entry in fields.items()
    )


def _is_nested(value: Any) -> bool:
    return isinstance(value, dict | list) and not _is_texts(value)


def _is_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(one, str | None) for one in value)

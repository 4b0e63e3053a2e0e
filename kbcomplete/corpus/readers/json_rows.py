"""Find the rows in nested JSON, such as COCO's, ActivityNet's, Whisper's and a chat's."""

import itertools
import re
from collections.abc import Iterator, Mapping
from typing import Any

from kbcomplete.corpus.readers.caption import Malformed, Source
from kbcomplete.corpus.readers.cells import identifier
from kbcomplete.corpus.readers.field_names import TEXT, layout_of, plain
from kbcomplete.corpus.readers.json_values import TOO_DEEP, json_values
from kbcomplete.corpus.readers.rows import Row, is_texts

#: The rows under these fields are the segments of a transcript.
_SEGMENTS = ("segments", "chunks", "transcription")
#: The rows under these fields are the messages of one chat.
_CHATS = ("messages", "conversations", "conversation")
#: Where several fields hold rows with text, the first of these has the captions.
_HOLDERS = (
    *(*_SEGMENTS, *_CHATS),
    *("annotations", "sentences", "captions", "transcripts", "database", "data", "images"),
)
_LIKE_AN_ID = re.compile(r"\d|\.\w+$")
#: An object with more keys than this is not a row, so its keys are ids.
_MOST_FIELDS = 50

#: The group and the id of the object that a row is nested in, such as a video.
Parent = tuple[str, str] | None


def json_rows(lines: Iterator[tuple[int, str]], source: Source) -> Iterator[Row]:
    values = json_values(lines, source)
    first = list(itertools.islice(values, 2))
    for number, value in itertools.chain(first, values):
        try:
            yield from _Walk(source, number, is_whole_file=len(first) == 1).rows(value, "", None)
        except RecursionError:
            source.reject(Malformed(number, TOO_DEEP))


def nested_rows(value: dict[str, Any], location: str, source: Source) -> Iterator[Row]:
    """Yield the rows within one record of a Parquet file, which may be nested like JSON."""
    return _Walk(source, location, is_whole_file=False).rows(value, "", None)


class _Walk:
    """A search for the rows within one top-level JSON value.

    A `path` says where a nested value lies, as in `annotations[3]`.
    """

    def __init__(self, source: Source, location: int | str, *, is_whole_file: bool) -> None:
        self._source, self._chosen = source, source.fields
        self._location, self._is_whole_file = location, is_whole_file

    def rows(
        self, value: Any, path: str, parent: Parent, is_segment: bool = False
    ) -> Iterator[Row]:
        """Yield the rows within `value`. A bare string is a row with only a text."""
        location = self._location
        if path:
            line = f"line {location}" if isinstance(location, int) else location
            location = f"{line}, {path.lstrip('.')}"
        if isinstance(value, dict):
            yield from self._of_object(Row(location, value, parent, is_segment), path)
        elif isinstance(value, str) or (is_texts(value) and (path or not self._is_whole_file)):
            names = self._chosen.texts or ("text",)
            yield Row(location, dict.fromkeys(names) | {names[0]: value}, parent)
        elif isinstance(value, list):
            if not parent and self._is_chat(value):
                parent = self._parent_at(path)
            for number, item in enumerate(value):
                yield from self.rows(item, f"{path}[{number}]", parent, is_segment)
        elif value is not None:
            self._source.reject(Malformed(location, "expected an object or a text."))

    def _of_object(self, row: Row, path: str) -> Iterator[Row]:
        """Yield the object itself if it is a row, or else the rows nested in it."""
        fields, parent = row.fields, row.parent
        nested = [name for name, value in fields.items() if _is_nested(value)]
        layout = layout_of(tuple(itertools.islice(fields, 1000)), self._chosen)
        if layout.texts and not nested:
            yield row
            return
        if layout.is_prompt(fields):
            return
        if (cues := _youtube_cues(fields)) is not None:
            yield from self.rows(cues, f"{path}.events", parent or self._parent_at(path), True)
            return
        if (records := _data_frame_rows(fields, layout.texts)) is not None:
            yield from self.rows(records, path, parent)
            return
        is_top = self._is_whole_file and not path
        own = [name for name in layout.texts if name not in nested]
        # A top-level field such as `description` describes the data set, and is not a caption.
        has_own = bool(own) and not (
            is_top and not self._chosen.texts and plain(own[0]) not in TEXT
        )
        spelled = {plain(name): name for name in nested}
        usual = [spelled[one] for one in (_SEGMENTS if has_own else _HOLDERS) if one in spelled]
        holders = [name for name in usual if self._has_text(fields[name])][:1]

        may_be_keyed = self._is_whole_file or (len(fields) == 1 and not path)
        if not holders and not own and may_be_keyed and self._is_keyed_by_id(fields):
            for name, entry in fields.items():
                inner = f"{path}.{name}"
                is_id = not _is_nested(entry) or isinstance(entry, dict) or _LIKE_AN_ID.search(name)
                yield from self.rows(entry, inner, (inner, name) if is_id else parent)
            return
        if not own:
            # If no field holds text, descend into a usual one so that the error lists its fields.
            holders = (
                holders or [name for name in nested if self._has_text(fields[name])] or usual[:1]
            )
        if not holders:
            yield row
            return
        # The key under which an object stands is a better id than its URL or its field `id`.
        has_key = parent is not None and parent[0] == path
        weak_ids = [] if has_key else layout.urls + ([] if is_top else layout.row_ids)
        if named := identifier(fields, layout.ids + weak_ids):
            parent = (f"={named}", named)
        elif not parent and (
            not self._is_whole_file or path.endswith("]") or plain(holders[0]) in _CHATS
        ):
            parent = self._parent_at(path)
        for name in holders:
            yield from self.rows(fields[name], f"{path}.{name}", parent, name in _SEGMENTS)

    def _parent_at(self, path: str) -> Parent:
        """Name an object that has no id by its position."""
        position = f"{self._location}{path}".removeprefix("row ")
        return position, position

    def _is_chat(self, items: list[Any]) -> bool:
        """Say whether a list starts with a prompt, and has no ids that would divide it."""
        first = items[0] if items and isinstance(items[0], dict) else {}
        layout = layout_of(tuple(itertools.islice(first, 100)), self._chosen)
        return layout.is_prompt(first) and not layout.row_ids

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

    def _is_keyed_by_id(self, fields: Mapping[str, Any]) -> bool:
        """Say whether an object's keys may be ids, as in {"v_a1": {...}} and {"v_a1": "A dog."}."""
        like_ids = sum(bool(_LIKE_AN_ID.search(name)) for name in fields)
        are_ids = len(fields) > _MOST_FIELDS or 2 * like_ids > len(fields)
        if all(map(_is_nested, fields.values())):
            return are_ids or self._is_whole_file
        if self._chosen.texts and any(isinstance(entry, str) for entry in fields.values()):
            return False
        entries = fields.values()
        if len(fields) > 1 and all(map(_is_sentences, entries)):
            return True
        return are_ids and all(
            entry is None or isinstance(entry, str | list | dict) for entry in entries
        )


def _youtube_cues(fields: Mapping[str, Any]) -> list[dict[str, Any]] | None:
    """Return the cues of YouTube's json3 as ordinary rows, or None for any other object."""
    events = fields.get("events")
    if not isinstance(events, list) or not all(isinstance(one, dict) for one in events):
        return None
    return [
        {
            "start": one.get("tStartMs"),
            "duration": one.get("dDurationMs"),
            "text": "".join(str(word.get("utf8", "")) for word in words if isinstance(word, dict)),
        }
        for one in events
        if isinstance(words := one.get("segs"), list)
    ] or None


def _data_frame_rows(fields: Mapping[str, Any], texts: list[str]) -> list[dict[str, Any]] | None:
    """Return the rows of a table that pandas wrote by columns, or None for any other object."""
    names, data = fields.get("columns"), fields.get("data")
    if is_texts(names) and isinstance(data, list) and all(isinstance(one, list) for one in data):
        return [dict(zip(map(str, names or ()), cells, strict=False)) for cells in data]
    columns = list(fields.values())
    if not texts or not all(isinstance(one, dict) for one in columns):
        return None
    keys = columns[0].keys()
    if all(map(str.isdigit, keys)) and all(one.keys() == keys for one in columns):
        return [{name: column[key] for name, column in fields.items()} for key in keys]
    return None


def _is_sentences(value: Any) -> bool:
    """Say whether a value is a text, or a list of texts, of at least three words each."""
    texts = value if isinstance(value, list) else [value]
    return bool(texts) and all(isinstance(one, str) and one.count(" ") > 1 for one in texts)


def _is_nested(value: Any) -> bool:
    return isinstance(value, dict | list) and not is_texts(value)

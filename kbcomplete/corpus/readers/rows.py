"""Turn rows of named fields into captions, with their times and the document each belongs to."""

import itertools
import math
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from kbcomplete.corpus.readers.caption import Caption, Fields, Malformed
from kbcomplete.corpus.readers.field_names import Layout, layout_of, listed

_ROWS_LOOKED_AT = 1000
#: Larger times are dates, in seconds since 1970.
_LONGEST_RECORDING = 10**8


class Row(NamedTuple):
    """One record of a JSON, CSV or Parquet file."""

    #: The line number, or a description such as `line 1, annotations[3]`, for error messages.
    location: int | str
    fields: Mapping[str, Any]
    #: The group and the id of what it is nested in, such as a video.
    parent: tuple[str, str] | None = None
    is_cue: bool = False


class _ParsedRow(NamedTuple):
    row: Row
    layout: Layout
    text: str | list[str]
    start: float | None
    end: float | None


def captions_of(rows: Iterable[Row], chosen: Fields, name: str) -> Iterator[Caption]:
    """Yield a caption for each row, grouped by the video or image that the row names.

    If the rows are the timed lines of a transcript, they are grouped by recording, and `name` is
    their document's id.
    """
    read = (_parse_row(row, chosen) for row in rows)
    first = list(itertools.islice(read, _ROWS_LOOKED_AT))
    if chosen.id and first and not any(one.layout.ids or one.row.parent for one in first):
        names = listed(tuple(first[0].row.fields))
        raise Malformed(first[0].row.location, f"no {chosen.id!r} among the fields {names}.")
    spoken = [one for one in first if one.text]
    is_transcript = not chosen.id and _is_transcript(spoken)
    in_order = is_transcript and _ascends(spoken)
    part, latest = 0, -math.inf
    for number, (row, layout, text, start, end) in enumerate(itertools.chain(first, read), 1):
        video_id, row_id = (
            identifier(row.fields, layout.ids),
            identifier(row.fields, [layout.row_id]),
        )
        group: str | None
        if video_id is None and row.parent:
            group, document = row.parent
        elif video_id is None and is_transcript:
            # A start time that goes back marks the beginning of another recording.
            part += in_order and start is not None and start < latest
            group, document, latest = f"part {part}", name, latest if start is None else start
        else:
            named = video_id or row_id
            group, document = (
                named and f"={named}",
                named or str(row.location if isinstance(row.location, int) else number),
            )
        is_whole = layout.is_swag or (isinstance(text, list) and _has_sentences(row, layout))
        is_cue = row.is_cue or (video_id is None and is_transcript)
        try:
            "".join([document, *([text] if isinstance(text, str) else text)]).encode()
        except UnicodeEncodeError as error:
            raise Malformed(row.location, "the text holds half of a surrogate pair.") from error
        yield Caption(document, None if is_whole else group, text, start, end, is_cue)


def identifier(fields: Mapping[str, Any], names: Iterable[str | None]) -> str | None:
    """Return the first non-empty string or number among these fields, as text, or None."""
    for name in names:
        value = fields[name] if name else None
        if isinstance(value, str | int | float) and value == value and str(value).strip():
            return str(value).strip()
    return None


def _has_sentences(row: Row, layout: Layout) -> bool:
    """Say whether the row's text is in a field `sentences`, which holds a whole document."""
    return any(name.lower() == "sentences" and row.fields[name] for name in layout.texts)


def _parse_row(row: Row, chosen: Fields) -> _ParsedRow:
    fields, layout = row.fields, layout_of(tuple(row.fields), chosen)
    if not layout.texts or layout.is_ambiguous:
        lack = (
            f"no {chosen.text!r}" if chosen.text else "several texts" if layout.texts else "no text"
        )
        raise Malformed(
            row.location,
            f"{lack} among the fields {listed(tuple(fields))}. Name the text's with --text-field.",
        )
    text = next(filter(_is_filled, (fields[name] for name in layout.texts)), "")
    if layout.is_swag:
        text = _swag_sentences(row)
    elif isinstance(text, list) and all(isinstance(one, str | None) for one in text):
        text = _in_time_order([one or "" for one in text], fields.get("timestamps"))
    elif not isinstance(text, str):
        raise Malformed(row.location, "the text must be a string or a list of strings.")
    return _ParsedRow(row, layout, text, *_start_and_end(fields, layout))


def _is_filled(value: Any) -> bool:
    return bool(value) and value == value  # pandas writes NaN for a missing caption


def _swag_sentences(row: Row) -> list[str]:
    """Return a SWAG row's first sentence, and its second with the true ending.

    The other endings are left out because they are made up.
    """
    first, second, ending, label = map(row.fields.get, ("sent1", "sent2", "gold-ending", "label"))
    if not ending and str(label).strip() not in ("None", "", "-1"):  # the test set has no labels
        name = f"ending{str(label).strip().removesuffix('.0')}"
        if (ending := row.fields.get(name)) is None:
            raise Malformed(row.location, f"the label {label!r} names no ending.")
    return [str(first or ""), f"{second or ''} {ending}" if ending else ""]


def _in_time_order(sentences: list[str], timestamps: Any) -> list[str]:
    """Sort sentences by their timestamps, if every sentence has one."""
    starts = list(map(_seconds, timestamps)) if isinstance(timestamps, list) else []
    if len(starts) != len(sentences) or None in starts:
        return sentences
    return [
        text for _, text in sorted(zip(starts, sentences, strict=True), key=lambda one: one[0] or 0)
    ]


def _start_and_end(fields: Mapping[str, Any], layout: Layout) -> tuple[float | None, float | None]:
    given = next((fields[name] for name in layout.starts if fields[name] not in (None, "")), None)
    if given is None or (start := _seconds(given)) is None:
        return None, None
    if layout.ends or isinstance(given, list):
        return start, _seconds(fields[layout.ends[0]] if layout.ends else given[1:])
    length = _seconds(fields[layout.duration]) if layout.duration else None
    return start, None if length is None else start + length


def _seconds(value: Any) -> float | None:
    """Return the seconds in a number, a clock time such as 00:01:02.5, or an ISO date.

    A [start, end] pair gives its start. Anything else gives None.
    """
    first = value[0] if isinstance(value, list) and value else value
    text = unicodedata.normalize("NFKC", str(first))
    try:
        parts = [float(part) for part in text.replace(",", ".").split(":", 2)]
    except ValueError:
        with suppress(ValueError, OverflowError, OSError):
            return datetime.fromisoformat(text).timestamp()
        return None
    seconds = sum(part * 60.0**power for power, part in enumerate(reversed(parts)))
    return seconds if math.isfinite(seconds) else None


def _is_transcript(first: Sequence[_ParsedRow]) -> bool:
    """Say whether the rows are the timed lines of one recording, with no video id."""
    starts = [one.start for one in first]
    if len(first) < 2 or any(start is None or start > _LONGEST_RECORDING for start in starts):
        return False
    if any(one.row.parent or identifier(one.row.fields, one.layout.ids) for one in first):
        return False
    row_ids = [identifier(one.row.fields, [one.layout.row_id]) for one in first]
    if any(row_ids):
        counts_rows = all(one and one.isdigit() for one in row_ids)
        return counts_rows and len(set(row_ids)) == len(first) and _ascends(first)
    if _ascends(first) or (not first[0].layout.others and len(set(starts)) == len(first)):
        return True
    if first[0].layout.others:
        raise Malformed(
            first[0].row.location,
            f"the times start again, and none of the fields {listed(tuple(first[0].row.fields))} "
            "is known to name the video. Name it with --id-field.",
        )
    return False


def _ascends(rows: Sequence[_ParsedRow]) -> bool:
    """Say whether the start times never go back, and most of them are distinct."""
    starts = [one.start or 0 for one in rows]
    return starts == sorted(starts) and len(set(starts)) > len(starts) / 2

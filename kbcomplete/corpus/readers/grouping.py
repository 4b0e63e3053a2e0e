"""Decide which document each row belongs to: that of its video or image, or of its recording."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence

from kbcomplete.corpus.readers.caption import Caption, Kind, Malformed, Source
from kbcomplete.corpus.readers.cells import identifier
from kbcomplete.corpus.readers.field_names import listed, plain
from kbcomplete.corpus.readers.rows import ParsedRow, Row, parsed_rows
from kbcomplete.util.plain_text import file_name

_ROWS_LOOKED_AT = 1000
#: Larger times are dates, in seconds since 1970.
_LONGEST_RECORDING = 10**8


def captions_of(rows: Iterable[Row], source: Source, sheet: str = "") -> Iterator[Caption]:
    """Yield a caption for each row, grouped by the video or image that the row names.

    If the rows are the timed lines of a transcript, they are grouped by recording, and the file's
    name is their document's id. `sheet` keeps the recordings of a workbook's sheets apart.
    """
    read, chosen_id = parsed_rows(rows, source), source.fields.id
    first = list(itertools.islice(read, _ROWS_LOOKED_AT))
    if chosen_id and first and not any(one.layout.ids or one.row.parent for one in first):
        names = listed(first[0].row.fields)
        raise Malformed(first[0].row.location, f"no {chosen_id!r} among the fields {names}.")
    spoken = [one for one in first if one.texts]
    timed = [one for one in spoken if one.start is not None]
    is_recording = not chosen_id and 2 * len(timed) > len(spoken) and _is_one_recording(timed)
    in_order = is_recording and _ascends(timed)
    name, part, latest = file_name(source.label), 0, -math.inf
    for number, parsed in enumerate(itertools.chain(first, read), 1):
        row, layout, texts, start, end, is_whole = parsed
        video_id = _video_id(parsed)
        group: str | None
        if video_id is None and row.parent:
            group, document = row.parent
        elif video_id is None and is_recording:
            # A start time that goes back marks the beginning of another recording.
            part += in_order and start is not None and start < latest
            group, document = f"part {part} {sheet}", name
            # A row whose time is missing stays where it is, after the row above it.
            start = latest = max(latest, 0) if start is None else start
        else:
            named = video_id or identifier(row.fields, layout.row_ids)
            group = named and f"={named}"
            document = named or str(row.location if isinstance(row.location, int) else number)
        if not (document + (group or "")).isascii():
            document, group = _encodable(document), group and _encodable(group)
        kind = layout.kind
        if (row.is_segment or (video_id is None and is_recording)) and kind is Kind.UNKNOWN:
            # Transcripts call their words `text`. Under another name they may be descriptions.
            kind = Kind.TRANSCRIPT if plain(layout.texts[0]) == "text" else kind
        yield Caption(document, None if is_whole else group, texts, start, end, kind)


def _encodable(name: str) -> str:
    """Spell out any half of a surrogate pair, which JSON allows and UTF-8 does not."""
    return name.encode(errors="backslashreplace").decode()


def _video_id(parsed: ParsedRow) -> str | None:
    """Return the id of the row's video or image. A URL counts only if the row has no parent."""
    row, layout = parsed.row, parsed.layout
    return identifier(row.fields, layout.ids if row.parent else layout.ids + layout.urls)


def _is_one_recording(first: Sequence[ParsedRow]) -> bool:
    """Say whether the rows are the timed lines of one recording, with no video id."""
    starts = [one.start or 0 for one in first]
    if len(first) < 2 or max(starts) > _LONGEST_RECORDING:
        return False
    if any(one.row.parent or any(map(one.row.fields.get, one.layout.ids)) for one in first):
        return False
    if any(map(_video_id, first)):
        return False
    row_ids = [identifier(one.row.fields, one.layout.row_ids) for one in first]
    if any(row_ids):
        counts_rows = all(one and one.isdigit() for one in row_ids)
        return counts_rows and len(set(row_ids)) == len(first) and _ascends(first)
    if _ascends(first) or (not first[0].layout.others and len(set(starts)) == len(first)):
        return True
    if first[0].layout.others:
        raise Malformed(
            first[0].row.location,
            f"the times start again, and none of the fields {listed(first[0].row.fields)} "
            "is known to name the video. Name it with --id-field.",
        )
    return False


def _ascends(rows: Sequence[ParsedRow]) -> bool:
    """Say whether the start times never go back, and most of them are distinct."""
    starts = [one.start or 0 for one in rows]
    return starts == sorted(starts) and len(set(starts)) > len(starts) / 2

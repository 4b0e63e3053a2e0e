"""Read one row of named fields: its texts and their times."""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from kbcomplete.corpus.readers.caption import Fields, Malformed, NoCaptions, Source
from kbcomplete.corpus.readers.cells import identifier, seconds, unpacked
from kbcomplete.corpus.readers.field_names import Layout, layout_of, listed, plain, wanted_text

#: In a field with one of these names, a single string holds several captions.
_PLURALS = ("sentences", "captions", "descriptions", "narrations", "texts")
#: Two numbers in a field with one of these names are a start and an end, not two starts.
_SPANS = ("timestamp", "segment", "ts", "time")
_TEXT_TYPES = frozenset([str, type(None)])
#: The first alternative keeps the semicolon of an entity such as `&amp;` within its caption.
_UP_TO_SEMICOLON = re.compile(r"(?:&#?\w{1,8};|[^;])++")


class Row(NamedTuple):
    """One record of a JSON file, a table or a workbook."""

    #: The line number, or a description such as `line 1, annotations[3]`, for error messages.
    location: int | str
    fields: Mapping[str, Any]
    #: The group and the id of what it is nested in, such as a video.
    parent: tuple[str, str] | None = None
    #: Whether it is listed as a segment of a transcript.
    is_segment: bool = False


class ParsedRow(NamedTuple):
    row: Row
    layout: Layout
    texts: list[str]
    start: float | None = None
    end: float | None = None
    #: Whether the row is a whole document, whatever its id.
    is_whole: bool = False


def parsed_rows(rows: Iterable[Row], source: Source) -> Iterator[ParsedRow]:
    """Parse each row, leaving out a chat's prompts and rejecting the rows that cannot be read."""
    has_text = False
    for row in rows:
        layout = layout_of(tuple(row.fields), source.fields)
        try:
            if not layout.texts or layout.is_ambiguous:
                error = Malformed if has_text or layout.is_ambiguous else NoCaptions
                raise error(row.location, _why_no_text(row, layout, source.fields))
            parsed = [] if layout.is_prompt(row.fields) else _parse(row, layout, source.fields)
        except Malformed as error:
            source.reject(error)
        else:
            has_text = True
            yield from parsed


def _parse(row: Row, layout: Layout, chosen: Fields) -> list[ParsedRow]:
    fields = row.fields
    if layout.is_swag:
        return [ParsedRow(row, layout, _swag_sentences(row), is_whole=True)]
    if layout.is_wide:
        texts = [text for name in layout.texts for text in _texts(row, name)]
        return [ParsedRow(row, layout, texts, is_whole=not chosen.id)]
    name = next((name for name in layout.texts if _is_filled(fields[name])), layout.texts[0])
    texts, is_list = _texts(row, name), isinstance(fields[name], list)
    if len(texts) < 2 and not is_list:
        return [ParsedRow(row, layout, texts, *_start_and_end(fields, layout))]
    lists = _parallel_lists(fields, layout, len(texts))
    if name.lower() == "sentences" and lists.keys().isdisjoint(layout.ids):
        starts = next((lists[name] for name in layout.starts if name in lists), [])
        return [ParsedRow(row, layout, _in_time_order(texts, starts), is_whole=True)]
    if lists.keys().isdisjoint([*layout.ids, *layout.starts]):
        return [ParsedRow(row, layout, texts, *_start_and_end(fields, layout))]
    own_id = identifier(fields, [*layout.urls, *layout.row_ids])
    parent = row.parent or (f"={own_id}" if own_id else str(row.location),) * 2
    parent = (parent[0], parent[1].removeprefix("="))
    shared = {**fields, **dict.fromkeys([*layout.starts, *layout.ends, *layout.durations])}
    items = (
        shared | dict(zip(lists, one, strict=True)) for one in zip(*lists.values(), strict=True)
    )
    return [
        ParsedRow(
            row._replace(fields=item, parent=parent), layout, [text], *_start_and_end(item, layout)
        )
        for text, item in zip(texts, items, strict=True)
    ]


def _texts(row: Row, name: str) -> list[str]:
    """Return the captions in a field: a text, a list of texts, or such a list spelled as a text."""
    value = row.fields[name]
    if not _is_filled(value):
        return []
    if is_texts(items := unpacked(value)):
        texts = [one or "" for one in items]
    elif isinstance(value, str):
        texts = _UP_TO_SEMICOLON.findall(value) if plain(name) in _PLURALS else [value]
    else:
        raise Malformed(row.location, "the text must be a string or a list of strings.")
    try:
        "".join(texts).encode()
    except UnicodeEncodeError as error:
        raise Malformed(row.location, "the text holds half of a surrogate pair.") from error
    return texts


def is_texts(value: Any) -> bool:
    return isinstance(value, list) and _TEXT_TYPES.issuperset(map(type, value))


def _is_filled(value: Any) -> bool:
    return bool(value) and value == value  # pandas writes NaN for a missing caption


def _parallel_lists(fields: Mapping[str, Any], layout: Layout, count: int) -> dict[str, list[Any]]:
    """Return the ids and times that the row lists once for each of its `count` texts."""
    lists = {}
    for name in (*layout.ids, *layout.starts, *layout.ends, *layout.durations):
        if isinstance(value := unpacked(fields[name]), list) and len(value) == count > 0:
            is_span = count == 2 and plain(name) in _SPANS and not isinstance(value[0], list)
            if not is_span:
                lists[name] = value
    return lists


def _why_no_text(row: Row, layout: Layout, chosen: Fields) -> str:
    lack = "several texts" if layout.texts else f"no {wanted_text(chosen)}"
    inner = dict.fromkeys(name for value in row.fields.values() for name in _inner_names(value, 4))
    within = f", or within them, {listed(inner)}" if inner and not layout.texts else ""
    return (
        f"{lack} among the fields {listed(row.fields)}{within}. Name the text's with --text-field."
    )


def _inner_names(value: Any, depth: int) -> Iterator[str]:
    """Yield the names of the fields nested in `value`, judging a list by its first item."""
    if depth and isinstance(value, list) and value:
        yield from _inner_names(value[0], depth - 1)
    elif depth and isinstance(value, dict):
        for name, inner in itertools.islice(value.items(), 20):
            yield name
            yield from _inner_names(inner, depth - 1)


def _swag_sentences(row: Row) -> list[str]:
    """Return a SWAG row's first sentence, and its second with the true ending.

    The other endings are left out because they are made up.
    """
    first, second, ending, label = map(row.fields.get, ("sent1", "sent2", "gold-ending", "label"))
    if not ending and "ending0" not in row.fields:  # two whole sentences, and not SWAG after all
        return [*_texts(row, "sent1"), *_texts(row, "sent2")]
    if not ending and str(label).strip() not in ("None", "", "-1"):  # the test set has no labels
        name = f"ending{str(label).strip().removesuffix('.0')}"
        if (ending := row.fields.get(name)) is None:
            raise Malformed(row.location, f"the label {label!r} names no ending.")
    whole = {"texts": [str(first or ""), f"{second or ''} {ending}" if ending else ""]}
    return _texts(row._replace(fields=whole), "texts")


def _in_time_order(sentences: list[str], times: list[Any]) -> list[str]:
    """Sort sentences by their start times, if every sentence has one."""
    starts = list(map(seconds, times))
    if not starts or None in starts:
        return sentences
    return [
        text for _, text in sorted(zip(starts, sentences, strict=True), key=lambda one: one[0] or 0)
    ]


def _start_and_end(fields: Mapping[str, Any], layout: Layout) -> tuple[float | None, float | None]:
    if not layout.starts:
        return None, None
    given = next((fields[name] for name in layout.starts if fields[name] not in (None, "")), None)
    # whisper.cpp gives a span as {"from": ..., "to": ...}.
    given = [given.get("from"), given.get("to")] if isinstance(given, dict) else unpacked(given)
    if given is None or (start := seconds(given)) is None:
        return None, None
    if layout.ends or isinstance(given, list):
        return start, seconds(fields[layout.ends[0]] if layout.ends else given[1:])
    length = seconds(fields[layout.durations[0]]) if layout.durations else None
    return start, None if length is None else start + length

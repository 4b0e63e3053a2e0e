"""Reads a table of triples, from a file in any of the tabular formats or from memory."""

import itertools
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from kbcomplete.corpus.readers import formats
from kbcomplete.corpus.readers.caption import Fields, Malformed, NoCaptions, Source
from kbcomplete.corpus.readers.field_names import layout_of, listed, plain
from kbcomplete.corpus.readers.json_values import json_values
from kbcomplete.corpus.readers.rows import Row
from kbcomplete.corpus.readers.tables import table_rows
from kbcomplete.corpus.words import word_set
from kbcomplete.errors import InputError
from kbcomplete.facts import Triple, checked_name
from kbcomplete.relations import RELATIONS
from kbcomplete.util.files import read_blocks, text_lines
from kbcomplete.util.folders import StrPath
from kbcomplete.util.plain_text import unguarded

#: A file's path, a pandas DataFrame, or rows in memory: mappings, triples or candidates.
TripleSource = StrPath | Iterable[Any]

#: The names that the columns of head, relation and tail may have, in any case and order.
_HEADERS = (
    ("head", "relation", "tail"),
    ("head", "rel", "tail"),
    ("subject", "predicate", "object"),
    ("subject", "relation", "object"),
    ("start", "relation", "end"),
)
_NAME_HEADERS = (("id", "name"), ("id", "label"), ("entity", "name"), ("entityid", "name"))
#: A first row with one of these in its second column is a header, whatever its other names are.
_RELATION_HEADINGS = word_set(
    "relation rel r relationship relationtype predicate pred p property edge link type label"
)
#: A first row with two of these is a header too, but of other columns or in another order.
_HEADINGS = _RELATION_HEADINGS.union(*_HEADERS, ("source", "target", "from", "to"))
_OTHER_HEADINGS = word_set("weight score confidence evidence license")
_RELATION_NAMES = frozenset(map(plain, RELATIONS.numbers))
_NO_COLUMNS = "it needs the columns head, relation and tail."


class TripleRow(NamedTuple):
    #: The line or row, for messages.
    location: int | str
    #: The three cells as they are written. An empty cell is an empty string.
    triple: Triple
    #: All the row's cells, by the plain forms of their columns' names.
    cells: dict[str, Any]

    @property
    def place(self) -> str:
        return f"line {self.location}" if isinstance(self.location, int) else self.location


class Naming(NamedTuple):
    """The name for an id, and its description or an empty string."""

    name: str
    description: str


class _Table(Source):
    """A source from which no row may be left out, as the answers must line up with the rows."""

    def reject(self, error: Malformed) -> None:
        raise error


def source_label(source: TripleSource) -> str:
    """Name a table in a message."""
    if isinstance(source, str | os.PathLike):
        return _Table(os.fspath(source), Fields()).label
    return "The table"


def read_triples(source: TripleSource) -> list[TripleRow]:
    """Return the rows of a table in their order, and refuse one that lacks the three columns."""
    try:
        if isinstance(source, str | os.PathLike):
            rows = _file_rows(os.fspath(source), _HEADERS, _triples_without_header)
        else:
            records = source.to_dict("records") if hasattr(source, "to_dict") else source
            rows = [_row_of(one, f"row {number}") for number, one in enumerate(records, 1)]
        return list(map(_with_triple, rows))
    except Malformed as error:
        raise InputError(f"{source_label(source)}, {error}") from error


def read_names(file: StrPath) -> dict[str, Naming]:
    """Read a table of id, name and optionally description, with or without a header."""
    found: dict[str, Naming] = {}
    try:
        for location, fields, *_ in _file_rows(
            os.fspath(file), _NAME_HEADERS, _names_without_header
        ):
            by_name = {plain(name): _text(value, location) for name, value in fields.items()}
            header = next((one for one in _NAME_HEADERS if by_name.keys() >= set(one)), None)
            if not header:
                raise Malformed(
                    location, f"it needs the columns id and name. It has {listed(fields)}."
                )
            key, name = (by_name[one] for one in header)
            text = next(filter(None, map(by_name.get, ("description", "definition", "gloss"))), "")
            try:
                naming = Naming(checked_name(name or key), text)
            except InputError as error:
                raise Malformed(location, str(error)) from error
            if found.setdefault(key, naming).name != naming.name:
                raise Malformed(location, f"the id {key!r} has another name further up.")
    except Malformed as error:
        raise InputError(f"{source_label(file)}, {error}") from error
    return found


def cell(row: TripleRow, *names: str) -> str:
    """Return the text in the first of these optional columns that the row fills."""
    return next((text for name in names for text in cells(row, name)), "")


def cells(row: TripleRow, name: str) -> list[str]:
    """Return the texts in an optional column, which JSON and Parquet can fill with a list."""
    value = row.cells.get(name)
    values = [] if value is None else value if isinstance(value, list) else [value]
    texts = (
        _text(str(one) if isinstance(one, list | dict) else one, row.location) for one in values
    )
    return list(filter(None, texts))


def _file_rows(
    path: str, headers: Sequence[tuple[str, ...]], without_header: Callable[[list[Row]], list[Row]]
) -> list[Row]:
    """Read a table under each of the possible `headers` in turn, and then as one that has none."""
    table, suffix = _Table(path, Fields(headers[0])), formats.format_suffix(Path(path))
    content = b"".join(read_blocks(path, table.label))
    read: Callable[[Source], Iterator[Row]]
    if formats.is_parquet(suffix, content):
        from kbcomplete.corpus.readers.parquet import parquet_records

        records = enumerate(parquet_records(content, table), 1)
        return [Row(f"row {number}", fields) for number, fields in records]
    if formats.is_workbook(suffix, content):
        from kbcomplete.corpus.readers.workbooks import workbook_tables

        def read(one: Source) -> Iterator[Row]:
            return (row for _, rows in workbook_tables(content, one) for row in rows)
    else:
        decoded = text_lines(iter([content]), table.label, formats.LONGEST_JSON_LINE)
        lines = list(
            itertools.dropwhile(lambda line: not line[1].strip(), formats.numbered(decoded))
        )
        if not lines:
            raise InputError(f"{table.label} is empty.")
        if formats.is_json(suffix, lines[0][1].strip()):
            return [row for one in json_values(iter(lines), table) for row in _json_rows(*one)]

        def read(one: Source) -> Iterator[Row]:
            return table_rows(iter(lines), one)

    for names in headers:
        with suppress(NoCaptions):
            return list(read(_Table(path, Fields(names))))
    numbers = tuple(str(number + 1) for number in range(len(headers[0])))
    return without_header(list(read(_Table(path, Fields(numbers)))))


def _triples_without_header(rows: list[Row]) -> list[Row]:
    """Name the numbered columns of a table whose header, if it has one, is not a known one.

    The relation is in the second column, or in the first if that has ConceptNet's throughout.
    """
    first = rows[0] if rows else Row(1, {})
    names = [plain(text) for text in first.fields.values()]
    is_header = len(names) >= 3 and names[1] in _RELATION_HEADINGS
    lacks_column = (
        bool(_OTHER_HEADINGS.intersection(names[:3:2]))
        if is_header
        else len(names) < 3 or len(_HEADINGS.intersection(names[:3])) > 1
    )
    if lacks_column:
        raise Malformed(first.location, f"{_NO_COLUMNS} It has {listed(first.fields.values())}.")
    if is_header:
        return _renamed(rows[1:], [*_HEADERS[0], *names[3:]])
    if first.fields["1"].startswith("/a/["):
        return _renamed(rows, ["assertion", "relation", "head", "tail"])
    opening = [
        [plain(text.removeprefix("/r/")) for text in row.fields.values()] for row in rows[:20]
    ]
    is_first = names[1] not in _RELATION_NAMES and all(one[0] in _RELATION_NAMES for one in opening)
    ends = ["relation", "head", "tail"] if is_first else _HEADERS[0]
    is_weighed = re.fullmatch(r"[-+.,\de]*", first.fields.get("4", ""), re.IGNORECASE)
    return _renamed(rows, [*ends, *["weight"] * bool(is_weighed), "source"])


def _names_without_header(rows: list[Row]) -> list[Row]:
    return _renamed(rows, ["id", "name", "description"])


def _renamed(rows: list[Row], names: Sequence[str]) -> list[Row]:
    """Give the first columns these names, and drop any others."""
    return [Row(row.location, dict(zip(names, row.fields.values(), strict=False))) for row in rows]


def _json_rows(line: int, value: Any) -> list[Row]:
    """Return the rows in one JSON value, which is a row or a list of rows."""
    if isinstance(value, dict) and len(value) == 1:  # As in {"triples": [...]}.
        (inner,) = value.values()
        value = inner if isinstance(inner, list) else value
    if isinstance(value, list) and all(isinstance(one, dict | list) for one in value):
        return [_row_of(one, f"item {number}") for number, one in enumerate(value, 1)]
    return [_row_of(value, line)]


def _row_of(record: Any, location: int | str) -> Row:
    """Name the values of a mapping, of an object such as a `Candidate`, or of a bare triple."""
    if isinstance(record, Mapping):
        return Row(location, {str(name): value for name, value in record.items()})
    if all(hasattr(record, name) for name in _HEADERS[0]):
        return Row(location, {name: getattr(record, name) for name in _HEADERS[0]})
    if isinstance(record, Sequence) and not isinstance(record, str) and len(record) in (3, 4):
        return Row(location, dict(zip((*_HEADERS[0], "label"), record, strict=False)))
    raise Malformed(location, "this is no row with a head, a relation and a tail.")


def _with_triple(row: Row) -> TripleRow:
    for names in _HEADERS:
        if columns := layout_of(tuple(row.fields), Fields(names)).texts:
            triple = Triple(*(_text(row.fields[name], row.location) for name in columns))
            cells = {plain(name): value for name, value in row.fields.items()}
            return TripleRow(row.location, triple, cells)
    raise Malformed(row.location, f"{_NO_COLUMNS} It has {listed(row.fields)}.")


def _text(value: Any, location: int | str) -> str:
    if isinstance(value, list | dict):
        raise Malformed(location, "a head, a relation or a tail must be one text.")
    # A missing value is None, or NaN or NA where pandas wrote it.
    if value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>")):
        return ""
    return unguarded(str(value).encode(errors="replace").decode().strip())

"""Reads a table of triples, from a file in any of the tabular formats or from memory."""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from kbcomplete.corpus.readers import formats
from kbcomplete.corpus.readers.caption import Fields, Malformed, NoCaptions, Source
from kbcomplete.corpus.readers.field_names import layout_of, listed, plain
from kbcomplete.corpus.readers.json_values import json_values
from kbcomplete.corpus.readers.rows import Row
from kbcomplete.corpus.readers.tables import table_rows
from kbcomplete.errors import InputError
from kbcomplete.facts import Triple
from kbcomplete.relations import RELATIONS
from kbcomplete.util.files import read_blocks, text_lines
from kbcomplete.util.folders import StrPath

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
_NUMBERED = ("1", "2", "3")
_RELATION_NAMES = frozenset(map(plain, RELATIONS.numbers))
_NO_COLUMNS = "it needs the columns head, relation and tail."


class TripleRow(NamedTuple):
    #: The line or row, for messages.
    location: int | str
    #: The three cells as they are written. An empty cell is an empty string.
    triple: Triple
    #: All the row's cells, by the plain forms of their columns' names.
    cells: dict[str, Any]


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
            rows = _file_rows(os.fspath(source))
        else:
            records = source.to_dict("records") if hasattr(source, "to_dict") else source
            rows = [_row_of(one, f"row {number}") for number, one in enumerate(records, 1)]
        return list(map(_with_triple, rows))
    except Malformed as error:
        raise InputError(f"{source_label(source)}, {error}") from error


def _file_rows(path: str) -> list[Row]:
    table, suffix = _Table(path, Fields(_HEADERS[0])), formats.format_suffix(Path(path))
    content = b"".join(read_blocks(path, table.label))
    if formats.is_parquet(suffix, content):
        from kbcomplete.corpus.readers.parquet import parquet_records

        records = enumerate(parquet_records(content, table), 1)
        return [Row(f"row {number}", fields) for number, fields in records]
    if formats.is_workbook(suffix, content):
        from kbcomplete.corpus.readers.workbooks import workbook_tables

        return _below_a_header(
            path, lambda one: (row for _, rows in workbook_tables(content, one) for row in rows)
        )
    decoded = text_lines(iter([content]), table.label, formats.LONGEST_JSON_LINE)
    lines = list(itertools.dropwhile(lambda line: not line[1].strip(), formats.numbered(decoded)))
    if not lines:
        raise InputError(f"{table.label} is empty.")
    if formats.is_json(suffix, lines[0][1].strip()):
        return [row for one in json_values(iter(lines), table) for row in _json_rows(*one)]
    return _below_a_header(path, lambda one: table_rows(iter(lines), one))


def _below_a_header(path: str, read: Callable[[Source], Iterator[Row]]) -> list[Row]:
    """Read a table under each of the possible headers in turn, and then as one that has none.

    Without a header, the first row must have a relation of ConceptNet in its second or its first
    column. Otherwise a header with unknown names would be taken for a triple.
    """
    for names in _HEADERS:
        try:
            return list(read(_Table(path, Fields(names))))
        except NoCaptions:
            continue
    rows = read(_Table(path, Fields(_NUMBERED)))
    first = next(rows, Row(1, {}))
    for relation, head in (("2", "1"), ("1", "2")):
        name = plain(first.fields.get(relation, "").removeprefix("/r/"))
        if "3" in first.fields and name in _RELATION_NAMES:
            roles = dict(zip((head, relation, "3"), _HEADERS[0], strict=True))
            return [
                Row(row.location, {roles.get(key, key): cell for key, cell in row.fields.items()})
                for row in (first, *rows)
            ]
    raise Malformed(first.location, f"{_NO_COLUMNS} It has {listed(first.fields.values())}.")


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
    return str(value).encode(errors="replace").decode().strip()

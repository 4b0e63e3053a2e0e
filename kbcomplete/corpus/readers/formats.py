"""Detect a file's format from its name and its first lines, and hand it to the right reader."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from kbcomplete.corpus.readers import subtitles
from kbcomplete.corpus.readers.caption import Caption, Malformed, NoCaptions, Source
from kbcomplete.corpus.readers.grouping import captions_of
from kbcomplete.corpus.readers.json_rows import json_rows
from kbcomplete.corpus.readers.prose import FLICKR_TOKEN, flickr_captions, read_prose
from kbcomplete.corpus.readers.tables import is_table, table_rows
from kbcomplete.errors import InputError
from kbcomplete.util.files import LONGEST_LINE, read_blocks, text_lines

SUBTITLES = tuple(subtitles.FORMATS)
PLAIN_TEXT = (".txt", ".text", ".caption")
_JSON, _TABLES = (".json3", ".jsonl", ".ndjson", ".json"), (".csv", ".tsv")
_WORKBOOKS = (".xlsx", ".xls", ".ods")
#: A folder is searched for files with these suffixes. Of two files with the same captions, the one
#: whose suffix comes first is read, because it is likelier to have ids and times.
SUFFIXES = (*SUBTITLES, *_JSON, *_TABLES, ".parquet", *_WORKBOOKS, ".token", *PLAIN_TEXT)
#: The limit is high because a data set's whole JSON is often one line.
LONGEST_JSON_LINE = 1 << 30

_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
#: These formats are refused: read as plain text, they would yield their markup as captions.
_UNSUPPORTED = (".html", ".htm", ".rtf", ".pdf", ".docx", ".zip")
_JSON_START = re.compile(r'[\[\s]*\{\s*("|$)|\[[\[\s]*("|$)')
_LINES_LOOKED_AT = 20


def uncompressed(path: Path) -> Path:
    """Return the path without the suffix of its compression: `a.csv` for `a.csv.gz`."""
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path


def format_suffix(path: Path) -> str:
    return uncompressed(path).suffix.lower()


def is_parquet(suffix: str, start: bytes) -> bool:
    return suffix == ".parquet" or start.startswith(b"PAR1\x15")


def is_workbook(suffix: str, start: bytes) -> bool:
    return suffix in _WORKBOOKS or start.startswith(b"PK\3\4")


def is_json(suffix: str, first_line: str) -> bool:
    return suffix in _JSON or bool(_JSON_START.match(first_line))


def read_captions(source: Source) -> Iterator[Caption]:
    """Yield the captions in a file. A file with nothing but bad rows is refused in any case."""
    try:
        caption = None
        for caption in _read(source):
            yield caption
        if caption is None and source.first_bad_row:
            raise source.first_bad_row
    except Malformed as error:
        error.args = (f"{source.label}, {error}",)
        raise


def _read(source: Source) -> Iterator[Caption]:
    path, label = Path(source.path), source.label
    if (suffix := format_suffix(path)) in _UNSUPPORTED:
        raise InputError(f"{label} is a {suffix} file. Convert it to one of {', '.join(SUFFIXES)}.")
    longest = LONGEST_JSON_LINE if suffix in (".json", "") else LONGEST_LINE
    blocks = read_blocks(source.path, label, longest)
    start = next(blocks, b"")
    blocks = itertools.chain([start], blocks)
    if is_parquet(suffix, start):
        from kbcomplete.corpus.readers.parquet import parquet_rows

        content = source.path if path.suffix.lower() == ".parquet" else b"".join(blocks)
        return captions_of(parquet_rows(content, source), source)
    if is_workbook(suffix, start):
        from kbcomplete.corpus.readers.workbooks import read_workbook

        return read_workbook(b"".join(blocks), source)

    lines = numbered(text_lines(blocks, label, longest))
    first = list(itertools.islice((one for one in lines if one[1].strip()), 1))
    first += itertools.islice(lines, _LINES_LOOKED_AT)
    lines, opening = itertools.chain(first, lines), [text.strip() for _, text in first]
    if not first:
        return iter(())
    if suffix not in _JSON + _TABLES and (kind := subtitles.subtitle_format(opening, suffix)):
        return subtitles.read_subtitles(lines, kind, source)
    if is_json(suffix, opening[0]):
        return captions_of(json_rows(lines, source), source)
    if FLICKR_TOKEN.match(opening[0]):
        return flickr_captions(lines, source)
    if suffix in _TABLES or is_table(opening, source):
        return captions_of(table_rows(lines, source), source)
    return read_prose(lines, source)


def numbered(lines: Iterator[str]) -> Iterator[tuple[int, str]]:
    """Yield each line's number and text, and refuse a file that is not text."""
    for number, line in enumerate(lines, 1):
        if "\0" in line:
            error = NoCaptions if number == 1 else Malformed
            raise error(number, "not text in UTF-8, UTF-16 or Windows-1252: it has a null byte.")
        # Files that were joined together have a byte order mark at the start of each.
        yield number, line.removeprefix("\ufeff")

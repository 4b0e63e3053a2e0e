"""Detect a file's format from its name and its first lines, and hand it to the right reader."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from kbcomplete.corpus.readers.caption import Caption, Fields, Malformed
from kbcomplete.corpus.readers.json_rows import json_rows
from kbcomplete.corpus.readers.rows import captions_of
from kbcomplete.corpus.readers.subtitles import is_subtitles, read_subtitles
from kbcomplete.corpus.readers.tables import is_table, parquet_rows, table_rows
from kbcomplete.errors import InputError
from kbcomplete.util.files import LONGEST_LINE, read_blocks, split_lines
from kbcomplete.util.plain_text import file_name

_JSON, _TABLES, _SUBTITLES = (".jsonl", ".ndjson", ".json"), (".csv", ".tsv"), (".srt", ".vtt")
#: A folder is searched for files with these suffixes.
SUFFIXES = (*_JSON, *_TABLES, *_SUBTITLES, ".parquet", ".txt", ".text", ".token")
#: The limit is high because a data set's whole JSON is often one line.
LONGEST_JSON_LINE = 1 << 30

_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
#: These formats are refused: read as plain text, they would yield their markup as captions.
_UNSUPPORTED = (".xml", ".html", ".ttml", ".ass", ".ssa", ".rtf", ".pdf", ".xlsx", ".docx", ".zip")
_JSON_START = re.compile(r'[\[\s]*\{\s*("|$)|\[[\[\s]*("|$)')
_FLICKR_TOKEN = re.compile(r"(\S+\.(?:jpe?g|png))#\d+(?:\s|$)", re.IGNORECASE)
_LINES_LOOKED_AT = 20


def format_suffix(path: Path) -> str:
    """Return the suffix that names the format, ignoring compression: `.csv` for `a.csv.gz`."""
    name = path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path
    return name.suffix.lower()


def read_captions(source: str, fields: Fields) -> Iterator[Caption]:
    """Yield the captions in a file, or in standard input if `source` is `-`."""
    label = "standard input" if source == "-" else source
    try:
        yield from _read(source, label, fields)
    except Malformed as error:
        raise InputError(f"{label}, {error}") from error


def _read(source: str, label: str, fields: Fields) -> Iterator[Caption]:
    suffix, name = format_suffix(Path(source)), file_name(label)
    if suffix in _UNSUPPORTED:
        raise InputError(f"{label} is a {suffix} file. Convert it to one of {', '.join(SUFFIXES)}.")
    longest = LONGEST_JSON_LINE if suffix in (".json", "") else LONGEST_LINE
    blocks = read_blocks(source, label, longest)
    start = next(blocks, b"")
    blocks = itertools.chain([start], blocks)
    if suffix == ".parquet" or start.startswith(b"PAR1\x15"):
        is_packed = source == "-" or Path(source).suffix.lower() != ".parquet"
        return captions_of(
            parquet_rows(b"".join(blocks) if is_packed else source, fields), fields, name
        )

    lines = _decoded(split_lines(blocks, label, longest))
    first = list(itertools.islice((one for one in lines if one[1].strip()), 1))
    first += itertools.islice(lines, _LINES_LOOKED_AT)
    lines, opening = itertools.chain(first, lines), [text.strip() for _, text in first]
    if not first:
        return iter(())
    if suffix in _SUBTITLES or (suffix not in _JSON and is_subtitles(opening)):
        return read_subtitles(lines, name)
    if suffix in _JSON or _JSON_START.match(opening[0]):
        return captions_of(json_rows(lines, fields), fields, name)
    if _FLICKR_TOKEN.match(opening[0]):
        return _flickr_captions(lines)
    if suffix in _TABLES or is_table(opening, fields):
        return captions_of(table_rows(lines, fields), fields, name)
    return (Caption(str(number), None, text) for number, text in lines)


def _decoded(lines: Iterator[bytes]) -> Iterator[tuple[int, str]]:
    """Yield each line's number and text, and refuse a line that is not UTF-8."""
    for number, raw in enumerate(lines, 1):
        try:
            line = raw.decode().removeprefix("\ufeff")
        except UnicodeDecodeError:
            line = "\0"
        if "\0" in line:
            raise Malformed(number, "not UTF-8 text. Save the file as UTF-8.")
        yield number, line


def _flickr_captions(lines: Iterator[tuple[int, str]]) -> Iterator[Caption]:
    """Read Flickr's token format, whose lines are like `photo.jpg#0 A dog runs.`"""
    for number, line in lines:
        if token := _FLICKR_TOKEN.match(line := line.strip()):
            yield Caption(token[1], token[1], line[token.end() :])
        elif line:
            raise Malformed(number, "expected an image, #, a number and a caption, as above.")

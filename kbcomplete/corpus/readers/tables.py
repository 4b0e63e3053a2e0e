"""Read the rows of CSV and TSV files, and find the header of any table."""

import csv
import itertools
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from kbcomplete.corpus.readers.caption import Fields, Malformed, NoCaptions, Source
from kbcomplete.corpus.readers.field_names import layout_of, listed, wanted_text
from kbcomplete.corpus.readers.rows import Row
from kbcomplete.util.files import LONGEST_LINE
from kbcomplete.util.progress import log

_DELIMITERS = "\t,;|"
#: The header is looked for in this many lines, because a title or comments may stand above it.
LINES_SEARCHED = 20
_LONGEST_NAME = 40
_PART_OF_SENTENCE = re.compile(r"(and|but|or|the|an?) |(\S+ ){3,}\S*[.!]$")


class Header(NamedTuple):
    #: Its index among the table's first lines, or -1 if the table has none.
    line: int
    names: list[str]
    delimiter: str = ""


def is_table(opening: Sequence[str], source: Source) -> bool:
    """Say whether a file without a table's suffix is a table.

    It is one if it starts with a header, if each of its lines has a tab between two cells, or if
    the user gave the text's column by number.
    """
    if _are_numbers(source.fields) or all("\t" in line for line in filter(None, opening)):
        return True
    for header in _possible_headers(opening[:1]):
        layout = layout_of(tuple(header.names), source.fields)
        has_rows = all(header.delimiter in line for line in opening[1:2])
        if len(header.names) < 2 or not has_rows or not _names_the_text(header, source.fields):
            continue
        ids = [name for name in layout.ids + layout.row_ids if re.search("_|id$", name.lower())]
        if header.delimiter == "\t" or ids or (layout.starts and layout.ends):
            return True
        # The line may also be prose or a list of tags. Those have a space after each comma.
        if f"{header.delimiter} " not in opening[0] or source.fields.texts:
            log.info(
                "Reading %s as a table with the columns %s.", source.label, listed(header.names)
            )
            return True
    return False


def table_rows(lines: Iterator[tuple[int, str]], source: Source) -> Iterator[Row]:
    """Yield the rows of delimited text. Without a header, the columns are named 1, 2, and so on."""
    first = list(itertools.islice(lines, LINES_SEARCHED))
    opening = [text for _, text in first]
    likeliest = "\t" if "\t" in opening[0] else max(_DELIMITERS[1:], key=opening[0].count)
    top = Header(0, _cells(opening[0], likeliest), likeliest)
    header = choose_header(_possible_headers(opening), top, first[0][0], source)
    say_what_is_above(opening[: max(header.line, 0)], source.label)
    records = _records(itertools.chain(first[header.line + 1 :], lines), header, source)
    return rows_below(header, records, source)


def choose_header(
    possible: Iterable[Header], top: Header, location: int | str, source: Source
) -> Header:
    """Choose a table's header, or number its columns if the user gave the text's by number.

    A header must name a text field. A line with several columns is preferred to a line with one,
    which may be a title. After that the earliest line wins, and then the delimiter that gives the
    most columns. `top` is the table's first line, at `location`.
    """
    fitting = [one for one in possible if _names_the_text(one, source.fields)]
    if _are_numbers(source.fields):
        numbered = Header(-1, [str(n + 1) for n in range(len(top.names))], top.delimiter)
        fitting = [
            one
            for one in fitting
            if not one.line and all(map(str.isdigit, filter(None, one.names)))
        ] or [numbered]
    if not fitting:
        raise NoCaptions(
            location,
            f"no {wanted_text(source.fields)} among the fields {listed(top.names)}. Name the "
            "text's with --text-field, or give its number if the file has no header.",
        )
    return max(fitting, key=lambda one: (sum(map(bool, one.names)) > 1, -one.line, len(one.names)))


def say_what_is_above(lines: Iterable[str], label: str) -> None:
    """Tell the user of the lines above a table's header, apart from Excel's `sep=` line."""
    if above := [one for one in lines if one.strip(_DELIMITERS + " ") and one[:4] != "sep="]:
        log.warning("%s: passed over what stands above the header: %s.", label, listed(above))


def rows_below(
    header: Header, records: Iterable[tuple[int | str, list[str]]], source: Source
) -> Iterator[Row]:
    """Name the cells of each record, leaving out empty records and repeats of the header."""
    names = header.names
    columns = {name: names.index(name) for name in names if name}
    for location, cells in records:
        if cells == names or not any(cells):
            continue
        if len(cells) != len(names) and (any(names[len(cells) :]) or any(cells[len(names) :])):
            cause = (
                f"{len(cells)} cells where the header has {len(names)}. A text with "
                f"{header.delimiter!r} or a line break in it needs quotes around it."
            )
            source.reject(Malformed(location, cause))
        else:
            yield Row(location, {name: cells[column] for name, column in columns.items()})


def _are_numbers(chosen: Fields) -> bool:
    return bool(chosen.texts) and all(map(str.isdigit, chosen.texts))


def _possible_headers(opening: Sequence[str]) -> Iterator[Header]:
    for (index, line), delimiter in itertools.product(enumerate(opening), _DELIMITERS):
        yield Header(index, _cells(line[:10_000], delimiter), delimiter)


def _names_the_text(header: Header, chosen: Fields) -> bool:
    """Say whether a line names a text field, and is not a sentence that has such a word in it."""
    names = header.names
    if not layout_of(tuple(names), chosen).texts:
        return False
    is_sentence = any(map(_PART_OF_SENTENCE.match, names))
    return bool(chosen.texts) or not (is_sentence or max(map(len, names)) > _LONGEST_NAME)


def _cells(line: str, delimiter: str) -> list[str]:
    """Split one line into cells. Quotes that enclose no cell are text, as in most TSV files."""
    cells = line.split(delimiter)
    if '"' in line:
        with suppress(csv.Error):
            cells = next(
                csv.reader([line], delimiter=delimiter, strict=True, skipinitialspace=True)
            )
    return [cell.strip() for cell in cells]


def _records(
    lines: Iterator[tuple[int, str]], header: Header, source: Source
) -> Iterator[tuple[int, list[str]]]:
    """Yield each record's first line number and its cells. A quoted cell may span lines."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    delimiter, width = header.delimiter, len(header.names)
    # Lines wait here if they were looked at early, or were swallowed by a quote that never closed.
    waiting: deque[tuple[int, str]] = deque()

    def take() -> tuple[int, str] | None:
        return waiting.popleft() if waiting else next(lines, None)

    def continuing(taken: list[tuple[int, str]]) -> Iterator[str]:
        yield f"{taken[0][1]}\n"
        for one in iter(take, None):
            taken.append(one)
            yield f"{one[1]}\n"

    for number, line in iter(take, None):
        may_span = '"' in line
        if may_span and delimiter in "\t|":
            waiting.extend([] if waiting else itertools.islice(lines, 1))
            following = waiting[0][1].count(delimiter) if waiting else width
            may_span = (
                line.count('"') % 2 == 1 and min(line.count(delimiter), following) < width - 1
            )
        if not may_span:
            yield number, _cells(line, delimiter)
            continue
        taken = [(number, line)]
        reader = csv.reader(
            continuing(taken), delimiter=delimiter, strict=True, skipinitialspace=True
        )
        try:
            cells = next(reader)
        except csv.Error as error:
            source.reject(Malformed(number, f"a quote is not closed, or not doubled ({error})."))
            waiting.extendleft(reversed(taken[1:]))
        else:
            yield number, [cell.strip() for cell in cells]

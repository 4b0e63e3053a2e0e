"""Read the rows of CSV, TSV and Parquet files."""

import csv
import itertools
from collections.abc import Iterator, Sequence

from kbcomplete.corpus.readers.caption import Fields, Malformed
from kbcomplete.corpus.readers.field_names import layout_of, listed
from kbcomplete.corpus.readers.rows import Row
from kbcomplete.util.files import LONGEST_LINE

_DELIMITERS = "\t,;|"
#: The header is looked for in this many lines, because a title or comments may stand above it.
_LINES_SEARCHED = 20
_LONGEST_NAME = 40


def is_table(opening: Sequence[str], chosen: Fields) -> bool:
    """Say whether a file without a table's suffix is a table.

    It is one if it starts with a header, or if the user gave the text's column by number.
    """
    if _is_number(chosen.text):
        return True
    found = _header(opening[:1], chosen)
    return bool(found and len(found[2]) > 1 and all(found[1] in line for line in opening[1:2]))


def table_rows(lines: Iterator[tuple[int, str]], chosen: Fields) -> Iterator[Row]:
    """Yield the rows of delimited text. Without a header, the columns are named 1, 2, and so on."""
    first = list(itertools.islice(lines, _LINES_SEARCHED))
    opening = [text for _, text in first]
    likeliest = "\t" if "\t" in opening[0] else max(_DELIMITERS[1:], key=opening[0].count)
    cells = _cells(opening[0], likeliest)
    numbered = (-1, likeliest, [str(column + 1) for column in range(len(cells))])
    if not (found := _header(opening, chosen) or (_is_number(chosen.text) and numbered)):
        raise Malformed(
            first[0][0],
            f"no {repr(chosen.text) if chosen.text else 'text'} among the fields "
            f"{listed(tuple(cells))}. Name the text's with --text-field, or give its number if "
            "the file has no header.",
        )
    above, delimiter, header = found
    columns = {name: header.index(name) for name in header}
    for number, row in _records(itertools.chain(first[above + 1 :], lines), delimiter, len(header)):
        if row == header or not "".join(row).strip():
            continue
        is_short = any(header[len(row) :])
        if is_short or "".join(row[len(header) :]).strip():
            raise Malformed(
                number,
                f"{len(row)} cells where the header has {len(header)}. A text with "
                f"{delimiter!r} or a line break in it needs quotes around it.",
            )
        yield Row(number, {name: row[column] for name, column in columns.items() if name})


def _is_number(name: str | None) -> bool:
    return name is not None and name.isdigit()


def _header(opening: Sequence[str], chosen: Fields) -> tuple[int, str, list[str]] | None:
    """Return the header's index in `opening`, its delimiter and its names, or None.

    A header must name a text field. A line with several columns is preferred to a line with one,
    which may be a title. After that the earliest line wins, and then the delimiter that gives the
    most columns.
    """
    fitting = []
    for (index, line), delimiter in itertools.product(enumerate(opening), _DELIMITERS):
        names = _cells(line[:10_000], delimiter)
        if layout_of(tuple(names), chosen).texts and max(map(len, names)) <= _LONGEST_NAME:
            fitting.append((index, delimiter, names))
    if _is_number(chosen.text):
        fitting = [
            one for one in fitting if not one[0] and all(map(str.isdigit, filter(None, one[2])))
        ]
    return max(fitting, key=lambda one: (min(len(one[2]), 2), -one[0], len(one[2])), default=None)


def _cells(line: str, delimiter: str) -> list[str]:
    """Split one line into cells. Quotes that enclose no cell are text, as in most TSV files."""
    try:
        cells = next(
            csv.reader([line], delimiter=delimiter, strict=True, skipinitialspace=True), []
        )
    except csv.Error:
        cells = line.split(delimiter)
    return [cell.strip() for cell in cells]


def _records(
    lines: Iterator[tuple[int, str]], delimiter: str, width: int
) -> Iterator[tuple[int, list[str]]]:
    """Yield each record's first line number and its cells. A quoted cell may span lines."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    with_next = itertools.pairwise(itertools.chain(lines, [(0, delimiter * width)]))
    for (number, line), (_, following) in with_next:
        is_cut = min(line.count(delimiter), following.count(delimiter)) < width - 1
        if '"' not in line or (delimiter in "\t|" and not (is_cut and line.count('"') % 2)):
            yield number, _cells(line, delimiter)
            continue
        texts = (f"{text}\n" for text in itertools.chain([line], (one[1] for one, _ in with_next)))
        try:
            cells = next(csv.reader(texts, delimiter=delimiter, strict=True, skipinitialspace=True))
        except csv.Error as error:
            raise Malformed(number, f"a quote is not closed, or not doubled ({error}).") from error
        yield number, [cell.strip() for cell in cells]


def parquet_rows(source: str | bytes, chosen: Fields) -> Iterator[Row]:
    """Yield the rows of a Parquet file, given its path or its content."""
    import pyarrow
    from pyarrow import parquet

    from kbcomplete.corpus.readers.json_rows import nested_rows

    try:
        with parquet.ParquetFile(
            pyarrow.BufferReader(source) if isinstance(source, bytes) else source
        ) as file:
            # Binary columns are skipped, because data sets keep their images beside the captions.
            names = [one.name for one in file.schema_arrow if "binary" not in str(one.type)]
            batches = file.iter_batches(4096, columns=names)
            for number, fields in enumerate((row for one in batches for row in one.to_pylist()), 1):
                yield from nested_rows(fields, number, chosen)
    except (pyarrow.ArrowException, OSError) as error:
        raise Malformed("at its end", f"not a whole Parquet file ({error}).") from error

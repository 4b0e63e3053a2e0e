"""Read the sheets of an Excel or OpenDocument workbook."""

import io
import itertools
from collections.abc import Iterator
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from kbcomplete.corpus.readers.caption import Caption, Malformed, NoCaptions, Source
from kbcomplete.corpus.readers.grouping import captions_of
from kbcomplete.corpus.readers.rows import Row
from kbcomplete.corpus.readers.tables import (
    LINES_SEARCHED,
    Header,
    choose_header,
    rows_below,
    say_what_is_above,
)
from kbcomplete.util.progress import log


def read_workbook(content: bytes, source: Source) -> Iterator[Caption]:
    """Yield the captions of every sheet that has a column of text."""
    for name, rows in workbook_tables(content, source):
        yield from captions_of(rows, source, name)


def workbook_tables(content: bytes, source: Source) -> Iterator[tuple[str, Iterator[Row]]]:
    """Yield the name and rows of every sheet that has the wanted columns, and name the others."""
    without_text, has_text = [], False
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for name in workbook.sheet_names:
            try:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                rows = _sheet_rows(sheet, source)
            except NoCaptions as error:
                without_text.append(error)
                continue
            for first in rows:
                has_text = True
                yield name, itertools.chain([first], rows)
    except CalamineError as error:
        raise Malformed("at its start", f"not a workbook, or a damaged one ({error}).") from error
    if without_text and not has_text:
        raise without_text[0]
    for lack in without_text:
        log.warning("%s: passed over %s", source.label, lack)


def _sheet_rows(sheet: Any, source: Source) -> Iterator[Row]:
    if sheet.start is None:
        return iter(())
    texts = enumerate(([_text(cell) for cell in row] for row in sheet.iter_rows()), 1)
    records = ((f"sheet {sheet.name!r}, row {row}", cells) for row, cells in texts if any(cells))
    if not (first := list(itertools.islice(records, LINES_SEARCHED))):
        return iter(())
    possible = [Header(index, cells) for index, (_, cells) in enumerate(first)]
    header = choose_header(possible, possible[0], first[0][0], source)
    say_what_is_above(
        (" ".join(one.names) for one in possible[: max(header.line, 0)]), source.label
    )
    return rows_below(header, itertools.chain(first[header.line + 1 :], records), source)


def _text(cell: object) -> str:
    """Return a cell as text. A workbook stores the id 7 as the number 7.0."""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip()

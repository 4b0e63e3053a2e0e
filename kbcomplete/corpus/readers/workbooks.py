"""Read the sheets of an Excel or OpenDocument workbook."""

import io
import itertools
from collections.abc import Iterator
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from kbcomplete.corpus.readers.caption import Caption, Malformed, NoCaptions, Source
from kbcomplete.corpus.readers.grouping import captions_of
from kbcomplete.corpus.readers.tables import (
    LINES_SEARCHED,
    Header,
    choose_header,
    rows_below,
    say_what_is_above,
)
from kbcomplete.util.progress import log


def read_workbook(content: bytes, source: Source) -> Iterator[Caption]:
    """Yield the captions of every sheet that has a column of text, and name the other sheets."""
    without_text, has_text = [], False
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for name in workbook.sheet_names:
            try:
                for caption in _read_sheet(
                    workbook.get_sheet_by_name(name, load_merged_cells=False), source
                ):
                    has_text = True
                    yield caption
            except NoCaptions as error:
                without_text.append(error)
    except CalamineError as error:
        raise Malformed("at its start", f"not a workbook, or a damaged one ({error}).") from error
    if without_text and not has_text:
        raise without_text[0]
    for lack in without_text:
        log.warning("%s: passed over %s", source.label, lack)


def _read_sheet(sheet: Any, source: Source) -> Iterator[Caption]:
    if sheet.start is None:
        return
    texts = enumerate(([_text(cell) for cell in row] for row in sheet.iter_rows()), 1)
    records = ((f"sheet {sheet.name!r}, row {row}", cells) for row, cells in texts if any(cells))
    if not (first := list(itertools.islice(records, LINES_SEARCHED))):
        return
    possible = [Header(index, cells) for index, (_, cells) in enumerate(first)]
    header = choose_header(possible, possible[0], first[0][0], source)
    say_what_is_above(
        (" ".join(one.names) for one in possible[: max(header.line, 0)]), source.label
    )
    rows = rows_below(header, itertools.chain(first[header.line + 1 :], records), source)
    yield from captions_of(rows, source, sheet.name)


def _text(cell: object) -> str:
    """Return a cell as text. A workbook stores the id 7 as the number 7.0."""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip()

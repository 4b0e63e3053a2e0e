"""Read the rows of a sheet of candidates, as a spreadsheet has saved it."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from kbcomplete.errors import InputError
from kbcomplete.graph.decisions import parse_status
from kbcomplete.review.workbook import worksheets
from kbcomplete.util.files import read_blocks, text_lines
from kbcomplete.util.folders import StrPath
from kbcomplete.util.plain_text import unguarded

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_LONGEST_HEADER = 10_000
#: This matches a candidate's key next to a delimiter. Inside a cell, that shows that an unclosed
#: quote has swallowed other rows.
_KEY_CELL = re.compile(r'[,;\t] *"*(k[a-z2-7]{12})\b|\b(k[a-z2-7]{12})"* *[,;\t]', re.IGNORECASE)
UNCLOSED_QUOTE = (
    'A quote (") opens a cell here and is not closed, so the rows below would be read as its text. '
    'Remove it, or write it as in "6"" nail".'
)


class SheetRow(NamedTuple):
    #: The line on which the row begins.
    line: int
    cells: dict[str, str]
    #: The cells beyond the header's last column.
    surplus: list[str]

    @property
    def key(self) -> str:
        return self.cell("key").lower()

    @property
    def seen(self) -> str:
        """The status that the candidate had when the sheet was written."""
        return (self.cell("decided_at") and parse_status(self.cell("status"))) or "pending"

    @property
    def mark(self) -> str:
        """The reviewer's mark: the decision cell, or else a status typed over `pending`."""
        status = "" if self.cell("decided_at") else self.cell("status")
        return self.cell("decision") or ("" if status.lower() == "pending" else status)

    @property
    def keys_within_cells(self) -> set[str]:
        """The keys inside cells that span several lines, which may belong to swallowed rows."""
        texts = (text for text in [*self.cells.values(), *self.surplus] if "\n" in text)
        return {"".join(found).lower() for text in texts for found in _KEY_CELL.findall(text)}

    def cell(self, column: str) -> str:
        return unguarded(self.cells.get(column, "").strip())


def sheet_rows(file: StrPath) -> Iterator[SheetRow]:
    """Read the rows below the header of a workbook's sheets, or of a CSV file."""
    is_workbook = Path(file).suffix.lower() in _WORKBOOKS
    if (rows := _workbook_rows(file) if is_workbook else _csv_rows(file)) is None:
        raise InputError(
            f"{file} has no header with the columns key and decision. Write a sheet with "
            "`kbc export FILE.xlsx --status pending`, and save it as .xlsx or as CSV UTF-8."
        )
    return rows


def _header(names: list[str]) -> list[str] | None:
    header = [name.strip().lower() for name in names]
    return header if "key" in header and ("decision" in header or "status" in header) else None


def _row(line: int, header: list[str], cells: list[str]) -> SheetRow:
    named = list(zip(header, cells, strict=False))
    return SheetRow(line, dict(reversed(named)), cells[len(header) :])


def _workbook_rows(file: StrPath) -> Iterator[SheetRow] | None:
    tables = []
    for sheet in worksheets(file):
        for above, names in enumerate(sheet, 1):
            if header := _header(names):
                below = enumerate(sheet[above:], above + 1)
                tables.append([_row(line, header, cells) for line, cells in below])
                break
    return (row for table in tables for row in table) if tables else None


def _csv_rows(file: StrPath) -> Iterator[SheetRow] | None:
    """Read a file whose delimiter is a comma, a semicolon or a tab."""
    text = "".join(f"{line}\n" for line in text_lines(read_blocks(file, str(file)), str(file)))
    for delimiter in ",;\t":
        lines = io.StringIO(text, newline=None)
        for above, line in enumerate(lines, 1):
            names = next(csv.reader([line[:_LONGEST_HEADER]], delimiter=delimiter), [])
            if header := _header(names):
                return _rows_below(header, above, lines, delimiter, file)
    return None


def _rows_below(
    header: list[str], above: int, lines: Iterator[str], delimiter: str, file: StrPath
) -> Iterator[SheetRow]:
    reader, line = csv.reader(lines, delimiter=delimiter, strict=True), above + 1
    try:
        for cells in reader:
            yield _row(line, header, cells)
            line = above + reader.line_num + 1
    except csv.Error as error:
        cause = (
            UNCLOSED_QUOTE
            if "end of data" in str(error) or above + reader.line_num > line
            else f"It is not CSV ({error})."
        )
        raise InputError(f"{file}, line {line}: {cause} Nothing was changed.") from error

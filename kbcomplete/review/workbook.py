"""Write a sheet of candidates as an Excel workbook, and read one back as rows of text."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from kbcomplete.errors import InputError
from kbcomplete.review.export_formats import SHEET_COLUMNS, Row
from kbcomplete.util.folders import StrPath
from kbcomplete.util.plain_text import cell_text

MOST_ROWS = 2**20 - 1
_WIDTHS = {"head": 22, "relation": 16, "tail": 24, "note": 20, "evidence": 90, "key": 16}


def write_workbook(file: Path, rows: Iterable[Row]) -> None:
    """Write the rows below a frozen header. Every text is stored as text, never as a formula."""
    import xlsxwriter

    with xlsxwriter.Workbook(file, {"constant_memory": True}) as workbook:
        sheet, bold = workbook.add_worksheet("candidates"), workbook.add_format({"bold": True})
        # A name that a reviewer types stays text too, where Excel would make `march 1` a date.
        as_text = workbook.add_format({"num_format": "@"})
        for column, name in enumerate(SHEET_COLUMNS):
            sheet.set_column(
                column, column, _WIDTHS.get(name, 12), as_text if name in _WIDTHS else None
            )
            sheet.write_string(0, column, name, bold)
        number = 0
        for number, row in enumerate(rows, 1):
            for column, name in enumerate(SHEET_COLUMNS):
                if isinstance(value := row.get(name), int | float):
                    sheet.write_number(number, column, value)
                elif text := cell_text(value):
                    sheet.write_string(number, column, text)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, number, len(SHEET_COLUMNS) - 1)
        offered = {"validate": "list", "source": ["accept", "reject", "redundant"]}
        sheet.data_validation(1, 0, max(1, number), 0, offered | {"show_error": False})


def worksheets(file: StrPath) -> Iterator[list[list[str]]]:
    """Yield the cells of each of a workbook's sheets, from its first row on."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with Path(file).open("rb") as content:
            workbook = CalamineWorkbook.from_filelike(content)
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            rows = sheet.to_python(skip_empty_area=False)
            yield [[_text(cell) for cell in row] for row in rows]
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror or error}.") from error
    except CalamineError as error:
        raise InputError(f"{file} is not a workbook, or a damaged one ({error}).") from error


def _text(cell: object) -> str:
    """Return a cell as text. A workbook stores a typed 1 as the number 1.0."""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)

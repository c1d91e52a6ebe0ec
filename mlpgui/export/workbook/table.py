"""Writes a table as an Excel workbook: numbers as numbers, dates as dates, and text as text."""

import io
from collections.abc import Callable
from typing import Any, BinaryIO

import numpy as np

from mlpgui.data.table import DAY, Column, Table, date_text, number_text
from mlpgui.errors import Progress, UserError
from mlpgui.export.workbook.formulas import DAYS_BEFORE_1970
from mlpgui.export.workbook.sheet import CELL_CHARACTERS, SHEET_COLUMNS, SHEET_ROWS, Sheet
from mlpgui.pacing import yielding

SHEET = "Predictions"
MOST_CELLS = 10_000_000
FIRST_TRUE_DAY = 61
"""1 March 1900. Excel counts a 29 February before it, and shows no date before that year."""
_CELLS_A_STEP = 2000


def write_workbook(file: BinaryIO, table: Table, progress: Progress) -> None:
    import xlsxwriter

    _check_fits(table)
    progress = yielding(progress)
    # In memory, XlsxWriter leaves no temporary files and has no disk errors of its own.
    content = io.BytesIO()
    book = xlsxwriter.Workbook(content, {"in_memory": True})
    sheet = Sheet(book, SHEET, list(map(_width, table.columns)))
    sheet.cells.freeze_panes(1, 0)
    sheet.heading(1, 0, *table.names)
    for at, column in enumerate(table.columns):
        put, rows = _cell_writer(book, sheet, at, column), np.flatnonzero(~column.missing)
        for start in range(0, len(rows), _CELLS_A_STEP):
            some = rows[start : start + _CELLS_A_STEP]
            for row, value in zip(some.tolist(), column.values[some].tolist(), strict=True):
                put(row + 2, value)
            progress(0.5 * (at + start / len(rows)) / len(table.columns))
    book.close()
    progress(1.0)
    file.write(content.getbuffer())


def _width(column: Column) -> int:
    texts = [column.name, *map(column.text, range(min(len(column.values), 50)))]
    return min(max(8, *map(len, texts)), 22) + 2


def _cell_writer(book: Any, sheet: Sheet, at: int, column: Column) -> Callable[[int, Any], None]:
    def label(row: int, code: int) -> None:
        sheet.put(row, at, column.labels[code])

    def number(row: int, value: float) -> None:
        if abs(value) < 1e308:
            # Most cells are numbers, so these skip `put`.
            sheet.cells.write_number(row - 1, at, value)
        else:
            sheet.put(row, at, number_text(value))

    def date(row: int, milliseconds: float) -> None:
        if (days := milliseconds / DAY + DAYS_BEFORE_1970) >= FIRST_TRUE_DAY:
            sheet.put(row, at, days, style=style)
        else:
            sheet.put(row, at, date_text(milliseconds))

    if column.kind != "date":
        return label if column.has_labels else number
    timed = (column.values[~column.missing] % DAY).any()
    style = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss" if timed else "yyyy-mm-dd"})
    return date


def _check_fits(table: Table) -> None:
    """XlsxWriter would leave out in silence what a sheet has no room for."""
    rows, columns = table.rows, len(table.columns)
    if rows >= SHEET_ROWS or columns > SHEET_COLUMNS or rows * columns > MOST_CELLS:
        reason = (
            f"{rows:,} rows of {columns:,} columns are beyond the limit of {SHEET_ROWS - 1:,} rows, "
            f"{SHEET_COLUMNS:,} columns or {MOST_CELLS:,} cells"
        )
    elif any(max(map(len, (c.name, *c.labels))) > CELL_CHARACTERS for c in table.columns):
        reason = f"a text is longer than the {CELL_CHARACTERS:,} characters of a cell"
    else:
        return
    raise UserError(f"The answers do not fit a workbook: {reason}. Save them as .csv.")

"""Finds the rows of one sheet of an Excel or OpenDocument workbook."""

import zipfile
from dataclasses import replace
from typing import Any, BinaryIO

import python_calamine as calamine

from mlpgui.data import limits
from mlpgui.data.reading import notes
from mlpgui.data.reading.batches import Record
from mlpgui.data.reading.cells.numbers import is_number
from mlpgui.data.reading.dialect import is_blank
from mlpgui.data.reading.grid import Grid, memory_grid
from mlpgui.data.reading.layout import FOOTER_ROWS, SAMPLE_ROWS, drop_footer, find_layout
from mlpgui.data.reading.options import ReadOptions, Schema
from mlpgui.data.table import listing, number_text
from mlpgui.errors import Progress, UserError


def workbook_grid(
    stream: BinaryIO, options: ReadOptions, schema: Schema | None, progress: Progress
) -> tuple[Grid, ReadOptions, tuple[str, ...]]:
    try:
        can_merge = True
        if zipfile.is_zipfile(stream):
            with zipfile.ZipFile(stream) as archive:
                unpacked = sum(entry.file_size for entry in archive.infolist())
                can_merge = "content.xml" not in archive.namelist()
            limits.check_bytes(unpacked, limits.MAX_BYTES)
        stream.seek(0)
        book = calamine.CalamineWorkbook.from_filelike(stream)
        sheets = tuple(book.sheet_names)
        if options.sheet and options.sheet not in sheets:
            raise UserError(f"It has no sheet “{options.sheet}”. It has {listing(sheets)}.")
        visible = calamine.SheetVisibleEnum.Visible
        shown = [sheet.name for sheet in book.sheets_metadata if sheet.visible == visible]
        names = [options.sheet] if options.sheet else shown
        records: list[Record] = []
        for name in names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=can_merge)
            # A cover sheet of a few remarks is passed over for one that holds a table.
            is_table = sheet.height > 1 and sheet.width > 1
            if sheet.height and (is_table or not records):
                limits.check_shape(sheet.height, sheet.width)
                merges = sheet.merged_cell_ranges if can_merge else []
                records, options = _records(sheet, merges, progress), replace(options, sheet=name)
            if is_table:
                break
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise UserError(
            f"It cannot be opened as a workbook ({error}). Save the table's sheet as CSV, "
            "or unpack the file if it is a zip archive."
        ) from None
    if not records:
        raise UserError(f"Sheet “{options.sheet}” is empty." if options.sheet else "It is empty.")
    used = replace(options, encoding=None, separator=None, decimal=".")
    layout = find_layout(sample := records[:SAMPLE_ROWS], used, schema)
    end = len(records) - drop_footer(records[-FOOTER_ROWS:], sample, layout)
    if len(names) > 1:
        layout.notes.append(notes.one_of_sheets(str(used.sheet), tuple(names)))
    return memory_grid(records[layout.start : end], layout), used, sheets


def _records(sheet: Any, merges: Any, progress: Progress) -> list[Record]:
    records: list[Record] = []
    left, merges = sheet.start[1], sorted(merges)[:1000]
    for line, row in enumerate(sheet.iter_rows(preserve_errors=True), 1):
        cells = list(map(_cell_text, row))
        # A heading stands over each of its columns, but a title stays one cell.
        for (top, first), (_, last) in merges if len(records) < 20 and any(cells[1:]) else ():
            span = cells[first - left : last - left + 1]
            if top == line - 1 and first >= left and span and not is_number(span[0]):
                cells[first - left : last - left + 1] = span[:1] * len(span)
        if not is_blank(cells):
            records.append((line, cells))
        if line % 100 == 0:
            progress(line / sheet.height)
    return records


def _cell_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return number_text(value)
    return str(value.value if isinstance(value, calamine.CellError) else value)

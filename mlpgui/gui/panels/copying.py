"""Copies the selected cells of a table of rows, in the background if they are many."""

from collections.abc import Iterable

from PySide6.QtCore import QLocale
from PySide6.QtGui import QGuiApplication

from mlpgui.data.table import Column
from mlpgui.errors import Progress
from mlpgui.gui.kit.clipboard import copy_lines, tabbed
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.tables.rows import RowTable
from mlpgui.pacing import yielding

INSTANT_CELLS, MOST_CELLS = 5000, 2_000_000


def copy_cells(bench: Workbench, table: RowTable, *, everything: bool = False) -> None:
    """Whole columns go with their names."""
    rows = table.rows
    down, across = (
        (range(rows.rowCount()), range(rows.columnCount())) if everything else table.block
    )
    cells, mark = len(down) * len(across), QLocale().decimalPoint()
    if cells > MOST_CELLS:
        bench.warn(
            f"That is {cells:,} cells, and the clipboard takes up to {MOST_CELLS:,}. Select fewer."
        )
        return
    columns, listed = rows.columns[across.start : across.stop], rows.listed
    named = everything or len(down) == rows.rowCount() > 1

    def text(column: Column, row: int) -> str:
        return column.text(row).replace(".", mark) if column.kind == "numeric" else column.text(row)

    def lines(progress: Progress) -> Iterable[list[str]]:
        if named:
            yield [column.name for column in columns]
        for done, position in enumerate(down):
            if done % (1 + 500 // len(columns)) == 0:
                progress(done / len(down))
            row = position if listed is None else int(listed[position])
            yield [text(column, row) for column in columns]

    if cells > INSTANT_CELLS:
        bench.tasks.start(
            "copy",
            "Copying",
            lambda progress: tabbed(lines(yielding(progress))),
            QGuiApplication.clipboard().setText,
        )
    elif cells:
        copy_lines(lines(lambda _: None))

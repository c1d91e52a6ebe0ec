"""Typing in the Data tab's table: cells, names, rows, columns and pasted blocks."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from mlpgui.data.editing import MAX_EDITED_CELLS, TypedTable, is_editable
from mlpgui.data.formulas import DerivedColumn
from mlpgui.data.table import Table
from mlpgui.experiment.data import Data
from mlpgui.gui.kit.clipboard import copied_block
from mlpgui.gui.kit.menus import pop_up
from mlpgui.gui.kit.text import count, typed
from mlpgui.gui.kit.widgets import Elided, describe, flat_button, row
from mlpgui.gui.panels.copying import copy_cells
from mlpgui.gui.panels.data.edits import with_draft, with_name
from mlpgui.gui.panels.data.steps import Steps
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.tables.rows import RowTable


class _NameField(QLineEdit):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setModified(False)
            self.editingFinished.emit()
        else:
            super().keyPressEvent(event)


class TableEditor(QWidget):
    """The strip under the table. It says how to edit, or why this table cannot be edited.

    `formula_wanted` gives the name and the text to start a formula from.
    """

    formula_wanted = Signal(str, str)

    def __init__(self, bench: Workbench, table: RowTable, steps: Steps, *menus: QWidget) -> None:
        super().__init__()
        self._bench, self._table, self._steps = bench, table, steps
        self._is_own = False
        self._buttons = (
            flat_button("+ Row", "Add an empty row at the end.", self._append_row),
            flat_button("+ Column", "Add an empty column.", self._append_column),
        )
        self.hint = Elided("muted")
        formula = flat_button(
            "+ Formula",
            "Add a column that is computed from others, such as a ratio or a square.",
            lambda: self.formula_wanted.emit("", ""),
        )
        layout = row(self.hint, *self._buttons, formula, *menus, spacing=2)
        layout.setContentsMargins(10, 2, 6, 2)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setMinimumHeight(self._buttons[0].sizeHint().height() + 4)
        self._name_field = _NameField(table.header)
        describe(self._name_field, "Column name")
        self._name_field.hide()
        self._name_field.editingFinished.connect(self._take_name)
        self._renamed = 0
        table.rows.typed.connect(self._take_cell)
        table.copy_wanted.connect(self._copy)
        table.paste_wanted.connect(self._paste)
        table.clear_wanted.connect(self._clear)
        table.header.sectionDoubleClicked.connect(self._open_heading)
        for part in (table, table.header, table.verticalHeader()):
            part.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            part.customContextMenuRequested.connect(
                lambda point, part=part: self._show_menu(part.viewport().mapToGlobal(point))
            )

    def refresh(self, data: Data, listing: Table | None) -> None:
        """`listing` is the table of which only some rows are listed, if any."""
        rows = self._table.rows
        rows.editable = listing is None and is_editable(data.whole)
        self._is_own = listing in (None, data.table)
        self._name_field.setModified(False)
        self._name_field.hide()
        if rows.editable:
            hint = "Double-click a cell or a name to change it. Right-click for more."
        elif listing:
            hint = "Show all rows to edit the table."
        elif data.table.weights is not None:
            hint = "The rows have weights, so they cannot be edited here."
        else:
            hint = f"Only tables of up to {MAX_EDITED_CELLS:,} cells can be edited here."
        self.hint.setText(hint, *(["Double-click to change."] if rows.editable else []))
        self._buttons[0].setVisible(self._is_as_written)
        self._buttons[1].setVisible(rows.editable)

    @property
    def _is_as_written(self) -> bool:
        """Rows are added and removed only where every row is in its own place."""
        rows = self._table.rows
        return rows.editable and rows.listed is None and rows.origins is None

    def _apply(
        self, title: str, change: Callable[[Data], Data], renamed: int | None = None
    ) -> None:
        bench, data = self._bench, self._bench.document.design.data
        if data is None or not self._table.rows.editable:
            bench.tell(self.hint.text())
            return
        with bench.explaining():
            if (changed := change(data)) is not data:
                sort = bench.document.design.sort
                if renamed is not None and sort and sort.column == data.whole.names[renamed]:
                    sort = replace(sort, column=changed.whole.names[renamed])
                bench.document.edit(title, data=changed, sort=sort)
                if news := [note for note in changed.whole.notes if note not in data.whole.notes]:
                    bench.tell(news[0].in_window)

    def _edit(
        self,
        title: str,
        change: Callable[[TypedTable], TypedTable],
        then: tuple[int, int] | None = None,
    ) -> None:
        self._apply(title, lambda data: with_draft(data, change))
        if then:
            self._table.go_to(*then)
            self._table.setFocus()

    def _take_cell(self, down: int, across: int, text: str) -> None:
        """As in a spreadsheet, = starts a formula, unless the column holds labels."""
        column = self._table.rows.columns[across]
        is_free = isinstance(column, DerivedColumn) or column.missing.all()
        if text.startswith("=") and (is_free or not column.has_labels):
            self.formula_wanted.emit(column.name if is_free else "", text[1:])
        else:
            self._put("Edit cell", down, across, [[text]])

    def _open_heading(self, at: int) -> None:
        if at >= 0 and isinstance(column := self._table.rows.columns[at], DerivedColumn):
            self.formula_wanted.emit(column.name, column.typed)
        else:
            self._rename(at)

    def _put(self, title: str, down: int, across: int, block: Sequence[Sequence[str]]) -> None:
        cells = [[_with_point(text) for text in line] for line in block]
        rows = self._table.rows
        if self._is_as_written or not rows.editable:
            self._edit(title, lambda draft: draft.with_cells(down, across, cells))
        elif down + len(cells) > rows.rowCount():
            self._bench.warn(
                "Those rows do not fit. To add rows, first remove the sort and the steps."
            )
        else:
            lines = {rows.number_at(at) - 1: line for at, line in enumerate(cells, down)}
            self._edit(title, lambda draft: draft.with_lines(across, lines))

    def _copy(self) -> None:
        copy_cells(self._bench, self._table)

    def _paste(self) -> None:
        (down, across), block = self._table.block, copied_block()
        if len(block) == 1 == len(block[0]) and down and self._table.rows.editable:
            block = [block[0] * len(across)] * len(down)
        if block:
            self._put("Paste cells", down.start, across.start, block)

    def _clear(self) -> None:
        down, across = self._table.block
        if down and self._table.rows.editable:
            self._put("Clear cells", down.start, across.start, [[""] * len(across)] * len(down))

    def _insert_row(self, at: int) -> None:
        self._edit("Add row", lambda draft: draft.with_row(at), (at, 0))

    def _insert_column(self, at: int) -> None:
        self._edit("Add column", lambda draft: draft.with_column(at), (0, at))

    def _append_row(self) -> None:
        self._insert_row(self._table.rows.rowCount())

    def _append_column(self) -> None:
        """Before a target that stands last."""
        data, columns = self._bench.document.design.data, self._table.rows.columns
        raw = [column.name for column in columns if not isinstance(column, DerivedColumn)]
        is_target = data is not None and raw[-1] in data.roles.targets
        self._insert_column(len(raw) - 1 if is_target else len(raw))

    def _rename(self, at: int) -> None:
        header, field = self._table.header, self._name_field
        if not self._table.rows.editable or at < 0:
            return
        self._renamed = at
        field.setText(self._table.rows.columns[at].name)
        field.setGeometry(
            header.sectionViewportPosition(at) + 2,
            2,
            header.sectionSize(at) - 5,
            field.sizeHint().height(),
        )
        field.show()
        field.selectAll()
        field.setFocus()

    def _take_name(self) -> None:
        field, at = self._name_field, self._renamed
        was_typed = field.isModified()
        field.setModified(False)
        if field.hasFocus():
            self._table.setFocus()
        field.hide()
        if was_typed and field.text() != self._table.rows.columns[at].name:
            self._apply("Rename column", lambda data: with_name(data, at, field.text()), at)

    def _show_menu(self, place: QPoint) -> None:
        pop_up(self._table, place, partial(self._fill_menu, place))

    def _fill_menu(self, place: QPoint, menu: QMenu) -> None:
        table = self._table
        point = table.viewport().mapFromGlobal(place)
        at_row, at_column = table.rowAt(point.y()), table.columnAt(point.x())
        if point.y() < 0 <= at_column and at_column not in table.selected_columns:
            table.selectColumn(at_column)
        elif point.x() < 0 <= at_row and not table.selectionModel().isRowSelected(at_row):
            table.selectRow(at_row)
        down, across = table.block
        columns, corner = table.rows.columns, (down.start, across.start)

        def add(title: str, action: Callable[[], object], enabled: object = True) -> None:
            # The table may change while the menu is open.
            entry = menu.addAction(title, lambda: table.rows.columns is columns and action())
            entry.setEnabled(bool(enabled))

        add("Copy", self._copy, down)
        if at_column >= 0 and isinstance(columns[at_column], DerivedColumn):
            add("Change the formula", lambda: self._open_heading(at_column))
            add("Remove the formula", lambda: self._steps.remove_formula(columns[at_column].name))
        if table.rows.editable:
            add("Paste", self._paste)
            add("Clear", self._clear, down)
            if point.y() >= 0 and self._is_as_written:
                menu.addSeparator()
                add("Insert a row above", lambda: self._insert_row(down.start))
                add(
                    f"Remove {count(len(down), 'row', 'rows')}",
                    lambda: self._edit(
                        "Remove rows", lambda draft: draft.without_rows(down), corner
                    ),
                    down,
                )
            if point.x() >= 0:
                across = across or range(max(0, at_column), at_column + 1)
                menu.addSeparator()
                add("Rename the column", lambda: self._rename(across.start), across)
                add("Insert a column to the left", lambda: self._insert_column(across.start))
                add(
                    f"Remove {count(len(across), 'column', 'columns')}",
                    lambda: self._edit(
                        "Remove columns", lambda draft: draft.without_columns(across), corner
                    ),
                    across,
                )
        if self._is_own:
            menu.addSeparator()
            self._steps.offer(menu, columns[max(0, at_column)].name)


def _with_point(text: str) -> str:
    """A number in the locale's spelling, as the table's other cells spell it."""
    with suppress(ValueError):
        float(typed(text))
        return typed(text)
    return text

"""A table of rows that stays quick at any size, because only the cells in sight are looked at."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QItemSelectionModel,
    QPointF,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QImage, QKeyEvent, QKeySequence, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from mlpgui.data.table import Column, Flags, Integers, Table
from mlpgui.evaluation.explain.pixels import PixelGrid
from mlpgui.gui.kit.text import tip
from mlpgui.gui.kit.theme import blend, theme
from mlpgui.gui.views.diagram.shades import draw_dot, ink_image
from mlpgui.gui.views.tables.headers import LEFT, PAD, RIGHT, ColumnHeader, RowHeader, draw_text
from mlpgui.gui.views.tables.listing import ROOT, Index, Role

NARROWEST, WIDEST = 21, 32
"""A column's width, in characters."""
LONGEST_NUMBER, LONGEST_TIP = 11, 1000
KEPT_THUMBNAILS = 200
_READ = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_WRITE = _READ | Qt.ItemFlag.ItemIsEditable
_SELECTED, _FOCUSED = QStyle.StateFlag.State_Selected, QStyle.StateFlag.State_HasFocus


class Dress(NamedTuple):
    """How a column's cells look. `classes` gives each a class's dot, and `share_of` a bar.

    `figures` is a format for numbers that were computed, whose every digit would be noise.
    """

    classes: Column | None = None
    share_of: int | None = None
    marked: Flags | None = None
    reason: str = ""
    muted: bool = False
    figures: str = ""


_PLAIN = Dress()


class Rows(QAbstractTableModel):
    """Shows the `listed` rows of some columns, or all of them. `origins` are a `Table`'s."""

    typed = Signal(int, int, str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.columns: Sequence[Column] = ()
        self.listed: Integers | None = None
        self.origins: Integers | None = None
        self.dresses: Mapping[int, Dress] = {}
        self.editable = False
        self._shape = 0, 0

    def show(self, columns: Sequence[Column], listed: Integers | None = None) -> None:
        """The selection stays if the shape does."""
        rows = len(listed) if listed is not None else len(columns[0].values) if columns else 0
        if rows and (rows, len(columns)) == self._shape and listed is self.listed:
            self.columns = columns
            self.dataChanged.emit(self.index(0, 0), self.index(rows - 1, len(columns) - 1))
        else:
            self.beginResetModel()
            self.columns, self.listed, self._shape = columns, listed, (rows, len(columns))
            self.endResetModel()

    def row_at(self, position: int) -> int:
        return position if self.listed is None else int(self.listed[position])

    def number_at(self, position: int) -> int:
        row = self.row_at(position)
        return (row if self.origins is None else int(self.origins[row])) + 1

    @property
    def largest_number(self) -> int:
        """No row's number is larger, in whichever order they are listed."""
        if self.origins is not None and len(self.origins):
            return int(self.origins[-1]) + 1
        return len(self.columns[0].values) if self.columns else 0

    def position_of(self, row: int) -> int | None:
        if self.listed is None:
            return row if row < self._shape[0] else None
        found = np.flatnonzero(self.listed == row)
        return int(found[0]) if len(found) else None

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._shape[0]

    def columnCount(self, parent: Index = ROOT) -> int:
        return self._shape[1]

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _WRITE if self.editable else _READ

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        count = self.columnCount() if across else self.rowCount()
        if role != Role.DisplayRole or not 0 <= section < count:
            return None
        return self.columns[section].name if across else f"{self.number_at(section):,}"

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if not index.isValid() or role not in (Role.DisplayRole, Role.EditRole, Role.ToolTipRole):
            return None
        row = self.row_at(index.row())
        text = self.columns[index.column()].text(row)
        if role != Role.ToolTipRole:
            return text
        dress = self.dresses.get(index.column(), _PLAIN)
        if dress.marked is not None and dress.marked[row]:
            return tip(f"{text[:LONGEST_TIP]}\n{dress.reason}")
        return tip(text[:LONGEST_TIP] or "Missing") if not 0 < len(text) <= LONGEST_NUMBER else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if self.editable and value != self.data(index):
            self.typed.emit(index.row(), index.column(), value)
        return True


class _Cells(QStyledItemDelegate):
    """Qt's own painting asks the model seven questions for each cell."""

    def __init__(self, rows: Rows) -> None:
        super().__init__(rows)
        self._rows = rows

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        rows, colours, at = self._rows, theme.colours, index.column()
        column, dress = rows.columns[at], rows.dresses.get(at, _PLAIN)
        row = rows.row_at(index.row())
        box: QRect = option.rect
        state, text = option.state, column.text(row)
        ink = colours.muted if dress.muted or not text else colours.text
        if state & _SELECTED:
            painter.fillRect(box, QColor(colours.tint))
        if dress.marked is not None and dress.marked[row]:
            painter.fillRect(box.adjusted(0, 1, 0, -1), QColor(colours.error_tint))
            painter.fillRect(box.x(), box.y() + 1, 3, box.height() - 2, QColor(colours.error))
            ink = colours.error
        inside = box.adjusted(PAD, 0, -PAD, 0)
        if dress.share_of is not None and text:
            share = float(column.values[row])
            bar = QRect(inside.x(), box.y() + 4, round(inside.width() * share), box.height() - 8)
            painter.fillRect(bar, blend(colours.paper, colours.of_class(dress.share_of), 0.35))
            text = f"{share:.3f}"
        elif column.kind == "numeric" and dress.figures and text:
            text = f"{column.values[row]:z{dress.figures}}"
        elif column.kind == "numeric" and len(text) > LONGEST_NUMBER and "." in text:
            text = f"{column.values[row]:.7g}"
        if dress.classes is not None and text and (code := int(dress.classes.values[row])) >= 0:
            draw_dot(painter, QPointF(inside.x() + 4, box.y() + box.height() / 2), code)
            inside.adjust(14, 0, 0, 0)
        is_number = column.kind == "numeric" and dress.classes is None
        draw_text(painter, inside, text or "?", ink, RIGHT if is_number else LEFT)
        if state & _FOCUSED:
            painter.setPen(QColor(colours.accent))
            painter.drawRect(box.adjusted(0, 0, -1, -1))


class RowTable(QTableView):
    copy_wanted = Signal()
    paste_wanted = Signal()
    clear_wanted = Signal()

    def __init__(self, name: str, header: ColumnHeader, narrowest: int = NARROWEST) -> None:
        super().__init__(wordWrap=False)
        self._narrowest = narrowest
        self.setAccessibleName(name)
        self.rows, self.header = Rows(self), header
        self.setHorizontalHeader(header)
        self.row_header = RowHeader(self, lambda: self.rows.largest_number)
        self.setVerticalHeader(self.row_header)
        self.setModel(self.rows)
        self.setItemDelegate(_Cells(self.rows))
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.setMinimumHeight(header.sizeHint().height() + 30)
        self.rows.modelReset.connect(self._fit_columns)
        self.rows.modelReset.connect(self._fit_dates)

    @property
    def block(self) -> tuple[range, range]:
        """The selected positions down and across. Of a scattered selection, the last part."""
        if not (spans := self._spans):
            return range(0), range(0)
        down, across = (
            range(min(part.start for part in parts), max(part.stop for part in parts))
            for parts in zip(*spans, strict=True)
        )
        is_filled = sum(len(a) * len(b) for a, b in spans) >= len(down) * len(across)
        return (down, across) if is_filled else spans[-1]

    @property
    def selected_rows(self) -> Integers:
        """The rows, not their positions, of which any cell is selected."""
        chosen = np.zeros(self.rows.rowCount(), bool)
        for down, _ in self._spans:
            chosen[down.start : down.stop] = True
        return np.flatnonzero(chosen) if self.rows.listed is None else self.rows.listed[chosen]

    @property
    def selected_columns(self) -> list[int]:
        """Those that are selected from top to bottom."""
        rows = self.rows.rowCount()
        return sorted({at for down, across in self._spans if len(down) == rows for at in across})

    @property
    def _spans(self) -> list[tuple[range, range]]:
        parts = self.selectionModel().selection()
        spans = map(parts.at, range(parts.count()))
        return [(range(s.top(), s.bottom() + 1), range(s.left(), s.right() + 1)) for s in spans]

    def show_pictures(self, grid: PixelGrid | None, table: Table) -> None:
        """Beside each row's number, if the rows are pictures."""
        columns = grid.columns(table) if grid else []

        def thumbnail(position: int) -> QImage:
            assert grid is not None
            return ink_image(grid.pictures(columns, np.array([self.rows.row_at(position)]))[0])

        self.row_header.show_thumbnails(lru_cache(KEPT_THUMBNAILS)(thumbnail) if grid else None)

    def go_to(self, position: int, column: int) -> None:
        rows = self.rows
        last_row, last_column = rows.rowCount() - 1, rows.columnCount() - 1
        self.selectionModel().setCurrentIndex(
            rows.index(min(position, last_row), min(column, last_column)),
            self.selectionModel().SelectionFlag.ClearAndSelect,
        )

    def event(self, event: QEvent) -> bool:
        # The window's own Paste would put the copied cells in place of the whole table.
        is_paste = isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Paste)
        if is_paste and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        return super().event(event)

    def selectionCommand(
        self, index: Index, event: QEvent | None = None
    ) -> QItemSelectionModel.SelectionFlag:
        """As in a spreadsheet, Ctrl+End takes the selection along."""
        command, flags = super().selectionCommand(index, event), QItemSelectionModel.SelectionFlag
        is_move = isinstance(event, QKeyEvent) and command == flags.NoUpdate
        return flags.ClearAndSelect if is_move else command

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy_wanted.emit()
        elif event.matches(QKeySequence.StandardKey.Paste):
            self.paste_wanted.emit()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.clear_wanted.emit()
        else:
            super().keyPressEvent(event)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        super().closeEditor(editor, hint)
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache:
            self.go_to(self.currentIndex().row() + 1, self.currentIndex().column())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _fit_columns(self) -> None:
        """A few columns share the width. Room is left for the scroll bar, so that none appears."""
        letter = self.fontMetrics().averageCharWidth()
        taken = self.verticalScrollBar().sizeHint().width()
        taken += 0 if self.verticalHeader().isHidden() else self.verticalHeader().sizeHint().width()
        share = (self.width() - taken) // max(1, self.rows.columnCount())
        width = max(self._narrowest * letter, min(WIDEST * letter, share))
        if width != self.header.defaultSectionSize():
            self.header.setDefaultSectionSize(width)
            self._fit_dates()

    def _fit_dates(self) -> None:
        for at, column in enumerate(self.rows.columns):
            if column.kind == "date" and len(column.values):
                needed = self.fontMetrics().horizontalAdvance(column.text(0)) + 3 * PAD
                self.header.resizeSection(at, max(needed, self.header.sectionSize(at)))

"""A read-only list with columns, which sorts, and copies its chosen rows to a spreadsheet."""

from collections.abc import Collection, Hashable, Sequence
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QContextMenuEvent, QFont, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QTableView

from mlpgui.evaluation.columns import TextColumn
from mlpgui.gui.kit.clipboard import copy_figures
from mlpgui.gui.kit.menus import pop_up
from mlpgui.gui.kit.text import tip
from mlpgui.gui.kit.theme import theme

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
WIDEST_CHARACTERS, MEASURED = 48, 5
Select = QItemSelectionModel.SelectionFlag


class _Grid(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.columns: Sequence[TextColumn] = ()
        self.order: list[int] = []
        self.strong: Collection[int] = ()
        self.faint: Collection[int] = ()

    def arrange(self, columns: Sequence[TextColumn], order: list[int]) -> None:
        self.beginResetModel()
        self.columns, self.order = columns, order
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if orientation != Qt.Orientation.Horizontal or not 0 <= section < len(self.columns):
            return None
        column = self.columns[section]
        if role == Role.ToolTipRole:
            return tip(column.help or column.title)
        return (
            _spaced(column, column.title) if role == Role.DisplayRole else _alignment(column, role)
        )

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        column, at = self.columns[index.column()], self.order[index.row()]
        if role == Role.DisplayRole:
            return _spaced(column, column.texts[at])
        if role == Role.ToolTipRole and len(column.texts[at]) > WIDEST_CHARACTERS / 2:
            return tip(column.texts[at])
        if role == Role.ForegroundRole and at in self.faint:
            return QColor(theme.colours.muted)
        if role == Role.FontRole and at in self.strong:
            font = QFont()
            font.setWeight(QFont.Weight.DemiBold)
            return font
        return _alignment(column, role)


def _spaced(column: TextColumn, text: str) -> str:
    """Or a figure would run into the words of the next column."""
    return text if column.values is None else text + "  "


def _alignment(column: TextColumn, role: int) -> Qt.AlignmentFlag | None:
    side = Qt.AlignmentFlag.AlignLeft if column.values is None else Qt.AlignmentFlag.AlignRight
    return side | Qt.AlignmentFlag.AlignVCenter if role == Role.TextAlignmentRole else None


class Listing(QTableView):
    """Rows are known by their keys, so that the choice and the order outlast new content."""

    chosen_changed = Signal()
    """By the user."""

    def __init__(self, name: str, *, several: bool = True) -> None:
        super().__init__(wordWrap=False, showGrid=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName(name)
        self._grid = _Grid()
        self._keys: Sequence[Hashable] = ()
        self._sorting: tuple[str, bool] | None = None
        self._choosing = False
        self.setModel(self._grid)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        if not several:
            self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setStretchLastSection(True)
        header.sectionClicked.connect(self._sort_by)
        self.selectionModel().selectionChanged.connect(self._announce_choice)

    @property
    def columns(self) -> Sequence[TextColumn]:
        return self._grid.columns

    @property
    def keys(self) -> list[Any]:
        """From the top down."""
        return [self._keys[at] for at in self._grid.order]

    @property
    def chosen(self) -> list[Any]:
        return [self._keys[at] for at in self._chosen_rows()]

    def show_columns(
        self,
        columns: Sequence[TextColumn],
        keys: Sequence[Hashable],
        strong: Collection[int] = (),
        faint: Collection[int] = (),
    ) -> None:
        """`strong` and `faint` hold the positions of rows."""
        chosen, bars = self.chosen, (self.verticalScrollBar(), self.horizontalScrollBar())
        scrolled = [bar.value() for bar in bars]
        title, reverse = self._sorting or ("", False)
        by = next((at for at, column in enumerate(columns) if column.title == title), -1)
        self._keys, self._grid.strong, self._grid.faint = keys, strong, faint
        self._grid.arrange(columns, columns[by].order(reverse) if by >= 0 else [*range(len(keys))])
        header, advance = self.horizontalHeader(), self.fontMetrics().horizontalAdvance
        header.setSortIndicatorShown(by >= 0)
        order = Qt.SortOrder.DescendingOrder if reverse else Qt.SortOrder.AscendingOrder
        header.setSortIndicator(by, order)
        for at, column in enumerate(columns):
            longest = sorted(set(column.texts), key=len)[-MEASURED:]
            widest = max((advance(text[:WIDEST_CHARACTERS]) for text in longest), default=0)
            heading = advance(column.title) + (16 if at == by else 0)
            header.resizeSection(
                at, max(round(widest * 1.12), heading) + advance(_spaced(column, "")) + 14
            )
        self.choose(chosen)
        self.updateGeometries()
        for bar, value in zip(bars, scrolled, strict=True):
            bar.setValue(value)

    def choose(self, keys: Collection[Hashable]) -> None:
        wanted, selection = set(keys), QItemSelection()
        rows = [self._grid.index(at, 0) for at, key in enumerate(self.keys) if key in wanted]
        for index in rows:
            selection.select(index, index)
        self._choosing = True
        self.selectionModel().select(selection, Select.ClearAndSelect | Select.Rows)
        if len(rows) == 1:
            self.selectionModel().setCurrentIndex(rows[0], Select.NoUpdate)
        self._choosing = False

    def copy(self) -> None:
        """The chosen rows if there are several, and otherwise all."""
        rows = chosen if len(chosen := self._chosen_rows()) > 1 else self._grid.order
        lines = ([column.cell(at) for column in self.columns] for at in rows)
        copy_figures([[column.title for column in self.columns], *lines])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        title = "Copy these rows" if len(self.chosen) > 1 else "Copy the table"
        pop_up(self, event.globalPos(), lambda menu: menu.addAction(title, self.copy))

    def _chosen_rows(self) -> list[int]:
        parts = self.selectionModel().selection()
        rows = {
            row
            for at in range(parts.count())
            for row in range(parts.at(at).top(), parts.at(at).bottom() + 1)
        }
        return [self._grid.order[row] for row in sorted(rows)]

    def _announce_choice(self) -> None:
        if not self._choosing:
            self.chosen_changed.emit()

    def _sort_by(self, section: int) -> None:
        title = self.columns[section].title
        self._sorting = title, self._sorting == (title, False)
        self.show_columns(self.columns, self._keys, self._grid.strong, self._grid.faint)

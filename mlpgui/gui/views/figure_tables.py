"""Read-only tables of figures: the confusion matrix, and plain rows of text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTableView

from mlpgui.data.table import Floats
from mlpgui.gui.text import shortened, tip, tr
from mlpgui.gui.theme import blend, theme

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
LONGEST_NAME = 18


class TextGrid(QAbstractTableModel):
    """`cells` are numbers, shown with `form`. NaN shows as a dash."""

    def __init__(
        self,
        down: Sequence[str],
        across: Sequence[str],
        cells: Floats,
        form: str,
        hints: Sequence[str] = (),
    ) -> None:
        super().__init__()
        self.down, self.across, self.cells, self._form, self._hints = (
            down,
            across,
            cells,
            form,
            hints,
        )

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.down)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.across)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        horizontal = orientation == Qt.Orientation.Horizontal
        names = self.across if horizontal else self.down
        if not 0 <= section < len(names):
            return None
        name = " ".join(names[section].split())
        if role == Role.ToolTipRole:
            return tip(self._hints[section] if horizontal and self._hints else name)
        return shortened(name, LONGEST_NAME) if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        value = self.cells[index.row(), index.column()]
        if role == Role.DisplayRole:
            return "–" if np.isnan(value) else format(value, self._form).replace("-", "−")
        return Qt.AlignmentFlag.AlignCenter if role == Role.TextAlignmentRole else None


class ConfusionGrid(TextGrid):
    def __init__(self, classes: Sequence[str], matrix: Floats) -> None:
        super().__init__(classes, classes, matrix, ",.0f" if (matrix % 1 == 0).all() else ",.4g")

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        actual, said = index.row(), index.column()
        count = self.cells[actual, said]
        if role == Role.BackgroundRole and count:
            colours, share = theme.colours, float(count / self.cells[actual].sum())
            return blend(
                colours.paper,
                colours.positive if actual == said else colours.negative,
                0.18 + 0.32 * share,
            )
        if role == Role.ForegroundRole and not count:
            return blend(theme.colours.paper, theme.colours.muted, 0.6)
        if role == Role.ToolTipRole:
            return tip(
                tr("Really {}, predicted as {}. Click to list these rows.").format(
                    self.down[actual], self.across[said]
                )
            )
        return super().data(index, role)


class FigureTable(QTableView):
    def __init__(self, name: str) -> None:
        super().__init__(wordWrap=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName(name)
        self.setCornerButtonEnabled(False)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.horizontalHeader().setMinimumSectionSize(
            self.fontMetrics().horizontalAdvance("0.000") + 10
        )
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.grid: TextGrid | None = None

    def show_grid(self, grid: TextGrid) -> None:
        selections = self.selectionModel()
        self.setModel(grid)
        self.grid = grid
        if selections is not None:
            selections.deleteLater()

"""A grid of shaded cells with named rows and columns, which always fits its room."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QToolTip

from mlpgui.data.table import Floats
from mlpgui.gui.kit.clipboard import Figures, copy_figures
from mlpgui.gui.kit.text import shortened, tip
from mlpgui.gui.kit.theme import blend, theme
from mlpgui.gui.views.plots.painted import PaintedPlot

Align = Qt.AlignmentFlag
GAP, SMALLEST_LETTERS, TALLEST_CELL, WIDEST_CELL = 5, 7, 72, 130
STRONGEST = 0.55
"""Of the ink, so that the text on it stays readable."""
STEPS = {
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Right: (0, 1),
    Qt.Key.Key_Up: (-1, 0),
    Qt.Key.Key_Down: (1, 0),
}


class Side(NamedTuple):
    title: str
    names: Sequence[str]


class Heat(NamedTuple):
    """`shades` run from −1 (orange) to 1 (blue). `text` and `explain` take a row and a column."""

    down: Side
    across: Side
    values: Floats
    shades: Floats
    text: Callable[[int, int], str]
    explain: Callable[[int, int], str]
    key: str = ""


class _Places(NamedTuple):
    grid: QRectF
    font: QFont
    names: float
    headings: float
    upright: bool


class HeatMap(PaintedPlot):
    picked = Signal(int, int)
    """With the row and the column of the cell that was clicked."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(120, 80)
        self.heat: Heat | None = None
        self._current: tuple[int, int] | None = None

    def show_heat(self, heat: Heat, current: tuple[int, int] | None = None) -> None:
        self.heat, self._current = heat, current
        self.update()

    def numbers(self) -> Figures:
        if (heat := self.heat) is None:
            return []
        rows = zip(heat.down.names, heat.values.tolist(), strict=True)
        corner = f"{heat.down.title} \\ {heat.across.title}"
        return [[corner, *heat.across.names], *([name, *values] for name, values in rows)]

    def needed_height(self) -> int:
        """For whole names and figures in the usual letters, at the present width."""
        if (heat := self.heat) is None:
            return 0
        metrics, columns = QFontMetricsF(self.font()), len(heat.across.names)
        across = _longest(heat.across, metrics)
        headings = across if across * (columns + 1) > self.width() else metrics.height()
        return round((len(heat.down.names) + 1) * metrics.height() + headings + GAP)

    def cell_box(self, row: int, column: int) -> QRectF:
        assert self.heat is not None
        return _box(self._places(self.heat).grid, self.heat, row, column)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            cell = self._cell_at(QPointF(event.pos()))
            words = tip(self.heat.explain(*cell)) if self.heat and cell else ""
            QToolTip.showText(event.globalPos(), words, self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (
            cell := self._cell_at(event.position())
        ):
            self._move_to(cell)
            self.picked.emit(*cell)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = STEPS.get(Qt.Key(event.key()))
        if event.matches(QKeySequence.StandardKey.Copy):
            copy_figures(self.numbers())
        elif self.heat and step:
            moved = np.add(self._current, step) if self._current else np.zeros(2, int)
            self._move_to(tuple(np.clip(moved, 0, np.subtract(self.heat.values.shape, 1)).tolist()))
        elif self._current and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.picked.emit(*self._current)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.draw(painter)
            if self.heat and self._current:
                painter.setPen(QPen(QColor(theme.colours.text), 2))
                painter.drawRect(self.cell_box(*self._current).adjusted(1, 1, -1, -1))

    def _move_to(self, cell: tuple[int, int]) -> None:
        assert self.heat is not None
        self._current = cell
        self.setAccessibleDescription(self.heat.explain(*cell))
        self.update()

    def _cell_at(self, position: QPointF) -> tuple[int, int] | None:
        if self.heat is None:
            return None
        grid, (rows, columns) = self._places(self.heat).grid, self.heat.values.shape
        row = int((position.y() - grid.top()) * rows // grid.height())
        column = int((position.x() - grid.left()) * columns // grid.width())
        return (row, column) if 0 <= row < rows and 0 <= column < columns else None

    def _places(self, heat: Heat) -> _Places:
        """Headings stand upright if they are too wide for their columns, and there is room."""
        (rows, columns), line = heat.values.shape, self.fontMetrics().height()
        room = QRectF(self.rect()).adjusted(
            line + GAP, line, -GAP, -1 - (line + GAP if heat.key else 0)
        )
        font = self._font_for((room.height() - line) / rows)
        metrics = QFontMetricsF(font)
        down, across = (_longest(side, metrics) for side in (heat.down, heat.across))
        names = min(down, room.width() * 0.3) + GAP
        width = min((room.width() - names) / columns, max(WIDEST_CELL, across + GAP))
        spare = room.height() - rows * (SMALLEST_LETTERS + 4)
        upright = across > width and spare > 1.5 * width
        headings = (
            min(across, spare, room.height() / 3.5) if upright else metrics.height()
        ) + GAP / 2
        height = min((room.height() - headings) / rows, TALLEST_CELL)
        grid = QRectF(0, 0, max(1, width * columns), max(1, height * rows))
        grid.moveCenter(room.adjusted(names, headings, 0, 0).center())
        return _Places(grid, self._font_for(min(height, width)), names, headings, upright)

    def _font_for(self, pitch: float) -> QFont:
        font = QFont(self.font())
        font.setPixelSize(max(SMALLEST_LETTERS, min(self.fontInfo().pixelSize(), int(pitch - 1))))
        return font

    def draw(self, painter: QPainter) -> None:
        if (heat := self.heat) is None:
            return
        places = self._places(heat)
        painter.setFont(places.font)
        _draw_cells(painter, heat, places.grid)
        _draw_names(painter, heat, places)
        grid, line = places.grid, self.fontMetrics().height()
        painter.setFont(self.font())
        painter.setPen(QColor(theme.colours.muted))
        above = QPointF(grid.center().x(), grid.top() - places.headings - line / 2)
        beside = QPointF(grid.left() - places.names - GAP - line / 2, grid.center().y())
        below = QPointF(self.width() / 2, grid.bottom() + GAP + line / 2)
        _draw_centred(painter, above, shortened(heat.across.title, 40))
        _draw_centred(painter, beside, shortened(heat.down.title, 40), turn=-90)
        _draw_centred(painter, below, heat.key)


def _longest(side: Side, metrics: QFontMetricsF) -> float:
    return max(map(metrics.horizontalAdvance, sorted(side.names, key=len)[-20:])) + 2


def _box(grid: QRectF, heat: Heat, row: int, column: int) -> QRectF:
    height, width = grid.height() / len(heat.down.names), grid.width() / len(heat.across.names)
    return QRectF(grid.left() + column * width, grid.top() + row * height, width, height)


def _draw_cells(painter: QPainter, heat: Heat, grid: QRectF) -> None:
    colours, first, (rows, columns) = theme.colours, _box(grid, heat, 0, 0), heat.values.shape
    for row, column in np.argwhere(np.nan_to_num(heat.shades)).tolist():
        shade = float(heat.shades[row, column])
        ink = colours.positive if shade > 0 else colours.negative
        painter.fillRect(
            _box(grid, heat, row, column), blend(colours.paper, ink, STRONGEST * abs(shade))
        )
    painter.setPen(QPen(QColor(colours.line), 0.6))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(grid)
    if min(first.width(), first.height()) < SMALLEST_LETTERS:
        return
    across = (grid.left() + at * first.width() for at in range(1, columns))
    down = (grid.top() + at * first.height() for at in range(1, rows))
    painter.drawLines([QLineF(x, grid.top(), x, grid.bottom()) for x in across])
    painter.drawLines([QLineF(grid.left(), y, grid.right(), y) for y in down])
    font, advance = painter.font(), painter.fontMetrics().horizontalAdvance
    texts = {(row, column): heat.text(row, column) for row, column in np.ndindex(rows, columns)}
    # A figure is never cut, as that would make it another figure.
    shrink = min(1.0, (first.width() - 2) / max(1, *map(advance, set(texts.values()))))
    small = QFont(font)
    small.setPixelSize(max(1, int(font.pixelSize() * shrink)))
    painter.setFont(small)
    for (row, column), text in texts.items() if small.pixelSize() >= SMALLEST_LETTERS else ():
        faint = blend(colours.paper, colours.muted, 0.45) if text == "0" else colours.text
        painter.setPen(QColor(faint))
        _draw_centred(painter, _box(grid, heat, row, column).center(), text)
    painter.setFont(font)


def _draw_names(painter: QPainter, heat: Heat, places: _Places) -> None:
    """Where they would overlap, only every few are named."""
    grid, first, metrics = places.grid, _box(places.grid, heat, 0, 0), QFontMetricsF(places.font)

    def fitted(name: str, room: float) -> str:
        return metrics.elidedText(" ".join(name.split()), Qt.TextElideMode.ElideMiddle, room)

    painter.setPen(QColor(theme.colours.text))
    every = 1 + int((SMALLEST_LETTERS - 1) / first.height())
    for row in range(0, len(heat.down.names), every):
        name, y = (
            fitted(heat.down.names[row], places.names - GAP),
            _box(grid, heat, row, 0).center().y(),
        )
        _draw_centred(
            painter, QPointF(grid.left() - GAP - metrics.horizontalAdvance(name) / 2, y), name
        )
    every = 1 + int((SMALLEST_LETTERS if places.upright else 2 * SMALLEST_LETTERS) / first.width())
    for column in range(0, len(heat.across.names), every):
        room = places.headings - GAP / 2 if places.upright else every * first.width() - 1
        name, x = fitted(heat.across.names[column], room), _box(grid, heat, 0, column).center().x()
        reach = metrics.horizontalAdvance(name) if places.upright else metrics.height()
        centre = QPointF(x, grid.top() - GAP / 2 - reach / 2)
        _draw_centred(painter, centre, name, turn=-90 if places.upright else 0)


def _draw_centred(painter: QPainter, centre: QPointF, text: str, turn: int = 0) -> None:
    painter.save()
    painter.translate(centre)
    painter.rotate(turn)
    painter.drawText(QRectF(), Align.AlignCenter | Qt.TextFlag.TextDontClip, text)
    painter.restore()

"""A sweep of one or two settings, as lines with error bars or as a heat map."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QColor, QMouseEvent

from mlpgui.data.table import Floats
from mlpgui.experiment.comparing.sweep_table import Point, SweepTable
from mlpgui.experiment.factors import FACTORS, shown_value
from mlpgui.experiment.naming import cell_name
from mlpgui.experiment.sweep import Axis
from mlpgui.gui.kit.clipboard import Figures
from mlpgui.gui.kit.theme import theme
from mlpgui.gui.views.plots.colours import series_colour
from mlpgui.gui.views.plots.plot import Plot, pen
from mlpgui.gui.views.scores.heat_map import Heat, Side

MARKS = {"best": " ★", "worse": " ▼"}
CLOSEST, DODGE = 0.07, 0.008
"""As shares of the axis: the least room for a value's name, and how far lines stand apart."""


def sweep_heat(table: SweepTable) -> Heat:
    """The first setting runs down, and the second across."""
    shape, measure = table.sweep.shape, table.measure
    values = np.array([cell.test.value for cell in table.cells])
    merits = np.array([measure.merit(value) for value in values.tolist()])
    known = merits[np.isfinite(merits)]
    low, high = (known.min(), known.max()) if len(known) else (0, 0)
    alike = np.where(np.isfinite(merits), 0.5, np.nan)
    shades = 0.08 + 0.92 * ((merits - low) / (high - low) if high > low else alike)

    def text(row: int, column: int) -> str:
        cell = table.cells[row * shape[1] + column]
        return cell.entry.text + MARKS.get(cell.verdict, "")

    def explain(row: int, column: int) -> str:
        cell = table.cells[row * shape[1] + column]
        figures = f"Test {cell.entry.text}, training {measure.text(cell.training.value)}"
        return "\n".join(
            filter(None, (cell.entry.name, figures if cell.entry.values else "", cell.verdict))
        )

    key = f"{measure.title}.  ★ best   ▼ clearly worse"
    down, across = map(_side, table.sweep.axes)
    return Heat(down, across, values.reshape(shape), shades.reshape(shape), text, explain, key)


class _Line(NamedTuple):
    name: str
    cells: Sequence[int]
    points: Sequence[Point]
    colour: QColor
    dashed: bool = False


class SweepLines(Plot):
    """Training and test for one setting. For two, a test line for each value of the second."""

    picked = Signal(int)
    """With the cell whose dot was clicked."""

    def __init__(self) -> None:
        super().__init__("Sweep")
        self._table: SweepTable | None = None
        self._current: int | None = None
        self._dots: list[tuple[int, QPointF]] = []

    def show_table(self, table: SweepTable, current: int | None = None) -> None:
        self._table, self._current = table, current
        self.restyle()

    def numbers(self) -> Figures:
        if (table := self._table) is None:
            return
        ends = ("", ", bar from", ", bar to")
        headings = [
            f"{table.measure.title}: {rows}{end}" for rows in ("training", "test") for end in ends
        ]
        yield *(FACTORS[axis.name].title for axis in table.sweep.axes), *headings
        for cell in table.cells:
            yield *cell.settings.values(), *cell.training, *cell.test

    def position(self, cell: int) -> QPointF:
        """Where its test dot is, in the widget."""
        return self.widget_point(dict(self._dots)[cell])

    def restyle(self) -> None:
        self.clear()
        self._dots = []
        if (table := self._table) is None:
            return
        side, measure, lines = _side(table.sweep.axes[0]), table.measure, _lines(table)
        x, scale_words = _positions(table.sweep.axes[0])
        for at, line in enumerate(lines):
            self._draw_line(line, x + DODGE * (at - (len(lines) - 1) / 2), measure.scale)
        # Under the numbers 2, 4 and 8, the setting's own title would read as a count of layers.
        title = "Hidden units" if table.sweep.axes[0].name == "hidden" else side.title
        self.set_titles(title + scale_words, measure.title + (", %" if measure.scale > 1 else ""))
        self.getAxis("bottom").setTicks([list(zip(x.tolist(), side.names, strict=True))])
        self.set_legend([(line.name, pen(line.colour, 2, dashed=line.dashed)) for line in lines])
        heights = np.array([line.points for line in lines]) * measure.scale
        heights = np.clip(heights[np.isfinite(heights)], -1e100, 1e100)
        low, high = (heights.min(), heights.max()) if len(heights) else (0, measure.scale)
        margin = 0.06 * (high - low or abs(high) or 1)
        self.setRange(xRange=(-0.08, 1.08), yRange=(low - margin, high + margin), padding=0)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        dots = [(dot.x(), dot.y()) for _, dot in self._dots]
        if (at := self.nearest(dots, event.position())) is not None:
            self.picked.emit(self._dots[at][0])

    def _draw_line(self, line: _Line, x: Floats, scale: int) -> None:
        order, colours = np.argsort(x), theme.colours
        values, lows, highs = np.clip(np.array(line.points).T * scale, -1e100, 1e100)
        ink = pen(line.colour, 1.8, dashed=line.dashed)
        self.addItem(pg.PlotCurveItem(x[order], values[order], pen=ink, connect="finite"))
        strokes, spots = [], []
        for cell, at, value, low, high in zip(line.cells, x, values, lows, highs, strict=True):
            if math.isfinite(low):
                caps = [(at + side * DODGE, end) for end in (low, high) for side in (-1, 1)]
                strokes += [(at, low), (at, high), *caps]
            if math.isfinite(value):
                self._dots.append((cell, QPointF(at, value)))
                current = cell == self._current and not line.dashed
                edge = pen(colours.text, 2) if current else pen(colours.paper)
                spots.append({"pos": (at, value), "size": 12 if current else 8, "pen": edge})
        if strokes:
            self.addItem(
                pg.PlotCurveItem(*np.array(strokes).T, pen=pen(line.colour), connect="pairs")
            )
        self.addItem(pg.ScatterPlotItem(spots, brush=line.colour))


def _side(axis: Axis) -> Side:
    return Side(FACTORS[axis.name].title, [shown_value(axis.name, text) for text in axis.values])


def _lines(table: SweepTable) -> list[_Line]:
    cells, everything = table.cells, range(len(table.cells))
    if len(table.sweep.axes) == 1:
        return [
            _Line("training", everything, [c.training for c in cells], series_colour(0), True),
            _Line("test", everything, [c.test for c in cells], series_colour(1)),
        ]
    second = table.sweep.axes[1]
    return [
        _Line(
            cell_name({second.name: value}),
            everything[at :: len(second.values)],
            [cell.test for cell in cells[at :: len(second.values)]],
            series_colour(at),
        )
        for at, value in enumerate(second.values)
    ]


def _positions(axis: Axis) -> tuple[Floats, str]:
    """From 0 to 1: on the plain or the log scale, whichever spreads them more, or else evenly."""
    even = np.linspace(0, 1, len(axis.values))
    try:
        values = np.array(axis.values, float)
    except ValueError:
        return even, ""
    if len(values) < 2:
        return even, ""
    options = []
    with np.errstate(all="ignore"):
        for scaled, words in ((values, ""), (np.log(values), " (log scale)")):
            shares = (scaled - scaled.min()) / np.ptp(scaled)
            options.append((np.nan_to_num(np.diff(np.sort(shares)).min()), shares, words))
    gap, shares, words = max(options, key=lambda option: option[0])
    return (shares, words) if gap >= min(CLOSEST, 0.9 / len(values)) else (even, " (not to scale)")

"""A column's histogram, a scatter plot of two columns, and the key to their colours."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRect, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from mlpgui.data.summary import Summary
from mlpgui.data.table import Column, Floats, Integers
from mlpgui.gui.kit.clipboard import Figures
from mlpgui.gui.kit.text import number, shortened, tip
from mlpgui.gui.kit.theme import theme
from mlpgui.gui.views.diagram.shades import draw_dot
from mlpgui.gui.views.plots.plot import Plot, pen
from mlpgui.gui.views.tables.headers import draw_text, group_colour

MOST_DOTS, JITTER = 2000, 0.3
MOST_DIGITS, LONGEST_TITLE, FEW_ROWS = 20, 24, 10


def _unit(values: Floats) -> float:
    """A power of ten to draw in, for numbers too large or too small for Qt. Otherwise 1."""
    largest = np.abs(values[np.isfinite(values)]).max(initial=0)
    digits = max(-300, int(np.log10(largest))) if largest else 0
    return 10.0**digits if abs(digits) > MOST_DIGITS else 1.0


def _title(name: str, unit: float) -> str:
    short = shortened(name, LONGEST_TITLE)
    return short if unit == 1 else f"{short} (×{unit:g})"


class _ColumnPlot(Plot):
    """On screen a `ClassKey` names the colours, so only a picture needs the legend."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._named: dict[str, Sequence[tuple[float, str]]] = {}
        self._labels: tuple[str, ...] = ()
        self.getViewBox().sigResized.connect(self._space_ticks)

    def name_classes(self, classes: Column | None) -> None:
        self._labels = classes.labels if classes else ()

    def _draw_picture(self, painter: QPainter) -> None:
        self.set_class_legend(enumerate(self._labels))
        super()._draw_picture(painter)
        self.set_legend([])

    def _frame(
        self,
        side: str,
        low: float,
        high: float,
        names: Iterable[tuple[float, str]],
        column: Column | None = None,
    ) -> None:
        margin = 0.04 * (high - low) or max(0.5, abs(low) / 100)
        self.setRange(
            **{"xRange" if side == "bottom" else "yRange": (low - margin, high + margin)}, padding=0
        )
        self._named[side] = list(names)
        self.getAxis(side).follow(column)
        self._space_ticks()

    def _space_ticks(self) -> None:
        """As many names as fit, each cut to its share of the room."""
        metrics, frame = self.fontMetrics(), self.getViewBox().size()
        for side, ticks in self._named.items():
            across = side == "bottom"
            fitting = frame.width() / 44 if across else frame.height() / metrics.height()
            kept = ticks[:: int(np.ceil(len(ticks) / max(1.0, fitting))) or 1]
            room = int(frame.width() / max(1, len(kept))) - 6 if across else self.width() // 3
            names = ((place, " ".join(name[:99].split())) for place, name in kept)
            cut = [
                (place, metrics.elidedText(name, Qt.TextElideMode.ElideRight, room))
                for place, name in names
            ]
            axis = self.getAxis(side)
            axis.setTicks([cut] if cut else None)
            if not across:
                widest = max((metrics.horizontalAdvance(name) for _, name in cut), default=0)
                axis.setWidth(
                    widest + 10 + (metrics.height() if axis.labelText else 0) if cut else None
                )


class ColumnHistogram(_ColumnPlot):
    def __init__(self) -> None:
        super().__init__("Histogram")
        self.summary: Summary | None = None
        self._column: Column | None = None
        self._unit = 1.0

    def show_summary(self, column: Column, summary: Summary | None) -> None:
        if summary is None or summary is not self.summary:
            self.summary, self._column = summary, column
            self._unit = 1.0 if summary is None or summary.edges is None else _unit(summary.edges)
            title = _title(column.name, self._unit)
            self.set_titles(*(("rows", "") if column.has_labels else (title, "rows")))
            self.restyle()

    def numbers(self) -> Figures:
        if (summary := self.summary) is None:
            return
        totals = summary.counts.sum(axis=1).tolist()
        if summary.edges is None:
            yield "label", "rows"
            yield from zip(summary.labels, totals, strict=False)
        else:
            yield "from", "to", "rows"
            yield from zip(summary.edges.tolist(), summary.edges[1:].tolist(), totals, strict=False)

    def restyle(self) -> None:
        self.clear()
        summary = self.summary
        filled = summary is not None and bool(summary.counts.any())
        self.showAxes((filled, False, False, filled))
        if summary is None or not filled:
            return
        counts, lying = summary.counts, summary.edges is None
        edges = np.arange(len(counts) + 1) - 0.5 if summary.edges is None else summary.edges
        edges = edges / self._unit
        gap, tops = np.diff(edges) * (0.12 if lying else 0.04), counts.cumsum(axis=1)
        for group in np.flatnonzero(counts.any(axis=0)).tolist():
            some = counts[:, group] > 0
            sides = (edges[:-1] + gap)[some], (edges[1:] - gap)[some]
            ends = (tops - counts)[some, group], tops[some, group]
            (x0, x1), (y0, y1) = (ends, sides) if lying else (sides, ends)
            ink = group_colour(group, counts.shape[1])
            self.addItem(pg.BarGraphItem(x0=x0, x1=x1, y0=y0, y1=y1, brush=ink, pen=pg.mkPen(None)))
        self.invertY(lying)
        names: list[tuple[float, str]] = list(enumerate(summary.labels))
        if not lying and (np.diff(edges) == 1).all() and edges[0] == summary.low - 0.5:
            names = [(middle, number(middle, 9)) for middle in (edges[1:] - 0.5).tolist()]
        self._frame("left" if lying else "bottom", edges[0], edges[-1], names, self._column)
        most = int(tops.max())
        whole = [(rows, str(rows)) for rows in range(most + 1)] if most <= FEW_ROWS else []
        self._frame("bottom" if lying else "left", 0, most, whole)


class Scatter(_ColumnPlot):
    """Labels are spread a little, so that their dots do not hide each other."""

    row_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__("Scatter plot")
        self.columns: tuple[Column, ...] = ()
        self.rows: Integers = np.zeros(0, int)
        self.points: Floats = np.zeros((0, 2))
        self._classes: Column | None = None
        self._units = 1.0, 1.0
        self._ringed: int | None = None
        self._ring = pg.ScatterPlotItem(size=13, brush=None)

    def show_columns(
        self, x: Column, y: Column, classes: Column | None, listed: Integers | None
    ) -> None:
        total = len(x.values) if listed is None else len(listed)
        sample = np.random.default_rng(0).choice(total, min(total, MOST_DOTS), replace=False)
        self.columns, self._classes = (x, y), classes
        rows: Integers = sample if listed is None else listed[sample]
        self._units = _unit(x.values[rows]), _unit(y.values[rows])
        points = self._places(rows)
        whole = np.isfinite(points).all(axis=1)
        self.rows, self.points = rows[whole], points[whole]
        self.set_titles(*map(_title, (x.name, y.name), self._units))
        self.restyle()

    def ring(self, row: int | None) -> None:
        self._ringed = row
        known = row is not None and self.columns and row < len(self.columns[0].values)
        points = self._places(np.array([row])) if known else np.zeros((0, 2))
        self._ring.setData(
            pos=points[np.isfinite(points).all(axis=1)], pen=pen(theme.colours.text, 1.5)
        )

    def restyle(self) -> None:
        self.clear()
        points, classes = self.points, self._classes
        self.showAxes((len(points) > 0, False, False, len(points) > 0))
        if not len(points):
            return
        groups = classes.values[self.rows] + 1 if classes else np.zeros(len(points), int)
        inks = [group_colour(at, 2 if classes else 1) for at in range(groups.max() + 1)]
        for ink in inks:
            ink.setAlpha(200 if len(points) < 500 else 130)
        brushes = np.array([pg.mkBrush(ink) for ink in inks])
        size = 10 if len(points) < 30 else 6 if len(points) < 500 else 4
        self.addItem(pg.ScatterPlotItem(pos=points, size=size, pen=None, brush=brushes[groups]))
        self.addItem(self._ring)
        self.ring(self._ringed)
        for side, column, values in zip(("bottom", "left"), self.columns, points.T, strict=True):
            labels = column.labels if len(column.labels) <= MOST_DOTS else ()
            low, high = (-0.5, len(labels) - 0.5) if labels else (values.min(), values.max())
            self._frame(side, float(low), float(high), enumerate(labels), column)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = self.nearest(self.points, event.position())
        if event.button() == Qt.MouseButton.LeftButton and at is not None:
            self.row_clicked.emit(int(self.rows[at]))

    def _places(self, rows: Integers) -> Floats:
        places = []
        for column, stride in zip(self.columns, (0.7548776662, 0.5698402910), strict=True):
            part = column.take(rows)
            spread = (rows * stride % 1 * 2 - 1) * (JITTER if part.has_labels else 0)
            places.append(np.where(part.missing, np.nan, part.values + spread))
        return np.asarray(np.column_stack(places) / self._units)


class ClassKey(QWidget):
    """One line of as many classes as fit."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Colours of the classes")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.labels: Sequence[str] = ()

    def show_labels(self, labels: Sequence[str]) -> None:
        self.labels = [" ".join(label[:99].split()) for label in labels]
        self.setToolTip(tip(", ".join(self.labels)) if labels else "")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, muted, left = self.fontMetrics(), theme.colours.muted, 0
        with QPainter(self) as painter:
            for at, name in enumerate(self.labels):
                width = min(metrics.horizontalAdvance(name) + 2, 110)
                rest = f"+{len(self.labels) - at}"
                spare = metrics.horizontalAdvance(rest) + 10 if at + 1 < len(self.labels) else 0
                if left + 13 + width + spare > self.width():
                    painter.setPen(QColor(muted))
                    painter.drawText(
                        QRect(left, 0, 40, self.height()), Qt.AlignmentFlag.AlignVCenter, rest
                    )
                    return
                draw_dot(painter, QPointF(left + 5, self.height() / 2), at)
                draw_text(painter, QRect(left + 13, 0, width, self.height()), name, muted)
                left += width + 21

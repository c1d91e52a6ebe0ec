"""A pyqtgraph plot in the window's colours, which can be copied or saved as a picture."""

import html
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QPainter, QPen

from mlpgui.data.table import Floats
from mlpgui.gui.kit.clipboard import Figures
from mlpgui.gui.kit.pictures import Picture
from mlpgui.gui.kit.text import fitted_name, shortened
from mlpgui.gui.kit.theme import blend, theme
from mlpgui.gui.kit.widgets import describe
from mlpgui.gui.views.plots.axis import Axis

pg.setConfigOptions(antialias=True, imageAxisOrder="row-major")

LEGEND_CHARACTERS, LEGEND_LINES = 48, 2
MARGINS = 4, 8, 12, 6
SWATCH = 26
REACH = 9
"""How near a dot a click must be, in pixels."""


def pen(colour: str | QColor, width: float = 1.0, *, dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    made: QPen = pg.mkPen(QColor(colour), width=width, style=style)
    return made


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """Subclasses that keep coloured items override `restyle`, which runs when the theme changes."""

    def __init__(self, name: str, x_title: str = "", y_title: str = "") -> None:
        super().__init__(
            enableMenu=False, axisItems={side: Axis(side) for side in ("bottom", "left")}
        )
        describe(self, name)
        self.setToolTip("")
        self.picture = Picture(self, name, self._draw_picture, self.numbers)
        self.square, self._room_at_right = False, 0
        self.legend_entries: Sequence[tuple[str, QPen]] = ()
        self.making_picture = False
        self._legend: list[tuple[QPointF, str, QPen]] = []
        self.lines: list[tuple[Floats, Floats, QPen]] = []
        """Short curves that change in every frame, which is cheaper here than as items."""
        self._titles = x_title, y_title
        self.hideButtons()
        self.setMouseEnabled(False, False)
        self.getPlotItem().setContentsMargins(*MARGINS)
        self.setMinimumSize(80, 60)
        for side in ("bottom", "left"):
            self.getAxis(side).enableAutoSIPrefix(False)
            self.getAxis(side).setStyle(maxTickLevel=1, tickLength=3)
        self._style_frame()
        self.sigDeviceRangeChanged.connect(self._lay_out_legend)
        theme.changed.connect(self._theme_changed)

    def restyle(self) -> None:
        pass

    def numbers(self) -> Figures:
        """What is plotted, for a spreadsheet. Views that know their series' names override this."""
        drawn = [item.getData() for item in self.getPlotItem().items if hasattr(item, "getData")]
        series = [*(line[:2] for line in self.lines), *(xy for xy in drawn if xy[0] is not None)]
        yield "series", self._titles[0] or "x", self._titles[1] or "y"
        for number, (xs, ys) in enumerate(series, 1):
            yield from ((number, float(x), float(y)) for x, y in zip(xs, ys, strict=False))

    def set_titles(self, x_title: str, y_title: str) -> None:
        if (x_title, y_title) != self._titles:
            self._titles = x_title, y_title
            self._style_frame()

    def set_legend(self, entries: Sequence[tuple[str, QPen]]) -> None:
        """A pen wider than 4 is shown as a dot. It stands above the plot, clear of the data."""
        if list(entries) != list(self.legend_entries):
            self.legend_entries = entries
            self._lay_out_legend()
            self.viewport().update()

    def set_class_legend(self, classes: Iterable[tuple[int, str]]) -> None:
        """Each class's position, which gives its colour, and its name."""
        self.set_legend([(name, pen(theme.colours.of_class(at), 8)) for at, name in classes])

    def set_room_at_right(self, pixels: int) -> None:
        self._room_at_right = pixels
        self._lay_out_legend()

    def data_point(self, position: QPointF) -> QPointF:
        """From a mouse event's position to the plot's own units."""
        point: QPointF = self.getViewBox().mapSceneToView(self.mapToScene(position.toPoint()))
        return point

    def scene_points(self, xs: Floats, ys: Floats) -> list[QPointF]:
        """From the plot's own units to the widget's pixels. Points far outside are brought nearer."""
        frame, ranges = self.getViewBox().sceneBoundingRect(), self.getViewBox().viewRange()
        across, up = (
            np.clip(np.nan_to_num((values - low) / (high - low)), -20, 20)
            for values, (low, high) in zip((xs, ys), ranges, strict=True)
        )
        left, top = frame.left() + across * frame.width(), frame.bottom() - up * frame.height()
        return list(map(QPointF, left.tolist(), top.tolist()))

    def widget_point(self, point: QPointF) -> QPointF:
        return QPointF(self.mapFromScene(self.getViewBox().mapViewToScene(point)))

    def nearest(self, dots: ArrayLike, position: QPointF, reach: float = REACH) -> int | None:
        """Which of the `dots`, pairs of x and y, is at a mouse event's position, if one is."""
        point = self.data_point(position)
        offsets = np.reshape(dots, (-1, 2)) - (point.x(), point.y())
        gaps = np.hypot(*(offsets / self.getViewBox().viewPixelSize()).T)
        return int(gaps.argmin()) if len(gaps) and gaps.min() <= reach else None

    def drawForeground(self, painter: QPainter, _area: Any) -> None:
        # pyqtgraph's legend lays out rich text, which is slow and would interpret users' labels.
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self.font())
        for place, name, ink in self._legend:
            if ink.widthF() > 4:
                painter.setPen(QPen(ink.color().darker(125), 0.8))
                painter.setBrush(ink.color())
                painter.drawEllipse(place + QPointF(SWATCH - 9, 0), 4, 4)
            else:
                painter.setPen(QPen(ink.color(), 2, ink.style()))
                painter.drawLine(place + QPointF(8, 0), place + QPointF(SWATCH - 5, 0))
            painter.setPen(QColor(theme.colours.text))
            painter.drawText(place + QPointF(SWATCH, self.fontMetrics().capHeight() / 2), name)
        painter.setClipRect(self.getViewBox().sceneBoundingRect())
        for xs, ys, ink in self.lines:
            painter.setPen(QPen(ink.color(), ink.widthF()))
            painter.drawLines([QLineF(*pair) for pair in pairwise(self.scene_points(xs, ys))])
        painter.restore()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.picture.show_menu(event.globalPos())

    def _lay_out_legend(self, *_ranges: object) -> None:
        """In lines that end at the right edge. Entries that find no room are counted."""
        metrics, (left, top, right, bottom) = self.fontMetrics(), MARGINS
        room, pitch = self.width() - left - right, metrics.height()
        most = min(LEGEND_CHARACTERS * metrics.averageCharWidth(), room - SWATCH)

        def length(line: list[tuple[str, QPen]]) -> int:
            return sum(SWATCH + metrics.horizontalAdvance(name) for name, _ in line)

        lines: list[list[tuple[str, QPen]]] = []
        for name, ink in self.legend_entries:
            entry = fitted_name(name, metrics, most), ink
            if not lines or length([*lines[-1], entry]) > room:
                lines.append([])
            lines[-1].append(entry)
        if len(lines) > (kept := max(LEGEND_LINES, self.height() // (4 * pitch))):
            lines, rest = lines[:kept], sum(map(len, lines[kept:])) + 1
            lines[-1][-1] = f"+{rest}", pen(theme.colours.paper)
        self._legend = []
        for number, line in enumerate(lines):
            for at, (name, ink) in enumerate(line):
                place = QPointF(left + room - length(line[at:]), 1 + pitch * (number + 0.5))
                self._legend.append((place, name, ink))
        top, right = max(top, pitch * len(lines) + 3), right + self._room_at_right
        if self.square:
            across = self.width() - left - right - self.getAxis("left").maximumWidth()
            spare = int(
                across - (self.height() - top - bottom - self.getAxis("bottom").maximumHeight())
            )
            left, bottom = left + max(0, spare), bottom + max(0, -spare)
        self.getPlotItem().setContentsMargins(left, top, right, bottom)
        if self.square:
            # The margins of an earlier size may have kept it from shrinking with the widget.
            self.getPlotItem().layout.activate()
            self.getPlotItem().setGeometry(self.range)

    def _theme_changed(self) -> None:
        self._style_frame()
        self.restyle()

    def _style_frame(self) -> None:
        colours = theme.colours
        self.setBackground(colours.paper)
        for side, title in zip(("bottom", "left"), self._titles, strict=True):
            axis = self.getAxis(side)
            ink = pen(blend(colours.line, colours.muted, 0.4))
            # Or it would be a hairline in a picture.
            ink.setCosmetic(False)
            axis.setPen(ink)
            axis.setTextPen(pen(colours.muted))
            axis.setLabel(html.escape(shortened(title, 40)) or None, color=colours.muted)

    def _draw_picture(self, painter: QPainter) -> None:
        self.getPlotItem().layout.activate()
        # Curves' widths are in the device's pixels, of which an image has several to each point.
        curves = [item for item in self.getPlotItem().items if isinstance(item, pg.PlotCurveItem)]
        pens = {curve: curve.opts["pen"] for curve in curves if curve.opts["pen"] is not None}
        for curve, ink in pens.items():
            wide = QPen(ink)
            wide.setWidthF(ink.widthF() * painter.device().devicePixelRatioF())
            curve.setPen(wide)
        self.making_picture = True
        self.render(painter, QRectF(self.rect()), self.viewport().rect())
        self.making_picture = False
        for curve, ink in pens.items():
            curve.setPen(ink)

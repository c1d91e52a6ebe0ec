"""An activation and its slope, with the sums that a unit really has marked on them."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from mlpgui.data.table import Floats
from mlpgui.gui.kit.clipboard import Figures
from mlpgui.gui.kit.text import number
from mlpgui.gui.kit.theme import theme
from mlpgui.gui.kit.widgets import describe
from mlpgui.gui.views.plots.painted import PaintedPlot
from mlpgui.network.activations import ACTIVATIONS, Activation

POINTS, BINS, LEAST_REACH, MOST_REACH = 97, 32, 4.0, 1e6
Align = Qt.AlignmentFlag


class ActivationCurve(PaintedPlot):
    def __init__(self) -> None:
        super().__init__("Activation and slope")
        describe(
            self,
            self.accessibleName(),
            "The output for each sum, and its slope. A unit learns only where the slope is not zero.",
        )
        self.setMinimumHeight(9 * self.fontMetrics().height())
        self.activation = ACTIVATIONS["identity"]
        self.marked: Floats = np.empty(0)
        self.counts = np.zeros(BINS, int)
        self._reach = LEAST_REACH
        self._names: Sequence[str] = ()

    def show_sums(
        self,
        activation: Activation,
        marked: Floats,
        names: Sequence[str] = (),
        others: Floats | None = None,
    ) -> None:
        """The `marked` sums get dots, with `names` if there are any, and the `others` a histogram."""
        self.activation, self._names = activation, names
        self.marked, others = (
            np.clip(np.nan_to_num(sums), -MOST_REACH, MOST_REACH)
            for sums in (marked, np.empty(0) if others is None else others)
        )
        furthest = np.abs(np.concatenate([self.marked, others])).max(initial=LEAST_REACH)
        # In steps, so that the curve holds still while the sums move.
        self._reach = float(2 ** np.ceil(np.log2(furthest)))
        self.counts = np.histogram(others, BINS, (-self._reach, self._reach))[0]
        self.update()

    def numbers(self) -> Figures:
        """The curves, and then the marked sums."""
        curves = self._curves().values()
        sums = np.concatenate([self._sums(), self.marked])
        marks = [""] * POINTS + [*(self._names or ["marked"] * len(self.marked))]
        yield "sum", *(title for title, _ in curves), "mark"
        columns = (sums, *(function(sums) for _, function in curves))
        yield from zip(*(values.tolist() for values in columns), marks, strict=True)

    def _sums(self) -> Floats:
        return np.linspace(-self._reach, self._reach, POINTS)

    def _curves(self) -> dict[str, tuple[str, Callable[[Floats], Floats]]]:
        """Titles and functions, by their colours."""
        colours, activation = theme.colours, self.activation
        slope = {colours.negative: ("slope", activation.slope)} if activation.has_slope else {}
        return {colours.positive: (activation.title, activation.function), **slope}

    def draw(self, painter: QPainter) -> None:
        colours, activation, line = theme.colours, self.activation, self.fontMetrics().height()
        frame = QRectF(self.rect()).adjusted(5, line + 6, -5, -line - 2)
        sums, curves = self._sums(), self._curves()
        values = np.concatenate([[0], *(function(sums) for _, function in curves.values())])
        low, high = values.min(), values.max()

        def points(xs: Floats, ys: Floats) -> list[QPointF]:
            across = frame.center().x() + xs / self._reach * frame.width() / 2
            up = frame.bottom() - (ys - low) / (high - low) * frame.height()
            return list(map(QPointF, across.tolist(), up.tolist()))

        self._paint_frame(painter, frame, points(np.zeros(1), np.zeros(1))[0])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for at, (colour, (title, function)) in enumerate(curves.items()):
            painter.setPen(QPen(QColor(colour), 1.6))
            painter.drawText(self.rect(), (Align.AlignLeft, Align.AlignRight)[at], title)
            painter.drawLines([QLineF(*pair) for pair in pairwise(points(sums, function(sums)))])
            painter.setPen(QColor(colours.paper))
            painter.setBrush(QColor(colour))
            for point in points(self.marked, function(self.marked)):
                painter.drawEllipse(point, 4, 4)
        self._paint_names(painter, frame, points(self.marked, activation.function(self.marked)))

    def _paint_frame(self, painter: QPainter, frame: QRectF, origin: QPointF) -> None:
        colours, pitch = theme.colours, frame.width() / BINS
        for at, share in enumerate((self.counts / max(1, self.counts.max())).tolist()):
            height = max(2.0, share * frame.height() * 0.6) if share else 0
            bar = QRectF(frame.left() + at * pitch, frame.bottom() - height, pitch - 1, height)
            painter.fillRect(bar, QColor(colours.line))
        painter.setPen(QPen(QColor(colours.muted), 0, Qt.PenStyle.DotLine))
        painter.drawLine(QLineF(frame.left(), origin.y(), frame.right(), origin.y()))
        painter.drawLine(QLineF(origin.x(), frame.top(), origin.x(), frame.bottom()))
        for text, side in (
            (number(-self._reach), Align.AlignLeft),
            ("its sums, in grey" if self.counts.any() else "sum z", Align.AlignHCenter),
            (number(self._reach), Align.AlignRight),
        ):
            painter.drawText(self.rect(), side | Align.AlignBottom, text)

    def _paint_names(self, painter: QPainter, frame: QRectF, points: list[QPointF]) -> None:
        """Up and to the left of their dots, clear of a rising curve, where they fit."""
        metrics, taken = self.fontMetrics(), list[QRectF]()
        painter.setPen(QColor(theme.colours.text))
        for name, point in zip(self._names, points, strict=False):
            box = QRectF(0, 0, metrics.horizontalAdvance(name), metrics.height())
            box.moveBottomRight(point - QPointF(5, 1))
            box.moveTo(max(0, box.left()), max(frame.top() - 6, box.top()))
            if not any(map(box.intersects, taken)):
                taken.append(box)
                painter.drawText(box, Align.AlignCenter, name)

"""A small bare histogram with its range written under it."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from mlpgui.data.table import Floats
from mlpgui.gui.kit.clipboard import Figures
from mlpgui.gui.kit.text import number
from mlpgui.gui.kit.theme import theme
from mlpgui.gui.views.plots.painted import PaintedPlot

BINS = 24


class Histogram(PaintedPlot):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setFixedHeight(42 + self.fontMetrics().height())
        self.counts = np.zeros(BINS, int)
        self.span = 0.0, 0.0

    def show_values(self, values: Floats, least: tuple[float, float]) -> None:
        """The range covers the values, and at least `least`."""
        values = np.clip(np.nan_to_num(values), -1e100, 1e100)
        self.span = min(least[0], float(values.min())), max(least[1], float(values.max()))
        self.counts = np.histogram(values, BINS, self.span)[0]
        self.update()

    def numbers(self) -> Figures:
        edges = np.linspace(*self.span, BINS + 1).tolist()
        yield "from", "to", "rows"
        yield from zip(edges, edges[1:], self.counts.tolist(), strict=False)

    def draw(self, painter: QPainter) -> None:
        height, pitch = self.height() - self.fontMetrics().height() - 2, self.width() / BINS
        painter.fillRect(QRectF(0, height, self.width(), 1), QColor(theme.colours.line))
        for at, share in enumerate((self.counts / max(1, self.counts.max())).tolist()):
            bar = max(1.0, share * height) if share else 0
            painter.fillRect(
                QRectF(at * pitch, height - bar, pitch - 1, bar), QColor(theme.colours.positive)
            )
        painter.setPen(QColor(theme.colours.muted))
        for value, side in zip(
            self.span, (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight), strict=True
        ):
            painter.drawText(self.rect(), side | Qt.AlignmentFlag.AlignBottom, number(value, 3))

"""Plots for two classes: a ROC curve with a point to drag, calibration, and gains."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent

from mlpgui.data.table import Floats
from mlpgui.experiment.results import ClassCurve
from mlpgui.gui.kit.theme import theme
from mlpgui.gui.views.plots.plot import pen
from mlpgui.gui.views.scores.results import ShareCurves


class DiagonalCurve(ShareCurves):
    """One class's curve beside the diagonal, with `dots` to mark on it. A nameless diagonal has no legend."""

    def __init__(self, name: str, x_title: str, y_title: str, diagonal: str) -> None:
        self._diagonal = diagonal
        self._dots: Floats = np.empty((2, 0))
        super().__init__(name, x_title, y_title)

    def show_curve(self, curve: ClassCurve, dots: Floats | None = None) -> None:
        self._dots = np.empty((2, 0)) if dots is None else dots
        self.show_curves([curve])

    def restyle(self) -> None:
        super().restyle()
        colours = theme.colours
        dashes = pen(colours.muted, dashed=True)
        self.addItem(pg.PlotCurveItem([0, 1], [0, 1], pen=dashes))
        size = 11 if self._dots.shape[1] == 1 else 6
        self.addItem(
            pg.ScatterPlotItem(*self._dots, size=size, pen=pen(colours.paper), brush=colours.text)
        )
        self.set_legend([*self.legend_entries, (self._diagonal, dashes)] if self._diagonal else [])


class DraggedRoc(DiagonalCurve):
    """Both signals carry the place among the curve's points of the one nearest to the pointer."""

    dragged, dropped = Signal(int), Signal(int)

    def __init__(self) -> None:
        super().__init__("Threshold on the ROC curve", "false positive rate", "recall", "")
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._curves and event.buttons() & Qt.MouseButton.LeftButton:
            self.dragged.emit(self._nearest_point(event))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._curves and event.button() == Qt.MouseButton.LeftButton:
            self.dropped.emit(self._nearest_point(event))

    def _nearest_point(self, event: QMouseEvent) -> int:
        _, _, x, y = self._curves[0]
        return self.nearest(np.column_stack([x, y]), event.position(), np.inf) or 0

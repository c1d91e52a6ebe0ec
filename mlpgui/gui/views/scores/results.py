"""Plots of a set of predictions: the confusion matrix, curves, and a regression's misses."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg

from mlpgui.data.table import Floats
from mlpgui.evaluation import metrics
from mlpgui.evaluation.measures import R2, each_target
from mlpgui.evaluation.predictions import Predictions
from mlpgui.experiment.results import ClassCurve
from mlpgui.gui.kit.clipboard import Figures
from mlpgui.gui.kit.theme import theme
from mlpgui.gui.views.plots.plot import Plot, pen
from mlpgui.gui.views.scores.heat_map import Heat, Side

MOST_CURVE_POINTS, MOST_DOTS = 400, 3000
FAINTEST = 0.25
"""Even one mistake in a large class must show."""


def confusion_heat(predictions: Predictions) -> Heat:
    """Right answers are blue and mistakes orange, each by its share of the true class."""
    classes, matrix = predictions.classes, metrics.confusion(predictions)
    shares = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    strengths = np.where(matrix > 0, FAINTEST + (1 - FAINTEST) * shares, 0)
    shades = np.where(np.eye(len(classes), dtype=bool), strengths, -strengths)
    form = ",.4g" if (matrix % 1).any() else ",.0f"

    def text(actual: int, said: int) -> str:
        return format(matrix[actual, said], form)

    def explain(actual: int, said: int) -> str:
        words = f"Really {classes[actual]}, predicted as {classes[said]}"
        return f"{words}: {text(actual, said)}. Click to list these rows."

    sides = Side("True class", classes), Side("Predicted class", classes)
    return Heat(*sides, matrix, shades, text, explain)


class ShareCurves(Plot):
    """Curves inside the unit square, one for each class."""

    def __init__(self, name: str, x_title: str, y_title: str) -> None:
        super().__init__(name, x_title, y_title)
        self.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.03)
        self.getAxis("bottom").setStyle(hideOverlappingLabels=False)
        self._curves: Sequence[ClassCurve] = ()

    @staticmethod
    def roc() -> "ShareCurves":
        return ShareCurves("ROC curve", "false positive rate", "recall")

    @staticmethod
    def precision() -> "ShareCurves":
        return ShareCurves("Precision-recall curve", "recall", "precision")

    def show_curves(self, curves: Sequence[ClassCurve]) -> None:
        self._curves = curves
        self.restyle()

    def numbers(self) -> Figures:
        yield "class", *self._titles
        for _, name, x, y in self._curves:
            yield from ((name, *point) for point in zip(x.tolist(), y.tolist(), strict=True))

    def restyle(self) -> None:
        self.clear()
        for at, _, x, y in self._curves:
            kept = np.unique(np.linspace(0, len(x) - 1, MOST_CURVE_POINTS).astype(int))
            curve = pg.PlotCurveItem(x[kept], y[kept], pen=pen(theme.colours.of_class(at), 1.8))
            curve.setSegmentedLineMode("on")
            self.addItem(curve)
        self.set_legend(
            [(name, pen(theme.colours.of_class(at), 2)) for at, name, _, _ in self._curves]
        )


class ResidualPlot(Plot):
    """Dots, and the dashed line on which they would lie if every answer were right."""

    SLOPE = 0

    def __init__(self, name: str = "Residuals") -> None:
        super().__init__(name)
        self._dots: tuple[Floats, Floats] = np.empty(0), np.empty(0)

    def show_target(self, predictions: Predictions, at: int) -> None:
        answers = predictions.answers[:, at]
        self.set_titles(f"predicted {predictions.names[at]}", "residual")
        self._show_dots(answers, predictions.truth[:, at] - answers)

    def numbers(self) -> Figures:
        yield self._titles
        yield from zip(*(values.tolist() for values in self._dots), strict=True)

    def restyle(self) -> None:
        self.clear()
        x, y = (values[:: 1 + len(values) // MOST_DOTS] for values in self._dots)
        if len(x):
            both = np.append(x, y) if self.SLOPE else x
            ends, ink = np.array([both.min(), both.max()]), pg.mkColor(theme.colours.positive)
            ink.setAlpha(170 if len(x) < 1000 else 90)
            ideal = pen(theme.colours.muted, dashed=True)
            self.addItem(pg.PlotCurveItem(ends, ends * self.SLOPE, pen=ideal))
            self.addItem(pg.ScatterPlotItem(x, y, size=5, pen=None, brush=ink))
            self.autoRange(padding=0.05)

    def _show_dots(self, x: Floats, y: Floats) -> None:
        kept = np.isfinite(x) & np.isfinite(y)
        self._dots = x[kept], y[kept]
        self.restyle()


class FitPlot(ResidualPlot):
    """Square, with one scale on both axes, and the least-squares line through the dots."""

    SLOPE = 1

    def __init__(self) -> None:
        super().__init__("Predicted against actual")
        self.square = True
        # A fixed width, so that the square need not wait for the ticks.
        self.getAxis("left").setWidth(self.fontMetrics().horizontalAdvance("000000") + 22)
        self.getAxis("bottom").setHeight(2 * self.fontMetrics().height() + 8)
        self.getAxis("bottom").setStyle(hideOverlappingLabels=False)
        self._r2 = ""

    def show_target(self, predictions: Predictions, at: int) -> None:
        self._r2 = f"R² = {R2.text(R2.of(each_target(predictions)[at]))}"
        self.set_titles(f"actual {predictions.names[at]}", "predicted")
        self._show_dots(predictions.truth[:, at], predictions.answers[:, at])

    def restyle(self) -> None:
        super().restyle()
        (x, y), colours = self._dots, theme.colours
        fit, self.lines = pen(colours.negative, 1.8), []
        if len(x) and x.min() < x.max():
            ends = np.array([x.min(), x.max()])
            with np.errstate(all="ignore"):
                slope = np.mean((x - x.mean()) * (y - y.mean())) / x.var()
                self.lines = [(ends, y.mean() + slope * (ends - x.mean()), fit)]
            low, high = min(x.min(), y.min()), max(x.max(), y.max())
            self.setRange(xRange=(low, high), yRange=(low, high), padding=0.05)
        ideal = pen(colours.muted, dashed=True)
        self.set_legend([(self._r2, pen(colours.positive, 8)), ("fit", fit), ("perfect", ideal)])

"""A series' past, some of its backtests, and its future in a band."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor

from mlpgui.data.table import Floats
from mlpgui.forecasting.forecast import Forecast
from mlpgui.gui.kit.theme import blend, theme
from mlpgui.gui.views.plots.plot import Plot, pen

FEWEST_HORIZONS, MOST_HORIZONS, FEWEST_SHOWN = 3, 10, 120
THICK_POINTS = 400


class ForecastPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Forecast")
        self._past, self._tested, self._future, self._low, self._high = (
            pg.PlotCurveItem(connect="finite") for _ in range(5)
        )
        self._band = pg.FillBetweenItem(self._low, self._high)
        for item in (self._band, self._past, self._tested, self._future):
            self.addItem(item)
        self._forecast: Forecast | None = None

    def show_forecast(self, forecast: Forecast) -> None:
        self._forecast, series = forecast, forecast.series
        length, steps = len(series.values), len(forecast.prediction)
        span = min(MOST_HORIZONS * steps, max(THICK_POINTS, FEWEST_HORIZONS * steps))
        shown = np.arange(max(0, length - max(FEWEST_SHOWN, span)), length)
        past, ahead = (
            series.times(shown).values,
            series.times(np.append(length - 1, forecast.steps)).values,
        )

        def joined(values: Floats) -> Floats:
            return np.append(series.values[-1], values)

        self._past.setData(past, series.values[shown])
        for curve, values in (
            (self._future, forecast.prediction),
            (self._low, forecast.low),
            (self._high, forecast.high),
        ):
            curve.setData(ahead, joined(values))
        self._tested.setData(*_backtest_lines(forecast, int(shown[0])))
        heights = np.concatenate([series.values[shown], forecast.low, forecast.high])
        self.getAxis("bottom").follow(series.time)
        self.setRange(
            xRange=(past[0], ahead[-1]),
            yRange=(np.nanmin(heights), np.nanmax(heights)),
            padding=0.03,
        )
        self.set_titles(series.time.name, series.name)
        self.restyle()

    def restyle(self) -> None:
        if self._forecast is None:
            return
        colours, many = theme.colours, len(self._past.getData()[0]) > THICK_POINTS
        band = blend(colours.paper, colours.positive, 0.22)
        self._band.setBrush(QColor(band))
        entries = [
            ("past", self._past, pen(blend(colours.paper, colours.text, 0.45 if many else 0.8))),
            ("backtests", self._tested, pen(colours.negative, 1 if many else 1.5)),
            ("forecast", self._future, pen(colours.positive, 2)),
        ]
        for _, curve, ink in entries:
            curve.setPen(ink)
        named = [(name, ink) for name, curve, ink in entries if len(curve.getData()[0])]
        self.set_legend([*named, ("90% band", pen(band, 8))])


def _backtest_lines(forecast: Forecast, first: int) -> tuple[Floats, Floats]:
    """Those that follow each other without overlap, from the latest back."""
    tests, steps = forecast.backtests, len(forecast.prediction)
    times: list[Floats] = [np.empty(0)]
    values, end = list(times), len(forecast.series.values)
    for origin, answers in (
        zip(tests.origins[::-1], tests.answers[::-1], strict=True) if tests else ()
    ):
        if first <= origin <= end - steps:
            times.insert(0, forecast.series.times(origin + np.arange(steps)).values)
            values.insert(0, answers)
            end = origin
    return np.concatenate(times), np.concatenate(values)

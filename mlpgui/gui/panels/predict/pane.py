"""The Predict tab: answers for other rows, a what-if form, the inputs' importance, and forecasts."""

from mlpgui.data.table import Table
from mlpgui.forecasting.series import is_series
from mlpgui.gui.kit.pages import Pages
from mlpgui.gui.kit.widgets import placeholder
from mlpgui.gui.panels.pane import Pane
from mlpgui.gui.panels.predict.drawing import DrawingPage
from mlpgui.gui.panels.predict.forecast import ForecastPage
from mlpgui.gui.panels.predict.importance import ImportancePage
from mlpgui.gui.panels.predict.rows import RowsPage
from mlpgui.gui.panels.predict.what_if import WhatIfPage
from mlpgui.gui.state.workbench import Workbench

PAGES = (
    ("New rows", "Predictions for the rows of another file, or for pasted ones."),
    ("What if", "Set each input yourself, and watch the prediction follow."),
    ("Importance", "Which inputs the network leans on most."),
    ("Forecast", "Continue the series, and see how well that worked in the past."),
)


class PredictPane(Pane):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.rows, self.what_if = RowsPage(bench), WhatIfPage(bench)
        self.drawing = DrawingPage(bench, self.what_if)
        self.importance = ImportancePage(bench, self.rows)
        self.forecast = ForecastPage(bench)
        pages = self.rows, self.drawing, self.importance, self.forecast
        self._tabs = Pages([(*words, page) for words, page in zip(PAGES, pages, strict=True)])
        empty = placeholder(
            "Press Start, or open a model file. Then you can predict for other rows here, "
            "try values of your own, and see which inputs matter."
        )
        self._pages = self.stack(empty, self._tabs)
        self._offered: tuple[bool | None, bool] = None, False
        self.rows.row_wanted.connect(self._try_row)
        bench.view_wanted.connect(self._show_view)
        self.follow(self._refresh, self.document.weights_changed)

    def takes_paste(self) -> bool:
        if self.document.is_trained:
            self._tabs.turn_to(self.rows)
            self.rows.paste()
        return self.document.is_trained

    def _refresh(self) -> None:
        """A series can be forecast before any run, and that is what it opens on."""
        data, trained = self.document.design.data, self.document.is_trained
        series = data is not None and is_series(data)
        if (trained, series) == self._offered:
            return
        *others, forecast = self._tabs.switches.buttons()
        for switch in others:
            switch.setEnabled(trained)
        forecast.setVisible(series)
        if series and not (trained and self._offered[1]):
            self._tabs.turn_to(self.forecast)
        elif not series and self._tabs.current is self.forecast:
            self._tabs.turn_to(self.rows)
        self._offered = trained, series
        self._pages.setCurrentIndex(int(trained or series))

    def _try_row(self, table: Table, row: int) -> None:
        self._tabs.turn_to(self.drawing)
        self.drawing.copy_row(table, row)

    def _show_view(self, view: str) -> None:
        if view == "pad":
            self._tabs.turn_to(self.drawing)
        elif view == "forecast":
            self._tabs.turn_to(self.forecast)

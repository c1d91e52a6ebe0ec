"""What if, for a table of pixels: a pad to draw on, in place of a form with a card for each."""

import numpy as np
from PySide6.QtCore import QTimer

from mlpgui.data.table import Table
from mlpgui.evaluation.explain.pixels import PixelGrid
from mlpgui.gui.kit.text import number
from mlpgui.gui.kit.widgets import STRETCH, button, column, holding, label, row
from mlpgui.gui.panels.pane import Pane
from mlpgui.gui.panels.predict.what_if import MOST_STATED, WhatIfPage, chance_bars, prediction_label
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.pad import Pad
from mlpgui.gui.views.plots.bars import Bars

MOST_BARS, FOLLOW_MILLISECONDS = 12, 30


class DrawingPage(Pane):
    """It holds the `form` too, which it shows for any other table."""

    def __init__(self, bench: Workbench, form: WhatIfPage) -> None:
        super().__init__(bench)
        self._form, self.pad = form, Pad()
        self._grid: PixelGrid | None = None
        self._examples = np.random.default_rng(0)
        self.prediction, self.shares = prediction_label(), Bars("Probabilities", 5, full=1.0)
        hint = label(
            "Draw here, as large as the table's pictures. The right button rubs out.",
            "muted",
            wrap=True,
        )
        buttons = row(
            button("Clear", "Start from a blank picture.", self._clear),
            button(
                "Try a row", "Start from the selected row of the table, or from any.", self._try_row
            ),
            STRETCH,
        )
        drawing = column(hint, self.pad, buttons)
        drawing.setStretch(1, 1)
        body = row(drawing, column(self.prediction, self.shares, STRETCH), margin=12, spacing=20)
        body.setStretch(0, 1)
        body.setStretch(1, 1)
        self._pages = self.stack(holding(body), form)
        self._soon = QTimer(self, singleShot=True, interval=FOLLOW_MILLISECONDS)
        self._soon.timeout.connect(self._answer)
        self.pad.drawn.connect(self._answer_soon)
        self.follow(self._refresh, self.document.changed)
        self.follow(self._answer_soon, self.document.weights_changed)

    def copy_row(self, table: Table, number: int) -> None:
        if self._grid is None:
            self._form.copy_row(table, number)
            return
        self.pad.show_picture(self._grid.pictures(self._grid.columns(table), np.array([number]))[0])
        self._answer()

    def _refresh(self) -> None:
        data, earlier = self.document.design.data, self._grid
        self._grid = data.pixels if data else None
        self._pages.setCurrentIndex(int(self._grid is None))
        if self._grid and (earlier is None or earlier.shape != self._grid.shape):
            self._clear()

    def _clear(self) -> None:
        if self._grid:
            self.pad.show_picture(np.zeros(self._grid.shape))
            self._answer()

    def _try_row(self) -> None:
        if data := self.document.design.data:
            chosen = self.document.row
            self.copy_row(
                data.table, int(self._examples.choice(data.sample)) if chosen is None else chosen
            )

    def _answer_soon(self) -> None:
        if not self._soon.isActive():
            self._soon.start()

    def _answer(self) -> None:
        model, grid = self.document.model, self._grid
        if model is None or grid is None or not self.pad.picture.any():
            self.prediction.setText("Nothing is drawn yet")
            self.shares.show_bars(())
            return
        values = grid.low + (grid.high - grid.low) * self.pad.picture.ravel()
        cells = [
            np.array([values[grid.places[s.name]] if s.name in grid.places else s.typical])
            for s in model.encoder.inputs
        ]
        answer, classes = np.nan_to_num(model.predict_cells(cells)[0]), model.classes
        if not classes:
            self.prediction.setText(",  ".join(number(value, 5) for value in answer[:MOST_STATED]))
        else:
            self.prediction.setText(
                f"{model.target.names[0]}: {classes[int(model.decide(answer))]}"[:300]
            )
        shown = sorted(np.argsort(-answer)[: min(len(classes), MOST_BARS)].tolist())
        self.shares.setFixedHeight(self.shares.pitch * len(shown))
        self.shares.show_bars(chance_bars(classes, answer, shown))

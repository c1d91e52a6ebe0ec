"""The Forecast page: how far ahead, the plot, the score, and what was chosen."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from mlpgui.data.table import Table
from mlpgui.errors import Progress, UserError
from mlpgui.experiment.outlook import lags_text, parse_lags, parse_seasons, seasons_text
from mlpgui.export.formats import FORMATS, export, objection_to_export
from mlpgui.forecasting import wording
from mlpgui.forecasting.forecast import Forecast, forecast
from mlpgui.forecasting.portable import how_to_use, portable_model
from mlpgui.forecasting.series import is_series, series_of
from mlpgui.gui.kit.clipboard import copy_lines
from mlpgui.gui.kit.dialogs import choose_destination
from mlpgui.gui.kit.fields import Field, Form, TypedField
from mlpgui.gui.kit.text import editable
from mlpgui.gui.kit.widgets import (
    STRETCH,
    Choice,
    Disclosure,
    button,
    column,
    flat_button,
    holding,
    label,
    placeholder,
    row,
    say,
)
from mlpgui.gui.panels.pane import Pane
from mlpgui.gui.panels.saving import ask_and_save_answers
from mlpgui.gui.state.tasks import writing
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.plots.forecast import ForecastPlot
from mlpgui.network.hidden_text import AUTO
from mlpgui.training.settings import Settings

TASK = "forecast"
CLEARLY_WORSE = 1.05
TYPED: dict[str, tuple[str, str, Callable[[str], Any], Callable[[Any], str]]] = {
    "lags": (
        "Lags",
        "The past values that it looks at, in steps back. A range such as 1-12 is their mean.",
        parse_lags,
        lags_text,
    ),
    "seasons": (
        "Season",
        "After how many steps the pattern repeats, or none.",
        parse_seasons,
        seasons_text,
    ),
}
SWITCHED = {
    "differenced": ("Differencing", "Learn the changes, so that the level is free to wander."),
    "log": ("Logarithm", "Learn percentages, for a series whose swings grow with its level."),
}


def _warning(made: Forecast, settings: Settings) -> str:
    if (tests := made.backtests) is None:
        return ""
    simplest = min(error for error in (tests.naive, tests.seasonal_naive) if error is not None)
    if tests.error <= CLEARLY_WORSE * simplest:
        return ""
    words = "Plain repeating did better than this network."
    if settings.hidden.strip().lower() == AUTO:
        return words
    return f"{words} Type auto for Hidden layers, which keeps them only if they help."


class ForecastPage(Pane):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.forecast: Forecast | None = None
        self._asked: object = None
        self._errors: dict[str, str] = {}
        self._typed: dict[str, TypedField] = {}
        self._switched: dict[str, Choice] = {}
        form = Form()
        self.steps = TypedField(
            form, self._errors, "Steps ahead", "How far to forecast.", self._set_steps
        )
        self.steps.line.setMaximumWidth(self.fontMetrics().averageCharWidth() * 12)
        self.score, self.notes = label("", "strong", wrap=True), label("", "muted", wrap=True)
        self.score.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.warning = label("", "error", wrap=True)
        self.plot, self.message = ForecastPlot(), placeholder("")
        self._pages = QStackedWidget()
        self._pages.addWidget(self.message)
        self._pages.addWidget(self.plot)
        self._actions = holding(
            row(
                flat_button(
                    "Export network…", "Save the network that gives one step.", self._export
                ),
                button("Copy", "Copy the forecast for a spreadsheet.", self._copy),
                button("Save…", "Save the forecast and its band.", self._save, "primary"),
            )
        )
        choices = Disclosure(
            "Lags and season", "See what was chosen, and change it.", self._build_choices
        )
        layout = column(
            row(form, STRETCH, self._actions),
            self.score,
            self.warning,
            self._pages,
            self.notes,
            choices,
            margin=12,
        )
        layout.setStretch(3, 1)
        self.setLayout(layout)
        self.follow(self._refresh, self.document.changed)

    def _build_choices(self) -> QWidget:
        typed, switched = Form(), Form()
        for name, (title, explanation, parse, _) in TYPED.items():
            accept = partial(self._type, name, parse)
            self._typed[name] = TypedField(typed, self._errors, title, explanation, accept)
        for name, (title, explanation) in SWITCHED.items():
            self._switched[name] = Choice(title, explanation, partial(self._set, name), 10)
            Field(switched, title, explanation, self._switched[name])
        self._show_choices()
        return holding(row(typed, switched, spacing=18))

    def _set_steps(self, text: str) -> None:
        if text.strip() and not text.strip().isdecimal():
            raise UserError("Type a whole number of steps.")
        self._set("steps", int(text) if text.strip() else None)

    def _type(self, name: str, parse: Callable[[str], Any], text: str) -> None:
        self._set(name, parse(text))

    def _set(self, name: str, value: Any) -> None:
        outlook = replace(self.document.design.outlook, **{name: value})
        if outlook != self.document.design.outlook:
            self.document.edit("Forecast", outlook=outlook)

    def _refresh(self) -> None:
        design = self.document.design
        data, outlook, settings = design.data, design.outlook, design.settings
        if (data, outlook, settings) == self._asked or not (data and is_series(data)):
            return

        def work(progress: Progress) -> Forecast:
            self.bench.warm_up.wait(settings.precision, progress)
            return forecast(series_of(data), outlook, settings, progress)

        self._asked = data, outlook, settings
        self._show(None, "Working out the forecast…")
        self.bench.tasks.start(TASK, "Forecasting", work, self._show, self._fail)

    def _fail(self, reason: str) -> None:
        self._asked = None
        self._show(None, reason or "The forecast was cancelled.")

    def _show(self, made: Forecast | None, message: str = "") -> None:
        self.forecast = made
        self.message.setText(message)
        self._pages.setCurrentWidget(self.plot if made else self.message)
        self._actions.setEnabled(made is not None)
        say(self.score, wording.score_text(made) if made else "")
        say(self.warning, _warning(made, self.document.design.settings) if made else "")
        notes = [note.in_window for note in wording.notes(made)] if made else []
        say(self.notes, " ".join([wording.makeup_text(made), *notes]) if made else "")
        if made:
            self.plot.show_forecast(made)
        self._show_choices()

    def _show_choices(self) -> None:
        """An empty field shows what was chosen for it."""
        outlook, made = self.document.design.outlook, self.forecast
        terms = made.forecaster.terms if made else None
        self.steps.show_value("" if outlook.steps is None else editable(outlook.steps))
        self.steps.line.setPlaceholderText(str(len(made.prediction)) if made else "")
        for name, field in self._typed.items():
            text, fixed = TYPED[name][3], getattr(outlook, name)
            field.show_value("" if fixed is None else text(fixed))
            chosen = terms and text(terms.windows if name == "lags" else terms.seasons)
            field.line.setPlaceholderText(f"auto: {chosen}" if chosen else "auto")
        for name, choice in self._switched.items():
            auto = "Auto" if terms is None else f"Auto: {'on' if getattr(terms, name) else 'off'}"
            fixed = getattr(outlook, name)
            choice.offer({None: auto if fixed is None else "Auto", True: "On", False: "Off"}, fixed)

    def _copy(self) -> None:
        if self.forecast:
            time, *answers = columns = self.forecast.columns()
            lines = (
                [time.text(at), *(editable(each.values[at]) for each in answers)]
                for at in range(len(time.values))
            )
            copy_lines([[each.name for each in columns], *lines])

    def _save(self) -> None:
        if made := self.forecast:
            name = self.document.design.name
            ask_and_save_answers(self.bench, self, name, lambda: Table(name, made.columns()))

    def _export(self) -> None:
        if (made := self.forecast) is None:
            return
        stem = f"{Path(self.document.design.name).stem}-forecaster"
        kinds = {each.suffix: each.title for each in FORMATS}
        objection = partial(objection_to_export, sources=self.document.data_files)
        if path := choose_destination(
            self, "Export the forecaster", stem, kinds, objection=objection
        ):
            self.bench.tasks.start(
                writing(path),
                f"Exporting {path.name}",
                partial(export, portable_model(made), path, force=True),
                lambda _: self.bench.tell(f"Exported {path.name}. {how_to_use(made)}"),
            )

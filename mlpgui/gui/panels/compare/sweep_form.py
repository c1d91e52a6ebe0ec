"""Asks what a sweep should vary, and starts and stops it."""

from PySide6.QtCore import QLocale, Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QSpinBox

from mlpgui.errors import UserError
from mlpgui.experiment.comparing.sweeping import count_runs
from mlpgui.experiment.factors import FACTORS, parse_axis, suggested_values
from mlpgui.experiment.sweep import Axis, Sweep
from mlpgui.gui.kit.text import count, typed
from mlpgui.gui.kit.widgets import STRETCH, Choice, button, column, describe, label, row, say
from mlpgui.gui.panels.pane import Pane
from mlpgui.gui.state.workbench import Workbench

FIRST = ("hidden", "rate", "momentum", "epochs", "train_share")
LEFT_OUT = ("cv", "fold_seed", "split", "engine", "device", "precision")
"""They are for scripts: the first three change the test rows, and the others hardly a score."""
MOST_REPEATS = 100


class SweepForm(Pane):
    started = Signal(object)
    """With the sweep."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._axes: list[tuple[Choice, QLineEdit]] = []
        grid = QGridLayout()
        grid.setColumnStretch(2, 1)
        for at, (title, name) in enumerate((("Vary", "First"), ("and", "Second"))):
            for place, widget in enumerate((label(title), *self._axis_controls(name))):
                grid.addWidget(widget, at, place)
        self.start = button(
            "Run sweep", "Train and test each combination.", self._toggle, "primary"
        )
        self.repeats = QSpinBox(minimum=1, maximum=MOST_REPEATS)
        describe(
            self.repeats,
            "Repeats",
            "Each repeat has the next seed and the next folds. More of them make a surer result.",
        )
        self.repeats.valueChanged.connect(self._count)
        self.size_words, self.error = label("", "muted"), label("", "error", wrap=True)
        actions = row(
            self.start, self.size_words, STRETCH, label("Repeats"), self.repeats, spacing=8
        )
        self.setLayout(column(grid, actions, self.error))
        self.error.hide()
        self.follow(self._refresh, self.document.changed, bench.sweeper.changed)

    def _axis_controls(self, name: str) -> tuple[Choice, QLineEdit]:
        values = QLineEdit()
        explanation = "The values to try, with | between them. All else is as on the left."
        describe(values, f"{name} values", explanation)
        values.textChanged.connect(self._count)
        values.returnPressed.connect(self._start)
        setting = Choice(
            f"{name} setting", "The setting to vary.", lambda key: self._suggest(values, key), 13
        )
        self._axes.append((setting, values))
        return setting, values

    def _suggest(self, values: QLineEdit, name: str) -> None:
        suggested = suggested_values(FACTORS[name]) if name else ""
        values.setText(suggested.replace(".", QLocale().decimalPoint()))
        values.setCursorPosition(0)
        values.setVisible(bool(name))
        self._count()

    def _refresh(self) -> None:
        design, sweeping = self.document.design, self.bench.sweeper.sweep is not None
        picked = [setting.value for setting, _ in self._axes]
        offered = {
            name: FACTORS[name].title + (" (learning curve)" if name == "train_share" else "")
            for name in (*FIRST, *FACTORS)
            if name not in LEFT_OUT
            and (name in picked or FACTORS[name].applies_to(design.settings, design.problem))
        }
        for (setting, values), options in zip(
            self._axes, (offered, {"": "nothing else"} | offered), strict=True
        ):
            fresh = setting.value is None
            setting.offer(options, next(iter(options)) if fresh else setting.value)
            setting.view().setMinimumWidth(setting.view().sizeHintForColumn(0) + 24)
            if fresh:
                self._suggest(values, setting.value)
        self.start.setText("Stop sweep" if sweeping else "Run sweep")
        self.start.setEnabled(sweeping or design.problem is not None)

    def _sweep(self) -> Sweep:
        """Raises `UserError` if the form does not describe one."""
        axes = (
            _axis(setting.value, values.text()) for setting, values in self._axes if setting.value
        )
        count_runs(sweep := Sweep(tuple(axes), self.repeats.value()))
        return sweep

    def _count(self) -> None:
        say(self.error, "")
        try:
            self.size_words.setText(count(count_runs(self._sweep()), "run", "runs"))
        except UserError:
            self.size_words.setText("")

    def _toggle(self) -> None:
        if self.bench.sweeper.sweep:
            self.bench.sweeper.stop()
        else:
            self._start()

    def _start(self) -> None:
        if self.bench.sweeper.sweep:
            return
        say(self.error, "")
        try:
            sweep = self.bench.sweeper.start(self._sweep(), lambda reason: say(self.error, reason))
        except UserError as error:
            say(self.error, str(error))
        else:
            self.started.emit(sweep)


def _axis(name: str, text: str) -> Axis:
    """Where the comma is the decimal mark, it parts values only with a space after it."""
    numeric = FACTORS[name].kind is float
    axis = parse_axis(name, typed(text.replace(", ", " ")) if numeric else text)
    if len(axis.values) < 2:
        raise UserError(
            f"“{FACTORS[name].title}” needs at least two values, with | between them, "
            f"such as {suggested_values(FACTORS[name])}."
        )
    return axis

"""One input of the what-if form: its control and its response curve."""

import math
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QLocale, QSignalBlocker, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSlider, QWidget

from mlpgui.data.encoding.encoder import Input
from mlpgui.data.reading.cells.dates import read_date
from mlpgui.data.reading.cells.numbers import is_of_size, read_number, readings
from mlpgui.data.table import DAY, MISSING_CODE
from mlpgui.errors import UserError
from mlpgui.evaluation.best_inputs.region import Limit
from mlpgui.evaluation.explain.novelty import is_far, training_range
from mlpgui.gui.kit.text import quantity
from mlpgui.gui.kit.widgets import (
    STRETCH,
    Choice,
    Elided,
    column,
    describe,
    holding,
    label,
    row,
    set_look,
)
from mlpgui.gui.views.plots.response_curve import ResponseCurve
from mlpgui.network.model import Model

STEPS = 200


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling the form must not change the values that pass under the pointer.
        event.ignore()


class InputCard(QWidget):
    def __init__(self, source: Input, changed: Callable[[float], object]) -> None:
        super().__init__()
        self.source, self._changed = source, changed
        self._name = Elided("strong")
        self._name.setText(source.name[:300])
        self.curve = ResponseCurve(source)
        self.lock = QCheckBox("Lock")
        describe(
            self.lock, f"Lock {source.name}", "Keep this value while the best inputs are found."
        )
        self._limits_row = row(self.lock, STRETCH, spacing=4)
        self.limits = holding(self._limits_row)

    def limit(self) -> Limit:
        """Raises `UserError` if what was typed cannot be read."""
        return Limit(locked=self.lock.isChecked())

    def show_value(self, value: float) -> None:
        raise NotImplementedError

    def _arrange(self, control: QWidget, *below: QWidget) -> None:
        control.setFixedWidth(
            self.fontMetrics().averageCharWidth() * (15 if self.source.kind == "numeric" else 20)
        )
        top = row(self._name, control)
        top.setStretch(0, 1)
        layout = column(top, self.limits, self.curve, *below, spacing=3)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.limits.hide()


class LabelCard(InputCard):
    def __init__(self, source: Input, changed: Callable[[float], object]) -> None:
        super().__init__(source, changed)
        self.choice = Choice(source.name, "The label to try.", changed)
        labels = dict(enumerate(text[:200] for text in source.labels))
        self.choice.offer(labels | {MISSING_CODE: "(missing)"}, MISSING_CODE)
        self.curve.picked.connect(changed)
        self._arrange(self.choice)

    def show_value(self, value: float) -> None:
        self.choice.setCurrentIndex(len(self.source.labels) if math.isnan(value) else int(value))


class NumberCard(InputCard):
    """The slider spans the training range, stretched to any value that is typed beyond it."""

    def __init__(self, source: Input, changed: Callable[[float], object], model: Model) -> None:
        super().__init__(source, changed)
        self._value, self._ends = math.nan, (source.low, source.high)
        self._order, self._unit = model.date_order or "dmy", model.notation.units.get(source.name)
        self._mark = "," if "," in (model.notation.decimal, QLocale().decimalPoint()) else "."
        self.field = QLineEdit()
        self.field.setPlaceholderText("missing")
        self.field.setAlignment(Qt.AlignmentFlag.AlignRight)
        explanation = f"Training saw {training_range(source)}. Leave it empty for a missing value."
        describe(self.field, source.name, explanation)
        self.field.textEdited.connect(lambda: self._take_text(finished=False))
        self.field.editingFinished.connect(lambda: self._take_text(finished=True))
        self.slider = _Slider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(STEPS)
        self.slider.setPageStep(STEPS // 10)
        self.slider.setSingleStep(2)
        describe(self.slider, f"{source.name} slider", explanation)
        self.slider.valueChanged.connect(self._slide)
        self.curve.picked.connect(lambda value: self._changed(rounded(self.source, value)))
        self.remark = Elided("muted")
        self.remark.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self._typing = self._sliding = False
        self._bounds = [self._bound("From", source.low), self._bound("To", source.high)]
        self._arrange(self.field, self.slider, self.remark)

    def limit(self) -> Limit:
        if self.lock.isChecked():
            return Limit(locked=True)
        ends = []
        for text in (field.text().strip() for field in self._bounds):
            ends.append(self._parse(text) if text else None)
            if text and ends[-1] is None:
                kind = "date" if self.source.kind == "date" else "number"
                raise UserError(f"The limit “{text}” of “{self.source.name}” is not a {kind}.")
        return Limit(ends[0], ends[1])

    def _bound(self, title: str, usual: float) -> QLineEdit:
        field = QLineEdit()
        field.setPlaceholderText(quantity(self.source, usual))
        field.setAlignment(Qt.AlignmentFlag.AlignRight)
        field.setFixedWidth(
            self.fontMetrics().averageCharWidth() * (13 if self.source.kind == "date" else 9)
        )
        describe(field, f"{self.source.name} {title.lower()}", "A limit for the best inputs.")
        self.lock.toggled.connect(field.setDisabled)
        for widget in (label(title.lower(), "muted"), field):
            self._limits_row.addWidget(widget)
        return field

    def show_value(self, value: float) -> None:
        source, self._value = self.source, value
        if not self._typing:
            self.field.setText(self._text(value))
            self.field.setCursorPosition(0)
        if not self._sliding:
            low, high = float(np.fmin(source.low, value)), float(np.fmax(source.high, value))
            self._ends = low, high
            share = (value / 2 - low / 2) / (high / 2 - low / 2 or 1)
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(STEPS * (0.5 if math.isnan(share) else share)))
        if is_far(source, np.array([value]))[0]:
            self._remark(f"Far outside {self._range()}", is_fault=True)
        else:
            self._remark(self._range(), is_fault=False)

    def _range(self) -> str:
        source = self.source
        return f"{quantity(source, source.low)} to {quantity(source, source.high)}"

    def _remark(self, text: str, *, is_fault: bool) -> None:
        self.remark.setText(text)
        set_look(self.remark, "error" if is_fault else "muted")
        set_look(self.field, "error" if is_fault else "")

    def _text(self, value: float) -> str:
        if math.isnan(value):
            return ""
        if self.source.kind == "date" or self.source.is_time:
            return quantity(self.source, value)
        return f"{value:.10g}".replace(".", self._mark)

    def _slide(self, step: int) -> None:
        low, high = self._ends
        self._sliding = True
        self._changed(rounded(self.source, low * (1 - step / STEPS) + high * (step / STEPS)))
        self._sliding = False

    def _take_text(self, *, finished: bool) -> None:
        text = self.field.text().strip()
        value = math.nan if text in ("", "?") else self._parse(text)
        if value is not None and not finished:
            self._typing = True
            self._changed(value)
            self._typing = False
            if (
                len(set(readings(text).values())) > 1
                and not is_far(self.source, np.array([value]))[0]
            ):
                self._remark(f"Read as {self._text(value)}", is_fault=False)
        elif value is None and finished:
            self.show_value(self._value)
        elif value is None:
            self._remark(f"Type {self._wanted}", is_fault=True)

    @property
    def _wanted(self) -> str:
        if self.source.kind == "date":
            return "a date, as 2024-12-31"
        if self.source.is_time:
            return "a time, as 18:30"
        return f"a number in {self._unit}" if self._unit else "a number"

    def _parse(self, text: str) -> float | None:
        if self.source.kind == "date":
            return read_date(text, self._order)
        values, low, high = readings(text), self.source.low, self.source.high
        if not values:
            return None
        # Where 8,500 reads two ways, the size of the training values decides, or else the field's mark.
        mark = max(
            values, key=lambda mark: (is_of_size(values[mark], low, high), mark == self._mark)
        )
        value, unit = read_number(text, mark) or (math.nan, "")
        is_usable = math.isfinite(value) and unit.strip(":") in ("", self._unit)
        # A bare 18 in a field of times is unfinished, not 18 seconds.
        return value if is_usable and (":" in unit or not self.source.is_time) else None


def rounded(source: Input, value: float) -> float:
    """To the digits that matter across the input's training range."""
    width = source.high / 2 - source.low / 2
    if source.kind == "date":
        unit = DAY if width > 20 * DAY else 1000
        return round(value / unit) * unit
    if source.is_time and width > 1800:
        return round(value / 60) * 60
    return round(value, 2 - math.floor(math.log10(width) + 0.3)) if width > 0 else value

"""The choice of the row to step through: one of the table's, or values typed over it."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QLocale, QSignalBlocker
from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from mlpgui.data.table import Integers, Table, listing
from mlpgui.errors import UserError
from mlpgui.gui.kit.widgets import (
    Choice,
    Elided,
    column,
    describe,
    holding,
    label,
    row,
    say,
    set_look,
)
from mlpgui.gui.state.document import Document
from mlpgui.network.model import Model
from mlpgui.teaching.step.rows import (
    Row,
    read_values,
    table_row,
    target_columns,
    typical_row,
    write_values,
)
from mlpgui.teaching.step.trace import batch_rows
from mlpgui.training.settings import Settings

LONGEST_LINE = 10_000_000
FORMS = {"units": "By unit", "matrices": "As matrices", "batch": "A whole batch"}


class RowBar(QWidget):
    """A typed row lasts until another is chosen, or the columns change."""

    def __init__(self, document: Document, changed: Callable[[], None]) -> None:
        super().__init__()
        self._document, self._changed = document, changed
        self.typed: Row | None = None
        self._row: Row | None = None
        self._model: Model | None = None
        self._batch: Integers | None = None
        self._context: object = None
        self.number = QSpinBox()
        self.number.setKeyboardTracking(False)
        describe(self.number, "Row", "The row of the table to learn from.")
        self.number.valueChanged.connect(self._choose)
        self.inputs, self.targets = QLineEdit(), QLineEdit()
        for field, name in ((self.inputs, "inputs"), (self.targets, "targets")):
            field.setMaxLength(LONGEST_LINE)
            field.editingFinished.connect(lambda field=field, name=name: self._type(field, name))
        describe(self.targets, "Target value", "What the network should answer.")
        self.label = Choice(
            "Target class", "What the network should answer.", self._choose_class, 12
        )
        self.targets.setMaximumWidth(150)
        self.error = label("", "error", wrap=True)
        self._number_title = label("Row", "muted")
        self.form = Choice(
            "Form",
            "Write the step out unit by unit, or as matrices, for one row or a batch.",
            self.choose_form,
            12,
        )
        self.form.offer(FORMS, "units")
        self._batch_words = Elided("muted")
        values = row(
            label(" Inputs", "muted"),
            self.inputs,
            label(" Target", "muted"),
            self.targets,
            self.label,
        )
        values.setStretch(1, 1)
        self._values = holding(values)
        line = row(self.form, self._number_title, self.number, self._values, self._batch_words)
        line.setStretch(3, 1)
        line.setStretch(4, 1)
        self.setLayout(column(line, self.error, spacing=2))
        self.error.hide()

    def choose_form(self, form: str) -> None:
        if form in FORMS:
            self.form.offer(FORMS, form)
            self._changed()

    def show_batch(self, model: Model, settings: Settings) -> Integers | None:
        """Its rows, if a batch is wanted and there is a table to take it from."""
        problem, form = self._document.design.problem, self.form.value
        forms = {key: title for key, title in FORMS.items() if problem or key != "batch"}
        self.form.offer(forms, form if form in forms else "matrices")
        self._batch = None
        if problem and self.form.value == "batch":
            self._batch = batch_rows(problem, model.network, settings, self._document.row or 0)
            self._batch_words.setText(f" The batch has {self.title}.")
        self._values.setVisible(self._batch is None)
        self._batch_words.setVisible(self._batch is not None)
        everything = (
            problem and self._batch is not None and len(self._batch) == len(problem.labelled_rows)
        )
        for widget in (self._number_title, self.number):
            widget.setVisible(problem is not None and not everything)
        return self._batch

    @property
    def title(self) -> str:
        problem = self._document.design.problem
        if problem and self._batch is not None:
            first, last = map(problem.table.row_number, self._batch[[0, -1]])
            return f"rows {first:,} to {last:,}"
        if self.typed or problem is None:
            return "a typed row"
        return f"row {self.number.value():,}"

    def show_row(self, model: Model) -> Row:
        document, problem = self._document, self._document.design.problem
        columns = tuple(
            (source.name, source.kind, source.labels) for source in model.encoder.inputs
        )
        context = problem, document.row, columns, model.target.names, model.classes
        if context != self._context:
            self.typed = self._row = None
        self._context, self._model = context, model
        if self._row is None:
            chosen = document.row or 0
            if problem and document.row is None and len(problem.labelled_rows):
                chosen = int(problem.labelled_rows[0])
            found = table_row(model, problem, chosen) if problem else typical_row(model)
            self._row = self.typed or found
            self._show_number(chosen, problem.table if problem else None)
            self._fill(model, self._row)
        return self._row

    def _show_number(self, chosen: int, table: Table | None) -> None:
        last = table.row_number(table.rows - 1) if table else 1
        with QSignalBlocker(self.number):
            self.number.setRange(0 if self.typed else 1, last)
            self.number.setSpecialValueText("typed" if self.typed else "")
            self.number.setValue(table.row_number(chosen) if table and not self.typed else 0)

    def _fill(self, model: Model, shown: Row) -> None:
        decimal, sources = QLocale().decimalPoint(), model.encoder.inputs
        self.inputs.setText(write_values(sources, shown.inputs, decimal))
        self.targets.setText(write_values(target_columns(model), shown.targets, decimal))
        names = listing([source.name for source in sources])
        explanation = f"{names}. Type over them to try a row of your own; ? is a gap."
        describe(self.inputs, "Input values", explanation)
        known = int(shown.targets[0]) if model.classes and shown.has_target else None
        self.label.offer(dict(enumerate(model.classes)), known)
        self.label.setVisible(bool(model.classes))
        self.targets.setVisible(not model.classes)
        say(self.error, "")
        for field in (self.inputs, self.targets):
            field.setCursorPosition(0)
            set_look(field, "")

    def _choose(self, number: int) -> None:
        if number and (data := self._document.design.data):
            self.typed = self._row = None
            self._document.select_row(data.table.row_numbered(number, self._document.row or 0))
            self._changed()

    def _choose_class(self, position: int) -> None:
        if self._row:
            self._take(replace(self._row, targets=(float(position),)))

    def _type(self, field: QLineEdit, name: str) -> None:
        if self._model is None or self._row is None or not field.isModified():
            return
        model = self._model
        sources = model.encoder.inputs if name == "inputs" else target_columns(model)
        try:
            values = read_values(sources, field.text(), QLocale().decimalPoint())
        except UserError as error:
            say(self.error, str(error))
            set_look(field, "error")
        else:
            self._take(replace(self._row, **{name: values}))

    def _take(self, typed: Row) -> None:
        self.typed, self._row = typed, None
        self._changed()

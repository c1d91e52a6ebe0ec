"""The Data tab's formula editor: it previews the values, and offers common formulas."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QToolButton

from mlpgui.data.formulas import parse, quoted
from mlpgui.data.formulas.columns import check_name, derived_columns, raw_names, usable_by
from mlpgui.data.table import Column
from mlpgui.experiment.data import Data
from mlpgui.gui.kit.widgets import (
    STRETCH,
    button,
    column,
    describe,
    flat_button,
    label,
    row,
)
from mlpgui.gui.panels.data.drawer import Drawer
from mlpgui.gui.panels.data.formula_line import FormulaLine
from mlpgui.gui.state.workbench import Workbench
from mlpgui.network.answer_names import unused_name

PREVIEW_ROWS, SHOWN_VALUES, NARROWEST_BUTTON = 2000, 8, 30
HELP = 'For example: a / b, log(a), a ^ 2, if(a > 0, a, 0), month(date), or sex == "male".'


class FormulaEditor(Drawer):
    """`shown` names a column that it has just made."""

    shown = Signal(str)

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench, self._first = bench, ""
        self.name, self.formula = QLineEdit(), FormulaLine()
        describe(self.name, "Name", "The new column's name. That of another formula replaces it.")
        describe(self.formula, "Formula", f"{HELP} Put an awkward name in `backticks`.")
        self.name.setPlaceholderText("name")
        self.formula.setPlaceholderText("formula")
        self.name.setMaximumWidth(self.fontMetrics().averageCharWidth() * 20)
        self.add = button("Add", "Compute it for every row.", self.submit, "primary")
        self.preview = label("", "muted", wrap=True)
        self._quick: dict[QToolButton, tuple[str, str]] = {}
        self._quick_row, self._quick_title = row(), label("One click:", "muted")
        self.setLayout(
            column(
                label("A column by a formula", "strong"),
                row(self.name, label("="), self.formula, self.add, self._close),
                self.preview,
                row(self._quick_title, self._quick_row, STRETCH),
                STRETCH,
                margin=10,
                spacing=8,
            )
        )
        for line in (self.name, self.formula):
            line.textChanged.connect(self._check)
            line.returnPressed.connect(self.submit)

    def begin(self, beside: str, name: str = "", text: str = "") -> None:
        """The one-click formulas are for the column `beside`, if they suit it, and another."""
        self._first = beside
        self.name.setText(name)
        self.formula.setText(text)
        self.refresh()
        self.formula.setFocus()

    def refresh(self) -> None:
        if (data := self._bench.document.design.data) is None:
            return
        self.formula.offer_names(data.table.names)
        offered = _one_click(data, self._first)
        if list(offered.items()) != list(self._quick.values()):
            for each in self._quick:
                each.hide()
                each.deleteLater()
            self._quick = {self._quick_button(*pair): pair for pair in offered.items()}
        present = {each.typed for each in derived_columns(data.table)}
        for each, (_, text) in self._quick.items():
            each.setChecked(text in present)
        self._quick_title.setVisible(bool(offered))
        self._check()

    def submit(self) -> None:
        if self.add.isEnabled():
            name = self._name()
            self._define(name, self.formula.text().strip(), partial(self._finish, name))

    def _name(self) -> str:
        """A column that is given no name is called by its formula."""
        return self.name.text().strip() or self.formula.text().strip()

    def _define(self, name: str, text: str, then: Callable[[], object]) -> None:
        with self._bench.explaining():
            self._bench.data.edit("Formula", lambda data: data.with_formula(name, text), then)

    def _finish(self, name: str) -> None:
        self.closed.emit()
        self.shown.emit(name)

    def _quick_button(self, name: str, text: str) -> QToolButton:
        made = flat_button(
            name, f"Add {text} as a column, or remove it.", partial(self._toggle, name, text)
        )
        made.setCheckable(True)
        made.setMinimumWidth(NARROWEST_BUTTON)
        self._quick_row.addWidget(made)
        return made

    def _toggle(self, name: str, text: str) -> None:
        def toggled(data: Data) -> Data:
            for each in derived_columns(data.table):
                if each.typed == text:
                    return data.without_formula(each.name)
            return data.with_formula(unused_name(name, set(data.table.names)), text)

        with self._bench.explaining():
            self._bench.data.edit("Formula", toggled)
        self.refresh()

    def _check(self) -> None:
        data, name = self._bench.document.design.data, self._name()
        if data is None:
            return

        def preview(text: str) -> str:
            formula = parse(text, usable_by(data.whole, self.name.text().strip()))
            check_name(data.whole, name)
            head = data.whole.take(data.table.row_numbers[:PREVIEW_ROWS] - 1)
            words = _preview(Column(name, "numeric", formula.values(head)))
            targets = [each for each in formula.columns if each in data.roles.targets]
            if targets and not data.choices.autoencoder:
                words += f"\nIt reads the target “{targets[0]}”, so it will be no input."
            return words

        self.add.setEnabled(self.formula.check(self.preview, HELP, preview))
        replaces = name in data.table.names and name not in raw_names(data.table)
        self.add.setText("Change" if replaces else "Add")


def _preview(result: Column) -> str:
    values = (f"{value:.6g}".replace("nan", "?") for value in result.values[:SHOWN_VALUES] + 0.0)
    rows, gaps = len(result.values), int(result.missing.sum())
    words = f"First rows:  {',  '.join(values)}{'  …' if rows > SHOWN_VALUES else ''}"
    which = "the first" if rows == PREVIEW_ROWS else "the"
    return f"{words}\nNo value in {gaps:,} of {which} {rows:,} rows." if gaps else words


def _one_click(data: Data, first: str) -> dict[str, str]:
    """Squares, the product and sines of two numeric inputs, by name."""
    own = set(raw_names(data.table)).intersection(data.roles.inputs)
    numeric = [c.name for c in data.table.columns if c.kind == "numeric" and c.name in own]
    pair = sorted(sorted(numeric, key=lambda name: name != first)[:2], key=numeric.index)
    offered = {f"{name}²": f"{quoted(name)} ^ 2" for name in pair}
    if len(pair) == 2:
        offered["·".join(pair)] = " * ".join(map(quoted, pair))
    return offered | {f"sin {name}": f"sin({quoted(name)})" for name in pair}

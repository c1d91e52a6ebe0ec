"""The steps that make the table out of the file: adding them, and their list."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QWidget

from mlpgui.data.formulas import parse, quoted
from mlpgui.data.formulas.columns import derived_columns
from mlpgui.data.steps import DropCopies, Keep, LeaveOut, RowStep, Sort, carried_over
from mlpgui.data.table import Column, Integers, Table, number_text
from mlpgui.errors import UserError
from mlpgui.experiment.data import Data
from mlpgui.experiment.design import Design
from mlpgui.gui.kit.text import count, shortened, without_shortcuts
from mlpgui.gui.kit.widgets import (
    STRETCH,
    Elided,
    button,
    column,
    describe,
    flat_button,
    holding,
    label,
    on_paper,
    row,
    scrolling,
)
from mlpgui.gui.panels.data.drawer import Drawer
from mlpgui.gui.panels.data.formula_line import FormulaLine
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.tables.rows import RowTable

COUNTED_ROWS = 20_000
UNCHANGED = "The file is never changed."


class ListedStep(NamedTuple):
    title: str
    remove: Callable[[], object]
    change: Callable[[], object] | None = None


class Steps(QObject):
    """Formulas come first: they work row by row, so their place among the others does not matter."""

    formula_wanted = Signal(str, str)
    condition_wanted = Signal(object)
    """With the `Keep` to change, or None."""

    def __init__(self, bench: Workbench, table: RowTable) -> None:
        super().__init__(table)
        self._bench, self._table = bench, table

    def entries(self, design: Design) -> list[ListedStep]:
        if design.data is None:
            return []
        formulas = [
            ListedStep(
                f"Add {each.name}"
                if each.name == each.typed
                else f"Add {each.name} = {each.typed}",
                partial(self.remove_formula, each.name),
                partial(self.formula_wanted.emit, each.name, each.typed),
            )
            for each in derived_columns(design.data.whole)
        ]
        steps = [
            ListedStep(
                step.title,
                partial(self.put, "Remove step", None, step),
                partial(self.condition_wanted.emit, step) if isinstance(step, Keep) else None,
            )
            for step in design.data.steps
        ]
        sort = design.shown_sort
        return [
            *formulas,
            *steps,
            *([ListedStep(sort.title, partial(self.sort, None))] if sort else []),
        ]

    def offer(self, menu: QMenu, name: str) -> None:
        """Add the actions on the selected rows, and on the column of this name."""
        table, chosen = self._table, self._table.selected_rows
        shown, columns = without_shortcuts(shortened(name, 30)), table.rows.columns

        def leave_out() -> None:
            # The table may change while the menu is open.
            if table.rows.columns is columns:
                self._leave_out(chosen)

        for descending, way in ((False, "ascending"), (True, "descending")):
            menu.addAction(f"Sort by {shown}, {way}", partial(self.sort, Sort(name, descending)))
        menu.addAction("Keep rows where…", partial(self.condition_wanted.emit, None))
        some = 0 < len(chosen) < self._rows
        which = count(len(chosen), "selected row", "selected rows") if some else "selected rows"
        menu.addAction(f"Leave out {which}", leave_out).setEnabled(some)
        menu.addAction("Drop copies", self._drop_copies)

    def sort(self, sort: Sort | None) -> None:
        if sort != self._bench.document.design.sort:
            self._bench.document.edit("Sort", sort=sort)

    def remove_formula(self, name: str) -> None:
        self._edit("Remove formula", lambda data: data.without_formula(name))

    def put(
        self,
        title: str,
        step: RowStep | None,
        old: RowStep | None = None,
        then: Callable[[], object] = lambda: None,
    ) -> None:
        """Add a step, put it in the place of an `old` one, or only remove that."""

        def make(data: Data) -> Data:
            if step == old:
                return data
            at = data.steps.index(old) if old and old in data.steps else len(data.steps)
            new = () if step is None or step in data.steps else (step,)
            return data.with_steps((*data.steps[:at], *new, *data.steps[at + 1 :]))

        self._edit(title, make, then)

    @property
    def _rows(self) -> int:
        data = self._bench.document.design.data
        return data.table.rows if data else 0

    def _leave_out(self, rows: Integers) -> None:
        if (seen := self._bench.document.design.data) is None:
            return
        step = LeaveOut(np.sort(seen.table.row_numbers[rows] - 1))

        def make(data: Data) -> Data:
            # A reload that is waiting may come first, and move the rows.
            return data.with_steps(data.steps + carried_over([step], seen.whole, data.whole))

        self._edit("Leave out rows", make)

    def _drop_copies(self) -> None:
        def make(data: Data) -> Data:
            fewer = data.with_steps((*data.steps, DropCopies()))
            if fewer.table.rows == data.table.rows:
                raise UserError("No row agrees with another in every cell, so there are no copies.")
            return fewer

        self._edit("Drop copies", make)

    def _edit(
        self, title: str, make: Callable[[Data], Data], then: Callable[[], object] = lambda: None
    ) -> None:
        with self._bench.explaining():
            self._bench.data.edit(title, make, then)


class StepList(Drawer):
    def __init__(self) -> None:
        super().__init__()
        self._area = scrolling(QWidget())
        words = Elided("muted")
        words.setText(f"{UNCHANGED} A sort changes no score.")
        self._area.setMinimumHeight(30)
        self.setLayout(
            column(
                row(label("Steps", "strong"), words, STRETCH, self._close),
                self._area,
                margin=10,
                spacing=4,
            )
        )

    def show_entries(self, entries: list[ListedStep]) -> None:
        lines = column(spacing=0)
        for number, entry in enumerate(entries, 1):
            title = Elided()
            title.setText(f"{number}.  {entry.title}")
            lines.addLayout(line := row(title))
            line.setStretch(0, 1)
            for text, action in (("Change", entry.change), ("Remove", entry.remove)):
                if action:
                    line.addWidget(made := flat_button(text, f"{text} this step.", action))
                    made.setAccessibleName(f"{text} step {number}")
        lines.addStretch(1)
        # One of its own buttons may be what led here.
        self._area.takeWidget().deleteLater()
        self._area.setWidget(holding(lines))
        on_paper(self._area)


class ConditionEditor(Drawer):
    def __init__(self, bench: Workbench, steps: Steps) -> None:
        super().__init__()
        self._bench, self._steps = bench, steps
        self._old: Keep | None = None
        self._help = ""
        self.condition, self.preview = FormulaLine(), label("", "muted", wrap=True)
        describe(self.condition, "Condition", "Put an awkward name in `backticks`.")
        self.condition.setPlaceholderText("condition")
        self.keep = button("Keep", f"Use only these rows. {UNCHANGED}", self.submit, "primary")
        self.setLayout(
            column(
                label("Keep rows where", "strong"),
                row(self.condition, self.keep, self._close),
                self.preview,
                STRETCH,
                margin=10,
                spacing=8,
            )
        )
        self.condition.textChanged.connect(self.refresh)
        self.condition.returnPressed.connect(self.submit)

    def begin(self, beside: Column, old: Keep | None) -> None:
        """The example is for the column `beside`."""
        self._old = old
        self._help = f"For example: {_example(beside)}. Join conditions with “and” or “or”."
        self.condition.setText(old.condition if old else "")
        self.refresh()
        self.condition.setFocus()

    def refresh(self) -> None:
        if (data := self._bench.document.design.data) is None:
            return
        self.condition.offer_names(data.whole.names)
        preview = partial(_preview, data.whole)
        self.keep.setEnabled(self.condition.check(self.preview, self._help, preview))

    def submit(self) -> None:
        if self.keep.isEnabled():
            step = Keep(self.condition.text().strip())
            self._steps.put("Keep rows", step, self._old, self.closed.emit)


def _preview(whole: Table, condition: str) -> str:
    """A long table is judged by a sample."""
    rows = np.random.default_rng(0).choice(whole.rows, min(whole.rows, COUNTED_ROWS), replace=False)
    formula = parse(condition, whole.columns)
    read = tuple(map(whole.column, formula.columns)) or whole.columns[:1]
    values = formula.values(Table(whole.name, read).take(rows))
    true, gaps = np.abs(values) > 0, np.isnan(values)
    if len(rows) == whole.rows and not true.any():
        raise UserError("It holds for no row.")
    share = f"{true.sum():,}" if len(rows) == whole.rows else f"about {true.mean():.0%}"
    words = f"It holds for {share} of all {whole.rows:,} rows."
    return f"{words} Rows with a gap in it are not kept." if gaps.any() else words


def _example(beside: Column) -> str:
    name, known = quoted(beside.name), np.flatnonzero(~beside.missing[:COUNTED_ROWS])
    if not len(known):
        return f"not missing({name})"
    if beside.kind == "numeric":
        return f"{name} >= {number_text(beside.values[known[0]])}"
    text = beside.text(int(known[0])).replace('"', '""')
    return f'{name} {">=" if beside.kind == "date" else "!="} "{text}"'

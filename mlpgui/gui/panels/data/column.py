"""The lower part of the Data tab: one column's role and type, its histogram and a scatter plot."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from mlpgui.data.formulas import DerivedColumn
from mlpgui.data.problem import Task
from mlpgui.data.roles.usefulness import reason_text
from mlpgui.data.structure.parts import marks_parts
from mlpgui.data.table import Column, Integers, Kind, Table
from mlpgui.experiment.data import Data
from mlpgui.gui.kit.fields import Field, Form
from mlpgui.gui.kit.widgets import Choice, column, holding, label, on_paper, row, scrolling
from mlpgui.gui.panels.data.edits import EXTRA_TARGET, with_kind, with_role, with_task
from mlpgui.gui.panels.data.summaries import KINDS, Summaries, facts
from mlpgui.gui.state.data_changes import READING
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.plots.columns import MOST_DOTS, ClassKey, ColumnHistogram, Scatter

ROLES = {
    "input": "Input",
    "target": "Target",
    "ignored": "Ignored",
    "group": "Group",
    "split": "Split",
}
BOTH = "Input and target"
TASKS = {"classification": "Classification", "regression": "Regression"}


class ColumnPanel(QWidget):
    chosen = Signal(int)

    def __init__(self, bench: Workbench, summaries: Summaries) -> None:
        super().__init__()
        self._bench, self._summaries = bench, summaries
        self._table: Table | None = None
        self._listed: Integers | None = None
        self._plotted: object = None
        self._against = ""
        self._names: dict[int, str] = {}
        self.at = 0
        self._several: tuple[str, ...] = ()
        form = Form()

        def field(
            title: str, explanation: str, chosen: Callable[..., object]
        ) -> tuple[Choice, Field]:
            choice = Choice(title, explanation, chosen)
            return choice, Field(form, title, explanation, choice)

        self.name, _ = field(
            "Column",
            "The column to look at. Or click it in the table, with Shift or Ctrl for several.",
            self.chosen.emit,
        )
        self.role, _ = field(
            "Role",
            "The network predicts the target from the inputs, and never sees an ignored column.",
            self._set_role,
        )
        self.role.setPlaceholderText("Various")
        self.kind, _ = field(
            "Type",
            "Numeric cells are quantities, nominal ones are labels, and text is ignored.",
            self._set_kind,
        )
        self.task, self._task = field(
            "Task",
            "Classification takes each number as a class, and regression as a quantity.",
            self._set_task,
        )
        self.autoencoder = QCheckBox("Targets are the inputs")
        self.autoencoder.clicked.connect(self._set_autoencoder)
        self._autoencoder = Field(
            form,
            self.autoencoder.text(),
            "Make an autoencoder: a network that gives its inputs back through a narrow layer.",
            self.autoencoder,
        )
        self.facts = label("", "muted", wrap=True)
        self.facts.setAlignment(Qt.AlignmentFlag.AlignTop)
        left = column(form, self.facts, spacing=4)
        left.setStretch(1, 1)
        side = on_paper(scrolling(holding(left)))
        side.setFixedWidth(self.fontMetrics().averageCharWidth() * 31)
        self.key, self.histogram, self.scatter = ClassKey(), ColumnHistogram(), Scatter()
        self.against = Choice(
            "Plot against", "The column that goes up the scatter plot.", self._set_against, 12
        )
        self._against_title = label("", "muted")
        plots = row(self.histogram, self.scatter)
        plots.setStretch(0, 1)
        plots.setStretch(1, 1)
        right = column(row(self.key, self._against_title, self.against), plots, spacing=0)
        right.setStretch(1, 1)
        self.setLayout(row(side, right, margin=10, spacing=14))
        summaries.ready.connect(self._show_summary)

    @property
    def _column(self) -> Column:
        assert self._table is not None
        return self._table.columns[self.at]

    def show_table(self, table: Table, listed: Integers | None) -> None:
        """The same column stays chosen if the table has it."""
        names = table.names
        if self._table is not None and self._column.name in names:
            self.at = names.index(self._column.name)
        elif self._table is None or self._table.name != table.name:
            data = self._bench.document.design.data
            first = data.roles.inputs[0] if data and data.roles.inputs else ""
            self.at = names.index(first) if first in names else 0
        self._table, self._listed = table, listed
        self._names = dict(enumerate(name[:200] for name in names))
        self.show_column(min(self.at, len(names) - 1))

    def show_column(self, at: int, selected: Sequence[int] = ()) -> None:
        """Where several are `selected`, the role is for all of them."""
        assert self._table is not None
        self.at, names = at, self._table.names
        self._several = tuple(names[each] for each in selected) if len(selected) > 1 else ()
        self.name.setPlaceholderText(f"{len(selected):,} columns")
        self.name.offer(self._names, None if self._several else at)
        self._show_choices()
        self._show_summary()
        self._show_scatter()

    def _show_choices(self) -> None:
        data, shown = self._bench.document.design.data, self._column
        if data is None:
            return
        roles, is_own = data.roles, data.table is self._table
        role: str = roles.role(shown.name)
        options = {
            key: title for key, title in ROLES.items() if key != "split" or marks_parts(shown)
        }
        several = len(roles.targets) > 1
        if (
            is_own
            and roles.targets
            and role != "target"
            and not shown.has_labels
            and not data.table.column(roles.targets[0]).has_labels
        ):
            options[EXTRA_TARGET] = "One more target"
        elif role == "target" and several:
            role, options[EXTRA_TARGET] = EXTRA_TARGET, f"One of {len(roles.targets)} targets"
        if EXTRA_TARGET in options:
            options["target"], options["ignored"] = "The only target", options.pop("ignored")
        current: str | None = role if is_own or shown.name in data.table.names else "ignored"
        if self._several or data.choices.autoencoder:
            options, current = _joint_roles(data, self._several or (shown.name,))
        self.role.offer(options, current)
        self.autoencoder.setChecked(data.choices.autoencoder)
        concerned = data.choices.autoencoder or self._several or shown.name in roles.targets
        self._autoencoder.show(is_own and bool(concerned))
        self.kind.offer(KINDS, shown.kind)
        self.task.offer(TASKS, roles.task or data.choices.task)
        self._task.show(
            role == "target"
            and not self._several
            and (not shown.has_labels or data.choices.task == "regression")
        )
        for control in (self.role, self.kind, self.task):
            control.setEnabled(is_own)
        self.kind.setEnabled(is_own and not self._several and not isinstance(shown, DerivedColumn))

    def _show_summary(self) -> None:
        data = self._bench.document.design.data
        if data is None or self._table is None:
            return
        shown, classes = self._column, self._summaries.classes
        summary = self._summaries.of(shown)
        reason = data.roles.ignored.get(shown.name)
        words = [f"It is no input, because it {reason_text(reason, shown)}."] if reason else []
        if isinstance(shown, DerivedColumn):
            words.insert(0, f"= {shown.typed}")
        self.facts.setText("\n".join([*words, facts(shown, summary) if summary else "Counting…"]))
        self.histogram.show_summary(shown, summary)
        self.histogram.name_classes(classes)
        self.key.show_labels(classes.labels if classes else ())

    def _show_scatter(self) -> None:
        table, data = self._table, self._bench.document.design.data
        if table is None or data is None:
            return
        names, classes, listed = table.names, self._summaries.classes, self._listed
        # Colour already shows the classes, so another input says more than the target would.
        likely = (
            self._against,
            *(() if classes else data.roles.targets),
            *data.roles.inputs,
            *names,
        )
        own = self._column.name
        other = names.index(next((name for name in likely if name != own and name in names), own))
        self.against.offer(self._names, other)
        rows = table.rows if listed is None else len(listed)
        self._against_title.setText(
            f"{MOST_DOTS:,} random rows against" if rows > MOST_DOTS else "Plot against"
        )
        plotted = self._column, table.columns[other], classes, id(listed)
        if plotted != self._plotted:
            self._plotted = plotted
            self.scatter.show_columns(*plotted[:3], listed)
            self.scatter.name_classes(classes)

    def _set_against(self, at: int) -> None:
        assert self._table is not None
        self._against = self._table.columns[at].name
        self._show_scatter()

    def _own_data(self) -> Data | None:
        data = self._bench.document.design.data
        return data if data and data.table is self._table else None

    def _set_role(self, role: str) -> None:
        if self._own_data():
            names = self._several or (self._column.name,)
            self._bench.data.edit("Role", partial(with_role, names=names, role=role))

    def _set_autoencoder(self, wanted: bool) -> None:
        self._bench.data.edit("Targets are the inputs", lambda data: data.as_autoencoder(wanted))

    def _set_task(self, task: Task) -> None:
        if self._own_data():
            self._bench.data.edit("Task", partial(with_task, task=task))

    def _set_kind(self, kind: Kind) -> None:
        def abandoned(reason: str) -> None:
            if reason:
                self._bench.warn(reason)
            self._show_choices()

        name = self._column.name
        if self._own_data() and kind != self._column.kind:
            self._bench.data.read_again(
                "Column type",
                lambda data, progress: with_kind(data, name, kind, progress),
                abandoned=abandoned,
            )
        else:
            self._bench.tasks.drop(READING)


def _joint_roles(data: Data, names: Sequence[str]) -> tuple[dict[str, str], str | None]:
    """The roles that these columns can take together, and the one that they share, if any."""
    options = {key: ROLES[key] for key in ("input", "target", "ignored", "group")}
    found: set[str] = {data.roles.role(name) for name in names}
    if data.choices.autoencoder:
        options |= {"input": BOTH, "target": "Target, and no input"}
        found = {"input" if role == "target" else role for role in found}
    return options, found.pop() if len(found) == 1 else None

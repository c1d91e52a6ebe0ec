"""The Data tab: how the file was read, the steps, the table with its answers, and the roles."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QMenu, QSplitter, QStackedWidget, QWidget

from mlpgui.data.encoding.encoder import label_positions
from mlpgui.data.reading.options import ReadOptions
from mlpgui.data.roles.one_hot import target_columns, target_sources
from mlpgui.data.roles.usefulness import reason_text
from mlpgui.data.steps import Keep, Sort
from mlpgui.data.summary import MOST_COLOURED_CLASSES
from mlpgui.data.table import Column, Integers, Table
from mlpgui.experiment.data import Data
from mlpgui.gui.kit.text import count
from mlpgui.gui.kit.theme import theme
from mlpgui.gui.kit.widgets import (
    Elided,
    column,
    describe,
    flat_button,
    holding,
    label,
    menu_button,
    placeholder,
    row,
    rule,
    set_look,
)
from mlpgui.gui.panels.data.answers import WORST, AnswersBeside
from mlpgui.gui.panels.data.column import BOTH, ROLES, ColumnPanel
from mlpgui.gui.panels.data.drawer import Drawer
from mlpgui.gui.panels.data.editor import TableEditor
from mlpgui.gui.panels.data.edits import read_again
from mlpgui.gui.panels.data.formula import FormulaEditor
from mlpgui.gui.panels.data.reloading import open_file, reload_or_find
from mlpgui.gui.panels.data.steps import ConditionEditor, StepList, Steps
from mlpgui.gui.panels.data.summaries import INSTANT_ROWS, KINDS, Summaries, extent, facts, gaps
from mlpgui.gui.panels.design.pane import notes_to_list
from mlpgui.gui.panels.pane import Pane
from mlpgui.gui.panels.reading_dialog import ReadingDialog
from mlpgui.gui.state.data_changes import READING
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.notes import Notes
from mlpgui.gui.views.tables.headers import ColumnHeader, Heading
from mlpgui.gui.views.tables.rows import Dress, RowTable

LOWER_HEIGHT, ROOMY_HEIGHT = 235, 620
HISTOGRAM_LINES = 32
"""In a lower pane the headings give their histograms' room to the rows."""
ANSWERS_SHARE = 0.55
"""The most of the width that the answers take unasked."""


class ListedRows(NamedTuple):
    """Some rows of a table, which are listed for as long as the table `beside` is open."""

    table: Table
    rows: Integers
    what: str
    beside: Table


class DataPane(Pane):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._data: Data | None = None
        self._listing: ListedRows | None = None
        self._shown: Table | None = None
        self._sort: Sort | None = None
        self._sorted: tuple[Table, Sort, Integers] | None = None
        self._following = False
        self._known: frozenset[str] = frozenset()
        self.summaries = Summaries(bench.tasks, self)
        self.table = RowTable("Table", ColumnHeader(self._heading, tall=True))
        self.table.setSelectionMode(RowTable.SelectionMode.ExtendedSelection)
        self.steps, self.answers = Steps(bench, self.table), AnswersBeside(bench, self.table)
        self._rows_menu = menu_button(
            "Rows", "Sort the rows, keep some, leave some out, or drop copies.", self._offer_steps
        )
        self._answers_menu = menu_button(
            "Answers", "Choose what stands beside the rows.", self.answers.fill_menu
        )
        self.editor = TableEditor(
            bench, self.table, self.steps, self._rows_menu, self._answers_menu
        )
        self.details = ColumnPanel(bench, self.summaries)
        self.reading, self.notes = Elided("muted"), Notes()
        self.reading.setAccessibleName("How the file was read")
        self.change = flat_button(
            "Reading options…",
            "Read the file again with another encoding, separator, header and so on.",
            self._ask_how_to_read,
        )
        self.reload = flat_button("Reload", "", lambda: reload_or_find(bench, self.window()))
        self.listed, self.step_line = Elided("strong"), Elided()
        self.step_line.setAccessibleName("Steps in short")
        self.kept = label("", "strong")
        edit = flat_button("Steps…", "List the steps, to change or remove one.", self._open_steps)
        self._step_strip = _strip(self.step_line, self.kept, edit)
        back = flat_button("Show all rows", "Go back to the whole table.", self._list_all)
        self._listing_strip = _strip(self.listed, back)
        top = _strip(self.reading, self.reload, self.change)
        set_look(self._listing_strip, "notice")
        self._tables = QSplitter(childrenCollapsible=False, handleWidth=3)
        self._tables.addWidget(self.table)
        self._tables.addWidget(self.answers)
        self._tables.setStretchFactor(0, 1)
        self._halves = splitter = QSplitter(
            Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1
        )
        splitter.addWidget(holding(upper := column(self._tables, rule(), self.editor, spacing=0)))
        upper.setStretch(0, 1)
        self.formula, self._lower = FormulaEditor(bench), QStackedWidget()
        self.condition, self.step_list = ConditionEditor(bench, self.steps), StepList()
        self._lower.addWidget(self.details)
        for lower in (self.formula, self.condition, self.step_list):
            self._lower.addWidget(lower)
            lower.closed.connect(self._close_lower)
        splitter.addWidget(self._lower)
        splitter.setStretchFactor(0, 1)
        splitter.splitterMoved.connect(self._keep_heights)
        self._heights_chosen = False
        page = column(top, self.notes, self._step_strip, self._listing_strip, splitter, spacing=0)
        page.setStretch(4, 1)
        self._empty = placeholder("")
        self._pages = self.stack(self._empty, holding(page))

        self.table.selectionModel().selectionChanged.connect(self._take_selection)
        self.table.header.sectionClicked.connect(self._show_column)
        self.details.chosen.connect(self._go_to_column)
        self.details.scatter.row_clicked.connect(self._go_to_row)
        self.editor.formula_wanted.connect(self._open_formula)
        self.steps.formula_wanted.connect(self._open_formula)
        self.steps.condition_wanted.connect(self._open_condition)
        self.answers.changed.connect(self._share_width)
        self.answers.appeared.connect(self._show_target, Qt.ConnectionType.QueuedConnection)
        self.answers.clicked.connect(lambda index: self.table.go_to(index.row(), self.details.at))
        self.formula.shown.connect(self._go_to_named)
        self.summaries.ready.connect(self.table.header.viewport().update)
        bench.rows_wanted.connect(self.list_rows)
        self.follow(self._refresh, self.document.changed)
        self.follow(self._follow_row, self.document.selected)
        self.follow(self._follow_network, self.document.scored)
        self.follow(self.answers.refresh_soon, self.document.weights_changed)
        self.follow(self.table.viewport().update, theme.changed)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()
        for table in (self.table, self.answers):
            table.header.set_brief(self.height() < HISTOGRAM_LINES * self.fontMetrics().height())
        if not self._heights_chosen:
            lower = LOWER_HEIGHT if self.height() >= ROOMY_HEIGHT else LOWER_HEIGHT * 3 // 4
            self._halves.setSizes([self._halves.height() - lower, lower])

    def _keep_heights(self) -> None:
        self._heights_chosen = True

    def list_rows(self, table: Table, rows: Integers, what: str) -> None:
        """Show only these rows. `table` may be a test file."""
        if data := self.document.design.data:
            self._listing = ListedRows(table, rows, what, data.table)
            self._show(data)

    def _list_all(self) -> None:
        self._listing = None
        if self._data:
            self._show(self._data)
            self._follow_row()

    def _refresh(self) -> None:
        design = self.document.design
        self._pages.setCurrentIndex(int(design.data is not None))
        if design.data is None:
            self._data = self._listing = self._shown = None
            self.table.rows.show(())
            self.answers.follow_table(None, held_out=False)
            self._empty.setText(
                "A model file holds no rows. Open a data file, and its table will be here."
                if design.start_model
                else "Open a data file, and its table will be here."
            )
        elif design.data is not self._data or design.shown_sort != self._sort:
            self._show(design.data)
        if design.data:
            notes = notes_to_list(design)
            self.notes.show_notes(notes[::-1] if design.data.roles.obstacle else notes)

    def _show(self, data: Data) -> None:
        if self._listing and self._listing.beside is not data.table:
            self._listing = None
        listing, roles, earlier = self._listing, data.roles, self._shown
        table = listing.table if listing else data.table
        if data is not self._data or table is not earlier:
            self.summaries.forget(_classes(data, table))
        self._data, self._shown, self._sort = data, table, self.document.design.shown_sort
        listed = listing.rows if listing else self._order(table)
        classes = None if data.choices.autoencoder else self.summaries.classes
        self.table.rows.dresses = {
            at: Dress(classes if name in roles.targets else None, muted=name in roles.ignored)
            for at, name in enumerate(table.names)
        }
        self._known = frozenset(data.table.names)
        self._following = True
        if is_new := earlier is None or earlier.name != table.name:
            self.table.rows.show(())
        self.table.rows.origins = table.origins
        self.table.rows.show(table.columns, listed)
        self.table.show_pictures(data.pixels, table)
        self._following = False
        self.answers.follow_table(table, held_out=bool(listing and listing.what != WORST))
        self.editor.refresh(data, listing.table if listing else None)
        self._rows_menu.setVisible(table is data.table)
        self.details.show_table(table, listing.rows if listing else None)
        self._show_column(self.details.at)
        self._show_steps(data)
        self.reload.setVisible((file := open_file(self.bench)) is not None)
        if file:
            words = f"Read {file.path} again, and keep the roles, types, steps and design."
            describe(self.reload, "Reload", words)
        self.reading.setText(_origin(data))
        self.change.setVisible(data.path is not None)
        if is_new:
            self._close_lower()
        elif isinstance(drawer := self._lower.currentWidget(), Drawer):
            drawer.refresh()
        self._listing_strip.setVisible(listing is not None)
        if listing:
            rows = count(len(listing.rows), "row", "rows")
            self.listed.setText(f"{rows} of {table.name}: {listing.what}")

    def _order(self, table: Table) -> Integers | None:
        """A long table is shown as it is until it has been sorted in the background."""
        self.bench.tasks.drop("sort")
        if (sort := self._sort) is None:
            return None
        if self._sorted is None or self._sorted[:2] != (table, sort):
            self._sorted = None
            if table.rows > INSTANT_ROWS:
                done = partial(self._take_order, table, sort)
                self.bench.tasks.start("sort", "Sorting", lambda _: sort.order(table), done)
                return None
            self._sorted = table, sort, sort.order(table)
        return self._sorted[2]

    def _take_order(self, table: Table, sort: Sort, order: Integers) -> None:
        self._sorted = table, sort, order
        if (data := self.document.design.data) and data is self._data:
            self._show(data)

    def _show_steps(self, data: Data) -> None:
        self.kept.setText(f"{data.table.rows:,} of {data.whole.rows:,} rows")
        self.kept.setVisible(bool(data.steps))
        entries = self.steps.entries(self.document.design)
        self._step_strip.setVisible(bool(entries))
        self.step_line.setText("  →  ".join(entry.title for entry in entries))
        self.step_list.show_entries(entries)
        if not entries and self._lower.currentWidget() is self.step_list:
            self._close_lower()

    def _follow_network(self) -> None:
        self._answers_menu.setVisible(self.document.is_trained)
        self.answers.refresh()

    def _share_width(self) -> None:
        width = min(self.answers.wanted_width, round(ANSWERS_SHARE * self.width()))
        self._tables.setSizes([self.width() - width, width])

    def _show_target(self) -> None:
        """So that it stands next to the answers."""
        data, shown = self._data, self._shown
        if data and shown and len(data.roles.targets) == 1 and data.roles.targets[0] in shown.names:
            self._scroll_to(shown.names.index(data.roles.targets[0]))

    def _offer_steps(self, menu: QMenu) -> None:
        self.steps.offer(menu, self.table.rows.columns[self.details.at].name)

    def _open_steps(self) -> None:
        self._lower.setCurrentWidget(self.step_list)

    def _open_condition(self, old: Keep | None) -> None:
        self._lower.setCurrentWidget(self.condition)
        self.condition.begin(self.table.rows.columns[self.details.at], old)

    def _close_lower(self) -> None:
        self._lower.setCurrentWidget(self.details)

    def _heading(self, at: int) -> Heading:
        shown, data = self.table.rows.columns[at], self._data
        assert data is not None
        role = data.roles.role(shown.name) if shown.name in self._known else "ignored"
        time = data.roles.structure.time
        kind = "time" if time and time.name == shown.name else KINDS[shown.kind].lower()
        is_both = role == "target" and data.choices.autoencoder
        caption, title = BOTH if is_both else f"{ROLES[role]}, {kind}", shown.name
        if self._sort and self._sort.column == title and not self._listing:
            title = f"{'↓' if self._sort.descending else '↑'} {title}"
        heading = Heading(title, caption, {"target": "accent", "input": "text"}.get(role, "muted"))
        if (summary := self.summaries.of(shown)) is None:
            return heading
        reason = data.roles.ignored.get(shown.name)
        return heading._replace(
            explanation=(f"It {reason_text(reason, shown)}.\n" if reason else "")
            + facts(shown, summary),
            counts=summary.counts,
            extent=extent(shown, summary),
            gaps=gaps(summary),
        )

    @property
    def _shows_own_table(self) -> bool:
        data = self.document.design.data
        return data is not None and data.table is self._shown

    def _take_selection(self) -> None:
        down, across = self.table.block
        if self._following or not down:
            return
        several = self.table.selected_columns
        if self.details.at not in across or len(several) > 1 or len(self.table.header.lit) > 1:
            self._show_column(self.details.at if self.details.at in across else across.start)
        chosen = self.table.rows.row_at(down.start) if len(down) == 1 else None
        self.details.scatter.ring(chosen)
        if self._shows_own_table:
            self._following = True
            self.document.select_row(chosen)
            self._following = False

    def _follow_row(self) -> None:
        if self._following or not self._shows_own_table:
            return
        self.details.scatter.ring(chosen := self.document.row)
        position = None if chosen is None else self.table.rows.position_of(chosen)
        if position is not None and self.table.block[0] != range(position, position + 1):
            self.table.go_to(position, self.details.at)

    def _go_to_row(self, chosen: int) -> None:
        if (position := self.table.rows.position_of(chosen)) is not None:
            self.table.go_to(position, self.details.at)

    def _open_formula(self, name: str, text: str) -> None:
        self._lower.setCurrentWidget(self.formula)
        self.formula.begin(self.table.rows.columns[self.details.at].name, name, text)

    def _go_to_named(self, name: str) -> None:
        self._refresh()
        if self._shown and name in self._shown.names:
            self._go_to_column(self._shown.names.index(name))

    def _go_to_column(self, at: int) -> None:
        self._show_column(at)
        self._scroll_to(at)

    def _scroll_to(self, at: int) -> None:
        self.table.scrollTo(self.table.rows.index(max(0, self.table.rowAt(0)), at))

    def _show_column(self, at: int) -> None:
        selected = self.table.selected_columns
        selected = selected if at in selected else [at]
        self.details.show_column(at, selected)
        self.table.header.lit = set(selected)
        self.table.header.viewport().update()

    def _ask_how_to_read(self) -> None:
        data = self._data
        if data is None or data.path is None:
            return

        def attempt(
            options: ReadOptions, then: Callable[[], object], abandoned: Callable[[str], object]
        ) -> None:
            self.bench.data.read_again(
                "Read again",
                lambda now, progress: read_again(now, options, progress),
                then,
                abandoned,
            )

        reading = data.reading
        ReadingDialog(
            self.bench, self.window(), data.path, READING, attempt, reading.options, reading
        ).ask()


def _strip(words: Elided, *actions: QWidget) -> QFrame:
    strip = QFrame()
    layout = row(words, *actions)
    layout.setContentsMargins(10, 4, 6, 4)
    layout.setStretch(0, 1)
    strip.setLayout(layout)
    strip.setMinimumHeight(strip.fontMetrics().height() + 18)
    return strip


def _classes(data: Data, table: Table) -> Column | None:
    """The class of each row of `table`, if there are few enough classes to tell by colour."""
    problem = data.problem
    if problem is None or not 0 < len(problem.classes) <= MOST_COLOURED_CLASSES:
        return None
    target = problem.targets[0]
    if table is data.table:
        return target
    if not {*target_sources((target.name,), target.labels, table.names)} <= {*table.names}:
        return None
    (found,) = target_columns(table, (target.name,), target.labels)
    return Column(target.name, "nominal", label_positions(found, target.labels), target.labels)


def _origin(data: Data) -> str:
    if data.path:
        return f"Read as: {data.reading.description}"
    if file := data.reading.file:
        return f"A copy of {file.path.name}, first read as: {data.reading.description}"
    if data.generator:
        return "These points were generated, so there is no file to read again."
    if data.reading.options.encoding or data.reading.format != "text":
        return (
            "This table was edited or kept in a project, so it cannot be read again. "
            f"First read as: {data.reading.description}"
        )
    return "These rows were typed or pasted, so there is no file to read again."

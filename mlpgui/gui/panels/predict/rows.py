"""The Predict tab's table: another file's rows, each with the network's answer."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QCheckBox, QPushButton

from mlpgui.data.encoding.targets import ClassTarget
from mlpgui.data.reading.options import ReadOptions
from mlpgui.data.table import Integers
from mlpgui.experiment.answers import read_for_model, read_pasted
from mlpgui.gui.kit.dialogs import choose_file, data_filter
from mlpgui.gui.kit.text import count
from mlpgui.gui.kit.widgets import (
    STRETCH,
    Choice,
    Elided,
    Look,
    button,
    column,
    describe,
    flat_button,
    holding,
    label,
    placeholder,
    row,
    rule,
    say,
)
from mlpgui.gui.panels.copying import copy_cells
from mlpgui.gui.panels.pane import Pane
from mlpgui.gui.panels.predict.answers import (
    Answers,
    Read,
    interval_words,
    work_out,
)
from mlpgui.gui.panels.predict.table import AnswerTable
from mlpgui.gui.panels.reading_dialog import ReadingDialog, read_or_offer_options
from mlpgui.gui.panels.saving import ask_and_save_answers
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.notes import Notes
from mlpgui.network.intervals import USUAL_PERCENT
from mlpgui.network.model import Model

OPENING, UPDATING = "predict-open", "predict-update"
LEVELS = (50.0, 80.0, USUAL_PERCENT, 95.0, 99.0)


class RowsPage(Pane):
    answered = Signal()
    row_wanted = Signal(object, int)
    """With a table and the row of it to try in the what-if form."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.answers: Answers | None = None
        self._read: Read | None = None
        self._path: Path | None = None
        self._answered_for: object = None
        self._tried_for: object = None
        self._options = ReadOptions()
        self._marked: Integers = np.empty(0, int)
        self.title, self.score = Elided("strong"), label(wrap=True)
        self.score.setAccessibleName("Score on these rows")
        self.score.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.stale, self.notes = label("", "error", wrap=True), Notes()
        self.table = AnswerTable()
        self.change = flat_button(
            "Reading options…", "Read the file again in another way.", self._ask_how_to_read
        )
        self.only_marked = QCheckBox()
        describe(
            self.only_marked,
            "Only marked rows",
            "List only the rows with a wrong class, an unseen label or a value far outside "
            "the training range.",
        )
        self.only_marked.clicked.connect(self._list_rows)
        self.copy = button(
            "Copy", "Copy the listed rows for a spreadsheet.", partial(self._copy, everything=True)
        )
        self.save = button(
            "Save…",
            "Save every row with its prediction, as CSV or a workbook.",
            self._save,
            "primary",
        )
        top = row(self.title, self.change, *self._openers(""))
        top.setStretch(0, 1)
        heading = column(top, self.score, self.stale, margin=10, spacing=4)
        hint = Elided("muted")
        hint.setText("Double-click a row to vary it.")
        self._percent: float | None = USUAL_PERCENT
        self.level = Choice(
            "Interval",
            "The share of true values that should lie between low and high.",
            self._choose_level,
            11,
        )
        self.no_interval = Elided("muted")
        bottom = row(
            self.only_marked,
            hint,
            self.no_interval,
            self.level,
            self.copy,
            self.save,
            margin=8,
            spacing=10,
        )
        bottom.setStretch(1, 1)
        page = column(heading, self.notes, self.table, rule(), bottom, spacing=0)
        page.setStretch(2, 1)
        self.invitation = placeholder("")
        openers = row(STRETCH, *self._openers("primary"), STRETCH)
        empty = column(STRETCH, self.invitation, openers, STRETCH, STRETCH)
        self._pages = self.stack(holding(empty), holding(page))
        self._invite("")
        self.table.copy_wanted.connect(partial(self._copy, everything=False))
        self.table.paste_wanted.connect(self.paste)
        self.table.activated.connect(self._try_row)
        self.follow(self._follow, self.document.weights_changed, bench.training.state_changed)

    def _openers(self, look: Look) -> tuple[QPushButton, QPushButton]:
        return (
            button(
                "Open rows…", "Open a file that has the network's input columns.", self._ask, look
            ),
            button("Paste rows", "Predict for rows copied from a spreadsheet.", self.paste),
        )

    def _invite(self, problem: str) -> None:
        usual = (
            "Open a file that has the network's input columns, and each row gets a prediction.\n"
            "If it also has the target, the predictions are scored."
        )
        self.invitation.setText(problem or usual)
        self._pages.setCurrentIndex(0)

    def _ask(self) -> None:
        if path := choose_file(self, "Open rows to predict", data_filter()):
            read_or_offer_options(
                self.bench, self.window(), path, OPENING, partial(self._open_file, path)
            )

    def _ask_how_to_read(self) -> None:
        if path := self._path:
            attempt = partial(self._open_file, path)
            ReadingDialog(self.bench, self.window(), path, OPENING, attempt, self._options).ask()

    def _open_file(
        self,
        path: Path,
        options: ReadOptions,
        then: Callable[[], object],
        abandoned: Callable[[str], object],
    ) -> None:
        def opened() -> None:
            self._path, self._options = path, options
            then()

        self._open(
            lambda model, progress: read_for_model(model, path, options, progress),
            opened,
            abandoned,
        )

    def paste(self) -> None:
        text = QGuiApplication.clipboard().text()

        def refuse(reason: str) -> None:
            if reason:
                self.bench.warn(reason)

        self._open(lambda model, progress: read_pasted(model, text, progress), lambda: None, refuse)

    def _open(
        self, read: Read, then: Callable[[], object], abandoned: Callable[[str], object]
    ) -> None:
        """A failure leaves the earlier rows on screen."""

        def opened() -> None:
            self.bench.tasks.drop(UPDATING)
            self.bench.dismiss()
            self._read, self._path = read, None
            self.only_marked.setChecked(False)
            self.table.rows.show(())
            then()

        self._start(OPENING, read, None, opened, abandoned)

    def _start(
        self,
        key: str,
        read: Read,
        earlier: Answers | None,
        then: Callable[[], object],
        abandoned: Callable[[str], object],
    ) -> None:
        model, data = self.document.model_to_save, self.document.design.data
        weights = self.document.weights_on_screen
        if model is None or weights is None:
            abandoned("Train the network first.")
            return

        def done(answers: Answers) -> None:
            then()
            self.answers, self._answered_for, self._tried_for = answers, weights, weights
            self._show(answers)
            self._follow()
            self.answered.emit()

        work = partial(work_out, model, read, earlier, data.table if data else None, self._percent)
        self.bench.tasks.start(key, "Predicting", work, done, abandoned)

    def _follow(self) -> None:
        weights, is_training = self.document.weights_on_screen, self.bench.training.running
        if self._read is None or weights is None:
            return
        if weights != self._tried_for and not is_training:
            self._tried_for = weights
            self._start(UPDATING, self._read, self.answers, lambda: None, self._give_up)
        is_fresh = weights == self._answered_for
        if is_fresh:
            words = ""
        elif is_training:
            words = (
                "These answers are out of date. They will be renewed when training pauses or ends."
            )
        else:
            words = "These answers are out of date, and are being renewed…"
        if words != self.stale.text() or not words:
            say(self.stale, words)
        for control in (self.copy, self.save):
            control.setEnabled(is_fresh)

    def _give_up(self, reason: str) -> None:
        """The rows are tried again with the next network."""
        self.answers = None
        self.table.rows.show(())
        self._invite(reason[:900])
        self.answered.emit()

    def _show(self, answers: Answers) -> None:
        answered, evaluation = answers.answered, answers.evaluation
        table = answered.table
        self.change.setVisible(self._path is not None)
        self.title.setText(f"{table.name}: {count(table.rows, 'row', 'rows')}")
        words = []
        if evaluation:
            rows = count(len(evaluation.predictions.rows), "row", "rows")
            words = [evaluation.headline(f"on the {rows} with a target."), evaluation.context()]
        if not answers.is_held_out:
            words.append(
                f"This is optimistic: the training table has {answers.repeats:,} of these rows too."
            )
        if isinstance(target := answered.model.target, ClassTarget) and target.threshold_text:
            words.append(target.threshold_text)
        say(self.score, " ".join(words))
        self.notes.show_notes(answered.notes)
        self.table.take_answers(answers)
        self._offer_levels(answered.model)
        self._marked = np.flatnonzero(answers.marked)
        marked = count(len(self._marked), "row that is", "rows that are")
        self.only_marked.setText(f"Only the {marked} marked")
        self.only_marked.setVisible(len(self._marked) > 0)
        self._list_rows()
        self._pages.setCurrentIndex(1)

    def _offer_levels(self, model: Model) -> None:
        intervals = model.intervals
        levels = [level for level in LEVELS if intervals and intervals.allows(level)]
        options = {None: "No interval"} | {level: f"{level:g}% interval" for level in levels}
        self.level.offer(options, self._percent if self._percent in levels else None)
        self.level.setVisible(bool(levels))
        self.no_interval.setText(interval_words(model))
        self.no_interval.setVisible(not model.classes and USUAL_PERCENT not in levels)

    def _choose_level(self, percent: float | None) -> None:
        self._percent, self._tried_for, self._answered_for = percent, None, None
        self._follow()

    def _list_rows(self) -> None:
        few = self.only_marked.isChecked() and len(self._marked)
        self.table.list_rows(self._marked if few else None)

    def _try_row(self, index: QModelIndex) -> None:
        if self.answers:
            self.row_wanted.emit(self.answers.answered.table, self.table.rows.row_at(index.row()))

    def _copy(self, *, everything: bool) -> None:
        copy_cells(self.bench, self.table, everything=everything)

    def _save(self) -> None:
        if (answers := self.answers) is None:
            return
        answered, sources = answers.answered, filter(None, [self._path])
        ask_and_save_answers(
            self.bench, self, answered.table.name, lambda: answered.output, sources
        )

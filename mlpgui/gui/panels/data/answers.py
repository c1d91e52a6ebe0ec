"""The network's answers, in a table of their own that scrolls with the rows and stays in sight."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QMenu

from mlpgui.data.summary import MOST_COLOURED_CLASSES
from mlpgui.data.table import Column, Table
from mlpgui.errors import Progress
from mlpgui.evaluation.evaluate import Evaluation
from mlpgui.experiment.data import Data
from mlpgui.experiment.row_answers import RowAnswers, held_out_columns, row_answers
from mlpgui.gui.panels.copying import copy_cells
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.tables.headers import ColumnHeader, Heading
from mlpgui.gui.views.tables.rows import Dress, RowTable
from mlpgui.network.model import Model
from mlpgui.pacing import yielding

TASK, WORST = "row answers", "the largest errors first"
INSTANT_WORK, INSTANT_CELLS = 20_000_000, 50_000
"""Rows × weights, and rows × inputs. Past these, answers wait until training rests."""
REST_MILLISECONDS, LETTERS = 200, 18

DressedColumn = tuple[Column, Heading, Dress]


class AnswersBeside(RowTable):
    """`changed` says that it has come, gone, or needs another width."""

    changed = Signal()
    appeared = Signal()

    def __init__(self, bench: Workbench, beside: RowTable) -> None:
        self._looks: list[DressedColumn] = []
        header = ColumnHeader(lambda at: self._looks[at][1], tall=True)
        super().__init__("Answers beside the rows", header, narrowest=LETTERS)
        self._bench, self._beside = bench, beside
        self._data: Data | None = None
        self._table: Table | None = None
        self._answers: RowAnswers | None = None
        self._on, self._held_out, self._listing_test = True, False, False
        self._layers: set[int] = set()
        """Counted from the inputs, but -1 for the outputs."""
        self._asked: object = None
        self._later = QTimer(self, singleShot=True, interval=REST_MILLISECONDS)
        self._later.timeout.connect(self.refresh)
        self.verticalHeader().hide()
        self.hide()
        mine, theirs = self.verticalScrollBar(), beside.verticalScrollBar()
        mine.valueChanged.connect(self._scroll_rows)
        theirs.valueChanged.connect(mine.setValue)
        mine.rangeChanged.connect(lambda: mine.setValue(theirs.value()))
        self.copy_wanted.connect(lambda: copy_cells(bench, self))

    @property
    def wanted_width(self) -> int:
        letters = LETTERS * len(self._looks) * self.fontMetrics().averageCharWidth()
        return letters + self.verticalScrollBar().sizeHint().width() + 4

    def follow_table(self, table: Table | None, *, held_out: bool) -> None:
        """`held_out` shows the test's answers unasked, as a list of its mistakes needs."""
        if table is not self._table:
            self._table, self._answers, self._asked = table, None, None
            self._show([])
        else:
            self._show(self._looks)
        self.row_header.setDefaultSectionSize(self._beside.row_header.defaultSectionSize())
        self._data, self._listing_test = self._bench.document.design.data, held_out
        self.refresh()

    def refresh_soon(self) -> None:
        if not self._later.isActive():
            self._later.start()

    def refresh(self, *, on_request: bool = False) -> None:
        """Only what the user has just asked for is worth a message if it is too much."""
        document, table = self._bench.document, self._table
        if document.design.data is not self._data:
            # The tab is out of sight, and has yet to be given the new table.
            return
        model = document.model if document.is_trained and document.design.problem else None
        if model is None or table is None or not self._on:
            self._bench.tasks.drop(TASK)
            self._asked = self._answers = None
            self._show([])
            return
        last = len(model.network.layers) - 1
        layers = sorted(last if at < 0 else at for at in self._layers if at < last)
        if (asked := (document.weights_on_screen, table, layers)) == self._asked:
            if self._answers:
                self._take(model, self._answers)
            return
        self._bench.tasks.drop(TASK)
        self._asked, self._answers = asked, None
        work, done = partial(row_answers, model, table, layers), partial(self._take, model)
        weights, inputs = model.network.length, model.network.sizes[0]
        if table.rows * weights <= INSTANT_WORK and table.rows * inputs <= INSTANT_CELLS:
            done(work())
            return
        self._show(
            [
                (c, heading._replace(extent="out of date", gaps=""), Dress(muted=True))
                for c, heading, _ in self._looks
            ]
        )
        if self._bench.training.running:
            self._asked = None
            self.refresh_soon()
            return

        def slowly(progress: Progress) -> RowAnswers:
            return work(yielding(progress))

        def abandoned(reason: str) -> None:
            self._show([])
            if reason and on_request:
                self._bench.warn(reason)

        self._bench.tasks.start(TASK, "Answering the rows", slowly, done, abandoned)

    def fill_menu(self, menu: QMenu) -> None:
        if (model := self._bench.document.model) is None:
            return

        def option(title: str, checked: bool, toggle: Callable[[], object]) -> None:
            action = menu.addAction(title)
            action.setCheckable(True)
            action.setChecked(checked)
            action.triggered.connect(toggle)

        option("Answers and errors", bool(self._looks), self._toggle)
        if self._test:
            option("Answers in the test", self._on and self._held_out, self._toggle_held_out)
        hidden = {at: f"Hidden layer {at}" for at in range(1, len(model.network.layers) - 1)}
        for at, title in {-1: "Raw outputs", **hidden, 0: "Encoded inputs"}.items():
            option(title, self._on and at in self._layers, partial(self._toggle_layer, at))
        menu.addSeparator()
        worst = menu.addAction("List the largest errors first", self._list_worst)
        worst.setEnabled(self._answers is not None)

    @property
    def _test(self) -> Evaluation | None:
        """The run's test, if that held out rows of the table on screen."""
        document = self._bench.document
        tested, data = document.run and document.run.evaluation, document.design.data
        return (
            tested if tested and tested.plan.fits and data and data.table is self._table else None
        )

    def _scroll_rows(self, position: int) -> None:
        """Its own bar also moves when it is emptied, which must not move the rows."""
        if self.rows.rowCount() == self._beside.rows.rowCount():
            self._beside.verticalScrollBar().setValue(position)

    def _toggle(self) -> None:
        self._on, self._asked = not self._looks, None
        self.refresh(on_request=True)

    def _toggle_held_out(self) -> None:
        self._on, self._held_out = True, not (self._on and self._held_out)
        self.refresh()

    def _toggle_layer(self, layer: int) -> None:
        self._layers = self._layers ^ {layer} if self._on else self._layers | {layer}
        self._on = True
        self.refresh(on_request=True)

    def _list_worst(self) -> None:
        if (answers := self._answers) and (table := self._table):
            self._bench.tasks.start(
                "sort",
                "Sorting",
                lambda _: np.argsort(-np.abs(answers.errors), kind="stable"),
                lambda order: self._bench.list_rows(table, order, WORST),
            )

    def _take(self, model: Model, found: RowAnswers) -> None:
        self._answers, last = found, len(model.network.layers) - 1
        looks = _answer_looks(model, found)
        if (test := self._test) and (self._held_out or self._listing_test):
            tested = held_out_columns(model, test.predictions, len(found.errors))
            looks = [*map(partial(_held_out_look, alone=len(tested) == 1), tested), *looks]
        for layer, columns in sorted(found.units.items(), reverse=True):
            caption = {0: "Encoded input", last: "Raw output"}.get(layer, "Hidden unit")
            looks += [(c, Heading(c.name, caption), Dress(figures=".4f")) for c in columns]
        self._show(looks)

    def _show(self, looks: list[DressedColumn]) -> None:
        resized, rows = len(looks) != len(self._looks), self._beside.rows
        self._looks = looks
        self.rows.dresses = dict(enumerate(dress for _, _, dress in looks))
        self.rows.show([column for column, _, _ in looks], rows.listed if looks else None)
        self.header.viewport().update()
        if resized:
            # With a bar under only one of them, their last rows would not line up.
            policy = Qt.ScrollBarPolicy
            for table in (self, self._beside):
                table.setHorizontalScrollBarPolicy(
                    policy.ScrollBarAlwaysOn if looks else policy.ScrollBarAsNeeded
                )
            self._beside.setVerticalScrollBarPolicy(
                policy.ScrollBarAlwaysOff if looks else policy.ScrollBarAsNeeded
            )
            appears = self.isHidden()
            self.setVisible(bool(looks))
            self.changed.emit()
            if appears:
                self.appeared.emit()


def _answer_looks(model: Model, found: RowAnswers) -> list[DressedColumn]:
    known = np.abs(found.errors[~np.isnan(found.errors)])
    several = len(found.answers) > 1
    caption, meaning = "off the target", "The answer less the target."
    if model.classes:
        caption, meaning = "1 − p(true)", "1 less the probability that it gives the true class."
    elif several:
        caption, meaning = "of all targets", "The root mean square of each answer less its target."
    figures = ".4f" if model.classes else ".4g"
    size = f"mean {known.mean():{figures}}" if len(known) else ""
    error = (
        Column("Error", "numeric", found.errors),
        Heading(
            "Error", caption, "accent", f"{meaning} The mean leaves out the signs.", extent=size
        ),
        Dress(figures=figures),
    )
    wrong = found.wrong
    answers = [
        (
            each if several else replace(each, name="Answer"),
            Heading(
                each.name if several else "Answer",
                "Answer" if several else "Predicted",
                "accent",
                "From the network on screen. On rows that it has learnt, it does better than on new ones.",
                extent="" if wrong is None else f"{wrong.sum():,} wrong",
            ),
            Dress(_classes(each), None, wrong, "This is not the true class.", figures=".5g"),
        )
        for each in found.answers
    ]
    return [error, *answers] if several else [*answers, error]


def _held_out_look(each: Column, *, alone: bool) -> DressedColumn:
    title, caption = ("In the test", "Not trained on") if alone else (each.name, "In the test")
    meaning = "The score counts these answers, each from a network that had not learnt the row."
    dress = Dress(_classes(each), figures=".5g")
    return replace(each, name=title), Heading(title, caption, "accent", meaning), dress


def _classes(answer: Column) -> Column | None:
    return answer if 0 < len(answer.labels) <= MOST_COLOURED_CLASSES else None

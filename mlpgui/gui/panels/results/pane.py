"""The Results tab: the score in one plain line, then its details."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase, QGuiApplication, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QPlainTextEdit, QStackedWidget, QWidget

from mlpgui.data.table import Table
from mlpgui.errors import Progress
from mlpgui.evaluation.columns import TextColumn
from mlpgui.evaluation.evaluate import Evaluation
from mlpgui.evaluation.weka_report import evaluation_text, model_text
from mlpgui.experiment import results
from mlpgui.experiment.results import ClassCurve
from mlpgui.experiment.run import Run
from mlpgui.export.answers import tested_rows
from mlpgui.gui.kit.widgets import STRETCH, Choice, button, column, holding, label, placeholder, row
from mlpgui.gui.panels.pane import Pane
from mlpgui.gui.panels.results.decisions import CalibrationPage, ThresholdPage
from mlpgui.gui.panels.results.mistakes import MistakesPage
from mlpgui.gui.panels.saving import ask_and_save_answers
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.scores.heat_map import Heat, HeatMap
from mlpgui.gui.views.scores.results import FitPlot, ResidualPlot, ShareCurves, confusion_heat
from mlpgui.gui.views.tables.listing import Listing
from mlpgui.network.model import Model

MOST_LISTED_WEIGHTS = 20_000
MARGIN, CURVE_LINES, FIT_LINES = 8, 11, 16
TALL = 0.6
"""A height, as a share of the width."""
Direction = QBoxLayout.Direction
PAGES = {
    "matrix": "Confusion matrix",
    "mistakes": "Mistakes",
    "fit": "Plots",
    "figures": "Training and test",
    "folds": "Each fold",
    "classes": "Each class",
    "targets": "Each target",
    "curves": "ROC and precision",
    "threshold": "Threshold",
    "calibration": "Calibration and gains",
    "pilot": "Pilot runs",
    "text": "Weka's text",
}


class Details(NamedTuple):
    """Worked out in the background. `tables` has those that apply, by their pages."""

    tables: dict[str, list[TextColumn]]
    heat: Heat | None
    curves: tuple[list[ClassCurve], list[ClassCurve]]
    summary: str
    listing: str


def work_out(evaluation: Evaluation, run: Run | None, model: Model, progress: Progress) -> Details:
    predictions = evaluation.predictions
    tables = {"figures": results.figure_table(evaluation, run)}
    progress(0.3)
    if len(predictions.guesses) > 1:
        tables["folds"] = results.fold_table(evaluation)
    if predictions.classes:
        tables["classes"] = results.class_table(predictions)
    elif len(predictions.names) > 1:
        tables["targets"] = results.target_table(predictions)
    progress(0.6)
    heat = confusion_heat(predictions) if predictions.classes else None
    curves = results.class_curves(predictions) if heat else ([], [])
    listing = "The network has too many weights to list. Export them as CSV.\n"
    if model.network.length <= MOST_LISTED_WEIGHTS:
        listing = model_text(model)
    return Details(tables, heat, curves, evaluation_text(evaluation), listing)


class ResultsPane(Pane):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.headline = label(wrap=True)
        self.headline.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.view = Choice("Details", "Which details to show.", lambda _: self._turn_page(), 14)
        self.target = Choice("Target", "The target to plot.", lambda _: self._plot_fit())
        self.matrix, self.figures = HeatMap("Confusion matrix"), Listing("Figures")
        self.matrix.picked.connect(self._list_rows)
        self.roc, self.precision = ShareCurves.roc(), ShareCurves.precision()
        self.fit, self.residuals = FitPlot(), ResidualPlot()
        self._tables: dict[str, list[TextColumn]] = {}
        self.text = QPlainTextEdit(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.text.setFrameShape(Pane.Shape.NoFrame)
        self.text.setAccessibleName("Weka's text")
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.pilot = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.pilot.setFrameShape(Pane.Shape.NoFrame)
        self.pilot.setAccessibleName("What the pilot runs found")
        self.mistakes, self._wanted = MistakesPage(bench), ""
        bench.view_wanted.connect(self._want)
        self._details: dict[str, QWidget] = {
            "matrix": self.matrix,
            "mistakes": self.mistakes,
            "figures": self.figures,
            "curves": holding(row(self.roc, self.precision)),
            "fit": holding(row(self.fit, self.residuals)),
            "threshold": ThresholdPage(bench),
            "calibration": CalibrationPage(bench),
            "pilot": self.pilot,
            "text": self.text,
        }
        self._stack = QStackedWidget()
        for page in self._details.values():
            self._stack.addWidget(page)
        self.copy = button("Copy summary", "Copy these results as Weka prints them.", self._copy)
        self.save = button(
            "Save predictions…",
            "Save each tested row with its prediction, as CSV or a workbook.",
            self._save,
        )
        self._controls = column(self.view, self.target, STRETCH, self.copy, self.save)
        details = column(self.headline, self._stack)
        details.setStretch(1, 1)
        self._body = row(details, self._controls, margin=MARGIN, spacing=10)
        self._body.setStretch(0, 1)
        self._empty = placeholder("")
        self._pages = self.stack(self._empty, holding(self._body))
        self._summary = self._whole_text = ""
        self._evaluation: Evaluation | None = None
        self.follow(self._refresh, self.document.scored)

    def _want(self, page: str) -> None:
        """It is turned to when the next score comes."""
        self._wanted = page

    def _refresh(self) -> None:
        document = self.document
        earlier, evaluation = self._evaluation, document.evaluation
        self._evaluation = evaluation
        snapshot = document.snapshot
        model = snapshot.model if snapshot else document.model
        if evaluation is None or model is None:
            self.bench.tasks.drop("results")
            waiting = self.bench.training.execution is not None
            self._empty.setText(
                "The score will be here when training and testing are done."
                if waiting
                else "Press Start, and the score and its details will be here."
            )
            self._pages.setCurrentIndex(0)
            self.need(0)
            return
        piloted = " Pilot runs prepared the inputs." if snapshot and snapshot.findings else ""
        self.headline.setText(f"{evaluation.headline()}. {evaluation.context_and_notes()}{piloted}")
        if earlier is None or earlier.predictions is not evaluation.predictions:
            # Another threshold leaves the answers as they are, and its page in sight.
            if earlier is None or earlier.predictions.answers is not evaluation.predictions.answers:
                self._empty.setText("Working out the details…")
                self._pages.setCurrentIndex(0)
            work = partial(work_out, evaluation, document.run, model)
            self.bench.tasks.start("results", "", work, self._show)

    def _show(self, details: Details) -> None:
        assert self._evaluation is not None
        predictions = self._evaluation.predictions
        self._tables, self._summary = details.tables, details.summary
        own = {*details.tables, "text", *(("matrix", "curves") if details.heat else ("fit",))}
        if self.mistakes.show_mistakes(predictions, self._tested_table()):
            own.add("mistakes")
        if self.document.run and len(predictions.classes) == 2:
            own |= {"threshold", "calibration"}
        if found := results.pilot_text(self.document.snapshot) if self.document.snapshot else "":
            own.add("pilot")
        self.pilot.setPlainText(found)
        pages = {key: title for key, title in PAGES.items() if key in own}
        wanted, self._wanted = (self._wanted, self.view.value, *pages), ""
        self.view.offer(pages, next(key for key in wanted if key in pages))
        self.target.offer(dict(enumerate(predictions.names)), 0)
        self._whole_text = (
            f"{details.summary}\n=== Classifier model (full training set) ===\n\n{details.listing}"
        )
        if details.heat:
            self.matrix.show_heat(details.heat)
        for plot, curves in zip((self.roc, self.precision), details.curves, strict=True):
            plot.show_curves(curves)
        self._plot_fit()
        if self._pages.currentIndex() == 0:
            self._ask_for_room(classes=details.heat is not None)
        self._turn_page()
        self._pages.setCurrentIndex(1)

    def _ask_for_room(self, *, classes: bool) -> None:
        """Once for all the details of a score, so that choosing among them moves nothing."""
        line = self.fontMetrics().height()
        plots = (
            max(self.matrix.needed_height(), CURVE_LINES * line) if classes else FIT_LINES * line
        )
        beside = self.view.sizeHint().width() + 3 * MARGIN
        self.need(self.headline.heightForWidth(self.width() - beside) + plots + 3 * MARGIN)

    def _turn_page(self) -> None:
        if columns := self._tables.get(self.view.value):
            self.figures.show_columns(columns, columns[0].texts)
        self._stack.setCurrentWidget(self.figures if columns else self._details[self.view.value])
        # These need the room, and the score is beside the tabs anyway.
        self.headline.setVisible(self.view.value not in ("threshold", "pilot"))
        self.target.setVisible(self.view.value == "fit" and self.target.count() > 1)
        self.text.setPlainText(self._whole_text if self.view.value == "text" else "")

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The controls stand beside the details in a low pane, and above them in a tall one."""
        tall = self.height() > TALL * self.width()
        self._body.setDirection(Direction.BottomToTop if tall else Direction.LeftToRight)
        self._controls.setDirection(Direction.LeftToRight if tall else Direction.TopToBottom)

    def _plot_fit(self) -> None:
        if self._evaluation is None or (predictions := self._evaluation.predictions).classes:
            return
        for plot in (self.fit, self.residuals):
            plot.show_target(predictions, self.target.value)

    def _tested_table(self) -> Table | None:
        design = self.document.run.design if self.document.run else self.document.design
        if self._evaluation and self._evaluation.mode == "test":
            return design.test_plan.test
        return design.data.table if design.data else None

    def _list_rows(self, actual: int, said: int) -> None:
        if self._evaluation is None or (table := self._tested_table()) is None:
            return
        predictions = self._evaluation.predictions
        rows = predictions.rows[(predictions.truth == actual) & (predictions.predicted == said)]
        if len(rows):
            words = (
                f"really {predictions.classes[actual]}, predicted as {predictions.classes[said]}"
            )
            self.bench.list_rows(table, rows, words)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(
            self._whole_text if self.view.value == "text" else self._summary
        )

    def _save(self) -> None:
        evaluation, table, model = self._evaluation, self._tested_table(), self.document.model
        if evaluation is None or table is None or model is None:
            return
        rows = partial(tested_rows, model, evaluation.predictions, table)
        ask_and_save_answers(self.bench, self, table.name, rows)

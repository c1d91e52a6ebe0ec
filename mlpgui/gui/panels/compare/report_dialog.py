"""Asks what a report should hold, and has it written."""

from collections.abc import Collection
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from mlpgui.errors import UserError
from mlpgui.evaluation.measures import Measure, measures_for
from mlpgui.experiment.comparing.sweep_table import best_run, sweeps_of
from mlpgui.experiment.naming import sweep_name
from mlpgui.experiment.run import Run
from mlpgui.export.report import KINDS, Block, Figure
from mlpgui.export.report.sections import SECTIONS, Subject, compose
from mlpgui.gui.kit.dialogs import choose_destination
from mlpgui.gui.kit.text import without_shortcuts
from mlpgui.gui.kit.widgets import STRETCH, button, column, holding, label, row, scrolling
from mlpgui.gui.panels.saving import write_in_background
from mlpgui.gui.state.document import Document
from mlpgui.gui.state.tasks import writing
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.report.drawing import draw_figures
from mlpgui.gui.views.report.writing import write_report

TITLE = "Making the report"
DETAILS = {
    "Data": "Data, and how it was read",
    "Network": "Network and diagram",
    "Testing": "How it was tested",
    "Training": "Training curves",
    "How to repeat it": "The command that repeats it",
}


class ReportDialog(QDialog):
    """`chosen` holds the ids of the runs to list. By default they are those started by hand."""

    def __init__(
        self, bench: Workbench, parent: QWidget, chosen: Collection[int], measure: Measure | None
    ) -> None:
        """Raises `UserError` if there is nothing to report on."""
        document = bench.document
        run = _main_run(document, measure)
        super().__init__(parent)
        self.setWindowTitle("Report")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._bench, self._run, self._measure = bench, run, measure
        tested = {at: each for at, each in enumerate(document.runs, 1) if each.evaluation}
        beside = {at: each for at, each in tested.items() if each.design.name == run.design.name}
        self._others = {at: each for at, each in tested.items() if each.id in chosen}
        runs_title = f"The {len(self._others):,} chosen runs"
        if len(self._others) < 2:
            self._others = {at: each for at, each in beside.items() if not each.place}
            runs_title = f"The {len(self._others):,} runs that you started on this table"
        self._sweeps, own_sweeps = sweeps_of(tested.values()), sweeps_of(beside.values())
        titles = DETAILS | {"Runs": runs_title}
        absent = ("Sweeps",) if len(self._others) > 1 else ("Sweeps", "Runs")
        self._sections = {key: _box(titles.get(key, key)) for key in SECTIONS if key not in absent}
        self._sweep_boxes = {s: _box(sweep_name(s), s in own_sweeps) for s in self._sweeps}
        *first, last = self._sections.values()
        boxes = holding(column(*first, *self._sweep_boxes.values(), last, STRETCH))
        area = scrolling(boxes)
        area.setMinimumSize(boxes.sizeHint().width() + 60, min(360, boxes.sizeHint().height() + 4))
        which = (
            "the run on screen" if document.is_shown(run) else "the best run of the latest sweep"
        )
        save = button("Save report…", "Choose a PDF or HTML file.", self._save, "primary")
        save.setDefault(True)
        self.setLayout(
            column(
                label(f"The report is about {which}, “{run.name}”.", wrap=True),
                area,
                row(STRETCH, button("Cancel", "Write no report.", self.reject), save),
                margin=16,
                spacing=12,
            )
        )

    def _save(self) -> None:
        bench, stem = self._bench, Path(self._run.design.name).stem
        if (path := choose_destination(self, "Save report", f"{stem}-report", KINDS)) is None:
            return
        sweeps = {s: self._sweeps[s] for s, box in self._sweep_boxes.items() if box.isChecked()}
        ticked = {"Sweeps", *(key for key, box in self._sections.items() if box.isChecked())}
        project = bench.document.path.name if bench.document.path else f"{stem}.mlpgui"
        subject = Subject(self._run, self._others, sweeps, self._measure, project)
        work = partial(compose, subject, ticked)
        bench.tasks.start(writing(path), TITLE, work, partial(_draw_and_write, bench, path, {}))
        self.accept()


def _draw_and_write(
    bench: Workbench, path: Path, drawn: dict[Figure, list[QImage]], blocks: list[Block]
) -> None:
    """Only the window's thread may draw, so it gets a turn after each figure, and can cancel."""
    if left := [block for block in blocks if isinstance(block, Figure) and block not in drawn]:
        go_on = partial(_draw_and_write, bench, path, drawn | draw_figures(left[:1]))
        bench.tasks.start(writing(path), TITLE, lambda _: blocks, go_on)
    else:
        write_in_background(bench, path, partial(write_report, blocks, drawn, path))


def _box(title: str, ticked: bool = True) -> QCheckBox:
    box = QCheckBox(without_shortcuts(title))
    box.setChecked(ticked)
    return box


def _main_run(document: Document, measure: Measure | None) -> Run:
    if document.run and document.run.evaluation:
        return document.run
    beside = (run for run in document.runs if run.design.name == document.design.name)
    if document.run or not (sweeps := sweeps_of(beside)):
        raise UserError(
            "A report needs a run with a score. Press Start, or click a run in the list."
        )
    runs = next(reversed(sweeps.values()))
    measures = measures_for(runs[0].design.required_problem())
    return best_run(runs, measure if measure in measures else measures[0])

"""What every panel works with: the document, the training, the tasks and the banner."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from mlpgui.data.table import Integers, Table
from mlpgui.errors import UserError
from mlpgui.evaluation.advice import Remedy
from mlpgui.evaluation.evaluate import evaluate_model
from mlpgui.experiment.design import Design
from mlpgui.experiment.run import Project
from mlpgui.gui.state.adviser import Adviser
from mlpgui.gui.state.data_changes import DataChanges
from mlpgui.gui.state.document import Document
from mlpgui.gui.state.sample import Sample
from mlpgui.gui.state.sweeper import Sweeper
from mlpgui.gui.state.tasks import Tasks
from mlpgui.gui.state.training import Training
from mlpgui.training.warm_up import WarmUp


class Offer(NamedTuple):
    """A button in the banner."""

    text: str
    action: Callable[[], object]


class Message(NamedTuple):
    text: str
    is_error: bool = False
    offers: Sequence[Offer] = ()


class Workbench(QObject):
    announced = Signal(object)
    """With a `Message` for the banner, or None to clear it."""
    crashed = Signal(object)
    tabs_wanted = Signal(list)
    stage_wanted = Signal(str, int)
    """With the kind of stage that Step through should turn to, and its layer or 0 for any."""
    view_wanted = Signal(str)
    """With a page of a tab, or a form of Step through."""
    rows_wanted = Signal(object, object, str)
    """With a table, the rows of it that the Data tab should list, and what they have in common."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.document = Document(self)
        self.tasks = Tasks(self)
        self.warm_up = WarmUp()
        self.training = Training(self.document, self.warm_up, self.report)
        self.sweeper = Sweeper(self.document, self.tasks, self.warm_up)
        self.data = DataChanges(self.document, self.tasks)
        self.sample = Sample(self.document, self.tasks)
        self.tasks.failed.connect(self.report)
        self.adviser = Adviser(self.document, self.tasks, self.training, self.data, self.warm_up)
        self.document.changed.connect(self._score_start_model)
        for signal in (self.document.changed, self.document.scored):
            signal.connect(self._follow_decision)

    def begin(self, name: str, design: Design, *, same_project: bool = False) -> None:
        """Put new work on screen. The earlier work stays in the runs and the undo stack."""
        self.dismiss()
        self.document.untick(self.document.runs)
        self.document.begin(name, design, same_project=same_project)
        self.show_tab("network" if design.model or not design.data else "data")

    def load(self, project: Project) -> None:
        """Replace all the work."""
        self.dismiss()
        for task in self.tasks.active:
            self.tasks.drop(task.key)
        self.training.abandon_all()
        self.document.load(project)

    def apply(self, remedy: Remedy) -> None:
        self.dismiss()
        with self.explaining():
            self.adviser.apply(remedy)

    def repeat(self) -> None:
        with self.explaining():
            unchanged = self.document.run if self.training.can_continue else None
            self.sweeper.repeat(unchanged, self.tell, self.warn)

    def show_tab(self, *keys: str) -> None:
        """An upper and a lower tab share the room. `search` is a page of the Compare tab."""
        self.tabs_wanted.emit(["compare" if key == "search" else key for key in keys])
        if "search" in keys:
            self.show_view("search")

    def show_stage(self, kind: str, layer: int) -> None:
        self.stage_wanted.emit(kind, layer)

    def show_view(self, key: str) -> None:
        self.view_wanted.emit(key)

    def list_rows(self, table: Table, rows: Integers, what: str) -> None:
        self.show_tab("data")
        self.rows_wanted.emit(table, rows, what)

    def dismiss(self) -> None:
        self.announced.emit(None)

    def tell(self, text: str, *offers: Offer) -> None:
        self.announced.emit(Message(text, False, offers))

    def warn(self, text: str, *offers: Offer) -> None:
        self.announced.emit(Message(text, True, offers))

    def report(self, error: BaseException) -> None:
        if isinstance(error, UserError):
            self.warn(error.note.in_window)
        elif isinstance(error, MemoryError):
            self.warn("There is not enough memory for that. Use fewer rows or smaller layers.")
        else:
            self.crashed.emit(error)

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Show a `UserError` in the banner."""
        try:
            yield
        except UserError as error:
            self.report(error)

    def close(self) -> None:
        self.training.close()
        self.tasks.close()
        self.warm_up.close()

    def _follow_decision(self) -> None:
        """A threshold needs no training, so the run on screen takes it up at once."""
        run, decision = self.document.run, self.document.design.decision
        if run and run.evaluation and run.design.decision != decision:
            run = run.decided(decision)
            self.document.update_run(
                run.id, design=run.design, snapshot=run.snapshot, evaluation=run.evaluation
            )

    def _score_start_model(self) -> None:
        document, design = self.document, self.document.design
        model, problem = design.start_model, design.problem
        if document.run or model is None or problem is None or document.evaluation:
            self.tasks.drop("score-start")
            return
        work = partial(evaluate_model, model, problem, replace(design.test_plan, keep_tested=False))
        self.tasks.start("score-start", "", work, document.score_start_model)

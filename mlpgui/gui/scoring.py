"""Scores whatever is on screen in the background: a run's folds, or weights set by hand."""

import time
from collections.abc import Callable
from dataclasses import replace
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject

from mlpgui.cores import give_way
from mlpgui.data.problem import Problem
from mlpgui.errors import Progress
from mlpgui.evaluation.evaluate import Evaluation, evaluate_model, evaluate_plan, linear_score
from mlpgui.evaluation.method import Method
from mlpgui.evaluation.metrics import Score
from mlpgui.files.project import Run
from mlpgui.gui.document import Document
from mlpgui.gui.tasks import Tasks
from mlpgui.gui.text import tr
from mlpgui.training.series import Series
from mlpgui.training.trainer import Change
from mlpgui.training.warm_up import WarmUp


class Scoring(QObject):
    """The first fold trains beside the run, for a live validation curve. The others wait for it."""

    def __init__(
        self, document: Document, tasks: Tasks, warm_up: WarmUp, warn: Callable[[str], None]
    ) -> None:
        super().__init__(document)
        self._document, self._tasks, self._warm_up, self._warn = document, tasks, warm_up, warn
        self._linear: WeakKeyDictionary[Problem, dict[Method, Score]] = WeakKeyDictionary()
        self._run: Run | None = None
        self._changes: tuple[Change, ...] = ()
        self._early: Evaluation | None = None
        self._curve: list[Series] = []
        self._training = False
        self.cores_are_free = False
        document.changed.connect(self._score_held_weights)

    def curve(self, run: Run) -> Series | None:
        """The losses of the folds, or so far of the first."""
        if run.evaluation and run.evaluation.curve:
            return run.evaluation.curve
        if run is not self._run:
            return None
        return self._early.curve if self._early else next(iter(self._curve), None)

    def is_scoring(self, run: Run | None) -> bool:
        return run is not None and self._tasks.running(_key(run)) is not None

    def follow(self, run: Run) -> None:
        """Keep the folds in step with a run that is training."""
        changes = run.plan.changes
        if run is not self._run or not self._training or changes != self._changes:
            if run is not self._run:
                self._curve = []
            self._run, self._changes, self._early, self._training = run, changes, None, True
            self.cores_are_free = False
            self._start_folds(run)

    def conclude(self, run: Run) -> None:
        """The run has ended. Folds say nothing of one that was cut short."""
        assert run.snapshot is not None
        whole = run.snapshot.course.ending not in ("stopped", "diverged")
        if whole:
            self.follow(run)
        self._training, self.cores_are_free = False, True
        if whole and self._early:
            self._deliver(run, self._early)
        elif whole and (task := self._tasks.running(_key(run))):
            task.title = tr("Testing")
        else:
            self.score_as_it_stands(run)

    def forget(self, run: Run) -> None:
        self._tasks.drop(_key(run))
        if run is self._run:
            self._run, self._training, self.cores_are_free = None, False, True

    def cancel(self) -> None:
        for run in self._document.runs:
            if (task := self._tasks.running(_key(run))) and task.abandoned:
                self._tasks.cancel(task.key)

    def _start_folds(self, run: Run) -> None:
        plan = run.plan
        method = run.design.method.resolved(plan.problem)
        if not method.fits:
            return
        curve = self._curve = list(self._curve)

        def work(progress: Progress) -> Evaluation:
            def before_fold(fold: int) -> None:
                while fold and run is self._run and not self.cores_are_free:
                    progress(0)
                    time.sleep(0.01)

            def show_curve(losses: Series) -> None:
                curve[:] = [losses]

            give_way()
            return evaluate_plan(
                plan, method, progress, before_fold=before_fold, show_curve=show_curve
            )

        def done(evaluation: Evaluation) -> None:
            if run is self._run and self._training:
                self._early = evaluation
            else:
                self._deliver(run, evaluation)

        def abandoned(reason: str) -> None:
            if reason:
                self._warn(reason)
            if not (run is self._run and self._training):
                self.score_as_it_stands(run)

        self._tasks.start(_key(run), "", work, done, abandoned)

    def score_as_it_stands(self, run: Run) -> None:
        assert run.snapshot is not None
        model, problem = run.snapshot.model, run.plan.problem
        method = run.design.method.resolved(problem)
        self._tasks.start(
            _key(run),
            "",
            lambda progress: evaluate_model(model, problem, method, progress),
            lambda evaluation: self._deliver(run, evaluation),
        )

    def _deliver(self, run: Run, evaluation: Evaluation) -> None:
        problem = run.plan.problem
        method = run.design.method.resolved(problem)
        method = method if method.mode == evaluation.mode else Method("training")
        known = self._linear.setdefault(problem, {})
        run.evaluation = evaluation = replace(evaluation, linear=known.get(method))
        self._document.run_updated()
        self._document.scored.emit()
        self._document.moved.emit()

        def work(progress: Progress) -> Score:
            self._warm_up.wait("single", progress)
            return linear_score(problem, method, progress)

        def done(score: Score) -> None:
            known[method] = score
            for other in self._document.runs:
                if other.evaluation is evaluation:
                    self._deliver(other, evaluation)

        if evaluation.linear is None:
            self._tasks.start(f"linear-{id(run)}", "", work, done, lambda reason: None)

    def _score_held_weights(self) -> None:
        document = self._document
        design = document.design
        model, problem = design.held, design.problem
        if document.run or model is None or problem is None or document.held_evaluation:
            self._tasks.drop("score-held")
            return

        def done(evaluation: Evaluation) -> None:
            document.held_evaluation = evaluation
            document.scored.emit()

        method = design.method if design.method.test else Method("training")
        self._tasks.start(
            "score-held", "", lambda p: evaluate_model(model, problem, method, p), done
        )


def _key(run: Run) -> str:
    return f"score-{id(run)}"

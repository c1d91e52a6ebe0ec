"""Carries out many runs in the background, and puts each in the document when it is done."""

import queue
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean, stdev

from PySide6.QtCore import QObject, QTimer, Signal

from mlpgui.errors import Progress
from mlpgui.experiment.comparing.sweep_table import sweeps_of
from mlpgui.experiment.comparing.sweeping import SEEDS, carry_out_all, sweep_runs
from mlpgui.experiment.factors import varied
from mlpgui.experiment.naming import run_name
from mlpgui.experiment.run import Run
from mlpgui.experiment.sweep import Sweep
from mlpgui.gui.state.document import Document
from mlpgui.gui.state.tasks import Tasks
from mlpgui.training.warm_up import WarmUp

SWEEPING, REPEATING = "sweep", "repeat"
REPEATS = 5
COLLECT_MILLISECONDS = 250


class Sweeper(QObject):
    changed = Signal()
    """A sweep has begun or ended."""

    def __init__(self, document: Document, tasks: Tasks, warm_up: WarmUp) -> None:
        super().__init__(document)
        self._document, self._tasks, self._warm_up = document, tasks, warm_up
        self._sweep: Sweep | None = None
        self._finished: dict[str, queue.SimpleQueue[Run]] = {}
        self._timer = QTimer(self, interval=COLLECT_MILLISECONDS)
        self._timer.timeout.connect(self._collect_live)

    @property
    def sweep(self) -> Sweep | None:
        """The one that is under way."""
        return self._sweep if self._tasks.running(SWEEPING) else None

    def start(self, sweep: Sweep, failed: Callable[[str], object]) -> Sweep:
        """Around the design on screen. Returns the sweep with its number."""
        design = self._document.design
        self._document.refuse_typing_errors()
        taken = (earlier.number for earlier in sweeps_of(self._document.runs))
        self._sweep = sweep = replace(sweep, number=max(taken, default=0) + 1)

        def runs() -> list[Run]:
            return sweep_runs(sweep, lambda values: Run.of(varied(design, values)))

        self._carry_out(SWEEPING, "Sweeping", runs, lambda _runs: None, failed)
        return sweep

    def stop(self) -> None:
        """The runs that have finished stay."""
        self._tasks.cancel(SWEEPING)

    def repeat(
        self, first: Run | None, tell: Callable[[str], object], failed: Callable[[str], object]
    ) -> None:
        """With other seeds on the same folds. `first` is a run of this design that may count."""
        design = replace(self._document.design, start_model=None)
        self._document.refuse_typing_errors()
        mode = design.resolved_plan().mode
        plain = first and not (first.start or first.recipe.changes)
        known = (
            [first]
            if first and plain and first.evaluation and first.evaluation.mode == mode
            else []
        )
        seeds = [(design.settings.seed + at) % SEEDS for at in range(len(known), REPEATS)]
        designs = [varied(design, {"seed": seed}) for seed in seeds]
        runs = [Run(run_name(each), each, each.settings) for each in designs]
        title = f"Repeating with {REPEATS} seeds"
        self._carry_out(
            REPEATING, title, lambda: runs, lambda new: tell(_spread([*known, *new])), failed
        )

    def _carry_out(
        self,
        key: str,
        title: str,
        make_runs: Callable[[], Sequence[Run]],
        done: Callable[[list[Run]], object],
        failed: Callable[[str], object],
    ) -> None:
        finished = self._finished[key] = queue.SimpleQueue()

        def work(progress: Progress) -> list[Run]:
            runs = make_runs()
            return carry_out_all(runs, progress, finished.put, history=True, warm_up=self._warm_up)

        def end(runs: list[Run] | None = None, reason: str = "") -> None:
            self._collect(self._finished.pop(key))
            self.changed.emit()
            if runs:
                done(runs)
            elif reason:
                failed(reason)

        self._tasks.start(key, title, work, end, lambda reason: end(None, reason))
        self._timer.start()
        self.changed.emit()

    def _collect_live(self) -> None:
        """The runs of a task that was dropped belong to a project that has been closed."""
        live = [finished for key, finished in self._finished.items() if self._tasks.running(key)]
        for finished in live:
            self._collect(finished)
        if not live:
            self._finished.clear()
            self._timer.stop()
            self.changed.emit()

    def _collect(self, finished: queue.SimpleQueue[Run]) -> None:
        if runs := [finished.get() for _ in range(finished.qsize())]:
            self._document.add_run(*runs)


def _spread(runs: Sequence[Run]) -> str:
    evaluations = [run.evaluation for run in runs if run.evaluation]
    values, last = [each.score.value for each in evaluations], evaluations[-1]
    figures = map(last.score.text, (fmean(values), stdev(values), min(values), max(values)))
    words = "“{}” with {} seeds, {}: mean {}, standard deviation {}, from {} to {}."
    return words.format(runs[-1].name, len(runs), last.rows, *figures)

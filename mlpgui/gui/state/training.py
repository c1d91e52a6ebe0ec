"""Start, Pause, Step, Stop and Reset: puts executions on threads, and their news in the document."""

import contextlib
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from mlpgui.cores import current_core
from mlpgui.errors import Cancelled, UserError
from mlpgui.evaluation.evaluate import Evaluation
from mlpgui.experiment.execution import Execution, State
from mlpgui.experiment.naming import with_name
from mlpgui.experiment.run import Project, Run
from mlpgui.gui.state.document import Document
from mlpgui.gui.state.tasks import Worker, after_painting
from mlpgui.training.runner import Runner
from mlpgui.training.series import Series
from mlpgui.training.snapshot import Snapshot
from mlpgui.training.warm_up import WarmUp

POLL_MILLISECONDS, KEEN_POLL_MILLISECONDS = 30, 3
"""A frame that starts right after a snapshot is over before training next needs the interpreter.
But when a run has every core, even a look at it holds it up."""
SHORTEST_FRAME, LONGEST_FRAME = 0.024, 0.1
"""Seconds between frames, with news and without."""
DEFAULT_PACE = 4.0


class Training(QObject):
    """Only the run on screen trains. Others may still be tested, or be winding down."""

    state_changed = Signal()
    ended = Signal(object)
    """With the run, once its training is over. Its score comes later."""

    def __init__(
        self, document: Document, warm_up: WarmUp, report: Callable[[Exception], None]
    ) -> None:
        super().__init__(document)
        self._document, self._warm_up, self._report = document, warm_up, report
        self.pace = DEFAULT_PACE
        self._executions: dict[int, Execution] = {}
        self._workers: dict[Execution, Worker] = {}
        self._unannounced: set[Execution] = set()
        self._tested: set[int] = set()
        """Runs that were tested without training, so that a failure is not tried for ever."""
        self._active: Execution | None = None
        self._since: tuple[float, float] | None = None
        self._news: list[tuple[State, Snapshot | None, bool]] = []
        self._last_frame = 0.0
        self._timer = QTimer(self, interval=POLL_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._poll)
        document.changed.connect(self._follow_design)

    @property
    def execution(self) -> Execution | None:
        """Whatever is under way for the run on screen."""
        run = self._document.run
        return self._executions.get(run.id) if run else None

    @property
    def active(self) -> bool:
        """Training or paused."""
        return self._active is not None

    @property
    def running(self) -> bool:
        return self._active is not None and not self._active.runner.paused

    @property
    def testing(self) -> bool:
        """Whether the run on screen has ended, and its score is on the way."""
        return not self.active and self.execution is not None and not self._document.evaluation

    @property
    def busy(self) -> bool:
        """Whether any run is at work, which a paused one is not."""
        return self.running or any(each is not self._active for each in self._workers)

    @property
    def can_continue(self) -> bool:
        """Whether Start would add to the run on screen, because nothing has changed since."""
        run, design = self._document.run, self._document.design
        return (
            run is not None
            and run.snapshot is not None
            and bool(run.snapshot.memory)
            and run.snapshot.state.ending != "diverged"
            and (run.design.settings, run.design.test_plan) == (design.settings, design.test_plan)
        )

    @property
    def fold_curve(self) -> Series | None:
        """The losses of the folds of the run on screen, or so far of the first."""
        evaluation, execution = self._document.evaluation, self.execution
        return (evaluation.curve if evaluation else None) or (
            execution.curve if execution else None
        )

    def start_or_pause(self) -> None:
        """Raises `UserError` with the reason if the design cannot train."""
        if self._active is None:
            self._launch()
        elif self._active.runner.paused:
            self._document.rewind(None)
            self._active.runner.resume()
        else:
            self._active.runner.pause()
        self._changed_speed()

    def start_new(self, evaluation: Evaluation | None = None, name: str = "") -> Run:
        """A new run whatever is on screen. A given `evaluation` stands in for its folds."""
        self._leave()
        run = self._launch(fresh=True, name=name, given=evaluation).run
        self._changed_speed()
        return run

    def step(self) -> None:
        execution = self._active or self._launch(paused=True)
        self._document.rewind(None)
        execution.runner.step()
        self._changed_speed()

    def stop(self) -> None:
        for execution in [self._active] if self._active else self._executions.values():
            execution.stop()

    def reset(self) -> None:
        design = self._document.design
        kept = design.settings.init == "keep" or design.data is None
        self._document.edit("Reset", start_model=design.start_model if kept else None)

    def delete(self, runs: Iterable[Run]) -> list[Run]:
        """Returns them as they stood, to be brought back."""
        stood = [self.checkpoint(run) for run in runs]
        for run in stood:
            self._abandon(run.id)
            self._document.update_run(run.id, snapshot=run.snapshot)
        self._document.remove_runs(stood)
        return stood

    def set_pace(self, seconds: float) -> None:
        self.pace = seconds
        if self._active:
            self._active.runner.set_pace(seconds)
        self._changed_speed()

    def seconds_left(self) -> float | None:
        snapshot = self._document.snapshot
        if not (self._active and self.running and snapshot):
            return None
        if self._active.runner.has_time_to_spare and self.pace:
            return self._active.runner.paced_seconds_left
        now, done = time.monotonic(), snapshot.state.epoch + snapshot.within_epoch
        then, done_then = self._since = self._since or (now, done)
        if now - then < 0.5 or done <= done_then:
            return None
        return (snapshot.state.last_epoch - done) * (now - then) / (done - done_then)

    def checkpoint(self, run: Run) -> Run:
        """The run as stopping it now would leave it."""
        if (execution := self._executions.get(run.id)) is None:
            return run
        return replace(
            execution.checkpoint(), name=run.name, renamed=run.renamed, overlaid=run.overlaid
        )

    def project(self) -> Project:
        """The work as it stands, with every run resumable."""
        document = self._document
        runs = tuple(map(self.checkpoint, document.runs))
        return Project(document.design, runs, next(filter(document.is_shown, runs), None))

    def score_what_lacks_a_score(self) -> None:
        """Such as a run that was saved, or deleted, before it had been tested."""
        for run in self._document.runs:
            known = run.id in self._executions or run.id in self._tested
            if run.snapshot and not run.evaluation and not known:
                self._tested.add(run.id)
                with contextlib.suppress(UserError):
                    self._start(Execution(run, history=True, warm_up=self._warm_up), train=False)

    def abandon_all(self) -> None:
        for run_id in list(self._executions):
            self._abandon(run_id)

    def close(self) -> None:
        self._timer.stop()
        self.abandon_all()
        for worker in self._workers.values():
            worker.join()
        self._workers.clear()

    def _launch(
        self,
        *,
        paused: bool = False,
        fresh: bool = False,
        name: str = "",
        given: Evaluation | None = None,
    ) -> Execution:
        document = self._document
        document.refuse_typing_errors()
        if document.run and self.execution and not fresh:
            document.update_run(document.run.id, snapshot=self.checkpoint(document.run).snapshot)
        design = document.design
        continued = document.run if self.can_continue and not fresh else None
        run = continued or with_name(Run.of(design, name, document.model))
        runner = Runner(self.pace, paused=paused)
        execution = Execution(run, given=given, history=True, runner=runner, warm_up=self._warm_up)
        self._abandon(run.id)
        self._active = execution
        self._unannounced.add(execution)
        self._start(execution, train=True)
        if continued:
            document.rewind(None)
            document.update_run(run.id, evaluation=None)
        else:
            document.show_run(run)
        return execution

    def _start(self, execution: Execution, *, train: bool) -> None:
        self._executions[execution.run.id] = execution
        worker = Worker("training", partial(execution.carry_out, train=train))
        self._workers[execution] = worker
        after_painting(self, worker.released.set)
        self._timer.start(POLL_MILLISECONDS)

    def _abandon(self, run_id: int) -> None:
        self._tested.discard(run_id)
        if execution := self._executions.pop(run_id, None):
            execution.abandon()
            self._unannounced.discard(execution)
            if execution is self._active:
                self._active = None

    def _changed_speed(self) -> None:
        self._since = None
        self.state_changed.emit()

    def _leave(self) -> None:
        """Stop the run without waiting for it. `_poll` collects its last weights and its score."""
        if self._active and self._active.is_training:
            self._active.stop()
        self._active = None

    def _follow_design(self) -> None:
        if self._active is not self.execution:
            self._leave()
        elif self._active:
            # The settings panel explains a value that cannot train.
            with contextlib.suppress(UserError):
                self._active.steer(self._document.design.settings)
            self._document.update_run(self._active.run.id, design=self._active.design)
            self._since = None
        self.score_what_lacks_a_score()
        self.state_changed.emit()

    def _poll(self) -> None:
        if self._active:
            self._active.runner.watch_from(current_core())
        news = [(e.state, e.snapshot, w.thread.is_alive()) for e, w in self._workers.items()]
        now = time.perf_counter()
        if now - self._last_frame < (LONGEST_FRAME if news == self._news else SHORTEST_FRAME):
            return
        self._news, self._last_frame = news, now
        for execution, worker in list(self._workers.items()):
            if over := not worker.thread.is_alive():
                del self._workers[execution]
            if self._executions.get(execution.run.id) is execution:
                self._take_news(execution, worker.error, over=over)
        runner = self._active.runner if self._active else None
        keen = runner and not (runner.paused or runner.needs_every_core)
        interval = KEEN_POLL_MILLISECONDS if keen else POLL_MILLISECONDS
        if not self._workers:
            self._timer.stop()
        elif interval != self._timer.interval():
            self._timer.setInterval(interval)
        self.state_changed.emit()

    def _take_news(self, execution: Execution, error: Exception | None, *, over: bool) -> None:
        document, trained, run = self._document, not execution.is_training, execution.run
        if trained and execution is self._active:
            self._active = None
        if over:
            del self._executions[run.id]
        document.update_run(
            run.id, design=run.design, snapshot=run.snapshot, evaluation=run.evaluation
        )
        if trained and execution in self._unannounced:
            self._unannounced.remove(execution)
            if run.snapshot:
                self.ended.emit(run)
        if not over:
            return
        if error and not isinstance(error, Cancelled):
            self._report(error)
        if run.snapshot is None:
            left = not document.is_shown(run)
            document.remove_runs([run])
            if left:
                document.keep_as_draft(replace(run.design, start_model=run.start))
        self.score_what_lacks_a_score()

"""The one trainer: it drives an engine in short slices and keeps the run's history."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

from mlpgui.data.splits import Split
from mlpgui.data.table import Floats, Integers, listing
from mlpgui.errors import Progress, UserError, unwatched
from mlpgui.network.model import Model
from mlpgui.pacing import part
from mlpgui.training import weka
from mlpgui.training.engines.base import DampedEngine
from mlpgui.training.engines.choice import start_engine, step_rule
from mlpgui.training.notes import scaling_kept
from mlpgui.training.pilot import run_pilot
from mlpgui.training.preparation import labelled, make_examples, training_rows, untrained_model
from mlpgui.training.recipe import Change, Recipe, steered
from mlpgui.training.series import Recorder, Series
from mlpgui.training.settings.resolving import has_pilot, resolve
from mlpgui.training.snapshot import Snapshot
from mlpgui.training.state import TrainingState

SLICE_SECONDS = 0.03
"""Between two slices, training may have to wait until the window has drawn a frame."""
FIRST_SLICE_WORK = 2_000_000
YOUNG_SLICE_EPOCHS, MOST_SLICE_EPOCHS = 2048, 1 << 15
MOST_LOSSES = 16384
MOST_FRAMES, FRAME_BYTES, FEWEST_FRAMES = 256, 32 << 20, 2
MEASURED_ROWS = 2000


class Trainer:
    """Trains on `rows` (all by default), afresh, from a `start` model, or on from a snapshot.

    Without validation rows of its own, it reports the loss on `watched` and never acts on it.
    `interrupted` lets an engine break off a step that is too long for a slice.
    """

    _good: tuple[Floats, Floats]
    _epoch_start: Floats
    _best: Floats | None
    _latest: Floats | None

    def __init__(
        self,
        recipe: Recipe,
        rows: Integers | None = None,
        *,
        start: Model | None = None,
        resume: Snapshot | None = None,
        watched: Integers | None = None,
        cores: int = 1,
        rewindable: bool = False,
        progress: Progress = unwatched,
        interrupted: Callable[[], bool] = lambda: False,
    ) -> None:
        problem, network = recipe.problem, recipe.network
        settings = resolve(problem, network, recipe.settings)
        if resume:
            # What Auto chose then stands, whatever it would choose now.
            changed = {change.setting for change in resume.changes} - {"continue"}
            settings = replace(resume.settings, **{n: getattr(settings, n) for n in changed})
        split = training_rows(problem, settings, rows)
        self._validated = len(split.test) > 0
        if resume:
            self._model = replace(resume.model, weights=resume.frames.values[0])
            self._notes, self._findings = resume.notes, resume.findings
        else:
            fresh = untrained_model(problem, network, settings, split, part(progress, 0, 0.2))
            self._findings = ()
            if not start and has_pilot(problem, network, settings):
                found = run_pilot(problem, fresh, settings, split.train, part(progress, 0.2, 0.8))
                fresh, self._findings = replace(fresh, encoder=found.encoder), found.notes
                settings = resolve(problem, network, recipe.settings, found.regime)
            if start and start.classes != fresh.classes:
                raise UserError(
                    f"The kept weights tell {listing(start.classes)} apart, and this table has "
                    f"{listing(fresh.classes)}. Start from new weights."
                )
            self._model = replace(start, network=network, provenance=None) if start else fresh
            rescaled = start and start.trained and start.encoder != fresh.encoder
            self._notes = (scaling_kept(),) if rescaled else ()
        self._first_settings = self.settings = settings
        own_rows = len(split.train) + len(split.test)
        if watched is not None and not self._validated:
            split = Split(split.train, labelled(problem, watched))
        examples = make_examples(problem, self._model, settings, split, part(progress, 0.8, 1))
        self._examples = examples = replace(examples, watched=examples.rows - own_rows)
        rule = step_rule(settings, examples.training)
        self._engine = start_engine(self._model, examples, rule, settings, cores, interrupted)
        self._damped = self._engine if isinstance(self._engine, DampedEngine) else None
        self._rows = examples.rows
        self._fresh = self._engine.state() if settings.on_divergence == "restart" else {}
        self._budget = max(
            rule.batch if rule.batch <= 256 else 1, FIRST_SLICE_WORK // network.length
        )
        affordable = FRAME_BYTES // (8 * network.length) if rewindable else 0
        self._frame_capacity = min(MOST_FRAMES, max(FEWEST_FRAMES, affordable))
        self._stretch = settings.epochs or 1
        self._waiting = list(recipe.changes)
        self._changes: tuple[Change, ...] = ()
        self._seconds = 0.0
        self._begin(TrainingState(self._last_epoch(self._stretch)))
        if resume:
            self.restore(resume)
            self.carry_on()

    @property
    def finished(self) -> bool:
        return self.state.ending is not None

    @property
    def share(self) -> float:
        """How much of the run is done."""
        return min(1, (self.state.epoch + self._within_epoch) / self.state.last_epoch)

    @property
    def threads(self) -> int:
        return self._engine.threads

    @property
    def losses(self) -> Series:
        kept = self._losses.series
        return kept if self._latest is None else kept.ending_with(self.state.epoch, self._latest)

    def advance(self, most_epochs: int = MOST_SLICE_EPOCHS) -> None:
        """Train for about one slice of time. How a run is sliced never changes its result."""
        started = time.perf_counter()
        state, engine = self.state, self._engine
        self._apply_due_changes()
        if self.finished:
            return
        next_change = [c.epoch for c in self._waiting[:1] if c.setting != "continue"]
        horizon = max(1, min([state.last_epoch, *next_change]) - state.epoch)
        most_epochs = min(most_epochs, MOST_SLICE_EPOCHS, YOUNG_SLICE_EPOCHS + state.epoch // 8)
        count = min(most_epochs, horizon, self._budget // self._rows + 1)
        position = engine.position
        losses = engine.advance(
            state.rates(self.settings, count), self.settings.momentum, self._budget
        )
        rows_done = len(losses) * self._rows + engine.position - position
        speed = rows_done / max(time.perf_counter() - started, 1e-6)
        self._budget = max(1, min(4 * self._budget, int(speed * SLICE_SECONDS)))
        if len(losses):
            self._take_in(losses)
        self._apply_due_changes()
        self._seconds += time.perf_counter() - started

    def run(self, progress: Progress = unwatched, *, resumable: bool = False) -> Snapshot:
        """Train to the end."""
        try:
            while not self.finished:
                progress(self.share)
                self.advance()
            return self.snapshot(resumable=resumable)
        finally:
            self.close()

    def change(self, setting: str, value: float) -> None:
        """Change a live setting as soon as the current epoch is over."""
        self._waiting.append(Change(self.state.epoch + (self._engine.position > 0), setting, value))
        self._apply_due_changes()

    def stop(self) -> None:
        self.state.ending = self.state.ending or "stopped"

    def carry_on(self) -> None:
        """Take up a stopped run where it was, or give a finished one as many epochs again."""
        if self.state.ending == "stopped":
            self.state.ending = None
        elif self.finished:
            self.change("continue", self._stretch)

    def snapshot(self, *, resumable: bool = False, as_stopped: bool = False) -> Snapshot:
        """`as_stopped` gives what stopping now would, and lets the run go on."""
        state = replace(self.state, ending=self.state.ending or ("stopped" if as_stopped else None))
        weights, kept_epoch = self._engine.weights(), None
        if state.ending and self._best is not None:
            weights, kept_epoch = self._best, state.best_epoch
        elif state.ending == "diverged" or not np.isfinite(weights).all():
            weights, kept_epoch = self._last_good_weights()
        memory = {}
        if resumable:
            memory = self._engine.state() | {"good": np.array([*self._good, self._epoch_start])}
            memory |= {} if self._best is None else {"best": self._best}
        applied, waiting = self._changes, self._waiting
        if state.ending not in (None, "stopped"):
            # The run is over, so a rate or momentum that no epoch used is no part of it.
            tried = state.epoch + 1 if state.ending == "diverged" else state.epoch
            applied = tuple(c for c in applied if c.epoch < tried or c.setting == "epochs")
            waiting = []
        learnt = state.epoch + self._within_epoch if kept_epoch is None else kept_epoch
        return Snapshot(
            replace(self._model, weights=weights, trained=self._model.trained or learnt > 0),
            steered(self._first_settings, applied),
            state,
            self.losses,
            self._frames.series,
            (*applied, *waiting),
            self._seconds,
            self._within_epoch,
            kept_epoch,
            self._engine.description,
            tuple(dict.fromkeys((*self._notes, *self._engine.notes))),
            memory,
            self._findings,
        )

    def restore(self, snapshot: Snapshot) -> None:
        """Return to a resumable snapshot of this run."""
        memory = snapshot.memory
        self._engine.restore(memory)
        self.settings, self._seconds = snapshot.settings, snapshot.seconds
        self._begin(replace(snapshot.state), snapshot.losses, snapshot.frames)
        self._best = memory.get("best")
        before, after, self._epoch_start = memory["good"]
        self._good = before, after
        self._latest = snapshot.losses.values[-1] if len(snapshot.losses) else None
        self._changes = tuple(c for c in snapshot.changes if c.epoch <= self.state.epoch)
        self._waiting = [c for c in snapshot.changes if c.epoch > self.state.epoch]

    def close(self) -> None:
        self._engine.close()

    @property
    def _within_epoch(self) -> float:
        return self._engine.position / self._rows

    def _last_epoch(self, epochs: int) -> int:
        short = self._validated and self.settings.validation_rule == "weka"
        return weka.last_epoch(epochs) if short else epochs

    def _begin(
        self, state: TrainingState, losses: Series | None = None, frames: Series | None = None
    ) -> None:
        self.state = state
        self._best = self._latest = None
        self._epoch_start = self._model.weights
        self._good = self._epoch_start, self._epoch_start
        self._losses = Recorder(MOST_LOSSES, 2, losses)
        start = Series(np.zeros(1, np.int64), self._model.weights[None])
        self._frames = Recorder(self._frame_capacity, self._model.network.length, frames or start)

    def _apply_due_changes(self) -> None:
        state = self.state
        while self._waiting and not self._engine.position and state.ending != "diverged":
            change = self._waiting[0]
            if not self.finished and (change.setting == "continue" or change.epoch > state.epoch):
                return
            self._changes += (self._waiting.pop(0)._replace(epoch=state.epoch),)
            if change.setting == "continue":
                state.extend(int(change.value))
                continue
            self.settings = steered(self.settings, [change])
            if change.setting == "epochs" and state.ending in (None, "epochs"):
                state.last_epoch = state.cycle_start + self._last_epoch(int(change.value))
                state.ending = "epochs" if state.epoch >= state.last_epoch else None

    def _take_in(self, losses: Floats) -> None:
        state, engine = self.state, self._engine
        first = state.epoch + 1
        kept = state.follow(self.settings, losses, validated=self._validated)
        if kept:
            self._latest = losses[kept - 1]
            self._losses.record(first, state.epoch, lambda positions: losses[positions])
            self._frames.record(first, state.epoch, engine.weights_after)
            if state.best_epoch >= first:
                self._best = engine.weights_after(np.array([state.best_epoch - first]))[0]
            self._note_good_weights(losses[:kept, 0], first)
            engine.rewind(kept - 1)
            if self._damped:
                state.follow_damping(self._damped.damping())
        if self.finished and not np.isfinite(engine.weights()).all():
            state.ending = "diverged"
        if (
            state.ending == "diverged"
            and self._fresh
            and state.base_rate(self.settings) > weka.SLOWEST_RESTART
        ):
            engine.restore(self._fresh)
            self._begin(TrainingState(state.last_epoch, restarts=state.restarts + 1))

    def _note_good_weights(self, losses: Floats, first: int) -> None:
        """Keep the weights from before and after the epoch with the lowest loss."""

        @cache
        def after(position: int) -> Floats:
            if position < 0:
                return self._epoch_start
            weights: Floats = self._engine.weights_after(np.array([position]))[0]
            return weights

        state, lowest = self.state, int(losses.argmin())
        if state.good_loss is None or losses[lowest] < state.good_loss:
            state.good_epoch, state.good_loss = first + lowest, float(losses[lowest])
            self._good = after(lowest - 1), after(lowest)
        self._epoch_start = after(len(losses) - 1)

    def _last_good_weights(self) -> tuple[Floats, int]:
        """With their epoch. An epoch's loss predates its last step, so both its ends are measured."""
        examples, network = self._examples, self._model.network
        rows = slice(0, examples.training, 1 + examples.training // MEASURED_ROWS)
        wanted = examples.wanted[examples.wanted_rows[rows]]
        with np.errstate(all="ignore"):
            before, after = (
                np.square(network.activations(weights, examples.features[rows])[-1] - wanted).sum()
                for weights in self._good
            )
        if after <= before:
            return self._good[1], self.state.good_epoch
        return self._good[0], max(0, self.state.good_epoch - 1)

"""The one way to carry out a run: train on all the rows, test, and set a linear model beside it."""

import contextlib
import threading
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from mlpgui.cores import usable_cores
from mlpgui.data.coverage import Coverage, fit_coverage
from mlpgui.data.formulas.columns import sources
from mlpgui.errors import Cancelled, Progress, UserError, unwatched
from mlpgui.evaluation.evaluate import Evaluation, evaluate_model, evaluate_recipe, linear_score
from mlpgui.experiment.early_folds import EarlyFolds
from mlpgui.experiment.run import Run
from mlpgui.training.engines.choice import step_rule
from mlpgui.training.recipe import Change, steered
from mlpgui.training.runner import Runner
from mlpgui.training.series import Series
from mlpgui.training.settings import LIVE_SETTINGS, Settings
from mlpgui.training.settings.resolving import resolve
from mlpgui.training.snapshot import Snapshot
from mlpgui.training.trainer import Trainer
from mlpgui.training.warm_up import WarmUp

State = Literal["preparing", "training", "testing", "comparing", "done"]
CORES_TO_SPARE_ONE, SMALL_STEP_WORK = 6, 10_000_000
"""A watched run leaves a core to the window and its fold if it has so many, or if its weights ×
batch rows stay below this, where one more thread gains little."""


class Execution:
    """Trains a run, or on from its snapshot. Raises `UserError` if it cannot be trained or tested.

    One thread calls `carry_out`, and any other may read the attributes, steer and stop.
    `changes` steer it as a user would have. A `given` evaluation, a search's, stands in for the
    folds. `history` keeps earlier weights and the optimiser's state. With a
    `runner`, somebody is watching: snapshots are published, and the folds begin early.
    Neither of those, nor the number of `cores`, changes a weight or a score.
    """

    def __init__(
        self,
        run: Run,
        *,
        changes: Sequence[Change] = (),
        given: Evaluation | None = None,
        baseline: bool = True,
        history: bool = False,
        runner: Runner | None = None,
        warm_up: WarmUp | None = None,
        cores: int | None = None,
    ) -> None:
        run.design.recipe()
        self._plan = plan = run.design.resolved_plan()
        if plan.keep_tested and run.start and run.start.trained:
            raise UserError(
                "The weights that it would start from may have seen the test rows. Press Reset to "
                "start from new ones, or do not keep the tested network."
            )
        self._further_fits = 0 if plan.keep_tested else plan.fits
        self._run, self._recipe = run, replace(run.recipe, changes=tuple(changes))
        self._given, self._baseline, self._history = given, baseline, history
        self._watched, self._warm_up = runner is not None, warm_up
        self._cores = cores or usable_cores()
        self.runner = runner or Runner()
        self.state: State = "preparing"
        self.share = 0.0
        self.design, self.snapshot = run.design, run.snapshot
        self.evaluation: Evaluation | None = None
        self._folds: list[EarlyFolds] = []
        self._stopped_in: State | None = None
        self._abandoned = False
        self._coverage: Coverage | None = None
        self._pilot_seconds = 0.0
        self._steering = threading.Lock()

    @property
    def run(self) -> Run:
        return replace(
            self._run, design=self.design, snapshot=self.snapshot, evaluation=self.evaluation
        )

    @property
    def is_training(self) -> bool:
        return self.state in ("preparing", "training")

    @property
    def whole_share(self) -> float:
        """How much of all the work is done, counting each fit alike."""
        fits = self._further_fits
        done = {"preparing": 0, "training": self.share, "testing": 1 + fits * self.share}
        return done.get(self.state, 1 + fits) / (1 + fits)

    @property
    def curve(self) -> Series | None:
        """The folds' losses so far."""
        return next((folds.curve for folds in self._folds[::-1] if folds.curve), None)

    def carry_out(self, progress: Progress = unwatched, *, train: bool = True) -> Run:
        """Raises `Cancelled` if it is abandoned, or stopped before there are any weights."""

        def report(share: float) -> None:
            self.share = share
            # Training is stopped by the runner, which keeps the weights.
            stopped = self._stopped_in == self.state and self.state != "training"
            if self._abandoned or stopped:
                raise Cancelled
            progress(self.whole_share)

        try:
            self._enter("preparing" if train else "testing")
            if self._warm_up:
                self._warm_up.wait(self._recipe.settings.precision, report)
            if train:
                self._train(report)
            self._test(report)
            decided = self.run.decided(self.design.decision)
            self.snapshot, self.evaluation = decided.snapshot, decided.evaluation
            # A linear model would just copy an autoencoder's inputs.
            if self._baseline and not self._recipe.problem.is_autoencoder:
                self._compare(report)
        finally:
            self.runner.close()
            for folds in self._folds:
                folds.close()
            self._enter("done")
        return self.run

    def steer(self, settings: Settings) -> None:
        """Take up the live settings from the next epoch on. The others are left for another run."""
        with self._steering:
            earlier = self.design.settings
            wanted = replace(earlier, **{name: getattr(settings, name) for name in LIVE_SETTINGS})
            if not self.is_training or wanted == earlier or settings.preset != earlier.preset:
                return
            values = resolve(self._recipe.problem, self._recipe.network, wanted)
            for name in LIVE_SETTINGS:
                if getattr(wanted, name) != getattr(earlier, name):
                    self.runner.change(name, getattr(values, name))
            self.design = replace(self.design, settings=wanted)

    def stop(self) -> None:
        """End what is under way. The weights that there are by then still get a score."""
        self._stopped_in = self.state
        self.runner.stop()

    def abandon(self) -> None:
        self._abandoned = True
        self.runner.stop()

    def checkpoint(self) -> Run:
        """The run as it would be if it were stopped now, so that it can be saved and continued."""
        snapshot = self.runner.checkpoint() if self.state == "training" else None
        return replace(self.run, snapshot=self._completed(snapshot)) if snapshot else self.run

    def _enter(self, state: State) -> None:
        self.share, self.state = 0.0, state

    def _train(self, progress: Progress) -> None:
        problem = self._recipe.problem
        kept, started = self._plan.kept_split(problem), time.perf_counter()
        trainer = Trainer(
            self._recipe,
            kept.train if kept else None,
            watched=kept.test if kept else None,
            start=self._run.start,
            resume=self._run.snapshot,
            cores=self._training_cores(),
            rewindable=self._history,
            progress=progress,
            interrupted=self.runner.has_commands,
        )
        if self.design.has_pilot and not (self._run.start or self._run.snapshot):
            self._pilot_seconds = time.perf_counter() - started
        given = sources(problem.table, problem.inputs)
        self._coverage = fit_coverage(given, kept.train if kept else problem.labelled_rows)
        with contextlib.closing(trainer):
            self._enter("training")
            try:
                self.runner.drive(trainer, progress, self._publish if self._watched else None)
            finally:
                self._conclude(trainer.snapshot(resumable=self._history, as_stopped=True))

    def _training_cores(self) -> int:
        problem, network = self._recipe.problem, self._recipe.network
        rule = step_rule(
            resolve(problem, network, self._recipe.settings), len(problem.labelled_rows)
        )
        small = network.length * rule.batch < SMALL_STEP_WORK
        spares_one = self._watched and (small or self._cores >= CORES_TO_SPARE_ONE)
        return max(1, self._cores - 1) if spares_one else self._cores

    def _completed(self, snapshot: Snapshot) -> Snapshot:
        """With what a fold has no need of: the check for strange rows, and the pilot runs' time."""
        model = replace(snapshot.model, coverage=self._coverage)
        return replace(snapshot, model=model, seconds=self._pilot_seconds + snapshot.seconds)

    def _publish(self, snapshot: Snapshot) -> None:
        self.snapshot = self._completed(snapshot)
        if self._further_fits and (self._given is None or snapshot.changes):
            self._early_folds()

    def _conclude(self, snapshot: Snapshot) -> None:
        """The design is left with the settings that were used, and none that came too late."""
        with self._steering:
            asked, used = self.design.settings, steered(snapshot.settings, snapshot.changes)
            meant = resolve(self._recipe.problem, self._recipe.network, asked)
            touched = {change.setting for change in snapshot.changes} | {
                name
                for name in LIVE_SETTINGS
                if getattr(asked, name) != getattr(self._run.design.settings, name)
            }
            if amended := {
                name: getattr(used, name)
                for name in touched.intersection(LIVE_SETTINGS)
                if getattr(used, name) != getattr(meant, name)
            }:
                self.design = replace(self.design, settings=replace(asked, **amended))
            self.snapshot = self._completed(snapshot)
            self._enter("testing")
        self.runner.close()

    def _early_folds(self) -> EarlyFolds:
        """Those of the recipe as it has been steered so far."""
        recipe = self.run.recipe
        if not self._folds or self._folds[-1].recipe.changes != recipe.changes:
            for folds in self._folds:
                folds.cancel()
            self._folds.append(
                EarlyFolds(recipe, self._plan, self._a_core_is_free, self._cores_are_free)
            )
        return self._folds[-1]

    def _a_core_is_free(self) -> bool:
        return not self.runner.needs_every_core

    def _cores_are_free(self) -> bool:
        return not self.is_training or self.runner.has_time_to_spare

    def _test(self, progress: Progress) -> None:
        """Folds say nothing of a run that was cut short, so it is scored as it stands."""
        snapshot, recipe = self.snapshot, self.run.recipe
        assert snapshot is not None
        failure = None
        try:
            if snapshot.is_whole and self._given and not snapshot.changes:
                self.evaluation = self._given
            elif snapshot.is_whole and self._further_fits and self._watched:
                self.evaluation = self._early_folds().result(progress)
            elif snapshot.is_whole and self._further_fits:
                self.evaluation = evaluate_recipe(
                    recipe,
                    self._plan,
                    progress,
                    workers=self._cores,
                    show_curve=lambda _losses: None,
                )
        except Cancelled:
            if self._stopped_in != "testing":
                raise
        except UserError as error:
            failure = error
        for folds in self._folds:
            folds.cancel()
        self._stopped_in = None
        if self.evaluation is None:
            evaluation = evaluate_model(snapshot.model, recipe.problem, self._plan, progress)
            self.evaluation = replace(
                evaluation, curve=snapshot.losses if self._plan.keep_tested else None
            )
        if failure:
            raise failure

    def _compare(self, progress: Progress) -> None:
        assert self.evaluation is not None
        self._enter("comparing")
        if self._warm_up:
            self._warm_up.wait("single", progress)
        linear = linear_score(self._recipe.problem, self.evaluation.plan, progress)
        self.evaluation = replace(self.evaluation, linear=linear)

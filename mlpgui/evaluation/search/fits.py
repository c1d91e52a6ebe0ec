"""The search's single fits: how long one will take, and what it predicts for unseen rows."""

import math
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mlpgui.data.encoding.targets import fit_number_target
from mlpgui.data.problem import Problem
from mlpgui.data.splits import Split
from mlpgui.data.table import Integers, Table
from mlpgui.evaluation.folds import Fit, fit_fold
from mlpgui.evaluation.search.space import Configuration
from mlpgui.training.recipe import Recipe
from mlpgui.training.trainer import Trainer

PROBE_ROWS, PROBE_SECONDS = 2000, 0.03
UNIT_WORK, ROW_WORK, STEP_WORK = 25, 1000, 6
"""What a unit, a row and a weight's update cost, each as so many weights for one row."""
CELL_SECONDS, FEATURE_SECONDS, FIT_SECONDS = 4e-8, 1e-4, 2e-3
SMALLEST_BATCH = 32


class OutOfTime(Exception):
    """A fit was given up at its deadline."""


class Fitter:
    """`tick` is called often from every thread, and may raise to cancel the search."""

    def __init__(self, problem: Problem, probe: Configuration, tick: Callable[[], None]) -> None:
        self.problem, self._tick = problem, tick
        rows = problem.labelled_rows
        self.target_units = np.array(
            1.0 if problem.classes else fit_number_target(problem, rows, "standard").scales
        )
        self._work_seconds = self._time_work(probe, rows[:: math.ceil(len(rows) / PROBE_ROWS)])

    def seconds(self, configuration: Configuration, rows: int) -> float:
        """About how long one core takes to train on so many rows."""
        work = rows * (configuration.resolved.epochs or 1) * self._row_work(configuration, rows)
        encoding = configuration.network.sizes[0] * (rows * CELL_SECONDS + FEATURE_SECONDS)
        return work * self._work_seconds + encoding + FIT_SECONDS

    def affordable_rows(self, configuration: Configuration, rows: int, seconds: float) -> int:
        """As many of so many rows as can be learnt in that time."""
        while rows > PROBE_ROWS // 2 and self.seconds(configuration, rows) > seconds:
            rows = rows * 9 // 10
        return rows

    def test(
        self,
        configuration: Configuration,
        split: Split,
        deadline: float = math.inf,
        table: Table | None = None,
    ) -> Fit:
        """The test rows are those of `table`, if there is one."""

        def keep_time(_share: float) -> None:
            self._tick()
            if time.monotonic() > deadline:
                raise OutOfTime

        recipe = self._recipe(configuration, len(split.train))
        return fit_fold(recipe, split, keep_time, table=table)[1]

    def _recipe(self, configuration: Configuration, rows: int) -> Recipe:
        """A small sample of a large table gets smaller batches, so that it takes enough steps."""
        settings, share = configuration.settings, rows / len(self.problem.labelled_rows)
        batch = configuration.resolved.batch_size or 1
        if share < 0.5 and batch > SMALLEST_BATCH:
            batch = max(SMALLEST_BATCH, round(2 * share * batch))
        settings = replace(settings, batch_size=batch, epochs=configuration.resolved.epochs)
        return Recipe(self.problem, configuration.network, settings)

    def _row_work(self, configuration: Configuration, rows: int) -> float:
        network, settings = configuration.network, self._recipe(configuration, rows).settings
        batch = 1 if settings.updates == "online" else settings.batch_size or 1
        updates = 0.0 if settings.uses_whole_batch else STEP_WORK / batch
        return network.length * (1 + updates) + UNIT_WORK * sum(network.sizes) + ROW_WORK

    def _time_work(self, configuration: Configuration, rows: Integers) -> float:
        trainer = Trainer(
            self._recipe(configuration, len(rows)), rows, progress=lambda _: self._tick()
        )
        try:
            until = time.monotonic() + PROBE_SECONDS
            trainer.advance()
            while not trainer.finished and time.monotonic() < until:
                trainer.advance()
            reached = trainer.snapshot()
        finally:
            trainer.close()
        rows_done = max(1.0, (reached.state.epoch + reached.within_epoch) * len(rows))
        return reached.seconds / (rows_done * self._row_work(configuration, len(rows)))

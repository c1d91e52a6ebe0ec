"""A race between settings: all are tested on the same folds, and the poor ones are dropped."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal

import numpy as np

from mlpgui.cores import in_parallel
from mlpgui.data.splits import folds
from mlpgui.data.table import Floats, Integers
from mlpgui.evaluation.metrics import Score, guessed, score
from mlpgui.evaluation.predictions import Predictions, pooled
from mlpgui.evaluation.search_fits import Fitter, OutOfTime
from mlpgui.evaluation.search_space import Entry
from mlpgui.network.network import Network
from mlpgui.training.design import text_for
from mlpgui.training.settings import Settings

State = Literal["waiting", "racing", "tested", "dropped", "diverged", "untried"]

FOLDS, MOST_REPEATS = 5, 4
FIRST_TEST_ROWS, ENOUGH_TEST_ROWS = 500, 20_000
FIRST_ROUND_SHARE = 0.55
FEWEST_KEPT, SMALL_KEPT = 3, 2
DOUBT, DOUBT_ROWS = 0.5, 100
"""A challenger must win by this many standard errors, plus one on so many rows, or more on fewer."""
HANDICAP = 0.03
"""And by this share of the loss for each halving of the table, as a sample favours small networks."""
NEGLIGIBLE = 1e-3
"""Losses are shares of a blind guess's, and closer than this they count as equal."""


@dataclass(frozen=True)
class Candidate:
    """`error` is what candidates are chosen by: the RMSE as a share of a blind guess's.

    For classes it is the RMSE of the probabilities, which owes less to luck than the accuracy.
    Both it and `score` come from the rows that chose the winner, so they flatter the winner.
    `change` says in words what differs from the current settings, apart from the layers.
    """

    settings: Settings
    network: Network
    change: str
    state: State
    error: float | None = None
    score: Score | None = None
    fits: int = 0
    current: bool = False
    best: bool = False
    smallest: bool = False

    @property
    def layers(self) -> str:
        """The hidden-layers text, with `auto` and letters spelt out."""
        return text_for(self.network, self.settings)

    @property
    def verdict(self) -> str:
        marks = {
            "best": self.best,
            "smallest as good": self.smallest and not self.best,
            "current": self.current,
            self.state: self.state != "tested" and not (self.best or self.smallest),
        }
        return ", ".join(words for words, applies in marks.items() if applies)

    @property
    def rank(self) -> tuple[bool, bool, float]:
        """Sorts the winners first, and the rest by their errors."""
        return not self.best, not self.smallest, math.inf if self.error is None else self.error


@dataclass(eq=False)
class _Runner:
    entry: Entry
    predictions: dict[int, Predictions] = field(default_factory=dict)
    losses: dict[int, Floats] = field(default_factory=dict)
    diverged: bool = False
    racing: bool = True

    @property
    def size(self) -> int:
        return self.entry.network.weight_count


class Race:
    """The first entry is the yardstick, which runs every trial. No row but `rows` is looked at.

    With `listed`, the entries are the user's own: the yardstick is not favoured, and each gets
    a whole cross-validation before any is dropped.
    """

    def __init__(
        self, fitter: Fitter, entries: Sequence[Entry], rows: Integers, seed: int, *, listed: bool
    ) -> None:
        self._fitter, self._listed = fitter, listed
        self._runners = [_Runner(entry) for entry in entries]
        self._rows = np.sort(rows)
        count = min(FOLDS, len(rows))
        repeats = min(MOST_REPEATS, math.ceil(ENOUGH_TEST_ROWS / len(rows)))
        self._trials = [
            split
            for repeat in range(repeats)
            for split in folds(fitter.problem, count, seed + 1 + repeat, self._rows)
        ]
        self._first_trials = min(count, math.ceil(FIRST_TEST_ROWS * count / len(rows)))
        self._second_trials = count if listed else 0
        self._over = False
        self._lock = threading.Lock()

    def run(self, deadline: float, workers: int, changed: Callable[[], None]) -> None:
        now = time.monotonic()
        call_off = deadline if self._listed else now + FIRST_ROUND_SHARE * (deadline - now)
        trials = self._first_trials
        self._round(self._first_jobs(call_off, deadline, workers), deadline, workers, changed)
        while trials < len(self._trials) and time.monotonic() < deadline:
            if trials >= self._second_trials:
                self._drop()
            trials = min(len(self._trials), max(2 * trials, self._second_trials))
            jobs = [
                (runner, trial)
                for trial in range(trials)
                for runner in self._runners
                if runner.racing and runner.losses and trial not in runner.losses
            ]
            self._round(iter(jobs), deadline, workers, changed)
        self._over = True

    def winners(self) -> tuple[Entry, Entry]:
        """The best and the smallest that is as good. Before any result, the first that may win."""
        best = self._best()
        return best.entry, [*self._as_good(best), best][0].entry

    def candidates(self) -> tuple[Candidate, ...]:
        best, smallest = self.winners()
        described = []
        for runner in self._runners:
            entry, parts = runner.entry, [part for _, part in sorted(runner.predictions.items())]
            scored = bool(parts) and not runner.diverged
            described.append(
                Candidate(
                    entry.settings,
                    entry.network,
                    entry.change,
                    self._state(runner),
                    self._error(runner) if scored else None,
                    score(pooled(parts)) if scored else None,
                    len(parts),
                    entry.current,
                    entry is best and (scored or self._over),
                    entry is smallest and (scored or self._over),
                )
            )
        return tuple(described)

    def _state(self, runner: _Runner) -> State:
        if runner.diverged:
            return "diverged"
        if not runner.losses:
            return "untried" if self._over or not runner.racing else "waiting"
        return "dropped" if not runner.racing else "tested" if self._over else "racing"

    def _first_jobs(
        self, call_off: float, deadline: float, workers: int
    ) -> Iterator[tuple[_Runner, int]]:
        """Entries in their order, passing over those that are too slow for the time left."""
        for runner in self._runners:
            each = self._fitter.seconds(runner.entry, len(self._trials[0].train))
            needed = each * math.ceil(self._first_trials / workers)
            limit = deadline if runner is self._runners[0] or runner.entry.current else call_off
            if runner is self._runners[0] or time.monotonic() + needed <= limit:
                yield from ((runner, trial) for trial in range(self._first_trials))

    def _round(
        self,
        jobs: Iterator[tuple[_Runner, int]],
        deadline: float,
        workers: int,
        changed: Callable[[], None],
    ) -> None:
        def run_trial(job: tuple[_Runner, int]) -> None:
            runner, trial = job
            if runner.diverged:
                return
            try:
                result = self._fitter.test(runner.entry, self._trials[trial], deadline)
            except OutOfTime:
                return
            with self._lock:
                if result.diverged:
                    runner.diverged, runner.racing = True, False
                elif result.predictions.weights.any():
                    runner.losses[trial] = self._row_losses(result.predictions)
                    runner.predictions[trial] = result.predictions
                changed()

        in_parallel(run_trial, takewhile(lambda _: time.monotonic() < deadline, jobs), workers)

    def _row_losses(self, predictions: Predictions) -> Floats:
        """A row each of positions in `rows`, weights, squared errors and a blind guess's."""
        units = self._fitter.target_units
        own, blind = (
            np.square((answered.answers - predictions.wanted) / units).sum(axis=1)
            for answered in (predictions, guessed(predictions))
        )
        positions = np.searchsorted(self._rows, predictions.rows)
        return np.array([positions, predictions.weights, own, blind])

    def _loss(self, runner: _Runner, rival: _Runner | None = None) -> tuple[float, float]:
        """The mean loss and its standard error, less a rival's on the trials that both ran."""
        trials = sorted(runner.losses.keys() & (rival or runner).losses.keys())
        if not trials:
            return math.inf, 0.0
        positions, weights, losses, blind = np.hstack([runner.losses[t] for t in trials])
        weights = weights / weights.max()
        if rival:
            losses = losses - np.concatenate([rival.losses[t][2] for t in trials])
        mean = float(weights @ losses / weights.sum())
        # Repeats of a row are not fresh evidence, so they are added up before squaring.
        by_row = np.bincount(positions.astype(int), weights * (losses - mean))
        whole = float(weights @ blind) or float(weights.sum())
        return float(weights @ losses) / whole, math.sqrt(float(by_row @ by_row)) / whole

    def _levelled(self, runner: _Runner, doubt: float = 0.0) -> float:
        """The loss as if on all the yardstick's trials, so that easy folds flatter nobody."""
        yardstick = self._runners[0]
        if yardstick.diverged or not yardstick.losses.keys() & runner.losses.keys():
            return self._loss(runner)[0]
        excess, standard_error = self._loss(runner, yardstick)
        return self._loss(yardstick)[0] + excess + doubt * standard_error

    def _error(self, runner: _Runner) -> float:
        return math.sqrt(max(0.0, self._levelled(runner)))

    def _contenders(self) -> list[_Runner]:
        return [r for r in self._runners if r.entry.may_win and r.losses and not r.diverged]

    def _best(self) -> _Runner:
        rows, yardstick = len(self._rows), self._runners[0]
        doubt = DOUBT + math.sqrt(DOUBT_ROWS / rows)
        handicap = 1 + HANDICAP * math.log2(len(self._fitter.problem.labelled_rows) / rows)

        def cautious_loss(runner: _Runner) -> float:
            if self._listed or runner is yardstick:
                return self._levelled(runner)
            return handicap * self._levelled(runner, doubt)

        eligible = (runner for runner in self._runners if runner.entry.may_win)
        return min(
            (runner for runner in self._contenders() if runner.racing),
            key=cautious_loss,
            default=min(eligible, key=lambda runner: runner.diverged),
        )

    def _as_good(self, best: _Runner) -> list[_Runner]:
        """Smaller networks within one standard error of the best, smallest first."""
        margin = self._loss(best)[1] + NEGLIGIBLE
        smaller = (runner for runner in self._contenders() if runner.size < best.size)
        close = (runner for runner in smaller if self._loss(runner, best)[0] <= margin)
        return sorted(close, key=lambda runner: runner.size)

    def _drop(self) -> None:
        racing = sorted((r for r in self._contenders() if r.racing), key=self._levelled)
        best = self._best()
        kept = [
            self._runners[0],
            best,
            *racing[: max(FEWEST_KEPT, len(racing) // 3)],
            *self._as_good(best)[:SMALL_KEPT],
        ]
        for runner in self._runners:
            runner.racing = runner in kept and not runner.diverged

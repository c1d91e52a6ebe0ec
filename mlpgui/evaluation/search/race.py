"""A race between settings: all are tested on the same folds, and the poor ones are dropped."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Literal

import numpy as np

from mlpgui.cores import in_parallel
from mlpgui.data.splits import Splitter
from mlpgui.data.table import Floats, Integers
from mlpgui.evaluation.metrics import guessed
from mlpgui.evaluation.predictions import Predictions
from mlpgui.evaluation.search.fits import Fitter, OutOfTime
from mlpgui.evaluation.search.space import Configuration
from mlpgui.network.network import Network
from mlpgui.training.settings import Settings
from mlpgui.training.settings.resolving import text_for

State = Literal["waiting", "racing", "tested", "dropped", "diverged", "untried"]

FOLDS, MOST_REPEATS = 5, 4
FIRST_TEST_ROWS, ENOUGH_TEST_ROWS = 500, 20_000
FIRST_ROUND_SHARE = 0.45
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
    It comes from the rows that chose the winner, so it flatters the winner.
    `change` says in words what differs from the current settings, apart from the layers.
    """

    settings: Settings
    network: Network
    change: str
    state: State
    error: float | None = None
    fits: int = 0
    current: bool = False
    best: bool = False
    smallest: bool = False
    may_win: bool = True

    @property
    def layers(self) -> str:
        """The hidden-layers text, with `auto` and letters spelt out."""
        return text_for(self.network, self.settings)

    @property
    def rank(self) -> tuple[bool, bool, bool, float]:
        """Sorts the winners first, then those still in the race, each by their errors."""
        error = math.inf if self.error is None else self.error
        return not self.best, not self.smallest, self.is_out, error

    @property
    def is_out(self) -> bool:
        """Its error rests on fewer tests than the others', so the two cannot be compared."""
        return self.state in ("dropped", "diverged") and not (self.best or self.smallest)


@dataclass(eq=False)
class _Contender:
    configuration: Configuration
    losses: dict[int, Floats] = field(default_factory=dict)
    diverged: bool = False
    racing: bool = True

    @property
    def size(self) -> int:
        return self.configuration.network.weight_count


class Race:
    """The first entry is the yardstick, which runs every trial. No row but `rows` is looked at.

    With `listed`, the entries are the user's own: the yardstick is not favoured, and each gets
    a whole cross-validation before any is dropped.
    """

    def __init__(
        self,
        fitter: Fitter,
        configurations: Sequence[Configuration],
        rows: Integers,
        splitter: Splitter,
        *,
        listed: bool,
    ) -> None:
        self._fitter, self._listed = fitter, listed
        self._field = [_Contender(configuration) for configuration in configurations]
        self._rows = np.sort(rows)
        count = min(FOLDS, splitter.most_folds(rows))
        repeats = min(MOST_REPEATS, math.ceil(ENOUGH_TEST_ROWS / len(rows)))
        # A series has only one order to test in.
        repeats = 1 if splitter.by_time else repeats
        self._trials = [
            split
            for repeat in range(repeats)
            for split in replace(splitter, seed=splitter.seed + 1 + repeat).folds(count, self._rows)
        ]
        count = len(self._trials) // repeats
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
                (contender, trial)
                for trial in range(trials)
                for contender in self._field
                if contender.racing and contender.losses and trial not in contender.losses
            ]
            self._round(iter(jobs), deadline, workers, changed)
        self._over = True

    def winners(self) -> tuple[Configuration, Configuration]:
        """The best and the smallest that is as good. Before any result, the first that may win."""
        best = self._best()
        return best.configuration, [*self._as_good(best), best][0].configuration

    def candidates(self) -> tuple[Candidate, ...]:
        best, smallest = self.winners()
        described = []
        for contender in self._field:
            configuration, fits = contender.configuration, len(contender.losses)
            scored = fits > 0 and not contender.diverged
            described.append(
                Candidate(
                    configuration.settings,
                    configuration.network,
                    configuration.change,
                    self._state(contender),
                    self._error(contender) if scored else None,
                    fits,
                    configuration.current,
                    configuration is best and (scored or self._over),
                    configuration is smallest and (scored or self._over),
                    configuration.may_win,
                )
            )
        return tuple(described)

    def _state(self, contender: _Contender) -> State:
        if contender.diverged:
            return "diverged"
        if not contender.losses:
            return "untried" if self._over or not contender.racing else "waiting"
        return "dropped" if not contender.racing else "tested" if self._over else "racing"

    def _first_jobs(
        self, call_off: float, deadline: float, workers: int
    ) -> Iterator[tuple[_Contender, int]]:
        """Entries in their order, passing over those that are too slow for the time left."""
        for contender in self._field:
            each = self._fitter.seconds(contender.configuration, len(self._trials[0].train))
            needed = each * math.ceil(self._first_trials / workers)
            limit = (
                deadline
                if contender is self._field[0] or contender.configuration.current
                else call_off
            )
            if contender is self._field[0] or time.monotonic() + needed <= limit:
                yield from ((contender, trial) for trial in range(self._first_trials))

    def _round(
        self,
        jobs: Iterator[tuple[_Contender, int]],
        deadline: float,
        workers: int,
        changed: Callable[[], None],
    ) -> None:
        def run_trial(job: tuple[_Contender, int]) -> None:
            contender, trial = job
            if contender.diverged:
                return
            try:
                result = self._fitter.test(contender.configuration, self._trials[trial], deadline)
            except OutOfTime:
                return
            with self._lock:
                if result.diverged:
                    contender.diverged, contender.racing = True, False
                elif result.predictions.weights.any():
                    contender.losses[trial] = self._row_losses(result.predictions)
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

    def _loss(self, contender: _Contender, rival: _Contender | None = None) -> tuple[float, float]:
        """The mean loss and its standard error, less a rival's on the trials that both ran."""
        trials = sorted(contender.losses.keys() & (rival or contender).losses.keys())
        if not trials:
            return math.inf, 0.0
        positions, weights, losses, blind = np.hstack([contender.losses[t] for t in trials])
        weights = weights / weights.max()
        if rival:
            losses = losses - np.concatenate([rival.losses[t][2] for t in trials])
        mean = float(weights @ losses / weights.sum())
        # Repeats of a row are not fresh evidence, so they are added up before squaring.
        by_row = np.bincount(positions.astype(int), weights * (losses - mean))
        whole = float(weights @ blind) or float(weights.sum())
        return float(weights @ losses) / whole, math.sqrt(float(by_row @ by_row)) / whole

    def _levelled(self, contender: _Contender, doubt: float = 0.0) -> float:
        """The loss as if on all the yardstick's trials, so that easy folds flatter nobody."""
        yardstick = self._field[0]
        if yardstick.diverged or not yardstick.losses.keys() & contender.losses.keys():
            return self._loss(contender)[0]
        excess, standard_error = self._loss(contender, yardstick)
        return self._loss(yardstick)[0] + excess + doubt * standard_error

    def _error(self, contender: _Contender) -> float:
        return math.sqrt(max(0.0, self._levelled(contender)))

    def _contenders(self) -> list[_Contender]:
        return [r for r in self._field if r.configuration.may_win and r.losses and not r.diverged]

    def _best(self) -> _Contender:
        rows, yardstick = len(self._rows), self._field[0]
        doubt = DOUBT + math.sqrt(DOUBT_ROWS / rows)
        handicap = 1 + HANDICAP * math.log2(len(self._fitter.problem.labelled_rows) / rows)

        def cautious_loss(contender: _Contender) -> float:
            if self._listed or contender is yardstick:
                return self._levelled(contender)
            return handicap * self._levelled(contender, doubt)

        eligible = (contender for contender in self._field if contender.configuration.may_win)
        return min(
            (contender for contender in self._contenders() if contender.racing),
            key=cautious_loss,
            default=min(eligible, key=lambda contender: contender.diverged),
        )

    def _as_good(self, best: _Contender) -> list[_Contender]:
        """Smaller networks within one standard error of the best, smallest first."""
        margin = self._loss(best)[1] + NEGLIGIBLE
        smaller = (contender for contender in self._contenders() if contender.size < best.size)
        close = (contender for contender in smaller if self._loss(contender, best)[0] <= margin)
        return sorted(close, key=lambda contender: contender.size)

    def _drop(self) -> None:
        racing = sorted((r for r in self._contenders() if r.racing), key=self._levelled)
        best = self._best()
        kept = [
            self._field[0],
            best,
            *racing[: max(FEWEST_KEPT, len(racing) // 3)],
            *self._as_good(best)[:SMALL_KEPT],
        ]
        for contender in self._field:
            contender.racing = contender in kept and not contender.diverged

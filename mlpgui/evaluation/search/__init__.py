"""Finds a network within a time budget, and scores it on rows that had no say in the choice."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from mlpgui.cores import in_parallel, usable_cores
from mlpgui.data.problem import Problem
from mlpgui.data.splits import Split
from mlpgui.data.table import Integers
from mlpgui.errors import Progress, UserError, unwatched
from mlpgui.evaluation.evaluate import FOLD_BYTES, Evaluation, evaluation_of_fits
from mlpgui.evaluation.folds import Fit
from mlpgui.evaluation.notes import compared_on_sample, searched_each_fold, tested_on_sample
from mlpgui.evaluation.plans import AUTO_PERCENT, TestPlan
from mlpgui.evaluation.search.fits import Fitter
from mlpgui.evaluation.search.race import Candidate, Race
from mlpgui.evaluation.search.space import (
    Configuration,
    generated_configurations,
    listed_configurations,
)
from mlpgui.network.network import Network
from mlpgui.notes import Note
from mlpgui.training.preparation import labelled
from mlpgui.training.settings import Preset, Settings

__all__ = ["DEFAULT_SECONDS", "Candidate", "SearchResult", "own_candidates", "search"]

DEFAULT_SECONDS, MOST_SECONDS = 30, 86_400
SHOW_SECONDS = 0.2
NESTED_SHARE, NESTED_FITS = 0.45, 20
"""The folds' own searches get this share of the time, and each is worth that many fits or more."""
FINAL_SHARE = 0.25
FEWEST_FITS = 25
"""A race that cannot afford so many fits on all its rows takes a sample."""


@dataclass(frozen=True, eq=False)
class SearchResult:
    """`smallest` may be `best`. The evaluations are honest, unless the plan is `training`."""

    candidates: tuple[Candidate, ...]
    best: Candidate
    smallest: Candidate
    best_evaluation: Evaluation
    smallest_evaluation: Evaluation


def own_candidates(text: str) -> tuple[str, ...]:
    """The hidden-layers texts in a list such as `2,4 | 8 | a`."""
    return tuple(filter(None, (piece.strip() for piece in text.split("|"))))


def search(
    problem: Problem,
    settings: Settings,
    test_plan: TestPlan,
    seconds: float,
    own: Sequence[str] = (),
    progress: Progress = unwatched,
    show: Callable[[tuple[Candidate, ...]], None] = lambda candidates: None,
    wiring: Network | None = None,
) -> SearchResult:
    """With `own` layers, only they can win, and the current settings run beside them.

    `wiring` is the current network, if its links were edited by hand.
    Pass `test_plan` unresolved: left to itself, the search nests cross-validation only where the
    time allows. `progress` and `show` are called from several threads.
    """
    if not 0 < seconds <= MOST_SECONDS:
        raise UserError(
            f"The time for a search must be above 0 and up to {MOST_SECONDS:,} seconds."
        )
    if len(problem.labelled_rows) < 2:
        raise UserError("A search needs at least two rows with a target, to test on one.")
    test_plan.resolved(problem, settings.preset)
    configurations = (
        listed_configurations(problem, settings, own, wiring)
        if own
        else generated_configurations(problem, settings, wiring)
    )
    return _Search(problem, configurations, test_plan, seconds, bool(own), progress, show).run()


class _Search:
    def __init__(
        self,
        problem: Problem,
        configurations: list[Configuration],
        test_plan: TestPlan,
        seconds: float,
        listed: bool,
        progress: Progress,
        show: Callable[[tuple[Candidate, ...]], None],
    ) -> None:
        self._problem, self._seconds, self._listed = problem, seconds, listed
        self._progress, self._show = progress, show
        self._start: float | None = None
        self._fitter = Fitter(problem, configurations[0], self._tick)
        # Only now, because the first fit may have had to compile the engine.
        self._start = time.monotonic()
        self._deadline = self._start + seconds
        cells = len(problem.labelled_rows) * configurations[0].network.sizes[0]
        self._workers = max(1, min(usable_cores(), max(2, FOLD_BYTES // (4 * cells))))
        self._usual_seconds = self._full_seconds(configurations[0])
        slowest = max(2 * self._usual_seconds, FINAL_SHARE * seconds / 2)
        self._configurations = [
            configuration
            for configuration in configurations
            if listed or configuration.current or self._full_seconds(configuration) <= slowest
        ]
        self._test_plan = self._choose(test_plan, configurations[0].settings.preset)
        # Where the test has no folds of its own, the candidates' still follow the table.
        inner = (
            self._test_plan
            if self._test_plan.fits
            else TestPlan(seed=test_plan.seed, together=test_plan.together)
        )
        if not inner.fits:
            inner = inner.resolved(problem, configurations[0].settings.preset)
        self._splitter = inner.splitter(problem)
        self._notes: set[Note] = set()

    def run(self) -> SearchResult:
        problem, test_plan = self._problem, self._test_plan
        splits = [Split(labelled(problem, s.train), s.test) for s in test_plan.splits(problem)]
        if test_plan.fits > 1:
            seconds = (1 - NESTED_SHARE) * self._seconds
            race = self._race(problem.labelled_rows, seconds, self._workers, shown=True)
            tests = self._nested(splits)
        else:
            split, seconds = splits[0], self._seconds - self._reserve()
            race = self._race(split.train, seconds, self._workers, shown=True)
            tests = [self._test_winners(race, split, FINAL_SHARE * self._seconds, self._workers)]
        candidates = race.candidates()
        return SearchResult(
            candidates,
            next(candidate for candidate in candidates if candidate.best),
            next(candidate for candidate in candidates if candidate.smallest),
            *(self._evaluation(parts) for parts in zip(*tests, strict=True)),
        )

    def _tick(self) -> None:
        spent = 0.0 if self._start is None else time.monotonic() - self._start
        self._progress(min(1.0, spent / self._seconds))

    def _full_seconds(self, configuration: Configuration) -> float:
        return self._fitter.seconds(configuration, len(self._problem.labelled_rows))

    def _choose(self, test_plan: TestPlan, preset: Preset) -> TestPlan:
        resolved = test_plan.resolved(self._problem, preset)
        needed = resolved.fits * NESTED_FITS * self._usual_seconds / self._workers
        if test_plan.mode == "auto" and resolved.fits > 1 and needed > NESTED_SHARE * self._seconds:
            once = replace(resolved, percent=AUTO_PERCENT)
            return replace(once, folds=1) if once.mode == "time" else replace(once, mode="split")
        return resolved

    def _reserve(self) -> float:
        """The time to keep for testing the winners."""
        slowest = max(map(self._full_seconds, self._configurations))
        return min(FINAL_SHARE * self._seconds, 1.5 * slowest)

    def _race(self, rows: Integers, seconds: float, workers: int, *, shown: bool = False) -> Race:
        """A finished race."""
        deadline, due = time.monotonic() + seconds, 0.0
        if len(rows) < 2:
            raise UserError("A search needs at least two training rows. Use more for training.")
        sample = self._sample(self._configurations[0], rows, seconds * workers / FEWEST_FITS)
        if shown and len(sample) < len(rows):
            self._notes.add(compared_on_sample(len(sample)))
        race = Race(self._fitter, self._configurations, sample, self._splitter, listed=self._listed)

        def changed() -> None:
            nonlocal due
            if shown and (now := time.monotonic()) >= due:
                self._show(race.candidates())
                due = now + max(SHOW_SECONDS, 20 * (time.monotonic() - now))

        changed()
        race.run(deadline, workers, changed)
        due = 0.0
        changed()
        return race

    def _sample(self, configuration: Configuration, rows: Integers, seconds: float) -> Integers:
        count = self._fitter.affordable_rows(configuration, len(rows), seconds)
        return self._splitter.sample(rows, count)

    def _nested(self, splits: list[Split]) -> list[tuple[Fit, Fit]]:
        """Each fold holds a search of its own, which never sees the rows that then test it."""
        workers = min(self._workers, len(splits))

        def search_fold(fold: int) -> tuple[Fit, Fit]:
            turns_left = (len(splits) - 1 - fold) // workers + 1
            seconds = max(0.0, self._deadline - time.monotonic()) / turns_left
            final = min(seconds / 2, 3 * self._usual_seconds)
            race = self._race(splits[fold].train, seconds - final, self._workers // workers)
            return self._test_winners(race, splits[fold], max(final, seconds / 2), 1)

        self._notes.add(searched_each_fold())
        return in_parallel(search_fold, range(len(splits)), workers)

    def _test_winners(
        self, race: Race, split: Split, seconds: float, workers: int
    ) -> tuple[Fit, Fit]:
        def test(configuration: Configuration) -> Fit:
            rows = self._sample(configuration, split.train, seconds)
            if len(rows) < len(split.train):
                self._notes.add(tested_on_sample())
            return self._fitter.test(
                configuration, Split(rows, split.test), table=self._test_plan.test_table
            )

        tests = in_parallel(test, dict.fromkeys(race.winners()), workers)
        return tests[0], tests[-1]

    def _evaluation(self, fits: Sequence[Fit]) -> Evaluation:
        evaluation = evaluation_of_fits(fits, self._problem, self._test_plan)
        return replace(
            evaluation,
            searched=True,
            remarks=tuple(sorted(self._notes, key=lambda note: note.kind)),
        )

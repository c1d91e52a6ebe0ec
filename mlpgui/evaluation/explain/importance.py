"""Permutation importance: how much worse the answers get when one input column is shuffled."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mlpgui.cores import usable_cores
from mlpgui.data.roles.one_hot import target_columns
from mlpgui.data.table import Floats, Integers, Table
from mlpgui.errors import Progress, UserError, unwatched
from mlpgui.evaluation.folds import fit_fold
from mlpgui.evaluation.metrics import Score, score
from mlpgui.evaluation.plans import TestPlan
from mlpgui.evaluation.predictions import Predictions, predict_and_compare
from mlpgui.network.model import Model
from mlpgui.pacing import part, yielding
from mlpgui.training.recipe import Recipe

BUDGET = 3e10
"""Multiplications to spend in all. Beyond it there are fewer shuffles, then fewer rows."""
UNIT_COST = 100
FEWEST_ROWS, MOST_ROWS = 100, 5000
MOST_SHUFFLES = 20
FOLD_SECONDS = 3.0

HeldOut = tuple[Model, Integers]
"""A model, and rows that it has not seen."""


@dataclass(frozen=True)
class Importance:
    """`harm` is the mean rise in `Score.error`, and `spread` its deviation between shuffles."""

    name: str
    harm: float
    spread: float


@dataclass(frozen=True)
class Ranking:
    """The inputs, most important first. `score` is the unshuffled one on the same `rows`."""

    inputs: tuple[Importance, ...]
    score: Score
    rows: int
    shuffles: int
    fits: int = 1


def rank_inputs(
    model: Model,
    table: Table,
    rows: Integers | None = None,
    seed: int = 1,
    progress: Progress = unwatched,
) -> Ranking:
    """On a sample of those of `rows` (default all) that have a target and a weight."""
    fit = model, np.arange(table.rows) if rows is None else rows
    return _rank([fit], table, seed, progress)


def rank_on_folds(
    recipe: Recipe,
    test_plan: TestPlan,
    progress: Progress = unwatched,
    seconds: float = FOLD_SECONDS,
) -> Ranking:
    """Trains the plan's folds until `seconds` have passed, and ranks on their test rows."""
    fits: list[HeldOut] = []
    problem, started = recipe.problem, time.monotonic()
    for done, split in enumerate(test_plan.splits(problem)):
        report = part(progress, 0.8 * done / test_plan.fits, 0.8 * (done + 1) / test_plan.fits)
        model, fit = fit_fold(recipe, split, report, cores=usable_cores())
        fits.append((model, fit.predictions.rows))
        tested = sum(len(rows) for _, rows in fits)
        if tested >= MOST_ROWS or (tested > 1 and time.monotonic() - started > seconds):
            break
    return _rank(fits, problem.table, test_plan.seed, part(progress, 0.8, 1))


def _rank(fits: Sequence[HeldOut], table: Table, seed: int, progress: Progress) -> Ranking:
    """Each row is answered by its own fit's model, and values are shuffled among all the rows."""
    progress = yielding(progress)
    generator = np.random.default_rng(seed)
    first = fits[0][0]
    rows = _scorable(first, table, np.concatenate([tested for _, tested in fits]))
    inputs = first.encoder.inputs
    row_cost = first.network.length + UNIT_COST * sum(first.network.sizes)
    affordable = int(BUDGET / (row_cost * len(inputs)))
    count = min(len(rows), MOST_ROWS, max(FEWEST_ROWS, affordable))
    shuffles = min(MOST_SHUFFLES, max(1, affordable // count))
    rows = np.sort(generator.choice(rows, count, replace=False))
    table = table.take(rows)

    folds = [_Fold(model, table, np.flatnonzero(np.isin(rows, own))) for model, own in fits]
    plain = predict_and_compare(first, table, progress=lambda _: progress(0))
    places = np.argsort(np.concatenate([fold.rows for fold in folds]))

    def together(parts: Sequence[Floats]) -> Predictions:
        return replace(plain, answers=np.concatenate(parts)[places])

    baseline = score(together([fold.model.answers(fold.features) for fold in folds]))
    orders = [generator.permutation(count) for _ in range(shuffles)]
    found = []
    for number, source in enumerate(inputs):
        harms: list[float] = []
        for parts in zip(*(fold.shuffled(number, orders) for fold in folds), strict=True):
            progress((number + len(harms) / shuffles) / len(inputs))
            harms.append(score(together(parts)).error - baseline.error)
        found.append(Importance(source.name, float(np.mean(harms)), float(np.std(harms))))
    ranked = tuple(sorted(found, key=lambda one: -one.harm))
    return Ranking(ranked, baseline, count, shuffles, len(fits))


class _Fold:
    """The rows of a table that one model answers."""

    def __init__(self, model: Model, table: Table, rows: Integers) -> None:
        self.model, self.rows = model, rows
        self._cells = model.encoder.cells(table)
        self._own = [cells[rows] for cells in self._cells]
        self.features = model.encoder.encode(self._own)

    def shuffled(self, number: int, orders: Sequence[Integers]) -> Iterator[Floats]:
        """The answers with one input's values in each of these orders."""
        encoder, cells = self.model.encoder, [*self._own]
        for order in orders:
            cells[number] = self._cells[number][order[self.rows]]
            encoder.recode(self.features, number, cells)
            yield self.model.answers(self.features)
        encoder.recode(self.features, number, self._own)


def _scorable(model: Model, table: Table, rows: Integers) -> Integers:
    usable = ~np.any(
        [column.missing for column in target_columns(table, model.target.names, model.classes)],
        axis=0,
    )
    if table.weights is not None:
        usable &= table.weights > 0
    kept: Integers = rows[usable[rows]]
    if len(kept) < 2:
        raise UserError("Ranking the inputs takes at least two rows that have a target.")
    return kept

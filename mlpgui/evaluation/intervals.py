"""Fits prediction intervals to held-out errors, by normalised conformal prediction.

Boosted trees learn where the errors are larger. Each error is then divided by the size that trees
which never saw it expected, so the quantiles of those ratios hold for new rows too.
"""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from mlpgui.data.encoding.targets import NumberTarget
from mlpgui.data.table import Flags, Floats, Integers, Table
from mlpgui.evaluation.evaluate import Evaluation
from mlpgui.evaluation.predictions import Predictions, random_folds
from mlpgui.network.intervals import Intervals, Spread
from mlpgui.network.model import Model

FEWEST_ROWS, MOST_ROWS, MOST_CELLS = 4, 5000, 2_000_000
SKEW_ROWS = 100
"""Fewer errors cannot tell the two tails apart, and each then counts for both."""
QUANTILES = 81
FOLDS, BINS, MOST_UNITS, MOST_VARYING_TARGETS = 5, 128, 8, 8
MOST_TREES, PATIENCE, RATE, FEWEST_IN_LEAF = 40, 4, 0.35, 15
STRETCHES, TAIL = np.linspace(1, 1.6, 31), 0.85
LARGEST_RATIO = 8.0
"""One wild error must not widen all its neighbours' intervals."""

Trees = tuple[Integers, Floats, Floats]
"""The units, edges and steps of a `Spread`."""

_FITTED: WeakKeyDictionary[Predictions, Intervals | None] = WeakKeyDictionary()


def intervals_of(model: Model, table: Table, evaluation: Evaluation) -> Intervals | None:
    """None without held-out errors of a number. `table` is the training table. It is remembered."""
    if model.classes or evaluation.mode == "training":
        return None
    predictions = evaluation.predictions
    if predictions not in _FITTED:
        _FITTED[predictions] = fit_intervals(
            model, evaluation.plan.test_table or table, predictions
        )
    return _FITTED[predictions]


def fit_intervals(model: Model, table: Table, tested: Predictions) -> Intervals | None:
    assert isinstance(model.target, NumberTarget)
    with np.errstate(all="ignore"):
        answers = model.target.wanted(tested.answers)
        errors = model.target.wanted(tested.truth) - answers
    usable = np.flatnonzero((tested.weights > 0) & (np.abs(errors) < 1e150).all(axis=1))
    if len(usable) < FEWEST_ROWS:
        return None
    random = np.random.default_rng(0)
    most = min(MOST_ROWS, max(2 * SKEW_ROWS, MOST_CELLS // model.network.sizes[0]))
    usable = random.permutation(usable)[:most]
    features = model.encoder.encode(model.encoder.cells(table), tested.rows[usable])
    blocks = usable if tested.blocks is None else tested.blocks[usable]
    folds = random_folds(blocks, FOLDS, random)
    spreads = (
        _spread(
            np.column_stack([features, answers[usable, target]]),
            errors[usable, target],
            folds if errors.shape[1] <= MOST_VARYING_TARGETS else np.zeros_like(folds),
        )
        for target in range(errors.shape[1])
    )
    return Intervals(tuple(spreads), len(usable))


def _spread(values: Floats, errors: Floats, folds: Integers) -> Spread:
    sizes = np.abs(errors) / (np.abs(errors).mean() or 1.0)
    trees: Trees = np.empty((0, 2), np.int64), np.empty((0, 2)), np.empty((0, 4))
    if len(errors) >= 4 * FEWEST_IN_LEAF and folds.max() == FOLDS - 1 and sizes.any():
        trees, expected = _trees(values, sizes, folds)
        errors = errors / np.exp(expected)
    if len(errors) < SKEW_ROWS:
        errors, places = np.concatenate([errors, -errors]), 2 * len(errors) + 2
        # The mirror images leave the middle place empty.
        ranks = np.delete(np.arange(1, places), places // 2 - 1)
    else:
        places, ranks = len(errors) + 1, np.arange(1, len(errors) + 1)
    # Closer together in the tails, where intervals end.
    odds = np.geomspace(1 / len(errors), len(errors), QUANTILES)
    kept = np.unique(np.rint(odds / (1 + odds) * (len(errors) + 1)).astype(np.int64) - 1)
    return Spread(*trees, ranks[kept] / places, np.sort(errors)[kept])


def _trees(values: Floats, sizes: Floats, folds: Integers) -> tuple[Trees, Floats]:
    """As many as help on the folds, with each row's logarithm by the trees that did not see it."""
    cuts = np.quantile(values, np.arange(1, BINS) / BINS, axis=0, method="lower").T
    bins = np.array([np.searchsorted(*pair) for pair in zip(cuts, values.T, strict=True)])
    gains = _gains(bins, np.minimum(sizes, LARGEST_RATIO), np.zeros(len(sizes), np.int64))
    telling = np.argsort(-gains.max(axis=1), kind="stable")[:MOST_UNITS]
    bins, rows = bins[telling], np.arange(len(sizes))
    # One set of trees for each fold, and a last one that learns from every row.
    logarithms = np.zeros((FOLDS + 1, len(sizes)))
    trees: list[tuple[list[tuple[int, int]], Floats]] = []
    best, best_count, expected = _misfit(sizes, logarithms[0]), 0, np.zeros(len(sizes))
    while len(trees) < min(MOST_TREES, best_count + PATIENCE):
        for fold, own in enumerate(logarithms):
            ratios = np.minimum(sizes / np.exp(own), LARGEST_RATIO)
            questions, steps, leaves = _tree(bins, ratios, folds != fold)
            own += steps[leaves]
        trees.append((questions, steps))
        held_out = logarithms[folds, rows]
        if (misfit := _misfit(sizes, held_out)) < best:
            best, best_count, expected = misfit, len(trees), held_out
    # Boosting that stops early is too timid. Stretching all the steps alike makes up for that.
    stretch = min(STRETCHES, key=lambda factor: _tail_loss(sizes, factor * expected))
    asked = np.array([questions for questions, _ in trees[:best_count]], np.int64).reshape(-1, 2, 2)
    units = telling[asked[..., 0]]
    steps = np.reshape([steps for _, steps in trees[:best_count]], (-1, 4))
    return (units, cuts[units, asked[..., 1]], stretch * steps), stretch * expected


def _tree(
    bins: Integers, ratios: Floats, learnt: Flags
) -> tuple[list[tuple[int, int]], Floats, Integers]:
    """Its two questions as a unit and a bin, the step of each leaf, and every row's leaf."""
    leaves, questions = np.zeros(len(ratios), np.int64), []
    for _ in range(2):
        gains = _gains(bins[:, learnt], ratios[learnt], leaves[learnt])
        unit, cut = divmod(int(gains.argmax()), BINS - 1)
        questions.append((unit, cut))
        leaves = 2 * leaves + (bins[unit] > cut)
    totals, counts = (np.bincount(leaves[learnt], weights, 4) for weights in (ratios[learnt], None))
    return questions, RATE * np.log(_mean_ratio(totals, counts)), leaves


def _gains(bins: Integers, ratios: Floats, sides: Integers) -> Floats:
    """For each unit and cut, the log-likelihood of Laplace errors with a size for each leaf."""
    shape = (len(bins), 2, BINS)
    cells = (bins + BINS * (sides + 2 * np.arange(len(bins))[:, None])).ravel()
    totals, counts = (
        np.bincount(cells, weights, np.prod(shape)).reshape(shape).cumsum(axis=2)
        for weights in (np.tile(ratios, len(bins)), None)
    )
    gains = np.zeros((len(bins), BINS - 1))
    for total, count in (
        (totals[..., :-1], counts[..., :-1]),
        (totals[..., -1:] - totals[..., :-1], counts[..., -1:] - counts[..., :-1]),
    ):
        size = _mean_ratio(total, count)
        gains -= (total / size + count * np.log(size)).sum(axis=1)
    return gains


def _mean_ratio(totals: NDArray[Any], counts: NDArray[Any]) -> Floats:
    """Drawn towards 1, so that a leaf of a few rows says little."""
    return np.asarray((totals + FEWEST_IN_LEAF) / (counts + FEWEST_IN_LEAF))


def _tail_loss(sizes: Floats, logarithms: Floats) -> float:
    """The quantile loss, which is least where quiet and noisy rows pass a bound equally often."""
    excess = np.log(sizes + 1e-12) - logarithms
    excess -= np.quantile(excess, TAIL)
    return float(np.maximum(TAIL * excess, (TAIL - 1) * excess).mean())


def _misfit(sizes: Floats, logarithms: Floats) -> float:
    """Minus the Laplace log-likelihood, at the best common factor."""
    ratios = np.minimum(sizes / np.exp(logarithms), 4 * LARGEST_RATIO)
    return float(np.log(ratios.mean()) + logarithms.mean())

"""The figures that describe a set of predictions, defined as Weka defines them."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlpgui.data.table import Flags, Floats, Integers
from mlpgui.evaluation.predictions import Predictions

Z_95 = 1.959964


@dataclass(frozen=True)
class Errors:
    """Mean absolute and root mean squared error, and each in percent of the blind guess's."""

    mae: float
    rmse: float
    relative_mae: float
    relative_rmse: float


@dataclass(frozen=True)
class ClassFigures:
    """One class against the rest. A figure that is not defined is NaN."""

    total: float
    recall: float
    false_positive_rate: float
    precision: float
    f_measure: float
    mcc: float
    roc_area: float
    prc_area: float


@dataclass(frozen=True, eq=False)
class Curves:
    """A point for each distinct score, from the highest down."""

    false_positive_rate: Floats
    recall: Floats
    precision: Floats


@dataclass(frozen=True)
class Score:
    """The one figure that runs are compared by, with its 95% interval.

    It is the accuracy for classes, the RMSE for one number, and for several numbers the RMSE
    as a share of the blind guess's, so that their units do not matter.
    """

    kind: str
    value: float
    low: float
    high: float

    @property
    def error(self) -> float:
        """Lower is better, whatever the kind."""
        return 1 - self.value if self.kind == "accuracy" else self.value

    def text(self, value: float | None = None) -> str:
        value = self.value if value is None else value
        if self.kind == "rmse":
            return f"{value:,.0f}" if 1e4 <= value < 1e9 else f"{value:.4g}"
        return f"{value:.1%}" if self.kind == "accuracy" else f"{value:.3f}"


def score(predictions: Predictions) -> Score:
    shares = predictions.weights / predictions.weights.sum()
    if predictions.classes:
        hits = predictions.predicted == predictions.truth
        right = min(1.0, float(shares @ hits))
        rows = _independent_rows(hits, shares, predictions.blocks)
        # Wilson's interval stays honest at 100% and on few rows.
        prior = Z_95**2 / rows
        middle = (right + prior / 2) / (1 + prior)
        half = math.sqrt(prior * right * (1 - right) + prior**2 / 4) / (1 + prior)
        return Score("accuracy", right, max(0.0, middle - half), min(1.0, middle + half))
    misses = predictions.answers - predictions.truth
    several = misses.shape[1] > 1
    if several:
        blind = (guessed(predictions).answers - predictions.truth).T
        misses = misses / [_root_mean_square(column, shares) or 1.0 for column in blind]
    unit = _magnitude(misses)
    squares = np.square(misses / unit).mean(axis=1)
    mean = float(shares @ squares)
    rows = _independent_rows(squares, shares, predictions.blocks)
    half = Z_95 * math.sqrt(float(shares @ np.square(squares - mean)) / max(1.0, rows - 1))
    value, low, high = (
        unit * math.sqrt(max(0.0, x)) if x == x else x for x in (mean, mean - half, mean + half)
    )
    return Score("relative" if several else "rmse", value, low, high)


def _independent_rows(values: NDArray[Any], shares: Floats, blocks: Integers | None) -> float:
    """How many unrelated rows would pin down the mean of `values` as well as these do."""
    rows = 1 / float(shares @ shares)
    if blocks is None:
        return rows
    deviations = values - shares @ values
    sums, sizes = np.bincount(blocks, shares * deviations), np.bincount(blocks, shares)
    count = np.count_nonzero(sizes)
    if count < 2 or not sums @ sums > 0:
        return 1 / float(sizes @ sizes)
    by_block = float(sums @ sums) * count / (count - 1)
    # Few blocks show their own spread poorly. This is Student's t over z, by Fisher's expansion.
    doubt = 1 + 1.21 / (count - 1) + 1.44 / (count - 1) ** 2 + 1.3 / (count - 1) ** 3
    return min(rows, float(shares @ np.square(deviations)) / (by_block * doubt**2))


def guessed(predictions: Predictions) -> Predictions:
    """The same rows, answered without looking at the inputs."""
    return replace(predictions, answers=predictions.guesses[predictions.fits], thresholds=None)


def errors(predictions: Predictions, target: int | None = None) -> Errors:
    """Over one numeric target, or averaged over all columns of the answers."""
    shares = predictions.weights / predictions.weights.sum()
    columns = slice(None) if target is None else slice(target, target + 1)
    wanted = predictions.wanted[:, columns]
    own, blind = (p.answers[:, columns] - wanted for p in (predictions, guessed(predictions)))
    mae, blind_mae = (float(shares @ np.abs(misses).mean(axis=1)) for misses in (own, blind))
    rmse, blind_rmse = (_root_mean_square(misses, shares) for misses in (own, blind))
    return Errors(mae, rmse, 100 * _ratio(mae, blind_mae), 100 * _ratio(rmse, blind_rmse))


def correlation(predictions: Predictions, target: int = 0) -> float:
    shares = predictions.weights / predictions.weights.sum()
    pair = (predictions.answers[:, target], predictions.truth[:, target])
    if any(values.min() == values.max() for values in pair):
        return 0.0
    first, second = (values - shares @ values for values in pair)
    first, second = (
        values / (_root_mean_square(values, shares) or 1.0) for values in (first, second)
    )
    return float(shares @ (first * second))


def confusion(predictions: Predictions) -> Floats:
    """Summed row weights, with a row for each true class."""
    count = len(predictions.classes)
    cells = predictions.truth.astype(np.int64) * count + predictions.predicted
    return (
        np.bincount(cells, predictions.weights, count * count).reshape(count, count).astype(float)
    )


def kappa(matrix: Floats) -> float:
    shares = matrix / (matrix.sum() or 1.0)
    chance = float(shares.sum(axis=0) @ shares.sum(axis=1))
    return (float(shares.trace()) - chance) / (1 - chance) if chance < 1 else 1.0


def class_curves(predictions: Predictions, label: int) -> Curves:
    positive = predictions.truth == label
    true, false = running_totals(predictions, label, positive, ~positive)
    with np.errstate(invalid="ignore"):
        return Curves(false / false[-1], true / true[-1], np.nan_to_num(true / (true + false)))


def running_totals(predictions: Predictions, label: int, *sets: Flags) -> list[Floats]:
    """The weight of each set's rows down to each distinct probability of a class, highest first."""
    order = np.argsort(-predictions.answers[:, label])
    ends = np.append(np.flatnonzero(np.diff(predictions.answers[order, label])), len(order) - 1)
    return [np.cumsum(np.where(rows, predictions.weights, 0.0)[order])[ends] for rows in sets]


def class_figures(predictions: Predictions) -> list[ClassFigures]:
    matrix, whole = confusion(predictions), float(predictions.weights.sum())
    totals = matrix.sum(axis=1).tolist()
    said = np.bincount(predictions.predicted, predictions.weights, len(totals)).tolist()
    figures = []
    for label, (total, claimed) in enumerate(zip(totals, said, strict=True)):
        hits = float(matrix[label, label])
        recall, precision = _ratio(hits, total), _ratio(hits, claimed)
        actual, named = total / whole, claimed / whole
        spread = actual * named * (1 - actual) * (1 - named)
        curve = class_curves(predictions, label)
        roc_area = np.trapezoid(np.append(0, curve.recall), np.append(0, curve.false_positive_rate))
        figures.append(
            ClassFigures(
                total,
                recall,
                _ratio(claimed - hits, whole - total),
                precision,
                2 * precision * recall / (precision + recall or 1.0),
                _ratio(hits / whole - actual * named, math.sqrt(max(0.0, spread))),
                float(roc_area),
                float(curve.precision @ np.diff(curve.recall, prepend=0)),
            )
        )
    return figures


def weighted_average(figures: list[ClassFigures]) -> ClassFigures:
    rows = np.array([list(vars(f).values()) for f in figures if f.total > 0]).reshape(-1, 8)
    total = float(rows[:, 0].sum())
    return ClassFigures(
        total, *(_ratio(float(rows[:, 0] @ column), total) for column in rows.T[1:])
    )


def _ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom else math.nan


def _magnitude(values: Floats) -> float:
    """A divisor that keeps squares within the range of a float."""
    largest = float(np.abs(values).max())
    return largest if 0 < largest < math.inf else 1.0


def _root_mean_square(values: Floats, shares: Floats) -> float:
    unit = _magnitude(values)
    squares = np.square(values / unit).reshape(len(shares), -1).mean(axis=1)
    return unit * math.sqrt(float(shares @ squares))

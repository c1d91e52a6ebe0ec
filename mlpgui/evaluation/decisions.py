"""Where to draw the line between two classes, and how far the probabilities can be trusted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mlpgui.data.table import Flags, Floats, Integers, listing
from mlpgui.errors import UserError
from mlpgui.evaluation.metrics import running_totals
from mlpgui.evaluation.predictions import Predictions, random_folds

Rule = Literal["threshold", "recall", "costs"]

PARTS, CALIBRATION_BINS, FEWEST_IN_BIN = 5, 10, 15


@dataclass(frozen=True)
class Decision:
    """When to answer the `positive` class.

    By its `rule`, `value` is the least probability, the share of that class to find, or the cost
    of missing one. Only `costs` has a use for the cost of a `false_alarm`.
    """

    positive: str
    rule: Rule = "threshold"
    value: float = 0.5
    false_alarm: float = 1.0

    def check(self, classes: tuple[str, ...]) -> None:
        if len(classes) != 2:
            has = f"has {len(classes):,}" if classes else "is a number"
            raise UserError(f"A threshold is for two classes, and this target {has}.")
        if self.positive not in classes:
            raise UserError(f"“{self.positive}” is no class here. They are {listing(classes)}.")
        if self.rule == "costs":
            if not (0 < self.value < math.inf and 0 < self.false_alarm < math.inf):
                raise UserError("The costs of both mistakes must be numbers above 0.")
        elif not 0 <= self.value <= 1:
            raise UserError(f"The {self.rule} must be from 0 to 1, not {self.value:g}.")

    @property
    def numbers(self) -> str:
        """As its flag takes them."""
        given = (self.value, self.false_alarm) if self.rule == "costs" else (self.value,)
        return ":".join(f"{number:.12g}" for number in given)

    def applies_to(self, classes: tuple[str, ...]) -> bool:
        return len(classes) == 2 and self.positive in classes

    def of_second(self, threshold: float, classes: tuple[str, ...]) -> float:
        """From the positive class's threshold to the second class's, which a model keeps, or back."""
        return threshold if self.positive == classes[1] else 1 - threshold

    def words(self, threshold: float, classes: tuple[str, ...]) -> str:
        least = self.of_second(threshold, classes)
        answer = f"“{self.positive}” is answered from a probability of {least:.3g}"
        if self.rule == "threshold":
            return f"{answer}."
        aim = f"to find {100 * self.value:g}% of that class"
        if self.rule == "costs":
            aim = f"for costs of {self.value:g} to {self.false_alarm:g}"
        return f"{answer}, tuned {aim}. Each row was scored by a threshold tuned on other rows."


def tuned(decision: Decision, tested: Predictions) -> tuple[float, Floats]:
    """The second class's threshold from all the rows, and for each row one that never saw it."""
    classes = tested.classes
    if decision.rule == "threshold":
        threshold = decision.of_second(decision.value, classes)
        return threshold, np.full(len(tested.rows), threshold)
    label = classes.index(decision.positive)
    order = np.argsort(-np.nan_to_num(tested.answers[:, label]), kind="stable")
    chances, positive = np.nan_to_num(tested.answers[order, label]), tested.truth[order] == label

    def on(rows: Flags) -> float:
        kept = rows[order]
        least = _tune(decision, chances[kept], positive[kept], tested.weights[order][kept])
        return decision.of_second(least, classes)

    parts, thresholds = _parts(tested), np.empty(len(tested.rows))
    for part in np.unique(parts):
        thresholds[parts == part] = on(parts != part)
    return on(np.ones(len(parts), bool)), thresholds


def _parts(tested: Predictions) -> Integers:
    """The folds. The rows of a single test are divided, with related rows kept together."""
    if 1 < len(tested.guesses) <= 4 * PARTS:
        return tested.fits
    blocks = tested.rows if tested.blocks is None else tested.blocks
    return random_folds(blocks, PARTS, np.random.default_rng(0))


def sought_class(classes: Sequence[str], codes: Integers) -> str:
    """The one of two that people look for: a plainly rarer one, as `fraud` is, or else the second."""
    is_rare = 2 * np.count_nonzero(codes == 0) < np.count_nonzero(codes == 1)
    return classes[0 if is_rare else 1]


def _tune(decision: Decision, chances: Floats, positive: Flags, weights: Floats) -> float:
    """The rows come from the highest chance down."""
    costs = decision.rule == "costs"
    # What a network with true probabilities would need.
    ideal = decision.false_alarm / (decision.false_alarm + decision.value) if costs else 0.5
    if not weights[positive].any() or not weights[~positive].any():
        return ideal
    ends = np.append(np.flatnonzero(np.diff(chances)), len(chances) - 1)
    found, alarms = (
        np.append(0, np.cumsum(weights * side)[ends]) for side in (positive, ~positive)
    )
    thresholds = midway(chances[ends])
    if not costs:
        return float(thresholds[np.argmax(found >= decision.value * found[-1] * (1 - 1e-12))])
    totals = decision.value * (found[-1] - found) + decision.false_alarm * alarms
    return float(thresholds[np.lexsort((np.abs(thresholds - ideal), totals))[0]])


def midway(chances: Floats) -> Floats:
    """For distinct chances from the highest down, the thresholds that pass none, one, two and so on."""
    levels = np.concatenate([[1.0], chances, [0.0]])
    return np.asarray((levels[:-1] + levels[1:]) / 2)


def calibration(tested: Predictions, label: int) -> tuple[Floats, Floats]:
    """For bins of about equal size: the mean probability of a class, and its true share."""
    chances = np.nan_to_num(tested.answers[:, label])
    count = max(2, min(CALIBRATION_BINS, len(chances) // FEWEST_IN_BIN))
    bins = np.searchsorted(np.quantile(chances, np.arange(1, count) / count), chances)
    totals, said, true = (
        np.bincount(bins, tested.weights * values) for values in (1, chances, tested.truth == label)
    )
    filled = totals > 0
    return said[filled] / totals[filled], true[filled] / totals[filled]


def gains(tested: Predictions, label: int) -> tuple[Floats, Floats]:
    """Taking the likeliest rows first: the share of all rows taken, and of the class found."""
    totals = running_totals(tested, label, np.ones(len(tested.rows), bool), tested.truth == label)
    taken, found = (np.append(0, total) for total in totals)
    return taken / taken[-1], found / (found[-1] or 1.0)

"""What the output units stand for: from targets to the outputs wanted, and back to answers."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from mlpgui.data.encoding.scaling import centre_and_scale
from mlpgui.data.problem import Problem
from mlpgui.data.table import Floats, Integers

PROBABILITY_FLOOR = 1e-30
"""Added to every class's share, so that a row whose outputs are all zero divides evenly."""
TargetScaling = Literal["auto", "none", "standard", "range", "log"]
REACH_MARGIN = 0.1
"""The share of a bounded output's range left free at each end, where it would have to saturate."""


def chosen_classes(probabilities: Floats, threshold: Floats | float | None) -> Integers:
    """Over the last axis. `threshold` is the second class's, and may differ from row to row."""
    if threshold is None:
        return np.asarray(probabilities.argmax(axis=-1))
    return np.asarray(probabilities[..., 1] >= threshold, np.int64)


@dataclass(frozen=True)
class ClassTarget:
    """A unit is trained towards `on` for its own class and `off` for the others.

    With `single`, two classes share one unit, which stands for the second. Label smoothing
    leans towards the classes' `shares`, or without them evenly. With a `threshold`, the second of
    two classes is answered from that probability up, and else the likeliest class is.
    """

    name: str
    labels: tuple[str, ...]
    single: bool = False
    off: float = 0.0
    on: float = 1.0
    shares: tuple[float, ...] = ()
    threshold: float | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name,)

    @property
    def unit_names(self) -> tuple[str, ...]:
        return (self.name,) if self.single else self.labels

    @property
    def threshold_text(self) -> str:
        """Why an answer need not be the likelier class, or "" where it is."""
        if self.threshold is None:
            return ""
        return f"“{self.labels[1][:80]}” is answered from a probability of {self.threshold:.1%} up."

    def wanted(self, smoothing: float = 0.0) -> Floats:
        """The outputs wanted, a row for each class."""
        spread = smoothing * np.array(self.shares) if self.shares else smoothing / len(self.labels)
        shares = np.eye(len(self.labels)) * (1 - smoothing) + spread
        return self.off + (self.on - self.off) * (shares[:, 1:] if self.single else shares)

    def decode(self, outputs: Floats) -> Floats:
        """Each class's probability."""
        shares = (outputs - self.off) / (self.on - self.off)
        if self.single:
            shares = np.hstack([1 - shares, shares])
        shares = np.maximum(shares, 0) + PROBABILITY_FLOOR
        probabilities: Floats = shares / shares.sum(axis=1, keepdims=True)
        return probabilities


@dataclass(frozen=True)
class NumberTarget:
    """A unit for each target column, whose prediction is `output * scale + centre`.

    With `log`, that is the prediction's logarithm. The targets named in `never_negative` get 0 in
    place of a negative prediction. `ranges` has the lowest and highest value in training, by name.
    """

    names: tuple[str, ...]
    centres: tuple[float, ...]
    scales: tuple[float, ...]
    log: bool = False
    never_negative: tuple[str, ...] = ()
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict, compare=False)

    @property
    def floors(self) -> tuple[float, ...]:
        return tuple(0.0 if name in self.never_negative else -math.inf for name in self.names)

    @property
    def unit_names(self) -> tuple[str, ...]:
        return self.names

    def unscaled(self, values: Floats) -> Floats:
        return _logarithms(values) if self.log else values

    def wanted(self, values: Floats) -> Floats:
        return np.asarray((self.unscaled(values) - self.centres) / self.scales)

    def decode(self, outputs: Floats) -> Floats:
        values = outputs * self.scales + self.centres
        with np.errstate(over="ignore"):
            return np.asarray(np.maximum(np.exp(values) if self.log else values, self.floors))


Target = ClassTarget | NumberTarget


def target_values(problem: Problem, rows: Integers) -> Floats:
    return np.column_stack([target.values[rows] for target in problem.targets])


def fit_number_target(
    problem: Problem,
    rows: Integers,
    scaling: TargetScaling,
    reach: tuple[float, float] = (-math.inf, math.inf),
    *,
    floored: bool = False,
) -> NumberTarget:
    """`reach` is the range of the output units, which the auto and log scalings stay within."""
    rows, fitted, never_negative, ranges = np.sort(rows), [], [], {}
    for target in problem.targets:
        values = target.values[rows]
        ranges[target.name] = float(values.min()), float(values.max())
        if floored and scaling != "log" and values.min() >= 0:
            never_negative.append(target.name)
        # A design is drawn even while its settings are refused, as a logarithm of 0 is.
        values = _logarithms(values) if scaling == "log" else values
        fitted.append(
            _within(values, *reach)
            if scaling == "auto" or scaling == "log"
            else centre_and_scale(values, scaling)
        )
    return NumberTarget(
        tuple(target.name for target in problem.targets),
        tuple(centre for centre, _ in fitted),
        tuple(scale or 1.0 for _, scale in fitted),
        scaling == "log",
        tuple(never_negative),
        ranges,
    )


def _logarithms(values: Floats) -> Floats:
    return np.log(np.maximum(values, np.finfo(float).tiny))


def _within(values: Floats, low: float, high: float) -> tuple[float, float]:
    """The centre and scale that bring the values between `low` and `high`."""
    if math.isfinite(high):
        middle, half = centre_and_scale(values, "range")
        scale = half / ((high - low) * (0.5 - REACH_MARGIN)) or 1.0
        return middle - scale * (low + high) / 2, scale
    mean, deviation = centre_and_scale(values, "standard")
    return (float(values.min()) - deviation * low if math.isfinite(low) else mean), deviation


def class_shares(problem: Problem, rows: Integers) -> tuple[float, ...]:
    codes, weights = problem.targets[0].values[rows], problem.weights[rows]
    totals = np.bincount(codes, weights, len(problem.classes))
    return tuple((totals / totals.sum()).tolist()) if totals.any() else ()


def class_target(problem: Problem, output_activation: str, *, single: bool) -> ClassTarget:
    """Choose codes that the output activation can reach; a free one keeps ±1 labels as written."""
    signed = output_activation == "tanh" or (
        output_activation == "identity" and single and problem.classes == ("-1", "1")
    )
    return ClassTarget(problem.targets[0].name, problem.classes, single, -1.0 if signed else 0.0)

"""Chooses a problem's input units, and fits their constants on training rows."""

from dataclasses import dataclass, replace
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from mlpgui.data.encoding.dates import date_features
from mlpgui.data.encoding.encoder import Encoder, Feature, Input
from mlpgui.data.encoding.scaling import (
    SOFT_LIMIT,
    Scaling,
    centre_and_scale,
    inliers,
    mean_of,
)
from mlpgui.data.formulas import DerivedColumn
from mlpgui.data.problem import Problem
from mlpgui.data.table import DAY, MISSING_CODE, Column, Floats, Integers, Table
from mlpgui.errors import Progress, unwatched
from mlpgui.pacing import yielding

NominalCoding = Literal["one-hot", "weka", "position"]
DateCoding = Literal["parts", "number"]

MOST_LABEL_UNITS = 200
"""One-hot coding gives units to this many of a column's commonest labels."""


@dataclass(frozen=True)
class Coding:
    """The settings that decide which input units there are."""

    nominal: NominalCoding
    dates: DateCoding


_PLANS: WeakKeyDictionary[Problem, dict[Coding, tuple[tuple[Feature, ...], ...]]] = (
    WeakKeyDictionary()
)


def plan_features(problem: Problem, coding: Coding) -> tuple[tuple[Feature, ...], ...]:
    """Each input's units, unscaled. Every fold shares them, so that one drawing fits all.

    Remembered, as it scans every cell and the window asks at each keystroke.
    """
    known = _PLANS.setdefault(problem, {})
    if coding not in known:
        known[coding] = tuple(
            _label_features(column, coding.nominal)
            if column.has_labels
            else _number_features(column, coding)
            for column in problem.inputs
        )
    return known[coding]


def _number_features(column: Column, coding: Coding) -> tuple[Feature, ...]:
    in_parts = column.kind == "date" and coding.dates == "parts"
    units = tuple(date_features(column)) if in_parts else (Feature(column.name, "number"),)
    flagged = coding.nominal == "one-hot" and bool(column.missing.any())
    return (*units, Feature(f"{column.name} missing", "gap")) if flagged else units


def _label_features(column: Column, coding: NominalCoding) -> tuple[Feature, ...]:
    name, labels = column.name, column.labels
    if coding == "position" or len(labels) < 2:
        return (Feature(name, "position"),)
    if len(labels) == 2:
        labels = labels[1:]
    elif coding == "one-hot" and len(labels) > MOST_LABEL_UNITS:
        counts = np.bincount(column.values[~column.missing], minlength=len(labels))
        commonest = np.sort(np.argsort(-counts, kind="stable")[:MOST_LABEL_UNITS])
        labels = tuple(labels[position] for position in commonest)
    return tuple(Feature(f"{name}={label}", "label", label) for label in labels)


def feature_names(problem: Problem, coding: Coding) -> tuple[str, ...]:
    planned = zip(problem.inputs, plan_features(problem, coding), strict=True)
    raw_first = sorted(planned, key=lambda pair: isinstance(pair[0], DerivedColumn))
    return tuple(unit.name for _, units in raw_first for unit in units)


def fit_encoder(
    problem: Problem,
    rows: Integers,
    coding: Coding,
    scaling: Scaling,
    progress: Progress = unwatched,
    *,
    robust: bool = False,
) -> Encoder:
    """Every constant comes from `rows` alone. A `robust` one takes no notice of wild cells."""
    formulas = [column.formula for column in problem.inputs if isinstance(column, DerivedColumn)]
    read = dict.fromkeys(name for formula in formulas for name in formula.columns)
    fitter = _Fitter(coding.nominal, scaling, robust and scaling == "tempered", frozenset(read))
    rows, inputs, derived = np.sort(rows), dict[str, Input](), list[Feature]()
    for number, planned in enumerate(plan_features(problem, coding)):
        # Sorting lets go of the interpreter too briefly for the window ever to get it.
        report = yielding(progress) if number % 8 == 7 else progress
        report(number / len(problem.inputs))
        column = problem.inputs[number]
        source = fitter.input(column.take(rows), planned)
        if isinstance(column, DerivedColumn):
            derived += [replace(unit, formula=column.formula) for unit in source.features]
        else:
            inputs[source.name] = source
    for name in read:
        if name not in inputs:
            inputs[name] = fitter.input(problem.table.column(name).take(rows), ())
    return Encoder(tuple(inputs.values()), tuple(derived))


@dataclass(frozen=True)
class _Fitter:
    """Only tempered scaling can be `robust`: any other would let a wild cell in at full size.

    The columns that formulas `read` keep all their labels, so that every fold computes them alike.
    """

    coding: NominalCoding
    scaling: Scaling
    robust: bool
    read: frozenset[str]

    def input(self, seen: Column, planned: tuple[Feature, ...]) -> Input:
        return self._labels(seen, planned) if seen.has_labels else self._numbers(seen, planned)

    def _numbers(self, seen: Column, planned: tuple[Feature, ...]) -> Input:
        known = self._sound(seen.values)
        if planned and planned[0].formula:
            features = self._date(seen, planned)
        else:
            features = tuple(
                self._flag(unit, unit.raw(seen.values))
                if unit.reads == "gap"
                else self._number(unit, known)
                for unit in planned
            )
        known = known if len(known) else np.zeros(1)
        units = known / DAY if seen.kind == "date" else known
        return Input(
            seen.name,
            "date" if seen.kind == "date" else "numeric",
            features,
            low=float(known.min()),
            high=float(known.max()),
            typical=mean_of(known),
            is_time=seen.is_time,
            whole=np.array_equal(units, np.rint(units)),
        )

    def _date(self, seen: Column, planned: tuple[Feature, ...]) -> tuple[Feature, ...]:
        """A cycle's units are small as they are, and read nothing unless these rows go round it."""
        trend, *others = date_features(seen, sampled=True)
        assert trend.formula is not None
        days = trend.formula.values(Table(seen.name, (seen,)))
        fitted = [self._number(replace(trend, name=planned[0].name), self._sound(days))]
        for unit in planned[1:]:
            if unit.reads == "gap":
                fitted.append(self._flag(unit, unit.raw(seen.values)))
            else:
                fitted.append(unit if unit in others else Feature(unit.name, "nothing"))
        return tuple(fitted)

    def _labels(self, seen: Column, planned: tuple[Feature, ...]) -> Input:
        counts = np.bincount(seen.values[~seen.missing], minlength=len(seen.labels))
        kept = np.flatnonzero((counts > 0) | (self.coding != "one-hot" or seen.name in self.read))
        labels = tuple(seen.labels[position] for position in kept)
        commonest = int(counts[kept].argmax()) if len(kept) else MISSING_CODE
        source = Input(seen.name, "nominal", (), labels, typical=commonest)
        cells = source.cells(seen)

        def fit(unit: Feature) -> Feature:
            if unit.reads == "position":
                return self._number(unit, self._sound(source.raw(unit, cells)))
            if unit.label not in source.positions:
                return Feature(unit.name, "nothing")
            return self._flag(unit, source.raw(unit, cells), alone=len(planned) == 1)

        return replace(source, features=tuple(map(fit, planned)))

    def _sound(self, values: Floats) -> Floats:
        """Those that a scale is fitted on."""
        finite = np.isfinite(values)
        known = values if finite.all() else values[finite]
        return inliers(known) if self.robust else known

    def _number(self, unit: Feature, known: Floats) -> Feature:
        limit = SOFT_LIMIT if self.scaling == "tempered" else None
        return self._scaled(replace(unit, limit=limit), known, self.scaling)

    def _flag(self, unit: Feature, raw: Floats, *, alone: bool = False) -> Feature:
        """It becomes ±1 if it is its column's only unit, or the scaling is by range."""
        scaled = self._scaled(unit, raw[~np.isnan(raw)], "range")
        return scaled if alone or self.scaling == "range" or scaled.reads == "nothing" else unit

    def _scaled(self, unit: Feature, known: Floats, scaling: Scaling) -> Feature:
        if self.scaling == "none":
            return unit
        centre, scale = centre_and_scale(known, scaling) if len(known) else (0.0, 0.0)
        if not len(known) or (not scale and self.coding == "one-hot"):
            # Its weights stay random, so another value in a later row would only add noise.
            return Feature(unit.name, "nothing")
        return replace(unit, centre=centre, scale=scale or 1.0)

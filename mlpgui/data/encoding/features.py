"""Chooses a problem's input units, and fits their constants on training rows."""

from dataclasses import dataclass, replace
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from mlpgui.data.encoding.dates import date_features
from mlpgui.data.encoding.encoder import Encoder, Feature, Input, label_positions
from mlpgui.data.encoding.scaling import SOFT_LIMIT, Scaling, centre_and_scale, without_wild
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
        source = self._describe(seen, planned)
        if planned and planned[0].formula:
            return replace(source, features=self._date(seen, planned))
        cells = label_positions(seen, source.labels) if seen.has_labels else seen.values
        alone = len(planned) == 1
        fitted = (self._fit(unit, source.raw(unit, cells), alone) for unit in source.features)
        return replace(source, features=tuple(fitted))

    def _date(self, seen: Column, planned: tuple[Feature, ...]) -> tuple[Feature, ...]:
        """A cycle's units are small as they are, and read nothing unless these rows go round it."""
        trend, *others = date_features(seen, sampled=True)
        assert trend.formula is not None
        days = trend.formula.values(Table(seen.name, (seen,)))
        fitted = [self._fit(replace(trend, name=planned[0].name), days, alone=False)]
        for unit in planned[1:]:
            if unit.reads == "gap":
                fitted.append(self._fit(unit, unit.raw(seen.values), alone=False))
            else:
                fitted.append(unit if unit in others else Feature(unit.name, "nothing"))
        return tuple(fitted)

    def _sound(self, known: Floats) -> Floats:
        return without_wild(known) if self.robust else known

    def _describe(self, column: Column, features: tuple[Feature, ...]) -> Input:
        if not column.has_labels:
            known = column.values[np.isfinite(column.values)]
            known = self._sound(known) if len(known) else np.zeros(1)
            units = known / DAY if column.kind == "date" else known
            return Input(
                column.name,
                "date" if column.kind == "date" else "numeric",
                features,
                low=float(known.min()),
                high=float(known.max()),
                typical=centre_and_scale(known, "standard")[0],
                is_time=column.is_time,
                whole=np.array_equal(units, np.rint(units)),
            )
        counts = np.bincount(
            column.values[column.values != MISSING_CODE], minlength=len(column.labels)
        )
        kept = np.flatnonzero((counts > 0) | (self.coding != "one-hot" or column.name in self.read))
        labels = tuple(column.labels[position] for position in kept)
        known_labels = {*labels, None}
        features = tuple(
            feature if feature.label in known_labels else Feature(feature.name, "nothing")
            for feature in features
        )
        commonest = int(counts[kept].argmax()) if len(kept) else MISSING_CODE
        return Input(column.name, "nominal", features, labels, typical=commonest)

    def _fit(self, feature: Feature, raw: Floats, alone: bool) -> Feature:
        scaling = self.scaling
        if scaling == "none":
            return feature
        known = raw[~np.isnan(raw)]
        if not len(known):
            return Feature(feature.name, "nothing")
        is_flag = feature.reads in ("label", "gap")
        centre, scale = (
            centre_and_scale(known, "range")
            if is_flag
            else centre_and_scale(self._sound(known), scaling)
        )
        if not scale and self.coding == "one-hot":
            # Its weights stay random, so another value in a later row would only add noise.
            return Feature(feature.name, "nothing")
        if is_flag and scaling != "range" and not alone:
            return feature
        limit = SOFT_LIMIT if scaling == "tempered" and not is_flag else None
        return replace(feature, centre=centre, scale=scale or 1.0, limit=limit)

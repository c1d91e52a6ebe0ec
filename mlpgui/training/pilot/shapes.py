"""Formulas that take a numeric column's place: a logarithm, and gaps where the answer jumps."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from mlpgui.data.encoding.encoder import Encoder, Feature, Input
from mlpgui.data.encoding.scaling import SOFT_LIMIT, centre_and_scale, inliers
from mlpgui.data.formulas import FormulaError, parse, quoted
from mlpgui.data.problem import Problem
from mlpgui.data.table import Floats, Integers, Table, number_text
from mlpgui.training.pilot.jumps import find_jumps
from mlpgui.training.settings.auto import two_digits

QUANTILES, FEWEST_VALUES, MOST_FITTED = 100, 8, 20_000
KNEES = np.array([3, 1, 0.3, 0.1, 0.03, 0.01, 0.003])
"""Where a logarithm may begin to bend, in the column's deviations."""
NEARLY_NORMAL, ENOUGH_BETTER = 0.02, 0.6
GAP = 1.5
"""How far a jump parts the values on its two sides, in the column's deviations."""
MOST_JUMPS = 12
BELL = np.array([NormalDist().inv_cdf((at + 0.5) / 1000) for at in range(1000)])


class Sample(NamedTuple):
    """Some rows, with some of their input units and the outputs that are wanted."""

    rows: Integers
    inputs: Floats
    wanted: Floats


@dataclass(frozen=True, eq=False)
class Shapes:
    """The `plain` encoder, with the units at some places `changed`. It is fitted on `rows`."""

    problem: Problem
    plain: Encoder
    rows: Integers
    changed: Mapping[int, Feature] = field(default_factory=dict)
    logged: tuple[str, ...] = ()
    jumps: tuple[tuple[str, float], ...] = ()

    @property
    def encoder(self) -> Encoder:
        units = enumerate(self.plain.features)
        return self.plain.with_features([self.changed.get(at, unit) for at, unit in units])

    def source(self, place: int) -> Input | None:
        """The column of numbers whose value this unit reads, if it does."""
        unit = self.plain.features[place]
        plain = unit.reads == "number" and not unit.formula
        source = self.plain.inputs[self.plain.numbers[unit.name]] if plain else None
        return source if source and source.kind == "numeric" else None

    def encode(self, rows: Integers) -> Floats:
        """The changed units alone."""
        names = (self.plain.features[at].name for at in self.changed)
        sources = (self.plain.inputs[self.plain.numbers[name]] for name in names)
        pairs = zip(sources, self.changed.values(), strict=True)
        part = Encoder(tuple(replace(source, features=(unit,)) for source, unit in pairs))
        return part.encode(part.cells(self.problem.table), rows)

    def cells(self, source: Input) -> Table:
        """Its column in enough of the rows to fit a constant on."""
        rows = self.rows[:: 1 + len(self.rows) // MOST_FITTED]
        return Table("", (source.column(self.problem.table.column(source.name).values[rows]),))

    def unit(self, place: int, source: Input, text: str) -> Feature | None:
        """The unit with this formula, centred and scaled. None if a name makes it too long."""
        table = self.cells(source)
        try:
            formula = parse(text, table.columns)
        except FormulaError:
            return None
        values = formula.values(table)
        centre, scale = centre_and_scale(inliers(values[np.isfinite(values)]), "standard")
        unit = self.plain.features[place]
        return replace(unit, formula=formula, centre=centre, scale=scale) if scale else None


def logarithms(shapes: Shapes, places: Integers) -> Shapes:
    """For those of these units whose values a logarithm brings much nearer to a bell curve."""
    changed = {}
    for place in places.tolist():
        source = shapes.source(place)
        text = source and _logarithm(source, shapes.cells(source).columns[0].values)
        if source and text and (unit := shapes.unit(place, source, text)):
            changed[place] = unit
    return replace(shapes, changed=changed, logged=tuple(unit.name for unit in changed.values()))


def _logarithm(source: Input, cells: Floats) -> str | None:
    values = np.sort(cells[(cells >= source.low) & (cells <= source.high)])
    if len(values) < FEWEST_VALUES or not math.isfinite(source.high - source.low):
        return None
    # Each value counts once, or a common one such as zero would be set apart from all the others.
    levels = np.unique(values[((np.arange(QUANTILES) + 0.5) * len(values) / QUANTILES).astype(int)])
    if len(levels) < FEWEST_VALUES:
        return None
    bell = BELL[((np.arange(len(levels)) + 0.5) * len(BELL) / len(levels)).astype(int)]
    origins = np.array([source.low, values[len(values) // 2], source.high])
    knees = KNEES * centre_and_scale(values, "standard")[1]
    away = (levels - origins[:, None, None]) / knees[:, None]
    curves = np.vstack([away[0, :1], *(np.sign(away) * np.log1p(np.abs(away)))])
    plain, *misfits = 1 - np.corrcoef(bell, curves)[0, 1:]
    best = int(np.argmin(misfits))
    if not (plain > NEARLY_NORMAL and misfits[best] < ENOUGH_BETTER * plain):
        return None
    side, knee = best // len(knees), two_digits(knees[best % len(knees)])
    name, origin = quoted(source.name), float(origins[side])
    # Beyond the training rows' end, where it would have no value, it stands still.
    if side == 0:
        return f"log(max({_less(name, origin)}, 0) + {number_text(knee)})"
    if side == 2:
        return f"-log({number_text(knee)} - min({_less(name, origin)}, 0))"
    return (
        f"sign({_less(name, origin)}) * log(1 + abs({_less(name, origin)}) / {number_text(knee)})"
    )


def with_jumps(shapes: Shapes, places: Integers, sample: Sample) -> Shapes:
    """The sample holds the units at `places`."""
    sources = {at: source for at, place in enumerate(places) if (source := shapes.source(place))}
    numeric = np.isin(np.arange(len(places)), list(sources))
    cuts: dict[int, dict[float, str]] = {}
    for at, below, above in find_jumps(sample.inputs, sample.wanted, numeric) if sources else ():
        name, own = sources[at].name, cuts.setdefault(at, {})
        low, high = shapes.problem.table.column(name).values[sample.rows[[below, above]]].tolist()
        # Beside a row with a gap, these compare as false.
        if low < high and len(own) < MOST_JUMPS and not any(low <= cut <= high for cut in own):
            cut = _roundest(low, high)
            own[cut] = f"({quoted(name)} {'>' if cut < high else '>='} {number_text(cut)})"
    changed, jumps = dict(shapes.changed), list[tuple[str, float]]()
    for at, own in cuts.items():
        place, source = int(places[at]), sources[at]
        before = changed.get(place, shapes.plain.features[place])
        value = before.formula.text if before.formula else quoted(source.name)
        steps = " + ".join(own[cut] for cut in sorted(own))
        steps = f"({steps})" if len(own) > 1 else steps
        text = f"{value} + {number_text(two_digits(GAP * before.scale))} * {steps}"
        if own and (unit := shapes.unit(place, source, text)):
            limit = SOFT_LIMIT + GAP * len(own)
            changed[place] = replace(unit, scale=before.scale, limit=limit)
            jumps.append((source.name, next(iter(own))))
    return replace(shapes, changed=changed, jumps=tuple(jumps))


def _less(name: str, number: float) -> str:
    return f"{name} {'-' if number > 0 else '+'} {number_text(abs(number))}" if number else name


def _roundest(low: float, high: float) -> float:
    """A rule's threshold is usually a round number, and is read by people."""
    middle = low / 2 + high / 2
    rounded = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    return next((number for number in rounded if low <= number <= high), low)

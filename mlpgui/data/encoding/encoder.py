"""Turns raw input columns into the numbers that a network's input units take."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, islice, pairwise
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from mlpgui.data.encoding.scaling import soften
from mlpgui.data.formulas.formula import Formula, Program
from mlpgui.data.table import (
    MISSING_CODE,
    Column,
    Flags,
    Floats,
    Integers,
    Table,
    listing,
    number_text,
)
from mlpgui.errors import Progress, UserError, unwatched

BLOCK_CELLS, CACHED_CELLS = 1 << 20, 1 << 13


@dataclass(frozen=True)
class Feature:
    """One input unit: `(raw - centre) / scale`, softened if it has a limit, and 0 for a gap.

    By `reads`, raw is the cell's number; 1 if the cell holds `label`, else 0; the position of
    its label; or 1 for a gap, else 0 (the one kind that a gap does not zero).
    A feature that reads nothing is always 0, because its training rows taught nothing about it.
    With a `formula`, that formula's value takes the place of the cell.
    """

    name: str
    reads: Literal["number", "label", "position", "gap", "nothing"]
    label: str | None = None
    centre: float = 0.0
    scale: float = 1.0
    limit: float | None = None
    formula: Formula | None = None

    def raw(self, numbers: Floats) -> Floats:
        """Its value before scaling, NaN for a gap, from numbers that may be gaps themselves."""
        gaps = ~np.isfinite(numbers)
        if self.reads == "gap":
            return np.asarray(gaps, np.float64)
        return np.where(gaps | (self.reads == "nothing"), np.nan, numbers)

    def times(self, factor: float) -> "Feature":
        """The unit whose every value is so many times this one's."""
        if not factor or self.reads == "nothing":
            return Feature(self.name, "nothing")
        return replace(self, scale=self.scale / factor, limit=self.limit and self.limit * factor)


@dataclass(frozen=True)
class Input:
    """An input column as the training rows showed it. A label not in `labels` counts as a gap.

    `typical` is the mean, or the position of the commonest label. A column that only formulas
    read has no features of its own. One that is `whole` held only whole numbers, or whole days.
    """

    name: str
    kind: Literal["numeric", "date", "nominal"]
    features: tuple[Feature, ...]
    labels: tuple[str, ...] = ()
    low: float = 0.0
    high: float = 0.0
    typical: float = 0.0
    is_time: bool = False
    whole: bool = field(default=False, compare=False)

    def raw(self, feature: Feature, cells: NDArray[Any]) -> Floats:
        """The feature before scaling, NaN for a gap. Nominal cells are positions in `labels`."""
        if self.kind != "nominal":
            return feature.raw(cells)
        values = cells == self.positions[feature.label or ""] if feature.reads == "label" else cells
        return feature.raw(np.where(cells == MISSING_CODE, np.nan, values))

    def column(self, cells: NDArray[Any]) -> Column:
        return Column(self.name, self.kind, cells, self.labels, is_time=self.is_time)

    @cached_property
    def positions(self) -> dict[str, int]:
        return {label: position for position, label in enumerate(self.labels)}

    def cells(self, column: Column) -> NDArray[Any]:
        """The column's values, with its labels matched to this input's by name."""
        if self.kind == "nominal":
            return label_positions(column, self.labels)
        if not column.has_labels:
            return column.values
        if column.missing.all():
            return np.full(len(column.values), np.nan)
        raise UserError(
            f"Column “{self.name}” holds words such as {listing(column.labels, 3)}, "
            f"but the network learnt it as {'dates' if self.kind == 'date' else 'numbers'}."
        )


@dataclass(frozen=True)
class Encoder:
    """The units are each input's own, and then the `derived` ones, of the user's formulas."""

    inputs: tuple[Input, ...]
    derived: tuple[Feature, ...] = ()

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        return (*(feature for source in self.inputs for feature in source.features), *self.derived)

    @cached_property
    def program(self) -> Program:
        return Program(feature.formula for feature in self.features if feature.formula)

    @property
    def dates_in_parts(self) -> tuple[str, ...]:
        """The names of the dates that are not fed in as one number."""
        dates = (source for source in self.inputs if source.kind == "date")
        return tuple(s.name for s in dates if s.features and s.features[0].formula)

    def with_features(self, features: Sequence[Feature]) -> "Encoder":
        own = zip(self.inputs, self.spans, strict=True)
        inputs = tuple(replace(source, features=tuple(features[span])) for source, span in own)
        return Encoder(inputs, tuple(features[self.spans[-1].stop :]))

    @cached_property
    def is_read(self) -> Flags:
        """For each input, whether any unit depends on it."""
        live = [unit for unit in self.derived if unit.reads != "nothing"]
        by_formulas = {name for unit in live if unit.formula for name in unit.formula.columns}
        return np.array(
            [
                source.name in by_formulas or any(u.reads != "nothing" for u in source.features)
                for source in self.inputs
            ]
        )

    @cached_property
    def numbers(self) -> dict[str, int]:
        """Each input's place, by its name."""
        return {source.name: number for number, source in enumerate(self.inputs)}

    @cached_property
    def spans(self) -> tuple[slice, ...]:
        """Where each input's own units stand among the features."""
        ends = accumulate((len(source.features) for source in self.inputs), initial=0)
        return tuple(slice(*pair) for pair in pairwise(ends))

    def cells(self, table: Table) -> list[NDArray[Any]]:
        """Each input's cells from a table that has its columns in any order."""
        columns = {column.name: column for column in table.columns}
        if absent := [source.name for source in self.inputs if source.name not in columns]:
            raise UserError(
                f"{table.name} lacks the column{'s' if len(absent) > 1 else ''} {listing(absent)}, "
                f"which the network needs. It has {listing(table.names)}."
            )
        return [source.cells(columns[source.name]) for source in self.inputs]

    def encode(
        self,
        cells: Sequence[NDArray[Any]],
        rows: Integers | None = None,
        dtype: DTypeLike = np.float64,
        progress: Progress = unwatched,
    ) -> Floats:
        """A matrix with a row for each of `rows` (all by default) and a column for each feature."""
        count = len(cells[0]) if rows is None else len(rows)
        matrix = np.empty((count, len(self.features)), dtype)
        step = max(1024, BLOCK_CELLS // (len(self.features) + len(self.program.steps)))
        for start in range(0, count, step):
            progress(start / count)
            block = slice(start, start + step)
            picked = [values[block if rows is None else rows[block]] for values in cells]
            matrix[block] = self._encode_block(picked, matrix.dtype).T
        return matrix

    def recode(self, features: Floats, number: int, cells: Sequence[NDArray[Any]]) -> None:
        """Bring encoded rows up to date after one input's cells changed.

        An input that is the same in every row may have a single cell.
        """
        source, own = self.inputs[number], self.spans[number]
        derived = {
            unit: feature
            for unit, feature in enumerate(self.derived, self.spans[-1].stop)
            if feature.formula and source.name in feature.formula.columns
        }
        read = {name for one in derived.values() if one.formula for name in one.formula.columns}
        others = [self.numbers[name] for name in read - {source.name}]
        part = Encoder(
            (source, *(replace(self.inputs[at], features=()) for at in others)),
            tuple(derived.values()),
        )
        if part.features:
            picked = [np.broadcast_to(cells[at], len(features)) for at in (number, *others)]
            features[:, [*range(own.start, own.stop), *derived]] = part.encode(picked)

    def columns(self, cells: Sequence[NDArray[Any]]) -> dict[str, Column]:
        """What the formulas read."""
        places = {name: self.numbers[name] for one in self.program.results for name in one.columns}
        return {name: self.inputs[at].column(cells[at]) for name, at in places.items()}

    def raw(self, cells: Sequence[NDArray[Any]]) -> Iterator[Floats]:
        """Each unit's values before scaling, NaN for a gap."""
        computed = self.program.run(self.columns(cells))

        def of_formula(feature: Feature) -> Floats:
            numbers = computed[feature.formula] if feature.formula else np.nan
            return feature.raw(np.broadcast_to(numbers, len(cells[0])))

        for source, values in zip(self.inputs, cells, strict=True):
            for feature in source.features:
                yield of_formula(feature) if feature.formula else source.raw(feature, values)
        yield from map(of_formula, self.derived)

    @cached_property
    def _constants(self) -> Floats:
        return np.array([(f.centre, f.scale, f.limit or 0) for f in self.features], float).T

    def _encode_block(self, cells: Sequence[NDArray[Any]], dtype: DTypeLike) -> Floats:
        block = np.empty((len(self.features), len(cells[0])), dtype)
        raws, step = self.raw(cells), 1 + CACHED_CELLS // len(cells[0])
        # As many units at once as fit the cache, or a wide table's time would go to the calls.
        for start in range(0, len(block), step):
            centre, scale, limit = self._constants[:, start : start + step, None]
            scaled = np.array(list(islice(raws, step)))
            with np.errstate(over="ignore"):
                scaled = (scaled - centre) / scale
                scaled[np.isnan(scaled)] = 0
                bent = slice(None) if limit.all() else np.flatnonzero(limit)
                scaled[bent] = soften(scaled[bent], limit[bent])
                block[start : start + step] = scaled
        return block


def label_positions(column: Column, labels: tuple[str, ...]) -> Integers:
    """Where each cell's label stands in `labels`, or `MISSING_CODE`."""
    if column.labels == labels:
        return column.values
    own: Sequence[str] = column.labels
    codes = column.values
    if not column.has_labels:
        numbers, codes = np.unique(column.values, return_inverse=True)
        own = [number_text(number) for number in numbers]
    positions = {label: position for position, label in enumerate(labels)}
    # The extra last entry is what MISSING_CODE (-1) indexes.
    lookup = [*(positions.get(label, MISSING_CODE) for label in own), MISSING_CODE]
    matched: Integers = np.array(lookup, np.int32)[codes]
    return matched

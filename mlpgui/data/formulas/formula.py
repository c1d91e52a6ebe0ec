"""A formula as a list of steps, each one operation on earlier steps, and what they compute.

There are few operations, since every export translates each of them. A step is a gap if an
argument is, or if its result is not finite. Only `if` and `missing` can look past a gap.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from mlpgui.data.table import Column, Floats, Table

BLOCK_CELLS = 1 << 20


def _keeping_gaps(function: np.ufunc) -> Callable[[Floats, Floats], Floats]:
    return lambda a, b: np.where(np.isnan(a) | np.isnan(b), np.nan, function(a, b))


OPERATIONS: dict[str, Callable[..., Floats]] = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": np.divide,
    "power": _keeping_gaps(np.power),
    "min": np.minimum,
    "max": np.maximum,
    "less": _keeping_gaps(np.less),
    "equal": _keeping_gaps(np.equal),
    "abs": np.abs,
    "floor": np.floor,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "sin": np.sin,
    "cos": np.cos,
    "tanh": np.tanh,
    "missing": lambda a: np.isnan(a).astype(float),
    "if": lambda test, yes, no: np.where(np.isnan(test), np.nan, np.where(test != 0, yes, no)),
}


@dataclass(frozen=True)
class Step:
    """One of `OPERATIONS` on the steps at `arguments`, or a leaf.

    The leaves are a `number`, the `cell` of a column as a table holds it, and the position of a
    `label` among a column's labels.
    """

    operation: str
    arguments: tuple[int, ...] = ()
    number: float = 0.0
    column: str = ""
    label: str = ""


@dataclass(frozen=True)
class Formula:
    """The last step is its value. `text` gives these steps again, from the same raw columns."""

    text: str
    steps: tuple[Step, ...] = field(compare=False, repr=False)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The names of those that it reads."""
        return tuple(step.column for step in self.steps if step.operation == "cell")

    def contains(self, other: "Formula") -> bool:
        """Whether it computes the other on its way."""
        return len(Program([self, other]).steps) == len(self.steps)

    def values(self, table: Table) -> Floats:
        """A number for each row, NaN for a gap. A condition gives 1 or 0."""
        columns = {name: table.column(name) for name in self.columns}
        program, values = Program([self]), np.empty(table.rows)
        size = max(1024, BLOCK_CELLS // len(self.steps))
        for start in range(0, table.rows, size):
            block = slice(start, start + size)
            values[block] = program.run({n: c.take(block) for n, c in columns.items()})[self]
        return values


@dataclass(frozen=True, eq=False, kw_only=True)
class DerivedColumn(Column):
    """A column that a formula computed from the table's raw columns.

    As `typed`, it may name earlier derived columns, which `formula` has written out.
    """

    formula: Formula
    typed: str


class Program:
    """The steps of any number of formulas, with those that they share only once."""

    def __init__(self, formulas: Iterable[Formula] = ()) -> None:
        self._places: dict[Step, int] = {}
        self.results = {formula: self.include(formula.steps) for formula in formulas}
        """The place of each formula's last step."""

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(self._places)

    def add(self, step: Step) -> int:
        return self._places.setdefault(step, len(self._places))

    def include(self, steps: Sequence[Step]) -> int:
        """Add the steps that the last one needs, and give its place."""
        needed, places = {len(steps) - 1}, dict[int, int]()
        for at in reversed(range(len(steps))):
            if at in needed:
                needed.update(steps[at].arguments)
        for at in sorted(needed):
            arguments = tuple(places[argument] for argument in steps[at].arguments)
            places[at] = self.add(replace(steps[at], arguments=arguments))
        return places[len(steps) - 1]

    def run(self, columns: Mapping[str, Column]) -> dict[Formula, Floats]:
        """A formula that reads no column gives a single number."""
        values = self.trace(columns)
        return {formula: values[place] for formula, place in self.results.items()}

    def trace(self, columns: Mapping[str, Column]) -> list[Floats]:
        """The values of every step."""
        values: list[Floats] = []
        with np.errstate(all="ignore"):
            for step in self._places:
                if step.arguments:
                    value = OPERATIONS[step.operation](*(values[at] for at in step.arguments))
                else:
                    value = _leaf(step, columns)
                infinite = np.isinf(value)
                values.append(np.where(infinite, np.nan, value) if infinite.any() else value)
        return values


def label_position(step: Step, labels: Sequence[str]) -> int:
    """A label that the column lacks gets a position that no cell has."""
    return labels.index(step.label) if step.label in labels else len(labels)


def _leaf(step: Step, columns: Mapping[str, Column]) -> Floats:
    if step.operation == "number":
        return np.array(step.number)
    column = columns[step.column]
    if step.operation == "label":
        return np.array(float(label_position(step, column.labels)))
    return np.where(column.missing, np.nan, column.values) if column.has_labels else column.values

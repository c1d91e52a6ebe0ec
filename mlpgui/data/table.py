"""A table in memory: named columns of numbers or of label codes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from mlpgui.errors import UserError
from mlpgui.notes import Note

Kind = Literal["numeric", "nominal", "date", "text"]
DeclaredRole = Literal["input", "target", "ignored"]
Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

MISSING_CODE = -1
MINUTE, HOUR, DAY = 60_000, 3_600_000, 86_400_000
"""In milliseconds, the unit of dates."""
YEAR_DAYS = 365.2425


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers are float64 with NaN for a gap, and dates are milliseconds since 1970.

    Nominal and text columns hold int32 positions in `labels`, with `MISSING_CODE` for a gap.
    `is_time` marks numbers that are the seconds of a time of day or a duration. `role` is the one
    that the file declares, and `is_unnamed` says that the reader had to make up the name.
    """

    name: str
    kind: Kind
    values: NDArray[Any]
    labels: tuple[str, ...] = ()
    is_time: bool = False
    role: DeclaredRole | None = None
    is_unnamed: bool = False
    unit: str = ""
    """The unit or currency sign that the file wrote beside the numbers."""
    clock: "Column | None" = None
    """The times of day that a model's file held here, before they were joined to their days."""

    @property
    def has_labels(self) -> bool:
        return self.kind in ("nominal", "text")

    @property
    def missing(self) -> Flags:
        gaps: Flags = self.values == MISSING_CODE if self.has_labels else np.isnan(self.values)
        return gaps

    def take(self, rows: Integers | slice) -> "Column":
        return replace(self, values=self.values[rows], clock=self.clock and self.clock.take(rows))

    def text(self, row: int) -> str:
        """One cell as people read it; empty for a gap."""
        value = self.values[row]
        if self.has_labels:
            return "" if value == MISSING_CODE else self.labels[value]
        return "" if np.isnan(value) else self.value_text(value)

    def value_text(self, value: float) -> str:
        if self.kind == "date":
            return date_text(value)
        return time_text(value) if self.is_time else number_text(value)


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length and distinct names.

    `declared` says that the file itself stated the columns' types, as ARFF does. Where steps
    have left rows out, `origins` has each row's place in the whole table.
    """

    name: str
    columns: tuple[Column, ...]
    weights: Floats | None = None
    notes: tuple[Note, ...] = ()
    declared: bool = False
    origins: Integers | None = None

    @property
    def rows(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def row_numbers(self) -> Integers:
        """As the user knows the rows: from 1, and the same whichever others are left out."""
        return (np.arange(self.rows) if self.origins is None else self.origins) + 1

    def row_number(self, row: int) -> int:
        return int(row if self.origins is None else self.origins[row]) + 1

    def row_numbered(self, number: int, coming_from: int = 0) -> int:
        """A number that was left out is passed over, away from the row that one is `coming_from`."""
        numbers = self.row_numbers
        if number < numbers[coming_from]:
            return max(0, int(np.searchsorted(numbers, number, "right")) - 1)
        return min(int(np.searchsorted(numbers, number)), self.rows - 1)

    def column(self, name: str) -> Column:
        for column in self.columns:
            if column.name == name:
                return column
        raise UserError(f"{self.name} has no column “{name}”. It has {listing(self.names)}.")

    def take(self, rows: Integers | slice) -> "Table":
        return replace(
            self,
            columns=tuple(column.take(rows) for column in self.columns),
            weights=None if self.weights is None else self.weights[rows],
            origins=None if self.origins is None else self.origins[rows],
        )


def number_text(value: float) -> str:
    """The shortest text that reads back as `value`, without a trailing `.0`."""
    return repr(float(value) + 0.0).removesuffix(".0")


def date_text(milliseconds: float) -> str:
    text = str(np.datetime64(round(milliseconds), "ms"))
    return text.removesuffix(".000").removesuffix("T00:00:00").replace("T", " ")


def time_text(seconds: float) -> str:
    minutes, rest = divmod(round(abs(seconds), 6), 60)
    text = f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{rest:09.6f}".rstrip("0").rstrip(".")
    return f"-{text}" if seconds < 0 else text


def listing(names: Sequence[str], most: int = 8) -> str:
    """Names in quotes for a message, cut short when there are many."""
    shown = ", ".join(f"“{name}”" for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"

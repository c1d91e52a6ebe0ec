"""Steps that choose a table's rows, and the sort that only orders them for the eye."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from mlpgui.data.formulas import FormulaError, parse
from mlpgui.data.formulas.columns import derived_columns, raw_names
from mlpgui.data.reading.cells.labels import relabelled
from mlpgui.data.structure.copies import fingerprints
from mlpgui.data.table import Column, Flags, Integers, Table
from mlpgui.errors import UserError
from mlpgui.notes import Note

NAMED_ROWS = 5


@dataclass(frozen=True)
class Keep:
    """A row for which the condition is a gap is not kept."""

    condition: str

    @property
    def title(self) -> str:
        return f"Keep rows where {self.condition}"

    def passed(self, table: Table, kept: Flags) -> Flags:
        try:
            values = parse(self.condition, table.columns).values(table)
        except FormulaError as error:
            raise UserError(f"The condition “{self.condition[:80]}” fails. {error}") from None
        return np.asarray(kept & (np.abs(values) > 0))


@dataclass(frozen=True, eq=False)
class LeaveOut:
    """`rows` are places in the whole table. `lost` counts those that a later file did not have."""

    rows: Integers
    lost: int = 0

    @property
    def title(self) -> str:
        count = len(self.rows)
        named = ", ".join(str(row + 1) for row in self.rows[:NAMED_ROWS])
        which = f"row{'s' if count > 1 else ''} {named}"
        title = f"Leave out {which if 0 < count <= NAMED_ROWS else f'{count:,} chosen rows'}"
        return f"{title} ({self.lost:,} no longer found)" if self.lost else title

    def passed(self, table: Table, kept: Flags) -> Flags:
        kept = kept.copy()
        kept[self.rows] = False
        return kept


@dataclass(frozen=True)
class DropCopies:
    """Of the rows that agree in every cell, the first stays."""

    title = "Drop copies"

    def passed(self, table: Table, kept: Flags) -> Flags:
        rows, firsts = np.flatnonzero(kept), np.zeros(table.rows, bool)
        prints = _prints(map(table.column, raw_names(table)), table.rows)
        firsts[rows[np.unique(prints[rows], return_index=True)[1]]] = True
        return firsts


RowStep = Keep | LeaveOut | DropCopies


@dataclass(frozen=True)
class Sort:
    column: str
    descending: bool = False

    @property
    def title(self) -> str:
        return f"Sort by {self.column}, {'descending' if self.descending else 'ascending'}"

    def order(self, table: Table) -> Integers:
        """Ties keep their order, and gaps come last."""
        column = table.column(self.column)
        keys = column.values.astype(float)
        if column.kind == "text":
            alphabet = np.argsort(np.array([*map(str.casefold, column.labels), ""], object))
            keys = np.argsort(alphabet)[column.values].astype(float)
        keys[column.missing] = np.nan
        return np.argsort(-keys if self.descending else keys, kind="stable")


_KEPT: WeakValueDictionary[tuple[Table, tuple[RowStep, ...]], Table] = WeakValueDictionary()
"""Designs that differ only in their roles share one table."""


def kept_table(table: Table, steps: tuple[RowStep, ...]) -> Table:
    """The rows that pass each step in turn. Raises `UserError` if a step fails or leaves none."""
    if not steps:
        return table
    if (found := _KEPT.get((table, steps))) is None:
        rows = kept_rows(table, steps)
        kept = table.take(rows)
        # A formula needs the labels that it names, whether or not a row has them.
        read = {name for column in derived_columns(table) for name in column.formula.columns}
        columns = tuple(c if c.name in read else _without_unused_labels(c) for c in kept.columns)
        note = kept_note(kept, table)
        found = replace(kept, columns=columns, origins=rows, notes=(*table.notes, note))
        _KEPT[table, steps] = found
    return found


def kept_note(kept: Table, whole: Table) -> Note:
    return Note(f"{kept.rows:,} of {whole.rows:,} rows are kept.")


def kept_rows(table: Table, steps: Iterable[RowStep]) -> Integers:
    kept = np.ones(table.rows, bool)
    for step in steps:
        if not (kept := step.passed(table, kept)).any():
            raise UserError(f"“{step.title[:100]}” would leave no row of {table.name}.")
    return np.flatnonzero(kept)


def carried_over(steps: Sequence[RowStep], old: Table, new: Table) -> tuple[RowStep, ...]:
    """The steps for a later version of the table, in which a row is known by its cells."""
    if new is old or not any(isinstance(step, LeaveOut) for step in steps):
        return tuple(steps)
    places = _places_in(new, old)

    def moved(step: LeaveOut) -> LeaveOut:
        found = places[step.rows]
        return LeaveOut(np.sort(found[found >= 0]), step.lost + int((found < 0).sum()))

    return tuple(moved(step) if isinstance(step, LeaveOut) else step for step in steps)


def _places_in(new: Table, old: Table) -> Integers:
    """Where each old row is now, or -1. The second of several equal rows is the second again."""
    kinds = {column.name: column.kind for column in new.columns}
    before = [c for c in map(old.column, raw_names(old)) if kinds.get(c.name) == c.kind]
    if not before or not new.rows:
        return np.full(old.rows, -1)
    after = (_with_codes_of(column, new.column(column.name)) for column in before)
    was, now = _prints(before, old.rows), _prints(after, new.rows)
    if np.array_equal(was, now):
        return np.arange(old.rows)
    old_order, new_order = np.argsort(was, kind="stable"), np.argsort(now, kind="stable")
    was, now = was[old_order], now[new_order]
    first, end = np.searchsorted(now, was), np.searchsorted(now, was, "right")
    at = first + np.arange(old.rows) - np.searchsorted(was, was)
    found = at < end
    if len(before) < len(raw_names(old)):
        # Rows that look equal may have differed in the columns that are gone.
        found &= (end - first == 1) & (
            np.searchsorted(was, was, "right") - np.searchsorted(was, was) == 1
        )
    places = np.full(old.rows, -1)
    places[old_order[found]] = new_order[at[found]]
    return places


def _with_codes_of(model: Column, column: Column) -> Column:
    if not column.has_labels:
        return column
    return relabelled(column, tuple(dict.fromkeys((*model.labels, *column.labels))))


def _prints(columns: Iterable[Column], rows: int) -> NDArray[np.uint64]:
    return fingerprints((column.values for column in columns), np.zeros(rows, np.uint64))


def _without_unused_labels(column: Column) -> Column:
    if column.kind != "nominal":
        return column
    used = np.flatnonzero(np.bincount(column.values + 1, minlength=1)[1:])
    if len(used) in (0, len(column.labels)):
        return column
    return relabelled(column, [column.labels[at] for at in used])

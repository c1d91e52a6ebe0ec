"""A table as one series: a value for each step of time, and any other inputs beside it."""

from dataclasses import dataclass, replace

import numpy as np

from mlpgui.data.structure import ROW_ORDER
from mlpgui.data.structure.moments import moment_of
from mlpgui.data.table import Column, Floats, Integers
from mlpgui.data.wild_values import wild_notes, without_wild
from mlpgui.errors import UserError
from mlpgui.experiment.data import Data
from mlpgui.forecasting.calendar import Calendar, calendar_of
from mlpgui.notes import Note

FEWEST_VALUES = 12
MOST_SHARED = 0.02
"""So few rows may share their time with another, as when the clocks go back. They are averaged."""
MOST_DRIVERS, MOST_LABELS = 12, 8


@dataclass(frozen=True, eq=False)
class Driver:
    """Another input, by step. It may go on past the series' end, where it is known in advance."""

    name: str
    values: Floats


@dataclass(frozen=True, eq=False)
class TimeSeries:
    """`values` run from the first known one to the last, with NaN for a gap."""

    name: str
    values: Floats
    time: Column
    calendar: Calendar
    drivers: tuple[Driver, ...] = ()
    notes: tuple[Note, ...] = ()

    def times(self, steps: Integers) -> Column:
        return replace(self.time, values=self.calendar.time_of(steps))

    def until(self, step: int) -> "TimeSeries":
        """What was known before that step."""
        return replace(self, values=self.values[:step])


def is_series(data: Data) -> bool:
    """Whether a forecast suits the table: it has a time, or nothing but the numbers themselves."""
    roles = data.roles
    numeric = len(roles.targets) == 1 and not data.table.column(roles.targets[0]).has_labels
    dated = len(roles.inputs) == 1 and data.table.column(roles.inputs[0]).kind == "date"
    return numeric and (roles.structure.time is not None or not roles.inputs or dated)


def series_of(data: Data) -> TimeSeries:
    table, roles = data.table, data.roles
    if len(roles.targets) != 1 or (target := table.column(roles.targets[0])).has_labels:
        raise UserError("A forecast takes one column of numbers as its target. Choose one.")
    dates = (
        column for column in table.columns if column.kind == "date" and column.name in roles.inputs
    )
    order = Column("step", "numeric", table.row_numbers.astype(float))
    time = roles.structure.time or (None if data.choices.time else next(dates, None)) or order
    time = order if time.name == ROW_ORDER and ROW_ORDER not in table.names else time
    notes = [] if data.choices.keep_wild else wild_notes(table, (), [target])
    target = target if data.choices.keep_wild else without_wild([target])[0][0]
    known = ~(time.missing | target.missing)
    if known.sum() < FEWEST_VALUES:
        raise UserError(
            f"A forecast needs at least {FEWEST_VALUES} values, and there are {known.sum()}."
        )
    rows = np.flatnonzero(time.values >= time.values[known].min())
    times, moments = np.unique(time.values[rows], return_inverse=True)
    if len(rows) - len(times) > MOST_SHARED * len(rows):
        shared = time.text(int(rows[np.bincount(moments)[moments].argmax()]))
        raise UserError(
            Note(
                f"Several rows have the same “{time.name}”, such as {shared}, so the table is not "
                "one series.",
                "Keep the rows of one, or take the row order as the time.",
                "--where, or --time rows",
            )
        )
    calendar = calendar_of(time, times)
    steps = calendar.steps[moments]
    values = _by_step(target.values[rows], steps)
    values = values[: np.flatnonzero(~np.isnan(values))[-1] + 1]
    if not calendar.regular:
        notes.append(Note(f"“{time.name}” is not evenly spaced, so each row counts as one step."))
    if gaps := int(np.isnan(values).sum()):
        notes.append(
            Note(
                f"{gaps:,} of the {len(values):,} steps have no value. The last known one "
                "stands in as a lag."
            )
        )
    moment = moment_of(table.columns)
    spelt_out = moment[1] if moment and moment[0].name == time.name else (time.name,)
    others = [table.column(name) for name in roles.inputs if name not in spelt_out]
    drivers = [
        Driver(name, _by_step(cells[rows], steps))
        for c in others
        for name, cells in _numbers(c).items()
    ]
    return TimeSeries(
        target.name, values, time, calendar, tuple(drivers[:MOST_DRIVERS]), tuple(notes)
    )


def carried_forward(values: Floats) -> Floats:
    """A gap takes the last known value, and never a later one."""
    return values[np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(len(values))))]


def _by_step(cells: Floats, steps: Integers) -> Floats:
    known, length = ~np.isnan(cells), int(steps.max()) + 1
    with np.errstate(invalid="ignore"):
        return np.asarray(
            np.bincount(steps[known], cells[known], length)
            / np.bincount(steps[known], minlength=length)
        )


def _numbers(column: Column) -> dict[str, Floats]:
    if column.kind == "numeric":
        return {column.name: column.values}
    labels = column.labels[1:] if len(column.labels) <= MOST_LABELS else ()
    return {
        f"{column.name}={label}": np.where(column.missing, np.nan, column.values == code)
        for code, label in enumerate(labels, 1)
    }

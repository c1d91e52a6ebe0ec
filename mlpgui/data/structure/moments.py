"""A row's moment where no column is a date: a year with its month and day, a Unix time or a timer."""

import re
from collections.abc import Sequence

import numpy as np

from mlpgui.data.table import DAY, HOUR, Column, Floats

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
PARTS = {
    r"year|yr|yyyy|jahr|año|année": (1500, 2500),
    r"month|mo|mon|mm|monat|mes|mois": (1, 12),
    r"day|dy|dd|tag|día|jour": (1, 31),
    r"hour|hr|hh|stunde": (0, 24),
}
UNIX_SECONDS = 1e8, 4e9
TIMER = re.compile(
    r"(?i)(elapsed|(elapsed[ _]?)?(time(stamp)?|zeit|temps|tiempo))([ _(\[/]+[a-zµ]{1,7}[)\]]?)?"
)
COUNTER = re.compile(r"(?i)(hour|day|week|month|quarter|period)([ _]?(index|number|num|no|nr))?")


def moment_of(columns: Sequence[Column]) -> tuple[Column, tuple[str, ...]] | None:
    """A date under the name of its first column, and the names of all that it is made of."""
    found: dict[str, Floats] = {}
    for names, (low, high) in PARTS.items():
        named = ((c.name, _numbers(c)) for c in columns if re.fullmatch(names, c.name.lower()))
        if not (part := next((pair for pair in named if _within(pair[1], low, high)), None)):
            break
        found[part[0]] = part[1]
    if not found:
        return _unix_time(columns)
    year, *finer = found.values()
    month, day, hour = finer + [np.full(len(year), first) for first in (1, 1, 0)[len(finer) :]]
    steps = np.diff(year)
    if len(found) == 1 and (steps < 0).any() and (steps > 0).any():
        # A year in no order is as likely that of a car's make, which orders nothing.
        return None
    months = np.nan_to_num(12 * (year - 1970) + month - 1).astype(int).astype("M8[M]")
    values = months.astype("M8[ms]").astype(float) + DAY * (day - 1) + HOUR * hour
    values[np.isnan(year + month)] = np.nan
    return Column(next(iter(found)), "date", values), tuple(found)


def timers(columns: Sequence[Column]) -> list[Column]:
    """A logger's own count of time, such as `time (s)` or 08:00:05, or a count of days or weeks."""
    numeric = (column for column in columns if column.kind == "numeric")
    named = (c for c in numeric if c.is_time or TIMER.fullmatch(c.name) or is_counter(c))
    return [column for column in named if _ticks(np.diff(column.values[~column.missing]))]


def is_counter(column: Column) -> bool:
    return COUNTER.fullmatch(column.name) is not None


def _ticks(steps: Floats) -> bool:
    """Evenly, since trials that were merely sorted by how long they took also rise."""
    rises = len(steps) > 0 and (steps > 0).all()
    return bool(rises and np.mean(abs(steps - np.median(steps)) < 0.2 * steps) > 0.7)


def _numbers(column: Column) -> Floats:
    if not column.has_labels:
        return column.values
    codes = [
        MONTHS.index(m) + 1 if (m := label[:3].lower()) in MONTHS else 0 for label in column.labels
    ]
    return np.array([*codes, np.nan]).take(column.values)


def _within(values: Floats, low: float, high: float) -> bool:
    return bool(
        low <= np.fmin.reduce(values)
        and np.fmax.reduce(values) <= high
        and not (values % 1 > 0).any()
    )


def _unix_time(columns: Sequence[Column]) -> tuple[Column, tuple[str, ...]] | None:
    for column in columns:
        if column.kind == "numeric" and re.search(r"(?i)time|date|^ts$|^dt$", column.name):
            for milliseconds in (1000, 1):
                if _within(np.floor(column.values * milliseconds / 1000), *UNIX_SECONDS):
                    return Column(column.name, "date", column.values * milliseconds), (column.name,)
    return None

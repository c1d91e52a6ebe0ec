"""Puts a table's times on a grid of equal steps, and continues that grid."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mlpgui.data.table import DAY, HOUR, YEAR_DAYS, Column, Floats, Integers

LEAST_FILLED = 0.5
"""Times that fill less of a grid than this are not regular, and each counts as one step."""
UNITS = {HOUR: "hour", DAY: "day", 7 * DAY: "week"}


@dataclass(frozen=True, eq=False)
class Calendar:
    """`steps` has each distinct time's step, from 0. `seasons` are the likely periods, in steps."""

    unit: str
    steps: Integers
    time_of: Callable[[Integers], Floats]
    seasons: tuple[float, ...] = ()
    regular: bool = True


def calendar_of(time: Column, times: Floats) -> Calendar:
    """`times` are the column's distinct values, rising."""
    tried = (_months, _weekdays, _even) if time.kind == "date" else (_even,)
    for grid in tried:
        found = grid(times, time.kind == "date")
        if found and len(np.unique(found.steps)) == len(times) > LEAST_FILLED * found.steps[-1]:
            return found
    gap, last = float(np.median(np.diff(times))), len(times) - 1

    def time_of(steps: Integers) -> Floats:
        return np.where(
            steps <= last, times[np.minimum(steps, last)], times[-1] + gap * (steps - last)
        )

    return Calendar("step", np.arange(len(times)), time_of, regular=False)


def _commonest(values: Floats) -> float:
    found, counts = np.unique(values, return_counts=True)
    return float(found[counts.argmax()])


def _months(times: Floats, _dated: bool) -> Calendar | None:
    months = times.astype("M8[ms]").astype("M8[M]")
    counted = (months - months[0]).astype(int)
    if np.diff(times).min() < 25 * DAY or not (stride := int(_commonest(np.diff(counted)))):
        return None
    at_end = (times[-1] + DAY).astype("M8[ms]").astype("M8[M]") > months[-1]
    within = times[-1] - months[-1].astype("M8[ms]").astype(float)
    if (counted % stride).any():
        return None

    def time_of(steps: Integers) -> Floats:
        month = months[0] + steps * stride
        first, after = (each.astype("M8[ms]").astype(float) for each in (month, month + 1))
        return np.asarray(after - DAY if at_end else np.minimum(first + within, after - DAY))

    unit = {1: "month", 3: "quarter", 12: "year"}.get(stride, "step")
    return Calendar(unit, counted // stride, time_of, (12 / stride,) if stride <= 6 else ())


def _weekdays(times: Floats, _dated: bool) -> Calendar | None:
    """Days, of which the same ones are absent from every week."""
    days = times.astype("M8[ms]").astype("M8[D]")
    seen = np.bincount((days.astype(int) + 3) % 7, minlength=7) > 0
    if np.diff(times).min() < DAY / 2 or not 1 < seen.sum() < 7 or len(times) < 3 * seen.sum():
        return None

    def time_of(steps: Integers) -> Floats:
        return np.busday_offset(days[0], steps, weekmask=seen).astype("M8[ms]").astype(float)

    week = float(seen.sum())
    return Calendar(
        "day", np.busday_count(days[0], days, seen), time_of, (week, YEAR_DAYS * week / 7)
    )


def _even(times: Floats, dated: bool) -> Calendar | None:
    gaps = np.diff(times)
    usual = np.quantile(gaps, 0.25, method="lower")
    gap = float(np.median(gaps[np.abs(gaps - usual) < usual / 4]))
    exact = (times - times[0]) / gap
    if exact[-1] > len(times) / LEAST_FILLED or np.abs(exact - np.rint(exact)).max() > 0.3:
        return None
    periods = [days * DAY / gap for days in (1, 7, YEAR_DAYS)] if dated else []
    unit = UNITS.get(round(gap), "step") if dated else "step"
    steps = np.rint(exact).astype(int)
    # Or steps of 0.1 would lead to 11.999999999999984.
    digits = max(0, 6 - int(np.log10(gap)))

    def time_of(at: Integers) -> Floats:
        return np.asarray(np.round(times[0] + gap * at, digits))

    return Calendar(unit, steps, time_of, tuple(p for p in periods if p >= 2))

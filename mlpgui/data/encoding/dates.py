"""A date as input units: its trend, and its place in each cycle that the dates go through."""

from collections.abc import Iterator

import numpy as np

from mlpgui.data.encoding.encoder import Feature
from mlpgui.data.encoding.scaling import inliers
from mlpgui.data.formulas import parse, quoted
from mlpgui.data.table import DAY, HOUR, YEAR_DAYS, Column, Floats, number_text

WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
SHORTEST_YEAR = 330
"""Twelve monthly dates span only eleven months."""


def _cycles(moments: Floats, *, sampled: bool) -> tuple[str, ...]:
    """A cycle that the dates do not go round would meet later rows at a place it never saw."""
    if len(moments) < 8:
        return ()
    days, span = np.unique(moments // DAY), (moments[-1] - moments[0]) / DAY
    months = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) % 12
    found = {
        "season": span >= SHORTEST_YEAR and len(np.unique(months)) > 2,
        # The weekday of a monthly or otherwise sparse date is an accident.
        "weekday": span >= 13 and (sampled or np.median(np.diff(days)) < 5),
        "hour": span >= 1.9 and np.ptp(moments % DAY) > HOUR,
    }
    return tuple(name for name, spanned in found.items() if spanned)


def date_features(column: Column, *, sampled: bool = False) -> Iterator[Feature]:
    """The trend comes first. It stands still beyond these dates, so that it cannot run away.

    Dates that were `sampled` from a table lie further apart than the table's own.
    """
    name, date = column.name, quoted(column.name)
    # A placeholder such as 1900-01-01 would make a month of dates seem to span years.
    moments = inliers(np.unique(column.values[np.isfinite(column.values)]))
    found = _cycles(moments, sampled=sampled)

    def unit(title: str, text: str) -> Feature:
        return Feature(title, "number", formula=parse(text, [column]))

    first, last = (number_text(end / DAY) for end in (moments[[0, -1]] if len(moments) else (0, 0)))
    yield unit(f"{name} trend" if found else name, f"clip({date}, {first}, {last})")
    for cycle, share in (("season", f"{date} / {YEAR_DAYS}"), ("hour", f"({date} % 1)")):
        if cycle in found:
            for wave in ("sin", "cos"):
                yield unit(f"{name} {cycle} {wave}", f"{wave}(2 * pi * {share})")
    if "weekday" in found:
        for number in np.unique((moments // DAY + 3) % 7).astype(int):
            yield unit(f"{name} {WEEKDAYS[number]}", f"weekday({date}) == {number + 1}")

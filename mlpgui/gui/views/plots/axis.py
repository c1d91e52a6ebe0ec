"""A plot's axis, for numbers, dates or times."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg

from mlpgui.data.encoding.encoder import Input
from mlpgui.data.table import Column, Floats, time_text

UNITS = {
    "s": (1, 5, 15, 30),
    "m": (1, 5, 15, 30),
    "h": (1, 3, 6, 12),
    "D": (1, 2, 7, 14),
    "M": (1, 2, 3, 6),
    "Y": (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000),
}
"""NumPy's units of time, with the round steps of each."""
FURTHEST = 2.5e14
"""In milliseconds: nearly the year 10,000."""


def date_ticks(low: float, high: float, characters: float) -> list[tuple[float, str]]:
    """Round moments, in milliseconds, with as many labels as fit in so many `characters`."""
    ends: Floats = np.clip(np.nan_to_num([low, high]), -FURTHEST, FURTHEST)
    for unit, steps in UNITS.items():
        first, last = ends.astype(np.int64).astype("M8[ms]").astype(f"M8[{unit}]").astype(np.int64)
        width = len(str(np.datetime64(0, unit))) + 3  # type: ignore[call-overload]
        for step in steps:
            if (last - first) / step * width <= characters:
                moments = np.arange(first + -first % step, last + 1, step).astype(f"M8[{unit}]")
                places = moments.astype("M8[ms]").astype(np.int64).tolist()
                texts = np.datetime_as_string(moments, "m" if unit == "h" else None).tolist()
                pairs = zip(places, texts, strict=True)
                return [(float(at), text.replace("T", " ")) for at, text in pairs if at >= low]
    return []


def time_ticks(low: float, high: float, characters: float) -> list[tuple[float, str]]:
    """The same for a time of day or a duration, in seconds."""
    least = (high - low) * len("00:00:00   ") / max(characters, 1)
    steps = [
        step * size for unit, size in (("s", 1), ("m", 60), ("h", 3600)) for step in UNITS[unit]
    ]
    step = next((step for step in steps if step >= least), 86_400 * np.ceil(least / 86_400))
    places = (np.arange(np.ceil(low / step), high // step + 1) * step).tolist()
    return [(at, time_text(at) if step < 60 else time_text(at)[:-3]) for at in places]


class Axis(pg.AxisItem):  # type: ignore[misc]
    def __init__(self, side: str) -> None:
        super().__init__(side)
        self._labels: dict[float, str] = {}
        self._find_ticks: Callable[[float, float, float], list[tuple[float, str]]] | None = None

    def follow(self, source: Column | Input | None) -> None:
        """Shows dates or times, if that is what the column holds."""
        self._find_ticks = None
        if source and (source.is_time or source.kind == "date"):
            self._find_ticks = time_ticks if source.is_time else date_ticks
        self.picture = None
        self.update()

    def tickValues(self, low: float, high: float, size: float) -> Any:
        if self._find_ticks is None:
            return self._thinned(super().tickValues(low, high, size), size / (high - low or 1))
        metrics = self.getViewWidget().fontMetrics()
        across = self.orientation == "bottom"
        # Up the side, a label needs a few lines however long it is.
        characters = (
            size / metrics.horizontalAdvance("0") if across else 5 * size / metrics.height()
        )
        self._labels = dict(self._find_ticks(low, high, characters))
        return [(1.0, list(self._labels))]

    def _thinned(self, levels: Any, scale: float) -> Any:
        """pyqtgraph always labels its main ticks, even where the labels run into each other."""
        if not levels or self.logMode or not (ticks := levels[0][1]):
            return levels
        spacing, metrics = levels[0][0], self.getViewWidget().fontMetrics()
        room = metrics.ascent()
        if self.orientation == "bottom":
            room = max(map(metrics.horizontalAdvance, self.tickStrings(ticks, 1, spacing))) + 6
        if not 0 < (pitch := abs(spacing * scale)) < room:
            return levels
        return [(spacing, ticks[:: int(min(len(ticks), room / pitch + 1))])]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> Any:
        if self._find_ticks is None:
            return super().tickStrings(values, scale, spacing)
        return [self._labels.get(value, "") for value in values]

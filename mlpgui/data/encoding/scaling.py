"""The centre and scale that bring a column's numbers near zero."""

from typing import Literal

import numpy as np

from mlpgui.data.table import Floats

Scaling = Literal["none", "standard", "range", "tempered"]

SOFT_LIMIT = 8.0
"""Tempered inputs approach this many scales from the centre, and never pass it."""

OUTLIER_JUMP = 4.0
FEWEST_ROWS, MOST_FOR_MEDIAN = 20, 10_000


def inliers(values: Floats) -> Floats:
    """The finite `values`, less a few that lie `OUTLIER_JUMP` times as far out as all the others.

    A real long tail thins out by degrees, so it has no such jump. One value may be far out in many
    rows, as 999999 is where it stands for “unknown”. No row is lost by it, so this is looser than
    the test for wild values.
    """
    if len(values) < FEWEST_ROWS:
        return values
    # Halves, so that the distance between the largest floats is finite.
    spaced = np.sort(values[:: 1 + len(values) // MOST_FOR_MEDIAN])
    distances = values / 2
    distances -= spaced[len(spaced) // 2] / 2
    np.abs(distances, out=distances)
    # Most columns have no jump, which shows without sorting them.
    if np.count_nonzero(distances >= distances.max() / OUTLIER_JUMP) > len(values) // 5:
        return values
    levels, counts = np.unique(distances, return_counts=True)
    further_levels = np.arange(len(levels) - 1, 0, -1)
    further_rows = len(values) - np.cumsum(counts)[:-1]
    few = (further_levels <= max(2, len(levels) // 50)) & (further_rows <= len(values) // 5)
    jumps = np.flatnonzero(few & (levels[:-1] > 0) & (levels[1:] / OUTLIER_JUMP > levels[:-1]))
    return values[distances <= levels[jumps[0]]] if len(jumps) else values


def centre_and_scale(values: Floats, scaling: Scaling) -> tuple[float, float]:
    """The scale is 0 where the values, which must be finite, do not vary."""
    if scaling == "none":
        return 0.0, 1.0
    low, high = float(values.min()), float(values.max())
    if scaling == "range" or low == high:
        return high / 2 + low / 2, high / 2 - low / 2
    modest, exponent = _modest(values, low, high)
    return float(np.ldexp(modest.mean(), exponent)), float(np.ldexp(modest.std(), exponent))


def mean_of(values: Floats) -> float:
    """The centre of standard scaling, without the cost of its scale."""
    low, high = float(values.min()), float(values.max())
    modest, exponent = _modest(values, low, high)
    return low if low == high else float(np.ldexp(modest.mean(), exponent))


def _modest(values: Floats, low: float, high: float) -> tuple[Floats, int]:
    """Squares of numbers near 1e300 or 1e-300 leave the range of a float. A power of two is exact."""
    exponent = int(np.frexp(max(abs(low), abs(high)))[1])
    return (values, 0) if abs(exponent) < 200 else (np.ldexp(values, -exponent), exponent)


def soften(scaled: Floats, limit: float | Floats) -> Floats:
    """Leave small values nearly as they are, and bend large ones towards ±limit."""
    ratio = np.clip(scaled / limit, -1e100, 1e100)
    softened: Floats = limit * ratio / np.sqrt(1 + ratio * ratio)
    return softened

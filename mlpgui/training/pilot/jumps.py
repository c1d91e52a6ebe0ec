"""Finds the values of an input at which the answer jumps, by growing one regression tree."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from mlpgui.data.table import Flags, Floats, Integers

ROWS_FOR_A_SPLIT, MOST_SPLITS, FEWEST_ROWS = 40, 64, 10
MOST_OUTPUTS = 8
LEAST_GAIN = 10
"""A split must explain so many rows' worth of its branch's variance."""
SURE, SHORTEST_RAMP = 4.0, 8


@dataclass(order=True)
class _Split:
    """Of `rows`, which are sorted by `column`, before the one at `place`."""

    loss: float
    column: int = field(compare=False)
    place: int = field(compare=False)
    rows: Integers = field(compare=False)


def find_jumps(inputs: Floats, wanted: Floats, numeric: Flags) -> Iterator[tuple[int, int, int]]:
    """A `numeric` column, and the rows just below and above its jump. The greatest come first."""
    wanted = wanted[:, np.argsort(-wanted.var(axis=0), kind="stable")[:MOST_OUTPUTS]]
    columns, outputs = np.ascontiguousarray(inputs.T), np.ascontiguousarray(wanted.T, np.float32)
    waiting = _best_split(columns, outputs, np.arange(len(inputs)))
    for _ in range(min(MOST_SPLITS, len(inputs) // ROWS_FOR_A_SPLIT)):
        if not waiting:
            return
        split = heapq.heappop(waiting)
        column, place, rows = split.column, split.place, split.rows
        if numeric[column] and _is_jump(columns[column, rows], wanted[rows], place):
            yield column, int(rows[place - 1]), int(rows[place])
        for side in (rows[:place], rows[place:]):
            for further in _best_split(columns, outputs, side):
                heapq.heappush(waiting, further)


def _best_split(columns: Floats, outputs: Floats, rows: Integers) -> list[_Split]:
    count = len(rows)
    centred = outputs[:, rows] - outputs[:, rows].mean(axis=1, keepdims=True)
    variance = float(np.square(centred).sum()) / count
    if count < FEWEST_ROWS or variance < 1e-9:
        return []
    values = columns[:, rows]
    order, before = values.argsort(axis=1), np.arange(1, count, dtype=np.float32)
    gains = sum(np.square(output[order[:, :-1]].cumsum(axis=1)) for output in centred)
    values = np.take_along_axis(values, order, axis=1)
    gains = gains * (count / before / (count - before)) * (values[:, 1:] > values[:, :-1])
    gains[:, [0, -1]] = 0
    column, place = divmod(int(gains.argmax()), count - 1)
    gain = float(gains[column, place])
    worthwhile = gain > LEAST_GAIN * variance
    return [_Split(-gain, column, place + 1, rows[order[column]])] if worthwhile else []


def _is_jump(values: Floats, wanted: Floats, place: int) -> bool:
    """A tree also splits a slope. So the step must add to a line and to a ramp around it."""
    count, ranks = len(values), np.arange(len(values))
    answers = wanted @ (wanted[place:].mean(axis=0) - wanted[:place].mean(axis=0))
    middles = (np.searchsorted(values, values) + np.searchsorted(values, values, "right")) / 2
    reach = max(SHORTEST_RAMP, min(place, count - place) / 2)
    smooth = np.column_stack([np.ones(count), values, np.clip((middles - place) / reach, -1, 1)])
    both = np.column_stack([answers, ranks >= place])
    left, step = (both - smooth @ np.linalg.lstsq(smooth, both)[0]).T
    if step @ step < 1e-6:
        return False
    explained = (left @ step) ** 2 / (step @ step)
    unexplained = max(left @ left - explained, 0.0) / count
    return bool(left @ step > 0 and explained > SURE**2 * unexplained)

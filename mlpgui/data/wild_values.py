"""Finds the odd number that is far beyond all the others, and tells it from a long tail.

Its row may be left out, so the test is strict. Scaling has a looser one, as it loses no row.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlpgui.data.reading.notes import WildCells, wild_target
from mlpgui.data.table import Column, Floats, Integers, Table
from mlpgui.notes import Note

TAIL = 20
"""So many of the next largest values show how fast the column's own tail grows."""
LEAST_GAP, TAIL_GAPS = 10, 9
"""A wild value is this many times as far out as the rest, and more where the tail is heavy."""
FEW, MOST_SHARE = 3, 0.002
PROBE_ROWS, MOST_COLUMNS, MOST_NOTES = 2000, 500, 3
MEND = "If it is a slip, mend it in the file."


def wild_rows(column: Column) -> Integers:
    none = np.empty(0, np.intp)
    if column.kind != "numeric":
        return none
    values = column.values
    probe = values[:: 1 + len(values) // PROBE_ROWS]
    probe = np.sort(probe[~np.isnan(probe)]) / 2
    if len(probe) < TAIL // 2:
        return none
    # Halves, because the difference of two huge numbers can overflow.
    middle, edge = probe[len(probe) // 2], FEW + len(probe) // 100
    farthest = max(np.fmax.reduce(values) / 2 - middle, middle - np.fmin.reduce(values) / 2)
    if farthest / LEAST_GAP <= max(probe[-1 - edge] - middle, middle - probe[edge]):
        return none
    distances = np.nan_to_num(np.abs(values / 2 - middle))
    most = max(FEW, int(MOST_SHARE * len(values)))
    outermost = np.argsort(-distances)[: min(most + TAIL, len(values) // 2 + FEW)]
    outermost = outermost[distances[outermost] > 0]
    return np.sort(outermost[: _count_beyond_the_tail(np.log(distances[outermost]), most)])


def _count_beyond_the_tail(logs: Floats, most: int) -> int:
    """`logs` fall. In a power-law tail, the gap below the top is about the mean excess (Hill's)."""
    for count in np.flatnonzero(-np.diff(logs[: most + 1]) > np.log(LEAST_GAP))[::-1] + 1:
        tail = logs[count : count + TAIL]
        if len(tail) >= 5 and logs[count - 1] - tail[0] > TAIL_GAPS * (tail - tail[-1]).mean():
            return int(count)
    return 0


def describe_wild(table: Table, column: Column, rows: Integers) -> WildCells:
    others = np.delete(column.values, rows)
    value, low, high = map(float, (column.values[rows[0]], np.nanmin(others), np.nanmax(others)))
    return WildCells(table.row_number(rows[0]), column.name, value, low, high, len(rows))


def without_wild(targets: Sequence[Column]) -> tuple[list[Column], tuple[int, ...]]:
    """The targets with gaps for their wild values, and the rows that had one."""
    kept, rows = [], set[int]()
    for target in targets:
        if len(wild := wild_rows(target)):
            target = replace(target, values=target.values.copy())
            target.values[wild] = np.nan
            rows.update(wild.tolist())
        kept.append(target)
    return kept, tuple(sorted(rows))


def wild_notes(table: Table, inputs: Sequence[Column], targets: Sequence[Column]) -> list[Note]:
    notes: list[Note] = []
    for column in (*targets, *inputs[:MOST_COLUMNS]):
        if len(notes) < MOST_NOTES and len(rows := wild_rows(column)):
            cells = describe_wild(table, column, rows)
            notes.append(wild_target(cells) if column in targets else Note(str(cells), MEND))
    return notes

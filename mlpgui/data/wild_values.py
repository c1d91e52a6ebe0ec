"""Finds the odd number that is far beyond all the others, and tells it from a long tail."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlpgui.data.table import Column, Floats, Integers, Table, listing, number_text
from mlpgui.notes import Note

TAIL = 20
"""So many of the next largest values show how fast the column's own tail grows."""
LEAST_GAP, TAIL_GAPS = 10, 9
"""A wild value is this many times as far out as the rest, and more where the tail is heavy."""
FEW, MOST_SHARE = 3, 0.002
PROBE_ROWS, MOST_COLUMNS, MOST_NOTES = 2000, 500, 3
HIGHEST_MARK, FEWEST_MARKED = -9, 3
"""Nearer to zero, a negative number that columns share is as likely a code, as in ±1."""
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


def describe_wild(table: Table, column: Column, rows: Integers) -> str:
    """Names the first of these cells, as the start of a sentence."""
    others = np.delete(column.values, rows)
    more = (
        f" So are {len(rows) - 1:,} more."
        if len(rows) > 2
        else " So is 1 more."
        if len(rows) > 1
        else ""
    )
    return (
        f"Row {table.row_number(rows[0]):,}, column “{column.name}”: "
        f"{column.values[rows[0]]:.10g} is far beyond the other values, which run from "
        f"{np.nanmin(others):.6g} to {np.nanmax(others):.6g}.{more}"
    )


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
            fact = describe_wild(table, column, rows)
            notes.append(_left_out(fact) if column in targets else Note(fact, MEND))
    return notes + _mark_notes([*targets, *inputs[:MOST_COLUMNS]])


def _left_out(fact: str) -> Note:
    outcome = "Such a row is left out of training and scoring."
    return Note(f"{fact} {outcome}", "If it is right, keep it.", "--keep-wild")


def _mark_notes(columns: Sequence[Column]) -> list[Note]:
    """A number such as -200, too common to be wild, that is the only negative in several columns."""
    marked: dict[str, list[str]] = {}
    for column in (column for column in columns if column.kind == "numeric"):
        probe = column.values[:: 1 + len(column.values) // PROBE_ROWS]
        below = probe[probe < 0]
        if len(below) > 1 and below.min() == below.max() <= HIGHEST_MARK:
            marked.setdefault(number_text(below[0]), []).append(column.name)
    return [
        Note(
            f"{mark} is the only negative number in {listing(names, 3)}, and is taken as a value.",
            "If it marks a gap, list it as missing.",
            f"--missing={mark}",
        )
        for mark, names in marked.items()
        if len(names) >= FEWEST_MARKED
    ]

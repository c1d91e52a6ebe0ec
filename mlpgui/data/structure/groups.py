"""Finds a repeating identifier, such as a patient's, and tells it from an ordinary category.

New rows bring the categories that training saw, but other individuals. A name often tells which a
column holds. Where it does not, an individual shows in rows that are alike in the other columns.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from mlpgui.data.structure.names import named_as, names_a_kind_of_individual
from mlpgui.data.table import MISSING_CODE, Column, Flags, Integers

FEWEST_NAMED, FEWEST_PLAIN, FEWEST_UNNAMED = 5, 8, 20
"""How many values an identifier has: with a name that says so, with every sign of it, and otherwise."""
FEW_ROWS_EACH = 30
ALIKE = 0.5
"""Rows are alike in a column that varies within groups by under this share of between them."""
MOST_COLUMNS, MOST_ROWS, MOST_UNNAMED, PROBE_ROWS = 24, 20_000, 30, 500
MOST_PAIRS = 3000
NUMBERED = re.compile(r"(.{1,200})[-_. ][a-zA-Z]{0,5}\d{1,4}(\.[a-zA-Z]\w{1,3})?")


def find_group(
    candidates: Sequence[Column], inputs: Sequence[Column], targets: Sequence[Column]
) -> Column | None:
    """`candidates` are in the table's order. One that is named as an identifier comes first."""
    whole = [c for c in candidates if len(c.labels) >= FEWEST_NAMED or _holds_whole_numbers(c)]
    named = [column for column in whole if named_as(column.name) == "individual"]
    others = sorted((c for c in whole if c not in named), key=lambda c: not c.has_labels)
    for tried in (named, others[:MOST_UNNAMED]):
        found = [c for c in tried if _identifies(c, inputs, targets, first=c is candidates[0])]
        if found:
            # The coarsest, since keeping a household together keeps its members together too.
            return min(found, key=lambda column: len(np.unique(column.values[~column.missing])))
    # A serial number may begin with anything, such as its year, so only the rows can tell.
    for column in whole:
        stems = by_stem(column)
        if stems is not column and _identifies(
            replace(stems, name=""), inputs, targets, first=True
        ):
            return stems
    return None


def by_stem(column: Column) -> Column:
    """Names such as `S01_1` and `S01_2`, one for each row, without their last number."""
    named_rows = np.count_nonzero(~column.missing)
    if not FEWEST_NAMED <= len(column.labels) == named_rows <= 10 * MOST_ROWS:
        return column
    found = list(takewhile(bool, map(NUMBERED.fullmatch, column.labels)))
    if len(found) < len(column.labels):
        return column
    stems, codes = np.unique([match[1] for match in found if match], return_inverse=True)
    values = np.append(codes, MISSING_CODE).astype(np.int32)[column.values]
    return Column(column.name, "nominal", values, tuple(stems.tolist()))


def is_panel(column: Column, time: Column) -> bool:
    """Whether it names a few long series side by side, such as sensors', whose future is what is new."""
    if names_a_kind_of_individual(column.name):
        return False
    rows, series = len(column.values), len(np.unique(column.values))
    return rows > FEW_ROWS_EACH * series and rows >= 2 * len(np.unique(time.values))


def _holds_whole_numbers(column: Column) -> bool:
    is_plain = column.kind == "numeric" and not column.is_time
    return is_plain and not (column.values[:PROBE_ROWS] % 1 > 0).any()


def _identifies(
    column: Column, inputs: Sequence[Column], targets: Sequence[Column], *, first: bool
) -> bool:
    name = named_as(column.name)
    if name == "category" and not column.has_labels and not re.search(r"(?i)id$", column.name):
        return False
    rows: Integers = np.flatnonzero(~column.missing)
    unnamed_number = name is None and not column.has_labels and not first
    if unnamed_number and not _could_be_codes(column, rows):
        return False
    rows = _whole_groups(column, rows)
    codes = column.values[rows]
    boundary = codes[1:] != codes[:-1]
    count = int(boundary.sum()) + 1
    fewest, rows_each = (FEWEST_NAMED, 1.15) if name == "individual" else (FEWEST_PLAIN, 1.5)
    if (
        count < fewest
        or len(rows) < rows_each * count
        or 2 * np.unique(codes, return_counts=True)[1].max() > len(rows)
    ):
        return False
    serial = not column.has_labels or all(re.search(r"\d", label) for label in column.labels[:50])
    # A few words under “subject” are likelier what is taught than who was tested.
    if name == "individual" and (
        serial or count >= FEWEST_UNNAMED or column.name.lower() != "subject"
    ):
        return True
    others = [other for other in inputs if other.name != column.name][:MOST_COLUMNS]
    pairs = _neighbours(rows, ~boundary), _neighbours(rows, boundary)
    alike = sum(_spread_within(other, *pairs) < ALIKE for other in others)
    looks_alike = alike >= max(2, len(others) / 3)
    one_answer = all(_spread_within(target, *pairs) == 0 for target in targets)
    small = len(rows) <= FEW_ROWS_EACH * count
    if name == "category" or count < FEWEST_UNNAMED:
        return looks_alike and one_answer
    return (looks_alike and (serial or small or one_answer)) or (one_answer and serial and small)


def _could_be_codes(column: Column, rows: Integers) -> bool:
    """Whether the numbers fill their range evenly, as 1, 2, 3 … or long codes do, and measurements do not."""
    values = column.values[rows[:: 1 + len(rows) // MOST_ROWS]]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    if high - low + 1 < FEWEST_PLAIN or not (
        high - low < len(rows) or 1e4 <= low < high < 10 * low < 1e18
    ):
        return False
    shares = np.histogram(values, 4)[0] / len(values)
    return bool(shares.min() > 0.12)


def _whole_groups(column: Column, rows: Integers) -> Integers:
    """The rows in order of the column, and at random within a value. Of many, the first groups."""
    if len(rows) > 10 * MOST_ROWS:
        lowest = np.partition(column.values[rows], 10 * MOST_ROWS)[10 * MOST_ROWS]
        rows = rows[column.values[rows] <= lowest]
    rows = np.random.default_rng(0).permutation(rows)
    return rows[np.argsort(column.values[rows], kind="stable")]


def _neighbours(rows: Integers, chosen: Flags) -> Integers:
    """Enough of the `chosen` pairs of consecutive rows, as a line of firsts and one of seconds."""
    firsts = np.flatnonzero(chosen)
    firsts = firsts[:: 1 + len(firsts) // MOST_PAIRS]
    return np.array([rows[firsts], rows[firsts + 1]])


def _spread_within(column: Column, within: Integers, between: Integers) -> float:
    """How much neighbouring rows of one group differ, as a share of those of neighbouring groups.

    Neighbours, so that a quantity which merely goes with other columns does not pass for a name.
    """
    paired = column.take(np.hstack([within, between]))
    if column.has_labels:
        steps = (paired.values[0] != paired.values[1]).astype(float)
    else:
        _, levels, counts = np.unique(paired.values, return_inverse=True, return_counts=True)
        ranks = (np.cumsum(counts) - counts)[levels]
        steps = np.square(ranks[0] - ranks[1], dtype=float)
    usable, is_within = ~paired.missing.any(axis=0), np.arange(len(steps)) < within.shape[1]
    inner, outer = steps[usable & is_within], steps[usable & ~is_within]
    if len(inner) < FEWEST_NAMED or np.count_nonzero(outer) < FEWEST_NAMED:
        return np.inf
    return float(inner.mean() / outer.mean())

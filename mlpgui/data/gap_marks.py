"""Numbers that stand for a missing value. The reader drops the sure ones, and others are noted."""

import re
from collections.abc import Sequence

import numpy as np

from mlpgui.data.table import Column, Floats, listing, number_text
from mlpgui.notes import Note

_NINES = re.compile(r"-9{2,}(?:\.9+)?|-999\.25|9{3,}(?:\.9+)?")
FAR_BELOW, FAR_ABOVE = 3, 5
HIGHEST_MARK, FEWEST_MARKED, PROBE_ROWS = -9, 3, 2000
"""Nearer to zero, a negative number that columns share is as likely a code, as in ±1."""


def is_sure_mark(number: float, values: Floats, known: Sequence[float]) -> bool:
    """Whether it is all nines, and far beyond both the column's other values and any `known` ones."""
    if not _NINES.fullmatch(number_text(number)):
        return False
    others = np.append(values[np.isfinite(values) & (values != number)], known)
    if len(others) < 2:
        return False
    return bool(
        number <= FAR_BELOW * others.min() if number < 0 else number >= FAR_ABOVE * others.max()
    )


def likely_mark_notes(columns: Sequence[Column]) -> list[Note]:
    """Of a number such as -200 that is the only negative in several columns."""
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

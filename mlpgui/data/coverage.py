"""Where the training rows lie among their numeric inputs, told without keeping any of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from mlpgui.data.table import Column, Flags, Floats, Integers
from mlpgui.data.wild_values import wild_rows

MOST_INPUTS, MOST_ROWS, FEWEST_ROWS = 24, 4000, 30
MOST_PATCHES, ROWS_IN_A_PATCH, ROUNDS = 16, 25, 8
MARGIN = 1.3
"""A row is unlike the others once it is this many times as far out as a patch's farthest."""
THINNEST = 1e-4
"""Inputs that add up to a constant leave a direction without spread, but for their rounding."""


@dataclass(frozen=True, eq=False)
class Coverage:
    """Round patches, in coordinates in which the inputs are uncorrelated and equally spread.

    A row's coordinates are `(values - mean) @ whitening`. So a row lies far from every patch if it
    breaks a relation between the inputs, or falls in a hole between the training rows.
    """

    names: tuple[str, ...]
    mean: Floats
    whitening: Floats
    centres: Floats
    radii: Floats

    def remoteness(self, values: Floats) -> Floats:
        """Above 1 outside every patch. NaN for a row with a gap."""
        with np.errstate(all="ignore"):
            distances = _distances((values - self.mean) @ self.whitening, self.centres)
            return np.asarray((distances / self.radii).min(axis=1))

    def excludes(self, values: Floats) -> Flags:
        return self.remoteness(values) > 1


def fit_coverage(inputs: Sequence[Column], rows: Integers) -> Coverage | None:
    """None where a range for each input says all that there is to say."""
    rows = rows[:: 1 + len(rows) // MOST_ROWS]
    sample = (column.take(rows) for column in inputs if column.kind == "numeric")
    columns = list(islice(filter(_is_measured, sample), MOST_INPUTS))
    if len(columns) < 2:
        return None
    values = np.column_stack([column.values for column in columns])
    values = np.delete(values, np.concatenate([wild_rows(column) for column in columns]), axis=0)
    values = values[~np.isnan(values).any(axis=1)]
    if len(values) < max(FEWEST_ROWS, 5 * len(columns)):
        return None
    with np.errstate(all="ignore"):
        mean, spread = values.mean(axis=0), values.std(axis=0)
    if not np.all((spread > 1e-150) & (spread < 1e150)):
        return None
    variances, axes = np.linalg.eigh(np.corrcoef(values.T))
    whitening = _rounded(axes / np.sqrt(np.maximum(variances, THINNEST))) / spread[:, None]
    centres, radii = map(_rounded, _patches((values - mean) @ whitening))
    return Coverage(tuple(column.name for column in columns), mean, whitening, centres, radii)


def _rounded(numbers: Floats) -> Floats:
    """The last digits, and the sign of a zero, would differ between systems' model files."""
    return numbers.round(7) + 0.0


def _is_measured(column: Column) -> bool:
    """A value that is nearly always the same would put every other one far out."""
    known = column.values[~column.missing]
    return len(known) > 0.8 * len(column.values) and np.mean(known == np.median(known)) < 0.9


def _distances(points: Floats, centres: Floats) -> Floats:
    squares = (
        np.square(points).sum(axis=1)[:, None]
        - 2 * points @ centres.T
        + np.square(centres).sum(axis=1)
    )
    return np.asarray(np.sqrt(np.maximum(squares, 0)))


def _patches(points: Floats) -> tuple[Floats, Floats]:
    """By k-means. A centre is a mean of several rows, and so gives none of them away."""
    count = max(1, min(MOST_PATCHES, len(points) // ROWS_IN_A_PATCH))
    centres = points[np.random.default_rng(0).choice(len(points), count, replace=False)]
    for _ in range(ROUNDS):
        members = np.eye(len(centres))[_distances(points, centres).argmin(axis=1)]
        members = members[:, members.sum(axis=0) >= 5]
        centres = members.T @ points / members.sum(axis=0)[:, None]
    distances = _distances(points, centres)
    own = np.where(distances == distances.min(axis=1, keepdims=True), distances, 0)
    typical = np.median(distances.min(axis=1))
    return centres, MARGIN * np.maximum(own.max(axis=0), max(typical, 0.1))

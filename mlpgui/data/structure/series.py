"""Finds the date by which a table's rows are a series, in which neighbours give each other away."""

from collections.abc import Sequence

import numpy as np

from mlpgui.data.structure.names import is_birth_date
from mlpgui.data.table import Column, Floats, Integers

FEWEST_ROWS, FEWEST_MOMENTS = 20, 10
MOST_ROWS, MOST_COLUMNS, MOST_DATES = 20_000, 20, 5
SURE = 3.5
"""In standard errors, so that about one table of unrelated rows in a thousand passes."""
CURVE_TERMS = 6
SPANS = (1, 5, 25)
"""A slow drift under much noise shows only in the mean of many neighbours."""


def find_time(
    dates: Sequence[Column],
    inputs: Sequence[Column],
    targets: Sequence[Column],
    *,
    may_be_curve: bool = False,
) -> Column | None:
    """Where the target `may_be_curve`, to depend smoothly on the date does not make it a series."""
    dates = [date for date in dates if not is_birth_date(date.name)][:MOST_DATES]
    return next((date for date in dates if _is_series(date, inputs, targets, may_be_curve)), None)


def _is_series(
    date: Column, inputs: Sequence[Column], targets: Sequence[Column], may_be_curve: bool
) -> bool:
    rows = np.flatnonzero(~np.any([column.missing for column in (date, *targets)], axis=0))
    moments = np.unique(date.values[rows])
    if len(rows) < max(FEWEST_ROWS, len(date.values) / 4) or len(moments) < FEWEST_MOMENTS:
        return False
    rises = np.sign(np.diff(date.values[rows]))
    in_order = abs(rises.sum()) > 0.8 * np.count_nonzero(rises)
    gaps = np.diff(moments)
    regular = np.mean(gaps < 1.15 * np.quantile(gaps, 0.05)) > 0.7
    rows = np.random.default_rng(0).permutation(rows)
    rows = rows[np.argsort(date.values[rows], kind="stable")]
    # A stretch keeps each row's neighbours, and a thinned sample shows the slow changes.
    samples = [rows[-MOST_ROWS:]]
    if len(rows) >= MOST_ROWS:
        samples.append(rows[:: 1 + len(rows) // MOST_ROWS])
    others = [column for column in inputs if column.kind != "date"][:MOST_COLUMNS]
    if len(rows) >= 2 * len(moments) and (key := _series_key(date, others, samples[0])):
        # In a table of several series, a row's neighbours are those of its own.
        others = [key, *(column for column in others if column.name != key.name)]
        samples.append(samples[0][np.argsort(key.values[samples[0]], kind="stable")])
    # Dates in no order may be an attribute, like an age, on which the target depends smoothly.
    terms = CURVE_TERMS if may_be_curve or not (in_order or regular) else 1
    for sample in samples:
        smooth = np.vander(np.linspace(-1, 1, len(sample)), terms)
        for target in targets[:MOST_COLUMNS]:
            signal = _signal(target, sample)
            if any(_depends(_residual(signal, smooth, known, sample)) for known in ([], others)):
                return True
    return False


def _series_key(date: Column, columns: Sequence[Column], rows: Integers) -> Column | None:
    """A column of a few values, none of which comes twice on one date. It is returned as labels."""
    for column in columns:
        values = np.unique(column.values[rows])
        if 1 < len(values) <= len(rows) / FEWEST_MOMENTS:
            codes = np.minimum(np.searchsorted(values, column.values), len(values) - 1)
            pairs = np.unique(date.values[rows], return_inverse=True)[1] * len(values) + codes[rows]
            if len(np.unique(pairs)) > 0.95 * len(rows):
                return Column(column.name, "nominal", codes)
    return None


def _signal(column: Column, rows: Integers) -> Floats:
    """Numbers with their extremes reined in, or whether the label is the commonest."""
    values = column.values[rows]
    if column.has_labels:
        return np.asarray(values == np.bincount(values[values >= 0]).argmax(), float)
    known = values[~np.isnan(values)]
    low, middle, high = np.quantile(known if len(known) else [0.0], [0.002, 0.5, 0.998])
    scale = max(abs(low), abs(high)) or 1.0
    return np.asarray(np.nan_to_num(np.clip(values, low, high) / scale - middle / scale))


def _residual(signal: Floats, smooth: Floats, inputs: Sequence[Column], rows: Integers) -> Floats:
    """What the inputs leave unexplained, since their effect can hide a drift."""
    numbers = [_signal(column, rows) for column in inputs if not column.has_labels]
    basis = np.column_stack([smooth, *numbers[: len(rows) // 5]])
    for column in (column for column in inputs if column.has_labels):
        codes = column.values[rows] + 1
        counts = np.bincount(codes)
        if 5 * np.count_nonzero(counts) <= len(rows):
            signal = signal - (np.bincount(codes, signal) / np.maximum(counts, 1))[codes]
    return np.asarray(signal - basis @ np.linalg.lstsq(basis, signal)[0])


def _depends(residual: Floats) -> bool:
    """Whether a row goes with the mean of those just before it."""
    if residual.std() < 1e-9:
        return False
    sums = np.append(0, np.cumsum(residual))
    for span in (span for span in SPANS if 8 * span <= len(residual)):
        products = residual[span:] * (sums[span:-1] - sums[: -span - 1])
        if products.sum() > SURE * np.sqrt(products @ products):
            return True
    return False

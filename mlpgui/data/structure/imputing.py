"""Fills the gaps in a group's column, since a row without its group still gives that group away."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlpgui.data.table import Column, Floats, Integers

MOST_COLUMNS, MOST_PAIRS, FEWEST_KNOWN, CHECKED_ROWS = 50, 100_000_000, 500, 500
BLOCK_CELLS, LEAST_VARIANCE = 1 << 20, 1e-4
OFTEN = 0.25
"""Where fewer rows lie nearest to one of their own group, the inputs do not tell the groups apart."""


def imputed(group: Column, inputs: Sequence[Column]) -> Column:
    """A gap takes the group of the nearest row that has one, if that works for the other rows."""
    gaps, known = np.flatnonzero(group.missing), np.flatnonzero(~group.missing)
    inputs = [column for column in inputs if column.name != group.name][:MOST_COLUMNS]
    if not (len(gaps) and len(known) > 1 and inputs):
        return group
    affordable = max(FEWEST_KNOWN, MOST_PAIRS // max(len(gaps), CHECKED_ROWS))
    known = np.random.default_rng(0).permutation(known)[:affordable]
    codes = np.unique(group.values[known], return_inverse=True)[1]
    points = _ranks(inputs, known, known)
    weights = _weights(points, codes)
    points *= weights
    others = _nearest(points[:CHECKED_ROWS], points, among_them=True)
    if np.mean(codes[others] == codes[:CHECKED_ROWS]) < OFTEN:
        return group
    values = group.values.copy()
    values[gaps] = values[known[_nearest(_ranks(inputs, gaps, known) * weights, points)]]
    return replace(group, values=values)


def _ranks(inputs: Sequence[Column], rows: Integers, among: Integers) -> Floats:
    """From 0 to 1, so that neither a column's unit nor a wild value counts."""
    ranks = [np.searchsorted(np.sort(c.values[among]), c.values[rows]) for c in inputs]
    return np.asarray(np.transpose(ranks) / len(among), np.float32)


def _weights(points: Floats, codes: Integers) -> Floats:
    """A column counts for more the less it varies within groups, and not at all if as much as ever."""
    counts = np.bincount(codes)
    means = np.transpose([np.bincount(codes, column) / counts for column in points.T])
    within = np.square(points - means[codes]).sum(axis=0) / max(1, len(codes) - len(counts))
    within, overall = np.maximum([within, points.var(axis=0)], LEAST_VARIANCE)
    return np.asarray(np.sqrt(np.maximum(1 / within - 1 / overall, 0)), np.float32)


def _nearest(points: Floats, known: Floats, *, among_them: bool = False) -> Integers:
    """Points that are `among_them` are the first of the known ones, and do not find themselves."""
    half_squares, found = np.square(known).sum(axis=1) / 2, []
    step = 1 + BLOCK_CELLS // len(known)
    for start in range(0, len(points), step):
        nearness = points[start : start + step] @ known.T - half_squares
        if among_them:
            np.fill_diagonal(nearness[:, start:], -np.inf)
        found.append(nearness.argmax(axis=1))
    return np.concatenate(found)

"""Divides rows into those to learn from and those to test on, exactly as Weka does."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mlpgui.data.java_random import JavaRandom
from mlpgui.data.problem import Problem
from mlpgui.data.table import Integers
from mlpgui.errors import UserError


class Split(NamedTuple):
    train: Integers
    test: Integers


def check_folds(rows: int, count: int) -> None:
    if not 2 <= count <= rows:
        raise UserError(
            f"Cross-validation needs from 2 folds to one for each row, and {count:,} folds "
            f"were asked of {rows:,} rows. Choose another number of folds."
        )


def folds(problem: Problem, count: int, seed: int, rows: Integers | None = None) -> Iterator[Split]:
    """Cross-validation's folds over `rows` (all by default), stratified for classes."""
    rows = np.arange(problem.table.rows) if rows is None else rows
    check_folds(len(rows), count)
    generator = JavaRandom(seed)
    order = generator.shuffled(rows)
    if problem.classes:
        grouped = _grouped(order, problem.targets[0].values)
        order = np.concatenate([grouped[start::count] for start in range(count)])
    blocks = np.array_split(order, count)
    return (
        Split(generator.shuffled(np.concatenate(blocks[:fold] + blocks[fold + 1 :])), blocks[fold])
        for fold in range(count)
    )


def training_count(rows: int, percent: float) -> int:
    training = math.floor(rows * percent / 100 + 0.5) if 0 < percent < 100 else rows * (percent > 0)
    if not 0 < training < rows:
        raise UserError(
            f"Training on {percent:g}% of {rows:,} rows leaves none to "
            f"{'test on' if training > 0 else 'learn from'}. Choose another percentage."
        )
    return training


def percentage_split(rows: int, percent: float, seed: int) -> Split:
    training, order = training_count(rows, percent), JavaRandom(seed).shuffled(np.arange(rows))
    return Split(order[:training], order[training:])


def hold_out(problem: Problem, rows: Integers, share: float, seed: int) -> Split:
    """Set aside a random share of `rows`, spread evenly over the classes or the target's range."""
    count = min(max(1, round(share * len(rows))), len(rows) - 1)
    shuffled = np.random.default_rng(seed).permutation(len(rows))
    ranked = shuffled[np.argsort(problem.targets[0].values[rows[shuffled]], kind="stable")]
    held = np.zeros(len(rows), bool)
    held[ranked[((np.arange(count) + 0.5) * len(rows) / max(count, 1)).astype(int)]] = True
    return Split(rows[~held], rows[held])


def _grouped(order: Integers, classes: Integers) -> Integers:
    """Weka gathers each class by swaps, which gives another order than a stable sort."""
    order = order.copy()
    start = 0
    while start < len(order):
        rest = order[start:]
        members = np.flatnonzero(classes[rest] == classes[rest[0]]).data
        swapped = rest.data
        for front, member in enumerate(members):
            swapped[front], swapped[member] = swapped[member], swapped[front]
        start += len(members)
    return order

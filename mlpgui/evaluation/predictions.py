"""Answers beside the truth, for rows that have a target."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlpgui.data.encoding.encoder import Input, label_positions
from mlpgui.data.encoding.targets import chosen_classes, target_values
from mlpgui.data.problem import Problem
from mlpgui.data.roles.one_hot import target_columns
from mlpgui.data.table import MISSING_CODE, Column, Floats, Integers, Table
from mlpgui.errors import Progress, UserError, unwatched
from mlpgui.network.model import Model

MOST_NEW_CLASSES, OTHER_CLASSES = 50, "(other new classes)"


@dataclass(frozen=True, eq=False)
class Predictions:
    """`truth` is class positions, or a column for each numeric target, as `answers` has.

    `classes` ends with any that the network never learnt, and gives the probability 0.
    `guesses` holds what would be answered without looking at the inputs, a row for each fit,
    and `fits` says which fit answered each row. `unlabelled` weighs the rows without a target.
    Rows that share a number in `blocks`, such as a patient's, are not independent evidence.
    `thresholds` holds the one that decided each row, where two classes are not parted at a half.
    """

    names: tuple[str, ...]
    classes: tuple[str, ...]
    rows: Integers
    truth: NDArray[Any]
    answers: Floats
    weights: Floats
    guesses: Floats
    fits: Integers
    unlabelled: float = 0
    blocks: Integers | None = None
    thresholds: Floats | None = None

    @property
    def predicted(self) -> Integers:
        return chosen_classes(self.answers, self.thresholds)

    @property
    def wanted(self) -> Floats:
        """The perfect answers."""
        if not self.classes:
            return self.truth
        return np.asarray(self.truth[:, None] == np.arange(len(self.classes)), np.float64)


def blind_guess(problem: Problem, rows: Integers) -> Floats:
    """Weka's baseline from labelled training rows: the mean, or the smoothed class shares."""
    truth = problem.targets[0].values[rows] if problem.classes else target_values(problem, rows)
    return _guess(truth, problem.weights[rows], len(problem.classes))


def _guess(truth: NDArray[Any], weights: Floats, classes: int) -> Floats:
    weights = weights if weights.any() else np.ones(len(weights))
    if not classes:
        # Measured from one of the values, the mean of a constant is exactly that constant.
        start = truth[:1].sum(axis=0)
        return np.asarray(start + (weights / (weights.sum() or 1.0)) @ (truth - start))
    totals = np.bincount(truth, weights, classes) + 1.0
    return np.asarray(totals / totals.sum())


def predict_and_compare(
    model: Model,
    table: Table,
    rows: Integers | None = None,
    guess: Floats | None = None,
    progress: Progress = unwatched,
) -> Predictions:
    """Answer for those of `rows` that have a target. Without a `guess`, they supply their own."""
    rows = np.arange(table.rows) if rows is None else rows
    targets = [
        column.take(rows) for column in target_columns(table, model.target.names, model.classes)
    ]
    known = ~np.any([target.missing for target in targets], axis=0)
    all_weights = np.ones(len(rows)) if table.weights is None else table.weights[rows]
    weights = all_weights[known]
    truth: NDArray[Any]
    answers, classes = model.predict(table, rows[known], progress), model.classes
    if classes:
        truth, classes = with_new_classes(targets[0].take(np.flatnonzero(known)), classes)
    else:
        truth = np.column_stack([Input(t.name, "numeric", ()).cells(t)[known] for t in targets])
    guess = _guess(truth, weights, len(classes)) if guess is None else guess
    return Predictions(
        model.target.names,
        classes,
        rows[known],
        truth,
        widened(answers, len(classes)),
        weights,
        widened(guess[None], len(classes)),
        np.zeros(len(truth), np.int32),
        float(all_weights[~known].sum()),
        thresholds=None if model.threshold is None else np.full(len(truth), model.threshold),
    )


def with_new_classes(column: Column, learnt: tuple[str, ...]) -> tuple[Integers, tuple[str, ...]]:
    """Each row's position among the classes: those `learnt`, then the column's others."""
    truth = label_positions(column, learnt)
    rows = np.flatnonzero(truth == MISSING_CODE)
    if not len(rows):
        return truth, learnt
    _, firsts, codes = np.unique(column.values[rows], return_index=True, return_inverse=True)
    new = [column.text(int(row)) for row in rows[firsts[: MOST_NEW_CLASSES + 1]]]
    if len(firsts) > MOST_NEW_CLASSES:
        new[-1] = OTHER_CLASSES
    truth = truth.copy()
    truth[rows] = len(learnt) + np.minimum(codes, MOST_NEW_CLASSES)
    return truth, (*learnt, *new)


def widened(answers: Floats, classes: int) -> Floats:
    more = classes - answers.shape[1]
    return np.pad(answers, ((0, 0), (0, more))) if more > 0 else answers


def pooled(parts: Sequence[Predictions]) -> Predictions:
    """The folds' predictions as one set, in the table's order. Only a lone part has thresholds."""
    rows = np.concatenate([part.rows for part in parts])
    order = np.argsort(rows, kind="stable")
    weights = np.concatenate([part.weights for part in parts])[order]
    if not weights.any():
        raise UserError("None of the test rows has a target and a weight, so there is no score.")
    return Predictions(
        parts[0].names,
        parts[0].classes,
        rows[order],
        np.concatenate([part.truth for part in parts])[order],
        np.concatenate([part.answers for part in parts])[order],
        weights,
        np.concatenate([part.guesses for part in parts]),
        np.repeat(np.arange(len(parts)), [len(part.rows) for part in parts])[order],
        sum(part.unlabelled for part in parts),
        thresholds=parts[0].thresholds[order] if parts[0].thresholds is not None else None,
    )


def random_folds(blocks: Integers, count: int, random: np.random.Generator) -> Integers:
    """A fold for each tested row, which it shares with the others of its block."""
    distinct, numbers = np.unique(blocks, return_inverse=True)
    folds: Integers = random.permutation(len(distinct))[numbers] % count
    return folds

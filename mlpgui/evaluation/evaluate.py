"""Tests a recipe: trains it afresh on each fold, and pools the predictions for unseen rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from mlpgui.cores import in_parallel, usable_cores
from mlpgui.data.problem import Problem
from mlpgui.data.reading.cells.columns import shortened
from mlpgui.data.splits import Split
from mlpgui.data.table import Table
from mlpgui.errors import Progress, unwatched
from mlpgui.evaluation.decisions import Decision, tuned
from mlpgui.evaluation.explain.novelty import find_novelties
from mlpgui.evaluation.folds import Fit, fit_fold
from mlpgui.evaluation.measures import BALANCED_ACCURACY, has_rare_class
from mlpgui.evaluation.metrics import Score, guessed, score
from mlpgui.evaluation.notes import class_unknown, more_notes
from mlpgui.evaluation.plans import Mode, TestPlan
from mlpgui.evaluation.predictions import (
    Predictions,
    blind_guess,
    pooled,
    predict_and_compare,
)
from mlpgui.network.model import Model
from mlpgui.notes import Note
from mlpgui.training.preparation import labelled
from mlpgui.training.recipe import Recipe
from mlpgui.training.series import Series
from mlpgui.training.settings.presets import LINEAR
from mlpgui.training.settings.resolving import design_network

MOST_NOTES = 5
SEEN_TEST_ROWS = Note(
    "The network that you get was then trained on all the rows, so it has seen these test rows.",
    "To get the tested one, choose Keep the tested network.",
    "--keep-tested",
)
FOLD_BYTES = 1 << 30
"""Folds that train at the same time hold no more encoded rows than this between them."""

_LINEAR_SCORES: WeakKeyDictionary[Problem, dict[TestPlan, Score]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`plan` is the resolved one that the score comes from, and `searched` marks a search's.

    `curve` is the folds' mean training and test loss. `diverged` counts test fits that did.
    A `decision` between two classes comes with the `threshold` that it gave for the second.
    """

    plan: TestPlan
    predictions: Predictions
    score: Score
    blind: Score
    linear: Score | None = None
    curve: Series | None = None
    searched: bool = False
    diverged: int = 0
    remarks: tuple[Note, ...] = ()
    decision: Decision | None = None
    threshold: float | None = None

    @property
    def mode(self) -> Mode:
        return self.plan.mode

    @property
    def rows(self) -> str:
        return self.plan.words(len(self.predictions.guesses), searched=self.searched)

    @property
    def retrained(self) -> bool:
        """Whether one network was tested, and the run's own is another that has seen the test rows."""
        return self.plan.fits == 1 and not self.plan.keep_tested

    @property
    def notes(self) -> tuple[Note, ...]:
        notes = list(self.remarks)
        if reason := self.plan.reason():
            notes.insert(0, Note(reason))
        if self.diverged:
            fits = f"{self.diverged} of {len(self.predictions.guesses)} test fits"
            notes.append(Note(f"{fits} diverged. Their last good weights were scored."))
        if self.decision and self.threshold is not None:
            notes.insert(0, Note(self.decision.words(self.threshold, self.predictions.classes)))
        if self.retrained:
            notes.append(SEEN_TEST_ROWS)
        return tuple(notes)

    def decided(self, decision: Decision | None) -> "Evaluation":
        """The same answers, scored by this decision, or by the likeliest class."""
        if decision == self.decision and (decision or self.predictions.thresholds is None):
            return self
        threshold, each = tuned(decision, self.predictions) if decision else (None, None)
        tested = replace(self.predictions, thresholds=each)
        return replace(
            self, predictions=tested, score=score(tested), decision=decision, threshold=threshold
        )

    def headline(self, rows: str = "") -> str:
        """`rows` says where the score comes from, in place of the plan's words."""
        score = self.score
        words = {
            "accuracy": f"{score.text()} correct",
            "rmse": f"Typical error (RMSE) {score.text()}",
            "relative": f"Relative error {score.text()}",
        }[score.kind]
        if has_rare_class(self.predictions):
            words += (
                f" (balanced: {BALANCED_ACCURACY.text(BALANCED_ACCURACY.of(self.predictions))})"
            )
        return f"{words} {rows or self.rows}"

    def context(self) -> str:
        """The uncertainty, and what simpler methods score on the same rows."""
        score = self.score
        guess = "the commonest class" if score.kind == "accuracy" else "the mean"
        rivals = f"Always guessing {guess}: {self.blind.text()}."
        if self.linear:
            rivals += f" A linear model: {self.linear.text()}."
        if self.mode == "training" or score.low == score.high:
            return rivals
        name = {"accuracy": "accuracy", "rmse": "RMSE", "relative": "error"}[score.kind]
        span = f"{score.text(score.low)} to {score.text(score.high)}"
        return f"With other test rows the {name} could be {span} (95% confidence). {rivals}"

    def context_and_notes(self) -> str:
        return " ".join([self.context(), *(note.in_window for note in self.notes)])


def evaluation_of(predictions: Predictions, test_plan: TestPlan) -> Evaluation:
    own, blind = score(predictions), score(guessed(predictions))
    return Evaluation(test_plan, predictions, own, blind)


def evaluate_model(
    model: Model, problem: Problem, test_plan: TestPlan, progress: Progress = unwatched
) -> Evaluation:
    """Score a finished model on the test file, the rows kept from it, or else its training rows."""
    if test_plan.mode != "test" and not test_plan.keep_tested:
        test_plan = TestPlan("training")
    split, file = next(test_plan.splits(problem)), test_plan.test_table
    guess = blind_guess(problem, labelled(problem, split.train))
    predictions = predict_and_compare(model, file or problem.table, split.test, guess, progress)
    notes = _test_file_notes(model, file, predictions) if file else ()
    return replace(_with_blocks([predictions], problem, test_plan), remarks=notes)


def evaluate_recipe(
    recipe: Recipe,
    test_plan: TestPlan,
    progress: Progress = unwatched,
    *,
    workers: int | None = None,
    before_fold: Callable[[int], None] = lambda fold: None,
    show_curve: Callable[[Series], None] | None = None,
) -> Evaluation:
    """Every fold starts from fresh weights, and fits its own encoder.

    `before_fold` may hold a fold back. `show_curve` gets the first fold's losses as they grow.
    """
    problem = recipe.problem
    shares = [0.0] * max(1, test_plan.fits)
    cores = workers or usable_cores()
    at_once = min(cores, room_for_fits(recipe), len(shares))

    def fit(numbered: tuple[int, Split]) -> Fit:
        fold, split = numbered

        def report(share: float) -> None:
            shares[fold] = share
            progress(sum(shares) / len(shares))

        before_fold(fold)
        watch = show_curve and (show_curve if fold == 0 else lambda _losses: None)
        return fit_fold(
            recipe, split, report, table=test_plan.test_table, watch=watch, cores=cores // at_once
        )[1]

    fits = in_parallel(fit, enumerate(test_plan.splits(problem)), at_once)
    curve = _mean_curve([fit.losses for fit in fits]) if show_curve else None
    return replace(evaluation_of_fits(fits, problem, test_plan), curve=curve)


def room_for_fits(recipe: Recipe) -> int:
    """How many may train at the same time."""
    each = 8 * recipe.problem.table.rows * recipe.network.sizes[0] + 64 * recipe.network.length
    return max(1, FOLD_BYTES // each)


def evaluation_of_fits(fits: Sequence[Fit], problem: Problem, test_plan: TestPlan) -> Evaluation:
    evaluation = _with_blocks([fit.predictions for fit in fits], problem, test_plan)
    return replace(evaluation, diverged=sum(fit.diverged for fit in fits))


def _with_blocks(parts: Sequence[Predictions], problem: Problem, test_plan: TestPlan) -> Evaluation:
    predictions = pooled(parts)
    blocks = test_plan.splitter(problem).blocks(predictions.rows)
    return evaluation_of(replace(predictions, blocks=blocks), test_plan)


def linear_score(problem: Problem, test_plan: TestPlan, progress: Progress = unwatched) -> Score:
    """What a network without hidden layers scores on the same rows. It is remembered."""
    known = _LINEAR_SCORES.setdefault(problem, {})
    if test_plan not in known:
        recipe = Recipe(problem, design_network(problem, LINEAR), LINEAR)
        known[test_plan] = evaluate_recipe(recipe, test_plan, progress).score
    return known[test_plan]


def _test_file_notes(model: Model, table: Table, predictions: Predictions) -> tuple[Note, ...]:
    """Whatever in a test file lowers the score through no fault of the network."""
    novelties = find_novelties(model, table)
    notes = [*table.notes, *(n.note for n in novelties if n.source.kind == "nominal")]
    if new := predictions.classes[len(model.classes) :]:
        example, rows = shortened(new[0]), np.flatnonzero(predictions.truth >= len(model.classes))
        notes.insert(0, class_unknown(example, len(rows)))
    if len(notes) > MOST_NOTES:
        notes[MOST_NOTES:] = [more_notes(len(notes) - MOST_NOTES)]
    return tuple(replace(note, file=table.name) for note in notes)


def _mean_curve(curves: list[Series]) -> Series | None:
    """Over the epochs that every fold reached, leaving out folds with no labelled test row."""
    curves = [curve for curve in curves if len(curve) and np.isfinite(curve.values).all()]
    if not curves:
        return None
    epochs = min(curves, key=lambda curve: int(curve.epochs[-1])).epochs.copy()
    values = [[np.interp(epochs, c.epochs, column) for column in c.values.T] for c in curves]
    return Series(epochs, np.mean(values, axis=0).T)

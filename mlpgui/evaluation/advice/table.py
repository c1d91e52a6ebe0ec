"""Findings about the table and the test, which make a score say less than it seems to."""

from dataclasses import replace

import numpy as np

from mlpgui.data.table import listing
from mlpgui.data.wild_values import MEND, MOST_COLUMNS, describe_wild, wild_rows
from mlpgui.errors import UserError
from mlpgui.evaluation import metrics
from mlpgui.evaluation.advice.evidence import Evidence, Finding, Remedy
from mlpgui.evaluation.advice.leaks import formula_leaks, giveaways
from mlpgui.evaluation.evaluate import evaluate_recipe
from mlpgui.evaluation.metrics import Score

MOST_GIVEAWAYS, MOST_WILD_COLUMNS = 3, 3
RARE_ROWS = 10


def leaks(run: Evidence) -> list[Finding]:
    problem = run.recipe.problem
    if problem.is_autoencoder:
        return []
    found = [([column], target) for column, target in giveaways(problem, run.rows)]
    found = found or formula_leaks(problem, run.rows)
    # Where most inputs would do, or all are needed, the problem is just easy.
    involved = {column for columns, _ in found for column in columns}
    if len(found) > MOST_GIVEAWAYS or len(involved) == len(problem.inputs):
        return []
    findings = []
    for columns, target in found:
        names = tuple(column.name for column in columns)
        title, tell, it_is = ("An input gives", "alone tells", "it is")
        if len(names) > 1:
            title, tell, it_is = ("A few inputs give", "together tell", "they are")
        findings.append(
            Finding(
                "giveaway",
                f"{title} the target away",
                f"{listing(names)} {tell} “{target.name}” almost perfectly. If {it_is} derived from "
                "the target, or not known when you predict, the score is too good to be true.",
                Remedy(f"Ignore {listing(names)}", ignore=names),
            )
        )
    return findings


def flattering_test(run: Evidence) -> Finding | None:
    """Where random rows were asked for, though the table's are related, it is tested again."""
    problem, evaluation = run.recipe.problem, run.evaluation
    if evaluation is None or evaluation.mode not in ("cv", "split") or evaluation.searched:
        return None
    plan, wanted = evaluation.plan, replace(evaluation.plan, mode="auto", together=None, by=())
    parts_them = problem.clusters is not None and not plan.together
    if not (parts_them or problem.structure.time) or not run.snapshot.is_whole:
        return None
    try:
        honest = evaluate_recipe(run.recipe, wanted.resolved(problem), run.progress)
    except UserError:
        return None
    if honest.mode == "training" or (
        not honest.plan.by and not _is_worse(honest.score, evaluation.score)
    ):
        return None
    cause = "The table has copies, and a row was tested by a network that had learnt its copy."
    if honest.mode == "time":
        cause = "The rows are a series, and each was tested by a network that knew its neighbours."
    elif problem.structure.groups:
        names = listing([column.name for column in problem.structure.groups], 2)
        cause = f"Rows that share {names} were both trained on and tested on."
    # The Weka preset would bring its own folds back.
    remedy = None
    if run.recipe.settings.preset != "weka":
        remedy = Remedy("Test on new rows", plan=wanted)
    elif honest.mode in ("cv", "split"):
        remedy = Remedy("Keep them together", plan=replace(plan, mode="auto", together=True, by=()))
    return Finding(
        "related-rows",
        "The score is not for new rows",
        f"{cause} The honest score, in place of {evaluation.score.text()}: {honest.headline()}.",
        remedy,
    )


def _is_worse(score: Score, other: Score) -> bool:
    return not other.low <= score.value <= other.high and score.error > other.error


def wild_cells(run: Evidence) -> list[Finding]:
    problem, findings = run.recipe.problem, []
    for target in problem.targets if problem.left_out else ():
        written = problem.table.column(target.name)
        if len(rows := wild_rows(written)):
            text = f"{describe_wild(problem.table, written, rows)} It was left out of training and scoring."
            findings.append(
                Finding(
                    "wild-target", "An absurd target", text, Remedy("Keep it in", keep_wild=True)
                )
            )
    for column in problem.inputs[:MOST_COLUMNS]:
        if len(findings) < MOST_WILD_COLUMNS and len(rows := wild_rows(column)):
            text = f"{describe_wild(problem.table, column, rows)} {MEND}"
            findings.append(Finding("wild-input", "A wild value", text))
    return findings


def nothing_learnt(run: Evidence) -> Finding | None:
    """It fits its own rows, or an earlier finding would have said so."""
    evaluation = run.evaluation
    if evaluation is None or evaluation.mode == "training":
        return None
    # A threshold gives up accuracy on purpose.
    evaluation = evaluation.decided(None)
    score, blind = evaluation.score, evaluation.blind
    if _is_worse(blind, score) or score.error < 0.8 * blind.error:
        return None
    if evaluation.predictions.classes and metrics.errors(evaluation.predictions).relative_rmse < 97:
        # With a rare class, telling the odds is worth something even if the likeliest never changes.
        return None
    return Finding(
        "no-better-than-guessing",
        "No better than a blind guess",
        f"On rows that it had not seen it scored {score.text()}, and guessing without the inputs "
        f"scored {blind.text()}. What it learnt of its own rows does not carry over.",
    )


def rare_class(run: Evidence) -> Finding | None:
    classes = run.recipe.problem.classes
    if not classes or run.used.row_weights == "balanced":
        return None
    tested = run.evaluation.predictions if run.evaluation else run.predictions(run.snapshot.model)
    totals = metrics.confusion(tested).sum(axis=1)[: len(classes)]
    rows = np.bincount(tested.truth, minlength=len(classes))[: len(classes)]
    said = np.bincount(tested.predicted, minlength=len(classes))
    missed = np.flatnonzero((said == 0) & (rows >= RARE_ROWS) & (2 * totals < totals.max()))
    if not len(missed):
        return None
    names, several = listing([classes[label] for label in missed], 3), len(missed) > 1
    return Finding(
        "rare-class",
        "A rare class is never predicted",
        f"The network never answers {names}, which {'are' if several else 'is'} right for "
        f"{rows[missed].sum():,} of {len(tested.rows):,} rows. Balancing the classes finds more of "
        "those rows, at some cost in overall accuracy.",
        run.remedy("Balance the classes", row_weights="balanced"),
    )

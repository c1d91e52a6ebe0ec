"""A few precise findings about a finished run. A healthy run gets none."""

from dataclasses import dataclass

from mlpgui.errors import Progress, unwatched
from mlpgui.evaluation.advice import curves, precision, skew, table, training
from mlpgui.evaluation.advice.evidence import Evidence, Finding, Remedy
from mlpgui.evaluation.evaluate import Evaluation
from mlpgui.training.recipe import Recipe
from mlpgui.training.snapshot import Snapshot

__all__ = ["Advice", "Finding", "Remedy", "advise"]

FAILURES = (
    training.local_minimum,
    training.dead_units,
    training.saturated_units,
    training.not_learning,
)


@dataclass(frozen=True)
class Advice:
    """`checked` says in a sentence what was looked for."""

    findings: list[Finding]
    checked: str


def advise(
    recipe: Recipe,
    snapshot: Snapshot,
    evaluation: Evaluation | None,
    progress: Progress = unwatched,
) -> Advice:
    """Of the ways in which training can go wrong, only the first cause is named."""
    run = Evidence(recipe, snapshot, evaluation, progress)
    findings = [*table.leaks(run), table.flattering_test(run), *table.wild_cells(run)]
    checked = ["inputs that give the target away", "wild values"]
    failure = training.diverging(run)
    if not failure and snapshot.is_whole:
        failure = next(filter(None, (check(run) for check in FAILURES)), None)
        checked += ["divergence", "idle units", "too few epochs"]
        checked += ["overfitting"] if run.curve is not None else []
        if evaluation and evaluation.plan.fits:
            checked += ["copies, groups or a series that would flatter the test"]
    if not failure and snapshot.is_whole:
        length = curves.overfitting(run) or curves.still_improving(run)
        rare = table.rare_class(run)
        findings += [length, rare, None if length or rare else table.nothing_learnt(run)]
        findings.append(skew.skewed_target(run))
        findings += [] if any(findings) else [precision.limited_by_optimiser(run)]
    sentence = f"Looked for {', '.join(checked[:-1])}, and {checked[-1]}."
    return Advice([finding for finding in (*findings, failure) if finding], sentence)

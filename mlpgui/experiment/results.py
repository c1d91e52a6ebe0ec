"""A score's details as tables and curves, for the Results tab and the report alike."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from mlpgui.data.table import Floats, listing
from mlpgui.evaluation import metrics
from mlpgui.evaluation.columns import TextColumn
from mlpgui.evaluation.evaluate import Evaluation
from mlpgui.evaluation.measures import NUMBER_MEASURES, Measure, each_target, measures_for
from mlpgui.evaluation.predictions import Predictions
from mlpgui.experiment.own_rows import own_predictions
from mlpgui.experiment.run import Run
from mlpgui.training.snapshot import Snapshot

MOST_CURVES, MOST_UNUSED = 8, 200
CLASS_FIGURES = {
    "recall": ("Recall", "The share of this class's rows that were found."),
    "precision": ("Precision", "The share of the rows predicted as this class that really are."),
    "f_measure": ("F1", "The harmonic mean of recall and precision: Weka's F-measure."),
    "false_positive_rate": ("FP rate", "The share of the other rows predicted as this class."),
    "mcc": ("MCC", "Matthews' correlation: 1 is perfect and 0 is chance."),
    "roc_area": ("ROC area", "The chance that a row of this class outscores another row."),
    "prc_area": ("PRC area", "The area under the precision-recall curve."),
}
ROWS_HELP = (
    "Training rows are those that the network learnt from, and validation rows told it when to "
    "stop. Only the test says how it will do on new rows."
)


def figure_table(evaluation: Evaluation, run: Run | None) -> list[TextColumn]:
    """A line each for the training, validation and test rows, of those that there are."""
    tested, sets = evaluation.predictions, {}
    if run and run.snapshot:
        own = own_predictions(run)
        sets["Training"] = own.training
        if own.validation:
            sets["Validation"] = own.validation
    if evaluation.mode != "training" or not sets:
        sets["All" if evaluation.mode == "training" else "Test"] = tested
    return _table(TextColumn("Rows", list(sets), ROWS_HELP), sets, measures_for(tested))


def pilot_text(snapshot: Snapshot) -> str:
    """What the pilot runs found, and then each column that does not go in as it is."""
    if not snapshot.findings:
        return ""
    numbers = (source for source in snapshot.model.encoder.inputs if source.kind == "numeric")
    shaped = [
        f"“{unit.name}” goes in as {unit.formula.text}"
        for source in numbers
        for unit in source.features
        if unit.formula
    ]
    unused = [unit.name for unit in snapshot.model.encoder.features if unit.reads == "nothing"]
    parts = [
        [note.in_window for note in snapshot.findings],
        shaped,
        [f"Always 0: {listing(unused, MOST_UNUSED)}."] if unused else [],
        ["Every network that was tested had pilot runs of its own, on its training rows alone."],
    ]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def fold_table(evaluation: Evaluation) -> list[TextColumn]:
    tested = evaluation.predictions
    names = [*(str(fold + 1) for fold in range(len(tested.guesses))), "Mean", "SD"]
    columns = [
        TextColumn("Fold", names, "The test figures pool the folds, and so differ from the mean.")
    ]
    for measure in measures_for(tested):
        values = measure.of_folds(tested)
        known = values[np.isfinite(values)]
        with np.errstate(all="ignore"):
            summary = (known.mean(), known.std(ddof=1)) if len(known) > 1 else (math.nan,) * 2
        columns.append(TextColumn.of_measure(measure.title, measure, [*values, *summary]))
    return columns


def target_table(predictions: Predictions) -> list[TextColumn]:
    sets = dict(zip(predictions.names, each_target(predictions), strict=True))
    return _table(TextColumn("Target", list(sets)), sets, NUMBER_MEASURES)


def class_table(predictions: Predictions) -> list[TextColumn]:
    each = metrics.class_figures(predictions)
    each.append(metrics.weighted_average(each))
    totals = [figures.total for figures in each]
    columns = [
        TextColumn("Class", [*predictions.classes, "Weighted mean"]),
        TextColumn(
            "Count",
            [f"{total:,.6g}" if total < 1e5 else f"{total:,.0f}" for total in totals],
            "",
            totals,
        ),
    ]
    for name, (title, explanation) in CLASS_FIGURES.items():
        values = [getattr(figures, name) for figures in each]
        texts = ["–" if math.isnan(v) else f"{v:.3f}".replace("-", "−") for v in values]
        columns.append(TextColumn(title, texts, explanation, values))
    return columns


ClassCurve = tuple[int, str, Floats, Floats]
"""A class's position, its name, and its points."""


def class_curves(predictions: Predictions) -> tuple[list[ClassCurve], list[ClassCurve]]:
    """The ROC curves and the precision-recall curves of the commonest classes."""
    totals = metrics.confusion(predictions).sum(axis=1)
    commonest = np.argsort(-totals, kind="stable")[:MOST_CURVES].tolist()
    roc, precision = [], []
    for at in sorted(at for at in commonest if 0 < totals[at] < totals.sum()):
        curve, name = metrics.class_curves(predictions, at), predictions.classes[at]
        recall = np.append(0, curve.recall)
        roc.append((at, name, np.append(0, curve.false_positive_rate), recall))
        precision.append((at, name, recall, np.append(curve.precision[0], curve.precision)))
    return roc, precision


def _table(
    names: TextColumn, sets: Mapping[str, Predictions], measures: Sequence[Measure]
) -> list[TextColumn]:
    counts = [len(predictions.rows) for predictions in sets.values()]
    return [
        names,
        TextColumn("Count", [f"{count:,}" for count in counts], "The number of rows.", counts),
        *(TextColumn.of_measure(m.title, m, [*map(m.of, sets.values())]) for m in measures),
    ]

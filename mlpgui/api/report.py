"""A finished run as the values of `train --json`."""

import math
from dataclasses import asdict
from typing import Any

from mlpgui.evaluation import metrics
from mlpgui.evaluation.advice import Advice
from mlpgui.evaluation.evaluate import Evaluation
from mlpgui.evaluation.measures import NUMBER_MEASURES, each_target, measures_for
from mlpgui.experiment.run import Run
from mlpgui.training.snapshot import Snapshot


def run_report(run: Run, advice: Advice) -> dict[str, Any]:
    assert run.snapshot and run.evaluation
    findings = [
        {"name": f.name, "title": f.title, "text": f.text, "remedy": f.remedy and f.remedy.text}
        for f in advice.findings
    ]
    report = {"evaluation": _figures(run.evaluation), "advice": findings, "checked": advice.checked}
    return dict(without_nan(_training(run.snapshot) | report))


def _training(result: Snapshot) -> dict[str, Any]:
    return {
        "layers": result.model.network.sizes,
        "weights": result.model.network.weight_count,
        "epochs": result.state.epoch,
        "train_seconds": result.seconds,
        "ending": result.state.ending,
        "explanation": result.explanation,
        "loss": float(result.losses.values[-1, 0]) if len(result.losses) else None,
        "engine": str(result.engine),
        "settings": asdict(result.settings),
    }


def _figures(evaluation: Evaluation) -> dict[str, Any]:
    predictions, measures = evaluation.predictions, measures_for(evaluation.predictions)
    figures: dict[str, Any] = {
        "mode": "split" if evaluation.mode == "column" else evaluation.mode,
        "tested": evaluation.rows,
        "rows": len(predictions.rows),
        **{measure.name: measure.of(predictions) for measure in measures},
        **asdict(metrics.errors(predictions)),
        "folds": measures[0].of_folds(predictions).tolist(),
        "interval": [evaluation.score.low, evaluation.score.high],
        "blind_guess": evaluation.blind.value,
    }
    if predictions.classes:
        matrix = metrics.confusion(predictions)
        return figures | {
            "classes": predictions.classes,
            "threshold": evaluation.threshold,
            "confusion": [
                [int(n) if n.is_integer() else n for n in row] for row in matrix.tolist()
            ],
        }
    targets = {
        one.names[0]: {m.name: m.of(one) for m in NUMBER_MEASURES} | asdict(metrics.errors(one))
        for one in each_target(predictions)
    }
    return figures | {"targets": targets}


def without_nan(value: Any) -> Any:
    """JSON has no NaN or infinity, so an undefined figure is null."""
    if isinstance(value, dict):
        return {key: without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value

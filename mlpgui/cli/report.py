"""What `train`, `compare` and `search` save and print."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mlpgui.api.options import Options
from mlpgui.api.report import run_report, without_nan
from mlpgui.api.sources import is_project
from mlpgui.cli.terminal import note, progress_bar
from mlpgui.errors import UserError
from mlpgui.evaluation.weka_report import evaluation_text, model_text
from mlpgui.experiment.naming import seconds_text
from mlpgui.experiment.run import Run
from mlpgui.export.answers import save_answers, tested_rows
from mlpgui.export.formats import export
from mlpgui.export.overwriting import check_destination, objection
from mlpgui.export.report import KINDS
from mlpgui.storage import PROJECT_SUFFIX


def check_report(path: Path, sources: Iterable[Path], *, force: bool) -> None:
    """Before the training."""
    if path.suffix.lower() not in KINDS:
        raise UserError(f"--report writes {' or '.join(KINDS)} files, and {path.name} is neither.")
    check_destination(path, objection(path, lambda _: True, sources), force=force)
    try:
        from mlpgui.gui.views.report.headless import start_qt
    except ImportError as error:
        raise UserError(f"A report is drawn by Qt, which lacks a library here: {error}.") from None
    start_qt()


def save_files(options: Options, run: Run, **beside: Any) -> None:
    """`beside` has more of a report's `Subject`."""
    model, evaluation = run.model, run.evaluation
    assert model and evaluation
    if "out" in options:
        export(model, options["out"], force=options["force"])
    if "predictions" in options:
        tested = evaluation.plan.test_table or run.recipe.problem.table
        rows = tested_rows(model, evaluation.predictions, tested)
        save_answers(rows, options["predictions"], force=options["force"])
    if "report" in options:
        from mlpgui.export.report.sections import Subject, compose
        from mlpgui.gui.views.report.headless import save_report

        file = options["file"]
        project = file if is_project(file) else file.with_suffix(PROJECT_SUFFIX)
        with progress_bar("Making the report") as progress:
            blocks = compose(Subject(run, project=project.name, **beside), progress=progress)
        save_report(blocks, options["report"])


def finish(options: Options, run: Run, extra: dict[str, Any] | None = None) -> None:
    """`extra` adds entries to the JSON."""
    model, snapshot, evaluation = run.model, run.snapshot, run.evaluation
    assert model and snapshot and evaluation
    save_files(options, run)
    with progress_bar("Looking it over") as progress:
        advice = run.advice(progress)
    note([snapshot.explanation, *snapshot.findings, *evaluation.notes])
    if options["json"]:
        print(json.dumps(run_report(run, advice) | without_nan(extra or {}), ensure_ascii=False))
        return
    print(f"{model.network.summary()}, trained in {seconds_text(snapshot.seconds)} s")
    print(f"{evaluation.headline()}.\n{evaluation.context()}\n")
    for finding in advice.findings:
        remedy = f" Remedy: {finding.remedy.text}." if finding.remedy else ""
        print(f"{finding.title}. {finding.text}{remedy}\n")
    if not advice.findings:
        print(f"{advice.checked} Found none.\n")
    if options["show_model"]:
        print(f"=== Classifier model (full training set) ===\n\n{model_text(model)}")
    print(evaluation_text(evaluation), end="")

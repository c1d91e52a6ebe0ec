"""How a run's design reads in a list."""

from mlpgui.files.project import Design, Run
from mlpgui.gui.text import tr
from mlpgui.training.catalogue import describe_differences
from mlpgui.training.design import text_for
from mlpgui.training.presets import PRESET_TITLES, PRESETS


def layers_text(design: Design) -> str:
    text = text_for(design.network, design.settings) if design.network else design.settings.hidden
    return tr("{} edited").format(text) if design.drawn else text


def changed_settings(design: Design) -> list[str]:
    """The settings that differ from the preset's, apart from the seed."""
    task = design.problem.task if design.problem else "classification"
    return describe_differences(design.settings, PRESETS[design.settings.preset], task, tr)


def run_name(design: Design) -> str:
    preset = design.settings.preset
    words = [layers_text(design), *([tr(PRESET_TITLES[preset])] * (preset != "auto"))]
    return " · ".join([*words, *changed_settings(design)[:2]])


def run_facts(run: Run) -> dict[str, str]:
    """The same headings for every run."""
    design, snapshot, evaluation = run.design, run.snapshot, run.evaluation
    score = evaluation.score if evaluation else None
    return {
        tr("Run"): run.name,
        tr("Data"): design.name,
        tr("Target"): ", ".join(design.data.roles.targets) if design.data else "",
        tr("Hidden layers"): layers_text(design),
        tr("Weights"): str(design.network.weight_count) if design.network else "",
        tr("Preset"): tr(PRESET_TITLES[design.settings.preset]),
        tr("Other settings"): ", ".join(changed_settings(design)),
        tr("Seed"): str(design.settings.seed),
        tr("Epochs"): str(snapshot.course.epoch) if snapshot else "",
        tr("Seconds"): f"{snapshot.seconds:.3g}" if snapshot else "",
        tr("Measure"): (tr("accuracy") if score.kind == "accuracy" else "RMSE") if score else "",
        tr("Score"): score.text() if score else "",
        tr("95% interval"): tr("{} to {}").format(score.text(score.low), score.text(score.high))
        if score
        else "",
        tr("Measured"): evaluation.rows if evaluation else "",
    }

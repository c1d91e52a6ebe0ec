"""How runs read in a list: each by what sets it apart from the others."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from mlpgui.data.formulas.columns import derived_columns
from mlpgui.data.problem import Problem
from mlpgui.evaluation.measures import measures_for
from mlpgui.experiment.design import Design
from mlpgui.experiment.factors import FACTORS, shown_value, typed_value
from mlpgui.experiment.run import Run
from mlpgui.experiment.sweep import Sweep
from mlpgui.memory import remembered
from mlpgui.training.recipe import describe_changes
from mlpgui.training.settings import Settings
from mlpgui.training.settings.catalogue import CATALOGUE, SETTINGS, describe_differences
from mlpgui.training.settings.presets import PRESET_TITLES, PRESETS
from mlpgui.training.settings.resolving import text_for

BETWEEN = " · "
MOST_PARTS = 3
"""Past so many differences, a name leaves out the settings that are as its preset has them."""
TITLES = {name: factor.title for name, factor in FACTORS.items()} | {
    "target": "Target",
    "ignoring": "Ignored",
    "with": "Formulas",
    "rows": "Rows",
    "from": "Started from",
    "steered": "Steered",
    "tested": "Tested",
    "decision": "Decision",
}
WORDS = {
    "preset": "{}",
    "train_share": "{}% of rows",
    "split": "split {}%",
    "cv": "{} folds",
    "rows": "{}",
    "decision": "{}",
}


def layers_text(design: Design) -> str:
    text = text_for(design.network, design.settings) if design.network else design.settings.hidden
    return f"{text} edited" if design.wiring else text


def changed_settings(design: Design, settings: Settings) -> list[str]:
    """Those that differ from the preset's, apart from the seed."""
    task = design.problem.task if design.problem else "classification"
    return describe_differences(settings, PRESETS[settings.preset], task)


def run_name(design: Design, settings: Settings | None = None) -> str:
    """What a run is called until the user renames it. It holds wherever the run is seen alone."""
    preset = design.settings.preset
    words = [layers_text(design), *([] if preset == "auto" else [PRESET_TITLES[preset]])]
    return BETWEEN.join([*words, *changed_settings(design, settings or design.settings)])


def usual_name(run: Run) -> str:
    return run_name(run.design, run.first_settings)


def with_name(run: Run) -> Run:
    """With its usual name, unless it was given one."""
    return run if run.renamed else replace(run, name=usual_name(run))


def part(name: str, value: str) -> str:
    """One difference in a name, such as `rate 0.1`."""
    return WORDS.get(name, f"{name.replace('_', ' ')} {{}}").format(value)


def cell_name(cell: Mapping[str, str]) -> str:
    return BETWEEN.join(part(name, shown_value(name, text)) for name, text in cell.items())


def held_fixed(run: Run) -> str:
    """What a sweep's run has in common with the others, as far as its preset does not say it."""
    varied = {axis.name for axis in run.place.sweep.axes} if run.place else set()
    stated = ("preset", "hidden", *(name for name in SETTINGS if not _is_usual(run, name)))
    own = traits(run) | {"preset": f"the {traits(run)['preset']} preset"}
    return ", ".join(part(name, own[name]) for name in stated if own[name] and name not in varied)


def sweep_name(sweep: Sweep) -> str:
    varied = " × ".join(axis.name.replace("_", " ") for axis in sweep.axes)
    return f"Sweep {sweep.number}: {varied}"


@remembered
def traits(run: Run) -> dict[str, str]:
    """All that may set a run apart, by the keys of `TITLES`. What does not apply is empty."""
    design, data = run.design, run.design.data
    plan = run.evaluation.plan if run.evaluation else design.test_plan
    decision = run.evaluation.decision if run.evaluation else None
    ignored = [n for n in data.table.names if data.roles.role(n) == "ignored"] if data else []
    derived = derived_columns(data.table) if data else []
    steered = describe_changes(run.snapshot.changes if run.snapshot else ())
    return {
        "target": ", ".join(data.roles.targets) if data else "",
        "hidden": layers_text(design),
        "preset": PRESET_TITLES[design.settings.preset],
        **_setting_traits(run.first_settings, design.problem),
        "ignoring": ", ".join(ignored),
        "with": "; ".join(f"{column.name} = {column.typed}" for column in derived),
        "rows": "; ".join([f"{data.table.rows:,} rows", *(s.title for s in data.steps)])
        if data
        else "",
        "from": "given weights" if run.start else "",
        "steered": "; ".join(f"{words} at epoch {epoch:,}" for epoch, words in steered.items()),
        "tested": run.evaluation.rows if run.evaluation else "",
        "fold_seed": str(plan.seed),
        "decision": f"{decision.rule} {decision.numbers} for {decision.positive}"
        if decision
        else "",
    }


def differences(runs: Sequence[Run]) -> dict[str, list[str]]:
    """Each trait that differs, with every run's value, less those that the presets alone explain."""
    each = [traits(run) for run in runs]
    columns = {name: [one[name] for one in each] for name in (each[0] if each else ())}

    def differs(name: str, values: list[str]) -> bool:
        if name in SETTINGS:
            return len(set(values) - {""}) > 1 and not all(_is_usual(run, name) for run in runs)
        return len(set(values) - ({""} if name == "tested" else set())) > 1

    return {name: values for name, values in columns.items() if differs(name, values)}


def short_names(runs: Iterable[Run]) -> dict[int, str]:
    """By id. A run is set against the others on its table, or in its sweep."""
    groups: dict[str | Sweep, list[Run]] = defaultdict(list)
    for run in runs:
        groups[run.place.sweep if run.place else run.design.name].append(run)
    names = {}
    for key, group in groups.items():
        made = _cell_names(key, group) if isinstance(key, Sweep) else _contrasts(group)
        for run, name in zip(group, made, strict=True):
            names[run.id] = run.name if not name or run.renamed else name
    return names


def score_title(run: Run) -> str:
    return measures_for(run.evaluation.predictions)[0].title if run.evaluation else ""


def score_text(run: Run, *, named: bool) -> str:
    """Among other measures, an error must be `named`. A star marks a score on the training rows."""
    if (evaluation := run.evaluation) is None:
        return ""
    name = {"rmse": "RMSE ", "relative": "error "}.get(evaluation.score.kind, "") if named else ""
    return name + evaluation.score.text() + ("*" if evaluation.mode == "training" else "")


def seconds_text(seconds: float) -> str:
    return f"{seconds:.3g}" if seconds < 100 else f"{seconds:.0f}"


def run_facts(run: Run) -> dict[str, str]:
    """The same headings for every run."""
    design, snapshot, evaluation = run.design, run.snapshot, run.evaluation
    score = evaluation.score if evaluation else None
    return {
        "Run": run.name,
        "Data": design.name,
        "Target": ", ".join(design.data.roles.targets) if design.data else "",
        "Hidden layers": layers_text(design),
        "Weights": str(design.network.weight_count) if design.network else "",
        "Preset": PRESET_TITLES[design.settings.preset],
        "Other settings": ", ".join(changed_settings(design, design.settings)),
        "Seed": str(design.settings.seed),
        "Epochs": str(snapshot.state.epoch) if snapshot else "",
        "Seconds": seconds_text(snapshot.seconds) if snapshot else "",
        "Measure": score_title(run),
        "Score": score.text() if score else "",
        "95% interval": f"{score.text(score.low)} to {score.text(score.high)}" if score else "",
        "Measured": evaluation.rows if evaluation else "",
    }


def _setting_traits(settings: Settings, problem: Problem | None) -> dict[str, str]:
    return {
        s.name: shown_value(s.name, typed_value(getattr(settings, s.name)))
        if s.applies_to(settings, problem)
        else ""
        for s in CATALOGUE
    }


def _is_usual(run: Run, name: str) -> bool:
    settings = run.first_settings
    return bool(getattr(settings, name) == getattr(PRESETS[settings.preset], name))


def _cell_names(sweep: Sweep, runs: list[Run]) -> list[str]:
    cells = [cell_name(cell) for cell in sweep.cells]
    places = [run.place for run in runs if run.place]
    if sweep.repeats == 1:
        return [cells[place.cell] for place in places]
    return [f"{cells[place.cell]}{BETWEEN}repeat {place.repeat + 1}" for place in places]


def _contrasts(runs: list[Run]) -> list[str]:
    found = differences(runs)

    def name(at: int, run: Run) -> str:
        told = {
            trait: values[at]
            for trait, values in found.items()
            if values[at]
            and not (len(found) > MOST_PARTS and trait in SETTINGS and _is_usual(run, trait))
        }
        return BETWEEN.join(part(trait, value) for trait, value in told.items())

    return [name(at, run) for at, run in enumerate(runs)]

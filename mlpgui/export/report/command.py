"""The command line that repeats a run or a sweep."""

import re
import shlex
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from mlpgui.data.formulas import quoted
from mlpgui.data.formulas.columns import derived_columns
from mlpgui.data.reading.options import SEPARATOR_NAMES, USUAL_MISSING, ReadOptions
from mlpgui.data.steps import Keep
from mlpgui.evaluation.plans import TestPlan
from mlpgui.experiment.data import Data
from mlpgui.experiment.factors import typed_value
from mlpgui.experiment.run import Run
from mlpgui.experiment.sweep import Sweep
from mlpgui.training.settings.catalogue import CATALOGUE
from mlpgui.training.settings.presets import PRESETS

Flag = tuple[str, Any]
"""A name with underscores, and its value. None leaves it out, and a bool makes it a switch."""


def needs_project(run: Run) -> bool:
    """Whether something that it used is in no data file."""
    data = run.design.data
    if data is None or not (data.path or data.reading.file) or _is_hand_made(run):
        return True
    return not all(isinstance(step, Keep) for step in data.steps)


def train_command(run: Run, project: str) -> str:
    """`project` names the file that holds whatever no flag can say."""
    if _is_hand_made(run):
        return _line(["train", project], ())
    return _line(["train", _source(run, project)], _flags(run))


def compare_command(sweep: Sweep, run: Run, project: str) -> str:
    """`run` is one of its first repeat."""
    varied = {axis.name: "|".join(axis.values) for axis in sweep.axes}
    flags: list[Flag] = [
        *(flag for flag in _flags(run) if flag[0] not in varied),
        *(("vary", f"{name.replace('_', '-')}={values}") for name, values in varied.items()),
        ("repeats", sweep.repeats if sweep.repeats > 1 else None),
    ]
    return _line(["compare", _source(run, project)], flags)


def _is_hand_made(run: Run) -> bool:
    return bool(run.design.wiring or run.start)


def _source(run: Run, project: str) -> str:
    return project if needs_project(run) else run.design.name


def _flags(run: Run) -> Iterator[Flag]:
    design, settings = run.design, run.first_settings
    if design.data and not needs_project(run):
        yield from _data_flags(design.data)
    yield "preset", settings.preset
    for name in ("hidden", *(setting.name for setting in CATALOGUE)):
        value = getattr(settings, name)
        # A preset leaves a project's own layers and seed as they are.
        inherited = name in ("hidden", "seed") and needs_project(run)
        if inherited or value != getattr(PRESETS[settings.preset], name):
            yield name, value if isinstance(value, bool) else typed_value(value)
    for epoch, setting, value in run.recipe.changes:
        yield "change", f"{epoch}:{setting}={typed_value(value)}"
    yield from _plan_flags(design.test_plan)
    if decision := run.evaluation and run.evaluation.decision:
        yield from ((decision.rule, decision.numbers), ("positive", decision.positive))


def _data_flags(data: Data) -> Iterator[Flag]:
    choices = data.choices
    yield from _reading_flags(data.reading.options)
    for column in derived_columns(data.table):
        yield "add", f"{quoted(column.name)} = {column.typed}"
    yield from (("where", step.condition) for step in data.steps if isinstance(step, Keep))
    yield "autoencoder", choices.autoencoder or None
    listed = {
        "target": () if choices.autoencoder else choices.targets,
        "ignore": choices.ignored,
        "use": choices.used,
        "group": choices.groups,
    }
    for flag, names in listed.items():
        yield from ((flag, name) for name in names)
    yield from ((name, getattr(choices, name)) for name in ("task", "time", "split_by"))
    yield "keep_wild", choices.keep_wild or None


def _reading_flags(used: ReadOptions) -> Iterator[Flag]:
    yield from (
        (name, getattr(used, name)) for name in ("encoding", "header", "sheet", "date_order")
    )
    yield "separator", SEPARATOR_NAMES.get(used.separator or "", used.separator)
    yield "decimal", {".": "point", ",": "comma"}.get(used.decimal or "")
    yield from (("missing", mark) for mark in used.missing if mark not in USUAL_MISSING)
    dropped = [mark for mark in USUAL_MISSING if used.missing and mark not in used.missing]
    yield from (("not_missing", mark) for mark in (*used.kept, *dropped))
    yield from (("type", f"{name}={kind}") for name, kind in used.kinds)


def _plan_flags(plan: TestPlan) -> Iterator[Flag]:
    ways: dict[str, Flag] = {
        "cv": ("cv", plan.folds),
        "split": ("split", plan.percent),
        "test": ("test", plan.test and plan.test.name),
        "training": ("on_training_set", True),
    }
    yield ways.get(plan.mode, ("", None))
    yield "fold_seed", None if plan.seed == TestPlan().seed else plan.seed
    yield from (("together", plan.together), ("keep_tested", plan.keep_tested or None))


def _line(start: list[str], flags: Iterable[Flag]) -> str:
    words = ["mlpgui", *start]
    for name, value in flags:
        dashed = name.replace("_", "-")
        if value is None:
            continue
        if isinstance(value, bool):
            words.append(f"--{dashed}" if value else f"--no-{dashed}")
        elif (text := typed_value(value)).startswith("-"):
            words.append(f"--{dashed}={text}")
        else:
            words += [f"--{dashed}", text]
    return " ".join(map(_for_shell, words))


def _for_shell(word: str) -> str:
    """cmd.exe knows only double quotes, and other shells look inside them for these marks."""
    safe = shlex.quote(word)
    if sys.platform == "win32" and safe != word:
        return '"{}"'.format(word.replace('"', '\\"'))
    return safe if safe == word or re.search(r'["$`\\!]', word) else f'"{word}"'

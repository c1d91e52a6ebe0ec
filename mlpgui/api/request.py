"""From a table or a project, and the options of `train`, to the run that they ask for."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, get_args

from mlpgui.api.options import READING, ROLES, Options, chosen_data, flag, read_options, several
from mlpgui.api.sources import is_project, open_model
from mlpgui.data.problem import Problem
from mlpgui.data.reading.reader import read_table
from mlpgui.errors import Progress, SettingError, UserError, unwatched
from mlpgui.evaluation.decisions import Decision, Rule, sought_class
from mlpgui.evaluation.plans import TestPlan, read_test_file
from mlpgui.experiment.data import Data
from mlpgui.experiment.design import Design
from mlpgui.experiment.naming import with_name
from mlpgui.experiment.run import Project, Run
from mlpgui.network.model import Model
from mlpgui.training.recipe import Change, checked_change
from mlpgui.training.settings import Settings
from mlpgui.training.settings.catalogue import CATALOGUE, SETTINGS, Setting
from mlpgui.training.settings.presets import PRESETS, suited, switch_preset
from mlpgui.training.settings.resolving import check_fits, text_for
from mlpgui.training.weka.options import parse_options

DESIGNING = ("hidden", "preset", "weka", *SETTINGS)
TESTING = ("cv", "split", "test", "on_training_set")
SWITCHES = ("together", "keep_tested")
STARTING = ("network", "change")
DECIDING = (*get_args(Rule), "positive")
ALL_OPTIONS = (*DECIDING, *DESIGNING, *TESTING, "fold_seed", *SWITCHES, *STARTING, *ROLES, *READING)


class Request(NamedTuple):
    """`notes` say how the table was read, and which options have no effect."""

    run: Run
    changes: tuple[Change, ...]
    notes: tuple[str, ...]


def open_work(path: Path, options: Options, progress: Progress = unwatched) -> Project:
    """A project, or a table as the start of one, with the roles that the options choose."""
    if not is_project(path):
        reading = read_table(path, read_options(options), progress)
        return Project(Design(chosen_data(Data(reading, path), options)))
    if named := [name for name in READING if name in options]:
        raise UserError(f"{flag(named[0])} is for a data file. {path.name} holds a table as read.")
    from mlpgui.storage.project.file import load_project

    project = load_project(path, progress)
    design = project.design
    if design.data is None or options.keys().isdisjoint(ROLES):
        return project
    data = chosen_data(design.data, options)
    return replace(project, design=replace(design, data=data).coherent(design))


def make_request(project: Project, options: Options) -> Request:
    """A project's run on screen is repeated as it went, unless an option changes its recipe."""
    earlier = project.design
    settings = chosen_settings(options, earlier.settings, earlier.problem)
    design = replace(earlier, settings=settings).with_roles_for_preset().coherent(earlier)
    problem = design.required_problem()
    design = replace(
        design, test_plan=_test_plan(design, options), decision=_decision(design, options)
    )
    if "network" in options:
        design = _with_saved_network(design, options)
    run, changes = Run.of(design), tuple(map(_change, several(options, "change")))
    shown = project.shown if project.shown and project.shown.snapshot else None
    if shown and shown.design.settings == settings and _keeps_recipe(options):
        run = Run("", design, shown.first_settings, start=shown.start)
        changes = shown.recipe.changes
    elif settings.init == "keep" and not (design.start_model or shown):
        raise SettingError("init", "Name the model whose weights to keep, with --network.")
    elif shown and shown.design.network == design.network and "network" not in options:
        run = Run.of(design, on_screen=shown.model)
    idle = [
        f"{flag(setting.name)} does not apply to these settings or this task, and has no effect."
        for setting in CATALOGUE
        if setting.name in options and not setting.applies_to(settings, problem)
    ]
    notes = (*map(str, design.notes), *idle)
    ordered = tuple(sorted(changes, key=lambda change: change.epoch))
    return Request(with_name(run), ordered, notes)


def chosen_settings(options: Options, base: Settings, problem: Problem | None = None) -> Settings:
    preset = options.get("preset")
    if preset not in (None, *PRESETS):
        raise UserError(f"The preset must be one of {', '.join(PRESETS)}, not {preset}.")
    if "weka" in options and preset not in (None, "weka"):
        raise UserError(f"--weka means the Weka preset, so it cannot go with --preset {preset}.")
    if "weka" in options:
        base = parse_options(options["weka"])
    elif preset:
        base = switch_preset(base, preset)
    if preset or options.get("autoencoder"):
        base = suited(base, problem)
    chosen = {s.name: _value(s, options[s.name]) for s in CATALOGUE if s.name in options}
    if "hidden" in options:
        chosen["hidden"] = ",".join(several(options, "hidden")) or "0"
    return replace(base, **chosen)


def _keeps_recipe(options: Options) -> bool:
    return options.keys().isdisjoint((*DESIGNING, *STARTING, *ROLES))


def _value(setting: Setting, value: Any) -> Any:
    if setting.kind in (int, float) and not isinstance(value, bool):
        # Grids of settings often hold whole numbers as floats.
        return setting.parse(
            str(value).removesuffix(".0") if isinstance(value, float) else str(value)
        )
    setting.check(value)
    return value


def _number(options: Options, name: str, kinds: Iterable[type] = (int,)) -> Any:
    if type(options[name]) not in kinds:
        raise UserError(f"{flag(name)} takes a number, not {options[name]!r}.")
    return options[name]


def _test_plan(design: Design, options: Options) -> TestPlan:
    ways = [name for name in TESTING if options.get(name, False) is not False]
    if len(ways) > 1:
        raise UserError(f"{flag(ways[0])} and {flag(ways[1])} are two ways to test. Choose one.")
    switches: dict[str, Any] = {name: bool(options[name]) for name in SWITCHES if name in options}
    plan = replace(design.test_plan, **switches)
    if "fold_seed" in options:
        plan = replace(plan, seed=_number(options, "fold_seed"))
    if "cv" in ways:
        return replace(plan, mode="cv", folds=_number(options, "cv"))
    if "split" in ways:
        return replace(plan, mode="split", percent=float(_number(options, "split", (int, float))))
    if "test" in ways:
        assert design.data is not None
        problem, training = design.required_problem(), design.data.reading
        chosen, keep_wild = read_options(options), design.data.roles.keeps_wild
        test = read_test_file(
            options["test"], problem, training, chosen=chosen, keep_wild=keep_wild
        )
        return replace(plan, mode="test", test=test)
    return replace(plan, mode="training") if ways else plan


def _decision(design: Design, options: Options) -> Decision | None:
    rules, problem = [r for r in get_args(Rule) if r in options], design.required_problem()
    if not rules and "positive" not in options:
        return design.decision
    if len(rules) != 1:
        raise UserError("Set the threshold by one of --threshold, --recall and --costs.")
    rule, given = rules[0], options[rules[0]]
    try:
        parts = given.split(":") if isinstance(given, str) else several(options, rule)
        numbers = [float(part) for part in parts]
    except ValueError:
        numbers = []
    if len(numbers) != (2 if rule == "costs" else 1):
        form = (
            "the costs of a miss and of a false alarm, as in 5:1" if rule == "costs" else "a number"
        )
        raise UserError(f"{flag(rule)} takes {form}, not {given}.")
    classes = problem.classes
    usual = classes[-1] if classes else ""
    if len(classes) == 2 and rule != "threshold":
        usual = sought_class(classes, problem.targets[0].values)
    decision = Decision(str(options.get("positive", usual)), rule, *numbers)
    decision.check(classes)
    return decision


def _with_saved_network(design: Design, options: Options) -> Design:
    if "hidden" in options:
        raise UserError("--network brings its own layers, so it cannot go with --hidden.")
    named = options["network"]
    saved = named if isinstance(named, Model) else open_model(Path(named))
    settings, network = design.settings, saved.network
    if "dates" not in options and any(
        s.kind == "date" and s.features for s in saved.encoder.inputs
    ):
        settings = replace(settings, dates="parts" if saved.encoder.dates_in_parts else "number")
    check_fits(saved, design.required_problem(), settings)
    settings = replace(settings, hidden=text_for(network, settings))
    if (typed := replace(design, settings=settings).network) and typed.output != network.output:
        settings = replace(settings, output_activation=network.output.activation)
    return replace(
        design,
        settings=settings,
        wiring=None if network.is_chain else network,
        start_model=saved if settings.init == "keep" else None,
    )


def _change(text: str) -> Change:
    found = re.fullmatch(r"(\d{1,9}):(rate|momentum|epochs|continue)=(.+)", text.replace(" ", ""))
    if not found:
        raise UserError(
            "--change takes an epoch, then rate, momentum, epochs or continue, "
            f"as in 20:rate=0.01, not “{text}”."
        )
    value = SETTINGS["epochs" if found[2] == "continue" else found[2]].parse(found[3])
    return checked_change(int(found[1]), found[2], value)

"""From a valid schema to a project. Sizes and codes are checked, as the kernel trusts them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from msgspec import Struct, structs
from numpy.typing import NDArray

from mlpgui.data.formulas import DerivedColumn, parse
from mlpgui.data.generators import MOST_ROWS, SHAPE_TITLES, Generator
from mlpgui.data.reading.options import Reading, ReadOptions
from mlpgui.data.roles.choices import RoleChoices
from mlpgui.data.steps import DropCopies, Keep, LeaveOut, RowStep, Sort
from mlpgui.data.table import MISSING_CODE, Column, Table
from mlpgui.errors import UserError
from mlpgui.evaluation.decisions import Decision
from mlpgui.evaluation.evaluate import Evaluation
from mlpgui.evaluation.metrics import Score, guessed, score
from mlpgui.evaluation.plans import TestPlan
from mlpgui.evaluation.predictions import Predictions
from mlpgui.experiment.comparing.sweeping import count_runs
from mlpgui.experiment.data import Data
from mlpgui.experiment.design import Design
from mlpgui.experiment.factors import FACTORS
from mlpgui.experiment.naming import BETWEEN, usual_name
from mlpgui.experiment.outlook import Outlook
from mlpgui.experiment.run import Project, Run
from mlpgui.experiment.sweep import Axis, Place, Sweep
from mlpgui.network.model import Model
from mlpgui.storage.model.schema import build_model, build_network
from mlpgui.storage.project import schema
from mlpgui.storage.project.links import build_link
from mlpgui.storage.project.notes import build_note, build_notes
from mlpgui.training.engines.base import SCALARS
from mlpgui.training.recipe import checked_change
from mlpgui.training.series import Series
from mlpgui.training.settings.catalogue import settings_from
from mlpgui.training.settings.presets import RELEASE_1
from mlpgui.training.settings.resolving import text_for
from mlpgui.training.snapshot import Snapshot
from mlpgui.training.state import TrainingState

Value = TypeVar("Value")
MEMORY_ROWS = {"steps": None, "turns": None, "good": 3}


def build_project(stored: schema.ProjectSchema, folder: Path) -> Project:
    """What `auto` chose is saved too, and is pinned here if this release would choose otherwise."""
    tables = [_table(table) for table in stored.tables]
    data = [_data(each, tables[each.table], folder) for each in stored.data]
    runs = tuple(_run(run, data, tables) for run in stored.runs)
    design, shown = _design(stored.design, data, tables), _pick(runs, stored.shown)
    _require(not shown or shown.design.network == design.network, "the run on screen")
    return Project(design.prepared(), runs, shown)


def _make(kind: Callable[..., Value], stored: Struct, **given: Any) -> Value:
    return kind(**structs.asdict(stored) | given)


def _pick(items: Sequence[Value], number: int | None) -> Value | None:
    return None if number is None else items[number]


def _require(fits: object, what: str) -> None:
    if not fits:
        raise UserError(f"{what} does not fit the rest of it.")


def _shaped(array: NDArray[Any], *shape: int | None) -> bool:
    """None allows any length."""
    return array.ndim == len(shape) and all(
        wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
    )


def _positions(array: NDArray[Any], rows: int, least: int, count: int) -> bool:
    whole = _shaped(array, rows) and array.dtype.kind == "i"
    return whole and bool(((array >= least) & (array < count)).all())


def _column(stored: schema.ColumnSchema, earlier: Sequence[Column]) -> Column:
    fields = structs.asdict(stored)
    if (text := fields.pop("formula")) is None:
        return Column(**fields)
    _require(stored.kind == "numeric", f"the formula of “{stored.name}”")
    return DerivedColumn(**fields, formula=parse(text, earlier), typed=text)


def _table(stored: schema.TableSchema) -> Table:
    columns: list[Column] = []
    for each in stored.columns:
        columns.append(_column(each, columns))
    rows = len(columns[0].values)
    for column in columns:
        values, labels = column.values, column.labels
        if column.has_labels:
            fits = values.dtype == np.int32 and _positions(values, rows, MISSING_CODE, len(labels))
        else:
            fits = values.dtype == np.float64 and _shaped(values, rows) and not labels
        _require(fits, f"the column “{column.name}”")
    _require(stored.weights is None or _shaped(stored.weights, rows), "a table's list of weights")
    return _make(Table, stored, columns=tuple(columns), notes=build_notes(stored.notes))


def _step(stored: schema.StepSchema, table: Table) -> RowStep:
    if isinstance(stored, schema.KeepSchema):
        return _make(Keep, stored)
    if isinstance(stored, schema.LeaveOutSchema):
        _require(_positions(stored.rows, stored.rows.size, 0, table.rows), "a list of rows")
        return _make(LeaveOut, stored)
    return DropCopies()


def _data(stored: schema.DataSchema, table: Table, folder: Path) -> Data:
    options, file = _make(ReadOptions, stored.options), build_link(stored.file, folder)
    reading = Reading(table, options, stored.format, stored.sheets, stored.heading, file)
    steps = tuple(_step(step, table) for step in stored.steps)
    made, roles = stored.generator, stored.roles
    _require(not made or (made.shape in SHAPE_TITLES and made.rows <= MOST_ROWS), "a generator")
    choices, generator = (
        _make(RoleChoices, stored.choices),
        _make(Generator, made) if made else None,
    )
    data = Data(reading, None, choices, stored.as_declared, generator, stored.picture_width, steps)
    if all(getattr(data.roles, name) == value for name, value in structs.asdict(roles).items()):
        return data
    ignored = tuple(name for name in table.names if name not in roles.inputs + roles.targets)
    ignored = tuple(name for name in ignored if data.roles.role(name) not in ("group", "split"))
    pinned = replace(
        choices, targets=roles.targets, ignored=ignored, used=roles.inputs, task=roles.task
    )
    return replace(data, choices=pinned)


def _plan(stored: schema.PlanSchema, tables: Sequence[Table]) -> TestPlan:
    return _make(TestPlan, stored, test=_pick(tables, stored.test))


def _model(stored: schema.StoredModel | None) -> Model | None:
    return build_model(stored, stored.weights) if stored else None


def _design(stored: schema.DesignSchema, data: Sequence[Data], tables: Sequence[Table]) -> Design:
    network, start = (
        build_network(stored.network) if stored.network else None,
        _model(stored.start_model),
    )
    design = Design(
        _pick(data, stored.data),
        settings_from(stored.settings, RELEASE_1),
        _plan(stored.test_plan, tables),
        network if network and not network.is_chain else None,
        start,
        stored.lesson,
        stored.title,
        _make(Outlook, stored.outlook),
        sort=_make(Sort, stored.sort) if stored.sort else None,
        decision=_make(Decision, stored.decision) if stored.decision else None,
    )
    if decision := design.decision:
        _require(decision.rule == "costs" or decision.value <= 1, "a threshold")
    if network and design.network != network:
        hidden = text_for(network, design.settings)
        design = replace(design, settings=replace(design.settings, hidden=hidden))
    _require(design.network == network and (not start or start.network == network), "a network")
    return design


def _run(stored: schema.RunSchema, data: Sequence[Data], tables: Sequence[Table]) -> Run:
    design, start = _design(stored.design, data, tables), _model(stored.start)
    snapshot = _snapshot(stored.snapshot) if stored.snapshot else None
    for model in filter(None, (start, snapshot.model if snapshot else None)):
        _require(design.problem and model.network == design.network, f"the run “{stored.name}”")
    evaluation = None
    if stored.evaluation:
        _require(snapshot, f"the score of “{stored.name}”")
        evaluation = _evaluation(stored.evaluation, design, tables)
    first = settings_from(stored.first_settings, RELEASE_1)
    place = _place(stored.place) if stored.place else None
    run = Run(stored.name, design, first, snapshot, evaluation, stored.overlaid, start, place)
    renamed = stored.renamed
    if renamed is None:
        # Version 1 did not say, and ended a usual name after two settings.
        renamed = not (usual_name(run) + BETWEEN).startswith(run.name + BETWEEN)
    return replace(run, renamed=renamed).decided(design.decision)


def _place(stored: schema.PlaceSchema) -> Place:
    sweep = Sweep(tuple(_make(Axis, axis) for axis in stored.axes), stored.repeats, stored.sweep)
    _require(all(axis.name in FACTORS for axis in sweep.axes), "a sweep's setting")
    cells = count_runs(sweep) // sweep.repeats
    _require(stored.cell < cells and stored.repeat < sweep.repeats, "a run's place in its sweep")
    return Place(sweep, stored.cell, stored.repeat)


def _series(stored: schema.SeriesSchema, width: int) -> Series:
    fits = _shaped(stored.epochs, None) and _shaped(stored.values, len(stored.epochs), width)
    _require(fits, "a run's history")
    return _make(Series, stored)


def _snapshot(stored: schema.SnapshotSchema) -> Snapshot:
    model = build_model(stored.model, stored.model.weights)
    length = model.network.length
    for name, array in stored.memory.items():
        rows = (MEMORY_ROWS[name],) if name in MEMORY_ROWS else ()
        _require(_shaped(array, *rows, 1 if name in SCALARS else length), "an optimiser's state")
    _require(len(stored.frames.epochs) and (not stored.memory or "good" in stored.memory), "a run")
    return _make(
        Snapshot,
        stored,
        model=model,
        settings=settings_from(stored.settings, RELEASE_1),
        state=_make(TrainingState, stored.state),
        losses=_series(stored.losses, 2),
        frames=_series(stored.frames, length),
        changes=tuple(_make(checked_change, change) for change in stored.changes),
        engine=build_note(stored.engine),
        notes=build_notes(stored.notes),
        findings=build_notes(stored.findings),
    )


def _evaluation(
    stored: schema.EvaluationSchema, design: Design, tables: Sequence[Table]
) -> Evaluation:
    plan, predictions = _plan(stored.plan, tables), _make(Predictions, stored.predictions)
    _require(_is_consistent(predictions, design, plan), "a run's list of predictions")
    return _make(
        Evaluation,
        stored,
        plan=plan,
        predictions=predictions,
        score=score(predictions),
        blind=score(guessed(predictions)),
        linear=stored.linear and _make(Score, stored.linear),
        curve=stored.curve and _series(stored.curve, 2),
        remarks=build_notes(stored.remarks),
    )


def _is_consistent(found: Predictions, design: Design, plan: TestPlan) -> bool:
    problem, rows = design.problem, found.rows.size
    if problem is None or found.names != tuple(target.name for target in problem.targets):
        return False
    width = len(found.classes or found.names)
    if found.classes:
        truth_fits = _positions(found.truth, rows, 0, width)
    else:
        truth_fits = _shaped(found.truth, rows, width)
    return (
        truth_fits
        and found.classes[: len(problem.classes) or None] == problem.classes
        and _positions(found.rows, rows, 0, (plan.test_table or problem.table).rows)
        and _shaped(found.answers, rows, width)
        and _shaped(found.guesses, None, width)
        and _positions(found.fits, rows, 0, len(found.guesses))
        and (found.blocks is None or _positions(found.blocks, rows, 0, rows))
        and _shaped(found.weights, rows)
        and bool((found.weights >= 0).all() and 0 < found.weights.sum() < np.inf)
    )

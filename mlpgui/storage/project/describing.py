"""From a project to its schema."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct, structs

from mlpgui.data.formulas import DerivedColumn
from mlpgui.data.steps import Keep, LeaveOut, RowStep
from mlpgui.data.table import Table
from mlpgui.evaluation.evaluate import Evaluation
from mlpgui.evaluation.plans import TestPlan
from mlpgui.experiment.data import Data
from mlpgui.experiment.design import Design
from mlpgui.experiment.run import Project, Run
from mlpgui.experiment.sweep import Place
from mlpgui.network.model import Model
from mlpgui.storage.model.schema import ChangeSchema, describe_model, describe_network
from mlpgui.storage.project import schema
from mlpgui.storage.project.links import describe_link
from mlpgui.storage.project.notes import describe_note, describe_notes
from mlpgui.training.snapshot import Snapshot

Schema = TypeVar("Schema", bound=Struct)


def describe_project(project: Project, folder: Path) -> schema.ProjectSchema:
    """`folder` is where it will be saved."""
    describer = _Describer(folder)
    design, runs = describer.design(project.design), tuple(map(describer.run, project.runs))
    shown = project.runs.index(project.shown) if project.shown else None
    data = tuple(map(describer.data, describer.data_numbers))
    tables = tuple(map(_table, describer.table_numbers))
    return schema.ProjectSchema(schema.FORMAT, schema.VERSION, design, runs, shown, data, tables)


def _copy(kind: type[Schema], source: object, **given: Any) -> Schema:
    """The fields that the schema declares: those `given`, and the rest from `source`."""
    rest = {name: getattr(source, name) for name in kind.__struct_fields__ if name not in given}
    return kind(**rest, **given)


def _table(table: Table) -> schema.TableSchema:
    columns = tuple(
        _copy(schema.ColumnSchema, c, formula=c.typed if isinstance(c, DerivedColumn) else None)
        for c in table.columns
    )
    return _copy(schema.TableSchema, table, columns=columns, notes=describe_notes(table.notes))


def _step(step: RowStep) -> schema.StepSchema:
    if isinstance(step, Keep):
        return _copy(schema.KeepSchema, step)
    if isinstance(step, LeaveOut):
        return _copy(schema.LeaveOutSchema, step)
    return schema.DropCopiesSchema()


def _model(model: Model) -> schema.StoredModel:
    return schema.StoredModel(**structs.asdict(describe_model(model)), weights=model.weights)


def _snapshot(snapshot: Snapshot) -> schema.SnapshotSchema:
    return _copy(
        schema.SnapshotSchema,
        snapshot,
        model=_model(snapshot.model),
        settings=asdict(snapshot.settings),
        state=_copy(schema.StateSchema, snapshot.state),
        losses=_copy(schema.SeriesSchema, snapshot.losses),
        frames=_copy(schema.SeriesSchema, snapshot.frames),
        changes=[_copy(ChangeSchema, change) for change in snapshot.changes],
        engine=describe_note(snapshot.engine),
        notes=describe_notes(snapshot.notes),
        findings=describe_notes(snapshot.findings),
    )


def _place(place: Place) -> schema.PlaceSchema:
    sweep = place.sweep
    axes = tuple(_copy(schema.AxisSchema, axis) for axis in sweep.axes)
    return _copy(schema.PlaceSchema, place, sweep=sweep.number, axes=axes, repeats=sweep.repeats)


class _Describer:
    """Numbers the tables and the data as it meets them."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.table_numbers: dict[Table, int] = {}
        self.data_numbers: dict[Data, int] = {}

    def run(self, run: Run) -> schema.RunSchema:
        return _copy(
            schema.RunSchema,
            run,
            design=self.design(run.design),
            first_settings=asdict(run.first_settings),
            snapshot=run.snapshot and _snapshot(run.snapshot),
            evaluation=run.evaluation and self._evaluation(run.evaluation),
            start=run.start and _model(run.start),
            place=run.place and _place(run.place),
        )

    def design(self, design: Design) -> schema.DesignSchema:
        return _copy(
            schema.DesignSchema,
            design,
            data=design.data and self.data_numbers.setdefault(design.data, len(self.data_numbers)),
            settings=asdict(design.settings),
            test_plan=self._plan(design.test_plan),
            outlook=_copy(schema.OutlookSchema, design.outlook),
            sort=design.sort and _copy(schema.SortSchema, design.sort),
            decision=design.decision and _copy(schema.DecisionSchema, design.decision),
            network=design.network and describe_network(design.network),
            start_model=design.start_model and _model(design.start_model),
        )

    def data(self, data: Data) -> schema.DataSchema:
        return _copy(
            schema.DataSchema,
            data.reading,
            table=self._table_number(data.whole),
            options=_copy(schema.OptionsSchema, data.reading.options),
            choices=_copy(schema.ChoicesSchema, data.choices),
            as_declared=data.as_declared,
            generator=data.generator and _copy(schema.GeneratorSchema, data.generator),
            roles=_copy(schema.RolesSchema, data.roles),
            picture_width=data.picture_width,
            steps=tuple(map(_step, data.steps)),
            file=describe_link(data.reading.file, self._folder),
        )

    def _table_number(self, table: Table) -> int:
        return self.table_numbers.setdefault(table, len(self.table_numbers))

    def _plan(self, plan: TestPlan) -> schema.PlanSchema:
        return _copy(schema.PlanSchema, plan, test=plan.test and self._table_number(plan.test))

    def _evaluation(self, evaluation: Evaluation) -> schema.EvaluationSchema:
        curve = evaluation.curve
        return _copy(
            schema.EvaluationSchema,
            evaluation,
            plan=self._plan(evaluation.plan),
            predictions=_copy(schema.PredictionsSchema, evaluation.predictions),
            linear=evaluation.linear and _copy(schema.ScoreSchema, evaluation.linear),
            curve=None if curve is None else _copy(schema.SeriesSchema, curve),
            remarks=describe_notes(evaluation.remarks),
        )

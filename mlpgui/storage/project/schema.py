"""The project format of docs/projects.md.

The keys are the format, so they never change. Where the program calls a thing otherwise, the field
has the program's name and states its key. Tables and data are listed once, and referred to by number.
"""

from typing import Annotated, Any, Final, Literal

import numpy as np
from msgspec import Meta, Struct, field

from mlpgui.storage.model.schema import ChangeSchema, Count, ModelSchema, NetworkSchema
from mlpgui.storage.project.notes import NoteSchema
from mlpgui.storage.validation import Finite, Positive

FORMAT: Final = "mlpgui-project"
VERSION = 2

Array = np.ndarray
"""Stored as a member of the archive, which an `ArraySchema` refers to."""
Texts = tuple[str, ...]
Notes = tuple[NoteSchema, ...]
Settings = dict[str, Any]
"""By the names of the command line's flags. The catalogue of settings checks them."""
Kind = Literal["numeric", "nominal", "date", "text"]
Task = Literal["classification", "regression"]


class ArraySchema(Struct):
    file: str
    type: Literal["<f8", "<f4", "<i8", "<i4"]
    shape: tuple[Count, ...]


class ColumnSchema(Struct):
    name: str
    kind: Kind
    labels: Texts
    values: Array
    formula: str | None = None
    is_time: bool = False
    role: Literal["input", "target", "ignored"] | None = None
    is_unnamed: bool = False
    unit: str = ""


class TableSchema(Struct):
    name: str
    columns: Annotated[tuple[ColumnSchema, ...], Meta(min_length=1)]
    weights: Array | None
    notes: Notes
    declared: bool


class OptionsSchema(Struct):
    encoding: str | None
    separator: str | None
    decimal: str | None
    header: bool | None
    missing: Texts
    sheet: str | None
    date_order: Literal["dmy", "mdy"] | None
    kinds: tuple[tuple[str, Kind], ...]
    kept: Texts = ()


class ChoicesSchema(Struct):
    targets: Texts
    ignored: Texts
    used: Texts
    task: Task | None
    groups: Texts = ()
    time: str | None = None
    split_by: str | None = None
    keep_wild: bool = True
    autoencoder: bool = False


class RolesSchema(Struct):
    inputs: Texts
    targets: Texts
    task: Task | None


class GeneratorSchema(Struct):
    shape: str
    rows: Annotated[int, Meta(ge=1)]
    noise: Finite
    seed: Count


class KeepSchema(Struct, tag="keep", tag_field="step"):
    condition: str


class LeaveOutSchema(Struct, tag="leave out", tag_field="step"):
    rows: Array
    lost: Count


class DropCopiesSchema(Struct, tag="drop copies", tag_field="step"):
    pass


StepSchema = KeepSchema | LeaveOutSchema | DropCopiesSchema


class SortSchema(Struct):
    column: str
    descending: bool


class FileSchema(Struct):
    path: str
    size: Count
    modified: int


class DataSchema(Struct, kw_only=True):
    table: Count
    format: Literal["arff", "text", "workbook", "parquet"]
    options: OptionsSchema
    sheets: Texts
    choices: ChoicesSchema
    as_declared: bool = field(name="literal")
    generator: GeneratorSchema | None
    roles: RolesSchema
    heading: tuple[Texts, ...] = ()
    picture_width: int | None = None
    steps: tuple[StepSchema, ...] = ()
    file: FileSchema | None = None


class PlanSchema(Struct):
    mode: Literal["auto", "cv", "split", "time", "column", "test", "training"]
    folds: Annotated[int, Meta(ge=1)]
    percent: Finite
    seed: Count
    test: Count | None
    together: bool | None = None
    keep_tested: bool = False
    by: Texts = ()


class StoredModel(ModelSchema, kw_only=True):
    weights: Array


class OutlookSchema(Struct, frozen=True):
    steps: int | None = None
    lags: tuple[tuple[int, int], ...] | None = None
    seasons: tuple[float, ...] | None = None
    differenced: bool | None = None
    log: bool | None = None


class DecisionSchema(Struct):
    positive: str
    rule: Literal["threshold", "recall", "costs"]
    value: Annotated[float, Meta(ge=0, le=1e300)]
    false_alarm: Positive


class DesignSchema(Struct, kw_only=True):
    data: Count | None
    settings: Settings
    test_plan: PlanSchema = field(name="method")
    network: NetworkSchema | None
    start_model: StoredModel | None = field(name="held")
    lesson: str | None
    title: str
    outlook: OutlookSchema = OutlookSchema()
    sort: SortSchema | None = None
    decision: DecisionSchema | None = None


class StateSchema(Struct):
    last_epoch: Annotated[int, Meta(ge=1)]
    epoch: Count
    cycle_start: Count
    ending: Literal["epochs", "target", "still", "patience", "converged", "diverged", "stopped"]
    restarts: Count
    first_loss: float | None
    previous_loss: float | None
    past_goals: bool
    still_epochs: Count
    rate_share: Finite
    lowest_loss: float | None
    slow_epochs: Count
    best_epoch: Count
    best_validation: float | None
    previous_validation: float | None
    worse_epochs: Count
    good_epoch: Count
    good_loss: float | None
    mu: Finite | None = None
    effective_parameters: Finite | None = None


class SeriesSchema(Struct):
    epochs: Array
    values: Array


class SnapshotSchema(Struct, kw_only=True):
    model: StoredModel
    settings: Settings
    state: StateSchema = field(name="course")
    losses: SeriesSchema
    frames: SeriesSchema
    changes: tuple[ChangeSchema, ...]
    seconds: Finite
    kept_epoch: Count | None
    engine: NoteSchema
    notes: Notes
    memory: dict[str, Array]
    findings: Notes = ()


class PredictionsSchema(Struct):
    names: Texts
    classes: Texts
    rows: Array
    truth: Array
    answers: Array
    weights: Array
    guesses: Array
    fits: Array
    unlabelled: Finite
    blocks: Array | None = None


class ScoreSchema(Struct):
    kind: Literal["accuracy", "rmse", "relative"]
    value: float
    low: float
    high: float


class EvaluationSchema(Struct, kw_only=True):
    plan: PlanSchema
    searched: bool
    predictions: PredictionsSchema
    linear: ScoreSchema | None
    curve: SeriesSchema | None
    diverged: Count = 0
    remarks: Notes = field(name="notes")


class AxisSchema(Struct):
    name: str
    values: Annotated[Texts, Meta(min_length=1)]


class PlaceSchema(Struct):
    sweep: Count
    axes: Annotated[tuple[AxisSchema, ...], Meta(min_length=1)]
    repeats: Count
    cell: Count
    repeat: Count


class RunSchema(Struct):
    name: str
    design: DesignSchema
    first_settings: Settings
    snapshot: SnapshotSchema | None
    evaluation: EvaluationSchema | None
    overlaid: bool
    start: StoredModel | None = None
    place: PlaceSchema | None = None
    renamed: bool | None = None


class ProjectSchema(Struct):
    format: Literal["mlpgui-project"]
    version: int
    design: DesignSchema
    runs: tuple[RunSchema, ...]
    shown: Count | None
    data: tuple[DataSchema, ...]
    tables: tuple[TableSchema, ...]

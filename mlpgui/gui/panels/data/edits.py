"""Each change that the Data tab can make, from one `Data` to the next. Safe on any thread."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from mlpgui.data.editing import TypedTable, table_of, typed_of
from mlpgui.data.formulas.columns import derived_columns, renamed_in_formulas
from mlpgui.data.formulas.tokens import quoted, substituted
from mlpgui.data.problem import Task
from mlpgui.data.reading.cells.columns import ColumnReader
from mlpgui.data.reading.options import ReadOptions
from mlpgui.data.reading.reader import read_table
from mlpgui.data.roles.usefulness import day_twins
from mlpgui.data.steps import Keep, RowStep
from mlpgui.data.structure.parts import parts_of
from mlpgui.data.table import Kind, Table
from mlpgui.errors import Progress, UserError
from mlpgui.experiment.data import Data
from mlpgui.network.answer_names import unused_name
from mlpgui.pacing import yielding

EXTRA_TARGET = "extra target"


def with_role(data: Data, names: Sequence[str], role: str) -> Data:
    """`role` is a `Role`, or `EXTRA_TARGET` to predict the columns along with the others."""
    if all(role == data.roles.role(name) for name in names) and len(data.roles.targets) < 2:
        return data
    choices = data.pinned.without(names)
    match role:
        case "target":
            choices = replace(choices, targets=tuple(names), autoencoder=False)
        case "ignored":
            choices = replace(choices, ignored=(*choices.ignored, *names))
        case "input":
            choices = replace(choices, used=(*choices.used, *names))
        case "group":
            choices = replace(choices, groups=(*data.roles.groups, *names))
        case "split":
            parts_of(data.table.column(names[0]))
            choices = replace(choices, split_by=names[0])
        case _:
            both = {*names, *choices.targets}
            choices = replace(choices, targets=tuple(n for n in data.table.names if n in both))
    same = choices.targets == data.roles.targets
    return replace(data, choices=replace(choices, task=data.choices.task if same else None))


def with_task(data: Data, task: Task) -> Data:
    if task == data.roles.task:
        return data
    return replace(data, choices=replace(data.pinned, task=task))


def read_again(data: Data, options: ReadOptions, progress: Progress) -> Data:
    """Types and roles stay with the columns that keep their names."""
    assert data.path is not None
    earlier = data.reading.options
    if any(
        getattr(options, key) != getattr(earlier, key)
        for key in ("encoding", "separator", "header", "sheet")
    ):
        reading = read_table(data.path, replace(options, kinds=()), progress)
        names = set(reading.table.names)
        options = replace(options, kinds=tuple(pair for pair in options.kinds if pair[0] in names))
        if not options.kinds:
            return data.with_rows_of(Data(reading))
    return data.with_rows_of(Data(read_table(data.path, options, progress)))


def with_kind(data: Data, name: str, kind: Kind, progress: Progress) -> Data:
    """From the file if there is one, since only it knows that the number 7 was written 007."""
    options, column = data.reading.options, data.whole.column(name)
    options = replace(options, kinds=(*options.kinds, (name, kind)))
    # A date's text is no number, unless it is a time that was joined to the day beside it.
    is_joined = any(day_twins([other, column]) == [other.name] for other in data.whole.columns)
    keeps_values = (column.kind, kind) == ("date", "numeric") and not is_joined
    file = data.reading.file
    if data.path and file and file.state() == "same" and not keeps_values:
        changed = read_again(data, options, progress)
    else:
        table = _retyped(data.whole, name, kind, options, partial(yielding(progress), 0.5))
        changed = data.with_table(table)
        changed = replace(changed, reading=replace(changed.reading, options=options, file=file))
    if changed.checked().whole.column(name).missing.all() and not column.missing.all():
        what = "a date" if kind == "date" else "a number"
        raise UserError(f"No cell of “{name}” is {what}, so its type stays as it was.")
    if name in data.roles.targets and not data.choices.autoencoder:
        # Labels turned into numbers are meant as a quantity, and the reverse as classes.
        task: Task | None = "regression" if kind == "numeric" else None
        changed = replace(
            changed, choices=replace(changed.choices, targets=data.roles.targets, task=task)
        )
    return changed


def with_name(data: Data, at: int, name: str) -> Data:
    table = data.whole
    names = TypedTable(table.names, ()).with_name(at, name).names
    columns = (
        *table.columns[:at],
        replace(table.columns[at], name=names[at]),
        *table.columns[at + 1 :],
    )
    renamed = renamed_in_formulas(replace(table, columns=columns), table.names[at], names[at])
    written = {table.names[at]: quoted(names[at])}
    steps = tuple(
        Keep(substituted(step.condition, written)) if isinstance(step, Keep) else step
        for step in data.steps
    )
    return _with_edited(data, renamed, dict(zip(table.names, names, strict=True)), steps)


def with_draft(data: Data, change: Callable[[TypedTable], TypedTable]) -> Data:
    """Only the columns that changed are read anew. Returns `data` itself if none did."""
    table = data.whole
    before = typed_of(table)
    after = change(before)
    if after == before:
        return data
    old, new = _cells(before), _cells(after)
    names = [name for name in new if new[name] != old.get(name) or name not in old]
    derived = {column.name for column in derived_columns(table)}
    if len(after.rows) == len(before.rows) and names and derived.issuperset(names):
        raise UserError(
            f"“{names[0]}” is computed by a formula. Double-click its name to change that."
        )
    names = [name for name in names if name not in derived]
    # A column that is never empty keeps blank rows, which are there to be filled in.
    filler = unused_name("filler", {*old, *new})
    rows = zip(*(new[name] for name in names), ["0"] * len(after.rows), strict=True)
    read = table_of(
        TypedTable((*names, filler), tuple(rows)), table.name, data.reading.options, original=table
    )
    columns = dict(zip(table.names, table.columns, strict=True))
    columns |= {
        name: replace(column, name=name) for name, column in zip(names, read.columns, strict=False)
    }
    edited = replace(table, columns=tuple(columns[name] for name in new), notes=read.notes)
    return _with_edited(data, edited, {name: name for name in new}, data.steps)


def _cells(draft: TypedTable) -> dict[str, list[str]]:
    return {name: [row[at] for row in draft.rows] for at, name in enumerate(draft.names)}


def _with_edited(
    data: Data, table: Table, names: Mapping[str, str], steps: tuple[RowStep, ...]
) -> Data:
    """The target is pinned, or a new last column or a half-typed one would move it."""
    edited, options = data.with_table(table), data.reading.options
    kinds = tuple((names[name], kind) for name, kind in options.kinds if name in names)
    return replace(
        edited,
        reading=replace(edited.reading, options=replace(options, kinds=kinds)),
        choices=data.pinned.renamed(names.get),
        steps=steps,
    ).checked()


def _retyped(
    table: Table, name: str, kind: Kind, options: ReadOptions, pause: Callable[[], None]
) -> Table:
    column = table.column(name)
    plain = ReadOptions(
        decimal=".",
        missing=("",),
        kept=options.kept,
        date_order=options.date_order,
        kinds=((name, kind),),
    )
    reader = ColumnReader(plain, None, pause)
    retyped = reader.retyped(column)
    columns = tuple(retyped if other is column else other for other in table.columns)
    return replace(table, columns=columns, notes=(*table.notes, *reader.notes))

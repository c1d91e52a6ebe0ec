"""Reads a file for a model, and answers for its rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mlpgui.data.formulas.tokens import tokens
from mlpgui.data.reading.cells.columns import ColumnReader
from mlpgui.data.reading.options import USUAL_MISSING, ReadOptions, Schema
from mlpgui.data.reading.reader import Reader, read_source, read_text
from mlpgui.data.roles.one_hot import target_sources
from mlpgui.data.steps import Keep, kept_rows
from mlpgui.data.table import MISSING_CODE, Column, Flags, Floats, Integers, Kind, Table, listing
from mlpgui.errors import Progress, unwatched
from mlpgui.evaluation.explain.contributions import contributions_of_rows
from mlpgui.evaluation.explain.novelty import Novelty, find_novelties, strange_rows
from mlpgui.evaluation.predictions import Predictions, predict_and_compare
from mlpgui.network.answer_names import PREDICTION, answer_names, unused_name
from mlpgui.network.model import Model
from mlpgui.notes import Note
from mlpgui.pacing import part, yielding

_DETECT = ReadOptions()


@dataclass(frozen=True, eq=False)
class Answered:
    """`output` is the columns of `table`, in their places, and then the answer columns."""

    model: Model
    table: Table
    output: Table
    novelties: tuple[Novelty, ...]
    strange: Flags

    @property
    def notes(self) -> tuple[Note, ...]:
        notes = (*self.output.notes, *(novelty.note for novelty in self.novelties))
        if not len(rows := np.flatnonzero(self.strange)):
            return notes
        named = ", ".join(f"{self.table.row_number(row):,}" for row in rows[:5])
        named += " …" if len(rows) > 5 else ""
        which = f"Row {named} is" if len(rows) == 1 else f"{len(rows):,} rows ({named}) are"
        return (
            *notes,
            Note(
                f"{which} unlike any that the network was trained on. Trust the answer less there."
            ),
        )

    def compared(self, progress: Progress = unwatched) -> Predictions | None:
        """The answers beside the truth, if any row has a target."""
        model, names = self.model, self.table.names
        if not set(target_sources(model.target.names, model.classes, names)) <= set(names):
            return None
        predictions = predict_and_compare(self.model, self.table, progress=progress)
        return predictions if predictions.weights.any() else None


def read_pasted(model: Model, text: str, progress: Progress = unwatched) -> Table:
    return read_for_model(
        model, lambda used, schema: read_text(text, "Pasted rows", used, progress, schema=schema)
    )


def rows_where(table: Table, model: Model, conditions: Sequence[Keep]) -> Table:
    """Columns that the model does not read were kept as text, so a condition reads them anew."""
    if not conditions:
        return table
    named = {token.value for step in conditions for token in tokens(step.condition)}
    options = ReadOptions(missing=missing_markers(model), date_order=model.date_order)
    reader = ColumnReader(options, None, lambda: None)
    columns = tuple(
        reader.detected(c) if c.kind == "text" and c.name in named else c for c in table.columns
    )
    rows = kept_rows(replace(table, columns=columns), conditions)
    return replace(table.take(rows), origins=rows)


def answer_rows(
    model: Model,
    table: Table,
    progress: Progress = unwatched,
    percent: float | None = None,
    *,
    why: bool = False,
) -> Answered:
    """`percent` adds a prediction interval, and `why` each input's contribution."""
    answers = model.predict(table, progress=part(yielding(progress), 0, 0.1 if why else 0.7))
    notes = list(table.notes)
    if not np.isfinite(answers).all():
        lost = ~np.isfinite(answers).all(axis=1)
        answers[lost] = np.nan
        notes.append(
            Note(
                f"Row {table.row_number(int(lost.argmax())):,} has no answer, because its numbers are "
                f"too large for the network. Rows without an answer: {np.count_nonzero(lost):,}."
            )
        )
    further, rest = [], part(yielding(progress), 0.1 if why else 0.7, 1)
    if percent is not None:
        further += _interval_columns(model, model.interval(table, answers, percent, rest))
    if why:
        further += _why_columns(model, table, answers, rest)
    output = with_answers(model, table, answers, notes, further)
    strange = strange_rows(model, model.encoder.cells(table))
    return Answered(model, table, output, find_novelties(model, table), strange)


def with_answers(
    model: Model,
    table: Table,
    answers: Floats,
    notes: Sequence[Note] = (),
    further: Sequence[Column] = (),
    classes: Integers | None = None,
) -> Table:
    """The table's columns, then the answers'. `classes` overrule the model's own decisions."""
    decided = answer_columns(model, answers, [PREDICTION], classes) if model.classes else []
    added, notes = [*decided, *_numbers(answer_names(model), answers), *further], list(notes)
    reserved = {column.name for column in added}
    taken, kept = reserved | set(table.names), [column.clock or column for column in table.columns]
    # Scripts look for the answers by name, so it is the file's own column that gives way.
    if clashes := [at for at, column in enumerate(kept) if column.name in reserved]:
        for at in clashes:
            kept[at] = replace(kept[at], name=unused_name(f"{kept[at].name} (given)", taken))
        notes.append(
            Note(
                f"The file already has {listing([table.names[at] for at in clashes], 3)}, kept as "
                f"{listing([kept[at].name for at in clashes], 3)}."
            )
        )
    return Table(table.name, (*kept, *added), notes=tuple(notes))


def missing_markers(model: Model) -> tuple[str, ...]:
    """The training file's markers, less those that the model knows as labels, as ARFF allows."""
    labels = {label for source in model.encoder.inputs for label in source.labels}
    labels.update(model.classes)
    return tuple(mark for mark in model.missing or USUAL_MISSING if mark not in labels) or ("",)


def answer_columns(
    model: Model, answers: Floats, names: Sequence[str], classes: Integers | None = None
) -> list[Column]:
    """One for each target. `classes` overrule the model's own decisions."""
    if not model.classes:
        return _numbers(names, answers)
    decided = model.decide(answers) if classes is None else classes
    codes = np.where(np.isnan(answers[:, 0]), MISSING_CODE, decided)
    return [Column(names[0], "nominal", codes.astype(np.int32), model.classes)]


def _numbers(names: Sequence[str], answers: Floats) -> list[Column]:
    return [Column(name, "numeric", answers[:, at]) for at, name in enumerate(names)]


def _interval_columns(model: Model, ends: Floats) -> list[Column]:
    return [
        Column(name.replace(PREDICTION, end, 1), "numeric", values[:, at])
        for at, name in enumerate(answer_names(model))
        for end, values in zip(("low", "high"), ends, strict=True)
    ]


def _why_columns(model: Model, table: Table, answers: Floats, progress: Progress) -> list[Column]:
    """For classes, they explain the probability of the class that each row is given."""
    parts = contributions_of_rows(model, np.column_stack(model.encoder.cells(table)), progress)
    if model.classes:
        parts = np.take_along_axis(parts, model.decide(answers)[:, None, None], axis=2)
    targets = model.target.names
    return [
        Column(f"why({source.name}{f', {name}' if targets[1:] else ''})", "numeric", parts[:, i, k])
        for k, name in enumerate(targets)
        for i, source in enumerate(model.encoder.inputs)
    ]


def read_for_model(
    model: Model,
    source: Path | Reader,
    options: ReadOptions = _DETECT,
    progress: Progress = unwatched,
) -> Table:
    """Reads the model's columns as they were in training, and keeps the others as text."""
    targets = target_sources(model.target.names, model.classes, model.columns)
    kinds: dict[str, Kind] = {source.name: source.kind for source in model.encoder.inputs}
    labels = {source.name: source.labels for source in model.encoder.inputs if source.labels}
    if model.classes and targets == model.target.names:
        kinds[targets[0]], labels[targets[0]] = "nominal", model.classes
    ranges = {source.name: (source.low, source.high) for source in model.encoder.inputs}
    schema = Schema(kinds, model.columns, targets, labels, ranges, model.notation)
    # Read as numbers, the identifier 007 would come out as 7, and a long one would lose digits.
    others: dict[str, Kind] = dict.fromkeys(model.columns, "text")
    # Outside `schema`, a target that only holds a placeholder such as "unknown" is no error.
    others |= dict.fromkeys(targets, "nominal" if model.classes else "numeric")
    others |= dict(options.kinds)
    options = replace(
        options,
        missing=options.missing or missing_markers(model),
        date_order=options.date_order or model.date_order,
    )

    def read(types: dict[str, Kind]) -> Table:
        used = replace(options, kinds=tuple(types.items()))
        return read_source(source, used, schema, progress).table

    table = read(others)
    # Refuses a file that lacks an input, before it is read again.
    model.encoder.cells(table)
    known = others.keys() | kinds.keys()
    if new := [c.name for c in table.columns if c.name not in known and c.kind != "text"]:
        del table
        table = read(others | dict.fromkeys(new, "text"))
    return table

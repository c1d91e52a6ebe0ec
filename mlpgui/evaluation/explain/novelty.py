"""Cells and rows unlike anything the network was trained on, where its answer deserves less trust."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlpgui.data.encoding.encoder import Input
from mlpgui.data.encoding.targets import NumberTarget
from mlpgui.data.reading.cells.columns import shortened
from mlpgui.data.structure.copies import fingerprints
from mlpgui.data.table import MISSING_CODE, Column, Flags, Floats, Table, date_text
from mlpgui.evaluation.notes import label_unknown, rows_have
from mlpgui.network.model import Model
from mlpgui.notes import Note

BLOCK_ROWS = 4096
STRANGE = "No training row was like this one, so trust the answer less."
MARGIN = 0.5
"""A value is far outside once it passes the training range by this share of the range's width."""
ANSWER_MARGIN = 0.1
"""The same for an answer, and its target's range."""


@dataclass(frozen=True, eq=False)
class Novelty:
    """`marked` flags the rows of one input column that hold an unseen label or a far value."""

    source: Input
    marked: Flags
    example: str

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.marked))

    @property
    def reason(self) -> str:
        """What is wrong with one marked cell."""
        if self.source.kind == "nominal":
            return "The network never saw this label, and treats it as missing."
        return f"Far outside the training range, {training_range(self.source)}."

    @property
    def note(self) -> Note:
        if self.source.kind == "nominal":
            return label_unknown(self.source.name, self.example, self.count)
        return Note(
            f"Column “{self.source.name}”: {rows_have(self.count)} a value far outside the "
            f"training range of {training_range(self.source)}, such as {self.example}. "
            "Trust the answer less there."
        )


def find_novelties(model: Model, table: Table) -> tuple[Novelty, ...]:
    """One for each input column that has any such cell."""
    columns = {column.name: column for column in table.columns}
    found = []
    for source, cells in zip(model.encoder.inputs, model.encoder.cells(table), strict=True):
        column = columns[source.name]
        marked = _marked(source, cells, column)
        if marked.any():
            found.append(Novelty(source, marked, shortened(column.text(int(marked.argmax())))))
    return tuple(found)


def strange_rows(model: Model, cells: Sequence[NDArray[Any]]) -> Flags:
    """Rows whose numbers never came together in training, even if each alone did."""
    strange = np.zeros(len(cells[0]), bool)
    if coverage := model.coverage:
        covered = [cells[model.encoder.numbers[name]] for name in coverage.names]
        for start in range(0, len(strange), BLOCK_ROWS):
            block = slice(start, start + BLOCK_ROWS)
            strange[block] = coverage.excludes(np.column_stack([each[block] for each in covered]))
    return strange


def count_repeats(model: Model, table: Table, training: Table) -> int:
    """How many rows of `table` have the very inputs of a row of `training`."""
    own, known = (
        fingerprints(model.encoder.cells(each), np.zeros(each.rows, np.uint64))
        for each in (table, training)
    )
    known.sort()
    return int(np.count_nonzero(known[np.searchsorted(known[:-1], own)] == own))


def is_far(source: Input, values: NDArray[Any]) -> Flags:
    margin = MARGIN * source.high - MARGIN * source.low
    is_read = not source.features or any(feature.reads == "number" for feature in source.features)
    far: Flags = ((values < source.low - margin) | (values > source.high + margin)) & is_read
    return far


def answer_doubt(model: Model, answer: Floats, target: int) -> str:
    """Familiar inputs can still give an answer that no row comes near."""
    known = model.target
    if not isinstance(known, NumberTarget) or known.names[target] not in known.ranges:
        return ""
    low, high = known.ranges[known.names[target]]
    margin = ANSWER_MARGIN * high - ANSWER_MARGIN * low
    if answer[target] > high + margin:
        return f"No training row is above {high:.6g}, so this is a guess."
    if answer[target] < low - margin:
        return f"No training row is below {low:.6g}, so this is a guess."
    return ""


def training_range(source: Input) -> str:
    text = date_text if source.kind == "date" else "{:.6g}".format
    return f"{text(source.low)} to {text(source.high)}"


def _marked(source: Input, cells: NDArray[Any], column: Column) -> Flags:
    if source.kind != "nominal":
        return is_far(source, cells)
    unseen: Flags = (cells == MISSING_CODE) & ~column.missing
    return unseen

"""The row of a single step: taken from a table, or typed as a line of values."""

import csv
import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlpgui.data.encoding.encoder import Input, label_positions
from mlpgui.data.problem import Problem
from mlpgui.data.table import MISSING_CODE, date_text, listing, number_text
from mlpgui.errors import UserError
from mlpgui.network.model import Model

GAP = "?"


@dataclass(frozen=True)
class Row:
    """A value is a number, a date in milliseconds or a label's position. NaN is a gap."""

    inputs: tuple[float, ...]
    targets: tuple[float, ...]

    @property
    def has_target(self) -> bool:
        return not any(map(math.isnan, self.targets))

    def cells(self, model: Model) -> list[NDArray[Any]]:
        """As the encoder takes them."""
        return [
            np.array([MISSING_CODE if source.kind == "nominal" and math.isnan(value) else value])
            for source, value in zip(model.encoder.inputs, self.inputs, strict=True)
        ]


def target_columns(model: Model) -> tuple[Input, ...]:
    """The targets described as inputs are, so that both are written and read alike."""
    return tuple(
        Input(name, "nominal" if model.classes else "numeric", (), model.classes)
        for name in model.target.names
    )


def table_row(model: Model, problem: Problem, number: int) -> Row:
    rows = slice(number, number + 1)
    inputs = model.encoder.cells(problem.table.take(rows))
    targets = [
        label_positions(column.take(rows), model.classes) if model.classes else column.values[rows]
        for column in problem.targets
    ]
    return Row(_values(model.encoder.inputs, inputs), _values(target_columns(model), targets))


def typical_row(model: Model) -> Row:
    """Something to start from where there is no table."""
    inputs = model.encoder.inputs
    targets = (0.0,) if model.classes else model.target.decode(np.zeros(len(model.target.names)))
    return Row(
        _values(inputs, [np.array([source.typical]) for source in inputs]),
        tuple(map(float, targets)),
    )


def cell_text(source: Input, value: float, decimal: str = ".") -> str:
    if math.isnan(value):
        return GAP
    if source.kind == "nominal":
        return " ".join(source.labels[int(value)].split())
    return date_text(value) if source.kind == "date" else number_text(value).replace(".", decimal)


def write_values(sources: Sequence[Input], values: Sequence[float], decimal: str = ".") -> str:
    """With commas between them, or semicolons where the decimal mark is a comma."""
    separator, texts = _separator(decimal), []
    for source, value in zip(sources, values, strict=True):
        text = cell_text(source, value, decimal)
        texts.append(_quoted(text, separator) if source.kind == "nominal" else text)
    return f"{separator} ".join(texts)


def _quoted(label: str, separator: str) -> str:
    cell = io.StringIO()
    csv.writer(cell, delimiter=separator, lineterminator="").writerow([label])
    return cell.getvalue()


def read_values(sources: Sequence[Input], text: str, decimal: str = ".") -> tuple[float, ...]:
    """Tabs part the values too, as in a row pasted from a spreadsheet."""
    separator = "\t" if "\t" in text else _separator(decimal)
    line = " ".join(text.splitlines())
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True)) or [""]
    except csv.Error:
        raise UserError("One of the values is far too long.") from None
    if len(cells) != len(sources):
        names = listing([source.name for source in sources], 4)
        if len(sources) == 1:
            raise UserError(f"Type one value, for {names}, not {len(cells):,}.")
        raise UserError(
            f"Type {len(sources):,} values with “{_separator(decimal)}” between them, "
            f"not {len(cells):,}: {names}."
        )
    return tuple(
        _read(source, " ".join(cell.split()), decimal)
        for source, cell in zip(sources, cells, strict=True)
    )


def _separator(decimal: str) -> str:
    return ";" if decimal == "," else ","


def _values(sources: Sequence[Input], cells: Sequence[NDArray[Any]]) -> tuple[float, ...]:
    return tuple(
        math.nan if source.kind == "nominal" and cell[0] == MISSING_CODE else float(cell[0])
        for source, cell in zip(sources, cells, strict=True)
    )


def _read(source: Input, text: str, decimal: str) -> float:
    labels = [" ".join(label.split()) for label in source.labels]
    if text in labels:
        return float(labels.index(text))
    if text in ("", GAP):
        return math.nan
    wanted = f"one of {listing(labels, 5)}"
    try:
        if source.kind == "date":
            wanted = "a date such as 2024-03-31"
            if not np.isnat(moment := np.datetime64(text, "ms")):
                return float(moment.astype(np.int64))
        elif source.kind == "numeric":
            wanted = "a number"
            if math.isfinite(value := float(text.replace(decimal, ".").replace("−", "-"))):
                return value
    except ValueError:
        pass
    raise UserError(f"“{source.name}” takes {wanted}, or {GAP} for a gap, not “{text[:40]}”.")

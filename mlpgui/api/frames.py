"""Reads a DataFrame or an array by the rules for a file's columns, without importing pandas."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from mlpgui.data import limits
from mlpgui.data.reading.cells.columns import Cells, ColumnReader
from mlpgui.data.reading.cells.moments import with_moments
from mlpgui.data.reading.cells.numbers import later_decimal
from mlpgui.data.reading.notes import decimal_guessed
from mlpgui.data.reading.options import Reading, ReadOptions, Schema
from mlpgui.data.reading.reader import Reader
from mlpgui.data.table import Column, Table, listing, number_text
from mlpgui.errors import UserError


def as_source(rows: Any) -> Path | Reader:
    return Path(rows) if isinstance(rows, str | os.PathLike) else Frame.of(rows).read


@dataclass(frozen=True)
class Frame:
    """Columns as arrays or pandas Series. Without `names`, they are told apart by position."""

    columns: tuple[Any, ...]
    names: tuple[str, ...] | None

    @staticmethod
    def of(rows: Any, stem: str = "") -> "Frame":
        """With a `stem`, a single column is allowed, and unnamed ones are named after it."""
        if hasattr(rows, "iloc") and rows.ndim == 2:
            columns = tuple(rows.iloc[:, at] for at in range(rows.shape[1]))
            labels = list(rows.columns)
        else:
            matrix = rows if isinstance(rows, np.ndarray) else np.asarray(rows, object)
            if matrix.ndim != 2 and not (stem and matrix.ndim == 1):
                raise UserError("Give a path, a DataFrame, or an array with a line for each row.")
            columns = (rows,) if hasattr(rows, "iloc") else tuple(np.atleast_2d(matrix.T))
            labels = [getattr(rows, "name", None)] * len(columns)
        if any(isinstance(label, str) for label in labels):
            return Frame(columns, tuple(map(str, labels)))
        return Frame(columns, _numbered(stem, len(columns)) if stem else None)

    def beside(self, targets: "Frame") -> "Frame":
        names = self.names or _numbered("x", len(self.columns))
        return Frame(self.columns + targets.columns, names + (targets.names or ()))

    def read(self, options: ReadOptions, schema: Schema | None) -> Reading:
        width, lengths = len(self.columns), {len(column) for column in self.columns}
        if len(lengths) != 1:
            raise UserError("There must be at least one column, and all of the same length.")
        limits.check_shape(lengths.pop(), width)
        names = self.names or (schema.names_for(width) if schema else _numbered("x", width))
        if names is None:
            needed = [name for name in schema.kinds if name not in schema.targets] if schema else []
            raise UserError(
                f"The array has {width:,} columns, and the model needs {listing(needed)}."
            )
        if len(set(names)) < width:
            twice = next(name for name in names if names.count(name) > 1)
            raise UserError(f"Two columns are called “{twice}”. Rename one.")
        reader = ColumnReader(options, schema, lambda: None)
        columns = tuple(_read(reader, *pair) for pair in zip(names, self.columns, strict=True))
        table = Table("the table", with_moments(columns, reader), notes=tuple(reader.notes))
        return Reading(table, replace(options, date_order=reader.date_order), "text")


def _numbered(stem: str, count: int) -> tuple[str, ...]:
    return (stem,) if count == 1 else tuple(f"{stem}{at + 1}" for at in range(count))


def _read(reader: ColumnReader, name: str, cells: Any) -> Column:
    kind, wanted, is_series = cells.dtype.kind, reader.wanted(name), hasattr(cells, "iloc")
    if kind == "M":
        moments = np.asarray(cells.dt.tz_localize(None) if is_series else cells, "M8[ms]")
        return Column(name, "date", np.where(np.isnat(moments), np.nan, moments.astype(np.int64)))
    if kind == "m":
        return reader.numeric(name, np.asarray(cells) / np.timedelta64(1, "s"))
    if kind in "iuf" and wanted in (None, "numeric"):
        numbers = cells.to_numpy(float, na_value=np.nan) if is_series else cells
        return reader.plain(name, np.array(numbers, float))
    places: dict[Any, int] = {}
    values = cells.to_numpy(object, na_value=None) if is_series else cells
    codes = [places.setdefault(_text(value), len(places)) for value in values.tolist()]
    trained = reader.schema.notation.decimal if reader.schema else None
    # A float among the cells was written here, and so with a point.
    if reader.schema and trained and wanted == "numeric" and not any(map(_is_fraction, values)):
        mark, doubt = later_decimal({name: places}, reader.schema.ranges, trained, None)
        reader.notes += [decimal_guessed(mark, doubt)] if doubt else []
        reader = replace(
            reader, options=replace(reader.options, decimal=reader.options.decimal or mark)
        )
    return reader.read(Cells(name, list(places), np.array(codes, np.int32)))


def _is_fraction(value: object) -> bool:
    return not isinstance(value, str) and "." in _text(value)


def _text(value: object) -> str:
    if isinstance(value, float):
        return "" if value != value else number_text(value)
    return "" if value is None else str(value)

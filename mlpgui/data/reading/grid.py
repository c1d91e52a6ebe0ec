"""Builds a table from rows of cell texts, whatever kind of file they came from."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mlpgui.data import limits
from mlpgui.data.reading.batches import Batch, Coded, Plain, Record, record_batches
from mlpgui.data.reading.cells.columns import Cells, ColumnReader, shortened, tidy
from mlpgui.data.reading.cells.labels import label_code
from mlpgui.data.reading.cells.moments import with_moments
from mlpgui.data.reading.cells.numbers import detect_decimal, later_decimal
from mlpgui.data.reading.dialect import is_blank
from mlpgui.data.reading.layout import SAMPLE_ROWS, Layout, is_remark
from mlpgui.data.reading.notes import RowWord, decimal_guessed, name_repeated
from mlpgui.data.reading.options import USUAL_MISSING, Heading, ReadOptions, Schema
from mlpgui.data.table import Column, Floats, Integers, Table
from mlpgui.errors import Progress, UserError
from mlpgui.notes import Note
from mlpgui.pacing import paced_map, part

ROW_NAMES = "row"
UNNAMED = "column"


@dataclass(frozen=True)
class Grid:
    """`batches` goes through the rows of data, of which there are at most `most_rows`."""

    layout: Layout
    sample: list[Record]
    most_rows: int
    batches: Callable[[Plain], Iterator[Batch]]
    row_word: RowWord = "line"
    heading: Heading = ()


def fitted(records: Iterable[Record], layout: Layout) -> Iterator[Record]:
    """The rows of data, each with one cell for each column."""
    width, header = layout.width, layout.header
    for line, cells in records:
        if is_blank(cells):
            continue
        # Files that were joined together repeat their header.
        if header and cells[0].strip() == header[0] and list(map(tidy, cells)) == header:
            continue
        if len(cells) != width:
            if is_remark(cells) and (len(cells) == 1 or not cells[0].lstrip("#/ ")[:1].isdigit()):
                continue
            if not is_blank(cells[width:]) or len(cells) < layout.needed:
                raise uneven(line, cells, layout.names)
            cells = [*cells, *[""] * width][:width]
        yield line, cells


def uneven(line: int, cells: list[str], names: list[str]) -> UserError:
    count, width = len(cells), len(names)
    start = f"Line {line} has {count} value{'' if count == 1 else 's'}, but the table has {width}"
    if count < width:
        name = f"“{names[count]}”" if names[count] else count + 1
        return UserError(
            f"{start} columns: it ends before column {name}. Complete it, with ? for a missing "
            "value, or remove it."
        )
    extra = next(filter(str.strip, cells[width:]), "")
    return UserError(
        f"{start} columns: “{shortened(extra)}” is left over. Remove the extra value, or put "
        "quotes around a value that contains the separator or a space."
    )


def memory_grid(rows: list[Record], layout: Layout) -> Grid:
    """For the rows of a sheet, none of them blank."""

    def batches(plain: Plain) -> Iterator[Batch]:
        return record_batches(iter(rows), layout.width, plain)

    return Grid(layout, rows[:SAMPLE_ROWS], len(rows), batches, "row")


def build_table(
    grid: Grid, name: str, options: ReadOptions, schema: Schema | None, progress: Progress
) -> tuple[Table, ReadOptions]:
    """The table, and the options with the reader's choices filled in."""
    layout = grid.layout
    limits.check_shape(grid.most_rows, layout.width)
    notes, names = list(layout.notes), _given_names(layout, schema)
    if not (decimal := options.decimal):
        decimal, doubt = _decimal_mark(grid.sample, names, options.separator, schema)
        notes += [decimal_guessed(decimal, doubt)] if doubt else []
    missing = options.missing or USUAL_MISSING
    options = replace(options, decimal=decimal, header=layout.header is not None, missing=missing)
    lines = np.empty(grid.most_rows, np.int32)
    typed = replace(options, kinds=(*layout.kinds.items(), *options.kinds))
    reader = ColumnReader(typed, schema, lambda: progress(0.9), lines, grid.row_word, notes)
    plain = Plain({*range(layout.width)}, options.markers, decimal)
    for at, given in enumerate(names):
        # Until it is known which columns are empty, a column without a name has no chosen type.
        maybe_text = (
            reader.wanted(given) not in (None, "numeric") if given else typed.kinds or schema
        )
        first = [cells[at] for _, cells in grid.sample if at < len(cells)]
        if maybe_text or is_blank(first) or plain.numbers(at, first) is None:
            plain.columns.remove(at)
    read = _collect(grid, plain, lines, part(progress, 0, 0.9))
    empty = {at for at, found in read.items() if isinstance(found, tuple) and is_blank(found[0])}
    kept = [at for at, given in enumerate(names) if given or at not in empty]
    if not kept:
        raise UserError("It is empty.")
    columns: list[Column] = []
    for at, final in zip(kept, _final_names([names[at] for at in kept], notes), strict=True):
        held = read.pop(at)
        column = (
            reader.read(Cells(final, *held))
            if isinstance(held, tuple)
            else reader.plain(final, held)
        )
        columns.append(replace(column, role=layout.roles.get(final), is_unnamed=not names[at]))
        reader.pause()
    table = Table(name, with_moments(columns, reader), notes=tuple(notes))
    return table, reader.used(options, columns)


def _decimal_mark(
    sample: list[Record], names: list[str], separator: str | None, schema: Schema | None
) -> tuple[str, str | None]:
    if schema and (trained := schema.notation.decimal):
        numeric = [at for at, name in enumerate(names) if schema.kinds.get(name) == "numeric"]
        columns = {
            names[at]: dict.fromkeys(row[at].strip() for _, row in sample if at < len(row))
            for at in numeric[:100]
        }
        is_new = len(names) > 1 and separator != schema.notation.separator
        return later_decimal(columns, schema.ranges, trained, separator if is_new else None)
    cells = dict.fromkeys(cell.strip() for _, row in sample for cell in row[:100])
    return detect_decimal(list(cells)[:3000], separator)


def _given_names(layout: Layout, schema: Schema | None) -> list[str]:
    names = [" ".join(name.split()) for name in layout.names]
    if schema is None:
        return names
    if layout.header is None:
        found = schema.names_for(layout.width) or schema.names_for(layout.needed)
        if found is None:
            raise UserError(
                f"It has no header and {layout.width} columns, while the model was trained on "
                f"{len(schema.known)}. Add a first line with the columns' names."
            )
        return [*found, *names[len(found) :]]
    return names_in_schema(names, schema)


def names_in_schema(names: list[str], schema: Schema) -> list[str]:
    """Gives a column the model's spelling of its name, where only case or spaces differ."""
    known, given = set(schema.known), set(names)
    absent = {" ".join(name.split()).casefold(): name for name in schema.known if name not in given}
    return [name if name in known else absent.pop(name.casefold(), name) for name in names]


def _final_names(given: list[str], notes: list[Note]) -> list[str]:
    taken, seen, names = set(given), set(), []
    copies: dict[str, int] = {}
    for number, name in enumerate(given, 1):
        base = name or (ROW_NAMES if number == 1 and any(given) else f"{UNNAMED} {number}")
        unique, copy = base, copies.get(base, 1)
        while unique in seen or (unique != name and unique in taken):
            copy += 1
            unique = f"{base} ({copy})"
        copies[base] = copy
        if name and copy == 2 and len(notes) < 10:
            notes.append(name_repeated(name, unique))
        seen.add(unique)
        names.append(unique)
    return names


def _collect(
    grid: Grid, plain: Plain, lines: Integers, progress: Progress
) -> dict[int, Floats | Coded]:
    """Keeps the plain columns as numbers, since texts take far more memory."""
    size, width, end = grid.most_rows, grid.layout.width, 0
    places: dict[int, dict[str, int]] = {at: {} for at in range(width) if at not in plain.columns}
    values = [np.empty(size, np.int32 if at in places else float) for at in range(width)]
    for batch in grid.batches(plain):
        rows = slice(end, end := end + len(batch.lines))
        lines[rows], pause = batch.lines, partial(progress, end / size)
        for at, found in enumerate(batch.columns):
            if not isinstance(found, tuple):
                values[at][rows] = found
            elif at in places:
                codes = paced_map(partial(label_code, places[at]), found[0], pause)
                values[at][rows] = np.array(codes, np.int32)[found[1]]
            else:
                plain.columns.discard(at)
            if at % 32 == 0:
                pause()
    if len(plain.columns) + len(places) < width:
        # A column stopped being plain part way, and its earlier texts were not kept.
        del values, places
        return _collect(grid, plain, lines, lambda _: progress(1))
    return {
        at: ([*places[at]], v[:end]) if at in places else v[:end] for at, v in enumerate(values)
    }

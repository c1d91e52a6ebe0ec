"""Small tables that are typed in: a grid of cell texts, read by the same rules as a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, product

from mlpgui.data.reading.cells.labels import relabelled
from mlpgui.data.reading.dialect import is_blank
from mlpgui.data.reading.grid import build_table, memory_grid
from mlpgui.data.reading.layout import Layout
from mlpgui.data.reading.options import ReadOptions
from mlpgui.data.table import Column, Table
from mlpgui.errors import UserError, unwatched
from mlpgui.pacing import Item

MAX_EDITED_CELLS = 20_000

_DETECT = ReadOptions()


@dataclass(frozen=True)
class TypedTable:
    """Column names and rows of cell texts. Every edit gives a new one."""

    names: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]

    def with_cells(self, row: int, column: int, block: Sequence[Sequence[str]]) -> "TypedTable":
        """Puts a block's top left cell at this place, and grows to hold the rest."""
        return self.with_lines(column, dict(enumerate(block, row)))

    def with_lines(self, column: int, lines: Mapping[int, Sequence[str]]) -> "TypedTable":
        """The same for lines that each go to a row of their own."""
        width = column + max(map(len, lines.values()), default=0)
        height = max(lines, default=-1) + 1
        _check_size(max(len(self.rows), height), max(len(self.names), width))
        typed = self
        while len(typed.names) < width:
            typed = typed.with_column(len(typed.names))
        rows = [list(cells) for cells in typed.rows]
        rows += [[""] * len(typed.names) for _ in range(height - len(rows))]
        for row, cells in lines.items():
            rows[row][column : column + len(cells)] = cells
        return replace(typed, rows=tuple(map(tuple, rows)))

    def with_name(self, column: int, name: str) -> "TypedTable":
        name = " ".join(name.split())
        before, after = self.names[:column], self.names[column + 1 :]
        if not name or name in before + after:
            raise UserError("Give the column a name that no other column has.")
        return replace(self, names=(*before, name, *after))

    def with_row(self, at: int) -> "TypedTable":
        _check_size(len(self.rows) + 1, len(self.names))
        return replace(self, rows=(*self.rows[:at], ("",) * len(self.names), *self.rows[at:]))

    def with_column(self, at: int) -> "TypedTable":
        _check_size(len(self.rows), len(self.names) + 1)
        name = next(f"x{number}" for number in count(1) if f"x{number}" not in self.names)
        rows = tuple((*row[:at], "", *row[at:]) for row in self.rows)
        return TypedTable((*self.names[:at], name, *self.names[at:]), rows)

    def without_rows(self, gone: Sequence[int]) -> "TypedTable":
        return replace(self, rows=_without(self.rows, gone))

    def without_columns(self, gone: Sequence[int]) -> "TypedTable":
        if not _without(self.names, gone):
            raise UserError("A table needs at least one column.")
        return TypedTable(
            _without(self.names, gone), tuple(_without(row, gone) for row in self.rows)
        )


def _without(items: Sequence[Item], gone: Sequence[int]) -> tuple[Item, ...]:
    return tuple(item for at, item in enumerate(items) if at not in gone)


def _check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_EDITED_CELLS:
        raise UserError(
            f"Tables of up to {MAX_EDITED_CELLS:,} cells can be edited here. "
            "Edit a larger one in a spreadsheet and open it."
        )


def is_editable(table: Table) -> bool:
    """A typed table has no place for row weights, so editing would lose them."""
    return table.rows * len(table.columns) <= MAX_EDITED_CELLS and table.weights is None


def truth_table(inputs: int = 2) -> TypedTable:
    """Every combination of 0 and 1, with an empty column `y` to fill in."""
    _check_size(2**inputs, inputs + 1)
    names = (*(f"x{number}" for number in range(1, inputs + 1)), "y")
    return TypedTable(names, tuple((*bits, "") for bits in product("01", repeat=inputs)))


def typed_of(table: Table) -> TypedTable:
    _check_size(table.rows, len(table.columns))
    rows = (tuple(column.text(row) for column in table.columns) for row in range(table.rows))
    return TypedTable(table.names, tuple(rows))


def table_of(
    typed: TypedTable, name: str, options: ReadOptions = _DETECT, *, original: Table | None = None
) -> Table:
    """Blank rows are left out.

    With the `original` that it was made from, columns it declared to be labels stay so,
    and its labels keep their order and are not taken for marks of a missing value.
    """
    labelled = {c.name: c for c in original.columns if c.has_labels} if original else {}
    declared = original is not None and original.declared
    kinds = {name: column.kind for name, column in labelled.items() if declared}
    kinds |= dict(options.kinds)
    labels = {label for column in labelled.values() for label in column.labels}
    # `typed_of` writes numbers with a point, whatever the file did.
    options = ReadOptions(
        decimal="." if original else None,
        missing=("", *sorted(options.markers - labels)),
        date_order=options.date_order,
        kinds=tuple(kinds.items()),
        kept=options.kept,
    )
    rows = [(at, list(row)) for at, row in enumerate(typed.rows, 1) if not is_blank(list(row))]
    names, width = list(typed.names), len(typed.names)
    grid = memory_grid(rows, Layout(width, width, 0, names, names))
    table, _ = build_table(grid, name, options, None, unwatched)
    if original:
        before = {c.name: c for c in original.columns}
        kept = ((c, before.get(c.name, c)) for c in table.columns)
        table = replace(
            table, columns=tuple(replace(c, role=old.role, unit=old.unit) for c, old in kept)
        )
    if not declared:
        return table
    columns = tuple(_in_order_of(labelled.get(c.name), c) for c in table.columns)
    return replace(table, columns=columns, declared=True)


def _in_order_of(declared: Column | None, column: Column) -> Column:
    if declared is None or not declared.kind == column.kind == "nominal":
        return column
    return relabelled(column, tuple(dict.fromkeys((*declared.labels, *column.labels))))

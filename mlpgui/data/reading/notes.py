"""What a reader says of how it read a table, and of the cells that it set aside."""

from dataclasses import dataclass
from typing import Literal

from mlpgui.data.reading.options import DateOrder
from mlpgui.data.table import listing
from mlpgui.notes import Kinds, Note

KINDS = Kinds()
RowWord = Literal["line", "row"]
_FIRST = {"dmy": "day", "mdy": "month"}


@dataclass(frozen=True)
class Cell:
    """`number` is that of a file's line, or of a table's row."""

    counted_by: RowWord
    number: int
    column: str
    text: str

    @property
    def place(self) -> str:
        row = f"Line {self.number}" if self.counted_by == "line" else f"Row {self.number:,}"
        return f"{row}, column “{self.column}”"

    def __str__(self) -> str:
        return f"{self.place}: “{self.text}”"


@dataclass(frozen=True)
class WildCells:
    """The first of a column's `count` wild values. The others run from `low` to `high`."""

    row: int
    column: str
    value: float
    low: float
    high: float
    count: int

    def __str__(self) -> str:
        more = {1: "", 2: " So is 1 more."}.get(self.count, f" So are {self.count - 1:,} more.")
        return (
            f"Row {self.row:,}, column “{self.column}”: {self.value:.10g} is far beyond the other "
            f"values, which run from {self.low:.6g} to {self.high:.6g}.{more}"
        )


@KINDS.add
def encoding_guessed(encoding: str) -> Note:
    return Note(f"The text is read as {encoding}.", "If letters look wrong, change the encoding.")


@KINDS.add
def one_of_sheets(sheet: str, sheets: tuple[str, ...]) -> Note:
    return Note(f"This is sheet “{sheet}”, of {listing(sheets)}.")


@KINDS.add
def lines_left_out(side: Literal["above", "below"], count: int, line: int, text: str) -> Note:
    if count == 1:
        return Note(f"Line {line} (“{text}”), {side} the data, is left out.")
    return Note(
        f"{count} lines {side} the data are left out, starting with line {line} (“{text}”)."
    )


@KINDS.add
def totals_left_out() -> Note:
    return Note("The last row holds the totals of the rows above it, and is left out.")


@KINDS.add
def numbers_as_names(line: int) -> Note:
    return Note(
        f"The numbers on line {line} are taken as column names.",
        "If they are data, turn the header off.",
        "--no-header",
    )


@KINDS.add
def short_header() -> Note:
    return Note("The header has one name too few, so the first column gets none.")


@KINDS.add
def name_repeated(name: str, column: str) -> Note:
    return Note(f"The name “{name}” is used again, so that column is “{column}”.")


@KINDS.add
def decimal_guessed(decimal: str, example: str) -> Note:
    sign = "comma" if "," in example else "point"
    meaning = "a decimal mark" if decimal in example else "marking thousands"
    return Note(
        f"In numbers such as “{example}”, the {sign} is read as {meaning}.",
        "If that is wrong, change the decimal mark.",
        "--decimal",
    )


@KINDS.add
def unit_dropped(column: str, unit: str) -> Note:
    return Note(f"Column “{column}” is read as numbers, without the “{unit}”.")


@KINDS.add
def mark_as_missing(cell: Cell, count: int) -> Note:
    return Note(
        f"{cell.place}: {cell.text} {_read_as_missing(count)}",
        "To keep it, list it as not missing.",
        f"--not-missing={cell.text}",
    )


@KINDS.add
def infinity_as_missing(cell: Cell, count: int) -> Note:
    return Note(f"{cell.place}: an infinite number {_read_as_missing(count)}")


@KINDS.add
def na_as_missing(cell: Cell) -> Note:
    return Note(
        f"{cell} is read as missing.",
        "If it is a label, list it as not missing.",
        "--not-missing NA",
    )


@KINDS.add
def stray_as_missing(cell: Cell, count: int, wanted: Literal["number", "date"], unit: str) -> Note:
    return Note(f"{is_not(cell, wanted, unit)} and {_read_as_missing(count)}")


@KINDS.add
def stray_sets_type(cell: Cell, read_as: Literal["labels", "text"]) -> Note:
    return Note(
        f"{is_not(cell, 'number')}, so the column is read as {read_as}.",
        "To read such cells as missing, set the column's type to numeric.",
    )


@KINDS.add
def wild_target(cells: WildCells) -> Note:
    return Note(
        f"{cells} Such a row is left out of training and scoring.",
        "If it is right, keep it.",
        "--keep-wild",
    )


@KINDS.add
def labels_alike(column: str, label: str, twin: str) -> Note:
    return Note(
        f"Column “{column}” has both “{label}” and “{twin}”, which count as two labels.",
        "If they are one, spell them alike in the file.",
    )


@KINDS.add
def numbers_as_dates(column: str) -> Note:
    return Note(f"The numbers in column “{column}” are read as dates.")


@KINDS.add
def date_order_guessed(column: str, example: str, order: DateOrder) -> Note:
    return Note(
        f"Column “{column}” has dates such as “{example}”, read with the {_FIRST[order]} first.",
        "If that is wrong, change the date order.",
        f"--date-order {'mdy' if order == 'dmy' else 'dmy'}",
    )


@KINDS.add
def date_order_differs(column: str, order: DateOrder) -> Note:
    return Note(
        f"Column “{column}” only reads with the {_FIRST[order]} first, unlike the training file.",
        "If that file was misread, train again.",
        f"--date-order {order}",
    )


@KINDS.add
def times_joined(column: str, days: str) -> Note:
    return Note(
        f"The times in column “{column}” are joined to the days in “{days}”.",
        "To keep them apart, set its type to numeric.",
        "--type",
    )


@KINDS.add
def times_as_seconds(column: str) -> Note:
    return Note(f"Column “{column}” holds times, which count in seconds.")


def is_not(cell: Cell, wanted: str, unit: str = "") -> str:
    return f"{cell} is not a {wanted}" + (f" in {unit}" if unit else "")


def _read_as_missing(count: int) -> str:
    others = "" if count == 1 else f", like {count - 1:,} more in that column"
    return f"is read as missing{others}."

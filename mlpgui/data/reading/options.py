"""What a caller may say about how a file is read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, get_args

from mlpgui.data.reading.stamp import FileStamp
from mlpgui.data.table import Kind, Table
from mlpgui.errors import UserError

DateOrder = Literal["dmy", "mdy"]
Format = Literal["arff", "text", "workbook", "parquet"]
Heading = tuple[tuple[str, ...], ...]

SPACES = " "
"""The separator that stands for any run of spaces and tabs."""
SEPARATOR_NAMES = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", SPACES: "spaces"}
USUAL_MISSING = ("?", "NA", "NaN", "nan", "N/A", "#N/A", "<NA>", "NULL")


@dataclass(frozen=True)
class ReadOptions:
    """None, or an empty tuple, leaves a choice to the reader.

    `missing` replaces `USUAL_MISSING`; an empty cell is always missing. `kept` lists marks
    and numbers that stay values. `decimal` and `date_order` settle cells that read both ways.
    """

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    missing: tuple[str, ...] = ()
    sheet: str | None = None
    date_order: DateOrder | None = None
    kinds: tuple[tuple[str, Kind], ...] = ()
    kept: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        # A column's last type counts.
        object.__setattr__(self, "kinds", tuple(dict(self.kinds).items()))
        mark = self.separator
        if mark and not (len(mark) == 1 and mark.isascii() and mark not in "\"'\r\n\0\\"):
            raise UserError(f"“{mark}” cannot separate columns. Give one character, such as ;")
        if self.decimal not in (None, "", ".", ","):
            raise UserError(f"The decimal mark is a point or a comma, not “{self.decimal}”.")
        if self.date_order not in (None, *get_args(DateOrder)):
            raise UserError(f"The date order is dmy or mdy, not “{self.date_order}”.")
        for name, kind in self.kinds:
            if kind not in get_args(Kind):
                raise UserError(
                    f"Column “{name}” can be numeric, nominal, date or text, not “{kind}”."
                )

    @cached_property
    def markers(self) -> frozenset[str]:
        return frozenset(map(str.strip, self.missing or USUAL_MISSING)) - {*self.kept} | {""}

    @property
    def added(self) -> tuple[str, ...]:
        """The marks that were named on purpose, and so hold among any labels."""
        usual = len(USUAL_MISSING)
        return self.missing[usual:] if self.missing[:usual] == USUAL_MISSING else self.missing


@dataclass(frozen=True)
class Notation:
    """How a training file was written. None is what its format does not have, or is not known.

    The mark that is not `decimal` groups thousands. `units` has the columns whose numbers had a
    unit or a currency sign, and `heading` the cells of each line above the data.
    """

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    units: Mapping[str, str] = field(default_factory=dict)
    heading: Heading = ()


@dataclass(frozen=True)
class Schema:
    """What a model knows of its training table, for reading a second file the same way.

    `names` lists the training file's columns in order, for a file without a header, which may
    leave out the `targets`. With `labels`, a cell `1.0` or `TRUE` finds the label `1` or `true`.
    """

    kinds: Mapping[str, Kind]
    names: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()
    labels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    notation: Notation = field(default_factory=Notation)

    @property
    def known(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.names, *self.kinds)))

    def names_for(self, width: int) -> tuple[str, ...] | None:
        """The columns that a file of this width most plainly holds."""
        used = tuple(name for name in self.known if name in self.kinds)
        for names in (self.known, used):
            for found in (names, tuple(name for name in names if name not in self.targets)):
                if len(found) == width:
                    return found
        return None


@dataclass(frozen=True, eq=False)
class Reading:
    """`options` holds what was used, and None for what the format does not have."""

    table: Table
    options: ReadOptions
    format: Format
    sheets: tuple[str, ...] = ()
    heading: Heading = ()
    file: FileStamp | None = None

    @cached_property
    def notation(self) -> Notation:
        used, units = self.options, {c.name: c.unit for c in self.table.columns if c.unit}
        return Notation(used.encoding, used.separator, used.decimal, units, self.heading)

    @property
    def description(self) -> str:
        """How the file was read, in one line."""
        used = self.options
        titles = {"arff": "ARFF", "workbook": f"Sheet “{used.sheet}”"}
        parts = [
            titles.get(self.format, self.format.title()),
            used.encoding,
            used.separator and f"separator {SEPARATOR_NAMES.get(used.separator, used.separator)}",
            used.decimal and ("decimal comma" if used.decimal == "," else "decimal point"),
            {True: "header", False: "no header", None: ""}[used.header],
            used.date_order and ("day first" if used.date_order == "dmy" else "month first"),
            f"missing: {' '.join(used.missing)}" if used.missing else "",
        ]
        return ", ".join(filter(None, parts))

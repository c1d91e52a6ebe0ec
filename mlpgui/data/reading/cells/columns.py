"""The type rules: what a column of cell texts holds."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Literal

import numpy as np

from mlpgui.data.gap_marks import is_sure_mark
from mlpgui.data.limits import MAX_LABELS
from mlpgui.data.reading import notes
from mlpgui.data.reading.cells.dates import has_open_order, read_date
from mlpgui.data.reading.cells.labels import label_column, relabelled
from mlpgui.data.reading.cells.numbers import OTHER_MARK, is_clock, is_number, read_number
from mlpgui.data.reading.notes import Cell, RowWord
from mlpgui.data.reading.options import USUAL_MISSING, DateOrder, ReadOptions, Schema
from mlpgui.data.table import Column, Flags, Floats, Integers, Kind, number_text
from mlpgui.errors import UserError
from mlpgui.notes import Note
from mlpgui.pacing import Pause, paced_map

FEW_LABELS = 30
"""Up to this many labels are categories, even when no label repeats."""

_FEW_NUMBERS = 10
_PROBE = 200
# Among numbers these can only mean that a value is absent. Elsewhere they may be labels.
NO_VALUE = re.compile(r"[-–—.*?]+|#[A-Z/0]+[!?]?|n[./]?a\.?|nan|null|missing|\\N", re.IGNORECASE)
_REGION = re.compile(r"EU|EMEA|APAC|LATAM")
_DATE_NAME = re.compile(
    r"(?i:(?<!to.)(?<![a-z])(?:date|fecha)|datum|timestamp|yyyy|^(?:day|month)$)|[a-z]Date"
    r"|日付|日期|年月|날짜|일[시자]"
)
_CODE_NAME = re.compile(r"(?i:(?<![a-z])(?:id|row|no|nr|code|number)(?![a-z]))|[a-z]I[dD]")


def tidy(cell: str) -> str:
    cell = cell.strip().strip("\0\x1a\u200b\ufeff")
    return cell if cell.isascii() else unicodedata.normalize("NFC", cell)


@dataclass
class Cells:
    """A column's distinct texts, and each row's position among them."""

    name: str
    texts: list[str]
    codes: Integers

    @cached_property
    def counts(self) -> Integers:
        return np.bincount(self.codes, minlength=len(self.texts))


@dataclass
class ColumnReader:
    """Reads the columns of one table, and gathers what its user should be told."""

    options: ReadOptions
    schema: Schema | None
    pause: Pause
    lines: Integers | None = None
    row_word: RowWord = "row"
    notes: list[Note] = field(default_factory=list)
    date_order: DateOrder | None = None
    found_marks: set[str] = field(default_factory=set)

    @cached_property
    def _chosen(self) -> dict[str, Kind]:
        return dict(self.options.kinds)

    @cached_property
    def _marked_numbers(self) -> list[float]:
        found = (read_number(mark, self.options.decimal or ".") for mark in self.options.markers)
        return [number[0] for number in found if number and np.isfinite(number[0])]

    def wanted(self, name: str) -> Kind | None:
        return (self.schema.kinds.get(name) if self.schema else None) or self._chosen.get(name)

    def used(self, options: ReadOptions, columns: Sequence[Column]) -> ReadOptions:
        """With the date order, and each mark such as -999 that no column holds as a value."""
        marks = [m for m in sorted(self.found_marks) if m[0] == "-"]
        marks = [m for m in marks if not any((c.values == float(m)).any() for c in columns)]
        missing = (*(options.missing or USUAL_MISSING), *marks) if marks else options.missing
        return replace(options, missing=missing, date_order=options.date_order or self.date_order)

    def plain(self, name: str, values: Floats) -> Column:
        """Bare numbers of no declared type, which may be dates such as 20220103."""
        column = self.numeric(name, values)
        if self.wanted(name) or not _may_be_dates(name, values):
            return column
        if dates := self.as_dates(column):
            self.notes.append(notes.numbers_as_dates(name))
        return dates or column

    def as_dates(self, column: Column) -> Column | None:
        cells = self._cells(column)
        return self._dates(cells, self._flags(bool, cells.texts), None)

    def numeric(self, name: str, values: Floats) -> Column:
        """Takes over `values`."""
        for number in self._marked_numbers:
            values[values == number] = np.nan
        for farthest in (np.fmin, np.fmax):
            while len(values) and self._drop_mark(name, values, farthest.reduce(values)):
                pass
        return Column(name, "numeric", values)

    def _drop_mark(self, name: str, values: Floats, end: float) -> bool:
        """Makes gaps of an extreme that is infinite, or surely marks a gap."""
        text = number_text(end)
        if not np.isinf(end):
            # A second file may be too short to show what is far, so the first one's range counts.
            known = self.schema.ranges.get(name, ()) if self.schema else ()
            if text in self.options.kept or not is_sure_mark(end, values, known):
                return False
            self.found_marks.add(text)
        rows = np.flatnonzero(values == end)
        values[rows] = np.nan
        note = notes.infinity_as_missing if np.isinf(end) else notes.mark_as_missing
        self.notes.append(note(self._cell(int(rows[0]), name, text), len(rows)))
        return True

    def retyped(self, column: Column) -> Column:
        """Applies the user's type and marks, or a model's, to a column that has a type."""
        if column.kind == "numeric":
            self.numeric(column.name, column.values)
        elif marks := (self.options.markers & {*self.options.added}).intersection(column.labels):
            column = relabelled(column, [label for label in column.labels if label not in marks])
        kind = self.wanted(column.name) or column.kind
        if {column.kind, kind} == {"nominal", "text"} or (column.kind, kind) == ("date", "numeric"):
            return replace(column, kind=kind)
        if kind == column.kind:
            return column
        return replace(self.read(self._cells(column)), role=column.role)

    def detected(self, column: Column) -> Column:
        """A column that was kept as text, read as any other would be."""
        return self.read(self._cells(column))

    def _cells(self, column: Column) -> Cells:
        _, rows, codes = np.unique(column.values, return_index=True, return_inverse=True)
        return Cells(column.name, paced_map(column.text, rows.tolist(), self.pause), codes)

    def _known_labels(self, name: str) -> tuple[str, ...]:
        return self.schema.labels.get(name, ()) if self.schema else ()

    def _known_unit(self, name: str) -> str:
        return self.schema.notation.units.get(name, "") if self.schema else ""

    def read(self, cells: Cells) -> Column:
        markers = self.options.markers.difference(self._known_labels(cells.name)) | {""}
        cells = Cells(cells.name, paced_map(tidy, cells.texts, self.pause), cells.codes)
        present = ~self._flags(markers.__contains__, cells.texts)
        kind = self.wanted(cells.name)
        probe = [cells.texts[at] for at in np.flatnonzero(present)[:_PROBE]]
        column = None
        if kind == "date" and _mostly(is_clock, probe):
            # They become dates once they are joined to the days beside them.
            kind = "numeric"
        if kind == "date" or (kind is None and _mostly(is_date, probe)):
            column = self._dates(cells, present, kind)
        elif kind == "numeric" or (kind is None and (not probe or _mostly(is_number, probe))):
            column = self._numbers(cells, present, kind)
        return column or self._labels(cells, present, kind)

    def _flags(self, test: Callable[[str], object], texts: Sequence[str]) -> Flags:
        return np.array(paced_map(test, texts, self.pause), dtype=bool)

    def _labels(self, cells: Cells, present: Flags, kind: Kind | None) -> Column:
        if "NA" in self.options.markers - {*self.options.added} and "NA" in cells.texts:
            present = present | self._na_as_label(cells, present)
        if kind is None:
            distinct = np.count_nonzero(present)
            free = distinct > max(FEW_LABELS, min(MAX_LABELS, cells.counts[present].sum() / 2))
            kind = "text" if free else "nominal"
        written = Column(cells.name, kind, cells.codes, tuple(cells.texts))
        column, note = label_column(written, present, self._known_labels(cells.name), self.pause)
        self.notes += [note] if note else []
        return column

    def _na_as_label(self, cells: Cells, present: Flags) -> Flags:
        """Among codes of countries or regions, NA is Namibia or North America."""
        is_na = self._flags("NA".__eq__, cells.texts)
        labels = [cells.texts[at] for at in np.flatnonzero(present)[:_PROBE]]
        if self._known_labels(cells.name):
            return present
        codes = sum(len(label) == 2 and label.isalpha() and label.isupper() for label in labels)
        if codes > len(labels) / 2 or any(map(_REGION.fullmatch, labels)):
            return is_na
        if not any(note.kind == notes.na_as_missing.__name__ for note in self.notes):
            self.notes.append(notes.na_as_missing(self._first(cells, is_na)))
        return present

    def _numbers(self, cells: Cells, present: Flags, kind: Kind | None) -> Column | None:
        mark = self.options.decimal or "."
        values, unit = self._read_numbers(cells, present, mark)
        strays = self._strays(cells, present, values)
        if strays.any():
            other, other_unit = self._read_numbers(cells, present, OTHER_MARK[mark])
            other_strays = self._strays(cells, present, other)
            if other_strays.sum() < strays.sum():
                values, unit, strays = other, other_unit, other_strays
        usable = np.isfinite(values)
        distinct = np.unique(values[usable])
        numbers, words = cells.counts[usable].sum(), cells.counts[strays].sum()
        quantity = (
            len(distinct) > _FEW_NUMBERS
            or len(distinct) > max(2, 0.7 * numbers)
            or (len(distinct) > 1 and bool((distinct % 1).any()))
        )
        is_time = unit.startswith(":")
        # A few values such as 5K and 10K, or 2 kg and 5 kg, are names of groups.
        dressed = not is_time and (unit or all(text[-1:] in "kKMB" for text in cells.texts))
        if kind is None and (strays.any() or (dressed and numbers)) and not quantity:
            if strays.any() and numbers > 4 * words:
                self.notes.append(notes.stray_sets_type(self._first(cells, strays), "labels"))
            return None
        if kind is None and not _are_slips(cells, strays, numbers):
            if len(distinct) <= FEW_LABELS:
                return None
            self.notes.append(notes.stray_sets_type(self._first(cells, strays), "text"))
            return self._labels(cells, present, "text")
        known = self._known_unit(cells.name)
        measure = known or ("" if is_time else unit)
        self._report_gaps(cells, present, values, strays, "number", measure)
        if unit and not (is_time or known):
            self.notes.append(notes.unit_dropped(cells.name, unit))
        column = self.plain(cells.name, values[cells.codes])
        return replace(column, is_time=is_time, unit="" if is_time else unit)

    def _read_numbers(self, cells: Cells, present: Flags, mark: str) -> tuple[Floats, str]:
        """A number in another unit than the column's usual one counts as unread."""
        units: dict[str, int] = {"": 0}
        unit_codes: list[int] = []

        def value(text: str) -> float:
            number, unit = read_number(text, mark) or (np.nan, "")
            unit_codes.append(units.setdefault(unit, len(units)))
            return number

        values = np.array(paced_map(value, cells.texts, self.pause), dtype=float)
        values[~present] = np.nan
        codes = np.array(unit_codes, dtype=int)
        if {":", "::"} <= units.keys():
            # Beside 1:02:03, the time 59:30 is minutes and seconds.
            short = codes == units[":"]
            values[short] /= 60
            codes[short] = units["::"]
        rows_read = np.where(np.isnan(values), 0, cells.counts)
        usual = int(np.bincount(codes, rows_read, minlength=1).argmax())
        if known := self._known_unit(cells.name):
            if list(units)[usual] not in ("", known):
                raise UserError(
                    f"{self._first(cells, present & (codes == usual))} is in {list(units)[usual]}, "
                    f"but the training file's numbers were in {known}. Convert them to {known}."
                )
            usual = units.get(known, 0)
        values[(codes != usual) & (codes != 0)] = np.nan
        return values, list(units)[usual]

    def _dates(self, cells: Cells, present: Flags, kind: Kind | None) -> Column | None:
        def read(order: DateOrder) -> Floats:
            found = paced_map(partial(read_date, order=order), cells.texts, self.pause)
            return np.where(present, np.array(found, dtype=float), np.nan)

        example = next(filter(has_open_order, cells.texts[:_PROBE]), None)
        european = self.options.decimal == "," or self.options.separator == ";"
        settled = self.options.date_order or self.date_order
        order = settled or ("mdy" if example and "/" in example and not european else "dmy")
        values = read(order)
        if example:
            other_order: DateOrder = "mdy" if order == "dmy" else "dmy"
            other = read(other_order)
            lead = np.isnan(other).sum() - np.isnan(values).sum()
            if lead < 0:
                order, values = other_order, other
                if self.schema and self.options.date_order:
                    self.notes.append(notes.date_order_differs(cells.name, order))
            elif lead == 0 and not settled:
                self.notes.append(notes.date_order_guessed(cells.name, example, order))
        strays = self._strays(cells, present, values)
        if kind is None and not _are_slips(cells, strays, cells.counts[~np.isnan(values)].sum()):
            return None
        if example:
            self.date_order = self.date_order or order
        self._report_gaps(cells, present, values, strays, "date")
        return Column(cells.name, "date", values[cells.codes])

    def _strays(self, cells: Cells, present: Flags, values: Floats) -> Flags:
        strays: Flags = present & np.isnan(values)
        unread = np.flatnonzero(strays)
        strays[unread] = ~self._flags(NO_VALUE.fullmatch, [cells.texts[at] for at in unread])
        return strays

    def _report_gaps(
        self,
        cells: Cells,
        present: Flags,
        values: Floats,
        strays: Flags,
        wanted: Literal["number", "date"],
        unit: str = "",
    ) -> None:
        """Stray words are gaps, unless they are all that a model's input column holds."""
        needed = self.schema is not None and cells.name in self.schema.kinds
        if needed and strays.any() and not (present & np.isfinite(values)).any():
            raise UserError(
                f"{notes.is_not(self._first(cells, strays), wanted, unit)}, but the model needs "
                "one there. Correct the cell, or empty it."
            )
        if count := int(cells.counts[unread := present & np.isnan(values)].sum()):
            first = self._first(cells, strays if strays.any() else unread)
            self.notes.append(notes.stray_as_missing(first, count, wanted, unit))

    def _first(self, cells: Cells, flagged: Flags) -> Cell:
        row = int(flagged[cells.codes].argmax())
        return self._cell(row, cells.name, cells.texts[cells.codes[row]])

    def _cell(self, row: int, column: str, text: str) -> Cell:
        number = row + 1 if self.lines is None else int(self.lines[row])
        return Cell(self.row_word, number, column, shortened(text))


def shortened(text: str) -> str:
    return text if len(text) <= 60 else text[:59] + "…"


def is_date(text: str) -> bool:
    """By its form alone, which a bare number never shows."""
    # Any date has three digits, so most names and labels need no pattern compiled for them.
    if text.replace(".", "", 1).isdigit() or sum(map(str.isdigit, text[:100])) < 3:
        return False
    return read_date(text, "dmy") is not None or read_date(text, "mdy") is not None


def _may_be_dates(name: str, values: Floats) -> bool:
    """By the name, or as a sequence of many days that runs through the end of a month."""
    first = values[:_PROBE][~np.isnan(values[:_PROBE])]
    if not len(first) or read_date(number_text(first[0]), "dmy") is None:
        return False
    if _DATE_NAME.search(name):
        return True
    if first[0] < 1e7 or _CODE_NAME.search(name):
        return False
    steps = np.diff(values[~np.isnan(values)])
    days = np.unique(values // 10 ** (len(number_text(first[0])) - 8))
    in_order = len(steps) >= 9 and max((steps >= 0).mean(), (steps <= 0).mean()) > 0.9
    return bool(in_order and days[-1] - days[0] > (0 if first[0] > 1e9 else 31))


def _mostly(test: Callable[[str], bool], texts: Sequence[str]) -> bool:
    passed = [test(text) for text in texts if not NO_VALUE.fullmatch(text)]
    return sum(passed) > len(passed) / 2


def _are_slips(cells: Cells, strays: Flags, readable: int) -> bool:
    """A few odd cells, or a few words that stand in for a value, leave the type as it is."""
    words = cells.counts[strays].sum()
    return bool(words <= readable / 100 or (strays.sum() <= 3 and words < readable))

"""Where the table sits among a file's first and last rows: titles, header, units, totals."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import pairwise
from typing import Literal

import numpy as np

from mlpgui.data.reading import notes
from mlpgui.data.reading.batches import Record
from mlpgui.data.reading.cells.columns import NO_VALUE, is_date, shortened, tidy
from mlpgui.data.reading.cells.numbers import is_number, read_number
from mlpgui.data.reading.dialect import REMARK_SIGNS, usual_width
from mlpgui.data.reading.options import SPACES, ReadOptions, Schema
from mlpgui.data.table import DeclaredRole, Kind, Table
from mlpgui.notes import Note

SAMPLE_ROWS = 300
FOOTER_ROWS = 8

_MOST_TITLE_ROWS = 100
_JUDGED_COLUMNS = 200
_NAME = re.compile(r"[A-Z][^\W\d]*(?: [A-Z][^\W\d]*){1,2}")
_TOTAL = re.compile(
    r"(grand )?totals?:?|sum(me)?:?|gesamt|all|average|mean|합계|合[计計]", re.IGNORECASE
)
_ORANGE_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("c", "continuous"), "numeric"),
    **dict.fromkeys(("d", "discrete"), "nominal"),
    **dict.fromkeys(("s", "string", "text"), "text"),
}
_ORANGE_ROLES: dict[str, DeclaredRole] = {
    **dict.fromkeys(("c", "class"), "target"),
    **dict.fromkeys(("m", "meta", "i", "ignore", "w", "weight"), "ignored"),
}


@dataclass
class Layout:
    """`start` is the position in the sample of the first row of data.

    A row may end after `needed` cells, where the other columns are only trailing separators.
    """

    width: int
    needed: int
    start: int
    header: list[str] | None
    names: list[str]
    header_at: int = 0
    notes: list[Note] = field(default_factory=list)
    kinds: dict[str, Kind] = field(default_factory=dict)
    roles: dict[str, DeclaredRole] = field(default_factory=dict)


def find_layout(sample: list[Record], options: ReadOptions, schema: Schema | None) -> Layout:
    """`sample` holds the first rows that are not blank."""
    rows = _Rows([[tidy(cell) for cell in cells] for _, cells in sample], options)
    if options.header is not False and (declared := _orange_layout(rows.rows, sample)):
        return declared
    header = rows.naming(schema) if schema else None
    if header is None:
        header = rows.header(sure_only=schema is not None)
    if header is None and options.header:
        header = rows.after_titles()
    if header is None or options.header is False:
        start = rows.after_titles() if header is None else header
        layout = Layout(rows.width, rows.reach, start, None, [""] * rows.width)
    else:
        layout = rows.under(header, schema)
    if layout.header and options.header is None and rows.are_headings(layout.header):
        layout.notes.append(notes.numbers_as_names(sample[layout.header_at][0]))
    if layout.header and layout.names == ["", *layout.header]:
        layout.notes.append(notes.short_header())
    skipped = [sample[at] for at in range(layout.start) if at not in (header, *rows.naming_rows)]
    layout.notes += _left_out(skipped, "above")
    return layout


def _orange_layout(rows: list[list[str]], sample: list[Record]) -> Layout | None:
    """Orange's heading: names, then types or lists of labels, then roles or a blank line."""
    if len(rows) < 3 or len(rows[1]) != len(rows[0]) or len({*rows[0]}) < len(rows[0]):
        return None
    names, types = rows[:2]
    has_gap = sample[2][0] > sample[1][0] + 1
    flags = [] if has_gap else [re.sub(r"\S+=\S+", "", cell).strip() for cell in rows[2]]
    typed = all(cell in {*_ORANGE_KINDS, "t", "time", ""} or " " in cell for cell in types)
    flagged = {*flags} <= {*_ORANGE_ROLES, ""} and (has_gap or {*flags} & {"", "class", "meta"})
    if not (
        typed and flagged and ({*types} & {*_ORANGE_KINDS} or ("class" in flags and "" in flags))
    ):
        return None
    layout = Layout(len(names), len(names), 2 if has_gap else 3, names, names)
    for name, kind, flag in zip(names, types, flags + [""] * len(names), strict=False):
        if kind in _ORANGE_KINDS or " " in kind:
            layout.kinds[name] = _ORANGE_KINDS.get(kind, "nominal")
        if flag:
            layout.roles[name] = _ORANGE_ROLES[flag]
    return layout


def without_totals(table: Table) -> Table:
    """Leaves out a last row that has no labels and holds the sums of the rows above."""
    if table.rows < 5 or any(c.kind != "numeric" and c.text(-1) for c in table.columns):
        return table
    filled = [column.values for column in table.columns if column.text(-1)]
    # Most columns show in their last rows that they end in no sum, which spares adding them up.
    rising = (v for v in filled if (v[-50:-1] > 0).sum() > 2 and v[-1] > np.nanmax(v[-50:-1]))
    sums = sum(abs(np.nansum(v[:-1]) / v[-1] - 1) < 1e-3 for v in rising)
    if sums < 2 and not sums == len(filled) == 1:
        return table
    return replace(table.take(slice(-1)), notes=(*table.notes, notes.totals_left_out()))


def drop_footer(last: list[Record], sample: list[Record], layout: Layout) -> int:
    """How many of the last rows are totals or remarks. The layout gains a note on them."""
    firsts = Counter(cells[0].strip() for cells in dict([*sample, *last]).values())
    data = sample[layout.start :]
    footer = {line for line, cells in last if not "".join(cells[1:]).strip()}
    spaced = [line for line, cells in data if " " in cells[0].strip()]
    prose, long_names = len(spaced) > len(data) / 2, not footer.issuperset(spaced)
    count = 0
    for line, cells in reversed(last):
        filled = [cell.strip() for cell in cells if cell.strip()]
        alone = len(filled) == 1 and bool(cells[0].strip())
        remark = alone and " " in filled[0] and not is_date(filled[0]) and not prose
        remark &= firsts[filled[0]] <= 1 and not (long_names and _NAME.fullmatch(filled[0]))
        remark &= len(cells) < layout.width or layout.width > 2
        total = _TOTAL.fullmatch(filled[0]) and any(map(is_number, filled[1:]))
        total = total and filled[0] == cells[0].strip() and firsts[filled[0]] <= 1
        if not data or line <= data[0][0] or not (remark or total):
            break
        count += 1
    layout.notes += _left_out(last[len(last) - count :], "below")
    return count


def _left_out(records: list[Record], side: Literal["above", "below"]) -> list[Note]:
    if not records:
        return []
    line, cells = records[0]
    text = shortened(" ".join(" ".join(cells).split()))
    return [notes.lines_left_out(side, len(records), line, text)]


def is_remark(cells: list[str]) -> bool:
    return cells[0].lstrip().startswith(REMARK_SIGNS)


def _reach(row: list[str]) -> int:
    """The number of cells up to the last one that is filled."""
    return next((at for at in range(len(row), 0, -1) if row[at - 1]), 0)


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")


class _Rows:
    def __init__(self, rows: list[list[str]], options: ReadOptions) -> None:
        self.rows, self.top = rows, rows[:_MOST_TITLE_ROWS]
        self.naming_rows: set[int] = set()
        self.spaced = options.separator == SPACES
        self.markers = options.markers
        self.width = usual_width([row for row in rows if not is_remark(row)] or rows)
        self.even = [row for row in rows if len(row) == self.width]
        self.is_value = cache(lambda cell: is_number(cell) or is_date(cell))
        lower = self.even[len(self.even) // 2 :][-30:]
        self.used = sum(any(column) for column in zip(*lower, strict=True))
        self.reach = max(map(_reach, self.even))
        self.judged = sorted({*range(self.width)[:_JUDGED_COLUMNS], self.width - 1})
        self.numeric = [at for at in self.judged if self._holds_values([r[at] for r in lower])]

    def _is_gap(self, cell: str) -> bool:
        return cell in self.markers or NO_VALUE.fullmatch(cell) is not None

    def _holds_values(self, cells: list[str]) -> bool:
        kept = [cell for cell in cells if not self._is_gap(cell)]
        return bool(kept) and sum(map(self.is_value, kept)) > 0.6 * len(kept)

    def _aligned(self, row: list[str]) -> list[str]:
        """A would-be header over its columns. R leaves out the cell above the row names."""
        if row[0].startswith("# ") and not row[0].startswith("# of "):
            return [row[0].lstrip("# "), *row[1:]]
        if is_remark(row):
            is_spare = row[0] in REMARK_SIGNS and self.spaced and len(row) > self.width
            return row[1:] if is_spare else row
        if len(row) == self.width - 1 and self.reach == self.width and self._has_row_names():
            return ["", *row]
        return row

    def _has_row_names(self) -> bool:
        firsts = [row[0] for row in self.even]
        fractional = any(re.fullmatch(r"-?\d*[.,]\d+", first) for first in firsts)
        return self.numeric == self.judged[1:] or (len({*firsts}) == len(firsts) and not fractional)

    def _is_full(self, row: list[str]) -> bool:
        """The cell above the row names may be empty."""
        return 1 + _filled(row[1:]) > self.used / 2

    def _recurs(self, row: list[str], at: int) -> bool:
        return any(other[at] == row[at] and self._aligned(other) != row for other in self.even)

    def _labels_recurring(self, row: list[str]) -> int:
        """Each is a sign that the row is data."""
        others = (at for at in self.judged if at < len(row) and at not in self.numeric)
        return sum(not self._is_gap(row[at]) and self._recurs(row, at) for at in others)

    def _words_over_numbers(self, row: list[str]) -> bool:
        cells = [at for at in self.numeric if at < len(row) and not self._is_gap(row[at])]
        words = [at for at in cells if not self.is_value(row[at]) and not self._recurs(row, at)]
        if len(words) in (0, len(cells)):
            return bool(words)
        voting = len(cells) + self._labels_recurring(row)
        return len(words) >= voting / 2 or self.are_headings(row, True)

    def are_headings(self, row: list[str], has_words: bool = False) -> bool:
        """Numbers as column names: positions, years or wavelengths."""

        def steps(cells: list[str]) -> tuple[list[float], set[float]]:
            values = [found[0] for cell in cells if (found := read_number(cell, "."))]
            return values, {round(after - before, 6) for before, after in pairwise(values)}

        values, gaps = steps(row)
        if not gaps or min(gaps) * max(gaps) <= 0:
            return False
        if has_words:
            return True
        below = [steps(other) for other in self.even[:6] if other is not row]
        if all(value in range(1900, 2100) for value in values):
            return not any(1800 < value < 2200 for found, _ in below for value in found[-1:])
        fractions = any(value % 1 for found, _ in below for value in found)
        fewest = 6 if not fractions else 3 if row[0] else 2
        counted = gaps == {1} and values[0] in (0, 1) and len(values) >= fewest
        # Data that merely happens to rise does so in the rows below as well.
        rising = any(other and min(other) * max(other) > 0 for _, other in below)
        steady = any(len(other) == 1 for _, other in below)
        return bool(below) and ((counted and not steady) or (len(values) >= 10 and not rising))

    def naming(self, schema: Schema) -> int | None:
        """The row that holds the model's column names."""
        known = {name.strip().casefold() for name in schema.known}
        for at, row in enumerate(map(self._aligned, self.top)):
            hits = sum(cell.casefold() in known for cell in row)
            most = hits > min(_filled(row), len(known)) / 2
            if hits and self._is_full(row) and (most or self._names_labels(row)):
                # Names that are numbers, such as 0 and 1, also turn up as values.
                if not all(map(self.is_value, row)) or len(set(row)) == len(row) == hits:
                    return at
                break
        return None

    def header(self, sure_only: bool) -> int | None:
        """Of the rows of words above the first row of data, the one with the most names."""
        candidates: dict[int, tuple[bool, bool, int]] = {}
        for at, row in enumerate(map(self._aligned, self.top)):
            fits = self._fits(row)
            if not self._is_full(row) or (not fits and self.spaced):
                continue
            # Of a block of comments, only the last line can name the columns.
            if is_remark(self.rows[at]) and (not fits or self._amid_remarks(at)):
                continue
            if self._words_over_numbers(row) or (not fits and not any(map(self.is_value, row))):
                names = set(row[1:]) - {""} | {row[0]}
                candidates[at] = (fits, not is_remark(self.rows[at]), len(names))
            elif fits:
                if not any(fit for fit, *_ in candidates.values()) and (
                    self.are_headings(row) or (not sure_only and self._names_labels(row))
                ):
                    return at
                break
        return max(candidates, key=candidates.__getitem__, default=None)

    def _amid_remarks(self, at: int) -> bool:
        return any(is_remark(row) and len(row) != self.width for row in self.rows[at + 1 : at + 2])

    def _names_labels(self, row: list[str]) -> bool:
        """Among labels, a header is a row of distinct words that do not come up again."""
        cells = [at for at in self.judged if at < len(row) and row[at]]
        if any(self.is_value(row[at]) or row[at] in self.markers for at in cells):
            return False
        repeats = sum(self._recurs(row, at) for at in cells)
        distinct = len({row[at] for at in cells})
        return repeats <= len(cells) / 5 and distinct > len(cells) / 2

    def after_titles(self) -> int:
        for at, row in enumerate(self.top):
            values = sum(self.is_value(cell) or cell in self.markers - {""} for cell in row[:50])
            if len(row) == self.width:
                lone = _filled(row) == 1 and self.used > 2 and not values
                title = lone and bool(row[0]) and not self._recurs(row, 0)
                title |= is_remark(row) and " " in row[0] and not values
            else:
                title = is_remark(row) or len(row) <= self.width / 2 or not values
                title |= self.spaced and values < len(row[:50]) / 2 and not self.is_value(row[0])
            if not title:
                return at
        return 0

    def under(self, header: int, schema: Schema | None) -> Layout:
        names = self._aligned(self.rows[header])
        # The header is the rule, and the first row that breaks it will be named.
        width = self.width if self._fits(names) else _reach(names)
        start = header + 1
        while start < len(self.rows) - 1 and start <= header + 4 and self._is_heading(start, names):
            start += 1
        needed = max(_reach(names), min(self.reach, width))
        # A model that knows the plain names is given those.
        if len(names) == self.width and not (schema and {*schema.kinds} <= {*names}):
            names = self._joined(names, header, start)
        names = [*names, *[""] * width][:width]
        return Layout(width, needed, start, self.rows[header], names, header)

    def _fits(self, names: list[str]) -> bool:
        return self.reach <= len(names) and _reach(names) <= self.width

    def _joined(self, names: list[str], header: int, start: int) -> list[str]:
        """Adds the line above where it groups the names, and those below until the names differ."""
        names, lines = list(names), {}
        for at, row in enumerate(self.rows[:start]):
            if at in (header, *range(header - 1)) or _is_rule(row):
                continue
            if len(row) == self.width and any(row[1:]) and not is_remark(row):
                lines[at] = row
            elif at > (header + 1 if names[0] else header) and row[0] and not any(row[1:]):
                # pandas gives the name of the index a line of its own.
                names[0] = row[0]
        ragged = any(
            row[at] and not names[at] for row in lines.values() for at in range(1, len(row))
        )
        above = lines.pop(header - 1, [])
        groups = _repeats(above) and (len({*above[1:]}) > 1 or (self.width < 4 and not above[0]))
        if above and not any(map(self.is_value, above)) and (ragged or groups or _repeats(names)):
            names = list(map(_join, _spread(above, names), names))
            self.naming_rows.add(header - 1)
        elif lines:
            names = _spread(names, lines[min(lines)])
        for at, row in lines.items():
            counts, before = Counter(names), names
            names = [n if n and counts[n] == 1 else _join(n, row[i]) for i, n in enumerate(names)]
            if names != before:
                self.naming_rows.add(at)
        return names

    def _is_heading(self, at: int, names: list[str]) -> bool:
        """A line of dashes, or of words where the rows below have values."""
        row = self.rows[at]
        if _is_rule(row) or (self.numeric and {*row} <= {"-", ""}):
            return True
        if len(row) != self.width or any(map(self.is_value, set(row) - self.markers)):
            return False
        words = [row[column] for column in self.numeric if row[column] not in self.markers]
        bracketed = any(word[0] in "([" for word in words)
        sure = len(words) > 1 or len(words) == _filled(row) or _repeats(names) or "" in names[1:]
        sure = sure and not self._labels_recurring(row)
        return self._words_over_numbers(row) and (sure or bracketed)


def _spread(upper: list[str], lower: list[str]) -> list[str]:
    """A merged cell is saved as its text and then blanks."""
    names = list(upper)
    for at in () if _repeats(upper) else range(1, len(names)):
        if not names[at] and lower[at] and lower[at - 1]:
            names[at] = names[at - 1]
    return names


def _join(upper: str, lower: str) -> str:
    return upper if upper == lower else f"{upper} {lower}".strip()


def _is_rule(row: list[str]) -> bool:
    return re.fullmatch(r"[-=_+:| ]{2,}", "".join(row)) is not None and max(map(len, row)) > 1


def _repeats(row: list[str]) -> bool:
    return any(left and left == right for left, right in pairwise(row))

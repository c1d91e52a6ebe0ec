"""Finds the rows of a text file whose cells are set apart by a separator."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from mlpgui.data import limits
from mlpgui.data.batches import Batch, Record, text_batches
from mlpgui.data.dialect import Dialect, detect_dialect, is_blank
from mlpgui.data.grid import Grid, fitted
from mlpgui.data.layout import FOOTER_ROWS, SAMPLE_ROWS, Layout, count_footer, find_layout, left_out
from mlpgui.data.options import SPACES, Like, ReadOptions
from mlpgui.data.source import Cursor, Text
from mlpgui.errors import Progress, UserError

if TYPE_CHECKING:
    from mlpgui.data.arrow_batch import BlockSplitter

_EXCEL_HINT = re.compile(rb'"?sep=([\t -~])"?[^\w\n]*\n', re.IGNORECASE)
_FENCED = re.compile(rb"\s*```\w*\n")
_SAMPLE_CELLS = 60_000


def delimited_grid(text: Text, options: ReadOptions, like: Like | None) -> tuple[Grid, ReadOptions]:
    cursor, separator = Cursor(text, len(text)), options.separator
    if fence := _FENCED.match(text):
        closing = text.rfind(b"\n```", fence.end() - 1)
        cursor = Cursor(text, len(text) if closing < 0 else closing, fence.end())
        cursor.line = fence[0].count(b"\n")
    if hint := _EXCEL_HINT.match(text, cursor.offset):
        separator = separator or hint[1].decode().strip("\"'\\")
        next(cursor, None)
    dialect = detect_dialect(cursor, separator)
    options = replace(options, separator=dialect.separator)
    sample, starts = _sample(dialect, cursor)
    limits.check_shape(0, max(len(cells) for _, cells in sample))
    layout = find_layout(sample, options, like)
    body = starts[layout.start]
    lines = body.lines_left()
    _cut_footer(body, body.line + lines, dialect, sample, layout)
    data = [record for record in sample[layout.start :] if len(record[1]) >= layout.needed]
    return Grid(layout, data, lines, _Body(body, dialect, layout).batches), options


def _sample(dialect: Dialect, cursor: Cursor) -> tuple[list[Record], list[Cursor]]:
    """The first records, and a cursor at the start of each and after the last."""
    sample: list[Record] = []
    starts, cells = [replace(cursor)], 0
    for record in dialect.records(cursor, cursor.end):
        if is_blank(record[1]):
            starts[-1] = replace(cursor)
            continue
        sample.append(record)
        starts.append(replace(cursor))
        cells += len(record[1])
        if len(sample) == SAMPLE_ROWS or (cells > _SAMPLE_CELLS and len(sample) > 10):
            break
    if not sample:
        raise UserError("It is empty.")
    return sample, starts


def _cut_footer(
    body: Cursor, line: int, dialect: Dialect, sample: list[Record], layout: Layout
) -> None:
    """Ends `body` before any totals or remarks. `line` is the number of its last line."""
    last: list[Record] = []
    starts: list[int] = []
    end = body.end
    for number in range(line, line - 3 * FOOTER_ROWS, -1):
        if end < body.offset or len(last) == FOOTER_ROWS:
            break
        start = max(body.text.rfind(b"\n", body.offset, end) + 1, body.offset)
        piece = body.text[start:end]
        if piece.count(dialect.quote.encode()) % 2:
            break
        try:
            found = list(dialect.records(Cursor(piece, len(piece)), len(piece)))
        except UserError:
            break
        if found and not is_blank(found[0][1]):
            last.insert(0, (number, found[0][1]))
            starts.insert(0, start)
        end = start - 1
    if count := count_footer(last, sample, layout):
        body.end = starts[-count]
        layout.notes.append(left_out(last[-count:], "below the data"))


class _Body:
    def __init__(self, start: Cursor, dialect: Dialect, layout: Layout) -> None:
        self.start, self.dialect, self.layout = start, dialect, layout

    def batches(self, progress: Progress) -> Iterator[Batch]:
        cursor = replace(self.start)

        def records_until(stop: int) -> Iterator[Record]:
            return fitted(self.dialect.records(cursor, stop), self.layout)

        return text_batches(cursor, self.layout.width, self._split, records_until, progress)

    @cached_property
    def _splitter(self) -> "BlockSplitter":
        from mlpgui.data.arrow_batch import BlockSplitter

        return BlockSplitter(self.layout.width, self.dialect.separator, self.dialect.quote)

    @cached_property
    def _header_sign(self) -> bytes | None:
        """Bytes that any repeat of the header contains."""
        header = self.layout.header
        if not header:
            return None
        joined = self.dialect.separator.join(header).encode()
        verbatim = (
            self.dialect.separator != SPACES and joined in self.start.text[: self.start.offset]
        )
        return joined if verbatim else max(header, key=len).encode()

    def _split(self, block: bytes, first_line: int) -> Batch | None:
        if self._header_sign and self._header_sign in block:
            return None
        if self.dialect.backslashes and b"\\" in block:
            return None
        return self._splitter.split(block, first_line)

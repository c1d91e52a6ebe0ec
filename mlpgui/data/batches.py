"""A stretch of a file's rows, split into cells.

The format's own tokenizer defines what a file means. In a large file, Arrow splits the blocks
that hold nothing unusual, many times faster and without holding the interpreter.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

import numpy as np

from mlpgui.data.number_cells import plain_numbers
from mlpgui.data.source import Cursor
from mlpgui.data.table import Floats, Integers
from mlpgui.errors import Progress

Record = tuple[int, list[str]]
"""A line's number and its cells."""

ARROW_FROM_BYTES = 400_000
"""Below this size, importing Arrow costs more than it saves."""
BLOCK_BYTES = 1 << 20


class Batch(Protocol):
    lines: Integers

    def texts(self, column: int) -> tuple[list[str], Integers]:
        """The distinct cells in order of appearance, and each row's position among them."""

    def numbers(self, column: int, missing: frozenset[str], decimal: str) -> Floats | None:
        """The cells as numbers, or None unless each is a plain number or missing."""


class RecordBatch:
    def __init__(self, records: Sequence[Record]) -> None:
        self.lines: Integers = np.array([line for line, _ in records])
        self._columns = list(zip(*(cells for _, cells in records), strict=True))

    def texts(self, column: int) -> tuple[list[str], Integers]:
        places: dict[str, int] = {}
        codes = [places.setdefault(cell, len(places)) for cell in self._columns[column]]
        return list(places), np.array(codes, np.int32)

    def numbers(self, column: int, missing: frozenset[str], decimal: str) -> Floats | None:
        return plain_numbers(self._columns[column], missing, decimal)


def record_batches(records: Iterator[Record]) -> Iterator[Batch]:
    waiting: list[Record] = []
    for record in records:
        waiting.append(record)
        if len(waiting) >= 300 or len(waiting) * len(record[1]) >= 400_000:
            yield RecordBatch(waiting)
            waiting = []
    if waiting:
        yield RecordBatch(waiting)


def text_batches(
    cursor: Cursor,
    width: int,
    split_block: Callable[[bytes, int], Batch | None],
    records_until: Callable[[int], Iterator[Record]],
    progress: Progress,
) -> Iterator[Batch]:
    """Offers each block and its first line to `split_block`, and tokenizes those it declines."""
    large = cursor.end - cursor.offset >= ARROW_FROM_BYTES
    size = BLOCK_BYTES * min(max(width // 64, 1), 16)
    while cursor.offset < cursor.end:
        stop = cursor.line_end(min(cursor.offset + size, cursor.end))
        batch = None
        if large and stop - cursor.offset < 2 * size + 4096:
            block = bytes(memoryview(cursor.text)[cursor.offset : stop])
            batch = split_block(block, cursor.line + 1)
        if batch is not None:
            cursor.offset, cursor.line = stop, cursor.line + len(batch.lines)
        for ready in record_batches(records_until(stop)) if batch is None else [batch]:
            progress(cursor.offset / cursor.end)
            yield ready

"""Splits a block of regular lines with Arrow. Imported only for large files."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from mlpgui.data.arrow_arrays import numpy_view, string_array
from mlpgui.data.number_cells import SWAPPED_MARKS, plain_numbers
from mlpgui.data.options import SPACES
from mlpgui.data.table import Floats, Integers

_NEWLINE, _TAB, _SPACE = b"\n\t "


class ArrowBatch:
    def __init__(self, table: Any, first_line: int, padded: bool, gappy: set[int]) -> None:
        self.lines: Integers = np.arange(first_line, first_line + table.num_rows)
        self._table = table
        self._padded = padded
        self._gappy = gappy

    def _cells(self, column: int) -> Any:
        cells = self._table.column(column).chunk(0)
        return pc.ascii_trim_whitespace(cells) if self._padded else cells

    def texts(self, column: int) -> tuple[list[str], Integers]:
        encoded = self._cells(column).dictionary_encode()
        return encoded.dictionary.to_pylist(), numpy_view(encoded.indices, np.int32)

    def numbers(self, column: int, missing: frozenset[str], decimal: str) -> Floats | None:
        markers = missing if column in self._gappy else None
        try:
            return _cast(self._cells(column), markers, decimal)
        except pa.ArrowInvalid:
            self._gappy.add(column)
        if markers is None:
            return self.numbers(column, missing, decimal)
        texts, codes = self.texts(column)
        distinct = plain_numbers(texts, missing, decimal)
        return None if distinct is None else distinct[codes]


class BlockSplitter:
    """Declines a block unless it has exactly one row of `width` cells on each line."""

    def __init__(self, width: int, separator: str, quote: str = "") -> None:
        self._names = [str(column) for column in range(width)]
        self._separator = separator
        self._quote = quote.encode()
        self._filler = f" \t\n{separator}{quote}".encode()
        self._blank_line = re.compile(b"\n[%s]*?\n" % re.escape(self._filler))
        self._parsing = csv.ParseOptions(delimiter=separator, quote_char=quote or False)
        self._as_text = csv.ConvertOptions(
            column_types=dict.fromkeys(self._names, pa.string()), check_utf8=False
        )
        # Looking for markers takes as long as converting, so only columns that had one pay.
        self._gappy: set[int] = set()

    def split(self, block: bytes, first_line: int) -> ArrowBatch | None:
        if not block.endswith(b"\n"):
            block += b"\n"
        characters = np.frombuffer(block, np.uint8)
        ends = np.flatnonzero(characters == _NEWLINE)
        firsts = characters[np.append(0, ends[:-1] + 1)]
        if np.isin(firsts, list(self._filler)).any() and self._blank_line.search(b"\n" + block):
            return None
        quoted = bool(self._quote) and self._quote in block
        if quoted and not self._has_regular_quotes(characters):
            return None
        if self._separator == SPACES and not quoted:
            block = _single_spaced(characters)
        reading = csv.ReadOptions(
            column_names=self._names, use_threads=False, block_size=len(block) + 1
        )
        try:
            table = csv.read_csv(pa.py_buffer(block), reading, self._parsing, self._as_text)
        except pa.ArrowInvalid:
            return None
        if table.num_rows != len(ends) or table.column(0).num_chunks != 1:
            return None
        return ArrowBatch(table, first_line, b" " in block or b"\t" in block, self._gappy)

    def _has_regular_quotes(self, characters: NDArray[np.uint8]) -> bool:
        """Whether the quotes pair up around whole cells, where all tokenizers agree."""
        places = np.flatnonzero(characters == self._quote[0])
        edges = [_NEWLINE, ord(self._separator), self._quote[0]]
        if self._separator == SPACES:
            gap = characters <= _SPACE
            if gap[0] or (gap[1:] & gap[:-1]).any() or (characters == _TAB).any():
                return False
        neighbours = np.append(places[::2] - 1, places[1::2] + 1)
        return len(places) % 2 == 0 and bool(np.isin(characters[neighbours], edges).all())


def _single_spaced(characters: NDArray[np.uint8]) -> bytes:
    gap = (characters == _SPACE) | (characters == _TAB)
    after_cell = np.append(False, ~gap[:-1] & (characters[:-1] != _NEWLINE))
    kept: bytes = characters[~gap | after_cell].tobytes()
    return kept.replace(b"\t", b" ").replace(b" \n", b"\n")


def _cast(cells: Any, missing: frozenset[str] | None, decimal: str) -> Floats:
    _, offsets, characters = cells.buffers()
    present = None
    if missing is not None:
        present = pc.invert(pc.is_in(cells, value_set=string_array(list(missing)))).buffers()[1]
    if decimal == ",":
        characters = pa.py_buffer(characters.to_pybytes().translate(SWAPPED_MARKS))
    cells = pa.Array.from_buffers(pa.string(), len(cells), [present, offsets, characters])
    values = numpy_view(cells.cast(pa.float64()), np.float64)
    if present is None:
        return values
    flags = np.unpackbits(np.frombuffer(present, np.uint8), count=len(cells), bitorder="little")
    return np.where(flags, values, np.nan)

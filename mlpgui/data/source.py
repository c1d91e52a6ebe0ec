"""A file's text as UTF-8 with plain line ends, and a cursor over its lines."""

import codecs
import io
import locale
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO

import chardet
import numpy as np

from mlpgui.data import limits
from mlpgui.errors import Progress, UserError

Text = bytes | bytearray

_BLOCK = 1 << 18
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp949")


def read_as_utf8(
    stream: BinaryIO, encoding: str | None, size: int, progress: Progress
) -> tuple[bytearray, str]:
    """The stream's text and its encoding. `size` only scales the progress."""
    encoding = encoding or _detect_encoding(stream, progress)
    try:
        "".encode(encoding)
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), True)
    except (LookupError, ValueError):
        raise UserError(f"“{encoding}” is not an encoding. Try utf-8 or cp1252.") from None
    stream.seek(0)
    text = bytearray()
    try:
        for block in _blocks(stream):
            text += decoder.decode(block).encode()
            progress(len(text) / max(size, 1))
        text += decoder.decode(b"", final=True).encode()
    except UnicodeError as error:
        before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
        line = text.count(b"\n") + before.count(b"\n") + 1
        raise UserError(
            f"Line {line} is not {encoding} text. Choose the file's encoding (--encoding), "
            "or save it as UTF-8."
        ) from None
    if text.startswith(codecs.BOM_UTF8):
        del text[: len(codecs.BOM_UTF8)]
    return text, encoding


def _blocks(stream: BinaryIO) -> Iterator[bytes]:
    while block := stream.read(_BLOCK):
        limits.check_bytes(stream.tell(), limits.MAX_BYTES)
        yield block


def _detect_encoding(stream: BinaryIO, progress: Progress) -> str:
    def is_telling(block: bytes) -> bool:
        progress(0)
        return not block.isascii() or b"\0" in block

    # chardet cannot be interrupted, so it gets only the blocks that say something.
    evidence = b"".join(islice((block for block in _blocks(stream) if is_telling(block)), 2))
    known = [*_ENCODINGS, locale.getencoding()]
    found = chardet.detect(
        evidence, include_encodings=known, max_bytes=2 * _BLOCK, compat_names=False
    )["encoding"]
    if found is None:
        raise UserError("It is not a text file. Open a CSV, ARFF or Excel file.")
    return "utf-8" if found in ("ascii", "utf-8-sig") else found


@dataclass
class Cursor:
    """Iterates over lines. `line` is the number of the last one handed out."""

    text: Text
    end: int
    offset: int = 0
    line: int = 0

    def __iter__(self) -> "Cursor":
        return self

    def __next__(self) -> str:
        if self.offset >= self.end:
            raise StopIteration
        start, self.offset = self.offset, self.line_end(self.offset)
        self.line += 1
        if self.offset - start > limits.MAX_LINE_BYTES:
            raise UserError(
                f"Line {self.line} is longer than the limit of "
                f"{limits.MAX_LINE_BYTES // 1_000_000} MB. A table has one row on each line."
            )
        return self.text[start : self.offset].decode()

    def line_end(self, offset: int) -> int:
        return self.text.find(b"\n", offset, self.end) + 1 or self.end

    def lines_left(self) -> int:
        """No fewer than the lines that remain."""
        rest = np.frombuffer(self.text, np.uint8)[self.offset : self.end]
        starts = range(0, len(rest), _BLOCK)
        return 1 + sum(int(np.count_nonzero(rest[at : at + _BLOCK] == 10)) for at in starts)

"""A file's text as UTF-8 with plain line ends, and a cursor over its lines."""

import codecs
import io
import locale
import re
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np

from mlpgui.data import limits
from mlpgui.errors import Progress, UserError
from mlpgui.notes import Note

Text = bytes | bytearray

_BLOCK = 1 << 20
_SAMPLE_BYTES = 20_000
# Latin-1 stands in for cp1252 where a file has one of the five bytes that cp1252 leaves out.
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_LATIN = ("cp1252", "latin-1", "cp1250", "cp1254")
_OTHER_SCRIPTS = ("cp949", "cp932", "gb18030", "cp950", "cp1251", "cp1253")


def read_as_utf8(
    stream: BinaryIO, encoding: str | None, size: int, progress: Progress
) -> tuple[bytearray, str]:
    """The stream's text and its encoding. `size` only scales the progress."""
    raw, sample = bytearray(), b""
    while block := stream.read(_BLOCK) + stream.readline(_BLOCK):
        if not raw and b"\0" in block[:_SAMPLE_BYTES]:
            sample = block
        elif len(sample) < _SAMPLE_BYTES and b"\0" not in sample and not block.isascii():
            # Numbers and repeated labels would drown the few words that tell the encoding.
            lines = dict.fromkeys(block.translate(None, b"0123456789").splitlines())
            sample += b"".join(line + b"\n" for line in lines if not line.isascii())
        raw += block
        limits.check_bytes(len(raw), limits.MAX_BYTES)
        progress(len(raw) / max(size, 1))
    encoding = encoding or _detect_encoding(sample)
    if not sample and encoding == "utf-8" and b"\r" not in raw:
        return raw, encoding
    return _transcoded(raw, encoding, progress), encoding


def _detect_encoding(sample: bytes) -> str:
    if not sample:
        return "utf-8"
    import chardet

    # Western words do not have three accented letters in a row.
    others = _OTHER_SCRIPTS if re.search(rb"[\x80-\xff]{3}", sample) else ()
    known = [*_UNICODE, *_LATIN, *others, locale.getencoding()]
    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        include_encodings=known,
        prefer_superset=True,
        compat_names=False,
    )
    # A few accents fit several code pages, so the commonest loses only to a clear lead.
    best = max(guesses, key=lambda g: g["confidence"] * (2 if g["encoding"] == "cp1252" else 1))
    if best["encoding"] is None:
        raise UserError("It is not a text file. Open a CSV, ARFF, Excel or Parquet file.")
    return codecs.lookup(best["encoding"]).name.removesuffix("-sig")


def _transcoded(raw: bytearray, encoding: str, progress: Progress) -> bytearray:
    try:
        "".encode(encoding)
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), True)
    except (LookupError, ValueError):
        raise UserError(f"“{encoding}” is not an encoding. Try utf-8 or cp1252.") from None
    text = bytearray()
    try:
        for start in range(0, len(raw), _BLOCK):
            text += decoder.decode(raw[start : start + _BLOCK], start + _BLOCK >= len(raw)).encode()
            progress(1.0)
    except UnicodeError as error:
        before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
        line = text.count(b"\n") + before.count(b"\n") + 1
        remedy = "Save it as UTF-8, or choose the file's encoding."
        raise UserError(
            Note(f"Line {line} is not {encoding} text.", remedy, "--encoding")
        ) from None
    if text.startswith(codecs.BOM_UTF8):
        del text[: len(codecs.BOM_UTF8)]
    return text


@dataclass
class Cursor:
    """Iterates over lines. `line` is the number of the last one asked for."""

    text: Text
    end: int
    offset: int = 0
    line: int = 0

    def __iter__(self) -> "Cursor":
        return self

    def __next__(self) -> str:
        self.line += 1
        if self.offset >= self.end:
            raise StopIteration
        start, self.offset = self.offset, self.line_end(self.offset)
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

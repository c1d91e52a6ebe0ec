"""The standard streams, which may be pipes, closed, unbuffered, or on a full disk."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import TextIO, cast

from mlpgui.errors import UserError
from mlpgui.storage.atomic import WINDOWS, cause_and_remedy

_BLOCK = 1 << 20


class ReaderGone(Exception):
    """The program that reads the output, such as `head`, has all that it wants."""


class _Stream(io.TextIOBase):
    """Notes that cannot be shown are dropped. Results that cannot be written are an error."""

    def __init__(self, stream: TextIO | None, *, results: bool) -> None:
        if isinstance(stream, io.TextIOWrapper):
            if isinstance(stream.buffer, io.RawIOBase):
                # Unbuffered, Python takes a write that was cut short for a whole one.
                stream = open(stream.fileno(), "w", buffering=1, closefd=False)  # noqa: SIM115
            cast(io.TextIOWrapper, stream).reconfigure(encoding="utf-8", errors="backslashreplace")
        self._stream, self._results = stream, results

    def write(self, text: str) -> int:
        if self._stream:
            with self._explaining(self._stream):
                self._stream.write(text)
        elif text and self._results:
            raise UserError(
                "The output cannot be written: standard output is closed. Send it to a file."
            )
        return len(text)

    def flush(self) -> None:
        if self._stream and not self._stream.closed:
            with self._explaining(self._stream):
                self._stream.flush()

    def isatty(self) -> bool:
        return self._stream is not None and not self._stream.closed and self._stream.isatty()

    @contextmanager
    def _explaining(self, stream: TextIO) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # At exit, Python would try to write the rest again, and complain.
            with suppress(OSError), Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), stream.fileno())
            if not self._results:
                return
            if error.errno == errno.EPIPE or (WINDOWS and error.errno == errno.EINVAL):
                raise ReaderGone from None
            raise UserError(f"The output cannot be written: {cause_and_remedy(error)}.") from None


@contextmanager
def guarded_notes() -> Iterator[None]:
    with redirect_stderr(cast(TextIO, _Stream(sys.stderr, results=False))):
        yield


@contextmanager
def guarded_results() -> Iterator[None]:
    """Whatever is printed inside arrives whole, or raises `UserError` or `ReaderGone`."""
    with redirect_stdout(cast(TextIO, _Stream(sys.stdout, results=True))):
        try:
            yield
        finally:
            sys.stdout.flush()


def rereadable(path: Path, cleanup: ExitStack) -> Path:
    """A pipe's content, or standard input's for `-`, as a file. Any other path as it is."""
    from mlpgui.data import limits

    standard = str(path) == "-"
    try:
        if not (standard or path.is_fifo() or path.is_socket()):
            return path
    except OSError:
        return path
    import tempfile

    try:
        folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="mlpgui-"))
        copy = Path(folder, "stdin" if standard else path.name)
        with (
            open(0 if standard else path, "rb", closefd=not standard) as pipe,
            copy.open("wb") as file,
        ):
            while block := pipe.read(_BLOCK):
                file.write(block)
                limits.check_bytes(file.tell(), limits.MAX_BYTES)
    except OSError as error:
        raise UserError(f"The piped input cannot be kept: {cause_and_remedy(error)}.") from None
    return copy

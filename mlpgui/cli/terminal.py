"""Tables for standard output, and the notes and progress bars that go to standard error."""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from mlpgui.errors import Progress, unwatched
from mlpgui.notes import Note

if TYPE_CHECKING:
    from mlpgui.evaluation.columns import TextColumn

BAR_CELLS = 30
REDRAW_SECONDS = 0.2


def note(lines: Iterable[str | Note]) -> None:
    for line in filter(None, lines):
        print(line, file=sys.stderr)


def aligned(columns: Sequence["TextColumn"]) -> list[str]:
    """A table's lines, without its empty columns."""

    def padded(column: "TextColumn") -> list[str]:
        cells = [column.title, *column.texts]
        width, pad = max(map(len, cells)), str.ljust if column.values is None else str.rjust
        return [pad(cell, width) for cell in cells]

    shown = [padded(column) for column in columns if any(column.texts)]
    return ["  ".join(cells).rstrip() for cells in zip(*shown, strict=True)]


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """Shows only on a terminal, and only for work that lasts."""
    due = time.monotonic() + REDRAW_SECONDS

    def draw(share: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + REDRAW_SECONDS
            bar = "#" * round(share * BAR_CELLS)
            print(
                f"\r{title} [{bar:{BAR_CELLS}}] {share:4.0%}", end="", file=sys.stderr, flush=True
            )

    if not sys.stderr.isatty():
        yield unwatched
        return
    try:
        yield draw
    finally:
        print("\r" + " " * (len(title) + BAR_CELLS + 8), end="\r", file=sys.stderr)

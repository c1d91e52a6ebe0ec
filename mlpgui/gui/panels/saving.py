"""Saving from a panel: the questions, the work in the background, and the word that it is done."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from mlpgui.data.table import Table
from mlpgui.errors import Progress
from mlpgui.export.answers import KINDS, SEPARATORS, objection_to_answers, save_answers
from mlpgui.gui.kit.dialogs import choose_destination
from mlpgui.gui.state.tasks import writing
from mlpgui.gui.state.workbench import Workbench


def write_in_background(bench: Workbench, path: Path, work: Callable[[Progress], None]) -> None:
    """Closing the window waits for it."""
    bench.tasks.start(
        writing(path), f"Saving {path.name}", work, lambda _: bench.tell(f"Saved {path}.")
    )


def ask_and_save_answers(
    bench: Workbench,
    parent: QWidget,
    name: str,
    make: Callable[[], Table],
    sources: Iterable[Path] = (),
) -> None:
    """`name` is that of the rows' file. `make` runs in the background."""
    document = bench.document
    objection = partial(
        objection_to_answers, sources={*document.data_files, *sources}, model=document.model
    )
    stem, also = f"{Path(name).stem}-predictions", filter(None, SEPARATORS)
    if path := choose_destination(parent, "Save predictions", stem, KINDS, also, objection):
        write_in_background(
            bench, path, lambda progress: save_answers(make(), path, progress, force=True)
        )

"""Says when the open table's file has changed, and reads it again when the user asks."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from mlpgui.data.reading.stamp import FileStamp
from mlpgui.errors import Progress
from mlpgui.experiment.data import Data
from mlpgui.experiment.reloading import has_same_cells, reloaded, what_changed
from mlpgui.gui.kit.dialogs import choose_file, data_filter
from mlpgui.gui.state.workbench import Offer, Workbench

NEWS = {
    "changed": "has changed since it was read",
    "touched": "has another date than when it was read, so it may have changed",
}


def open_file(bench: Workbench) -> FileStamp | None:
    data = bench.document.design.data
    file = data.reading.file if data else None
    return file if file and not file.is_sample else None


def reload_or_find(bench: Workbench, parent: QWidget) -> None:
    if (file := open_file(bench)) is None:
        return
    if file.state() != "absent":
        reload(bench, file.path)
    elif path := choose_file(parent, f"Where is {file.path.name} now?", data_filter()):
        reload(bench, path)


def reload(bench: Workbench, path: Path, afresh: Callable[[], object] | None = None) -> None:
    """`afresh` opens the file as new work, which is then offered too."""
    offers, outcome = [Offer("Start afresh", afresh)] if afresh else [], ""

    def read(data: Data, progress: Progress) -> Data:
        nonlocal outcome
        later = reloaded(data, path, progress)
        if has_same_cells(data.whole, later.whole):
            outcome = f"{path.name} holds the same table as before, so nothing was changed."
            return data.with_file_of(later)
        outcome = f"{what_changed(data, later)} Roles, types, steps and design are kept."
        return later

    def refuse(reason: str) -> None:
        if reason:
            bench.warn(f"Nothing was reloaded. {reason}", *offers)

    bench.data.read_again("Reload", read, lambda: bench.tell(outcome, *offers), refuse)


class FileWatch(QObject):
    """Looks at the file's size and date when the user comes back to the window."""

    def __init__(self, bench: Workbench, window: QWidget) -> None:
        super().__init__(window)
        self._bench = bench
        self._told: tuple[FileStamp, FileStamp | None] | None = None
        app = QGuiApplication.instance()
        assert isinstance(app, QGuiApplication)
        app.applicationStateChanged.connect(self._notice)

    def look(self) -> None:
        """Each version of the file is announced once."""
        if (file := open_file(self._bench)) is None or (state := file.state()) not in NEWS:
            return
        if (versions := (file, FileStamp.of(file.path))) != self._told:
            self._told = versions
            again = partial(self._reload, file)
            self._bench.tell(f"{file.path} {NEWS[state]}.", Offer("Reload", again))

    def _reload(self, file: FileStamp) -> None:
        if (now := open_file(self._bench)) and now.path == file.path:
            reload(self._bench, file.path)

    def _notice(self, state: Qt.ApplicationState) -> None:
        if state == Qt.ApplicationState.ApplicationActive:
            self.look()

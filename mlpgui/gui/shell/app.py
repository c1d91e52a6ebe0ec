"""Starts the application: its settings for Qt and for Python, then the window."""

import ctypes
import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import (
    QObject,
    QSettings,
    QStandardPaths,
    QTimer,
    QtMsgType,
    qInstallMessageHandler,
)
from PySide6.QtWidgets import QApplication

from mlpgui.bundled import VERSION
from mlpgui.errors import UserError
from mlpgui.gui.kit.theme import icon, theme
from mlpgui.gui.shell.frame import Frame
from mlpgui.gui.shell.menus import Menus

SWITCH_SECONDS = 0.0005
COLLECT_MILLISECONDS, COLLECTIONS_TO_A_FULL_ONE = 250, 240
WITHOUT_DISPLAY = "See mlpgui --help for the commands that need none."


class MainWindow(Frame):
    def __init__(self) -> None:
        super().__init__()
        self.menus = Menus(self)


class Collector(QObject):
    """Python's collector may run on any thread, and freeing a Qt object off the GUI's crashes."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        gc.disable()
        self._modules = 0
        self._ticks = 0
        self._timer = QTimer(self, interval=COLLECT_MILLISECONDS)
        self._timer.timeout.connect(self._collect)
        self._timer.start()

    def _collect(self) -> None:
        self._ticks += 1
        if len(sys.modules) > self._modules + 20:
            # What a heavy import made lives for ever, and scanning it would stall the window.
            self._modules = len(sys.modules)
            gc.freeze()
        else:
            gc.collect(2 if self._ticks % COLLECTIONS_TO_A_FULL_ONE == 0 else 1)


def make_application() -> QApplication:
    app = QApplication.instance()
    if not isinstance(app, QApplication):
        app = QApplication(["mlpgui"])
    app.setOrganizationName("mlpgui")
    app.setApplicationName("mlpgui")
    app.setApplicationVersion(VERSION)
    # Between its slices the trainer needs the interpreter for a moment, and should not wait long.
    sys.setswitchinterval(SWITCH_SECONDS)
    if not app.property("prepared"):
        app.setProperty("prepared", True)
        Collector(app)
        theme.choose(str(QSettings().value("theme", "system")))
        app.styleHints().colorSchemeChanged.connect(lambda: theme.choose(theme.choice))
        _claim_icon(app)
    return app


def _claim_icon(app: QApplication) -> None:
    """The Dock and the taskbars would show Python's."""
    app.setWindowIcon(icon("app"))
    # Wayland takes the icon from the entry that `mlpgui desktop` writes.
    applications = QStandardPaths.StandardLocation.ApplicationsLocation
    if QStandardPaths.locate(applications, "mlpgui.desktop"):
        app.setDesktopFileName("mlpgui")
    # The installer's program has the icon itself, and an id would part it from its shortcut.
    if sys.platform == "win32" and Path(sys.executable).stem.startswith("python"):
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("mlpgui.mlpgui")


@contextmanager
def _explaining_a_dead_display() -> Iterator[None]:
    """Qt aborts the process where it cannot reach a display, so there is nothing to catch."""
    said: list[str] = []

    def listen(kind: QtMsgType, _context: object, text: str) -> None:
        if kind != QtMsgType.QtFatalMsg:
            said.append(text)
            return
        print(
            f"The window cannot be opened: {said[0] if said else text.strip()}\n"
            "Check that DISPLAY names a running display, and that Qt's system libraries, such as "
            f"libxcb-cursor0, are installed. {WITHOUT_DISPLAY}",
            file=sys.stderr,
            flush=True,
        )
        os._exit(2)

    earlier = qInstallMessageHandler(listen)
    try:
        yield
    finally:
        qInstallMessageHandler(earlier)
    for text in said:
        print(text, file=sys.stderr)


def launch(file: Path | None) -> int:
    if sys.platform == "linux" and not any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    ):
        raise UserError(f"There is no display to open the window on. {WITHOUT_DISPLAY}")
    with _explaining_a_dead_display():
        app = make_application()
    window = MainWindow()
    sys.excepthook = lambda _kind, error, _trace: window.bench.report(error)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: app.exit(0))
    window.show_on_screen()
    window.saver.offer_recovery()
    if file:
        window.opener.open(file)
    try:
        return app.exec()
    finally:
        window.shut_down(keep_recovery=True)

"""The window without its menus: it places the panels and passes on what comes from outside."""

import traceback
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QMargins, QSettings, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QPaintEvent
from PySide6.QtWidgets import QMainWindow, QMessageBox, QStackedWidget

from mlpgui.evaluation.advice import Finding
from mlpgui.experiment.run import Run
from mlpgui.gui.kit.pictures import Picture
from mlpgui.gui.panels.design.pane import DesignPane
from mlpgui.gui.panels.network.pane import NetworkPane
from mlpgui.gui.panels.results.score_line import ScoreLine
from mlpgui.gui.shell.banner import Banner, Banners
from mlpgui.gui.shell.columns import Columns
from mlpgui.gui.shell.crash import crash_box
from mlpgui.gui.shell.files.opening import Opener
from mlpgui.gui.shell.files.saving import Saver
from mlpgui.gui.shell.halves import Halves
from mlpgui.gui.shell.manual import Manual
from mlpgui.gui.shell.side import SidePane
from mlpgui.gui.shell.status import StatusBar
from mlpgui.gui.shell.tab_order import move_focus
from mlpgui.gui.shell.welcome import WelcomePane
from mlpgui.gui.state.workbench import Message, Offer, Workbench

FIRST_SIZE = 1366, 768
BORDERS = QMargins(4, 32, 4, 4)


class Frame(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.bench = bench = Workbench(self)
        self.opener = Opener(bench, self)
        self.saver = Saver(bench, self, self.opener)
        self.opener.by_suffix[".toml"] = self._open_lesson
        self.banner, self.status = Banner(), StatusBar(bench)
        self.design, self.side = DesignPane(bench), SidePane(bench)
        self.welcome = WelcomePane(bench, self.opener)
        self.halves = Halves(bench)
        self.upper_tabs, self.lower_tabs = self.halves.upper_tabs, self.halves.lower_tabs
        self.score = ScoreLine(bench, self.lower_tabs, self.halves.enlarge)
        self._arrange()
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self._painted = False
        self._finding: Message | None = None
        self._manual: Manual | None = None
        self._crash: QMessageBox | None = None
        self._refusing_typed_text = False

        bench.announced.connect(self._announce)
        bench.document.changed.connect(self._withdraw_refusal)
        bench.crashed.connect(self._show_crash)
        bench.tabs_wanted.connect(self.halves.show_tabs)
        bench.training.ended.connect(self._run_ended)
        bench.adviser.changed.connect(self._count_advice)
        bench.adviser.pressing.connect(self._press_finding)
        bench.document.saved_state_changed.connect(self._refresh)
        self._refresh()

    def show_on_screen(self) -> None:
        """On a small screen the usual size would push the status bar out of sight."""
        room = self.screen().availableSize().shrunkBy(BORDERS)
        if self.width() > room.width() or self.height() > room.height():
            self.resize(self.size().boundedTo(room))
            self.showMaximized()
        else:
            self.show()

    def diagram_picture(self) -> Picture:
        self.bench.show_tab("network")
        pane = self.upper_tabs.pane("network")
        assert isinstance(pane, NetworkPane)
        return pane.diagram.picture

    def paste(self) -> None:
        if not self.upper_tabs.pane(self.upper_tabs.current.key).takes_paste():
            self.opener.paste()

    def show_manual(self) -> None:
        self._manual = self._manual or Manual(self)
        self._manual.show()
        self._manual.raise_()

    def clear_message(self) -> None:
        """A notice that still offers something stays."""
        if (message := self.banner.message) and (message.is_error or not message.offers):
            self.banner.announce(None)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return move_focus(self, forwards=forwards) or super().focusNextPrevChild(forwards)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._painted:
            self._painted = True
            QTimer.singleShot(0, self, self._warm_up)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if files := [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]:
            event.acceptProposedAction()
            # Later, so that a question about unsaved work does not hold up the file manager.
            QTimer.singleShot(0, self, lambda: self.opener.open(Path(files[0])))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.saver.may_discard():
            event.ignore()
            return
        preferences = QSettings()
        preferences.setValue("geometry", self.saveGeometry())
        if self._pages.currentWidget() is not self.welcome:
            preferences.setValue("columns", self.columns.saveState())
        self.shut_down(keep_recovery=False)

    def shut_down(self, *, keep_recovery: bool) -> None:
        """Stop every thread. `keep_recovery` leaves unsaved work for the next start to offer."""
        self.saver.close(keep_recovery=keep_recovery)
        self.bench.close()

    def _arrange(self) -> None:
        self.columns = Columns(self.bench.document, self.design, self.halves, self.side)
        self.upper_tabs.setCornerWidget(self.columns.left_fold, Qt.Corner.TopLeftCorner)
        self.upper_tabs.setCornerWidget(self.columns.right_fold, Qt.Corner.TopRightCorner)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self.columns)
        self.setCentralWidget(self._pages)
        Banners(self, (self.saver.banner, self.banner), self.halves, self.welcome)
        self.resize(*FIRST_SIZE)
        self.welcome.open_button.setFocus()
        preferences = QSettings()
        restorers = {"columns": self.columns.restoreState, "geometry": self.restoreGeometry}
        for name, restore in restorers.items():
            if isinstance(stored := preferences.value(name), QByteArray):
                restore(stored)

    def _warm_up(self) -> None:
        """Beside the engine's compiler, importing the plots would take several times as long."""
        self.lower_tabs.pane("loss")
        self.bench.warm_up.start()

    def _announce(self, message: Message | None) -> None:
        errors = self.bench.document.typing_errors.values()
        self._refusing_typed_text = message is not None and message.text in errors
        self.banner.announce(message)

    def _withdraw_refusal(self) -> None:
        if self._refusing_typed_text and not self.bench.document.typing_errors:
            self._announce(None)

    def _refresh(self) -> None:
        document = self.bench.document
        self._pages.setCurrentWidget(self.columns if document.has_work else self.welcome)
        names = [document.path.name if document.path else "", document.design.name]
        title = " – ".join(name.replace("[*]", "[*][*]") for name in names if name)
        self.setWindowTitle(f"{title}[*] – mlpgui" if title else "mlpgui[*]")
        self.setWindowModified(document.modified)

    def _count_advice(self) -> None:
        self.lower_tabs.set_count("advice", len(self.bench.adviser.findings or ()))
        if self._finding is not None and self.banner.message is self._finding:
            self.bench.dismiss()

    def _press_finding(self, finding: Finding) -> None:
        remedy = finding.remedy
        offers = [Offer(remedy.text, partial(self.bench.apply, remedy))] if remedy else []
        self.bench.tell(finding.text, *offers)
        self._finding = self.banner.message

    def _run_ended(self, run: Run) -> None:
        if run.snapshot and run.snapshot.state.ending == "diverged":
            self.bench.warn(run.snapshot.explanation)
        elif run.snapshot and (run.snapshot.state.restarts or run.snapshot.notes):
            self.bench.tell(run.snapshot.explanation)

    def _open_lesson(self, path: Path) -> None:
        from mlpgui.gui.panels.lesson.pane import open_lesson

        open_lesson(self.bench, path)

    def _show_crash(self, error: BaseException) -> None:
        traceback.print_exception(error)
        # An error in painting comes back with every frame, and one message is enough.
        if not (self._crash and self._crash.isVisible()):
            self._crash = crash_box(self, error)
            self._crash.show()
        self.saver.autosave()

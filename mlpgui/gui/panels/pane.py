"""The base of every panel."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QStackedLayout, QWidget

from mlpgui.gui.state.workbench import Workbench


class Pane(QFrame):
    """A part of the window that does no work while it is out of sight."""

    need_changed = Signal()

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.needed_height = 0
        self.bench, self.document = bench, bench.document
        self._relays: list[_Relay] = []
        self._stale: dict[Callable[[], object], None] = {}

    def follow(self, refresh: Callable[[], object], *signals: SignalInstance) -> None:
        """Call `refresh` when the pane is first seen, and after each signal, once it is seen."""
        self._stale[refresh] = None
        self._relays.append(relay := _Relay(self, refresh))
        for signal in signals:
            signal.connect(relay.notice)

    def stack(self, *pages: QWidget) -> QStackedLayout:
        """Fill the pane with one of these at a time, starting with the first."""
        layout = QStackedLayout(self)
        for page in pages:
            layout.addWidget(page)
        return layout

    def need(self, height: int) -> None:
        """Say how tall the pane must be to be read. It gets that when its tab is picked."""
        if height != self.needed_height:
            self.needed_height = height
            self.need_changed.emit()

    def takes_paste(self) -> bool:
        """Use the clipboard's rows, if they mean something here other than new work."""
        return False

    def notice(self, refresh: Callable[[], object]) -> None:
        if self.isVisible():
            refresh()
        else:
            self._stale[refresh] = None

    def showEvent(self, event: QShowEvent) -> None:
        stale, self._stale = self._stale, {}
        for relay in self._relays:
            if relay.refresh in stale:
                relay.refresh()
        super().showEvent(event)


class _Relay(QObject):
    """Being the pane's child, it is disconnected when the pane goes."""

    def __init__(self, pane: Pane, refresh: Callable[[], object]) -> None:
        super().__init__(pane)
        self._pane, self.refresh = pane, refresh

    def notice(self) -> None:
        self._pane.notice(self.refresh)

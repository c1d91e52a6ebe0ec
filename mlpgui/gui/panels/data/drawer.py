"""The base of what takes the place of the column's details for a while, under the table."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from mlpgui.gui.kit.widgets import flat_button


class Drawer(QWidget):
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._close = flat_button("Close", "Go back to the column's details.", self.closed.emit)

    def refresh(self) -> None:
        """The table has changed while it is open."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.closed.emit()
        else:
            super().keyPressEvent(event)

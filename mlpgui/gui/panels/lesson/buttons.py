"""A lesson's buttons, of which short ones share a line."""

from collections.abc import Callable, Iterable

from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from mlpgui.gui.kit.widgets import button, column, row

LINE_CHARACTERS, PADDING = 35, 10
"""What fits across the narrowest pane, in average characters, and a button's pixels to spare."""


class ButtonTray(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._lines = column(spacing=4)
        self.setLayout(self._lines)
        self._buttons: list[QPushButton] = []

    def fill(self, entries: Iterable[tuple[str, str, Callable[[], object]]]) -> list[QPushButton]:
        """From each button's text, explanation and action."""
        while item := self._lines.takeAt(0):
            if emptied := item.layout():
                emptied.deleteLater()
        for control in self._buttons:
            control.hide()
            control.deleteLater()
        self._buttons = [button(*entry) for entry in entries]
        for line in self._in_lines():
            self._lines.addLayout(shared := row(spacing=4))
            for control in line:
                control.setCheckable(True)
                control.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
                control.setStyleSheet("QPushButton { padding: 4px 2px; }")
                control.setMinimumWidth(self._width(control) if len(line) > 1 else 0)
                shared.addWidget(control, 1)
                control.show()
        return self._buttons

    def _width(self, control: QPushButton) -> int:
        return self.fontMetrics().horizontalAdvance(control.text()) + PADDING

    def _in_lines(self) -> list[list[QPushButton]]:
        """All in one line if they fit, or else in pairs where those do."""
        room = LINE_CHARACTERS * self.fontMetrics().averageCharWidth()
        most = len(self._buttons) if sum(map(self._width, self._buttons)) <= room else 2
        lines: list[list[QPushButton]] = []
        for control in self._buttons:
            if (
                lines
                and len(lines[-1]) < most
                and sum(map(self._width, [*lines[-1], control])) <= room
            ):
                lines[-1].append(control)
            else:
                lines.append([control])
        return lines

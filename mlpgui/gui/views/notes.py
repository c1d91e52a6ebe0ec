"""A few notes on a table, which scroll when there are many."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QPlainTextEdit

from mlpgui.notes import Note

MOST_LINES, MOST_NOTES = 4, 200
GAP = 6


class Notes(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.setAccessibleName("Notes")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(0)
        self.setViewportMargins(10, 0, 6, GAP)

    def show_notes(self, notes: Sequence[Note]) -> None:
        lines = [f"• {' '.join(note.in_window.split())}" for note in notes[:MOST_NOTES]]
        if len(notes) > MOST_NOTES:
            lines.append(f"And {len(notes) - MOST_NOTES:,} more.")
        if (text := "\n".join(lines)) != self.toPlainText():
            self.setPlainText(text)
        self.setVisible(bool(notes))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        document = self.document()
        blocks = map(document.findBlockByNumber, range(min(MOST_LINES, document.blockCount())))
        height = sum(self.blockBoundingRect(block).height() for block in blocks)
        most = MOST_LINES * self.cursorRect().height()
        self.setFixedHeight(round(min(height, most)) + GAP + 2)

"""A lesson's words, as Markdown that can load nothing and open nothing."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QResizeEvent,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFrame,
    QTextFrameFormat,
)
from PySide6.QtWidgets import QTextBrowser

from mlpgui.gui.kit.theme import theme

Feature = QTextDocument.MarkdownFeature
SPACING = 6


class LessonText(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setFrameShape(QTextBrowser.Shape.NoFrame)
        self.setAccessibleName("Lesson")
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._shown: object = None
        self._note: QTextFrame | None = None

    def minimumSizeHint(self) -> QSize:
        return QSize(100, 60)

    def show_lesson(self, title: str, text: str, note: tuple[str, str] | None) -> None:
        """`note` is an experiment's heading and text, which is brought into view."""
        if (title, text, note, theme.colours) == self._shown:
            return
        self._shown = title, text, note, theme.colours
        self._note = None
        self.clear()
        self.document().setDocumentMargin(11)
        cursor = QTextCursor(self.document())
        _write(cursor, title, text)
        if note and note[1]:
            box = QTextFrameFormat()
            box.setBackground(QColor(theme.colours.tint))
            box.setPadding(8)
            box.setTopMargin(SPACING + 2)
            self._note = cursor.insertFrame(box)
            _write(cursor, *note)
            self._scroll_to_note()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._scroll_to_note()

    def _scroll_to_note(self) -> None:
        if self._note is not None:
            top = self.document().documentLayout().frameBoundingRect(self._note).top()
            self.document().size()  # Finishes the layout, which gives the scroll bar its range.
            self.verticalScrollBar().setValue(int(top))


def _write(cursor: QTextCursor, heading: str, markdown: str) -> None:
    bold = QTextCharFormat()
    bold.setFontWeight(QFont.Weight.DemiBold)
    cursor.insertText(heading, bold)
    spacing = cursor.blockFormat()
    spacing.setTopMargin(SPACING)
    cursor.insertBlock(spacing, QTextCharFormat())
    # Without its opening mark a picture is only text, so no file or address is ever fetched.
    cursor.insertMarkdown(
        markdown.replace("![", "!\\["), Feature.MarkdownDialectCommonMark | Feature.MarkdownNoHTML
    )

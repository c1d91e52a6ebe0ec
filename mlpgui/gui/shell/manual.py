"""The offline manual and the About box."""

import re
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QDesktopServices,
    QImage,
    QKeySequence,
    QShortcut,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextImageFormat,
)
from PySide6.QtWidgets import (
    QDialog,
    QLineEdit,
    QListWidget,
    QMessageBox,
    QTextBrowser,
    QTextEdit,
    QWidget,
)

from mlpgui.bundled import VERSION, bundled
from mlpgui.gui.kit.theme import icon, theme
from mlpgui.gui.kit.widgets import column, describe, label, row, say

PAGES = (
    "first-network",
    "installing",
    "lessons",
    "coming-from-weka",
    "coming-from-matlab",
    "data-files",
    "preparing",
    "formulas",
    "designing",
    "evaluation",
    "search-and-advice",
    "comparing",
    "what-if",
    "decisions",
    "forecasting",
    "exports",
    "projects",
    "settings",
    "command-line",
    "python",
    "model-file",
    "performance",
    "architecture",
)
PICTURE_WIDTH, LIST_CHARACTERS = 680, 36


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("mlpgui manual")
        self._pages = [bundled("docs") / f"{name}.md" for name in PAGES]
        self.contents, self.page = QListWidget(), QTextBrowser(openLinks=False)
        self.contents.setAccessibleName("Pages")
        self.page.setAccessibleName("Manual page")
        self._titles = [_text(page).partition("\n")[0].lstrip("# ") for page in self._pages]
        self.contents.addItems(self._titles)
        self.contents.setWordWrap(True)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.search, self.found = QLineEdit(clearButtonEnabled=True), label("", "muted", wrap=True)
        self.search.setPlaceholderText("Search")
        describe(self.search, "Search the manual", "Enter goes on to the next place.")
        self.search.textChanged.connect(self._search)
        self.search.returnPressed.connect(self._find_next)
        QShortcut(QKeySequence(QKeySequence.StandardKey.Find), self, self.search.setFocus)
        self._plain: list[str] = []
        width = self.contents.sizeHintForColumn(0) + self.fontMetrics().horizontalAdvance(" (00)")
        for widget in (self.search, self.found, self.contents):
            widget.setFixedWidth(
                min(width + 16, LIST_CHARACTERS * self.fontMetrics().averageCharWidth())
            )
        self.contents.currentRowChanged.connect(self._show)
        self.page.anchorClicked.connect(self._follow)
        self.page.setSearchPaths([str(bundled("docs"))])
        self.page.document().setDocumentMargin(18)
        self.setLayout(
            row(column(self.search, self.found, self.contents, margin=6), self.page, spacing=0)
        )
        self.resize(QSize(980, 680).boundedTo(self.screen().availableSize() * 0.92))
        self.found.hide()
        self.contents.setCurrentRow(0)

    def _show(self, number: int) -> None:
        self.page.setMarkdown(_text(self._pages[number]))
        _tidy(self.page.document(), self.devicePixelRatioF())
        self._mark_places()

    @property
    def _wanted(self) -> str:
        return " ".join(self.search.text().split())

    def _search(self) -> None:
        """Lists only the pages that hold the text, with how often they do."""
        self._plain = self._plain or [_plain_text(page).lower() for page in self._pages]
        wanted = self._wanted.lower()
        counts = [text.count(wanted) if wanted else 0 for text in self._plain]
        for number, (title, count) in enumerate(zip(self._titles, counts, strict=True)):
            self.contents.item(number).setText(f"{title} ({count})" if count else title)
            self.contents.setRowHidden(number, bool(wanted) and not count)
        say(self.found, "No page holds that." if wanted and not any(counts) else "")
        if any(counts) and not counts[self.contents.currentRow()]:
            self.contents.setCurrentRow(counts.index(max(counts)))
        else:
            self._mark_places()

    def _mark_places(self) -> None:
        marks, cursor = [], QTextCursor(self.page.document())
        while not (cursor := self.page.document().find(self._wanted, cursor)).isNull():
            mark = QTextEdit.ExtraSelection()
            mark.cursor = cursor
            mark.format.setBackground(QColor(theme.colours.tint))
            marks.append(mark)
        self.page.setExtraSelections(marks)
        self.page.moveCursor(QTextCursor.MoveOperation.Start)
        self.page.find(self._wanted)

    def _find_next(self) -> None:
        """On this page, or else on the next that is listed."""
        if not self._wanted or self.page.find(self._wanted):
            return
        now, count = self.contents.currentRow(), len(self._pages)
        later = ((now + step) % count for step in range(1, count))
        self.contents.setCurrentRow(
            next((n for n in later if not self.contents.isRowHidden(n)), now)
        )
        self._mark_places()

    def _follow(self, link: QUrl) -> None:
        names = [page.name for page in self._pages]
        if not link.isRelative():
            QDesktopServices.openUrl(link)
            return
        if link.fileName() in names:
            self.contents.setCurrentRow(names.index(link.fileName()))
        self.page.scrollToAnchor(link.fragment())


def show_about(window: QWidget) -> None:
    box = QMessageBox(window)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle("About mlpgui")
    box.setIconPixmap(icon("app").pixmap(64, 64))
    box.setText(f"mlpgui {VERSION}")
    box.setInformativeText(
        "A desktop designer for multilayer perceptrons.\n\n"
        "Built on Qt for Python, pyqtgraph, NumPy, llvmlite and PyTorch. The iris sample is by "
        "R. A. Fisher and the CPU sample by P. Ein-Dor and J. Feldmesser, both from the UCI "
        "Machine Learning Repository. So is the digits sample, by E. Alpaydin and C. Kaynak, "
        "of which a part is included under CC BY 4.0."
    )
    box.open()


def _text(page: Path) -> str:
    return page.read_text(encoding="utf-8")


def _plain_text(page: Path) -> str:
    document = QTextDocument()
    document.setMarkdown(_text(page))
    return document.toPlainText()


def _tidy(document: QTextDocument, pixel_ratio: float) -> None:
    """Qt shows pictures at full size or scales them roughly, and sets headings too tight."""
    block = document.begin()
    while block.isValid():
        cursor, spacing = QTextCursor(block), block.blockFormat()
        if spacing.headingLevel() > 1:
            spacing.setTopMargin(16)
            cursor.setBlockFormat(spacing)
            anchor = QTextCharFormat()
            anchor.setAnchor(True)
            # As GitHub names it.
            anchor.setAnchorNames([re.sub(r"[^\w -]", "", block.text()).replace(" ", "-").lower()])
            cursor.movePosition(QTextCursor.MoveOperation.Right, QTextCursor.MoveMode.KeepAnchor)
            cursor.mergeCharFormat(anchor)
            cursor.clearSelection()
        for run in block.textFormats():
            if run.format.isImageFormat():
                picture: QTextImageFormat = run.format.toImageFormat()
                picture.setWidth(PICTURE_WIDTH)
                image = QImage(str(bundled("docs") / picture.name())).scaledToWidth(
                    round(PICTURE_WIDTH * pixel_ratio), Qt.TransformationMode.SmoothTransformation
                )
                document.addResource(
                    QTextDocument.ResourceType.ImageResource, QUrl(picture.name()), image
                )
                cursor.setPosition(block.position() + run.start)
                cursor.movePosition(
                    QTextCursor.MoveOperation.Right, QTextCursor.MoveMode.KeepAnchor
                )
                cursor.setCharFormat(picture)
        block = block.next()

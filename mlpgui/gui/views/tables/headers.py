"""A row table's headers. Qt's own would look at every cell of a selected row or column."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from PySide6.QtCore import QEvent, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QHelpEvent, QImage, QPainter
from PySide6.QtWidgets import QHeaderView, QTableView, QToolTip

from mlpgui.data.table import Integers
from mlpgui.gui.kit.text import tip
from mlpgui.gui.kit.theme import blend, theme
from mlpgui.gui.views.diagram.shades import draw_picture

PAD, BARS_HEIGHT, THUMBNAIL, LONGEST_TEXT = 8, 26, 30, 300
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_ELIDE = Qt.TextElideMode.ElideRight


def draw_text(
    painter: QPainter, box: QRect, text: str, ink: str, side: Qt.AlignmentFlag = LEFT
) -> None:
    """On one line, cut short to fit."""
    line = " ".join(text[:LONGEST_TEXT].split())
    painter.setPen(QColor(ink))
    painter.drawText(box, side, painter.fontMetrics().elidedText(line, _ELIDE, box.width()))


def group_colour(group: int, groups: int) -> QColor:
    """Group 0 is the rows of no class, and the classes follow."""
    colours = theme.colours
    if group:
        return colours.of_class(group - 1)
    return blend(colours.line, colours.muted, 0.4) if groups > 1 else QColor(colours.positive)


class Heading(NamedTuple):
    """`ink` names the caption's colour. `counts` is a histogram, as `Summary` has it."""

    title: str
    caption: str
    ink: str = "muted"
    explanation: str = ""
    counts: Integers | None = None
    extent: str = ""
    gaps: str = ""


class ColumnHeader(QHeaderView):
    """A `tall` one also has each column's histogram, range and gaps, or if `brief` its range."""

    def __init__(self, heading: Callable[[int], Heading], *, tall: bool = False) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.heading, self._tall = heading, tall
        self.lit: Collection[int] = ()
        self._brief = False
        self.setSectionsClickable(True)
        self.setMinimumSectionSize(40)

    def set_brief(self, brief: bool) -> None:
        if brief != self._brief:
            self._brief = brief
            self.geometriesChanged.emit()

    def sizeHint(self) -> QSize:
        line = self.fontMetrics().height()
        summary = line if self._brief else 2 * line + BARS_HEIGHT + 6
        return QSize(0, 2 * line + 12 + (summary if self._tall else 0))

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            if (at := self.logicalIndexAt(event.pos())) >= 0:
                said = self.heading(at)
                lines = said.title[:LONGEST_TEXT], said.caption, said.explanation
                QToolTip.showText(event.globalPos(), tip("\n".join(filter(None, lines))), self)
            return True
        return super().viewportEvent(event)

    def paintSection(self, painter: QPainter, rect: QRect, logicalIndex: int) -> None:
        heading, colours = self.heading(logicalIndex), theme.colours
        line, is_lit = self.fontMetrics().height(), logicalIndex in self.lit
        painter.fillRect(rect, QColor(colours.line))
        painter.fillRect(
            rect.adjusted(0, 0, -1, -1), QColor(colours.tint if is_lit else colours.window)
        )
        box = QRect(rect.x() + PAD, rect.y() + 5, rect.width() - 2 * PAD, line)
        font = self.font()
        font.setBold(True)
        painter.setFont(font)
        draw_text(painter, box, heading.title, colours.text)
        painter.setFont(self.font())
        box.translate(0, line)
        draw_text(painter, box, heading.caption, getattr(colours, heading.ink))
        if self._tall and self._brief:
            draw_text(painter, box.translated(0, line), heading.extent, colours.muted)
        elif self._tall:
            if heading.counts is not None and heading.counts.any():
                bars = QRectF(box.x(), box.bottom() + 5, box.width(), BARS_HEIGHT)
                _draw_bars(painter, bars, heading.counts)
            box.translate(0, line + BARS_HEIGHT + 7)
            draw_text(painter, box, heading.extent, colours.muted)
            draw_text(painter, box.translated(0, line), heading.gaps, colours.muted)


def _draw_bars(painter: QPainter, box: QRectF, counts: Integers) -> None:
    pitch, groups = box.width() / len(counts), counts.shape[1]
    heights = counts * (box.height() / counts.sum(axis=1).max())
    for at, parts in enumerate(heights.tolist()):
        bottom, total = box.bottom(), sum(parts)
        for group, height in enumerate(parts):
            if height:
                height /= min(1.0, total)
                bottom -= height
                bar = QRectF(box.x() + at * pitch, bottom, max(1.0, pitch - 1), height)
                painter.fillRect(bar, group_colour(group, groups))


class RowHeader(QHeaderView):
    def __init__(self, table: QTableView, largest: Callable[[], int]) -> None:
        super().__init__(Qt.Orientation.Vertical, table)
        self._largest = largest
        self.setSectionsClickable(True)
        self.setMinimumSectionSize(10)
        self.show_thumbnails(None)

    def show_thumbnails(self, thumbnail: Callable[[int], QImage] | None) -> None:
        """`thumbnail` gives the picture of the row at a position."""
        self._thumbnail = thumbnail
        self.setDefaultSectionSize(
            max(self.fontMetrics().height() + 8, THUMBNAIL if thumbnail else 0)
        )
        self.geometriesChanged.emit()
        self.viewport().update()

    def sizeHint(self) -> QSize:
        last = f"{self._largest():,}"
        width = self.fontMetrics().horizontalAdvance("0" * max(3, len(last))) + 2 * PAD
        return QSize(width + (self.defaultSectionSize() if self._thumbnail else 0), 0)

    def paintSection(self, painter: QPainter, rect: QRect, logicalIndex: int) -> None:
        colours = theme.colours
        is_current = self.selectionModel().currentIndex().row() == logicalIndex
        painter.fillRect(rect, QColor(colours.tint if is_current else colours.window))
        box = rect.adjusted(0, 0, -PAD, 0)
        if self._thumbnail:
            box.adjust(0, 0, -rect.height(), 0)
            square = QRect(rect.right() - rect.height(), rect.top(), rect.height(), rect.height())
            draw_picture(painter, square.adjusted(2, 2, -2, -2), self._thumbnail(logicalIndex))
        draw_text(painter, box, self._number(logicalIndex), colours.muted, RIGHT)

    def _number(self, position: int) -> str:
        return str(self.model().headerData(position, Qt.Orientation.Vertical) or "")

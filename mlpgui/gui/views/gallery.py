"""A gallery of small pictures with captions."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from mlpgui.gui.kit.clipboard import Figures
from mlpgui.gui.kit.pictures import Picture
from mlpgui.gui.kit.theme import theme
from mlpgui.gui.views.diagram.shades import draw_picture
from mlpgui.gui.views.diagram.units import small_font

GAP, LARGEST = 8, 96
SMALLEST_LINES = 2.4
"""A tile's least side, which leaves room for a short caption."""


class Tile(NamedTuple):
    image: QImage
    caption: str


class Gallery(QWidget):
    """Tiles as large as fit in the room that it is given, and beyond that as many lines as it takes."""

    picked = Signal(int)

    def __init__(self, name: str, numbers: Callable[[], Figures] | None = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.tiles: Sequence[Tile] = ()
        self.chosen: int | None = None
        self._smallest = round(SMALLEST_LINES * self.fontMetrics().height())
        self.picture = Picture(
            self, name, lambda painter: self._paint(painter, self.rect()), numbers
        )

    def show_tiles(self, tiles: Sequence[Tile], chosen: int | None = None) -> None:
        if len(tiles) != len(self.tiles):
            self.updateGeometry()
        self.tiles, self.chosen = tiles, chosen
        self.update()

    def heightForWidth(self, width: int) -> int:
        return self._height(self._smallest, width)

    def boxes(self) -> list[QRect]:
        """Of the pictures, without their captions."""
        fitting = (
            s
            for s in range(LARGEST, self._smallest, -4)
            if self._height(s, self.width()) <= self.height()
        )
        side = next(fitting, self._smallest)
        across, pitch = self._across(side, self.width()), self._pitch(side)
        return [
            QRect(GAP + at % across * (side + GAP), GAP // 2 + at // across * pitch, side, side)
            for at in range(len(self.tiles))
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint(painter, event.rect())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for at, box in enumerate(self.boxes()):
            if event.button() == Qt.MouseButton.LeftButton and box.contains(
                event.position().toPoint()
            ):
                self.picked.emit(at)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.picture.show_menu(event.globalPos())

    def _across(self, side: int, width: int) -> int:
        return max(1, (width - GAP) // (side + GAP))

    def _pitch(self, side: int) -> int:
        return side + self.fontMetrics().height() + 3

    def _height(self, side: int, width: int) -> int:
        return GAP // 2 + -(-len(self.tiles) // self._across(side, width)) * self._pitch(side)

    def _paint(self, painter: QPainter, area: QRect) -> None:
        colours, line = theme.colours, self.fontMetrics().height()
        painter.setFont(small_font(self.font()))
        for at, (tile, box) in enumerate(zip(self.tiles, self.boxes(), strict=True)):
            if not area.intersects(box.adjusted(-GAP, -2, GAP, line)):
                continue
            frame = draw_picture(painter, box, tile.image)
            if at == self.chosen:
                painter.setPen(QPen(QColor(colours.text), 2.5))
                painter.drawRect(frame)
            painter.setPen(QColor(colours.text))
            words = QRect(box.left() - GAP // 2, box.bottom() + 1, box.width() + GAP, line)
            caption = painter.fontMetrics().elidedText(
                tile.caption, Qt.TextElideMode.ElideMiddle, words.width()
            )
            painter.drawText(words, Qt.AlignmentFlag.AlignCenter, caption)

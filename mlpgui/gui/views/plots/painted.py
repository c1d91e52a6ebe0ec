"""The base of plots that paint themselves, without pyqtgraph."""

from PySide6.QtGui import QContextMenuEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from mlpgui.gui.kit.clipboard import Figures
from mlpgui.gui.kit.pictures import Picture
from mlpgui.gui.kit.theme import theme


class PaintedPlot(QWidget):
    """What `draw` paints is also the plot's picture, and `numbers` are for a spreadsheet."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.picture = Picture(self, name, self.draw, self.numbers)
        theme.changed.connect(self.update)

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def numbers(self) -> Figures:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.draw(painter)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.picture.show_menu(event.globalPos())

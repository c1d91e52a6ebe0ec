"""Paints inputs that are pixels as one picture, and the first layer's weights as tiles."""

from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from mlpgui.data.table import Floats, Integers
from mlpgui.evaluation.explain.pixels import PixelRow, as_picture
from mlpgui.gui.kit.theme import blend, theme
from mlpgui.gui.views.diagram.layout import Layout
from mlpgui.gui.views.diagram.shades import draw_picture, ink_image, tile_image
from mlpgui.gui.views.diagram.units import small_font
from mlpgui.network.model import Model

SIDE = 80


def pixel_weights(model: Model, units: Integers, wanted: Integers) -> Floats:
    """For the `wanted` units of the first layer. `units` has each pixel's input unit."""
    return as_picture(units, model.network.matrix(model.weights, model.network.links[0])[wanted])


def weight_tiles(model: Model, units: Integers, wanted: Integers) -> dict[int, QImage]:
    pictures = pixel_weights(model, units, wanted)
    return dict(zip(wanted.tolist(), map(tile_image, pictures), strict=True))


def paint_picture(
    painter: QPainter, layout: Layout, row: PixelRow, importance: Floats | None
) -> None:
    """The row, which feeds every unit of the first layer, and under it the pixels that matter."""
    colours, line = theme.colours, painter.fontMetrics().height()
    side = int(min(SIDE, layout.frame.height() / 2 - 1.5 * line))
    box = QRect(0, 0, side, side)
    box.moveCenter(QPointF(layout.xs[0] - side / 4, layout.slot_y(0, 0)).toPoint())
    pictures = {row.title: ink_image(row.picture)}
    if importance is not None:
        pictures["what matters"] = ink_image(as_picture(row.units, importance), colours.classes[2])
        box.translate(0, -(side + line) // 2 - 4)
    painter.save()
    painter.setFont(small_font(painter.font()))
    painter.setPen(QPen(blend(colours.line, colours.muted, 0.3), 0))
    start = QPointF(box.right(), box.center().y())
    painter.drawLines(
        [QLineF(start, QPointF(layout.xs[1], y)) for y in layout.ys(1, layout.units[1]).tolist()]
    )
    painter.setPen(QColor(colours.text))
    for title, image in pictures.items():
        draw_picture(painter, box, image)
        words = QRectF(box.center().x() - SIDE, box.bottom() + 2, 2 * SIDE, line)
        painter.drawText(words, Qt.AlignmentFlag.AlignCenter, title)
        box.translate(0, side + line + 8)
    painter.restore()

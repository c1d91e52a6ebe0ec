"""Paints units: filled by their biases, by an overlay's values, or with pictures."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPen

from mlpgui.data.table import Flags, Floats
from mlpgui.gui.kit.text import number
from mlpgui.gui.kit.theme import blend, theme
from mlpgui.gui.views.diagram.layout import SMALLEST_CIRCLE, Layout
from mlpgui.gui.views.diagram.scene import Marks, Overlay, UnitMaps
from mlpgui.gui.views.diagram.shades import heat_image, levels, shade
from mlpgui.network.edits import Unit

SMALLEST_PICTURE = 7
"""The least radius of a unit that is drawn as its map."""
FILL_STRENGTH = 0.6
"""Fills stay pale enough for the number inside to be read."""


def small_font(font: QFont) -> QFont:
    small = QFont(font)
    small.setPointSizeF(max(6.5, font.pointSizeF() * 0.85))
    return small


def short_number(value: float) -> str:
    """About five characters."""
    if abs(value) >= 1e4 or not np.isfinite(value):
        return (
            number(value, 1)
            if abs(value) >= 1e9
            else f"{value:.0e}".replace("e+0", "e").replace("-", "−")
        )
    return number(round(value, 2 if abs(value) < 10 else 1 if abs(value) < 100 else 0))


def _tiny_number(value: float) -> str:
    return f"{value:.0e}".replace("e-0", "e-").replace("-", "−")


def paint_units(
    painter: QPainter,
    layout: Layout,
    area: QRectF,
    weights: Floats,
    scale: float,
    overlay: Overlay,
    maps: UnitMaps,
    cut_off: list[Flags],
) -> None:
    painter.save()
    painter.setFont(small_font(painter.font()))
    for layer in range(len(layout.xs)):
        values, size = overlay.values.get(layer), scale
        if values is not None:
            size = max(1.0, float(np.nan_to_num(np.abs(values)).max()))
        elif layer and not overlay.caption:
            values = layout.network.biases(weights, layer)
        shown = layout.visible(layer, area)
        if layout.radii[layer] < SMALLEST_CIRCLE:
            _paint_strip(painter, layout, layer, shown, values, size)
            continue
        pictures = maps.get(layer) if layer not in overlay.values else None
        units, radius = layout.visible_units(layer, area), layout.radii[layer]
        own = np.zeros(len(units)) if values is None else values[layout.units[layer][shown]]
        for unit, value, level in zip(units, own.tolist(), levels(own, size).tolist(), strict=True):
            at, centre = unit.number, layout.centre(unit)
            dimmed = overlay.focus is not None and unit not in overlay.focus
            if pictures and at in pictures and radius >= SMALLEST_PICTURE:
                _paint_picture(painter, centre, radius, pictures[at])
            else:
                written = None if values is None else value
                _paint_circle(painter, centre, radius, written, level, dimmed, overlay)
            if cut_off[layer][at]:
                dashes = QPen(QColor(theme.colours.error), 1.6, Qt.PenStyle.DashLine)
                _ring(painter, layout, unit, dashes, 3)
    painter.restore()


def paint_marked_units(painter: QPainter, layout: Layout, marks: Marks) -> None:
    for unit in filter(layout.shows, marks.units):
        chosen = unit in marks.selected
        colour = QColor(theme.colours.text if chosen else theme.colours.muted)
        _ring(painter, layout, unit, QPen(colour, 2.5 if chosen else 1.5), 1.5)


def _ring(painter: QPainter, layout: Layout, unit: Unit, pen: QPen, outside: float) -> None:
    radius = max(3.0, layout.radii[unit.layer]) + outside
    painter.setPen(pen)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawEllipse(layout.centre(unit), radius, radius)


def _paint_circle(
    painter: QPainter,
    centre: QPointF,
    radius: float,
    value: float | None,
    level: int,
    dimmed: bool,
    overlay: Overlay,
) -> None:
    colours = theme.colours
    has_text = value is not None and radius > painter.fontMetrics().height()
    fill = QColor(colours.window)
    if value is not None:
        strength = FILL_STRENGTH if has_text else 1
        fill = shade(round(level * strength * (0.4 if dimmed else 1)))
    if overlay.focus is not None and not dimmed:
        painter.setPen(QPen(QColor(colours.accent), 2.5))
    else:
        painter.setPen(QPen(blend(colours.line, colours.muted, 0 if dimmed else 0.8), 1.0))
    painter.setBrush(fill)
    painter.drawEllipse(centre, radius, radius)
    if has_text and value is not None:
        painter.setPen(QColor(colours.muted if dimmed else colours.text))
        write = _tiny_number if overlay.tiny_values and 0 < abs(value) < 0.01 else short_number
        text = write(value)
        shrink = min(1.0, (2 * radius - 2) / painter.fontMetrics().horizontalAdvance(text))
        painter.save()
        painter.translate(centre)
        painter.scale(shrink, shrink)
        painter.drawText(QRectF(-30, -10, 60, 20), Qt.AlignmentFlag.AlignCenter, text)
        painter.restore()


def _paint_picture(painter: QPainter, centre: QPointF, radius: float, picture: QImage) -> None:
    half = QPointF(radius, radius)
    box = QRectF(centre - half, centre + half)
    painter.setRenderHint(
        QPainter.RenderHint.SmoothPixmapTransform, picture.width() > box.width() / 3
    )
    painter.drawImage(box, picture)
    painter.setPen(QPen(QColor(theme.colours.muted), 1.0))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(box)


def _paint_strip(
    painter: QPainter, layout: Layout, layer: int, shown: range, values: Floats | None, scale: float
) -> None:
    """Units too close together for circles."""
    if not shown:
        return
    values = None if values is None else values[layout.units[layer]]
    pitch = layout.pitches[layer]
    box = QRectF(
        layout.xs[layer] - 4, layout.tops[layer] + shown.start * pitch, 8, len(shown) * pitch
    )
    if values is None:
        painter.fillRect(box, QColor(theme.colours.line))
    else:
        step = max(1, int(1 / pitch))
        painter.drawImage(box, heat_image(values[shown.start : shown.stop : step, None], scale))
    painter.setPen(QPen(QColor(theme.colours.muted), 0))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(box)

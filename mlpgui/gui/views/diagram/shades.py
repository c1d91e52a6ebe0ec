"""The colour scale of signed numbers: orange below zero and blue above, and pictures of pixels."""

from functools import cache

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRect, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from mlpgui.data.table import Floats, Integers
from mlpgui.gui.kit.theme import Colours, blend, theme

STEPS = 32
"""Shades on each side of zero."""


def levels(values: Floats, scale: float) -> Integers:
    """From −STEPS at −scale to STEPS at +scale."""
    steps = np.rint(np.minimum(np.maximum(values, -scale), scale) / scale * STEPS)
    return np.where(np.isnan(steps), 0, steps).astype(np.int16)


def shade(level: int, floor: float = 0.0) -> QColor:
    """`floor` keeps a thin line visible at zero."""
    return _shades(theme.colours, floor)[level + STEPS]


def heat_image(values: Floats, scale: float) -> QImage:
    pixels = _pixels(theme.colours)[levels(values, scale) + STEPS]
    return image_of(pixels)


def image_of(pixels: Integers) -> QImage:
    """From a matrix of 0xAARRGGBB."""
    pixels = np.ascontiguousarray(pixels, np.uint32)
    height, width = pixels.shape
    return QImage(pixels.data, width, height, 4 * width, QImage.Format.Format_RGB32).copy()


@cache
def _shades(colours: Colours, floor: float) -> list[QColor]:
    neutral = blend(colours.paper, colours.muted, floor)
    return [
        blend(neutral, colours.positive if level > 0 else colours.negative, abs(level) / STEPS)
        for level in range(-STEPS, STEPS + 1)
    ]


@cache
def _pixels(colours: Colours) -> Integers:
    return np.array([colour.rgb() for colour in _shades(colours, 0.0)], np.uint32)


def ink_image(shares: Floats, ink: str | None = None) -> QImage:
    """From 0 for the paper to 1 for the ink."""
    ramp = _ramp(theme.colours.paper, ink or theme.colours.text)
    return image_of(ramp[np.maximum(0, levels(shares, 1.0))])


def tile_image(weights: Floats) -> QImage:
    """A unit's weights on a picture's pixels, each tile on a scale of its own."""
    return heat_image(weights, 0.8 * float(np.abs(weights).max()) or 1.0)


def draw_picture(painter: QPainter, box: QRect, image: QImage) -> QRect:
    """With square, sharp pixels and a frame, in the middle of the box. Returns the frame."""
    frame = QRect(QPoint(), image.size().scaled(box.size(), Qt.AspectRatioMode.KeepAspectRatio))
    frame.moveCenter(box.center())
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, image.width() > frame.width())
    painter.drawImage(frame, image)
    painter.setPen(blend(theme.colours.line, theme.colours.muted, 0.4))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(frame)
    painter.restore()
    return frame


def draw_dot(painter: QPainter, centre: QPointF, code: int) -> None:
    """In a class's colour."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colours.of_class(code))
    painter.drawEllipse(centre, 4, 4)
    painter.restore()


@cache
def _ramp(paper: str, ink: str) -> Integers:
    return np.array([blend(paper, ink, step / STEPS).rgb() for step in range(STEPS + 1)], np.uint32)

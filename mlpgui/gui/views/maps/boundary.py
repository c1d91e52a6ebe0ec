"""Decision regions, a fitted surface or a fitted curve, under the data's points."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QToolTip

from mlpgui.data.encoding.encoder import Input
from mlpgui.data.table import Flags, Floats
from mlpgui.evaluation.explain.slices import extent
from mlpgui.gui.kit.clipboard import Figures
from mlpgui.gui.kit.text import shortened, tip
from mlpgui.gui.kit.theme import theme
from mlpgui.gui.views.diagram.shades import image_of, levels, shade
from mlpgui.gui.views.plots.plot import Plot, pen
from mlpgui.gui.views.plots.surface_key import SurfaceKey

MOST_TICKS, LONGEST_TICK = 12, 12
MOST_NAMED = 10
"""A legend of more classes would hide the plot, so only a picture has one."""
REGION_STRENGTH = 0.42


class Points(NamedTuple):
    """`targets` are class positions, or numbers. `tested` flags those that the network never saw."""

    x: Floats
    y: Floats
    targets: Floats
    tested: Flags | None = None


class _Backdrop(pg.GraphicsObject):  # type: ignore[misc]
    """The regions, smoothly enlarged, and the points, which are painted once and kept."""

    def __init__(self, plot: "BoundaryPlot") -> None:
        super().__init__()
        self._plot = plot
        self.area = QRectF(0, 0, 1, 1)
        self.image: QImage | None = None
        self.dots: QPixmap | None = None

    def boundingRect(self) -> QRectF:
        return self.area

    def paint(self, painter: QPainter, *_others: Any) -> None:
        # From here on in the scene's units, which are the widget's pixels.
        box = self.sceneTransform().mapRect(self.area)
        painter.setTransform(self.sceneTransform().inverted()[0], True)
        if self.image is not None:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(box, self.image)
        if self._plot.making_picture:
            self._plot.paint_points(painter, box)
            return
        ratio = self._plot.devicePixelRatioF()
        if self.dots is None or self.dots.size() != (box.size() * ratio).toSize():
            self.dots = QPixmap((box.size() * ratio).toSize())
            if self.dots.isNull():
                return
            self.dots.setDevicePixelRatio(ratio)
            self.dots.fill(Qt.GlobalColor.transparent)
            with QPainter(self.dots) as own:
                self._plot.paint_points(own, QRectF(QPointF(), box.size()))
        painter.drawPixmap(box.topLeft().toPoint(), self.dots)


class BoundaryPlot(Plot):
    clicked = Signal(QPointF)

    def __init__(self, name: str = "Boundary") -> None:
        super().__init__(name)
        self._backdrop = _Backdrop(self)
        self.addItem(self._backdrop)
        self._point_names: Sequence[str] = ()
        self.points = Points(np.empty(0), np.empty(0), np.empty(0))
        self._classes: tuple[str, ...] = ()
        self._span = 0.0, 1.0
        self._surface, self._target = False, ""
        self.key: SurfaceKey | None = None
        self._answers: Floats | None = None
        self.setMouseTracking(True)

    def show_data(
        self, x: Input, y: Input | None, target: str, classes: tuple[str, ...], points: Points
    ) -> None:
        """Without `y`, the vertical axis is the target for numbers, and has no meaning for classes."""
        self._target = shortened(target, 14)
        self.points, self._classes, self._surface = points, classes, y is not None
        known = points.targets if len(points.targets) else np.array([0, 1])
        low, high = float(known.min()), float(known.max())
        self._span = low / 2 + high / 2, high / 2 - low / 2 or 1.0
        vertical = y or Input("" if classes else target, "numeric", (), low=low, high=high)
        (left, right), (bottom, top) = extent(x), extent(vertical)
        self._backdrop.prepareGeometryChange()
        self._backdrop.area = QRectF(left, bottom, right - left, top - bottom)
        self.setRange(xRange=(left, right), yRange=(bottom, top), padding=0)
        self.set_titles(x.name, vertical.name)
        for side, source in (("bottom", x), ("left", vertical)):
            self.getAxis(side).follow(source)
            self.getAxis(side).setTicks(_ticks(source) if source.name else [[]])
        self.restyle()

    def move_points(self, points: Points, names: Sequence[str] = ()) -> None:
        self.points, self._point_names, self._backdrop.dots = points, names, None

    def show_answers(self, answers: Floats | None, lines: Sequence[Floats] = ()) -> None:
        """Rows × columns × classes, or × 1 for a number, with the lowest row first.

        `lines` are boundaries, as shares of the plot's sides.
        """
        area, colours = self._backdrop.area, theme.colours
        self.key, self._answers = None, answers
        self.lines = [
            (area.left() + xs * area.width(), area.top() + ys * area.height(), pen(colours.text, 2))
            for xs, ys in map(np.transpose, lines)
        ]
        if answers is None:
            self._backdrop.image = None
        elif self._classes:
            self._backdrop.image = _regions(answers[::-1])
        elif self._surface:
            self.key = SurfaceKey(answers[:, :, 0], *self._span)
            self._backdrop.image = self.key.image
        else:
            self._backdrop.image, cells = None, answers.shape[1]
            x = area.left() + (np.arange(cells) + 0.5) / cells * area.width()
            self.lines = [(x, answers[0, :, 0], pen(colours.negative, 2.5))]
        self.viewport().update()

    def restyle(self) -> None:
        self._backdrop.dots = None
        shaded = self._surface and not self._classes
        self.set_room_at_right(self.fontMetrics().horizontalAdvance("0" * 8) if shaded else 0)
        if shaded:
            self.set_legend([(f"predicted {self._target}", pen(theme.colours.muted))])
        else:
            few = len(self._classes) <= MOST_NAMED
            self.set_class_legend(enumerate(self._classes) if few else ())

    def words_at(self, position: QPointF) -> str:
        """The class of the dot under the pointer, and the network's answer there."""
        point, area, lines = self.data_point(position), self._backdrop.area, []
        if not self._classes or not area.contains(point):
            return ""
        if (at := self.nearest(np.column_stack(self.points[:2]), position)) is not None:
            lines.append(f"This row is {self._classes[int(self.points.targets[at])]}")
        if self._answers is not None:
            rows, columns, _ = self._answers.shape
            up = min(rows - 1, int((point.y() - area.top()) / area.height() * rows))
            across = min(columns - 1, int((point.x() - area.left()) / area.width() * columns))
            lines.append(f"The answer here is {self._classes[self._answers[up, across].argmax()]}")
        return "\n".join(lines)

    def numbers(self) -> Figures:
        """The network's answers across the plot."""
        if (answers := self._answers) is None:
            yield from super().numbers()
            return
        area, sides = self._backdrop.area, 2 if self._surface else 1
        yield *self._titles[:sides], *(self._classes or ["prediction"])
        for up, across in np.ndindex(len(answers) if self._surface else 1, answers.shape[1]):
            x = area.left() + (across + 0.5) / answers.shape[1] * area.width()
            y = area.top() + (up + 0.5) / len(answers) * area.height()
            yield *(x, y)[:sides], *answers[up, across].tolist()

    def drawForeground(self, painter: QPainter, area: Any) -> None:
        super().drawForeground(painter, area)
        frame, metrics = self.getViewBox().sceneBoundingRect(), self.fontMetrics()
        painter.save()
        painter.setFont(self.font())
        if self.key:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.key.draw(painter, frame)
        painter.setPen(QColor(theme.colours.text))
        taken: list[QRectF] = []
        places = self.scene_points(self.points.x, self.points.y) if self._point_names else []
        for name, place in zip(self._point_names, places, strict=False):
            # Towards the middle, and under the names of any points in the same place.
            inwards = frame.center() - place
            box = QRectF(0, 0, metrics.horizontalAdvance(name), metrics.height())
            box.moveCenter(place + QPointF(np.copysign(box.width() / 2 + 11, inwards.x()), 0))
            while any(map(box.intersects, taken)):
                box.translate(0, np.copysign(2, inwards.y()))
            taken.append(box)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, name)
        painter.restore()

    def _draw_picture(self, painter: QPainter) -> None:
        if len(self._classes) > MOST_NAMED:
            # There may not be room for all, so the classes that have a region come first.
            leaders = set() if self._answers is None else set(self._answers.argmax(axis=2).flat)
            named = sorted(enumerate(self._classes), key=lambda each: each[0] not in leaders)
            self.set_class_legend(named)
        super()._draw_picture(painter)
        self.restyle()

    def paint_points(self, painter: QPainter, box: QRectF) -> None:
        colours, area, points = theme.colours, self._backdrop.area, self.points
        xs = box.left() + (points.x - area.left()) / area.width() * box.width()
        ys = box.bottom() - (points.y - area.top()) / area.height() * box.height()
        if self._classes:
            inks = list(map(colours.of_class, range(len(self._classes))))
            fills = [inks[label] for label in points.targets.astype(int).tolist()]
        elif self._surface:
            fills = [
                shade(level)
                for level in levels(points.targets - self._span[0], self._span[1]).tolist()
            ]
        else:
            fills = [QColor(colours.positive)] * len(xs)
        radius = 7.0 if len(xs) <= 20 else 3.6 if len(xs) <= 600 else 2.4
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        edge = colours.muted if self._surface and not self._classes else colours.paper
        painter.setPen(QPen(QColor(edge), 0.8))
        for x, y, fill in zip(xs.tolist(), ys.tolist(), fills, strict=True):
            painter.setBrush(fill)
            painter.drawEllipse(QPointF(x, y), radius, radius)
        if points.tested is not None:
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(QPen(QColor(colours.text), 1.2))
            for x, y in zip(xs[points.tested].tolist(), ys[points.tested].tolist(), strict=True):
                painter.drawEllipse(QPointF(x, y), radius + 2, radius + 2)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = self.data_point(event.position())
        if event.button() == Qt.MouseButton.LeftButton and self._backdrop.area.contains(point):
            self.clicked.emit(point)

    mouseDoubleClickEvent = mousePressEvent

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        words = self.words_at(event.position())
        QToolTip.showText(event.globalPosition().toPoint(), tip(words) if words else "", self)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.accept()


def _regions(probabilities: Floats) -> QImage:
    """The leading class's colour, fading to the paper's where the runner-up draws level."""
    colours, count = theme.colours, probabilities.shape[2]
    probabilities = np.nan_to_num(probabilities)
    leader = probabilities.argmax(axis=2)
    if count == 2:
        lead = np.abs(probabilities[:, :, 0] - probabilities[:, :, 1])
    else:
        lead = np.diff(np.sort(probabilities, axis=2)[:, :, -2:])[:, :, 0]
    strength = (np.sqrt(np.abs(lead)) * 32).astype(np.int32)
    inks = np.array([colours.of_class(at).getRgb()[:3] for at in range(count)])  # type: ignore[index]
    paper = np.array(QColor(colours.paper).getRgb()[:3])  # type: ignore[index]
    table = (paper + (inks[:, None] - paper) * np.linspace(0, REGION_STRENGTH, 33)[:, None]).astype(
        np.uint32
    )
    packed = 0xFF000000 | table[..., 0] << 16 | table[..., 1] << 8 | table[..., 2]
    return image_of(packed[leader, np.minimum(strength, 32)])


def _ticks(source: Input) -> list[list[tuple[float, str]]] | None:
    if source.kind == "nominal":
        every = 1 + len(source.labels) // MOST_TICKS
        ticks = [
            (float(at), shortened(name, LONGEST_TICK)) for at, name in enumerate(source.labels)
        ]
        return [ticks[::every]]
    return None

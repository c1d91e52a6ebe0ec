"""The diagram as a widget that zooms, pans, fits and tells the value under the pointer."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFontMetrics,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QWheelEvent,
)
from PySide6.QtWidgets import QMenu, QToolTip, QWidget

from mlpgui.data.table import Flags, Floats, Integers
from mlpgui.gui.kit.clipboard import Figures
from mlpgui.gui.kit.menus import pop_up
from mlpgui.gui.kit.pictures import Picture
from mlpgui.gui.kit.text import number, tip
from mlpgui.gui.kit.theme import theme
from mlpgui.gui.views.diagram import captions, links, pixels, units
from mlpgui.gui.views.diagram.excerpt import Excerpt
from mlpgui.gui.views.diagram.layout import Camera, Layout
from mlpgui.gui.views.diagram.scene import Marks, Overlay, SampleRows, UnitMaps
from mlpgui.network.edits import Connection, Part, Unit, cut_off, exists, weight_position
from mlpgui.network.model import Model, hidden_name

RADIUS, MAP_RADIUS = 18.0, 25.0
ZOOM_STEP = 1.25
NAME_SAMPLE, LONGEST_NAME = 20, 32
USUAL_GAP, LEAST_GAP = 90, 46
"""Between layers. It shrinks only so that names in small print stay whole."""
LEGEND_CHARACTERS = 80
"""In a narrower view the legend takes two lines."""
LATER_MILLISECONDS = 14
CLICK_SLACK = 4
MOST_COPIED = 200_000
BIASES = "Units show their biases."


def _weight_matrices(model: Model) -> Figures:
    """A block for each layer, with a row for each unit. A missing connection is an empty cell."""
    network = model.network
    for layer in range(1, len(network.layers)):
        into = network.links_into(layer)
        blocks = (
            np.where(network.present(link), network.matrix(model.weights, link), np.nan)
            for link in into
        )
        matrix = np.column_stack([network.biases(model.weights, layer), *blocks])
        if layer > 1:
            yield []
        yield ["Unit", "bias", *(name for link in into for name in model.unit_names(link.source))]
        for name, weights in zip(model.unit_names(layer), matrix.tolist(), strict=True):
            yield [name, *weights]


class DiagramView(QWidget):
    detail_changed = Signal()
    """Whether it shows `all_units`, or only the leading ones of a wide layer."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Network diagram")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(200, 140)
        self.picture = Picture(self, "network", self._draw_picture)
        self.model: Model | None = None
        self.overlay, self.marks, self.camera = Overlay(), Marks(), Camera()
        self.maps: UnitMaps = {}
        self.all_units = False
        self.class_dots = False
        """Whether each output's name has its class's colour beside it, as the key to a map."""
        self._excerpt, self._rows = Excerpt(), SampleRows()
        self._cut_off: list[Flags] = []
        self._layout: tuple[object, Layout] | None = None
        self._backdrop: tuple[object, QPixmap] | None = None
        self._grip: tuple[QPointF, Camera] | None = None
        # Painting between the plots' frames halves the longest wait for a click.
        self._later = QTimer(self, singleShot=True, interval=LATER_MILLISECONDS)
        self._later.timeout.connect(self.update)
        theme.changed.connect(self.update)

    def show_model(
        self,
        model: Model | None,
        overlay: Overlay | None = None,
        maps: UnitMaps | None = None,
        rows: SampleRows | None = None,
    ) -> None:
        earlier, self.model, self._rows = self.model, model, rows or SampleRows()
        can_copy = model is not None and model.network.length <= MOST_COPIED
        self.picture.numbers = partial(_weight_matrices, model) if model and can_copy else None
        if model:
            self._excerpt.measure(model, self._rows.features, live=self._rows.live)
        self.overlay, self.maps = overlay or Overlay(), maps or {}
        if model and (earlier is None or earlier.network is not model.network):
            self._cut_off = cut_off(model.network)
            selected = frozenset(
                part for part in self.marks.selected if exists(model.network, part)
            )
            self.marks = Marks(selected)
            if (
                earlier is None
                or earlier.network.sizes[0] != model.network.sizes[0]
                or len(earlier.network.layers) != len(model.network.layers)
            ):
                self.camera = Camera()
        if not self._rows.live:
            self.update()
        elif not self._later.isActive():
            self._later.start()

    def show_all_units(self, wanted: bool) -> None:
        self.all_units = wanted
        self.fit()
        self.detail_changed.emit()

    @property
    def places(self) -> Layout:
        """Where everything lies now. There must be a model."""
        assert self.model is not None
        model, pinned = self.model, self._pinned()
        key = (
            model.network,
            model.encoder.features[:1],
            model.target.unit_names[:1],
            self.size(),
            self.font(),
            self.camera,
            bool(self.maps),
            self.all_units,
            self.class_dots,
            self._rows.pixels is None,
            (self._excerpt.influence, self._rows.live, pinned),
        )
        if self._layout is None or self._layout[0] != key:
            self._layout = key, self._lay_out(model, pinned)
        return self._layout[1]

    def width_for_names(self, model: Model) -> int:
        """The least at which its inputs' and outputs' names are whole."""
        last, small = len(model.network.layers) - 1, QFontMetrics(units.small_font(self.font()))
        names = sum(self._room_for_names(model, at, None, small) for at in (0, last))
        return round(names + 2 * RADIUS + last * LEAST_GAP)

    def title_band(self) -> QRectF:
        return QRectF(0, 6, self.width(), 2 * self.fontMetrics().height() + 2)

    def fit(self) -> None:
        self.look(Camera())

    def zoom(self, factor: float, around: QPointF | None = None) -> None:
        if self.model is None:
            return
        old, frame = self.camera, self.places.frame
        closest = max(
            3.0,
            40 * max(self.model.network.sizes) / frame.height(),
            len(self.model.network.layers) ** 3 / 200,
        )
        new = Camera(min(closest, max(1.0, old.zoom * factor)))
        fixed = QPointF() if around is None else around - frame.center()
        x = fixed.x() - (fixed.x() - old.x) * new.zoom_across / old.zoom_across
        y = fixed.y() - (fixed.y() - old.y) * new.zoom / old.zoom
        self.look(Camera() if new.zoom == 1 else Camera(new.zoom, x, y))

    def look(self, camera: Camera) -> None:
        """Some of the network always stays in view."""
        across, down = self.width() * camera.zoom_across / 2, self.height() * camera.zoom / 2
        self.camera = Camera(
            camera.zoom, max(-across, min(across, camera.x)), max(-down, min(down, camera.y))
        )
        self.update()

    def describe(self, part: Part) -> str:
        assert self.model is not None
        lines = [captions.part_name(self.model, part)]
        if not isinstance(part, Unit) or part.layer:
            value = number(self.model.weights[weight_position(self.model.network, part)], 5)
            lines.append(f"bias {value}" if isinstance(part, Unit) else f"weight {value}")
        if isinstance(part, Unit) and part.layer in self.overlay.values:
            lines.append(f"value {number(self.overlay.values[part.layer][part.number], 5)}")
        if isinstance(part, Unit) and self._cut_off[part.layer][part.number]:
            lines.append("Cut off: no path leads from the inputs through it to the outputs.")
        return "\n".join(lines)

    def fill_menu(self, menu: QMenu, _position: QPointF) -> None:
        menu.addAction("Fit to view", self.fit)
        if self.all_units or any(self.places.left_out):
            title = "Show the leading units" if self.all_units else "Show all units"
            menu.addAction(title, lambda: self.show_all_units(not self.all_units))
        self.picture.add_to(menu)

    def paint_controls(self, painter: QPainter) -> None:
        """What is drawn on screen and left out of pictures."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.model is None:
                painter.fillRect(self.rect(), QColor(theme.colours.paper))
                return
            painter.drawPixmap(0, 0, self._kept_backdrop(self.model))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint(painter, self.model, self.marks)
            self.paint_controls(painter)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(ZOOM_STEP ** (event.angleDelta().y() / 120), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        factors = {"+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP, "0": 0.0}
        if event.text() in factors:
            self.zoom(factors[event.text()])
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton:
            return
        if self.model and self.places.is_on_rest(event.position()):
            self.show_all_units(True)
        else:
            self._grip = event.position(), self.camera

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip and event.buttons():
            shift, camera = event.position() - self._grip[0], self._grip[1]
            if shift.manhattanLength() > CLICK_SLACK:
                self.look(Camera(camera.zoom, camera.x + shift.x(), camera.y + shift.y()))
        elif self.model is not None:
            inside = self._body().contains(event.position())
            self._hover(part := self.places.part_at(event.position()) if inside else None)
            words = self.describe(part) if part else ""
            if self.places.is_on_rest(event.position()):
                words = "The units that sway the outputs most are drawn. Click to see them all."
            QToolTip.showText(event.globalPosition().toPoint(), tip(words) if words else "", self)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grip = None

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.model is not None:
            pop_up(self, event.globalPos(), lambda menu: self.fill_menu(menu, QPointF(event.pos())))

    def _hover(self, part: Part | None) -> None:
        if part != self.marks.hovered:
            self.marks = replace(self.marks, hovered=part)
            self.update()

    def _body(self) -> QRectF:
        top = self.title_band().bottom() + 2
        metrics = self.fontMetrics()
        narrow = self.width() < LEGEND_CHARACTERS * metrics.averageCharWidth()
        legend = 2 * metrics.height() + 4 if narrow else metrics.height() + 10
        return QRectF(0, top, self.width(), max(20, self.height() - top - legend))

    def _pinned(self) -> frozenset[Unit]:
        """What is selected or lit stays in an excerpt. Lit units come before lit connections."""
        lit = self.overlay.focus or frozenset()
        lit_units = {part for part in lit if isinstance(part, Unit)}
        lit_layers = {unit.layer for unit in lit_units}
        ends = {u for part in lit if isinstance(part, Connection) for u in part}
        return frozenset(
            {
                u
                for part in self.marks.selected
                for u in ([part] if isinstance(part, Unit) else part)
            }
            | lit_units
            | {unit for unit in ends if unit.layer not in lit_layers}
        )

    def _lay_out(self, model: Model, pinned: frozenset[Unit]) -> Layout:
        sizes, small = model.network.sizes, QFontMetrics(units.small_font(self.font()))
        room = int((self._body().height() - 4) / (small.ascent() + 2))
        excerpt = None if self.all_units else self._excerpt.units(sizes, room, pinned)
        if excerpt and self._rows.pixels and not any(unit.layer == 0 for unit in pinned):
            excerpt[0] = excerpt[0][:0]
        radius, last = MAP_RADIUS if self.maps or self._rows.pixels else RADIUS, len(sizes) - 1
        least, liked = (
            [self._room_for_names(model, at, excerpt, metrics) for at in (0, last)]
            for metrics in (small, self.fontMetrics())
        )
        most = max(0.22 * self.width(), 18 * self.fontMetrics().averageCharWidth())
        ends = [max(needed, min(wanted, most)) for needed, wanted in zip(least, liked, strict=True)]
        # Names give way only when the layers would come too close together.
        usual, tight = (self.width() - 2 * radius - last * gap for gap in (USUAL_GAP, LEAST_GAP))
        spare = max(0.44 * self.width(), usual, min(sum(least), tight))
        fair = [min(own, max(spare / 2, spare - other)) for own, other in (ends, ends[::-1])]
        frame = self._body().adjusted(fair[0] + radius, 2, -fair[1] - radius, -2)
        frame.setWidth(max(frame.width(), 20))
        longest = hidden_name(last - 1, max(sizes[1:-1], default=1) - 1)
        name_size = QSizeF(small.horizontalAdvance(longest) + 6, small.ascent() + 1)
        radius *= min(1.3, self.camera.zoom)
        return Layout(model.network, frame, self.camera, radius, excerpt, name_size)

    def _room_for_names(
        self, model: Model, layer: int, excerpt: list[Integers] | None, metrics: QFontMetrics
    ) -> float:
        """It follows the longest names of all, so that it does not change with the excerpt."""
        if excerpt and not len(excerpt[layer]):
            return 0.75 * pixels.SIDE
        names, line = model.unit_names(layer), self.fontMetrics().ascent()
        crowded = len(names) * line > self._body().height() * self.camera.zoom
        if layer == 0 and self.all_units and crowded:
            names = tuple(source.name for source in model.encoder.inputs)
        longest = sorted(names, key=len)[-NAME_SAMPLE:]
        widest = max(metrics.horizontalAdvance(name[:100]) for name in longest)
        dot = captions.DOT_ROOM if layer and self.class_dots else 0
        most = LONGEST_NAME * metrics.averageCharWidth()
        return min(max(widest, 36), most) + captions.NAME_GAP + 10 + dot

    def _importance(self) -> Floats | None:
        """Each input unit's share of the greatest influence, once the weights mean something."""
        scores = self._excerpt.influence.of_units(0)
        meant = self.model and self.model.trained and self._rows.features is not None
        return scores / scores.max() if meant and len(scores) > 2 and scores.any() else None

    def _draw_picture(self, painter: QPainter) -> None:
        if self.model is not None:
            self._paint_backdrop(painter, self.model)
            self._paint(painter, self.model, Marks())

    def _kept_backdrop(self, model: Model) -> QPixmap:
        """Words are slow to paint, and these stay as they are while the weights move."""
        ratio = self.devicePixelRatioF()
        key = self.places, model.trained, theme.colours, ratio
        if self._backdrop is None or self._backdrop[0] != key or not self._rows.live:
            pixmap = QPixmap(self.size() * ratio)
            pixmap.setDevicePixelRatio(ratio)
            pixmap.fill(QColor(theme.colours.paper))
            with QPainter(pixmap) as painter:
                self._paint_backdrop(painter, model)
            self._backdrop = key, pixmap
        return self._backdrop[1]

    def _paint_backdrop(self, painter: QPainter, model: Model) -> None:
        painter.setFont(self.font())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        captions.paint_titles(painter, self.places, self.title_band())
        captions.paint_names(
            painter,
            self.places,
            self._body(),
            model,
            self._importance(),
            class_dots=self.class_dots,
        )

    def _paint(self, painter: QPainter, model: Model, marks: Marks) -> None:
        layout, body, scale = self.places, self._body(), links.weight_scale(model.weights)
        painter.setFont(self.font())
        painter.save()
        if self.camera != Camera():
            painter.setClipRect(body)
        influence, importance = self._excerpt.influence, self._importance()
        links.paint_links(painter, layout, body, model.weights, scale, self.overlay, influence)
        maps, picture = self.maps, None if len(layout.units[0]) else self._rows.pixels
        circles = "Squares show outputs." if maps else BIASES
        if picture:
            pixels.paint_picture(painter, layout, picture, importance)
            maps = {1: pixels.weight_tiles(model, picture.units, layout.units[1])}
            circles = "Squares show pixel weights."
        if maps and layout.radii[1] < units.SMALLEST_PICTURE:
            circles = BIASES
        links.paint_marked_links(painter, layout, model.weights, scale, marks)
        units.paint_units(
            painter, layout, body, model.weights, scale, self.overlay, maps, self._cut_off
        )
        units.paint_marked_units(painter, layout, marks)
        taken = captions.paint_notes(painter, layout, model, self.overlay)
        captions.paint_small_print(painter, layout, body, model, taken)
        painter.restore()
        legend = QRectF(10, body.bottom(), self.width() - 20, self.height() - body.bottom())
        remarks = [self.overlay.caption or circles]
        if importance is not None and not picture:
            bars = "Green bars show how much each input matters."
            remarks.insert(1 if self.overlay.caption else 0, bars)
        captions.paint_legend(painter, layout, legend, scale, remarks)

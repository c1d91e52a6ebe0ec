"""The diagram's mouse and keys for selecting and editing. It only asks; the panel does the edits."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, Protocol

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QMenu, QToolTip

from mlpgui.gui.kit.menus import add_options
from mlpgui.gui.kit.text import tip
from mlpgui.gui.kit.theme import theme
from mlpgui.gui.views.diagram.captions import layer_title
from mlpgui.gui.views.diagram.layout import Camera
from mlpgui.gui.views.diagram.scene import Overlay, SampleRows, UnitMaps
from mlpgui.gui.views.diagram.view import CLICK_SLACK, DiagramView
from mlpgui.network.activations import ACTIVATIONS, HIDDEN_ACTIVATIONS
from mlpgui.network.edits import Connection, Part, Unit, connections_into, refusal
from mlpgui.network.model import Model

KNOB = 8.0
SIGN_ARMS = {"−": [QPointF(4, 0)], "+": [QPointF(4, 0), QPointF(0, 4)]}
Key = Qt.Key
ARROWS = {Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Up: (0, -1), Key.Key_Down: (0, 1)}
ADDING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier


class Edits(Protocol):
    def select(self, parts: Sequence[Part]) -> None: ...
    def connect_units(self, connections: Sequence[Connection]) -> None: ...
    def remove(self, parts: Sequence[Part]) -> None: ...
    def add_unit(self, layer: int) -> None: ...
    def add_layer(self, at: int) -> None: ...
    def remove_layer(self, layer: int) -> None: ...
    def set_activation(self, layer: int, activation: str) -> None: ...
    def ask_weight(self, part: Part, position: QPointF) -> None: ...


class Knob(NamedTuple):
    centre: QPointF
    sign: str
    explanation: str
    action: Callable[[], None]


class DiagramEditor(DiagramView):
    def __init__(self, edits: Edits) -> None:
        super().__init__()
        self.setAccessibleDescription(
            "Arrow keys move between units, and Shift adds to the selection. [ and ] step through "
            "a unit's connections. Enter types a value, Delete removes, C connects the selected "
            "units, U adds a unit and L a layer."
        )
        self._edits = edits
        self._selection: tuple[Part, ...] = ()
        self._pressed: QPointF | None = None
        self._pointer: QPointF | None = None
        self._wire_from: Unit | None = None
        self._boxing = False

    def show_selection(self, parts: tuple[Part, ...]) -> None:
        self._selection = parts
        self.marks = replace(self.marks, selected=frozenset(parts))
        self.update()

    def knobs(self) -> Iterator[Knob]:
        """− and + beside each hidden layer's title, and + between the layers."""
        layout, edits, metrics = self.places, self._edits, self.fontMetrics()
        y = self.title_band().top() + metrics.height() / 2 + 1
        for layer in range(1, len(layout.xs)):
            x, hidden = layout.xs[layer], layer < len(layout.xs) - 1
            reach = metrics.horizontalAdvance(layer_title(layout, layer)[0]) / 2 + KNOB + 5
            if layout.gap > 90:
                between = QPointF(x - layout.gap / 2, y + metrics.height())
                yield Knob(between, "+", "Add a layer here", partial(edits.add_layer, layer))
            if hidden and layout.gap > 2 * (reach + KNOB):
                last = Unit(layer, layout.network.sizes[layer] - 1)
                yield Knob(
                    QPointF(x - reach, y), "−", "Remove a unit", partial(edits.remove, [last])
                )
                yield Knob(QPointF(x + reach, y), "+", "Add a unit", partial(edits.add_unit, layer))

    def dragged_refusal(self) -> str | None:
        """Why the connection being dragged could not be made where the pointer is."""
        if self._wire_from is None or self._pointer is None:
            return None
        layout = self.places
        target = layout.unit_at(self._pointer)
        if target is None and self._pointer.x() < layout.xs[self._wire_from.layer] - layout.gap / 4:
            target = Unit(0, -1)
        if target is None or target == self._wire_from:
            return None
        return refusal(layout.network, Connection(self._wire_from, target))

    def paint_controls(self, painter: QPainter) -> None:
        colours = theme.colours
        if self.underMouse() or self.hasFocus():
            for knob in self.knobs():
                painter.setPen(QPen(QColor(colours.line), 1))
                painter.setBrush(QColor(colours.window))
                painter.drawEllipse(knob.centre, KNOB, KNOB)
                painter.setPen(QPen(QColor(colours.accent), 1.5))
                for arm in SIGN_ARMS[knob.sign]:
                    painter.drawLine(knob.centre - arm, knob.centre + arm)
        if self._pressed is None or self._pointer is None:
            return
        reason = self.dragged_refusal()
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(
            QPen(QColor(colours.error if reason else colours.accent), 2, Qt.PenStyle.DashLine)
        )
        if self._wire_from is not None:
            painter.drawLine(self.places.centre(self._wire_from), self._pointer)
        elif self._boxing:
            painter.drawRect(QRectF(self._pressed, self._pointer).normalized())
        if reason:
            box = QRectF(self.fontMetrics().boundingRect(reason)).adjusted(-6, -3, 6, 3)
            box.moveTopLeft(
                QPointF(
                    max(0, min(self._pointer.x() + 12, self.width() - box.width())),
                    self._pointer.y() + 14,
                )
            )
            painter.fillRect(box, QColor(colours.error_tint))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, reason)

    def show_model(
        self,
        model: Model | None,
        overlay: Overlay | None = None,
        maps: UnitMaps | None = None,
        rows: SampleRows | None = None,
    ) -> None:
        earlier = self.model
        super().show_model(model, overlay, maps, rows)
        if not (earlier and self.model and earlier.network.sizes == self.model.network.sizes):
            self._pressed = self._pointer = self._wire_from = None

    def enterEvent(self, event: QEvent) -> None:
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.model is None or event.button() != Qt.MouseButton.LeftButton:
            super().mousePressEvent(event)
        elif knob := self._knob_at(event.position()):
            knob.action()
        elif self.places.is_on_rest(event.position()):
            super().mousePressEvent(event)
        else:
            self._pressed, self._pointer = event.position(), None
            self._boxing = bool(event.modifiers() & ADDING)
            self._wire_from = None if self._boxing else self.places.unit_at(event.position())
            if not self._boxing and self._wire_from is None:
                super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (
            self._pressed is not None
            and (event.position() - self._pressed).manhattanLength() > CLICK_SLACK
        ):
            self._pointer = event.position()
        if self._pressed is not None and (self._wire_from or self._boxing):
            self._hover(self.places.unit_at(event.position()) if self._wire_from else None)
            self.update()
        elif self.model and not event.buttons() and (knob := self._knob_at(event.position())):
            QToolTip.showText(event.globalPosition().toPoint(), tip(knob.explanation), self)
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        pressed, source, position = self._pressed, self._wire_from, event.position()
        self._pressed = self._pointer = self._wire_from = None
        self.update()
        if pressed is None or self.model is None:
            return
        if (position - pressed).manhattanLength() <= CLICK_SLACK:
            self._click(position)
        elif self._boxing:
            self._edits.select(
                [*self._selection, *self.places.parts_in(QRectF(pressed, position).normalized())]
            )
        elif source and (target := self.places.unit_at(position)) and target != source:
            self._edits.connect_units([Connection(source, target)])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.model is None or self._knob_at(event.position()):
            self.mousePressEvent(event)
        elif part := self.places.part_at(event.position()):
            self._edits.ask_weight(part, event.position())
        else:
            self.fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.model is None or event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            super().keyPressEvent(event)
            return
        key, edits = event.key(), self._edits
        current = self._selection[-1] if self._selection else None
        unit = current.target if isinstance(current, Connection) else current
        if key in ARROWS:
            self._move(unit, *ARROWS[Key(key)], extend=bool(event.modifiers() & ADDING))
        elif key in (Key.Key_BracketLeft, Key.Key_BracketRight) and unit:
            ring: list[Part] = [unit, *connections_into(self.model.network, unit)]
            at = ring.index(current) if current in ring else 0
            edits.select([ring[(at + (1 if key == Key.Key_BracketRight else -1)) % len(ring)]])
        elif key in (Key.Key_Delete, Key.Key_Backspace) and current:
            edits.remove(self._selection)
        elif key in (Key.Key_Return, Key.Key_Enter, Key.Key_F2) and current and unit:
            edits.ask_weight(current, self.places.centre(unit))
        elif key == Key.Key_C:
            self._connect_selected()
        elif key == Key.Key_U and unit:
            edits.add_unit(unit.layer)
        elif key == Key.Key_L:
            edits.add_layer(min(unit.layer + 1 if unit else 1, len(self.model.network.layers) - 1))
        elif key == Key.Key_Escape and current:
            edits.select([])
        else:
            super().keyPressEvent(event)

    def fill_menu(self, menu: QMenu, position: QPointF) -> None:
        layout, edits = self.places, self._edits
        part = layout.part_at(position)
        if part and part not in self._selection:
            edits.select([part])
        selection = self._selection
        if part and (isinstance(part, Connection) or part.layer):
            title = "Type the bias…" if isinstance(part, Unit) else "Type the weight…"
            menu.addAction(title, lambda: edits.ask_weight(part, position))
        if self._selects_several_layers():
            menu.addAction("Connect the selected units", self._connect_selected)
        if selection:
            menu.addAction("Delete the selection", lambda: edits.remove(selection))
        menu.addSeparator()
        last = len(layout.xs) - 1
        layer = min(range(last + 1), key=lambda at: abs(layout.xs[at] - position.x()))
        if layer:
            names = ACTIVATIONS if layer == last else HIDDEN_ACTIVATIONS
            add_options(
                menu.addMenu("This layer's activation"),
                {name: ACTIVATIONS[name].title for name in names},
                layout.network.layers[layer].activation,
                partial(edits.set_activation, layer),
            )
        if 0 < layer < last:
            menu.addAction("Add a unit", lambda: edits.add_unit(layer))
            menu.addAction("Remove this layer", lambda: edits.remove_layer(layer))
        before = min(last, max(1, sum(x < position.x() for x in layout.xs)))
        menu.addAction("Add a layer here", lambda: edits.add_layer(before))
        menu.addSeparator()
        super().fill_menu(menu, position)

    def _knob_at(self, position: QPointF) -> Knob | None:
        return next(
            (k for k in self.knobs() if (k.centre - position).manhattanLength() <= 1.5 * KNOB), None
        )

    def _click(self, position: QPointF) -> None:
        part = self.places.part_at(position)
        if not self._boxing:
            self._edits.select([part] if part else [])
        elif part:
            others = [chosen for chosen in self._selection if chosen != part]
            self._edits.select(others if part in self._selection else [*others, part])

    def _move(self, unit: Unit | None, across: int, down: int, *, extend: bool) -> None:
        layout = self.places
        sizes, goal = layout.network.sizes, Unit(0, 0)
        if unit is not None:
            layer = max(0, min(len(sizes) - 1, unit.layer + across))
            shown = layout.units[layer]
            share = (layout.y(*unit) - layout.tops[unit.layer]) / layout.heights[unit.layer]
            level = (
                int(shown[min(len(shown) - 1, int(share * len(shown)))])
                if across and len(shown)
                else unit.number
            )
            goal = Unit(layer, max(0, min(sizes[layer] - 1, level + down)))
        # With Shift, the first unit stays and the second moves, so any two can be paired.
        kept = self._selection[:1] if across or self._selects_several_layers() else self._selection
        self._edits.select([*(part for part in kept if extend and part != goal), goal])
        if not self._body().contains(centre := self.places.centre(goal)):
            shift = self._body().center() - centre
            self.look(
                Camera(self.camera.zoom, self.camera.x + shift.x(), self.camera.y + shift.y())
            )

    def _selects_several_layers(self) -> bool:
        return len({part.layer for part in self._selection if isinstance(part, Unit)}) > 1

    def _connect_selected(self) -> None:
        """Those of the earliest layer to all the others."""
        units = sorted(part for part in self._selection if isinstance(part, Unit))
        sources = [unit for unit in units if unit.layer == units[0].layer]
        self._edits.connect_units(
            [Connection(s, t) for s in sources for t in units[len(sources) :]]
        )

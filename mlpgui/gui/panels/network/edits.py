"""Carries out the edits that the diagram and the inspector ask for, each as one undoable step."""

import math
from collections.abc import Callable, Sequence

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from mlpgui.gui.kit.text import editable, typed
from mlpgui.gui.kit.widgets import describe
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.diagram.captions import part_name
from mlpgui.network.edits import (
    Connection,
    NetworkEditor,
    Part,
    Unit,
    exists,
    refusal,
    weight_position,
)
from mlpgui.network.network import Layer
from mlpgui.training.settings.resolving import usual_activation

LARGEST_TYPED_WEIGHT = 1e30
NEW_LAYER_UNITS = 4


class NetworkEdits:
    """A field for a weight opens over the `host`."""

    def __init__(self, bench: Workbench, host: QWidget) -> None:
        self._bench, self._document = bench, bench.document
        self.host = host

    def select(self, parts: Sequence[Part]) -> None:
        self._document.select(parts)

    def connect_units(self, connections: Sequence[Connection]) -> None:
        if (network := self._document.design.network) is None:
            return
        allowed = [connection for connection in connections if not refusal(network, connection)]
        if allowed:
            self._edit("Connect", lambda editor: editor.connect(allowed))
            self.select(allowed)
        elif connections:
            self._bench.warn(refusal(network, connections[0]) or "")
        else:
            self._bench.warn("Select units of two layers to connect them.")

    def remove(self, parts: Sequence[Part]) -> None:
        self._edit("Delete", lambda editor: editor.remove(parts), parts)

    def add_unit(self, layer: int) -> None:
        self._edit("Add unit", lambda editor: editor.add_unit(layer), [Unit(layer, 0)])

    def add_layer(self, at: int) -> None:
        layer = Layer(
            NEW_LAYER_UNITS, usual_activation(self._document.design.settings, NEW_LAYER_UNITS)
        )
        self._edit("Add layer", lambda editor: editor.add_layer(at, layer), [Unit(at, 0)])

    def remove_layer(self, layer: int) -> None:
        self._edit("Remove layer", lambda editor: editor.remove_layer(layer), [Unit(layer, 0)])

    def set_activation(self, layer: int, activation: str) -> None:
        self._edit(
            "Activation", lambda editor: editor.set_activation(layer, activation), [Unit(layer, 0)]
        )

    def type_weight(self, parts: Sequence[Part], text: str) -> None:
        try:
            value = float(typed(text))
        except ValueError:
            value = math.nan
        if not abs(value) <= LARGEST_TYPED_WEIGHT:
            self._bench.warn(f"“{text}” is not a weight. Type a number such as {editable(-0.5)}.")
            return
        self._edit("Type weight", lambda editor: editor.set_weights(parts, value), parts, keep=True)

    def ask_weight(self, part: Part, position: QPointF) -> None:
        model = self._document.model
        if (
            model is None
            or not exists(model.network, part)
            or (isinstance(part, Unit) and not part.layer)
        ):
            return
        field = _FloatingField(self.host, lambda text: self.type_weight([part], text))
        describe(field, part_name(model, part), "Type a number and press Enter.")
        field.setText(
            editable(round(float(model.weights[weight_position(model.network, part)]), 6))
        )
        field.open_at(position)

    def _edit(
        self,
        name: str,
        change: Callable[[NetworkEditor], object],
        needs: Sequence[Part] = (),
        *,
        keep: bool = False,
    ) -> None:
        """`needs` may be gone by now, when a menu or a field outlived an undo."""
        network = self._document.design.network
        if network and all(exists(network, part) for part in needs):
            with self._bench.explaining():
                self._document.edit_network(name, change, keep=keep)


class _FloatingField(QLineEdit):
    def __init__(self, host: QWidget, accept: Callable[[str], None]) -> None:
        super().__init__(host)
        self._host, self._accept = host, accept
        self.editingFinished.connect(self._finish)

    def open_at(self, position: QPointF) -> None:
        self.resize(96, self.sizeHint().height())
        x = max(0, min(self._host.width() - self.width(), round(position.x()) - self.width() // 2))
        self.move(x, max(0, round(position.y()) - self.height() // 2))
        self.show()
        self.selectAll()
        self.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setModified(False)
            self._finish()
        else:
            super().keyPressEvent(event)
        event.accept()

    def focusOutEvent(self, event: object) -> None:
        self._finish()

    def _finish(self) -> None:
        text, changed = self.text(), self.isModified()
        self.setModified(False)
        if self.hasFocus():
            self._host.setFocus()
        self.hide()
        self.deleteLater()
        if changed:
            self._accept(text)

"""One unit: its formula with the actual numbers, its weights by name, and how it responds."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QTableView

from mlpgui.data.table import Floats
from mlpgui.evaluation.advice.units import idle_units
from mlpgui.gui.kit.text import editable, number, tip
from mlpgui.gui.kit.theme import theme
from mlpgui.gui.kit.widgets import Choice, Elided, column, holding, label, row, say
from mlpgui.gui.panels.network.edits import NetworkEdits
from mlpgui.gui.panels.pane import Pane
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.diagram.captions import part_name
from mlpgui.gui.views.diagram.pixels import weight_tiles
from mlpgui.gui.views.gallery import Gallery, Tile
from mlpgui.gui.views.plots.activation import ActivationCurve
from mlpgui.gui.views.plots.histogram import Histogram
from mlpgui.network.activations import ACTIVATIONS, HIDDEN_ACTIVATIONS
from mlpgui.network.edits import Part, Unit, connections_into, cut_off, weight_position
from mlpgui.network.model import Model

FORMULA_TERMS, MOST_MARKED = 4, 8
SPREAD_WORK = 4_000_000
Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()


class _Weights(QAbstractTableModel):
    """The bias, then each incoming weight."""

    def __init__(self, edits: NetworkEdits) -> None:
        super().__init__()
        self._edits = edits
        self.model: Model | None = None
        self.parts: list[Part] = []

    def show(self, model: Model, unit: Unit) -> None:
        if self.model and self.parts[:1] == [unit] and self.model.network == model.network:
            self.model = model
            self.dataChanged.emit(
                self.index(0, 0), self.index(len(self.parts) - 1, 1), [Role.BackgroundRole]
            )
            return
        self.beginResetModel()
        self.model = model
        self.parts = [unit, *connections_into(model.network, unit)] if unit.layer else []
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.parts)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 2

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() else flags

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if self.model is None or role not in (Role.DisplayRole, Role.EditRole, Role.ToolTipRole):
            return None
        part = self.parts[index.row()]
        if index.column() == 0:
            name = "bias" if isinstance(part, Unit) else part_name(self.model, part.source)
            return tip(name) if role == Role.ToolTipRole else name
        if role == Role.ToolTipRole:
            return "Double-click to type a value."
        weight = float(self.model.weights[weight_position(self.model.network, part)])
        return number(weight) if role == Role.DisplayRole else editable(weight)

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value != self.data(index, Role.EditRole):
            self._edits.type_weight([self.parts[index.row()]], str(value))
        return True


class UnitInspector(Pane):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        edits = NetworkEdits(bench, self)
        self._unit = Unit(0, 0)
        self.curve, self.tile = ActivationCurve(), Gallery("Its weights on the pixels")
        self.tile.setFixedHeight(104 + self.fontMetrics().height())
        self.title, self.formula = Elided("strong"), label(wrap=True)
        self.formula.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.activation = Choice(
            "Activation",
            "The activation of this unit's whole layer.",
            lambda name: edits.set_activation(self._unit.layer, name),
        )
        self.warning = label("", "error", wrap=True)
        self.spread_title = label("Its outputs over the rows", "muted")
        self.spread = Histogram(self.spread_title.text())
        self.weights, self.table = _Weights(edits), QTableView(showGrid=False, wordWrap=False)
        self.table.setAccessibleName("Weights into this unit")
        self.table.setTabKeyNavigation(False)
        self.table.setModel(self.weights)
        self.table.horizontalHeader().hide()
        self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.table.setColumnWidth(1, self.fontMetrics().horizontalAdvance("−0.000e−00") + 16)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setMinimumSectionSize(12)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.table.setMinimumHeight(110)
        self.table.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        layout = column(
            row(self.title, self.activation),
            self.formula,
            self.warning,
            self.tile,
            self.curve,
            self.spread_title,
            self.spread,
            # On its own, its least height would not count, and the plots would overlap.
            holding(column(self.table)),
            spacing=5,
        )
        layout.setStretch(7, 1)
        self.setLayout(layout)
        self.follow(
            self._refresh,
            self.document.weights_changed,
            self.document.selected,
            bench.sample.ready,
            theme.changed,
        )

    def _refresh(self) -> None:
        model, selection = self.document.model, self.document.selection
        if model is None or len(selection) != 1 or not isinstance(selection[0], Unit):
            return
        self._unit = unit = selection[0]
        layer, last = model.network.layers[unit.layer], len(model.network.layers) - 1
        self.title.setText(part_name(model, unit))
        self.activation.setVisible(unit.layer > 0)
        names = ACTIVATIONS if unit.layer == last else HIDDEN_ACTIVATIONS
        self.activation.offer({name: ACTIVATIONS[name].title for name in names}, layer.activation)
        self.weights.show(model, unit)
        self.table.setVisible(unit.layer > 0)
        self.formula.setText(
            self._formula(model, unit) if unit.layer else _input_formula(model, unit)
        )
        warning = ""
        pixels = self.bench.sample.pixel_row(model) if unit.layer == 1 else None
        self.tile.setVisible(pixels is not None)
        if pixels:
            image = weight_tiles(model, pixels.units, np.array([unit.number]))[unit.number]
            self.tile.show_tiles([Tile(image, "its weights")])
        rows = self.bench.sample.rows(model)
        for widget in (self.spread_title, self.spread):
            widget.setVisible(rows is not None)
        features = np.empty((0, model.network.sizes[0])) if rows is None else rows.features
        features = features[:: 1 + len(features) // max(30, SPREAD_WORK // model.network.length)]
        layers = model.network.activations(model.weights, features)
        self.curve.setVisible(unit.layer > 0 and not layer.traits.whole_layer)
        if not self.curve.isHidden():
            self._show_curve(model, unit, layers)
        if rows is not None:
            values = layers[unit.layer][:, unit.number]
            self.spread.show_values(values, layer.traits.span)
            if 0 < unit.layer < last:
                warning = _health(values, layer.activation)
        if cut_off(model.network)[unit.layer][unit.number]:
            warning = "Cut off: no path leads from the inputs through it to the outputs."
        say(self.warning, warning)

    def _show_curve(self, model: Model, unit: Unit, layers: list[Floats]) -> None:
        """A few rows are all marked. Of many, only the one that lights the network is."""
        network, data, chosen = model.network, self.document.design.data, self.document.row

        def sums(values: list[Floats]) -> Floats:
            with np.errstate(all="ignore"):
                return network.sums(model.weights, values, unit.layer)[:, unit.number]

        traits, own = network.layers[unit.layer].traits, sums(layers)
        if data and chosen is not None and (lit := self.bench.sample.selected_values(model)):
            self.curve.show_sums(traits, sums(lit), [f"row {data.table.row_number(chosen):,}"], own)
        elif len(own) <= MOST_MARKED:
            self.curve.show_sums(traits, own)
        else:
            self.curve.show_sums(traits, own[:0], (), own)

    def _formula(self, model: Model, unit: Unit) -> str:
        bias, *connections = self.weights.parts

        def weight(part: Part) -> float:
            return float(model.weights[weight_position(model.network, part)])

        terms = [number(weight(bias), 3)]
        for part in connections[:FORMULA_TERMS]:
            assert not isinstance(part, Unit)
            name = " ".join(part_name(model, part.source)[:18].split())
            terms.append(
                f"{'−' if weight(part) < 0 else '+'}\u00a0{number(abs(weight(part)), 3)}·{name}"
            )
        more = " + …" if len(connections) > FORMULA_TERMS else ""
        activation = model.network.layers[unit.layer].traits.title
        scaled = model.network.link(0, unit.layer) and any(
            (feature.centre, feature.scale) != (0, 1) for feature in model.encoder.features
        )
        return (
            f"= {activation}({' '.join(terms)}{more})"
            + (", on scaled inputs" if scaled else "")
            + (". Export gives the whole equation." if more else "")
        )


def _input_formula(model: Model, unit: Unit) -> str:
    feature = model.encoder.features[unit.number]
    if feature.reads == "nothing":
        return "Always 0: it never varied in the training rows, or pilot runs left it out."
    raw = {
        "label": "1 for this label, else 0",
        "gap": "1 for a gap, else 0",
        "position": "the label's position",
    }
    meaning = raw.get(feature.reads, "the column's value")
    if feature.formula:
        text = feature.formula.text
        meaning = f"1 if {text} is a gap, else 0" if feature.reads == "gap" else text
    sign = "+" if feature.centre < 0 else "−"
    scaled = f"(x {sign} {number(abs(feature.centre))}) / {number(feature.scale)}"
    formula = "x" if (feature.centre, feature.scale) == (0, 1) else scaled
    if feature.limit:
        return f"x is {meaning}\ns = {formula}\noutput = s / √(1 + (s / {feature.limit:g})²)"
    return f"x is {meaning}\noutput = {formula}"


def _health(values: Floats, activation: str) -> str:
    dead, saturated = idle_units(activation, values[:, None])
    if dead[0]:
        return "Dead: it outputs zero for every row, so it cannot learn."
    if saturated[0]:
        return "Saturated: it is stuck on the flat of its curve, so it hardly learns."
    return ""

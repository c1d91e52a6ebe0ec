"""The Network tab: the diagram to edit, lit by a row if one is chosen."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QSpinBox

from mlpgui.evaluation.explain.slices import Plane
from mlpgui.gui.kit.theme import theme
from mlpgui.gui.kit.widgets import (
    STRETCH,
    Elided,
    column,
    describe,
    flat_button,
    holding,
    label,
    placeholder,
    row,
)
from mlpgui.gui.panels.network.edits import NetworkEdits
from mlpgui.gui.panels.pane import Pane
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.diagram.editor import DiagramEditor
from mlpgui.gui.views.diagram.excerpt import DOZEN
from mlpgui.gui.views.diagram.scene import Overlay, SampleRows, UnitMaps
from mlpgui.gui.views.diagram.unit_maps import MAP_CELLS, unit_maps, wants_maps
from mlpgui.gui.views.diagram.view import ZOOM_STEP
from mlpgui.network.model import Model

TRUTH_TABLE_ROWS = 16


def editing_diagram(bench: Workbench, pane: Pane) -> DiagramEditor:
    """A diagram whose selection and edits are the document's."""
    edits = NetworkEdits(bench, pane)
    edits.host = diagram = DiagramEditor(edits)
    pane.follow(lambda: diagram.show_selection(bench.document.selection), bench.document.selected)
    return diagram


def rows_for(bench: Workbench, model: Model) -> SampleRows:
    """What a diagram of the model on screen measures its units on."""
    rows = bench.sample.rows(model)
    return SampleRows(
        rows.features if rows else None, is_live(bench), bench.sample.pixel_row(model)
    )


def is_live(bench: Workbench) -> bool:
    """Whether the weights on screen are on the move, so that views should hold steady."""
    return bench.training.active or bench.document.rewound is not None


def pictures_for(model: Model) -> UnitMaps | None:
    """Each unit's output over the one or two numbers that are all of a small network's inputs."""
    inputs = model.encoder.inputs
    if len(inputs) > 2 or any(s.kind == "nominal" for s in inputs) or not wants_maps(model):
        return None
    plane = Plane.across(model, 0, 1 if len(inputs) == 2 else None)
    return unit_maps(plane.activations(model, MAP_CELLS))


class NetworkPane(Pane):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.diagram = diagram = editing_diagram(bench, self)
        self.row = QSpinBox()
        self.row.setSpecialValueText("none")
        self.row.setKeyboardTracking(False)
        describe(self.row, "Row", "Light the network with this row's activations.")
        self.row.valueChanged.connect(self._choose_row)
        self._row_control = holding(row(label("Row", "muted"), self.row))
        hint = Elided("muted")
        hint.setText(
            "Click to inspect, drag from a unit to connect, right-click for more.",
            "Click to inspect, drag from a unit to connect.",
            "Click to inspect, drag to connect.",
        )
        self.all_units = flat_button(
            "All units",
            "Draw every unit of a wide layer, with its weights as a heat map.",
            lambda: diagram.show_all_units(not diagram.all_units),
        )
        self.all_units.setCheckable(True)
        diagram.detail_changed.connect(lambda: self.all_units.setChecked(diagram.all_units))
        diagram.detail_changed.connect(self._refresh)
        bar = row(
            hint,
            STRETCH,
            self._row_control,
            self.all_units,
            flat_button("−", "Zoom out", lambda: diagram.zoom(1 / ZOOM_STEP**2)),
            flat_button(
                "+", "Zoom in, as the mouse wheel does", lambda: diagram.zoom(ZOOM_STEP**2)
            ),
            flat_button("Fit", "Show the whole network", diagram.fit),
            spacing=2,
        )
        bar.setContentsMargins(10, 2, 6, 0)
        self._empty = placeholder("")
        body = column(bar, diagram, spacing=0)
        body.setStretch(1, 1)
        self._pages = self.stack(self._empty, holding(body))
        self.follow(self._refresh_row, self.document.selected)
        self.follow(
            self._refresh,
            self.document.weights_changed,
            self.document.selected,
            bench.sample.ready,
            theme.changed,
        )

    def _refresh_row(self) -> None:
        data, chosen = self.document.design.data, self.document.row
        self._row_control.setVisible(data is not None)
        with QSignalBlocker(self.row):
            self.row.setRange(0, data.table.row_number(data.table.rows - 1) if data else 0)
            self.row.setValue(data.table.row_number(chosen) if data and chosen is not None else 0)

    def _choose_row(self, number: int) -> None:
        data, chosen = self.document.design.data, self.document.row
        found = data.table.row_numbered(number, chosen or 0) if data and number else None
        # Below the first row that the steps keep comes none.
        self.document.select_row(None if found == chosen == 0 else found)

    def _refresh(self) -> None:
        model, data = self.document.model, self.document.design.data
        self._pages.setCurrentIndex(int(model is not None))
        if model is None:
            self._empty.setText(
                (data and data.roles.obstacle) or "Type hidden layers to see the network."
            )
            self.diagram.show_model(None)
            return
        # A truth table's few weights and biases say more as numbers.
        maps = pictures_for(model) if data and data.table.rows > TRUTH_TABLE_ROWS else None
        self.diagram.show_model(model, self._lighting(model), maps, rows_for(self.bench, model))
        self.all_units.setVisible(self.diagram.all_units or max(model.network.sizes) > DOZEN)

    def _lighting(self, model: Model) -> Overlay | None:
        data, chosen = self.document.design.data, self.document.row
        layers = self.bench.sample.selected_values(model)
        if data is None or data.problem is None or chosen is None or layers is None:
            return None
        truth = ", ".join(target.text(chosen) or "?" for target in data.problem.targets)
        caption = f"Units show their values for row {data.table.row_number(chosen):,} ({truth})."
        return Overlay({at: values[0] for at, values in enumerate(layers)}, caption)

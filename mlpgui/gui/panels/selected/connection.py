"""One connection or several parts: a field for their value, and their course over the epochs."""

import numpy as np
from PySide6.QtWidgets import QLineEdit

from mlpgui.gui.kit.text import editable
from mlpgui.gui.kit.theme import theme
from mlpgui.gui.kit.widgets import Elided, button, column, describe, label, placeholder, row
from mlpgui.gui.panels.network.edits import NetworkEdits
from mlpgui.gui.panels.pane import Pane
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.diagram.captions import part_name
from mlpgui.gui.views.plots.epochs import Curve, EpochPlot
from mlpgui.network.edits import Connection, Part, weight_position

MOST_CURVES = 8


class ConnectionInspector(Pane):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._edits = NetworkEdits(bench, self)
        self.title, self.value = Elided("strong"), QLineEdit()
        describe(self.value, "Weight", "Type a number to set every selected weight and bias.")
        self.value.returnPressed.connect(self._type)
        self.delete = button(
            "Delete",
            "Remove what is selected.",
            lambda: self._edits.remove(self.document.selection),
        )
        self.plot = EpochPlot("Weight by epoch")
        self._untrained = placeholder("Its course over the epochs will be drawn here.")
        layout = column(
            self.title, row(label("Weight"), self.value, self.delete), self.plot, self._untrained
        )
        layout.setStretch(2, 1)
        layout.setStretch(3, 1)
        self.setLayout(layout)
        self.follow(lambda: self.value.setModified(False), self.document.selected)
        self.follow(
            self._refresh, self.document.weights_changed, self.document.selected, theme.changed
        )

    def _weighted(self) -> list[Part]:
        return [
            part for part in self.document.selection if isinstance(part, Connection) or part.layer
        ]

    def _refresh(self) -> None:
        model, snapshot = self.document.model, self.document.snapshot
        selection = self.document.selection
        if model is None or not selection:
            return
        one = len(selection) == 1
        self.title.setText(part_name(model, selection[0]) if one else f"{len(selection):,} parts")
        positions = [weight_position(model.network, part) for part in self._weighted()]
        if not self.value.isModified():
            self.value.setText(
                editable(float(f"{model.weights[positions[0]]:.6g}")) if one and positions else ""
            )
        self.plot.setVisible(snapshot is not None)
        self._untrained.setVisible(snapshot is None)
        if snapshot:
            frames = snapshot.frames.until(snapshot.state.epoch - 1)
            epochs = np.append(frames.epochs, snapshot.state.epoch)
            curves = [
                Curve(
                    "",
                    epochs,
                    np.append(frames.values[:, at], snapshot.model.weights[at]),
                    theme.colours.of_class(number),
                )
                for number, at in enumerate(positions[:MOST_CURVES])
            ]
            self.plot.show_curves(curves, snapshot.state.epoch, cursor=self.document.rewound)

    def _type(self) -> None:
        if self.value.isModified():
            self.value.setModified(False)
            self._edits.type_weight(self._weighted(), self.value.text())

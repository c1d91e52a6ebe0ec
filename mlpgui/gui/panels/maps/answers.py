"""The network's answers over two inputs: its boundary, its surface or its curve."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, Qt

from mlpgui.data.formulas.columns import raw_names
from mlpgui.data.generators import with_row
from mlpgui.data.table import Floats
from mlpgui.evaluation.explain.slices import (
    Plane,
    grid_activations,
    grid_answers,
    straight_boundaries,
    unit_parts,
)
from mlpgui.evaluation.plans import TestPlan
from mlpgui.experiment.data import Data
from mlpgui.gui.kit.widgets import Choice, column, holding, label, row
from mlpgui.gui.panels.maps.controls import FixedValues, GeneratorControls, allowed_values
from mlpgui.gui.panels.maps.page import MapPage, colour_hint, target_numbers
from mlpgui.gui.panels.network.pane import rows_for
from mlpgui.gui.state.sample import is_instant
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.diagram.unit_maps import MAP_CELLS, unit_maps, wants_maps
from mlpgui.gui.views.diagram.view import DiagramView
from mlpgui.gui.views.maps.boundary import BoundaryPlot, Points
from mlpgui.gui.views.maps.parts import PartsPlot
from mlpgui.network.model import Model

FINEST_GRID, COARSEST_GRID, CURVE_CELLS = 72, 8, 120
SHARP_GRID = 168
"""For hard limits, whose edges would show the cells."""
GRID_WORK = 30_000_000
UNIT_COST = 60
"""An activation costs about as much as this many weights."""
SHORTEST_NAME, LONGEST_NAME = 6, 14
"""In characters: the room for an axis's name in its box."""
MOST_EDITED_ROWS, MOST_LISTED = 100_000, 500


class _Slice(NamedTuple):
    """`names` has those of the axes and the target, and `listed` the inputs on offer."""

    names: dict[str, str | None]
    listed: list[str]
    plane: Plane
    grid: Floats


class AnswersPage(MapPage):
    """It also draws the `diagram`, whose units show their outputs over the same plane."""

    def __init__(self, bench: Workbench, diagram: DiagramView) -> None:
        self._diagram, self.plot = diagram, BoundaryPlot()
        self.parts = PartsPlot(self.plot)
        plots = column(self.parts, self.plot, spacing=0)
        plots.setStretch(0, 1)
        plots.setStretch(1, 2)
        super().__init__(bench, holding(plots))
        self.plot.clicked.connect(self._add_point)
        self._names: dict[str, str | None] = {}
        self.x_axis = Choice("Across", "The input along the bottom.", partial(self._choose, "x"))
        self.y_axis = Choice("Up", "The input up the side.", partial(self._choose, "y"))
        self.target = Choice("Target", "The target to draw.", partial(self._choose, "target"), 6)
        self.brush = Choice(
            "Add points", "Choose what a click in the plot adds to the table.", self._pick_brush, 10
        )
        self.fixed = FixedValues(self._redraw_all)
        self.generator = GeneratorControls(bench)
        self._axes = holding(row(label("Across"), self.x_axis, label("Up"), self.y_axis))
        self.controls.setLayout(
            row(self.generator, self._axes, self.target, self.fixed, self.brush)
        )
        self._drawn: tuple[object, ...] = ()
        self._grid: Floats | None = None

    def _choose(self, axis: str, name: str | None) -> None:
        other = {"x": "y", "y": "x"}.get(axis)
        if other and name == self._names.get(other):
            self._names[other] = self._names.get(axis)
        self._names[axis] = name
        self._redraw_all()

    def _pick_brush(self, brush: int | None) -> None:
        self.plot.setCursor(
            Qt.CursorShape.ArrowCursor if brush is None else Qt.CursorShape.CrossCursor
        )

    def _redraw_all(self) -> None:
        self._drawn = ()
        self.refresh()

    def refresh(self) -> None:
        model = self.document.model
        if model is None:
            return
        drawn = (
            model.encoder,
            model.target,
            model.network.layers,
            self.document.design.data,
            self._kept_plan,
        )
        # Kept even where it is equal, as comparing a wide encoder with another takes long.
        changed, self._drawn = drawn != self._drawn, drawn
        if changed:
            self._lay_out(model)
        if self._grid is None:
            self._diagram.show_model(model, None, None, rows_for(self.bench, model))
            return
        layers = grid_activations(model, self._grid)
        answers, (rows, columns, _) = grid_answers(model, layers), self._grid.shape
        pictured, parts = wants_maps(model), None
        if model.classes:
            self.plot.show_answers(answers, straight_boundaries(model, layers) if rows > 1 else ())
        else:
            chosen = model.target.names.index(self._names["target"] or "")
            parts = unit_parts(model, layers, chosen) if pictured and rows == 1 else None
            self.plot.show_answers(answers[:, :, chosen : chosen + 1])
        self.parts.setVisible(parts is not None)
        if parts is not None:
            self.parts.show_parts(parts)
            if len(model.encoder.inputs) == 1:
                self.caption.setText(
                    "The units' parts, above, and a bias add up to the curve below."
                )
        step = max(1, columns // (MAP_CELLS if _is_smooth(model) else 2 * MAP_CELLS))
        maps = unit_maps([values[::step, ::step] for values in layers]) if pictured else None
        self._diagram.show_model(model, None, maps, rows_for(self.bench, model))

    def _lay_out(self, model: Model) -> None:
        data, names, fixed = self.document.design.data, dict(self._names), dict(self.fixed.values)
        at_once, self._grid = is_instant(model), None

        def done(made: _Slice) -> None:
            # Out of sight, the page may have missed a change of the table.
            if self.document.design.data is not data:
                self._drawn = ()
                return
            self._take(model, made)
            if not at_once:
                self.notice(self.refresh)

        if not at_once:
            self.show_reason("Working it out…")
        self.bench.tasks.start_or_do(
            "slice", lambda _: _slice(model, data, names, fixed), done, at_once=at_once
        )

    def _take(self, model: Model, made: _Slice) -> None:
        self._names, self._plane, self._grid = made.names, made.plane, made.grid
        names, inputs, x, y = made.names, model.encoder.inputs, made.plane.x, made.plane.y
        others = [source for at, source in enumerate(inputs) if at not in (x, y)]
        self.show_reason("")
        self.x_axis.offer({name: name for name in made.listed}, names["x"])
        self.y_axis.offer({None: "none"} | {name: name for name in made.listed}, names["y"])
        longest = max(len(inputs[at].name) for at in (x, y) if at is not None)
        for axis in (self.x_axis, self.y_axis):
            axis.setMinimumContentsLength(min(max(longest, SHORTEST_NAME), LONGEST_NAME))
        self.target.offer({name: name for name in model.target.names}, names["target"])
        self.target.setVisible(len(model.target.names) > 1)
        self._axes.setVisible(len(inputs) > 2 or (len(inputs) == 2 and not self.generator.applies))
        self.fixed.offer(others)
        ringed = "Ringed points were only tested on." if self._kept_plan else ""
        sliced = "A slice: the other inputs are held still." if others else ""
        self.set_caption(sliced, ringed, colour_hint(model))
        target = names["target"] or ""
        self.plot.show_data(
            inputs[x],
            None if y is None else inputs[y],
            target,
            model.classes,
            self._points(model, target),
        )
        self._offer_brushes(model, alone=not others)

    def _points(self, model: Model, target: str) -> Points:
        data, plane = self.document.design.data, self._plane
        if data is None or data.problem is None:
            return Points(np.empty(0), np.empty(0), np.empty(0))
        targets = target_numbers(model, data, target, data.sample)

        def coordinates(at: int) -> Floats:
            source = model.encoder.inputs[at]
            cells = source.cells(data.table.column(source.name).take(data.sample)).astype(float)
            if source.kind != "nominal":
                return cells
            return np.where(
                cells < 0,
                np.nan,
                cells + np.random.default_rng(at).uniform(-0.25, 0.25, len(cells)),
            )

        xs, ys = coordinates(plane.x), targets if plane.y is None else coordinates(plane.y)
        known = np.isfinite(xs) & np.isfinite(ys)
        plan = self._kept_plan
        tested = np.isin(data.sample, next(plan.splits(data.problem)).test)[known] if plan else None
        return Points(xs[known], ys[known], targets[known], tested)

    @property
    def _kept_plan(self) -> TestPlan | None:
        """The way of testing, if the network on screen is the tested one."""
        run = self.document.run
        plan = run.design.resolved_plan() if run and run.snapshot else None
        return plan if plan and plan.keep_tested else None

    def _offer_brushes(self, model: Model, *, alone: bool) -> None:
        data, inputs = self.document.design.data, model.encoder.inputs
        fits = (
            len(inputs) == 2 if model.classes else len(inputs) == 1 and len(model.target.names) == 1
        )
        allowed = alone and fits and all(source.kind == "numeric" for source in inputs)
        # A point cannot be put in a formula's column, nor in a target made of one-hot columns.
        editable = raw_names(data.whole) if data and data.table.rows < MOST_EDITED_ROWS else ()
        allowed = allowed and {*model.encoder.numbers, *model.target.names} <= set(editable)
        brushes: dict[int | None, str] = {None: "Add points…"}
        if allowed:
            brushes |= {at: f"Add {name}" for at, name in enumerate(model.classes or ["a point"])}
        self.brush.offer(brushes, self.brush.value if self.brush.value in brushes else None)
        self.brush.setVisible(allowed)
        self._pick_brush(self.brush.value)

    def _add_point(self, point: QPointF) -> None:
        document, brush = self.document, self.brush.value
        data, model = document.design.data, document.model
        if brush is None or data is None or model is None:
            return
        x, y, target = self._names["x"] or "", self._names["y"], model.target.names[0]
        cells = {x: float(f"{point.x():.5g}"), y or target: float(f"{point.y():.5g}")}
        if model.classes:
            written = data.whole.column(target)
            cells[target] = (
                written.labels.index(model.classes[brush])
                if written.has_labels
                else float(model.classes[brush])
            )
        roles = replace(
            data.choices, targets=data.roles.targets, used=data.roles.inputs, task=data.roles.task
        )
        edited = replace(data.with_table(with_row(data.whole, cells)), choices=roles)
        was_running = self.bench.training.running
        document.edit("Add point", data=edited, start_model=model if document.is_trained else None)
        if was_running:
            with self.bench.explaining():
                self.bench.training.start_new()


def _slice(
    model: Model, data: Data | None, names: dict[str, str | None], fixed: dict[str, float]
) -> _Slice:
    """With the `names` that were chosen, where the model still has them."""
    known = model.encoder.numbers
    lost = names.get("x") not in known or names.get("y") not in (*known, None)
    usual = _most_telling_first(model, data) if lost or len(known) > MOST_LISTED else list(known)
    if lost:
        names["x"], names["y"] = usual[0], usual[1] if len(usual) > 1 else None
    if names.get("target") not in model.target.names:
        names["target"] = model.target.names[0]
    offered = {*usual[:MOST_LISTED], names["x"], names["y"]}
    x, y = known[names["x"] or ""], None if names["y"] is None else known[names["y"]]
    plane = Plane.across(model, x, y, allowed_values(model.encoder.inputs, fixed))
    cost = model.network.length + UNIT_COST * sum(model.network.sizes)
    finest = FINEST_GRID if _is_smooth(model) else SHARP_GRID
    cells = max(COARSEST_GRID, min(finest, int((GRID_WORK / cost) ** 0.5)))
    grid = plane.features(model, min(CURVE_CELLS, cells * cells) if y is None else cells)
    return _Slice(names, [name for name in known if name in offered], plane, grid)


def _is_smooth(model: Model) -> bool:
    return all(layer.traits.has_slope for layer in model.network.layers)


def _most_telling_first(model: Model, data: Data | None) -> list[str]:
    """The two numeric inputs that go most with the target, in the table's order, then the rest."""
    inputs = model.encoder.inputs
    strengths = np.zeros(len(inputs))
    if data and data.problem and len(inputs) > 2:
        features = model.encoder.encode(model.encoder.cells(data.table.take(data.sample)))
        target = data.problem.targets[0].values[data.sample]
        wanted = np.eye(len(model.classes))[target] if model.classes else target[:, None]
        with np.errstate(all="ignore"):
            x, y = ((m - m.mean(axis=0)) / m.std(axis=0) for m in (features, wanted))
            by_unit = np.square(np.nan_to_num(x).T @ np.nan_to_num(y)).sum(axis=1)
        strengths = np.array([by_unit[span].max(initial=0) for span in model.encoder.spans])
    ranked = sorted(
        range(len(inputs)), key=lambda at: (inputs[at].kind == "nominal", -strengths[at])
    )
    return [inputs[at].name for at in sorted(ranked[:2]) + ranked[2:]]

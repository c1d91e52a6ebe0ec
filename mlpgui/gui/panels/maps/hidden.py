"""The hidden space: the table's rows as one layer sees them."""

from functools import partial

import numpy as np

from mlpgui.data.encoding.encoder import Input
from mlpgui.data.table import Floats, Integers
from mlpgui.evaluation.explain.projection import SETTLING_ROUNDS, covering, main_directions
from mlpgui.evaluation.explain.slices import (
    even_grid,
    from_layer,
    grid_activations,
    grid_answers,
    straight_boundaries,
)
from mlpgui.experiment.data import Data
from mlpgui.gui.kit.theme import theme
from mlpgui.gui.kit.widgets import Choice, label, row
from mlpgui.gui.panels.maps.page import DIRECTIONS, MapPage, colour_hint, target_numbers
from mlpgui.gui.panels.network.pane import is_live
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.maps.boundary import BoundaryPlot, Points
from mlpgui.network.edits import Unit
from mlpgui.network.model import Model

MOST_POINTS, FEWEST_POINTS, MOST_WORK = 400, 40, 30_000_000
MOST_LISTED, MOST_NAMED_ROWS = 200, 8
LIVE_ROUNDS, REGION_CELLS = 3, 64


class HiddenSpacePage(MapPage):
    def __init__(self, bench: Workbench) -> None:
        self.plot = BoundaryPlot("Hidden space")
        super().__init__(bench, self.plot)
        self.layer = Choice(
            "Layer", "The layer whose view of the rows is drawn.", self._choose_layer, 5
        )
        explanation = (
            "A unit, or a direction in which the rows spread most. "
            "Selecting two units of a layer in the diagram picks them too."
        )
        self.axes = tuple(
            Choice(name, explanation, partial(self._choose, at), 10)
            for at, name in enumerate(("Across", "Up"))
        )
        self.controls.setLayout(
            row(self.layer, label("Across"), self.axes[0], label("Up"), self.axes[1])
        )
        self._layer = 0
        self._sizes: tuple[int, ...] = ()
        self._pair: tuple[int, int] | None = None
        self._directions: Floats | None = None
        self._framed: tuple[object, ...] = ()
        self._ranges: list[tuple[float, float] | None] = [None, None]
        self.follow(self._refresh, self.document.weights_changed, bench.sample.ready, theme.changed)
        self.follow(self._take_selection, self.document.selected)

    def _take_selection(self) -> None:
        match self.document.selection:
            case (Unit() as first, Unit() as second) if (
                first.layer == second.layer < len(self._sizes) - 1
            ):
                self._layer, self._pair = first.layer, (first.number, second.number)
                self._refresh()

    def _choose_layer(self, layer: int) -> None:
        self._layer, self._pair = layer, None
        self._refresh()

    def _choose(self, axis: int, unit: int | None) -> None:
        other = self.axes[1 - axis].value
        if unit is not None and other in (None, unit):
            other = (unit + 1) % self._sizes[self._layer]
        self._pair = None if unit is None else (other, unit) if axis else (unit, other)
        self._refresh()

    def _refresh(self) -> None:
        model, data = self.document.model, self.document.design.data
        rows = self.bench.sample.rows(model) if model else None
        self.show_reason("" if rows else "The rows of the table will be drawn here.")
        if model is None or data is None or rows is None:
            return
        network = model.network
        if network.sizes != self._sizes:
            self._sizes, self._layer, self._pair = network.sizes, len(network.sizes) - 2, None
        most = min(MOST_POINTS, max(FEWEST_POINTS, MOST_WORK // network.length))
        some = slice(None, None, -(-len(rows.numbers) // most))
        values = network.activations(model.weights, rows.features[some])[self._layer]
        size = values.shape[1]
        pair = self._pair or ((0, size - 1) if size <= 2 else None)
        places = self._project(values) if pair is None else values[:, pair]
        if size == 1:
            places = np.column_stack(
                [places[:, 0], np.random.default_rng(0).uniform(-1, 1, len(places))]
            )
        self._offer(model, pair)
        self._draw(model, data, rows.numbers[some], places, pair)

    def _project(self, values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            offsets = values - values.mean(axis=0)
            following = is_live(self.bench) and self._directions is not None
            rounds = LIVE_ROUNDS if following else SETTLING_ROUNDS
            self._directions = main_directions(offsets, self._directions, rounds)
            places: Floats = offsets @ self._directions.T
        return places

    def _offer(self, model: Model, pair: tuple[int, int] | None) -> None:
        layer, sizes = self._layer, self._sizes
        hidden = {at: f"Layer {at}" for at in range(1, len(sizes) - 1)}
        self.layer.offer({0: "Inputs"} | hidden, layer)
        listed = sorted({*range(min(MOST_LISTED, sizes[layer])), *(pair or ())})
        units: dict[int | None, str] = {unit: model.unit_name(layer, unit) for unit in listed}
        for at, choice in enumerate(self.axes):
            choice.offer(
                ({None: DIRECTIONS[at]} if sizes[layer] > 2 else {}) | units,
                pair[at] if pair else None,
            )
            choice.setEnabled(sizes[layer] > 1)

    def _draw(
        self, model: Model, data: Data, rows: Integers, places: Floats, pair: tuple[int, int] | None
    ) -> None:
        layer, size = self._layer, self._sizes[self._layer]
        traits, live = model.network.layers[layer].traits, is_live(self.bench)
        bounded = pair is not None and layer > 0 and (traits.saturates or not traits.has_slope)
        self._ranges = [
            traits.span if bounded and at < size else covering(own, earlier if live else None)
            for at, (own, earlier) in enumerate(zip(places.T, self._ranges, strict=True))
        ]
        names = [model.unit_name(layer, unit) for unit in pair] if pair else list(DIRECTIONS)
        names[1] = names[1] if size > 1 else ""
        x, y = (
            Input(name, "numeric", (), low=ends[0], high=ends[1])
            for name, ends in zip(names, self._ranges, strict=True)
            if ends
        )
        known = np.isfinite(places).all(axis=1)
        target = model.target.names[0]
        points = Points(
            places[known, 0], places[known, 1], target_numbers(model, data, target, rows[known])
        )
        if (framed := (x, y, data, model.classes)) != self._framed:
            self._framed = framed
            self.plot.show_data(x, y, target, model.classes, points)
        self.plot.move_points(points, _row_names(model, data, rows[known]))
        whole = size == 2 and pair is not None and model.network.is_chain
        if whole and pair:
            rest = from_layer(model, layer)
            layers = grid_activations(rest, even_grid(x, y, REGION_CELLS)[..., list(pair)])
            answers = grid_answers(rest, layers)
            self.plot.show_answers(answers, straight_boundaries(rest, layers))
        else:
            self.plot.show_answers(None)
        where = "the inputs give it" if layer == 0 else "this layer sees it"
        shades = "Shades are answers." if whole else ""
        self.set_caption(f"Each dot is a row, as {where}.", shades, colour_hint(model))


def _row_names(model: Model, data: Data, rows: Integers) -> tuple[str, ...]:
    """A truth table's rows are named by their inputs, to be found again after they have moved."""
    inputs = model.encoder.inputs
    if len(rows) > MOST_NAMED_ROWS or len(inputs) > MOST_NAMED_ROWS:
        return ()
    columns = [data.table.column(source.name) for source in inputs]
    cells = ([column.text(at)[:6].replace("-", "−") for column in columns] for at in rows.tolist())
    return tuple(f"({', '.join(own)})" if len(own) <= 3 else "".join(own) for own in cells)

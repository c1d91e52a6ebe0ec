"""A model's answers over a plane of one or two inputs, with the others held still."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from mlpgui.data.encoding.encoder import Input
from mlpgui.data.encoding.targets import NumberTarget
from mlpgui.data.table import Floats
from mlpgui.network.model import Model
from mlpgui.network.network import Layer, Network

MARGIN = 0.1
MOST_LINES = 8


def extent(source: Input) -> tuple[float, float]:
    """The training range with a margin. Labels stand at 0, 1, 2 and so on."""
    if source.kind == "nominal":
        return -0.5, max(1, len(source.labels)) - 0.5
    margin = 2 * MARGIN * (source.high / 2 - source.low / 2) or max(1.0, abs(source.high) * MARGIN)
    # Below 0 a logarithm is held at its floor, which would paint a wide band that means nothing.
    is_shaped = source.kind == "numeric" and any(feature.formula for feature in source.features)
    below = margin / 5 if is_shaped and 0 <= source.low < margin else margin
    return source.low - below, source.high + margin


@dataclass(frozen=True)
class Plane:
    """`x` and `y` are positions among the model's inputs. `fixed` has a value for every input."""

    x: int
    y: int | None
    fixed: tuple[float, ...]

    @staticmethod
    def across(
        model: Model, x: int, y: int | None, chosen: Mapping[str, float] | None = None
    ) -> "Plane":
        """Inputs that `chosen` does not name are held at their typical values."""
        return Plane(
            x, y, tuple((chosen or {}).get(s.name, s.typical) for s in model.encoder.inputs)
        )

    def features(self, model: Model, cells: int) -> Floats:
        """The encoded centres of a grid, as rows × columns × input units. Row 0 has the lowest y."""
        encoder, shares = model.encoder, (np.arange(cells) + 0.5) / cells

        def as_cells(number: int, values: Floats) -> Floats:
            return np.rint(values) if encoder.inputs[number].kind == "nominal" else values

        def line(along: int) -> Floats:
            low, high = extent(encoder.inputs[along])
            return as_cells(along, low * (1 - shares) + high * shares)

        columns = [as_cells(at, np.full(cells, value)) for at, value in enumerate(self.fixed)]
        columns[self.x] = line(self.x)
        first_row = encoder.encode(columns)
        if self.y is None:
            return first_row[None]
        columns = [values[:1] for values in columns]
        columns[self.x] = np.tile(line(self.x), cells)
        columns[self.y] = np.repeat(line(self.y), cells)
        grid = np.tile(first_row, (cells, 1))
        encoder.recode(grid, self.y, columns)
        return grid.reshape(cells, cells, -1)

    def activations(self, model: Model, cells: int) -> list[Floats]:
        return grid_activations(model, self.features(model, cells))


def grid_activations(model: Model, grid: Floats) -> list[Floats]:
    """Each layer's values as rows × columns × units."""
    with np.errstate(over="ignore"):
        weights = model.weights.astype(np.float32)
        rows = grid.reshape(-1, grid.shape[2]).astype(np.float32)
    return [
        values.reshape(*grid.shape[:2], -1) for values in model.network.activations(weights, rows)
    ]


def even_grid(x: Input, y: Input, cells: int) -> Floats:
    """The centres of a grid over two numbers as they are, as rows × columns × 2."""
    shares = (np.arange(cells) + 0.5) / cells
    return np.stack(np.meshgrid(*(np.interp(shares, (0, 1), extent(s)) for s in (x, y))), axis=2)


def grid_answers(model: Model, layers: list[Floats]) -> Floats:
    """Rows × columns × classes or targets, from `grid_activations`.

    Under a threshold, the probabilities are tilted so that two classes draw level there.
    """
    rows, columns, _ = layers[-1].shape
    with np.errstate(all="ignore"):
        answers = model.target.decode(layers[-1].reshape(rows * columns, -1).astype(np.float64))
        if model.threshold is not None:
            answers = answers * (model.threshold, 1 - model.threshold)
            answers /= answers.sum(axis=1, keepdims=True)
    return answers.reshape(rows, columns, -1)


def from_layer(model: Model, layer: int) -> Model:
    """What a chain of layers does with one layer's values. Its encoder no longer applies."""
    network, weights = model.network, model.weights
    rest = Network.chain([Layer(network.sizes[layer]), *network.layers[layer + 1 :]])
    parts = [network.matrix(weights, link).ravel() for link in network.links[layer:]]
    biases = weights[network.bias_start(layer + 1) :]
    return replace(model, network=rest, weights=np.concatenate([*parts, biases]))


def straight_boundaries(model: Model, layers: list[Floats]) -> list[Floats]:
    """The lines that single units draw on a grid: each hard limit's, or a lone layer's between
    two classes. A line has a row of x and y for each point, as shares of the plane's sides."""
    network = model.network
    if not network.layers[1].traits.has_slope and network.sizes[1] <= MOST_LINES:
        with np.errstate(all="ignore"):
            margins = network.sums(model.weights, layers, 1)
    elif len(network.layers) == 2 and len(model.classes) == 2:
        margins = np.diff(grid_answers(model, layers), axis=2)
    else:
        return []
    return [line for unit in np.moveaxis(margins, 2, 0) if len(line := _zero_line(unit)) > 1]


def _zero_line(values: Floats) -> Floats:
    """Where values that only rise or fall along each axis pass zero, by interpolation."""
    found = []
    for turned in (False, True):
        grid = values.T if turned else values
        rows, columns = np.nonzero((grid[:, :-1] < 0) != (grid[:, 1:] < 0))
        before, after = grid[rows, columns], grid[rows, columns + 1]
        with np.errstate(all="ignore"):
            along = (columns + 0.5 + before / (before - after)) / grid.shape[1]
        points = np.column_stack([along, (rows + 0.5) / grid.shape[0]])
        found.append(points[:, ::-1] if turned else points)
    line: Floats = np.vstack(found)
    line = line[np.isfinite(line).all(axis=1)]
    return line[np.argsort(line[:, np.ptp(line, axis=0).argmax()])] if len(line) else line


def unit_parts(model: Model, layers: list[Floats], target: int) -> Floats | None:
    """Along a curve, what each unit of a lone hidden layer adds to a number: points × units."""
    network = model.network
    adds_up = (
        network.is_chain and len(network.layers) == 3 and network.output.activation == "identity"
    )
    if not adds_up or not isinstance(model.target, NumberTarget):
        return None
    outgoing = network.matrix(model.weights, network.links[1])[target]
    with np.errstate(all="ignore"):
        parts: Floats = layers[1][0] * outgoing * model.target.scales[target]
    return parts

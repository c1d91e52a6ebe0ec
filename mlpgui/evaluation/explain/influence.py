"""How much each unit sways a network's outputs, and the choice of a wide layer's leading units."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from mlpgui.data.table import Floats, Integers
from mlpgui.network.network import Network

MOST_ROWS, FEWEST_ROWS, MOST_WORK = 256, 8, 4_000_000


@dataclass(frozen=True, eq=False)
class Influence:
    """For each layer, a number for each unit.

    `spread` is the standard deviation of its value over the rows. `by_value` and `by_sum` are the
    mean sizes of the gradient of the output layer's sums, by the unit's value and by its sum.
    """

    spread: list[Floats]
    by_value: list[Floats]
    by_sum: list[Floats]

    def of_units(self, layer: int) -> Floats:
        """How far the outputs move when a unit moves as much as it usually does."""
        return self.spread[layer] * self.by_value[layer]


def influence(network: Network, weights: Floats, features: Floats | None) -> Influence:
    """Between some of the encoded rows or, where there are none, over random inputs."""
    random = np.random.default_rng(0)
    count = min(MOST_ROWS, max(FEWEST_ROWS, MOST_WORK // network.length))
    if features is None:
        features = random.uniform(-1, 1, (count, network.sizes[0]))
    features = between(features[:: -(-len(features) // count)])
    last = len(network.layers) - 1
    with np.errstate(all="ignore"):
        values = network.activations(weights, features)
        # With random signs on the outputs, one pass back estimates the sum over all of them.
        signs = random.choice([-1.0, 1.0], values[last].shape)
        if network.output.traits.whole_layer:
            signs -= signs.mean(axis=1, keepdims=True)
        by_value = [*(np.zeros_like(layer) for layer in values[:last]), signs]
        by_sum = list(by_value)
        for layer in range(last, 0, -1):
            if layer < last:
                sums = network.sums(weights, values, layer)
                by_sum[layer] = by_value[layer] * network.layers[layer].traits.slope(sums)
            for link in network.links_into(layer):
                by_value[link.source] += by_sum[layer] @ network.matrix(weights, link)
        spread = [np.nan_to_num(layer.std(axis=0), posinf=0.0) for layer in values]
        return Influence(spread, list(map(_sizes, by_value)), list(map(_sizes, by_sum)))


def between(rows: Floats) -> Floats:
    """On the way from each row to another. At a label's 0 and 1, a network tends to be flat."""
    random = np.random.default_rng(0)
    mixed: Floats = rows + random.random((len(rows), 1)) * (random.permutation(rows) - rows)
    return mixed


def leading(
    scores: Floats,
    count: int,
    earlier: Integers | None = None,
    margin: float = 1.0,
    pinned: Collection[int] = (),
) -> Integers:
    """The `count` units with the highest scores, the `pinned` first among them, in their order.

    Given an `earlier` choice, its units keep their places until others beat them by `margin`.
    """
    scores = scores.astype(np.float64)
    if earlier is not None:
        scores[earlier] *= margin
    scores[list(pinned)] = np.inf
    best = np.sort(np.argsort(-scores, kind="stable")[:count])
    if earlier is None or len(earlier) != count:
        return best
    places = earlier.copy()
    places[~np.isin(earlier, best)] = np.setdiff1d(best, earlier)
    return places


def _sizes(rows: Floats) -> Floats:
    sizes: Floats = np.nan_to_num(np.abs(rows).mean(axis=0), posinf=0.0)
    return sizes

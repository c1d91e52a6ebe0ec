"""Random weights to start from."""

import math
from collections.abc import Callable

import numpy as np

from mlpgui.data.table import Floats
from mlpgui.network.network import Network

Bounds = Callable[[int, int, float], tuple[float, float]]

# From fan-in, fan-out and the chosen range to the largest weight and the largest bias.
SCHEMES: dict[str, Bounds] = {
    "uniform": lambda fan_in, fan_out, limit: (limit, limit),
    "fan-in": lambda fan_in, fan_out, limit: (fan_in**-0.5, fan_in**-0.5),
    "glorot": lambda fan_in, fan_out, limit: (math.sqrt(6 / (fan_in + fan_out)), 0.0),
    "he": lambda fan_in, fan_out, limit: (math.sqrt(6 / fan_in), 0.0),
}


def random_weights(network: Network, scheme: str, seed: int, limit: float = 0.5) -> Floats:
    weights = np.random.default_rng(seed).uniform(-1, 1, network.length)
    for number, layer in enumerate(network.layers[1:], 1):
        largest, largest_bias = SCHEMES[scheme](network.fan_in(number), layer.size, limit)
        network.biases(weights, number)[:] *= largest_bias
        for link in network.links_into(number):
            network.matrix(weights, link)[:] *= largest
    return network.masked(weights)

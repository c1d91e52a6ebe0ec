"""The activation functions, as a finished model computes them."""

from collections.abc import Callable

import numpy as np

from mlpgui.data.table import Floats

LEAK = 0.01


def _gated(top: Floats | float, sums: Floats) -> Floats:
    """top / (1 + e^−sums), in one array: on a large table, allocating costs as much as `exp`."""
    values = np.negative(sums, out=np.empty_like(sums))
    with np.errstate(over="ignore"):
        np.exp(values, out=values)
    values += 1
    return np.divide(top, values, out=values)


def _softmax(sums: Floats) -> Floats:
    powers = np.exp(sums - sums.max(axis=-1, keepdims=True))
    shares: Floats = powers / powers.sum(axis=-1, keepdims=True)
    return shares


ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {
    "identity": lambda sums: sums,
    "sigmoid": lambda sums: _gated(1.0, sums),
    "tanh": np.tanh,
    "relu": lambda sums: np.maximum(sums, 0),
    "leaky-relu": lambda sums: np.maximum(sums, LEAK * sums),
    "silu": lambda sums: _gated(sums, sums),
    "step": lambda sums: (sums >= 0).astype(sums.dtype),
    "softmax": _softmax,
}

HIDDEN_ACTIVATIONS = tuple(name for name in ACTIVATIONS if name != "softmax")

ACTIVATION_TITLES = {
    "identity": "identity",
    "sigmoid": "sigmoid",
    "tanh": "tanh",
    "relu": "ReLU",
    "leaky-relu": "leaky ReLU",
    "silu": "SiLU",
    "step": "hard limit",
    "softmax": "softmax",
}

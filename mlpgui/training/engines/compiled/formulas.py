"""Each activation, loss and update rule, on vectors. One row and a batch both come here."""

from mlpgui.network.activations import LEAK
from mlpgui.training.engines.base import (
    ADAM_EPSILON,
    RPROP_GROWTH,
    RPROP_LARGEST,
    RPROP_SHRINKAGE,
    RPROP_SMALLEST,
)
from mlpgui.training.engines.compiled.codes import ACTIVATION_CODES, CROSS_ENTROPY, HUBER, SQUARED
from mlpgui.training.engines.compiled.language.simd import (
    exp,
    exp_ratio,
    log,
    magnitude,
    multiply_add,
    sqrt,
)
from mlpgui.training.engines.compiled.language.values import Value, least, most, where

SIGMOID, TANH, RELU, LEAKY_RELU, SILU, STEP = (
    ACTIVATION_CODES[name] for name in ("sigmoid", "tanh", "relu", "leaky-relu", "silu", "step")
)


def activation(kind: int, z: Value, one: Value) -> tuple[Value, Value]:
    """The value and the slope. Softmax needs the whole row, so here it passes through."""
    if kind == RELU:
        return most(z, 0), where(z > 0, one, 0)
    if kind in (SIGMOID, SILU):
        above, below = exp_ratio(z)
        share = above / (above + below)
        slope = multiply_add(-share, share, share)
        return (share, slope) if kind == SIGMOID else (z * share, multiply_add(z, slope, share))
    if kind == TANH:
        above, below = exp_ratio(z + z)
        value = (above - below) / (above + below)
        return value, multiply_add(-value, value, 1)
    if kind == LEAKY_RELU:
        slope = where(z > 0, one, LEAK)
        return z * slope, slope
    if kind == STEP:
        # A slope of 1 turns gradient descent into the perceptron rule.
        return where(z < 0, 0, one), one
    return z, one


def unit_loss(
    kind: int, z: Value, output: Value, wanted: Value, share: Value
) -> tuple[Value, Value]:
    """One output unit's loss and its derivative. `share` is 1 / the number of outputs.

    Cross-entropy is that of a sigmoid unit, and its derivative is already by the sum z.
    """
    error = output - wanted
    if kind == SQUARED:
        return error * error * share, (error + error) * share
    if kind == HUBER:
        capped = most(least(error, 1), -1)
        return capped * (error - 0.5 * capped) * share, capped * share
    if kind == CROSS_ENTROPY:
        return most(z, 0) - z * wanted + log(1 + exp(-magnitude(z))), error
    return 0.5 * error * error, error


def momentum_change(previous: Value, descent: Value, momentum: Value) -> Value:
    """Δ = −rate × gradient + momentum × previous Δ, where `descent` is the first term."""
    return multiply_add(momentum, previous, descent)


def adam_direction(
    gradient: Value, mean: Value, square: Value, momentum: Value, square_decay: Value, unbias: Value
) -> tuple[Value, Value, Value]:
    """The direction to move against, and the new running mean and square."""
    mean = multiply_add(momentum, mean - gradient, gradient)
    square = multiply_add(square_decay, square, (1 - square_decay) * gradient * gradient)
    return mean / multiply_add(sqrt(square), unbias, ADAM_EPSILON), mean, square


def rprop_change(
    gradient: Value, previous: Value, size: Value, rate: Value
) -> tuple[Value, Value, Value]:
    """The change, the gradient to remember and the new step size. A size of 0 is a first step."""
    size = where(size > 0, size, rate)
    agreement = gradient * previous
    size = where(
        agreement > 0, size * RPROP_GROWTH, where(agreement < 0, size * RPROP_SHRINKAGE, size)
    )
    size = most(least(size, RPROP_LARGEST), RPROP_SMALLEST)
    gradient = where(agreement < 0, 0, gradient)
    return where(gradient > 0, -size, where(gradient < 0, size, 0)), gradient, size

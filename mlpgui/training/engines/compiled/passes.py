"""The forward and backward passes over some rows of a tile."""

import math

from mlpgui.training.engines.compiled.codes import CROSS_ENTROPY, ELEMENTWISE, LOSS_CODES, SOFTMAX
from mlpgui.training.engines.compiled.formulas import activation, unit_loss
from mlpgui.training.engines.compiled.language.control import (
    apart,
    cases,
    loop,
    when,
    whether,
)
from mlpgui.training.engines.compiled.language.processor import prefetch
from mlpgui.training.engines.compiled.language.simd import (
    exp,
    first,
    lane,
    lanes,
    largest,
    load,
    load_first,
    log,
    multiply_add,
    random_bits,
    spread,
    store,
    stretches,
    total,
)
from mlpgui.training.engines.compiled.language.values import (
    Operand,
    Pointer,
    Record,
    Value,
    Variable,
    either,
    least,
    most,
    where,
    whole_part,
)
from mlpgui.training.engines.compiled.matrices import Matrix, Product
from mlpgui.training.engines.compiled.sparse import multiply, zeros_pay
from mlpgui.training.engines.compiled.target import CACHE_LINE

LOOK_AHEAD = 8
CHAINS = 2
"""Vectors activated at once, as each is a long chain of steps that wait for one another."""
NOISE_WIDTH = math.sqrt(12)
RANDOM_RANGE = 2.0**32


@apart
def take_rows(
    job: Record, position: Value, top: Value, rows: Value, noise: Value, key: Value
) -> None:
    """Copy rows to the input layer, with even noise of that deviation."""
    inputs, features = job.layers[0], job.features
    size, step = inputs.size, lanes(features)
    whole, scale = size & -step, spread(features, noise * (NOISE_WIDTH / RANDOM_RANGE))

    def put(row: Value, unit: Value, value: Value, noisy: bool) -> None:
        if noisy:
            value = multiply_add(scale, random_bits(features, key + row * size + unit), value)
        store(inputs.values, row * inputs.stride + unit, value)

    for noisy in whether(noise > 0):
        for row in loop(top, top + rows):
            ahead = job.order[least(position + row + LOOK_AHEAD, job.rows - 1)]
            for cell in loop(0, size + step, CACHE_LINE // features.dtype.itemsize):
                prefetch(features + ahead * size + cell)
            prefetch(job.wanted_rows + ahead)
            prefetch(job.row_weights + ahead)
            cells = features + job.order[position + row] * size
            for unit in loop(0, whole, step):
                put(row, unit, load(cells, unit), noisy)
            with when(whole < size):
                put(row, whole, load_first(cells, whole, size - whole), noisy)


def add_up(job: Record, layer: Record, top: Value, rows: Value) -> None:
    """Each unit's bias plus its weighted inputs."""
    sums, biases = Matrix(layer.errors, layer.stride).part(top, 0), job.blocks[layer.blocks].weights
    for number in loop(layer.blocks + 1, layer.blocks_end):
        link = job.blocks[number]
        base = sums.unless(number == layer.blocks + 1, Matrix.repeating(biases))
        inputs = Matrix(link.inputs, link.input_stride).part(top, 0)
        weights, shape = Matrix(link.weights, layer.stride), (rows, link.rows, layer.width)
        _multiply_rows(Product(sums, base, inputs, 1, weights, *shape, biases.null()))


def _multiply_rows(product: Product) -> None:
    steps = product.steps
    multiply(product, zeros_pay(product.a, product.rows, steps, steps, product.columns))


@apart
def activate(layer: Record, top: Value, rows: Value, dropout: Value, key: Value) -> None:
    sums, kept = layer.errors, 1 / (1 - dropout)
    lowest_kept = whole_part((dropout - 0.5) * RANDOM_RANGE)
    for kind in cases(layer.activation, (*ELEMENTWISE, SOFTMAX)):
        if kind == SOFTMAX:
            softmax(layer, top, rows)
            continue
        for unit, vectors in stretches(sums, layer.width, CHAINS):
            for row in loop(top, top + rows):
                at, one = row * layer.stride + unit, spread(sums, 1, vectors)
                value, slope = map(Variable, activation(kind, load(sums, at, vectors), one))
                with when(dropout > 0):
                    bits = random_bits(sums, key + row * layer.size + unit, vectors)
                    factor = where(bits < lowest_kept, 0, spread(sums, kept, vectors))
                    value.set(value * factor)
                    slope.set(slope * factor)
                store(layer.values, at, value)
                store(layer.slopes, at, slope)


@apart
def softmax(layer: Record, top: Operand, rows: Operand) -> None:
    """Fill in the values. Each row's first slope gives way to the log of its Σ e^z.

    Three short loops let the processor work on many rows at once, where one long one would not.
    """
    sums, values, logs = layer.errors, layer.values, layer.slopes
    size, stride, step = layer.size, layer.stride, lanes(sums)
    start, stop, final = stride * top, stride * (top + rows), layer.width - step
    real = first(sums, size - final)
    for row in loop(start, stop, stride):
        peaks = Variable(where(real, load(sums, row + final), -math.inf))
        for unit in loop(0, final, step):
            peaks.set(most(peaks, load(sums, row + unit)))
        logs[row] = largest(peaks)
    for row in loop(start, stop, stride):
        peak = logs[row]
        for unit in loop(0, final, step):
            store(values, row + unit, exp(load(sums, row + unit) - peak))
        store(values, row + final, where(real, exp(load(sums, row + final) - peak), 0))
    for row in loop(start, stop, stride):
        powers = Variable(load(values, row + final))
        for unit in loop(0, final, step):
            powers += load(values, row + unit)
        whole = total(powers)
        share = 1 / whole
        for unit in loop(0, layer.width, step):
            store(values, row + unit, load(values, row + unit) * share)
        logs[row] += lane(log(spread(sums, whole)))


def output_error(
    job: Record, z: Value, output: Value, slope: Value, wanted: Pointer, unit: Value, factor: Value
) -> tuple[Value, Value]:
    """The loss of a vector of output units, and `factor` × its slope by their sums."""
    layer, goal = job.layers[job.last], load(wanted, unit)
    real, cost, error = first(wanted, layer.size - unit), Variable(z), Variable(z)
    for loss in cases(job.loss, LOSS_CODES.values()):
        own, pull = unit_loss(loss, z, output, goal, spread(wanted, layer.share))
        cost.set(own)
        error.set(pull * factor if loss == CROSS_ENTROPY else pull * factor * slope)
    return where(real, cost, 0), where(real, error, 0)


def output_loss(
    job: Record, row: Operand, wanted: Pointer, factor: Value, learning: Value
) -> Value:
    """One row's loss. When learning, its sums give way to `factor` × the loss's slope by them."""
    layer = job.layers[job.last]
    size, at, step = layer.size, layer.stride * row, lanes(wanted)
    sums, values, slopes = layer.errors + at, layer.values + at, layer.slopes + at
    losses, is_softmax = Variable(spread(sums, 0)), layer.activation == SOFTMAX
    for cancels in whether(is_softmax & (job.loss == CROSS_ENTROPY)):
        if cancels:
            log_sum = slopes[0]
            for unit in loop(0, size, step):
                goal = where(first(sums, size - unit), load(wanted, unit), 0)
                losses.set(multiply_add(goal, log_sum - load(sums, unit), losses))
                with when(learning):
                    store(sums, unit, (load(values, unit) - goal) * factor)
            continue
        pulls = Variable(spread(sums, 0))
        for unit in loop(0, size, step):
            z, output = load(sums, unit), load(values, unit)
            slope = where(is_softmax, 1, load(slopes, unit))
            cost, error = output_error(job, z, output, slope, wanted, unit, factor)
            losses += cost
            with when(learning):
                pulls.set(multiply_add(error, output, pulls))
                store(sums, unit, error)
        with when(learning & is_softmax):
            pull = total(pulls)
            for unit in loop(0, size, step):
                store(sums, unit, load(values, unit) * (load(sums, unit) - pull))
    return total(losses)


def wanted_of(job: Record, example: Value) -> Pointer:
    wanted: Pointer = job.wanted + job.wanted_rows[example] * job.layers[job.last].size
    return wanted


@apart
def tile_losses(
    job: Record, position: Value, top: Value, rows: Value, share: Value, learning: Value
) -> None:
    """`share` is a row's part in its batch."""
    for row in loop(top, top + rows):
        example = job.order[position + row]
        weight = job.row_weights[example]
        loss = output_loss(job, row, wanted_of(job, example), weight * share, learning)
        job.row_losses[row] = weight * loss


def pass_back(job: Record, number: Value, top: Value, rows: Value) -> None:
    """A hidden layer's errors, from those of the layers that it feeds."""
    layer, fresh = job.layers[number], Variable(True)
    errors = Matrix(layer.errors, layer.stride).part(top, 0)
    slopes = layer.slopes + top * layer.stride
    for at in loop(layer.blocks_end + 1, layer.last_link_out + 1):
        link = job.blocks[at]
        with when(link.source == number):
            fed, base = job.layers[link.target], errors.unless(fresh, Matrix.repeating(job.zeros))
            later = Matrix(fed.errors, fed.stride).part(top, 0)
            mirror, shape = Matrix(link.mirror, layer.stride), (rows, fed.size, layer.width)
            scales = either(at == layer.last_link_out, slopes, slopes.null())
            _multiply_rows(Product(errors, base, later, 1, mirror, *shape, scales))
            fresh.set(False)

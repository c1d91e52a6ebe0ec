"""From a tile's errors to gradients, and from gradients to new weights."""

from mlpgui.training.engines.compiled.codes import (
    ADAM,
    DESCENT,
    FIRST_MOMENT,
    GRADIENT,
    MASK,
    NO_UPDATE,
    RPROP,
    SECOND_MOMENT,
    UNITS_AT_ONCE,
)
from mlpgui.training.engines.compiled.formulas import adam_direction, momentum_change, rprop_change
from mlpgui.training.engines.compiled.language.control import (
    apart,
    as_long_as,
    cases,
    loop,
    when,
    whether,
)
from mlpgui.training.engines.compiled.language.simd import (
    lanes,
    load,
    multiply_add,
    spread,
    sqrt,
    store,
)
from mlpgui.training.engines.compiled.language.values import (
    Record,
    Value,
    Variable,
    either,
    least,
    where,
)
from mlpgui.training.engines.compiled.matrices import Product, column_totals, transpose
from mlpgui.training.engines.compiled.sparse import multiply, zeros_pay


def power(base: Value, exponent: Value) -> Value:
    result, square, left = Variable(1.0), Variable(base), Variable(exponent)
    with as_long_as(lambda: left > 0):
        result.set(where(left & 1 == 1, result * square, result))
        square.set(square * square)
        left.set(left >> 1)
    return result.now()


def adam_corrections(job: Record, age: Value) -> tuple[Value, Value]:
    """What the running mean, and the root of the running square, lack after so many steps."""
    mean, root = Variable(1.0), Variable(1.0)
    with when(job.optimiser == ADAM):
        mean.set(1 / (1 - power(job.momentum, age)))
        root.set(1 / sqrt(1 - power(job.square_decay, age)))
    return mean.now(), root.now()


def gather_gradient(
    job: Record, block: Record, top: Value, count: Value, rows: Value, fresh: Value, thread: Value
) -> None:
    """Add a tile's share to the gradient of `count` source units, from `top`."""
    layer = job.layers[block.target]
    errors, stride, width = layer.errors, layer.stride, layer.width
    gradient = block.weights + GRADIENT * job.span + top * stride
    base, base_stride = either(fresh, job.zeros, gradient), where(fresh, 0, stride)
    for biases in whether(block.source < 0):
        if biases:
            column_totals(gradient, base, errors, stride, rows, width)
            continue
        inputs, row, pitch = block.inputs + top, block.input_stride, job.packing_stride
        skipping = zeros_pay(inputs, row, rows, count, rows, width)
        packed, packs = job.packing + thread * UNITS_AT_ONCE * pitch, skipping | (block.packed > 0)
        with when(packs):
            transpose(packed, pitch, inputs, row, rows, count)
        a = either(packs, packed, inputs), where(packs, pitch, 1), where(packs, 1, row)
        product = Product(
            gradient, base, base_stride, *a, errors, stride, count, rows, width, errors.null()
        )
        multiply(product, skipping)


@apart
def update(
    job: Record,
    block: Record,
    top: Value,
    count: Value,
    rate: Value,
    mean_unbias: Value,
    root_unbias: Value,
) -> None:
    """Move the weights from `count` source units."""
    layer, rate, decoupled = job.layers[block.target], rate * block.rate, job.decoupled_decay > 0
    weights = block.weights + top * layer.stride
    firsts, seconds, gradients, mask = (
        weights + array * job.span for array in (FIRST_MOMENT, SECOND_MOMENT, GRADIENT, MASK)
    )
    penalty = where(decoupled, 0, block.decay)
    shrink = where(decoupled, 1 - rate * block.decay, 1)
    momentum, square_decay = spread(weights, job.momentum), spread(weights, job.square_decay)
    for optimiser in cases(job.optimiser, (DESCENT, RPROP, ADAM)):
        for row in loop(0, count * layer.stride, layer.stride):
            for at in loop(row, row + layer.width, lanes(weights)):
                weight, moment = load(weights, at), load(firsts, at)
                gradient = Variable(multiply_add(penalty, weight, load(gradients, at)))
                with when(block.masked > 0):
                    gradient.set(gradient * load(mask, at))
                if optimiser == DESCENT:
                    change = moment = momentum_change(moment, -rate * gradient, momentum)
                elif optimiser == RPROP:
                    change, moment, size = rprop_change(gradient, moment, load(seconds, at), rate)
                    store(seconds, at, size)
                else:
                    direction, moment, square = adam_direction(
                        gradient, moment, load(seconds, at), momentum, square_decay, root_unbias
                    )
                    change = direction * (-rate * mean_unbias)
                    store(seconds, at, square)
                store(firsts, at, moment)
                store(weights, at, multiply_add(weight, shrink, change))


def refresh_mirror(block: Record, layer: Record, top: Value, count: Value) -> None:
    weights = block.weights + top * layer.stride
    transpose(block.mirror + top, block.input_stride, weights, layer.stride, count, layer.width)


def learn_block(
    job: Record,
    block: Record,
    start: Value,
    sources: Value,
    rows: Value,
    fresh: Value,
    complete: Value,
    thread: Value,
    rate: Value,
    *unbias: Value,
) -> None:
    """Take a tile of `rows` into some sources' gradient, and step if the batch is `complete`."""
    for top in loop(start, start + sources, UNITS_AT_ONCE):
        count = least(start + sources - top, UNITS_AT_ONCE)
        gather_gradient(job, block, top, count, rows, fresh, thread)
        with when(complete & (job.optimiser != NO_UPDATE)):
            update(job, block, top, count, rate, *unbias)
            with when(block.mirrored > 0):
                refresh_mirror(block, job.layers[block.target], top, count)

"""From gradients to new weights."""

from mlpgui.training.engines.base import ADAM_EPSILON, KNEE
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
from mlpgui.training.engines.compiled.gradients import gather_gradient
from mlpgui.training.engines.compiled.language.control import (
    apart,
    as_long_as,
    cases,
    loop,
    when,
)
from mlpgui.training.engines.compiled.language.simd import (
    lanes,
    load,
    multiply_add,
    spread,
    sqrt,
    store,
    total,
)
from mlpgui.training.engines.compiled.language.values import (
    Record,
    Value,
    Variable,
    least,
    most,
    where,
)
from mlpgui.training.engines.compiled.matrices import Matrix, transpose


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


@apart
def apply_lassos(job: Record, block: Record, top: Value, count: Value, rate: Value) -> None:
    """To the weights from `count` input units."""
    layer, rate = job.layers[block.target], rate * block.rate
    weights = block.weights + top * layer.stride
    pull = spread(weights, rate * job.lasso)
    for row in loop(0, count * layer.stride, layer.stride):
        squares = Variable(spread(weights, 0))
        for at in loop(row, row + layer.width, lanes(weights)):
            weight = load(weights, at)
            weight = weight - most(least(weight, pull), -pull)
            squares.set(multiply_add(weight, weight, squares))
            store(weights, at, weight)
        with when(job.group_lasso > 0):
            size = most(sqrt(total(squares.now()) * layer.share), ADAM_EPSILON)
            kept = most(1 - rate * job.group_lasso / (size * (1 + KNEE * size)), 0)
            for at in loop(row, row + layer.width, lanes(weights)):
                store(weights, at, load(weights, at) * kept)


def refresh_mirror(block: Record, layer: Record, top: Value, count: Value) -> None:
    weights = Matrix(block.weights, layer.stride).part(top, 0)
    transpose(Matrix(block.mirror + top, block.input_stride), weights, count, layer.width)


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
            with when((block.source == 0) & (job.lasso + job.group_lasso > 0)):
                apply_lassos(job, block, top, count, rate)
            with when(block.mirrored > 0):
                refresh_mirror(block, job.layers[block.target], top, count)

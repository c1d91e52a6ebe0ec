"""Gradient descent with a step after every row, as in Weka.

Each row must wait for the one before, so a small network's time goes to one chain of dependent
instructions, and a large one's to storing its weights. A weight is therefore visited once a row:
it takes the last row's step, and at once adds its share to this row's sum.
"""

from mlpgui.training.engines.compiled.codes import ELEMENTWISE, FIRST_MOMENT, MASK, SOFTMAX
from mlpgui.training.engines.compiled.formulas import activation, momentum_change
from mlpgui.training.engines.compiled.language.control import (
    apart,
    cases,
    loop,
    pieces,
    when,
    whether,
)
from mlpgui.training.engines.compiled.language.processor import prefetch
from mlpgui.training.engines.compiled.language.simd import (
    lanes,
    load,
    multiply_add,
    spread,
    store,
    total,
)
from mlpgui.training.engines.compiled.language.values import (
    Pointer,
    Record,
    Value,
    Variable,
    either,
    least,
    most,
    where,
)
from mlpgui.training.engines.compiled.matrices import row_totals
from mlpgui.training.engines.compiled.passes import output_error, output_loss, softmax, wanted_of

WIDEST = 4
"""Vectors of units whose errors and sums stay in the registers."""
STILL, PLAIN, RESTRAINED = range(3)
"""A call's first row has no step to take. Masks and weight decay restrain a step."""


def moved(job: Record, weights: Pointer, descent: Value) -> Value:
    """Take a step, and give the new weights."""
    vectors, changes = descent.kind.count // lanes(weights), weights + FIRST_MOMENT * job.span
    change = momentum_change(load(changes, 0, vectors), descent, job.momentum)
    store(changes, 0, change)
    store(weights, 0, weight := load(weights, 0, vectors) + change)
    return weight


def sweep(
    job: Record,
    layer: Record,
    unit: Value,
    vectors: int,
    cells: tuple[Pointer, Pointer],
    halves: tuple[Value, Value],
    rate: Value,
    stepping: Value,
) -> None:
    biases = job.blocks[layer.blocks]
    own_rate = rate * biases.rate
    pull = load(layer.errors, unit, vectors) * -own_rate
    sums = Variable(load(biases.weights, unit, vectors))
    with when(stepping):
        sums.set(moved(job, biases.weights + unit, pull))
    for at in loop(layer.blocks + 1, layer.blocks_end):
        link = job.blocks[at]
        before, now = (
            either(link.source > 0, link.inputs + half * link.input_stride, row)
            for row, half in zip(cells, halves, strict=True)
        )
        restrained = (link.masked > 0) | (link.decay != 0)
        for manner in cases(where(stepping, where(restrained, RESTRAINED, PLAIN), STILL), range(3)):
            for source in loop(0, link.rows):
                weights = link.weights + unit + source * layer.stride
                weight = load(weights, 0, vectors)
                if manner != STILL:
                    descent = Variable(pull * before[source])
                    if manner == RESTRAINED:
                        descent += weight * -(own_rate * link.decay)
                        with when(link.masked > 0):
                            descent.set(descent * load(weights, MASK * job.span, vectors))
                    weight = moved(job, weights, descent)
                sums.set(multiply_add(now[source], weight, sums))
    store(layer.errors, unit, sums)


def backward(job: Record) -> None:
    for number in loop(job.last - 1, 0, -1):
        layer = job.layers[number]
        for unit in loop(0, layer.width, lanes(job.memory)):
            delta = Variable(spread(job.memory, 0))
            for at in loop(layer.blocks_end + 1, layer.last_link_out + 1):
                link = job.blocks[at]
                with when(link.source == number):
                    fed = job.layers[link.target]
                    weights = link.weights + unit * fed.stride
                    delta += row_totals(weights, fed.stride, fed.errors, fed.width)
            store(layer.errors, unit, delta * load(layer.slopes, unit))


@apart
def learn_rows(
    job: Record, start: Value, stop: Value, first_rate: Value, rate_slope: Value
) -> None:
    """Step s has the rate `first_rate + (s + ½) × rate_slope`. One more sweep takes the last."""
    memory, outputs, inputs = job.memory, job.layers[job.last], job.layers[0].size
    step_width, loss = lanes(memory), Variable(job.totals[0])
    for step in loop(start, stop + 1):
        earlier, example = job.order[most(step - 1, start)], job.order[least(step, stop - 1)]
        prefetch(job.features + job.order[least(step + 4, stop - 1)] * inputs)
        cells = job.features + earlier * inputs, job.features + example * inputs
        halves = ~step & 1, step & 1
        rate = first_rate + rate_slope * (step - 0.5)
        weight, wanted = job.row_weights[example], wanted_of(job, example)
        losses = Variable(spread(memory, 0))
        for number in loop(1, job.last + 1):
            layer = job.layers[number]
            for vector, vectors in pieces(layer.width // step_width, WIDEST):
                sweep(job, layer, vector * step_width, vectors, cells, halves, rate, step > start)
            for unit in loop(0, layer.width, step_width):
                z = load(layer.errors, unit)
                value, slope = Variable(z), Variable(z)
                for kind in cases(layer.activation, ELEMENTWISE):
                    v, s = activation(kind, z, spread(memory, 1))
                    value.set(v)
                    slope.set(s)
                for hidden in whether(number < job.last):
                    if hidden:
                        store(layer.values, halves[1] * layer.stride + unit, value)
                        store(layer.slopes, unit, slope)
                        continue
                    with when(layer.activation != SOFTMAX):
                        cost, error = output_error(job, z, value, slope, wanted, unit, weight)
                        losses += cost
                        store(layer.errors, unit, error)
        with when(step < stop):
            row_loss = Variable(total(losses))
            with when(outputs.activation == SOFTMAX):
                softmax(outputs, 0, 1)
                row_loss.set(output_loss(job, 0, wanted, weight, step < stop))
            loss += weight * row_loss
            backward(job)
    job.totals[0] = loss

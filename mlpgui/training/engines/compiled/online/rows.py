"""The loop over single rows.

Each row must wait for the one before, so a small network's time goes to one chain of dependent
instructions, and a large one's to storing its weights. A weight is therefore visited once a row:
it takes the last row's step, and at once adds its share to this row's sum.
"""

from mlpgui.training.engines.compiled.codes import ELEMENTWISE, SOFTMAX, TRAINING
from mlpgui.training.engines.compiled.formulas import activation
from mlpgui.training.engines.compiled.language.control import (
    apart,
    as_long_as,
    cases,
    loop,
    pieces,
    when,
    whether,
)
from mlpgui.training.engines.compiled.language.processor import prefetch
from mlpgui.training.engines.compiled.language.simd import lanes, load, spread, store, total
from mlpgui.training.engines.compiled.language.values import (
    Pointer,
    Record,
    Value,
    Variable,
    least,
    most,
)
from mlpgui.training.engines.compiled.matrices import Matrix, row_totals
from mlpgui.training.engines.compiled.online.sweeps import Turn, close_stretch, open_stretch, sweep
from mlpgui.training.engines.compiled.passes import output_error, output_loss, softmax, wanted_of

WIDEST = 4
"""Vectors of units whose errors and sums stay in the registers."""
LOOK_AHEAD = 4


def learn_rows(
    job: Record, position: Variable, budget: Value, first_rate: Value, rate_slope: Value
) -> None:
    """Move `position` on by `budget` training rows, or to the end of their last stretch."""
    goal = least(job.training, position + budget)
    with as_long_as(lambda: position < goal):
        stop, listed = Variable(goal), Variable(job.stretch > 0)
        with when(listed):
            start = position // job.stretch * job.stretch
            stop.set(least(job.training, start + job.stretch))
            # A run that another engine began may rest inside a stretch.
            listed.set(position == start)
        with when(listed):
            open_stretch(job, position)
        _learn(job, position, stop, first_rate, rate_slope, listed)
        with when(listed):
            close_stretch(job)
        position.set(stop)


@apart
def _learn(
    job: Record, start: Value, stop: Value, first_rate: Value, rate_slope: Value, listed: Value
) -> None:
    """Step s has the rate `first_rate + (s + ½) × rate_slope`. One more turn takes the last."""
    inputs, loss = job.layers[0].size, Variable(job.totals[TRAINING])
    for step in loop(start, stop + 1):
        last, example = job.order[most(step - 1, start)], job.order[least(step, stop - 1)]
        prefetch(job.features + job.order[least(step + LOOK_AHEAD, stop - 1)] * inputs)
        cells = job.features + example * inputs, job.features + last * inputs
        turn = Turn(step, *cells, step > start, first_rate + rate_slope * (step - 0.5), listed)
        weight, wanted = job.row_weights[example], wanted_of(job, example)
        losses = _forward(job, turn, wanted, weight)
        with when(step < stop):
            row_loss, outputs = Variable(total(losses)), job.layers[job.last]
            with when(outputs.activation == SOFTMAX):
                softmax(outputs, 0, 1)
                row_loss.set(output_loss(job, 0, wanted, weight, step < stop))
            _backward(job)
            loss += weight * row_loss
    job.totals[TRAINING] = loss


def _forward(job: Record, turn: Turn, wanted: Pointer, weight: Value) -> Value:
    """Gives the outputs' losses, and leaves their errors in place. A softmax's sums stay."""
    memory, step = job.memory, lanes(job.memory)
    losses = Variable(spread(memory, 0))
    for number in loop(1, job.last + 1):
        layer = job.layers[number]
        for vector, vectors in pieces(layer.width // step, WIDEST):
            sweep(job, layer, turn, vector * step, vectors)
        for unit in loop(0, layer.width, step):
            z = load(layer.errors, unit)
            value, slope = Variable(z), Variable(z)
            for kind in cases(layer.activation, ELEMENTWISE):
                own_value, own_slope = activation(kind, z, spread(memory, 1))
                value.set(own_value)
                slope.set(own_slope)
            for hidden in whether(number < job.last):
                if hidden:
                    store(layer.values, (turn.step & 1) * layer.stride + unit, value)
                    store(layer.slopes, unit, slope)
                    continue
                with when(layer.activation != SOFTMAX):
                    cost, error = output_error(job, z, value, slope, wanted, unit, weight)
                    losses += cost
                    store(layer.errors, unit, error)
    return losses.now()


def _backward(job: Record) -> None:
    for number in loop(job.last - 1, 0, -1):
        layer = job.layers[number]
        for unit in loop(0, layer.width, lanes(job.memory)):
            delta = Variable(spread(job.memory, -0.0))
            for at in loop(layer.blocks_end + 1, layer.last_link_out + 1):
                link = job.blocks[at]
                with when(link.source == number):
                    fed = job.layers[link.target]
                    weights = Matrix(link.weights, fed.stride).part(unit, 0)
                    delta += row_totals(weights, fed.errors, fed.width)
            store(layer.errors, unit, delta * load(layer.slopes, unit))

"""From a tile's errors to the gradient of some weights."""

from mlpgui.training.engines.compiled.codes import GRADIENT, UNITS_AT_ONCE
from mlpgui.training.engines.compiled.language.control import loop, when, whether
from mlpgui.training.engines.compiled.language.values import (
    Record,
    Value,
    Variable,
    known,
    least,
    where,
)
from mlpgui.training.engines.compiled.matrices import Matrix, Product, column_totals, transpose
from mlpgui.training.engines.compiled.sparse import multiply, zeros_pay


def gather_gradient(
    job: Record, block: Record, top: Value, count: Value, rows: Value, fresh: Value, thread: Value
) -> None:
    """Add a tile's share to the gradient of `count` source units, from `top`."""
    layer = job.layers[block.target]
    errors, width = Matrix(layer.errors, layer.stride), layer.width
    gradient = Matrix(block.weights + GRADIENT * job.span, layer.stride).part(top, 0)
    base = gradient.unless(fresh, Matrix.repeating(job.zeros))
    for biases in whether(block.source < 0):
        if biases:
            column_totals(gradient.start, base.start, errors, rows, width)
            continue
        inputs = Matrix(block.inputs + top, block.input_stride)
        packed = Matrix(job.packing + thread * job.packing_length, job.packing_stride)
        skipping, turns = zeros_pay(inputs, rows, count, rows, width), Variable(False)
        with when((block.packed > 0) & ~skipping & fresh & (count == UNITS_AT_ONCE)):
            turns.set(zeros_pay(errors, rows, width, rows, count))
        with when(turns):
            _by_its_transpose(job, gradient, inputs, errors, rows, width, packed)
        with when(~turns):
            packs = skipping | (block.packed > 0)
            with when(packs):
                transpose(packed, inputs, rows, count)
            a = Matrix(inputs.start, known(1)).unless(packs, packed)
            a_step, shape = where(packs, 1, inputs.stride), (count, rows, width)
            multiply(Product(gradient, base, a, a_step, errors, *shape, job.zeros.null()), skipping)


def _by_its_transpose(
    job: Record,
    gradient: Matrix,
    inputs: Matrix,
    errors: Matrix,
    rows: Value,
    width: Value,
    packed: Matrix,
) -> None:
    """The transpose has the errors as its left factor, whose zeros can then be skipped."""
    side, zeros = known(UNITS_AT_ONCE), Matrix.repeating(job.zeros)
    square = Matrix(packed.at(side, 0), side)
    for left in loop(0, width, side):
        units = least(width - left, side)
        transpose(packed, errors.part(0, left), rows, units)
        product = Product(square, zeros, packed, 1, inputs, units, rows, side, job.zeros.null())
        multiply(product, skipping=known(True))
        transpose(gradient.part(0, left), square, units, side)

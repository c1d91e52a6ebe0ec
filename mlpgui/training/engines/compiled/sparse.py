"""Products that skip the zeros of their left factor: ReLU's, dropout's and one-hot inputs'.

A zero adds nothing, so the result is that of the tiles, to the last bit.
"""

from functools import partial
from operator import ne

from mlpgui.training.engines.compiled.codes import SPARSE_STEPS
from mlpgui.training.engines.compiled.language.control import apart, as_long_as, loop, pieces, when
from mlpgui.training.engines.compiled.language.processor import prefetch
from mlpgui.training.engines.compiled.language.simd import (
    count_ones,
    lanes,
    load,
    lowest_one,
    multiply_add,
    nonzero_bits,
)
from mlpgui.training.engines.compiled.language.values import (
    Pointer,
    Value,
    Variable,
    least,
    most,
    where,
)
from mlpgui.training.engines.compiled.matrices import Product, in_tiles
from mlpgui.training.engines.compiled.target import CACHE_LINE

GROUP, MOST_GROUPS = 4, 3
"""A row's sums are held in groups of so many vectors."""
SAMPLED_ROWS, FEWEST_ROWS = 2, 8
START_COST, VISIT_COST, FEWEST_BUSY = 8, 1.33, 8
"""A run of steps costs so many visits to start, and a visit so many of a tile's steps. Fewer
vectors than keep the processor busy take just as long."""


def zeros_pay(
    values: Pointer, stride: Value, rows: Value, units: Value, steps: Value, columns: Value
) -> Value:
    """Whether skipping is faster, going by a few rows of `values`, for sums of so many `steps`."""
    vectors, pays = columns // lanes(values), Variable(False)
    with when((vectors >= GROUP) & (rows >= FEWEST_ROWS)):
        seen = Variable(0)
        for row in loop(0, SAMPLED_ROWS):
            for start in loop(0, units, SPARSE_STEPS):
                seen += count_ones(_nonzero(values + row * stride, start, units))
        starts = (steps + SPARSE_STEPS - 1) // SPARSE_STEPS
        visits = seen * steps // (SAMPLED_ROWS * units) + START_COST * starts
        pays.set(visits * most(vectors, FEWEST_BUSY) * VISIT_COST < steps * vectors)
    return pays.now()


def multiply(product: Product, skipping: Value) -> None:
    """`skipping` needs an `a_step` of 1. Tiles take any columns short of a group."""
    done = where(skipping, product.columns & -GROUP * lanes(product.out), 0)
    with when(skipping):
        _skipping_zeros(product)
    with when(done < product.columns):
        in_tiles(product, done)


def _nonzero(row: Pointer, start: Value, count: Value) -> Value:
    """A bit for each number that is not zero, in a run from `start`."""
    beyond = SPARSE_STEPS - least(count - start, SPARSE_STEPS)
    return nonzero_bits(load(row, start, SPARSE_STEPS // lanes(row))) << beyond >> beyond


@apart
def _skipping_zeros(product: Product) -> None:
    group = GROUP * lanes(product.out)
    for start in loop(0, product.steps, SPARSE_STEPS):
        for first, groups in pieces(product.columns // group, MOST_GROUPS):
            _panel(product, start, first * group, range(0, groups * group, group))


def _panel(product: Product, start: Value, left: Value, across: range) -> None:
    """A run of steps for some columns, a row at a time."""
    a, a_row, out, stride, steps = (
        product.a,
        product.a_row,
        product.out,
        product.stride,
        product.steps,
    )
    so_far, so_far_stride = product.sums_before(start)
    coming, line = Variable(_nonzero(a, start, steps)), CACHE_LINE // out.dtype.itemsize
    for row in loop(0, product.rows):
        bits, factors, place = Variable(coming), a + row * a_row + start, left + row * stride
        # A row ahead, so that the loop's end is known while its sums are still on the way.
        coming.set(_nonzero(a + least(row + 1, product.rows - 1) * a_row, start, steps))
        for at in range(0, across.stop, line):
            prefetch(out + place + 2 * stride + at)
        for at in range(0, SPARSE_STEPS, line):
            prefetch(factors + 3 * a_row + at)
        first = so_far + left + row * so_far_stride
        sums = {at: Variable(load(first, at, GROUP)) for at in across}
        with as_long_as(partial(ne, bits, 0)):
            step = lowest_one(bits)
            right = product.b + start * stride + left + step * stride
            for at, running in sums.items():
                running.set(multiply_add(factors[step], load(right, at, GROUP), running))
            bits.set(bits & (bits - 1))
        product.keep([(place + at, running) for at, running in sums.items()], start + SPARSE_STEPS)

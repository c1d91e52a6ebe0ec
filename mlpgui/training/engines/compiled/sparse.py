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
from mlpgui.training.engines.compiled.matrices import Matrix, Product, in_tiles
from mlpgui.training.engines.compiled.target import CACHE_LINE, IS_X86

GROUP, MOST_GROUPS = 4, 3
"""A row's sums are held in groups of so many vectors."""
SAMPLED_ROWS, FEWEST_ROWS = 2, 8
START_COST, VISIT_COST = 8, 1.33 if IS_X86 else 2.0
"""A run of steps costs so many visits to start, and a visit so many of a tile's steps. A visit
loads a vector for each that it multiplies, and NEON loads only half as many as it can multiply."""
FEWEST_BUSY = 8
"""Fewer vectors of sums wait for one another, and take just as long."""


def zeros_pay(values: Matrix, rows: Value, units: Value, steps: Value, columns: Value) -> Value:
    """Whether skipping is faster for a product of so many `steps` and `columns`.

    It goes by a few of the `rows` of `units` values that are its left factor, or the transpose.
    """
    vectors, pays = columns // lanes(values.start), Variable(False)
    with when((vectors >= GROUP) & (rows >= FEWEST_ROWS)):
        seen = Variable(0)
        for row in loop(0, SAMPLED_ROWS):
            for start in loop(0, units, SPARSE_STEPS):
                seen += count_ones(_nonzero(values.at(row, 0), start, units))
        starts = (steps + SPARSE_STEPS - 1) // SPARSE_STEPS
        visits = seen * steps // (SAMPLED_ROWS * units) + START_COST * starts
        pays.set(visits * most(vectors, FEWEST_BUSY) * VISIT_COST < steps * vectors)
    return pays.now()


def multiply(product: Product, skipping: Value) -> None:
    """`skipping` needs an `a_step` of 1. Tiles take any columns short of a group."""
    done = where(skipping, product.columns & -GROUP * lanes(product.out.start), 0)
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
    group = GROUP * lanes(product.out.start)
    for start in loop(0, product.steps, SPARSE_STEPS):
        for first, groups in pieces(product.columns // group, MOST_GROUPS):
            _panel(product, start, first * group, range(0, groups * group, group))


def _panel(product: Product, start: Value, left: Value, across: range) -> None:
    """A run of steps for some columns, a row at a time."""
    a, b, so_far = product.a, product.b.part(start, left), product.sums_before(start).part(0, left)
    coming = Variable(_nonzero(a.start, start, product.steps))
    line = CACHE_LINE // a.start.dtype.itemsize
    for row in loop(0, product.rows):
        bits, factors = Variable(coming), a.at(row, start)
        # A row ahead, so that the loop's end is known while its sums are still on the way.
        coming.set(_nonzero(a.at(least(row + 1, product.rows - 1), 0), start, product.steps))
        for column in range(0, across.stop, line):
            prefetch(product.out.at(row + 2, left) + column)
        for column in range(0, SPARSE_STEPS, line):
            prefetch(a.at(row + 3, start) + column)
        sums = {(0, column): Variable(load(so_far.at(row, column), 0, GROUP)) for column in across}
        with as_long_as(partial(ne, bits, 0)):
            step = lowest_one(bits)
            for (_, column), running in sums.items():
                right = load(b.at(step, column), 0, GROUP)
                running.set(multiply_add(factors[step], right, running))
            bits.set(bits & (bits - 1))
        product.keep(sums, row, left, start + SPARSE_STEPS)

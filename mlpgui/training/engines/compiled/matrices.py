"""Matrix products and transposes, in tiles that stay in the processor's registers.

A BLAS call costs more than a small layer's whole product, and repacks its operands every time.
Every tile shape adds in the same order, so a result does not depend on how rows are shared out.
"""

from typing import NamedTuple

from mlpgui.training.engines.compiled.language.control import apart, loop, pieces, when
from mlpgui.training.engines.compiled.language.processor import in_register
from mlpgui.training.engines.compiled.language.simd import (
    lanes,
    load,
    multiply_add,
    picked,
    store,
    stretches,
)
from mlpgui.training.engines.compiled.language.values import (
    Operand,
    Pointer,
    Value,
    Variable,
    either,
    least,
    where,
)
from mlpgui.training.engines.compiled.target import REGISTERS

WIDEST, TALLEST = REGISTERS // 8, 8
"""A tile's vectors and rows. Six of the widest rows fill three quarters of the registers."""
DEEPEST = 256
"""Steps at a time, so that a column of tiles finds its part of b in the nearest cache."""


class Product(NamedTuple):
    """out[r, c] = (base[r, c] + Σ over s of a[r * a_row + s * a_step] * b[s, c]) * scales[r, c]

    `scales` may be null. `stride` parts its rows, and those of `out` and `b`.
    `columns` is whole vectors.
    """

    out: Pointer
    base: Pointer
    base_stride: Value
    a: Pointer
    a_row: Value
    a_step: Operand
    b: Pointer
    stride: Value
    rows: Value
    steps: Value
    columns: Value
    scales: Pointer

    def sums_before(self, step: Value) -> tuple[Pointer, Value]:
        """With their stride."""
        return either(step > 0, self.out, self.base), where(step > 0, self.stride, self.base_stride)

    def keep(self, sums: list[tuple[Value, Variable]], step: Value) -> None:
        """Store the sums before `step`, each at its place."""
        with when(self.scales.exists() & (step >= self.steps)):
            for place, running in sums:
                vectors = running.kind.count // lanes(self.out)
                running.set(running * load(self.scales, place, vectors))
        for place, running in sums:
            store(self.out, place, running)


@apart
def in_tiles(product: Product, first_column: Value) -> None:
    for start in loop(0, product.steps, DEEPEST):
        for left, width in stretches(product.out, product.columns - first_column, WIDEST):
            # Beside the sums, the registers hold a row of b and one number of a.
            for top, height in pieces(product.rows, min(TALLEST, (REGISTERS - 1) // width - 1)):
                _tile(product, start, top, height, first_column + left, width)


def _tile(product: Product, start: Value, top: Value, height: int, left: Value, width: int) -> None:
    a_row, stride = product.a_row, product.stride
    so_far, so_far_stride = product.sums_before(start)
    first, corner = so_far + left + top * so_far_stride, left + top * stride
    sums = [Variable(load(first, row * so_far_stride, width)) for row in range(height)]
    for step in loop(start, least(product.steps, start + DEEPEST)):
        right = load(product.b + left, step * stride, width)
        factors = in_register(product.a + top * a_row + step * product.a_step)
        for row, running in enumerate(sums):
            running.set(multiply_add(factors[row * a_row], right, running))
    product.keep([(corner + row * stride, one) for row, one in enumerate(sums)], start + DEEPEST)


@apart
def column_totals(
    out: Pointer, base: Pointer, b: Pointer, stride: Value, rows: Value, columns: Value
) -> None:
    """out[c] = base[c] + Σ over r of b[r, c]"""
    for left, width in stretches(out, columns, 2 * WIDEST):
        sums = Variable(load(base, left, width))
        for row in loop(0, rows):
            sums += load(b + left, row * stride, width)
        store(out, left, sums)


def _exchanged(one: Value, other: Value, run: int) -> tuple[Value, Value]:
    """Every second run of lanes in `one` changes places with the run before it in `other`."""
    size = one.kind.count
    low = [lane + (size - run if lane & run else 0) for lane in range(size)]
    return picked(one, other, low), picked(one, other, [lane + run for lane in low])


def row_totals(weights: Pointer, stride: Value, vector: Pointer, columns: Value) -> Value:
    """Lane r has the product of row r with the vector."""
    size, run = lanes(weights), 1
    starts = [weights + row * stride for row in range(size)]
    sums = [Variable(load(start) * load(vector)) for start in starts]
    for column in loop(size, columns, size):
        for start, running in zip(starts, sums, strict=True):
            running.set(multiply_add(load(start, column), load(vector, column), running))
    rows = [running.now() for running in sums]
    # Each round adds up neighbouring runs of lanes, and so packs two vectors into one.
    while len(rows) > 1:
        pairs = zip(rows[::2], rows[1::2], strict=True)
        rows, run = [Value.__add__(*_exchanged(*pair, run)) for pair in pairs], 2 * run
    return rows[0]


@apart
def transpose(
    out: Pointer, out_stride: Value, source: Pointer, stride: Value, rows: Value, columns: Value
) -> None:
    """In squares one vector wide, so both the source's counts are rounded up to whole vectors."""
    size = lanes(out)
    for top in loop(0, rows, size):
        for left in loop(0, columns, size):
            square = [load(source + top * stride + left, row * stride) for row in range(size)]
            for run in (size >> halvings for halvings in range(1, size.bit_length())):
                for row in (row for row in range(size) if not row & run):
                    square[row], square[row + run] = _exchanged(square[row], square[row + run], run)
            for row, vector in enumerate(square):
                store(out + left * out_stride + top, row * out_stride, vector)

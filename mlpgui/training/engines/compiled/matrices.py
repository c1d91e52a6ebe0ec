"""Matrix products and transposes, in tiles that stay in the processor's registers.

A BLAS call costs more than a small layer's whole product, and repacks its operands every time.
Every tile shape adds in the same order, so a result does not depend on how rows are shared out.
"""

from mlpgui.training.engines.compiled.language.control import apart, loop, pieces
from mlpgui.training.engines.compiled.language.simd import lanes, load, multiply_add, picked, store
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

WIDEST = REGISTERS // 8
"""Vectors across a tile. Six rows of them fill three quarters of the registers."""
TALLEST = 8
DEEPEST = 256
"""Steps at a time, so that a column of tiles finds its part of b in the nearest cache."""


@apart
def product(
    out: Pointer,
    base: Pointer,
    base_stride: Operand,
    a: Pointer,
    a_row: Operand,
    a_step: Operand,
    b: Pointer,
    stride: Value,
    rows: Value,
    steps: Value,
    columns: Value,
) -> None:
    """out[r, c] = base[r, c] + Σ over s of a[r * a_row + s * a_step] * b[s, c]

    `stride` parts the rows of both `out` and `b`, and `columns` is whole vectors.
    """
    for start in loop(0, steps, DEEPEST):
        so_far, so_far_stride = either(start > 0, out, base), where(start > 0, stride, base_stride)
        stop = least(steps, start + DEEPEST)
        for vector, width in pieces(columns // lanes(out), WIDEST):
            left = vector * lanes(out)
            # Beside the sums, the registers hold a row of b and one number of a.
            for top, height in pieces(rows, min(TALLEST, (REGISTERS - 1) // width - 1)):
                down = [top + row for row in range(height)]
                sums = [Variable(load(so_far + left, row * so_far_stride, width)) for row in down]
                for step in loop(start, stop):
                    right, factors = (
                        load(b + left, step * stride, width),
                        a + step * a_step + top * a_row,
                    )
                    for row, running in enumerate(sums):
                        running.set(multiply_add(factors[row * a_row], right, running))
                for place, running in zip(down, sums, strict=True):
                    store(out + left, place * stride, running)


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
        low = [lane + (size - run if lane & run else 0) for lane in range(size)]
        high = [lane + run for lane in low]
        pairs = zip(rows[::2], rows[1::2], strict=True)
        rows, run = [picked(*pair, low) + picked(*pair, high) for pair in pairs], 2 * run
    return rows[0]


def transpose_square(
    out: Pointer, out_stride: Value, source: Pointer, source_stride: Value
) -> None:
    """For a square one vector wide."""
    size, half = lanes(out), lanes(out) // 2
    rows = [load(source, row * source_stride) for row in range(size)]
    low = [lane + side for lane in range(half) for side in (0, size)]
    high = [lane + half for lane in low]
    for _ in range(size.bit_length() - 1):
        rows = [
            picked(rows[row], rows[row + half], picks)
            for row in range(half)
            for picks in (low, high)
        ]
    for row, value in enumerate(rows):
        store(out, row * out_stride, value)

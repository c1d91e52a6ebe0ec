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
    known,
    least,
    where,
)
from mlpgui.training.engines.compiled.target import REGISTERS

WIDEST, TALLEST = REGISTERS // 8, 8
"""A tile's vectors and rows. Six of the widest rows fill three quarters of the registers."""
DEEPEST = 256
"""Steps at a time, so that a column of tiles finds its part of b in the nearest cache."""


class Matrix(NamedTuple):
    start: Pointer
    stride: Value
    """Parts the rows."""

    @staticmethod
    def repeating(row: Pointer) -> "Matrix":
        return Matrix(row, known(0))

    def at(self, row: Operand, column: Operand) -> Pointer:
        return self.start + self.stride * row + column

    def part(self, top: Operand, left: Operand) -> "Matrix":
        return Matrix(self.at(top, left), self.stride)

    def unless(self, condition: Value, other: "Matrix") -> "Matrix":
        start = either(condition, other.start, self.start)
        return Matrix(start, where(condition, other.stride, self.stride))


class Product(NamedTuple):
    """out[r, c] = (base[r, c] + Σ over s of a[r, s × a_step] × b[s, c]) × scales[r, c]

    `scales` is laid out as `out` is, or null. `columns` is whole vectors.
    """

    out: Matrix
    base: Matrix
    a: Matrix
    a_step: Operand
    b: Matrix
    rows: Value
    steps: Value
    columns: Value
    scales: Pointer

    def sums_before(self, step: Value) -> Matrix:
        return self.base.unless(step > 0, self.out)

    def keep(
        self, sums: dict[tuple[int, int], Variable], top: Value, left: Value, step: Value
    ) -> None:
        """Store the sums before `step`, by their row and column from that corner."""
        out, scales = (
            Matrix(start, self.out.stride).part(top, left)
            for start in (self.out.start, self.scales)
        )
        with when(self.scales.exists() & (step >= self.steps)):
            for place, running in sums.items():
                vectors = running.kind.count // lanes(self.scales)
                running.set(running * load(scales.at(*place), 0, vectors))
        for place, running in sums.items():
            store(out.at(*place), 0, running)


@apart
def in_tiles(product: Product, first_column: Value) -> None:
    for start in loop(0, product.steps, DEEPEST):
        for left, width in stretches(product.out.start, product.columns - first_column, WIDEST):
            # Beside the sums, the registers hold a row of b and one number of a.
            for top, height in pieces(product.rows, min(TALLEST, (REGISTERS - 1) // width - 1)):
                _tile(product, start, top, height, first_column + left, width)


def _tile(product: Product, start: Value, top: Value, height: int, left: Value, width: int) -> None:
    so_far = product.sums_before(start).part(top, left)
    sums = {(row, 0): Variable(load(so_far.at(row, 0), 0, width)) for row in range(height)}
    for step in loop(start, least(product.steps, start + DEEPEST)):
        right = load(product.b.at(step, left), 0, width)
        factors = in_register(product.a.at(top, step * product.a_step))
        for (row, _), running in sums.items():
            running.set(multiply_add(factors[row * product.a.stride], right, running))
    product.keep(sums, top, left, start + DEEPEST)


@apart
def column_totals(out: Pointer, base: Pointer, b: Matrix, rows: Value, columns: Value) -> None:
    """out[c] = base[c] + Σ over r of b[r, c]"""
    for left, width in stretches(out, columns, 2 * WIDEST):
        sums = Variable(load(base, left, width))
        for row in loop(0, rows):
            sums += load(b.at(row, left), 0, width)
        store(out, left, sums)


def _exchanged(one: Value, other: Value, run: int) -> tuple[Value, Value]:
    """Every second run of lanes in `one` changes places with the run before it in `other`."""
    size = one.kind.count
    low = [lane + (size - run if lane & run else 0) for lane in range(size)]
    return picked(one, other, low), picked(one, other, [lane + run for lane in low])


def row_totals(weights: Matrix, vector: Pointer, columns: Value) -> Value:
    """Lane r has the product of row r with the vector."""
    size, run = lanes(vector), 1
    starts = [weights.at(row, 0) for row in range(size)]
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
def transpose(out: Matrix, source: Matrix, rows: Value, columns: Value) -> None:
    """In squares one vector wide, so both the source's counts are rounded up to whole vectors."""
    size = lanes(out.start)
    for top in loop(0, rows, size):
        for left in loop(0, columns, size):
            square = [load(source.part(top, left).at(row, 0)) for row in range(size)]
            for run in (size >> halvings for halvings in range(1, size.bit_length())):
                for row in (row for row in range(size) if not row & run):
                    square[row], square[row + run] = _exchanged(square[row], square[row + run], run)
            for row, vector in enumerate(square):
                store(out.part(left, top).at(row, 0), 0, vector)

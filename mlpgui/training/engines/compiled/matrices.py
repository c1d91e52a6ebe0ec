"""Matrix products and transposes, in tiles that stay in the processor's registers.

A BLAS call costs more than a small layer's whole product, and repacks its operands every time.
Every tile shape adds in the same order, so a result does not depend on how rows are shared out.
"""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils

from mlpgui.training.engines.compiled.simd import (
    VECTOR_BYTES,
    Vector,
    call_llvm,
    emit_load,
    emit_store,
    primitive,
    shuffle,
    splat,
)

# For each width in vectors, the heights of its tiles: as many sums as the registers hold.
TILES: dict[int, tuple[int, ...]] = {2: (6, 4, 1), 1: (8, 4, 1)}
if VECTOR_BYTES == 64:
    TILES = {4: (6, 4, 1), 2: (8, 4, 1), 1: (8, 4, 1)}


def _in_strides(
    builder: Any, length: Any, strides: dict[int, int], body: Callable[[Any, int], None]
) -> None:
    """Cover 0..length with each stride in turn while it fits; `body` gets the stride's key."""
    start = length.type(0)
    for key, stride in strides.items():
        step = length.type(stride)
        stop = builder.sub(length, builder.urem(builder.sub(length, start), step))
        with cgutils.for_range_slice(builder, start, stop, step) as (at, _):
            body(at, key)
        start = stop


@primitive(lambda *_: types.void)
def product(context: Any, builder: Any, sig: Any, *arguments: Any) -> Any:
    """out[r, c] = base[r, c] + Σ over s of a[r * a_row + s * a_step] * b[s, c]

    `stride` parts the rows of both `out` and `b`, and `columns` is whole vectors.
    """
    out, base, base_stride, a, a_row, a_step, b, stride, rows, steps, columns = arguments
    kind = context.get_value_type(Vector(sig.args[0].dtype))
    whole = rows.type

    def place(row: Any, row_stride: Any, column: Any) -> Any:
        return builder.add(builder.mul(row, row_stride), column)

    def tile(top: Any, height: int, left: Any, width: int) -> None:
        down = [builder.add(top, whole(row)) for row in range(height)]
        across = [builder.add(left, whole(vector * kind.count)) for vector in range(width)]
        sums = {
            (r, c): cgutils.alloca_once_value(
                builder, emit_load(builder, base, place(row, base_stride, column), kind)
            )
            for r, row in enumerate(down)
            for c, column in enumerate(across)
        }
        with cgutils.for_range(builder, steps) as loop:
            right = [emit_load(builder, b, place(loop.index, stride, c), kind) for c in across]
            along = builder.mul(loop.index, a_step)
            for r, row in enumerate(down):
                number = builder.load(builder.gep(a, [place(row, a_row, along)]))
                factor = splat(builder, number, kind.count)
                for c, vector in enumerate(right):
                    so_far = builder.load(sums[r, c])
                    builder.store(call_llvm(builder, "fmuladd", factor, vector, so_far), sums[r, c])
        for (r, c), finished in sums.items():
            emit_store(builder, out, place(down[r], stride, across[c]), builder.load(finished))

    def panel(left: Any, width: int) -> None:
        heights = {height: height for height in TILES[width]}
        _in_strides(builder, rows, heights, lambda top, height: tile(top, height, left, width))

    _in_strides(builder, columns, {width: width * kind.count for width in TILES}, panel)
    return context.get_dummy_value()


@primitive(lambda weights, *_: Vector(weights.dtype))
def row_totals(context: Any, builder: Any, sig: Any, *arguments: Any) -> Any:
    """(weights, stride, vector, columns) gives lane r the product of row r with the vector."""
    weights, stride, vector, columns = arguments
    kind, whole = context.get_value_type(sig.return_type), stride.type

    def products(column: Any) -> list[Any]:
        factor = emit_load(builder, vector, column, kind)
        places = (builder.add(builder.mul(whole(row), stride), column) for row in range(kind.count))
        return [builder.fmul(emit_load(builder, weights, at, kind), factor) for at in places]

    sums = [cgutils.alloca_once_value(builder, start) for start in products(whole(0))]
    with cgutils.for_range_slice(builder, whole(kind.count), columns, whole(kind.count)) as (
        column,
        _,
    ):
        for slot, more in zip(sums, products(column), strict=True):
            builder.store(builder.fadd(builder.load(slot), more), slot)
    rows, size, run = [builder.load(slot) for slot in sums], kind.count, 1
    # Each round adds up neighbouring runs of lanes, and so packs two vectors into one.
    while len(rows) > 1:
        low = [lane + (size - run if lane & run else 0) for lane in range(size)]
        halves = (low, [lane + run for lane in low])
        pairs = zip(rows[::2], rows[1::2], strict=True)
        rows = [
            builder.fadd(*(shuffle(builder, *pair, picks) for picks in halves)) for pair in pairs
        ]
        run *= 2
    return rows[0]


@primitive(lambda *_: types.void)
def transpose_square(context: Any, builder: Any, sig: Any, *arguments: Any) -> Any:
    """(out, out_stride, source, source_stride), for a square one vector wide."""
    out, out_stride, source, source_stride = arguments
    kind = context.get_value_type(Vector(sig.args[0].dtype))
    size, half, whole = kind.count, kind.count // 2, out_stride.type
    rows = [
        emit_load(builder, source, builder.mul(whole(row), source_stride), kind)
        for row in range(size)
    ]
    low = [lane + side for lane in range(half) for side in (0, size)]
    high = [lane + half for lane in low]
    for _ in range(size.bit_length() - 1):
        rows = [
            shuffle(builder, rows[row], rows[row + half], picks)
            for row in range(half)
            for picks in (low, high)
        ]
    for row, value in enumerate(rows):
        emit_store(builder, out, builder.mul(whole(row), out_stride), value)
    return context.get_dummy_value()

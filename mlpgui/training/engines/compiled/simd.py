"""A vector type for Numba, as wide as the processor's registers.

Numba's own vectoriser gives up on loops as short as a small layer, and on `exp`.
Arithmetic and comparisons mix vectors with plain numbers, which are spread over the lanes.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.core.config import CPU_FEATURES
from numba.core.typing.templates import AbstractTemplate, infer, infer_global, signature
from numba.extending import intrinsic, lower_builtin, models, register_model

FEATURES = (get_host_cpu_features() if CPU_FEATURES is None else CPU_FEATURES).split(",")
VECTOR_BYTES = 64 if "+avx512f" in FEATURES else 32
INT32 = ir.IntType(32)


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any, count: int | None = None) -> None:
        self.element = element
        self.count = count or VECTOR_BYTES * 8 // element.bitwidth
        super().__init__(f"Vector({element}, {self.count})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.element).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.count))


def primitive(result: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """Make a function for kernels from one that emits its code.

    `result` maps argument types to the result's type. The emitter takes Numba's context,
    the builder, the signature and the arguments' values.
    """

    def register(emit: Callable[..., Any]) -> Any:
        def stand_in(*arguments: Any) -> Any:
            raise TypeError(f"{emit.__name__} works only in compiled code")

        stand_in.__name__ = emit.__name__
        _define(stand_in, result, emit, types.VarArg(types.Any))
        return stand_in

    return register


def _define(key: Any, result: Callable[..., Any], emit: Callable[..., Any], *pattern: Any) -> None:
    class Template(AbstractTemplate):  # type: ignore[misc]
        def generic(self, arguments: tuple[Any, ...], _keywords: Any) -> Any:
            plain = [types.unliteral(argument) for argument in arguments]
            answer = result(*plain)
            return None if answer is None else signature(answer, *plain)

    Template.key = key
    infer_global(key, types.Function(infer(Template)))
    lower_builtin(key, *pattern)(
        lambda context, builder, sig, args: emit(context, builder, sig, *args)
    )


def _first_vector(*operands: Any) -> Vector | None:
    return next((operand for operand in operands if isinstance(operand, Vector)), None)


def _flags_of(*operands: Any) -> Vector | None:
    vector = _first_vector(*operands)
    return None if vector is None else Vector(types.boolean, vector.count)


def _vector_at(address: Any, *_others: Any) -> Vector:
    return Vector(address.dtype)


def constant(like: Any, value: float) -> Any:
    return ir.Constant(like, [value] * like.count)


def shuffle(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(
        first, second, ir.Constant(ir.VectorType(INT32, len(lanes)), lanes)
    )


def splat(builder: Any, scalar: Any, count: int) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, count), ir.Undefined)
    return shuffle(builder, builder.insert_element(empty, scalar, INT32(0)), empty, [0] * count)


def call_llvm(builder: Any, name: str, *operands: Any) -> Any:
    kind = operands[0].type
    full_name = f"llvm.{name}.v{kind.count}{kind.element.intrinsic_name}"
    prototype = ir.FunctionType(kind, [kind] * len(operands))
    return builder.call(
        cgutils.get_or_insert_function(builder.module, prototype, full_name), operands
    )


def _vector_address(builder: Any, address: Any, offset: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(address, [offset]), kind.as_pointer())


def emit_load(builder: Any, address: Any, offset: Any, kind: Any) -> Any:
    return builder.load(_vector_address(builder, address, offset, kind), align=4, typ=kind)


def emit_store(builder: Any, address: Any, offset: Any, value: Any) -> None:
    builder.store(value, _vector_address(builder, address, offset, value.type), align=4)


def _spread(context: Any, builder: Any, value: Any, kind: Any, vector: Vector) -> Any:
    if isinstance(kind, Vector):
        return value
    return splat(builder, context.cast(builder, value, kind, vector.element), vector.count)


def _define_operator(key: Any, result: Callable[..., Any], combine: Callable[..., Any]) -> None:
    def emit(context: Any, builder: Any, sig: Any, *values: Any) -> Any:
        vector = _first_vector(*sig.args)
        assert vector is not None
        pairs = zip(values, sig.args, strict=True)
        return combine(builder, *(_spread(context, builder, *pair, vector) for pair in pairs))

    for pattern in ((Vector, Vector), (Vector, types.Number), (types.Number, Vector)):
        _define(key, result, emit, *pattern)


for _keys, _combine in {
    (operator.add, operator.iadd): ir.IRBuilder.fadd,
    (operator.sub, operator.isub): ir.IRBuilder.fsub,
    (operator.mul, operator.imul): ir.IRBuilder.fmul,
    (operator.truediv,): ir.IRBuilder.fdiv,
}.items():
    for _key in _keys:
        _define_operator(_key, _first_vector, _combine)
_define(operator.neg, _first_vector, lambda _c, builder, _s, x: builder.fneg(x), Vector)
_define_operator(operator.lt, _flags_of, lambda b, x, y: b.fcmp_ordered("<", x, y))
_define_operator(operator.gt, _flags_of, lambda b, x, y: b.fcmp_ordered(">", x, y))


@intrinsic  # type: ignore[untyped-decorator]
def address_of(_typing: Any, array: Any) -> Any:
    """A bare pointer, which costs no reference counts and no checks for negative indices."""

    def emit(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
        return context.make_array(array)(context, builder, arguments[0]).data

    return types.CPointer(array.dtype)(array), emit


@primitive(lambda address, offset: address)
def shifted(_context: Any, builder: Any, _sig: Any, address: Any, offset: Any) -> Any:
    return builder.gep(address, [offset])


@primitive(lambda address: types.intp)
def lanes(context: Any, _builder: Any, sig: Any, _address: Any) -> Any:
    return context.get_constant(types.intp, _vector_at(*sig.args).count)


@primitive(_vector_at)
def load(context: Any, builder: Any, sig: Any, address: Any, offset: Any) -> Any:
    return emit_load(builder, address, offset, context.get_value_type(sig.return_type))


@primitive(_vector_at)
def load_first(context: Any, builder: Any, sig: Any, address: Any, offset: Any, count: Any) -> Any:
    """Read at most `count` numbers, touching no memory past them. Other lanes are 0."""
    kind = context.get_value_type(sig.return_type)
    wanted = _emit_first(builder, count, kind.count)
    operands = [
        _vector_address(builder, address, offset, kind),
        INT32(4),
        wanted,
        constant(kind, 0),
    ]
    name = f"llvm.masked.load.v{kind.count}{kind.element.intrinsic_name}.p0"
    prototype = ir.FunctionType(kind, [operand.type for operand in operands])
    return builder.call(cgutils.get_or_insert_function(builder.module, prototype, name), operands)


@primitive(lambda *_: types.void)
def store(context: Any, builder: Any, _sig: Any, address: Any, offset: Any, value: Any) -> Any:
    emit_store(builder, address, offset, value)
    return context.get_dummy_value()


@primitive(_vector_at)
def spread(context: Any, builder: Any, sig: Any, _address: Any, value: Any) -> Any:
    """A number in every lane, at the precision of what `address` points to."""
    return _spread(context, builder, value, sig.args[1], sig.return_type)


def _emit_first(builder: Any, count: Any, width: int) -> Any:
    positions = ir.Constant(ir.VectorType(INT32, width), list(range(width)))
    return builder.icmp_signed("<", positions, splat(builder, builder.trunc(count, INT32), width))


@primitive(lambda address, count: _flags_of(_vector_at(address)))
def first(_context: Any, builder: Any, sig: Any, _address: Any, count: Any) -> Any:
    """Flags for the first `count` lanes."""
    return _emit_first(builder, count, sig.return_type.count)


@primitive(lambda flags, *choices: _first_vector(*choices))
def where(context: Any, builder: Any, sig: Any, flags: Any, *choices: Any) -> Any:
    pairs = zip(choices, sig.args[1:], strict=True)
    return builder.select(flags, *(_spread(context, builder, *p, sig.return_type) for p in pairs))


def _lanewise(name: str) -> Any:
    return primitive(_first_vector)(lambda _c, builder, _s, *x: call_llvm(builder, name, *x))


sqrt, magnitude, log, multiply_add = map(_lanewise, ("sqrt", "fabs", "log", "fmuladd"))


def _across_lanes(combine: Callable[[Any, Any, Any], Any]) -> Any:
    def emit(_context: Any, builder: Any, _sig: Any, value: Any) -> Any:
        while (half := value.type.count // 2) > 0:
            low, high = (shuffle(builder, value, value, [*range(s, s + half)]) for s in (0, half))
            value = combine(builder, low, high)
        return builder.extract_element(value, INT32(0))

    return primitive(lambda vector: vector.element)(emit)


total = _across_lanes(ir.IRBuilder.fadd)
largest = _across_lanes(lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))


@primitive(_first_vector)
def exp(_context: Any, builder: Any, sig: Any, x: Any) -> Any:
    """e^x = 2^k · e^r with |r| ≤ ln 2 / 2, to the last bit or two. NaN stays NaN."""
    kind, bits = x.type, sig.return_type.element.bitwidth
    mantissa, bias, bound, degree = (52, 1023, 708.0, 13) if bits == 64 else (23, 127, 87.0, 7)

    def fused(*operands: Any) -> Any:
        spread_out = (constant(kind, v) if isinstance(v, float) else v for v in operands)
        return call_llvm(builder, "fmuladd", *spread_out)

    for comparison, limit in ((">", constant(kind, bound)), ("<", constant(kind, -bound))):
        x = builder.select(builder.fcmp_ordered(comparison, x, limit), limit, x)
    # Adding 1.5 · 2^mantissa rounds to a whole number and leaves it in the low bits.
    rounder = 1.5 * 2.0**mantissa + bias
    rounded = fused(x, 1 / math.log(2), rounder)
    k = builder.fsub(rounded, constant(kind, rounder))
    # ln 2 in two parts, the first so short that its product with k is exact.
    r = fused(k, 2.1219444005469057e-4, fused(k, -0.693359375, x))
    # Estrin's scheme: a shorter chain of dependent steps than Horner's.
    terms: list[Any] = [1 / math.factorial(power) for power in range(degree + 1)]
    while len(terms) > 1:
        pairs = [terms[at : at + 2] for at in range(0, len(terms), 2)]
        terms = [fused(pair[1], r, pair[0]) if len(pair) == 2 else pair[0] for pair in pairs]
        r = builder.fmul(r, r)
    whole = ir.VectorType(ir.IntType(bits), kind.count)
    power = builder.shl(builder.bitcast(rounded, whole), constant(whole, mantissa))
    return builder.fmul(terms[0], builder.bitcast(power, kind))


@primitive(_vector_at)
def noise(context: Any, builder: Any, sig: Any, _address: Any, counter: Any) -> Any:
    """Numbers in [0, 1) that look random, one for each count from `counter` on."""
    kind = context.get_value_type(sig.return_type)
    whole = ir.VectorType(INT32, kind.count)
    start = splat(builder, builder.trunc(counter, INT32), kind.count)
    bits = builder.add(start, ir.Constant(whole, list(range(kind.count))))
    for factor in (0x9E3779B1, 0x85EBCA6B, 0xC2B2AE35):
        bits = builder.mul(bits, constant(whole, factor))
        bits = builder.xor(bits, builder.lshr(bits, constant(whole, 15)))
    top = builder.sitofp(builder.lshr(bits, constant(whole, 8)), kind)
    return builder.fmul(top, constant(kind, 2.0**-24))

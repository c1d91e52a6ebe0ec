"""Vectors as wide as the processor's registers, or several times as wide, and their functions."""

import math
from collections.abc import Callable, Iterator

from llvmlite import ir

from mlpgui.training.engines.compiled.language.control import loop
from mlpgui.training.engines.compiled.language.values import (
    DOUBLE,
    FLAG,
    INT32,
    WHOLE,
    Operand,
    Pointer,
    Value,
    Variable,
    alike,
    builder,
    call_llvm,
    converted,
    element_of,
    least,
    most,
    shuffled,
)
from mlpgui.training.engines.compiled.target import VECTOR_BYTES


def lanes(memory: Pointer) -> int:
    return VECTOR_BYTES // memory.dtype.itemsize


def stretches(memory: Pointer, width: Value, widest: int) -> Iterator[tuple[Value, int]]:
    """Cover so many numbers with wide vectors: the start of each, and how many registers it fills.

    These are powers of two, as LLVM takes any other vector apart into single numbers.
    """
    done = Variable(0)
    for vectors in (widest >> halvings for halvings in range(widest.bit_length())):
        step = vectors * lanes(memory)
        stop = done + ((width - done) & -step)
        for start in loop(done, stop, step):
            yield start, vectors
        done.set(stop)


def load(memory: Pointer, at: Operand = 0, vectors: int = 1) -> Value:
    kind = ir.VectorType(memory.element, vectors * lanes(memory))
    return Value(builder().load((memory + at).code, align=4, typ=kind))


def load_first(memory: Pointer, at: Operand, count: Value) -> Value:
    """Read at most `count` numbers, touching no memory past them. Other lanes are 0."""
    zeros = spread(memory, 0)
    operands = (memory + at).code, INT32(4), first(memory, count).code, zeros.code
    return Value(call_llvm(f"masked.load.{_suffix(zeros)}.p0", zeros.kind, *operands))


def store(memory: Pointer, at: Operand, value: Value) -> None:
    builder().store(value.code, (memory + at).code, align=4)


def spread(memory: Pointer, number: Operand, vectors: int = 1) -> Value:
    """A number in every lane, at the precision of `memory`."""
    return Value(converted(number, ir.VectorType(memory.element, vectors * lanes(memory))))


def _counting(count: int) -> Value:
    return Value(ir.Constant(ir.VectorType(INT32, count), list(range(count))))


def first(memory: Pointer, count: Value) -> Value:
    """Flags for the first `count` lanes."""
    return _counting(lanes(memory)) < count


def nonzero_bits(vector: Value) -> Value:
    """Of 64 lanes, as a whole number. NaN is not zero."""
    flags = builder().fcmp_unordered("!=", vector.code, converted(0, vector.kind))
    return Value(builder().bitcast(flags, WHOLE))


def count_ones(bits: Value) -> Value:
    return Value(call_llvm("ctpop.i64", WHOLE, bits.code))


def lowest_one(bits: Value) -> Value:
    """Its place. There must be one."""
    return Value(call_llvm("cttz.i64", WHOLE, bits.code, FLAG(1)))


def picked(one: Value, other: Value, picks: list[int]) -> Value:
    """These lanes of the two vectors laid end to end."""
    return Value(shuffled(one.code, other.code, picks))


def _suffix(value: Value) -> str:
    kind = value.kind
    count = f"v{kind.count}" if isinstance(kind, ir.VectorType) else ""
    return f"{count}{element_of(kind).intrinsic_name}"


def _lanewise(name: str) -> Callable[..., Value]:
    def apply(*operands: Operand) -> Value:
        codes = alike(*operands)
        return Value(call_llvm(f"{name}.{_suffix(Value(codes[0]))}", codes[0].type, *codes))

    return apply


sqrt, magnitude, multiply_add = map(_lanewise, ("sqrt", "fabs", "fmuladd"))


def lane(vector: Value) -> Value:
    """The first."""
    return Value(builder().extract_element(vector.code, INT32(0)))


def _across_lanes(vector: Value, combine: Callable[[Value, Value], Value]) -> Value:
    while half := vector.kind.count // 2:
        vector = combine(*(picked(vector, vector, [*range(s, s + half)]) for s in (0, half)))
    return lane(vector)


def total(vector: Value) -> Value:
    return _across_lanes(vector, Value.__add__)


def largest(vector: Value) -> Value:
    return _across_lanes(vector, most)


def _polynomial(x: Value, factors: list[float]) -> Value:
    """By Estrin's scheme: a shorter chain of dependent steps than Horner's."""
    terms: list[Operand] = [*factors]
    while len(terms) > 1:
        pairs = [terms[at : at + 2] for at in range(0, len(terms), 2)]
        terms = [multiply_add(pair[1], x, pair[0]) if pair[1:] else pair[0] for pair in pairs]
        x = x * x
    assert isinstance(terms[0], Value)
    return terms[0]


def _bits(vector: Value) -> Value:
    width = 64 if vector.kind.element == DOUBLE else 32
    return Value(
        builder().bitcast(vector.code, ir.VectorType(ir.IntType(width), vector.kind.count))
    )


def _from_bits(bits: Value, like: Value) -> Value:
    return Value(builder().bitcast(bits.code, like.kind))


def exp_ratio(x: Value) -> tuple[Value, Value]:
    """e^x as a fraction, so that a sigmoid needs one division in all. NaN stays NaN.

    e^x = 2^k · e^r with |r| ≤ ln 2 / 2, where Padé's p(r) / p(−r) is right to the last bit or two.
    """
    double = x.kind.element == DOUBLE
    mantissa, bias, bound, degree = (52, 1023, 708.0, 6) if double else (23, 127, 87.0, 3)
    # Adding 1.5 · 2^mantissa rounds to a whole number and leaves it in the low bits.
    x, rounder = most(least(x, bound), -bound), 1.5 * 2.0**mantissa + bias
    rounded = multiply_add(x, 1 / math.log(2), rounder)
    r = multiply_add(rounded - rounder, -math.log(2), x)
    factors = [math.comb(degree, n) / math.perm(2 * degree, n) for n in range(degree + 1)]
    even, odd = (_polynomial(r * r, factors[parity::2]) for parity in (0, 1))
    power = _from_bits(_bits(rounded) << mantissa, x)
    return power * multiply_add(r, odd, even), multiply_add(-r, odd, even)


def exp(x: Value) -> Value:
    above, below = exp_ratio(x)
    return above / below


def log(x: Value) -> Value:
    """Of a vector of positive numbers. x = 2^k · (1 + s) / (1 − s), with |s| < 0.18."""
    mantissa, terms = (52, 10) if x.kind.element == DOUBLE else (23, 5)
    root = _bits(Value(converted(math.sqrt(0.5), x.kind)))
    k = Value(builder().ashr((_bits(x) - root).code, converted(mantissa, root.kind)))
    near_one = _from_bits(_bits(x) - (k << mantissa), x)
    s = (near_one - 1) / (near_one + 1)
    series = _polynomial(s * s, [2 / (2 * n + 1) for n in range(terms)])
    k = Value(converted(Value(converted(k, ir.VectorType(INT32, x.kind.count))), x.kind))
    # x − x keeps a NaN.
    return multiply_add(s, series, multiply_add(k, math.log(2), x - x))


def random_bits(memory: Pointer, counter: Value, vectors: int = 1) -> Value:
    """Signed numbers of 32 bits that look random, one for each count from `counter` on."""
    bits = _counting(vectors * lanes(memory)) * 0x9E3779B1 + counter * 0x9E3779B1
    for factor in (0x85EBCA6B, 0xC2B2AE35):
        bits = (bits ^ (bits >> 15)) * factor
    return bits ^ 0x80000000

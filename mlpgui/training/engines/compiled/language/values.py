"""Numbers, vectors, pointers and records, whose operators write instructions."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, Self

import numpy as np
from llvmlite import ir

FLAG, INT32, WHOLE = ir.IntType(1), ir.IntType(32), ir.IntType(64)
SINGLE, DOUBLE, ADDRESS = ir.FloatType(), ir.DoubleType(), ir.PointerType()
KINDS = {"int32": INT32, "int64": WHOLE, "float32": SINGLE, "float64": DOUBLE}

BUILDER: ContextVar[Any] = ContextVar("builder")
builder = BUILDER.get


def _arithmetic(whole: str, real: str = "", *, swapped: bool = False) -> Callable[..., "Value"]:
    def operate(self: "Value", other: "Operand") -> "Value":
        left, right = alike(other, self) if swapped else alike(self, other)
        return Value(getattr(builder(), real if is_real(left.type) else whole)(left, right))

    return operate


def _comparison(sign: str) -> Callable[..., "Value"]:
    def compare(self: "Value", other: "Operand") -> "Value":
        left, right = alike(self, other)
        test = builder().fcmp_ordered if is_real(left.type) else builder().icmp_signed
        return Value(test(sign, left, right))

    return compare


class Value:
    """A number or a vector. A number that meets a vector is spread over its lanes."""

    def __init__(self, code: Any) -> None:
        self._code = code

    @property
    def code(self) -> Any:
        return self._code

    @property
    def kind(self) -> Any:
        return self.code.type

    def holding(self, code: Any) -> "Value":
        """The same sort of thing, from other instructions."""
        return Value(code)

    __add__ = __radd__ = _arithmetic("add", "fadd")
    __mul__ = __rmul__ = _arithmetic("mul", "fmul")
    __sub__, __rsub__ = _arithmetic("sub", "fsub"), _arithmetic("sub", "fsub", swapped=True)
    __truediv__, __rtruediv__ = _arithmetic("", "fdiv"), _arithmetic("", "fdiv", swapped=True)
    __floordiv__ = _arithmetic("udiv")
    __and__, __or__, __xor__ = _arithmetic("and_"), _arithmetic("or_"), _arithmetic("xor")
    __lshift__, __rshift__ = _arithmetic("shl"), _arithmetic("lshr")
    __lt__, __le__, __gt__, __ge__ = map(_comparison, ("<", "<=", ">", ">="))
    __eq__, __ne__ = _comparison("=="), _comparison("!=")  # type: ignore[assignment]

    def __neg__(self) -> "Value":
        return Value((builder().fneg if is_real(self.kind) else builder().neg)(self.code))

    def __invert__(self) -> "Value":
        return Value(builder().not_(self.code))

    def __bool__(self) -> bool:
        raise TypeError("not known until the kernel runs: use `when`, `cases` or `where`")


Operand = Value | float


class Variable(Value):
    """Keeps what a loop or a branch assigns to it, with `set` or `+=`."""

    def __init__(self, start: Operand) -> None:
        (code,) = alike(start)
        with builder().goto_entry_block():
            self._slot, self._kind = builder().alloca(code.type), code.type
        self.set(start)

    @property
    def code(self) -> Any:
        return builder().load(self._slot, typ=self._kind)

    def now(self) -> Value:
        return Value(self.code)

    def set(self, value: Operand) -> None:
        builder().store(converted(value, self._kind), self._slot)

    def __iadd__(self, more: Operand) -> Self:  # type: ignore[misc]
        self.set(self + more)
        return self


class Pointer:
    """To an array of numbers."""

    def __init__(self, code: Any, dtype: np.dtype[Any]) -> None:
        self.code, self.dtype, self.element = code, dtype, KINDS[dtype.name]

    def holding(self, code: Any) -> "Pointer":
        return Pointer(code, self.dtype)

    def null(self) -> "Pointer":
        return self.holding(ADDRESS(None))

    def exists(self) -> Value:
        return Value(builder().icmp_unsigned("!=", self.code, self.null().code))

    def __add__(self, offset: Operand) -> "Pointer":
        return self.holding(_moved(self.code, self.element, offset))

    def __getitem__(self, offset: Operand) -> Value:
        number = Value(builder().load((self + offset).code, typ=self.element))
        return Value(converted(number, WHOLE)) if self.element == INT32 else number

    def __setitem__(self, offset: Operand, value: Operand) -> None:
        builder().store(converted(value, self.element), (self + offset).code)


class Record:
    """A NumPy record of 8-byte fields that the kernel only reads. `record[n]` is a later one.

    A field with the metadata `to` is the address of that dtype, or for None of `precision`.
    """

    def __init__(self, code: Any, dtype: np.dtype[Any], precision: np.dtype[Any]) -> None:
        self.code, self._dtype, self._precision = code, dtype, precision
        self._names = dtype.names or ()

    def holding(self, code: Any) -> "Record":
        return Record(code, self._dtype, self._precision)

    def __getitem__(self, offset: Operand) -> "Record":
        return self.holding(_moved(self.code, ir.ArrayType(WHOLE, len(self._names)), offset))

    def __getattr__(self, name: str) -> Any:
        field, place = self._dtype[name], _moved(self.code, WHOLE, self._names.index(name))
        code = builder().load(place, typ=ADDRESS if field.metadata else KINDS[field.name])
        code.set_metadata("invariant.load", builder().module.add_metadata([]))
        if not field.metadata:
            return Value(code)
        to = self._precision if field.metadata["to"] is None else np.dtype(field.metadata["to"])
        return Record(code, to, self._precision) if to.names else Pointer(code, to)


def _moved(address: Any, element: Any, offset: Operand) -> Any:
    return builder().gep(address, [converted(offset, WHOLE)], source_etype=element)


def element_of(kind: Any) -> Any:
    return kind.element if isinstance(kind, ir.VectorType) else kind


def is_real(kind: Any) -> bool:
    return not isinstance(element_of(kind), ir.IntType)


def shuffled(first: Any, second: Any, lanes: list[int]) -> Any:
    picks = ir.Constant(ir.VectorType(INT32, len(lanes)), lanes)
    return builder().shuffle_vector(first, second, picks)


def converted(value: Operand, kind: Any) -> Any:
    """The instruction or constant that gives `value` as that kind of number or vector."""
    if not isinstance(value, Value):
        number = ir.Constant(element_of(kind), float(value) if is_real(kind) else value)
        return number if number.type == kind else ir.Constant(kind, [number] * kind.count)
    code = value.code
    if code.type == kind:
        return code
    if isinstance(kind, ir.VectorType) and not isinstance(code.type, ir.VectorType):
        empty = ir.Constant(kind, ir.Undefined)
        lane = builder().insert_element(empty, converted(Value(code), kind.element), INT32(0))
        return shuffled(lane, empty, [0] * kind.count)
    if is_real(kind) and not is_real(code.type):
        return builder().sitofp(code, kind)
    if is_real(kind):
        return (builder().fpext if element_of(kind) == DOUBLE else builder().fptrunc)(code, kind)
    widens = element_of(kind).width > element_of(code.type).width
    return (builder().sext if widens else builder().trunc)(code, kind)


def alike(*operands: Operand) -> list[Any]:
    """As the widest kind among them. A constant takes the precision of what it meets."""
    values = [Value(x.code) if isinstance(x, Value) else x for x in operands]
    kinds = [x.kind for x in values if isinstance(x, Value)]
    vectors = [kind for kind in kinds if isinstance(kind, ir.VectorType)]
    reals = [kind for kind in (DOUBLE, SINGLE) if kind in kinds]
    fractions = [DOUBLE for x in values if isinstance(x, float)]
    plain = FLAG if isinstance(operands[0], bool) else WHOLE
    kind = [*vectors, *reals, *fractions, *kinds, plain][0]
    return [converted(x, kind) for x in values]


def known(number: float) -> Value:
    return Value(*alike(number))


def real(number: Value) -> Value:
    return Value(converted(number, DOUBLE))


def whole_part(number: Value) -> Value:
    return Value(builder().fptosi(number.code, WHOLE))


def where(flags: Value, yes: Operand, no: Operand) -> Value:
    return Value(builder().select(flags.code, *alike(yes, no)))


def either(flag: Value, yes: Pointer, no: Pointer) -> Pointer:
    return yes.holding(builder().select(flag.code, yes.code, no.code))


def least(value: Value, limit: Operand) -> Value:
    """NaN stays NaN."""
    return where(value > limit, limit, value)


def most(value: Value, limit: Operand) -> Value:
    return where(value < limit, limit, value)


def call_llvm(name: str, result: Any, *operands: Any) -> Any:
    module, name = builder().module, f"llvm.{name}"
    prototype = ir.FunctionType(result, [operand.type for operand in operands])
    return builder().call(
        module.globals.get(name) or ir.Function(module, prototype, name), operands
    )

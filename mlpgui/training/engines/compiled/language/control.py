"""Branches, loops and functions. Each body runs once in Python, or once for each case."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from llvmlite import ir

from mlpgui.training.engines.compiled.language.values import (
    BUILDER,
    Operand,
    Pointer,
    Record,
    Value,
    Variable,
    builder,
    known,
    where,
)

Case = TypeVar("Case", bound=int)
Arguments = ParamSpec("Arguments")


@contextmanager
def when(condition: Value) -> Iterator[None]:
    with builder().if_then(condition.code):
        yield


@contextmanager
def as_long_as(condition: Callable[[], Value]) -> Iterator[None]:
    body, after = builder().append_basic_block(), builder().append_basic_block()
    builder().cbranch(condition().code, body, after)
    builder().position_at_end(body)
    yield
    builder().cbranch(condition().code, body, after)
    builder().position_at_end(after)


def loop(start: Operand, stop: Operand, step: Operand = 1) -> Iterator[Value]:
    """As `range`. Only a constant step may be negative."""
    at, falls = Variable(start), isinstance(step, int) and step < 0
    with as_long_as(lambda: at > stop if falls else at < stop):
        yield at.now()
        at += step


def cases(value: Value, options: Iterable[Case]) -> Iterator[Case]:
    """A body for each option, of which one runs. The last stands for all other values too."""
    bodies = {option: builder().append_basic_block() for option in options}
    *named, other = bodies
    switch, after = builder().switch(value.code, bodies[other]), builder().append_basic_block()
    for option in named:
        switch.add_case(value.kind(option), bodies[option])
    for option, body in bodies.items():
        builder().position_at_end(body)
        yield option
        builder().branch(after)
    builder().position_at_end(after)


def whether(condition: Value) -> Iterator[bool]:
    return cases(condition, (True, False))


def pieces(count: Value, largest: int) -> Iterator[tuple[Value, int]]:
    """The start and size of pieces that cover `count`. The last two are even, so neither is tiny."""
    done = Variable(0)
    with as_long_as(lambda: done < count):
        start, left = done.now(), count - done
        size = where(left >= 2 * largest, largest, where(left > largest, (left + 1) >> 1, left))
        for case in cases(size, range(1, largest + 1)):
            yield start, case
        done += size


def define(
    module: Any, name: str, body: Callable[..., None], like: Sequence[Value | Pointer | Record]
) -> Any:
    """A function whose arguments are of the same sorts as those in `like`."""
    prototype = ir.FunctionType(ir.VoidType(), [argument.code.type for argument in like])
    function = ir.Function(module, prototype, name)
    function.attributes.add("nounwind")
    outer = BUILDER.set(ir.IRBuilder(function.append_basic_block()))
    try:
        # The first block is left to the variables.
        builder().branch(start := function.append_basic_block())
        builder().position_at_end(start)
        body(*(model.holding(code) for model, code in zip(like, function.args, strict=True)))
        builder().ret_void()
    finally:
        BUILDER.reset(outer)
    return function


def apart(body: Callable[Arguments, None]) -> Callable[Arguments, None]:
    """Compiled once and called, for long code and for loops that need all the registers."""

    @wraps(body)
    def call(*given: Any, **_: Any) -> None:
        module, name, arguments = builder().module, body.__name__, list(_fields(given))

        def regrouped(*passed: Any) -> None:
            rest = iter(passed)
            body(*(_rebuilt(one, rest) for one in given))  # type: ignore[call-arg]

        if name not in module.globals:
            function = define(module, name, regrouped, arguments)
            for attribute in ("noinline", "noduplicate"):
                function.attributes.add(attribute)
        builder().call(module.globals[name], [argument.code for argument in arguments])

    return call


def _fields(argument: Any) -> Iterator[Any]:
    """A named tuple is passed field by field."""
    if isinstance(argument, tuple):
        for field in argument:
            yield from _fields(field)
    else:
        yield known(argument) if isinstance(argument, int | float) else argument


def _rebuilt(like: Any, fields: Iterator[Any]) -> Any:
    if isinstance(like, tuple):
        return type(like)(*(_rebuilt(field, fields) for field in like))
    return next(fields)

"""The operators and functions that a formula may use, each written out as steps.

A table holds dates in milliseconds, and a formula counts them in days.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

from mlpgui.data.formulas.formula import Program, Step
from mlpgui.data.table import DAY, HOUR, MINUTE


@dataclass(frozen=True)
class Term:
    """A step of a formula in the making. Arithmetic on it adds further steps."""

    program: Program
    place: int

    def apply(self, operation: str, *others: "Term | float") -> "Term":
        places = (self.place, *(self.like(other).place for other in others))
        return Term(self.program, self.program.add(Step(operation, places)))

    def like(self, value: "Term | float") -> "Term":
        return value if isinstance(value, Term) else constant(self.program, value)

    def __add__(self, other: "Term | float") -> "Term":
        return self.apply("add", other)

    def __sub__(self, other: "Term | float") -> "Term":
        return self.apply("subtract", other)

    def __mul__(self, other: "Term | float") -> "Term":
        return self.apply("multiply", other)

    def __truediv__(self, other: "Term | float") -> "Term":
        return self.apply("divide", other)

    def __pow__(self, other: "Term | float") -> "Term":
        return self.apply("power", other)

    def __floordiv__(self, other: "Term | float") -> "Term":
        return (self / other).apply("floor")

    def __mod__(self, other: "Term | float") -> "Term":
        return self - (self // other) * other

    def __neg__(self) -> "Term":
        return self * -1


def constant(program: Program, number: float) -> Term:
    return Term(program, program.add(Step("number", number=float(number))))


def negation(test: Term) -> Term:
    return test.apply("equal", 0)


def either(first: Term, second: Term) -> Term:
    """True if one is, even if the other is a gap, so that `missing(x) or x > 1` has no gaps."""
    one, other = (test.apply("missing").apply("if", 0, test) for test in (first, second))
    return one.apply("if", 1, other.apply("if", 1, first + second))


def both(first: Term, second: Term) -> Term:
    return negation(either(negation(first), negation(second)))


def _round(value: Term, digits: Term | None = None) -> Term:
    """A half goes to the even neighbour, as in NumPy."""
    if digits is not None:
        return _round(value * value.like(10) ** digits) / value.like(10) ** digits
    up = (value + 0.5).apply("floor")
    return up - (up - value).apply("equal", 0.5) * (up % 2)


def _milliseconds(days: Term) -> Term:
    """Whole again, so that 07:00 is not taken for 06:59:59.999."""
    return (days * DAY + 0.5).apply("floor")


def _calendar(days: Term) -> tuple[Term, Term, Term]:
    """The year, month and day. Years are counted from March, which puts the leap day last."""
    count = _milliseconds(days) // DAY + 719_468
    centuries = (count * 4 + 3) // 146_097
    in_century = count - centuries * 146_097 // 4
    years = (in_century * 4 + 3) // 1461
    in_year = in_century - years * 1461 // 4
    months = (in_year * 5 + 2) // 153
    return (
        centuries * 100 + years + months // 10,
        (months + 2) % 12 + 1,
        in_year - (months * 153 + 2) // 5 + 1,
    )


def _day_of_year(days: Term) -> Term:
    before = _calendar(days)[0] - 1
    new_year = before * 365 + before // 4 - before // 100 + before // 400 - 719_162
    return _milliseconds(days) // DAY - new_year + 1


@dataclass(frozen=True)
class Function:
    """`usage` shows its arguments, of which it takes from `fewest` to `most`."""

    usage: str
    build: Callable[..., Term]
    fewest: int = 1
    most: float = 1

    @property
    def takes_date(self) -> bool:
        return self.usage.endswith("(date)")


def _plain(name: str) -> Function:
    return Function(f"{name}(x)", lambda x: x.apply(name))


def _extreme(name: str) -> Function:
    return Function(
        f"{name}(a, b, …)", lambda *terms: reduce(lambda a, b: a.apply(name, b), terms), 2, math.inf
    )


FUNCTIONS = {
    function.usage.partition("(")[0]: function
    for function in (
        Function("if(condition, then, else)", lambda test, a, b: test.apply("if", a, b), 3, 3),
        *map(_plain, ("missing", "abs", "sqrt", "exp", "log", "sin", "cos", "tanh", "floor")),
        *map(_extreme, ("min", "max")),
        Function("clip(x, low, high)", lambda x, a, b: x.apply("max", a).apply("min", b), 3, 3),
        Function("ln(x)", lambda x: x.apply("log")),
        Function("log10(x)", lambda x: x.apply("log") / math.log(10)),
        Function("log2(x)", lambda x: x.apply("log") / math.log(2)),
        Function("tan(x)", lambda x: x.apply("sin") / x.apply("cos")),
        Function("ceil(x)", lambda x: -(-x).apply("floor")),
        Function("round(x, digits)", _round, 1, 2),
        Function("sign(x)", lambda x: (-x).apply("less", 0) - x.apply("less", 0)),
        Function("year(date)", lambda date: _calendar(date)[0]),
        Function("month(date)", lambda date: _calendar(date)[1]),
        Function("day(date)", lambda date: _calendar(date)[2]),
        Function("dayofyear(date)", _day_of_year),
        Function("weekday(date)", lambda date: (_milliseconds(date) // DAY + 3) % 7 + 1),
        Function("hour(date)", lambda date: _milliseconds(date) // HOUR % 24),
        Function("minute(date)", lambda date: _milliseconds(date) // MINUTE % 60),
    )
}
CONSTANTS = {"pi": math.pi, "e": math.e, "true": 1.0, "false": 0.0}

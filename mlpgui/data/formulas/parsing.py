"""From a formula's text to its steps. Only the nodes that `_Reader` lists mean anything."""

import ast
import difflib
import math
import operator
from bisect import bisect_right
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from functools import reduce
from itertools import accumulate, pairwise

from mlpgui.data.formulas.formula import DerivedColumn, Formula, Program, Step
from mlpgui.data.formulas.functions import (
    CONSTANTS,
    FUNCTIONS,
    Term,
    both,
    constant,
    either,
    negation,
)
from mlpgui.data.formulas.tokens import FormulaError, Token, quoted, substituted, tokens
from mlpgui.data.table import DAY, Column, listing, number_text

MOST_CHARACTERS, MOST_DEPTH, MOST_STEPS = 2000, 100, 1000

_Operator = Callable[[Term, Term], Term]
_ARITHMETIC: dict[type, _Operator] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
}
_ORDERS: dict[type, _Operator] = {
    ast.Lt: lambda a, b: a.apply("less", b),
    ast.Gt: lambda a, b: b.apply("less", a),
    ast.LtE: lambda a, b: negation(b.apply("less", a)),
    ast.GtE: lambda a, b: negation(a.apply("less", b)),
}


def parse(text: str, columns: Iterable[Column]) -> Formula:
    """Raises `FormulaError`, which knows where in the text the mistake is.

    The derived columns that it names are written out, so that it reads raw columns only.
    """
    raw, derived = [], {}
    for column in (columns := list(columns)):
        if isinstance(column, DerivedColumn):
            derived[column.name] = f"({column.formula.text})"
        else:
            raw.append(column)
    formula = _parse(text, columns)
    if derived.keys().isdisjoint(formula.columns):
        return formula
    try:
        return _parse(substituted(text, derived), raw)
    except FormulaError as error:
        message = f"{error} The formulas that it names count too."
        raise FormulaError(message, 0, len(text)) from None


def _parse(text: str, columns: Iterable[Column]) -> Formula:
    if len(text) > MOST_CHARACTERS:
        message = f"A formula may have {MOST_CHARACTERS:,} characters at most."
        raise FormulaError(message, MOST_CHARACTERS, len(text))
    reader = _Reader(text, columns)
    place = reader.number(reader.tree()).place
    needed = Program()
    needed.include(reader.program.steps[: place + 1])
    if len(needed.steps) > MOST_STEPS:
        message = f"This formula takes more than {MOST_STEPS:,} steps. Make it simpler."
        raise FormulaError(message, 0, len(text))
    return Formula(text.strip(), needed.steps)


class _Reader:
    """Python sees `v` in place of each name, number and text, so none can mean anything to it."""

    def __init__(self, text: str, columns: Iterable[Column]) -> None:
        self.program = Program()
        self._text, self._tokens = text, list(tokens(text))
        self._columns = {column.name: column for column in columns}
        self._words = [token.value if token.kind == "sign" else "v" for token in self._tokens]
        self._starts = list(accumulate((len(word) + 1 for word in self._words[:-1]), initial=0))
        self._depth = 0

    def tree(self) -> ast.expr:
        if not self._tokens:
            raise FormulaError("The formula is empty.", 0, 0)
        self._check_brackets()
        for first, second in pairwise(self._tokens):
            if "sign" not in (first.kind, second.kind):
                raise FormulaError(
                    f"A sign is missing in “{self._text[first.start : second.end]}”. If that is "
                    "a column's name, put it in `backticks`.",
                    first.start,
                    second.end,
                )
        try:
            return ast.parse(" ".join(self._words), mode="eval").body
        except SyntaxError as error:
            last = self._tokens[-1]
            if not error.offset or (last.kind == "sign" and last.value != ")"):
                raise last.mistake("The formula ends too early.") from None
            token = self._token_at(error.offset - 1)
            written = self._text[token.start : token.end]
            raise token.mistake(f"The formula makes no sense from “{written}” on.") from None
        except (RecursionError, MemoryError):
            raise self._too_deep() from None

    def _check_brackets(self) -> None:
        opened: list[Token] = []
        for token, word in zip(self._tokens, self._words, strict=True):
            if word == "(":
                opened.append(token)
                if len(opened) > MOST_DEPTH:
                    raise self._too_deep()
            elif word == ")" and opened:
                opened.pop()
            elif word == ")":
                raise token.mistake("This bracket was never opened.")
        if opened:
            raise opened[-1].mistake("This bracket is never closed.")

    def number(self, node: ast.expr) -> Term:
        self._depth += 1
        if self._depth > MOST_DEPTH:
            raise self._too_deep()
        term = self._translate(node)
        self._depth -= 1
        return term

    def _translate(self, node: ast.expr) -> Term:
        match node:
            case ast.Name():
                return self._leaf(self._token(node))
            case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
                return _ARITHMETIC[type(sign)](self.number(left), self.number(right))
            case ast.UnaryOp(ast.USub(), operand):
                return -self.number(operand)
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.number(operand)
            case ast.UnaryOp(ast.Not(), operand):
                return negation(self.number(operand))
            case ast.BoolOp(word, values):
                return reduce(both if isinstance(word, ast.And) else either, self._numbers(values))
            case ast.Compare(left, signs, rights):
                pairs = zip(signs, pairwise([left, *rights]), strict=True)
                return reduce(both, [self._comparison(sign, *pair) for sign, pair in pairs])
            case ast.IfExp(test, yes, no):
                return FUNCTIONS["if"].build(*self._numbers([test, yes, no]))
            case ast.Call(ast.Name() as name, arguments, []):
                return self._call(name, arguments)
            case ast.Tuple():
                raise self._mistake(node, "A comma parts arguments. Write decimals as 1.5.")
        raise self._mistake(node, "A formula cannot compute this. Is a sign missing?")

    def _numbers(self, nodes: Iterable[ast.expr]) -> list[Term]:
        return [self.number(node) for node in nodes]

    def _leaf(self, token: Token) -> Term:
        if token.kind == "number":
            if not math.isfinite(number := float(token.value)):
                raise token.mistake("This number is too large.")
            return constant(self.program, number)
        if token.kind == "text":
            return constant(self.program, _days(token))
        if column := self._columns.get(token.value):
            if column.has_labels:
                raise token.mistake(
                    f"“{column.name}” holds labels, so it can only be compared with one, as in "
                    f'{quoted(column.name)} == "{next(iter(column.labels), "")}".'
                )
            return self._cell(column) / DAY if column.kind == "date" else self._cell(column)
        if token.value.lower() in CONSTANTS:
            return constant(self.program, CONSTANTS[token.value.lower()])
        raise token.mistake(
            f"There is no column “{token.value}”. {_hint(token.value, self._columns, quoted)}"
        )

    def _cell(self, column: Column) -> Term:
        return Term(self.program, self.program.add(Step("cell", column=column.name)))

    def _comparison(self, sign: ast.cmpop, left: ast.expr, right: ast.expr) -> Term:
        if type(sign) in _ORDERS:
            return _ORDERS[type(sign)](self.number(left), self.number(right))
        listed = isinstance(sign, ast.In | ast.NotIn)
        options = right.elts if listed and isinstance(right, ast.Tuple) and right.elts else [right]
        found = reduce(either, [self._equality(left, option) for option in options])
        return negation(found) if isinstance(sign, ast.NotEq | ast.NotIn) else found

    def _equality(self, left: ast.expr, right: ast.expr) -> Term:
        for one, other in ((left, right), (right, left)):
            if column := self._label_column(one):
                step = Step("label", column=column.name, label=self._label(other, column))
                return self._cell(column).apply("equal", Term(self.program, self.program.add(step)))
        return self.number(left).apply("equal", self.number(right))

    def _label_column(self, node: ast.expr) -> Column | None:
        token = self._token(node)
        named = isinstance(node, ast.Name) and token.kind == "name"
        column = self._columns.get(token.value) if named else None
        return column if column and column.has_labels else None

    def _label(self, node: ast.expr, column: Column) -> str:
        token = self._token(node)
        if not isinstance(node, ast.Name) or token.kind == "name":
            message = f'“{column.name}” holds labels. Compare it with one in "quotes".'
            raise self._mistake(node, message)
        label = number_text(float(token.value)) if token.kind == "number" else token.value
        if label not in column.labels:
            hint = _hint(label, column.labels, '"{}"'.format)
            raise token.mistake(f"“{column.name}” has no label “{label}”. {hint}")
        return label

    def _call(self, name: ast.Name, arguments: list[ast.expr]) -> Term:
        token = self._token(name)
        function = FUNCTIONS.get(token.value.lower()) if token.kind == "name" else None
        if function is None:
            hint = _hint(token.value, FUNCTIONS, str)
            raise token.mistake(f"There is no function “{token.value}”. {hint}")
        if not function.fewest <= len(arguments) <= function.most:
            raise token.mistake(f"Write it as {function.usage}.")
        if function is FUNCTIONS["missing"] and (column := self._label_column(arguments[0])):
            return function.build(self._cell(column))
        if function.takes_date and not any(map(self._is_date, ast.walk(arguments[0]))):
            raise self._mistake(arguments[0], f"{function.usage} needs a date, and this is none.")
        return function.build(*self._numbers(arguments))

    def _is_date(self, node: ast.AST) -> bool:
        if not isinstance(node, ast.Name):
            return False
        token = self._token(node)
        column = self._columns.get(token.value)
        return token.kind == "text" or (column is not None and column.kind == "date")

    def _token(self, node: ast.expr) -> Token:
        return self._token_at(node.col_offset)

    def _token_at(self, offset: int) -> Token:
        return self._tokens[bisect_right(self._starts, offset) - 1]

    def _mistake(self, node: ast.expr, message: str) -> FormulaError:
        last = self._token_at((node.end_col_offset or 1) - 1)
        return FormulaError(message, self._token(node).start, last.end)

    def _too_deep(self) -> FormulaError:
        message = f"A formula may go {MOST_DEPTH} operations deep at most. Make it simpler."
        return FormulaError(message, 0, len(self._text))


def _days(token: Token) -> float:
    try:
        moment = datetime.fromisoformat(token.value)
    except ValueError:
        raise token.mistake(
            f'“{token.value}” is not a number, nor a date such as "2024-12-31". Other text can '
            "only be compared with a column of labels. A column's name goes in `backticks`."
        ) from None
    return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000) / DAY


def _hint(word: str, known: Iterable[str], written: Callable[[str], str]) -> str:
    lowered = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), list(lowered)[:2000], 1)
    if close:
        return f"Did you mean {written(lowered[close[0]])}?"
    return f"There are {listing(list(lowered.values()))}."

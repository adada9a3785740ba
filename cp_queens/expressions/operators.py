"""`q` and its operators. They build the same syntax tree as text does: there is one language."""

import ast
from collections.abc import Callable, Iterable
from enum import IntEnum, auto
from operator import index
from typing import NoReturn, SupportsIndex, TypeAlias

from cp_queens.errors import InputError, quoted
from cp_queens.expressions.build import MAX_VALUE


class _Binding(IntEnum):
    """Python's precedence, loosest first."""

    OR = auto()
    AND = auto()
    NOT = auto()
    COMPARISON = auto()
    SUM = auto()
    PRODUCT = auto()
    SIGN = auto()
    POWER = auto()
    ATOM = auto()


_OPERATORS: dict[str, tuple[ast.AST, _Binding]] = {
    "or": (ast.Or(), _Binding.OR),
    "and": (ast.And(), _Binding.AND),
    "not ": (ast.Not(), _Binding.NOT),
    "==": (ast.Eq(), _Binding.COMPARISON),
    "!=": (ast.NotEq(), _Binding.COMPARISON),
    "<": (ast.Lt(), _Binding.COMPARISON),
    "<=": (ast.LtE(), _Binding.COMPARISON),
    ">": (ast.Gt(), _Binding.COMPARISON),
    ">=": (ast.GtE(), _Binding.COMPARISON),
    "+": (ast.Add(), _Binding.SUM),
    "-": (ast.Sub(), _Binding.SUM),
    "*": (ast.Mult(), _Binding.PRODUCT),
    "//": (ast.FloorDiv(), _Binding.PRODUCT),
    "%": (ast.Mod(), _Binding.PRODUCT),
    "**": (ast.Pow(), _Binding.POWER),
}
_NEGATIVE, _LIST, _COLUMN = "-x", "[]", "q[]"

Operand: TypeAlias = "Expression | int"
_Method: TypeAlias = Callable[["Expression", Operand], "Expression"]
_Head: TypeAlias = str | int
_Words: TypeAlias = "list[str | Expression]"


def _binary(symbol: str, *, reflected: bool = False) -> _Method:
    def method(self: "Expression", other: Operand) -> "Expression":
        operands = (_wrap(other), self) if reflected else (self, _wrap(other))
        if symbol in ("and", "or"):
            _need_tests(*operands)
        return Expression(symbol, *operands)

    return method


class Expression:
    """A piece of an expression, built from `q`. `str()` gives its text.

    Its head is a number, a name, quoted text, an operator or a function. A long sum makes a deep
    tree, so nothing here recurses.
    """

    __array_ufunc__ = None  # so that a NumPy integer on the left hands over to us

    def __init__(self, head: _Head, *operands: "Expression") -> None:
        self._head, self._operands = head, operands

    def syntax(self) -> ast.expr:
        """What `ast` would make of the text."""
        built: list[ast.expr] = []
        for head, places in self._flattened():
            built.append(_syntax(head, [built[place] for place in places]))
        return built[-1]

    def __repr__(self) -> str:
        text: list[str] = []
        waiting: _Words = [self]
        while waiting:
            word = waiting.pop()
            if isinstance(word, str):
                text.append(word)
            else:
                waiting += reversed(word._words())
        return "".join(text)

    def __reduce__(self) -> tuple[object, ...]:
        return _unflattened, (self._flattened(),)

    def _flattened(self) -> list[tuple[_Head, list[int]]]:
        """Each part once, after its operands, which it names by their places in this list."""
        parts: list[tuple[_Head, list[int]]] = []
        place_of: dict[int, int] = {}
        waiting = [self]
        while waiting:
            part = waiting.pop()
            if missing := [each for each in part._operands if id(each) not in place_of]:
                waiting += [part, *missing]
            elif id(part) not in place_of:
                place_of[id(part)] = len(parts)
                parts.append((part._head, [place_of[id(each)] for each in part._operands]))
        return parts

    @property
    def _binding(self) -> _Binding:
        if self._head in _OPERATORS:
            return _OPERATORS[self._head][1]
        is_signed = self._head == _NEGATIVE or (isinstance(self._head, int) and self._head < 0)
        return _Binding.SIGN if is_signed else _Binding.ATOM

    @property
    def _is_test(self) -> bool:
        is_named_test = self._head in ("at", "implies", "all_different")
        return is_named_test or isinstance(self._head, bool) or self._binding <= _Binding.COMPARISON

    def _words(self) -> _Words:
        """Checkpoints hold this text, so it must not change."""
        head, operands, binding = self._head, self._operands, self._binding
        if not operands and head != _LIST:
            return [str(head)]
        if head in (_NEGATIVE, "not "):
            return ["-" if head == _NEGATIVE else "not ", *operands[0]._within(binding)]
        if head in _OPERATORS:
            groups_left = binding not in (_Binding.COMPARISON, _Binding.POWER)
            left = operands[0]._within(binding + (not groups_left))
            return [*left, f" {head} ", *operands[1]._within(binding + (binding > _Binding.AND))]
        listed: _Words = []
        for operand in operands:
            listed += [", ", operand]
        if head in (_LIST, _COLUMN):
            return ["[" if head == _LIST else "q[", *listed[1:], "]"]
        return [f"{head}(", *listed[1:], ")"]

    def _within(self, binding: int) -> _Words:
        return [self] if self._binding >= binding else ["(", self, ")"]

    __add__, __radd__ = _binary("+"), _binary("+", reflected=True)
    __sub__, __rsub__ = _binary("-"), _binary("-", reflected=True)
    __mul__, __rmul__ = _binary("*"), _binary("*", reflected=True)
    __floordiv__, __rfloordiv__ = _binary("//"), _binary("//", reflected=True)
    __mod__, __rmod__ = _binary("%"), _binary("%", reflected=True)
    __pow__, __rpow__ = _binary("**"), _binary("**", reflected=True)
    __and__, __rand__ = _binary("and"), _binary("and", reflected=True)
    __or__, __ror__ = _binary("or"), _binary("or", reflected=True)
    __eq__ = _binary("==")  # type: ignore[assignment]
    __ne__ = _binary("!=")  # type: ignore[assignment]
    __lt__, __le__ = _binary("<"), _binary("<=")
    __gt__, __ge__ = _binary(">"), _binary(">=")

    def __neg__(self) -> "Expression":
        return Expression(_NEGATIVE, self)

    def __pos__(self) -> "Expression":
        return self

    def __abs__(self) -> "Expression":
        return Expression("abs", self)

    def __invert__(self) -> "Expression":
        _need_tests(self)
        return Expression("not ", self)

    def __truediv__(self, other: object) -> NoReturn:
        raise InputError("/ gives fractions; write // to divide whole numbers")

    __rtruediv__ = __truediv__

    def __bool__(self) -> NoReturn:
        raise InputError(
            f"{quoted(self)} has no truth value until there is a board. Write (a) & (b) for "
            "'a and b', (a) | (b) for 'a or b', ~(a) for 'not a', (a < b) & (b < c) for "
            "'a < b < c' and (x == 1) | (x == 2) for 'x in [1, 2]'; or give the whole rule as "
            'text, where all of these and min, max, all and any work: require("q[0] in [1, 2]")'
        )

    def __hash__(self) -> int:
        # `x in {1, 2}` would otherwise be quietly false.
        return bool(self)

    def __index__(self) -> NoReturn:
        raise InputError(
            f"{quoted(self)} is not a number until there is a board. To index a list with it, "
            'pass the list as Problem(n, data={"w": ...}) and write text: require("w[q[0]] > 3")'
        )


def _syntax(head: _Head, operands: list[ast.expr]) -> ast.expr:
    if isinstance(head, int):
        return ast.Constant(head)
    match _OPERATORS[head][0] if head in _OPERATORS else None:
        case ast.boolop() as op:
            return ast.BoolOp(op, operands)
        case ast.unaryop() as op:
            return ast.UnaryOp(op, operands[0])
        case ast.cmpop() as op:
            return ast.Compare(operands[0], [op], operands[1:])
        case ast.operator() as op:
            return ast.BinOp(operands[0], op, operands[1])
    if head[0] in "'\"":
        return ast.Constant(ast.literal_eval(head))
    if head == _NEGATIVE:
        return ast.UnaryOp(ast.USub(), operands[0])
    if head == _LIST:
        return ast.List(operands)
    if head == _COLUMN:
        return ast.Subscript(ast.Name("q"), operands[0])
    return ast.Call(ast.Name(head), operands, []) if operands else ast.Name(head)


def _unflattened(parts: list[tuple[_Head, list[int]]]) -> Expression:
    built: list[Expression] = []
    for head, places in parts:
        built.append(Expression(head, *(built[place] for place in places)))
    return built[-1]


class Columns:
    """`q[row]` is the column of that row's queen.

    >>> abs(q[0] - q[1]) > 2
    abs(q[0] - q[1]) > 2
    """

    def __getitem__(self, row: Operand) -> Expression:
        return Expression(_COLUMN, _wrap(row))

    def __iter__(self) -> NoReturn:
        raise InputError(
            "q has no length until there is a board. Loop over the rows, as in "
            'sum(q[r] for r in range(8)), or write text: require("sum(q[:4]) > 9")'
        )

    def __repr__(self) -> str:
        return "q"


q = Columns()


def at(row: Operand, column: Operand, selector: str | None = None) -> Expression:
    """A test that a queen stands on the square in that `row` and `column`. It counts as 0 or 1.

    Among other pieces, the `selector` names a colour, a kind or a group.

    >>> at(0, 0) + at(7, 7, "white") == 1
    at(0, 0) + at(7, 7, 'white') == 1
    """
    if selector is None:
        return Expression("at", _row(row), _wrap(column))
    if not isinstance(selector, str):
        raise InputError(f'a selector is text, such as "white" or "knight", not {quoted(selector)}')
    return Expression("at", _row(row), _wrap(column), Expression(repr(str(selector))))


def implies(condition: Operand, consequence: Operand) -> Expression:
    """A test that the `consequence` is true wherever the `condition` is.

    >>> implies(q[0] == 0, q[1] > 4)
    implies(q[0] == 0, q[1] > 4)
    """
    return Expression("implies", _wrap(condition), _wrap(consequence))


def all_different(values: Iterable[Operand] | Columns) -> Expression:
    """A test that no two of the `values` are equal.

    >>> all_different(q[row] // 2 for row in range(3))
    all_different([q[0] // 2, q[1] // 2, q[2] // 2])
    """
    if isinstance(values, Columns):
        return Expression("all_different", Expression("q"))
    if not isinstance(values, Iterable):
        raise InputError("all_different takes one list of values")
    return Expression("all_different", Expression(_LIST, *map(_wrap, values)))


def _wrap(value: object) -> Expression:
    if isinstance(value, Expression):
        return value
    if not isinstance(value, int | SupportsIndex):
        raise InputError(
            f"only whole numbers can be combined with q, not {quoted(value)}; "
            "slices and lists work in text"
        )
    number = value if isinstance(value, bool) else index(value)
    if abs(number) > MAX_VALUE:
        raise InputError(f"{quoted(number)} is beyond the limit of 2**60 either way")
    return Expression(number)


def _row(value: object) -> Expression:
    """Spell row -1 as `0 - 1`, so that its text reads back as a row above the board."""
    row = _wrap(value)
    if isinstance(row._head, int) and row._head < 0:
        return Expression("-", Expression(0), Expression(-row._head))
    return row


def _need_tests(*operands: Expression) -> None:
    for operand in operands:
        if not operand._is_test:
            raise InputError(
                f"&, | and ~ combine tests, and {quoted(operand)} is a number. They bind more "
                "tightly than comparisons, so write (q[0] == 1) | (q[1] == 2) with its brackets"
            )

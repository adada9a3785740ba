"""`q` and its operators, for writing expressions in Python.

They build the same syntax tree as text does, so there is one language.
"""

import ast
from collections.abc import Callable, Iterable
from enum import Enum, IntEnum, auto
from operator import index
from typing import NamedTuple, NoReturn, SupportsIndex, TypeAlias

from cp_queens.errors import InputError, quoted
from cp_queens.expressions.build import MAX_VALUE

Operand: TypeAlias = "Expression | int"


class _Precedence(IntEnum):
    """How tightly Python's operators bind, loosest first."""

    OR = auto()
    AND = auto()
    NOT = auto()
    COMPARISON = auto()
    SUM = auto()
    PRODUCT = auto()
    SIGN = auto()
    POWER = auto()
    ATOM = auto()


class _Operator(NamedTuple):
    symbol: str
    syntax: ast.boolop | ast.unaryop | ast.cmpop | ast.operator
    precedence: _Precedence


_OR = _Operator("or", ast.Or(), _Precedence.OR)
_AND = _Operator("and", ast.And(), _Precedence.AND)
_NOT = _Operator("not ", ast.Not(), _Precedence.NOT)
_EQUAL = _Operator("==", ast.Eq(), _Precedence.COMPARISON)
_UNEQUAL = _Operator("!=", ast.NotEq(), _Precedence.COMPARISON)
_LESS = _Operator("<", ast.Lt(), _Precedence.COMPARISON)
_AT_MOST = _Operator("<=", ast.LtE(), _Precedence.COMPARISON)
_GREATER = _Operator(">", ast.Gt(), _Precedence.COMPARISON)
_AT_LEAST = _Operator(">=", ast.GtE(), _Precedence.COMPARISON)
_PLUS = _Operator("+", ast.Add(), _Precedence.SUM)
_MINUS = _Operator("-", ast.Sub(), _Precedence.SUM)
_TIMES = _Operator("*", ast.Mult(), _Precedence.PRODUCT)
_DIVIDE = _Operator("//", ast.FloorDiv(), _Precedence.PRODUCT)
_MODULO = _Operator("%", ast.Mod(), _Precedence.PRODUCT)
_NEGATIVE = _Operator("-", ast.USub(), _Precedence.SIGN)
_POWER = _Operator("**", ast.Pow(), _Precedence.POWER)


class _Brackets(Enum):
    """What is written before and after a list of operands."""

    LIST = ("[", "]")
    PAIR = ("(", ")")
    INDEX_OF_Q = ("q[", "]")


class _Call(NamedTuple):
    function: str


class _Name(NamedTuple):
    name: str


_Head: TypeAlias = int | str | _Name | _Call | _Brackets | _Operator
"""What an expression is, apart from its operands. A string is quoted text."""
_Chunks: TypeAlias = "list[str | Expression]"
_Flattened: TypeAlias = list[tuple[_Head, list[int]]]
_Method: TypeAlias = Callable[["Expression", Operand], "Expression"]

_FUNCTIONS_THAT_TEST = ("at", "attacked", "implies", "all_different")


def _binary(operator: _Operator) -> _Method:
    """Return the method for `expression + other`, and the like."""
    return lambda self, other: _combined(operator, self, _wrap(other))


def _reflected(operator: _Operator) -> _Method:
    """Return the method for `other + expression`, and the like."""
    return lambda self, other: _combined(operator, _wrap(other), self)


def _combined(operator: _Operator, *operands: "Expression") -> "Expression":
    if operator in (_AND, _OR, _NOT):
        for operand in operands:
            if not operand._is_test:
                raise InputError(
                    f"&, | and ~ combine tests, and {quoted(operand)} is a number. They bind more "
                    "tightly than comparisons, so write (q[0] == 1) | (q[1] == 2) with its brackets"
                )
    return Expression(operator, *operands)


class Expression:
    """An expression that was built from `q` or `at`. `str()` gives its text.

    A long sum makes a deep tree, so nothing here recurses.
    """

    __array_ufunc__ = None  # so that a NumPy integer on the left hands over to us

    def __init__(self, head: _Head, *operands: "Expression") -> None:
        self._head = head
        self._operands = operands

    def syntax(self) -> ast.expr:
        """Return what `ast` would make of its text."""
        built: list[ast.expr] = []
        for head, places in self._flattened():
            built.append(_syntax(head, [built[place] for place in places]))
        return built[-1]

    def __reduce__(self) -> tuple[object, ...]:
        return _unflattened, (self._flattened(),)

    def _flattened(self) -> _Flattened:
        """Return each part once, after its operands, which it names by their places in the list."""
        parts: _Flattened = []
        place_of: dict[int, int] = {}  # by id, since == builds an expression
        waiting = [self]
        while waiting:
            part = waiting.pop()
            unplaced = [each for each in part._operands if id(each) not in place_of]
            if unplaced:
                waiting += [part, *unplaced]
            elif id(part) not in place_of:
                place_of[id(part)] = len(parts)
                parts.append((part._head, [place_of[id(each)] for each in part._operands]))
        return parts

    @property
    def _precedence(self) -> _Precedence:
        if isinstance(self._head, _Operator):
            return self._head.precedence
        if isinstance(self._head, int) and self._head < 0:
            return _Precedence.SIGN
        return _Precedence.ATOM

    @property
    def _is_test(self) -> bool:
        if isinstance(self._head, _Call):
            return self._head.function in _FUNCTIONS_THAT_TEST
        return isinstance(self._head, bool) or self._precedence <= _Precedence.COMPARISON

    def __repr__(self) -> str:
        """Return the text. Checkpoints hold it, so it must not change."""
        text: list[str] = []
        waiting: _Chunks = [self]
        while waiting:
            chunk = waiting.pop()
            if isinstance(chunk, str):
                text.append(chunk)
            else:
                waiting += reversed(chunk._chunks())
        return "".join(text)

    def _chunks(self) -> _Chunks:
        """Return the text of this part alone, with each operand in its place."""
        head = self._head
        if isinstance(head, _Operator):
            return self._chunks_of_operator(head)
        if isinstance(head, _Call):
            return [f"{head.function}(", *_with_commas(self._operands), ")"]
        if isinstance(head, _Brackets):
            opener, closer = head.value
            return [opener, *_with_commas(self._operands), closer]
        if isinstance(head, _Name):
            return [head.name]
        return [repr(head)]

    def _chunks_of_operator(self, operator: _Operator) -> _Chunks:
        own = operator.precedence
        tighter = own + 1
        if len(self._operands) == 1:
            return [operator.symbol, *self._operands[0]._bracketed_below(own)]
        left, right = self._operands
        groups_from_the_left = own not in (_Precedence.COMPARISON, _Precedence.POWER)
        is_associative = own in (_Precedence.AND, _Precedence.OR)
        return [
            *left._bracketed_below(own if groups_from_the_left else tighter),
            f" {operator.symbol} ",
            *right._bracketed_below(own if is_associative else tighter),
        ]

    def _bracketed_below(self, precedence: int) -> _Chunks:
        return ["(", self, ")"] if self._precedence < precedence else [self]

    __add__ = _binary(_PLUS)
    __sub__ = _binary(_MINUS)
    __mul__ = _binary(_TIMES)
    __floordiv__ = _binary(_DIVIDE)
    __mod__ = _binary(_MODULO)
    __pow__ = _binary(_POWER)
    __and__ = _binary(_AND)
    __or__ = _binary(_OR)

    __radd__ = _reflected(_PLUS)
    __rsub__ = _reflected(_MINUS)
    __rmul__ = _reflected(_TIMES)
    __rfloordiv__ = _reflected(_DIVIDE)
    __rmod__ = _reflected(_MODULO)
    __rpow__ = _reflected(_POWER)
    __rand__ = _reflected(_AND)
    __ror__ = _reflected(_OR)

    __eq__ = _binary(_EQUAL)  # type: ignore[assignment]
    __ne__ = _binary(_UNEQUAL)  # type: ignore[assignment]
    __lt__ = _binary(_LESS)
    __le__ = _binary(_AT_MOST)
    __gt__ = _binary(_GREATER)
    __ge__ = _binary(_AT_LEAST)

    def __neg__(self) -> "Expression":
        return Expression(_NEGATIVE, self)

    def __pos__(self) -> "Expression":
        return self

    def __abs__(self) -> "Expression":
        return Expression(_Call("abs"), self)

    def __invert__(self) -> "Expression":
        return _combined(_NOT, self)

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
        """Raise the same error as `bool`, since `x in {1, 2}` would otherwise be quietly false."""
        return bool(self)

    def __index__(self) -> NoReturn:
        raise InputError(
            f"{quoted(self)} is not a number until there is a board. To index a list with it, "
            'pass the list as Problem(n, data={"w": ...}) and write text: require("w[q[0]] > 3")'
        )


def _with_commas(operands: Iterable[Expression]) -> _Chunks:
    chunks: _Chunks = []
    for operand in operands:
        if chunks:
            chunks.append(", ")
        chunks.append(operand)
    return chunks


def _syntax(head: _Head, operands: list[ast.expr]) -> ast.expr:
    """Return the `ast` node of one part, given those of its operands."""
    match head:
        case _Operator(syntax=ast.boolop() as op):
            return ast.BoolOp(op, operands)
        case _Operator(syntax=ast.unaryop() as op):
            return ast.UnaryOp(op, operands[0])
        case _Operator(syntax=ast.cmpop() as op):
            return ast.Compare(operands[0], [op], operands[1:])
        case _Operator(syntax=ast.operator() as op):
            return ast.BinOp(operands[0], op, operands[1])
        case _Call(function):
            return ast.Call(ast.Name(function), operands, [])
        case _Name(name):
            return ast.Name(name)
        case _Brackets.LIST:
            return ast.List(operands)
        case _Brackets.PAIR:
            return ast.Tuple(operands)
        case _Brackets.INDEX_OF_Q:
            return ast.Subscript(ast.Name("q"), operands[0])
    assert isinstance(head, int | str)
    return ast.Constant(head)


def _unflattened(parts: _Flattened) -> Expression:
    built: list[Expression] = []
    for head, places in parts:
        built.append(Expression(head, *(built[place] for place in places)))
    return built[-1]


def _wrap(value: object) -> Expression:
    """Return an operand as an Expression."""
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
        return Expression(_MINUS, Expression(0), Expression(-row._head))
    return row


def _selecting(function: str, arguments: list[Expression], selector: object) -> Expression:
    """Return a call that ends with the selector, if there is one."""
    if selector is None:
        return Expression(_Call(function), *arguments)
    if not isinstance(selector, str):
        raise InputError(f'a selector is text, such as "white" or "knight", not {quoted(selector)}')
    return Expression(_Call(function), *arguments, Expression(str(selector)))


class Columns:
    """`q[row]` is the column of that row's queen.

    >>> abs(q[0] - q[1]) > 2
    abs(q[0] - q[1]) > 2
    """

    def __getitem__(self, row: Operand) -> Expression:
        return Expression(_Brackets.INDEX_OF_Q, _wrap(row))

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

    It is false off the board. Among other pieces, the `selector` names a colour, a kind or a group.

    >>> at(0, 0) + at(7, 7, "white") == 1
    at(0, 0) + at(7, 7, 'white') == 1
    """
    return _selecting("at", [_row(row), _wrap(column)], selector)


def attacked(row: Operand, column: Operand, selector: str | None = None) -> Expression:
    """A test that a piece on another square attacks the one in that `row` and `column`.

    It is false off the board. The `selector` names the colour, the kind or the group of the piece.

    >>> ~attacked(0, 0, "black") | at(0, 1)
    not attacked(0, 0, 'black') or at(0, 1)
    """
    return _selecting("attacked", [_row(row), _wrap(column)], selector)


def attackers(row: Operand, column: Operand, selector: str | None = None) -> Expression:
    """The number of pieces on other squares that attack the one in that `row` and `column`.

    It is 0 off the board. The `selector` names the colour, the kind or the group to count.

    >>> count(Problem(8).require(attackers(0, 0) == 2)).value
    28
    """
    return _selecting("attackers", [_row(row), _wrap(column)], selector)


def pieces(selector: str | None = None) -> Expression:
    """The number of pieces on the board; with a `selector`, of that colour, kind or group.

    >>> optimize(GridProblem(4, pieces=["knight"]), maximize=pieces("knight")).objective
    8
    """
    return _selecting("pieces", [], selector)


def on(squares: Iterable[Iterable[Operand]], selector: str | None = None) -> Expression:
    """The number of pieces on the `squares`, each of which is a pair of a row and a column.

    The `selector` names the colour, the kind or the group to count.

    >>> on((r, r) for r in range(3)) <= 1
    on([(0, 0), (1, 1), (2, 2)]) <= 1
    """
    if isinstance(squares, str) or not isinstance(squares, Iterable):
        raise _not_squares(squares)
    listed = Expression(_Brackets.LIST, *map(_pair, squares))
    return _selecting("on", [listed], selector)


def _pair(square: object) -> Expression:
    if isinstance(square, str) or not isinstance(square, Iterable):
        raise _not_squares(square)
    parts = list(square)
    if len(parts) != 2:
        raise _not_squares(square)
    return Expression(_Brackets.PAIR, *map(_wrap, parts))


def _not_squares(given: object) -> InputError:
    return InputError(
        f"on takes a list of squares, such as [(0, 0), (1, 2)], but got {quoted(given)}; "
        'rows and lines work in text: require("on(row(0)) == 2")'
    )


def implies(condition: Operand, consequence: Operand) -> Expression:
    """A test that the `consequence` is true wherever the `condition` is.

    >>> implies(q[0] == 0, q[1] > 4)
    implies(q[0] == 0, q[1] > 4)
    """
    return Expression(_Call("implies"), _wrap(condition), _wrap(consequence))


def all_different(values: Iterable[Operand] | Columns) -> Expression:
    """A test that no two of the `values` are equal.

    >>> all_different(q[row] // 2 for row in range(3))
    all_different([q[0] // 2, q[1] // 2, q[2] // 2])
    """
    if isinstance(values, Columns):
        listed = Expression(_Name("q"))
    elif isinstance(values, Iterable):
        listed = Expression(_Brackets.LIST, *map(_wrap, values))
    else:
        raise InputError("all_different takes one list of values")
    return Expression(_Call("all_different"), listed)

"""`q` and its operators. They write an expression's text, so there is only one language."""

from collections.abc import Callable, Iterable
from enum import IntEnum, auto
from operator import index
from typing import NoReturn, SupportsIndex, TypeAlias

from cp_queens.errors import InputError, quoted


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


Operand: TypeAlias = "Expression | int"
_Method: TypeAlias = Callable[["Expression", Operand], "Expression"]


def _binary(symbol: str, binding: _Binding, *, reflected: bool = False) -> _Method:
    is_logic = binding in (_Binding.AND, _Binding.OR)

    def method(self: "Expression", other: Operand) -> "Expression":
        left, right = (_wrap(other), self) if reflected else (self, _wrap(other))
        if is_logic:
            _need_tests(left, right)
        groups_left = binding not in (_Binding.COMPARISON, _Binding.POWER)
        text = f"{left._within(binding + (not groups_left))} {symbol} "
        text += right._within(binding + (not is_logic))
        return Expression(text, binding, is_test=binding <= _Binding.COMPARISON)

    return method


class Expression:
    """A piece of an expression, built from `q`. `str()` gives its text."""

    __array_ufunc__ = None  # so that a NumPy integer on the left hands over to us

    def __init__(self, text: str, binding: _Binding = _Binding.ATOM, is_test: bool = False) -> None:
        self._text, self._binding, self._is_test = text, binding, is_test

    def _within(self, binding: int) -> str:
        return self._text if self._binding >= binding else f"({self._text})"

    def __repr__(self) -> str:
        return self._text

    __add__ = _binary("+", _Binding.SUM)
    __radd__ = _binary("+", _Binding.SUM, reflected=True)
    __sub__ = _binary("-", _Binding.SUM)
    __rsub__ = _binary("-", _Binding.SUM, reflected=True)
    __mul__ = _binary("*", _Binding.PRODUCT)
    __rmul__ = _binary("*", _Binding.PRODUCT, reflected=True)
    __floordiv__ = _binary("//", _Binding.PRODUCT)
    __rfloordiv__ = _binary("//", _Binding.PRODUCT, reflected=True)
    __mod__ = _binary("%", _Binding.PRODUCT)
    __rmod__ = _binary("%", _Binding.PRODUCT, reflected=True)
    __pow__ = _binary("**", _Binding.POWER)
    __rpow__ = _binary("**", _Binding.POWER, reflected=True)
    __eq__ = _binary("==", _Binding.COMPARISON)  # type: ignore[assignment]
    __ne__ = _binary("!=", _Binding.COMPARISON)  # type: ignore[assignment]
    __lt__ = _binary("<", _Binding.COMPARISON)
    __le__ = _binary("<=", _Binding.COMPARISON)
    __gt__ = _binary(">", _Binding.COMPARISON)
    __ge__ = _binary(">=", _Binding.COMPARISON)
    __and__ = _binary("and", _Binding.AND)
    __rand__ = _binary("and", _Binding.AND, reflected=True)
    __or__ = _binary("or", _Binding.OR)
    __ror__ = _binary("or", _Binding.OR, reflected=True)

    def __neg__(self) -> "Expression":
        return Expression(f"-{self._within(_Binding.SIGN)}", _Binding.SIGN)

    def __pos__(self) -> "Expression":
        return self

    def __abs__(self) -> "Expression":
        return Expression(f"abs({self})")

    def __invert__(self) -> "Expression":
        _need_tests(self)
        return Expression(f"not {self._within(_Binding.NOT)}", _Binding.NOT, is_test=True)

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


class Columns:
    """`q[row]` is the column of that row's queen."""

    def __getitem__(self, row: Operand) -> Expression:
        return Expression(f"q[{_wrap(row)}]")

    def __iter__(self) -> NoReturn:
        raise InputError(
            "q has no length until there is a board. Loop over the rows, as in "
            'sum(q[r] for r in range(8)), or write text: require("sum(q[:4]) > 9")'
        )

    def __repr__(self) -> str:
        return "q"


q = Columns()


def at(row: Operand, column: Operand) -> Expression:
    """True when a queen stands on that square."""
    return Expression(f"at({_wrap(row)}, {_wrap(column)})", is_test=True)


def implies(condition: Operand, consequence: Operand) -> Expression:
    """`not condition or consequence`."""
    return Expression(f"implies({_wrap(condition)}, {_wrap(consequence)})", is_test=True)


def all_different(values: Iterable[Operand] | Columns) -> Expression:
    """True when no two of the values are equal."""
    if isinstance(values, Columns):
        return Expression("all_different(q)", is_test=True)
    if not isinstance(values, Iterable):
        raise InputError("all_different takes one list of values")
    listed = ", ".join(str(_wrap(value)) for value in values)
    return Expression(f"all_different([{listed}])", is_test=True)


def _wrap(value: object) -> Expression:
    if isinstance(value, Expression):
        return value
    if isinstance(value, bool):
        return Expression(str(value), is_test=True)
    if not isinstance(value, SupportsIndex):
        raise InputError(
            f"only whole numbers can be combined with q, not {quoted(value)}; "
            "slices and lists work in text"
        )
    number = index(value)
    return Expression(quoted(number), _Binding.SIGN if number < 0 else _Binding.ATOM)


def _need_tests(*operands: Expression) -> None:
    for operand in operands:
        if not operand._is_test:
            raise InputError(
                f"&, | and ~ combine tests, and {quoted(operand)} is a number. They bind more "
                "tightly than comparisons, so write (q[0] == 1) | (q[1] == 2) with its brackets"
            )

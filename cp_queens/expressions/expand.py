"""From an expression, as text or as operators built it, to its tree for one board and its data.

This is *partial evaluation*. The expression is run once, as Python would run it, but with a node
in place of each variable. What is known, such as `n`, the data and every loop, is worked out now.
What depends on the variables is left over, and is the tree.
"""

import ast
import inspect
from collections.abc import Callable, Generator, Iterable, Mapping
from functools import cache
from typing import TypeAlias, TypeVar

from cp_queens.errors import InputError
from cp_queens.expressions import build, comparisons
from cp_queens.expressions import sequences as seq
from cp_queens.expressions.build import ExpressionError
from cp_queens.expressions.context import Function
from cp_queens.expressions.functions import ITERTOOLS, METHODS, as_all_different
from cp_queens.expressions.language import Language
from cp_queens.expressions.loops import Scope, unroll
from cp_queens.expressions.operators import Expression
from cp_queens.expressions.sequences import Budget, Items, Value, number
from cp_queens.expressions.source import Source
from cp_queens.expressions.syntax import TOO_DEEP, arguments_of, error_at, parse_syntax
from cp_queens.expressions.tree import Node

Datum: TypeAlias = "int | tuple[Datum, ...]"
"""A value of a problem's data."""
Steps: TypeAlias = Generator[ast.expr, Value, Value]
"""The work on one part of an expression. Read `(yield child)` as "the value of that child"."""

_ARITHMETIC: dict[type[ast.AST], Callable[[Node, Node], Node]] = {
    ast.Mult: build.multiply,
    ast.FloorDiv: build.divide,
    ast.Mod: build.modulo,
    ast.Pow: build.power,
}
_Result = TypeVar("_Result")
_signature = cache(inspect.signature)


def expand(source: str | Expression, language: Language, data: Mapping[str, Datum]) -> Node:
    """Return the tree of an expression whose value is a number or a test."""
    return _Expander(source, language, data).run(lambda value, _: number(value))


def expand_objective(
    source: str | Expression, language: Language, data: Mapping[str, Datum]
) -> Node | list[Node]:
    """Return the tree of an objective, or a tree for each item if it is a tuple or a list."""
    return _Expander(source, language, data).run(_number_or_items)


def _number_or_items(value: Value, budget: Budget) -> Node | list[Node]:
    if not isinstance(value, Items) or value.kind not in ("tuple", "list"):
        return number(value)
    items = seq.unfiltered(value, "an objective", budget)
    if not items or any(isinstance(item, Items) for item in items):
        raise ExpressionError("a tuple as an objective holds one or more numbers, and no lists")
    first, *rest = map(number, items)
    return [build.after(value.computed, first), *rest]


class _Expander:
    """Expands one expression to its tree, by interpreting its syntax."""

    def __init__(
        self, source: str | Expression, language: Language, data: Mapping[str, Datum]
    ) -> None:
        self._source: Source | None = None
        if isinstance(source, str):
            self._source = Source(source.strip(), language.functions)
            self._root = parse_syntax(self._source, language, data)
        else:
            self._root = source.syntax()
        self._language = language
        self._data = data
        self._globals: dict[str, Value] = {}
        self.budget = Budget()
        self._context = language.context(self.budget)

    def run(self, finish: Callable[[Value, Budget], _Result]) -> _Result:
        """Return what `finish` makes of the value of the whole expression."""
        try:
            return finish(self.value(self._root, Scope()), self.budget)
        except ExpressionError as error:
            raise self.error(self._root, str(error)) from None
        except RecursionError:
            raise InputError(TOO_DEEP) from None

    def error(self, node: ast.expr, message: str) -> InputError:
        """Return an error that points at a part of the expression, if that came as text."""
        if self._source is None:
            return InputError(message)
        return error_at(self._source, node, message)

    def value(self, node: ast.expr, scope: Scope) -> Value:
        """Return the value of a part.

        Operators can nest parts thousands deep, which is too deep for recursion. So the work on
        each part is a generator, and the unfinished ones wait on a stack: a *trampoline*.
        """
        waiting: list[tuple[ast.expr, Steps]] = []
        try:
            while True:
                self.budget.spend(1)
                value = self._leaf(node, scope)
                if value is None:
                    waiting.append((node, self._steps(node)))
                # Resume the waiting parts, until one asks for a child or none is left.
                while waiting:
                    node, steps = waiting[-1]
                    try:
                        node = next(steps) if value is None else steps.send(value)
                        break
                    except StopIteration as finished:
                        waiting.pop()
                        value = finished.value
                if not waiting:
                    assert value is not None
                    return value
        except ExpressionError as error:
            raise self.error(node, str(error)) from None

    def number(self, node: ast.expr, scope: Scope) -> Node:
        """Return the value of a part that must be a number or a test."""
        return self._as_number(node, self.value(node, scope))

    def _as_number(self, node: ast.expr, value: Value) -> Node:
        try:
            return number(value)
        except ExpressionError as error:
            raise self.error(node, str(error)) from None

    def _leaf(self, node: ast.expr, scope: Scope) -> Value | None:
        """Return the value of a part that takes no steps, and None for any other."""
        match node:
            case ast.Name(name):
                return scope.find(name) or self._global(name)
            case ast.Constant(int(value)):
                return build.constant(int(value))
            case ast.GeneratorExp() | ast.ListComp() | ast.SetComp():
                return unroll(node, self, scope)
        return None

    def _global(self, name: str) -> Value:
        """Return the value of a name that is no loop variable. Data hides the language's names."""
        if name not in self._globals:
            if name in self._data:
                self._globals[name] = _from_data(self._data[name])
            elif name in self._language.names:
                self._globals[name] = self._language.names[name](self._context)
            else:
                raise ExpressionError(f"unknown name {name}; {self._language.advice[name]}")
        return self._globals[name]

    def _steps(self, node: ast.expr) -> Steps:
        """Return the generator that works out a part, by the kind of that part."""
        match node:
            case ast.Subscript():
                return self._subscript(node)
            case ast.BinOp(op=ast.Add() | ast.Sub()):
                return self._sum(node)
            case ast.BinOp():
                return self._arithmetic(node)
            case ast.UnaryOp():
                return self._unary(node)
            case ast.Compare():
                return self._comparisons(node)
            case ast.BoolOp():
                return self._and_or(node)
            case ast.IfExp():
                return self._conditional(node)
            case ast.Call(ast.Name("implies")):
                return self._implication(node)
            case ast.Call():
                return self._call(node)
            case ast.List() | ast.Tuple() | ast.Set():
                return self._literal(node)
        raise ExpressionError("this is not allowed here; index a table as w[row][column]")

    def _subscript(self, node: ast.Subscript) -> Steps:
        items = seq.sequence((yield node.value))
        index = node.slice
        if isinstance(index, ast.Tuple):
            raise ExpressionError("index a table as w[row][column], and q with one row")
        if not isinstance(index, ast.Slice):
            return seq.subscript(items, self._as_number(index, (yield index)), self.budget)
        bounds: list[int | None] = []
        for bound in (index.lower, index.upper, index.step):
            if bound is None:
                bounds.append(None)
            else:
                bounds.append(seq.fixed_number((yield bound), "a slice's bound"))
        return seq.sliced(items, slice(*bounds), self.budget)

    def _sum(self, node: ast.expr) -> Steps:
        """Read all of `a + b - c` as one sum, though `ast` has it as `(a + b) - c`."""
        signed_parts = []
        while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
            sign = 1 if isinstance(node.op, ast.Add) else -1
            signed_parts.append((sign, node.right))
            node = node.left
        signed_parts.append((1, node))
        terms = []
        for sign, part in reversed(signed_parts):
            terms.append((sign, self._as_number(part, (yield part))))
        return build.weighted_sum(terms)

    def _arithmetic(self, node: ast.BinOp) -> Steps:
        left = self._as_number(node.left, (yield node.left))
        right = self._as_number(node.right, (yield node.right))
        return _ARITHMETIC[type(node.op)](left, right)

    def _unary(self, node: ast.UnaryOp) -> Steps:
        operand = self._as_number(node.operand, (yield node.operand))
        if isinstance(node.op, ast.Not):
            return build.negation(operand)
        sign = -1 if isinstance(node.op, ast.USub) else 1
        return build.weighted_sum([(sign, operand)])

    def _comparisons(self, node: ast.Compare) -> Steps:
        """Read `a < b < c` as `a < b and b < c`."""
        tests: list[Node] = []
        left = yield node.left
        for op, operand in zip(node.ops, node.comparators, strict=True):
            right = yield operand
            tests.append(self._comparison(left, op, right))
            if tests[-1].is_always(False):
                break
            left = right
        return build.all_of(tests)

    def _comparison(self, left: Value, op: ast.cmpop, right: Value) -> Node:
        budget = self.budget
        match op:
            case ast.Lt() | ast.LtE():
                return comparisons.precedes(left, right, budget, or_equal=isinstance(op, ast.LtE))
            case ast.Gt() | ast.GtE():
                return comparisons.precedes(right, left, budget, or_equal=isinstance(op, ast.GtE))
            case ast.Eq() if isinstance(left, Node) and isinstance(right, Node):
                return as_all_different(self._context, left, right) or build.equal(right, left)
            case ast.Eq():
                return comparisons.same(right, left, budget)
            case ast.NotEq() if isinstance(left, Node):
                return build.unequal(left, number(right))
            case ast.NotEq():
                return build.negation(comparisons.same(right, left, budget))
            case ast.In():
                return comparisons.contains(right, left, budget)
        assert isinstance(op, ast.NotIn)
        return build.negation(comparisons.contains(right, left, budget))

    def _and_or(self, node: ast.BoolOp) -> Steps:
        """Read operands until one always decides. `(a or b) or c` is read as one `or`."""
        is_or = isinstance(node.op, ast.Or)
        values = []
        unread: list[ast.expr] = [node]
        while unread:
            operand = unread.pop()
            if isinstance(operand, ast.BoolOp) and type(operand.op) is type(node.op):
                self.budget.spend(1)
                unread += reversed(operand.values)
                continue
            values.append(self._as_number(operand, (yield operand)))
            if values[-1].is_always(is_or):
                break
        return _or(values) if is_or else _and(values)

    def _conditional(self, node: ast.IfExp) -> Steps:
        test = self._as_number(node.test, (yield node.test))
        if test.is_always(True):
            return seq.after([test], (yield node.body))
        if test.is_always(False):
            return seq.after([test], (yield node.orelse))
        then = self._as_number(node.body, (yield node.body))
        otherwise = self._as_number(node.orelse, (yield node.orelse))
        return build.choose(test, then, otherwise)

    def _implication(self, node: ast.Call) -> Steps:
        """Read `implies(a, b)` as `not a or b`. Unlike a function, it may skip an argument."""
        if len(node.args) != 2:
            raise ExpressionError("wrong arguments; write implies(a, b)")
        condition, consequence = node.args
        not_condition = build.negation(self._as_number(condition, (yield condition)))
        if not_condition.is_always(True):
            return not_condition
        return _or([not_condition, self._as_number(consequence, (yield consequence))])

    def _call(self, node: ast.Call) -> Steps:
        function = self._function(node.func)
        parts = arguments_of(node)
        named: dict[str, Value | str] = {}
        match parts:
            case [ast.Constant(str(kind)), *others] if function.takes_kind:
                named["kind"] = kind
                parts = others
            case [*others, ast.Constant(str(selector))] if function.selects:
                named["selector"] = selector
                parts = others
        arguments = yield from _values_of(parts)
        for keyword in node.keywords:
            named[str(keyword.arg)] = yield keyword.value
        try:
            _signature(function.expand).bind(self._context, *arguments, **named)
        except TypeError:
            raise ExpressionError(f"wrong arguments; write {function.usage}") from None
        return function.expand(self._context, *arguments, **named)

    def _function(self, called: ast.expr) -> Function:
        if isinstance(called, ast.Attribute):
            return METHODS.get(called.attr) or ITERTOOLS[called.attr]
        assert isinstance(called, ast.Name)
        return self._language.functions[called.id]

    def _literal(self, node: ast.List | ast.Tuple | ast.Set) -> Steps:
        values = yield from _values_of(node.elts)
        if isinstance(node, ast.Tuple):
            return seq.literal("tuple", values)
        if isinstance(node, ast.Set):
            return comparisons.as_set(seq.literal("list", values), self.budget)
        return seq.literal("list", values)


def _values_of(parts: Iterable[ast.expr]) -> Generator[ast.expr, Value, list[Value]]:
    values = []
    for part in parts:
        values.append((yield part))
    return values


def _or(values: list[Node]) -> Node:
    """Return Python's `or`: the first operand that is not 0, or else the last."""
    if all(value.is_truth for value in values):
        return build.any_of(values)
    result = values[-1]
    for value in reversed(values[:-1]):
        result = build.choose(value, value, result)
    return result


def _and(values: list[Node]) -> Node:
    """Return Python's `and`: the first operand that is 0, or else the last."""
    if all(value.is_truth for value in values):
        return build.all_of(values)
    result = values[-1]
    for value in reversed(values[:-1]):
        result = build.choose(value, result, value)
    return result


def _from_data(datum: Datum) -> Value:
    if isinstance(datum, int):
        return build.constant(datum)
    return seq.literal("list", [_from_data(part) for part in datum])

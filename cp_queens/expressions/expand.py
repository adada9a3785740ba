"""From an expression, as text or as operators built it, to its tree for one size and data."""

import ast
import inspect
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from functools import cache, partial
from typing import TypeAlias, TypeVar

from cp_queens.errors import InputError
from cp_queens.expressions import build
from cp_queens.expressions import sequences as seq
from cp_queens.expressions.build import FALSE, TRUE, ExpressionError
from cp_queens.expressions.functions import ITERTOOLS, METHODS, Context, as_all_different
from cp_queens.expressions.language import Language
from cp_queens.expressions.operators import Expression
from cp_queens.expressions.sequences import Budget, Items, Member, Value, Variables, number
from cp_queens.expressions.syntax import (
    NO_QUOTES,
    TOO_DEEP,
    Comprehension,
    Source,
    arguments_of,
    error_at,
    names_in,
    parse_syntax,
)
from cp_queens.expressions.tree import Node

Datum: TypeAlias = "int | tuple[Datum, ...]"
Steps: TypeAlias = Generator[ast.expr, Value, Value]
"""Works out one part of an expression: it yields each smaller part, and is sent its value."""

_ARITHMETIC: dict[type[ast.AST], Callable[[Node, Node], Node]] = {
    ast.Mult: build.multiply,
    ast.FloorDiv: build.divide,
    ast.Mod: build.modulo,
    ast.Pow: build.power,
}
_Read = TypeVar("_Read")
_signature = cache(inspect.signature)


class Scope:
    """The loop variables of one comprehension, inside those of the comprehensions around it.

    As in Python, all the loops of a comprehension share these. If two loops have the same
    variable, it holds whatever was assigned last.
    """

    def __init__(self, outer: "Scope | None" = None) -> None:
        self._outer = outer
        self._values: dict[str, Value | None] = {}

    def assign(self, name: str, value: Value) -> None:
        self._values[name] = value

    def unsettle(self, name: str) -> None:
        """Note that the last assignment to a variable happens on some boards only."""
        self._values[name] = None

    def find(self, name: str) -> Value | None:
        """Return the value of a loop variable, or None if there is none of that name."""
        scope: Scope | None = self
        while scope is not None and name not in scope._values:
            scope = scope._outer
        if scope is None:
            return None
        if scope._values[name] is None:
            raise ExpressionError(
                f"two loops have the variable {name}, and the board decides which of them set "
                "it last; rename one"
            )
        return scope._values[name]


def expand(source: str | Expression, language: Language, data: Mapping[str, Datum]) -> Node:
    return _expand(source, language, data, lambda value, _: number(value))


def expand_objective(
    source: str | Expression, language: Language, data: Mapping[str, Datum]
) -> Node | list[Node]:
    """A number, or the items of a tuple or a list."""
    return _expand(source, language, data, _number_or_items)


def _number_or_items(value: Value, budget: Budget) -> Node | list[Node]:
    if not isinstance(value, Items) or value.kind not in ("tuple", "list"):
        return number(value)
    items = seq.unfiltered(value, "an objective", budget)
    if not items or any(isinstance(item, Items) for item in items):
        raise ExpressionError("a tuple as an objective holds one or more numbers, and no lists")
    return [build.after(value.computed, number(items[0])), *map(number, items[1:])]


def _expand(
    source: str | Expression,
    language: Language,
    data: Mapping[str, Datum],
    read: Callable[[Value, Budget], _Read],
) -> _Read:
    error: Callable[[ast.expr, str], InputError]
    if isinstance(source, str):
        text = Source(source.strip(), {k for k, f in language.functions.items() if f.selects})
        root = parse_syntax(text, language, data)
        error = partial(error_at, text)
    else:
        root, error = source.syntax(), _error_in_operators
    expander = _Expander(error, language, data)
    try:
        return read(expander.value(root, Scope()), expander.budget)
    except ExpressionError as complaint:
        raise error(root, str(complaint)) from None
    except RecursionError:
        raise InputError(TOO_DEEP) from None


def _error_in_operators(_: ast.expr, message: str) -> InputError:
    return InputError(message)


class _Expander:
    """Runs an expression as Python would, with nodes in place of the queens' columns."""

    def __init__(
        self,
        error: Callable[[ast.expr, str], InputError],
        language: Language,
        data: Mapping[str, Datum],
    ) -> None:
        self.error, self.language, self.data = error, language, data
        self.budget = Budget()
        self.context = Context(Variables(language.values), self.budget)
        self.globals: dict[str, Value] = {}

    def number(self, node: ast.expr, scope: Scope) -> Node:
        return self._as_number(node, self.value(node, scope))

    def value(self, node: ast.expr, scope: Scope) -> Value:
        """Keeps a stack of its own, so that only loops within loops use up Python's."""
        waiting: list[tuple[ast.expr, Steps]] = []
        try:
            while True:
                self.budget.spend(1)
                value = self._leaf(node, scope)
                if value is None:
                    waiting.append((node, self._steps(node)))
                while waiting:
                    node, steps = waiting[-1]
                    try:
                        node = next(steps) if value is None else steps.send(value)
                        break
                    except StopIteration as finished:
                        waiting.pop()
                        value = finished.value
                else:
                    assert value is not None
                    return value
        except ExpressionError as error:
            raise self.error(node, str(error)) from None

    def _leaf(self, node: ast.expr, scope: Scope) -> Value | None:
        """The value of a part that needs no steps."""
        match node:
            case ast.Name(name):
                return scope.find(name) or self._global(name)
            case ast.Constant(int(value)):
                return build.constant(int(value))
            case ast.GeneratorExp() | ast.ListComp() | ast.SetComp():
                return self._comprehension(node, scope)
        return None

    def _steps(self, node: ast.expr) -> Steps:
        match node:
            case ast.Subscript():
                return (yield from self._subscript(node))
            case ast.BinOp(op=ast.Add() | ast.Sub()):
                return (yield from self._sum(node))
            case ast.BinOp(left, op, right):
                a = self._as_number(left, (yield left))
                return _ARITHMETIC[type(op)](a, self._as_number(right, (yield right)))
            case ast.Compare():
                return (yield from self._comparisons(node))
            case ast.Call(ast.Name("implies")):  # not in the table: it skips its second argument
                return (yield from self._implication(node))
            case ast.Call():
                return (yield from self._call(node))
            case ast.UnaryOp(ast.Not(), operand):
                return build.negation(self._as_number(operand, (yield operand)))
            case ast.UnaryOp(op, operand):
                sign = -1 if isinstance(op, ast.USub) else 1
                return build.weighted_sum([(sign, self._as_number(operand, (yield operand)))])
            case ast.BoolOp():
                return (yield from self._short_circuit(node))
            case ast.IfExp(condition, then, otherwise):
                test = self._as_number(condition, (yield condition))
                if test.low == test.high:
                    return seq.after([test], (yield then if test.low else otherwise))
                a = self._as_number(then, (yield then))
                return build.choose(test, a, self._as_number(otherwise, (yield otherwise)))
            case ast.List(parts):
                return seq.literal("list", (yield from _each(parts)))
            case ast.Tuple(parts):
                return seq.literal("tuple", (yield from _each(parts)))
            case ast.Set(parts):
                return seq.as_set(seq.literal("list", (yield from _each(parts))), self.budget)
        raise ExpressionError("this is not allowed here; index a table as w[row][column]")

    def _as_number(self, node: ast.expr, value: Value) -> Node:
        try:
            return number(value)
        except ExpressionError as error:
            raise self.error(node, str(error)) from None

    def _global(self, name: str) -> Value:
        if name in self.globals:
            return self.globals[name]
        if name in self.data:
            return self.globals.setdefault(name, _from_data(self.data[name]))
        if name in self.language.names:
            return self.globals.setdefault(name, self.language.names[name](self.context))
        raise ExpressionError(f"unknown name {name}; {self.language.advice[name]}")

    def _sum(self, node: ast.expr) -> Steps:
        parts: list[tuple[int, ast.expr]] = []
        while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
            parts.append((1 if isinstance(node.op, ast.Add) else -1, node.right))
            node = node.left
        terms = []
        for sign, part in [(1, node), *reversed(parts)]:
            terms.append((sign, self._as_number(part, (yield part))))
        return build.weighted_sum(terms)

    def _subscript(self, node: ast.Subscript) -> Steps:
        items, index = seq.sequence((yield node.value)), node.slice
        if isinstance(index, ast.Tuple):
            raise ExpressionError("index a table as w[row][column], and q with one row")
        if not isinstance(index, ast.Slice):
            return seq.subscript(items, self._as_number(index, (yield index)), self.budget)
        bounds = []
        for part in (index.lower, index.upper, index.step):
            bounds.append(part and seq.fixed_number((yield part), "a slice's bound"))
        return seq.sliced(items, slice(*bounds), self.budget)

    def _comparisons(self, node: ast.Compare) -> Steps:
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
        if isinstance(op, ast.Lt | ast.LtE):
            return seq.precedes(left, right, self.budget, or_equal=isinstance(op, ast.LtE))
        if isinstance(op, ast.Gt | ast.GtE):
            return seq.precedes(right, left, self.budget, or_equal=isinstance(op, ast.GtE))
        if isinstance(op, ast.NotEq) and isinstance(left, Node):
            return build.unequal(left, number(right))
        if isinstance(op, ast.Eq) and isinstance(left, Node) and isinstance(right, Node):
            return as_all_different(self.context, left, right) or build.equal(right, left)
        is_equality = isinstance(op, ast.Eq | ast.NotEq)
        test = (seq.same if is_equality else seq.contains)(right, left, self.budget)
        return test if isinstance(op, ast.Eq | ast.In) else build.negation(test)

    def _short_circuit(self, node: ast.BoolOp) -> Steps:
        """Operators give `a | b | c` as `(a or b) or c`, which is read as one `or`."""
        is_or, values = isinstance(node.op, ast.Or), []
        operands: list[ast.expr] = [node]
        while operands:
            operand = operands.pop()
            if isinstance(operand, ast.BoolOp) and type(operand.op) is type(node.op):
                self.budget.spend(1)
                operands += reversed(operand.values)
                continue
            values.append(self._as_number(operand, (yield operand)))
            if values[-1].is_always(is_or):
                break
        return _and_or(is_or, values)

    def _implication(self, node: ast.Call) -> Steps:
        if len(node.args) != 2:
            raise ExpressionError("wrong arguments; write implies(a, b)")
        condition, consequence = node.args
        unless = build.negation(self._as_number(condition, (yield condition)))
        if unless.is_always(True):
            return unless
        return _and_or(True, [unless, self._as_number(consequence, (yield consequence))])

    def _call(self, node: ast.Call) -> Steps:
        if isinstance(node.func, ast.Attribute):
            function = METHODS.get(node.func.attr) or ITERTOOLS[node.func.attr]
        else:
            assert isinstance(node.func, ast.Name)
            function = self.language.functions[node.func.id]
        parts = arguments_of(node)
        named: dict[str, Value | str] = {}
        if parts and isinstance(last := parts[-1], ast.Constant) and isinstance(last.value, str):
            if not function.selects:
                raise ExpressionError(NO_QUOTES)
            parts, named["selector"] = parts[:-1], last.value
        arguments = yield from _each(parts)
        values = yield from _each(keyword.value for keyword in node.keywords)
        named |= {str(k.arg): value for k, value in zip(node.keywords, values, strict=True)}
        try:
            _signature(function.expand).bind(self.context, *arguments, **named)
        except TypeError:
            raise ExpressionError(f"wrong arguments; write {function.usage}") from None
        return function.expand(self.context, *arguments, **named)

    def _comprehension(self, node: Comprehension, scope: Scope) -> Items:
        outermost = seq.sequence(self.value(node.generators[0].iter, scope))
        self._refuse_huge_loops(node.generators, outermost, scope)
        entries = self._loop(node, 0, outermost, Scope(scope), TRUE)
        if isinstance(node, ast.ListComp):
            return seq.collect("list", entries, outermost.computed)
        generator = Items("generator", entries, outermost.computed)
        return seq.as_set(generator, self.budget) if isinstance(node, ast.SetComp) else generator

    def _refuse_huge_loops(
        self, loops: list[ast.comprehension], first: Items, scope: Scope
    ) -> None:
        """Multiply out the nested loops whose lengths are known, rather than run into the limit."""
        if len(loops) == 1 or first.kind == "generator" or loops[0].ifs:
            return
        turns, bound = len(first.fixed("a loop")), names_in(loops[0].target)
        for loop in loops[1:]:
            is_range = isinstance(loop.iter, ast.Call) and names_in(loop.iter.func) == {"range"}
            if not turns or not is_range or names_in(loop.iter) & bound:
                return
            turns *= len(seq.sequence(self.value(loop.iter, scope)).fixed("a loop"))
            self.budget.expect(turns)
            if loop.ifs:
                return
            bound |= names_in(loop.target)

    def _loop(
        self,
        node: Comprehension,
        depth: int,
        items: Items,
        scope: Scope,
        reached: Node,
    ) -> Iterator[Member]:
        loop = node.generators[depth]
        for present, value in items.read(self.budget):
            if isinstance(value, Items) and value.kind in ("generator", "iterator"):
                raise self.error(loop.target, "a loop cannot run over generators")
            self._bind(loop.target, value, scope)
            guard = self._guard(reached, present, value, loop.ifs, scope)
            if guard.is_always(False):
                yield from _dead_end(guard)
            elif depth + 1 == len(node.generators):
                yield Member(guard, self.value(node.elt, scope))
            else:
                inner = seq.sequence(self.value(node.generators[depth + 1].iter, scope))
                guard = build.all_of([guard, build.after(inner.computed, TRUE)])
                empty = True
                for entry in self._loop(node, depth + 1, inner, scope, guard):
                    empty = False
                    yield entry
                if empty:
                    yield from _dead_end(guard)
            if not (reached.is_always(True) and present.is_always(True)):
                for name in names_in(loop.target):
                    scope.unsettle(name)

    def _guard(
        self, reached: Node, present: Node, value: Value, filters: list[ast.expr], scope: Scope
    ) -> Node:
        """True on the boards where a loop gets past its filters with this value."""
        computed = seq.computed_for(value)
        if present is TRUE and not computed and not filters:
            return reached

        def tests() -> Iterator[Node]:
            yield from (reached, present, build.after(computed, TRUE))
            yield from (self.number(test, scope) for test in filters)

        return build.all_of(tests())

    def _bind(self, target: ast.expr, value: Value, scope: Scope) -> None:
        if isinstance(target, ast.Name):
            scope.assign(target.id, value)
            return
        assert isinstance(target, ast.Tuple | ast.List)
        parts = (
            seq.unfiltered(value, "unpacking", self.budget) if isinstance(value, Items) else None
        )
        if parts is None or len(parts) != len(target.elts):
            message = f"the items of this loop do not unpack into {len(target.elts)} names"
            raise self.error(target, message)
        for name, part in zip(target.elts, parts, strict=True):
            self._bind(name, part, scope)


def _each(parts: Iterable[ast.expr]) -> Generator[ast.expr, Value, list[Value]]:
    values = []
    for part in parts:
        values.append((yield part))
    return values


def _dead_end(guard: Node) -> list[Member]:
    """A turn of a loop that gives nothing, though Python can still fail on the way."""
    return [] if guard.total else [Member(build.all_of([guard, FALSE]), FALSE)]


def _and_or(is_or: bool, values: list[Node]) -> Node:
    """Python's `and` and `or` give one of their operands, which need not be 0 or 1."""
    if all(value.is_truth for value in values):
        return build.any_of(values) if is_or else build.all_of(values)
    result = values[-1]
    for value in reversed(values[:-1]):
        result = build.choose(value, value, result) if is_or else build.choose(value, result, value)
    return result


def _from_data(datum: Datum) -> Value:
    if isinstance(datum, int):
        return build.constant(datum)
    return seq.literal("list", [_from_data(part) for part in datum])

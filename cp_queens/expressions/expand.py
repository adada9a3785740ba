"""From an expression's text to its tree, for one board size and one set of data."""

import ast
import inspect
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import TypeAlias

from cp_queens.errors import InputError
from cp_queens.expressions import build
from cp_queens.expressions import sequences as seq
from cp_queens.expressions.build import FALSE, TRUE, ExpressionError
from cp_queens.expressions.functions import Context, Function
from cp_queens.expressions.sequences import Budget, Entry, Items, Queens, Value, number
from cp_queens.expressions.source import Source
from cp_queens.expressions.syntax import TOO_DEEP, error_at, names_in, parse_syntax
from cp_queens.expressions.tree import Node

Datum: TypeAlias = "int | tuple[Datum, ...]"
Scope: TypeAlias = Mapping[str, Value]

_ARITHMETIC: dict[type[ast.AST], Callable[[Node, Node], Node]] = {
    ast.Mult: build.multiply,
    ast.FloorDiv: build.divide,
    ast.Mod: build.modulo,
    ast.Pow: build.power,
}
_ORDERINGS: dict[type[ast.AST], Callable[[Node, Node], Node]] = {
    ast.Lt: build.less,
    ast.LtE: build.at_most,
    ast.Gt: lambda a, b: build.less(b, a),
    ast.GtE: lambda a, b: build.at_most(b, a),
}
_LITERALS: dict[type[ast.AST], seq.Kind] = {ast.List: "list", ast.Tuple: "tuple", ast.Set: "set"}
_signature = cache(inspect.signature)
_recursion_lock = threading.RLock()


def parse(text: str, n: int, data: Mapping[str, Datum], functions: Mapping[str, Function]) -> Node:
    source = Source(text)
    root = parse_syntax(source, ["q", "n", *data], [*functions, "implies"])
    try:
        with _room_to_recurse():
            return _Expander(source, n, data, functions).number(root, {})
    except RecursionError:
        raise InputError(TOO_DEEP) from None


@contextmanager
def _room_to_recurse() -> Iterator[None]:
    """A hundred brackets, with a few operators in each, need more than Python's usual depth."""
    with _recursion_lock:
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(limit + 3000)
        try:
            yield
        finally:
            sys.setrecursionlimit(limit)


class _Expander:
    """Runs an expression as Python would, with nodes in place of the queens' columns."""

    def __init__(
        self, source: Source, n: int, data: Mapping[str, Datum], functions: Mapping[str, Function]
    ) -> None:
        self.source, self.data, self.functions = source, data, functions
        self.budget = Budget()
        self.context = Context(Queens(n), self.budget)
        self.globals: dict[str, Value] = {"q": self.context.q, "n": build.constant(n)}

    def number(self, node: ast.expr, scope: Scope) -> Node:
        value = self.value(node, scope)
        try:
            return number(value)
        except ExpressionError as error:
            raise error_at(self.source, node, str(error)) from None

    def value(self, node: ast.expr, scope: Scope) -> Value:
        try:
            self.budget.spend(1)
            return self._dispatch(node, scope)
        except ExpressionError as error:
            raise error_at(self.source, node, str(error)) from None

    def _dispatch(self, node: ast.expr, scope: Scope) -> Value:
        match node:
            case ast.Name(name):
                return scope[name] if name in scope else self._global(name)
            case ast.Constant(int(value)):
                return build.constant(int(value))
            case ast.Subscript():
                return self._subscript(node, scope)
            case ast.BinOp(op=ast.Add() | ast.Sub()):
                return self._sum(node, scope)
            case ast.BinOp(left, op, right):
                return _ARITHMETIC[type(op)](self.number(left, scope), self.number(right, scope))
            case ast.Compare():
                return build.all_of(self._comparisons(node, scope))
            case ast.Call():
                return self._call(node, scope)
            case ast.UnaryOp(ast.Not(), operand):
                return build.negation(self.number(operand, scope))
            case ast.UnaryOp(op, operand):
                sign = -1 if isinstance(op, ast.USub) else 1
                return build.weighted_sum([(sign, self.number(operand, scope))])
            case ast.BoolOp(op, operands):
                return self._short_circuit(isinstance(op, ast.Or), operands, scope)
            case ast.IfExp(condition, then, otherwise):
                test = self.number(condition, scope)
                if test.low == test.high:
                    return seq.after([test], self.value(then if test.low else otherwise, scope))
                return build.choose(test, self.number(then, scope), self.number(otherwise, scope))
            case ast.List(parts) | ast.Tuple(parts) | ast.Set(parts):
                return seq.literal(_LITERALS[type(node)], [self.value(p, scope) for p in parts])
            case ast.GeneratorExp() | ast.ListComp():
                return self._comprehension(node, scope)
        raise ExpressionError("this is not allowed here; index a table as w[row][column]")

    def _global(self, name: str) -> Value:
        if name not in self.globals:
            self.globals[name] = _from_data(self.data[name])
        return self.globals[name]

    def _sum(self, node: ast.expr, scope: Scope) -> Node:
        terms: list[tuple[int, ast.expr]] = []
        while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
            terms.append((1 if isinstance(node.op, ast.Add) else -1, node.right))
            node = node.left
        terms.append((1, node))
        return build.weighted_sum([(sign, self.number(t, scope)) for sign, t in reversed(terms)])

    def _subscript(self, node: ast.Subscript, scope: Scope) -> Value:
        items = seq.sequence(self.value(node.value, scope))
        if isinstance(node.slice, ast.Tuple):
            raise ExpressionError("index a table as w[row][column], and q with one row")
        if not isinstance(node.slice, ast.Slice):
            return seq.subscript(items, self.number(node.slice, scope), self.budget)
        bounds = [
            None if part is None else seq.fixed_number(self.value(part, scope), "a slice's bound")
            for part in (node.slice.lower, node.slice.upper, node.slice.step)
        ]
        return seq.sliced(items, slice(*bounds), self.budget)

    def _comparisons(self, node: ast.Compare, scope: Scope) -> Iterator[Node]:
        left = self.value(node.left, scope)
        for op, operand in zip(node.ops, node.comparators, strict=True):
            right = self.value(operand, scope)
            if type(op) in _ORDERINGS:
                yield _ORDERINGS[type(op)](number(left), number(right))
            elif isinstance(op, ast.NotEq) and isinstance(left, Node):
                yield build.unequal(left, number(right))
            else:
                is_equality = isinstance(op, ast.Eq | ast.NotEq)
                test = (seq.same if is_equality else seq.contains)(right, left, self.budget)
                yield test if isinstance(op, ast.Eq | ast.In) else build.negation(test)
            left = right

    def _short_circuit(self, is_or: bool, operands: list[ast.expr], scope: Scope) -> Node:
        values: list[Node] = []
        for operand in operands:
            values.append(self.number(operand, scope))
            if values[-1].is_always(is_or):
                break
        return _and_or(is_or, values)

    def _call(self, node: ast.Call, scope: Scope) -> Value:
        assert isinstance(node.func, ast.Name)
        if node.func.id == "implies":  # not in the table, because it skips its second argument
            if len(node.args) != 2:
                raise ExpressionError("wrong arguments; write implies(a, b)")
            unless = build.negation(self.number(node.args[0], scope))
            if unless.is_always(True):
                return unless
            return _and_or(True, [unless, self.number(node.args[1], scope)])
        function = self.functions[node.func.id]
        arguments = [self.value(argument, scope) for argument in node.args]
        named = {str(keyword.arg): self.value(keyword.value, scope) for keyword in node.keywords}
        try:
            _signature(function.expand).bind(self.context, *arguments, **named)
        except TypeError:
            raise ExpressionError(f"wrong arguments; write {function.usage}") from None
        return function.expand(self.context, *arguments, **named)

    def _comprehension(self, node: ast.GeneratorExp | ast.ListComp, scope: Scope) -> Items:
        outermost = seq.sequence(self.value(node.generators[0].iter, scope))
        self._refuse_huge_loops(node.generators, outermost, scope)
        entries = self._loop(node, 0, outermost, scope, TRUE)
        if isinstance(node, ast.ListComp):
            return seq.collect("list", entries, outermost.computed)
        return Items("generator", entries, outermost.computed)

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
        node: ast.GeneratorExp | ast.ListComp,
        depth: int,
        items: Items,
        outer: Scope,
        reached: Node,
    ) -> Iterator[Entry]:
        loop = node.generators[depth]
        for present, value in items.read(self.budget):
            if isinstance(value, Items) and value.kind in ("generator", "iterator"):
                raise error_at(self.source, loop.target, "a loop cannot run over generators")
            scope = dict(outer)
            self._bind(loop.target, value, scope)
            guard = self._guard(reached, present, value, loop.ifs, scope)
            if guard.is_always(False):
                yield from _dead_end(guard)
                continue
            if depth + 1 == len(node.generators):
                yield Entry(guard, self.value(node.elt, scope))
                continue
            inner = seq.sequence(self.value(node.generators[depth + 1].iter, scope))
            guard = build.all_of([guard, build.after(inner.computed, TRUE)])
            empty = True
            for entry in self._loop(node, depth + 1, inner, scope, guard):
                empty = False
                yield entry
            if empty:
                yield from _dead_end(guard)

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

    def _bind(self, target: ast.expr, value: Value, scope: dict[str, Value]) -> None:
        if isinstance(target, ast.Name):
            scope[target.id] = value
            return
        assert isinstance(target, ast.Tuple | ast.List)
        parts = (
            seq.unfiltered(value, "unpacking", self.budget) if isinstance(value, Items) else None
        )
        if parts is None or len(parts) != len(target.elts):
            message = f"the items of this loop do not unpack into {len(target.elts)} names"
            raise error_at(self.source, target, message)
        for name, part in zip(target.elts, parts, strict=True):
            self._bind(name, part, scope)


def _dead_end(guard: Node) -> list[Entry]:
    """A turn of a loop that gives nothing, though Python can still fail on the way."""
    return [] if guard.total else [Entry(build.all_of([guard, FALSE]), FALSE)]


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

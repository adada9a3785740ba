"""Unrolls the loops of a comprehension, such as `q[r] for r in range(n) if q[r] > r`.

A loop is run for each member of its sequence. A filter may depend on the board, so it cannot skip
a turn. It becomes the turn's *guard*: the test of whether Python would get that far.
"""

import ast
from collections.abc import Iterator
from typing import Protocol

from cp_queens.errors import InputError
from cp_queens.expressions import build, comparisons
from cp_queens.expressions import sequences as seq
from cp_queens.expressions.build import FALSE, TRUE, ExpressionError
from cp_queens.expressions.sequences import Budget, Items, Member, Value
from cp_queens.expressions.syntax import Comprehension, names_in
from cp_queens.expressions.tree import Node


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


class Interpreter(Protocol):
    """What a loop needs of the expander, in expand.py."""

    budget: Budget

    def value(self, node: ast.expr, scope: Scope) -> Value: ...
    def number(self, node: ast.expr, scope: Scope) -> Node: ...
    def error(self, node: ast.expr, message: str) -> InputError: ...


def unroll(node: Comprehension, interpreter: Interpreter, outer: Scope) -> Items:
    """Return the value of a comprehension. A generator's loops run only as it is read."""
    first = seq.sequence(interpreter.value(node.generators[0].iter, outer))
    _refuse_huge_loops(node.generators, first, interpreter, outer)
    members = _Loops(node, interpreter, Scope(outer)).run(0, first, TRUE)
    if isinstance(node, ast.ListComp):
        return seq.collect("list", members, first.computed)
    generator = Items("generator", members, first.computed)
    if isinstance(node, ast.SetComp):
        return comparisons.as_set(generator, interpreter.budget)
    return generator


def _refuse_huge_loops(
    loops: list[ast.comprehension], first: Items, interpreter: Interpreter, scope: Scope
) -> None:
    """Multiply out the nested ranges whose lengths are known, rather than run into the limit."""
    if len(loops) == 1 or first.kind == "generator" or loops[0].ifs:
        return
    turns = len(first.stored("a loop"))
    variables = names_in(loops[0].target)
    for loop in loops[1:]:
        is_range = isinstance(loop.iter, ast.Call) and names_in(loop.iter.func) == {"range"}
        if turns == 0 or not is_range or names_in(loop.iter) & variables:
            return
        turns *= len(seq.sequence(interpreter.value(loop.iter, scope)).stored("a loop"))
        interpreter.budget.expect(turns)
        if loop.ifs:
            return
        variables |= names_in(loop.target)


class _Loops:
    """One run of the nested loops of a comprehension."""

    def __init__(self, node: Comprehension, interpreter: Interpreter, scope: Scope) -> None:
        self._loops = node.generators
        self._item = node.elt
        self._interpreter = interpreter
        self._scope = scope

    def run(self, depth: int, items: Items, reached: Node) -> Iterator[Member]:
        """Yield what the loop at this depth gives. It runs on the boards where `reached` holds."""
        loop = self._loops[depth]
        variables = names_in(loop.target)
        for member in items.read(self._interpreter.budget):
            if seq.is_read_once(member.value):
                raise self._interpreter.error(loop.target, "a loop cannot run over generators")
            self._assign(loop.target, member.value)
            guard = self._guard(reached, member, loop.ifs)
            if guard.is_always(False):
                yield from _empty_turn(guard)
            elif depth + 1 < len(self._loops):
                yield from self._run_inner_loop(depth + 1, guard)
            else:
                yield Member(guard, self._interpreter.value(self._item, self._scope))
            if not (reached.is_always(True) and member.present.is_always(True)):
                for name in variables:
                    self._scope.unsettle(name)

    def _run_inner_loop(self, depth: int, guard: Node) -> Iterator[Member]:
        items = seq.sequence(self._interpreter.value(self._loops[depth].iter, self._scope))
        reached = build.all_of([guard, build.after(items.computed, TRUE)])
        is_empty = True
        for member in self.run(depth, items, reached):
            is_empty = False
            yield member
        if is_empty:
            yield from _empty_turn(reached)

    def _guard(self, reached: Node, member: Member, filters: list[ast.expr]) -> Node:
        """Return the test that a loop takes this member and gets past its filters."""
        computed = seq.computed_for(member.value)
        if member.present is TRUE and not computed and not filters:
            return reached

        def tests() -> Iterator[Node]:  # lazily, since a false filter skips those after it
            yield reached
            yield member.present
            yield build.after(computed, TRUE)
            for test in filters:
                yield self._interpreter.number(test, self._scope)

        return build.all_of(tests())

    def _assign(self, target: ast.expr, value: Value) -> None:
        """Give a value to a loop's variable, or unpack it into several."""
        if isinstance(target, ast.Name):
            self._scope.assign(target.id, value)
            return
        assert isinstance(target, ast.Tuple | ast.List)
        parts = None
        if isinstance(value, Items):
            parts = seq.unfiltered(value, "unpacking", self._interpreter.budget)
        if parts is None or len(parts) != len(target.elts):
            message = f"the items of this loop do not unpack into {len(target.elts)} names"
            raise self._interpreter.error(target, message)
        for name, part in zip(target.elts, parts, strict=True):
            self._assign(name, part)


def _empty_turn(guard: Node) -> list[Member]:
    """Return what a turn without an item gives: nothing, unless Python can fail on the way.

    Then it is a member that is never present, and is undefined where the guard is.
    """
    if guard.total:
        return []
    return [Member(build.all_of([guard, FALSE]), FALSE)]

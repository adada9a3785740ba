"""Makes "defined" explicit, for solvers in which every term must have a value on every board.

A tree becomes two total trees: its value, and a test of whether Python would compute one. So
`6 // q[0]` becomes the value `6 // max(q[0], 1)` and the test `q[0] != 0`.

Where the test fails, the value is still a function of the board, and still lies within the node's
bounds. So no bound grows, and a tree that was within the limit on values stays within it.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from cp_queens.expressions import build
from cp_queens.expressions.build import FALSE, TRUE
from cp_queens.expressions.evaluate import apply
from cp_queens.expressions.tree import Node, Op, postorder


class Total(NamedTuple):
    """A tree's value, and the test that it is defined.

    In these two trees no divisor is ever 0, and every index is in range and not negative.

    A divisor's bounds may still span 0. DIVIDE and MODULO still round down.
    """

    value: Node
    defined: Node


class Definedness:
    """Rewrites trees as total ones. Shared nodes stay shared, and what needs no change is kept."""

    def __init__(self) -> None:
        self._totals: dict[Node, Total] = {}

    def total(self, root: Node) -> Total:
        """Return the value of a tree, and the test of whether it is defined."""
        if root not in self._totals:
            for node in postorder(root):
                if node not in self._totals:
                    self._totals[node] = _total(node, [self._totals[arg] for arg in node.args])
        return self._totals[root]

    def holds(self, root: Node) -> Node:
        """Return a total test that a tree is defined and is not 0."""
        value, defined = self.total(root)
        return build.all_of([defined, value])


def _total(node: Node, arguments: list[Total]) -> Total:
    """Rewrite one node, whose arguments have been rewritten."""
    values = [argument.value for argument in arguments]
    defined = TRUE if node.total else _defined(node.op, arguments)
    if node.op in (Op.DIVIDE, Op.MODULO):
        if values[1].is_always(False):
            return Total(build.constant(node.low), FALSE)
        values[1] = _safe_divisor(values[1])
    elif node.op is Op.ELEMENT:
        values[0] = _safe_index(values[0], length=len(values) - 1)
    if node.total and tuple(values) == node.args:
        return Total(node, TRUE)
    return Total(_with_arguments(node, values), defined)


def _safe_divisor(divisor: Node) -> Node:
    """Return a node that equals the divisor, except that it is 1 or -1 where that is 0."""
    if not build.may_be_zero(divisor):
        return divisor
    if divisor.low == 0:
        return build.extreme(Op.MAX, [divisor, TRUE])
    if divisor.high == 0:
        return build.extreme(Op.MIN, [divisor, build.constant(-1)])
    return build.choose(divisor, divisor, TRUE)


def _safe_index(index: Node, length: int) -> Node:
    """Return an index from 0 to `length - 1`, which picks the same item wherever there is one."""
    if index.low < 0:
        return build.modulo(index, build.constant(length))
    if index.high >= length:
        return build.extreme(Op.MIN, [index, build.constant(length - 1)])
    return index


def _with_arguments(node: Node, values: list[Node]) -> Node:
    """Return the node's operation on total arguments, folded where they have become constant."""
    if all(value.is_constant for value in values):
        result = apply(node, [value.value for value in values])
        assert result is not None
        return build.constant(result)
    match node.op:
        case Op.ALL:
            return build.all_of(values)
        case Op.ANY:
            return build.any_of(values)
        case Op.IF:
            return build.choose(*values)
        case Op.ELEMENT if values[0].is_constant:
            return values[1 + values[0].value]
        case Op.SUM:
            return _sum(node, values)
    return replace(node, args=tuple(values), total=True)


def _sum(node: Node, values: list[Node]) -> Node:
    """Return a sum without its terms of weight 0, which only served to make it undefined."""
    weights = tuple(weight for weight in node.weights if weight)
    terms = tuple(value for weight, value in zip(node.weights, values, strict=True) if weight)
    if not terms:
        return build.constant(node.value)
    if weights == (1,) and node.value == 0:
        return terms[0]
    return replace(node, args=terms, weights=weights, total=True)


def _defined(op: Op, arguments: list[Total]) -> Node:
    """Return the test of whether an operation on these arguments is defined."""
    if op is Op.IF:
        test, then, otherwise = arguments
        if_true = build.any_of([build.negation(test.value), then.defined])
        if_false = build.any_of([test.value, otherwise.defined])
        return build.all_of([test.defined, if_true, if_false])
    if op in (Op.ALL, Op.ANY):
        return _defined_until_decided(op, arguments)
    needs = list(dict.fromkeys(argument.defined for argument in arguments))
    if op in (Op.DIVIDE, Op.MODULO):
        divisor = arguments[1].value
        if build.may_be_zero(divisor):
            needs.append(build.truth(divisor))
    elif op is Op.ELEMENT:
        index = arguments[0].value
        length = len(arguments) - 1
        if index.low < -length:
            needs.append(build.at_most(build.constant(-length), index))
        if index.high >= length:
            needs.append(build.at_most(index, build.constant(length - 1)))
    return build.all_of(needs)


def _defined_until_decided(op: Op, arguments: Sequence[Total]) -> Node:
    """Return the test for ALL or ANY: an argument must be defined unless an earlier one decided.

    `a or b or c` is defined if `defined(a) and (a or defined(b) and (b or defined(c)))`. This
    builds that from the right, and keeps a run of arguments that are always defined in one `or`.
    """
    rest_is_defined = TRUE
    deciders: list[Node] = []  # "this argument decides", for each in the present run, last first
    for argument in reversed(arguments):
        deciders.append(argument.value if op is Op.ANY else build.negation(argument.value))
        if not argument.defined.is_always(True):
            ends_well = build.any_of([*reversed(deciders), rest_is_defined])
            rest_is_defined = build.all_of([argument.defined, ends_well])
            deciders = []
    return build.any_of([*reversed(deciders), rest_is_defined])

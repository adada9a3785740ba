"""The value of a tree on a board, in plain Python. This is what each operation means.

None stands for "undefined". The checker has an evaluator of its own, and never uses this one.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import cast

from cp_queens.expressions.tree import Node, Op

OPERATIONS: dict[Op, Callable[..., int]] = {
    Op.MULTIPLY: operator.mul,
    Op.DIVIDE: operator.floordiv,
    Op.MODULO: operator.mod,
    Op.ABS: abs,
    Op.MIN: lambda *values: min(values),
    Op.MAX: lambda *values: max(values),
    Op.EQUAL: operator.eq,
    Op.UNEQUAL: operator.ne,
    Op.AT_MOST: operator.le,
    Op.ELEMENT: lambda index, *items: items[index],
    Op.DISTINCT: lambda *values: len(set(values)) == len(values),
}
"""The operations that are plain functions of all their arguments."""


def evaluate(nodes: list[Node], variables: Sequence[int] | Mapping[int, int]) -> int | None:
    """Return the value of a tree, which is given as `postorder(root)`."""
    values: dict[Node, int | None] = {}
    for node in nodes:
        if node.op is Op.VAR:
            values[node] = variables[node.value]
        else:
            values[node] = apply(node, [values[argument] for argument in node.args])
    return values[nodes[-1]]


def apply(node: Node, arguments: list[int | None]) -> int | None:
    """Return the value of a node other than a variable, given the values of its arguments."""
    op = node.op
    if op is Op.CONSTANT:
        return node.value
    if op is Op.IF:
        test, then, otherwise = arguments
        if test is None:
            return None
        return then if test else otherwise
    if op is Op.ALL:
        return _first_other_than(1, arguments)
    if op is Op.ANY:
        return _first_other_than(0, arguments)

    if None in arguments:
        return None
    numbers = cast(list[int], arguments)
    if op is Op.SUM:
        return node.value + sum(map(operator.mul, node.weights, numbers))
    try:
        return int(OPERATIONS[op](*numbers))
    except (ZeroDivisionError, IndexError):
        return None


def _first_other_than(neutral: int, values: list[int | None]) -> int | None:
    """Short-circuit as Python does: the first value that is not neutral decides, even None."""
    for value in values:
        if value != neutral:
            return value
    return neutral

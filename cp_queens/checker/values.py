"""The value of an expression on many boards at once, as Python would compute it on each."""

from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cp_queens.expressions.tree import Node, Op, postorder

_MAX_CELLS = 2**22  # of all the nodes' values together


class Values(NamedTuple):
    """An expression's value on each board, and whether it is defined there.

    Either may be a plain number or truth value, if it is the same on all boards.
    """

    number: Any  # where it is not defined, some number between the node's bounds
    is_defined: Any = True


class Evaluator:
    """Works out one tree with NumPy, a node at a time, for all the boards together."""

    def __init__(self, tree: Node) -> None:
        nodes = postorder(tree)
        self._tree = tree
        self._tables = {
            node: np.array([item.value for item in node.args[1:]], np.int64)
            for node in nodes
            if node.op is Op.ELEMENT and all(item.is_constant for item in node.args[1:])
        }
        # A sum of variables alone, such as the number of pieces, is one matrix product.
        self._plain_sums = {
            node: (np.array([term.value for term in node.args]), np.array(node.weights, np.int64))
            for node in nodes
            if node.op is Op.SUM and all(term.op is Op.VAR for term in node.args)
        }
        self._steps = [node for node in nodes if node.args]
        self._cells_per_board = 1 + sum(not node.is_constant for node in nodes)

    def __call__(self, variables: NDArray[Any]) -> Values:
        """Return the tree's values. `variables[b, v]` is the value of variable v on board b."""
        numbers = np.empty(len(variables), np.int64)
        is_defined = np.empty(len(variables), bool)
        size = max(1, _MAX_CELLS // self._cells_per_board)
        for start in range(0, len(variables), size):
            part = slice(start, start + size)
            numbers[part], is_defined[part] = self._evaluate(variables[part])
        return Values(numbers, is_defined)

    def _evaluate(self, variables: NDArray[Any]) -> Values:
        known: dict[Node, Values] = {}

        def of(node: Node) -> Values:
            """Return the values of a finished step, a constant, or else a variable."""
            if node in known:
                return known[node]
            if node.is_constant:
                return Values(np.int64(node.value))
            known[node] = Values(variables[:, node.value].astype(np.int64))
            return known[node]

        for node in self._steps:
            if node in self._plain_sums:
                indexes, weights = self._plain_sums[node]
                known[node] = Values(variables[:, indexes] @ weights + node.value)
            elif node in self._tables:
                known[node] = _look_up(of(node.args[0]), self._tables[node])
            else:
                known[node] = _apply(node, [*map(of, node.args)])
        return of(self._tree)


def _are_distinct(*numbers: Any) -> Any:
    ordered = np.sort(np.broadcast_arrays(*numbers), axis=0)
    return (ordered[1:] != ordered[:-1]).all(axis=0)


_ALWAYS_DEFINED: dict[Op, Callable[..., Any]] = {
    Op.MULTIPLY: np.multiply,
    Op.ABS: np.abs,
    Op.MIN: lambda *numbers: reduce(np.minimum, numbers),
    Op.MAX: lambda *numbers: reduce(np.maximum, numbers),
    Op.EQUAL: np.equal,
    Op.UNEQUAL: np.not_equal,
    Op.AT_MOST: np.less_equal,
    Op.DISTINCT: _are_distinct,
}


def _apply(node: Node, arguments: list[Values]) -> Values:
    """Return the values of a node, from those of its arguments."""
    if node.op is Op.IF:
        test, then, otherwise = arguments
        number = np.where(test.number, then.number, otherwise.number)
        is_defined = np.where(test.number, then.is_defined, otherwise.is_defined)
        return Values(number, test.is_defined & is_defined)
    if node.op in (Op.ALL, Op.ANY):
        return _short_circuit(arguments, decisive=node.op is Op.ANY)
    numbers = [argument.number for argument in arguments]
    is_defined = reduce(lambda so_far, argument: so_far & argument.is_defined, arguments, True)
    if node.op is Op.SUM:
        terms = (weight * number for weight, number in zip(node.weights, numbers, strict=True))
        return Values(sum(terms, np.int64(node.value)), is_defined)
    if node.op in (Op.DIVIDE, Op.MODULO):
        dividend, divisor = numbers
        divide = np.floor_divide if node.op is Op.DIVIDE else np.remainder
        number = divide(dividend, np.where(divisor, divisor, 1))
        return Values(np.where(divisor, number, node.low), is_defined & (divisor != 0))
    if node.op is Op.ELEMENT:
        index, *items = np.broadcast_arrays(*map(np.atleast_1d, numbers))
        place = _look_up(Values(index, is_defined), np.arange(len(items)))
        return Values(np.array(items)[place.number, np.arange(len(index))], place.is_defined)
    return Values(np.asarray(_ALWAYS_DEFINED[node.op](*numbers), np.int64), is_defined)


def _look_up(index: Values, table: NDArray[np.int64]) -> Values:
    """Return `table[index]`, which is undefined where Python would raise IndexError."""
    is_inside = (-len(table) <= index.number) & (index.number < len(table))
    return Values(table[np.where(is_inside, index.number, 0)], index.is_defined & is_inside)


def _short_circuit(tests: list[Values], decisive: bool) -> Values:
    """Return `and` or `or`, which read from the left as far as the first test that decides."""
    if all(test.is_defined is True for test in tests):  # then the order does not matter
        join = np.logical_or if decisive else np.logical_and
        verdicts = reduce(join, [test.number for test in tests], not decisive)
        return Values(np.asarray(verdicts, np.int64))
    is_open: Any = np.True_
    is_defined: Any = np.True_
    for test in tests:
        is_defined = is_defined & (test.is_defined | ~is_open)
        is_open = is_open & ((test.number != 0) != decisive)
    return Values(np.asarray(is_open != decisive, np.int64), is_defined)

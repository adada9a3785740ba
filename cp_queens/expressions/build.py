"""The constructors of tree nodes.

Each does two things besides making a node. *Constant folding* replaces an operation on constants
with its result. *Interval arithmetic* works out the node's bounds from those of its arguments, in
exact integers, and a node that could pass MAX_VALUE is refused, so no engine can overflow.

Folding must keep a node undefined wherever Python would raise: `0 * (1 // q[0])` is not 0.
"""

from collections.abc import Iterable, Sequence

from cp_queens.expressions.evaluate import apply
from cp_queens.expressions.tree import Node, Op

MAX_VALUE = 2**60
_MAX_PARTIAL_SUM = 2**62  # an engine adds terms in any order, in 64 bits
_MAX_EXPONENT = 60
_MAX_INLINED_SUM = 16  # copying longer sums into their users would take quadratic time


class ExpressionError(Exception):
    """Something is wrong with a part of an expression. The expander adds where it is."""


def _too_large() -> ExpressionError:
    return ExpressionError("this can be too large: every part must stay within 2**60 either way")


def constant(value: int) -> Node:
    if abs(value) > MAX_VALUE:
        raise _too_large()
    return Node(Op.CONSTANT, (), value, value, True, value)


FALSE = constant(0)
TRUE = constant(1)
UNDEFINED = Node(Op.DIVIDE, (FALSE, FALSE), low=0, high=0, total=False)  # 0 // 0


def queen(number: int, values: int) -> Node:
    """Return the variable with this number, which runs from 0 to `values - 1`."""
    return Node(Op.VAR, (), low=0, high=values - 1, total=True, value=number)


def _node(op: Op, args: Sequence[Node], low: int, high: int, *, may_fail: bool = False) -> Node:
    """Return a new node, or its value if its arguments are constants.

    `may_fail` says that the operation can be undefined even where all its arguments are defined.
    """
    total = not may_fail and all(arg.total for arg in args)
    node = Node(op, tuple(args), low, high, total)
    if all(arg.is_constant for arg in args):
        value = apply(node, [arg.value for arg in args])
        return UNDEFINED if value is None else constant(value)
    if max(-low, high) > MAX_VALUE:
        raise _too_large()
    return node


# Arithmetic


def weighted_sum(terms: Iterable[tuple[int, Node]], offset: int = 0) -> Node:
    """Return `offset` plus each term times its weight, with like terms collected.

    A term of weight 0 stays, because it can still be undefined.
    """
    weights: dict[Node, int] = {}
    for weight, term in terms:
        if term.is_constant:
            offset += weight * term.value
        elif term.op is Op.SUM and len(term.args) <= _MAX_INLINED_SUM:
            offset += weight * term.value
            for inner_weight, inner in zip(term.weights, term.args, strict=True):
                weights[inner] = weights.get(inner, 0) + weight * inner_weight
        else:
            weights[term] = weights.get(term, 0) + weight
    if not weights:
        return constant(offset)
    if offset == 0 and list(weights.values()) == [1]:
        (only_term,) = weights
        return only_term
    low, high = _bounds_of_sum(weights, offset)
    total = all(term.total for term in weights)
    return Node(Op.SUM, tuple(weights), low, high, total, offset, tuple(weights.values()))


def _bounds_of_sum(weights: dict[Node, int], offset: int) -> tuple[int, int]:
    """Return the least and the greatest value of a sum, or refuse it as too large."""
    low = high = offset
    largest_partial_sum = abs(offset)
    for term, weight in weights.items():
        low += min(weight * term.low, weight * term.high)
        high += max(weight * term.low, weight * term.high)
        largest_partial_sum += abs(weight) * max(-term.low, term.high, 1)
    if max(-low, high) > MAX_VALUE or largest_partial_sum > _MAX_PARTIAL_SUM:
        raise _too_large()
    return low, high


def add(terms: Iterable[Node]) -> Node:
    return weighted_sum((1, term) for term in terms)


def multiply(a: Node, b: Node) -> Node:
    if a.is_constant:
        return weighted_sum([(a.value, b)])
    if b.is_constant:
        return weighted_sum([(b.value, a)])
    corners = [x * y for x in (a.low, a.high) for y in (b.low, b.high)]
    low = 0 if a is b else min(corners)  # a square is never negative
    return _node(Op.MULTIPLY, (a, b), low, max(corners))


def divide(a: Node, b: Node) -> Node:
    """Return `a // b`. It is extreme where the divisor is farthest from 0, or nearest to it."""
    divisors = [d for d in (b.low, -1, 1, b.high) if d != 0 and b.low <= d <= b.high]
    corners = [x // d for x in (a.low, a.high) for d in divisors]
    low = min(corners, default=0)
    high = max(corners, default=0)
    return _node(Op.DIVIDE, (a, b), low, high, may_fail=may_be_zero(b))


def modulo(a: Node, b: Node) -> Node:
    """Return `a % b`, which is 0 or lies between 0 and `b`."""
    low = min(0, b.low + 1)
    high = max(0, b.high - 1)
    return _node(Op.MODULO, (a, b), low, high, may_fail=may_be_zero(b))


def may_be_zero(a: Node) -> bool:
    return a.low <= 0 <= a.high


def power(base: Node, exponent: Node) -> Node:
    """Return `base ** exponent` as a product, by repeated squaring."""
    if not exponent.is_constant or exponent.value < 0:
        raise ExpressionError("an exponent must be a constant, 0 or more")
    times = exponent.value
    if times == 0:
        return after([base], TRUE)
    if base.low >= -1 and base.high <= 1:  # then only the exponent's parity matters
        times = 1 if times % 2 else 2
    elif times > _MAX_EXPONENT:
        raise _too_large()
    if times == 1:
        return base
    half = power(base, constant(times // 2))
    square = multiply(half, half)
    return multiply(square, base) if times % 2 else square


def absolute(a: Node) -> Node:
    return _node(Op.ABS, (a,), max(0, a.low, -a.high), max(-a.low, a.high))


def extreme(op: Op, values: Sequence[Node]) -> Node:
    """Return the least of some values for Op.MIN, and the greatest for Op.MAX."""
    pick = min if op is Op.MIN else max
    low = pick(value.low for value in values)
    high = pick(value.high for value in values)
    return _node(op, values, low, high)


# Comparisons


def equal(a: Node, b: Node) -> Node:
    return _node(Op.EQUAL, (a, b), 0, 1)


def unequal(a: Node, b: Node) -> Node:
    return _node(Op.UNEQUAL, (a, b), 0, 1)


def at_most(a: Node, b: Node) -> Node:
    return _node(Op.AT_MOST, (a, b), 0, 1)


def less(a: Node, b: Node) -> Node:
    """Return `a < b`, which among integers is `a <= b - 1`."""
    if b.low == -MAX_VALUE:  # b - 1 could pass the limit
        return negation(at_most(b, a))
    return at_most(a, weighted_sum([(1, b)], offset=-1))


def distinct(values: Sequence[Node]) -> Node:
    if len(values) < 2:
        return after(values, TRUE)
    return _node(Op.DISTINCT, values, 0, 1)


# Logic


def truth(a: Node) -> Node:
    """Return `bool(a)`."""
    return a if a.is_truth else unequal(a, FALSE)


def negation(a: Node) -> Node:
    """Return `not a`, which is `a == 0`."""
    low = 1 if a.is_always(False) else 0
    high = 0 if a.is_always(True) else 1
    return _node(Op.EQUAL, (a, FALSE), low, high)


def all_of(tests: Iterable[Node]) -> Node:
    """Return `all(tests)`. Like Python, it reads no further than a test that is always false."""
    return _short_circuit(Op.ALL, tests, decisive=False)


def any_of(tests: Iterable[Node]) -> Node:
    """Return `any(tests)`. Like Python, it reads no further than a test that is always true."""
    return _short_circuit(Op.ANY, tests, decisive=True)


def _short_circuit(op: Op, tests: Iterable[Node], decisive: bool) -> Node:
    """Return ALL or ANY of some tests. One with the `decisive` value settles the result."""
    kept: list[Node] = []
    for test in map(truth, tests):
        if test.is_always(decisive):
            kept.append(test)
            result = int(decisive)
            if all(each.total for each in kept):
                return constant(result)
            return _node(op, kept, result, result)  # it can still be undefined
        if not test.is_constant:
            kept.append(test)
    if len(kept) == 1:
        return kept[0]
    return _node(op, kept, 0, 1)


# Choices


def choose(test: Node, then: Node, otherwise: Node) -> Node:
    """Return `then if test else otherwise`."""
    if test.is_constant:
        return then if test.value else otherwise
    low = min(then.low, otherwise.low)
    high = max(then.high, otherwise.high)
    return _node(Op.IF, (truth(test), then, otherwise), low, high)


def element(index: Node, items: Sequence[Node]) -> Node:
    """Return `items[index]`: the element constraint of constraint programming."""
    if not items:
        return UNDEFINED
    is_in_range = -len(items) <= index.low and index.high < len(items)
    low = min(item.low for item in items)
    high = max(item.high for item in items)
    return _node(Op.ELEMENT, (index, *items), low, high, may_fail=not is_in_range)


def after(computed: Iterable[Node], result: Node) -> Node:
    """Return `result`, made undefined wherever one of the `computed` nodes is.

    Python fails at `[1 // q[0], 5][1]` if `q[0]` is 0, although the value has no use for the first
    item. Such nodes join the result as terms of weight 0.
    """
    risky = [node for node in computed if not node.total]
    if not risky:
        return result
    zero = weighted_sum((0, node) for node in risky)
    if result.is_truth:
        return all_of([equal(zero, FALSE), result])
    return add([zero, result])

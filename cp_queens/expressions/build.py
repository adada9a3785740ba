"""Constructors for tree nodes. They fold constants and bound every value in exact integers."""

from collections.abc import Iterable, Sequence

from cp_queens.expressions.evaluate import apply
from cp_queens.expressions.tree import Node, Op

MAX_VALUE = 2**60
_MAX_INLINED_SUM = 16  # copying longer sums into their users would take quadratic time


class ExpressionError(Exception):
    """Something wrong with a part of an expression; the expander adds where."""


def _too_large() -> ExpressionError:
    return ExpressionError("this can be too large: every part must stay within 2**60 either way")


def constant(value: int) -> Node:
    if abs(value) > MAX_VALUE:
        raise _too_large()
    return Node(Op.CONSTANT, (), value, value, True, value)


FALSE, TRUE = constant(0), constant(1)
UNDEFINED = Node(Op.DIVIDE, (FALSE, FALSE), 0, 0, False)


def queen(row: int, n: int) -> Node:
    return Node(Op.VAR, (), 0, n - 1, True, row)


def _node(op: Op, args: Sequence[Node], low: int, high: int, *, safe: bool = True) -> Node:
    node = Node(op, tuple(args), low, high, safe and all(arg.total for arg in args))
    if all(arg.is_constant for arg in args):
        value = apply(node, [arg.value for arg in args])
        return UNDEFINED if value is None else constant(value)
    if max(-low, high) > MAX_VALUE:
        raise _too_large()
    return node


def weighted_sum(terms: Iterable[tuple[int, Node]], offset: int = 0) -> Node:
    """A term of weight 0 stays, because it can still be undefined."""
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
        return next(iter(weights))
    low = high = offset
    reach = abs(offset)  # of any partial sum, which must fit a machine word too
    for term, weight in weights.items():
        low += min(weight * term.low, weight * term.high)
        high += max(weight * term.low, weight * term.high)
        reach += abs(weight) * max(-term.low, term.high, 1)
    if max(-low, high) > MAX_VALUE or reach > 4 * MAX_VALUE:
        raise _too_large()
    total = all(term.total for term in weights)
    return Node(Op.SUM, tuple(weights), low, high, total, offset, tuple(weights.values()))


def add(terms: Iterable[Node]) -> Node:
    return weighted_sum((1, term) for term in terms)


def multiply(a: Node, b: Node) -> Node:
    if a.is_constant:
        return weighted_sum([(a.value, b)])
    if b.is_constant:
        return weighted_sum([(b.value, a)])
    corners = [x * y for x in (a.low, a.high) for y in (b.low, b.high)]
    return _node(Op.MULTIPLY, (a, b), 0 if a is b else min(corners), max(corners))


def divide(a: Node, b: Node) -> Node:
    divisors = [d for d in (b.low, -1, 1, b.high) if d and b.low <= d <= b.high]
    corners = [x // d for x in (a.low, a.high) for d in divisors] or [0]
    return _node(Op.DIVIDE, (a, b), min(corners), max(corners), safe=not b.low <= 0 <= b.high)


def modulo(a: Node, b: Node) -> Node:
    low, high = min(0, b.low + 1), max(0, b.high - 1)
    return _node(Op.MODULO, (a, b), low, high, safe=not b.low <= 0 <= b.high)


def power(base: Node, exponent: Node) -> Node:
    if not exponent.is_constant or exponent.value < 0:
        raise ExpressionError("an exponent must be a constant, 0 or more")
    times = exponent.value
    if times == 0:
        return after([base], TRUE)
    if max(-base.low, base.high) <= 1:
        times = 2 - times % 2
    elif times > 60:
        raise _too_large()
    if times == 1:
        return base
    half = power(base, constant(times // 2))
    square = multiply(half, half)
    return multiply(square, base) if times % 2 else square


def absolute(a: Node) -> Node:
    return _node(Op.ABS, (a,), max(0, a.low, -a.high), max(-a.low, a.high))


def extreme(op: Op, values: Sequence[Node]) -> Node:
    pick = min if op is Op.MIN else max
    return _node(op, values, pick(v.low for v in values), pick(v.high for v in values))


def equal(a: Node, b: Node) -> Node:
    return _node(Op.EQUAL, (a, b), 0, 1)


def unequal(a: Node, b: Node) -> Node:
    return _node(Op.UNEQUAL, (a, b), 0, 1)


def at_most(a: Node, b: Node) -> Node:
    return _node(Op.AT_MOST, (a, b), 0, 1)


def less(a: Node, b: Node) -> Node:
    if b.low == -MAX_VALUE:  # b - 1 could pass the limit
        return negation(at_most(b, a))
    return at_most(a, weighted_sum([(1, b)], -1))


def truth(a: Node) -> Node:
    return a if a.is_truth else unequal(a, FALSE)


def negation(a: Node) -> Node:
    return _node(Op.EQUAL, (a, FALSE), int(a.is_always(False)), int(not a.is_always(True)))


def choose(test: Node, then: Node, otherwise: Node) -> Node:
    if test.is_constant:
        return then if test.value else otherwise
    low, high = min(then.low, otherwise.low), max(then.high, otherwise.high)
    return _node(Op.IF, (truth(test), then, otherwise), low, high)


def all_of(tests: Iterable[Node]) -> Node:
    """Like Python, this reads no further than a test that is constantly false."""
    return _short_circuit(Op.ALL, tests, decisive=False)


def any_of(tests: Iterable[Node]) -> Node:
    return _short_circuit(Op.ANY, tests, decisive=True)


def _short_circuit(op: Op, tests: Iterable[Node], decisive: bool) -> Node:
    kept: list[Node] = []
    for test in map(truth, tests):
        if test.is_always(decisive):
            kept.append(test)
            if all(each.total for each in kept):
                return constant(int(decisive))
            return _node(op, kept, int(decisive), int(decisive))
        if not test.is_constant:
            kept.append(test)
    return kept[0] if len(kept) == 1 else _node(op, kept, 0, 1)


def element(index: Node, items: Sequence[Node]) -> Node:
    if not items:
        return UNDEFINED
    in_range = -len(items) <= index.low and index.high < len(items)
    low, high = min(item.low for item in items), max(item.high for item in items)
    return _node(Op.ELEMENT, (index, *items), low, high, safe=in_range)


def distinct(values: Sequence[Node]) -> Node:
    return _node(Op.DISTINCT, values, 0, 1) if len(values) > 1 else after(values, TRUE)


def after(computed: Iterable[Node], result: Node) -> Node:
    """`result`, but undefined if any value that Python computes on the way to it is."""
    risky = [(0, node) for node in computed if not node.total]
    if not risky:
        return result
    zero = weighted_sum(risky)
    return all_of([equal(zero, FALSE), result]) if result.is_truth else add([zero, result])

"""Interval reasoning on a program, by the algorithm HC4 (forward-backward propagation).

1. The caller gives each input an interval.
2. `enclose` goes up the tree, and finds for each node an interval that holds all of its values.
3. `require` narrows the root to the wanted result, and goes down the tree. It narrows each operand
   to the values with which its parent can still be within its own interval.
4. The caller reads the inputs back.

An interval holds a node's values wherever the node is defined. It never leaves the node's own
bounds, so no step can overflow. It is narrowed only if the wanted result needs the node to be
defined and within it.
"""

from cp_queens.engines.native.interpreter import REGISTER, WEIGHT, Program
from cp_queens.engines.native.jit.compiling import Words, inlined
from cp_queens.engines.native.jit.records import Records, records
from cp_queens.expressions.tree import Op

INFINITY = 2**62  # beyond any value


class Interval:
    """The values that one register can have."""

    low: int
    high: int
    is_narrowed: int  # since `enclose`, so its operands need a look too


def new_intervals(program: Program) -> Records[Interval]:
    """Return an interval for each register, with the constants in place."""
    return records(Interval, ((value, value, False) for value in program.registers.tolist()))


@inlined
def enclose(program: Program, expression: int, intervals: Records[Interval]) -> int:
    """Work out the interval of each node of an expression. Return how many operands that read."""
    read = 0
    for s in range(program.starts[expression], program.starts[expression + 1]):
        step = program.steps[s]
        operands = program.operands[step.first : step.end]
        low, high = _enclosure(step.op, step.constant, operands, intervals)
        result = intervals[step.target]
        result.low = min(max(low, step.low), step.high)
        result.high = min(max(high, result.low), step.high)
        result.is_narrowed = 0
        read += len(operands)
    return read


@inlined
def _enclosure(
    op: int, constant: int, operands: Words, intervals: Records[Interval]
) -> tuple[int, int]:
    """Return bounds on the value of one operator. `a` is its first operand, and `b` its last."""
    a, b = intervals[operands[0, REGISTER]], intervals[operands[-1, REGISTER]]
    a_low, a_high = a.low, a.high
    b_low, b_high = b.low, b.high
    if op == Op.SUM:
        return _enclose_sum(constant, operands, intervals)
    if op == Op.AT_MOST:
        return int(a_high <= b_low), int(a_low <= b_high)
    if op == Op.EQUAL or op == Op.UNEQUAL:
        must_be_equal = a_low == a_high == b_low == b_high
        may_be_equal = a_low <= b_high and b_low <= a_high
        if op == Op.EQUAL:
            return int(must_be_equal), int(may_be_equal)
        return int(not may_be_equal), int(not must_be_equal)
    if op == Op.ABS:
        return max(a_low, -a_high, 0), max(-a_low, a_high)
    if op == Op.MULTIPLY:
        w, x = a_low * b_low, a_low * b_high
        y, z = a_high * b_low, a_high * b_high
        return min(w, x, y, z), max(w, x, y, z)
    if op == Op.DIVIDE and (b_low > 0 or b_high < 0):
        w, x = a_low // b_low, a_low // b_high
        y, z = a_high // b_low, a_high // b_high
        return min(w, x, y, z), max(w, x, y, z)
    if op == Op.MODULO and b_low == b_high != 0 and a_low // b_low == a_high // b_low:
        return a_low % b_low, a_high % b_low
    if op == Op.IF or op == Op.ELEMENT:
        low, high = INFINITY, -INFINITY
        for i in range(1, len(operands)):
            if _may_select(op, i, len(operands), a_low, a_high):
                item = intervals[operands[i, REGISTER]]
                low, high = min(low, item.low), max(high, item.high)
        return low, high
    if op == Op.MIN or op == Op.ALL or op == Op.MAX or op == Op.ANY:
        low, high = a_low, a_high
        for i in range(1, len(operands)):
            item = intervals[operands[i, REGISTER]]
            if op == Op.MIN or op == Op.ALL:
                low, high = min(low, item.low), min(high, item.high)
            else:
                low, high = max(low, item.low), max(high, item.high)
        return low, high
    if op == Op.DISTINCT:
        return _enclose_distinct(operands, intervals)
    return -INFINITY, INFINITY


@inlined
def _enclose_sum(constant: int, operands: Words, intervals: Records[Interval]) -> tuple[int, int]:
    low = high = constant
    for i in range(len(operands)):
        term, weight = intervals[operands[i, REGISTER]], operands[i, WEIGHT]
        x, y = weight * term.low, weight * term.high
        low += min(x, y)
        high += max(x, y)
    return low, high


@inlined
def _enclose_distinct(operands: Words, intervals: Records[Interval]) -> tuple[int, int]:
    must_differ = 1
    for i in range(len(operands)):
        a = intervals[operands[i, REGISTER]]
        for j in range(i):
            b = intervals[operands[j, REGISTER]]
            if a.low == a.high == b.low == b.high:
                return 0, 0
            if a.low <= b.high and b.low <= a.high:
                must_differ = 0
    return must_differ, 1


@inlined
def _may_select(op: int, operand: int, operands: int, low: int, high: int) -> bool:
    """Return whether a test, or an index, from `low` to `high` can pick one of so many operands.
    A test picks operand 1 if it is 1, and 2 if it is 0. An index may count from the end."""
    if op == Op.IF:
        return low <= 2 - operand <= high
    return low <= operand - 1 <= high or low <= operand - operands <= high


@inlined
def require(
    program: Program, expression: int, intervals: Records[Interval], low: int, high: int
) -> bool:
    """After `enclose`, narrow the intervals to what a result from `low` to `high` needs of them.
    Return False if there is no such result."""
    if not _narrow(intervals, program.results[expression], low, high):
        return False
    for s in range(program.starts[expression + 1] - 1, program.starts[expression] - 1, -1):
        step = program.steps[s]
        op, result = step.op, intervals[step.target]
        if not result.is_narrowed:
            continue
        low, high = result.low, result.high
        operands = program.operands[step.first : step.end]
        if op == Op.SUM:
            is_possible = _require_sum(step.constant, operands, intervals, low, high)
        elif op == Op.IF or op == Op.ELEMENT:
            is_possible = _require_selection(op, operands, intervals, low, high)
        elif op == Op.MIN or op == Op.ALL or op == Op.MAX or op == Op.ANY:
            is_possible = _require_extreme(op, operands, intervals, low, high)
        else:
            a, b = operands[0, REGISTER], operands[-1, REGISTER]
            is_possible = _require_pair(op, a, b, intervals, low, high)
        if not is_possible:
            return False
    return True


@inlined
def _narrow(intervals: Records[Interval], register: int, low: int, high: int) -> bool:
    """Cut a register's interval down to `low` to `high`. Return False if nothing would be left."""
    interval = intervals[register]
    low, high = max(low, interval.low), min(high, interval.high)
    if low > high:
        return False
    if high - low < interval.high - interval.low:
        interval.low, interval.high = low, high
        interval.is_narrowed = 1
    return True


@inlined
def _require_sum(
    constant: int, operands: Words, intervals: Records[Interval], low: int, high: int
) -> bool:
    """Narrow the terms of a sum.

    None may rise further above its least, or fall further below its most, than the sum does.
    """
    least, most = _enclose_sum(constant, operands, intervals)
    may_rise, may_fall = high - least, most - low
    if may_rise < 0 or may_fall < 0:
        return False
    for i in range(len(operands)):
        register, weight = operands[i, REGISTER], operands[i, WEIGHT]
        if not weight:
            continue
        up, down = (may_rise, may_fall) if weight > 0 else (may_fall, may_rise)
        new_low = intervals[register].high - down // abs(weight)
        new_high = intervals[register].low + up // abs(weight)
        if not _narrow(intervals, register, new_low, new_high):
            return False
    return True


@inlined
def _require_selection(
    op: int, operands: Words, intervals: Records[Interval], low: int, high: int
) -> bool:
    """Narrow a test or an index to the items that can be the result.

    If only one can, narrow that item too.
    """
    selector, items = operands[0, REGISTER], len(operands) - 1
    first, last = INFINITY, -INFINITY  # of the selector's values that pick such an item
    candidate = 0
    for key in range(
        max(intervals[selector].low, -items), min(intervals[selector].high + 1, items)
    ):
        operand = 2 - key if op == Op.IF else 1 + key % items
        register = operands[operand, REGISTER]
        if intervals[register].low <= high and low <= intervals[register].high:
            first, last = min(first, key), key
            candidate = register
    if not _narrow(intervals, selector, first, last):
        return False
    return first < last or _narrow(intervals, candidate, low, high)


@inlined
def _require_extreme(
    op: int, operands: Words, intervals: Records[Interval], low: int, high: int
) -> bool:
    """Narrow the operands of MIN or MAX. None may lie beyond the result, and one must equal it."""
    floor, ceiling = (low, INFINITY) if op == Op.MIN or op == Op.ALL else (-INFINITY, high)
    # ALL and ANY may stop before they read an operand, unless their result says that they did not.
    reads_all = (op != Op.ALL or low == 1) and (op != Op.ANY or high == 0)
    candidates = candidate = 0
    for i in range(len(operands)):
        register = operands[i, REGISTER]
        if reads_all and not _narrow(intervals, register, floor, ceiling):
            return False
        if intervals[register].low <= high and low <= intervals[register].high:
            candidates += 1
            candidate = register
    if candidates == 1:
        return _narrow(intervals, candidate, low, high)
    return candidates > 1


@inlined
def _require_pair(
    op: int, a: int, b: int, intervals: Records[Interval], low: int, high: int
) -> bool:
    """Narrow the registers `a` and `b` of a comparison, or the operand of `abs`, which is both.
    Products, quotients and remainders narrow nothing."""
    a_low, a_high = intervals[a].low, intervals[a].high
    b_low, b_high = intervals[b].low, intervals[b].high
    is_true = low != 0  # a comparison that was narrowed is known to be true or false
    if op == Op.AT_MOST:
        if is_true:
            a_high, b_low = b_high, a_low
        else:
            a_low, b_high = b_low + 1, a_high - 1
    elif op == Op.EQUAL or op == Op.UNEQUAL:
        if is_true == (op == Op.EQUAL):  # they are equal, so each must be within the other
            a_low, b_low = b_low, a_low
            a_high, b_high = b_high, a_high
        elif b_low == b_high:  # they differ, so a known value comes off the ends of the other
            a_low += a_low == b_low
            a_high -= a_high == b_low
        elif a_low == a_high:
            b_low += b_low == a_low
            b_high -= b_high == a_low
    elif op == Op.ABS:  # it lies from -high to -low, or from low to high
        a_low = low if a_low > -low else -high
        a_high = -low if a_high < low else high
    return _narrow(intervals, a, a_low, a_high) and _narrow(intervals, b, b_low, b_high)

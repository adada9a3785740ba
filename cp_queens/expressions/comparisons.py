"""Comparing numbers and sequences, and what rests on that: `in`, sets and sorting."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from cp_queens.expressions import build
from cp_queens.expressions import sequences as seq
from cp_queens.expressions.build import FALSE, TRUE, ExpressionError
from cp_queens.expressions.sequences import Budget, Items, Member, Value, number
from cp_queens.expressions.tree import Node, Op


def same(a: Value, b: Value, budget: Budget) -> Node:
    """Return `a == b`, for two numbers, two sets or two sequences of one kind."""
    if isinstance(a, Node) or isinstance(b, Node):
        return build.equal(number(a), number(b))
    if a.kind == b.kind == "set":
        result = build.all_of([_is_subset(a, b, budget), _is_subset(b, a, budget)])
    else:
        left, right = _comparable(a, b, budget)
        result = FALSE
        if len(left) == len(right):
            result = build.all_of(same(x, y, budget) for x, y in zip(left, right, strict=True))
    return build.after((*a.computed, *b.computed), result)


def precedes(a: Value, b: Value, budget: Budget, *, or_equal: bool) -> Node:
    """Return `a < b` or `a <= b`. Sequences are in lexicographic order."""
    if isinstance(a, Node) or isinstance(b, Node):
        compare = build.at_most if or_equal else build.less
        return compare(number(a), number(b))
    left, right = _comparable(a, b, budget)
    budget.spend(4 * min(len(left), len(right)))
    wins_a_tie = len(left) <= len(right) if or_equal else len(left) < len(right)
    result = TRUE if wins_a_tie else FALSE
    for x, y in reversed(list(zip(left, right, strict=False))):
        # `x <= y and (x < y or the rest)` leaves the first test alone, where engines prune by it.
        decided = build.any_of([precedes(x, y, budget, or_equal=False), result])
        result = build.all_of([precedes(x, y, budget, or_equal=True), decided])
    return build.after((*a.computed, *b.computed), result)


def _comparable(a: Items, b: Items, budget: Budget) -> tuple[list[Value], list[Value]]:
    """Return the items of two sequences that must both be lists, or both tuples."""
    if a.kind != b.kind or a.kind not in ("list", "tuple"):
        raise ExpressionError(
            f"this compares two lists or two tuples, not a {a.noun} and a {b.noun}"
        )
    return seq.unfiltered(a, "a comparison", budget), seq.unfiltered(b, "a comparison", budget)


def matches(members: Iterable[Member], wanted: Value, budget: Budget) -> Iterator[Node]:
    """Yield, for each member, the test that it is present and equals `wanted`."""
    for present, value in members:
        yield build.all_of([present, same(wanted, value, budget)])


def contains(items: Value, wanted: Value, budget: Budget) -> Node:
    """Return `wanted in items`."""
    if not isinstance(items, Items):
        raise ExpressionError("'in' needs a list or a range on its right, not a number")
    if items.kind == "set":
        _need_hashable(wanted, budget)
    found = build.any_of(matches(items.read(budget), wanted, budget))
    return build.after((*seq.computed_for(wanted), *items.computed), found)


# Sets


def as_set(value: Value, budget: Budget) -> Items:
    """Return `set(value)`. Its repeats stay, since `in` and `==` do not mind them."""
    items = value if isinstance(value, Items) else seq.sequence(value)
    whole = seq.as_list(items, budget)
    for member in whole.members:
        _need_hashable(member.value, budget)
    return replace(whole, kind="set")


def unordered(value: Value, budget: Budget) -> Items:
    """Return a sequence for a use such as `sum`, which takes a set too: each of its items once."""
    if not isinstance(value, Items) or value.kind != "set":
        return seq.sequence(value)
    members = list(seq.as_list(value, budget).members)
    budget.spend(2 * len(members) ** 2)
    firsts = []
    for place, (present, item) in enumerate(members):
        is_repeat = build.any_of(matches(members[:place], item, budget))
        is_first = build.all_of([present, build.negation(is_repeat)])
        if not is_first.is_always(False):
            firsts.append(Member(is_first, item))
    return Items("list", firsts, value.computed)


def _is_subset(a: Items, b: Items, budget: Budget) -> Node:
    return build.all_of(
        build.any_of([build.negation(present), *matches(b.read(budget), value, budget)])
        for present, value in a.read(budget)
    )


def _need_hashable(value: Value, budget: Budget) -> None:
    """Refuse what Python cannot put in a set: anything but numbers and tuples of them."""
    if isinstance(value, Items):
        if value.kind != "tuple":
            raise ExpressionError(f"a set holds numbers and tuples, not a {value.noun}")
        for member in value.read(budget):
            _need_hashable(member.value, budget)


# Sorting


def sorted_list(values: Value, budget: Budget, *, reverse: bool) -> Items:
    """Return `sorted(values)`.

    A sorting network compares the same places whatever the values are, so it can sort variables.
    """
    whole = seq.as_list(unordered(values, budget), budget)
    members = whole.stored("sorted()")
    items: list[Value]
    if seq.is_filtered(members) and all(isinstance(member.value, Node) for member in members):
        # An absent member counts as a value that sorts last.
        numbers = [number(member.value) for member in members]
        last = min(each.low for each in numbers) if reverse else max(each.high for each in numbers)
        filler = build.constant(last)
        items = [build.choose(present, number(value), filler) for present, value in members]
    else:
        items = seq.unfiltered(whole, "sorting lists or tuples", budget)
    for i, j in sorting_network(len(items)):
        small, large = (j, i) if reverse else (i, j)
        items[small], items[large] = _in_order(items[i], items[j], budget)
    length = build.add(member.present for member in members)
    in_order = [Member(seq.is_within(place, length), item) for place, item in enumerate(items)]
    return Items("list", in_order, whole.computed)


def sorting_network(size: int) -> Iterator[tuple[int, int]]:
    """Yield the pairs of places that Batcher's odd-even merge sort compares, in order.

    Each round merges sorted runs two by two, comparing places at a gap that halves each time.
    """
    run = 1
    while run < size:
        yield from _merging_round(size, run)
        run *= 2


def _merging_round(size: int, run: int) -> Iterator[tuple[int, int]]:
    """Yield the pairs of places that merge the sorted runs of this length, two by two."""
    gap = run
    while gap:
        for start in range(gap % run, size - gap, 2 * gap):
            for i in range(start, min(start + gap, size - gap)):
                if i // (2 * run) == (i + gap) // (2 * run):
                    yield i, i + gap
        gap //= 2


def _in_order(a: Value, b: Value, budget: Budget) -> tuple[Value, Value]:
    """Return the smaller of two values, and then the larger."""
    budget.spend(4)
    if isinstance(a, Node) and isinstance(b, Node):
        return build.extreme(Op.MIN, [a, b]), build.extreme(Op.MAX, [a, b])
    swaps = precedes(b, a, budget, or_equal=False)
    if swaps.is_constant:
        return (b, a) if swaps.value else (a, b)
    return seq.select(swaps, [a, b], budget), seq.select(swaps, [b, a], budget)

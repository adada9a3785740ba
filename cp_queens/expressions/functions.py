"""Python's own functions on numbers and sequences, such as `sum`, and `all_different`.

Each returns the value that its call expands to. That is undefined wherever Python would raise.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import combinations, permutations, product

from cp_queens.expressions import build, comparisons
from cp_queens.expressions import sequences as seq
from cp_queens.expressions.build import FALSE, TRUE, UNDEFINED, ExpressionError
from cp_queens.expressions.context import Context, Function
from cp_queens.expressions.sequences import Items, LazyMembers, Member, Value, number
from cp_queens.expressions.tree import Node, Op

# From sequences to numbers


def _numbers(context: Context, values: Value) -> tuple[list[tuple[Node, Node]], tuple[Node, ...]]:
    """Return the members of a sequence of numbers, and what was computed to get them."""
    items = comparisons.unordered(values, context.budget)
    whole = seq.collect("list", items.read(context.budget), items.computed)
    return [(present, number(item)) for present, item in whole.members], whole.computed


def _abs(context: Context, value: Value) -> Node:
    return build.absolute(number(value))


def _sum(context: Context, values: Value, start: Value = FALSE) -> Node:
    members, computed = _numbers(context, values)
    terms = [build.choose(present, value, FALSE) for present, value in members]
    return build.after(computed, build.add([number(start), *terms]))


def _extreme(
    op: Op, context: Context, first: Value, *rest: Value, default: Value | None = None
) -> Node:
    """Return `min(...)` or `max(...)`, of one sequence or of several values."""
    if rest and default is not None:
        raise ExpressionError("default= goes with one list, not with several values")
    values = seq.literal("tuple", (first, *rest)) if rest else first
    members, computed = _numbers(context, values)
    if_empty = UNDEFINED
    if default is not None:
        if_empty = number(default)
        computed = (*computed, if_empty)
    if not members:
        return build.after(computed, if_empty)

    # An absent member counts as a value that cannot win.
    if op is Op.MIN:
        loser = max(value.high for _, value in members)
    else:
        loser = min(value.low for _, value in members)
    candidates = [build.choose(present, value, build.constant(loser)) for present, value in members]
    has_members = build.any_of(present for present, _ in members)
    return build.after(computed, build.choose(has_members, build.extreme(op, candidates), if_empty))


def _len(context: Context, values: Value) -> Node:
    items = comparisons.unordered(values, context.budget)
    members = items.stored("len()")
    if items.kind == "iterator":
        raise ExpressionError("an iterator such as zip(...) has no len(); put it in list(...)")
    if seq.is_filtered(members):
        length = build.add(member.present for member in items.read(context.budget))
    else:
        length = build.constant(len(members))
    length = build.after(items.computed, length)
    if isinstance(values, Items) and values.kind == "set":
        context.sets[length] = values
    return length


def _all(context: Context, tests: Value) -> Node:
    items = seq.sequence(tests)
    absent_or_true = (
        build.any_of([build.negation(present), number(test)])
        for present, test in items.read(context.budget)
    )
    return build.after(items.computed, build.all_of(absent_or_true))


def _any(context: Context, tests: Value) -> Node:
    items = seq.sequence(tests)
    present_and_true = (
        build.all_of([present, number(test)]) for present, test in items.read(context.budget)
    )
    return build.after(items.computed, build.any_of(present_and_true))


def _all_different(context: Context, values: Value) -> Node:
    members, computed = _numbers(context, values)
    if all(present.is_constant for present, _ in members):
        return build.after(computed, build.distinct([value for _, value in members]))
    context.budget.spend(2 * len(members) ** 2)
    pairs = (
        build.any_of([build.negation(has_a), build.negation(has_b), build.unequal(a, b)])
        for (has_a, a), (has_b, b) in combinations(members, 2)
    )
    return build.after(computed, build.all_of(pairs))


def as_all_different(context: Context, left: Node, right: Node) -> Node | None:
    """Return `left == right` as DISTINCT if it is `len(set(values)) == len(values)`, else None.

    That is how Python says "all different", and engines prune far better with the real thing.
    """
    items = context.sets.get(left)
    if items is None or not right.is_constant:
        return None
    members = list(items.read(context.budget))
    numbers = [value for _, value in members if isinstance(value, Node)]
    if seq.is_filtered(members) or not len(numbers) == len(members) == right.value:
        return None
    return build.after(items.computed, build.distinct(numbers))


# Making sequences


def _range(
    context: Context, first: Value, second: Value | None = None, step: Value = TRUE
) -> Items:
    given = (FALSE, first, step) if second is None else (first, second, step)
    start, stop, stride = (seq.fixed_number(each, "an argument of range()") for each in given)
    if stride == 0:
        raise ExpressionError("the step of a range cannot be 0")
    numbers = range(start, stop, stride)
    context.budget.expect(len(numbers))
    return Items("range", LazyMembers(numbers))


def _zip(context: Context, *values: Value) -> Items:
    lists = [seq.sequence(value) for value in values]
    columns = [seq.unfiltered(items, "zip() or enumerate()", context.budget) for items in lists]
    members = [Member(TRUE, seq.literal("tuple", row)) for row in zip(*columns, strict=False)]
    return _iterator(members, lists)


def _enumerate(context: Context, values: Value, start: Value = FALSE) -> Items:
    first = seq.fixed_number(start, "the start of enumerate()")
    length = len(seq.sequence(values).stored("enumerate()"))
    places = Items("range", LazyMembers(range(first, first + length)))
    return _zip(context, places, values)


def _iterator(members: list[Member], sources: list[Items]) -> Items:
    """Return an iterator that fails wherever one of the sequences that it reads does."""
    # Each node is kept once, since repeats would double in number with each zip(a, a).
    computed = dict.fromkeys(node for source in sources for node in source.computed)
    return Items("iterator", members, tuple(computed))


def _list(context: Context, values: Value) -> Items:
    return seq.as_list(seq.sequence(values), context.budget)


def _tuple(context: Context, values: Value) -> Items:
    return replace(_list(context, values), kind="tuple")


def _set(context: Context, values: Value) -> Items:
    return comparisons.as_set(values, context.budget)


def _sorted(context: Context, values: Value, *, reverse: Value = FALSE) -> Items:
    descends = bool(seq.fixed_number(reverse, "reverse="))
    return comparisons.sorted_list(values, context.budget, reverse=descends)


# The methods of a list


def _search(context: Context, values: Value, wanted: Value) -> tuple[Items, list[Node]]:
    """Return the list that a method searches, and for each member whether it is the one wanted."""
    if not isinstance(values, Items) or values.kind not in ("list", "tuple", "range"):
        raise ExpressionError("only a list, a tuple or a range has .index() and .count()")
    whole = seq.as_list(values, context.budget)
    hits = list(comparisons.matches(whole.members, wanted, context.budget))
    context.budget.spend(2 * len(hits))
    return replace(whole, computed=(*whole.computed, *seq.computed_for(wanted))), hits


def _count(context: Context, values: Value, wanted: Value) -> Node:
    items, hits = _search(context, values, wanted)
    return build.after(items.computed, build.add(hits))


def _index(context: Context, values: Value, wanted: Value) -> Node:
    """Return the least place of a hit. A member that is no hit counts as the last place."""
    items, hits = _search(context, values, wanted)
    if not hits:
        return UNDEFINED
    last = build.constant(len(hits) - 1)
    place = FALSE
    places = []
    for member, hit in zip(items.members, hits, strict=True):
        places.append(build.choose(hit, place, last))
        place = build.add([place, member.present])
    first = build.choose(build.any_of(hits), build.extreme(Op.MIN, places), UNDEFINED)
    return build.after(items.computed, first)


# itertools


def _combinations(context: Context, values: Value, r: Value) -> Items:
    pool = _list(context, values)
    return _tuples(context, combinations(pool.members, _how_many(context, r, "r")), [pool])


def _permutations(context: Context, values: Value, r: Value | None = None) -> Items:
    pool = _list(context, values)
    if r is None:
        r = build.constant(len(seq.unfiltered(pool, "permutations() without r", context.budget)))
    return _tuples(context, permutations(pool.members, _how_many(context, r, "r")), [pool])


def _product(context: Context, *values: Value, repeat: Value = TRUE) -> Items:
    times = _how_many(context, repeat, "repeat=")
    context.budget.spend(times * len(values))
    # With repeat=0, Python does not run a generator that it is given.
    pools = [_list(context, value) if times else seq.sequence(value) for value in values]
    return _tuples(context, product(*(pool.members for pool in pools), repeat=times), pools)


def _how_many(context: Context, value: Value, name: str) -> int:
    """Return an argument that must be a constant, 0 or more."""
    count = seq.fixed_number(value, name)
    if count < 0:
        raise ExpressionError(f"{name} cannot be negative")
    context.budget.spend(count)
    return count


def _tuples(context: Context, choices: Iterable[tuple[Member, ...]], pools: list[Items]) -> Items:
    """Return a tuple for each choice of members, which is present where all of those are."""
    paid_for = []
    for choice in choices:  # all are counted before any is built, so that a refusal is quick
        context.budget.spend(1 + len(choice))
        paid_for.append(choice)
    members = []
    for choice in paid_for:
        present = build.all_of(member.present for member in choice)
        members.append(Member(present, seq.literal("tuple", (member.value for member in choice))))
    return _iterator(members, pools)


ITERTOOLS: Mapping[str, Function] = {
    "combinations": Function(_combinations, "combinations(values, r)"),
    "permutations": Function(_permutations, "permutations(values) or permutations(values, r)"),
    "product": Function(_product, "product(values, values, ...) or product(values, repeat=2)"),
}
METHODS: Mapping[str, Function] = {  # each takes its list as the first argument
    "index": Function(_index, "values.index(item)"),
    "count": Function(_count, "values.count(item)"),
}
STANDARD: Mapping[str, Function] = {
    "abs": Function(_abs, "abs(number)"),
    "min": Function(partial(_extreme, Op.MIN), "min(values) or min(a, b, ...)"),
    "max": Function(partial(_extreme, Op.MAX), "max(values) or max(a, b, ...)"),
    "sum": Function(_sum, "sum(values)"),
    "len": Function(_len, "len(values)"),
    "all": Function(_all, "all(tests), such as all(q[r] != r for r in range(n))"),
    "any": Function(_any, "any(tests), such as any(q[r] == r for r in range(n))"),
    "range": Function(_range, "range(stop) or range(start, stop, step)"),
    "enumerate": Function(_enumerate, "enumerate(values)"),
    "zip": Function(_zip, "zip(values, values, ...)"),
    "list": Function(_list, "list(values)"),
    "tuple": Function(_tuple, "tuple(values)"),
    "set": Function(_set, "set(values)"),
    "sorted": Function(_sorted, "sorted(values) or sorted(values, reverse=True)"),
    **ITERTOOLS,
    "all_different": Function(_all_different, "all_different(values), with one list of values"),
}

"""The functions of the language that work on numbers and sequences."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations, permutations, product
from typing import NamedTuple

from cp_queens.expressions import build
from cp_queens.expressions import sequences as seq
from cp_queens.expressions.build import FALSE, TRUE, UNDEFINED, ExpressionError
from cp_queens.expressions.sequences import Budget, Items, Lazy, Member, Value, Variables, number
from cp_queens.expressions.tree import Node, Op


@dataclass(frozen=True)
class Context:
    """What a function may use besides its arguments."""

    queens: Variables
    budget: Budget
    sets: dict[Node, Items] = field(default_factory=dict)  # by the node that is their len()

    @property
    def q(self) -> Items:
        return Items("list", Lazy(range(self.queens.n), self.queens))


class Function(NamedTuple):
    expand: Callable[..., Value]  # takes a Context, then the arguments
    usage: str
    selects: bool = False  # quoted text may come last, and is passed by keyword as `selector`


def _numbers(context: Context, value: Value) -> tuple[list[tuple[Node, Node]], tuple[Node, ...]]:
    """All entries of a sequence as (present, number), and what was computed to get them."""
    items = seq.unordered(value, context.budget)
    whole = seq.collect("list", items.read(context.budget), items.computed)
    return [(present, number(item)) for present, item in whole.entries], whole.computed


def _sum(context: Context, values: Value, start: Value = FALSE) -> Node:
    entries, computed = _numbers(context, values)
    terms = [build.choose(present, value, FALSE) for present, value in entries]
    return build.after(computed, build.add([number(start), *terms]))


def _extreme(
    op: Op, context: Context, first: Value, *rest: Value, default: Value | None = None
) -> Node:
    if rest and default is not None:
        raise ExpressionError("default= goes with one list, not with several values")
    entries, computed = _numbers(context, seq.literal("tuple", (first, *rest)) if rest else first)
    result = UNDEFINED if default is None else number(default)
    if default is not None:
        computed = (*computed, result)
    if entries:
        # A dropped entry counts as a value that cannot win.
        loser = max(v.high for _, v in entries) if op is Op.MIN else min(v.low for _, v in entries)
        values = [build.choose(present, value, build.constant(loser)) for present, value in entries]
        some = build.any_of(present for present, _ in entries)
        result = build.choose(some, build.extreme(op, values), result)
    return build.after(computed, result)


def _len(context: Context, values: Value) -> Node:
    items = seq.unordered(values, context.budget)
    entries = items.fixed("len()")
    if items.kind == "iterator":
        raise ExpressionError("an iterator such as zip(...) has no len(); put it in list(...)")
    if seq.is_filtered(entries):
        length = build.add(entry.present for entry in items.read(context.budget))
    else:
        length = build.constant(len(entries))
    length = build.after(items.computed, length)
    if isinstance(values, Items) and values.kind == "set":
        context.sets[length] = values
    return length


def as_all_different(context: Context, length: Node, size: Node) -> Node | None:
    """`len(set(values)) == len(values)` in the form that engines prune best with."""
    if (items := context.sets.get(length)) is None or not size.is_constant:
        return None
    entries = list(items.read(context.budget))
    numbers = [v for present, v in entries if present.is_constant and isinstance(v, Node)]
    if not len(numbers) == len(entries) == size.value:
        return None
    return build.after(items.computed, build.distinct(numbers))


def _all(context: Context, tests: Value) -> Node:
    items = seq.sequence(tests)
    each = (
        build.any_of([build.negation(present), number(test)])
        for present, test in items.read(context.budget)
    )
    return build.after(items.computed, build.all_of(each))


def _any(context: Context, tests: Value) -> Node:
    items = seq.sequence(tests)
    each = (build.all_of([present, number(test)]) for present, test in items.read(context.budget))
    return build.after(items.computed, build.any_of(each))


def _all_different(context: Context, values: Value) -> Node:
    entries, computed = _numbers(context, values)
    if all(present.is_constant for present, _ in entries):
        return build.after(computed, build.distinct([value for _, value in entries]))
    context.budget.spend(2 * len(entries) ** 2)
    pairs = (
        build.any_of([build.negation(has_a), build.negation(has_b), build.unequal(a, b)])
        for (has_a, a), (has_b, b) in combinations(entries, 2)
    )
    return build.after(computed, build.all_of(pairs))


def _range(
    context: Context, first: Value, second: Value | None = None, step: Value = TRUE
) -> Items:
    given = (FALSE, first, step) if second is None else (first, second, step)
    start, stop, stride = (seq.fixed_number(bound, "an argument of range()") for bound in given)
    if stride == 0:
        raise ExpressionError("the step of a range cannot be 0")
    numbers = range(start, stop, stride)
    context.budget.expect(len(numbers))
    return Items("range", Lazy(numbers))


def _zip(context: Context, *values: Value) -> Items:
    lists = [seq.sequence(value) for value in values]
    columns = [seq.unfiltered(items, "zip() or enumerate()", context.budget) for items in lists]
    entries = [Member(TRUE, seq.literal("tuple", row)) for row in zip(*columns, strict=False)]
    return _iterator(entries, lists)


def _iterator(entries: list[Member], sources: list[Items]) -> Items:
    computed = dict.fromkeys(node for source in sources for node in source.computed)
    return Items("iterator", entries, tuple(computed))  # repeats would double in each zip(a, a)


def _enumerate(context: Context, values: Value, start: Value = FALSE) -> Items:
    first = seq.fixed_number(start, "the start of enumerate()")
    length = len(seq.sequence(values).fixed("enumerate()"))
    return _zip(context, Items("range", Lazy(range(first, first + length))), values)


def _list(context: Context, values: Value) -> Items:
    return seq.as_list(seq.sequence(values), context.budget)


def _tuple(context: Context, values: Value) -> Items:
    return replace(_list(context, values), kind="tuple")


def _sorted(context: Context, values: Value, *, reverse: Value = FALSE) -> Items:
    descends = seq.fixed_number(reverse, "reverse=")
    whole = seq.as_list(seq.unordered(values, context.budget), context.budget)
    entries = whole.fixed("sorted()")
    items: list[Value]
    if seq.is_filtered(entries) and all(isinstance(value, Node) for _, value in entries):
        # A dropped entry counts as a value that sorts last.
        ends = [end for _, value in entries for end in (number(value).low, number(value).high)]
        last = build.constant(min(ends) if descends else max(ends))
        items = [build.choose(present, number(value), last) for present, value in entries]
    else:
        items = seq.unfiltered(whole, "sorting lists or tuples", context.budget)
    for i, j in _sorting_network(len(items)):
        small, large = (j, i) if descends else (i, j)
        items[small], items[large] = seq.in_order(items[i], items[j], context.budget)
    length = build.add(entry.present for entry in entries)
    members = (
        Member(TRUE if place < length.low else build.less(build.constant(place), length), item)
        for place, item in enumerate(items)
    )
    return Items("list", list(members), whole.computed)


def _sorting_network(size: int) -> Iterator[tuple[int, int]]:
    """The pairs of places that Batcher's odd-even merge sort compares, in order."""
    run = 1
    while run < size:
        gap = run
        while gap:
            for start in range(gap % run, size - gap, 2 * gap):
                for i in range(start, min(start + gap, size - gap)):
                    if i // (2 * run) == (i + gap) // (2 * run):
                        yield i, i + gap
            gap //= 2
        run *= 2


def _search(context: Context, values: Value, wanted: Value) -> tuple[Items, list[Node]]:
    """What a method searches, and for each entry whether it is the one wanted."""
    if not isinstance(values, Items) or values.kind not in ("list", "tuple", "range"):
        raise ExpressionError("only a list, a tuple or a range has .index() and .count()")
    whole = seq.as_list(values, context.budget)
    hits = list(seq.matches(whole.entries, wanted, context.budget))
    context.budget.spend(2 * len(hits))
    return replace(whole, computed=(*whole.computed, *seq.computed_for(wanted))), hits


def _count(context: Context, values: Value, wanted: Value) -> Node:
    items, hits = _search(context, values, wanted)
    return build.after(items.computed, build.add(hits))


def _index(context: Context, values: Value, wanted: Value) -> Node:
    items, hits = _search(context, values, wanted)
    if not hits:
        return UNDEFINED
    places, place, last = [], FALSE, build.constant(len(hits) - 1)
    for (present, _), hit in zip(items.entries, hits, strict=True):
        places.append(build.choose(hit, place, last))
        place = build.add([place, present])
    first = build.choose(build.any_of(hits), build.extreme(Op.MIN, places), UNDEFINED)
    return build.after(items.computed, first)


def _combinations(context: Context, values: Value, r: Value) -> Items:
    pool = _list(context, values)
    return _tuples(context, combinations(pool.entries, _how_many(context, r, "r")), [pool])


def _permutations(context: Context, values: Value, r: Value | None = None) -> Items:
    pool = _list(context, values)
    if r is None:
        r = build.constant(len(seq.unfiltered(pool, "permutations() without r", context.budget)))
    return _tuples(context, permutations(pool.entries, _how_many(context, r, "r")), [pool])


def _product(context: Context, *values: Value, repeat: Value = TRUE) -> Items:
    times = _how_many(context, repeat, "repeat=")
    context.budget.spend(times * len(values))
    # With repeat=0, Python does not run a generator that it is given.
    pools = [_list(context, value) if times else seq.sequence(value) for value in values]
    return _tuples(context, product(*(pool.entries for pool in pools), repeat=times), pools)


def _how_many(context: Context, value: Value, name: str) -> int:
    count = seq.fixed_number(value, name)
    if count < 0:
        raise ExpressionError(f"{name} cannot be negative")
    context.budget.spend(count)
    return count


def _tuples(context: Context, choices: Iterable[tuple[Member, ...]], pools: list[Items]) -> Items:
    """A tuple is there on the boards where all its items are."""
    chosen = []
    for choice in choices:  # counted before any is built, so that a refusal is quick
        context.budget.spend(1 + len(choice))
        chosen.append(choice)
    entries = [
        Member(build.all_of(m.present for m in row), seq.literal("tuple", (m.value for m in row)))
        for row in chosen
    ]
    return _iterator(entries, pools)


def _at(context: Context, row: Value, column: Value) -> Node:
    """Return `q[row] == column`, which is false if the row is off the board."""
    row, column = number(row), number(column)
    last = build.constant(context.queens.n - 1)
    if row.high < 0 or row.low > last.value:
        return build.after([row, column], FALSE)
    nearest = row
    if row.low < 0:
        nearest = build.extreme(Op.MAX, [nearest, FALSE])
    if row.high > last.value:
        nearest = build.extreme(Op.MIN, [nearest, last])
    has_queen = build.equal(number(seq.subscript(context.q, nearest, context.budget)), column)
    if nearest is row:
        return has_queen
    return build.all_of([has_queen, build.equal(row, nearest)])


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
    "abs": Function(lambda _, value: build.absolute(number(value)), "abs(number)"),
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
    "set": Function(lambda context, values: seq.as_set(values, context.budget), "set(values)"),
    "sorted": Function(_sorted, "sorted(values) or sorted(values, reverse=True)"),
    **ITERTOOLS,
    "at": Function(_at, "at(row, column)"),
    "all_different": Function(_all_different, "all_different(values), with one list of values"),
}

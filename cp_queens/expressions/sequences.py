"""Lists, tuples, sets and generators while an expression is expanded. None reaches the tree.

Two things make them more than Python's lists of nodes. A filter can depend on the board, as in
`[x for x in q if x > 3]`, so each member carries the test of whether it is *present*. And Python
computes every item of a list, and may fail at one that is never used, so a sequence remembers the
nodes that were *computed* to make it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias, overload

from cp_queens.expressions import build
from cp_queens.expressions.build import FALSE, TRUE, UNDEFINED, ExpressionError
from cp_queens.expressions.tree import Node

MAX_TERMS = 1_000_000

SequenceKind: TypeAlias = Literal["list", "tuple", "set", "range", "iterator", "generator"]


class Budget:
    """Counts terms, so that a short text cannot ask for endless work."""

    def __init__(self) -> None:
        self._left = MAX_TERMS

    def expect(self, terms: int) -> None:
        """Refuse the expression now if it has no room for so many more terms."""
        if terms > self._left:
            raise ExpressionError(f"this expands to more than the limit of {MAX_TERMS:,} terms")

    def spend(self, terms: int) -> None:
        self.expect(terms)
        self._left -= terms


class Member(NamedTuple):
    """One item of a sequence."""

    present: Node  # false on the boards where an `if` filter drops it
    value: "Value"


@dataclass(frozen=True)
class Items:
    """A sequence. A generator's members are made as they are read, and are read once.

    A set's members may repeat, since only the board decides which are equal.
    """

    kind: SequenceKind
    members: Iterable[Member]
    computed: tuple[Node, ...] = ()  # what Python computes, and may fail at, to make it

    @property
    def noun(self) -> str:
        """What a message calls this kind of sequence."""
        return "generator" if self.kind == "iterator" else self.kind

    def read(self, budget: Budget) -> Iterator[Member]:
        """Return the members one at a time. A generator charges the budget as it makes each."""
        if isinstance(self.members, Sequence):
            budget.spend(len(self.members))
        return iter(self.members)

    def stored(self, use: str) -> Sequence[Member]:
        """Return the members for a use that needs their places, and so cannot take a generator."""
        if not isinstance(self.members, Sequence):
            raise ExpressionError(f"{use} needs a list, not a generator; put it in [ ]")
        return self.members


Value: TypeAlias = Node | Items
"""What a part of an expression comes to: a number or a sequence."""


class Variables(dict[int, Node]):
    """The node of each variable, made when it is first used. Each runs from 0 to `n - 1`."""

    def __init__(self, n: int) -> None:
        self.n = n

    def __missing__(self, number: int) -> Node:
        self[number] = build.queen(number, self.n)
        return self[number]


class LazyMembers(Sequence[Member]):
    """The numbers of a range, or the variables that have those numbers, each made when asked."""

    def __init__(self, numbers: range, variables: Variables | None = None) -> None:
        self._numbers = numbers
        self._variables = variables

    def __len__(self) -> int:
        return len(self._numbers)

    @overload
    def __getitem__(self, index: int) -> Member: ...
    @overload
    def __getitem__(self, index: slice) -> "LazyMembers": ...
    def __getitem__(self, index: int | slice) -> "Member | LazyMembers":
        if isinstance(index, slice):
            return LazyMembers(self._numbers[index], self._variables)
        if self._variables is None:
            return Member(TRUE, build.constant(self._numbers[index]))
        return Member(TRUE, self._variables[self._numbers[index]])


# Insisting on a kind of value


def number(value: Value) -> Node:
    """Return a value that must be a number or a test."""
    if isinstance(value, Items):
        raise ExpressionError(
            f"a number or a test is needed here, not a {value.noun}; "
            "index it, or use all(...), any(...) or sum(...)"
        )
    return value


def fixed_number(value: Value, what: str) -> int:
    """Return a value that must be a constant. `what` names it in the message."""
    node = number(value)
    if not node.is_constant:
        raise ExpressionError(f"{what} must be a constant, which cannot depend on q")
    return node.value


def sequence(value: Value) -> Items:
    """Return a value that must be a sequence with an order."""
    if not isinstance(value, Items):
        raise ExpressionError("a list, a range or a generator is needed here, not a number")
    if value.kind == "set":
        raise ExpressionError("a set has no order; write a list with [ ], or use sorted(...)")
    return value


def unfiltered(items: Items, use: str, budget: Budget) -> list[Value]:
    """Return the items of a list that must have all of them on every board."""
    if is_filtered(items.stored(use)):
        raise ExpressionError(f"{use} needs a list whose length does not depend on q")
    return [member.value for member in items.read(budget)]


def is_filtered(members: Sequence[Member]) -> bool:
    """Return whether the board decides which of the members are present."""
    if isinstance(members, LazyMembers):
        return False
    return any(not member.present.is_constant for member in members)


def is_read_once(value: Value) -> bool:
    return isinstance(value, Items) and value.kind in ("generator", "iterator")


# Making sequences


def collect(kind: SequenceKind, members: Iterable[Member], computed: Iterable[Node] = ()) -> Items:
    """Make every member now, as Python does for a list: it fails wherever one of them does."""
    kept = []
    risks = list(computed)
    for present, value in members:
        if is_read_once(value):
            raise ExpressionError(
                "a generator or an iterator such as zip cannot be an item of a list"
            )
        own_risks = computed_for(value)
        if own_risks or not present.total:
            risks.append(build.choose(present, build.after(own_risks, TRUE), TRUE))
        if isinstance(value, Items) and own_risks:
            value = replace(value, computed=())  # the outer list answers for them now
        kept.append(Member(present, value))
    return Items(kind, kept, tuple(risks))


def literal(kind: SequenceKind, values: Iterable[Value]) -> Items:
    """Return a sequence in which all these values are present, such as `[a, b]`."""
    return collect(kind, (Member(TRUE, value) for value in values))


def as_list(items: Items, budget: Budget) -> Items:
    """Return `list(items)`, without the members that are present on no board."""
    whole = collect("list", items.read(budget), items.computed)
    possible = [member for member in whole.members if not member.present.is_always(False)]
    return replace(whole, members=possible)


def computed_for(value: Value) -> tuple[Node, ...]:
    """Return the nodes at which Python may fail on its way to a value."""
    if isinstance(value, Items):
        return value.computed
    return () if value.total else (value,)


def after(computed: Iterable[Node], value: Value) -> Value:
    """Return a value that is undefined wherever one of the `computed` nodes is."""
    if isinstance(value, Items):
        return replace(value, computed=(*computed, *value.computed))
    return build.after(computed, value)


def is_within(place: int, length: Node) -> Node:
    """Return the test that a list of this length reaches a place."""
    if place < length.low:
        return TRUE
    return build.less(build.constant(place), length)


# Indexing


def subscript(items: Items, index: Node, budget: Budget) -> Value:
    """Return `items[index]`. A constant index out of range is refused as a mistake."""
    if items.kind == "iterator":
        raise ExpressionError("an iterator such as zip(...) cannot be indexed; put it in list(...)")
    members = items.stored("indexing")
    item: Value
    if is_filtered(members):
        item = _nth_present(list(items.read(budget)), index)
    elif not index.is_constant:
        item = select(index, unfiltered(items, "indexing", budget), budget)
    elif -len(members) <= index.value < len(members):
        item = members[index.value].value
    else:
        valid = f"indexes run from 0 to {len(members) - 1}" if members else "the list is empty"
        raise ExpressionError(f"index {index.value} is out of range: {valid}")
    return after(items.computed, item)


def select(index: Node, options: list[Value], budget: Budget) -> Value:
    """Return `options[index]` for a computed index. Among lists, this selects place by place."""
    rows = [option for option in options if isinstance(option, Items)]
    if not rows:
        return build.element(index, [number(option) for option in options])
    if len(rows) < len(options) or len({row.kind for row in rows}) > 1:
        raise ExpressionError("a computed index needs items that are all of one kind")
    table = [unfiltered(row, "a computed index", budget) for row in rows]
    length = build.element(index, [build.constant(len(row)) for row in table])
    members = []
    for place in range(length.high):
        budget.spend(len(table))
        # Where a row is too short the member is absent, so any item can fill the gap.
        filler = next(row[place] for row in table if place < len(row))
        column = [row[place] if place < len(row) else filler for row in table]
        members.append(Member(is_within(place, length), select(index, column, budget)))
    return Items(rows[0].kind, members, computed_for(length))


def _nth_present(members: list[Member], index: Node) -> Node:
    """Return an item of a filtered list: the member that has `index` present members before it."""
    length = build.add(member.present for member in members)
    wanted = build.choose(build.less(index, FALSE), build.add([index, length]), index)
    result = UNDEFINED
    present_before = length
    for present, value in reversed(members):
        present_before = build.weighted_sum([(1, present_before), (-1, present)])
        is_wanted = build.all_of([present, build.equal(present_before, wanted)])
        result = build.choose(is_wanted, number(value), result)
    return result


def sliced(items: Items, bounds: slice, budget: Budget) -> Items:
    """Return `items[start:stop:step]`."""
    members = items.stored("a slice")
    if items.kind == "iterator" or is_filtered(members):
        raise ExpressionError("a slice needs a list whose length does not depend on q")
    if bounds.step == 0:
        raise ExpressionError("the step of a slice cannot be 0")
    if not isinstance(members, LazyMembers):
        budget.spend(len(members))
    return replace(items, members=members[bounds])

"""The types of constraint in a model.

A *literal* is a number that says "a piece of this group stands on this square". Most constraints
count the true literals of some set. Anything else is an expression tree. Each has the `name` of the
user's rule that it comes from, for messages; those that state the board itself have none.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import ClassVar, TypeAlias

from cp_queens.expressions.tree import Node

Literals: TypeAlias = tuple[int, ...]


@dataclass(frozen=True, slots=True)
class AtMostOne:
    """At most one of the literals is true. They form a *clique*, like the squares of a diagonal."""

    literals: Literals
    name: str = field(default="", compare=False)
    low: ClassVar[int] = 0
    high: ClassVar[int] = 1


@dataclass(frozen=True, slots=True)
class AtLeastOne:
    """At least one of the literals is true. They form a *cover*, like the attackers of a square
    that must be dominated."""

    literals: Literals
    name: str = field(default="", compare=False)
    low: ClassVar[int] = 1

    @property
    def high(self) -> int:
        return len(self.literals)


@dataclass(frozen=True, slots=True)
class ExactlyOne:
    """Exactly one of the literals is true, as in a region of a puzzle."""

    literals: Literals
    name: str = field(default="", compare=False)
    low: ClassVar[int] = 1
    high: ClassVar[int] = 1


@dataclass(frozen=True, slots=True)
class Between:
    """From `low` to `high` of the literals are true."""

    literals: Literals
    low: int
    high: int
    name: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class WeightedSum:
    """The weights of the true literals add up to a number from `low` to `high`."""

    literals: Literals
    weights: tuple[int, ...]
    low: int
    high: int
    name: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class AtMostOneSide:
    """At most one of the sides has a true literal, as when a line may serve only one army."""

    sides: tuple[Literals, ...]
    name: str = field(default="", compare=False)

    def pairs(self) -> Iterator[tuple[int, int]]:
        """Yield each two literals that cannot both be true, the smaller first."""
        for side, other_side in combinations(self.sides, 2):
            for a, b in product(side, other_side):
                yield (a, b) if a < b else (b, a)


@dataclass(frozen=True, slots=True)
class Holds:
    """An expression tree is defined, and its value is not 0."""

    tree: Node
    name: str = field(default="", compare=False)


Cardinality: TypeAlias = AtMostOne | AtLeastOne | ExactlyOne | Between
"""A *count*: a constraint that has `literals`, of which from `low` to `high` are true."""

AnyConstraint: TypeAlias = Cardinality | WeightedSum | AtMostOneSide | Holds

CARDINALITIES = frozenset([AtMostOne, AtLeastOne, ExactlyOne, Between])


def exactly(number: int, literals: Iterable[int], name: str = "") -> ExactlyOne | Between:
    """Return the constraint that just so many of the literals are true."""
    if number == 1:
        return ExactlyOne(tuple(literals), name)
    return Between(tuple(literals), number, number, name)


def equally_many(some: Literals, others: Literals) -> WeightedSum:
    """Return the constraint that two sets with no literal in common have as many true ones."""
    return WeightedSum(some + others, (1,) * len(some) + (-1,) * len(others), 0, 0)


def sum_at_most(weights: Mapping[int, int], high: int) -> WeightedSum:
    """Return the constraint that the weights of the true literals add up to `high` at most."""
    least = sum(weight for weight in weights.values() if weight < 0)
    return WeightedSum(tuple(weights), tuple(weights.values()), least, high)

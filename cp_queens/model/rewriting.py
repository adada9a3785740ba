"""Rewrites the constraints that an engine does not take, so that it misses none.

An engine declares the types that it has code for. Every engine that takes constraints at all takes
expression trees, and any constraint can be written as one.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from cp_queens.expressions import build
from cp_queens.expressions.tree import Node
from cp_queens.model.constraints import (
    AnyConstraint,
    AtLeastOne,
    AtMostOne,
    AtMostOneSide,
    Cardinality,
    Holds,
    WeightedSum,
)
from cp_queens.model.model import Model
from cp_queens.problems.layout import Layout, RowLayout


def restricted(model: Model, types: Collection[type]) -> Model:
    """Return a model with the same solutions, whose constraints are trees or of these types."""
    if all(type(each) in types or type(each) is Holds for each in model.constraints):
        return model
    constraints: Iterable[AnyConstraint] = model.constraints
    if AtMostOneSide not in types:
        constraints = sides_as_pairs(constraints)
    writer = TreeWriter(model.layout)
    rewritten: list[AnyConstraint] = []
    for constraint in constraints:
        if isinstance(constraint, Holds | AtMostOneSide) or type(constraint) in types:
            rewritten.append(constraint)
        else:
            rewritten += (Holds(tree, constraint.name) for tree in writer.trees(constraint))
    return replace(model, constraints=tuple(rewritten))


def sides_as_pairs(constraints: Iterable[AnyConstraint]) -> Iterator[AnyConstraint]:
    """Yield the constraints, with each AtMostOneSide as cliques of two literals."""
    pairs: dict[tuple[int, int], None] = {}
    for constraint in constraints:
        if isinstance(constraint, AtMostOneSide):
            pairs.update(dict.fromkeys(constraint.pairs()))
        else:
            yield constraint
    yield from map(AtMostOne, pairs)


class TreeWriter:
    """Writes constraints as expression trees, which share a node for each variable and literal."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._variables: dict[int, Node] = {}
        self._literals: dict[int, Node] = {}

    def trees(self, constraint: Cardinality | WeightedSum) -> list[Node]:
        """Return trees that all hold exactly if the constraint does."""
        literals = [self.literal(each) for each in constraint.literals]
        if isinstance(constraint, AtLeastOne):
            return [build.any_of(literals)]
        if isinstance(constraint, WeightedSum):
            total = build.weighted_sum(zip(constraint.weights, literals, strict=True))
        else:
            total = build.add(literals)
        if constraint.low == constraint.high:
            return [build.equal(total, build.constant(constraint.low))]
        trees = []
        if constraint.high < total.high:
            trees.append(build.at_most(total, build.constant(constraint.high)))
        if constraint.low > total.low:
            trees.append(build.at_most(build.constant(constraint.low), total))
        return trees

    def literal(self, literal: int) -> Node:
        """Return the tree that is 1 if a literal is true, and 0 if it is not."""
        if literal not in self._literals:
            if isinstance(self._layout, RowLayout):
                row, column = self._layout.square(literal)
                self._literals[literal] = build.equal(self._column(row), build.constant(column))
            else:
                self._literals[literal] = build.queen(literal, 2)
        return self._literals[literal]

    def _column(self, row: int) -> Node:
        if row not in self._variables:
            self._variables[row] = build.queen(row, self._layout.columns)
        return self._variables[row]

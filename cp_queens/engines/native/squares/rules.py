"""Sorts a model's constraints and its cost into the shapes that the kernel propagates best."""

from collections.abc import Iterable
from itertools import chain, product
from typing import NamedTuple

import numpy as np

from cp_queens.engines.native.intervals import INFINITY
from cp_queens.engines.native.squares.nodes import Limits
from cp_queens.expressions import build
from cp_queens.expressions.tree import Node
from cp_queens.model.constraints import (
    AnyConstraint,
    AtLeastOne,
    AtMostOne,
    AtMostOneSide,
    Cardinality,
    ExactlyOne,
    Holds,
    Literals,
    WeightedSum,
    sum_at_most,
)
from cp_queens.model.model import Model
from cp_queens.model.rewriting import TreeWriter, sides_as_pairs
from cp_queens.model.sums import multiplied_out, weighted_count
from cp_queens.problems.layout import Layout

_MAX_SUMS = 64  # each costs a pass over the whole board at every node


class Quota(NamedTuple):
    """Exactly so many queens stand on these squares."""

    squares: tuple[int, ...]
    queens: int


class SquareRules:
    """A model's constraints, sorted for the propagators.

    The cost counts only `with_cost`. If it is not linear, it is then the first expression. If it
    is, it limits the number of queens where all squares weigh the same, and is otherwise the first
    two sums: itself, and its negative.

    Attributes:
        free: The squares that are not forbidden.
        cliques: Sets of squares with at most one queen.
        covers: Sets of squares with at least one.
        sums: The weights of each sum that has an upper limit, by square.
        tests: The constraints that have no other shape, as trees that must be 1.
        expressions: The same, after the cost if that is not linear.
        costs: What a queen on each square adds to the cost, if that is linear.
        has_counts: Whether there is any cover, quota or sum. Their three propagators are compiled
            into a kernel together or not at all, which keeps the number of kernels small.
    """

    def __init__(self, model: Model, *, with_cost: bool) -> None:
        layout = model.layout
        self._layout = layout
        self.size = layout.literals
        self.free = [square for square in range(self.size) if square not in model.forbidden]
        self.cliques: list[Literals] = []
        self.covers: list[Literals] = []
        self.quotas: list[Quota] = []
        self.sums: list[dict[int, int]] = []
        self.tests: list[Node] = []
        self.costs: dict[int, int] = {}
        self._sum_limits: list[int] = []
        self._fewest = layout.fewest_queens
        self._most = layout.most_queens
        self._cost_tree: Node | None = None  # if it is not linear
        self._cost_offset = 0
        self._cost_weight: int | None = None  # if it is the same on every square
        if with_cost:
            assert model.cost
            self._add_cost(model.cost)
        self._add_implied(model.implied)
        self._add_constraints(model.constraints)
        self.quotas += _bands(layout, self.quotas, self.cliques)
        self._count_quotas()
        self.expressions = [self._cost_tree, *self.tests] if self._cost_tree else self.tests
        self.has_counts = bool(self.covers or self.quotas or self.sums)

    def as_expressions(self) -> list[Node]:
        """Return the tests and the sums as trees, for a search that has no propagator of sums."""
        writer = TreeWriter(self._layout)
        tests = list(self.tests)
        for weights, limit in zip(self.sums, self._sum_limits, strict=True):
            tests += writer.trees(sum_at_most(weights, limit))
        return tests

    def limits(self, low: int = -INFINITY, high: int = INFINITY) -> Limits:
        """Return the limits for the boards that cost from `low` to `high`."""
        fewest, most = self._fewest, self._most
        sums = list(self._sum_limits)
        ranges = [(1, 1)] * len(self.tests)
        low_weight, high_weight = low - self._cost_offset, high - self._cost_offset
        if self._cost_tree:
            ranges.insert(0, (low, high))
        elif self._cost_weight is not None:
            at_least, at_most = _counts(self._cost_weight, low_weight, high_weight)
            fewest, most = max(fewest, at_least), min(most, at_most)
        elif self.costs:
            sums[0] = _limit(self.sums[0], high_weight)
            sums[1] = _limit(self.sums[1], -low_weight)
        return Limits(
            fewest_queens=min(fewest, self.size + 1),
            most_queens=max(-1, min(most, self.size)),
            sums=np.array(sums, np.int64),
            expressions=np.array(ranges, np.int64).reshape(-1, 2),
        )

    def _add_cost(self, cost: Node) -> None:
        linear = weighted_count(multiplied_out((1, cost)), self._layout)
        if linear is None:
            self._cost_tree = cost
            return
        self.costs = linear.weights
        self._cost_offset = linear.offset
        self._cost_weight = self._same_weight(linear.weights)
        if self._cost_weight is None:
            self.sums += [linear.weights, _negated(linear.weights)]
            self._sum_limits += [INFINITY, INFINITY]

    def _add_implied(self, counts: Iterable[Cardinality]) -> None:
        """Add the implied counts that are exact, since other ranges would not pay.

        Cliques that must be full go first, to make a partition.
        """
        for count in counts:
            if isinstance(count, ExactlyOne):
                self.cliques.append(count.literals)
            elif count.low == count.high:
                self.quotas.append(Quota(count.literals, count.low))

    def _add_constraints(self, constraints: Iterable[AnyConstraint]) -> None:
        sums: list[Cardinality | WeightedSum] = []
        for constraint in sides_as_pairs(constraints):
            assert not isinstance(constraint, AtMostOneSide)
            if isinstance(constraint, Holds):
                self.tests.append(build.truth(constraint.tree))
            elif isinstance(constraint, AtMostOne):
                self.cliques.append(constraint.literals)
            elif isinstance(constraint, AtLeastOne) and len(self.covers) < 2 * self.size:
                self.covers.append(constraint.literals)
            elif (weight := self._same_weight(_weights(constraint))) is not None:
                fewest, most = _counts(weight, constraint.low, constraint.high)
                self._fewest = max(self._fewest, fewest)
                self._most = min(self._most, most)
            elif isinstance(constraint, Cardinality) and constraint.low == constraint.high:
                self.quotas.append(Quota(constraint.literals, constraint.low))
            else:
                sums.append(constraint)
        self._add_sums(sums)

    def _add_sums(self, sums: list[Cardinality | WeightedSum]) -> None:
        """Keep the longest weighted sums as sums. The rest are cheaper as expressions."""
        writer = TreeWriter(self._layout)
        shortest = max(self._layout.rows, self._layout.columns) // 2
        for constraint in sorted(sums, key=lambda each: -len(each.literals)):
            if len(constraint.literals) < shortest or len(self.sums) >= _MAX_SUMS:
                self.tests += map(build.truth, writer.trees(constraint))
                continue
            weights = _weights(constraint)
            for terms, most in ((weights, constraint.high), (_negated(weights), -constraint.low)):
                limit = _limit(terms, most)
                if limit != INFINITY:
                    self.sums.append(terms)
                    self._sum_limits.append(limit)

    def _count_quotas(self) -> None:
        """Bound the number of queens by the total of some quotas that share no square."""
        counted: set[int] = set()
        queens = 0
        for quota in self.quotas:
            if counted.isdisjoint(quota.squares):
                counted.update(quota.squares)
                queens += quota.queens
        self._fewest = max(self._fewest, queens)
        if counted.issuperset(self.free):
            self._most = min(self._most, queens)

    def _same_weight(self, weights: dict[int, int]) -> int | None:
        """Return the weight that every free square has, or None if they differ."""
        if 0 < len(weights) < len(self.free):
            return None
        distinct = {weights.get(square, 0) for square in self.free} or {0}
        return distinct.pop() if len(distinct) == 1 else None


def _weights(constraint: Cardinality | WeightedSum) -> dict[int, int]:
    if isinstance(constraint, WeightedSum):
        return dict(zip(constraint.literals, constraint.weights, strict=True))
    return dict.fromkeys(constraint.literals, 1)


def _bands(layout: Layout, quotas: list[Quota], cliques: list[Literals]) -> list[Quota]:
    """Return a quota for each two rows, or columns, that lie side by side and have quotas.

    Where a block of 2 x 2 holds one piece at most, such a band has less room than its two lines
    have alone. Its squares are listed across it, so that neighbours in the list make up the blocks.
    """
    n = layout.rows
    if layout.literals != n * n or (0, 1, n, n + 1) not in cliques:
        return []
    queens_on = {frozenset(quota.squares): quota.queens for quota in quotas}
    rows = [range(index * n, (index + 1) * n) for index in range(n)]
    columns = [range(index, n * n, n) for index in range(n)]
    bands = []
    for index, lines in product(range(n - 1), (rows, columns)):
        first, second = lines[index], lines[index + 1]
        if frozenset(first) in queens_on and frozenset(second) in queens_on:
            squares = tuple(chain.from_iterable(zip(first, second, strict=True)))
            bands.append(Quota(squares, queens_on[frozenset(first)] + queens_on[frozenset(second)]))
    return bands


def _counts(weight: int, low: int, high: int) -> tuple[int, int]:
    """Return the fewest and the most queens of this weight that weigh from `low` to `high`."""
    if weight == 0:
        return (0, INFINITY) if low <= 0 <= high else (1, 0)
    if weight < 0:
        return _counts(-weight, -high, -low)
    return -(-low // weight), high // weight


def _limit(weights: dict[int, int], most: int) -> int:
    """Return `most` as a limit that fits a word, or INFINITY if the sum cannot pass it."""
    if most >= sum(weight for weight in weights.values() if weight > 0):
        return INFINITY
    return max(most, sum(weight for weight in weights.values() if weight < 0) - 1)


def _negated(weights: dict[int, int]) -> dict[int, int]:
    return {square: -weight for square, weight in weights.items()}

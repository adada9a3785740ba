"""Sorts a model's constraints and its cost into the shapes that the kernel propagates best."""

from collections.abc import Iterable
from itertools import chain, product
from typing import NamedTuple

import numpy as np

from cp_queens.engines.native.jit.compiling import Words
from cp_queens.expressions import build
from cp_queens.expressions.tree import Node
from cp_queens.model.constraints import (
    AnyConstraint,
    AtLeastOne,
    AtMostOne,
    AtMostOneSide,
    Cardinality,
    Holds,
    Literals,
    WeightedSum,
    sum_at_most,
)
from cp_queens.model.model import Model
from cp_queens.model.rewriting import TreeWriter, sides_as_pairs
from cp_queens.model.sums import WeightedCount, multiplied_out, weighted_count
from cp_queens.problems.layout import Layout

FAR = 2**62  # beyond any value, and the limit of a sum that has none

_MAX_SUMS = 64  # each costs a pass over the whole board at every node


class Quota(NamedTuple):
    squares: tuple[int, ...]
    queens: int  # exactly so many stand on them


class Limits(NamedTuple):
    """What can change during a search, as the incumbent improves."""

    fewest_queens: int
    most_queens: int
    sums: Words  # the most that each may come to
    expressions: Words  # the least and the most


class SquareRules:
    """The cost counts only `with_cost`. It is then the first expression, or the first two sums, or
    a multiple of the number of queens."""

    def __init__(self, model: Model, *, with_cost: bool) -> None:
        self._layout = layout = model.layout
        self.size = layout.literals
        self.free = [square for square in range(self.size) if square not in model.forbidden]
        self.cliques: list[Literals] = []
        self.covers: list[Literals] = []
        self.quotas: list[Quota] = []
        self.sums: list[dict[int, int]] = []
        self.expressions: list[Node] = []
        self.costs: dict[int, int] = {}  # what a queen on a square adds to the cost, if known
        self._sum_limits: list[int] = []
        self._ranges: list[tuple[int, int]] = []
        self._fewest, self._most = layout.fewest_queens, layout.most_queens
        self._has_cost, self._cost = with_cost, None
        self._cost_weight: int | None = None  # if it is the same on every square
        if with_cost:
            assert model.cost
            self._cost = self._add_cost(model.cost)
        self._add_constraints(model.constraints)
        self.quotas += _bands(layout, self.quotas, self.cliques)
        self._count_quotas()
        self.has_counts = bool(self.covers or self.quotas or self.sums)

    def as_expressions(self) -> list[Node]:
        """Return the expressions and the sums as tests, for a search that has no sums."""
        writer = TreeWriter(self._layout)
        tests = list(self.expressions)
        for weights, limit in zip(self.sums, self._sum_limits, strict=True):
            tests += writer.trees(sum_at_most(weights, limit))
        return tests

    def limits(self, low: int = -FAR, high: int = FAR) -> Limits:
        """For the positions that cost from `low` to `high`."""
        fewest, most, sums, ranges = self._fewest, self._most, [*self._sum_limits], [*self._ranges]
        if self._cost is None:
            if self._has_cost:
                ranges[0] = (low, high)
        elif (weight := self._cost_weight) is not None:
            counts = _counts(weight, low - self._cost.offset, high - self._cost.offset)
            fewest, most = max(fewest, counts[0]), min(most, counts[1])
        else:
            sums[0] = _limit(self.sums[0], high - self._cost.offset)
            sums[1] = _limit(self.sums[1], self._cost.offset - low)
        return Limits(
            min(fewest, self.size + 1),
            max(-1, min(most, self.size)),
            np.array(sums, np.int64),
            np.array(ranges, np.int64).reshape(-1, 2),
        )

    def _add_cost(self, cost: Node) -> WeightedCount | None:
        linear = weighted_count(multiplied_out((1, cost)), self._layout)
        if linear is None:
            self.expressions.append(cost)
            self._ranges.append((cost.low, cost.high))
            return None
        self.costs, self._cost_weight = linear.weights, self._same_weight(linear.weights)
        if self._cost_weight is None:
            self.sums += [linear.weights, _negated(linear.weights)]
            self._sum_limits += [FAR, FAR]
        return linear

    def _add_constraints(self, constraints: Iterable[AnyConstraint]) -> None:
        sums: list[Cardinality | WeightedSum] = []
        for constraint in sides_as_pairs(constraints):
            assert not isinstance(constraint, AtMostOneSide)
            if isinstance(constraint, Holds):
                self._add_expression(constraint.tree)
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
        """The longest get the propagator of sums. The rest are cheaper as expressions."""
        writer = TreeWriter(self._layout)
        shortest = max(self._layout.rows, self._layout.columns) // 2
        for constraint in sorted(sums, key=lambda each: -len(each.literals)):
            if len(constraint.literals) < shortest or len(self.sums) >= _MAX_SUMS:
                for tree in writer.trees(constraint):
                    self._add_expression(tree)
                continue
            weights = _weights(constraint)
            for terms, most in ((weights, constraint.high), (_negated(weights), -constraint.low)):
                limit = _limit(terms, most)
                if limit != FAR:
                    self.sums.append(terms)
                    self._sum_limits.append(limit)

    def _add_expression(self, tree: Node) -> None:
        self.expressions.append(build.truth(tree))
        self._ranges.append((1, 1))

    def _count_quotas(self) -> None:
        """Quotas that share no square say how many queens there are at least."""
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
    """The fewest and the most queens of this weight that come to `low` to `high`."""
    if weight == 0:
        return (0, FAR) if low <= 0 <= high else (1, 0)
    if weight < 0:
        weight, low, high = -weight, -high, -low
    return -(-low // weight), high // weight


def _limit(weights: dict[int, int], most: int) -> int:
    """`most`, brought within a machine word."""
    if most >= sum(weight for weight in weights.values() if weight > 0):
        return FAR
    return max(most, sum(weight for weight in weights.values() if weight < 0) - 1)


def _negated(weights: dict[int, int]) -> dict[int, int]:
    return {square: -weight for square, weight in weights.items()}

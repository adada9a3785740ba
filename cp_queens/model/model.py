"""The model: all that an engine knows of a problem.

It has variables, constraints and perhaps a cost. The variables are of one of two kinds:

- *By rows*: each row has a variable, the column of its queen. No two queens attack each other.
- *By squares*: each literal is a Boolean variable, and all attacks are spelled out as constraints.

Either way, the literal `square * len(groups) + group` says that such a piece stands on that square.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

import numpy as np

from cp_queens.expressions.tree import Node
from cp_queens.model.constraints import AnyConstraint, AtMostOne, Cardinality, ExactlyOne, Holds
from cp_queens.problems.board import Batch, Square
from cp_queens.problems.layout import Layout, RowLayout
from cp_queens.problems.pieces import QUEEN, Piece
from cp_queens.problems.symmetry import IDENTITY, Symmetry

Kind = TypeVar("Kind")
Post: TypeAlias = Callable[[Any, Sequence[Any]], None]
"""A user's Python that adds constraints to a CP-SAT model, given that model and its variables."""


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Variables, constraints and perhaps a cost.

    A solution has the `placed` literals true and the `forbidden` ones false, and meets every one of
    the `constraints`.
    """

    layout: Layout  # the bare board, the groups of pieces, and the kind of variable
    placed: tuple[int, ...] = ()
    forbidden: frozenset[int] = frozenset()
    constraints: tuple[AnyConstraint, ...] = ()
    cost: Node | None = None  # the objective, negated if it is to be maximised
    implied: tuple[Cardinality, ...] = ()  # they follow from the rest, so an engine may use them
    known_bound: int | None = None  # no solution costs less; that follows from the rest too
    posts: tuple[Post, ...] = ()
    python_rules: int = 0  # how many rules in a user's Python will judge the engine's boards
    was_grid: bool = False  # it goes by rows, but its solutions are wanted as squares

    @property
    def by_rows(self) -> bool:
        return isinstance(self.layout, RowLayout)

    def all_of_type(self, kind: type[Kind]) -> list[Kind]:
        """Return the constraints of one type."""
        return [constraint for constraint in self.constraints if isinstance(constraint, kind)]

    @cached_property
    def counts(self) -> list[Cardinality]:
        return [each for each in self.constraints if isinstance(each, Cardinality)]

    @cached_property
    def expressions(self) -> list[Node]:
        """The trees that must hold."""
        return [constraint.tree for constraint in self.all_of_type(Holds)]

    @property
    def least_cost(self) -> int:
        """A lower bound on the cost of every solution."""
        assert self.cost
        return self.cost.low if self.known_bound is None else max(self.cost.low, self.known_bound)

    def squares(self, literals: Iterable[int]) -> tuple[Square, ...]:
        """Return the square of each literal."""
        groups, columns = len(self.layout.groups), self.layout.columns
        return tuple(divmod(literal // groups, columns) for literal in literals)

    def as_stated(self, batch: Batch) -> Batch:
        """Return an engine's boards coded for the problem as it was stated, which differs only if a
        pass gave a grid a variable for each row.
        """
        if not self.was_grid:
            return batch
        first_of_each_row = np.arange(1, self.layout.size + 1, self.n)
        return (batch + first_of_each_row).astype(np.int32)

    @cached_property
    def impossible_queens(self) -> list[Square]:
        """Some placed pieces that attack each other, or one on a forbidden square; or none."""
        if self.by_rows and (pair := self._attacking_queens()):
            return pair
        placed = set(self.placed)
        for clique in self.all_of_type(AtMostOne):
            rivals = placed.intersection(clique.literals)
            if len(rivals) > 1:
                return list(self.squares(sorted(rivals)))
        barred = [literal for literal in self.placed if literal in self.forbidden]
        return list(self.squares(barred[:1]))

    @cached_property
    def symmetries(self) -> frozenset[Symmetry]:
        """The rotations and reflections that are known to map solutions to solutions.

        Only counts are looked at, so with any other constraint there is just the identity.
        """
        has_only_counts = len(self.counts) == len(self.constraints)
        if self.python_rules or not has_only_counts or len(self.layout.groups) > 1:
            return frozenset([IDENTITY])
        candidates = self.piece.symmetries if self.by_rows else self.layout.symmetries
        return frozenset(filter(self.is_kept_by, candidates))

    def is_kept_by(self, symmetry: Symmetry) -> bool:
        """Whether a symmetry maps the placed squares, the forbidden ones and the counts to
        themselves."""

        def image(squares: Iterable[int]) -> frozenset[int]:
            return frozenset(self.layout.moved(squares, symmetry).tolist())

        if image(self.placed) != set(self.placed) or image(self.forbidden) != self.forbidden:
            return False
        counts = {(frozenset(each.literals), each.low, each.high) for each in self.counts}
        return all((image(squares), low, high) in counts for squares, low, high in counts)

    # The rest is for models that go by rows.

    @property
    def n(self) -> int:
        return self.layout.rows

    @cached_property
    def piece(self) -> Piece:
        """How the queens attack."""
        assert isinstance(self.layout, RowLayout)
        return self.layout.piece

    @cached_property
    def column_of(self) -> dict[int, int]:
        """The column of each row that has a placed queen."""
        return dict(self.squares(self.placed))

    @property
    def open_rows(self) -> int:
        """The number of rows without a placed queen."""
        return self.n - len(self.column_of)

    @cached_property
    def regions(self) -> list[tuple[Square, ...]]:
        """The sets of squares that each hold exactly one queen."""
        return [self.squares(region.literals) for region in self.all_of_type(ExactlyOne)]

    @property
    def has_only_regions(self) -> bool:
        """Whether every constraint, if there is any, is a region."""
        return all(isinstance(constraint, ExactlyOne) for constraint in self.constraints)

    @property
    def is_classic(self) -> bool:
        """Whether this is the classic board, with only placed queens and forbidden squares."""
        has_rules = bool(self.constraints or self.python_rules)
        return self.by_rows and self.piece == QUEEN and not has_rules

    def allows(self, row: int, column: int) -> bool:
        """Whether a square is neither forbidden nor in the row of another placed queen."""
        is_free = row * self.layout.columns + column not in self.forbidden
        return is_free and self.column_of.get(row, column) == column

    def _attacking_queens(self) -> list[Square]:
        """Return two placed queens that attack each other, or none. It takes linear time."""
        queens = list(self.column_of.items())
        for ride in self.piece.crossing_rides:
            first_on_line: dict[int, Square] = {}
            for queen in queens:
                first = first_on_line.setdefault(ride.key(*queen, self.n), queen)
                if first != queen:
                    return [first, queen]
        for leap in self.piece.leaps:
            for row, column in queens:
                lower_row = row + leap.rows
                if self.column_of.get(lower_row) in (column - leap.columns, column + leap.columns):
                    return [(row, column), (lower_row, self.column_of[lower_row])]
        return []

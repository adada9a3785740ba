"""A problem's rules sorted by shape. Engines know these shapes, never the individual rules."""

from collections.abc import Iterable
from functools import cached_property

from cp_queens.board import Square
from cp_queens.constraints.base import NoQueenOn, OneQueenOn, Rule
from cp_queens.constraints.formula import Formula
from cp_queens.constraints.user import UserRule
from cp_queens.constraints.variants import VARIANTS, Variant
from cp_queens.expressions.tree import Node, conjuncts, postorder, rows_of
from cp_queens.symmetry import IDENTITY, Symmetry


class Shapes:
    def __init__(self, n: int, variant: Variant, rules: Iterable[Rule]) -> None:
        self.n, self.variant = n, variant
        self.placed: dict[int, int] = {}  # row -> column
        self.forbidden: set[Square] = set()
        self.groups: list[tuple[Square, ...]] = []  # exactly one queen in each
        self.clauses: list[Node] = []  # each must be defined and not 0
        self.python: list[UserRule] = []
        for rule in rules:
            if isinstance(rule, NoQueenOn):
                self.forbidden.update(rule.squares(n))
            elif isinstance(rule, OneQueenOn):
                self._want_one_of(tuple(rule.squares(n)))
            elif isinstance(rule, Formula):
                self.clauses += conjuncts(rule.tree)
            elif isinstance(rule, UserRule):
                self.python.append(rule)
            else:
                raise TypeError(f"{rule} has no shape that engines know")

    def _want_one_of(self, squares: tuple[Square, ...]) -> None:
        if len(squares) > 1:
            self.groups.append(squares)
            return
        row, column = squares[0]
        if self.placed.setdefault(row, column) != column:
            # Two queens in one row: the first now stands on a forbidden square.
            self.forbidden.add((row, self.placed[row]))

    @property
    def open_rows(self) -> int:
        return self.n - len(self.placed)

    @property
    def squares_only(self) -> bool:
        """The classic board, with nothing more than placed queens and forbidden squares."""
        return self.variant is VARIANTS["classic"] and not (
            self.groups or self.clauses or self.python
        )

    def allows(self, row: int, column: int) -> bool:
        return self.placed.get(row, column) == column and (row, column) not in self.forbidden

    @cached_property
    def impossible_queens(self) -> list[Square]:
        """Some placed queens that attack each other, or one on a forbidden square; or none."""
        queens = list(self.placed.items())
        for _, squares in self.variant.clashes(queens, self.n):
            return squares
        return [queen for queen in queens if queen in self.forbidden][:1]

    @cached_property
    def clause_widths(self) -> list[int]:
        """How many rows without a placed queen each clause depends on."""
        rows = (rows_of(postorder(clause)) for clause in self.clauses)
        return [sum(row not in self.placed for row in each) for each in rows]

    @cached_property
    def symmetries(self) -> frozenset[Symmetry]:
        """Those known to map solutions to solutions. Expressions and Python promise none."""
        if self.clauses or self.python:
            return frozenset([IDENTITY])
        return frozenset(filter(self._keeps_squares, self.variant.symmetries))

    def _keeps_squares(self, symmetry: Symmetry) -> bool:
        def image(squares: Iterable[Square]) -> frozenset[Square]:
            return frozenset(symmetry.square(row, column, self.n) for row, column in squares)

        return (
            image(self.placed.items()) == set(self.placed.items())
            and image(self.forbidden) == self.forbidden
            and set(map(image, self.groups)) == set(map(frozenset, self.groups))
        )

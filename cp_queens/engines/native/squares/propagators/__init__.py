"""The propagators of the square kernel, one to a file. docs/propagators.md tells how to add one."""

from typing import Protocol, Self

from cp_queens.engines.native.squares.nodes import Limits, SearchNode
from cp_queens.engines.native.squares.propagators.covers import Covers
from cp_queens.engines.native.squares.propagators.expressions import Expressions
from cp_queens.engines.native.squares.propagators.quotas import Quotas
from cp_queens.engines.native.squares.propagators.sums import Sums
from cp_queens.engines.native.squares.rules import SquareRules
from cp_queens.engines.native.squares.tables import SquareTables


class SquarePropagator(Protocol):
    """A NamedTuple of arrays with these methods. Only `propagate` is compiled."""

    @staticmethod
    def is_needed(rules: SquareRules) -> bool:
        """Return whether the kernel for these rules should include this propagator."""

    @classmethod
    def make(cls, rules: SquareRules, tables: SquareTables) -> Self:
        """Lay out the constraints that it handles, of which there may be none."""

    def for_a_search(self) -> Self:
        """Return the propagator with a copy of every array that `propagate` changes."""

    def propagate(self, node: SearchNode, limits: Limits) -> bool:
        """Close squares that are in no solution, make due those that are in all, and narrow the
        number of queens to come. Return False if the node has no solution."""


# In the order in which they run. Covers is last, since branching reads the gains that it finds.
PROPAGATORS: list[type[SquarePropagator]] = [Quotas, Expressions, Sums, Covers]

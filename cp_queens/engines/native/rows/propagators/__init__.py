"""The propagators of the row kernel, one to a file. docs/propagators.md tells how to add one."""

from typing import Protocol, Self

from cp_queens.engines.native.rows.propagators.intervals import RowIntervals
from cp_queens.engines.native.rows.propagators.sums import LagrangianSums
from cp_queens.engines.native.rows.rules import SortedConstraints
from cp_queens.engines.native.rows.state import RowNode


class RowPropagator(Protocol):
    """A NamedTuple of arrays with these methods. Only `propagate` is compiled."""

    @staticmethod
    def is_needed(constraints: SortedConstraints) -> bool:
        """Return whether the kernel for these constraints should include this propagator."""

    @classmethod
    def make(cls, constraints: SortedConstraints) -> Self:
        """Lay out the constraints that it handles, of which there may be none."""

    def parts(self) -> int:
        """Return how many parts the propagator has. The schedule runs each by itself."""

    def for_a_search(self) -> Self:
        """Return the propagator with a copy of every array that `propagate` changes."""

    def propagate(self, node: RowNode, part: int) -> bool:
        """Remove squares that are in no solution. Return False if the node has no solution."""


# In the order in which they run, each with how many mean subtrees a failure is taken to save.
PROPAGATORS: dict[type[RowPropagator], float] = {
    LagrangianSums: 2.0,  # its multipliers also help the nodes below
    RowIntervals: 0.3,  # it mostly refutes what would soon have failed anyway
}

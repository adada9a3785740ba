"""The N-Queens problem: a size, a variant, some constraints and perhaps an objective."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeAlias, TypeVar, overload

from cp_queens.errors import InputError, one_of
from cp_queens.problems.base import BaseProblem, Fact
from cp_queens.problems.board import board_size
from cp_queens.problems.formula import checked_data
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.layout import RowLayout
from cp_queens.problems.pieces import VARIANTS
from cp_queens.problems.regions import regions_of
from cp_queens.problems.rules import Region

SomeProblem = TypeVar("SomeProblem", bound=BaseProblem)


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Problem(BaseProblem):
    """Place `n` queens, one in each row and column. Every method returns a new Problem.

    Args:
        n: The size of the board.
        variant: What counts as an attack, such as "classic", "toroidal" or "no-touch".
        data: Integers and nested lists of them, by the names that expressions use for them.

    >>> Problem(8).place("d5").require("q[0] < q[7]")
    <Problem 8 x 8 classic; place d5; q[0] < q[7]>
    """

    n: int

    def __init__(
        self, n: int, *, variant: str = "classic", data: Mapping[str, Any] | None = None
    ) -> None:
        self._set(
            n=board_size(n),
            variant=one_of(variant, VARIANTS, "variant"),
            constraints=(),
            objective=None,
            _data=checked_data({} if data is None else data),
        )
        self._set(layout=self._laid_out())

    def regions(self, grid: Iterable[Iterable[str | int]]) -> Self:
        """Want exactly one queen in each of the n regions that a grid of names shows."""
        return self.require(*regions_of(grid, self.n))

    def _laid_out(self) -> RowLayout:
        return RowLayout(self.n, VARIANTS[self.variant])

    def facts(self) -> list[Fact]:
        facts = [self._board_fact()]
        has_regions = any(isinstance(rule, Region) for rule in self.constraints)
        if has_regions and self.variant == "no-touch":
            facts.append(Fact("", "1 star in each row", ""))
        return facts


AnyProblem: TypeAlias = Problem | GridProblem


@overload
def as_problem(problem: Problem | int) -> Problem: ...
@overload
def as_problem(problem: AnyProblem | int) -> AnyProblem: ...
def as_problem(problem: AnyProblem | int) -> AnyProblem:
    """Return a problem as it is, or the classic one of a size."""
    if isinstance(problem, AnyProblem):
        return problem
    if hasattr(type(problem), "problem"):
        raise InputError(f"a problem is needed, not {type(problem).__name__}; pass its .problem")
    return Problem(problem)


def with_objective(problem: SomeProblem, minimize: Any, maximize: Any) -> SomeProblem:
    """Return the problem with a new objective, or as it is if neither is given."""
    if minimize is not None and maximize is not None:
        raise InputError("give either minimize or maximize, not both")
    if minimize is not None:
        return problem.minimize(minimize)
    return problem if maximize is None else problem.maximize(maximize)

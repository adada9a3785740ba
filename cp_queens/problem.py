"""A problem: a size, a variant and some constraints. It never changes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import Any, TypeAlias

import numpy as np

from cp_queens.board import Batch, board_size, parse_square, square_on_board
from cp_queens.constraints.base import Constraint, Data, Rule, Verdicts
from cp_queens.constraints.formula import Formula, Objective, checked_data
from cp_queens.constraints.regions import regions_of
from cp_queens.constraints.shapes import Shapes
from cp_queens.constraints.squares import DIRECTIONS, Block, ExcludedDiagonal, Place
from cp_queens.constraints.user import Predicate, UserRule
from cp_queens.constraints.variants import VARIANTS
from cp_queens.errors import InputError, one_of, quoted
from cp_queens.expressions.operators import Expression

Requirement: TypeAlias = str | Expression | Constraint | Predicate


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Problem:
    """Place `n` queens. Every method returns a new Problem."""

    n: int
    variant: str
    constraints: tuple[Rule, ...]
    _data: Data
    _objective: Objective | None

    def __init__(
        self, n: int, *, variant: str = "classic", data: Mapping[str, Any] | None = None
    ) -> None:
        vars(self).update(
            n=board_size(n),
            variant=one_of(variant, VARIANTS, "variant"),
            constraints=(),
            _data=checked_data({} if data is None else data),
            _objective=None,
        )

    @property
    def data(self) -> Data:
        return MappingProxyType(self._data)

    def place(self, row: int | str, column: int | None = None) -> "Problem":
        """Put a queen on a square: `place(0, 3)` or `place("d5")`."""
        return self.require(Place(*named_square(row, column, self.n)))

    def block(self, row: int | str, column: int | None = None) -> "Problem":
        """Keep queens off a square. Attacks pass over it."""
        return self.require(Block(*named_square(row, column, self.n)))

    def exclude_diagonal(self, row: int, column: int, direction: str) -> "Problem":
        """Keep queens off the "rising" or "falling" diagonal through a square."""
        square = square_on_board(row, column, self.n)
        return self.require(ExcludedDiagonal(*square, one_of(direction, DIRECTIONS, "direction")))

    def regions(self, grid: Iterable[Iterable[str | int]]) -> "Problem":
        """Want exactly one queen in each of the n regions that a grid of names shows."""
        return self.require(*regions_of(grid, self.n))

    def require(self, *constraints: Requirement) -> "Problem":
        """Add expressions, Constraint objects or predicates on the columns."""
        rules = [self._rule(constraint).on(self.n, self._data) for constraint in constraints]
        return revise(self, constraints=tuple(dict.fromkeys([*self.constraints, *rules])))

    def _rule(self, constraint: object) -> Rule:
        if isinstance(constraint, Rule):
            return constraint
        if isinstance(constraint, str | Expression):
            return Formula(str(constraint).strip(), self.n, self._data)
        if isinstance(constraint, type):
            raise InputError(f"require takes an object, not a class: write {constraint.__name__}()")
        if isinstance(constraint, Constraint) or callable(constraint):
            return UserRule(constraint)
        raise InputError(
            f"{quoted(constraint)} is not a constraint: give text, an expression built from q, "
            "a Constraint or a function of the columns"
        )

    @cached_property
    def _shapes(self) -> Shapes:
        return Shapes(self.n, VARIANTS[self.variant], self.constraints)

    def _identity(self) -> tuple[object, ...]:
        data = frozenset(self._data.items())
        return self.n, self.variant, frozenset(self.constraints), data, self._objective

    def __eq__(self, other: object) -> bool:
        """The order of the constraints does not matter."""
        return isinstance(other, Problem) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def __repr__(self) -> str:
        rules = [str(rule) for rule in self.constraints[:8]]
        if len(self.constraints) > len(rules):
            rules.append(f"{len(self.constraints) - len(rules):,} more")
        return f"<Problem {'; '.join([f'{self.n} x {self.n} {self.variant}', *rules])}>"

    def _repr_svg_(self) -> str | None:
        from cp_queens.render.svg import notebook_problem

        return notebook_problem(self)


# What the rest of the package needs of a problem. These are functions, not methods, so that they
# stay out of the interface that users can rely on.


def as_problem(problem: Problem | int) -> Problem:
    return problem if isinstance(problem, Problem) else Problem(problem)


def revise(problem: Problem, **fields: object) -> Problem:
    """A copy with some fields replaced by values that are already valid."""
    copy = object.__new__(Problem)
    vars(copy).update(problem.__getstate__() | fields)
    return copy


def shapes_of(problem: Problem) -> Shapes:
    return problem._shapes


def objective_of(problem: Problem) -> Objective | None:
    return problem._objective


def with_objective(problem: Problem, minimize: object, maximize: object) -> Problem:
    """Set the objective, if either is given."""
    if minimize is not None and maximize is not None:
        raise InputError("give either minimize or maximize, not both")
    sense, text = ("minimize", minimize) if maximize is None else ("maximize", maximize)
    if text is None:
        return problem
    if not isinstance(text, str | Expression):
        raise InputError(f"{sense} takes an expression, not {quoted(text)}")
    formula = Formula(str(text).strip(), problem.n, problem._data).on(problem.n, problem._data)
    return revise(problem, _objective=Objective(sense, formula))


def named_square(row: object, column: object, n: int) -> tuple[int, int, str]:
    """A square from two numbers or from one text, with its chess name if it came as one."""
    if isinstance(row, str) and column is None:
        return (*parse_square(row, n), "" if "," in row else row.strip())
    return (*square_on_board(row, column, n), "")


def accepts(problem: Problem, boards: Batch) -> Verdicts:
    """The checker, for many boards. A user's Python sees only boards that pass the rest."""
    fine = VARIANTS[problem.variant].accepts(boards)
    for rule in sorted(problem.constraints, key=lambda rule: isinstance(rule, UserRule)):
        if fine.all():
            fine = rule.accepts(boards)
        elif len(alive := np.flatnonzero(fine)):
            fine[alive] = rule.accepts(boards[alive])
    return fine

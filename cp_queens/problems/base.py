"""What the two kinds of problem have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any, NamedTuple, Self, TypeAlias

from cp_queens.display import Displayable
from cp_queens.errors import InputError, one_line, one_of, quoted
from cp_queens.expressions.operators import Expression
from cp_queens.problems.board import Batch, Solution, Square, named_square, square_on_board
from cp_queens.problems.formula import Formula, Goal, Objective, Sense
from cp_queens.problems.layout import Layout
from cp_queens.problems.pieces import VARIANTS
from cp_queens.problems.rules import (
    DIRECTIONS,
    Block,
    Constraint,
    Data,
    ExcludedDiagonal,
    Place,
    Region,
    Rule,
)
from cp_queens.problems.user import Predicate, UserRule

Requirement: TypeAlias = str | Expression | Constraint | Predicate


class Fact(NamedTuple):
    """One of a problem's basic rules, worded for each place that shows it; "" where it is not
    shown.
    """

    setting: str  # in the problem's repr: "dominate"
    note: str  # in the note on how a file was read: "domination"
    caption: str  # under a picture: "every square covered"


@dataclass(frozen=True, init=False, eq=False, repr=False)
class BaseProblem(Displayable, ABC):
    """The rules, data and objective of a problem of either kind.

    A problem never changes: each method that adds to it returns a changed copy.
    """

    layout: Layout
    variant: str
    constraints: tuple[Rule, ...]
    objective: Objective | None
    _data: Data

    @property
    def data(self) -> Data:
        return MappingProxyType(self._data)

    @property
    def user_rules(self) -> list[UserRule]:
        """The constraints that are a user's own Python."""
        # `isinstance` is slow under an abstract class, and `explain` asks thousands of times.
        return [rule for rule in self.constraints if type(rule) is UserRule]

    def place(
        self, row: int | str | Square, column: int | str | None = None, group: str | None = None
    ) -> Self:
        """Put a piece on a square: `place(0, 3)`, `place((0, 3))` or `place("d5", "knight")`."""
        if isinstance(row, str | tuple | list) and isinstance(column, str) and group is None:
            column, group = None, column
        if group is not None:
            group = self.layout.spelled(group)
        return self.require(Place(*named_square(row, column, self.layout), group))

    def block(self, row: int | str | Square, column: int | None = None) -> Self:
        """Keep queens off a square: `block(0, 3)` or `block("d5")`. Attacks pass over it."""
        return self.require(Block(*named_square(row, column, self.layout)))

    def exclude_diagonal(self, row: int, column: int, direction: str) -> Self:
        """Keep queens off the "rising" or "falling" diagonal through a square."""
        square = square_on_board(row, column, self.layout)
        return self.require(ExcludedDiagonal(*square, one_of(direction, DIRECTIONS, "direction")))

    def require(self, *constraints: Requirement | Iterable[Requirement]) -> Self:
        """Add expressions, Constraint objects or predicates on a solution, or lists of them."""
        return self.with_constraints([*self.constraints, *constraints])

    def minimize(self, expression: Goal) -> Self:
        """Have `optimize` make an expression or a tuple small, in place of any other objective."""
        return self._with_objective("minimize", expression)

    def maximize(self, expression: Goal) -> Self:
        """Have `optimize` make an expression or a tuple large, in place of any other objective."""
        return self._with_objective("maximize", expression)

    def with_constraints(self, constraints: Iterable[Requirement | Iterable[Requirement]]) -> Self:
        """Have just these constraints, such as some of `self.constraints`."""
        own = set(map(id, self.constraints))  # these are known to fit, and to differ
        given = {id(each): each for each in _flattened(constraints)}
        new = {
            identity: self._rule(each) for identity, each in given.items() if identity not in own
        }
        # Hashing many rules is slow, and only one of a new rule's kind can be its repeat.
        new_kinds = set(map(type, new.values()))
        distinct: dict[object, Rule] = {}
        for identity, rule in (given | new).items():
            key = rule if type(rule) in new_kinds else identity
            distinct.setdefault(key, rule)
        return self._with(constraints=tuple(distinct.values()))

    def with_variant(self, variant: str) -> Self:
        """Change what counts as an attack."""
        return self._with(variant=one_of(variant, VARIANTS, "variant"))._refitted()

    @abstractmethod
    def _laid_out(self) -> Layout:
        """Return the layout that the problem's present size, variant and pieces make."""

    def _refitted(self) -> Self:
        """Return the problem with a new layout, on which its expressions are expanded anew."""
        bare = self._with(layout=self._laid_out(), constraints=())
        fitted = bare.with_constraints(self.constraints)
        if self.objective is None:
            return fitted
        return fitted._with_objective(self.objective.sense, self.objective.formula.source)

    def _board_fact(self) -> Fact:
        size = f"{self.layout.rows} x {self.layout.columns}"
        note = "" if self.variant == "classic" else f"{self.variant} rules"
        return Fact(f"{size} {self.variant}", note, f"{size}, {self.variant}")

    def _set(self, **fields: object) -> None:
        """Assign fields of a problem that is still being made, although its class is frozen."""
        for name, value in fields.items():
            object.__setattr__(self, name, value)

    def _with(self, **fields: object) -> Self:
        """Return a copy with some fields changed."""
        copy = object.__new__(type(self))
        copy._set(**vars(self) | fields)
        return copy

    def _with_objective(self, sense: Sense, goal: Goal) -> Self:
        if isinstance(goal, list | tuple):
            goal = tuple(goal)
        items = goal if isinstance(goal, tuple) and goal else [goal]
        for item in items:
            if not isinstance(item, str | Expression):
                raise InputError(f"{sense} takes an expression, not {quoted(item)}")
        formula = Formula.of(goal, self.layout, self._data, is_objective=True)
        return self._with(objective=Objective(sense, formula))

    @property
    def _queens_in_a_region(self) -> int:
        return 1

    def _own_region(self, region: Region) -> Region:
        """Return a region that wants as many queens as every region of this problem does."""
        if region.queens not in (1, self._queens_in_a_region):
            raise InputError(
                f"{region} wants {region.queens} queens, but a region of this problem holds "
                f"{self._queens_in_a_region}; use a GridProblem with stars={region.queens}"
            )
        return replace(region, queens=self._queens_in_a_region)

    def _rule(self, constraint: object) -> Rule:
        """Return any kind of constraint as a rule that fits this problem."""
        if isinstance(constraint, Region):
            constraint = self._own_region(constraint)
        if isinstance(constraint, Rule):
            return constraint.fitted(self.layout, self._data)
        if isinstance(constraint, str | Expression):
            return Formula.of(constraint, self.layout, self._data)
        if isinstance(constraint, type):
            raise InputError(f"require takes an object, not a class: write {constraint.__name__}()")
        if isinstance(constraint, Constraint) or callable(constraint):
            return UserRule(constraint)
        raise InputError(
            f"{quoted(constraint)} is not a constraint: give text, an expression built from q, "
            "a Constraint or a function of the columns"
        )

    def _identity(self) -> tuple[object, ...]:
        """Return all that two equal problems have in common."""
        data = frozenset(self._data.items())
        return self.layout, self.variant, frozenset(self.constraints), data, self.objective

    def __eq__(self, other: object) -> bool:
        """Compare two problems, without regard to the order of their constraints."""
        return isinstance(other, BaseProblem) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    @abstractmethod
    def facts(self) -> list[Fact]:
        """Return the board and its basic rules in words, without the constraints."""

    def __repr__(self) -> str:
        rules = [one_line(str(rule)) for rule in self.constraints[:8]]
        if len(self.constraints) > len(rules):
            rules.append(f"{len(self.constraints) - len(rules):,} more")
        if self.objective:
            rules.append(one_line(f"{self.objective.sense} {self.objective}"))
        settings = [fact.setting for fact in self.facts() if fact.setting]
        return f"<{type(self).__name__} {'; '.join([*settings, *rules])}>"


def _flattened(constraints: object) -> Iterator[Any]:
    """Yield each constraint of a list or a generator, whose items may be such lists too."""
    is_one = isinstance(constraints, str | bytes | Expression | Constraint) or callable(constraints)
    if is_one or not isinstance(constraints, Iterable) or isinstance(constraints, Mapping):
        yield constraints
        return
    for item in constraints:
        if hasattr(item, "__iter__"):
            yield from _flattened(item)
        else:  # the usual case, of which there can be a million
            yield item


def solutions_of(problem: BaseProblem, batch: Batch) -> Iterator[Solution]:
    """Yield the solutions of a batch as Boards or Positions that remember their problem."""
    for code in batch.tolist():
        solution = problem.layout.solution(code)
        object.__setattr__(solution, "_problem", problem)
        yield solution

"""What the checkers of the two kinds of problem have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cp_queens.checker.attacks import Verdicts, attacking_pairs
from cp_queens.checker.values import Evaluator, Values
from cp_queens.display import Displayable
from cp_queens.errors import one_line
from cp_queens.expressions.tree import Node, conjuncts, postorder, variables_of
from cp_queens.problems.board import Batch, Square, as_batch
from cp_queens.problems.formula import Formula
from cp_queens.problems.pieces import VARIANTS
from cp_queens.problems.problem import AnyProblem, Problem
from cp_queens.problems.rules import Rule
from cp_queens.problems.user import UserRule

Variables = NDArray[Any]
"""[solution, variable]: each row's column, or for each square whether it has a queen."""


@dataclass(frozen=True)
class Violation:
    """A broken rule, and the squares that break it.

    `attack` is "mutual" if the pieces on those squares attack each other, "one-way" if the first
    attacks the second, and None for any other rule.
    """

    constraint: str
    squares: list[Square]
    attack: Literal["mutual", "one-way"] | None = field(default=None, repr=False, compare=False)

    def __str__(self) -> str:
        names = [f"{row},{column}" for row, column in self.squares]
        listed = " and ".join(names) if len(names) == 2 else "; ".join(names)
        return one_line(f"{self.constraint}: {listed}" if names else self.constraint)


class Violations(Displayable, list[Violation]):
    """A list of violations that also knows what was checked, so that a notebook can draw it."""

    def __init__(
        self, found: Iterable[Violation], problem: AnyProblem, queens: Sequence[Square]
    ) -> None:
        super().__init__(found)
        self.problem, self.queens = problem, queens
        self.code: list[int] = []  # in the problem's layout, if it has one there

    @property
    def attacking_pairs(self) -> int | None:
        """The number of pairs of queens that attack each other, which local search calls h.

        It is None for a GridProblem, or a board of another size.
        """
        if not (isinstance(self.problem, Problem) and self.queens):
            return None
        piece = VARIANTS[self.problem.variant]
        return attacking_pairs(piece, as_batch(self.queens, 2), self.problem.n)

    def __reduce__(self) -> tuple[object, ...]:
        return list, (list(self),)  # a problem's Python may not pickle


class Meaning(NamedTuple):
    """How the checker judges one rule."""

    accepts: Callable[[Variables], Verdicts]
    culprits: Callable[[Variables], list[Square]]  # the squares to point at, in one rejected row


class BaseChecker(ABC):
    """Judges many boards at once. A subclass adds the basic rules of its kind of problem."""

    def __init__(self, problem: AnyProblem) -> None:
        self.problem = problem

    def accepts(self, batch: Batch) -> Verdicts:
        """Return which boards are solutions. A user's Python sees only what passes the rest."""
        variables = self._variables(batch)
        fine = self._keeps_the_basic_rules(variables)
        python_last = sorted(self._rules, key=lambda each: isinstance(each[0], UserRule))
        for _, meaning in python_last:
            if fine.all():
                fine = meaning.accepts(variables)
            elif fine.any():
                fine[fine] = meaning.accepts(variables[fine])
        return fine

    def objective(self, batch: Batch) -> Values:
        """Return the value of the objective on each board."""
        return self._objective(self._variables(batch))

    def violations(self, code: Batch) -> Violations:
        """Return everything that is wrong with one board."""
        variables = self._variables(code[None])
        found = self._basic_violations(variables[0])
        for rule, meaning in self._rules:
            if not meaning.accepts(variables)[0]:
                found.append(Violation(str(rule), meaning.culprits(variables[0])))
        violations = Violations(found, self.problem, self._queens(variables[0]))
        violations.code = code.tolist()
        return violations

    def broken_rules(self, code: Batch) -> list[Rule]:
        """Return the problem's constraints that one board breaks."""
        variables = self._variables(code[None])
        return [rule for rule, meaning in self._rules if not meaning.accepts(variables)[0]]

    @cached_property
    def _rules(self) -> list[tuple[Rule, Meaning]]:
        return [(rule, self._meaning(rule)) for rule in self.problem.constraints]

    @cached_property
    def _objective(self) -> Evaluator:
        assert self.problem.objective
        return Evaluator(self.problem.objective.formula.tree)

    def _meaning(self, rule: Rule) -> Meaning:
        """Return how to judge a rule.

        A kind that no subclass knows is judged by its own `holds`.
        """
        if isinstance(rule, Formula):
            return self._formula(rule.tree)

        def accepts(variables: Variables) -> Verdicts:
            return np.array([rule.holds(each) for each in self._stated(variables)], dtype=bool)

        return Meaning(accepts, lambda _: [])

    def _formula(self, tree: Node) -> Meaning:
        evaluator = cache(Evaluator)

        def is_true(part: Node, variables: Variables) -> Verdicts:
            numbers, is_defined = evaluator(part)(variables)
            verdicts: Verdicts = is_defined & (numbers != 0)
            return verdicts

        def culprits(one: Variables) -> list[Square]:
            false = [part for part in conjuncts(tree) if not is_true(part, one[None])[0]]
            return self._queens(one, np.array(variables_of(postorder(*false)), np.intp))

        return Meaning(lambda variables: is_true(tree, variables), culprits)

    @abstractmethod
    def _variables(self, batch: Batch) -> Variables:
        """Return the values of the variables on each board."""

    @abstractmethod
    def _stated(self, variables: Variables) -> Iterable[tuple[Any, ...]]:
        """Yield each board as `holds` takes it."""

    @abstractmethod
    def _queens(self, one: Variables, among: NDArray[np.intp] | None = None) -> list[Square]:
        """Return the occupied squares of one board, or those `among` some of its variables."""

    @abstractmethod
    def _keeps_the_basic_rules(self, variables: Variables) -> Verdicts:
        """Return which boards keep the rules that need no constraint, such as peace."""

    @abstractmethod
    def _basic_violations(self, one: Variables) -> list[Violation]:
        """Return each way in which one board breaks the rules that need no constraint."""

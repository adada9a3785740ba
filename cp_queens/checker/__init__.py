"""Whether a board satisfies a problem, and if not, why. Start reading at boards.py.

It reads the problem as it was stated, and uses nothing that prepares one for an engine: not the
model, not a rule's `squares`, not a ride's `key` and not `expressions/evaluate.py`.
"""

from cp_queens.checker.base import BaseChecker
from cp_queens.checker.boards import Checker
from cp_queens.checker.positions import GridChecker
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.problem import AnyProblem


def checker_of(problem: AnyProblem) -> BaseChecker:
    """Return the checker for a problem of either kind."""
    return GridChecker(problem) if isinstance(problem, GridProblem) else Checker(problem)

"""The `compile` command."""

from collections.abc import Iterator

from cp_queens.cli.console import say
from cp_queens.engines.first_run import compile_first
from cp_queens.observer import Observer
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.problem import AnyProblem, Problem
from cp_queens.tasks.count import count
from cp_queens.tasks.estimate import estimate
from cp_queens.tasks.optimize import optimize
from cp_queens.tasks.solve import solve

# Each of these needs another set of propagators, and so another kernel.
_PAIR = "q[0] < q[1]"
_SUM = "sum(q[:5]) < 14"
_ROW_RULES = (_PAIR, _SUM, "sum(q[:4]) + q[0] * q[4] < 14", "q[0] * q[1] < q[2]")
_GRID_RULE = "queens * at(0, 0) % 3 == 2"


def compile_command() -> int:
    """Compile every native search now, so that no later command waits.

    Examples:
        cpqueens compile
    """
    compile_first()
    observer = _CompilingEverything()
    board = Problem(8)
    for problem in _one_problem_for_each_kernel():
        count(problem, engine="backtrack", observer=observer)
    optimize(GridProblem(4, armies=2), maximize="army", engine="backtrack", observer=observer)
    for problem in (board, board.require(_PAIR)):
        list(solve(problem, engine="local", limit=1, observer=observer))
    for problem in (board, board.require(_SUM)):
        estimate(problem, observer=observer)
    say("Every native search is compiled.")
    return 0


def _one_problem_for_each_kernel() -> Iterator[AnyProblem]:
    """Yield small problems that, between them, reach every kernel of the backtracker."""
    board = Problem(8)
    yield board
    for rule in _ROW_RULES:
        yield board.require(rule)
    for grid in (GridProblem(3, queens=2), GridProblem(3, queens=2, dominate=True)):
        yield grid
        yield grid.require(_GRID_RULE)
    yield GridProblem(4, pieces={"king": 1, "rook": 1})


class _CompilingEverything(Observer):
    """Replaces the notice that one search is being compiled by one about them all."""

    def notice(self, text: str) -> None:
        say("Compiling every native search for this machine, which can take two minutes.")

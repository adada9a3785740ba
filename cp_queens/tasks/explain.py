"""`explain`: why a problem has no solution, and what to give up."""

from dataclasses import dataclass, field
from typing import Any

from cp_queens.observer import Observer
from cp_queens.problems.base import solutions_of
from cp_queens.problems.position import Position
from cp_queens.problems.problem import AnyProblem, as_problem
from cp_queens.problems.rules import Rule
from cp_queens.search.conflict import ConflictSearch
from cp_queens.search.run.run import CatchStop, Run, Stats, Status
from cp_queens.tasks import words
from cp_queens.tasks.result import Result, attributes


@dataclass(frozen=True)
class Explanation(Result):
    """The result of `explain`. What is not known, or does not apply, is None.

    `board` is a solution if there is one, and otherwise a board that works after the `repair`.
    `origins` says where in a file each named constraint stands.
    """

    n: int | None
    status: Status
    satisfiable: bool | None
    conflict: list[str] | None
    minimal: bool | None
    repair: list[str] | None
    board: Any
    origins: dict[str, str]
    stats: Stats
    engines: list[str]
    _conflict_rules: list[Rule] = field(repr=False)  # for drawing

    def json_keys(self) -> dict[str, object]:
        return {
            **self.size_keys(),
            **attributes(self, "status", "satisfiable", "conflict", "minimal", "repair"),
            "board": self._board_as_list(),
            **attributes(self, "origins", "stats", "engines"),
        }

    def summary_lines(self) -> list[str]:
        if self.status == "complete":
            ending = "Explained"
        elif self.status == "gave_up":
            ending = f"The result is partial (no engine can search on at n = {self.n:,}): stopped"
        else:
            ending = words.partial(self.status, "stopped")
        engines = " and ".join(self.engines) or "none"
        return [f"{ending} after {words.duration(self.stats.seconds)}. Engine {engines}."]

    def _board_as_list(self) -> list[Any] | None:
        if self.board is None:
            return None
        if isinstance(self.board, Position) and self.board.groups:
            return [(*square, group) for square, group in self.board.pieces.items()]
        return list(self.board)


def explain(
    problem: AnyProblem | int, *, time_limit: float | None = None, observer: Observer | None = None
) -> Explanation:
    """Say why a problem has no solution.

    Args:
        problem: A problem, or the size of a classic board.
        time_limit: Seconds of search.
        observer: Hears of progress.

    Returns:
        Whether it is `satisfiable`. If not, a `conflict`, which has no solution until any one
        member is dropped; and a `repair`, the fewest constraints to drop, with a `board` for it.

    >>> explain(Problem(8).place(0, 0).place(1, 2).place(7, 3)).conflict
    ['place 0,0', 'place 1,2']
    """
    run = Run(time_limit, observer, "explaining")
    problem = as_problem(problem)
    search = ConflictSearch(problem, run)
    with CatchStop() as ending:
        search.explain()
    board = None
    if search.board is not None:
        board = next(solutions_of(problem, search.board))
    blamed = [*(search.conflict or []), *(search.repair or [])]
    return Explanation(
        n=problem.n,
        status=ending.status,
        satisfiable=search.satisfiable,
        conflict=_names(search.conflict),
        minimal=search.minimal,
        repair=_names(search.repair),
        board=board,
        origins={str(rule): rule.origin for rule in blamed if rule.origin},
        stats=run.stats(),
        engines=sorted(search.engines),
        _conflict_rules=search.conflict or [],
    ).about(problem)


def _names(rules: list[Rule] | None) -> list[str] | None:
    if rules is None:
        return None
    return [str(rule) for rule in rules]

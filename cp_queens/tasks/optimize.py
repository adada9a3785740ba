"""`optimize`: the best board."""

from dataclasses import dataclass, field
from functools import cached_property

from cp_queens.board import Batch, Board, boards_of
from cp_queens.engines.auto import engine_to_optimize
from cp_queens.errors import DisagreementError, InputError
from cp_queens.expressions.operators import Expression
from cp_queens.parallel.threads import thread_count
from cp_queens.problem import Problem, as_problem, objective_of, with_objective
from cp_queens.run import Run, Stats, Status, Stopped
from cp_queens.tasks.best import BestBoards, best_boards
from cp_queens.tasks.crosscheck import compare_answers, second_engine
from cp_queens.tasks.differences import Answer


@dataclass(frozen=True)
class Optimum:
    """The boards are known to be best, and with `all` to be all, only if the status is "complete".

    No board is better than `bound`. Both numbers are None when there is no solution.
    """

    engine: str
    status: Status
    objective: int | None
    bound: int | None
    stats: Stats
    confirmed_by: str | None
    _batches: list[Batch] = field(repr=False, compare=False)

    @property
    def count(self) -> int:
        return sum(map(len, self._batches))

    @cached_property
    def boards(self) -> list[Board]:
        return [board for batch in self._batches for board in boards_of(batch)]


def optimize(
    problem: Problem | int,
    *,
    minimize: str | Expression | None = None,
    maximize: str | Expression | None = None,
    all: bool = False,
    engine: str = "auto",
    time_limit: float | None = None,
    jobs: int | None = None,
    cross_check: bool = False,
) -> Optimum:
    """A best board, or `all` of them. Without an objective here, the problem file's applies."""
    problem = with_objective(as_problem(problem), minimize, maximize)
    objective = objective_of(problem)
    if objective is None:
        raise InputError("optimize needs an objective: give minimize or maximize an expression")
    name, threads = engine_to_optimize(engine, problem), thread_count(jobs)
    second = second_engine(name, problem) if cross_check else None
    run = Run(time_limit, "optimizing")
    search = best_boards(name, problem, objective, all, run, threads)
    status: Status = "complete"
    try:
        search.find()
        stats = run.stats()
        if second:
            run.activity = "cross-checking"
            _confirm(search, best_boards(second, problem, objective, all, run, threads))
    except Stopped as stop:
        status, stats, second = stop.status, run.stats(), None
    value, bound = search.value(search.cost), search.value(search.bound)
    return Optimum(name, status, value, bound, stats, second, search.boards)


def _confirm(first: BestBoards, second: BestBoards) -> None:
    second.is_quiet = True
    second.find()
    if first.cost != second.cost:
        claims = (
            f"{search.engine} gives {search.value(search.cost) if search.boards else 'no board'}"
            for search in (first, second)
        )
        raise DisagreementError(f"the cross-check failed: {' but '.join(claims)}")
    ours, theirs = (Answer(s.engine, s.boards, s.wants_all) for s in (first, second))
    compare_answers(first.problem, ours, theirs, first.run)

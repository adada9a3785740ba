"""`optimize`: the best board."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from cp_queens.engines import advice, auto
from cp_queens.engines.catalog import Engine
from cp_queens.errors import InputError
from cp_queens.observer import Observer
from cp_queens.problems.base import solutions_of
from cp_queens.problems.board import Batch
from cp_queens.problems.formula import Goal, Score
from cp_queens.problems.layout import Layout
from cp_queens.problems.problem import AnyProblem, as_problem, with_objective
from cp_queens.search.comparing import crosscheck
from cp_queens.search.comparing.crosscheck import CrossCheck
from cp_queens.search.optimum import Best, OptimumSearch
from cp_queens.search.query import Query, model_of
from cp_queens.search.run.run import CatchStop, Run, Stats, Status, Stopped, checked_seed
from cp_queens.tasks import words
from cp_queens.tasks.result import Result, attributes, cross_check_keys
from cp_queens.threads import thread_count


@dataclass(frozen=True)
class Optimum(Result):
    """The result of `optimize`.

    No board is better than `bound`, so the `objective` is proved best when the two are equal. Both
    are None when there is no solution, and are tuples if the objective is one. With `all`, the
    boards are known to be all only if the first engine finished.
    """

    engine: str
    status: Status
    objective: Score | None
    bound: Score | None
    stats: Stats
    cross_check: CrossCheck | None
    all: bool
    unique: bool
    batches: list[Batch] = field(repr=False, compare=False)
    _layout: Layout = field(repr=False, compare=False)

    @property
    def confirmed_by(self) -> str | None:
        """The second engine, if a cross-check confirmed the answer."""
        if self.cross_check is not None and self.cross_check.status == "confirmed":
            return self.cross_check.engine
        return None

    @property
    def count(self) -> int:
        """The number of `boards`."""
        return sum(len(batch) for batch in self.batches)

    @cached_property
    def boards(self) -> list[Any]:
        """The best boards that were found, each a Board or a Position."""
        boards: list[Any] = []
        for batch in self.batches:
            if self.problem is None:  # after pickling
                boards.extend(self._layout.solution(code) for code in batch.tolist())
            else:
                boards.extend(solutions_of(self.problem, batch))
        return boards

    @property
    def board(self) -> Any:
        """The first of the best boards, or None if none was found."""
        return self.boards[0] if self.boards else None

    def json_keys(self) -> dict[str, object]:
        """Return the keys of the JSON output that follow the boards."""
        keys = attributes(self, "engine", "status", "count", "objective", "bound", "stats")
        return keys | cross_check_keys(self.cross_check)

    def finding(self) -> str:
        """Say what the optimum is, or how far the search for it came."""
        boards = words.counted(self.count, "board", unique=self.unique)
        if words.has_finished(self.status, self.cross_check):
            if self.count == 0:
                return f"{words.NO_SOLUTION} on which the objective is defined"
            if self.all:
                return f"The optimum is {self.objective}, on {boards}"
            return f"The optimum is {self.objective}"

        if self.bound is None:
            found = "no board so far"
        elif self.count == 0:
            found = f"no board so far, and the bound is {self.bound}"
        elif self.objective != self.bound:
            found = f"{self.objective} so far, and the bound is {self.bound}"
        elif self.all:
            found = f"{self.objective} is proved best, on at least {boards}"
        else:
            found = f"{self.objective} is proved best"
        return words.partial(self.status, found)

    def summary_lines(self) -> list[str]:
        return words.summary(self.finding(), self.engine, self.stats, self.cross_check)

    def advice(self) -> list[str]:
        if self.status == "complete" and self.count == 0:
            return words.advice_to_explain(self.problem)
        return []


def optimize(
    problem: AnyProblem | int,
    *,
    minimize: Goal | None = None,
    maximize: Goal | None = None,
    all: bool = False,
    engine: str = "auto",
    time_limit: float | None = None,
    jobs: int | None = None,
    cross_check: bool = False,
    unique: bool = False,
    seed: int | None = None,
    observer: Observer | None = None,
) -> Optimum:
    """Find a best board.

    Args:
        problem: A problem, or the size of a classic board.
        minimize: An expression to make small, in place of the problem's own objective. Of a
            tuple, the first item decides, then the second.
        maximize: Or one to make large.
        all: Find every best board.
        engine: "auto", or an engine's name with any settings.
        time_limit: Seconds of search.
        jobs: Threads; by default, one for each core.
        cross_check: Have a second engine prove that nothing is better; else DisagreementError.
        unique: With `all`, keep the smallest of each class under rotation and reflection.
        seed: For an engine that makes random choices.
        observer: Hears of progress, and of each better board.

    Returns:
        The `objective` and the `boards` that reach it; `bound`, `status`, `engine` and `stats`.

    >>> optimize(8, maximize="sum(r * q[r] for r in range(n))").objective
    110
    """
    problem = with_objective(as_problem(problem), minimize, maximize)
    if problem.objective is None:
        raise InputError("optimize needs an objective: give minimize or maximize an expression")
    if unique and not all:
        raise InputError("unique picks among all the best boards, so it needs all as well")
    engine = auto.checked_name(engine)
    threads = thread_count(jobs)
    seed = checked_seed(seed)

    run = Run(time_limit, observer, "optimizing")
    try:
        model = model_of(problem, run)
    except Stopped as stop:
        checked = crosscheck.not_run(engine) if cross_check else None
        return _unsearched(problem, engine, stop.status, run, checked, all=all, unique=unique)
    engines = auto.to_optimize(engine, model)
    if cross_check:
        crosscheck.need_second_engine(engines, model)
    query = Query(model, problem=problem, use_symmetry=not cross_check, seed=seed)
    best = Best(query, run, is_quiet=False)
    search = OptimumSearch(engines, query, best, run, threads)
    classes = None
    with CatchStop() as ending:
        search.find(wants_all=all)
        if unique:
            classes = search.one_of_each_class()
    status = ending.status
    stats = run.stats()
    _note_unused(search.engine, run.observer, seed, jobs)

    objective = best.value(best.cost)
    bound = best.value(best.bound)
    batches = _one_for_each_class(best, classes) if unique else best.boards
    checked = None
    if cross_check:
        confirm = partial(crosscheck.confirm_optimum, search.engine, best, query, threads, all)
        checked = crosscheck.cross_check(search.engine, status, run, confirm)
        status = checked.overall(status)
    return Optimum(
        engine=search.engine.name,
        status=status,
        objective=objective,
        bound=bound,
        stats=stats,
        cross_check=checked,
        all=all,
        unique=unique,
        batches=batches,
        _layout=problem.layout,
    ).about(problem)


def _one_for_each_class(best: Best, classes: list[Batch] | None) -> list[Batch]:
    """Return the `classes`; or if the search stopped before it had them, just one best board."""
    if classes is not None:
        return classes
    return [batch[:1] for batch in best.boards[:1]]  # any two might be of one class


def _unsearched(
    problem: AnyProblem,
    engine: str,
    status: Status,
    run: Run,
    checked: CrossCheck | None,
    *,
    all: bool,
    unique: bool,
) -> Optimum:
    """Return the result of a run that was stopped while its model was being made."""
    return Optimum(
        engine=engine,
        status=status,
        objective=None,
        bound=None,
        stats=run.stats(),
        cross_check=checked,
        all=all,
        unique=unique,
        batches=[],
        _layout=problem.layout,
    ).about(problem)


def _note_unused(engine: Engine, observer: Observer, seed: int | None, jobs: int | None) -> None:
    """Tell the user of options that had no effect on the engine that answered."""
    if engine.entry.optimizer and jobs not in (None, 1):
        observer.notice(advice.JOBS_FOR_AN_OPTIMUM)
        jobs = None
    engine.note_unused(observer, seed, jobs)

"""`optimize`: the best board."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from importlib import import_module

import numpy as np

from cp_queens.board import Batch, Board, as_batch, boards_of
from cp_queens.constraints.formula import Formula, Objective
from cp_queens.engines.auto import engine_to_optimize
from cp_queens.engines.protocol import Job
from cp_queens.errors import DisagreementError, InputError
from cp_queens.expressions.operators import Expression
from cp_queens.parallel.threads import call, exhaust, thread_count
from cp_queens.problem import Problem, as_problem, objective_of, shapes_of, with_objective
from cp_queens.run import Effort, Run, Stats, Status, Stopped
from cp_queens.tasks.crosscheck import compare_answers, second_engine
from cp_queens.tasks.differences import Answer
from cp_queens.tasks.listing import first_boards, listing
from cp_queens.tasks.sieve import python_accepts
from cp_queens.tasks.solve import MAX_SORTED_SIZE

_NO_COST = 2**62  # of a board on which the objective is undefined
_MAX_REJECTED_OPTIMA = 20


@dataclass(frozen=True)
class Optimum:
    """The boards are known to be best, and with `all` to be all, only if the status is "complete".

    No board is better than `bound`. Both numbers are None when there is no solution.
    """

    engine: str
    status: Status
    objective: int | None
    bound: int | None
    boards: list[Board]
    stats: Stats
    confirmed_by: str | None = None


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
    search = _Search(name, problem, objective, all, run, threads)
    status: Status = "complete"
    try:
        search.find()
        stats = run.stats()
        if second:
            run.activity = "cross-checking"
            _confirm(search, _Search(second, problem, objective, all, run, threads, quiet=True))
    except Stopped as stop:
        status, stats, second = stop.status, run.stats(), None
    boards = [board for batch in search.best for board in boards_of(batch)]
    return Optimum(
        name, status, search.value(search.cost), search.value(search.bound), boards, stats, second
    )


class _Search:
    """Minimises a cost: the objective, negated if it is to be maximised."""

    def __init__(
        self,
        engine: str,
        problem: Problem,
        objective: Objective,
        wants_all: bool,
        run: Run,
        jobs: int,
        *,
        quiet: bool = False,
    ) -> None:
        self.engine, self.problem, self.wants_all, self.run = engine, problem, wants_all, run
        self._objective, self._jobs = objective, jobs
        self._in_order = problem.n <= MAX_SORTED_SIZE
        self._quiet = quiet
        tree = objective.formula.tree
        self.best: list[Batch] = []
        self.cost = _NO_COST
        self.bound = min(objective.sign * tree.low, objective.sign * tree.high)

    def value(self, cost: int) -> int | None:
        return None if cost == _NO_COST else self._objective.sign * cost

    def find(self) -> None:
        if self.engine.startswith("cp") and self._by_cpsat():
            self.bound = self.cost
            if self.best and (self.wants_all or self._in_order):
                self._list_the_best()
        else:
            self._by_listing()
            self.bound = self.cost

    def _by_listing(self) -> None:
        costs_of = self._scorer()
        job = Job(self.problem, in_order=self._in_order, timed=True)
        relisting = bool(self.best)  # CP-SAT's board will come round again, in its place
        for batch in listing(self.engine, job, self.run, self._jobs):
            costs = call(self.run, lambda boards=batch: costs_of(boards))  # type: ignore[misc]
            cost = int(costs.min())
            if cost == _NO_COST or cost > self.cost:
                continue
            if cost < self.cost or relisting:
                self._improve(batch[costs == cost], cost)
            elif self.wants_all:
                self.best.append(batch[costs == cost])
            relisting = False

    def _scorer(self) -> Callable[[Batch], np.typing.NDArray[np.int64]]:
        if self.engine != "backtrack":
            return lambda boards: np.array([self._cost_of(b) for b in boards.tolist()], np.int64)
        with self.run.off_the_clock():
            native = call(
                self.run, lambda: import_module("cp_queens.engines.backtrack.interpreter")
            )
            call(self.run, native.load_scorer)
        score = native.Scorer(self._objective.formula.tree, self.problem.n)

        def costs_of(boards: Batch) -> np.typing.NDArray[np.int64]:
            values = score(boards)
            return np.where(values == native.UNDEFINED, _NO_COST, self._objective.sign * values)

        return costs_of

    def _cost_of(self, columns: list[int] | tuple[int, ...]) -> int:
        value = self._objective.formula.value(columns)
        return _NO_COST if value is None else self._objective.sign * value

    def _by_cpsat(self) -> bool:
        """False if Python that CP-SAT cannot see rejects so many optima that listing is better."""
        with self.run.off_the_clock():
            call(self.run, lambda: import_module("cp_queens.engines.cpsat.optimizing"))
        from cp_queens.engines.cpsat.optimizing import Minimizer

        minimizer = call(self.run, lambda: Minimizer(shapes_of(self.problem), self._objective))
        rejected: list[tuple[int, ...]] = []

        def consider(found: list[tuple[int, ...]]) -> None:
            self.bound = int(max(self.bound, min(minimizer.bound, self.cost)))
            for columns in found:
                board = as_batch(columns, self.problem.n)
                if python_accepts(self.problem, board, posted=True)[0]:
                    self._improve(board, self._cost_of(columns))
                else:
                    rejected.append(columns)

        for _ in range(_MAX_REJECTED_OPTIMA):
            effort: Effort = Counter()
            search = minimizer.search(self.cost if self.best else None, rejected.copy(), effort)
            rejected.clear()
            try:
                exhaust(self.run, search, consider)
            finally:
                self.run.add_effort(effort)
            if not rejected or self._cost_of(rejected[-1]) >= self.cost:
                return True
        return False

    def _list_the_best(self) -> None:
        """An objective would end CP-SAT's enumeration at one board, so it becomes a constraint."""
        only_best: Formula = replace(self._objective.formula, equals=self.value(self.cost))
        limit = None if self.wants_all else 1
        job = Job(self.problem.require(only_best), in_order=self._in_order, limit=limit, timed=True)
        listed: list[Batch] = []
        with closing(first_boards(listing("cp", job, self.run, self._jobs), limit)) as batches:
            for batch in batches:
                listed.append(batch)
                self.best = listed

    def _improve(self, boards: Batch, cost: int) -> None:
        is_news = cost < self.cost
        self.best, self.cost = [boards if self.wants_all else boards[:1]], cost
        if is_news and not self._quiet:
            self.run.monitor.remark(
                f"Found {self.value(cost)} after {self.run.seconds:.2f} s; "
                f"the bound is {self.value(self.bound)}."
            )


def _confirm(first: _Search, second: _Search) -> None:
    second.find()
    if first.cost != second.cost:
        claims = [
            f"{s.engine} gives {s.value(s.cost) if s.best else 'no board'}" for s in (first, second)
        ]
        raise DisagreementError(f"the cross-check failed: {' but '.join(claims)}")
    answers = (Answer(search.engine, search.best, search.wants_all) for search in (first, second))
    compare_answers(first.problem, next(answers), next(answers), first.run)

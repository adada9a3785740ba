"""Two ways to find the best boards. Both minimise a cost: the objective, negated to maximise."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from cp_queens.board import Batch, as_batch
from cp_queens.constraints.formula import Objective
from cp_queens.engines.protocol import Job
from cp_queens.parallel.threads import call, exhaust, preload
from cp_queens.problem import Problem, shapes_of
from cp_queens.run import Effort, Run
from cp_queens.tasks.listing import first_boards, listing
from cp_queens.tasks.sieve import python_accepts
from cp_queens.tasks.solve import MAX_SORTED_SIZE

if TYPE_CHECKING:
    from cp_queens.engines.cpsat.optimizing import Minimizer

_NO_COST = 2**62  # of no board, or of one on which the objective is undefined
_MAX_SOLVES = 16  # when one solve for each board is not enough, listing is better
_QUICKLY_LISTED_SIZE = 10


class BestBoards:
    """Scores every solution. What is found so far is always in `boards`, `cost` and `bound`."""

    def __init__(
        self,
        engine: str,
        problem: Problem,
        objective: Objective,
        wants_all: bool,
        run: Run,
        jobs: int,
    ) -> None:
        self.engine, self.problem, self.wants_all, self.run = engine, problem, wants_all, run
        self.is_quiet = False
        self._objective, self._jobs = objective, jobs
        self._in_order = problem.n <= MAX_SORTED_SIZE
        tree = objective.formula.tree
        self.boards: list[Batch] = []
        self.cost = _NO_COST
        self.bound = min(objective.sign * tree.low, objective.sign * tree.high)

    def value(self, cost: int) -> int | None:
        return None if cost == _NO_COST else self._objective.sign * cost

    def find(self) -> None:
        costs_of = self._scorer()
        job = Job(self.problem, in_order=self._in_order, timed=True)
        is_first = True  # a board from before this listing will come round again, in its place
        with closing(listing(self.engine, job, self.run, self._jobs)) as batches:
            for batch in batches:
                costs = call(self.run, partial(costs_of, batch))
                cost = int(costs.min())
                if cost == _NO_COST or cost > self.cost:
                    continue
                if cost < self.cost or is_first:
                    self._improve(batch[costs == cost], cost)
                elif self.wants_all:
                    self.boards.append(batch[costs == cost])
                is_first = False
        self.bound = self.cost

    def _scorer(self) -> Callable[[Batch], NDArray[np.int64]]:
        if self.engine != "backtrack":
            return lambda boards: np.array([*map(self._cost_of, boards.tolist())], np.int64)
        preload(self.run, "cp_queens.engines.backtrack.interpreter", "load_scorer")
        from cp_queens.engines.backtrack.interpreter import UNDEFINED, Scorer

        score = Scorer(self._objective.formula.tree, self.problem.n)
        sign = self._objective.sign
        return lambda boards: np.where((v := score(boards)) == UNDEFINED, _NO_COST, sign * v)

    def _cost_of(self, columns: Sequence[int]) -> int:
        value = self._objective.formula.value(columns)
        return _NO_COST if value is None else self._objective.sign * value

    def _improve(self, boards: Batch, cost: int) -> None:
        is_news = cost < self.cost
        self.boards, self.cost = [boards if self.wants_all else boards[:1]], cost
        if is_news and not self.is_quiet:
            self.run.monitor.remark(
                f"Found {self.value(cost)} after {self.run.seconds:.2f} s; "
                f"the bound is {self.value(self.bound)}."
            )


class BestByCpSat(BestBoards):
    """CP-SAT optimises. It cannot see a rule that has only `holds`, so its boards are sieved."""

    def find(self) -> None:
        preload(self.run, "cp_queens.engines.cpsat.optimizing")
        if not self._prove_optimum():
            super().find()
            return
        self.bound = self.cost
        is_small = self.problem.n <= _QUICKLY_LISTED_SIZE
        if self.boards and (is_small or (self.wants_all and not self._find_ties())):
            self._list_ties()

    def _prove_optimum(self) -> bool:
        minimizer = self._minimizer()
        rejected: list[tuple[int, ...]] = []

        def consider(found: list[tuple[int, ...]]) -> None:
            self.bound = int(max(self.bound, min(minimizer.bound, self.cost)))
            for columns in found:
                if self._is_accepted(columns):
                    self._improve(as_batch(columns, self.problem.n), self._cost_of(columns))
                else:
                    rejected.append(columns)

        for _ in range(_MAX_SOLVES):
            minimizer.restrict(self.cost if self.boards else None, rejected)
            rejected.clear()
            self._solve(minimizer, consider)
            if not rejected or self._cost_of(rejected[-1]) >= self.cost:
                return True
        return False

    def _find_ties(self) -> bool:
        """One solve a board, which keeps the objective's bounds at work. False if too many."""
        minimizer = self._minimizer()
        found = [tuple(self.boards[0][0].tolist())]
        ties = found.copy()
        for _ in range(_MAX_SOLVES):
            minimizer.restrict(self.cost + 1, found)
            found.clear()
            self._solve(minimizer, found.extend)
            if not found:
                return True
            ties += filter(self._is_accepted, found)
            self.boards = [as_batch(sorted(ties), self.problem.n)]
        return False

    def _list_ties(self) -> None:
        """An objective would end CP-SAT's enumeration at one board, so it becomes a constraint."""
        only_best = replace(self._objective.formula, equals=self.value(self.cost))
        limit = None if self.wants_all else 1
        job = Job(self.problem.require(only_best), in_order=self._in_order, limit=limit)
        listed: list[Batch] = []
        with closing(first_boards(listing("cp", job, self.run, self._jobs), limit)) as batches:
            for batch in batches:
                listed.append(batch)
                self.boards = listed

    def _minimizer(self) -> "Minimizer":
        from cp_queens.engines.cpsat.optimizing import Minimizer

        return call(self.run, partial(Minimizer, shapes_of(self.problem), self._objective))

    def _solve(
        self, minimizer: "Minimizer", on_boards: Callable[[list[tuple[int, ...]]], None]
    ) -> None:
        effort: Effort = Counter()
        try:
            exhaust(self.run, minimizer.search(effort), on_boards)
        finally:
            self.run.add_effort(effort)

    def _is_accepted(self, columns: tuple[int, ...]) -> bool:
        return bool(python_accepts(self.problem, as_batch(columns, self.problem.n), posted=True)[0])


def best_boards(
    engine: str, problem: Problem, objective: Objective, wants_all: bool, run: Run, jobs: int
) -> BestBoards:
    kind = BestByCpSat if engine in ("cp", "cp-plain") else BestBoards
    return kind(engine, problem, objective, wants_all, run, jobs)

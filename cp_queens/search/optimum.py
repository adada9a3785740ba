"""Finding the best boards, by branch and bound or by scoring every solution.

All of this minimises a cost, which is the objective, negated if that is to be maximised.
"""

import threading
from contextlib import closing
from copy import copy
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from cp_queens.checker import checker_of
from cp_queens.engines.auto import Contenders, is_quick
from cp_queens.engines.catalog import Engine
from cp_queens.engines.protocols import NO_COST, Bounds, Effort
from cp_queens.problems.board import Batch
from cp_queens.problems.formula import Score
from cp_queens.search.listing.boards import first_boards, in_sorted_order, listing, prepare
from cp_queens.search.listing.filtering import SolutionFilter
from cp_queens.search.query import Query, model_of
from cp_queens.search.run.racing import Contender, race
from cp_queens.search.run.run import Run


class Best:
    """The incumbent: the best `boards` so far, their `cost`, and a `bound` that no board beats.

    The checker works out each board's cost, so no engine's arithmetic reaches the result. Only
    boards that cost less than `below` are taken; with `keeps_ties`, also those that cost as much.
    """

    def __init__(self, query: Query, run: Run, *, below: int = NO_COST, is_quiet: bool) -> None:
        assert query.model.cost and query.problem.objective
        self._checker = checker_of(query.problem)
        self._objective = query.problem.objective
        self._run = run
        self._is_quiet = is_quiet
        self.boards: list[Batch] = []
        self.cost = below
        self.bound = query.model.least_cost
        self.keeps_ties = False
        self._lock = threading.Lock()  # engines in a race offer boards at the same time

    def quiet_copy(self) -> "Best":
        """Return an incumbent that starts as this one, and does not announce its boards."""
        other = copy(self)
        other.boards = list(self.boards)
        other._is_quiet = True
        other._lock = threading.Lock()
        return other

    def settle_on(self, proved: "Best") -> None:
        """Take the boards of an incumbent that is proved best, in place of any that tie."""
        with self._lock:
            self.boards = proved.boards
            self.cost = proved.cost

    @property
    def ceiling(self) -> int:
        """The cost below which a board is of interest."""
        if self.keeps_ties:
            return min(NO_COST, self.cost + 1)
        return self.cost

    def value(self, cost: int) -> Score | None:
        """Return a cost as the value of the user's objective, or None for NO_COST."""
        if cost == NO_COST:
            return None
        return self._objective.score(self._objective.sign * cost)

    def costs(self, boards: Batch) -> NDArray[np.int64]:
        """Return each board's cost, which is NO_COST where the objective is undefined."""
        values, is_defined = self._checker.objective(boards)
        return np.where(is_defined, self._objective.sign * values, NO_COST)

    def take(self, boards: Batch) -> bool:
        """Keep the best of some solutions, if it is better than the incumbent or a wanted tie.

        Return whether it is better.
        """
        costs = self.costs(boards)
        cost = int(costs.min(initial=NO_COST))
        return self.take_at(cost, boards[costs == cost])

    def take_at(self, cost: int, best: Batch) -> bool:
        """Keep some solutions of one cost, if they beat the incumbent or are wanted ties.

        The cost must come from the checker. Return whether they are better.
        """
        with self._lock:
            if cost >= self.ceiling:
                return False
            if cost == self.cost:
                self.boards.append(best)
                return False
            self.boards = [best] if self.keeps_ties else [best[:1]]
            self.cost = cost
        if not self._is_quiet:
            self._run.observer.remark(
                f"Found {self.value(cost)} after {self._run.seconds:.2f} s; "
                f"the bound is {self.value(min(self.bound, cost))}."
            )
        return True

    def raise_bound(self, bound: int) -> None:
        """Take note that an engine has no board left to offer that costs less than `bound`."""
        with self._lock:
            self.bound = min(max(self.bound, bound), self.cost)


class _Entrant(Contender[int]):
    """One engine's search for the optimum, and its incumbent.

    In a race, each engine has an incumbent of its own, and so searches just as it would alone. To
    share boards would let timing decide, and CP-SAT is often slower below a ceiling that it did not
    reach itself. The common incumbent only collects them, for the user to see and a stop to leave.

    With `shares_proof`, an engine has the answer once its board is proved best by any of them. Its
    work then counts up to that board, so it does not matter when the proof came.
    """

    def __init__(
        self,
        engine: Engine,
        query: Query,
        common: Best,
        run: Run,
        *,
        is_alone: bool,
        shares_proof: bool,
    ) -> None:
        super().__init__(engine, self._start_optimizer, self._is_proof)
        self._query = query
        self._filter = SolutionFilter(engine, query)
        self._common = common
        self._run = run
        self._is_alone = is_alone
        self._before_the_race = common.quiet_copy()
        self.own = common
        self._shares_proof = shares_proof and self.can_pause  # or its work is not known
        self._latest_find: tuple[int, float] | None = None  # its cost, and the work up to it

    def work_to_answer(self) -> float:
        if self._shares_proof and self._latest_find:
            cost, work = self._latest_find
            if cost <= self._common.bound:
                return work
        return super().work_to_answer()

    @property
    def ceiling(self) -> int:
        return self.own.ceiling

    def offer(self, boards: Batch) -> None:
        for kept in self._filter.in_a_turn(boards, self.effort):
            is_better = self.own.take(kept)
            if is_better and not self._is_alone:
                self._latest_find = self.own.cost, self.work
                self._common.take_at(self.own.cost, self.own.boards[0])
            self._run.check()

    def _start_optimizer(self, effort: Effort) -> Bounds:
        if not self._is_alone:
            self.own = self._before_the_race.quiet_copy()
        assert self.engine.entry.optimizer
        optimizer = prepare(self.engine, self.engine.entry.optimizer, self._query, self._run)
        return self._to_the_end(optimizer.improve(self, effort))

    def _to_the_end(self, bounds: Bounds) -> Bounds:
        yield from bounds
        self._common.raise_bound(self.own.cost)

    def _is_proof(self, contender: Contender[int], bound: int) -> bool:
        self._common.raise_bound(min(bound, self.own.cost))
        return max(bound, self._query.model.least_cost) >= self.own.ceiling


class OptimumSearch:
    """Drives an incumbent to the optimum. `engine` is the one that answered, once it is known."""

    def __init__(self, engines: Contenders, query: Query, best: Best, run: Run, jobs: int) -> None:
        self.engine = engines[0]
        self.engines = engines
        self._query = query
        self._best = best
        self._run = run
        self._jobs = jobs

    def find(self, *, wants_all: bool) -> None:
        """Prove the optimum, and leave one best board in the incumbent, or all of them.

        Where it costs little, the one board is the first of the best in sorted order.
        """
        if not self.engine.entry.optimizer:
            self._best.keeps_ties = wants_all
            self.prove()
            return
        # To list ties or to cross-check, the engine that answers must be the one with the proof.
        self.prove(shares_proof=self._query.use_symmetry and not wants_all)
        if not self._best.boards:
            return
        keeps_order = self.engine.keeps_order(replace(self._query, in_order=True, timed=True))
        if keeps_order and is_quick(self.engine, self._query.model):
            self._list_ties(limit=None if wants_all else 1)
        elif wants_all:
            self._collect_ties()

    def prove(self, *, shares_proof: bool = False) -> None:
        """Improve the incumbent until no board is better."""
        if self.engine.entry.optimizer:
            self._improve(self.engines, self._query, self._best, shares_proof=shares_proof)
        else:
            self._score_every_board()
        self._best.bound = self._best.cost

    def _improve(
        self, engines: Contenders, query: Query, best: Best, *, shares_proof: bool = False
    ) -> None:
        """Run the engines' optimisers, and leave the winner's board in the incumbent."""
        options = {"is_alone": len(engines) == 1, "shares_proof": shares_proof}
        entrants = {each: _Entrant(each, query, best, self._run, **options) for each in engines}
        winner = race(list(entrants.values()), query.model, self._run)
        winner.retire()
        self._run.add_effort(winner.effort)
        self.engine = winner.engine
        best.settle_on(entrants[winner.engine].own)

    def _score_every_board(self) -> None:
        """List every solution and keep the best, for an engine that has no optimiser."""
        in_order = self._query.problem.layout.is_sorted_by_default
        query = replace(self._query, in_order=in_order, timed=True)
        with closing(listing(self.engine, query, self._run, self._jobs)) as batches:
            for batch in batches:
                self._run.call(partial(self._best.take, batch))

    def _list_ties(self, limit: int | None) -> None:
        """Replace the incumbent's boards by the first of the best ones, in sorted order."""
        query = replace(self._only_the_best(), in_order=True, limit=limit, timed=True)
        search = listing(self.engine, query, self._run, self._jobs)
        listed: list[Batch] = []
        with closing(first_boards(search, limit)) as ties:
            for batch in ties:
                listed.append(batch)
                self._best.boards = listed  # not sooner, or a stop could leave no board

    def _only_the_best(self) -> Query:
        """Return the query in which the objective is a constraint: to equal the incumbent's."""
        problem = self._query.problem
        assert problem.objective
        value = problem.objective.sign * self._best.cost
        best = problem.require(replace(problem.objective.formula, equals=value))
        return replace(self._query, problem=best, model=model_of(best, self._run))

    def one_of_each_class(self) -> list[Batch]:
        """Return the smallest best board of each class. An image that is worse does not count."""
        if not self._best.boards:
            return []
        solution_filter = SolutionFilter(self.engine, self._only_the_best())
        smallest = [solution_filter.smallest_of_each_class(batch) for batch in self._best.boards]
        return [batch for batch in smallest if len(batch)]

    def _collect_ties(self) -> None:
        """Find all the best boards by running the optimiser again, whose bounds still prune."""
        ties = Best(self._query, self._run, below=self._best.cost, is_quiet=True)
        ties.keeps_ties = True
        try:
            self._improve([self.engine], replace(self._query, use_symmetry=False), ties)
        finally:
            if ties.boards:
                self._best.boards = [in_sorted_order(ties.boards)]

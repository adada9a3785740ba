"""Finding the best boards. All of this minimises a cost: the objective, negated to maximise."""

from contextlib import closing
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
from cp_queens.search.listing.sieve import Sieve
from cp_queens.search.query import Query, model_of
from cp_queens.search.run.run import Run
from cp_queens.search.run.turns import Contender, take_turns


class Best:
    """The incumbent: what is found so far is always in `boards`, `cost` and `bound`.

    The checker works out each board's cost, so no engine's arithmetic reaches the result.
    """

    def __init__(self, query: Query, run: Run, *, below: int = NO_COST, is_quiet: bool) -> None:
        model, problem = query.model, query.problem
        assert model.cost and problem.objective
        self._checker, self._objective = checker_of(problem), problem.objective
        self._run, self._is_quiet = run, is_quiet
        self.boards: list[Batch] = []
        self.cost, self.bound = below, model.cost.low
        self.keeps_ties = False

    @property
    def ceiling(self) -> int:
        return min(NO_COST, self.cost + self.keeps_ties)

    def value(self, cost: int) -> Score | None:
        return None if cost == NO_COST else self._objective.score(self._objective.sign * cost)

    def costs(self, boards: Batch) -> NDArray[np.int64]:
        values, is_defined = self._checker.objective(boards)
        return np.where(is_defined, self._objective.sign * values, NO_COST)

    def take(self, boards: Batch) -> None:
        """Consider some solutions."""
        costs = self.costs(boards)
        cost = int(costs.min(initial=NO_COST))
        if cost >= self.ceiling:
            return
        best = boards[costs == cost]
        if cost == self.cost:
            self.boards.append(best)
            return
        self.boards, self.cost = [best if self.keeps_ties else best[:1]], cost
        if not self._is_quiet:
            self._run.observer.remark(
                f"Found {self.value(cost)} after {self._run.seconds:.2f} s; "
                f"the bound is {self.value(min(self.bound, cost))}."
            )

    def raise_bound(self, bound: int) -> None:
        self.bound = min(max(self.bound, bound), self.cost)


class _Offers:
    """The incumbent as one engine sees it."""

    def __init__(self, best: Best, sieve: Sieve, effort: Effort, run: Run) -> None:
        self._best, self._sieve, self._effort, self._run = best, sieve, effort, run

    @property
    def ceiling(self) -> int:
        return self._best.ceiling

    def offer(self, boards: Batch) -> None:
        for kept in self._sieve.in_a_turn(boards, self._effort):
            self._best.take(kept)
            self._run.check()


class OptimumSearch:
    """`engine` is the one that answered, once that is known."""

    def __init__(self, engines: Contenders, query: Query, best: Best, run: Run, jobs: int) -> None:
        self.engine, self._engines = engines[0], engines
        self._query, self._best, self._run, self._jobs = query, best, run, jobs

    def find(self, *, wants_all: bool) -> None:
        """Where it costs little, the one board is the first of the best ones in sorted order."""
        if not self.engine.entry.optimizer:
            self._best.keeps_ties = wants_all
            self.prove()
            return
        self.prove()
        keeps_order = self.engine.keeps_order(replace(self._query, in_order=True, timed=True))
        if self._best.boards and keeps_order and is_quick(self.engine, self._query.model):
            self._list_ties(limit=None if wants_all else 1)
        elif self._best.boards and wants_all:
            self._collect_ties()

    def prove(self) -> None:
        """Improve the incumbent until no board is better."""
        if self.engine.entry.optimizer:
            self._improve(self._engines, self._query, self._best)
        else:
            self._score_every_board()
        self._best.bound = self._best.cost

    def _improve(self, engines: Contenders, query: Query, best: Best) -> None:
        """Engines that take turns share the incumbent and the bound."""

        def start(engine: Engine, effort: Effort) -> Bounds:
            assert engine.entry.optimizer
            optimizer = prepare(engine, engine.entry.optimizer, query, self._run)
            offers = _Offers(best, Sieve(engine, query), effort, self._run)
            return optimizer.improve(offers, effort)

        def is_proof(_: object, bound: int) -> bool:
            best.raise_bound(bound)
            return best.bound >= best.ceiling

        contenders = [Contender(engine, partial(start, engine)) for engine in engines]
        winner = take_turns(contenders, self._run, is_proof)
        winner.retire()
        self._run.add_effort(winner.effort)
        self.engine = winner.engine

    def _score_every_board(self) -> None:
        query = replace(
            self._query, in_order=self._query.problem.layout.is_sorted_by_default, timed=True
        )
        with closing(listing(self.engine, query, self._run, self._jobs)) as batches:
            for batch in batches:
                self._run.call(partial(self._best.take, batch))

    def _list_ties(self, limit: int | None) -> None:
        """The objective becomes a constraint."""
        query = replace(
            self._only_the_best(),
            in_order=True,
            limit=limit,
            timed=True,
        )
        listed: list[Batch] = []
        with closing(
            first_boards(listing(self.engine, query, self._run, self._jobs), limit)
        ) as ties:
            for batch in ties:
                listed.append(batch)
                self._best.boards = listed

    def _only_the_best(self) -> Query:
        problem = self._query.problem
        assert problem.objective
        value = problem.objective.sign * self._best.cost
        best = problem.require(replace(problem.objective.formula, equals=value))
        return replace(self._query, problem=best, model=model_of(best, self._run))

    def one_of_each_class(self) -> list[Batch]:
        """An image that is not among the best does not count."""
        if not self._best.boards:
            return []
        sieve = Sieve(self.engine, self._only_the_best())
        return list(filter(len, map(sieve.smallest_of_each_class, self._best.boards)))

    def _collect_ties(self) -> None:
        """By the optimiser again, which keeps its bounds at work."""
        ties = Best(self._query, self._run, below=self._best.cost, is_quiet=True)
        ties.keeps_ties = True
        try:
            self._improve([self.engine], replace(self._query, use_symmetry=False), ties)
        finally:
            if ties.boards:
                self._best.boards = [in_sorted_order(ties.boards)]

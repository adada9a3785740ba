"""Counts the solutions of a query: on threads or a cluster, and by symmetry where it applies."""

import math
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from cp_queens.engines.auto import Contenders
from cp_queens.engines.catalog import MAX_OPEN_ROWS, Engine, Trait
from cp_queens.engines.loaders import Maker
from cp_queens.engines.protocols import (
    Effort,
    Job,
    Lister,
    Subproblem,
    Summarizer,
    Tallier,
    Tallies,
    Working,
)
from cp_queens.expressions import build
from cp_queens.model.passes import simplified
from cp_queens.observer import Observer
from cp_queens.problems.formula import Formula
from cp_queens.problems.problem import AnyProblem, Problem
from cp_queens.problems.symmetry import ALL_SYMMETRIES
from cp_queens.search.counting.cluster import ClusterPool
from cp_queens.search.counting.dispatch import Dispatcher
from cp_queens.search.counting.ledger import Ledger
from cp_queens.search.counting.pool import Pool, Tally, ThreadPool
from cp_queens.search.counting.summaries import listers, summarize
from cp_queens.search.listing.boards import number_of_boards, prepare
from cp_queens.search.listing.filtering import SolutionFilter
from cp_queens.search.listing.race import Race
from cp_queens.search.query import Query, model_of
from cp_queens.search.run.run import Run


@dataclass(frozen=True)
class Workers:
    """Who counts: so many threads, or else the cluster whose scheduler is at an address."""

    jobs: int
    scheduler: str | None
    # In a checkpoint or on a cluster, a subproblem that takes more seconds than this is split.
    patience: float = 2.0


class Counting:
    """One count. `found` is a lower bound until `count` has ended; `engine` is the one that counts.

    With `unique` it counts classes: by Burnside's lemma where that applies, and otherwise by
    counting only the smallest solution of each, which `filters_classes` says.
    """

    def __init__(
        self, engines: Contenders, query: Query, workers: Workers, *, unique: bool
    ) -> None:
        self.engine = engines[0]
        self._engines = engines
        self._workers = workers
        use_symmetry = query.use_symmetry and not self.engine.has(Trait.IGNORES_SYMMETRY)
        self._uses_burnside = unique and use_symmetry and _burnside_applies(query)
        self.filters_classes = unique and not self._uses_burnside
        self._query = replace(
            query, counting=True, use_symmetry=use_symmetry and not self.filters_classes
        )
        self._total = 0
        self._symmetric = 0

    @property
    def found(self) -> int:
        if not self._uses_burnside:
            return self._total
        return (self._total + self._symmetric + 7) // 8  # rounding up matters only to a lower bound

    def count(self, ledger: Ledger, run: Run) -> None:
        """Finish the count that a ledger holds, which may be a new one."""
        run.found = ledger.total
        try:
            run.found = self._count(ledger, run)
        finally:
            self._total = max(self._total, run.found)
        if self._uses_burnside:
            run.activity = "counting the symmetric boards"
            self._symmetric = _symmetric_boards(
                self.engine, self._query.problem, self._workers, run
            )

    def _count(self, ledger: Ledger, run: Run) -> int:
        """Count without a search if an engine can; else by a race, or by one engine's tallies."""
        others = listers(self._engines)
        counts = summarize(self.engine, self._query, run, _count_all, may_give_up=bool(others))
        if counts is not None:
            return sum(counts.values())
        self.engine = others[0]
        # A race is neither recorded nor shared with a cluster, so it has no place in a long count.
        if len(others) > 1 and not _is_long(ledger, self._workers):
            total = self._race(others, run)
            if total is not None:
                return total
        return _tally(self.engine, self._query, self.filters_classes, ledger, self._workers, run)

    def _race(self, engines: Contenders, run: Run) -> int | None:
        """Let a race choose the engine. Return the count if the winner has finished already."""
        race = Race(engines, self._query, run, unique=self.filters_classes, for_all=True)
        try:
            is_finished = race.decide()
        finally:
            self.engine = race.leader
            self._total = number_of_boards(race.found)
        if is_finished:
            return number_of_boards(race.boards())
        race.abandon()
        return None


def _is_long(ledger: Ledger, workers: Workers) -> bool:
    """Return whether a count has a checkpoint or runs on a cluster."""
    return ledger.is_stored or workers.scheduler is not None


def _count_all(summarizer: Summarizer, effort: Effort) -> Working[dict[int | None, int]]:
    return summarizer.counts_by(build.TRUE, effort)


def _tally(
    engine: Engine, query: Query, unique: bool, ledger: Ledger, workers: Workers, run: Run
) -> int:
    """Have the workers finish a ledger, and return its total.

    If the run stops first, `run.found` is a lower bound.
    """
    solution_filter = SolutionFilter(engine, query, unique=unique)
    tallier = prepare(engine, partial(_load, engine, solution_filter), query, run)
    patience = workers.patience if _is_long(ledger, workers) else math.inf
    dispatcher = Dispatcher(ledger, tallier, run, patience)
    if ledger.pending:
        pool: Pool
        if workers.scheduler is None:
            pool = ThreadPool(tallier.tally, workers.jobs)
        else:
            # A tree can be too deep to pickle, so each worker lowers the problem anew.
            make_tally = partial(
                _worker_tally, engine, query.problem, query.use_symmetry, query.seed, unique
            )
            pool = ClusterPool(workers.scheduler, make_tally, run)
        dispatcher.count(pool)
    return ledger.total


def _burnside_applies(query: Query) -> bool:
    """Return whether the classes can be counted by Burnside's lemma.

    That says that their number is the average number of solutions that a symmetry leaves alone. No
    reflection leaves one alone, since a queen would attack her own image. So it is enough to count
    all solutions, those that a half turn keeps, and those that the quarter turns keep.

    Which counts this covers is a part of the checkpoint format.
    """
    model, problem = query.model, query.problem
    return (
        isinstance(problem, Problem)
        and not any(isinstance(rule, Formula) for rule in problem.constraints)
        and model.piece.has_both_diagonals
        and 1 < model.n <= MAX_OPEN_ROWS
        and model.symmetries == ALL_SYMMETRIES
    )


def _symmetric_boards(engine: Engine, problem: AnyProblem, workers: Workers, run: Run) -> int:
    """Return what Burnside's lemma adds to the count of all solutions, before it divides by 8."""

    def kept_by(degrees: int) -> int:
        turned = problem.require(f"symmetric({degrees})")
        query = Query(model_of(turned, run), problem=turned, counting=True)
        return _tally(engine, query, False, Ledger(), workers, run)

    return kept_by(180) + 2 * kept_by(90)


class _ListingTallier:
    """A Tallier that lists the boards, and counts those that pass a filter."""

    def __init__(self, lister: Lister, solution_filter: SolutionFilter) -> None:
        self._lister = lister
        self._filter = solution_filter
        self.is_large = lister.is_large
        self.can_split = lister.can_split
        self.split = lister.split

    def tally(self, subproblem: Subproblem, effort: Effort) -> Tallies:
        with closing(self._filter.apply(self._lister.boards(subproblem, effort))) as batches:
            yield from map(len, batches)


def _load(
    engine: Engine, solution_filter: SolutionFilter, job: Job, observer: Observer
) -> Maker[Tallier]:
    """Load the engine's own tallier, or its lister if it has none or boards must be filtered."""
    if solution_filter.keeps_all and engine.entry.tallier:
        return engine.entry.tallier(job, observer)
    make = engine.lister(job, observer)
    return lambda job: _ListingTallier(make(job), solution_filter)


def _worker_tally(
    engine: Engine, problem: AnyProblem, use_symmetry: bool, seed: int | None, unique: bool
) -> Tally:
    """Set up an engine for the count, on a worker of a cluster."""
    query = Query(
        simplified(problem), problem=problem, counting=True, use_symmetry=use_symmetry, seed=seed
    )
    job = engine.own_job(query)
    make = _load(engine, SolutionFilter(engine, query, unique=unique), job, Observer())
    return make(job).tally

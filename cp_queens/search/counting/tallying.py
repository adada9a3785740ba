"""The count of a job from one engine: on threads or a cluster, by symmetry where it applies."""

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
from cp_queens.search.counting.dispatch import Dispatcher, Ledger, Pool, Tally, ThreadPool
from cp_queens.search.counting.summaries import listers, summarize
from cp_queens.search.listing.boards import prepare
from cp_queens.search.listing.finding import Race
from cp_queens.search.listing.sieve import Sieve
from cp_queens.search.query import Query, model_of
from cp_queens.search.run.run import Run


@dataclass(frozen=True)
class Workers:
    jobs: int
    scheduler: str | None


class Counting:
    """`found` is a lower bound until `count` has ended; `engine` is the one that counts."""

    def __init__(
        self,
        engines: Contenders,
        query: Query,
        workers: Workers,
        *,
        unique: bool,
    ) -> None:
        self.engine, self._engines, self._workers = engines[0], engines, workers
        use_symmetry = query.use_symmetry and not self.engine.has(Trait.IGNORES_SYMMETRY)
        self._uses_burnside = unique and use_symmetry and _burnside_applies(query)

        self.sieves_classes = unique and not self._uses_burnside
        self._query = replace(
            query, counting=True, use_symmetry=use_symmetry and not self.sieves_classes
        )
        self._total = self._symmetric = 0

    @property
    def found(self) -> int:
        if not self._uses_burnside:
            return self._total
        return -(-(self._total + self._symmetric) // 8)  # rounding up matters only to a lower bound

    def count(self, ledger: Ledger, run: Run) -> None:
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
        others = listers(self._engines)
        counts = summarize(self.engine, self._query, run, _count_all, may_give_up=bool(others))
        if counts is not None:
            return sum(counts.values())
        self.engine, self._engines = others[0], others
        # A race is neither recorded nor shared with a cluster, so it has no place in a long count.
        if len(self._engines) > 1 and not ledger.is_stored and self._workers.scheduler is None:
            race = Race(self._engines, self._query, run, unique=self.sieves_classes, for_all=True)
            try:
                is_finished = race.decide()
            finally:
                self.engine, self._total = race.leader, sum(map(len, race.found))
            if is_finished:
                return sum(map(len, race.boards()))
            race.abandon()
        return _tally(self.engine, self._query, self.sieves_classes, ledger, self._workers, run)


def _count_all(summarizer: Summarizer, effort: Effort) -> Working[dict[int | None, int]]:
    return summarizer.counts_by(build.TRUE, effort)


def _tally(
    engine: Engine, query: Query, unique: bool, ledger: Ledger, workers: Workers, run: Run
) -> int:
    """If the run stops first, `run.found` is a lower bound."""
    tallier = prepare(
        engine, partial(_load, engine, Sieve(engine, query, unique=unique)), query, run
    )
    keep_short = workers.scheduler is not None or ledger.is_stored
    dispatcher = Dispatcher(ledger, tallier, run, keep_short=keep_short)
    if ledger.pending:
        pool: Pool
        if workers.scheduler is None:
            pool = ThreadPool(tallier.tally, workers.jobs)
        else:
            # A tree can be too deep to pickle, so each worker lowers the problem anew.
            options = query.problem, query.use_symmetry, query.seed, unique
            pool = ClusterPool(workers.scheduler, partial(_worker_tally, engine, *options), run)
        dispatcher.count(pool)
    return ledger.total


def _burnside_applies(query: Query) -> bool:
    """The number of classes is the average number of solutions that a symmetry leaves alone.

    No reflection leaves one alone, since a queen would attack her own image, so it is enough to
    count all solutions, those that a half turn keeps, and those that the quarter turns keep.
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
    """What Burnside's lemma adds to the count of all solutions, before it divides by 8."""

    def kept_by(degrees: int) -> int:
        turned = problem.require(f"symmetric({degrees})")
        query = Query(model_of(turned, run), problem=turned, counting=True)
        return _tally(engine, query, False, Ledger(), workers, run)

    return kept_by(180) + 2 * kept_by(90)


class _ListingTallier:
    """Counts the boards that get through the sieve."""

    def __init__(self, lister: Lister, sieve: Sieve) -> None:
        self._lister, self._sieve = lister, sieve
        self.is_large, self.can_split, self.split = lister.is_large, lister.can_split, lister.split

    def tally(self, subproblem: Subproblem, effort: Effort) -> Tallies:
        with closing(self._sieve.sifted(self._lister.boards(subproblem, effort))) as batches:
            yield from map(len, batches)


def _load(engine: Engine, sieve: Sieve, job: Job, observer: Observer) -> Maker[Tallier]:
    if sieve.keeps_all and engine.entry.tallier:
        return engine.entry.tallier(job, observer)
    make = engine.lister(job, observer)
    return lambda job: _ListingTallier(make(job), sieve)


def _worker_tally(
    engine: Engine, problem: AnyProblem, use_symmetry: bool, seed: int | None, unique: bool
) -> Tally:
    query = Query(
        simplified(problem), problem=problem, counting=True, use_symmetry=use_symmetry, seed=seed
    )
    job = engine.own_job(query)
    make = _load(engine, Sieve(engine, query, unique=unique), job, Observer())
    return make(job).tally

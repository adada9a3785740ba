"""`count`: how many solutions there are."""

import json
import os
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cp_queens.constraints.formula import Formula
from cp_queens.constraints.variants import QUEEN_LIKE
from cp_queens.engines import catalog
from cp_queens.engines.auto import complete_engine
from cp_queens.engines.protocol import Job
from cp_queens.errors import IncompleteError, InputError, quoted
from cp_queens.parallel.checkpoint import Checkpoint
from cp_queens.parallel.cluster import ClusterPool, check_address
from cp_queens.parallel.counting import Dispatcher
from cp_queens.parallel.ledger import Ledger
from cp_queens.parallel.pool import Pool, Tally, ThreadPool
from cp_queens.parallel.threads import thread_count
from cp_queens.problem import Problem, as_problem, shapes_of
from cp_queens.run import Run, Stats, Status, Stopped
from cp_queens.symmetry import ALL_SYMMETRIES
from cp_queens.tasks.listing import prepare
from cp_queens.tasks.sieve import Sieve


@dataclass(frozen=True)
class Count:
    engine: str
    status: Status
    lower_bound: int
    stats: Stats

    @property
    def value(self) -> int:
        """The exact count. Raises IncompleteError unless the status is "complete"."""
        if self.status != "complete":
            raise IncompleteError(
                f"the count is not complete ({self.status}); its lower_bound is {self.lower_bound}"
            )
        return self.lower_bound


def count(
    problem: Problem | int,
    *,
    engine: str = "auto",
    time_limit: float | None = None,
    jobs: int | None = None,
    unique: bool = False,
    checkpoint: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
) -> Count:
    """Count the solutions or, with `unique`, their classes under rotation and reflection."""
    problem = as_problem(problem)
    name, threads = complete_engine(engine, problem, "count"), thread_count(jobs)
    if scheduler is not None:
        check_address(scheduler)
    if not isinstance(checkpoint, str | os.PathLike | None):
        raise InputError(f"a checkpoint is a file's name, not {quoted(checkpoint)}")
    burnside = unique and _burnside_applies(problem)
    sieves_classes = unique and not burnside
    description = _description(problem, sieves_classes) if checkpoint is not None else ""
    run = Run(time_limit, "counting")
    status: Status = "complete"
    total = symmetric = None
    try:
        ledger = Ledger() if checkpoint is None else Checkpoint(Path(checkpoint), description, run)
        with closing(ledger):
            run.found = ledger.total
            total = _count(name, problem, run, threads, ledger, sieves_classes, scheduler)
        if burnside:
            run.activity = "counting the symmetric boards"
            half, quarter = (
                _count(name, problem.require(rule), run, threads, Ledger(), False, scheduler)
                for rule in ("symmetric(180)", "symmetric(90)")
            )
            symmetric = half + 2 * quarter
    except Stopped as stop:
        status = stop.status
    found = (run.found or 0) if total is None else total
    if burnside:
        found = -(-(found + (symmetric or 0)) // 8)  # rounding up matters only to a lower bound
    return Count(name, status, found, run.stats())


def _burnside_applies(problem: Problem) -> bool:
    """The number of classes is the average number of solutions that a symmetry leaves alone.

    No reflection leaves one alone, since a queen would attack her own image, so it is enough to
    count all solutions, those that a half turn keeps, and those that the quarter turns keep.
    Which counts this covers is a part of the checkpoint format: see `_description`.
    """
    return (
        problem.variant in QUEEN_LIKE
        and 1 < problem.n <= catalog.MAX_OPEN_ROWS
        and shapes_of(problem).symmetries == ALL_SYMMETRIES
    )


def _count(
    name: str,
    problem: Problem,
    run: Run,
    jobs: int,
    ledger: Ledger,
    unique: bool,
    scheduler: str | None,
) -> int:
    job = Job(problem, counting=True, shortcuts=not unique)
    engine = prepare(name, job, run)
    keep_short = scheduler is not None or isinstance(ledger, Checkpoint)
    dispatcher = Dispatcher(ledger, engine, run, keep_short=keep_short)
    if ledger.pending:
        pool: Pool
        if scheduler is None:
            pool = ThreadPool(Sieve(engine, unique=unique).tally, jobs)
        else:
            pool = ClusterPool(scheduler, partial(_worker_tally, name, job, unique), run)
        dispatcher.count(pool)
    return ledger.total


def _worker_tally(name: str, job: Job, unique: bool) -> Tally:
    return Sieve(catalog.entry(name).load(job)(job), unique=unique).tally


def _description(problem: Problem, counts_classes: bool) -> str:
    """What a checkpoint's pieces count. Stored files depend on this text staying as it is."""
    shapes = shapes_of(problem)
    if shapes.python:
        raise InputError(
            f"a checkpoint cannot be used with {shapes.python[0]}, because a change to Python "
            "code would go unnoticed; write the rule as an expression"
        )
    facts = {
        "n": problem.n,
        "variant": problem.variant,
        "classes": counts_classes,
        "placed": sorted(shapes.placed.items()),
        "forbidden": sorted(shapes.forbidden),
        "regions": sorted(map(sorted, shapes.groups)),
        "expressions": sorted(r.text for r in problem.constraints if isinstance(r, Formula)),
        "data": dict(sorted(problem.data.items())),
    }
    return json.dumps({key: value for key, value in facts.items() if value}, separators=(",", ":"))

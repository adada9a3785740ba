"""The boards of a job, from one engine. Every task that needs boards gets them here."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

import numpy as np

from cp_queens.engines.catalog import Ability, Engine, Loader, Trait
from cp_queens.engines.protocols import Batches, Effort, Splitter, Subproblem
from cp_queens.problems.board import Batch
from cp_queens.problems.layout import Layout
from cp_queens.problems.symmetry import MIRROR
from cp_queens.search.listing.sieve import Sieve
from cp_queens.search.query import Query
from cp_queens.search.run.ordered import in_order
from cp_queens.search.run.run import Ending, Run

_MAX_MIRRORED_CELLS = 2**22


def prepare(engine: Engine, loader: Loader[Ability], query: Query, run: Run) -> Ability:
    """Return an engine that is set up for a query. Importing and compiling are not search time."""
    job = run.call(lambda: engine.own_job(query))
    with run.off_the_clock():
        make = run.call(lambda: loader(job, run.observer))
    return run.call(lambda: make(job))


def listing(
    engine: Engine,
    query: Query,
    run: Run,
    jobs: int,
    *,
    unique: bool = False,
    trust_posts: bool = False,
    split: bool = True,
) -> Batches:
    """Batches that are never empty. Raises Stopped after the last one if the run stops early.

    No subproblem is searched past the job's limit, so the caller must not read past it either.
    """
    run.check()
    lister = prepare(engine, engine.lister, query, run)
    sieve = Sieve(engine, query, unique=unique, trust_posts=trust_posts)

    def search_subproblem(subproblem: Subproblem) -> Batches:
        effort = Effort()
        try:
            yield from first_boards(sieve.sifted(lister.boards(subproblem, effort)), query.limit)
        finally:
            run.add_effort(effort)

    def search(subproblems: Iterable[Subproblem]) -> Batches:
        return in_order(
            _small_subproblems(lister, subproblems) if split else iter(subproblems),
            search_subproblem,
            jobs,
            run,
        )

    if query.in_order and not engine.keeps_order(query):
        yield from _sorted(search([Subproblem()]))
    elif sieve.keeps_all and _mirroring_pays(engine, query) and lister.is_large(Subproblem()):
        yield from _by_mirroring(lister.split(Subproblem()), search, query.problem.layout)
    else:
        yield from search([Subproblem()])


def _mirroring_pays(engine: Engine, query: Query) -> bool:
    is_wanted = query.in_order and query.use_symmetry and engine.has(Trait.SLOW_PER_BOARD)
    return is_wanted and query.model.by_rows and MIRROR in query.model.symmetries


def _by_mirroring(
    parts: list[Subproblem], search: Callable[[list[Subproblem]], Batches], layout: Layout
) -> Batches:
    """In sorted order, the right half of the boards is the left half mirrored and reversed."""
    half = len(parts) // 2
    stored: list[Batch] = []
    cells = 0
    with closing(search(parts[:half])) as batches:
        for batch in batches:
            cells += batch.size
            if cells <= _MAX_MIRRORED_CELLS:
                stored.append(batch)
            yield batch
    if cells > _MAX_MIRRORED_CELLS:
        yield from search(parts[half:])
        return
    yield from search(parts[half : len(parts) - half])
    yield from (layout.images(batch[::-1], MIRROR) for batch in reversed(stored))


def _small_subproblems(
    splitter: Splitter, subproblems: Iterable[Subproblem]
) -> Iterator[Subproblem]:
    for subproblem in subproblems:
        if splitter.is_large(subproblem):
            yield from _small_subproblems(splitter, splitter.split(subproblem))
        else:
            yield subproblem


def _sorted(batches: Batches) -> Batches:
    found: list[Batch] = []
    with Ending() as ending:
        found.extend(batches)
    if found:
        yield in_sorted_order(found)
    ending.pass_on()


def in_sorted_order(batches: list[Batch]) -> Batch:
    boards = np.concatenate(batches)
    return boards[np.lexsort(boards.T[::-1])]


def first_boards(batches: Batches, limit: int | None) -> Batches:
    with closing(batches):
        for batch in batches:
            yield batch[:limit]
            if limit is not None and (limit := limit - len(batch)) <= 0:
                return

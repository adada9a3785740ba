"""The boards of a query, from one engine. Every task that needs boards gets them here."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

import numpy as np

from cp_queens.engines.catalog import Ability, Engine, Loader, Trait
from cp_queens.engines.protocols import Batches, Effort, Splitter, Subproblem
from cp_queens.problems.board import Batch
from cp_queens.problems.layout import Layout
from cp_queens.problems.symmetry import MIRROR
from cp_queens.search.listing.filtering import SolutionFilter
from cp_queens.search.query import Query
from cp_queens.search.run.ordered import in_order
from cp_queens.search.run.run import CatchStop, Run


def prepare(engine: Engine, loader: Loader[Ability], query: Query, run: Run) -> Ability:
    """Return an engine that is set up for a query. Importing and compiling are not search time."""

    def set_up() -> Ability:
        job = engine.own_job(query)
        with run.off_the_clock():
            make = loader(job, run.observer)
        return make(job)

    return run.call(set_up)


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
    """Yield an engine's boards, in batches that are never empty.

    If the run stops early, this raises Stopped after the last batch. No subproblem is searched past
    the query's limit, so the caller must not read past it either: see `first_boards`.
    """
    run.check()
    lister = prepare(engine, engine.lister, query, run)
    solution_filter = SolutionFilter(engine, query, unique=unique, trust_posts=trust_posts)
    whole = Subproblem()

    def search_one(subproblem: Subproblem) -> Batches:
        effort = Effort()
        try:
            yield from first_boards(
                solution_filter.apply(lister.boards(subproblem, effort)), query.limit
            )
        finally:
            run.add_effort(effort)

    def search(subproblems: Iterable[Subproblem]) -> Batches:
        if split:
            subproblems = _small_subproblems(lister, subproblems)
        return in_order(subproblems, search_one, jobs, run)

    if query.in_order and not engine.keeps_order(query):
        yield from _sorted_afterwards(search([whole]))
    elif solution_filter.keeps_all and _mirroring_pays(engine, query) and lister.is_large(whole):
        yield from by_mirroring(lister.split(whole), search, query.problem.layout)
    else:
        yield from search([whole])


def _small_subproblems(
    splitter: Splitter, subproblems: Iterable[Subproblem]
) -> Iterator[Subproblem]:
    """Split subproblems, depth first, until none is large."""
    for subproblem in subproblems:
        if splitter.is_large(subproblem):
            yield from _small_subproblems(splitter, splitter.split(subproblem))
        else:
            yield subproblem


def _mirroring_pays(engine: Engine, query: Query) -> bool:
    is_wanted = query.in_order and query.use_symmetry and engine.has(Trait.SLOW_PER_BOARD)
    return is_wanted and query.model.by_rows and MIRROR in query.model.symmetries


def by_mirroring(
    parts: list[Subproblem],
    search: Callable[[list[Subproblem]], Batches],
    layout: Layout,
    max_cells: int = 2**22,
) -> Batches:
    """Yield the boards of a problem that is its own mirror image, and search only half of it.

    In sorted order, the second half of the boards is the first half mirrored and reversed. If the
    first half has more than `max_cells`, it is not stored, and the second is searched after all.
    """
    half = len(parts) // 2
    stored: list[Batch] = []
    cells = 0
    with closing(search(parts[:half])) as batches:
        for batch in batches:
            cells += batch.size
            if cells <= max_cells:
                stored.append(batch)
            yield batch
    if cells > max_cells:
        yield from search(parts[half:])
        return
    yield from search(parts[half : len(parts) - half])  # the middle one, if there is one
    for batch in reversed(stored):
        yield layout.images(batch[::-1], MIRROR)


def _sorted_afterwards(batches: Batches) -> Batches:
    """Collect all the boards and yield them sorted; after a stop, those that were found."""
    found: list[Batch] = []
    with CatchStop() as ending:
        found.extend(batches)
    if found:
        yield in_sorted_order(found)
    ending.raise_again()


def in_sorted_order(batches: list[Batch]) -> Batch:
    """Return the boards of some batches as one batch, in lexicographic order."""
    boards = np.concatenate(batches)
    return boards[np.lexsort(boards.T[::-1])]


def first_boards(batches: Batches, limit: int | None) -> Batches:
    """Yield the first so many boards, or with None all of them, and then close the search."""
    with closing(batches):
        if limit is None:
            yield from batches
            return
        wanted = limit
        for batch in batches:
            yield batch[:wanted]
            wanted -= len(batch)
            if wanted <= 0:
                return


def number_of_boards(batches: Iterable[Batch]) -> int:
    return sum(len(batch) for batch in batches)

"""The boards of a job, from one engine. Every task that needs boards gets them here."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

import numpy as np

from cp_queens.board import Batch, as_batch
from cp_queens.engines import catalog
from cp_queens.engines.protocol import Batches, Engine, Job
from cp_queens.parallel.ordered import in_order
from cp_queens.parallel.threads import call
from cp_queens.piece import Piece
from cp_queens.run import Effort, Run, Stopped
from cp_queens.symmetry import MIRROR
from cp_queens.tasks.sieve import Sieve

_MAX_MIRRORED_CELLS = 2**22


def prepare(name: str, job: Job, run: Run) -> Engine:
    with run.off_the_clock():
        factory = call(run, lambda: catalog.entry(name).load(job))
    return call(run, lambda: factory(job))


def listing(
    name: str,
    job: Job,
    run: Run,
    jobs: int,
    *,
    unique: bool = False,
    trust_posts: bool = False,
    split: bool = True,
) -> Batches:
    """Batches that are never empty. Raises Stopped after the last one if the run stops early.

    No piece is searched past the job's limit, so the caller must not read past it either.
    """
    run.check()
    engine = prepare(name, job, run)
    sieve = Sieve(engine, unique=unique, trust_posts=trust_posts)

    def search_piece(piece: Piece) -> Batches:
        effort: Effort = Counter()
        try:
            yield from first_boards(sieve.boards(piece, effort), job.limit)
        finally:
            run.add_effort(effort)

    def search(pieces: Iterable[Piece]) -> Batches:
        return in_order(
            _small_pieces(engine, pieces) if split else iter(pieces), search_piece, jobs, run
        )

    if job.in_order and not engine.keeps_order:
        yield from _sorted(search([Piece()]), engine.n)
    elif job.in_order and sieve.keeps_all and _mirroring_pays(engine):
        yield from _by_mirroring(engine.split(Piece()), search)
    else:
        yield from search([Piece()])


def _mirroring_pays(engine: Engine) -> bool:
    return engine.is_slow_per_board and engine.is_large(Piece()) and engine.may_mirror


def _by_mirroring(parts: list[Piece], search: Callable[[list[Piece]], Batches]) -> Batches:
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
    yield from (MIRROR.boards(batch[::-1]) for batch in reversed(stored))


def _small_pieces(engine: Engine, pieces: Iterable[Piece]) -> Iterator[Piece]:
    for piece in pieces:
        if engine.is_large(piece):
            yield from _small_pieces(engine, engine.split(piece))
        else:
            yield piece


def _sorted(batches: Batches, n: int) -> Batches:
    found = [as_batch([], n)]
    stopped = None
    try:
        found.extend(batches)
    except Stopped as stop:
        stopped = stop
    boards = np.concatenate(found)
    if len(boards):
        yield boards[np.lexsort(boards.T[::-1])]
    if stopped:
        raise stopped


def first_boards(batches: Batches, limit: int | None) -> Batches:
    with closing(batches):
        for batch in batches:
            yield batch[:limit]
            if limit is not None and (limit := limit - len(batch)) <= 0:
                return

"""Gathers the boards of a search in plain Python into the batches that engines yield."""

import time
from collections.abc import Iterable

from cp_queens.engines.protocols import Batches, Job
from cp_queens.problems.board import as_batch
from cp_queens.threads import TICK


def in_batches(search: Iterable[list[int] | None], job: Job) -> Batches:
    """Yield a batch every TICK. The search gives a board at each step, or None if it found none.

    The first board is yielded at once. Under a limit every board is, so that the search ends on
    the node of the last one.
    """
    found: list[list[int]] = []
    due = time.monotonic() + TICK
    is_urgent = True
    for board in search:
        if board:
            found.append(board)
            if is_urgent:
                due = 0.0
                is_urgent = job.limit is not None
        if time.monotonic() >= due:
            yield as_batch(found, job.model.n)
            found = []
            due = time.monotonic() + TICK
    yield as_batch(found, job.model.n)

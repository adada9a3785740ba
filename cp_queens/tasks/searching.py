"""Finding boards with local search, and going on with a complete engine if it gives up."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial

from cp_queens.board import digest
from cp_queens.engines.auto import fastest_complete
from cp_queens.engines.protocol import Batches, Job
from cp_queens.errors import DisagreementError
from cp_queens.parallel.threads import call
from cp_queens.problem import accepts
from cp_queens.run import Run, Stopped
from cp_queens.tasks.listing import listing


def local_listing(
    job: Job, run: Run, jobs: int, *, unique: bool, on_handover: Callable[[str], object] | None
) -> Batches:
    """It ends in Stopped("gave_up"), unless `on_handover` is given and a complete engine fits."""
    given: set[bytes] = set()
    # Dropping all but one board of each class takes more boards than the limit.
    local_job = replace(job, limit=None) if unique else job
    with closing(listing("local", local_job, run, jobs, unique=unique)) as batches:
        for batch in batches:
            if not call(run, partial(accepts, job.problem, batch)).all():
                raise DisagreementError("the checker rejects a board from the local engine")
            given.update(map(digest, batch))
            yield batch
    successor = fastest_complete(job.problem, wants_all=False)
    if on_handover is None or successor is None:
        raise Stopped("gave_up")
    on_handover(successor)
    run.done = 0.0
    with closing(listing(successor, job, run, jobs, unique=unique)) as batches:
        for batch in batches:
            if len(new := batch[[digest(board) not in given for board in batch]]):
                yield new

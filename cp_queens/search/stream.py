"""A lazy listing with a status, which the Python API and the command line both read."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial

from cp_queens.engines.catalog import Engine
from cp_queens.engines.protocols import Batches
from cp_queens.observer import Observer
from cp_queens.problems.board import Batch
from cp_queens.search.comparing import crosscheck
from cp_queens.search.comparing.crosscheck import CrossCheck
from cp_queens.search.comparing.differences import Answer
from cp_queens.search.listing.boards import first_boards
from cp_queens.search.listing.finding import Finder
from cp_queens.search.run.run import Ending, Run, Stats, Status

_GRACE = 0.3  # seconds that a slow reader gets, after a stop, for the boards already found


class Stream:
    """A search and its outcome so far."""

    def __init__(
        self,
        finder: Finder,
        time_limit: float | None,
        cross_check: bool,
        tell: Callable[[Engine, Observer], None],
    ) -> None:
        """`tell` gives its notes as soon as it is known which engine answers."""
        self._tell = tell
        self.finder, self._time_limit, self._wants_check = finder, time_limit, cross_check
        self.status: Status = "running"
        self.count = 0
        self.cross_check: CrossCheck | None = None
        self._run: Run | None = None
        self._final_stats = Stats(seconds=0.0, nodes=0)

    @property
    def engine(self) -> str:
        return self.finder.engine.name

    @property
    def stats(self) -> Stats:
        return self._run.stats() if self._run else self._final_stats

    def batches(self, size: int, observer: Observer | None) -> Batches:
        """At most `size` boards at a time."""
        run = self._run = Run(self._time_limit, observer)
        run.found, limit = 0, self.finder.query.limit
        kept: list[Batch] = []
        status: Status = "interrupted"
        try:
            with (
                Ending() as ending,
                closing(first_boards(self.finder.boards(run), limit)) as batches,
            ):
                for batch in in_time(batches, size, run):
                    if not self.count:
                        self._tell(self.finder.engine, run.observer)
                    run.found = self.count = self.count + len(batch)
                    if self._wants_check:
                        kept.append(batch)
                    elif self.count == limit:
                        batches.close()  # the reader may never ask again, so end here
                        self.end("limit")
                    yield batch
            if not self.count:
                self._tell(self.finder.engine, run.observer)
            is_full = ending.status == "complete" and self.count == limit
            outcome = "limit" if is_full else ending.status
            self._stop_the_clock()
            status = self._checked(outcome, kept, run) if self._wants_check else outcome
        finally:
            self.end(status)

    def end(self, status: Status) -> None:
        self._stop_the_clock()
        if self.status == "running":
            self.status = status

    def _checked(self, status: Status, boards: list[Batch], run: Run) -> Status:
        finder = self.finder
        answer = Answer(finder.engine, boards, True)
        confirm = partial(
            crosscheck.confirm_boards, answer, finder.query, finder.jobs, finder.unique
        )
        self.cross_check = crosscheck.cross_check(finder.engine, status, run, confirm)
        return self.cross_check.overall(status)

    def _stop_the_clock(self) -> None:
        self._final_stats, self._run = self.stats, None


def in_time(batches: Batches, size: int, run: Run) -> Iterator[Batch]:
    give_up_at = math.inf
    for batch in batches:
        for start in range(0, len(batch), size):
            with Ending() as ending:
                run.check()
            if ending.status != "complete":
                give_up_at = min(give_up_at, time.monotonic() + _GRACE)
            if time.monotonic() > give_up_at:
                ending.pass_on()
            yield batch[start : start + size]

"""A lazy listing with a status, which the Python API and the command line both read."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial

from cp_queens.engines.protocols import Batches
from cp_queens.observer import Observer
from cp_queens.problems.board import Batch
from cp_queens.search.comparing import crosscheck
from cp_queens.search.comparing.crosscheck import CrossCheck
from cp_queens.search.comparing.differences import Answer
from cp_queens.search.listing.boards import first_boards
from cp_queens.search.listing.finding import Finder
from cp_queens.search.run.run import Ending, Run, Stats, Status, Stopped

_GRACE = 0.3  # seconds that a slow reader gets, after a stop, for the boards already found


class Stream:
    """A search and its outcome so far.

    `plan` makes the model and picks the engines. It runs at once, so that bad input is refused at
    once. The clock then stands still until the first board is asked for. `tell` gives its notes as
    soon as it is known which engine answers.
    """

    def __init__(
        self,
        plan: Callable[[Run], Finder],
        engine: str,
        time_limit: float | None,
        cross_check: bool,
        observer: Observer,
        tell: Callable[[Finder, Observer], None],
    ) -> None:
        self._engine_asked_for = engine
        self._time_limit = time_limit
        self._wants_check = cross_check
        self._observer = observer
        self._tell = tell
        self.status: Status = "running"
        self.count = 0
        self.cross_check: CrossCheck | None = None
        self._run: Run | None = None
        self._finder: Finder | None = None
        planning = Run(time_limit, observer)
        try:
            self._finder = plan(planning)
        except Stopped as stop:
            self.status = stop.status
            if cross_check:
                self.cross_check = crosscheck.not_run(engine)
        self._final_stats = planning.stats()

    @property
    def engine(self) -> str:
        return self._finder.engine.name if self._finder else self._engine_asked_for

    @property
    def stats(self) -> Stats:
        return self._run.stats() if self._run else self._final_stats

    def batches(self, size: int) -> Batches:
        """Yield at most `size` boards at a time."""
        finder = self._finder
        if finder is None or self.status != "running":
            return
        run = self._run = Run(self._time_limit, self._observer, spent=self._final_stats.seconds)
        run.found = 0
        limit = finder.query.limit
        kept: list[Batch] = []
        status: Status = "interrupted"
        try:
            with (
                Ending() as ending,
                closing(first_boards(finder.boards(run), limit)) as batches,
            ):
                for batch in in_time(batches, size, run):
                    if not self.count:
                        self._tell(finder, run.observer)
                    run.found = self.count = self.count + len(batch)
                    if self._wants_check:
                        kept.append(batch)
                    elif self.count == limit:
                        batches.close()  # the reader may never ask again, so end here
                        self.end("limit")
                    yield batch
            if not self.count:
                self._tell(finder, run.observer)
            is_full = ending.status == "complete" and self.count == limit
            outcome = "limit" if is_full else ending.status
            self._stop_the_clock()
            status = self._checked(finder, outcome, kept, run) if self._wants_check else outcome
        finally:
            self.end(status)

    def end(self, status: Status) -> None:
        self._stop_the_clock()
        if self.status == "running":
            self.status = status

    def _checked(self, finder: Finder, status: Status, boards: list[Batch], run: Run) -> Status:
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

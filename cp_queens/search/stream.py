"""A lazy stream of boards with a status, as `solve` and `sample` give them."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import closing

from cp_queens.engines.protocols import Batches
from cp_queens.observer import Observer
from cp_queens.problems.board import Batch
from cp_queens.search.run.run import CatchStop, Run, Stats, Status, Stopped

_GRACE = 0.3  # seconds that a slow reader gets, after a stop, for the boards already found


class Stream(ABC):
    """A search that runs as its boards are read, with its `status`, `count` and `stats` so far.

    It is planned at once, so that bad input is refused at once. The clock then stands still until
    the first board is asked for. A subclass says how to plan and how to search.
    """

    activity = "searching"

    def __init__(self, time_limit: float | None, observer: Observer | None) -> None:
        self.status: Status = "running"
        self.count = 0
        self._time_limit = time_limit
        self._observer = observer
        self._run: Run | None = None  # while the clock runs
        planning = Run(time_limit, observer, self.activity)
        try:
            self._plan(planning)
        except Stopped as stop:
            self.status = stop.status
        self._stats = planning.stats()

    @abstractmethod
    def _plan(self, run: Run) -> None:
        """Make the model, and settle how to search it."""

    @abstractmethod
    def _search(self, run: Run) -> Batches:
        """Yield the boards. If the run stops early, raise Stopped after the last."""

    def _on_batch(self, batch: Batch, run: Run) -> None:
        """Take note of a batch that has been counted, and is about to go to the reader."""
        return

    def _is_full(self) -> bool:
        """Return whether the count has reached a limit, with nothing left to do after it."""
        return False

    def _final_status(self, status: Status, run: Run) -> Status:
        """Do what is left once the search has ended with this status, and return the stream's."""
        return status

    @property
    def stats(self) -> Stats:
        return self._run.stats() if self._run else self._stats

    def batches(self, size: int) -> Batches:
        """Yield the boards, at most `size` at a time. They can be read once."""
        if self.status != "running":
            return
        run = Run(self._time_limit, self._observer, self.activity, spent=self._stats.seconds)
        run.found = 0
        self._run = run
        status: Status = "interrupted"  # if the reader leaves first
        try:
            with CatchStop() as ending, closing(self._search(run)) as search:
                for batch in _in_parts(search, size, run):
                    self.count += len(batch)
                    run.found = self.count
                    self._on_batch(batch, run)
                    if self._is_full():  # the reader may never ask again, so end here
                        search.close()
                        self.end("limit")
                    yield batch
            self._stop_the_clock()
            status = self._final_status(ending.status, run)
        finally:
            self.end(status)

    def end(self, status: Status) -> None:
        """Stop the clock and set the status, unless the stream has ended already."""
        self._stop_the_clock()
        if self.status == "running":
            self.status = status

    def _stop_the_clock(self) -> None:
        self._stats = self.stats
        self._run = None


def _in_parts(batches: Batches, size: int, run: Run) -> Iterator[Batch]:
    """Cut batches to a size. After a stop, go on for a moment with what is already found."""
    give_up_at = math.inf
    for batch in batches:
        for start in range(0, len(batch), size):
            try:
                run.check()
            except Stopped:
                give_up_at = min(give_up_at, time.monotonic() + _GRACE)
                if time.monotonic() > give_up_at:
                    raise
            yield batch[start : start + size]

"""One run of a task: its clock, its reasons to stop, and its observer.

The work is done in other threads. The one that owns the run only waits and checks, so a time limit
or Ctrl-C always gets through. A stop is the exception Stopped, which the task turns into a status.
"""

import math
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager
from typing import Literal, Self, TypeAlias

from cp_queens.engines.first_run import compile_first, search_clock
from cp_queens.errors import InputError, quoted, whole_number
from cp_queens.observer import Observer, Progress
from cp_queens.threads import TICK, Returned, ThreadGroup

Status: TypeAlias = Literal["running", "complete", "limit", "timeout", "interrupted", "gave_up"]

_SECONDS_BETWEEN_REPORTS = 0.1


class Stats(dict[str, float]):
    """Search time and effort, keyed as in the JSON output."""

    @property
    def seconds(self) -> float:
        return self["seconds"]

    @property
    def nodes(self) -> int:
        return int(self["nodes"])


class Stopped(Exception):
    """Raised to unwind a search that ends early, with the status that says why."""

    def __init__(self, status: Status) -> None:
        self.status = status


class CatchStop:
    """A context that catches Stopped. Afterwards, its `status` says how the block ended."""

    status: Status = "complete"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        if not isinstance(error, Stopped):
            return False
        self.status = error.status
        return True

    def raise_again(self) -> None:
        """Raise the stop again, if there was one, once what was found has been handed over."""
        if self.status != "complete":
            raise Stopped(self.status)


def checked_time_limit(seconds: object) -> float:
    """Return a user's time limit in seconds, which is infinite for None; or refuse it."""
    if seconds is None:
        return math.inf
    # NaN is neither below 0 nor at least 0.
    if isinstance(seconds, bool) or not isinstance(seconds, int | float) or not seconds >= 0:
        raise InputError(f"the time limit must be 0 or more seconds, not {quoted(seconds)}")
    if sys.float_info.max < seconds < math.inf:
        raise InputError("the time limit can be at most 10**308 seconds; leave it out for none")
    return seconds


def checked_seed(seed: object) -> int | None:
    """Return a user's seed, which may be None; or refuse it."""
    return None if seed is None else whole_number(seed, "the seed", least=0)


def checked_observer(observer: object) -> Observer:
    """Return a user's observer, or the default one for None; or refuse it."""
    if observer is None:
        return Observer()
    if not isinstance(observer, Observer):
        raise InputError(f"an observer must be an instance of Observer, not {quoted(observer)}")
    return observer


class Run:
    """What all the searches of one task share. The clock starts at the seconds already `spent`.

    A search keeps these attributes up to date, for the reports of progress:

    Attributes:
        activity: What it is doing, in a few words.
        found: How many solutions it has, if it counts them.
        done: The share of the job that is finished, or 0 if that is not known.
        sampled_from: The value of `done` since which it has grown at a steady rate, if it has. The
            time left is estimated from that rate.
    """

    def __init__(
        self,
        time_limit: float | None,
        observer: Observer | None,
        activity: str = "searching",
        *,
        spent: float = 0.0,
    ) -> None:
        self.observer = checked_observer(observer)
        self.activity = activity
        self.found: int | None = None
        self.done = 0.0
        self.sampled_from: float | None = None
        self._limit = checked_time_limit(time_limit)
        self._seconds_at_pause: float | None = None  # while it is off the clock
        self._is_interrupted = False
        self._reported_at = time.perf_counter()
        self._started_at = search_clock.now() - spent
        self._effort: Counter[str] = Counter(nodes=0)
        self._lock = threading.Lock()

    # The clock

    @property
    def seconds(self) -> float:
        seconds_at_pause = self._seconds_at_pause  # read once, since another thread may set it
        if seconds_at_pause is not None:
            return seconds_at_pause
        return search_clock.now() - self._started_at

    @property
    def _is_on_the_clock(self) -> bool:
        return self._seconds_at_pause is None

    @contextmanager
    def off_the_clock(self) -> Iterator[None]:
        """Pause the clock for imports and compilation, which are not search time."""
        if self._limit < math.inf:
            compile_first()  # or what is found in that time would depend on the cache
        seconds = self.seconds
        self._seconds_at_pause = seconds
        try:
            yield
        finally:
            self._started_at = search_clock.now() - seconds
            self._seconds_at_pause = None

    def next_phase(self, activity: str) -> "Run":
        """Return a run with figures of its own, whose limit is the time that this one has left."""
        return Run(max(0.0, self._limit - self.seconds), self.observer, activity)

    def check(self) -> None:
        """Report progress if it is due, and raise Stopped if the run is over."""
        if time.perf_counter() - self._reported_at >= _SECONDS_BETWEEN_REPORTS:
            self._reported_at = time.perf_counter()
            self.observer.progress(self.progress())
        if self._is_interrupted or self.observer.should_stop():
            raise Stopped("interrupted")
        if self._is_on_the_clock and self.seconds >= self._limit:
            raise Stopped("timeout")

    # Work in the background

    def call(self, work: Callable[[], Returned], *, grace: float = 0.0) -> Returned:
        """Do something that cannot be interrupted. If the run stops first, it is left behind.

        For its first `grace` seconds, it is waited for even if the run is over.
        """
        future = ThreadGroup().start(work)
        if grace:
            wait([future], grace)
        return self._wait_for(future)

    def exhaust(
        self, steps: Generator[Returned, None, None], on_step: Callable[[Returned], object]
    ) -> None:
        """Read a generator to its end in the background, or close it when the run stops."""
        threads = ThreadGroup()

        def work() -> None:
            with closing(steps):
                for step in steps:
                    if threads.stop.is_set():
                        return
                    on_step(step)

        with closing(threads):
            self._wait_for(threads.start(work))

    def _wait_for(self, future: Future[Returned]) -> Returned:
        try:
            while not wait([future], TICK).done:
                self.check()
        except KeyboardInterrupt:
            self._is_interrupted = True  # so that the work, if it checks, ends too
            raise
        return future.result()

    # The figures

    def add_effort(self, effort: Mapping[str, int]) -> None:
        """Add a search's nodes and other figures to the stats. Any thread may call this."""
        with self._lock:
            self._effort.update(effort)

    def stats(self) -> Stats:
        with self._lock:
            return Stats(seconds=round(self.seconds, 6), **self._effort)

    def progress(self) -> Progress:
        seconds = self.seconds
        seconds_left = None
        if self.sampled_from is not None and self.sampled_from < self.done < 1:
            seconds_left = seconds * (1 - self.done) / (self.done - self.sampled_from)
        shown = seconds if self._is_on_the_clock else None
        return Progress(self.activity, shown, self.found, self.done, seconds_left)

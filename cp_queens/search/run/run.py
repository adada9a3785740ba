"""One run of a task: its clock, its reasons to stop, and its observer.

The thread that owns a run only waits, so a time limit or Ctrl-C always gets through.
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

from cp_queens.errors import InputError, quoted, whole_number
from cp_queens.observer import Observer, Progress
from cp_queens.threads import TICK, Crew, Returned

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
    """Unwinds a search that ends early. An Ending turns it into a status."""

    def __init__(self, status: Status) -> None:
        self.status = status


class Ending:
    """`with Ending() as ending:` catches a stop, and says how the block ended."""

    status: Status = "complete"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        if isinstance(error, Stopped):
            self.status = error.status
        return isinstance(error, Stopped)

    def pass_on(self) -> None:
        """Raise the stop again, once what was found has been handed over."""
        if self.status != "complete":
            raise Stopped(self.status)


def checked_time_limit(seconds: object) -> float:
    if seconds is None:
        return math.inf
    if isinstance(seconds, bool) or not isinstance(seconds, int | float) or not seconds >= 0:
        raise InputError(f"the time limit must be 0 or more seconds, not {quoted(seconds)}")
    if sys.float_info.max < seconds < math.inf:
        raise InputError("the time limit can be at most 10**308 seconds; leave it out for none")
    return seconds


def checked_seed(seed: object) -> int | None:
    return None if seed is None else whole_number(seed, "the seed", least=0)


def checked_observer(observer: object) -> Observer:
    if not isinstance(observer, Observer | None):
        raise InputError(f"an observer must be an instance of Observer, not {quoted(observer)}")
    return Observer() if observer is None else observer


class Run:
    """The clock starts when a run is made, at the seconds that were already `spent`."""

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
        self.done = 0.0  # the share of the job that is finished, where that is known
        self.sampled_from: float | None = None  # `done`, since when it has grown at a steady rate
        self._on_the_clock, self._is_interrupted = True, False
        self._limit = checked_time_limit(time_limit)
        self._reported = time.perf_counter()
        self._started = self._reported - spent
        self._effort: Counter[str] = Counter(nodes=0)
        self._lock = threading.Lock()

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._started

    def sequel(self, activity: str) -> "Run":
        """A run with figures of its own, in the time that this one has left."""
        return Run(max(0.0, self._limit - self.seconds), self.observer, activity)

    def check(self) -> None:
        """Report progress if it is due, and raise Stopped if the run is over."""
        if time.perf_counter() - self._reported >= _SECONDS_BETWEEN_REPORTS:
            self._reported = time.perf_counter()
            self.observer.progress(self.progress())
        if self._is_interrupted or self.observer.should_stop():
            raise Stopped("interrupted")
        if self._on_the_clock and self.seconds >= self._limit:
            raise Stopped("timeout")

    def progress(self) -> Progress:
        seconds, left = self.seconds, None
        if self.sampled_from is not None and self.sampled_from < self.done < 1:
            left = seconds * (1 - self.done) / (self.done - self.sampled_from)
        shown = seconds if self._on_the_clock else None
        return Progress(self.activity, shown, self.found, self.done, left)

    @contextmanager
    def off_the_clock(self) -> Iterator[None]:
        """For imports and compilation, which are not search time."""
        paused, self._on_the_clock = time.perf_counter(), False
        try:
            yield
        finally:
            self._started += time.perf_counter() - paused
            self._on_the_clock = True

    def call(self, work: Callable[[], Returned], *, grace: float = 0.0) -> Returned:
        """Do something that cannot be interrupted. If the run stops first, it is left behind.

        For its first `grace` seconds, it is waited for even if the run is over.
        """
        future = Crew().start(work)
        if grace:
            wait([future], grace)
        return self._result(future)

    def exhaust(
        self, steps: Generator[Returned, None, None], on_step: Callable[[Returned], object]
    ) -> None:
        """Read a generator to its end in the background, or close it when the run stops."""

        def work() -> None:
            with closing(steps):
                for step in steps:
                    if crew.stop.is_set():
                        return
                    on_step(step)

        with closing(Crew()) as crew:
            self._result(crew.start(work))

    def _result(self, future: Future[Returned]) -> Returned:
        try:
            while not wait([future], TICK).done:
                self.check()
        except KeyboardInterrupt:
            self._is_interrupted = True  # so that the work, if it checks, ends too
            raise
        return future.result()

    def add_effort(self, effort: Mapping[str, int]) -> None:
        with self._lock:
            self._effort.update(effort)

    def stats(self) -> Stats:
        with self._lock:
            return Stats(seconds=round(self.seconds, 6), **self._effort)

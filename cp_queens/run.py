"""One run of a task: its clock, its reasons to stop, and who is watching it."""

import math
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Literal, TypeAlias

from cp_queens.errors import InputError, quoted

Status: TypeAlias = Literal["running", "complete", "limit", "timeout", "interrupted", "gave_up"]
Effort: TypeAlias = Counter[str]

TICK = 0.02
"""Seconds. Everything that works or waits looks up about this often to see if it should stop."""


class Stats(dict[str, float]):
    """Search time and effort, keyed as in the JSON output."""

    @property
    def seconds(self) -> float:
        return self["seconds"]

    @property
    def nodes(self) -> int:
        return int(self["nodes"])


class Stopped(Exception):
    """Unwinds a search that ends early. Tasks turn it into a status."""

    def __init__(self, status: Status) -> None:
        self.status = status


class Monitor:
    """Watches runs. The command line installs its own, to show progress and to catch Ctrl-C."""

    interrupted = False
    current: "Run | None" = None

    def notice(self, text: str) -> None:
        """Something that explains a wait, which a caller of the library needs as well."""
        print(text, file=sys.stderr)

    def remark(self, text: str) -> None:
        """Running commentary, for people at a terminal."""


monitor = Monitor()


@contextmanager
def watched_by(watcher: Monitor) -> Iterator[None]:
    global monitor
    previous, monitor = monitor, watcher
    try:
        yield
    finally:
        monitor = previous


def checked_time_limit(seconds: object) -> float:
    if seconds is None:
        return math.inf
    if isinstance(seconds, bool) or not isinstance(seconds, int | float) or not seconds >= 0:
        raise InputError(f"the time limit must be 0 or more seconds, not {quoted(seconds)}")
    return seconds


class Run:
    """The clock starts when a run is made."""

    def __init__(self, time_limit: float | None = None, activity: str = "searching") -> None:
        self.monitor = monitor
        self.activity = activity
        self.found: int | None = None
        self.done = 0.0  # the share of the job that is finished, where that is known
        self.done_before = 0.0  # the part of it that earlier runs did
        self.on_the_clock = True
        self._limit = checked_time_limit(time_limit)
        self._started = time.perf_counter()
        self._effort: Effort = Counter(nodes=0)
        self._lock = threading.Lock()
        monitor.current = self

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._started

    @property
    def overrun(self) -> float:
        """Seconds past the time limit; negative before it."""
        return self.seconds - self._limit

    def check(self) -> None:
        if self.monitor.interrupted:
            raise Stopped("interrupted")
        if self.on_the_clock and self.overrun >= 0:
            raise Stopped("timeout")

    @contextmanager
    def off_the_clock(self) -> Iterator[None]:
        """For imports and compilation, which are not search time."""
        paused, self.on_the_clock = time.perf_counter(), False
        try:
            yield
        finally:
            self._started += time.perf_counter() - paused
            self.on_the_clock = True

    def add_effort(self, effort: Mapping[str, int]) -> None:
        with self._lock:
            self._effort.update(effort)

    def stats(self) -> Stats:
        with self._lock:
            return Stats(seconds=round(self.seconds, 6), **self._effort)

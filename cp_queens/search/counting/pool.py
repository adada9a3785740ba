"""Workers that count bundles of subproblems: the protocol, and the pool of local threads."""

import queue
import time
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple, Protocol, TypeAlias

from cp_queens.engines.protocols import Effort, Subproblem, Tallies
from cp_queens.threads import TICK, ThreadGroup

Tally: TypeAlias = Callable[[Subproblem, Effort], Tallies]

_SECONDS_PER_BUNDLE = 0.5  # a worker reports finished subproblems at least this often


class BundleReport(NamedTuple):
    """What a worker made of a bundle."""

    subproblems: list[Subproblem]
    counts: list[int]  # of the first subproblems; the others are unfinished
    partial: int | None  # if the next subproblem was broken off, what it had found
    effort: Effort
    seconds: float

    @property
    def unfinished(self) -> list[Subproblem]:
        return self.subproblems[len(self.counts) :]


def count_bundle(
    tally: Tally, subproblems: list[Subproblem], allowance: float, is_stopped: Callable[[], bool]
) -> BundleReport:
    """Count subproblems in turn, and break off one that takes more than `allowance` seconds."""
    began = time.monotonic()
    counts: list[int] = []
    effort = Effort()

    def report(partial: int | None) -> BundleReport:
        return BundleReport(subproblems, counts, partial, effort, time.monotonic() - began)

    for subproblem in subproblems:
        started = time.monotonic()
        is_due = bool(counts) and started - began > _SECONDS_PER_BUNDLE
        if is_stopped() or is_due:
            break
        found = 0
        with closing(tally(subproblem, effort)) as steps:
            for count in steps:
                found += count
                if is_stopped() or time.monotonic() - started > allowance:
                    return report(partial=found)
        counts.append(found)
    return report(partial=None)


class Pool(Protocol):
    """Some workers, which take bundles and give reports in any order."""

    def capacity(self) -> int:
        """Return how many bundles may be in flight."""

    def submit(self, subproblems: list[Subproblem], allowance: float) -> None:
        """Have a worker call `count_bundle`."""

    def collect(self) -> list[BundleReport]:
        """Return the reports that have come in, after waiting up to a tick for one."""

    def close(self) -> list[BundleReport]:
        """Stop, and return the reports that could still be had."""


class ThreadPool:
    """A pool of threads in this process."""

    def __init__(self, tally: Tally, jobs: int) -> None:
        self._tally = tally
        self._jobs = jobs
        # Not SimpleQueue, whose timed get() can wait for ever if it is woken after its deadline.
        self._bundles: queue.Queue[tuple[list[Subproblem], float] | None] = queue.Queue()
        self._reports: queue.Queue[BundleReport | BaseException] = queue.Queue()
        self._threads = ThreadGroup()
        try:
            for _ in range(jobs):
                self._threads.start(self._work)
        except BaseException:
            self.close()
            raise

    def capacity(self) -> int:
        return 3 * self._jobs

    def submit(self, subproblems: list[Subproblem], allowance: float) -> None:
        self._bundles.put((subproblems, allowance))

    def collect(self) -> list[BundleReport]:
        try:
            report = self._reports.get(timeout=TICK)
        except queue.Empty:
            return []
        if isinstance(report, BaseException):
            raise report
        return [report]

    def close(self) -> list[BundleReport]:
        for _ in range(self._jobs):
            self._bundles.put(None)  # each ends one thread
        self._threads.close()
        late = [self._reports.get() for _ in range(self._reports.qsize())]
        return [report for report in late if isinstance(report, BundleReport)]

    def _work(self) -> None:
        is_stopped = self._threads.stop.is_set
        while bundle := self._bundles.get():
            subproblems, allowance = bundle
            try:
                self._reports.put(count_bundle(self._tally, subproblems, allowance, is_stopped))
            except BaseException as error:
                self._reports.put(error)

"""Hands the subproblems of a count to a pool of workers, and keeps its books."""

import math
import queue
import random
import time
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from typing import NamedTuple, Protocol

from cp_queens.engines.protocols import Effort, Splitter, Subproblem
from cp_queens.search.run.run import Run
from cp_queens.threads import TICK, Crew


class Ledger:
    """At every moment, the answer is `total` plus the weighted counts of the unfinished
    subproblems."""

    is_stored = False

    def __init__(self) -> None:
        self.pending = [
            Subproblem()
        ]  # a stack of the unfinished subproblems that nobody is working on
        self.total = 0
        self.done = 0.0

    def split(self, subproblem: Subproblem, parts: list[Subproblem]) -> None:
        if parts:
            self.pending += parts
        else:
            self.finish(subproblem, 0)

    def finish(self, subproblem: Subproblem, count: int) -> None:
        self.total += subproblem.weight * count
        self.done += subproblem.share

    def save_if_due(self) -> None:
        """This ledger lives in memory."""

    def close(self) -> None:
        """There is nothing to release."""


Tally = Callable[[Subproblem, Effort], Generator[int, None, None]]

_SECONDS_PER_BUNDLE = 0.5  # a worker reports finished subproblems at least this often


class BundleReport(NamedTuple):
    subproblems: list[Subproblem]
    counts: list[int]  # of the first subproblems; the others are unfinished
    partial: int | None  # if the next subproblem was broken off, what it had found
    effort: Effort
    seconds: float


def count_bundle(
    tally: Tally, subproblems: list[Subproblem], allowance: float, stopped: Callable[[], bool]
) -> BundleReport:
    """Count subproblems in turn, and break off one that takes more than `allowance` seconds."""
    began = time.monotonic()
    counts: list[int] = []
    effort = Effort()
    partial = None
    for subproblem in subproblems:
        started, found = time.monotonic(), 0
        if partial is not None or stopped() or (counts and started - began > _SECONDS_PER_BUNDLE):
            break
        with closing(tally(subproblem, effort)) as steps:
            for count in steps:
                found += count
                if stopped() or time.monotonic() - started > allowance:
                    partial = found
                    break
            else:
                counts.append(found)
    return BundleReport(subproblems, counts, partial, effort, time.monotonic() - began)


class Pool(Protocol):
    def capacity(self) -> int:
        """How many bundles may be in flight."""

    def submit(self, subproblems: list[Subproblem], allowance: float) -> None: ...

    def collect(self) -> list[BundleReport]:
        """The reports that have come in, after waiting up to a tick for one."""

    def close(self) -> list[BundleReport]:
        """Stop, and return the reports that could still be had."""


class ThreadPool:
    def __init__(self, tally: Tally, jobs: int) -> None:
        self._tally, self._jobs = tally, jobs
        # Not SimpleQueue, whose timed get() can wait for ever if it is woken after its deadline.
        self._bundles: queue.Queue[tuple[list[Subproblem], float] | None] = queue.Queue()
        self._reports: queue.Queue[BundleReport | BaseException] = queue.Queue()
        self._crew = Crew()
        try:
            for _ in range(jobs):
                self._crew.start(self._work)
        except BaseException:
            self.close()
            raise

    def capacity(self) -> int:
        return 3 * self._jobs

    def submit(self, subproblems: list[Subproblem], allowance: float) -> None:
        self._bundles.put((subproblems, allowance))

    def collect(self) -> list[BundleReport]:
        with suppress(queue.Empty):
            report = self._reports.get(timeout=TICK)
            if isinstance(report, BaseException):
                raise report
            return [report]
        return []

    def close(self) -> list[BundleReport]:
        for _ in range(self._jobs):
            self._bundles.put(None)
        self._crew.close()
        late = [self._reports.get() for _ in range(self._reports.qsize())]
        return [report for report in late if isinstance(report, BundleReport)]

    def _work(self) -> None:
        while bundle := self._bundles.get():
            try:
                self._reports.put(count_bundle(self._tally, *bundle, self._crew.stop.is_set))
            except BaseException as error:
                self._reports.put(error)


_SUBPROBLEMS_PER_BUNDLE = 64
_SHARE_PER_BUNDLE = 1 / 128
_ALLOWANCE = 2.0  # seconds
_QUICK = 0.02


class Dispatcher:
    """With `keep_short`, a subproblem that runs long is broken off and split, and so are others of
    its size. That bounds what a crash or a lost worker can cost, whatever the problem is."""

    def __init__(self, ledger: Ledger, splitter: Splitter, run: Run, *, keep_short: bool) -> None:
        self._ledger, self._splitter, self._run = ledger, splitter, run
        self._keep_short = keep_short
        self._allowance = _ALLOWANCE if keep_short else math.inf
        self._largest_share = 1.0
        self._shuffle = random.Random(0).shuffle
        run.done = run.sampled_from = ledger.done
        run.found = ledger.total

    def count(self, pool: Pool) -> None:
        """Leaves the count in `run.found`: a lower bound, if the run stops first."""
        in_flight = 0
        try:
            while self._ledger.pending or in_flight:
                self._run.check()
                while in_flight < pool.capacity() and (bundle := self._next_bundle()):
                    pool.submit(bundle, self._allowance)
                    in_flight += 1
                for report in pool.collect() if in_flight else []:
                    in_flight -= 1
                    self._record(report)
                self._ledger.save_if_due()
        finally:
            late = pool.close()
            for report in late:
                self._record(report)
            partial = sum(
                r.subproblems[len(r.counts)].weight * r.partial for r in late if r.partial
            )
            self._run.found = self._ledger.total + partial

    def _next_bundle(self) -> list[Subproblem]:
        bundle: list[Subproblem] = []
        pending, share = self._ledger.pending, 0.0
        while pending and len(bundle) < _SUBPROBLEMS_PER_BUNDLE and share < _SHARE_PER_BUNDLE:
            subproblem = pending.pop()
            is_long = subproblem.share > self._largest_share and self._splitter.can_split(
                subproblem
            )
            if is_long or self._splitter.is_large(subproblem):
                self._run.check()
                self._split(subproblem)
            else:
                bundle.append(subproblem)
                share += subproblem.share
        return bundle

    def _split(self, subproblem: Subproblem) -> None:
        parts = self._splitter.split(subproblem)
        self._shuffle(parts)  # the finished subproblems are then a fair sample for the time left
        self._ledger.split(subproblem, parts)

    def _record(self, report: BundleReport) -> None:
        for subproblem, count in zip(report.subproblems, report.counts, strict=False):
            self._ledger.finish(subproblem, count)
        unfinished = report.subproblems[len(report.counts) :]
        overran = unfinished.pop(0) if report.partial is not None and self._keep_short else None
        self._ledger.pending += reversed(unfinished)
        if overran:
            self._shorten(overran)
        elif self._keep_short and report.counts:
            each = report.seconds / len(report.counts)
            self._allowance = max(_ALLOWANCE, 2 * each, 0.9 * self._allowance)
            if each < _QUICK:
                self._largest_share = min(1.0, 1.25 * self._largest_share)
        self._run.add_effort(report.effort)
        self._run.found, self._run.done = self._ledger.total, self._ledger.done

    def _shorten(self, subproblem: Subproblem) -> None:
        # Splitting does not shorten every subproblem, as when building its model is what takes
        # time.
        self._allowance *= 1.1
        self._largest_share = min(self._largest_share, subproblem.share / 2)
        if self._splitter.can_split(subproblem):
            self._split(subproblem)
        else:
            self._ledger.pending.append(subproblem)

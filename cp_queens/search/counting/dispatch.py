"""Hands the subproblems of a count to a pool of workers, and enters their reports in the ledger."""

import math
import random

from cp_queens.engines.protocols import Splitter, Subproblem
from cp_queens.search.counting.ledger import Ledger
from cp_queens.search.counting.pool import BundleReport, Pool
from cp_queens.search.run.run import Run

# A bundle is closed when it reaches either of these.
_SUBPROBLEMS_PER_BUNDLE = 64
_SHARE_PER_BUNDLE = 1 / 128

_QUICK_SECONDS = 0.02  # subproblems that take less could as well be larger


class Dispatcher:
    """Splits the pending subproblems of a ledger, and has them counted until none is left.

    A subproblem that runs for more than `patience` seconds is broken off and split, and so are
    others of its size. That bounds what a crash or a lost worker can cost, whatever the problem.
    """

    def __init__(
        self, ledger: Ledger, splitter: Splitter, run: Run, patience: float = math.inf
    ) -> None:
        self._ledger = ledger
        self._splitter = splitter
        self._run = run
        self._patience = patience
        self._allowance = patience  # it grows where splitting does not help
        self._largest_share = 1.0  # a subproblem with more is split before it is tried
        self._chance = random.Random(0)
        run.done = run.sampled_from = ledger.done
        run.found = ledger.total

    def count(self, pool: Pool) -> None:
        """Finish the ledger. `run.found` is then the count; or a lower bound, if the run stops."""
        in_flight = 0
        try:
            while self._ledger.pending or in_flight:
                self._run.check()
                while in_flight < pool.capacity():
                    bundle = self._next_bundle()
                    if not bundle:
                        break
                    pool.submit(bundle, self._allowance)
                    in_flight += 1
                if in_flight:
                    for report in pool.collect():
                        in_flight -= 1
                        self._record(report)
                self._ledger.save_if_due()
        finally:
            self._close(pool)

    def _close(self, pool: Pool) -> None:
        """Stop the workers. What they had found in unfinished subproblems raises the bound."""
        broken_off = 0
        for report in pool.close():
            self._record(report)
            if report.partial:
                broken_off += report.unfinished[0].weight * report.partial
        self._run.found = self._ledger.total + broken_off

    def _next_bundle(self) -> list[Subproblem]:
        """Take the next few pending subproblems, and split any that is too large on the way."""
        pending = self._ledger.pending
        bundle: list[Subproblem] = []
        share = 0.0
        while pending and len(bundle) < _SUBPROBLEMS_PER_BUNDLE and share < _SHARE_PER_BUNDLE:
            subproblem = pending.pop()
            if self._is_too_large(subproblem):
                self._run.check()
                self._split(subproblem)
            else:
                bundle.append(subproblem)
                share += subproblem.share
        return bundle

    def _is_too_large(self, subproblem: Subproblem) -> bool:
        if subproblem.share > self._largest_share and self._splitter.can_split(subproblem):
            return True
        return self._splitter.is_large(subproblem)

    def _split(self, subproblem: Subproblem) -> None:
        parts = self._splitter.split(subproblem)
        self._chance.shuffle(parts)  # the finished ones are then a fair sample for the time left
        self._ledger.split(subproblem, parts)

    def _record(self, report: BundleReport) -> None:
        """Enter a report's counts, and put its unfinished subproblems back."""
        for subproblem, count in zip(report.subproblems, report.counts, strict=False):
            self._ledger.finish(subproblem, count)
        keeps_them_short = math.isfinite(self._patience)
        if keeps_them_short and report.partial is not None:
            overran, *untouched = report.unfinished
            self._ledger.pending += reversed(untouched)
            self._shorten(overran)
        else:
            self._ledger.pending += reversed(report.unfinished)
            if keeps_them_short and report.counts:
                self._adapt(report.seconds / len(report.counts))
        self._run.add_effort(report.effort)
        self._run.found = self._ledger.total
        self._run.done = self._ledger.done

    def _shorten(self, subproblem: Subproblem) -> None:
        """Split a subproblem that ran for too long, and from now on the others of its size."""
        # Splitting does not always help, as when most of the time goes into building a model.
        self._allowance *= 1.1
        self._largest_share = min(self._largest_share, subproblem.share / 2)
        if self._splitter.can_split(subproblem):
            self._split(subproblem)
        else:
            self._ledger.pending.append(subproblem)

    def _adapt(self, seconds_each: float) -> None:
        """Ease the limits back, after subproblems that were finished in time."""
        self._allowance = max(self._patience, 2 * seconds_each, 0.9 * self._allowance)
        if seconds_each < _QUICK_SECONDS:
            self._largest_share = min(1.0, 1.25 * self._largest_share)

"""Exactly uniform solutions from a complete search: out of a listing, or down by the counts."""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cp_queens.engines import catalog
from cp_queens.engines.protocols import Batches, Effort, Subproblem
from cp_queens.problems.board import Batch
from cp_queens.search.listing.boards import prepare
from cp_queens.search.query import Query
from cp_queens.search.run.ordered import in_order
from cp_queens.search.run.run import Run

BACKTRACK = catalog.engine("backtrack")
_SHORT_LIST = 5_000  # for each board that is wanted


def drawn_from(batches: Batches, count: int, chance: np.random.Generator) -> Batches:
    """Each board of the sample is a reservoir of its own, so memory stays flat."""
    sample, seen = None, 0
    for boards in _in_equal_parts(batches, max(count, 2**12)):
        ranks = chance.integers(seen + len(boards), size=count) - seen
        sample = boards[ranks] if sample is None else sample
        sample[ranks >= 0], seen = boards[ranks[ranks >= 0]], seen + len(boards)
    yield from [] if sample is None else [sample]


def _in_equal_parts(batches: Batches, size: int) -> Iterator[Batch]:
    """Where an engine ends its batches depends on timing, which must not steer the draws."""
    waiting, count = [], 0
    for batch in batches:
        waiting.append(batch)
        if (count := count + len(batch)) >= size:
            *parts, rest = np.split(np.concatenate(waiting), range(size, count + 1, size))
            waiting, count = [rest], len(rest)
            yield from parts
    yield from [np.concatenate(waiting)] if count else []


class Descent:
    """For the classic board, where counting is some thirty times as quick as listing."""

    def __init__(self, query: Query, jobs: int, run: Run, chance: np.random.Generator) -> None:
        assert BACKTRACK.entry.tallier
        self._model, self._jobs, self._run, self._chance = query.model, jobs, run, chance
        self._lister = prepare(BACKTRACK, BACKTRACK.lister, query, run)
        self._tallier = prepare(
            BACKTRACK, BACKTRACK.entry.tallier, replace(query, counting=True), run
        )

    def boards(self, count: int) -> Batches:
        if batches := list(self._below(Subproblem(), count, is_short=False)):
            yield self._model.as_stated(self._chance.permutation(np.concatenate(batches)))

    def _below(self, whole: Subproblem, count: int, is_short: bool) -> Batches:
        if is_short or not self._lister.can_split(whole):
            boards = in_order(iter([whole]), self._listed, 1, self._run)
            yield from drawn_from(boards, count, self._chance)
            return
        parts = self._lister.split(whole)
        sizes = np.ravel(list(in_order(iter(parts), self._counted, self._jobs, self._run)))
        if not sizes.any():
            return
        ranks = self._chance.integers(sizes.sum(), size=count)
        drawn = np.unique(np.searchsorted(sizes.cumsum(), ranks, "right"), return_counts=True)
        for index, times in zip(*drawn, strict=True):
            part = parts[index]._replace(share=0)  # the first count stands for all the progress
            yield from self._below(part, times, is_short=sizes[index] <= _SHORT_LIST * times)

    def _listed(self, part: Subproblem) -> Batches:
        return self._lister.boards(part, Effort())

    def _counted(self, part: Subproblem) -> Generator[NDArray[Any], None, None]:
        total, effort = np.zeros((1, 1), np.int64), Effort()
        with closing(self._tallier.tally(part, effort)) as tallies:
            for tally in tallies:
                total += tally
                yield total[:0]  # so that it can be stopped
        self._run.add_effort(effort)
        yield total

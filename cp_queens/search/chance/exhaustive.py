"""Exactly uniform solutions from a complete search: out of a listing, or down by the counts."""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace

import numpy as np

from cp_queens.engines import catalog
from cp_queens.engines.protocols import Batches, Effort, Subproblem
from cp_queens.problems.board import Batch
from cp_queens.search.listing.boards import prepare
from cp_queens.search.query import Query
from cp_queens.search.run.ordered import in_order, ordered_map
from cp_queens.search.run.run import Run

BACKTRACK = catalog.engine("backtrack")


def drawn_from(batches: Batches, count: int, chance: np.random.Generator) -> Batches:
    """Yield so many boards of a listing, each drawn uniformly and independently, as one batch.

    This is reservoir sampling, with a reservoir of one for each board that is wanted, so memory
    stays flat. Each draws a rank among all the boards so far, and changes if that is a new board.
    """
    sample = None
    seen = 0
    for boards in _in_equal_parts(batches, max(count, 2**12)):
        ranks = chance.integers(seen + len(boards), size=count)
        is_new = ranks >= seen
        if sample is None:
            sample = boards[ranks]
        else:
            sample[is_new] = boards[ranks[is_new] - seen]
        seen += len(boards)
    if sample is not None:
        yield sample


def _in_equal_parts(batches: Batches, size: int) -> Iterator[Batch]:
    """Yield the same boards in batches of one size, and then the rest.

    Where an engine ends its batches depends on timing, which must not steer the draws.
    """
    waiting = []
    count = 0
    for batch in batches:
        waiting.append(batch)
        count += len(batch)
        if count >= size:
            *parts, rest = np.split(np.concatenate(waiting), range(size, count + 1, size))
            waiting = [rest]
            count = len(rest)
            yield from parts
    if count:
        yield np.concatenate(waiting)


class Descent:
    """Draws solutions by the recursive method: count the parts, and enter each by its share.

    It is for the classic board, where counting is some thirty times as quick as listing. A part is
    listed once it has at most `short_list` solutions for each board that is wanted of it.
    """

    def __init__(
        self,
        query: Query,
        jobs: int,
        run: Run,
        chance: np.random.Generator,
        short_list: int = 5_000,
    ) -> None:
        assert BACKTRACK.entry.tallier
        self._model = query.model
        self._jobs = jobs
        self._run = run
        self._chance = chance
        self._short_list = short_list
        self._lister = prepare(BACKTRACK, BACKTRACK.lister, query, run)
        counting = replace(query, counting=True)
        self._tallier = prepare(BACKTRACK, BACKTRACK.entry.tallier, counting, run)

    def boards(self, count: int) -> Batches:
        """Yield so many uniform solutions as one batch, or nothing if there is none."""
        batches = list(self._draw(Subproblem(), count, is_short=False))
        if batches:  # they are grouped by their parts, so shuffle them
            yield self._model.as_stated(self._chance.permutation(np.concatenate(batches)))

    def _draw(self, whole: Subproblem, count: int, is_short: bool) -> Batches:
        if is_short or not self._lister.can_split(whole):
            boards = in_order([whole], self._list, 1, self._run)
            yield from drawn_from(boards, count, self._chance)
            return
        parts = self._lister.split(whole)
        sizes = np.array(self._sizes(parts), np.int64)
        if not sizes.any():
            return
        ranks = self._chance.integers(sizes.sum(), size=count)
        owners = np.searchsorted(sizes.cumsum(), ranks, "right")
        for index, times in zip(*np.unique(owners, return_counts=True), strict=True):
            part = parts[index]._replace(share=0)  # the first count stands for all the progress
            yield from self._draw(part, times, is_short=sizes[index] <= self._short_list * times)

    def _list(self, part: Subproblem) -> Batches:
        return self._lister.boards(part, Effort())

    def _sizes(self, parts: list[Subproblem]) -> list[int]:
        """Return the number of solutions in each part."""
        counts = ordered_map(self._count, parts, self._run, jobs=self._jobs, ahead=len(parts) + 1)
        sizes = []
        with closing(counts):
            for part, size in zip(parts, counts, strict=True):
                sizes.append(size)
                self._run.done += part.share
        return sizes

    def _count(self, part: Subproblem) -> Generator[int | None, None, None]:
        total = 0
        effort = Effort()
        with closing(self._tallier.tally(part, effort)) as tallies:
            for tally in tallies:
                total += tally
                yield None
        self._run.add_effort(effort)
        yield total

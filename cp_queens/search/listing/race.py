"""Engines that race to list one problem's boards, until it is clear which should go on."""

import math
from dataclasses import replace
from functools import partial

from cp_queens.engines.auto import Contenders
from cp_queens.engines.catalog import Engine
from cp_queens.engines.protocols import Batches, Effort, Subproblem
from cp_queens.problems.board import Batch
from cp_queens.search.listing.boards import first_boards, number_of_boards, prepare
from cp_queens.search.listing.filtering import SolutionFilter
from cp_queens.search.query import Query
from cp_queens.search.run.ordered import in_order
from cp_queens.search.run.racing import Contender, race
from cp_queens.search.run.run import Run

_MANY_BOARDS = 1000
_DECLINE = 0.25  # with each unit of work, so small a share of those boards is enough


class Race:
    """A race to list boards, won by the first engine to finish, or else the first to find a board.

    With `for_all`, every board is wanted, and a first one says little. Then an engine needs many
    boards to win without finishing, but fewer the longer the race goes on, since the winner can
    use all the threads.
    """

    def __init__(
        self, engines: Contenders, query: Query, run: Run, *, unique: bool, for_all: bool
    ) -> None:
        self._query = replace(query, counting=False)
        self._run = run
        self._for_all = for_all
        self._filters = {engine: SolutionFilter(engine, query, unique=unique) for engine in engines}
        self._found: dict[Engine, list[Batch]] = {engine: [] for engine in engines}
        self._would_split: dict[Engine, bool] = {}
        self._contenders = [
            Contender(engine, partial(self._start, engine), self._is_enough) for engine in engines
        ]
        self._winner: Contender[Batch] | None = None

    @property
    def leader(self) -> Engine:
        """The winner; or until there is one, the engine with the most boards."""
        if self._winner:
            return self._winner.engine
        return max(self._found, key=lambda engine: number_of_boards(self._found[engine]))

    @property
    def found(self) -> list[Batch]:
        """The leader's boards so far."""
        return self._found[self.leader].copy()

    @property
    def would_use_threads(self) -> bool:
        """Whether the winner would split the search, and so does better to start it again."""
        return self._would_split[self.leader]

    def decide(self) -> bool:
        """Run the race until it has a winner. Return whether that has finished its search."""
        self._winner = race(self._contenders, self._query.model, self._run)
        return self._winner.is_finished

    def boards(self) -> Batches:
        """Yield the boards that the winner has found, and then go on with its search."""
        assert self._winner
        found = self.found
        wanted = self._query.limit
        if wanted is not None:
            wanted -= number_of_boards(found)
        rest = self._filters[self.leader].apply(self._winner.rest_of_search())
        try:
            yield from found
            if wanted is None or wanted > 0:  # in a thread, so that this one only waits
                yield from in_order(
                    [Subproblem()], lambda _: first_boards(rest, wanted), 1, self._run
                )
        finally:
            self.abandon()
            self._run.add_effort(self._winner.effort)

    def abandon(self) -> None:
        """End the winner's search."""
        if self._winner:
            self._winner.retire()

    def _start(self, engine: Engine, effort: Effort) -> Batches:
        self._found[engine] = []
        effort.boards_per_solve = _MANY_BOARDS if self._for_all else 1
        lister = prepare(engine, engine.lister, self._query, self._run)
        self._would_split[engine] = lister.is_large(Subproblem())
        return lister.boards(Subproblem(), effort)

    def _is_enough(self, contender: Contender[Batch], batch: Batch) -> bool:
        """Keep a contender's new boards, and return whether it now has enough to win."""
        found = self._found[contender.engine]
        for kept in self._filters[contender.engine].in_a_turn(batch, contender.effort):
            if len(kept):
                found.append(kept)
            self._run.check()
        is_alone = contender.effort.allowance == math.inf
        if is_alone or not self._for_all:
            return bool(found)
        return bool(found) and number_of_boards(found) >= _MANY_BOARDS * _DECLINE**contender.work

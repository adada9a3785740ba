"""The boards of a job from whichever engine answers: one alone, or the winner of a race."""

import math
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial

from cp_queens.checker import checker_of
from cp_queens.engines import auto
from cp_queens.engines.auto import Contenders
from cp_queens.engines.catalog import Engine
from cp_queens.engines.protocols import Batches, Effort, Subproblem
from cp_queens.errors import DisagreementError
from cp_queens.problems.board import Batch, digest
from cp_queens.search.listing.boards import first_boards, listing, prepare
from cp_queens.search.listing.sieve import Sieve
from cp_queens.search.query import Query
from cp_queens.search.run.ordered import in_order
from cp_queens.search.run.run import Ending, Run, Stopped
from cp_queens.search.run.turns import Contender, take_turns


class Finder:
    """`engine` is the one that the boards come from, once that is known.

    Several run a Race. With `may_hand_over`, a complete engine goes on if an incomplete one
    gives up.
    """

    def __init__(
        self,
        engines: Contenders,
        query: Query,
        jobs: int,
        *,
        unique: bool = False,
        for_all: bool = False,
        may_hand_over: bool = False,
        split: bool = True,
    ) -> None:
        self.engine, self._engines = engines[0], engines
        self.query, self.jobs, self.unique = query, jobs, unique
        self._for_all, self._may_hand_over, self._split = for_all, may_hand_over, split

    def boards(self, run: Run) -> Batches:
        """As `listing` gives them."""
        if len(self._engines) > 1:
            return self._by_turns(run)
        if self.engine.is_complete:
            return self._listing(run)
        successors = auto.complete(self.query.model) if self._may_hand_over else []

        def hand_over() -> Batches:
            self.engine, self._engines = successors[0], successors
            run.observer.remark(f"Local search gave up; going on with {self.engine.name}.")
            return self.boards(run)

        successor = hand_over if successors else None
        return sampling(self.engine, self.query, run, unique=self.unique, successor=successor)

    def _listing(self, run: Run) -> Batches:
        return listing(
            self.engine, self.query, run, self.jobs, unique=self.unique, split=self._split
        )

    def _by_turns(self, run: Run) -> Batches:
        race = Race(self._engines, self.query, run, unique=self.unique, for_all=self._for_all)
        with Ending() as ending:
            is_finished = race.decide()
        self.engine = race.leader
        if ending.status != "complete":
            yield from race.found
            ending.pass_on()
        elif not self.engine.is_complete:  # its boards are checked, and it may yet give up
            race.abandon()
            self._engines = [self.engine]
            yield from self.boards(run)
        elif self._split and race.would_use_threads and not is_finished:
            race.abandon()
            yield from self._listing(run)
        else:
            yield from race.boards()


_ENOUGH_TO_JUDGE = 1000  # boards
_TURNS_TO_JUDGE = 2


class Race:
    """The first engine to finish wins, or else the first to find a board.

    With `for_all`, a first board says little. Then only the favourite, who goes first, can win
    without finishing: with many boards, or with any once the others have had their chance.
    """

    def __init__(
        self, engines: Contenders, query: Query, run: Run, *, unique: bool, for_all: bool
    ) -> None:
        self._query, self._run, self._for_all = replace(query, counting=False), run, for_all
        self._sieves = {engine: Sieve(engine, query, unique=unique) for engine in engines}
        self._found: dict[Engine, list[Batch]] = {engine: [] for engine in engines}
        self._would_split: dict[Engine, bool] = {}
        self._contenders = [Contender(each, partial(self._start, each)) for each in engines]
        self._winner: Contender[Batch] | None = None

    @property
    def leader(self) -> Engine:
        """The winner; or until there is one, the engine with the most boards."""
        if self._winner:
            return self._winner.engine
        return max(self._found, key=lambda engine: sum(map(len, self._found[engine])))

    @property
    def found(self) -> list[Batch]:
        """The leader's boards so far."""
        return self._found[self.leader].copy()

    def decide(self) -> bool:
        """Whether the winner has finished."""
        self._winner = take_turns(self._contenders, self._run, self._is_enough)
        return self._winner.is_finished

    @property
    def would_use_threads(self) -> bool:
        """If so, the winner does better to start again than to go on."""
        return self._would_split[self.leader]

    def boards(self) -> Batches:
        """All the winner's boards, as `listing` gives them."""
        assert self._winner
        found, limit = self.found, self._query.limit
        left = None if limit is None else limit - sum(map(len, found))
        rest = self._sieves[self.leader].sifted(self._winner.rest_of_search())
        try:
            yield from found
            if left is None or left > 0:
                whole = iter([Subproblem()])
                yield from in_order(whole, lambda _: first_boards(rest, left), 1, self._run)
        finally:
            self.abandon()
            self._run.add_effort(self._winner.effort)

    def abandon(self) -> None:
        if self._winner:
            self._winner.retire()

    def _start(self, engine: Engine, effort: Effort) -> Batches:
        lister = prepare(engine, engine.lister, self._query, self._run)
        self._would_split[engine] = lister.is_large(Subproblem())
        return lister.boards(Subproblem(), effort)

    def _is_enough(self, contender: Contender[Batch], batch: Batch) -> bool:
        found = self._found[contender.engine]
        for kept in self._sieves[contender.engine].in_a_turn(batch, contender.effort):
            found += [kept] if len(kept) else []
            self._run.check()
        if not self._for_all:
            return bool(found)
        enough = _ENOUGH_TO_JUDGE if contender.turns <= _TURNS_TO_JUDGE else 1
        is_favourite = contender is self._contenders[0] or contender.effort.allowance == math.inf
        return is_favourite and sum(map(len, found)) >= enough


def sampling(
    engine: Engine,
    query: Query,
    run: Run,
    *,
    unique: bool = False,
    successor: Callable[[], Batches] | None = None,
) -> Batches:
    """Without a `successor`, it ends in Stopped("gave_up")."""
    checker = checker_of(query.problem)
    given: set[bytes] = set()
    with closing(listing(engine, query, run, 1, unique=unique)) as batches:
        for batch in batches:
            if not run.call(partial(checker.accepts, batch)).all():
                raise DisagreementError(f"the checker rejects a board from the {engine.key} engine")
            given.update(map(digest, batch))
            yield batch
    if successor is None:
        raise Stopped("gave_up")
    run.done = 0.0
    with closing(successor()) as batches:
        for batch in batches:
            if len(new := batch[[digest(board) not in given for board in batch]]):
                yield new

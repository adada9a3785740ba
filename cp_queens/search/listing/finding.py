"""The boards of a query from whichever engine answers: one alone, or the winner of a race."""

from contextlib import closing
from functools import cached_property, partial

from cp_queens.checker import checker_of
from cp_queens.checker.base import BaseChecker
from cp_queens.engines import auto
from cp_queens.engines.auto import Contenders
from cp_queens.engines.protocols import Batches
from cp_queens.errors import DisagreementError
from cp_queens.problems.board import Batch, digest
from cp_queens.search.listing.boards import listing
from cp_queens.search.listing.race import Race
from cp_queens.search.query import Query
from cp_queens.search.run.run import CatchStop, Run, Stopped


class Finder:
    """Lists boards with the engines that were chosen. `engine` is the one that they come from.

    Args:
        engines: If there are several, they run a Race, and `engine` is known once that is decided.
        query: What is wanted.
        jobs: The most threads to use.
        unique: Keep the smallest board of each class.
        for_all: The race is for every board, and not for the first.
        may_hand_over: If a local search gives up, a complete engine goes on.
        split: A large search may be split into subproblems.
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
        self.engine = engines[0]
        self.query = query
        self.jobs = jobs
        self.unique = unique
        self._engines = engines
        self._for_all = for_all
        self._may_hand_over = may_hand_over
        self._split = split

    def boards(self, run: Run) -> Batches:
        """Yield the boards, on the same terms as `listing`."""
        if len(self._engines) > 1:
            return self._by_race(run)
        if self.engine.is_complete:
            return self._by_complete_search(run)
        return self._verified(listing(self.engine, self.query, run, 1, unique=self.unique), run)

    def _by_complete_search(self, run: Run) -> Batches:
        return listing(
            self.engine, self.query, run, self.jobs, unique=self.unique, split=self._split
        )

    def _by_race(self, run: Run) -> Batches:
        race = Race(self._engines, self.query, run, unique=self.unique, for_all=self._for_all)
        with CatchStop() as ending:
            is_finished = race.decide()
        self.engine = race.leader
        if ending.status != "complete":
            found = race.found
            if not self.engine.is_complete:
                for batch in found:
                    self._verify(batch)
            yield from found
            ending.raise_again()
        elif not self.engine.is_complete:
            yield from self._verified(race.boards(), run)
        elif self._split and race.would_use_threads and not is_finished:
            race.abandon()
            yield from self._by_complete_search(run)
        else:
            yield from race.boards()

    def _verified(self, batches: Batches, run: Run) -> Batches:
        """Yield the boards of a local search, once the checker has verified them.

        When the search gives up, hand over to a complete engine, or else raise Stopped.
        """
        given: set[bytes] = set()
        with closing(batches):
            for batch in batches:
                run.call(partial(self._verify, batch))
                given.update(map(digest, batch))
                yield batch
        yield from self._hand_over(run, given)

    @cached_property
    def _checker(self) -> BaseChecker:
        return checker_of(self.query.problem)

    def _verify(self, batch: Batch) -> None:
        """Raise DisagreementError unless every board of a local search is a solution."""
        if not self._checker.accepts(batch).all():
            raise DisagreementError(
                f"the checker rejects a board from the {self.engine.key} engine"
            )

    def _hand_over(self, run: Run, given: set[bytes]) -> Batches:
        """Yield the boards of a complete search, but for those whose digests are `given`."""
        successors = auto.complete(self.query.model) if self._may_hand_over else []
        if not successors:
            raise Stopped("gave_up")
        self._engines = successors
        self.engine = successors[0]
        run.done = 0.0
        run.observer.remark(f"Local search gave up; going on with {self.engine.name}.")
        with closing(self.boards(run)) as batches:
            for batch in batches:
                new = batch[[digest(board) not in given for board in batch]]
                if len(new):
                    yield new

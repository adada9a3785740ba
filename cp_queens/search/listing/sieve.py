"""What stands between an engine and the user: a user's Python, and one board for each class."""

import time
from contextlib import closing
from functools import cached_property

import numpy as np

from cp_queens.checker import checker_of
from cp_queens.checker.attacks import Verdicts
from cp_queens.checker.base import BaseChecker
from cp_queens.engines.catalog import Engine, Trait
from cp_queens.engines.protocols import Batches, Effort
from cp_queens.errors import DisagreementError, shorten
from cp_queens.problems.board import Batch
from cp_queens.problems.symmetry import IDENTITY
from cp_queens.search.query import Query
from cp_queens.threads import TICK

_WORK_PER_CALL = 1e-4  # of a user's Python, whose real cost cannot be counted


class Sieve:
    """An engine's boards, less those that are not wanted.

    With `trust_posts`, a board that `post` lets through passes even if `holds` would reject it,
    which is how `compare` gets to see it.
    """

    def __init__(
        self, engine: Engine, query: Query, *, unique: bool = False, trust_posts: bool = False
    ) -> None:
        self._model, self._problem = query.model, query.problem
        self._user_rules = query.problem.user_rules
        self._unique, self._trust_posts = unique, trust_posts
        self._reads_post, self._can_pause = (
            engine.has(Trait.READS_POST),
            not engine.has(Trait.CANNOT_PAUSE),
        )
        self.keeps_all = not unique and not self._user_rules

    def sifted(self, batches: Batches) -> Batches:
        with closing(batches):
            if self.keeps_all:
                yield from map(self._model.as_stated, batches)
                return
            # It grows and shrinks to what can be sifted in a tick. A user's Python may be slow.
            size = 1 if self._user_rules else 2**10
            for batch in map(self._model.as_stated, batches):
                if not len(batch):
                    yield batch
                while len(batch):
                    started = time.monotonic()
                    kept, batch = self._sift(batch[:size]), batch[size:]
                    is_quick = time.monotonic() - started < TICK
                    size = min(2 * size, 2**16) if is_quick else max(1, size // 2)
                    yield kept

    def in_a_turn(self, batch: Batch, effort: Effort) -> Batches:
        """One batch of an engine that takes turns, and so pays for the sifting if it can."""
        if self._can_pause:
            effort.allowance -= _WORK_PER_CALL * len(batch) * len(self._user_rules)
        return self.sifted(each for each in [batch])

    def _sift(self, boards: Batch) -> Batch:
        layout = self._problem.layout
        for rule in self._user_rules:
            was_posted = self._reads_post and rule.has_post
            if was_posted and self._trust_posts:
                continue
            verdicts = np.array([rule.holds(layout.stated(code)) for code in boards.tolist()], bool)
            if was_posted and not verdicts.all():
                board = shorten(layout.text(boards[~verdicts][0].tolist()), 200)
                raise DisagreementError(
                    f"{rule}: post is too loose: it allows the board {board}, which holds "
                    "rejects. Use compare to see the smallest board on which the two differ."
                )
            boards = boards[verdicts]
        return self.smallest_of_each_class(boards) if self._unique else boards

    @cached_property
    def _checker(self) -> BaseChecker:
        return checker_of(self._problem)

    def smallest_of_each_class(self, boards: Batch) -> Batch:
        """A board gives way to a smaller image of itself only if that is a solution too."""
        layout = self._problem.layout
        for symmetry in sorted(layout.symmetries - {IDENTITY}, key=lambda each: each.transpose):
            images = layout.images(boards, symmetry)
            first_difference = np.arange(len(boards)), (images != boards).argmax(axis=1)
            beaten: Verdicts = images[first_difference] < boards[first_difference]
            if symmetry not in self._model.symmetries and beaten.any():
                beaten[beaten] = self._checker.accepts(images[beaten])
            boards = boards[~beaten]
        return boards

"""The filter between an engine and the user: a user's Python, and one board for each class."""

import time
from contextlib import closing
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cp_queens.checker import checker_of
from cp_queens.checker.base import BaseChecker
from cp_queens.engines.catalog import Engine, Trait
from cp_queens.engines.protocols import Batches, Effort
from cp_queens.errors import DisagreementError, shorten
from cp_queens.problems.board import Batch
from cp_queens.problems.symmetry import IDENTITY
from cp_queens.problems.user import UserRule
from cp_queens.search.query import Query
from cp_queens.threads import TICK

# The real cost of a user's Python cannot be counted. This is that of a plain function: with more,
# an engine that has its answer would wait for CP-SAT to match work that was never done.
_WORK_PER_CALL = 1e-5
_WORK_PER_CALL_WITH_POST = 1e-4  # it may be slow, and CP-SAT is spared most of these calls
_MAX_BOARDS_AT_A_TIME = 2**16


class SolutionFilter:
    """Drops those of an engine's boards that are not wanted, and codes the rest as they are stated.

    With `trust_posts`, a board that `post` lets through passes even if `holds` would reject it,
    which is how `compare` gets to see it.
    """

    def __init__(
        self, engine: Engine, query: Query, *, unique: bool = False, trust_posts: bool = False
    ) -> None:
        self._engine = engine
        self._model = query.model
        self._problem = query.problem
        self._user_rules = query.problem.user_rules
        self._work_per_board = sum(
            _WORK_PER_CALL_WITH_POST if rule.has_post else _WORK_PER_CALL
            for rule in self._user_rules
        )
        self._unique = unique
        self._trust_posts = trust_posts
        self.keeps_all = not unique and not self._user_rules
        # This grows and shrinks to what can be filtered in a tick. A user's Python may be slow.
        self._at_a_time = 1 if self._user_rules else 2**10

    def apply(self, batches: Batches) -> Batches:
        """Yield the boards that pass. A batch may be empty, so that the search can be stopped."""
        with closing(batches):
            for batch in batches:
                yield from self.apply_to_batch(batch)

    def apply_to_batch(self, batch: Batch) -> Batches:
        """Yield the boards of one batch that pass, in one or more parts."""
        batch = self._model.as_stated(batch)
        if self.keeps_all or not len(batch):
            yield batch
            return
        while len(batch):
            size = self._at_a_time
            started = time.monotonic()
            kept = self._kept(batch[:size])
            if time.monotonic() - started >= TICK:
                self._at_a_time = max(1, min(size, len(batch)) // 2)
            elif len(batch) >= size:
                self._at_a_time = min(2 * size, _MAX_BOARDS_AT_A_TIME)
            batch = batch[size:]
            yield kept

    def in_a_turn(self, batch: Batch, effort: Effort) -> Batches:
        """Filter a batch of an engine that takes turns, and charge the work to its allowance."""
        if not self._engine.has(Trait.CANNOT_PAUSE):
            effort.allowance -= self._work_per_board * len(batch)
        return self.apply_to_batch(batch)

    def _kept(self, boards: Batch) -> Batch:
        for rule in self._user_rules:
            boards = self._satisfying(rule, boards)
        if self._unique:
            boards = self.smallest_of_each_class(boards)
        return boards

    def _satisfying(self, rule: UserRule, boards: Batch) -> Batch:
        """Return the boards on which a rule holds. If the engine searched by its post, all must."""
        was_posted = rule.has_post and self._engine.has(Trait.READS_POST)
        if was_posted and self._trust_posts:
            return boards
        layout = self._problem.layout
        holds = np.array([rule.holds(layout.stated(code)) for code in boards.tolist()], bool)
        if was_posted and not holds.all():
            board = shorten(layout.text(boards[~holds][0].tolist()), 200)
            raise DisagreementError(
                f"{rule}: post is too loose: it allows the board {board}, which holds "
                "rejects. Use compare to see the smallest board on which the two differ."
            )
        kept: Batch = boards[holds]
        return kept

    @cached_property
    def _checker(self) -> BaseChecker:
        return checker_of(self._problem)

    def smallest_of_each_class(self, boards: Batch) -> Batch:
        """Return the boards that have no smaller image which is a solution too (lex-leaders)."""
        layout = self._problem.layout
        # The images that need no transposing are cheaper, so they thin the boards out first.
        for symmetry in sorted(layout.symmetries - {IDENTITY}, key=lambda each: each.transpose):
            images = layout.images(boards, symmetry)
            is_beaten = _is_smaller(images, boards)
            if symmetry not in self._model.symmetries and is_beaten.any():
                is_beaten[is_beaten] = self._checker.accepts(images[is_beaten])
            boards = boards[~is_beaten]
        return boards


def _is_smaller(first: Batch, second: Batch) -> NDArray[np.bool_]:
    """Return, for each pair of boards, whether the first comes earlier in lexicographic order."""
    rows = np.arange(len(first))
    first_difference = (first != second).argmax(axis=1)
    is_smaller: NDArray[np.bool_] = first[rows, first_difference] < second[rows, first_difference]
    return is_smaller

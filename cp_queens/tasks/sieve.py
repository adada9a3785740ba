"""What stands between an engine and the user: a user's Python, and one board for each class."""

import time
from contextlib import closing

import numpy as np

from cp_queens.board import Batch, spaced
from cp_queens.constraints.base import Verdicts
from cp_queens.engines.protocol import Batches, Engine, Tallies
from cp_queens.errors import DisagreementError, shorten
from cp_queens.piece import Piece
from cp_queens.problem import Problem, accepts, shapes_of
from cp_queens.run import TICK, Effort
from cp_queens.symmetry import ALL_SYMMETRIES, IDENTITY


class Sieve:
    """An engine's boards, less those that are not wanted.

    With `trust_posts`, a board that `post` lets through passes even if `holds` would reject it,
    which is how `compare` gets to see it.
    """

    def __init__(self, engine: Engine, *, unique: bool = False, trust_posts: bool = False) -> None:
        self.engine, self._unique, self._trust_posts = engine, unique, trust_posts
        self.keeps_all = not unique and not engine.shapes.python

    def boards(self, piece: Piece, effort: Effort) -> Batches:
        with closing(self.engine.boards(piece, effort)) as batches:
            if self.keeps_all:
                yield from batches
                return
            size = 1  # grows and shrinks to what can be sieved in a tick
            for batch in batches:
                yield batch[:0]
                while len(batch):
                    started = time.monotonic()
                    kept, batch = self._sift(batch[:size]), batch[size:]
                    is_quick = time.monotonic() - started < TICK
                    size = min(2 * size, 2**16) if is_quick else max(1, size // 2)
                    yield kept

    def tally(self, piece: Piece, effort: Effort) -> Tallies:
        if self.keeps_all:
            yield from self.engine.tally(piece, effort)
            return
        with closing(self.boards(piece, effort)) as batches:
            yield from map(len, batches)

    def _sift(self, boards: Batch) -> Batch:
        problem = self.engine.job.problem
        if self.engine.shapes.python:
            boards = boards[
                python_accepts(problem, boards, self.engine.uses_post, self._trust_posts)
            ]
        return boards[_smallest_of_class(problem, boards)] if self._unique else boards


def python_accepts(
    problem: Problem, boards: Batch, posted: bool, trust_posts: bool = False
) -> Verdicts:
    """Which boards the user's own rules accept. `posted` says that CP-SAT has applied `post`."""
    fine = np.ones(len(boards), bool)
    for rule in shapes_of(problem).python:
        was_posted = posted and rule.has_post
        if was_posted and trust_posts:
            continue
        verdicts = rule.accepts(boards[fine])
        if was_posted and not verdicts.all():
            raise DisagreementError(
                f"{rule}: post is too loose: it allows the board "
                f"{shorten(spaced(boards[fine][~verdicts][0]), 200)}, which holds rejects. "
                "Use compare to see the smallest board on which the two differ."
            )
        fine[fine] = verdicts
    return fine


def _smallest_of_class(problem: Problem, boards: Batch) -> Verdicts:
    """A board gives way to a smaller image of itself only if that is a solution too."""
    keep = np.ones(len(boards), bool)
    each = np.arange(len(boards))
    for symmetry in sorted(ALL_SYMMETRIES - {IDENTITY}):
        images = symmetry.boards(boards)
        first_difference = (images != boards).argmax(axis=1)
        beaten = keep & (images[each, first_difference] < boards[each, first_difference])
        if symmetry not in shapes_of(problem).symmetries and beaten.any():
            beaten[beaten] = accepts(problem, images[beaten])
        keep &= ~beaten
    return keep

"""What every engine offers."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from typing import TypeAlias

from cp_queens.board import Batch
from cp_queens.piece import Piece
from cp_queens.problem import Problem, shapes_of
from cp_queens.run import Effort
from cp_queens.symmetry import MIRROR

Batches: TypeAlias = Generator[Batch, None, None]
Tallies: TypeAlias = Generator[int, None, None]


@dataclass(frozen=True)
class Job:
    """A problem, and what is wanted of it."""

    problem: Problem
    in_order: bool = False  # lexicographic order
    counting: bool = False  # only totals matter, so pieces may carry weights
    shortcuts: bool = True  # symmetry may be used
    limit: int | None = None  # how many boards are wanted
    timed: bool = False  # a time limit may end the search early
    seed: int = 0


class Engine(ABC):
    """An engine set up for one job. Its methods may be called from several threads at once.

    Engines do not run a user's `holds`; the tasks sieve their boards through it.
    """

    uses_post = False  # whether it searches by a user's `post`
    keeps_order = True  # if not, the caller has to sort what an `in_order` job gives
    is_slow_per_board = False  # if so, mirroring stored boards beats searching for them

    def __init__(self, job: Job) -> None:
        self.job = job
        self.n = job.problem.n
        self.shapes = shapes_of(job.problem)

    @abstractmethod
    def boards(self, piece: Piece, effort: Effort) -> Batches:
        """The boards of a piece, each once, in an order that is the same on every run.

        It yields about every TICK, an empty batch if need be, and closing it stops the search.
        """

    def tally(self, piece: Piece, effort: Effort) -> Tallies:
        """Like `boards`, but only how many."""
        with closing(self.boards(piece, effort)) as batches:
            yield from map(len, batches)

    def is_large(self, piece: Piece) -> bool:
        """Whether to split before searching. The number of threads has no say in this."""
        return False

    def split(self, piece: Piece) -> list[Piece]:
        """The parts of a piece that has an open row, in order. By default, on the first one."""
        queens = self.shapes.placed | dict(piece.placed)
        row = next(row for row in range(self.n) if row not in queens)
        attacks = self.shapes.variant.attacks
        parts = piece.extended(
            [
                (row, column)
                for column in range(self.n)
                if self.shapes.allows(row, column)
                and not any(attacks(queen, (row, column), self.n) for queen in queens.items())
            ]
        )
        return self._fold(parts) if self.job.counting and not piece.placed else parts

    def open_rows(self, piece: Piece) -> int:
        return self.shapes.open_rows - sum(r not in self.shapes.placed for r, _ in piece.placed)

    @property
    def may_mirror(self) -> bool:
        return self.job.shortcuts and MIRROR in self.shapes.symmetries

    def _fold(self, parts: list[Piece]) -> list[Piece]:
        """Let the left half of a row stand for the right half too."""
        if not self.may_mirror:
            return parts
        sides = [(part, 2 * part.placed[0][1] - (self.n - 1)) for part in parts]
        left = [(part, 2 if side else 1) for part, side in sides if side <= 0]
        return [Piece(part.placed, weight, part.share * weight) for part, weight in left]

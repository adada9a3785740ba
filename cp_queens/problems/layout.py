"""The layouts, through which searches, tasks and pictures serve both kinds of problem.

A layout knows the bare board and the groups of pieces. It also knows the *code* of a solution: a
row of integers, so chosen that sorting the codes sorts the solutions. Many codes make a batch.

`RowLayout`, below, is that of a Problem, and grid_layout.py has that of a GridProblem.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cp_queens.errors import InputError, quoted
from cp_queens.expressions import language
from cp_queens.expressions.context import OPEN, Attacks
from cp_queens.expressions.language import Language
from cp_queens.problems.board import Batch, Board, Solution, Square, as_batch, spaced
from cp_queens.problems.groups import PieceGroup, selected
from cp_queens.problems.kinds import KINDS, kind_named
from cp_queens.problems.pieces import QUEEN, Piece
from cp_queens.problems.symmetry import ALL_SYMMETRIES, Symmetry
from cp_queens.problems.walker import Walker

MAX_SORTED_SIZE = 16
MAX_BRUTE_FORCE = 8  # rows


class Layout(ABC):
    """Squares are numbered row by row from 0. The *literal* `square * len(groups) + group` says
    that a piece of that group stands on that square."""

    rows: int
    columns: int
    walls: frozenset[Square]
    groups: tuple[PieceGroup, ...]  # for queens alone, there is one
    fewest_queens: int  # of all the pieces together
    most_queens: int
    names_pieces = False  # whether a solution says which group each piece is of
    line_of_sight = False
    is_torus = False

    # Squares and literals

    @property
    def size(self) -> int:
        """The number of squares."""
        return self.rows * self.columns

    @property
    def literals(self) -> int:
        """The number of literals."""
        return self.size * len(self.groups)

    def number(self, square: Square) -> int:
        return square[0] * self.columns + square[1]

    def square(self, number: int) -> Square:
        return divmod(number, self.columns)

    def literals_of(self, squares: Iterable[Square], groups: Sequence[int] = ()) -> list[int]:
        """Return the literals of some groups, by default of all, on some squares."""
        depth = len(self.groups)
        numbers = [row * self.columns + column for row, column in squares]
        if depth == 1:
            return numbers
        return [number * depth + group for number in numbers for group in groups or range(depth)]

    def literals_on(self, square: int) -> tuple[int, ...]:
        """Return the literals of one square: one for each group."""
        depth = len(self.groups)
        return tuple(range(square * depth, (square + 1) * depth))

    def literals_of_group(
        self, group: int, squares: Iterable[int] | None = None
    ) -> tuple[int, ...]:
        """Return the literals of one group, on some squares or on all."""
        depth = len(self.groups)
        if squares is None:
            squares = range(self.size)
        return tuple(square * depth + group for square in squares)

    def selected(self, selector: str | None) -> list[int]:
        """Return the groups that a colour, a kind or a group's name stands for; None is all."""
        if selector is None:
            return list(range(len(self.groups)))
        return selected(self.groups, selector)

    def spelled(self, selector: object) -> str:
        """Return a user's selector in the letter case that the groups have."""
        if not isinstance(selector, str):
            raise InputError(f"a group is named by text, such as 'knight', not {quoted(selector)}")
        group = self.groups[self.selected(selector)[0]]
        wanted = selector.replace(" ", "")
        return wanted if wanted in (group.name, group.piece.name) else wanted.lower()

    # Attacks

    @property
    @abstractmethod
    def moves(self) -> list[Piece]:
        """How each group moves."""

    @property
    def stoppers(self) -> list[int]:
        """The groups that stop a ride."""
        return [g for g, group in enumerate(self.groups) if self.line_of_sight or group.is_blocker]

    @cached_property
    def walkers(self) -> list[Walker]:
        """The walker of each group. Groups that move alike share one."""
        return self._walkers_of(self.moves)

    @cached_property
    def _backward_walkers(self) -> list[Walker]:
        if not any(piece.directed for piece in self.moves):
            return self.walkers
        return self._walkers_of([piece.backwards() for piece in self.moves])

    def _walkers_of(self, pieces: list[Piece]) -> list[Walker]:
        of_piece = {piece: Walker(piece, self.rows, self.columns, self.walls) for piece in pieces}
        return [of_piece[piece] for piece in pieces]

    def attacks_on(self, square: int, group: int, stoppers: Sequence[int]) -> Attacks:
        """Return the literals of a group that attack a square, each with what could stop it."""
        rays = self._backward_walkers[group].rays(square)
        if not stoppers:
            sources = sorted(source for ray in rays for source in ray)
            return dict.fromkeys(self.literals_of_group(group, sources), OPEN)
        depth = len(self.groups)
        attacks: dict[int, tuple[tuple[int, ...], ...]] = defaultdict(tuple)
        for ray in rays:
            between: tuple[int, ...] = ()
            for source in ray:
                attacks[source * depth + group] += (between,)
                between += tuple(source * depth + stopper for stopper in stoppers)
        return {literal: OPEN if () in ways else ways for literal, ways in sorted(attacks.items())}

    def lines(self, kind: str) -> list[tuple[int, ...]]:
        """Return each whole line along which a kind of piece rides. It need not be on the board."""
        piece = self._as_on_the_board(kind)
        if not piece.rides:
            raise InputError(f"a {piece.name} does not ride, so it has no lines")
        if self.is_torus:
            piece = piece.wrapped()
        return Walker(piece, self.rows, self.columns, self.walls).lines

    def _as_on_the_board(self, kind: str) -> Piece:
        """Return a kind with the rides of all its groups. Those of black may be upside down."""
        own = [group for group in self.groups if self.names_pieces and group.piece.name == kind]
        if not own:
            return kind_named(kind)
        return Piece(kind, [ride for group in own for ride in group.moves.rides])

    # Symmetries

    @property
    def symmetries(self) -> frozenset[Symmetry]:
        """The rotations and reflections that fit the outline of the board."""
        is_square = self.rows == self.columns
        return frozenset(each for each in ALL_SYMMETRIES if is_square or not each.transpose)

    def moved(self, numbers: Iterable[int], symmetry: Symmetry) -> NDArray[np.int64]:
        """Return the squares to which a symmetry takes some squares."""
        row, column = np.divmod(np.fromiter(numbers, np.int64), self.columns)
        if symmetry.transpose:
            row, column = column, row
        if symmetry.flip:
            row = self.rows - 1 - row
        if symmetry.mirror:
            column = self.columns - 1 - column
        moved: NDArray[np.int64] = row * self.columns + column
        return moved

    @abstractmethod
    def images(self, batch: Batch, symmetry: Symmetry) -> Batch:
        """Return the solutions to which a symmetry takes some solutions."""

    # Variables

    @abstractmethod
    def language(self) -> Language:
        """Return the names and functions that an expression may use."""

    @abstractmethod
    def variables(self, stated: Sequence[Any]) -> Sequence[int]:
        """Return the value of each variable in a solution, given as a user's `holds` gets it."""

    @abstractmethod
    def assignment(self, number: int) -> tuple[int, int]:
        """Return the variable, and its value, that make a literal true."""

    # Codes

    @property
    def width(self) -> int:
        """The length of a code."""
        return max(1, min(self.most_queens, self.size))

    @property
    @abstractmethod
    def largest_code(self) -> int:
        """A number that no integer in a code exceeds."""

    @abstractmethod
    def batch_of(self, values: Sequence[Sequence[int]]) -> Batch:
        """Return the codes of some solutions, from the values of each one's variables."""

    def batch_of_literals(self, literals: Iterable[int]) -> Batch:
        """Return a batch of one solution, from those of its literals that are true."""
        value_of = dict(map(self.assignment, literals))
        variables = range(1 + max(value_of, default=0))
        return self.batch_of([[value_of.get(variable, 0) for variable in variables]])

    def true_literals(self, code: Sequence[int]) -> list[int]:
        return list(map(self.number, self.queens(code)))

    @abstractmethod
    def queens(self, code: Sequence[int]) -> list[Square]:
        """Return the squares of a solution's pieces."""

    @abstractmethod
    def square_numbers(self, batch: Batch) -> NDArray[np.integer]:
        """Return the number of the square of every piece of every solution."""

    @abstractmethod
    def stated(self, code: Sequence[int]) -> tuple[Any, ...]:
        """Return a solution as `holds` gets it and JSON shows it.

        That is its columns, or its sorted squares, each with a group if the layout `names_pieces`.
        """

    @abstractmethod
    def solution(self, code: Sequence[int]) -> Solution:
        """Return a solution as a Board or a Position."""

    @abstractmethod
    def text(self, code: Sequence[int]) -> str:
        """Return a solution on one line, as a message shows it."""

    @abstractmethod
    def candidates(self) -> Batch | None:
        """Return every arrangement that might be a solution, or None if there are too many."""

    @property
    @abstractmethod
    def size_keys(self) -> Mapping[str, int]:
        """The size of the board, as JSON gives it."""

    @property
    def is_sorted_by_default(self) -> bool:
        return False


@dataclass(frozen=True)
class RowLayout(Layout):
    """One queen in each row. A variable is her column, and the code of a board is its columns."""

    n: int
    piece: Piece = QUEEN  # how she attacks

    def __post_init__(self) -> None:
        # The class is frozen, so what follows from `n` cannot be assigned in the usual way.
        for name in ("rows", "columns", "fewest_queens", "most_queens"):
            object.__setattr__(self, name, self.n)
        object.__setattr__(self, "walls", frozenset())
        object.__setattr__(self, "is_torus", any(ride.wraps for ride in self.piece.rides))
        object.__setattr__(self, "groups", (PieceGroup(QUEEN, "", self.n),))

    @property
    def moves(self) -> list[Piece]:
        return [self.piece]

    def images(self, batch: Batch, symmetry: Symmetry) -> Batch:
        return symmetry.boards(batch)

    def language(self) -> Language:
        return language.of_rows(self, KINDS)

    def variables(self, stated: Sequence[int]) -> Sequence[int]:
        return stated

    def assignment(self, number: int) -> tuple[int, int]:
        return self.square(number)

    @property
    def largest_code(self) -> int:
        return self.n

    def batch_of(self, values: Sequence[Sequence[int]]) -> Batch:
        return as_batch(values, self.n)

    def queens(self, code: Sequence[int]) -> list[Square]:
        return list(enumerate(code))

    def square_numbers(self, batch: Batch) -> NDArray[np.integer]:
        return (batch + self.n * np.arange(self.n)).ravel()

    def stated(self, code: Iterable[int]) -> tuple[int, ...]:
        return tuple(code)

    def solution(self, code: Sequence[int]) -> Board:
        board = object.__new__(Board)  # an engine's board needs no validation
        object.__setattr__(board, "columns", tuple(code))
        return board

    def text(self, code: Sequence[int]) -> str:
        return spaced(code)

    def candidates(self) -> Batch | None:
        if self.n > MAX_BRUTE_FORCE:
            return None
        return as_batch(list(permutations(range(self.n))), self.n)

    @property
    def size_keys(self) -> Mapping[str, int]:
        return {"n": self.n}

    @property
    def is_sorted_by_default(self) -> bool:
        return self.n <= MAX_SORTED_SIZE

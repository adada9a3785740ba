"""The one small class through which searches, tasks and pictures serve both kinds of problem.

Solutions travel in batches, one to a row of integers, so coded that sorting the rows sorts the
solutions. A layout knows the bare board, and what those integers mean.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, permutations
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cp_queens.errors import InputError, quoted
from cp_queens.expressions import language
from cp_queens.expressions.language import OPEN, Attacks, Language
from cp_queens.problems.board import Batch, Board, Solution, Square, as_batch, spaced
from cp_queens.problems.groups import ARMY_COLOURS, PieceGroup, selected
from cp_queens.problems.pieces import QUEEN, Piece, Walker
from cp_queens.problems.position import Position, squares_text
from cp_queens.problems.symmetry import ALL_SYMMETRIES, Symmetry

MAX_SORTED_SIZE = 16
MAX_BRUTE_FORCE = 8


class Layout(ABC):
    """Squares are numbered row by row from 0."""

    rows: int
    columns: int
    walls: frozenset[Square]
    fewest_queens: int
    most_queens: int
    groups: tuple[PieceGroup, ...]  # for queens alone, there is one
    names_pieces = False  # whether a solution says which group each piece is of

    @property
    def literals(self) -> int:
        """How many there are. square * len(groups) + group says that such a piece stands there."""
        return self.size * len(self.groups)

    def literals_of(self, squares: Iterable[Square], groups: Sequence[int] = ()) -> list[int]:
        """For some groups; by default, for all."""
        depth, columns = len(self.groups), self.columns
        if depth == 1:
            return [r * columns + c for r, c in squares]
        return [(r * columns + c) * depth + g for r, c in squares for g in groups or range(depth)]

    def literals_on(self, square: int) -> tuple[int, ...]:
        """Return the literals of one square: one for each group."""
        groups = len(self.groups)
        return tuple(range(square * groups, (square + 1) * groups))

    def literals_of_group(
        self, group: int, squares: Iterable[int] | None = None
    ) -> tuple[int, ...]:
        """Return the literals of one group, on some squares or on all."""
        groups = len(self.groups)
        if squares is None:
            squares = range(self.size)
        return tuple(square * groups + group for square in squares)

    def selected(self, selector: str | None) -> list[int]:
        """Return the groups that a colour, a kind or a group's name stands for; None is all."""
        if selector is None:
            return list(range(len(self.groups)))
        return selected(self.groups, selector)

    @property
    def size(self) -> int:
        return self.rows * self.columns

    @property
    def width(self) -> int:
        """The length of a row of a batch."""
        return max(1, min(self.most_queens, self.size))

    @property
    def symmetries(self) -> frozenset[Symmetry]:
        """The rotations and reflections that fit the outline of the board."""
        is_square = self.rows == self.columns
        return frozenset(each for each in ALL_SYMMETRIES if is_square or not each.transpose)

    def batch_of_literals(self, literals: Iterable[int]) -> Batch:
        """One solution, from those of its literals that are true."""
        values = dict(map(self.assignment, literals))
        return self.batch_of([[values.get(each, 0) for each in range(1 + max(values, default=0))]])

    def true_literals(self, code: Sequence[int]) -> list[int]:
        return list(map(self.number, self.queens(code)))

    def spelled(self, selector: object) -> str:
        """A selector as the groups spell it."""
        if not isinstance(selector, str):
            raise InputError(f"a group is named by text, such as 'knight', not {quoted(selector)}")
        group, wanted = self.groups[selected(self.groups, selector)[0]], selector.replace(" ", "")
        return wanted if wanted in (group.name, group.piece.name) else wanted.lower()

    def number(self, square: Square) -> int:
        return square[0] * self.columns + square[1]

    def square(self, number: int) -> Square:
        return divmod(number, self.columns)

    def moved(self, numbers: Iterable[int], symmetry: Symmetry) -> NDArray[np.int64]:
        """The squares to which a symmetry takes some squares."""
        row, column = np.divmod(np.fromiter(numbers, np.int64), self.columns)
        if symmetry.transpose:
            row, column = column, row
        row = self.rows - 1 - row if symmetry.flip else row
        column = self.columns - 1 - column if symmetry.mirror else column
        moved: NDArray[np.int64] = row * self.columns + column
        return moved

    @property
    @abstractmethod
    def largest_code(self) -> int:
        """No integer in a batch is larger."""

    @property
    @abstractmethod
    def size_keys(self) -> Mapping[str, int]:
        """The size, as JSON gives it."""

    @property
    def is_sorted_by_default(self) -> bool:
        return False

    @abstractmethod
    def language(self) -> Language: ...

    @abstractmethod
    def variables(self, stated: Sequence[Any]) -> Sequence[int]:
        """What an expression reads, from what a user's `holds` is given."""

    @abstractmethod
    def assignment(self, number: int) -> tuple[int, int]:
        """The variable, and its value, that put a queen on a square."""

    @abstractmethod
    def batch_of(self, values: Sequence[Sequence[int]]) -> Batch:
        """From the values of each solution's variables."""

    @abstractmethod
    def stated(self, code: Sequence[int]) -> tuple[Any, ...]:
        """What `holds` is given and JSON shows: the columns, or the sorted squares, each with
        its group if the layout `names_pieces`."""

    @abstractmethod
    def solution(self, code: Sequence[int]) -> Solution: ...

    @abstractmethod
    def queens(self, code: Sequence[int]) -> list[Square]: ...

    @abstractmethod
    def text(self, code: Sequence[int]) -> str:
        """For a message."""

    @abstractmethod
    def square_numbers(self, batch: Batch) -> NDArray[np.integer]:
        """row * columns + column, for every queen of every solution."""

    @abstractmethod
    def images(self, batch: Batch, symmetry: Symmetry) -> Batch: ...

    @abstractmethod
    def candidates(self) -> Batch | None:
        """Every arrangement that might be a solution, if there are few enough to try them all."""


@dataclass(frozen=True)
class RowLayout(Layout):
    """One queen in each row. A variable is her column, and the code of a board is its columns."""

    n: int
    piece: Piece = QUEEN  # how she attacks

    def __post_init__(self) -> None:
        n = self.n
        vars(self).update(rows=n, columns=n, walls=frozenset(), fewest_queens=n, most_queens=n)
        vars(self)["groups"] = (PieceGroup(QUEEN, "", n),)

    @property
    def largest_code(self) -> int:
        return self.n

    @property
    def size_keys(self) -> Mapping[str, int]:
        return {"n": self.n}

    @property
    def is_sorted_by_default(self) -> bool:
        return self.n <= MAX_SORTED_SIZE

    def language(self) -> Language:
        return language.of_rows(self.n)

    def variables(self, stated: Sequence[int]) -> Sequence[int]:
        return stated

    def assignment(self, number: int) -> tuple[int, int]:
        return self.square(number)

    def batch_of(self, values: Sequence[Sequence[int]]) -> Batch:
        return as_batch(values, self.n)

    def stated(self, code: Iterable[int]) -> tuple[int, ...]:
        return tuple(code)

    def solution(self, code: Sequence[int]) -> Board:
        board = object.__new__(Board)  # an engine's board needs no validation
        object.__setattr__(board, "columns", tuple(code))
        return board

    def queens(self, code: Sequence[int]) -> list[Square]:
        return list(enumerate(code))

    def text(self, code: Sequence[int]) -> str:
        return spaced(code)

    def square_numbers(self, batch: Batch) -> NDArray[np.integer]:
        return (batch + self.n * np.arange(self.n)).ravel()

    def images(self, batch: Batch, symmetry: Symmetry) -> Batch:
        return symmetry.boards(batch)

    def candidates(self) -> Batch | None:
        if self.n > MAX_BRUTE_FORCE:
            return None
        return as_batch(list(permutations(range(self.n))), self.n)


_MAX_CANDIDATES = 2**16


@dataclass(frozen=True)
class GridLayout(Layout):
    """Any number of pieces. A variable is 1 if its literal is true. The code of a position is 1 +
    each true literal, in rising order, and then zeros up to the width."""

    rows: int
    columns: int
    walls: frozenset[Square]
    groups: tuple[PieceGroup, ...]
    fewest_queens: int  # of all the pieces together
    most_queens: int
    names_pieces: bool = False
    line_of_sight: bool = False
    armies: int = 0

    @property
    def largest_code(self) -> int:
        return self.literals

    @property
    def size_keys(self) -> Mapping[str, int]:
        return {"rows": self.rows, "columns": self.columns}

    @property
    def symmetries(self) -> frozenset[Symmetry]:
        """Armies may exchange their colours too."""
        colours, names = ARMY_COLOURS[: self.armies], [group.name for group in self.groups]
        exchanges: list[tuple[int, ...]] = [()]
        for order in list(permutations(colours))[1:]:
            new = dict(zip(colours, order, strict=True))
            groups = (each._replace(colour=new.get(each.colour, "")) for each in self.groups)
            exchanges.append(tuple(names.index(group.name) for group in groups))
        turns = super().symmetries
        return frozenset(turn._replace(regrouped=each) for turn in turns for each in exchanges)

    @cached_property
    def walkers(self) -> list[Walker]:
        """For each group."""
        pieces = {group.piece for group in self.groups}
        of_piece = {piece: Walker(piece, self.rows, self.columns, self.walls) for piece in pieces}
        return [of_piece[group.piece] for group in self.groups]

    @property
    def stoppers(self) -> list[int]:
        """The groups that stop a ride."""
        return [g for g, group in enumerate(self.groups) if self.line_of_sight or group.is_blocker]

    def attacks_on(self, square: int, group: int, stoppers: Sequence[int]) -> Attacks:
        """Every move goes both ways, so this walks out from the square that is attacked."""
        depth, rays = len(self.groups), self.walkers[group].rays(square)
        if not stoppers:
            return dict.fromkeys(sorted(each * depth + group for ray in rays for each in ray), OPEN)
        attacks: dict[int, tuple[tuple[int, ...], ...]] = defaultdict(tuple)
        for ray in rays:
            between: tuple[int, ...] = ()
            for source in ray:
                attacks[source * depth + group] += (between,)
                between += tuple(source * depth + stopper for stopper in stoppers)
        return {literal: OPEN if () in ways else ways for literal, ways in sorted(attacks.items())}

    def language(self) -> Language:
        return language.of_squares(self)

    @property
    def queen_groups(self) -> list[int]:
        return [
            g
            for g, group in enumerate(self.groups)
            if group.piece.name == "queen" or not self.names_pieces
        ]

    @property
    def first_army(self) -> list[int]:
        return self.selected(ARMY_COLOURS[0]) if self.armies else []

    def literal(self, row: int, column: int, group: str | None = None) -> int:
        """Of one item of a stated solution."""
        found = self.selected(group)
        if len(found) > 1:
            names = ", ".join(self.groups[g].name for g in found)
            raise InputError(f"the piece on {row},{column} needs its group: one of {names}")
        return self.number((row, column)) * len(self.groups) + found[0]

    def variables(self, stated: Sequence[Any]) -> Sequence[int]:
        values = [0] * self.literals
        for piece in stated:
            values[self.literal(*piece)] = 1
        return values

    def assignment(self, number: int) -> tuple[int, int]:
        return number, 1

    def batch_of(self, values: Sequence[Sequence[int]]) -> Batch:
        return self.batch([[s for s, queen in enumerate(each) if queen] for each in values])

    def batch(self, positions: Sequence[Iterable[int]]) -> Batch:
        """From the literals of each position. It is wider than usual if it has to be."""
        listed = [sorted(numbers) for numbers in positions]
        batch = np.zeros((len(listed), max([self.width, *map(len, listed)])), np.int32)
        for code, numbers in zip(batch, listed, strict=True):
            code[: len(numbers)] = [number + 1 for number in numbers]
        return batch

    def stated(self, code: Sequence[int]) -> tuple[Any, ...]:
        if not self.names_pieces:
            return tuple(self.queens(code))
        return tuple(
            (*square, name)
            for square, name in zip(self.queens(code), self._names(code), strict=True)
        )

    def solution(self, code: Sequence[int]) -> Position:
        position = object.__new__(Position)
        object.__setattr__(position, "squares", tuple(self.queens(code)))
        object.__setattr__(position, "groups", self._names(code) if self.names_pieces else ())
        return position

    def true_literals(self, code: Sequence[int]) -> list[int]:
        return [cell - 1 for cell in code if cell]

    def _names(self, code: Sequence[int]) -> tuple[str, ...]:
        return tuple(self.groups[(cell - 1) % len(self.groups)].name for cell in code if cell)

    def queens(self, code: Sequence[int]) -> list[Square]:
        depth = len(self.groups)
        return [divmod((cell - 1) // depth, self.columns) for cell in code if cell]

    def text(self, code: Sequence[int]) -> str:
        return squares_text(self.stated(code)) or "with no queen"

    def square_numbers(self, batch: Batch) -> NDArray[np.integer]:
        return (batch[batch > 0] - 1) // len(self.groups)

    def images(self, batch: Batch, symmetry: Symmetry) -> Batch:
        depth, after_all = len(self.groups), self.literals + 1  # so that zeros stay at the end
        moved = self.moved(range(self.size), symmetry)[:, None] * depth
        literals = moved + np.array(symmetry.regrouped or range(depth))
        images = np.sort(np.append(after_all, literals + 1)[batch], axis=1)
        return np.where(images == after_all, 0, images).astype(np.int32)

    def candidates(self) -> Batch | None:
        counts, every = (
            range(self.fewest_queens, min(self.most_queens, self.size) + 1),
            range(self.literals),
        )
        if len(counts) > 17 or sum(comb(len(every), k) for k in counts) > _MAX_CANDIDATES:
            return None
        return self.batch([each for k in counts for each in combinations(every, k)])

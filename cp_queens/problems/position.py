"""Queens on any squares: a solution of a GridProblem, and placements that are yet to be checked."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, repeat
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cp_queens.errors import InputError, quoted, whole_number
from cp_queens.problems.board import Solution, Square
from cp_queens.problems.groups import letters_of


@dataclass(frozen=True, order=True, init=False, slots=True)
class Position(Solution):
    """Queens on any `squares`, each a (row, column), which it keeps as a sorted tuple.

    Other pieces are given as (row, column, group), and `pieces` maps each square to its group.

    >>> Position([(2, 3), (0, 1)]).squares
    ((0, 1), (2, 3))
    """

    squares: tuple[Square, ...]
    groups: tuple[str, ...] = ()  # of the piece on each, unless they are plain queens

    def __init__(self, squares: Iterable[Iterable[int | str]]) -> None:
        if isinstance(squares, str | bytes | Mapping) or not isinstance(squares, Iterable):
            raise InputError(f"a position is a list of (row, column), not {quoted(squares)}")
        pieces = sorted(map(_piece, squares))
        listed = [square for square, _ in pieces]
        groups = tuple(name for _, name in pieces if name)
        if 0 < len(groups) < len(listed):
            raise InputError("give a group for every piece of a position, or for none")
        for square, following in pairwise(listed):
            if square == following:
                raise InputError(f"square {square[0]},{square[1]} is listed twice")
        object.__setattr__(self, "squares", tuple(listed))
        object.__setattr__(self, "groups", groups)

    @property
    def pieces(self) -> dict[Square, str]:
        return dict(zip(self.squares, self.groups or repeat("queen"), strict=False))

    @property
    def _stated(self) -> tuple[Any, ...]:
        """The pieces as JSON lists them."""
        if not self.groups:
            return self.squares
        return tuple((*square, name) for square, name in self.pieces.items())

    def __len__(self) -> int:
        return len(self.squares)

    def __bool__(self) -> bool:
        """Return True, since the empty board can be a solution too."""
        return True

    def __iter__(self) -> Iterator[Square]:
        return iter(self.squares)

    def __getitem__(self, index: int) -> Square:
        return self.squares[index]

    def __str__(self) -> str:
        """Rows of letters, `.` and `#` if it came from a problem; otherwise its squares."""
        if self.problem is None:
            return squares_text(self._stated)
        layout = self.problem.layout
        letters = dict(zip((g.name for g in layout.groups), letters_of(layout.groups), strict=True))
        marks = dict.fromkeys(layout.walls, "#")
        marks |= {s: letters[name] if self.groups else "Q" for s, name in self.pieces.items()}
        return "\n".join(
            "".join(marks.get((row, column), ".") for column in range(layout.columns))
            for row in range(layout.rows)
        )

    def __repr__(self) -> str:
        return f"Position({list(self._stated)})"


def squares_text(squares: Iterable[Sequence[Any]]) -> str:
    """Return some pieces as --place takes them: 0,1 or 0,1=knight."""
    return " ".join("=".join([f"{row},{column}", *group]) for row, column, *group in squares)


def _piece(pair: object) -> tuple[Square, str]:
    """Return the square of a user's (row, column) or (row, column, group), and the group or ""."""
    numbers = list(pair) if isinstance(pair, Iterable) and not isinstance(pair, str) else []
    group = ""
    if len(numbers) == 3 and isinstance(numbers[2], str):
        group = numbers.pop()
    if len(numbers) != 2:
        raise InputError(f"a square is a pair of row and column, not {quoted(pair)}")
    row = whole_number(numbers[0], "a row", least=0)
    return (row, whole_number(numbers[1], "a column", least=0)), group


class Placements(NamedTuple):
    """Some boards of one shape, a row of `codes` for each.

    A code is the column of each row's queen if `by_row`. Otherwise it is 1 + the number of each
    queen's square, counted row by row, in rising order, and then zeros.
    """

    rows: int
    columns: int
    codes: NDArray[np.integer]
    by_row: bool
    lines: Sequence[int] = ()  # where each starts in its file
    groups: Sequence[str] = ()  # all the problem's, if the codes are those of its layout

    @classmethod
    def of_queens(cls, rows: int, columns: int, queens: Sequence[Square], line: int = 0) -> Self:
        code = sorted(1 + row * columns + column for row, column in queens)
        return cls(rows, columns, np.array([code], np.int64), False, [line])

    def by_square(self) -> NDArray[np.integer]:
        """Return the codes in their form by squares, whichever form they are in."""
        if self.by_row:
            return self.codes + 1 + self.columns * np.arange(self.rows, dtype=np.int64)
        return self.codes

    def as_columns(self) -> tuple[NDArray[np.bool_], NDArray[np.integer]]:
        """Return which of the boards have one queen in each row, and the columns of those."""
        if self.by_row:
            return np.ones(len(self.codes), bool), self.codes
        if self.codes.shape[1] < self.rows:
            return np.zeros(len(self.codes), bool), np.zeros((0, self.rows), np.int32)
        rows, columns = np.divmod(self.codes[:, : self.rows] - 1, self.columns)
        are_boards = (rows == np.arange(self.rows)).all(axis=1)
        are_boards &= ~self.codes[:, self.rows :].any(axis=1)
        return are_boards, columns[are_boards]

    def queens(self, index: int) -> list[Square]:
        """Return the squares of one board's pieces."""
        code = self.codes[index].tolist()
        if self.by_row:
            return list(enumerate(code))
        depth = len(self.groups) or 1
        return [divmod((cell - 1) // depth, self.columns) for cell in code if cell]

    def stated(self, index: int) -> list[tuple[Any, ...]]:
        """Return one board's pieces as JSON lists them."""
        squares: list[tuple[Any, ...]] = [*self.queens(index)]
        if not self.groups:
            return squares
        names = (self.groups[(cell - 1) % len(self.groups)] for cell in self.codes[index].tolist())
        return [(*square, name) for square, name in zip(squares, names, strict=False)]

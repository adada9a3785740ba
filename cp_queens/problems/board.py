"""Boards and their squares."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, Protocol, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

from cp_queens.display import Displayable
from cp_queens.errors import InputError, quoted, whole_number

MAX_SIZE = 10_000_000
MAX_CHESS_SIZE = 26

Square: TypeAlias = tuple[int, int]
Batch: TypeAlias = NDArray[np.int32]
"""Many boards at once, one to a row. Boards travel in batches so that Python is not the brake."""


def as_batch(boards: object, n: int) -> Batch:
    """Return some boards, each of n integers, as a batch."""
    return np.asarray(boards, dtype=np.int32).reshape(-1, n)


class Extent(Protocol):
    """Anything that has the height and width of a board."""

    @property
    def rows(self) -> int: ...

    @property
    def columns(self) -> int: ...


class Solution(Displayable):
    """A Board or a Position. One from a search remembers its problem, to be drawn with it; that is
    no part of its value, and is not pickled."""

    __slots__ = ("_problem",)

    @property
    def problem(self) -> Any:
        """The Problem or GridProblem that it solves, or None if it came from no search."""
        return getattr(self, "_problem", None)


@dataclass(frozen=True, order=True, init=False, slots=True)
class Board(Solution):
    """The `columns` of each row's queen, 0-based, with row 0 at the top. It acts as their list.

    >>> board = Board([1, 3, 0, 2])
    >>> len(board), board[1], board.rows()[0]
    (4, 3, '.Q..')
    """

    columns: tuple[int, ...]

    def __init__(self, columns: Iterable[int]) -> None:
        if isinstance(columns, str | bytes | Mapping | Set) or not isinstance(columns, Iterable):
            raise InputError(f"a board is a list of columns, not {quoted(columns)}")
        numbers = tuple(c if type(c) is int else whole_number(c, "a column") for c in columns)
        n = board_size(len(numbers))
        if min(numbers) < 0 or max(numbers) >= n:
            row = next(row for row, column in enumerate(numbers) if not 0 <= column < n)
            square_on_board(row, numbers[row], n)
        object.__setattr__(self, "columns", numbers)

    @property
    def n(self) -> int:
        return len(self.columns)

    def rows(self) -> list[str]:
        """The board as strings of `Q` and `.`."""
        return ["." * column + "Q" + "." * (self.n - 1 - column) for column in self.columns]

    def __str__(self) -> str:
        return "\n".join(self.rows()) if self.n <= 64 else spaced(self.columns)

    def __repr__(self) -> str:
        return f"Board({list(self.columns)})"

    def __len__(self) -> int:
        return len(self.columns)

    def __iter__(self) -> Iterator[int]:
        return iter(self.columns)

    @overload
    def __getitem__(self, row: int) -> int: ...
    @overload
    def __getitem__(self, row: slice) -> tuple[int, ...]: ...
    def __getitem__(self, row: int | slice) -> Any:
        return self.columns[row]


def digest(board: Batch) -> bytes:
    """Return a short hash, by which a huge board can be known again."""
    return blake2b(np.ascontiguousarray(board).data, digest_size=16).digest()


def spaced(columns: Iterable[int]) -> str:
    return " ".join(map(str, columns))


def board_size(value: object) -> int:
    """Return a user's size of a board, or raise InputError."""
    n = whole_number(value, "the board size", least=1)
    if n > MAX_SIZE:
        raise InputError(f"the board size can be at most {MAX_SIZE:,}, not {quoted(n)}")
    return n


def square_on_board(row: object, column: object, size: int | Extent) -> Square:
    """Return a user's row and column as a square, or raise InputError if it is off the board."""
    rows, columns = _sides(size)
    row = whole_number(row, "a row")
    column = whole_number(column, "a column")
    if 0 <= row < rows and 0 <= column < columns:
        return row, column
    ranges = f"rows run from 0 to {rows - 1}, and columns from 0 to {columns - 1}"
    if rows == columns:
        ranges = f"rows and columns run from 0 to {rows - 1}"
    raise InputError(f"square {quoted(row)},{quoted(column)} is off the board: {ranges}")


def parse_square(text: str, size: int | Extent) -> Square:
    """Read `ROW,COLUMN` or a chess name such as `d5`."""
    rows, columns = _sides(size)
    if pair := re.fullmatch(r"[\s(\[]*(-?\d{1,18})\s*,\s*(-?\d{1,18})[\s)\]]*", text):
        return square_on_board(int(pair[1]), int(pair[2]), size)
    name = re.fullmatch(r"([a-z])(\d{1,18})", text.strip().lower())
    if not name:
        raise InputError(
            f"{quoted(text)} is not a square: write ROW,COLUMN such as 0,3, "
            "or a chess name such as d5"
        )
    if columns > MAX_CHESS_SIZE:
        raise InputError(
            f"chess names such as {name[0]} work up to n = {MAX_CHESS_SIZE}: write ROW,COLUMN"
        )
    row, column = rows - int(name[2]), ord(name[1]) - ord("a")
    if not (0 <= row < rows and column < columns):
        last = f"{chr(ord('a') + columns - 1)}{rows}"
        raise InputError(f"square {name[0]} is off the board, which runs from a1 to {last}")
    return row, column


def named_square(row: object, column: object, size: int | Extent) -> tuple[int, int, str]:
    """Return a square that is given as two numbers, as a pair or as text.

    The third item is its chess name, if it was given as one, and otherwise "".
    """
    if isinstance(row, tuple | list) and column is None:
        if len(row) != 2:
            raise InputError(f"a square is a pair of row and column, not {quoted(row)}")
        row, column = row
    if isinstance(row, str) and column is None:
        return (*parse_square(row, size), "" if "," in row else row.strip())
    return (*square_on_board(row, column, size), "")


def has_queen(stated: Sequence[Any], square: Square) -> bool:
    """Whether a square is occupied, in a solution that is given as `holds` gets it."""
    if not len(stated) or isinstance(stated[0], tuple):
        return any(piece[:2] == square for piece in stated)
    return bool(stated[square[0]] == square[1])


def _sides(size: int | Extent) -> tuple[int, int]:
    return (size, size) if isinstance(size, int) else (size.rows, size.columns)

"""A model's attacks, regions and forbidden squares as bit masks.

Rows and columns that hold a placed queen are left out, and the others are numbered from 0, so a
huge board with few queens missing needs only small tables.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cp_queens.engines.attacks import attack_table
from cp_queens.engines.native.jit.compiling import Words
from cp_queens.model.model import Model
from cp_queens.problems.board import Square
from cp_queens.problems.pieces import Ride


class RowTables(NamedTuple):
    """What forward checking and branching read. Searches share them, and never change them."""

    columns: Words  # the board's own number for each open column
    allowed: Words  # [row]: a mask of columns
    support: Words  # [row, column, other row]: the columns that a queen there leaves to the other
    regions: Words  # [region, row]: a mask of columns; exactly one square of a region has a queen
    constrained_rows: int = 0  # a mask of the rows that a constraint ties to another row
    index_rows: int = 0  # a mask of the rows that say which row a constraint reads, as in q[q[0]]


class OpenBoard:
    """The rows and columns without a placed queen, and their squares that are `free` for one."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.rows = _all_but(model.n, model.column_of.keys())
        # More columns than rows are left only when placed queens clash.
        self.columns = _all_but(model.n, model.column_of.values())[: len(self.rows)]
        self.row_index = {int(row): index for index, row in enumerate(self.rows)}
        self.column_index = {int(column): index for index, column in enumerate(self.columns)}
        literals = self.rows[:, None] * model.n + self.columns
        self.free = np.isin(literals, np.fromiter(model.forbidden, np.int64), invert=True)
        if model.column_of:
            self.free &= ~self._attacked_by(list(model.column_of.items()))

    @cached_property
    def open_regions(self) -> list[tuple[Square, ...]]:
        """The regions that hold no placed queen."""
        placed = self.model.column_of.items()
        return [region for region in self.model.regions if placed.isdisjoint(region)]

    def locate(self, squares: Iterable[Square]) -> list[Square]:
        """Return those of some squares that are on the open board, in its own numbers."""
        rows, columns = self.row_index, self.column_index
        return [(rows[r], columns[c]) for r, c in squares if r in rows and c in columns]

    def square(self, row: int, column: int) -> Square:
        """Return a square of the open board in the whole board's numbers."""
        return int(self.rows[row]), int(self.columns[column])

    def grid(self, squares: Iterable[Square]) -> NDArray[np.bool_]:
        """Return the open board as an array that is true on these squares of the whole board."""
        size = len(self.rows)
        grid = np.zeros(size * size, bool)
        grid[[row * size + column for row, column in self.locate(squares)]] = True
        return grid.reshape(size, size)

    def keys(self, ride: Ride) -> Words:
        """Return, for each square, a number that it shares with the others on its line."""
        keys: Words = ride.key(self.rows[:, None], self.columns, self.model.n)
        return keys

    def _attacked_by(self, queens: list[Square]) -> NDArray[np.bool_]:
        piece = self.model.piece
        attacked = self.grid(
            (row + down, column + across)
            for leap in piece.leaps
            for row, column in queens
            for down in (leap.rows, -leap.rows)
            for across in (leap.columns, -leap.columns)
        )
        rows, columns = np.array(queens).T
        for ride in piece.crossing_rides:
            attacked |= np.isin(self.keys(ride), ride.key(rows, columns, self.model.n))
        return attacked


def _all_but(n: int, taken: Iterable[int]) -> Words:
    is_left = np.ones(n, bool)
    is_left[list(taken)] = False
    return np.flatnonzero(is_left).astype(np.int64)


def make_tables(board: OpenBoard) -> RowTables | None:
    """Return the tables without the constraints, or None if the placed queens leave no board."""
    model, size = board.model, len(board.rows)
    if model.impossible_queens:
        return None
    allowed = masks(board.free)
    for region in model.regions:
        queens = sum(model.column_of.get(row) == column for row, column in region)
        if queens > 1:
            return None
        if queens:
            allowed &= ~masks(board.grid(region))
    attacks = attack_table(model.piece, model.n, board.rows, board.columns, bits_per_row=64)
    support = ~attacks.reshape(size, size, size)
    regions = np.empty((len(board.open_regions), size), np.int64)
    for index, region in enumerate(board.open_regions):
        members = board.grid(region)
        regions[index] = masks(members)
        support[members] &= ~regions[index]
    return RowTables(board.columns, allowed, support, regions)


def masks(grid: NDArray[np.bool_]) -> Words:
    """Return an array of truth values with its last axis packed into the bits of a word."""
    words: Words = grid @ (np.int64(1) << np.arange(grid.shape[-1], dtype=np.int64))
    return words

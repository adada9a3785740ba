"""A board's rows, columns and regions as bit sets, in which square r,c is bit r * n + c."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from cp_queens.engines.attacks import attack_table
from cp_queens.problems.board import Square
from cp_queens.problems.pieces import KING, Piece


class Unit(NamedTuple):
    """A row, column or region: it holds exactly one queen, or in Star Battle, so many stars."""

    kind: str  # "row", "column" or "region"
    name: str
    squares: int


class PlayState(NamedTuple):
    """How far a player has come. A square that is in neither set is blocked."""

    open: int
    queens: int = 0


def members(squares: int) -> Iterator[int]:
    """Yield the numbers of the bits in a set, from the lowest."""
    while squares:
        lowest = squares & -squares
        yield lowest.bit_length() - 1
        squares ^= lowest


def union(sets: Iterable[int]) -> int:
    together = 0
    for squares in sets:
        together |= squares
    return together


def squares_of(units: Iterable[Unit]) -> int:
    return union(unit.squares for unit in units)


class Bitboard:
    """The bare board, with `stars` queens in each unit. Several stars only may not touch."""

    def __init__(self, n: int, variant: Piece, stars: int = 1) -> None:
        self.n = n
        self.variant = variant
        self.stars = stars
        self.everything = (1 << (n * n)) - 1
        first_row = (1 << n) - 1
        first_column = union(1 << (r * n) for r in range(n))
        self.rows = [Unit("row", str(r), first_row << (r * n)) for r in range(n)]
        self.columns = [Unit("column", str(c), first_column << c) for c in range(n)]
        self.line_pairs = [*pairwise(self.rows), *pairwise(self.columns)]

    def bits(self, squares: Iterable[Square]) -> int:
        return union(1 << (row * self.n + column) for row, column in squares)

    def squares(self, bits: int) -> list[Square]:
        return [divmod(square, self.n) for square in members(bits)]

    @cached_property
    def attacks(self) -> list[int]:
        """For each square, the others that a queen on it attacks."""
        piece = KING if self.stars > 1 else self.variant
        lines = np.arange(self.n, dtype=np.int64)
        table = attack_table(piece, self.n, lines, lines, bits_per_row=self.n)
        with_own = [int.from_bytes(words.tobytes(), "little") for words in table.astype("<i8")]
        return [seen & ~(1 << square) for square, seen in enumerate(with_own)]

    def with_neighbours(self, squares: int) -> int:
        """Return the squares, and those that share a side with them."""
        left = (squares & ~self.columns[0].squares) >> 1
        right = (squares & ~self.columns[-1].squares) << 1
        above = squares >> self.n
        below = (squares << self.n) & self.everything
        return squares | left | right | above | below

    def covers(self, squares: int, most: int) -> Iterator[tuple[int, ...]]:
        """Yield some ways, if any exist, to cover the squares with up to `most` 2 x 2 blocks.

        Each way cuts the squares into parts, of which none can hold two stars. The first square
        that is left is covered by one of the two blocks that have it in their top row.
        """
        if not squares:
            yield ()
            return
        if squares.bit_count() > 4 * most:
            return
        left, right = self._blocks[(squares & -squares).bit_length() - 1]
        left &= squares
        right &= squares
        both = left | right
        choices = (both,) if both in (left, right) else (left, right)  # one may hold the other
        for block in choices:
            for others in self.covers(squares ^ block, most - 1):
                yield block, *others

    def has_room(self, squares: int, stars: int) -> bool:
        """Return whether so many stars may fit on the squares: not if fewer blocks cover them."""
        if stars < 1:
            return True
        return next(self.covers(squares, stars - 1), None) is None

    def room(self, squares: int, most: int) -> int:
        """Return how many stars may fit on the squares, up to `most`."""
        stars = most
        while not self.has_room(squares, stars):
            stars -= 1
        return stars

    @cached_property
    def _blocks(self) -> list[tuple[int, int]]:
        """For each square, the two blocks that have it in their top row, cut off at the sides."""
        blocks = []
        for r, c in product(range(self.n), repeat=2):
            left = self.bits(product((r, r + 1), (max(c - 1, 0), c)))
            right = self.bits(product((r, r + 1), (c, min(c + 1, self.n - 1))))
            blocks.append((left, right))
        return blocks


class Puzzle:
    """A board with its regions."""

    def __init__(self, grid: Bitboard, regions: Sequence[Unit]) -> None:
        self.grid = grid
        self.regions = regions
        self.units = [*regions, *grid.rows, *grid.columns]  # as a player looks: regions first
        self._units_of: dict[int, list[Unit]] = {}

    def units_of(self, square: int) -> list[Unit]:
        """Return the row, the column and the regions of a square."""
        if square not in self._units_of:
            row, column = divmod(square, self.grid.n)
            regions = (region for region in self.regions if region.squares >> square & 1)
            self._units_of[square] = [self.grid.rows[row], self.grid.columns[column], *regions]
        return self._units_of[square]

    def need(self, unit: Unit, state: PlayState) -> int:
        """Return how many more queens a unit needs."""
        return self.grid.stars - (unit.squares & state.queens).bit_count()

    def placing(self, square: int, state: PlayState) -> PlayState:
        """Return the state with a queen added, which closes all that she attacks or fills."""
        queens = state.queens | (1 << square)
        closed = self.grid.attacks[square] | (1 << square)
        for unit in self.units_of(square):
            if (unit.squares & queens).bit_count() == self.grid.stars:
                closed |= unit.squares
        return PlayState(state.open & ~closed, queens)

    def lacks_room(self, unit: Unit, state: PlayState) -> bool:
        """Return whether a unit's open squares cannot hold the queens that it still needs."""
        return not self.grid.has_room(unit.squares & state.open, self.need(unit, state))

    def unfinished(self, state: PlayState) -> list[Unit]:
        """Return the units that still need a queen."""
        stars = self.grid.stars
        return [unit for unit in self.units if (unit.squares & state.queens).bit_count() < stars]

    def tightest_first(self, state: PlayState) -> list[Unit]:
        """Return the unfinished units, from the one with the fewest open squares."""
        units = self.unfinished(state)
        return sorted(units, key=lambda unit: (unit.squares & state.open).bit_count())

    @cached_property
    def region_partitions(self) -> list[Sequence[Unit]]:
        """Each run of n regions that has every square once. A problem may have several grids."""
        n = self.grid.n
        partitions = []
        for first in range(0, len(self.regions), n):
            regions = self.regions[first : first + n]
            size = sum(region.squares.bit_count() for region in regions)
            if len(regions) == n and size == n * n and squares_of(regions) == self.grid.everything:
                partitions.append(regions)
        return partitions

    @property
    def partitions(self) -> list[Sequence[Unit]]:
        """The ways to cut the board into n units."""
        return [*self.region_partitions, self.grid.rows, self.grid.columns]

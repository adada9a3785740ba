"""A piece's moves on one board, as the model needs them. The checker walks the board on its own."""

from collections import defaultdict
from collections.abc import Iterator, Set
from functools import cached_property
from itertools import product

from cp_queens.problems.board import Square
from cp_queens.problems.pieces import KING, Piece, Ride, one_way


class Walker:
    """Walks a piece's rides and leaps over a board. Squares are numbered row by row."""

    def __init__(
        self, piece: Piece, rows: int, columns: int, walls: Set[Square] = frozenset()
    ) -> None:
        self._piece = piece
        self._rows = rows
        self._columns = columns
        self._walls = {row * columns + column for row, column in walls}

    @property
    def lines(self) -> list[tuple[int, ...]]:
        """Each whole line along which the piece rides, if it has two squares or more."""
        distinct: dict[frozenset[int], tuple[int, ...]] = {}
        for _, line in self._ridden_lines:
            squares = self._without_walls(line)
            if len(squares) > 1:
                distinct.setdefault(frozenset(squares), tuple(squares))
        return list(distinct.values())

    def rays(self, square: int) -> list[list[int]]:
        """Return the squares that it attacks on an empty board, each direction from the nearest."""
        if square in self._walls:
            return []
        rays = [[target] for target in self._leaps_from(square)]
        for ride, line, index in self._lines_through[square]:
            before, after = line[:index], line[index + 1 :]
            if ride.wraps:
                before = after = after + before
            step = ride.rows, ride.columns
            if not self._piece.directed or step != one_way(step):
                rays.append(before[::-1][: ride.limit])
            if not self._piece.directed or step == one_way(step):
                rays.append(after[: ride.limit])
        return [self._without_walls(ray) for ray in rays]

    @cached_property
    def cliques(self) -> list[tuple[int, ...]]:
        """Sets of squares of which no two can hold such a piece, since one would attack the other.

        Every attack lies within one of them.
        """
        found = [each for ride, line in self._ridden_lines for each in _within_reach(ride, line)]
        if self._piece == KING:
            found += self._blocks()
        elif self._piece.leaps:
            found += self._leaping_pairs()
        cliques = [tuple(self._without_walls(each)) for each in found]
        return [clique for clique in cliques if len(clique) > 1]

    def _blocks(self) -> Iterator[list[int]]:
        """Yield the blocks of 2 x 2. They hold a king's attacks, and bound better than pairs."""
        for row, column in product(range(max(1, self._rows - 1)), range(max(1, self._columns - 1))):
            corner = row * self._columns + column
            steps = product((0, 1), (0, 1))
            block = [self._moved(corner, down, across, wraps=False) for down, across in steps]
            yield [square for square in block if square is not None]

    def _leaping_pairs(self) -> list[list[int]]:
        pairs: dict[tuple[int, int], None] = {}
        for square in range(self._rows * self._columns):
            for target in self._leaps_from(square):
                pairs[min(square, target), max(square, target)] = None
        return [list(pair) for pair in pairs]

    def _leaps_from(self, square: int) -> list[int]:
        signs = [(1, 1)] if self._piece.directed else list(product((1, -1), (-1, 1)))
        targets = []
        for leap, (down, across) in product(self._piece.leaps, signs):
            target = self._moved(square, down * leap.rows, across * leap.columns, leap.wraps)
            if target is not None and target != square:
                targets.append(target)
        return list(dict.fromkeys(targets))

    @cached_property
    def _ridden_lines(self) -> list[tuple[Ride, list[int]]]:
        return [(ride, line) for ride in self._piece.rides for line in self._lines_of(ride)]

    def _lines_of(self, ride: Ride) -> Iterator[list[int]]:
        """Yield the lines of a ride. A wall cuts a line of adjacent squares, and no other."""
        is_sliding = max(abs(ride.rows), abs(ride.columns)) == 1
        down, across = one_way((ride.rows, ride.columns))
        seen = set(self._walls) if is_sliding else set()
        for start in range(self._rows * self._columns):
            line: list[int] = []
            square: int | None = start
            while square is not None and square not in seen:
                seen.add(square)
                line.append(square)
                square = self._moved(square, down, across, ride.wraps)
            if len(line) > 1:
                yield line

    @cached_property
    def _lines_through(self) -> dict[int, list[tuple[Ride, list[int], int]]]:
        """For each square: each ride, its line through the square, and the square's index in it."""
        through = defaultdict(list)
        for ride, line in self._ridden_lines:
            for index, square in enumerate(line):
                through[square].append((ride, line, index))
        return through

    def _moved(self, square: int, down: int, across: int, wraps: bool) -> int | None:
        """Return the square that a step leads to, or None if that is off the board."""
        row = square // self._columns + down
        column = square % self._columns + across
        if wraps or (0 <= row < self._rows and 0 <= column < self._columns):
            return row % self._rows * self._columns + column % self._columns
        return None

    def _without_walls(self, squares: list[int]) -> list[int]:
        if not self._walls:
            return squares
        return [square for square in squares if square not in self._walls]


def _within_reach(ride: Ride, line: list[int]) -> list[list[int]]:
    """Return the longest stretches of a line that a ride spans: the whole, unless it is limited."""
    if ride.limit is None or ride.limit + 1 >= len(line):
        return [line]
    length = ride.limit + 1
    starts = len(line) if ride.wraps else len(line) - length + 1
    return [(line + line)[start : start + length] for start in range(starts)]

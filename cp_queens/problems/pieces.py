"""Which squares a piece attacks. A piece is data, its rides and leaps, and the rest is derived."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import gcd
from typing import Any, NamedTuple

from cp_queens.errors import InputError, quoted, whole_number
from cp_queens.problems.board import Square
from cp_queens.problems.symmetry import ALL_SYMMETRIES, Symmetry


class Ride(NamedTuple):
    """A step of so many rows down and columns to the right, repeated along a line either way."""

    name: str  # what is said of two pieces on one such line
    rows: int
    columns: int
    wraps: bool = False  # around the edges of a square board
    limit: int | None = None  # the most steps that it may take

    def key(self, row: Any, column: Any, n: int) -> Any:
        """The same for all the squares of one line. It works on integers, on NumPy arrays and, if
        the ride does not wrap, on CP-SAT variables."""
        key = self.rows * column - self.columns * row
        return key % n if self.wraps else key


class Leap(NamedTuple):
    """A single jump of so many rows up or down, and so many columns to either side."""

    name: str
    rows: int
    columns: int
    wraps: bool = False


_MAX_STEP = 63
ROW = Ride("same row", 0, 1)
COLUMN = Ride("same column", 1, 0)
RISING = Ride("same diagonal", 1, -1)
FALLING = Ride("same diagonal", 1, 1)


@dataclass(frozen=True, init=False, repr=False)
class Piece:
    """A kind of piece, for the `pieces` of a GridProblem.

    Args:
        name: What solutions and selectors call it.
        rides: Steps of (rows, columns), each in all directions, that it repeats along a line.
        leaps: Steps that it takes once, over whatever is between.

    >>> from cp_queens import GridProblem, count
    >>> giraffe = Piece("giraffe", leaps=[(1, 4)])
    >>> count(GridProblem(2, 5, pieces={giraffe: 2})).value
    43
    """

    name: str
    rides: tuple[Ride, ...]
    leaps: tuple[Leap, ...]

    def __init__(self, name: str, rides: Iterable[Any] = (), leaps: Iterable[Any] = ()) -> None:
        if not (isinstance(name, str) and re.fullmatch(r"[^\W\d][\w-]{0,39}", name)):
            raise InputError(f"a piece's name is one word, not {quoted(name)}")
        if not (isinstance(rides, Iterable) and isinstance(leaps, Iterable)):
            raise InputError("rides and leaps are lists of steps, such as [(1, 2)]")
        every_ride = (each for ride in rides for each in rides_of(ride))
        every_leap = (each for leap in leaps for each in _leaps_of(leap))
        moves = tuple(dict.fromkeys(every_ride)), tuple(dict.fromkeys(every_leap))
        vars(self).update(name=name, rides=moves[0], leaps=moves[1])

    def __repr__(self) -> str:
        return f"<Piece {self.name}>"

    def wrapped(self) -> "Piece":
        """The same on a torus."""
        rides, leaps = ([m._replace(wraps=True) for m in ms] for ms in (self.rides, self.leaps))
        return Piece(self.name, rides, leaps)

    def attacks(self, a: Square, b: Square, n: int) -> bool:
        """For a variant, on two different squares of a board of any size, with no walls."""
        down, across = b[0] - a[0], b[1] - a[1]
        for _, rows, columns, wraps, _ in self.crossing_rides:
            apart = rows * across - columns * down
            if apart == 0 or (wraps and apart % n == 0):
                return True
        if not down and ROW in self.rides:
            return True
        return bool(self.leaps) and (abs(down), abs(across)) in (leap[1:3] for leap in self.leaps)

    @cached_property
    def crossing_rides(self) -> tuple[Ride, ...]:
        """All but ROW, which a variable for each row takes care of."""
        return tuple(ride for ride in self.rides if ride != ROW)

    @cached_property
    def symmetries(self) -> frozenset[Symmetry]:
        """Those that take its rides to its rides, and its leaps to its leaps."""
        return frozenset(filter(self._is_kept_by, ALL_SYMMETRIES))

    @cached_property
    def has_both_diagonals(self) -> bool:
        slopes = {direction[:2] for direction in _directions(self.rides)}
        return slopes >= {direction[:2] for direction in _directions([RISING, FALLING])}

    def _is_kept_by(self, symmetry: Symmetry) -> bool:
        # On a board of 1, a symmetry turns a step about the origin.
        turned = [Ride("", *symmetry.square(a, b, 1), wraps) for _, a, b, wraps, _ in self.rides]
        leaps = {(rows, columns) for _, rows, columns, _ in self.leaps}
        keeps_leaps = not symmetry.transpose or leaps == {leap[::-1] for leap in leaps}
        return keeps_leaps and _directions(turned) == _directions(self.rides)


def _step(step: Any) -> tuple[int, int]:
    if isinstance(step, str) or not isinstance(step, Sequence) or len(step) != 2:
        raise InputError(
            f"a step is a pair of rows and columns, such as (1, 2), not {quoted(step)}"
        )
    short, long = sorted(abs(whole_number(each, "a step")) for each in step)
    if not 0 < long <= _MAX_STEP:
        raise InputError(f"a step goes from 1 to {_MAX_STEP} squares, not {quoted(step)}")
    return short, long


def rides_of(step: Any, limit: int | None = None) -> list[Ride]:
    """A step in all directions."""
    if isinstance(step, Ride):
        return [step]
    a, b = _step(step)
    steps = dict.fromkeys(max((r, c), (-r, -c)) for r, c in ((a, -b), (a, b), (b, -a), (b, a)))
    return [Ride("attacking", *each, limit=limit) for each in steps]


def _leaps_of(step: Any) -> list[Leap]:
    if isinstance(step, Leap):
        return [step]
    return [Leap("attacking", *each) for each in (_step(step), _step(step)[::-1])]


class Walker:
    """A piece's moves on one board. Squares are numbered row by row."""

    def __init__(
        self, piece: Piece, rows: int, columns: int, walls: Set[Square] = frozenset()
    ) -> None:
        self._piece, self._rows, self._columns = piece, rows, columns
        self._walls = {row * columns + column for row, column in walls}
        self._lines = [(ride, line) for ride in piece.rides for line in self._lines_of(ride)]

    def _moved(self, square: int, down: int, across: int, wraps: bool) -> int | None:
        row, column = square // self._columns + down, square % self._columns + across
        if wraps or (0 <= row < self._rows and 0 <= column < self._columns):
            return row % self._rows * self._columns + column % self._columns
        return None

    def _lines_of(self, ride: Ride) -> Iterator[list[int]]:
        """Each in the order of the ride. A wall cuts a line of adjacent squares; a nightrider
        passes it."""
        is_sliding = max(abs(ride.rows), abs(ride.columns)) == 1
        down, across = max((ride.rows, ride.columns), (-ride.rows, -ride.columns))
        seen = set(self._walls) if is_sliding else set()
        for start in range(self._rows * self._columns):
            line: list[int] = []
            square: int | None = start
            while square is not None and square not in seen:
                seen.add(square)
                line.append(square)
                square = self._moved(square, down, across, ride.wraps)
            yield from [line] if len(line) > 1 else []

    def _leaps_from(self, square: int) -> list[int]:
        targets = (
            self._moved(square, up * leap.rows, side * leap.columns, leap.wraps)
            for leap in self._piece.leaps
            for up, side in product((1, -1), (-1, 1))
        )
        return [each for each in dict.fromkeys(targets) if each is not None and each != square]

    @cached_property
    def _lines_through(self) -> dict[int, list[tuple[Ride, list[int], int]]]:
        through = defaultdict(list)
        for ride, line in self._lines:
            for index, square in enumerate(line):
                through[square].append((ride, line, index))
        return through

    def rays(self, square: int) -> list[list[int]]:
        """The squares that it attacks on an empty board, in each direction from the nearest."""
        rays = [[target] for target in self._leaps_from(square)]
        for ride, line, index in self._lines_through[square]:
            before, after = line[:index], line[index + 1 :]
            before, after = (after + before,) * 2 if ride.wraps else (before, after)
            rays += [before[::-1][: ride.limit], after[: ride.limit]]
        return [] if square in self._walls else [self._floor(ray) for ray in rays]

    @cached_property
    def cliques(self) -> list[tuple[int, ...]]:
        """Sets of squares from which such pieces all attack each other, and which hold every
        attack."""
        found: list[list[int]] = []
        for ride, line in self._lines:
            size = min(len(line), 1 + (ride.limit or len(line)))
            starts = len(line) if ride.wraps and size < len(line) else len(line) - size + 1
            found += ((line + line)[start : start + size] for start in range(starts))
        if self._piece == KING:  # his pairs make up blocks of 2 x 2, which bound a count better
            for r, c in product(range(max(1, self._rows - 1)), range(max(1, self._columns - 1))):
                block = (
                    self._moved(r * self._columns + c, *s, False) for s in product((0, 1), (0, 1))
                )
                found.append([square for square in block if square is not None])
        elif self._piece.leaps:
            every = range(self._rows * self._columns)
            found += ([a, b] for a in every for b in self._leaps_from(a) if a < b)
        return [tuple(clique) for clique in map(self._floor, found) if len(clique) > 1]

    def _floor(self, squares: list[int]) -> list[int]:
        return [each for each in squares if each not in self._walls] if self._walls else squares


def _directions(rides: Iterable[Ride]) -> set[tuple[int, int, bool]]:
    """Each ride in one spelling."""
    return {(*max((a, b), (-a, -b)), wraps) for _, a, b, wraps, _ in rides}


def variant(name: str, rides: Iterable[Ride], leaps: Iterable[Leap] = ()) -> Piece:
    """A piece that can stand in for the queen: its solutions are permutations, and its other moves
    reach one square of a row on each side at most."""
    rides, leaps = tuple(rides), tuple(leaps)
    if ROW not in rides or COLUMN not in rides:
        raise ValueError("a variant must have ROW and COLUMN among its rides")
    for ride in rides:
        if ride != ROW and (ride.rows == 0 or (ride.wraps and abs(ride.rows) > 1)):
            raise ValueError(f"{ride} can meet a row twice")
        if gcd(ride.rows, ride.columns) != 1 or ride.limit:
            raise ValueError(f"{ride} passes over squares of its own line")
    for leap in leaps:
        if leap.rows < 1 or leap.columns < 1 or leap.wraps:
            raise ValueError(
                f"{leap} must go at least one row down and one column aside, and not wrap"
            )
    return Piece(name, rides, leaps)


KING = Piece("king", leaps=[Leap("touching", *step) for step in ((0, 1), (1, 0), (1, 1))])
ROOK = variant("rook", (ROW, COLUMN))
QUEEN = variant("queen", (*ROOK.rides, RISING, FALLING))
_WRAPPED = [Ride("same wrapped diagonal", 1, side, wraps=True) for side in (-1, 1)]
_KNIGHT = [Leap("a knight's move apart", *step) for step in ((1, 2), (2, 1))]
_NIGHTRIDER = [Ride("same nightrider line", *s) for s in ((2, -1), (2, 1), (1, -2), (1, 2))]

VARIANTS = {
    "classic": QUEEN,
    "toroidal": variant("queen", (*ROOK.rides, *_WRAPPED)),
    "amazon": variant("queen", QUEEN.rides, _KNIGHT),
    "nightrider": variant("queen", (*QUEEN.rides, *_NIGHTRIDER)),
    "semi": variant("queen", (*ROOK.rides, RISING)),
    "no-touch": variant("queen", ROOK.rides, [Leap("touching", 1, 1)]),
    "rooks": ROOK,
}


def as_variant(piece: Piece) -> Piece | None:
    """Return the variant that a piece amounts to when each row and column holds just one."""
    rides = {ROW, COLUMN, *piece.rides}
    leaps = {leap for leap in piece.leaps if leap.rows and leap.columns}
    for candidate in VARIANTS.values():
        if set(candidate.rides) == rides and set(candidate.leaps) == leaps:
            return candidate
    return None

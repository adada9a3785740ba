"""Which squares a piece attacks. A piece is data, its rides and leaps, and the rest is derived."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import gcd
from typing import Any, NamedTuple, TypeAlias

from cp_queens.errors import InputError, quoted, whole_number
from cp_queens.problems.board import Square
from cp_queens.problems.symmetry import ALL_SYMMETRIES, Symmetry

Displacement: TypeAlias = tuple[int, int]
"""So many rows down, and so many columns to the right."""


class Ride(NamedTuple):
    """A step that is repeated along a line: either way, unless the piece is directed."""

    name: str  # what is said of two pieces on one such line
    rows: int
    columns: int
    wraps: bool = False  # around the edges of a square board
    limit: int | None = None  # the most steps that it may take

    def key(self, row: Any, column: Any, n: int) -> Any:
        """Return a number that is the same for all the squares of one line.

        It works on integers, on NumPy arrays and, if the ride does not wrap, on CP-SAT variables.
        """
        key = self.rows * column - self.columns * row
        return key % n if self.wraps else key


class Leap(NamedTuple):
    """A single jump: up or down and to either side, unless the piece is directed."""

    name: str
    rows: int
    columns: int
    wraps: bool = False


ROW = Ride("same row", 0, 1)
COLUMN = Ride("same column", 1, 0)
RISING = Ride("same diagonal", 1, -1)
FALLING = Ride("same diagonal", 1, 1)

ONE_WORD = re.compile(r"[^\W\d][\w-]{0,39}")
_MAX_STEP = 63


@dataclass(frozen=True, init=False, repr=False)
class Piece:
    """A kind of piece, for the `pieces` of a GridProblem.

    Args:
        name: What solutions and selectors call it.
        rides: Steps of (rows, columns), each in all directions, that it repeats along a line.
        leaps: Steps that it takes once, over whatever is between.
        directed: The steps are just as written, with no mirror images. A negative number of rows
            is toward row 0, and for black the steps are turned upside down.

    >>> from cp_queens import GridProblem, count
    >>> giraffe = Piece("giraffe", leaps=[(1, 4)])
    >>> count(GridProblem(2, 5, pieces={giraffe: 2})).value
    43
    """

    name: str
    rides: tuple[Ride, ...]
    leaps: tuple[Leap, ...]
    directed: bool

    def __init__(
        self,
        name: str,
        rides: Iterable[Any] = (),
        leaps: Iterable[Any] = (),
        *,
        directed: bool = False,
    ) -> None:
        if not (isinstance(name, str) and ONE_WORD.fullmatch(name)):
            raise InputError(f"a piece's name is one word, not {quoted(name)}")
        if not (isinstance(rides, Iterable) and isinstance(leaps, Iterable)):
            raise InputError("rides and leaps are lists of steps, such as [(1, 2)]")
        if not isinstance(directed, bool):
            raise InputError(f"directed is true or false, not {quoted(directed)}")
        # The class is frozen, so its fields cannot be assigned in the usual way.
        object.__setattr__(self, "name", name)
        object.__setattr__(self, "rides", _rides(list(rides), directed))
        object.__setattr__(self, "leaps", _leaps(list(leaps), directed))
        object.__setattr__(self, "directed", directed)

    def __repr__(self) -> str:
        return f"<Piece {self.name}>"

    def wrapped(self) -> "Piece":
        """Return the same piece on a torus."""
        rides = [ride._replace(wraps=True) for ride in self.rides]
        leaps = [leap._replace(wraps=True) for leap in self.leaps]
        return Piece(self.name, rides, leaps, directed=self.directed)

    def upside_down(self) -> "Piece":
        """Return the piece as black moves it."""
        return self._mirrored(-1, 1)

    def backwards(self) -> "Piece":
        """Return the piece that attacks the squares from which this one would attack it."""
        return self._mirrored(-1, -1)

    def _mirrored(self, down: int, across: int) -> "Piece":
        if not self.directed:
            return self
        rides = [r._replace(rows=down * r.rows, columns=across * r.columns) for r in self.rides]
        leaps = [p._replace(rows=down * p.rows, columns=across * p.columns) for p in self.leaps]
        return Piece(self.name, rides, leaps, directed=True)

    # The rest is for a variant, which stands in for the queen on a board with no walls.

    def attacks(self, a: Square, b: Square, n: int) -> bool:
        """Whether queens on two different squares of an n x n board attack each other."""
        down = b[0] - a[0]
        across = b[1] - a[1]
        for ride in self.crossing_rides:
            lines_apart = ride.rows * across - ride.columns * down
            if lines_apart == 0 or (ride.wraps and lines_apart % n == 0):
                return True
        if down == 0 and ROW in self.rides:
            return True
        return (abs(down), abs(across)) in self._leap_sizes

    @cached_property
    def _leap_sizes(self) -> frozenset[Displacement]:
        return frozenset((leap.rows, leap.columns) for leap in self.leaps)

    @cached_property
    def crossing_rides(self) -> tuple[Ride, ...]:
        """The rides that cross the rows. A variable for each row takes care of the other one."""
        return tuple(ride for ride in self.rides if ride != ROW)

    @cached_property
    def symmetries(self) -> frozenset[Symmetry]:
        """The symmetries that take its rides to its rides, and its leaps to its leaps."""
        return frozenset(filter(self._is_kept_by, ALL_SYMMETRIES))

    @cached_property
    def has_both_diagonals(self) -> bool:
        slopes = {one_way((ride.rows, ride.columns)) for ride in self.rides}
        return slopes >= {(1, -1), (1, 1)}

    def _is_kept_by(self, symmetry: Symmetry) -> bool:
        transposed_leaps = {(columns, rows) for rows, columns in self._leap_sizes}
        if symmetry.transpose and transposed_leaps != self._leap_sizes:
            return False
        lines = {(one_way((ride.rows, ride.columns)), ride.wraps) for ride in self.rides}
        # On a board of 1, a symmetry turns a step about the origin.
        return lines == {(one_way(symmetry.square(*step, 1)), wraps) for step, wraps in lines}


def one_way(step: Displacement) -> Displacement:
    """Return whichever of a step and its opposite leads to later squares."""
    return max(step, (-step[0], -step[1]))


def rides_of(step: Displacement, limit: int | None = None) -> list[Ride]:
    """Return the rides of a step in all directions."""
    short, long = sorted(map(abs, step))
    steps = [(short, -long), (short, long), (long, -short), (long, short)]
    return [Ride("attacking", *each, limit=limit) for each in dict.fromkeys(map(one_way, steps))]


def _rides(given: list[Any], directed: bool) -> tuple[Ride, ...]:
    """Return the rides that a user's steps stand for. A Ride among them stands for itself."""
    rides = [each for each in given if isinstance(each, Ride)]
    for step in _checked_steps([each for each in given if not isinstance(each, Ride)], directed):
        rides += [Ride("attacking", *step)] if directed else rides_of(step)
    return tuple(dict.fromkeys(rides))


def _leaps(given: list[Any], directed: bool) -> tuple[Leap, ...]:
    """Return the leaps that a user's steps stand for. A Leap among them stands for itself."""
    leaps = [each for each in given if isinstance(each, Leap)]
    for step in _checked_steps([each for each in given if not isinstance(each, Leap)], directed):
        if directed:
            leaps.append(Leap("attacking", *step))
        else:
            short, long = sorted(map(abs, step))
            leaps += [Leap("attacking", short, long), Leap("attacking", long, short)]
    return tuple(dict.fromkeys(leaps))


def _checked_steps(given: list[Any], directed: bool) -> list[Displacement]:
    """Return a user's steps, unless they look directed and the piece is not."""
    steps = [_checked_step(each) for each in given]
    if directed or all(min(step) >= 0 for step in steps):
        return steps
    for step in steps:
        missing = [image for image in _mirror_images(step) if image not in steps]
        if missing:
            raise InputError(
                f"the steps have a negative number, and {step} lacks its mirror image "
                f"{missing[0]}; for just these steps give directed=True, and for all directions "
                "leave out the signs"
            )
    return steps


def _checked_step(step: Any) -> Displacement:
    if isinstance(step, str) or not isinstance(step, Sequence) or len(step) != 2:
        raise InputError(
            f"a step is a pair of rows and columns, such as (1, 2), not {quoted(step)}"
        )
    rows, columns = (whole_number(each, "a step") for each in step)
    if not 0 < max(abs(rows), abs(columns)) <= _MAX_STEP:
        raise InputError(f"a step goes from 1 to {_MAX_STEP} squares, not {quoted(step)}")
    return rows, columns


def _mirror_images(step: Displacement) -> list[Displacement]:
    turns = product([step, step[::-1]], (1, -1), (1, -1))
    return [(down * rows, across * columns) for (rows, columns), down, across in turns]


def variant(name: str, rides: Iterable[Ride], leaps: Iterable[Leap] = ()) -> Piece:
    """Return a piece that can stand in for the queen.

    Its solutions must be permutations, and each of its other moves may reach only one square of a
    row on each side.
    """
    piece = Piece(name, rides, leaps)
    if ROW not in piece.rides or COLUMN not in piece.rides:
        raise ValueError("a variant must have ROW and COLUMN among its rides")
    for ride in piece.rides:
        if ride != ROW and (ride.rows == 0 or (ride.wraps and abs(ride.rows) > 1)):
            raise ValueError(f"{ride} can meet a row twice")
        if gcd(ride.rows, ride.columns) != 1 or ride.limit:
            raise ValueError(f"{ride} passes over squares of its own line")
    for leap in piece.leaps:
        if leap.rows < 1 or leap.columns < 1 or leap.wraps:
            raise ValueError(
                f"{leap} must go at least one row down and one column aside, and not wrap"
            )
    return piece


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

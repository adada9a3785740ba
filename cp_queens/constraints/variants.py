"""Which pairs of squares clash. A variant is data: lines and leaps."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from cp_queens.board import Batch, Square
from cp_queens.constraints.base import Verdicts
from cp_queens.symmetry import ALL_SYMMETRIES, Symmetry


class Line(NamedTuple):
    """A family of parallel lines. Two squares on one line have the same key."""

    name: str
    per_row: int
    per_column: int
    wraps: bool = False

    def key(self, row: Any, column: Any, n: int) -> Any:
        """Works on integers, on NumPy arrays and, if it does not wrap, on CP-SAT variables."""
        key = self.per_row * row + self.per_column * column
        return key % n if self.wraps else key


class Leap(NamedTuple):
    """A single jump of so many rows down, and so many columns to either side."""

    name: str
    rows: int
    columns: int


COLUMN = Line("same column", 0, 1)
RISING = Line("same diagonal", 1, 1)
FALLING = Line("same diagonal", -1, 1)


@dataclass(frozen=True)
class Variant:
    lines: tuple[Line, ...]
    leaps: tuple[Leap, ...] = ()
    symmetries: frozenset[Symmetry] = ALL_SYMMETRIES

    def attacks(self, a: Square, b: Square, n: int) -> bool:
        """Whether queens in two different rows attack each other."""
        down, across = b[0] - a[0], b[1] - a[1]
        for _, per_row, per_column, wraps in self.lines:
            apart = per_row * down + per_column * across
            if apart == 0 or (wraps and apart % n == 0):
                return True
        return bool(self.leaps) and (abs(down), abs(across)) in (leap[1:] for leap in self.leaps)

    def clashes(self, queens: Sequence[Square], n: int) -> Iterator[tuple[str, list[Square]]]:
        """Every clash, in linear time: all the queens on one line make one clash."""
        for line in self.lines:
            first: dict[int, Square] = {}
            others: dict[int, list[Square]] = defaultdict(list)
            for queen in queens:
                key = line.key(*queen, n)
                if key in first:
                    others[key].append(queen)
                else:
                    first[key] = queen
            yield from ((line.name, [first[key], *rest]) for key, rest in others.items())
        occupied = set(queens) if self.leaps else set()
        for leap in self.leaps:
            for row, column in queens:
                for side in (-leap.columns, leap.columns):
                    if (target := (row + leap.rows, column + side)) in occupied:
                        yield leap.name, [(row, column), target]

    def accepts(self, boards: Batch) -> Verdicts:
        """Which boards have no clash."""
        n = boards.shape[1]
        fine: Verdicts = ((boards >= 0) & (boards < n)).all(axis=1)
        for line in self.lines:
            keys = np.sort(line.key(np.arange(n, dtype=np.int32), boards, n), axis=1)
            fine &= (keys[:, 1:] != keys[:, :-1]).all(axis=1)
        for leap in self.leaps:
            gaps = abs(boards[:, leap.rows :] - boards[:, : -leap.rows])
            fine &= (gaps != leap.columns).all(axis=1)
        return fine


_QUEEN = (COLUMN, RISING, FALLING)
_KNIGHT_STEPS = ((1, 2), (2, 1))

VARIANTS = {
    "classic": Variant(_QUEEN),
    "toroidal": Variant(
        (COLUMN, *(Line("same wrapped diagonal", slope, 1, wraps=True) for slope in (1, -1)))
    ),
    "amazon": Variant(_QUEEN, tuple(Leap("a knight's move apart", *s) for s in _KNIGHT_STEPS)),
    "nightrider": Variant(
        (
            *_QUEEN,
            *(Line("same nightrider line", s * a, b) for a, b in _KNIGHT_STEPS for s in (1, -1)),
        )
    ),
    # Turning the board over in one direction alone would swap the two kinds of diagonal.
    "semi": Variant(
        (COLUMN, RISING), symmetries=frozenset(s for s in ALL_SYMMETRIES if s.flip == s.mirror)
    ),
    "no-touch": Variant((COLUMN,), (Leap("touching", 1, 1),)),
    "rooks": Variant((COLUMN,)),
}

QUEEN_LIKE = ("classic", "toroidal", "amazon", "nightrider")
"""The variants in which both diagonals attack."""

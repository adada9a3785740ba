"""Random blocked squares and random placed queens.

Both are drawn by rejection: a draw that hits a dead end gives None, and the caller draws again.
"""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from itertools import product

from cp_queens.problems.board import Square
from cp_queens.problems.pieces import Piece
from cp_queens.puzzles.randomness import SeededRandom

_MAX_PAIRED_SIZE = 256  # above this, the table of `_chances_to_cover` is too large


def blocked_squares(n: int, blocked: int, random: SeededRandom) -> list[Square] | None:
    """Draw uniformly among the sets of squares that leave a free one in each row and column."""
    free = n * n - blocked
    if blocked <= free:
        squares = [divmod(square, n) for square in sorted(random.sample(n * n, blocked))]
        in_row = Counter(row for row, _ in squares)
        in_column = Counter(column for _, column in squares)
        if n in in_row.values() or n in in_column.values():
            return None
        return squares
    kept = _free_squares(n, free, random)
    if kept is None:
        return None
    return [square for square in product(range(n), range(n)) if square not in kept]


def _free_squares(n: int, free: int, random: SeededRandom) -> set[Square] | None:
    """Draw uniformly among the sets of so many squares that meet every row and column."""
    if n <= _MAX_PAIRED_SIZE and 2 * free <= n * n.bit_length():
        # So few squares would hardly ever meet every line by chance. Rows and columns that do are
        # drawn apart and paired, which gives each set in as many ways as it has orders.
        kept = set(zip(_covering(n, free, random), _covering(n, free, random), strict=True))
    else:
        kept = {divmod(square, n) for square in random.sample(n * n, free)}
    rows = {row for row, _ in kept}
    columns = {column for _, column in kept}
    if len(kept) < free or len(rows) < n or len(columns) < n:
        return None
    return kept


def _covering(n: int, length: int, random: SeededRandom) -> list[int]:
    """Draw uniformly among the lists of this length that have every number below n."""
    chance = _chances_to_cover(n, length)
    numbers = random.sample(n, n)  # the first `missing` of them have not been drawn yet
    missing = n
    drawn = []
    for left in range(length, 0, -1):
        if missing == 0:
            is_new = False
        elif missing in (n, left):
            is_new = True
        else:
            # The chance of a new number, given that the draws that are left cover the missing ones.
            new_and_covered = missing / n * chance[left - 1][missing - 1]
            is_new = random.fraction() * chance[left][missing] < new_and_covered
        if is_new:
            missing -= 1
            drawn.append(numbers[missing])
        else:
            drawn.append(numbers[missing + random.below(n - missing)])
    return drawn


@lru_cache(maxsize=1)
def _chances_to_cover(n: int, length: int) -> list[list[float]]:
    """Return a table: [draws][k] is the chance that so many draws below n hit k given numbers."""
    chance = [[1.0] + [0.0] * n]
    for _ in range(length):
        last = chance[-1]
        rest = (k / n * last[k - 1] + (n - k) / n * last[k] for k in range(1, n + 1))
        chance.append([1.0, *rest])
    return chance


def peaceful_queens(
    n: int, placed: int, variant: Piece, random: SeededRandom, check: Callable[[], None]
) -> list[Square] | None:
    """Draw each queen uniformly from the squares that the earlier ones do not attack.

    `check` is called before each, and raises if the work is to stop.
    """
    free = _FreeSquares(n, variant)
    queens = []
    for _ in range(placed):
        check()
        queen = free.draw(random)
        if queen is None:
            return None
        free.place(queen)
        queens.append(queen)
    return sorted(queens)


class _FreeSquares:
    """The squares that no queen attacks. It stores the lines in use, since a board may be huge."""

    def __init__(self, n: int, variant: Piece) -> None:
        self._n = n
        self._leaps = variant.leaps
        self._rows = list(range(n))
        self._columns = list(range(n))
        self._lines_taken = [(ride, set[int]()) for ride in variant.crossing_rides]
        self._leapt_to: set[Square] = set()

    def draw(self, random: SeededRandom) -> Square | None:
        """Guess while that is cheaper than listing the free squares. Both ways are uniform."""
        for _ in range(len(self._rows) ** 2 // 8):
            square = random.choice(self._rows), random.choice(self._columns)
            if self._is_free(square):
                return square
        free = [square for square in product(self._rows, self._columns) if self._is_free(square)]
        return random.choice(free) if free else None

    def place(self, queen: Square) -> None:
        row, column = queen
        self._rows.remove(row)
        self._columns.remove(column)
        for ride, keys in self._lines_taken:
            keys.add(ride.key(row, column, self._n))
        for leap in self._leaps:
            rows = row - leap.rows, row + leap.rows
            columns = column - leap.columns, column + leap.columns
            self._leapt_to.update(product(rows, columns))

    def _is_free(self, square: Square) -> bool:
        if square in self._leapt_to:
            return False
        return not any(ride.key(*square, self._n) in keys for ride, keys in self._lines_taken)

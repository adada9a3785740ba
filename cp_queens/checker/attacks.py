"""Which queens attack each other, from the rides and leaps that their piece lists."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from math import comb
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cp_queens.problems.board import Batch, Square
from cp_queens.problems.pieces import Piece, Ride

Verdicts: TypeAlias = NDArray[np.bool_]


def are_peaceful(piece: Piece, boards: Batch) -> Verdicts:
    """Return, for each board, whether its queens stand on it and none attacks another."""
    n = boards.shape[1]
    fine: Verdicts = ((boards >= 0) & (boards < n)).all(axis=1)
    for line in _rides_across_rows(piece):
        lines = _line_through(line, np.arange(n, dtype=np.int32), boards, n)
        lines.sort(axis=1)
        fine &= (lines[:, 1:] != lines[:, :-1]).all(axis=1)
    for leap in piece.leaps:
        gaps = abs(boards[:, leap.rows :] - boards[:, : -leap.rows])
        fine &= (gaps != leap.columns).all(axis=1)
    return fine


def attacks(piece: Piece, queens: Batch, n: int) -> Iterator[tuple[str, list[Square]]]:
    """Yield the name and the squares of each attack among some [row, column] pairs.

    All the queens on one line make one attack.
    """
    squares: list[Square] = [(row, column) for row, column in queens.tolist()]
    for line in _rides_across_rows(piece):
        first: dict[int, Square] = {}  # most lines have no other queen, and then need no list
        others: dict[int, list[Square]] = defaultdict(list)
        numbers = _line_through(line, queens[:, 0], queens[:, 1], n).tolist()
        for number, square in zip(numbers, squares, strict=True):
            if number in first:
                others[number].append(square)
            else:
                first[number] = square
        for number, rest in others.items():
            yield line.name, [first[number], *rest]
    occupied = set(squares) if piece.leaps else set()
    for leap in piece.leaps:
        for row, column in squares:
            for side in (-leap.columns, leap.columns):
                target = row + leap.rows, column + side
                if target in occupied:
                    yield leap.name, [(row, column), target]


def attacking_pairs(piece: Piece, queens: Batch, n: int) -> int:
    """Return the number of pairs of queens that attack each other.

    They are counted line by line, since a million queens in one column make too many to list.
    """
    lines = [squares for _, squares in attacks(piece, queens, n)]
    lines_at: dict[Square, list[int]] = defaultdict(list)
    for number, line in enumerate(lines):
        for square in line:
            lines_at[square].append(number)
    # On a torus, two queens can share both diagonals, and are still one pair.
    on_both = Counter(two for numbers in lines_at.values() for two in combinations(numbers, 2))
    sizes = [*map(len, lines), *Counter(queens[:, 0].tolist()).values()]
    return sum(comb(size, 2) for size in sizes) - sum(comb(size, 2) for size in on_both.values())


def _rides_across_rows(piece: Piece) -> list[Ride]:
    return [ride for ride in piece.rides if ride.rows != 0]


def _line_through(ride: Ride, rows: Batch, columns: Batch, n: int) -> NDArray[np.integer]:
    """Return a number for the line of a ride on which each square lies."""
    is_small = n * (abs(ride.rows) + abs(ride.columns)) < 2**31
    kind = np.int32 if is_small else np.int64
    numbers: NDArray[np.integer] = np.multiply(columns, ride.rows, dtype=kind)
    numbers -= np.multiply(rows, ride.columns, dtype=kind)
    return numbers % n if ride.wraps else numbers

"""Which squares attack which, as bit sets. The native engines and the puzzles share this table."""

import numpy as np
from numpy.typing import NDArray

from cp_queens.problems.pieces import Piece

_SQUARES_AT_ONCE = 4096  # which keeps the temporary arrays small


def attack_table(
    piece: Piece, n: int, rows: NDArray[np.int64], columns: NDArray[np.int64], bits_per_row: int
) -> NDArray[np.int64]:
    """Return, for each square in some rows and columns, its own bit and those that it attacks.

    The board is n x n with no walls, and the piece is a variant of the queen, or a king. The square
    in `rows[i]` and `columns[j]` has line `i * len(columns) + j` of the table. Each line is a row
    of 64-bit words, in which that square is bit `i * bits_per_row + j`.
    """
    positions = (np.arange(len(rows))[:, None] * bits_per_row + np.arange(len(columns))).ravel()
    word_of = positions >> 6
    bit_of = np.int64(1) << (positions & 63)
    words = (len(rows) * bits_per_row + 63) // 64
    squares = np.arange(len(positions))
    table = np.zeros((len(squares), words), np.int64)
    table[squares, word_of] = bit_of

    for ride in piece.rides:
        keys, line_of = np.unique(ride.key(rows[:, None], columns, n).ravel(), return_inverse=True)
        lines = np.zeros((len(keys), words), np.int64)
        np.add.at(lines.ravel(), line_of * words + word_of, bit_of)  # no bit is added twice
        for start in range(0, len(squares), _SQUARES_AT_ONCE):
            some = slice(start, start + _SQUARES_AT_ONCE)
            table[some] |= lines[line_of[some]]

    for leap in piece.leaps:
        row, other_row = np.nonzero(abs(rows[:, None] - rows) == leap.rows)
        column, other_column = np.nonzero(abs(columns[:, None] - columns) == leap.columns)
        sources = row[:, None] * len(columns) + column
        targets = other_row[:, None] * len(columns) + other_column
        np.bitwise_or.at(table, (sources, word_of[targets]), bit_of[targets])
    return table

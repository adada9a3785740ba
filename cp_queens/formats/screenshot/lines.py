"""Measures the line between each two neighbouring squares of a board."""

from typing import TypeAlias

import numpy as np

from cp_queens.formats.screenshot.arrays import Array
from cp_queens.formats.screenshot.marks import SIDE
from cp_queens.problems.board import Square

Pair: TypeAlias = tuple[Square, Square]  # two neighbours, the upper or left one first

_REACH = SIDE // 6  # to either side of a line


def line_widths(board: Array, colours: Array) -> dict[Pair, float]:
    """Return the ink between each two neighbours, as the width of a black line that has as much."""
    brightness = board.sum(axis=2)
    paper = colours.sum(axis=2)
    widths = {}
    for (r, c), width in np.ndenumerate(_widths_in_rows(brightness, paper)):
        widths[(r, c), (r, c + 1)] = float(width)
    for (c, r), width in np.ndenumerate(_widths_in_rows(brightness.T, paper.T)):
        widths[(r, c), (r + 1, c)] = float(width)
    return widths


def _widths_in_rows(brightness: Array, paper: Array) -> Array:
    """Return the width of the line to the right of each square, but for the last column."""
    rows, columns = paper.shape
    middles = brightness.reshape(rows, SIDE, -1)[:, SIDE // 4 : -SIDE // 4]
    profiles = np.median(middles, axis=1)
    darkness = 1 - profiles / (np.repeat(paper, SIDE, axis=1) + 1)
    widths = np.zeros((rows, columns - 1))
    for c in range(columns - 1):
        line = (c + 1) * SIDE
        widths[:, c] = darkness[:, line - _REACH : line + _REACH].sum(axis=1)
    return widths

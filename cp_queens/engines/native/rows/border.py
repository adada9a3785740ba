"""Splits a count by the queens on the four border lines, one subproblem for each symmetry class.

A symmetry maps the border to itself, so it maps whole subproblems to each other. One subproblem of
each class is searched, with the size of its class as its weight.

A *border* is four numbers, (top, bottom, left, right): where on each of those lines its queen
stands. Many borders make an array with a column for each.
"""

import numpy as np

from cp_queens.engines.native.rows.tables import OpenBoard
from cp_queens.engines.protocols import Subproblem
from cp_queens.problems.board import Batch
from cp_queens.problems.symmetry import Symmetry

_MAX_ROWS = 27  # the subproblems are listed at once, and beyond this that would hold up a stop


def border_subproblems(open_board: OpenBoard) -> list[Subproblem] | None:
    """Return the subproblems for the border of the open board, or None if they save nothing."""
    size = len(open_board.rows)
    symmetries = open_board.model.symmetries
    if len(symmetries) == 1 or not 4 <= size <= _MAX_ROWS:
        return None
    borders = _all_borders(open_board)
    ranks = _rank(borders, size)
    images = np.array([_rank(_image(borders, symmetry, size), size) for symmetry in symmetries])
    is_first_of_class = ranks == images.min(axis=0)
    kept_by = (images == ranks).sum(axis=0)  # how many symmetries leave each border as it is
    weights = (len(symmetries) // kept_by[is_first_of_class]).tolist()

    rows, columns = open_board.rows.tolist(), open_board.columns.tolist()
    chosen = borders[:, is_first_of_class].T.tolist()
    subproblems = []
    for (top, bottom, left, right), weight in zip(chosen, weights, strict=True):
        queens = {
            rows[0]: columns[top],
            rows[-1]: columns[bottom],
            rows[left]: columns[0],
            rows[right]: columns[-1],
        }
        subproblems.append(Subproblem(tuple(queens.items()), weight, 1 / len(weights)))
    return subproblems


def _all_borders(open_board: OpenBoard) -> Batch:
    """Return the borders whose queens are on free squares, and share no line."""
    size = len(open_board.rows)
    top, bottom, left, right = np.ix_(*[np.arange(size)] * 4)
    first, last = np.zeros((1, 1, 1, 1), int), np.full((1, 1, 1, 1), size - 1)
    queens = [(first, top), (last, bottom), (left, first), (right, last)]
    line_keys = [open_board.keys(ride) for ride in open_board.model.piece.crossing_rides]
    is_valid = np.ones((size, size, size, size), bool)
    for index, (row, column) in enumerate(queens):
        is_valid &= open_board.free[row, column]
        for other_row, other_column in queens[:index]:
            clash = row == other_row
            for keys in line_keys:
                clash = clash | (keys[row, column] == keys[other_row, other_column])
            is_same_queen = (row == other_row) & (column == other_column)  # in a corner
            is_valid &= ~clash | is_same_queen
    return np.array(np.nonzero(is_valid), np.int32)


def _image(borders: Batch, symmetry: Symmetry, size: int) -> Batch:
    """Return what a symmetry makes of each border."""
    top, bottom, left, right = borders
    last = size - 1
    if symmetry.transpose:
        top, bottom, left, right = left, right, top, bottom
    if symmetry.flip:
        top, bottom, left, right = bottom, top, last - left, last - right
    if symmetry.mirror:
        top, bottom, left, right = last - top, last - bottom, right, left
    return np.array([top, bottom, left, right])


def _rank(borders: Batch, size: int) -> Batch:
    """Return a different number for each border, lowest for those that are quickest to search.

    The search runs down the board, and is shortest when the bottom queen is near a corner. The
    factors are a least-squares fit to the work of all subproblems at n = 16, where they come within
    4% of always choosing best.
    """
    top, bottom, left, right = borders
    work = 6 * abs(2 * top - size + 1) - 20 * abs(2 * bottom - size + 1) - 5 * (left + right)
    rank: Batch = (((work * size + left) * size + right) * size + top) * size + bottom
    return rank

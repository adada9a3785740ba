"""The `backtrack` engine's fast path for counting: many boards per instruction, and one
subproblem for each symmetry class.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from cp_queens.engines.native.jit.compiling import (
    IS_INTERPRETED,
    Words,
    compiled,
    inlined,
    popcount,
)
from cp_queens.engines.native.rows.lanes import BLOCK, CAPACITY, LANES, LOOKAHEAD, PACKINGS, step
from cp_queens.engines.native.rows.tables import OpenBoard
from cp_queens.engines.protocols import Effort, Job, RowSplitter, Subproblem, Tallies
from cp_queens.model.lowering import lower
from cp_queens.model.model import Model
from cp_queens.problems.board import Batch
from cp_queens.problems.problem import Problem
from cp_queens.problems.symmetry import Symmetry

_MAX_SIZE = 32  # the width of a lane
_ROWS_PER_CALL = 15  # the kernel cannot be stopped, so a call is kept to a few ticks
_ROWS_PER_SUBPROBLEM = 17  # about a second
_SMALL_ROWS = 11
_STACK = 4 * CAPACITY
_PLAN = 2 * LOOKAHEAD

Lanes = NDArray[np.int32]


def lanes_win(model: Model) -> bool:
    """Row by row is best on open boards. On tight ones, the choice of row matters more.
    Plain Python has no lanes."""
    if IS_INTERPRETED or not model.is_classic or model.n > _MAX_SIZE:
        return False
    free = OpenBoard(model).free
    return bool(free.sum() >= free.size / 2)


class LaneCounter(RowSplitter):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._open_board = open_board = OpenBoard(self.model)
        self._allowed = np.zeros(self.n, np.int64)
        if not self.model.impossible_queens:
            self._allowed[open_board.rows] = open_board.free @ (1 << open_board.columns)
            for row, column in self.model.column_of.items():
                self._allowed[row] = 1 << column

    def is_large(self, subproblem: Subproblem) -> bool:
        rows = self.open_rows(subproblem)
        return rows > _ROWS_PER_SUBPROBLEM or (rows > _SMALL_ROWS and subproblem.share > 1 / 64)

    def split(self, subproblem: Subproblem) -> list[Subproblem]:
        if self.model.impossible_queens:
            return []
        return (not subproblem.placed and border_subproblems(self._open_board)) or super().split(
            subproblem
        )

    def tally(self, subproblem: Subproblem, effort: Effort) -> Tallies:
        if self.open_rows(subproblem) > _ROWS_PER_CALL:
            for part in self.split(subproblem):
                weight = part.weight // subproblem.weight
                yield from (weight * count for count in self.tally(part, effort))
            return
        queens = np.array([*self.model.column_of.items(), *subproblem.placed], np.int64).reshape(
            -1, 2
        )
        stacks = np.empty((self.n + 1) * (_STACK + _PLAN), np.int32)
        scratch = np.empty((3, self.n + 1), np.int64)
        total, nodes = _count(self._allowed, queens, stacks, scratch, PACKINGS)
        effort["nodes"] += nodes
        yield total


@inlined
def _open_rows(allowed: Words, queens: Words, rows: Words, masks: Words) -> int:
    """List the rows without a queen, and their free squares. Returns -1 if queens clash."""
    size = 0
    for row in range(len(allowed)):
        mask, is_open = allowed[row], True
        for i in range(len(queens)):
            queen, distance = 1 << queens[i, 1], abs(queens[i, 0] - row)
            if distance:
                mask &= ~(queen | queen << distance | queen >> distance)
            else:
                mask, is_open = mask & queen, False
        if not mask:
            return -1
        if is_open:
            rows[size], masks[size] = row, mask
            size += 1
    return size


@compiled
def _count(
    allowed: Words, queens: Words, memory: Lanes, scratch: Words, packings: Lanes
) -> tuple[int, int]:
    """The number of solutions, and of queens placed to find it."""
    rows, masks, heights = scratch[0], scratch[1], scratch[2]
    size = _open_rows(allowed, queens, rows, masks)
    if size < 2:
        return (popcount(masks[0]) if size == 1 else size + 1), 0
    last = size - 1
    plan = memory[size * _STACK :]
    for depth in range(size):
        heights[depth] = 0
        for ahead in range(LOOKAHEAD):
            target = min(depth + 1 + ahead, last)
            plan[depth * _PLAN + 2 * ahead] = rows[target] - rows[depth]
            plan[depth * _PLAN + 2 * ahead + 1] = masks[target]
    memory[0] = memory[CAPACITY] = memory[2 * CAPACITY] = 0
    memory[3 * CAPACITY], heights[0] = masks[0], 1

    total = nodes = depth = 0
    shallowest = 0  # the stacks above it are empty for good
    while shallowest < last:
        if depth > shallowest and heights[depth] < BLOCK:
            depth -= 1
        elif heights[depth] == 0:
            depth = shallowest = depth + 1
        elif heights[depth + 1] >= BLOCK:
            depth += 1
        else:
            bottom, below = depth * _STACK, (depth + 1) * _STACK
            end = bottom + heights[depth]
            read = parents = max(bottom, end - BLOCK)
            children = below + heights[depth + 1]
            nodes += end - read
            while read < end:
                parents, children = step(
                    memory, plan, packings, depth * _PLAN, read, end - read, parents, children
                )
                read += LANES
            heights[depth] = parents - bottom
            if depth + 1 == last:  # one column is left, and each child has it free
                total += children - below
            else:
                heights[depth + 1] = children - below
    return total, nodes


@cache
def compile_lanes() -> None:
    list(LaneCounter(Job(lower(Problem(1)), counting=True)).tally(Subproblem(), Effort()))


# Splitting a count by the queens on the four border lines, one subproblem for each symmetry class.
#
# A symmetry maps the border to itself, so it maps whole subproblems to each other. One subproblem
# of each class is searched, with the size of its class as its weight.

_MAX_ROWS = 27  # the subproblems are listed at once, and beyond this that would hold up a stop


def border_subproblems(open_board: OpenBoard) -> list[Subproblem] | None:
    """None where this split saves nothing. The border is that of the open rows and columns."""
    size, symmetries = len(open_board.rows), open_board.model.symmetries
    if len(symmetries) == 1 or not 4 <= size <= _MAX_ROWS:
        return None
    borders = _placements(open_board)
    own = _rank(borders, size)
    ranks = np.array([_rank(_image(borders, symmetry, size), size) for symmetry in symmetries])
    chosen = own == ranks.min(axis=0)
    weights = len(symmetries) // (ranks == own).sum(axis=0)[chosen]
    top, bottom, left, right = borders[:, chosen]
    rows, columns = open_board.rows.tolist(), open_board.columns.tolist()
    first_row, last_row, first_column, last_column = rows[0], rows[-1], columns[0], columns[-1]
    subproblems = []
    for t, b, l, r, weight in np.array([top, bottom, left, right, weights]).T.tolist():  # noqa: E741
        queens = {
            first_row: columns[t],
            last_row: columns[b],
            rows[l]: first_column,
            rows[r]: last_column,
        }
        subproblems.append(Subproblem(tuple(queens.items()), weight, 1 / len(weights)))
    return subproblems


def _placements(open_board: OpenBoard) -> Batch:
    """Columns of (top, bottom, left, right): where on each border line its queen stands."""
    size, piece, n = len(open_board.rows), open_board.model.piece, open_board.model.n
    top, bottom, left, right = np.ix_(*[np.arange(size)] * 4)
    first, last = np.zeros((1,) * 4, int), np.full((1,) * 4, size - 1)
    queens = [(first, top), (last, bottom), (left, first), (right, last)]
    fine = np.ones((size,) * 4, bool)
    for index, (row, column) in enumerate(queens):
        fine &= open_board.free[row, column]
        for other_row, other_column in queens[:index]:
            clash = row == other_row
            for line in piece.crossing_rides:
                key = line.key(open_board.rows[row], open_board.columns[column], n)
                clash = clash | (
                    key == line.key(open_board.rows[other_row], open_board.columns[other_column], n)
                )
            # A queen in a corner stands on two of the lines.
            fine &= ~clash | ((row == other_row) & (column == other_column))
    return np.array(np.nonzero(fine), np.int32)


def _image(borders: Batch, symmetry: Symmetry, size: int) -> Batch:
    top, bottom, left, right = borders
    if symmetry.transpose:
        top, bottom, left, right = left, right, top, bottom
    if symmetry.flip:
        top, bottom, left, right = bottom, top, size - 1 - left, size - 1 - right
    if symmetry.mirror:
        top, bottom, left, right = size - 1 - top, size - 1 - bottom, right, left
    return np.array([top, bottom, left, right])


def _rank(borders: Batch, size: int) -> Batch:
    """A different number for each placement, lowest for those that are quickest to search.

    The search runs down the board, and is shortest when the bottom queen is near a corner. The
    factors are a least-squares fit to the work of all subproblems at n = 16, where they come within
    4% of always choosing best.
    """
    top, bottom, left, right = borders
    work = 6 * abs(2 * top - size + 1) - 20 * abs(2 * bottom - size + 1) - 5 * (left + right)
    rank: Batch = (((work * size + left) * size + right) * size + top) * size + bottom
    return rank

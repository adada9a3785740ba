"""Counts the classic board with vector instructions, many partial boards at a time.

It is the usual search on three bit masks, row by row. But each depth has a stack of partial boards,
and lanes.py advances a whole vector of them at once. The search goes down to a depth once that has
collected a block of boards, and back up when it has fewer.
"""

import numpy as np

from cp_queens.engines.native.jit.compiling import (
    Words,
    compiled,
    inlined,
)
from cp_queens.engines.native.jit.kernels import loading, warm_up
from cp_queens.engines.native.jit.words import popcount
from cp_queens.engines.native.rows.border import border_subproblems
from cp_queens.engines.native.rows.tables import OpenBoard
from cp_queens.engines.native.special.lanes import (
    BLOCK,
    CAPACITY,
    LANES,
    LOOKAHEAD,
    PACKINGS,
    Lanes,
    step,
)
from cp_queens.engines.protocols import Effort, Job, RowSplitter, Subproblem, Tallies
from cp_queens.model.model import Model
from cp_queens.observer import Observer
from cp_queens.problems.layout import RowLayout

_MAX_SIZE = 32  # the width of a lane
_ROWS_PER_CALL = 15  # the kernel cannot be stopped, so a call is kept to a few ticks
_ROWS_PER_SUBPROBLEM = 17  # about a second
_SMALL_ROWS = 11  # a subproblem with no more open rows than this is not worth splitting
_STACK = 4 * CAPACITY  # the words of one depth's stack
_PLAN = 2 * LOOKAHEAD  # the words that tell one depth about the next rows


def applies(model: Model) -> bool:
    """Return whether the model is the classic board with at least half of its squares free. On a
    tighter one the choice of row matters more than the speed of a step."""
    if not model.is_classic or model.n > _MAX_SIZE:
        return False
    free = OpenBoard(model).free
    return bool(free.sum() >= free.size / 2)


class VectorCounter(RowSplitter):
    """Counts the classic board. Its first split is by the border, where symmetry saves most."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        board = OpenBoard(self.model)
        self._open_board = board
        self._allowed = np.zeros(self.n, np.int64)  # [row]: a mask of columns
        if not self.model.impossible_queens:
            self._allowed[board.rows] = board.free @ (1 << board.columns)
            for row, column in self.model.column_of.items():
                self._allowed[row] = 1 << column

    def is_large(self, subproblem: Subproblem) -> bool:
        rows = self.open_rows(subproblem)
        return rows > _ROWS_PER_SUBPROBLEM or (rows > _SMALL_ROWS and subproblem.share > 1 / 64)

    def split(self, subproblem: Subproblem) -> list[Subproblem]:
        if self.model.impossible_queens:
            return []
        if not subproblem.placed and (parts := border_subproblems(self._open_board)):
            return parts
        return super().split(subproblem)

    def tally(self, subproblem: Subproblem, effort: Effort) -> Tallies:
        if self.open_rows(subproblem) > _ROWS_PER_CALL:
            for part in self.split(subproblem):
                weight = part.weight // subproblem.weight
                yield from (weight * count for count in self.tally(part, effort))
            return
        queens = np.array([*self.model.column_of.items(), *subproblem.placed], np.int64)
        memory = np.empty((self.n + 1) * (_STACK + _PLAN), np.int32)
        scratch = np.empty((3, self.n + 1), np.int64)
        total, nodes = count_boards(self._allowed, queens.reshape(-1, 2), memory, scratch, PACKINGS)
        effort["nodes"] += int(nodes)
        yield int(total)


@compiled
def count_boards(
    allowed: Words, queens: Words, memory: Lanes, scratch: Words, packings: Lanes
) -> tuple[int, int]:
    """Return the number of solutions that have these queens, and of the queens placed to find it.
    `memory` gets a stack for each depth, and after them the plan."""
    rows = scratch[0]
    masks = scratch[1]
    heights = scratch[2]
    size = _list_open_rows(allowed, queens, rows, masks)
    if size < 0:
        return 0, 0
    if size == 0:
        return 1, 0
    if size == 1:
        return popcount(masks[0]), 0
    plan = memory[size * _STACK :]
    _write_plan(plan, rows, masks, size)
    for depth in range(size):
        heights[depth] = 0
    memory[0] = memory[CAPACITY] = memory[2 * CAPACITY] = 0  # the empty board
    memory[3 * CAPACITY] = masks[0]
    heights[0] = 1

    last = size - 1
    total = nodes = depth = 0
    shallowest = 0  # the stacks above it are empty for good
    while shallowest < last:
        if depth > shallowest and heights[depth] < BLOCK:
            depth -= 1
        elif heights[depth] == 0:
            depth += 1
            shallowest = depth
        elif heights[depth + 1] >= BLOCK:
            depth += 1
        else:  # advance the top block of this stack
            bottom, next_bottom = depth * _STACK, (depth + 1) * _STACK
            end = bottom + heights[depth]
            read = parents = max(bottom, end - BLOCK)
            children = next_bottom + heights[depth + 1]
            nodes += end - read
            while read < end:
                parents, children = step(
                    memory, plan, packings, depth * _PLAN, read, end - read, parents, children
                )
                read += LANES
            heights[depth] = parents - bottom
            if depth + 1 == last:  # one column is left, and each child has it free
                total += children - next_bottom
            else:
                heights[depth + 1] = children - next_bottom
    return total, nodes


@inlined
def _list_open_rows(allowed: Words, queens: Words, rows: Words, masks: Words) -> int:
    """List the rows without a queen, and their free squares. Return how many there are, or -1 if
    some row has no square."""
    size = 0
    for row in range(len(allowed)):
        mask = allowed[row]
        is_open = True
        for i in range(len(queens)):
            queen, distance = 1 << queens[i, 1], abs(queens[i, 0] - row)
            if distance:
                mask &= ~(queen | queen << distance | queen >> distance)
            else:
                mask &= queen
                is_open = False
        if not mask:
            return -1
        if is_open:
            rows[size], masks[size] = row, mask
            size += 1
    return size


@inlined
def _write_plan(plan: Lanes, rows: Words, masks: Words, size: int) -> None:
    """Write for each depth how far down each of the next open rows is, and its free squares."""
    for depth in range(size):
        for ahead in range(LOOKAHEAD):
            target = min(depth + 1 + ahead, size - 1)
            plan[depth * _PLAN + 2 * ahead] = rows[target] - rows[depth]
            plan[depth * _PLAN + 2 * ahead + 1] = masks[target]


def load_tallier(job: Job, observer: Observer) -> type[VectorCounter]:
    """Load the kernel, and return the engine."""
    with loading(observer):
        _run_tiny()
    return VectorCounter


@warm_up
def _run_tiny() -> None:
    list(VectorCounter(Job(Model(RowLayout(1)), counting=True)).tally(Subproblem(), Effort()))

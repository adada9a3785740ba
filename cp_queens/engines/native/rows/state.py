"""The arrays that hold a search in progress, and the view of them that a propagator gets.

A *move* is a square, written as 64 * row + column. A *line* is a row, or FIRST_COLUMN + a column.
*Work* is counted in units of about a nanosecond, and never timed, so that runs repeat exactly.
"""

from typing import NamedTuple

import numpy as np

from cp_queens.engines.native.jit.compiling import Words
from cp_queens.engines.native.jit.records import records

NOT_STARTED, FINISHED = -2, -1  # as depths
FIRST_COLUMN, NO_LINE = 64, -1
LINES = 128

# Why a node failed, for `trace`.
EMPTY_ROW, EMPTY_COLUMN, EMPTY_REGION, FALSE_CONSTRAINT, OVER_LIMIT, CANNOT_HOLD = range(6)


class RowStatus:
    """The single numbers of a search, as a record that compiled code can change."""

    depth: int
    nodes: int
    work: int
    cause: int  # of the latest failure
    culprit: int  # the row, column, region, constraint or sum that failed
    line: int  # the one to branch on, if a propagator has named one


class RowState(NamedTuple):
    """A search in progress. Each depth has its own domains, so backtracking undoes nothing."""

    status: RowStatus
    given: Words  # the first moves, which a subproblem fixes
    domains: Words  # [depth, open row]: a mask of columns
    open_rows: Words  # [depth]: a mask
    open_columns: Words  # [depth]: a mask
    moves: Words  # [depth, i]: the alternatives at that depth
    move_count: Words  # [depth]
    tried: Words  # [depth]: how many of the moves have been made
    board: Words  # [row]: its column, once it has a queen
    failure_weights: Words  # [line]: how often it has run out of squares


class RowNode(NamedTuple):
    """What a propagator is given. It may narrow the domains, and adds to `status.work`."""

    domains: Words  # [open row]: a mask of columns
    open_rows: int  # a mask
    board: Words  # [filled row]: its column
    support: Words  # as in RowTables
    wanted: Words  # [constraint]: the least and the greatest value that it may have
    depth: int
    parent: int  # the depth at which the propagators last ran
    status: RowStatus


def new_state(allowed: Words, given: list[int]) -> RowState:
    """Return a search that has not started, with these domains and these first moves."""
    size = len(allowed)
    domains, moves = np.empty((2, size + 1, size), np.int64)
    open_rows, open_columns, move_count, tried, board = np.zeros((5, size + 1), np.int64)
    domains[0] = allowed
    open_rows[0] = open_columns[0] = (1 << size) - 1 if size < 64 else -1
    status = records(RowStatus, 1)[0]
    status.depth = NOT_STARTED
    status.line = NO_LINE
    return RowState(
        status=status,
        given=np.array(given, np.int64),
        domains=domains,
        open_rows=open_rows,
        open_columns=open_columns,
        moves=moves,
        move_count=move_count,
        tried=tried,
        board=board,
        failure_weights=np.zeros(LINES, np.int64),
    )

"""Depth-first search on bit masks: branch, propagate and backtrack.

Each open row has a domain, the mask of the columns that it can still take. The search keeps its
own stack, so it can hand over its boards at any moment and go on later.
"""

from cp_queens.engines.native.jit.compiling import compiled, inlined
from cp_queens.engines.native.rows.branching import list_moves, order_moves
from cp_queens.engines.native.rows.propagation import RowRules, leave_node, propagate
from cp_queens.engines.native.rows.state import FINISHED, NOT_STARTED, RowState
from cp_queens.engines.native.rows.tables import RowTables
from cp_queens.problems.board import Batch

_WORK_PER_NODE = 20  # besides one for each open row


@compiled
def search(
    tables: RowTables,
    rules: RowRules | None,
    state: RowState,
    in_order: bool,
    budget: int,
    found: Batch,
) -> int:
    """Search until `found` is full or `budget` is spent, and return how many boards it holds.

    With no room in `found` it stops after the given moves, which shows how it would branch.
    `rules` is None if the tables hold the whole problem.
    """
    depth = state.status.depth
    pause_at = state.status.work + budget
    count = 0
    while depth != FINISHED:
        # Backtrack.
        if depth != NOT_STARTED and state.tried[depth] == state.move_count[depth]:
            leave_node(rules, depth, state.status.work)
            depth -= 1
            continue

        is_full = count == len(found) and depth >= len(state.given)
        if is_full or state.status.work >= pause_at:
            break

        # Place the next queen, and propagate. No queen leads to the root.
        if depth == NOT_STARTED:
            depth = -1
            row = len(tables.allowed)
        else:
            row = _make_next_move(tables, state, depth)
        is_alive, sizes = propagate(tables, rules, state, depth + 1, row)
        if not is_alive:
            continue

        # Keep a full board, or branch.
        if depth + 1 == len(tables.allowed):
            for r in range(len(tables.allowed)):
                found[count, r] = tables.columns[state.board[r]]
            count += 1
        else:
            depth += 1
            list_moves(tables, state, depth, sizes, in_order)
            if rules is not None:
                order_moves(state, depth, rules.regrets, rules.noise)
    state.status.depth = depth
    return count


@inlined
def _make_next_move(tables: RowTables, state: RowState, depth: int) -> int:
    """Place a queen by the next untried move at `depth`, count the node, and return her row."""
    move = state.moves[depth, state.tried[depth]]
    state.tried[depth] += 1
    row, column = move >> 6 & 63, move & 63  # a move is 64 * row + column
    if depth + 1 >= len(state.given):  # of the given moves, only the last is a node
        state.status.nodes += 1
    state.status.work += _WORK_PER_NODE + (len(tables.allowed) - depth) * (1 + len(tables.regions))
    state.open_rows[depth + 1] = state.open_rows[depth] & ~(1 << row)
    state.open_columns[depth + 1] = state.open_columns[depth] & ~(1 << column)
    state.board[row] = column
    return int(row)

"""All that follows from placing a queen, from the cheapest reasoning to the dearest.

1. Forward checking applies the tables: the attacks, and the constraints on one or two rows.
2. A wider constraint is evaluated once its rows are filled. With the tables, this alone decides
   which boards are solutions.
3. The propagators remove squares sooner. They only save work, so a schedule runs each where it
   has paid.
"""

from typing import NamedTuple

from cp_queens.engines.native.jit.compiling import Floats, inlined
from cp_queens.engines.native.rows.evaluation import WideConstraints, completed_ones_hold
from cp_queens.engines.native.rows.forward_checking import DomainSizes, forward_check
from cp_queens.engines.native.rows.propagators import RowPropagator
from cp_queens.engines.native.rows.schedule import Schedule, measure_subtree, run_due_propagators
from cp_queens.engines.native.rows.state import NO_LINE, RowNode, RowState
from cp_queens.engines.native.rows.tables import RowTables


class RowRules(NamedTuple):
    """All that a search needs beyond its tables. Each search has a copy of its own."""

    constraints: WideConstraints
    propagators: tuple[RowPropagator, ...]
    schedule: Schedule
    regrets: Floats  # the same array as in LagrangianSums; it orders the moves
    noise: Floats  # [row, column]: random factors on the regrets, or empty


@inlined
def propagate(
    tables: RowTables, rules: RowRules | None, state: RowState, depth: int, row: int
) -> tuple[bool, DomainSizes]:
    """Set the domains at `depth`, which the queen in `row` has led to. Return whether a board is
    still possible, and where the squares are fewest. At the root, `row` is one past the last."""
    if depth == 0:
        before = support = state.domains[0]
    else:
        before = state.domains[depth - 1]
        support = tables.support[row, state.board[row]]
    is_alive, sizes = forward_check(tables.regions, state, depth, before, support)
    if rules is None:
        return is_alive, sizes
    if not is_alive:
        return False, sizes

    status = state.status
    constraints = rules.constraints
    open_rows = state.open_rows[depth]
    status.line = NO_LINE
    if depth > 0:
        constraints.values[row] = tables.columns[state.board[row]]
    may_be_complete = not constraints.common_rows[row] & open_rows
    if may_be_complete and not completed_ones_hold(constraints, status, open_rows, row):
        return False, sizes

    levels = rules.schedule.levels
    parent = levels[max(depth - 1, 0)].propagated
    if status.work < levels[depth].soonest or not _is_a_choice(state, depth, sizes):
        levels[depth].propagated = parent
        return True, sizes
    domains = state.domains[depth]
    node = RowNode(
        domains, open_rows, state.board, tables.support, constraints.wanted, depth, parent, status
    )
    is_alive, has_narrowed = run_due_propagators(rules.propagators, rules.schedule, node)
    if is_alive and has_narrowed:
        return forward_check(tables.regions, state, depth, domains, domains)
    return is_alive, sizes


@inlined
def _is_a_choice(state: RowState, depth: int, sizes: DomainSizes) -> bool:
    """Return whether the search has to choose its next move. The propagators wait until then,
    except at the root."""
    if depth == 0:
        return True
    is_given = depth < len(state.given)
    is_forced = sizes.row_squares == 1 or sizes.single_columns != 0
    return not is_given and not is_forced and state.open_rows[depth] != 0


@inlined
def leave_node(rules: RowRules | None, depth: int, work: int) -> None:
    """Tell the schedule that the search has finished the node at `depth`."""
    if rules is not None:
        measure_subtree(rules.schedule, depth, work)

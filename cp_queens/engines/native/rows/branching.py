"""Which moves to try at a node, and in what order.

The search branches on the row, column or region with the fewest squares (first fail). Ties go to
the line that has failed most often, which is the idea of dom/wdeg.
"""

from cp_queens.engines.native.jit.compiling import Floats, Words, called, inlined
from cp_queens.engines.native.jit.words import bits_of, lowest_index
from cp_queens.engines.native.rows.forward_checking import LAST_RANK, DomainSizes, rank_of
from cp_queens.engines.native.rows.state import FIRST_COLUMN, NO_LINE, RowState
from cp_queens.engines.native.rows.tables import RowTables


@inlined
def list_moves(
    tables: RowTables, state: RowState, depth: int, sizes: DomainSizes, in_order: bool
) -> None:
    """List the moves at `depth`. Every board below the node has exactly one of them."""
    open_rows = state.open_rows[depth]
    domains = state.domains[depth]
    moves = state.moves[depth]
    if depth < len(state.given):
        row, column = state.given[depth] >> 6, state.given[depth] & 63
        count = _list_column(moves, domains, open_rows & 1 << row, column)
    elif sizes.row_squares == 1:
        moves[0] = 64 * sizes.row + lowest_index(domains[sizes.row])
        count = 1
    elif sizes.single_columns:
        count = _list_column(moves, domains, open_rows, lowest_index(sizes.single_columns))
    elif in_order:  # forced moves, above, are the only others that keep lexicographic order
        row = lowest_index(open_rows)
        count = _list_row(moves, 0, row, domains[row])
    elif sizes.region_squares < sizes.row_squares:
        count = 0
        for row in bits_of(open_rows):
            count = _list_row(moves, count, row, domains[row] & tables.regions[sizes.region, row])
    else:
        line = state.status.line
        if line == NO_LINE:
            line = _line_with_two_squares(sizes, state.failure_weights)
        if line == NO_LINE:
            line = _best_row(tables, domains, open_rows, sizes.row, state.failure_weights)
        if line < FIRST_COLUMN:
            count = _list_row(moves, 0, line, domains[line])
        else:
            count = _list_column(moves, domains, open_rows, line - FIRST_COLUMN)
    state.tried[depth] = 0
    state.move_count[depth] = count


@inlined
def _list_row(moves: Words, count: int, row: int, columns: int) -> int:
    """Add some squares of a row to the `count` moves that there are, and return the new count."""
    for column in bits_of(columns):
        moves[count] = 64 * row + column
        count += 1
    return count


@inlined
def _list_column(moves: Words, domains: Words, rows: int, column: int) -> int:
    """List the open squares of a column in these rows, and return how many there are."""
    count = 0
    for row in bits_of(rows):  # one that lacks the column is overwritten, which needs no branch
        moves[count] = 64 * row + column
        count += domains[row] >> column & 1
    return count


@inlined
def _line_with_two_squares(sizes: DomainSizes, failure_weights: Words) -> int:
    """Return the row or column with just two squares that has failed most often, or NO_LINE."""
    heaviest = -1  # the weight and the line, packed for a single `max`
    if sizes.row_squares == 2:
        heaviest = failure_weights[sizes.row] << 7 | sizes.row
    for column in bits_of(sizes.double_columns):
        line = FIRST_COLUMN + column
        heaviest = max(heaviest, failure_weights[line] << 7 | line)
    return NO_LINE if heaviest < 0 else heaviest & 127


@inlined
def _best_row(
    tables: RowTables, domains: Words, open_rows: int, smallest: int, failure_weights: Words
) -> int:
    """Return the row with the smallest domain. Rows that a constraint is waiting for go first,
    so that it can fail early."""
    awaited = open_rows & tables.index_rows or open_rows & tables.constrained_rows
    if not awaited or awaited >> smallest & 1:
        return smallest
    best_rank = LAST_RANK
    for row in bits_of(awaited):
        best_rank = min(best_rank, rank_of(row, domains[row], failure_weights[row]))
    return best_rank & 63


@inlined
def order_moves(state: RowState, depth: int, regrets: Floats, noise: Floats) -> None:
    """Put first the moves that use the least of what the sums have to spare. If `noise` is empty,
    they stay in order from left to right."""
    if len(noise):
        _sort_by_regret(state.moves[depth], state.move_count[depth], regrets, noise)


@called
def _sort_by_regret(moves: Words, count: int, regrets: Floats, noise: Floats) -> None:
    """Sort the first `count` moves in place, by insertion."""
    for i in range(1, count):
        move = moves[i]
        regret = _regret(regrets, noise, move)
        place = i
        while place and _regret(regrets, noise, moves[place - 1]) > regret:
            moves[place] = moves[place - 1]
            place -= 1
        moves[place] = move


@inlined
def _regret(regrets: Floats, noise: Floats, move: int) -> float:
    row, column = move >> 6, move & 63
    total = 1e-9  # not 0, so that the noise breaks ties
    for index in range(len(regrets)):
        total += regrets[index, row, column]
    return float(total * noise[row, column])

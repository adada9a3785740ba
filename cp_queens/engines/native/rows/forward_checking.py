"""Forward checking: a new queen removes the squares that cannot go with her, and the node fails if
a row, a column or a region is left with none.

The same pass finds the smallest domains, which branching needs.
"""

from typing import NamedTuple

from cp_queens.engines.native.jit.compiling import Words, inlined
from cp_queens.engines.native.jit.words import lowest_index, popcount, without_lowest
from cp_queens.engines.native.rows.state import (
    EMPTY_COLUMN,
    EMPTY_REGION,
    EMPTY_ROW,
    FIRST_COLUMN,
    RowState,
)

_TOO_MANY = 65  # more squares than a row has
LAST_RANK = _TOO_MANY << 56


class DomainSizes(NamedTuple):
    """Where a node has the fewest squares left."""

    row: int  # the one with the fewest squares, and among those the greatest failure weight
    row_squares: int
    single_columns: int  # a mask of the columns that have one square
    double_columns: int  # a mask of the columns that have two
    region: int  # the one with the fewest squares
    region_squares: int


@inlined
def rank_of(row: int, domain: int, failure_weight: int) -> int:
    """Pack a row into one number, so that a single `min` finds the smallest domain, and among
    equals the greatest weight. The size is `rank >> 56`, and the row is `rank & 63`."""
    return popcount(domain) << 56 | (2**49 - failure_weight) << 6 | row


@inlined
def forward_check(
    regions: Words, state: RowState, depth: int, before: Words, support: Words
) -> tuple[bool, DomainSizes]:
    """Set the domains at `depth` to `before & support`. Return whether every row, column and
    region still has a square, and where they are fewest."""
    status, weights = state.status, state.failure_weights
    once = twice = thrice = 0  # masks of the columns that at least so many rows can take
    best_rank = LAST_RANK
    rows = state.open_rows[depth]
    while rows:  # the hottest loop of all, in which `bits_of` costs a little
        r = lowest_index(rows)
        rows = without_lowest(rows)
        domain = before[r] & support[r]
        state.domains[depth, r] = domain
        thrice |= twice & domain
        twice |= once & domain
        once |= domain
        best_rank = min(best_rank, rank_of(r, domain, weights[r]))

    row, row_squares = best_rank & 63, best_rank >> 56
    region = region_squares = 0
    if row_squares == 0:
        weights[row] += 1
        status.cause, status.culprit = EMPTY_ROW, row
    elif once != state.open_columns[depth]:
        column = lowest_index(state.open_columns[depth] & ~once)
        weights[FIRST_COLUMN + column] += 1
        status.cause, status.culprit = EMPTY_COLUMN, column
    else:
        region, region_squares = _smallest_region(
            regions, state.domains[depth], state.open_rows[depth], state.board
        )
        if region_squares == 0:
            status.cause, status.culprit = EMPTY_REGION, region
    sizes = DomainSizes(row, row_squares, once & ~twice, twice & ~thrice, region, region_squares)
    return region_squares > 0, sizes


@inlined
def _smallest_region(
    regions: Words, domains: Words, open_rows: int, board: Words
) -> tuple[int, int]:
    """Return the region without a queen that has the fewest squares left, and how many it has."""
    smallest, fewest = 0, _TOO_MANY
    for region in range(len(regions)):
        squares = 0
        for r in range(regions.shape[1]):
            if open_rows >> r & 1:
                squares += popcount(domains[r] & regions[region, r])
            elif regions[region, r] >> board[r] & 1:
                squares = _TOO_MANY
                break
        if squares < fewest:
            smallest, fewest = region, squares
    return smallest, fewest

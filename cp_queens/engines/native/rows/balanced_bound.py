"""A bound at the root that multipliers alone miss, since they let a diagonal hold part of a queen.

Number the diagonals by column - row. The queens' numbers add up to the same on every board, so only
some sets of diagonals can be the ones in use. Dynamic programming finds the cheapest such set.
"""

import numpy as np

from cp_queens.engines.native.jit.compiling import Words
from cp_queens.engines.native.rows.propagators.sums import LagrangianSums
from cp_queens.engines.native.rows.subgradient import relaxed_rides
from cp_queens.engines.native.rows.tables import OpenBoard

_INFINITY = 2**61
_MAX_CELLS = 2**26  # of dynamic programming, which is then a matter of milliseconds


def balanced_bound(sums: LagrangianSums, index: int, allowed: Words, open_board: OpenBoard) -> int:
    """Return the least that a board weighs in one of the sums, given the multipliers of the root.
    No row of `allowed` may be empty."""
    size = len(allowed)
    multipliers = sums.multipliers[index, 0]
    diagonals = sums.relaxation.diagonals
    is_open = (allowed[:, None] >> np.arange(size) & 1).astype(bool)
    costs = sums.weights[index] + multipliers[:size] + multipliers[diagonals].sum(axis=2)
    cheapest = costs.min(axis=1, where=is_open, initial=_INFINITY)
    extra = (costs - cheapest[:, None])[is_open]  # for each open square, as `lines` is
    lines = diagonals[is_open]
    best = 0
    for which, ride in enumerate(relaxed_rides(open_board)):
        if ride.wraps or not ride.rows:
            continue
        keys = open_board.keys(ride)
        own, first, line_of = np.unique(lines[:, which], return_index=True, return_inverse=True)
        least_extra = np.full(len(own), _INFINITY)
        np.minimum.at(least_extra, line_of, extra)
        # Only the lines in use have their multiplier subtracted, and each has a queen who pays at
        # least its extra.
        line_costs = least_extra - multipliers[own]
        in_use = _cheapest_set(keys[is_open][first], line_costs, size, int(keys.trace()))
        others = multipliers[:size].sum() + multipliers[np.unique(lines[:, 1 - which])].sum()
        if in_use is not None:
            best = max(best, int(cheapest.sum() - others) + in_use)
    return best


def _cheapest_set(keys: Words, costs: Words, count: int, total: int) -> int | None:
    """Return the least cost of `count` lines whose keys add up to `total`, as for a knapsack.
    Return None if that would take too long."""
    total -= count * int(keys.min())
    keys = keys - keys.min()
    if total < 0 or len(keys) * count * total > _MAX_CELLS:
        return None
    least = np.full((count + 1, total + 1), _INFINITY)  # [how many lines, the sum of their keys]
    least[0, 0] = 0
    for key, cost in zip(keys.tolist(), costs.tolist(), strict=True):
        if key <= total:
            with_this_line = least[:-1, : total + 1 - key] + cost
            np.minimum(least[1:, key:], with_this_line, out=least[1:, key:])
    return int(least[count, total])

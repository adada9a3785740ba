"""A surrogate constraint: the cost's weights, mixed with those of the sums that have a limit.

Bounded alone, a cost knows nothing of a budget beside it. But a board that keeps to both limits
also keeps to any weighted mean of them, and the right mean bounds the cost far better.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from cp_queens.engines.native.rows.propagators.sums import LagrangianSums
from cp_queens.engines.native.rows.rules import COST
from cp_queens.engines.native.rows.sums import TabulatedSum

_COST_SHARE = 256
_SHARES = [0, *(2**power for power in range(1, 12))]  # those that are tried for another sum


class Surrogate:
    """Writes the mixture over the cost's weights in `sums`. At first it is the cost alone."""

    def __init__(self, cost: TabulatedSum, sums: LagrangianSums) -> None:
        self._cost = cost
        self._sums = sums
        self._pairs = np.empty(0, np.int64)  # the weights of the cost's pairs
        if sums.pairs:
            self._pairs = sums.pairs.weights[: sums.pairs.starts[COST + 1]]
        self._unmixed_weights = sums.weights.copy()
        self._unmixed_pairs = self._pairs.copy()
        self._shares = [0] * len(sums.limits)
        self._shares[COST] = _COST_SHARE
        self._other_limits = 0  # the limits of the other sums, each times its share

    def weight_limit(self, cost: int) -> int:
        """Return the most that a solution can weigh if it costs no more than this."""
        mixed = _COST_SHARE * self._cost.weight_limit(cost) + self._other_limits
        return mixed // sum(self._shares)

    def bound(self, weight: int) -> int:
        """Return the least that a solution of at least this weight can cost."""
        return self._cost.bound(self._unmixed(weight))

    def tune(self, least_weight: Callable[[], int]) -> None:
        """Give one sum after another the share that makes the bound highest. `least_weight` bounds
        the mixture as it then stands."""

        def bound_with(index: int, share: int) -> int:
            self._mix(index, share)
            return self._unmixed(least_weight())

        for index in range(COST + 1, len(self._shares)):
            bound_at = partial(bound_with, index)
            best = max(_SHARES, key=bound_at)
            if best:
                best = max([best, best * 3 // 4, best * 3 // 2], key=bound_at)
            self._mix(index, best)

    def _unmixed(self, weight: int) -> int:
        """Return the least that the cost alone weighs on a solution with this mixed weight."""
        return (weight * sum(self._shares) - self._other_limits) // _COST_SHARE

    def _mix(self, index: int, share: int) -> None:
        """Set one sum's share. Rounding down, and leaving out the other sums' pairs, are safe,
        since they only make a board lighter."""
        shares = self._shares
        shares[index] = share
        limits = self._sums.limits.tolist()
        self._other_limits = sum(shares[i] * limits[i] for i in range(COST + 1, len(shares)))
        mixed = (np.array(shares)[:, None, None] * self._unmixed_weights).sum(axis=0)
        self._sums.weights[COST] = mixed // sum(shares)
        self._pairs[:] = _COST_SHARE * self._unmixed_pairs // sum(shares)

"""Randomised restarts, for listing the boards of a large model with constraints.

On such a model one early mistake can cost a plain search hours, while most other orders succeed at
once. So the search starts again in a new order, each time with a little longer to run.
"""

from collections.abc import Sequence

import numpy as np

from cp_queens.engines.native.rows.plan import WORK_PER_TICK, RowPlan, RowSearch
from cp_queens.engines.protocols import Effort, Job
from cp_queens.problems.board import Batch, Square

_MIN_ROWS = 17
_GROWTH = 1.2  # of the cutoff, from one start to the next


def may_restart(job: Job) -> bool:
    """Return whether the job is large and lets the boards come in any order. Its limit and the
    number of threads have no say, since neither may change that order."""
    return job.model.open_rows >= _MIN_ROWS and not job.in_order and not job.counting


def wants_restarts(plan: RowPlan, job: Job) -> bool:
    """Return whether to restart. Unless a constraint ties rows together, the failure weights do
    well enough."""
    return may_restart(job) and plan.tables is not None and plan.tables.constrained_rows != 0


def listing_search(plan: RowPlan, job: Job, given: Sequence[Square] = ()) -> RowSearch:
    """Return the search that lists the job's boards with queens on `given`."""
    if wants_restarts(plan, job):
        return RestartingSearch(plan, given)
    return RowSearch(plan, given, in_order=job.in_order)


class RestartingSearch(RowSearch):
    """Restarts until it finds a board, and then runs to its end, so that no board comes twice."""

    def __init__(self, plan: RowPlan, given: Sequence[Square]) -> None:
        self._given = given
        self._chance = np.random.RandomState(0)
        self._cutoff = plan.dive_work
        self._has_board = False
        super().__init__(plan, given, chance=self._chance)

    def advance(self, effort: Effort, room: int, budget: int = WORK_PER_TICK) -> Batch:
        if self._has_board:
            return super().advance(effort, room, budget)
        if self.work >= self._cutoff:
            self._restart()
            room = 0  # a restart is a call of its own, which stops before the first node
        found = super().advance(effort, room, min(budget, self._cutoff - self.work))
        self._has_board = len(found) > 0
        return found

    def _restart(self) -> None:
        """Go back to the root with new random ties, and keep half of each failure weight."""
        failure_weights = self.state.failure_weights
        super().__init__(self._plan, self._given, chance=self._chance)
        self.state.failure_weights[:] += failure_weights // 2
        self._cutoff = int(self._cutoff * _GROWTH)

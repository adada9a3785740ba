"""The best board, by CP-SAT's optimiser.

One solve is usually enough. But CP-SAT passes over every board that is no better than one that it
has found, and that board may not have lowered our ceiling: a user's Python may have refused it, or
ties may be wanted. Then it is ruled out, and the solve starts again.
"""

import math
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial

from ortools.sat.python.cp_model import CpSolver

from cp_queens.engines.cpsat import branching, relaxation
from cp_queens.engines.cpsat.encoding import CpEncoding
from cp_queens.engines.cpsat.parameters import (
    Tuning,
    has_small_numbers,
    largest_number,
    solver_for,
    whole_presolve,
)
from cp_queens.engines.cpsat.refusals import refuse_unsafe_settings
from cp_queens.engines.cpsat.solving import Found, Relay, every_solution, solve
from cp_queens.engines.protocols import NO_COST, Bounds, Effort, Incumbent, Job
from cp_queens.model.shapes import is_mostly_clauses, is_packing
from cp_queens.observer import Observer

_MAX_OPTIMA = 16  # after so many that did not lower the ceiling, a listing is quicker


class CpOptimizer:
    """Finds a best board by giving CP-SAT the cost as its objective."""

    def __init__(self, job: Job, observer: Observer) -> None:
        self._job = job
        lowered = job.model
        assert lowered.cost
        has_table_sums = relaxation.pays(lowered, [lowered.cost]) or relaxation.budgets(lowered)
        formulation = job.settings.get("model", "boolean" if has_table_sums else "alldifferent")
        self._encoding = CpEncoding(lowered, formulation)
        self._model = self._encoding.model
        self._queens = self._encoding.queens
        self._cost = self._encoding.encoder.defined_value(lowered.cost)

        self._tunings: list[Tuning] = []
        has_weighted_squares = has_table_sums and formulation == "boolean"
        if has_weighted_squares or is_packing(lowered) or is_mostly_clauses(lowered):
            self._tunings.append(relaxation.use_for_bounds)
        if (self._tunings or not lowered.by_rows) and has_small_numbers(lowered):
            self._tunings.append(whole_presolve)
        follows_post = branching.follows_post(self._model, job, observer, is_sorted=False)
        order = branching.chosen_order(job)
        if order:
            branching.set_strategy(self._model, self._queens, order, job)
        if order or follows_post:
            self._tunings.append(branching.follow_strategy)

        self._bound = lowered.least_cost
        if lowered.least_cost > lowered.cost.low:
            self._model.add(self._cost >= lowered.least_cost)
        # Bounds come in floating point. Large terms can cancel, so the error goes with the terms.
        self._rounding_error = 1e-6 + largest_number(lowered) * 2.0**-40

    def improve(self, incumbent: Incumbent, effort: Effort) -> Bounds:
        self._model.minimize(self._cost)
        optima = 0
        while optima < _MAX_OPTIMA:
            solver = solver_for(self._job, *self._tunings)
            offered: Found = []
            is_exhausted = yield from self._solve_once(solver, incumbent, offered, effort)
            if is_exhausted:
                if not offered or solver.value(self._cost) >= incumbent.ceiling:
                    return
                optima += 1
            if offered:
                self._model.add_forbidden_assignments(self._queens, offered)
        yield from self._list_the_rest(incumbent, effort)

    def _solve_once(
        self, solver: CpSolver, incumbent: Incumbent, offered: Found, effort: Effort
    ) -> Generator[int, None, bool]:
        """Offer each board of one solve once, and add it to `offered`.

        Return whether the solve ran to its end, and was not cut off at the end of a turn.
        """
        solver.best_bound_callback = self._raise_bound
        self._keep_below(incumbent.ceiling)
        with closing(solve(solver, self._model, Relay(self._queens), effort)) as search:
            while True:
                try:
                    found = next(search)
                except StopIteration as end:
                    return bool(end.value)
                new = [board for board in dict.fromkeys(found) if board not in offered]
                if new:
                    offered += new
                    incumbent.offer(self._encoding.batch(new))
                yield self._bound

    def _list_the_rest(self, incumbent: Incumbent, effort: Effort) -> Bounds:
        """Drop the objective, and offer every board that is still below the ceiling."""
        self._model.clear_objective()
        self._keep_below(incumbent.ceiling)
        solver = solver_for(self._job, is_listing=True)
        may_repeat = bool(self._job.model.posts)
        rest = every_solution(solver, self._model, self._queens, effort, may_repeat)
        with closing(rest):
            for found in rest:
                if found:
                    incumbent.offer(self._encoding.batch(found))
                yield self._bound

    def _keep_below(self, ceiling: int) -> None:
        if ceiling < NO_COST:
            self._model.add(self._cost < ceiling)

    def _raise_bound(self, bound: float) -> None:
        if math.isfinite(bound):
            self._bound = max(self._bound, math.ceil(bound - self._rounding_error))


def load(job: Job, observer: Observer) -> Callable[[Job], CpOptimizer]:
    refuse_unsafe_settings(job, is_listing=False)
    return partial(CpOptimizer, observer=observer)

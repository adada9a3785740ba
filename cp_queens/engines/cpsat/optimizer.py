"""The best board, by CP-SAT's optimiser."""

import math
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from typing import cast

from cp_queens.engines.cpsat import branching, relaxation
from cp_queens.engines.cpsat.encoding import Encoding
from cp_queens.engines.cpsat.parameters import (
    Tuning,
    has_small_numbers,
    largest_number,
    need_safe_settings,
    solver_for,
    whole_presolve,
)
from cp_queens.engines.cpsat.solving import Found, Relay, every_solution, solve
from cp_queens.engines.protocols import NO_COST, Bounds, Effort, Incumbent, Job
from cp_queens.model.shapes import is_packing
from cp_queens.observer import Observer
from cp_queens.threads import Returned

_MAX_OPTIMA = 16  # when one solve for each board is not enough, listing is better


class CpOptimizer:
    def __init__(self, job: Job, observer: Observer) -> None:
        lowered, self._job = job.model, job
        assert lowered.cost
        is_relaxed = relaxation.pays(lowered, [lowered.cost]) or relaxation.budgets(lowered)
        formulation = job.settings.get("model", "boolean" if is_relaxed else "alldifferent")
        self._encoding = Encoding(lowered, formulation)
        self._model, self._queens = self._encoding.model, self._encoding.queens
        self._cost = self._encoding.encoder.defined_value(lowered.cost)
        self._tunings: list[Tuning] = []
        if (is_relaxed and formulation == "boolean") or is_packing(lowered):
            self._tunings.append(relaxation.use_for_bounds)
            if has_small_numbers(lowered):
                self._tunings.append(whole_presolve)
        follows_post = branching.follows_post(self._model, job, observer, is_sorted=False)
        if order := branching.chosen_order(job):
            branching.set_strategy(self._model, self._queens, order, job)
        if order or follows_post:
            self._tunings.append(branching.follow_strategy)
        self._bound = lowered.cost.low
        # Bounds come in floating point. Large terms can cancel, so the error goes with the terms.
        self._rounding = 1e-6 + largest_number(lowered) * 2.0**-40

    def improve(self, incumbent: Incumbent, effort: Effort) -> Bounds:
        """Each solve passes over boards that are no better than one that it has found. If that
        board did not lower the ceiling, it is ruled out and the solve starts again."""
        self._model.minimize(self._cost)
        optima = 0
        while optima < _MAX_OPTIMA:
            solver = solver_for(self._job, *self._tunings)
            solver.best_bound_callback = self._raise_bound
            self._keep_below(incumbent.ceiling)
            offered: Found = []
            search = solve(solver, self._model, Relay(self._queens), effort)
            if (yield from self._offer(search, incumbent, offered)):
                if not offered or solver.value(self._cost) >= incumbent.ceiling:
                    return
                optima += 1
            if offered:
                self._model.add_forbidden_assignments(self._queens, offered)
        self._model.clear_objective()
        self._keep_below(incumbent.ceiling)
        solver = solver_for(self._job, is_listing=True)
        may_repeat = bool(self._job.model.posts)
        rest = every_solution(solver, self._model, self._queens, effort, may_repeat)
        yield from self._offer(rest, incumbent)

    def _keep_below(self, ceiling: int) -> None:
        if ceiling < NO_COST:
            self._model.add(self._cost < ceiling)

    def _offer(
        self,
        search: Generator[Found, None, Returned],
        incumbent: Incumbent,
        offered: Found | None = None,
    ) -> Generator[int, None, Returned]:
        """With `offered`, it keeps a record, and offers no board twice."""
        with closing(search):
            while True:
                try:
                    found = next(search)
                except StopIteration as end:
                    return cast(Returned, end.value)
                if offered is not None:
                    found = [board for board in dict.fromkeys(found) if board not in offered]
                    offered += found
                if found:
                    incumbent.offer(self._encoding.batch(found))
                yield self._bound

    def _raise_bound(self, bound: float) -> None:
        if math.isfinite(bound):
            self._bound = max(self._bound, math.ceil(bound - self._rounding))


def load(job: Job, observer: Observer) -> Callable[[Job], CpOptimizer]:
    need_safe_settings(job, is_listing=False)
    return partial(CpOptimizer, observer=observer)

"""The questions that CP-SAT answers by optimising."""

import math
from collections.abc import Collection, Generator, Sequence
from contextlib import closing

from ortools.sat.python.cp_model import CpModel, IntVar, LinearExpr

from cp_queens.constraints.base import Rule
from cp_queens.constraints.formula import Objective
from cp_queens.constraints.shapes import Shapes
from cp_queens.engines.cpsat import relaxation
from cp_queens.engines.cpsat.encoder import Encoder, Literal
from cp_queens.engines.cpsat.rules import encode
from cp_queens.engines.cpsat.solving import Found, new_solver, solutions
from cp_queens.run import Effort

Improving = Generator[Found, None, None]


class Minimizer:
    """Minimises a cost: the objective, negated if it is to be maximised."""

    def __init__(self, shapes: Shapes, objective: Objective) -> None:
        self._is_relaxed = shapes.n in relaxation.SIZES
        self._encoder = encode(shapes, relaxed=self._is_relaxed)
        self._cost = objective.sign * self._encoder.defined_value(objective.formula.tree)
        self._encoder.model.minimize(self._cost)
        self.bound = -math.inf  # no board that the last search allowed costs less

    def restrict(self, below: int | None, without: Found) -> None:
        if below is not None:
            self._encoder.model.add(self._cost < below)
        if without:
            self._encoder.model.add_forbidden_assignments(self._encoder.queens, without)

    def search(self, effort: Effort) -> Improving:
        """Ever better boards."""
        solver = new_solver()
        if self._is_relaxed:
            solver.parameters.linearization_level = relaxation.LINEARIZATION_LEVEL
        solver.best_bound_callback = self._raise_bound
        return solutions(solver, self._encoder.model, self._encoder.queens, effort)

    def _raise_bound(self, bound: float) -> None:
        if math.isfinite(bound):  # it has been through floating point, so allow for rounding
            self.bound = max(self.bound, math.ceil(bound - 1e-6 - abs(bound) * 1e-14))


def breaking_fewest(bare: Shapes, rules: Sequence[Rule], least: int, effort: Effort) -> Improving:
    """Boards that break ever fewer of some built-in rules, knowing that `least` must go."""
    encoder = encode(bare)
    kept = [_holds(encoder, Shapes(bare.n, bare.variant, [rule])) for rule in rules]
    broken = len(kept) - LinearExpr.sum(kept)
    encoder.model.add(broken >= least)
    encoder.model.minimize(broken)
    solver = new_solver()
    solver.parameters.optimize_with_core = True
    return solutions(solver, encoder.model, encoder.queens, effort)


def _holds(encoder: Encoder, shapes: Shapes) -> Literal:
    literals = [
        *map(encoder.queen_on, shapes.placed.items()),
        *(~encoder.queen_on(square) for square in shapes.forbidden),
        *map(encoder.holds, shapes.clauses),
    ]
    for group in shapes.groups:
        literals.append(encoder.model.new_bool_var(""))
        encoder.model.add(sum(map(encoder.queen_on, group)) == 1).only_enforce_if(literals[-1])
    return encoder.all_of(literals)


def hitting_sets(size: int, sets: Sequence[Collection[int]], effort: Effort) -> Improving:
    """Ever smaller choices from range(size), as 0s and 1s, that meet every one of the sets."""
    model = CpModel()
    chosen: list[IntVar] = [model.new_bool_var("") for _ in range(size)]
    for members in sets:
        model.add_bool_or(chosen[member] for member in members)
    model.minimize(LinearExpr.sum(chosen))
    with closing(solutions(new_solver(), model, chosen, effort)) as search:
        yield from search

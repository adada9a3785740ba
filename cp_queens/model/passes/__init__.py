"""Passes that make a model easier to search, for every engine, and keep its solutions.

A pass is a function from a model to a model. To add one, write it in a file of this folder and
enter it in PASSES.
"""

from collections.abc import Callable

from cp_queens.model.lowering import lower
from cp_queens.model.model import Model
from cp_queens.model.passes.capacity import bound_from_disjoint_parts, counts_that_must_be_full
from cp_queens.model.passes.cliques import pairs_as_cliques
from cp_queens.model.passes.linear import linear_expressions_as_counts
from cp_queens.model.passes.rows import permutations_by_rows
from cp_queens.model.passes.sharing import shared_subexpressions
from cp_queens.model.passes.unary import unary_expressions_as_squares
from cp_queens.problems.problem import AnyProblem

PASSES: list[Callable[[Model], Model]] = [
    permutations_by_rows,
    unary_expressions_as_squares,
    linear_expressions_as_counts,
    shared_subexpressions,
    pairs_as_cliques,
    counts_that_must_be_full,
    bound_from_disjoint_parts,
]
DEDUCTIONS = (counts_that_must_be_full, bound_from_disjoint_parts)  # the others only restate


def simplified(problem: AnyProblem, *, may_deduce: bool = True) -> Model:
    """Return the model that a search gets: the problem's own, after every pass in turn."""
    model = lower(problem)
    for simplify in PASSES:
        if may_deduce or simplify not in DEDUCTIONS:
            model = simplify(model)
    return model

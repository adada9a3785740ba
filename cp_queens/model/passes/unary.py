"""The pass that turns an expression about one variable into placed and forbidden squares.

This is node consistency: `q[0] == 3` places a queen, and `q[1] % 2` forbids half of a row.
"""

from dataclasses import replace

from cp_queens.expressions import build
from cp_queens.expressions.tree import Node, Op, postorder, variables_of
from cp_queens.model.constraints import AnyConstraint, Holds
from cp_queens.model.lowering import with_placed
from cp_queens.model.model import Model
from cp_queens.model.sums import inequalities, table_of

_MAX_TABULATED = 100_000  # nodes evaluated in Python, for all the expressions together


def unary_expressions_as_squares(model: Model) -> Model:
    """Return the model without its expressions over one variable, and with their squares."""
    domain_size = model.n if model.by_rows else 2
    values = range(domain_size)
    budget = _MAX_TABULATED
    squares = _Squares(model)
    kept: list[AnyConstraint] = []
    for constraint in model.constraints:
        nodes = postorder(constraint.tree) if isinstance(constraint, Holds) else []
        variables = variables_of(nodes)
        if len(variables) != 1:
            kept.append(constraint)
            continue
        tree, variable = nodes[-1], variables[0]
        if (value := solution_of_equation(tree, values)) is not None:
            squares.assign(variable, value)
        elif (value := solution_of_equation(build.negation(tree), values)) is not None:
            squares.rule_out(variable, value)
        elif len(nodes) * len(values) <= budget:
            budget -= len(nodes) * len(values)
            for value, holds in enumerate(table_of(tree, values)):
                if not holds:
                    squares.rule_out(variable, value)
        else:
            kept.append(constraint)
    if len(kept) == len(model.constraints):
        return model
    simpler = replace(model, forbidden=model.forbidden | squares.forbidden, constraints=tuple(kept))
    return with_placed(simpler, squares.placed)


def solution_of_equation(tree: Node, values: range) -> int | None:
    """Return the value that solves a linear equation in one variable, or None for any other tree.

    It needs no table, so it works on a board of any size.
    """
    said = inequalities(tree)
    if not said or not said[0].is_equation:
        return None
    total, limit = said[0].total, said[0].limit
    if [term.op for term in total.factors] != [Op.VAR]:
        return None
    (factor,) = total.factors.values()
    if factor == 0:
        return None
    value, remainder = divmod(limit - total.offset, factor)
    return value if remainder == 0 and value in values else None


class _Squares:
    """Collects facts about variables as placed and forbidden literals."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.placed: list[int] = []
        self.forbidden: set[int] = set()

    def assign(self, variable: int, value: int) -> None:
        if self._model.by_rows:
            self.placed.append(variable * self._model.n + value)
        elif value:
            self.placed.append(variable)
        else:
            self.forbidden.add(variable)

    def rule_out(self, variable: int, value: int) -> None:
        if self._model.by_rows:
            self.forbidden.add(variable * self._model.n + value)
        else:
            self.assign(variable, 1 - value)

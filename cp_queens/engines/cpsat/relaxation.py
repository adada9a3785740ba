"""Sums over squares, for CP-SAT's linear relaxation.

Over column variables alone the relaxation knows next to nothing about a sum such as
`sum(w[r][q[r]] for r in range(n))`. Over squares it is an assignment problem, whose bounds are
tight. CP-SAT makes use of that only when it has an objective.

A *table* is a term that reads one row, and so has a value for each of its squares. A *budget* is a
constraint `sum <= limit` on a sum that is mostly tables.
"""

from collections.abc import Sequence

from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar, LinearExpr

from cp_queens.engines.cpsat.expressions import Encoder, Linear, Literal
from cp_queens.expressions.tree import Node, Op
from cp_queens.model.model import Model
from cp_queens.model.sums import multiplied_out, only_variable, table_of

_SIZES = range(11, 101)  # smaller boards are quicker without it, and larger ones too costly
_MAX_TABULATED = 2**40  # a table's coefficients add up, and must not overflow


class SquareEncoder(Encoder):
    """States each term of a sum that depends on one row as a weight on each of its squares."""

    def __init__(self, model: CpModel, queens: list[IntVar], squares: list[list[IntVar]]) -> None:
        super().__init__(model, queens)
        self._squares = squares

    def has_value(self, index: int, value: int) -> Literal:
        if 0 <= value < len(self.queens):
            return self._squares[index][value]
        return ~self._true

    def _inputs(self, node: Node) -> Sequence[Node]:
        if node.op is not Op.SUM:
            return node.args
        return [term for term in node.args if _row_of_table(term) is None]

    def _term(self, node: Node) -> Linear:
        row = _row_of_table(node)
        if row is None:
            return super()._term(node)
        weights = [value or 0 for value in table_of(node, range(len(self.queens)))]
        return LinearExpr.weighted_sum(self._squares[row], weights)


def pays(lowered: Model, sums: Sequence[Node]) -> bool:
    """Return whether the relaxation is worth its cost for some sums: whether most terms are tables.

    For other terms, solving it at every node costs far more than its bounds save.
    """
    if not lowered.by_rows or lowered.n not in _SIZES:
        return False
    terms = multiplied_out(*((1, each) for each in sums)).factors
    tables = sum(_row_of_table(term) is not None for term in terms)
    return tables >= lowered.n / 4 and tables > len(terms) / 2


def budgets(lowered: Model) -> list[Node]:
    """Return the model's expressions that put a limit on a sum of tables."""
    return [
        expression
        for expression in lowered.expressions
        if expression.op is Op.AT_MOST
        and all(map(_is_small_enough, expression.args))
        and pays(lowered, expression.args)
    ]


def use_for_bounds(solver: CpSolver) -> None:
    """Tune a solver to bound its objective by the relaxation."""
    solver.parameters.linearization_level = 2  # lower ones leave out clauses and pairs


def use_as_guide(solver: CpSolver) -> None:
    """Tune a solver to follow the relaxation to one good board, without tightening it first."""
    use_for_bounds(solver)
    solver.parameters.add_lp_constraints_lazily = False
    solver.parameters.cut_level = 0
    solver.parameters.cp_model_probing_level = 0
    solver.parameters.symmetry_level = 0


def _row_of_table(term: Node) -> int | None:
    """Return the one row that a term reads, or None if the term cannot be a table."""
    return only_variable(term) if _is_small_enough(term) else None


def _is_small_enough(node: Node) -> bool:
    return max(-node.low, node.high) <= _MAX_TABULATED

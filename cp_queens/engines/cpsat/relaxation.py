"""Sums over squares, for CP-SAT's linear relaxation.

Over column variables alone the relaxation knows next to nothing about a sum such as
`sum(w[r][q[r]] for r in range(n))`. Over squares it is an assignment problem, whose bounds are
tight. CP-SAT makes use of that only when it has an objective.
"""

from collections.abc import Sequence

from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar, LinearExpr

from cp_queens.engines.cpsat.encoder import Encoder, Linear, Literal
from cp_queens.expressions.tree import Node, Op
from cp_queens.model.model import Model
from cp_queens.model.sums import multiplied_out, only_variable, table_of

_SIZES = range(11, 101)  # smaller boards are quicker without it, and larger ones too costly
_MAX_TABULATED = 2**40  # a table's coefficients add up, and must not overflow


class SquareEncoder(Encoder):
    """States each term of a sum that depends on one row as a weight on each of its squares."""

    def __init__(self, model: CpModel, queens: list[IntVar], squares: list[list[IntVar]]) -> None:
        super().__init__(model, queens)
        self._grid = squares

    def has_value(self, index: int, value: int) -> Literal:
        return self._grid[index][value] if 0 <= value < len(self.queens) else ~self._true

    def _inputs(self, node: Node) -> Sequence[Node]:
        if node.op is not Op.SUM:
            return node.args
        return [term for term in node.args if _only_row(term) is None]

    def _term(self, node: Node) -> Linear:
        if (row := _only_row(node)) is None:
            return super()._term(node)
        weights = [value or 0 for value in table_of(node, range(len(self.queens)))]
        return LinearExpr.weighted_sum(self._grid[row], weights)


def pays(lowered: Model, sums: Sequence[Node]) -> bool:
    """Whether these sums are mostly tables. For other terms, solving the relaxation at every node
    costs far more than its bounds save."""
    if not lowered.by_rows or lowered.n not in _SIZES:
        return False
    terms = multiplied_out(*((1, each) for each in sums)).factors
    tables = sum(_only_row(term) is not None for term in terms)
    return tables >= lowered.n / 4 and tables > len(terms) / 2


def budgets(lowered: Model) -> list[Node]:
    """The clauses that put a limit on a sum of tables."""
    return [
        clause
        for clause in lowered.expressions
        if clause.op is Op.AT_MOST
        and all(max(-side.low, side.high) <= _MAX_TABULATED for side in clause.args)
        and pays(lowered, clause.args)
    ]


def use_for_bounds(solver: CpSolver) -> None:
    solver.parameters.linearization_level = 2  # lower ones leave the at-most-one constraints out


def use_as_guide(solver: CpSolver) -> None:
    """To reach one good board, the relaxation need not be tightened first."""
    use_for_bounds(solver)
    solver.parameters.add_lp_constraints_lazily = False
    solver.parameters.cut_level = 0
    solver.parameters.cp_model_probing_level = 0
    solver.parameters.symmetry_level = 0


def _only_row(term: Node) -> int | None:
    """The row of a term that can be tabulated."""
    return only_variable(term) if max(-term.low, term.high) <= _MAX_TABULATED else None

"""The model as a formula in conjunctive normal form.

Each literal of the model, "a piece of this group stands on this square", is a SAT variable. Counts
become clauses in cardinality.py, and expression trees in expressions.py. Both add helper variables,
which are numbered after those of the squares.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cp_queens.engines.sat.cardinality import CardinalityEncoder, Literals, negations
from cp_queens.engines.sat.cnf import Cnf, check_size
from cp_queens.engines.sat.expressions import ExpressionEncoder
from cp_queens.expressions.tree import Node, Op
from cp_queens.model.constraints import AnyConstraint, Cardinality, Holds, WeightedSum
from cp_queens.model.model import Model
from cp_queens.model.rewriting import TreeWriter, sides_as_pairs
from cp_queens.model.sums import WeightedCount, multiplied_out, weighted_count
from cp_queens.problems.pieces import ROOK, Piece
from cp_queens.problems.walker import Walker


def encode(
    model: Model, at_most_one: str | None = None, *, with_cost: bool = False
) -> "SatEncoding":
    """Return the model's formula, or refuse it unbuilt if it has too many clauses.

    Args:
        model: What to encode.
        at_most_one: The name of PySAT's encoding for at-most-one constraints.
        with_cost: Also refuse it if a limit on the cost would not fit. No call of
            `require_cost_below` is refused later, when there are boards to lose.
    """
    if model.by_rows:  # the lines alone may be too many even to count
        check_size(model.layout.literals * len(model.piece.rides))
    dry_run = SatEncoding(model, at_most_one, is_dry_run=True)
    if with_cost and model.cost:
        dry_run.require_cost_below(model.cost.low)  # the lowest ceiling takes the most clauses
    return SatEncoding(model, at_most_one)


class _SignedCount(NamedTuple):
    """The number of true variables in `plus`, less that in `minus`, and then `offset` more."""

    plus: Literals
    minus: Literals
    offset: int

    @property
    def literals(self) -> Literals:
        return self.plus + negations(self.minus)

    def most_literals(self, limit: int) -> int:
        """Return how many of `literals` may be true if the whole is to be at most `limit`."""
        return limit - self.offset + len(self.minus)


class SatEncoding:
    """A model with its formula, `cnf`. `variable_of[literal]` is a literal's SAT variable."""

    def __init__(self, model: Model, at_most_one: str | None, *, is_dry_run: bool = False) -> None:
        self.model = model
        layout = model.layout
        self.variable_of = []
        for literal in range(layout.literals):
            square, group = divmod(literal, len(layout.groups))
            self.variable_of.append(1 + group * layout.size + square)
        self.cnf = Cnf(layout.literals, is_dry_run=is_dry_run)
        self._counts = CardinalityEncoder(self.cnf, at_most_one)
        self._expressions = ExpressionEncoder(self.cnf, self._literals_of_values)
        self._ceiling: int | None = None
        self._add_board()
        for constraint in sides_as_pairs([*model.constraints, *model.implied]):
            self._add(constraint)

    def blocking_clause(self, true_literals: Iterable[int]) -> list[int]:
        """Return the clause that rules out one solution.

        It names no helper variable, so the solution cannot come again with other values of those.
        """
        occupied = set(self._variables(true_literals))
        clause = [-variable for variable in sorted(occupied)]
        layout = self.model.layout
        if layout.fewest_queens < layout.most_queens or not occupied:
            # Another solution may have all of these pieces and more.
            clause += [variable for variable in self.variable_of if variable not in occupied]
        return clause

    def require_cost_below(self, ceiling: int) -> None:
        """Require that the cost is defined and less than `ceiling`. Later calls may lower it."""
        cost = self.model.cost
        assert cost
        previous = self._ceiling
        self._ceiling = ceiling
        if count := self._as_count(weighted_count(multiplied_out((1, cost)), self.model.layout)):
            self._counts.tighten(count.literals, count.most_literals(ceiling - 1))
        elif previous is None:
            self._expressions.forbid(cost, lambda value: value is None or value >= ceiling)
        else:  # only the values that no earlier call has forbidden
            self._expressions.forbid(cost, lambda v: v is not None and ceiling <= v < previous)

    def _add_board(self) -> None:
        model = self.model
        for variable in self._variables(model.placed):
            self.cnf.add([variable])
        for variable in self._variables(sorted(model.forbidden)):
            self.cnf.add([-variable])
        if model.by_rows:
            self._add_lines()

    def _add_lines(self) -> None:
        """Require one queen in each row and column, and at most one on the piece's other lines."""
        n, piece = self.model.n, self.model.piece
        rows = [range(row * n, (row + 1) * n) for row in range(n)]
        columns = [range(column, n * n, n) for column in range(n)]
        for line in rows + columns:
            self._counts.between(self._variables(line), 1, 1)
        other_rides = [ride for ride in piece.rides if ride not in ROOK.rides]
        for clique in Walker(Piece(piece.name, other_rides, piece.leaps), n, n).cliques:
            self._counts.at_most(self._variables(clique), 1)

    def _add(self, constraint: AnyConstraint) -> None:
        if isinstance(constraint, Cardinality):
            variables = self._variables(constraint.literals)
            self._counts.between(variables, constraint.low, constraint.high)
        elif isinstance(constraint, WeightedSum):
            self._add_sum(constraint)
        elif isinstance(constraint, Holds):
            self._require(constraint.tree)

    def _add_sum(self, total: WeightedSum) -> None:
        """Encode a sum as a count if it only adds and subtracts squares, and else as a tree."""
        weights = dict(zip(total.literals, total.weights, strict=True))
        count = self._as_count(WeightedCount(weights, 0))
        if count is None:
            for tree in TreeWriter(self.model.layout).trees(total):
                self._require(tree)
            return
        # A lower limit on the sum is an upper limit on its opposite.
        opposite = _SignedCount(count.minus, count.plus, 0)
        for side, limit in ((count, total.high), (opposite, -total.low)):
            if limit >= len(side.plus):
                continue
            is_counted_already = any(map(self._counts.has_unary_count, (side.plus, side.minus)))
            if total.low == total.high or is_counted_already:
                self._counts.difference_at_most(side.plus, side.minus, limit)
            else:
                self._counts.at_most(side.literals, side.most_literals(limit))

    def _require(self, tree: Node) -> None:
        """Require that an expression is defined and not 0."""
        if tree.op is Op.DISTINCT and tree.total:
            for literals in self._expressions.literals_by_value(tree.args).values():
                self._counts.at_most(literals, 1)
        else:
            self._expressions.forbid(tree, lambda value: not value)

    def _as_count(self, total: WeightedCount | None) -> _SignedCount | None:
        """Return a sum as a count, if it only adds and subtracts squares."""
        if total is None or not total.weights:
            return None
        if any(abs(weight) != 1 for weight in total.weights.values()):
            return None
        plus = self._variables(literal for literal, weight in total.weights.items() if weight > 0)
        minus = self._variables(literal for literal, weight in total.weights.items() if weight < 0)
        return _SignedCount(tuple(sorted(plus)), tuple(sorted(minus)), total.offset)

    def _literals_of_values(self, variable: int) -> Sequence[int]:
        """Return a SAT literal for each value of a row's column, or of a square's Boolean."""
        if self.model.by_rows:
            n = self.model.n
            return self.variable_of[variable * n : (variable + 1) * n]
        is_occupied = self.variable_of[variable]
        return [-is_occupied, is_occupied]

    def _variables(self, literals: Iterable[int]) -> list[int]:
        return [self.variable_of[literal] for literal in literals]

"""A problem as a constraint network: a domain for each row, and a test for each pair of rows."""

from collections import defaultdict
from typing import TypeAlias

from cp_queens.engines.failures import Clash, EmptyRegion, Failure, FalseExpression, Postorder
from cp_queens.engines.protocols import Subproblem
from cp_queens.expressions.evaluate import evaluate
from cp_queens.expressions.tree import postorder, variables_of
from cp_queens.model.model import Model
from cp_queens.problems.board import Square

Queens: TypeAlias = dict[int, int]  # row -> column, in the order in which the rows were filled
Domains: TypeAlias = dict[int, list[int]]  # open row -> the columns that it has left, from the top


class Network:
    """The model's constraints, sorted by their *scope*: the rows that they read.

    - A unary constraint takes columns from its row's domain, in `domains`.
    - A binary one joins the attacks in the test of its pair of rows, `conflict`.
    - A wider one is tested once all its rows are filled, in `wide_failure`.

    A region is two constraints: "no two queens" is binary, and "at least one" is wide.
    """

    def __init__(self, model: Model) -> None:
        self._model = model
        self._n = model.n
        self._narrow: dict[frozenset[int], list[Postorder]] = defaultdict(list)
        self._wide: list[tuple[frozenset[int], Postorder]] = []
        for expression in map(postorder, model.expressions):
            scope = frozenset(variables_of(expression))
            if len(scope) <= 2:
                self._narrow[scope].append(expression)
            else:
                self._wide.append((scope, expression))
        self._regions_at: dict[Square, set[int]] = defaultdict(set)
        for index, region in enumerate(model.regions):
            for square in region:
                self._regions_at[square].add(index)

    def domains(self, subproblem: Subproblem) -> Domains:
        """Return each row's columns before any search."""
        rows = columns = range(self._n)
        if self._false_expression({}):  # one that reads no row, and so is false on every board
            return {row: [] for row in rows}
        fixed = dict(subproblem.placed)

        def is_allowed(row: int, column: int) -> bool:
            if row in fixed and column != fixed[row]:
                return False
            return self._model.allows(row, column) and not self._false_expression({row: column})

        return {row: [column for column in columns if is_allowed(row, column)] for row in rows}

    def conflict(self, square: Square, queen: Square) -> Failure | None:
        """Return what keeps two squares in different rows from both holding a queen, if any."""
        if self._model.piece.attacks(square, queen, self._n):
            return Clash(square, queen)
        if self._regions_at and self._regions_at[square] & self._regions_at[queen]:
            return Clash(square, queen)
        if self._narrow:
            return self._false_expression(dict([square, queen]))
        return None

    def wide_failure(self, row: int, queens: Queens, domains: Domains) -> Failure | None:
        """Return a failure that no pair of squares shows, now that `row` is filled."""
        for region in self._model.regions:
            if not any(queens.get(r) == c or c in domains.get(r, ()) for r, c in region):
                return EmptyRegion(region)
        for scope, expression in self._wide:
            is_just_filled = row in scope and scope <= queens.keys()
            if is_just_filled and not evaluate(expression, queens):
                return FalseExpression(expression)
        return None

    def _false_expression(self, queens: Queens) -> FalseExpression | None:
        """Return an expression that these queens break, among those that read just their rows."""
        for expression in self._narrow.get(frozenset(queens), ()):
            if not evaluate(expression, queens):
                return FalseExpression(expression)
        return None

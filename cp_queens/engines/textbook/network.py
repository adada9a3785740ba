"""A problem as the textbooks state it: a domain for each row, and a test for each pair of rows."""

from collections import defaultdict
from typing import TypeAlias

from cp_queens.engines.failures import Clash, Clause, EmptyGroup, Failure, FalseClause
from cp_queens.engines.protocols import Subproblem
from cp_queens.expressions.evaluate import evaluate
from cp_queens.expressions.tree import postorder, variables_of
from cp_queens.model.model import Model
from cp_queens.problems.board import Square

Queens: TypeAlias = dict[int, int]  # row -> column, in the order in which the rows were filled
Domains: TypeAlias = dict[int, list[int]]  # open row -> the columns that it has left, from the top


class Network:
    """A rule goes by how many rows it reads: one shapes a domain, two join the test of that pair,
    and more are tested when their last row is filled."""

    def __init__(self, model: Model) -> None:
        self._model, self._n = model, model.n
        self._narrow: dict[frozenset[int], list[Clause]] = defaultdict(list)
        self._wide: list[tuple[set[int], Clause]] = []
        for clause in map(postorder, model.expressions):
            if len(rows := variables_of(clause)) <= 2:
                self._narrow[frozenset(rows)].append(clause)
            else:
                self._wide.append((set(rows), clause))
        self._groups_at: dict[Square, set[int]] = defaultdict(set)
        for index, group in enumerate(model.regions):
            for square in group:
                self._groups_at[square].add(index)

    def domains(self, subproblem: Subproblem) -> Domains:
        fixed = dict(subproblem.placed)

        def is_allowed(row: int, column: int) -> bool:
            return (
                fixed.get(row, column) == column
                and self._model.allows(row, column)
                and not self._false_clause((row, column))
            )

        columns = range(0 if self._false_clause() else self._n)
        return {row: [c for c in columns if is_allowed(row, c)] for row in range(self._n)}

    def conflict(self, square: Square, queen: Square) -> Failure | None:
        """What keeps two squares in different rows from both holding a queen."""
        if self._model.piece.attacks(square, queen, self._n):
            return Clash(square, queen)
        if self._groups_at and self._groups_at[square] & self._groups_at[queen]:
            return Clash(square, queen)
        return self._false_clause(square, queen) if self._narrow else None

    def wide_failure(self, row: int, queens: Queens, domains: Domains) -> Failure | None:
        """What no pair shows, now that `row` is filled."""
        for group in self._model.regions:
            if not any(queens.get(r) == c or c in domains.get(r, ()) for r, c in group):
                return EmptyGroup(group)
        for rows, clause in self._wide:
            if row in rows and rows <= queens.keys() and not self._holds(clause, queens):
                return FalseClause(clause)
        return None

    def _false_clause(self, *squares: Square) -> FalseClause | None:
        queens = dict(squares)
        for clause in self._narrow.get(frozenset(queens), ()):
            if not self._holds(clause, queens):
                return FalseClause(clause)
        return None

    def _holds(self, clause: Clause, queens: Queens) -> bool:
        return bool(evaluate(clause, [queens.get(row, 0) for row in range(self._n)]))

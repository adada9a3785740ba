"""The checker of a problem with one queen in each row."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from cp_queens.checker.attacks import Verdicts, are_peaceful, attacks
from cp_queens.checker.base import BaseChecker, Meaning, Violation, Violations
from cp_queens.problems.board import Batch, Square, as_batch
from cp_queens.problems.pieces import VARIANTS
from cp_queens.problems.problem import Problem
from cp_queens.problems.rules import Block, ExcludedDiagonal, Place, Region, Rule


class Checker(BaseChecker):
    """Judges boards that go by rows.

    It supplies the parts of the test in `BaseChecker.accepts`.

    `BaseChecker.accepts` is the test, and this class supplies its parts.
    """

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._n = problem.n
        self._piece = VARIANTS[problem.variant]

    def violations(self, code: Batch) -> Violations:
        if len(code) != self._n:
            return self.violations_of_queens([], len(code))
        return super().violations(code)

    def violations_of_queens(self, queens: Sequence[Square], n: int) -> Violations:
        """Return what is wrong with a drawing that does not have one queen in each row."""
        if n != self._n:
            size = f"the board is {n} x {n}, and the problem is {self._n} x {self._n}"
            return Violations([Violation(size, [])], self.problem, [])
        by_row: dict[int, list[Square]] = defaultdict(list)
        for queen in queens:
            by_row[queen[0]].append(queen)
        found = [Violation(f"no queen in row {row}", []) for row in range(n) if row not in by_row]
        crowded = [squares for squares in by_row.values() if len(squares) > 1]
        found += [Violation("same row", squares, "mutual") for squares in crowded]
        found += self._attacks(queens)
        return Violations(found, self.problem, queens)

    def _meaning(self, rule: Rule) -> Meaning:
        match rule:
            case Place(row, column):
                return Meaning(
                    lambda boards: boards[:, row] == column,
                    lambda board: [(row, column), (row, int(board[row]))],
                )
            case Block(row, column):
                return Meaning(lambda boards: boards[:, row] != column, lambda _: [(row, column)])
            case ExcludedDiagonal():
                return Meaning(
                    lambda boards: _is_on_diagonal(rule, boards).sum(axis=1) == 0,
                    lambda board: self._queens(board, np.flatnonzero(_is_on_diagonal(rule, board))),
                )
            case Region(members=members):
                rows, columns = np.array(members).T
                return Meaning(
                    lambda boards: (boards[:, rows] == columns).sum(axis=1) == 1,
                    lambda board: self._queens(board, rows[board[rows] == columns]) or [*members],
                )
        return super()._meaning(rule)

    def _variables(self, batch: Batch) -> Batch:
        return batch

    def _stated(self, variables: Batch) -> Iterable[tuple[int, ...]]:
        return map(tuple, variables.tolist())

    def _queens(self, one: Batch, among: NDArray[np.intp] | None = None) -> list[Square]:
        if among is None:
            return list(enumerate(one.tolist()))
        return list(zip(among.tolist(), one[among].tolist(), strict=True))

    def _keeps_the_basic_rules(self, variables: Batch) -> Verdicts:
        return are_peaceful(self._piece, variables)

    def _basic_violations(self, one: Batch) -> list[Violation]:
        batch_of_one = one[np.newaxis]
        if are_peaceful(self._piece, batch_of_one)[0]:  # which is much quicker to tell
            return []
        return self._attacks(self._queens(one))

    def _attacks(self, queens: Sequence[Square]) -> list[Violation]:
        found = attacks(self._piece, as_batch(queens, 2), self._n)
        return [Violation(name, squares, "mutual") for name, squares in found]


def _is_on_diagonal(rule: ExcludedDiagonal, columns: Batch) -> Verdicts:
    """Return whether each queen is on a diagonal. A rising one goes as far right as it goes up."""
    up = rule.row - np.arange(columns.shape[-1])
    right = columns - rule.column
    return np.equal(right, up if rule.direction == "rising" else -up)

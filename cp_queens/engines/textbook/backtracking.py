"""Chronological backtracking, in the two forms that the textbooks give.

Both fill the rows from the top, and try each row's columns from the left. A queen is placed only on
a safe square. When a row has none left, the search goes back to the row above.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import TypeAlias

from cp_queens.engines.protocols import Step, Subproblem
from cp_queens.engines.textbook.backtracking_engine import Backtracker
from cp_queens.problems.board import Square

AttackCounts: TypeAlias = list[list[int]]  # [row][column]: how many queens above attack a square


class Scan(Backtracker):
    """Keeps the column of each row, and tests a square against the queens above it."""

    def placements(self, subproblem: Subproblem) -> Iterator[list[int]]:
        n = self.n
        attacks = self.model.piece.attacks
        choices = self.choices(subproblem)

        def extend(above: list[int]) -> Iterator[list[int]]:
            row = len(above)
            for column in choices[row]:
                if any(attacks(queen, (row, column), n) for queen in enumerate(above)):
                    continue
                columns = [*above, column]
                if self.broken_rule(columns):
                    continue
                yield columns
                if row + 1 < n:
                    yield from extend(columns)

        return extend([])


class Counters(Backtracker):
    """Keeps a grid of how many queens attack each square. A square is safe at 0."""

    def placements(self, subproblem: Subproblem) -> Iterator[list[int]]:
        return self._search(subproblem, self._no_attacks())

    def _search(self, subproblem: Subproblem, attackers: AttackCounts) -> Iterator[list[int]]:
        n = self.n
        attacks = self.model.piece.attacks
        choices = self.choices(subproblem)

        @lru_cache(maxsize=1024)
        def attacked_below(queen: Square) -> list[Square]:
            return [square for square in self._below(queen) if attacks(queen, square, n)]

        def extend(above: list[int]) -> Iterator[list[int]]:
            row = len(above)
            for column in choices[row]:
                if attackers[row][column]:
                    continue
                columns = [*above, column]
                if self.broken_rule(columns):
                    continue
                for r, c in attacked_below((row, column)):
                    attackers[r][c] += 1
                yield columns
                if row + 1 < n:
                    yield from extend(columns)
                for r, c in attacked_below((row, column)):
                    attackers[r][c] -= 1

        return extend([])

    def bare_steps(self) -> Iterator[Step]:
        """Add to each step the counts that its queen raised, read off the search's own grid."""
        attackers = self._no_attacks()
        grids = [self._no_attacks()]  # [k]: a copy from when the top k queens were on the board
        for columns in self._search(Subproblem(), attackers):
            step = self.step_of(columns)
            del grids[len(columns) :]
            before = grids[-1]
            grids.append([counts.copy() for counts in attackers])
            raised = [(r, c) for r, c in self._below(step.square) if attackers[r][c] > before[r][c]]
            removed = [(r, c) for r, c in raised if before[r][c] == 0 and self.model.allows(r, c)]
            yield step._replace(removed=removed, counted=tuple(raised))

    def _no_attacks(self) -> AttackCounts:
        return [[0] * self.n for _ in range(self.n)]

    def _below(self, square: Square) -> Iterator[Square]:
        """Return all the squares of the rows below a square."""
        row, _ = square
        return product(range(row + 1, self.n), range(self.n))

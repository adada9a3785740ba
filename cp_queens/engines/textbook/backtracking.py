"""The two backtrackers of the textbooks, in plain Python: row by row, left to right."""

import time
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Iterator
from functools import lru_cache
from itertools import chain, pairwise

from cp_queens.engines.failures import Clash, Clause, EmptyGroup, Failure, FalseClause, Wording
from cp_queens.engines.protocols import Batches, Effort, Job, Root, RowSplitter, Step, Subproblem
from cp_queens.expressions.evaluate import evaluate
from cp_queens.expressions.tree import postorder, variables_of
from cp_queens.problems.board import Square, as_batch
from cp_queens.threads import TICK


class Textbook(RowSplitter, ABC):
    """What the two share: the extra constraints, and handing over the boards or the steps."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._clauses_ending_at: list[list[Clause]] = [[] for _ in range(self.n)]
        for nodes in map(postorder, self.model.expressions):
            self._clauses_ending_at[max(variables_of(nodes), default=0)].append(nodes)

    @abstractmethod
    def placements(self, subproblem: Subproblem) -> Iterator[list[int]]:
        """The columns so far, each time that a queen is placed."""

    def choices(self, row: int, subproblem: Subproblem) -> list[int]:
        fixed = dict(subproblem.placed)
        columns = [fixed[row]] if row in fixed else range(self.n)
        return [column for column in columns if self.model.allows(row, column)]

    def broken_extra(self, columns: list[int]) -> Failure | None:
        """How the latest queen disagrees with the regions and expressions, if she does."""
        row = len(columns) - 1
        for group in self.model.regions:
            queens = [(r, c) for r, c in group if r <= row and columns[r] == c]
            if len(queens) > 1:
                return Clash(max(queens), min(queens))
            if not queens and all(r <= row for r, _ in group):
                return EmptyGroup(group)
        for clause in self._clauses_ending_at[row]:
            if not evaluate(clause, columns):
                return FalseClause(clause)
        return None

    def boards(self, subproblem: Subproblem, effort: Effort) -> Batches:
        def board_at(columns: list[int]) -> list[int] | None:
            effort["nodes"] += 1
            return columns if len(columns) == self.n else None

        return in_batches(map(board_at, self.placements(subproblem)), self.job)

    def root(self) -> Root:
        squares = [(r, c) for r in range(self.n) for c in self.choices(r, Subproblem())]
        if next(self._placed(), None):
            return Root(squares)
        rejected = self._rejections([], range(self.n))
        return Root(squares, _no_safe_square(0, rejected, Wording(self.model)))

    def steps(self, effort: Effort) -> Generator[Step, None, None]:
        """A rejected square is no node. A queen fails if the next one is not placed below her."""
        wording = Wording(self.model)
        columns: list[int] = []
        for step, following in pairwise(chain(self._placed(), [None])):
            assert step
            row, column = step.square
            resumed_at = columns[row] + 1 if row < len(columns) else 0
            columns[row:] = [column]
            if passed := self._rejections(columns[:row], range(resumed_at, column)):
                step = step._replace(note=f"first skips {wording.listed(passed)}")
            if step.outcome == "open" and (following is None or following.depth <= row):
                rejected = self._rejections(columns, range(self.n))
                step = step._replace(
                    outcome="fail",
                    reason=_no_safe_square(row + 1, rejected, wording),
                    culprits=tuple(rejected),
                    clashes=_clashes(rejected),
                )
            else:
                step = step._replace(clashes=_clashes(passed))
            effort["nodes"] += 1
            yield step

    def _placed(self) -> Iterator[Step]:
        return map(self._step, self.placements(Subproblem()))

    def _step(self, columns: list[int]) -> Step:
        row = len(columns) - 1
        return Step(row, (row, columns[row]), "open" if row + 1 < self.n else "solution", [])

    def _rejections(self, above: list[int], columns: range) -> dict[Square, Failure]:
        """Why the search placed no queen on these squares of the next row."""
        row, attacks = len(above), self.model.piece.attacks
        rejections = {}
        for square in ((row, column) for column in columns if self.model.allows(row, column)):
            clashes = (Clash(square, q) for q in enumerate(above) if attacks(q, square, self.n))
            failure = next(clashes, None) or self.broken_extra([*above, square[1]])
            assert failure
            rejections[square] = failure
        return rejections


class Scan(Textbook):
    """Keeps the column of each row, and tests a square against the rows above."""

    def placements(self, subproblem: Subproblem) -> Iterator[list[int]]:
        n, attacks = self.n, self.model.piece.attacks
        choices = [self.choices(row, subproblem) for row in range(n)]

        def extend(above: list[int]) -> Iterator[list[int]]:
            row = len(above)
            for column in choices[row]:
                if any(attacks(queen, (row, column), n) for queen in enumerate(above)):
                    continue
                columns = [*above, column]
                if not self.broken_extra(columns):
                    yield columns
                    if row + 1 < n:
                        yield from extend(columns)

        return extend([])


class Counters(Textbook):
    """Keeps a grid of how many queens attack each square. A square is free at 0."""

    def placements(self, subproblem: Subproblem) -> Iterator[list[int]]:
        return self._counting(subproblem, [[0] * self.n for _ in range(self.n)])

    def _counting(self, subproblem: Subproblem, attackers: list[list[int]]) -> Iterator[list[int]]:
        n, attacks = self.n, self.model.piece.attacks
        choices = [self.choices(row, subproblem) for row in range(n)]

        @lru_cache(maxsize=1024)
        def attacked_below(queen: Square) -> list[Square]:
            below = ((r, c) for r in range(queen[0] + 1, n) for c in range(n))
            return [square for square in below if attacks(queen, square, n)]

        def extend(above: list[int]) -> Iterator[list[int]]:
            row = len(above)
            for column in choices[row]:
                columns = [*above, column]
                if attackers[row][column] or self.broken_extra(columns):
                    continue
                for r, c in attacked_below((row, column)):
                    attackers[r][c] += 1
                yield columns
                if row + 1 < n:
                    yield from extend(columns)
                for r, c in attacked_below((row, column)):
                    attackers[r][c] -= 1

        return extend([])

    def _placed(self) -> Iterator[Step]:
        """What a queen did is read off the search's own grid."""
        n = self.n
        attackers = [[0] * n for _ in range(n)]
        on_path = [[counts.copy() for counts in attackers]]
        for columns in self._counting(Subproblem(), attackers):
            before = on_path[len(columns) - 1]
            on_path[len(columns) :] = [[counts.copy() for counts in attackers]]
            below = ((r, c) for r in range(len(columns), n) for c in range(n))
            counted = tuple((r, c) for r, c in below if attackers[r][c] > before[r][c])
            removed = [(r, c) for r, c in counted if not before[r][c] and self.model.allows(r, c)]
            yield self._step(columns)._replace(removed=removed, counted=counted)


def _no_safe_square(row: int, rejected: dict[Square, Failure], wording: Wording) -> str:
    return f"row {row} has no safe square: {wording.listed(rejected) or 'all are blocked'}"


def _clashes(rejections: dict[Square, Failure]) -> tuple[Clash, ...]:
    return tuple(failure for failure in rejections.values() if isinstance(failure, Clash))


def in_batches(search: Iterable[list[int] | None], job: Job) -> Batches:
    """The boards of a search that gives None at each step which finds none.

    Under a limit each board goes at once, so that the search ends on the node of the last one.
    """
    found: list[list[int]] = []
    due, is_urgent = time.monotonic() + TICK, True
    for board in search:
        if board:
            found.append(board)
        if (board and is_urgent) or time.monotonic() >= due:
            is_urgent = job.limit is not None or (is_urgent and not found)
            yield as_batch(found, job.model.n)
            found, due = [], time.monotonic() + TICK
    yield as_batch(found, job.model.n)

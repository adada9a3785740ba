"""What the searches of backtracking.py share: a problem's rules, its boards, and their trace."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from itertools import chain, pairwise
from typing import TypeAlias

from cp_queens.engines.failures import (
    Clash,
    EmptyRegion,
    Failure,
    FalseExpression,
    Postorder,
    Wording,
)
from cp_queens.engines.protocols import Batches, Effort, Job, Root, RowSplitter, Step, Subproblem
from cp_queens.engines.textbook.batching import in_batches
from cp_queens.expressions.evaluate import evaluate
from cp_queens.expressions.tree import postorder, variables_of
from cp_queens.problems.board import Square

Rejections: TypeAlias = dict[Square, Failure]  # squares that got no queen, and why


class Backtracker(RowSplitter, ABC):
    """An engine that fills the rows from the top. A subclass writes the search, `placements`."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        # An expression is tested as soon as the lowest row that it reads is filled.
        self._expressions_ending_at: list[list[Postorder]] = [[] for _ in range(self.n)]
        for expression in map(postorder, self.model.expressions):
            last_row = max(variables_of(expression), default=0)
            self._expressions_ending_at[last_row].append(expression)

    @abstractmethod
    def placements(self, subproblem: Subproblem) -> Iterator[list[int]]:
        """Yield the columns of the filled rows, each time that a queen is placed."""

    def choices(self, subproblem: Subproblem) -> list[list[int]]:
        """Return, for each row, the columns that placed queens and blocked squares leave it."""
        fixed = dict(subproblem.placed)
        choices = []
        for row in range(self.n):
            columns = [fixed[row]] if row in fixed else range(self.n)
            choices.append([column for column in columns if self.model.allows(row, column)])
        return choices

    def broken_rule(self, columns: list[int]) -> Failure | None:
        """Return how the last of these queens breaks a region or an expression, if she does."""
        row = len(columns) - 1
        for region in self.model.regions:
            queens = [(r, c) for r, c in region if r <= row and columns[r] == c]
            if len(queens) > 1:
                return Clash(max(queens), min(queens))
            if not queens and all(r <= row for r, _ in region):
                return EmptyRegion(region)
        for expression in self._expressions_ending_at[row]:
            if not evaluate(expression, columns):
                return FalseExpression(expression)
        return None

    def boards(self, subproblem: Subproblem, effort: Effort) -> Batches:
        def board_or_none(columns: list[int]) -> list[int] | None:
            effort["nodes"] += 1
            return columns if len(columns) == self.n else None

        return in_batches(map(board_or_none, self.placements(subproblem)), self.job)

    # The trace. A rejected square is no node, so the search reports only the queens that it places.
    # The reasons for the rest are worked out here.

    def root(self) -> Root:
        choices = self.choices(Subproblem())
        squares = [(row, column) for row in range(self.n) for column in choices[row]]
        if next(self.bare_steps(), None):
            return Root(squares)
        rejected = self._rejections([], range(self.n))
        details = _why_none_is_safe(rejected, Wording(self.model))
        return Root(squares, f"row 0 has no safe square: {details}")

    def steps(self, effort: Effort) -> Generator[Step, None, None]:
        wording = Wording(self.model)
        columns: list[int] = []
        for step, following in pairwise(chain(self.bare_steps(), [None])):
            assert step
            row, column = step.square
            # After going back, a row resumes to the right of its last queen.
            first_tried = columns[row] + 1 if row < len(columns) else 0
            columns = [*columns[:row], column]

            skipped = self._rejections(columns[:row], range(first_tried, column))
            if skipped:
                note = f"first skips {wording.listed(skipped)}"
                step = step._replace(note=note, clashes=_clashes(skipped))
            goes_deeper = following is not None and following.depth > row
            if step.outcome == "open" and not goes_deeper:
                step = self._as_dead_end(step, columns, wording)
            effort["nodes"] += 1
            yield step

    def bare_steps(self) -> Iterator[Step]:
        """Yield a step for each placement, without the reasons that `steps` adds."""
        return map(self.step_of, self.placements(Subproblem()))

    def step_of(self, columns: list[int]) -> Step:
        """Return the step that places the last of these queens."""
        row = len(columns) - 1
        is_solution = len(columns) == self.n
        return Step(row, (row, columns[row]), "solution" if is_solution else "open", removed=[])

    def _as_dead_end(self, step: Step, columns: list[int], wording: Wording) -> Step:
        """Mark a step as failed, because the next row has no safe square."""
        rejected = self._rejections(columns, range(self.n))
        return step._replace(
            outcome="fail",
            reason=f"row {len(columns)} has no safe square",
            details=_why_none_is_safe(rejected, wording),
            culprits=tuple(rejected),
            clashes=_clashes(rejected),
        )

    def _rejections(self, above: list[int], columns: range) -> Rejections:
        """Return why the search placed no queen in these columns of the next row."""
        row = len(above)
        return {
            (row, column): self._why_unsafe(above, column)
            for column in columns
            if self.model.allows(row, column)
        }

    def _why_unsafe(self, above: list[int], column: int) -> Failure:
        square = (len(above), column)
        for queen in enumerate(above):
            if self.model.piece.attacks(queen, square, self.n):
                return Clash(square, queen)
        failure = self.broken_rule([*above, column])
        assert failure, "the search skipped a safe square"
        return failure


def _why_none_is_safe(rejected: Rejections, wording: Wording) -> str:
    return wording.listed(rejected) or "all are blocked"


def _clashes(rejections: Rejections) -> tuple[Clash, ...]:
    return tuple(failure for failure in rejections.values() if isinstance(failure, Clash))

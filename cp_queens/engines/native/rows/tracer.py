"""The `backtrack` engine's search, step by step: the real kernel, with a budget of one node."""

from collections.abc import Generator

from cp_queens.engines.failures import EmptyRegion, EmptyRow, FalseExpression, Wording
from cp_queens.engines.native.rows import engine
from cp_queens.engines.native.rows.plan import RowPlan, listing_search
from cp_queens.engines.native.rows.state import (
    EMPTY_COLUMN,
    EMPTY_REGION,
    EMPTY_ROW,
    FALSE_CLAUSE,
    OUT_OF_RANGE,
    OVERSPENT,
    RowState,
)
from cp_queens.engines.protocols import Effort, Job, Root, Step
from cp_queens.observer import Observer
from cp_queens.problems.board import Square

_HOW_IT_BREAKS = {
    FALSE_CLAUSE: "",
    OVERSPENT: ", even with the best of the open squares",
    OUT_OF_RANGE: ", whichever of the open squares are used",
}


class BacktrackTracer:
    def __init__(self, job: Job) -> None:
        self._job, self._plan, self._wording = job, RowPlan(job.model), Wording(job.model)

    def root(self) -> Root:
        if self._plan.tables is None:
            return Root([])
        search = listing_search(self._plan, self._job)
        search.first_moves()
        domains = self._plan.tables.allowed if search.is_finished else search.state.domains[0]
        return Root(self._squares(dict(enumerate(domains.tolist()))))

    def steps(self, effort: Effort) -> Generator[Step, None, None]:
        if self._plan.tables is None:
            return
        search = listing_search(self._plan, self._job)
        search.first_moves()
        while not search.is_finished:
            state, nodes = search.state, effort["nodes"]
            depth = int(state.status.depth)
            row, column = divmod(int(state.moves[depth, state.tried[depth]]), 64)
            is_solution = len(search.advance(effort, 1, budget=1)) > 0
            if effort["nodes"] > nodes:  # otherwise the search has started again
                yield self._step(
                    state, depth, self._plan.open_board.square(row, column), is_solution
                )

    def _step(self, state: RowState, depth: int, square: Square, is_solution: bool) -> Step:
        rows = [row for row in range(self._plan.size) if int(state.open_rows[depth + 1]) >> row & 1]
        before = {row: int(state.domains[depth, row]) for row in rows}
        lost = {row: before[row] & ~int(state.domains[depth + 1, row]) for row in rows}
        removed = self._squares(lost)
        if is_solution:
            return Step(depth, square, "solution", removed)
        if state.status.depth > depth:
            return Step(depth, square, "open", removed)
        cause, culprit = int(state.status.cause), int(state.status.culprit)
        reason, culprits = self._failure(cause, culprit, before)
        return Step(depth, square, "fail", removed, reason, tuple(culprits))

    def _failure(
        self, cause: int, culprit: int, before: dict[int, int]
    ) -> tuple[str, list[Square]]:
        """The reason, and the last squares of the line that has none left."""
        open_board, book, reason = self._plan.open_board, self._plan.book, self._wording.reason
        if cause == EMPTY_ROW:
            squares = self._squares({culprit: before[culprit]})
            return reason(EmptyRow(int(open_board.rows[culprit]))), squares
        if cause == EMPTY_COLUMN:
            squares = self._squares({row: domain & 1 << culprit for row, domain in before.items()})
            return f"column {open_board.columns[culprit]} has no square left", squares
        if cause == EMPTY_REGION:
            group = open_board.open_groups[culprit]
            return reason(EmptyRegion(group)), list(group)
        assert book
        clause = book.origins[book.sum_clauses[culprit] if cause == OVERSPENT else culprit]
        return reason(FalseExpression([clause])) + _HOW_IT_BREAKS[cause], []

    def _squares(self, domains: dict[int, int]) -> list[Square]:
        rows, columns = self._plan.open_board.rows.tolist(), self._plan.open_board.columns.tolist()
        return [
            (rows[row], column)
            for row, domain in domains.items()
            for bit, column in enumerate(columns)
            if domain >> bit & 1
        ]


def load(job: Job, observer: Observer) -> type[BacktrackTracer]:
    engine.load(job, observer)
    return BacktrackTracer

"""The `backtrack` engine's search, step by step: the real kernel, with a budget of one node."""

from collections.abc import Generator
from functools import cached_property

from cp_queens.engines.failures import EmptyRegion, EmptyRow, FalseExpression, Wording
from cp_queens.engines.native.rows import engine
from cp_queens.engines.native.rows.plan import RowPlan
from cp_queens.engines.native.rows.restarts import listing_search
from cp_queens.engines.native.rows.state import (
    CANNOT_HOLD,
    EMPTY_COLUMN,
    EMPTY_REGION,
    EMPTY_ROW,
    FALSE_CONSTRAINT,
    OVER_LIMIT,
    RowState,
)
from cp_queens.engines.protocols import Effort, Job, Root, Step
from cp_queens.engines.removals import Removals
from cp_queens.observer import Observer
from cp_queens.problems.board import Square

_MOST_RULES_NAMED = 3
_HOW_IT_BREAKS = {
    FALSE_CONSTRAINT: "",
    OVER_LIMIT: ", even with the best of the open squares",
    CANNOT_HOLD: ", whichever of the open squares are used",
}


class BacktrackTracer:
    """Reads each step from the kernel's state, before and after the kernel takes it."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._plan = RowPlan(job.model)
        self._wording = Wording(job.model)
        self._removals = Removals(job.model)

    def root(self) -> Root:
        if self._plan.tables is None:
            return Root([])
        search = listing_search(self._plan, self._job)
        search.first_moves()
        domains = self._plan.tables.allowed if search.is_finished else search.state.domains[0]
        open_squares = self._squares(dict(enumerate(domains.tolist())))
        return Root(open_squares, note=self._note_on_root(open_squares))

    def _note_on_root(self, open_squares: list[Square]) -> str | None:
        """Say why squares are gone before the first node. The root is made arc consistent."""
        left: dict[int, list[int]] = {}
        for row, column in open_squares:
            left.setdefault(row, []).append(column)

        def inferred(square: Square) -> str:
            return self._removals.lack_of_support(square, left) or self._by_a_propagator

        removed = self._removals.left_out(open_squares)
        return self._removals.note(removed, self._job.model.column_of, inferred)

    def steps(self, effort: Effort) -> Generator[Step, None, None]:
        if self._plan.tables is None:
            return
        search = listing_search(self._plan, self._job)
        search.first_moves()
        path: list[Square] = []
        while not search.is_finished:
            state = search.state
            depth = int(state.status.depth)
            move = int(state.moves[depth, state.tried[depth]])
            nodes_before = effort["nodes"]
            is_solution = len(search.advance(effort, 1, budget=1)) > 0
            if effort["nodes"] > nodes_before:  # otherwise the search has started again
                square = self._plan.open_board.square(*divmod(move, 64))
                path[depth:] = [square]
                step = self._step(state, depth, square, is_solution)
                if note := self._note(step.removed, path):
                    step = step._replace(note=f"of those, {note}")
                yield step

    def _note(self, removed: list[Square], path: list[Square]) -> str | None:
        """Say which rules removed some squares, with queens on the `path` and the placed ones."""
        if not self._job.model.constraints:  # then only attacks remove squares
            return None
        queens = self._job.model.column_of | dict(path)
        return self._removals.note(removed, queens, lambda _: self._by_a_propagator)

    @cached_property
    def _by_a_propagator(self) -> str:
        """The words for a square that a propagator removed. It does not record for which rule."""
        rules = self._removals.wide_rules()
        if 0 < len(rules) <= _MOST_RULES_NAMED:
            return f"looking ahead, the rule {' or the rule '.join(rules)} rules out"
        return "looking ahead, the rules rule out"

    def _step(self, state: RowState, depth: int, square: Square, is_solution: bool) -> Step:
        """Describe the move that was just made at `depth`."""
        open_rows = int(state.open_rows[depth + 1])
        rows = [row for row in range(self._plan.size) if open_rows >> row & 1]
        before = {row: int(state.domains[depth, row]) for row in rows}
        lost = {row: before[row] & ~int(state.domains[depth + 1, row]) for row in rows}
        removed = self._squares(lost)
        if is_solution:
            return Step(depth, square, "solution", removed)
        if state.status.depth > depth:
            return Step(depth, square, "open", removed)
        reason, culprits = self._failure(int(state.status.cause), int(state.status.culprit), before)
        return Step(depth, square, "fail", removed, reason, tuple(culprits))

    def _failure(
        self, cause: int, culprit: int, before: dict[int, int]
    ) -> tuple[str, list[Square]]:
        """Return why a node failed, and the last squares of the line that has none left."""
        open_board = self._plan.open_board
        if cause == EMPTY_ROW:
            squares = self._squares({culprit: before[culprit]})
            return self._wording.reason(EmptyRow(int(open_board.rows[culprit]))), squares
        if cause == EMPTY_COLUMN:
            squares = self._squares({row: domain & 1 << culprit for row, domain in before.items()})
            return f"column {open_board.columns[culprit]} has no square left", squares
        if cause == EMPTY_REGION:
            region = open_board.open_regions[culprit]
            return self._wording.reason(EmptyRegion(region)), list(region)
        assert self._plan.rules
        constraints = self._plan.rules.constraints
        index = constraints.sums[culprit].constraint if cause == OVER_LIMIT else culprit
        broken = FalseExpression([constraints.origins[index]])
        return self._wording.reason(broken) + _HOW_IT_BREAKS[cause], []

    def _squares(self, domains: dict[int, int]) -> list[Square]:
        """Return the squares in some rows' domains, in the whole board's numbers."""
        rows = self._plan.open_board.rows.tolist()
        columns = self._plan.open_board.columns.tolist()
        return [
            (rows[row], column)
            for row, domain in domains.items()
            for bit, column in enumerate(columns)
            if domain >> bit & 1
        ]


def load(job: Job, observer: Observer) -> type[BacktrackTracer]:
    """Compile the kernel that the job needs, and return the tracer."""
    engine.load(job, observer)
    return BacktrackTracer

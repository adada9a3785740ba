"""The `backtrack` engine on rows: it splits a job into subproblems, and searches each."""

from collections.abc import Callable

import numpy as np

from cp_queens.engines.native.jit.kernels import loading, warm_up
from cp_queens.engines.native.optimizer import BranchAndBound
from cp_queens.engines.native.rows.border import border_subproblems
from cp_queens.engines.native.rows.plan import (
    KernelVariant,
    LaidOutRules,
    RowPlan,
    RowSearch,
    variant_for,
)
from cp_queens.engines.native.rows.restarts import listing_search, may_restart, wants_restarts
from cp_queens.engines.native.rows.rules import SortedConstraints
from cp_queens.engines.native.rows.tables import OpenBoard
from cp_queens.engines.native.rows.terms import load_tabulation
from cp_queens.engines.protocols import Batches, Effort, Job, RowSplitter, Subproblem, Tallies
from cp_queens.expressions.tree import Node
from cp_queens.model.model import Model
from cp_queens.observer import Observer
from cp_queens.problems.board import Square
from cp_queens.problems.layout import RowLayout

_CELLS_PER_BATCH = 2**16
_SMALL_ROWS = 10  # a subproblem with no more open rows than this is not worth splitting
_BORDER_ROWS = 15  # from here, what symmetry saves is worth the thousands of subproblems


class RowBacktrack(RowSplitter):
    """Lists and counts the boards of a model that has a variable for each row."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._plan = RowPlan(self.model)
        self._largest_share = _largest_share(job)

    def is_large(self, subproblem: Subproblem) -> bool:
        if wants_restarts(self._plan, self.job):
            return False
        return subproblem.share > self._largest_share and self.open_rows(subproblem) > _SMALL_ROWS

    def split(self, subproblem: Subproblem) -> list[Subproblem]:
        open_board = self._plan.open_board
        given = self._given(subproblem)
        if given is None:
            return []
        if self.job.counting and self.job.use_symmetry and not subproblem.placed:
            if self.model.open_rows >= _BORDER_ROWS and (parts := border_subproblems(open_board)):
                return parts
            if self.may_mirror:
                return super().split(subproblem)
        moves = RowSearch(self._plan, given, in_order=self.job.in_order).first_moves()
        return subproblem.extended([open_board.square(*move) for move in moves])

    def boards(self, subproblem: Subproblem, effort: Effort) -> Batches:
        given = self._given(subproblem)
        if given is None:
            return
        search = listing_search(self._plan, self.job, given)
        largest_batch = max(1, _CELLS_PER_BATCH // self.n)
        room = 1  # small batches first, so that the first boards do not wait for the others
        while not search.is_finished:
            found = search.boards(effort, room)
            if len(found):
                room = min(largest_batch, 16 * room)
            yield found

    def tally(self, subproblem: Subproblem, effort: Effort) -> Tallies:
        given = self._given(subproblem)
        if given is None:
            return
        search = RowSearch(self._plan, given)
        while not search.is_finished:
            yield len(search.advance(effort, _CELLS_PER_BATCH // 4))

    def _given(self, subproblem: Subproblem) -> list[Square] | None:
        """Return a subproblem's queens in the open board's numbers, or None if it has no board."""
        extra = [(r, c) for r, c in subproblem.placed if self.model.column_of.get(r) != c]
        located = self._plan.open_board.locate(extra)
        return located if self._plan.tables and len(located) == len(extra) else None


def _largest_share(job: Job) -> float:
    """Return the largest share of a job that is left in one subproblem."""
    rows = job.model.open_rows
    if not job.counting:
        return 1 / 32  # a subproblem's boards should fit in its buffer
    if rows >= _BORDER_ROWS:
        return 1 / 1024  # progress is shown by the subproblem
    is_brief = rows < _BORDER_ROWS - 1 and job.model.piece.has_both_diagonals
    return 1 / 4 if is_brief else 1 / 32


def load(job: Job, observer: Observer) -> type[RowBacktrack]:
    """Load what listing or counting the job's boards needs, and return the engine."""
    _load_kernels(job, None, observer)
    return RowBacktrack


def load_optimizer(job: Job, observer: Observer) -> Callable[[Job], BranchAndBound]:
    """Load what finding the job's best board needs, and return the engine."""
    _load_kernels(job, job.model.cost, observer)
    return lambda job: BranchAndBound(RowPlan(job.model, job.model.cost))


def _load_kernels(job: Job, cost: Node | None, observer: Observer) -> None:
    """Load only the variant of the kernel that the job needs."""
    variant = None
    with loading(observer):
        if job.model.expressions or cost:
            load_tabulation()
            constraints = SortedConstraints(OpenBoard(job.model), cost)
            if constraints.wide or (constraints.has_narrow_pairs and may_restart(job)):
                variant = variant_for(constraints)
        _run_tiny(variant)


@warm_up
def _run_tiny(variant: KernelVariant | None) -> None:
    """Load one variant of the kernel, or the one without rules, by running it on one square."""
    plan = RowPlan(Model(RowLayout(1)))
    if variant:
        constraints = SortedConstraints(plan.open_board, None)
        constraints.with_pairs = variant.with_pairs
        plan.rules = LaidOutRules(constraints, variant.propagators)
    RowSearch(plan, chance=np.random.RandomState(0) if variant else None).first_moves()

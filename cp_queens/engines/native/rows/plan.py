"""A problem made ready for the kernel, and one search of it."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from cp_queens.engines.native.rows import kernel
from cp_queens.engines.native.rows.lagrangian import RowSums
from cp_queens.engines.native.rows.root_bounds import Surrogate, balanced_bound
from cp_queens.engines.native.rows.rules import COST, RuleBook, SortedRules
from cp_queens.engines.native.rows.state import FINISHED, new_state
from cp_queens.engines.native.rows.tables import OpenBoard, make_tables
from cp_queens.engines.protocols import NO_COST, Effort, Job
from cp_queens.expressions.tree import Node
from cp_queens.model.lowering import lower
from cp_queens.model.model import Model
from cp_queens.problems.board import Batch, Square
from cp_queens.problems.problem import Problem

WORK_PER_UNIT = 500_000_000  # of an allowance
WORK_PER_TICK = WORK_PER_UNIT // 50
_ROOT_ROUNDS_PER_ROW, _TRIAL_ROUNDS_PER_ROW = 60, 10
_ENDLESS = 2**61  # work


class RowPlan:
    """`tables` is None if there is plainly no board. With a `cost`, it is a CostPlan."""

    work_per_unit = WORK_PER_UNIT

    def __init__(self, model: Model, cost: Node | None = None) -> None:
        self.model, self.open_board = model, OpenBoard(model)
        self.size = len(self.open_board.rows)
        self.tables = make_tables(self.open_board)
        self.book: RuleBook | None = None
        self.surrogate: Surrogate | None = None
        self._bound = cost.low if cost else 0
        if not self.tables or not (model.expressions or cost):
            return
        self.book = book = RuleBook(self.open_board, self.tables, cost)
        self.tables = tables = book.tables
        if cost:
            self.surrogate = Surrogate(book.sums[COST], book.rules.sums)
            self.surrogate.tune(lambda: self._least_weight(cost))
        if not book.sums or not self.size:
            return

        # Many rounds, once, whose multipliers and domains every search then starts with.
        root, sums = self._root(cost, _ROOT_ROUNDS_PER_ROW)
        if not root.first_moves():
            self.tables = None
            return
        tables.allowed[:] = root.state.domains[0]
        book.rules.sums.multipliers[:, 0] = sums.multipliers[:, 0]
        book.rules.sums.regrets[:] = sums.regrets
        if self.surrogate:
            balanced = balanced_bound(sums, COST, tables.allowed, self.open_board)
            self._bound = max(
                self._bound, self.surrogate.bound(max(int(sums.bounds[COST]), balanced))
            )

    def _root(self, cost: Node | None, rounds_per_row: int) -> tuple["RowSearch", RowSums]:
        search = RowSearch(self)
        assert search.rules
        sums = search.rules.sums._replace(rounds=rounds_per_row * self.size + 1)
        search.rules = search.rules._replace(sums=sums)
        if cost:
            search.want_costs(cost.low, cost.high)
        return search, sums

    def _least_weight(self, cost: Node) -> int:
        """By a few rounds on the cost alone."""
        root, sums = self._root(cost, _TRIAL_ROUNDS_PER_ROW)
        assert root.rules
        root.rules.schedule.due[:, COST + 1 :] = _ENDLESS
        root.first_moves()
        return int(sums.bounds[COST])

    @property
    def dive_work(self) -> int:
        """Enough to go straight down to a board, with some backtracking near the end."""
        assert self.book
        sums, ranges = self.book.rules.sums, self.book.rules.ranges
        per_square = 20 * (1 + len(sums.limits)) + (len(sums.pairs.rows) // 2 if sums.pairs else 0)
        per_node = per_square * self.size**2 + (12 * len(ranges.program.operands) if ranges else 0)
        return 100_000 + per_node * self.size

    @property
    def has_tight_bound(self) -> bool:
        """The multipliers see all of the cost, and no wide clause stands in their way."""
        assert self.book
        cost = self.book.sums[COST]
        return cost.is_exact and not cost.pairs and len(self.book.roots) == 1

    def root_bound(self) -> int:
        return self._bound if self.tables else NO_COST

    def round_up(self, cost: int) -> int:
        assert self.book
        return self.book.sums[COST].round_up(cost)

    def search(self, kept: list[Square], chance: np.random.RandomState) -> "RowSearch":
        search = RowSearch(self, self.open_board.locate(kept), chance=chance)
        if search.rules and self.has_tight_bound:
            search.rules = search.rules._replace(sums=search.rules.sums._replace(guide=COST))
        return search

    def with_placed_queens(self, found: Batch) -> Batch:
        model = self.model
        boards = np.empty((len(found), model.n), np.int32)
        if len(found):
            boards[:, list(model.column_of)] = list(model.column_of.values())
            boards[:, self.open_board.rows] = found
        return boards


class RowSearch:
    """The boards that have queens on `given`, which is in the open board's own numbers.

    With `chance`, the cheapest moves go first, and it breaks the ties between moves.
    """

    def __init__(
        self,
        plan: RowPlan,
        given: Sequence[Square] = (),
        *,
        in_order: bool = False,
        chance: np.random.RandomState | None = None,
    ) -> None:
        assert plan.tables
        self._plan, self._tables, self._in_order = plan, plan.tables, in_order
        self.state = new_state(plan.tables.allowed, [64 * row + column for row, column in given])
        noise = None if chance is None else 1 + chance.random_sample((plan.size, plan.size))
        self.rules = None
        if plan.book and (noise is not None or plan.book.roots):
            self.rules = plan.book.for_a_search(noise)
        if chance is not None:
            self.state.failure_weights[:] = chance.randint(4, size=128)

    @property
    def is_finished(self) -> bool:
        return bool(self.state.status.depth == FINISHED)

    @property
    def work(self) -> int:
        return int(self.state.status.work)

    def want_costs(self, low: int, high: int) -> None:
        assert self._plan.surrogate and self.rules
        self.rules.clauses.wanted[COST] = low, high
        self.rules.sums.limits[COST] = self._plan.surrogate.weight_limit(high)

    def advance(self, effort: Effort, room: int, budget: int = WORK_PER_TICK) -> Batch:
        """Up to `room` more boards, as the columns of the open rows."""
        found, before = np.empty((room, len(self._tables.allowed)), np.int32), self.work
        count = kernel.search(self._tables, self.rules, self.state, self._in_order, budget, found)
        effort["nodes"] += int(self.state.status.nodes)
        effort.allowance -= (self.work - before) / WORK_PER_UNIT
        self.state.status.nodes = 0
        return found[:count]

    def boards(self, effort: Effort, room: int, budget: int = WORK_PER_TICK) -> Batch:
        return self._plan.with_placed_queens(self.advance(effort, room, budget))

    def first_moves(self) -> list[Square]:
        """How it branches after the given queens."""
        self.advance(Effort(), 0, _ENDLESS)
        if self.is_finished:
            return []
        depth = self.state.status.depth
        moves = self.state.moves[depth, : self.state.move_count[depth]]
        return [divmod(move, 64) for move in moves.tolist()]


def compile_for(job: Job, cost: Node | None) -> None:
    """Only the parts of the kernel that the job needs, by running a small problem like it."""
    if not (job.model.expressions or cost):
        return _compile()
    _compile_tabulation()
    rules = SortedRules(OpenBoard(job.model), cost)
    if rules.ranged:
        return _compile("q[0] * q[1] < q[2]")
    if rules.with_pairs:
        return _compile("sum(q[:4]) + q[0] * q[4] < 14")
    if rules.roots or (rules.has_pairs and may_restart(job)):
        return _compile("sum(q[:5]) < 14")
    return _compile()


@cache
def _compile_tabulation() -> None:
    RowPlan(lower(Problem(4).require("q[0] < q[1]")))


@cache
def _compile(*clauses: str) -> None:
    RowSearch(RowPlan(lower(Problem(6, variant="rooks").require(*clauses)))).first_moves()


_LARGE_ROWS = 17
_GROWTH = 1.2


def may_restart(job: Job) -> bool:
    """Neither the limit nor the threads have a say, since this changes the order of the boards."""
    return job.model.open_rows >= _LARGE_ROWS and not job.in_order and not job.counting


def wants_restarts(plan: RowPlan, job: Job) -> bool:
    """Only if a clause ties rows together. Otherwise failure weights do well enough."""
    return may_restart(job) and plan.tables is not None and plan.tables.involved != 0


def listing_search(plan: RowPlan, job: Job, given: Sequence[Square] = ()) -> RowSearch:
    if wants_restarts(plan, job):
        return RestartingSearch(plan, given)
    return RowSearch(plan, given, in_order=job.in_order)


class RestartingSearch(RowSearch):
    """Starts again in another order, each time for longer, and keeps half of its failure weights.
    Once it has found a board it runs to its end, so no board comes twice."""

    def __init__(self, plan: RowPlan, given: Sequence[Square]) -> None:
        self._given, self._chance = given, np.random.RandomState(0)
        self._cutoff, self._has_board = plan.dive_work, False
        super().__init__(plan, given, chance=self._chance)

    def advance(self, effort: Effort, room: int, budget: int = WORK_PER_TICK) -> Batch:
        if self._has_board:
            return super().advance(effort, room, budget)
        if self.work >= self._cutoff:
            failure_weights = self.state.failure_weights
            super().__init__(self._plan, self._given, chance=self._chance)
            self.state.failure_weights[:] += failure_weights // 2
            self._cutoff = int(self._cutoff * _GROWTH)
            room = 0  # a restart is a turn of its own, which stops before the first node
        found = super().advance(effort, room, min(budget, self._cutoff - self.work))
        self._has_board = len(found) > 0
        return found

"""A model made ready for the kernel, and one search of it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, cast

import numpy as np

from cp_queens.engines.native.jit.compiling import Floats
from cp_queens.engines.native.rows import kernel
from cp_queens.engines.native.rows.balanced_bound import balanced_bound
from cp_queens.engines.native.rows.evaluation import make_wide_constraints
from cp_queens.engines.native.rows.narrow import add_constraints
from cp_queens.engines.native.rows.propagation import RowRules
from cp_queens.engines.native.rows.propagators import PROPAGATORS, RowPropagator
from cp_queens.engines.native.rows.propagators.intervals import RowIntervals
from cp_queens.engines.native.rows.propagators.sums import LagrangianSums
from cp_queens.engines.native.rows.rules import COST, SortedConstraints
from cp_queens.engines.native.rows.schedule import NEVER, list_tasks, new_schedule
from cp_queens.engines.native.rows.state import FINISHED, LINES, new_state
from cp_queens.engines.native.rows.surrogate import Surrogate
from cp_queens.engines.native.rows.tables import OpenBoard, make_tables
from cp_queens.engines.protocols import NO_COST, Effort
from cp_queens.expressions.tree import Node
from cp_queens.model.model import Model
from cp_queens.problems.board import Batch, Square

WORK_PER_UNIT = 500_000_000  # of an allowance
WORK_PER_TICK = WORK_PER_UNIT // 50
_TRIAL_ROUNDS_PER_ROW = 10
_ENDLESS = 2**61  # as a budget


class KernelVariant(NamedTuple):
    """What a kernel with rules has in it. Each variant is compiled separately."""

    propagators: tuple[type[RowPropagator], ...]
    with_pairs: bool


def variant_for(constraints: SortedConstraints) -> KernelVariant:
    """Return the smallest variant of the kernel that has all that the constraints need."""
    needed = tuple(kind for kind in PROPAGATORS if kind.is_needed(constraints))
    return KernelVariant(needed, constraints.with_pairs)


class LaidOutRules:
    """The wide constraints and their propagators, of which each search gets a copy."""

    def __init__(
        self, constraints: SortedConstraints, kinds: Iterable[type[RowPropagator]]
    ) -> None:
        self.constraints = constraints
        self._wide = make_wide_constraints(constraints)
        self.propagators = [kind.make(constraints) for kind in kinds]
        self.sums = cast(LagrangianSums, self.propagators[0])
        self._tasks = list_tasks(self.propagators)

    def for_a_search(self, sums: LagrangianSums, noise: Floats) -> RowRules:
        """Return one search's rules. `sums` is that search's own copy of `self.sums`."""
        others = [propagator.for_a_search() for propagator in self.propagators[1:]]
        return RowRules(
            constraints=self._wide.for_a_search(),
            propagators=(sums, *others),
            schedule=new_schedule(self._tasks, self.constraints.terms.size),
            regrets=sums.regrets,
            noise=noise,
        )


class RowPlan:
    """What all the searches of one model share. With a `cost`, it is a CostPlan.

    Attributes:
        tables: None if there is plainly no board.
        rules: None if the model has no constraint and no cost is given.
    """

    work_per_unit = WORK_PER_UNIT
    has_random_order = True
    fewest_freed = 4
    root_rounds_per_row = 60  # of subgradient steps

    def __init__(self, model: Model, cost: Node | None = None) -> None:
        self.model = model
        self.open_board = OpenBoard(model)
        self.size = len(self.open_board.rows)
        self.tables = make_tables(self.open_board)
        self.rules: LaidOutRules | None = None
        self.surrogate: Surrogate | None = None
        self._cost = cost
        self._bound = cost.low if cost else 0
        if not self.tables or not (model.expressions or cost):
            return
        constraints = SortedConstraints(self.open_board, cost)
        self.tables = add_constraints(self.tables, constraints)
        self.rules = LaidOutRules(constraints, variant_for(constraints).propagators)
        if cost:
            self.surrogate = Surrogate(constraints.sums[COST].total, self.rules.sums)
            self.surrogate.tune(self._least_weight)
        if constraints.sums and self.size:
            self._propagate_root()

    def _propagate_root(self) -> None:
        """Take many subgradient steps, once. Every search then starts with the multipliers and the
        domains that they lead to."""
        assert self.tables and self.rules
        root = self._root_search(self.root_rounds_per_row)
        if not root.first_moves():
            self.tables = None
            return
        self.tables.allowed[:] = root.state.domains[0]
        self.rules.sums.multipliers[:, 0] = root.sums.multipliers[:, 0]
        self.rules.sums.regrets[:] = root.sums.regrets
        if self.surrogate:
            balanced = balanced_bound(root.sums, COST, self.tables.allowed, self.open_board)
            weight = max(int(root.sums.bounds[COST]), balanced)
            self._bound = max(self._bound, self.surrogate.bound(weight))

    def _least_weight(self) -> int:
        """Return a bound on the cost's weight, from a few steps on that sum alone."""
        root = self._root_search(_TRIAL_ROUNDS_PER_ROW)
        assert root.rules
        root.rules.schedule.due[:, COST + 1 :] = NEVER
        root.first_moves()
        return int(root.sums.bounds[COST])

    def _root_search(self, rounds_per_row: int) -> "RowSearch":
        assert self.rules
        search = RowSearch(
            self, sums=self.rules.sums._replace(rounds=rounds_per_row * self.size + 1)
        )
        if self._cost:
            search.want_costs(self._cost.low, self._cost.high)
        return search

    @property
    def dive_work(self) -> int:
        """Enough work to go straight down to a board, with some backtracking near the end."""
        assert self.rules
        sums = self.rules.sums
        per_square = 20 * (1 + len(sums.limits))
        if sums.pairs:
            per_square += len(sums.pairs.rows) // 2
        per_node = per_square * self.size**2
        for propagator in self.rules.propagators:
            if isinstance(propagator, RowIntervals):
                per_node += 12 * len(propagator.program.operands)
        return 100_000 + per_node * self.size

    @property
    def has_tight_bound(self) -> bool:
        """Whether the multipliers see all of the cost, with no wide constraint in their way."""
        assert self.rules
        constraints = self.rules.constraints
        cost = constraints.sums[COST].total
        return cost.is_exact and not cost.pairs and len(constraints.wide) == 1

    def root_bound(self) -> int:
        return self._bound if self.tables else NO_COST

    def round_up(self, cost: int) -> int:
        assert self.rules
        return self.rules.constraints.sums[COST].total.round_up(cost)

    def search(self, kept: list[int], chance: np.random.RandomState) -> "RowSearch":
        assert self.rules
        sums = self.rules.sums
        if self.has_tight_bound:
            sums = sums._replace(guide=COST)
        queens = self.open_board.locate(self.model.squares(kept))
        return RowSearch(self, queens, chance=chance, sums=sums)

    def with_placed_queens(self, found: Batch) -> Batch:
        """Return whole boards, given the columns of their open rows."""
        placed = self.model.column_of
        boards = np.empty((len(found), self.model.n), np.int32)
        if len(found):
            boards[:, list(placed)] = list(placed.values())
            boards[:, self.open_board.rows] = found
        return boards


class RowSearch:
    """One search, which Python drives by calling the kernel again and again.

    Args:
        given: Squares that must have a queen, in the open board's own numbers.
        in_order: Whether the boards must come in lexicographic order.
        chance: If given, the cheapest moves go first, and it breaks the ties between moves.
        sums: The plan's sums with other settings, to use in their place.
    """

    def __init__(
        self,
        plan: RowPlan,
        given: Sequence[Square] = (),
        *,
        in_order: bool = False,
        chance: np.random.RandomState | None = None,
        sums: LagrangianSums | None = None,
    ) -> None:
        assert plan.tables
        self._plan = plan
        self._tables = plan.tables
        self._in_order = in_order
        self.state = new_state(plan.tables.allowed, [64 * row + column for row, column in given])
        noise = np.empty((0, 0))
        if chance is not None:
            noise = 1 + chance.random_sample((plan.size, plan.size))
            self.state.failure_weights[:] = chance.randint(4, size=LINES)
        self.rules: RowRules | None = None
        if plan.rules and (chance is not None or plan.rules.constraints.wide):
            self.sums = (sums or plan.rules.sums).for_a_search()
            self.rules = plan.rules.for_a_search(self.sums, noise)

    @property
    def is_finished(self) -> bool:
        return bool(self.state.status.depth == FINISHED)

    @property
    def work(self) -> int:
        return int(self.state.status.work)

    def want_costs(self, low: int, high: int) -> None:
        assert self._plan.surrogate and self.rules
        self.rules.constraints.wanted[COST] = low, high
        self.sums.limits[COST] = self._plan.surrogate.weight_limit(high)

    def advance(self, effort: Effort, room: int, budget: int = WORK_PER_TICK) -> Batch:
        """Return up to `room` more boards, as the columns of their open rows."""
        found = np.empty((room, self._plan.size), np.int32)
        work_before = self.work
        count = kernel.search(self._tables, self.rules, self.state, self._in_order, budget, found)
        effort["nodes"] += int(self.state.status.nodes)
        effort.allowance -= (self.work - work_before) / WORK_PER_UNIT
        self.state.status.nodes = 0
        return found[:count]

    def boards(self, effort: Effort, room: int, budget: int = WORK_PER_TICK) -> Batch:
        """Return up to `room` more whole boards."""
        return self._plan.with_placed_queens(self.advance(effort, room, budget))

    def first_moves(self) -> list[Square]:
        """Place the given queens, and return the moves that the search would then try."""
        self.advance(Effort(), 0, _ENDLESS)
        if self.is_finished:
            return []
        depth = self.state.status.depth
        moves = self.state.moves[depth, : self.state.move_count[depth]]
        return [divmod(move, 64) for move in moves.tolist()]

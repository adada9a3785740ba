"""A model made ready for the kernel, and one search of it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from cp_queens.engines.native.squares import kernel
from cp_queens.engines.native.squares.nodes import SearchNode, new_stack, node_at
from cp_queens.engines.native.squares.propagators import PROPAGATORS, SquarePropagator
from cp_queens.engines.native.squares.propagators.covers import Covers
from cp_queens.engines.native.squares.rules import SquareRules
from cp_queens.engines.native.squares.tables import make_tables
from cp_queens.engines.protocols import Effort, Job, Subproblem
from cp_queens.problems.board import Batch

WORK_PER_UNIT = 10**9  # of an allowance
WORK_PER_TICK = WORK_PER_UNIT // 50

_WORK_PER_CALL = 50_000  # what Python adds
_WORK_PER_CELL = 20  # to pass a solution on
_CELLS_PER_BATCH = 2**16


def needed_propagators(rules: SquareRules) -> tuple[type[SquarePropagator], ...]:
    """Return the propagators that some rules need. A kernel is compiled for each such tuple."""
    return tuple(kind for kind in PROPAGATORS if kind.is_needed(rules))


class SquarePlan:
    """What all the searches of a job share. `with_cost`, it is a CostPlan."""

    work_per_unit = WORK_PER_UNIT
    has_tight_bound = False
    has_random_order = False
    fewest_freed = 1
    dive_work = WORK_PER_TICK // 2

    def __init__(self, job: Job, *, with_cost: bool) -> None:
        self.model = job.model
        self.rules = SquareRules(job.model, with_cost=with_cost)
        self.tables = make_tables(job, self.rules)
        self.use_propagators(needed_propagators(self.rules))

    def use_propagators(self, kinds: Iterable[type[SquarePropagator]]) -> None:
        self.propagators = [kind.make(self.rules, self.tables) for kind in kinds]

    def root_bound(self) -> int:
        """Return the least cost that propagation alone does not rule out, found by bisection."""
        assert self.model.cost
        bound = self.model.cost.low
        unrefuted = self.model.cost.high + 1
        while bound < unrefuted:
            middle = (bound + unrefuted) // 2
            search = SquareSearch(self, Subproblem())
            search.want_costs(bound, middle)
            if search.root():
                unrefuted = middle
            else:
                bound = middle + 1
        return bound

    def round_up(self, cost: int) -> int:
        return cost

    def search(self, kept: list[int], chance: np.random.RandomState) -> "SquareSearch":
        return SquareSearch(self, Subproblem(true=tuple(kept)))


class RootNode(NamedTuple):
    """The root of a search, once it is propagated."""

    node: SearchNode
    moves: list[int]  # none if the node is a solution


class SquareSearch:
    """One search of one subproblem, which Python drives by calling the kernel again and again."""

    def __init__(self, plan: SquarePlan, subproblem: Subproblem) -> None:
        model, rules = plan.model, plan.rules
        self.limits = rules.limits()
        self.work = 0
        self._plan = plan
        self._width = model.layout.width
        self._depth = 0
        self._stack = new_stack(
            depths=self._width + 2,
            size=rules.size,
            covers=len(rules.covers),
            quotas=len(rules.quotas),
            placed={*model.placed, *subproblem.true},
            closed=model.forbidden.union(subproblem.false),
        )
        propagators = tuple(propagator.for_a_search() for propagator in plan.propagators)
        self._propagators = propagators or None
        self._covers = _find_covers(propagators)

    def want_costs(self, low: int, high: int) -> None:
        self.limits = self._plan.rules.limits(low, high)

    @property
    def is_finished(self) -> bool:
        return self._depth == kernel.FINISHED

    def root(self) -> RootNode | None:
        """Propagate a new search, and go no further. Return None if that refutes it."""
        node = node_at(self._stack, 0)
        is_solution = False
        while not (self.is_finished or node.facts.moves):
            is_solution = len(self.boards(Effort(), room=1, budget=1)) > 0
        moves = self._stack.moves[0, : node.facts.moves].tolist()
        return RootNode(node, moves) if moves or is_solution else None

    def count(self, effort: Effort, budget: int) -> int:
        """Go on for about so much work, and return how many more solutions that found."""
        return self._run(effort, budget, np.empty((0, self._width), np.int32))

    def boards(self, effort: Effort, room: int, budget: int) -> Batch:
        """Return up to `room` more boards, after about so much work at most."""
        rows = max(1, min(room, _CELLS_PER_BATCH // self._width))
        found = np.zeros((rows, self._width), np.int32)
        count = self._run(effort, budget, found)
        effort.allowance -= count * self._width * _WORK_PER_CELL / WORK_PER_UNIT
        return found if count == rows else found[:count].copy()  # which frees the rest

    def _run(self, effort: Effort, budget: int, found: Batch) -> int:
        self._depth, count, nodes, work = kernel.search(
            self._plan.tables,
            self._propagators,
            self._covers,
            self.limits,
            self._stack,
            self._depth,
            budget,
            found,
        )
        self.work += int(work)
        effort["nodes"] += int(nodes)
        effort.allowance -= (_WORK_PER_CALL + work) / WORK_PER_UNIT
        return int(count)


def _find_covers(propagators: Sequence[SquarePropagator]) -> Covers | None:
    for propagator in propagators:
        if isinstance(propagator, Covers):
            return propagator
    return None

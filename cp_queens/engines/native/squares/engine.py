"""The `backtrack` engine on a Boolean for each square: feeds subproblems to the kernel."""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from cp_queens.engines.native.jit.compiling import Words, announcing_compilation
from cp_queens.engines.native.optimizer import BranchAndBound
from cp_queens.engines.native.squares import bits, kernel
from cp_queens.engines.native.squares.kernel import STOP
from cp_queens.engines.native.squares.nodes import SearchNode, new_stack, node_at
from cp_queens.engines.native.squares.propagators import new_machine
from cp_queens.engines.native.squares.rules import SquareRules
from cp_queens.engines.native.squares.tables import make_counts, make_expressions, make_tables
from cp_queens.engines.protocols import Batches, Effort, Job, Subproblem, Tallies
from cp_queens.model.lowering import lower
from cp_queens.observer import Observer
from cp_queens.problems.board import Batch, Square
from cp_queens.problems.grid import GridProblem

WORK_PER_UNIT = 10**9
WORK_PER_TICK = WORK_PER_UNIT // 50

_WORK_PER_CALL = 50_000  # what Python adds
_WORK_PER_CELL = 20  # to pass a solution on
_CELLS_PER_BATCH = 2**16


class SquarePlan:
    """What all the searches of a job share. `with_cost`, it is a CostPlan."""

    work_per_unit = WORK_PER_UNIT
    has_tight_bound = False
    dive_work = math.inf  # this search has no random order, so a new start would only repeat it

    def __init__(self, job: Job, *, with_cost: bool) -> None:
        self.model = job.model
        self.rules = SquareRules(job.model, with_cost=with_cost)
        self.tables = make_tables(job, self.rules)
        self.counts = make_counts(self.rules, self.tables)
        self.expressions = make_expressions(self.rules)

    def root_bound(self) -> int:
        """By bisection, past the costs that propagation alone rules out."""
        assert self.model.cost
        bound, unrefuted = self.model.cost.low, self.model.cost.high + 1
        while bound < unrefuted:
            middle, search = (bound + unrefuted) // 2, SquareSearch(self, Subproblem())
            search.want_costs(bound, middle)
            bound, unrefuted = (bound, middle) if search.root() else (middle + 1, unrefuted)
        return bound

    def round_up(self, cost: int) -> int:
        return cost

    def search(self, kept: list[Square], chance: np.random.RandomState) -> "SquareSearch":
        return SquareSearch(self, Subproblem(true=tuple(map(self.model.layout.number, kept))))


class RootNode(NamedTuple):
    node: SearchNode
    moves: list[int]  # none if the node is a solution


class SquareSearch:
    """One search of one subproblem, as Python drives it."""

    def __init__(self, plan: SquarePlan, subproblem: Subproblem) -> None:
        model, rules, layout = plan.model, plan.rules, plan.model.layout
        stack = new_stack(
            layout.width + 2,
            layout.literals,
            len(rules.covers),
            len(rules.quotas),
            placed={*model.placed, *subproblem.true},
            closed=model.forbidden.union(subproblem.false),
        )
        self.limits, self.work, self._depth = rules.limits(), 0, 0
        self._plan, self._width = plan, layout.width
        self._state = kernel.new_state(rules, stack)
        self._machine = new_machine(plan.expressions) if plan.expressions else None

    def want_costs(self, low: int, high: int) -> None:
        self.limits = self._plan.rules.limits(low, high)

    @property
    def is_finished(self) -> bool:
        return self._depth == kernel.FINISHED

    def root(self) -> RootNode | None:
        """Propagate a new search, and go no further. None if that refutes it."""
        node, found = node_at(self._state.stack, 0), 0
        while not (self.is_finished or node.facts.moves):
            found = len(self.boards(Effort(), room=1, budget=1))
        moves = self._state.moves[0, : node.facts.moves].tolist()
        return RootNode(node, moves) if moves or found else None

    def count(self, effort: Effort, budget: int) -> int:
        return self._run(effort, budget, np.empty((0, self._width), np.int32))

    def boards(self, effort: Effort, room: int, budget: int) -> Batch:
        rows = max(1, min(room, _CELLS_PER_BATCH // self._width))
        found = np.zeros((rows, self._width), np.int32)
        found = found[: self._run(effort, budget, found)]
        effort.allowance -= found.size * _WORK_PER_CELL / WORK_PER_UNIT
        return found if len(found) == rows else found.copy()

    def _run(self, effort: Effort, budget: int, found: Batch) -> int:
        plan = self._plan
        self._depth, count, nodes, done = kernel.search(
            plan.tables,
            plan.counts,
            self._machine,
            self.limits,
            self._state,
            self._depth,
            budget,
            found,
        )
        self.work += int(done)
        effort["nodes"] += int(nodes)
        effort.allowance -= (_WORK_PER_CALL + done) / WORK_PER_UNIT
        return int(count)


_MOST_FOR_THE_REST = 0.9  # so that a chain of splits soon ends


def split(plan: SquarePlan, subproblem: Subproblem) -> list[Subproblem] | None:
    """A part for each move, and one for the positions that make none. None if there are no moves,
    or if the first is to stop, since no subproblem can say "at least one more queen"."""
    search = SquareSearch(plan, subproblem)
    root = search.root()
    if root is None or root.moves in ([], [STOP]):
        return None
    node, moves = root
    placed = _literals(plan, node.queens)
    closed = _literals(plan, ~(node.open | node.queens))
    rest = 0.0
    if not node.facts.is_exhaustive:
        missed = 1 - len(moves) / (plan.rules.size - len(placed) - len(closed))
        needed = search.limits.fewest_queens - len(placed)
        rest = min(_MOST_FOR_THE_REST, missed**needed) if needed > 0 else 0.5
    share = subproblem.share * (1 - rest) / len(moves)
    parts = [
        Subproblem(share=share, true=(*placed, move), false=(*closed, *moves[:tried]))
        for tried, move in enumerate(moves)
    ]
    if not node.facts.is_exhaustive:
        parts.append(
            Subproblem(share=subproblem.share * rest, true=placed, false=(*closed, *moves))
        )
    return parts


def _literals(plan: SquarePlan, row: Words) -> tuple[int, ...]:
    return tuple(bits.members(row, plan.rules.size))


_GRAIN = 1 / 64  # the largest share of a job that is left in one subproblem, unless that is brief
_BRIEF_WORK = WORK_PER_TICK // 16


class SquareBacktrack:
    def __init__(self, job: Job) -> None:
        self._plan = SquarePlan(job, with_cost=False)

    def is_large(self, subproblem: Subproblem) -> bool:
        if subproblem.share <= _GRAIN:
            return False
        trial = SquareSearch(self._plan, subproblem)
        trial.count(Effort(), _BRIEF_WORK)
        return not trial.is_finished and self.can_split(subproblem)

    def can_split(self, subproblem: Subproblem) -> bool:
        return split(self._plan, subproblem) is not None

    def split(self, subproblem: Subproblem) -> list[Subproblem]:
        return split(self._plan, subproblem) or [subproblem]

    def boards(self, subproblem: Subproblem, effort: Effort) -> Batches:
        search = SquareSearch(self._plan, subproblem)
        size = 1  # small batches first, so that the first boards do not wait for the others
        while not search.is_finished:
            yield (boards := search.boards(effort, size, WORK_PER_TICK))
            size = max(size, 16 * len(boards))

    def tally(self, subproblem: Subproblem, effort: Effort) -> Tallies:
        search = SquareSearch(self._plan, subproblem)
        while not search.is_finished:
            yield search.count(effort, WORK_PER_TICK)


def load(job: Job, observer: Observer) -> type[SquareBacktrack]:
    _compile_for(SquareRules(job.model, with_cost=False), observer)
    return SquareBacktrack


def load_optimizer(job: Job, observer: Observer) -> Callable[[Job], BranchAndBound]:
    _compile_for(SquareRules(job.model, with_cost=True), observer)
    return lambda job: BranchAndBound(SquarePlan(job, with_cost=True))


def _compile_for(rules: SquareRules, observer: Observer) -> None:
    """The kernel comes with and without the counts, and with and without the expressions."""
    with announcing_compilation(observer):
        _compile_kernel(with_counts=rules.has_counts, with_expressions=bool(rules.expressions))


@cache
def _compile_kernel(*, with_counts: bool, with_expressions: bool) -> None:
    problem = GridProblem(3, queens=2, dominate=with_counts)
    if with_expressions:
        problem = problem.require("at(0, 0) != at(1, 1)")
    list(SquareBacktrack(Job(lower(problem))).tally(Subproblem(), Effort()))

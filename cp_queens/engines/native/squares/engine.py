"""The `backtrack` engine on squares: it splits a job into subproblems, and searches each."""

from collections.abc import Callable

from cp_queens.engines.native import bits
from cp_queens.engines.native.jit.kernels import loading, warm_up
from cp_queens.engines.native.optimizer import BranchAndBound
from cp_queens.engines.native.squares.branching import STOP
from cp_queens.engines.native.squares.plan import (
    WORK_PER_TICK,
    SquarePlan,
    SquareSearch,
    needed_propagators,
)
from cp_queens.engines.native.squares.propagators import SquarePropagator
from cp_queens.engines.native.squares.rules import SquareRules
from cp_queens.engines.protocols import Batches, Effort, Job, Subproblem, Tallies
from cp_queens.model.model import Model
from cp_queens.observer import Observer
from cp_queens.problems.grid_layout import GridLayout
from cp_queens.problems.groups import PieceGroup
from cp_queens.problems.pieces import QUEEN

_LARGEST_SHARE = 1 / 64  # of a job that is left in one subproblem, unless that is brief
_BRIEF_WORK = WORK_PER_TICK // 16
_MOST_FOR_THE_REST = 0.9  # of a subproblem's share, so that a chain of splits soon ends


class SquareBacktrack:
    """Lists and counts the boards of a model that has a Boolean for each square."""

    def __init__(self, job: Job) -> None:
        self._plan = SquarePlan(job, with_cost=False)

    def is_large(self, subproblem: Subproblem) -> bool:
        if subproblem.share <= _LARGEST_SHARE:
            return False
        trial = SquareSearch(self._plan, subproblem)
        trial.count(Effort(), _BRIEF_WORK)
        return not trial.is_finished and self.can_split(subproblem)

    def can_split(self, subproblem: Subproblem) -> bool:
        return self._parts(subproblem) is not None

    def split(self, subproblem: Subproblem) -> list[Subproblem]:
        return self._parts(subproblem) or [subproblem]

    def boards(self, subproblem: Subproblem, effort: Effort) -> Batches:
        search = SquareSearch(self._plan, subproblem)
        room = 1  # small batches first, so that the first boards do not wait for the others
        while not search.is_finished:
            boards = search.boards(effort, room, WORK_PER_TICK)
            room = max(room, 16 * len(boards))
            yield boards

    def tally(self, subproblem: Subproblem, effort: Effort) -> Tallies:
        search = SquareSearch(self._plan, subproblem)
        while not search.is_finished:
            yield search.count(effort, WORK_PER_TICK)

    def _parts(self, subproblem: Subproblem) -> list[Subproblem] | None:
        """Return a part for each move at the root, and one for the boards that make none of them.

        Return None if there is no move, or if the move is to stop, since no subproblem can say "at
        least one more queen".
        """
        search = SquareSearch(self._plan, subproblem)
        root = search.root()
        if root is None or root.moves in ([], [STOP]):
            return None
        node = root.node
        moves = root.moves
        size = self._plan.rules.size
        placed = tuple(bits.members(node.queens, size))
        closed = tuple(bits.members(~(node.open | node.queens), size))
        rest = 0.0
        if not node.facts.is_exhaustive:
            needed = search.limits.fewest_queens - len(placed)
            rest = _share_without(len(moves), size - len(placed) - len(closed), needed)
        share = subproblem.share * (1 - rest) / len(moves)
        parts = [
            Subproblem(share=share, true=(*placed, move), false=(*closed, *moves[:tried]))
            for tried, move in enumerate(moves)
        ]
        if not node.facts.is_exhaustive:
            rest_share = subproblem.share * rest
            parts.append(Subproblem(share=rest_share, true=placed, false=(*closed, *moves)))
        return parts


def _share_without(moves: int, open_squares: int, needed: int) -> float:
    """Guess the share of the boards on which `needed` more queens avoid so many open squares."""
    if needed <= 0:
        return 0.5
    return min(_MOST_FOR_THE_REST, (1 - moves / open_squares) ** needed)


def load(job: Job, observer: Observer) -> type[SquareBacktrack]:
    """Load what listing or counting the job's boards needs, and return the engine."""
    with loading(observer):
        _run_tiny(needed_propagators(SquareRules(job.model, with_cost=False)))
    return SquareBacktrack


def load_optimizer(job: Job, observer: Observer) -> Callable[[Job], BranchAndBound]:
    """Load what finding the job's best board needs, and return the engine."""
    with loading(observer):
        _run_tiny(needed_propagators(SquareRules(job.model, with_cost=True)))
    return lambda job: BranchAndBound(SquarePlan(job, with_cost=True))


@warm_up
def _run_tiny(propagators: tuple[type[SquarePropagator], ...]) -> None:
    """Load the kernel that has these propagators, by running it on one square."""
    layout = GridLayout(1, 1, frozenset(), (PieceGroup(QUEEN, "", 1),), 1, 1)
    plan = SquarePlan(Job(Model(layout)), with_cost=False)
    plan.use_propagators(propagators)
    SquareSearch(plan, Subproblem()).root()

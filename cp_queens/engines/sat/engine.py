"""The `sat` engine: solve, rule out the board that was found, and solve again."""

from collections.abc import Sequence
from contextlib import closing

from cp_queens.engines.protocols import Batches, Bounds, Effort, Incumbent, Job, Subproblem
from cp_queens.engines.sat.encoding import SatEncoding, encode
from cp_queens.engines.sat.solver import DEFAULT_SOLVER, SatSolver
from cp_queens.problems.board import as_batch


class SatLister:
    """Lists boards. It never splits a search, but takes the subproblems of a checkpoint."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._encoding = encode(job.model, job.settings.get("encoding"))

    def is_large(self, subproblem: Subproblem) -> bool:
        return False

    def can_split(self, subproblem: Subproblem) -> bool:
        return False

    def split(self, subproblem: Subproblem) -> list[Subproblem]:
        return [subproblem]

    def boards(self, subproblem: Subproblem, effort: Effort) -> Batches:
        variable_of, layout = self._encoding.variable_of, self._job.model.layout
        true = [*map(layout.number, subproblem.placed), *subproblem.true]
        assumptions = [variable_of[literal] for literal in true]
        assumptions += [-variable_of[literal] for literal in subproblem.false]
        return _all_boards(self._encoding, self._job, effort, assumptions)


class SatOptimizer:
    """Optimises by linear search: each board must beat the one before, until none can."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._encoding = encode(job.model, job.settings.get("encoding"), with_cost=True)

    def improve(self, incumbent: Incumbent, effort: Effort) -> Bounds:
        cost = self._job.model.cost
        assert cost
        if not cost.total:
            self._encoding.require_cost_below(cost.high + 1)  # it must be defined
        ceiling = cost.high + 1
        with closing(_all_boards(self._encoding, self._job, effort)) as batches:
            while incumbent.ceiling > cost.low:
                if incumbent.ceiling < ceiling:
                    ceiling = incumbent.ceiling
                    self._encoding.require_cost_below(ceiling)
                batch = next(batches, None)
                if batch is None:
                    return
                if len(batch):
                    incumbent.offer(batch)
                yield cost.low


def _all_boards(
    encoding: SatEncoding, job: Job, effort: Effort, assumptions: Sequence[int] = ()
) -> Batches:
    """Yield each board of the formula once, and an empty batch between the steps of a solve."""
    no_boards = as_batch([], encoding.model.layout.width)
    with closing(SatSolver(encoding, job.settings.get("solver", DEFAULT_SOLVER))) as solver:
        while True:
            for _ in solver.solve(effort, assumptions):
                yield no_boards
            if not solver.has_board:
                return
            yield solver.take_board()

"""What a task asks of a search."""

from collections.abc import Callable
from dataclasses import dataclass

from cp_queens.engines.protocols import Job
from cp_queens.model.model import Model
from cp_queens.model.passes import simplified
from cp_queens.problems.problem import AnyProblem
from cp_queens.search.run.run import Run

# Seconds. Most models take far less, so that even under a time limit of 0 the same engine is
# chosen, and the same input is refused, on every run.
_GRACE_FOR_A_MODEL = 0.3


@dataclass(frozen=True, kw_only=True)
class Query(Job):
    """A job, and the problem that its model was made from.

    A search needs the problem for the checker and for a user's Python. No engine sees it:
    `Engine.own_job` passes on the job alone.
    """

    problem: AnyProblem


def model_of(
    problem: AnyProblem, run: Run, lowering: Callable[[AnyProblem], Model] = simplified
) -> Model:
    """Lower and simplify a problem on the clock of a run. Raises Stopped if that ends first.

    With many pieces this can take longer than the search, so every task gets its model here.
    """
    return run.call(lambda: lowering(problem), grace=_GRACE_FOR_A_MODEL)

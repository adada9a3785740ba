"""What a task asks of a search."""

from dataclasses import dataclass

from cp_queens.engines.protocols import Job
from cp_queens.problems.problem import AnyProblem


@dataclass(frozen=True, kw_only=True)
class Query(Job):
    """A job, and the problem that its model was made from.

    A search needs the problem for the checker and for a user's Python. No engine sees it:
    `Engine.own_job` passes on the job alone.
    """

    problem: AnyProblem

"""`heatmap`: how many solutions use each square."""

from dataclasses import dataclass

import numpy as np

from cp_queens.engines.auto import complete_engine
from cp_queens.engines.protocol import Job
from cp_queens.errors import InputError
from cp_queens.parallel.threads import thread_count
from cp_queens.problem import Problem, as_problem
from cp_queens.run import Run, Stats, Status, Stopped
from cp_queens.tasks.listing import listing

MAX_SIZE = 3000


@dataclass(frozen=True)
class Heatmap:
    """The numbers are lower bounds unless the status is "complete"."""

    n: int
    engine: str
    status: Status
    count: int
    squares: list[list[int]]
    stats: Stats


def heatmap(
    problem: Problem | int,
    *,
    engine: str = "auto",
    time_limit: float | None = None,
    jobs: int | None = None,
) -> Heatmap:
    problem = as_problem(problem)
    n = problem.n
    if n > MAX_SIZE:
        raise InputError(f"a heatmap takes boards up to n = {MAX_SIZE:,}; use solve or count")
    name, threads = complete_engine(engine, problem, "list every board"), thread_count(jobs)
    run = Run(time_limit)
    run.found = 0
    uses = np.zeros(n * n, np.int64)
    status: Status = "complete"
    try:
        for batch in listing(name, Job(problem), run, threads):
            np.add.at(uses, (batch + n * np.arange(n)).ravel(), 1)
            run.found += len(batch)
    except Stopped as stop:
        status = stop.status
    return Heatmap(n, name, status, run.found, uses.reshape(n, n).tolist(), run.stats())

"""`heatmap`: how many solutions use each square."""

from dataclasses import dataclass

import numpy as np

from cp_queens.engines import auto
from cp_queens.errors import InputError
from cp_queens.model.passes import simplified
from cp_queens.observer import Observer
from cp_queens.problems.problem import AnyProblem, as_problem
from cp_queens.search.listing.finding import Finder
from cp_queens.search.query import Query
from cp_queens.search.run.run import Ending, Run, Stats, Status
from cp_queens.tasks.result import Result
from cp_queens.threads import thread_count

MAX_SIZE = 3000


@dataclass(frozen=True)
class Heatmap(Result):
    """The numbers are lower bounds unless the status is "complete"."""

    n: int | None
    engine: str
    status: Status
    count: int
    squares: list[list[int]]
    stats: Stats


def heatmap(
    problem: AnyProblem | int,
    *,
    engine: str = "auto",
    time_limit: float | None = None,
    jobs: int | None = None,
    observer: Observer | None = None,
) -> Heatmap:
    """Count the solutions that use each square.

    Args:
        problem: A problem, or the size of a classic board.
        engine: "auto", or an engine's name with any settings.
        time_limit: Seconds of search.
        jobs: Threads; by default, one for each core.
        observer: Hears of progress.

    Returns:
        `squares[row][column]`, and the `count` of all solutions; `status`, `engine` and `stats`.

    >>> heatmap(4).squares[0]
    [0, 1, 1, 0]
    """
    problem = as_problem(problem)
    layout = problem.layout
    if layout.rows > MAX_SIZE:
        raise InputError(f"a heatmap takes boards up to n = {MAX_SIZE:,}; use solve or count")
    model = simplified(problem)
    finder = Finder(
        auto.to_exhaust(engine, model, "list every board"),
        Query(model, problem=problem),
        thread_count(jobs),
        for_all=True,
    )
    run = Run(time_limit, observer)
    run.found = 0
    uses = np.zeros(layout.rows * layout.columns, np.int64)
    with Ending() as ending:
        for batch in finder.boards(run):
            np.add.at(uses, layout.square_numbers(batch), 1)
            run.found += len(batch)
    finder.engine.note_unused(run.observer, None, jobs)
    squares = uses.reshape(layout.rows, layout.columns).tolist()
    return Heatmap(
        problem.n, finder.engine.name, ending.status, run.found, squares, run.stats()
    ).about(problem)

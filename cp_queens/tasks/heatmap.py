"""`heatmap`: how many solutions use each square."""

from dataclasses import dataclass

from cp_queens.engines import auto
from cp_queens.errors import InputError, plural, shorten
from cp_queens.numerals import dataclass_repr
from cp_queens.observer import Observer
from cp_queens.problems.position import squares_text
from cp_queens.problems.problem import AnyProblem, as_problem
from cp_queens.search.counting.summaries import UsesOfSquares
from cp_queens.search.query import Query, model_of
from cp_queens.search.run.run import CatchStop, Run, Stats, Status
from cp_queens.tasks import words
from cp_queens.tasks.result import Result, attributes
from cp_queens.threads import thread_count

MAX_SIZE = 3000


@dataclass(frozen=True)
class Heatmap(Result):
    """The result of `heatmap`. The numbers are lower bounds unless the status is "complete"."""

    n: int | None
    engine: str
    status: Status
    count: int
    squares: list[list[int]]
    stats: Stats

    def __repr__(self) -> str:
        return dataclass_repr(self)

    def json_keys(self) -> dict[str, object]:
        keys = attributes(self, "engine", "status", "count", "squares", "stats")
        return {**self.size_keys(), **keys}

    def finding(self) -> str:
        """Say how many solutions the heatmap is of."""
        found = plural(self.count, "solution")
        if self.status != "complete":
            return words.partial(self.status, words.so_far(self.engine, f"{found} so far"))
        return found if self.count else words.NO_SOLUTION

    def forced_and_impossible(self) -> list[str]:
        """Name the squares that every solution uses, and count those that none does.

        Nothing is said unless the search was complete and found a solution.
        """
        if self.status != "complete" or self.count == 0:
            return []
        walls = self.problem.layout.walls if self.problem else ()
        forced = []
        impossible = 0
        for row, uses_in_row in enumerate(self.squares):
            for column, uses in enumerate(uses_in_row):
                if uses == self.count:
                    forced.append((row, column))
                elif uses == 0 and (row, column) not in walls:
                    impossible += 1
        names = shorten(squares_text(forced), 200) or "none"
        return [f"Forced squares: {names}. Impossible squares: {impossible:,}."]

    def summary_lines(self) -> list[str]:
        summary = words.summary(self.finding(), self.engine, self.stats)
        return [*summary, *self.forced_and_impossible()]

    def advice(self) -> list[str]:
        if self.status == "complete" and self.count == 0:
            return words.advice_to_explain(self.problem)
        return []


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
    engine = auto.checked_name(engine)
    threads = thread_count(jobs)
    run = Run(time_limit, observer)
    survey = None
    with CatchStop() as ending:
        model = model_of(problem, run)
        engines = auto.to_count(engine, model, "list every board")
        survey = UsesOfSquares(engines, Query(model, problem=problem), threads)
        survey.count(run)
    if survey is None:
        total, uses = 0, [0] * layout.size
    else:
        total, uses = survey.found
        engine = survey.engine.name
        survey.engine.note_unused(run.observer, None, jobs)
    starts = range(0, layout.size, layout.columns)
    squares = [uses[start : start + layout.columns] for start in starts]
    return Heatmap(problem.n, engine, ending.status, total, squares, run.stats()).about(problem)

"""`sample`: solutions drawn at random, each as likely as any other."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from cp_queens.engines.protocols import Batches
from cp_queens.errors import InputError, plural, whole_number
from cp_queens.observer import Observer
from cp_queens.problems.base import solutions_of
from cp_queens.problems.board import Batch
from cp_queens.problems.problem import AnyProblem, as_problem
from cp_queens.search.chance.runs import seed_or_fresh
from cp_queens.search.chance.sampling import Sampler
from cp_queens.search.query import Query, model_of
from cp_queens.search.run.run import Run, Stats, Status
from cp_queens.search.stream import Stream
from cp_queens.tasks import words
from cp_queens.tasks.result import Result, attributes
from cp_queens.threads import thread_count

MAX_COUNT = 10_000_000


@dataclass(frozen=True)
class Sample(Result):
    """The result of `sample`. If it is "complete" and has no solutions, there are none."""

    solutions: list[Any]
    engine: str
    status: Status
    count: int
    uniform: bool
    seed: int
    stats: Stats

    def __iter__(self) -> Iterator[Any]:
        return iter(self.solutions)

    def __len__(self) -> int:
        return len(self.solutions)

    def json_keys(self) -> dict[str, object]:
        """Return the keys of the JSON output that follow the boards."""
        return attributes(self, "engine", "status", "count", "uniform", "seed", "stats")

    def finding(self) -> str:
        """Say how many solutions were drawn, and how."""
        how = "exactly uniform" if self.uniform else "nearly uniform"
        found = f"{plural(self.count, 'solution')}, {how}, from seed {self.seed}"
        if self.status == "gave_up":
            return f"{words.NONE_MET}; without --approximate, the search is complete"
        if self.status != "complete":
            return words.partial(self.status, found)
        return found if self.count else words.NO_SOLUTION

    def summary_lines(self) -> list[str]:
        time = words.duration(self.stats.seconds)
        return [f"{self.finding()}.", f"Engine {self.engine}: {time}."]

    def advice(self) -> list[str]:
        if self.status == "complete" and self.count == 0:
            return words.advice_to_explain(self.problem)
        return []


class Drawing(Stream):
    """The stream of `sample`, for a reader that takes the boards as they come."""

    activity = "sampling"

    def __init__(
        self,
        problem: AnyProblem,
        count: int,
        approximate: bool,
        unique: bool,
        seed: int | None,
        time_limit: float | None,
        jobs: int | None,
        observer: Observer | None,
    ) -> None:
        self._wanted = whole_number(count, "the count", least=1)
        if self._wanted > MAX_COUNT:
            raise InputError(f"the count can be at most {MAX_COUNT:,}")
        self._problem = problem
        self._approximate = approximate
        self._unique = unique
        self._seed = seed_or_fresh(seed)
        self._is_timed = time_limit is not None
        self._jobs = thread_count(jobs)
        self._sampler: Sampler | None = None
        super().__init__(time_limit, observer)

    def _plan(self, run: Run) -> None:
        query = Query(model_of(self._problem, run), problem=self._problem)
        self._sampler = Sampler(query, self._wanted, self._unique, self._seed, self._jobs)

    def _search(self, run: Run) -> Batches:
        assert self._sampler
        return self._sampler.boards(run, approximate=self._approximate, is_timed=self._is_timed)

    def _on_batch(self, batch: Batch, run: Run) -> None:
        run.done = self.count / self._wanted
        run.sampled_from = 0.0

    def result(self, solutions: Iterable[Any] = ()) -> Sample:
        """Return the result of a stream that has been read, with the solutions that were kept."""
        return Sample(
            solutions=list(solutions),
            engine=self._sampler.engine if self._sampler else "auto",
            status=self.status,
            count=self.count,
            uniform=not self._approximate,
            seed=self._seed,
            stats=self.stats,
        ).about(self._problem)


def sample(
    problem: AnyProblem | int,
    *,
    count: int = 1,
    approximate: bool = False,
    unique: bool = False,
    seed: int | None = None,
    time_limit: float | None = None,
    jobs: int | None = None,
    observer: Observer | None = None,
) -> Sample:
    """Draw solutions independently, each exactly uniform. One may come more than once.

    Args:
        problem: A problem, or the size of a classic board.
        count: How many to draw.
        approximate: Settle for nearly uniform ones, which reaches much larger boards.
        unique: Draw classes under rotation and reflection, and give the smallest of each.
        seed: The same one gives the same solutions. By default, a fresh one.
        time_limit: Seconds of search.
        jobs: Threads; by default, one for each core. The solutions do not depend on it.
        observer: Hears of progress.

    Returns:
        The `solutions`, over which it also iterates; `uniform`, `seed`, `count`, `status`, `engine`
        and `stats`.

    >>> drawn = sample(4, count=50)
    >>> drawn.uniform, sorted({board.columns for board in drawn})
    (True, [(1, 3, 0, 2), (2, 0, 3, 1)])
    """
    problem = as_problem(problem)
    drawing = Drawing(problem, count, approximate, unique, seed, time_limit, jobs, observer)
    with closing(drawing.batches(2**10)) as batches:
        solutions = [each for batch in batches for each in solutions_of(problem, batch)]
    return drawing.result(solutions)

"""Many problems, by engines, by seeds: one row for each run, whatever becomes of it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from statistics import median
from typing import Literal, NamedTuple

from cp_queens.engines.auto import Contenders
from cp_queens.errors import DisagreementError, InputError, shorten
from cp_queens.model.model import Model
from cp_queens.observer import Observer
from cp_queens.problems.formula import Score
from cp_queens.problems.problem import AnyProblem
from cp_queens.search.comparing.attempts import TASKS, Attempt, disputes
from cp_queens.search.comparing.differences import Difference
from cp_queens.search.query import Query, model_of
from cp_queens.search.run.run import Ending, Run, Stats, Status, Stopped

RunStatus = Status | Literal["error"]


class Case(NamedTuple):
    """A problem, or the reason why it could not be had."""

    name: str
    problem: AnyProblem | InputError
    is_file: bool = False


@dataclass(frozen=True)
class EngineRun:
    """`stats` has "first_board_seconds" too, if a board was listed. `n` is None for a rectangle
    or an unread file; only a GridProblem has `rows` and `columns`."""

    n: int | None
    engine: str
    status: RunStatus
    count: int
    stats: Stats
    problem: str
    seed: int | None
    objective: Score | None = None
    bound: Score | None = None
    answered_by: str | None = None  # which differs from `engine` for "auto"
    error: str | None = None
    rows: int | None = None
    columns: int | None = None

    @property
    def size(self) -> str:
        """As a size is written on the command line."""
        return str(self.n) if self.n else f"{self.rows}x{self.columns}" if self.rows else ""


@dataclass(frozen=True)
class Dispute(Difference):
    """A Difference in a named problem. It has no `columns` if it is about no one board."""

    problem: str

    def __str__(self) -> str:
        place = "" if self.problem == str(self.n) else f"{self.problem}: "
        if self.columns:
            return place + super().__str__()
        return (place or f"n = {self.n}: ") + self.reason


@dataclass(frozen=True)
class EngineSummary:
    """The times are over all runs but errors, so a timeout counts for the time that it took."""

    engine: str
    runs: int
    decided: int
    total_seconds: float
    median_seconds: float | None

    @classmethod
    def of(cls, engine: str, runs: Sequence[EngineRun]) -> "EngineSummary":
        own = [run for run in runs if run.engine == engine]
        times = [run.stats.seconds for run in own if run.status != "error"]
        decided = sum(run.status == "complete" for run in own)
        middle = round(median(times), 6) if times else None
        return cls(engine, len(own), decided, round(sum(times, 0.0), 6), middle)


@dataclass
class Benchmark:
    """`runs` and `disputes` grow as it goes. Unless it `is_batch`, bad input is raised."""

    task: str
    engines: Sequence[str]
    seeds: Sequence[int | None]
    time_limit: float | None
    jobs: int
    observer: Observer
    is_batch: bool
    runs: list[EngineRun] = field(default_factory=list)
    disputes: list[Dispute] = field(default_factory=list)

    def run(self, cases: Sequence[Case]) -> RunStatus:
        """The status of the whole: the worst of its runs."""
        with Ending() as ending:
            for number, case in enumerate(cases, 1):
                title = shorten(os.path.basename(case.name), 34) if case.is_file else case.name
                counter = f"[{number}/{len(cases)}] " if self.is_batch else ""
                self._run_case(case, counter + title)
        if ending.status != "complete":
            return ending.status
        seen = {run.status for run in self.runs}
        worst_first: list[RunStatus] = ["error", "timeout", "gave_up"]
        return next((status for status in worst_first if status in seen), "complete")

    def _run_case(self, case: Case, title: str) -> None:
        if self.observer.should_stop():
            raise Stopped("interrupted")
        grid, first = list(product(self.engines, self.seeds)), len(self.runs)
        try:
            if isinstance(case.problem, InputError):
                raise case.problem
            # All the runs share one model, so it is made on a clock of its own.
            model = model_of(case.problem, Run(self.time_limit, self.observer, title))
            query = Query(model, problem=case.problem, use_symmetry=False)
        except Stopped as stop:
            self.runs += [replace(_row(case, *pair), status=stop.status) for pair in grid]
            if stop.status == "interrupted":
                raise
            return
        except InputError as error:
            self.runs += (self._failed(_row(case, *pair), error) for pair in grid)
            return
        if not self.is_batch:  # refuse before any search
            for name, seed in grid:
                self._choose(name, query.model, seed)
        made = [self._attempt(case, query, name, seed, title) for name, seed in grid]
        attempts = [attempt for attempt in made if attempt]
        try:
            self._judge(case.name, query.problem, attempts, title)
        except (InputError, MemoryError) as error:  # answers that are not checked are no answers
            self.runs[first:] = [self._failed(row, error) for row in self.runs[first:]]

    def _choose(self, name: str, model: Model, seed: int | None) -> Contenders:
        return TASKS[self.task].choose(name, model, seed is not None)

    def _attempt(
        self, case: Case, query: Query, name: str, seed: int | None, title: str
    ) -> Attempt | None:
        row = _row(case, name, seed)
        try:
            engines = self._choose(name, query.model, seed)
            attempt = Attempt(name, seed, engines[0])
            stats = self._search(attempt, engines, query, f"{title}, {attempt.label}")
        except (InputError, MemoryError) as error:
            self.runs.append(self._failed(row, error))
            return None
        self.runs.append(
            replace(
                row,
                status="error" if attempt.objection else attempt.status,
                count=attempt.count,
                stats=stats,
                objective=attempt.objective,
                bound=attempt.bound,
                answered_by=attempt.engine.name,
                error=attempt.objection,
            )
        )
        if attempt.status == "interrupted":
            raise Stopped("interrupted")
        return attempt

    def _search(self, attempt: Attempt, engines: Contenders, query: Query, activity: str) -> Stats:
        query = replace(query, seed=attempt.seed)
        run = Run(self.time_limit, self.observer, activity)
        self.observer.progress(run.progress())  # a short run would never report by itself
        try:
            with Ending() as ending:
                TASKS[self.task].search(attempt, engines, query, self.jobs, run)
            attempt.status = ending.status
        except DisagreementError as error:
            attempt.objection = str(error)
        stats = run.stats()
        if attempt.first_board_seconds is not None:
            stats["first_board_seconds"] = attempt.first_board_seconds
        return stats

    def _judge(self, name: str, problem: AnyProblem, attempts: list[Attempt], title: str) -> None:
        """Agreement needs every board checked. After a timeout there is none to be had, so then
        the search for a difference is limited too."""
        if not attempts:
            return
        all_whole = all(attempt.status == "complete" for attempt in attempts)
        limit = None if all_whole or self.time_limit is None else max(self.time_limit, 1)
        run = Run(limit, self.observer, f"{title}, checking the boards")
        with Ending() as ending:
            found = disputes(self.task, problem, attempts, run)
            self.disputes += (Dispute(**vars(each), problem=name) for each in found)
        if ending.status != "timeout":
            ending.pass_on()

    def _failed(self, row: EngineRun, error: Exception) -> EngineRun:
        if not self.is_batch:
            raise error
        reason = "out of memory" if isinstance(error, MemoryError) else str(error)
        return replace(row, status="error", error=row.error or reason)


def _row(case: Case, engine: str, seed: int | None) -> EngineRun:
    """Of a run that has not begun."""
    row = EngineRun(None, engine, "running", 0, Stats(seconds=0.0, nodes=0), case.name, seed)
    if isinstance(case.problem, InputError):
        return row
    size = case.problem.layout.size_keys
    return replace(row, n=case.problem.n, rows=size.get("rows"), columns=size.get("columns"))

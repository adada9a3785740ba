"""Runs each engine with each seed on each problem, and keeps a row for each, however it ends."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from statistics import median
from typing import Literal, NamedTuple

from cp_queens.engines.auto import Contenders
from cp_queens.errors import DisagreementError, InputError, shorten
from cp_queens.model.model import Model
from cp_queens.numerals import dataclass_repr
from cp_queens.observer import Observer
from cp_queens.problems.formula import Score
from cp_queens.problems.problem import AnyProblem
from cp_queens.search.comparing.attempts import TASKS, EngineAttempt
from cp_queens.search.comparing.differences import Difference
from cp_queens.search.comparing.judging import disputes
from cp_queens.search.query import Query, model_of
from cp_queens.search.run.run import CatchStop, Run, Stats, Status, Stopped

RunStatus = Status | Literal["error"]


class Case(NamedTuple):
    """A named problem, or in its place the error that reading it gave."""

    name: str
    problem: AnyProblem | InputError
    is_file: bool = False


@dataclass(frozen=True)
class EngineRun:
    """One row of a comparison: what one engine, with one seed, made of one problem.

    `stats` has "first_board_seconds" too, if a board was listed. `n` is None for a rectangle or an
    unread file. Only a GridProblem has `rows` and `columns`.
    """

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

    def __repr__(self) -> str:
        return dataclass_repr(self)

    @property
    def size(self) -> str:
        """The size of the board as the command line writes it, or nothing for an unread file."""
        if self.n:
            return str(self.n)
        if self.rows:
            return f"{self.rows}x{self.columns}"
        return ""


@dataclass(frozen=True)
class Dispute(Difference):
    """A Difference in a named problem. It has no `columns` if it is about no one board."""

    problem: str

    def __str__(self) -> str:
        about = super().__str__() if self.columns else self.reason
        if self.problem != str(self.n):
            return f"{self.problem}: {about}"
        if self.columns:  # the board's text has the size
            return about
        return f"n = {self.n}: {about}"


@dataclass(frozen=True)
class EngineSummary:
    """One engine's totals. They leave out errors, and a timeout counts for the time it took."""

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
    """A comparison under way, whose `runs` and `disputes` grow as it goes.

    In a batch, bad input makes a row with an error, and the rest goes on. Otherwise it is raised.
    """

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
        """Run every case. Return the status of the whole, which is the worst of its runs."""
        with CatchStop() as ending:
            for number, case in enumerate(cases, 1):
                title = case.name
                if case.is_file:
                    title = shorten(os.path.basename(case.name), 34)
                if self.is_batch:
                    title = f"[{number}/{len(cases)}] {title}"
                self._run_case(case, title)
        if ending.status != "complete":
            return ending.status
        seen = {run.status for run in self.runs}
        worst_first: list[RunStatus] = ["error", "timeout", "gave_up"]
        for status in worst_first:
            if status in seen:
                return status
        return "complete"

    def _run_case(self, case: Case, title: str) -> None:
        """Make every attempt at one problem, and hold them against each other."""
        if self.observer.should_stop():
            raise Stopped("interrupted")
        rows = [_row(case, name, seed) for name, seed in product(self.engines, self.seeds)]
        query = self._query(case, rows, title)
        if query is None:
            return
        if not self.is_batch:  # refuse before any search
            for row in rows:
                self._choose(row, query.model)
        first = len(self.runs)
        made = [self._attempt(row, query, title) for row in rows]
        attempts = [attempt for attempt in made if attempt]
        try:
            self._judge(case.name, query.problem, attempts, title)
        except (InputError, MemoryError) as error:  # answers that are not checked are no answers
            self.runs[first:] = [self._failed(row, error) for row in self.runs[first:]]

    def _query(self, case: Case, rows: list[EngineRun], title: str) -> Query | None:
        """Return the query that a case's runs share. If there is none, record why in its rows."""
        try:
            if isinstance(case.problem, InputError):
                raise case.problem
            model = model_of(case.problem, Run(self.time_limit, self.observer, title))
            return Query(model, problem=case.problem, use_symmetry=False)
        except Stopped as stop:
            self.runs += [replace(row, status=stop.status) for row in rows]
            if stop.status == "interrupted":
                raise
        except InputError as error:
            self.runs += [self._failed(row, error) for row in rows]
        return None

    def _choose(self, row: EngineRun, model: Model) -> Contenders:
        return TASKS[self.task].choose(row.engine, model, row.seed is not None)

    def _attempt(self, row: EngineRun, query: Query, title: str) -> EngineAttempt | None:
        """Make the run that a row stands for, and record it. Return None if it was refused."""
        try:
            engines = self._choose(row, query.model)
            attempt = EngineAttempt(row.engine, row.seed, engines[0])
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

    def _search(
        self, attempt: EngineAttempt, engines: Contenders, query: Query, activity: str
    ) -> Stats:
        """Fill in an attempt, on a clock of its own, and return its stats."""
        query = replace(query, seed=attempt.seed)
        run = Run(self.time_limit, self.observer, activity)
        self.observer.progress(run.progress())  # a short run would never report by itself
        try:
            with CatchStop() as ending:
                TASKS[self.task].search(attempt, engines, query, self.jobs, run)
            attempt.status = ending.status
        except DisagreementError as error:
            attempt.objection = str(error)
        stats = run.stats()
        if attempt.first_board_seconds is not None:
            stats["first_board_seconds"] = attempt.first_board_seconds
        return stats

    def _judge(
        self, name: str, problem: AnyProblem, attempts: list[EngineAttempt], title: str
    ) -> None:
        """Look for disputes among the attempts at one problem.

        To say that the engines agree, every board must be checked, however long that takes. After
        a timeout that cannot be said anyway, so then this search has a time limit too.
        """
        if not attempts:
            return
        limit = None
        if self.time_limit is not None and any(each.status != "complete" for each in attempts):
            limit = max(self.time_limit, 1)
        run = Run(limit, self.observer, f"{title}, checking the boards")
        with CatchStop() as ending:
            found = disputes(self.task, problem, attempts, run)
            self.disputes += (Dispute(**vars(each), problem=name) for each in found)
        if ending.status != "timeout":
            ending.raise_again()

    def _failed(self, row: EngineRun, error: Exception) -> EngineRun:
        """Return a row marked with an error; but outside a batch, raise the error."""
        if not self.is_batch:
            raise error
        reason = "out of memory" if isinstance(error, MemoryError) else str(error)
        return replace(row, status="error", error=row.error or reason)


def _row(case: Case, engine: str, seed: int | None) -> EngineRun:
    """Return the row of a run that has not begun."""
    row = EngineRun(None, engine, "running", 0, Stats(seconds=0.0, nodes=0), case.name, seed)
    if isinstance(case.problem, InputError):
        return row
    size = case.problem.layout.size_keys
    return replace(row, n=case.problem.n, rows=size.get("rows"), columns=size.get("columns"))

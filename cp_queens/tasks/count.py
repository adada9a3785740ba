"""`count`: how many solutions there are."""

import os
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial, total_ordering
from numbers import Number
from pathlib import Path
from typing import Any, cast

from cp_queens.engines import auto
from cp_queens.engines.auto import Contenders
from cp_queens.engines.catalog import Engine
from cp_queens.errors import DisagreementError, IncompleteError, InputError, quoted
from cp_queens.expressions.operators import Expression
from cp_queens.model.model import Model
from cp_queens.numerals import dataclass_repr, digits, with_commas
from cp_queens.observer import Observer
from cp_queens.problems.formula import Goal, Score
from cp_queens.problems.problem import AnyProblem, Problem, as_problem
from cp_queens.search.comparing import crosscheck
from cp_queens.search.comparing.crosscheck import CrossCheck
from cp_queens.search.counting.checkpoint import Checkpoint
from cp_queens.search.counting.cluster import check_address
from cp_queens.search.counting.description import description
from cp_queens.search.counting.ledger import Ledger
from cp_queens.search.counting.summaries import CountsByValue
from cp_queens.search.counting.tallying import Counting, Workers
from cp_queens.search.query import Query, model_of
from cp_queens.search.run.run import CatchStop, Run, Stats, Status, Stopped, checked_seed
from cp_queens.tasks import words
from cp_queens.tasks.result import Result, cross_check_keys
from cp_queens.threads import thread_count


@total_ordering
@dataclass(frozen=True, eq=False)
class Count(Result):
    """The result of `count`. It compares, hashes and converts as its `value` does, so each of
    those raises IncompleteError for a count that did not finish.

    `lower_bound` is what was counted, whether or not the count is complete, and so is
    `counted_by`, if the count is by the value of an expression.
    """

    engine: str
    status: Status
    lower_bound: int
    stats: Stats
    cross_check: CrossCheck | None = None
    unique: bool = False
    checkpoint: str | None = field(default=None, repr=False)
    counted_by: dict[Score | None, int] | None = field(default=None, repr=False)

    @property
    def value(self) -> int:
        """The exact count. Raises IncompleteError unless the status is "complete"."""
        self._need_complete()
        return self.lower_bound

    @property
    def by(self) -> dict[Score | None, int] | None:
        """The exact count for each value that occurs, in rising order, and last for None.

        It is None if no `by` was given, and raises IncompleteError unless the count is complete.
        """
        if self.counted_by is not None:
            self._need_complete()
        return self.counted_by

    def _need_complete(self) -> None:
        if self.status != "complete":
            raise IncompleteError(
                f"the count is not complete ({self.status}); its lower_bound is "
                f"{digits(self.lower_bound)}, and estimate gives an approximate number"
            )

    def json_keys(self) -> dict[str, object]:
        by = {} if self.counted_by is None else {"by": list(self.counted_by.items())}
        return {
            **self.size_keys(),
            "engine": self.engine,
            "status": self.status,
            "count": self.lower_bound,
            **by,
            "stats": self.stats,
            **cross_check_keys(self.cross_check),
        }

    def summary_lines(self) -> list[str]:
        finding = words.counted(self.lower_bound, "solution", unique=self.unique)
        if not words.has_finished(self.status, self.cross_check):
            finding = words.partial(self.status, words.so_far(self.engine, f"at least {finding}"))
        elif self.lower_bound == 0:
            finding = words.NO_SOLUTION
        return words.summary(finding, self.engine, self.stats, self.cross_check)

    def advice(self) -> list[str]:
        if words.has_finished(self.status, self.cross_check):
            return []
        lines = []
        if self.checkpoint:
            lines.append(f"The same command resumes from {self.checkpoint}.")
        if self.status == "timeout":
            lines.append("For an approximate number, run cpqueens estimate with the same problem.")
        return lines

    def __repr__(self) -> str:
        return dataclass_repr(self)

    def __index__(self) -> int:
        return self.value

    def __bool__(self) -> bool:
        return self.value != 0

    def __hash__(self) -> int:
        return hash(self.value)

    def __eq__(self, other: Any) -> bool:
        if not _is_a_number(other):
            return NotImplemented
        return bool(self.value == other)

    def __lt__(self, other: Any) -> bool:
        if not _is_a_number(other):
            return NotImplemented
        return bool(self.value < other)


def _is_a_number(value: object) -> bool:
    return isinstance(value, Number | Count)


def count(
    problem: AnyProblem | int,
    *,
    engine: str = "auto",
    time_limit: float | None = None,
    jobs: int | None = None,
    unique: bool = False,
    by: Goal | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    cross_check: bool = False,
    seed: int | None = None,
    observer: Observer | None = None,
) -> Count:
    """Count the solutions.

    Args:
        problem: A problem, or the size of a classic board.
        engine: "auto", or an engine's name with any settings.
        time_limit: Seconds of search.
        jobs: Threads; by default, one for each core.
        unique: Count the classes of solutions under rotation and reflection.
        by: An expression, for each of whose values the solutions are counted apart.
        checkpoint: A file that records finished work, and from which the count resumes.
        scheduler: The address of a Dask scheduler, whose workers then count.
        cross_check: Have a second engine count too; DisagreementError if it differs.
        seed: For an engine that makes random choices.
        observer: Hears of progress.

    Returns:
        The `value`, or after an early stop only a `lower_bound`; `status`, `engine` and `stats`.
        With `by`, also the dictionary `by`.

    >>> count(8).value, count(8, unique=True).value
    (92, 12)
    >>> count(8) == 92
    True
    >>> count(6, by="q[0]").by
    {1: 1, 2: 1, 3: 1, 4: 1}
    """
    problem = as_problem(problem)
    engine = auto.checked_name(engine)
    workers = Workers(thread_count(jobs), scheduler)
    checkpoint = _file_name(checkpoint)
    seed = checked_seed(seed)
    is_split = checkpoint is not None or scheduler is not None
    if by is not None and is_split:
        raise InputError("a count by an expression takes no checkpoint and no scheduler")
    if is_split:
        _need_rows(problem)
    if scheduler is not None:
        check_address(scheduler)

    # The expression to count by is lowered and worked out just as an objective is.
    posed = problem if by is None else problem.minimize(_expression(by))
    run = Run(time_limit, observer, "counting")
    try:
        model = model_of(posed, run)
    except Stopped as stop:
        checked = crosscheck.not_run(engine) if cross_check else None
        counted_by: dict[Score | None, int] | None = None if by is None else {}
        nothing = Count(engine, stop.status, 0, run.stats(), checked, unique, None, counted_by)
        return nothing.about(problem)
    engines = _engines_for(engine, model, unique=unique, is_split=is_split)
    if cross_check:
        crosscheck.need_second_engine(engines, model)
    query = Query(model, problem=posed, seed=seed)
    if by is not None:
        return _count_by(engines, query, jobs, unique, cross_check, run).about(problem)
    counting = Counting(engines, query, workers, unique=unique)
    if scheduler is not None and jobs is not None:
        run.observer.notice("--jobs has no effect on a cluster; give each dask worker --nthreads.")
    with CatchStop() as ending:
        ledger = _open_ledger(checkpoint, problem, counting, run)
        with closing(ledger):
            counting.count(ledger, run)
    status = ending.status
    stats = run.stats()
    first = counting.engine
    first.note_unused(run.observer, seed, None if is_split else jobs)

    checked = None
    if cross_check:
        confirm = partial(_confirm, first, counting.found, query, unique, workers)
        checked = crosscheck.cross_check(first, status, run, confirm)
        status = checked.overall(status)
    total = Count(first.name, status, counting.found, stats, checked, unique, checkpoint)
    return total.about(problem)


def _engines_for(name: str, model: Model, *, unique: bool, is_split: bool) -> Contenders:
    """Choose the engines. Classes, checkpoints and clusters need one that can list every board."""
    if unique:
        return auto.to_exhaust(name, model, "count the classes under symmetry")
    if is_split:
        return auto.to_exhaust(name, model, "split a count for a checkpoint or a cluster")
    return auto.to_count(name, model)


def _open_ledger(
    checkpoint: str | None, problem: AnyProblem, counting: Counting, run: Run
) -> Ledger:
    """Return a new ledger in memory, or the one that a checkpoint's file holds."""
    if checkpoint is None:
        return Ledger()
    subject = description(_need_rows(problem), counting.filters_classes)
    return Checkpoint(Path(checkpoint), subject, run)


def _count_by(
    engines: Contenders, query: Query, jobs: int | None, unique: bool, cross_check: bool, run: Run
) -> Count:
    """Count the solutions for each value of the query's objective."""
    threads = thread_count(jobs)
    survey = CountsByValue(engines, query, threads, unique)
    with CatchStop() as ending:
        survey.count(run)
    status = ending.status
    stats = run.stats()
    first = survey.engine
    first.note_unused(run.observer, query.seed, jobs)
    counts = _in_rising_order(survey.counts, query.problem)

    def confirm(second: Engine, run: Run) -> None:
        again = CountsByValue([second], crosscheck.without_shortcuts(query, run), threads, unique)
        again.count(run)
        others = _in_rising_order(again.counts, query.problem)
        for value in counts | others:
            if counts.get(value) != others.get(value):
                raise DisagreementError(
                    f"the cross-check failed: for the value {value}, {first.name} counts "
                    f"{with_commas(counts.get(value, 0))} but {second.name} counts "
                    f"{with_commas(others.get(value, 0))}"
                )

    checked = None
    if cross_check:
        checked = crosscheck.cross_check(first, status, run, confirm)
        status = checked.overall(status)
    return Count(first.name, status, sum(counts.values()), stats, checked, unique, None, counts)


def _in_rising_order(
    counts: Mapping[int | None, int], problem: AnyProblem
) -> dict[Score | None, int]:
    """Return counts by the values of an objective's tree as counts by what those stand for."""
    assert problem.objective
    ordered: dict[Score | None, int] = {}
    for value in sorted(value for value in counts if value is not None):
        ordered[problem.objective.score(value)] = counts[value]
    if None in counts:
        ordered[None] = counts[None]
    return ordered


def _expression(by: Any) -> Goal:
    items = by if isinstance(by, list | tuple) and by else [by]
    if not all(isinstance(item, str | Expression) for item in items):
        raise InputError(f"by takes an expression, not {quoted(by)}")
    return cast(Goal, by)


def _file_name(checkpoint: object) -> str | None:
    if checkpoint is None:
        return None
    if not isinstance(checkpoint, str | os.PathLike):
        raise InputError(f"a checkpoint is a file's name, not {quoted(checkpoint)}")
    return os.fsdecode(checkpoint)


def _need_rows(problem: AnyProblem) -> Problem:
    """Return the problem, if it is of the kind that a checkpoint or a cluster can count."""
    if not isinstance(problem, Problem):
        raise InputError(
            "a checkpoint or a scheduler needs one queen in each row and column; "
            "count this problem on one machine, with --jobs"
        )
    return problem


def _confirm(
    first: Engine,
    found: int,
    query: Query,
    unique: bool,
    workers: Workers,
    second: Engine,
    run: Run,
) -> None:
    """Count again with the second engine, and raise DisagreementError if the number differs."""
    plain = replace(crosscheck.without_shortcuts(query, run), seed=None)
    counting = Counting([second], plain, workers, unique=unique)
    counting.count(Ledger(), run)
    if counting.found != found:
        raise DisagreementError(
            f"the cross-check failed: {first.name} counts {with_commas(found)} but "
            f"{second.name} counts {with_commas(counting.found)}; "
            "use compare to see the smallest board in dispute"
        )

"""`compare`: several engines on the same jobs, held against each other and the checker."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeAlias

from cp_queens.display import Displayable
from cp_queens.engines import auto, catalog
from cp_queens.engines.first_run import compile_first
from cp_queens.errors import InputError, one_of, whole_number
from cp_queens.formats.suite import Skipped, Suite
from cp_queens.observer import Observer
from cp_queens.problems.formula import Goal
from cp_queens.problems.problem import AnyProblem, with_objective
from cp_queens.search.comparing.attempts import TASKS
from cp_queens.search.comparing.benchmark import (
    Benchmark,
    Case,
    Dispute,
    EngineRun,
    EngineSummary,
    RunStatus,
)
from cp_queens.search.comparing.success import SuccessRate, success_rates
from cp_queens.search.run.run import checked_observer, checked_time_limit
from cp_queens.threads import thread_count

ProblemSource: TypeAlias = AnyProblem | int | str | os.PathLike[str]

_MAX_SEEDS = 10_000


@dataclass(frozen=True)
class Comparison(Displayable):
    """The result of `compare`.

    `agree` is None when a run is incomplete and nothing found so far disagrees.
    """

    agree: bool | None
    runs: list[EngineRun]
    differences: list[Dispute]
    status: RunStatus
    task: str
    summary: list[EngineSummary]
    skipped: list[Skipped]
    success: list[SuccessRate] = field(default_factory=list)

    def json_keys(self) -> dict[str, object]:
        """Return the keys of the JSON output, in their order, with their values."""
        return {
            "agree": self.agree,
            "runs": [vars(run) for run in self.runs],
            "differences": [vars(dispute) for dispute in self.differences],
            "status": self.status,
            "task": self.task,
            "summary": [vars(engine) for engine in self.summary],
            "skipped": [file._asdict() for file in self.skipped],
            "success": [vars(rate) for rate in self.success],
        }


def compare(
    problem: ProblemSource
    | Iterable[ProblemSource | range]
    | Mapping[str, AnyProblem | int]
    | Suite,
    *,
    engines: str | Iterable[str] = catalog.COMPARED_BY_DEFAULT,
    time_limit: float | None = None,
    jobs: int | None = None,
    task: str = "list",
    seeds: int | Iterable[int] | None = None,
    minimize: Goal | None = None,
    maximize: Goal | None = None,
    observer: Observer | None = None,
) -> Comparison:
    """Run each engine on each problem, and see whether their answers agree.

    Args:
        problem: A problem, a size, or the path of a file or a folder; several of these, such as
            `range(4, 11)`; or a mapping of names to problems. Among several, one that cannot be
            read or run gets rows with the status "error"; a single one raises InputError.
        engines: Names with any settings, "auto" or "all"; as a list, or with commas between.
        time_limit: Seconds of search, for each run.
        jobs: Threads; by default, one for each core.
        task: "list" every board, "count" them, find the "first", or "optimize".
        seeds: Each engine runs once for each.
        minimize: For "optimize", an expression to make small, in place of each problem's own.
        maximize: Or one to make large.
        observer: Hears of progress. If it stops the batch, the finished runs are kept.

    Returns:
        `agree`, the `runs`, any `differences`, a `summary` for each engine, `status`, and the
        files of a folder that were `skipped`. For "first" with several seeds, `success` has each
        engine's success rate on each problem.

    >>> result = compare(range(2, 6), engines="scan,backtrack", task="first")
    >>> result.agree, [run.count for run in result.runs if run.engine == "scan"]
    (True, [0, 0, 1, 1])
    """
    task = one_of(task, TASKS, "task")
    if task != "optimize" and (minimize is not None or maximize is not None):
        raise InputError(f"an objective is for the task optimize, and the task is {task}")
    checked_time_limit(time_limit)
    compile_first()  # so that the times mean something
    names = _engine_names(engines, task)
    suite = Suite.of(problem)
    if not suite.cases:
        raise InputError("there is nothing to compare: the range of sizes is empty")
    benchmark = Benchmark(
        task,
        names,
        _seeds(seeds),
        time_limit,
        thread_count(jobs),
        checked_observer(observer),
        suite.is_batch,
    )
    cases = [_with_objective(case, minimize, maximize) for case in suite.distinctly_named()]
    status = benchmark.run(cases)
    runs = benchmark.runs
    answering = {run.answered_by for run in runs if run.answered_by}
    if status == "error" and not answering and not any(case.is_file for case in cases):
        raise InputError(runs[0].error)  # sizes alone, so it is the options that are at fault
    uses_seed = any(catalog.engine(name).uses_seed for name in answering)
    if seeds is not None and answering and not uses_seed:
        benchmark.observer.notice(
            f"--seeds only repeats the same search on these engines; {catalog.FOR_A_SEED}."
        )

    agree = None
    if benchmark.disputes:
        agree = False
    elif status == "complete":
        agree = True
    success = []
    if task == "first" and len(benchmark.seeds) > 1:
        success = success_rates(runs)
    return Comparison(
        agree=agree,
        runs=runs,
        differences=benchmark.disputes,
        status=status,
        task=task,
        summary=[EngineSummary.of(name, runs) for name in names],
        skipped=suite.skipped,
        success=success,
    )


def _with_objective(case: Case, minimize: Goal | None, maximize: Goal | None) -> Case:
    """Give a case the objective. If its problem cannot take it, the error becomes the case's."""
    if isinstance(case.problem, InputError):
        return case
    try:
        return case._replace(problem=with_objective(case.problem, minimize, maximize))
    except InputError as error:
        return case._replace(problem=error)


def _engine_names(engines: str | Iterable[str], task: str) -> list[str]:
    """Return each engine's name once, as the results give it."""
    names: list[str] = []
    for word in catalog.split_names(engines):
        if str(word).strip().lower() == "all":
            names += catalog.ALL
        elif auto.is_auto(word):
            names.append("auto")
        else:
            engine = catalog.engine(word, "all", "auto")
            if TASKS[task].needs_complete_engine and not engine.is_complete:
                raise InputError(
                    f"the {engine.key} engine cannot list every board, so it can be compared "
                    "only on the task first"
                )
            names.append(engine.name)
    return list(dict.fromkeys(names))


def _seeds(seeds: int | Iterable[int] | None) -> list[int | None]:
    """Return each seed once. Without any, there is one run, whose seed is None."""
    if seeds is None:
        return [None]
    given: list[object] = [seeds]
    if isinstance(seeds, Iterable) and not isinstance(seeds, str):
        given = list(islice(seeds, _MAX_SEEDS + 1))  # it may have no end
    if not 0 < len(given) <= _MAX_SEEDS:
        raise InputError(f"give from 1 to {_MAX_SEEDS:,} seeds")
    return list(dict.fromkeys(whole_number(seed, "a seed", least=0) for seed in given))

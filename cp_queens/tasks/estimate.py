"""`estimate`: about how many solutions there are, where counting would take too long."""

import math
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from typing import Literal

from cp_queens.errors import whole_number
from cp_queens.model.passes import simplified
from cp_queens.observer import Observer
from cp_queens.problems.problem import AnyProblem, as_problem
from cp_queens.search.chance.estimating import PRECISE, Estimator
from cp_queens.search.chance.runs import Runs, seed_or_fresh
from cp_queens.search.query import Query
from cp_queens.search.run.run import Ending, Run, Stats, Status
from cp_queens.tasks.result import Result
from cp_queens.threads import thread_count


@dataclass(frozen=True)
class Estimate(Result):
    """The result of `estimate`. The status is "estimated" only if the interval can be trusted.

    The numbers are None if no solution was met, which does not show that there is none.
    """

    status: Status | Literal["estimated"]
    log10: float | None
    log10_interval: list[float] | None
    trusted: bool
    exact: bool
    seed: int
    particles: int
    runs: int
    stats: Stats

    def __str__(self) -> str:
        if self.log10 is None or self.log10_interval is None:
            return "no estimate"
        about = f"about {_number(self.log10, ROUND_HALF_EVEN)}"
        if not self.trusted:
            return f"{about}, but this cannot be trusted"
        low, high = self.log10_interval
        return f"{about} ({_number(low, ROUND_FLOOR)} to {_number(high, ROUND_CEILING)})"


def _number(log10: float, rounding: str) -> str:
    """It may be too large for a float."""
    if log10 < 6:
        return str(max(1, round(10**log10)))
    return f"{Context(3, rounding).plus(10 ** Decimal(log10)):.2e}".replace("+", "")


def estimate(
    problem: AnyProblem | int,
    *,
    particles: int | None = None,
    unique: bool = False,
    seed: int | None = None,
    time_limit: float | None = None,
    jobs: int | None = None,
    observer: Observer | None = None,
) -> Estimate:
    """Estimate the number of solutions, with a 95% interval.

    Args:
        problem: A problem, or the size of a classic board.
        particles: The partial boards in each of 32 runs. By default, a few seconds' worth,
            and more if the estimate cannot be trusted.
        unique: Estimate the classes of solutions under rotation and reflection.
        seed: The same one gives the same estimate. By default, a fresh one.
        time_limit: Seconds. The estimate is then from the runs that have ended.
        jobs: Threads; by default, one for each core. The estimate does not depend on it.
        observer: Hears of progress.

    Returns:
        `log10` of the number and its `log10_interval`; whether that can be `trusted`, and whether
        the number is `exact`; `status`, `seed`, `particles`, `runs` and `stats`.

    >>> found = estimate(12, seed=1)
    >>> low, high = found.log10_interval
    >>> found.status, 10**low < 14_200 < 10**high
    ('estimated', True)
    """
    particles = None if particles is None else whole_number(particles, "particles", least=1)
    problem = as_problem(problem)
    query = Query(simplified(problem), problem=problem)
    seed, jobs = seed_or_fresh(seed), thread_count(jobs)
    run, estimator = Run(time_limit, observer, "estimating"), Estimator()
    with Ending() as ending:
        runs = Runs(query, unique, seed, jobs, run)
        first = estimator.reach(PRECISE, runs, particles)
        if particles is None and first.met and not first.is_trusted:
            estimator.retry(PRECISE, runs, first)
    verdict, is_over = estimator.verdict, ending.status == "complete"
    facts = (seed, *((verdict.particles, verdict.runs) if verdict else (0, 0)), run.stats())
    if verdict is None or not verdict.met:
        status = "gave_up" if is_over else ending.status
        return Estimate(status, None, None, False, False, *facts).about(problem)
    log10, margin = verdict.solutions / math.log(10), verdict.margin / math.log(10)
    outcome: Literal["estimated", "gave_up"] = "estimated" if verdict.is_trusted else "gave_up"
    return Estimate(
        outcome if is_over else ending.status,
        log10,
        [log10 - margin, log10 + margin],
        verdict.is_trusted,
        verdict.is_exact,
        *facts,
    ).about(problem)

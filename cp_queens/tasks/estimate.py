"""`estimate`: about how many solutions there are, where counting would take too long."""

import math
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from typing import Literal

from cp_queens.errors import plural, whole_number
from cp_queens.observer import Observer
from cp_queens.problems.problem import AnyProblem, as_problem
from cp_queens.search.chance.estimating import PRECISE, Estimator, Verdict
from cp_queens.search.chance.runs import Runs, seed_or_fresh
from cp_queens.search.query import Query, model_of
from cp_queens.search.run.run import CatchStop, Run, Stats, Status
from cp_queens.tasks import words
from cp_queens.tasks.result import Result, attributes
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

    def json_keys(self) -> dict[str, object]:
        """Return the keys of the JSON output, without the time, so that a seed repeats it to the
        byte.
        """
        return {
            **self.size_keys(),
            **attributes(self, "status", "log10", "log10_interval", "trusted", "exact"),
            **attributes(self, "seed", "particles", "runs"),
        }

    def summary_lines(self) -> list[str]:
        lines = []
        if self.exact:
            lines.append("The number is exact, since every partial board was kept.")
        elif self.trusted:
            lines.append("The interval is for 95% confidence.")
        elif self.log10 is not None:
            lines.append(
                "The estimate cannot be trusted, so it has no interval: a few runs carry all the "
                "weight, and the true number may be far larger. Try more --particles."
            )
        elif self.status == "gave_up":
            lines.append(f"{words.NONE_MET}; try more --particles, or solve --limit 1.")

        runs = f"{plural(self.runs, 'run')} of {plural(self.particles, 'particle')}"
        lines.append(f"Seed {self.seed}: {runs}, {words.duration(self.stats.seconds)}.")
        if self.status in ("timeout", "interrupted"):
            found = (
                "no estimate yet" if self.log10 is None else "it is from the runs that had ended"
            )
            lines.append(f"{words.partial(self.status, found)}.")
        return lines


def _number(log10: float, rounding: str) -> str:
    """Write 10 to this power, to three digits if it is large. It may not fit in a float."""
    if log10 < 6:
        return str(max(1, round(10**log10)))
    rounded = Context(prec=3, rounding=rounding).plus(10 ** Decimal(log10))
    return f"{rounded:.2e}".replace("+", "")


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
    if particles is not None:
        particles = whole_number(particles, "particles", least=1)
    problem = as_problem(problem)
    seed = seed_or_fresh(seed)
    jobs = thread_count(jobs)
    run = Run(time_limit, observer, "estimating")
    estimator = Estimator()
    with CatchStop() as ending:
        query = Query(model_of(problem, run), problem=problem)
        runs = Runs(query, unique, seed, jobs, run)
        first = estimator.reach(PRECISE, runs, particles)
        if particles is None and first.met and not first.is_trusted:
            estimator.retry(PRECISE, runs, first)
    return _as_result(estimator.verdict, ending.status, seed, run.stats()).about(problem)


def _as_result(verdict: Verdict | None, ended: Status, seed: int, stats: Stats) -> Estimate:
    """Turn the estimator's verdict into a result. There is none if it stopped before it had one."""
    log10 = interval = None
    is_trusted = is_exact = False
    if verdict is not None and verdict.met:
        log10 = verdict.solutions / math.log(10)
        margin = verdict.margin / math.log(10)
        interval = [log10 - margin, log10 + margin]
        is_trusted = verdict.is_trusted
        is_exact = verdict.is_exact

    status: Status | Literal["estimated"] = ended
    if ended == "complete":
        status = "estimated" if is_trusted else "gave_up"
    return Estimate(
        status=status,
        log10=log10,
        log10_interval=interval,
        trusted=is_trusted,
        exact=is_exact,
        seed=seed,
        particles=verdict.particles if verdict else 0,
        runs=verdict.runs if verdict else 0,
        stats=stats,
    )

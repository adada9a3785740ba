"""How often an engine finds a board over many seeds, and in how many moves."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist, fmean

from cp_queens.search.comparing.benchmark import EngineRun

_Z = NormalDist().inv_cdf(0.975)  # for an interval of 95%


@dataclass(frozen=True)
class SuccessRate:
    """How one engine fared on one problem. A mean is None if no run ended that way."""

    problem: str
    engine: str
    runs: int
    solved: int
    rate: float
    interval: tuple[float, float]  # 95%
    mean_nodes_solved: float | None
    mean_nodes_failed: float | None


def success_rates(runs: Sequence[EngineRun]) -> list[SuccessRate]:
    """Return the rate of each engine on each problem.

    A run with an error, or that Ctrl-C cut short, is neither a success nor a failure.
    """
    runs_of: dict[tuple[str, str], list[EngineRun]] = {}
    for run in runs:
        if run.status not in ("error", "interrupted"):
            runs_of.setdefault((run.problem, run.engine), []).append(run)
    return [_rate(problem, engine, own) for (problem, engine), own in runs_of.items()]


def _rate(problem: str, engine: str, runs: list[EngineRun]) -> SuccessRate:
    solved = [run for run in runs if run.count]
    failed = [run for run in runs if not run.count]
    return SuccessRate(
        problem,
        engine,
        runs=len(runs),
        solved=len(solved),
        rate=len(solved) / len(runs),
        interval=wilson_interval(len(solved), len(runs)),
        mean_nodes_solved=_mean_nodes(solved),
        mean_nodes_failed=_mean_nodes(failed),
    )


def _mean_nodes(runs: list[EngineRun]) -> float | None:
    return fmean(run.stats.nodes for run in runs) if runs else None


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """Return Wilson's score interval for a rate, which is sound near 0 and 1 too."""
    middle = successes + _Z**2 / 2
    half = _Z * sqrt(successes * (trials - successes) / trials + _Z**2 / 4)
    low = (middle - half) / (trials + _Z**2)
    high = (middle + half) / (trials + _Z**2)
    return max(0.0, round(low, 12)), round(high, 12)

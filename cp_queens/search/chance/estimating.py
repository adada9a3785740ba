"""How many runs to make, with how many particles, and what they say together.

The particles of one run share their ancestors, so only the spread between runs shows the error.
Work is counted and never timed, so that a seed gives the same answer every time.
"""

import math
from contextlib import closing
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cp_queens.errors import InputError
from cp_queens.search.chance.runs import RunResult, Runs, log_sum

_FEWEST_RUNS = 4  # for any interval at all
_FEWEST_PARTICLES = 16
_MAX_GROWTH = 8  # of the particles, from one series of runs to the next
_ROUNDING = 1e-9
_RETRY_WORK = 4  # a second try may do so many times the work of the first


class Aim(NamedTuple):
    """How good an estimate should be, and what it may cost."""

    particles: int  # at first, if the work allows
    runs: int  # at least
    margin: float  # it goes on until the interval is so narrow,
    work: float  # or until it has done this much


PRECISE = Aim(particles=2048, runs=32, margin=0.01, work=7e9)
ROUGH = Aim(particles=256, runs=16, margin=math.inf, work=4e9)


class Verdict:
    """What some runs with the same number of particles say together.

    `solutions` and `nodes` are the natural logarithms of the mean estimates. The 95% interval is
    `solutions` plus or minus `margin`.
    """

    def __init__(self, results: list[RunResult], particles: int) -> None:
        self.particles = particles
        self.runs = len(results)
        self.met = sum(result.met for result in results)
        self.is_exact = results[0].is_exact
        self.nodes = _log_mean(np.array([result.log_nodes for result in results]))
        self.solutions = -math.inf
        self.margin = math.inf
        # Kish's effective sample size: how many runs of equal weight these are worth.
        self.effective_runs = 0.0
        if not self.met:
            return
        estimates = np.array([result.log_solutions for result in results])
        self.solutions = _log_mean(estimates)
        ratios = np.exp(estimates - self.solutions)  # of each run's estimate to the mean
        self.effective_runs = self.runs / float(np.mean(ratios**2))
        if self.is_exact:
            self.solutions = math.log(round(math.exp(self.solutions)))
            self.margin = _ROUNDING
        else:
            self.margin = self._margin(ratios)

    def _margin(self, ratios: NDArray[np.float64]) -> float:
        """Return the margin by Student's t, a tenth wider since the estimates are skewed."""
        freedom = self.runs - 1
        t = 1.96 + 2.4 / freedom + 4 / freedom**2
        standard_error = float(ratios.std(ddof=1)) / math.sqrt(self.runs)
        # The rule of three: even runs that all agree may have missed a kind of board that is rarer
        # than 3 in all that they met.
        unseen = min(1, 3 / self.met)
        return math.hypot(1.1 * t * standard_error, unseen)

    @property
    def is_trusted(self) -> bool:
        """Whether the interval can be trusted.

        It cannot if a few runs carry the weight, since heavier ones were then probably missed.
        """
        return self.is_exact or self.effective_runs >= max(12, self.runs / 4)

    @property
    def is_steady(self) -> bool:
        """Whether the runs differ by less than half of their mean."""
        return self.is_exact or self.effective_runs >= 0.8 * self.runs


def _log_mean(logs: NDArray[np.float64]) -> float:
    return log_sum(logs) - math.log(len(logs))


class Estimator:
    """Makes runs until an aim is reached. `verdict` is the best so far, so a stop loses little."""

    def __init__(self) -> None:
        self.verdict: Verdict | None = None
        self._work_left = 0.0
        self._work_per_run = 0.0  # with the latest number of particles

    def reach(self, aim: Aim, runs: Runs, particles: int | None = None) -> Verdict:
        """Return an estimate that meets the aim; or with given `particles`, has its fewest runs."""
        if particles is None:
            particles = _affordable_particles(aim, runs)
            self._work_left = aim.work
        elif particles <= runs.max_particles:
            self._work_left = 0
        else:
            raise InputError(
                f"there is room for {runs.max_particles:,} particles of this problem, and no more"
            )
        while True:
            verdict, growth = self._series(aim, runs, particles)
            if growth is None:
                return verdict
            particles = int(particles * growth)

    def retry(self, aim: Aim, runs: Runs, doubted: Verdict) -> None:
        """Try again after an estimate that cannot be trusted, with as many more particles as a
        fixed amount of work and the memory allow."""
        growth = _RETRY_WORK * aim.work / (aim.runs * self._work_per_run)
        particles = min(int(doubted.particles * max(2, growth)), runs.max_particles)
        if particles > doubted.particles:
            runs.run.observer.notice(
                f"The runs differ too widely to be trusted; trying {particles:,} particles."
            )
            self.reach(aim, runs, particles)

    def _series(self, aim: Aim, runs: Runs, particles: int) -> tuple[Verdict, float | None]:
        """Make runs of one size until they are enough, or until larger ones would do better.

        Return their verdict, and in the second case the factor by which the particles should grow.
        """
        results: list[RunResult] = []
        with closing(runs.results(particles)) as endless:
            while True:
                results.append(next(endless))
                self._account(aim, runs, results)
                if len(results) < _FEWEST_RUNS and not results[0].is_exact:
                    continue
                verdict = Verdict(results, particles)
                if verdict.runs < aim.runs and not verdict.is_exact:
                    # It is no match yet for the verdict of a full series of smaller runs.
                    if self.verdict is None or self.verdict.particles == particles:
                        self.verdict = verdict
                    continue
                self.verdict = verdict
                is_narrow = verdict.is_steady and verdict.margin <= aim.margin
                if verdict.is_exact or is_narrow or self._work_left <= 0:
                    return verdict, None
                # Where runs differ widely, larger ones help more than further ones.
                affordable = self._work_left / sum(result.work for result in results)
                growth = min(_MAX_GROWTH, affordable, runs.max_particles / particles)
                if not verdict.is_steady and growth >= 2:
                    return verdict, growth

    def _account(self, aim: Aim, runs: Runs, results: list[RunResult]) -> None:
        """Charge the work of the latest run, and report the progress."""
        self._work_left -= results[-1].work
        self._work_per_run = sum(result.work for result in results) / len(results)
        if self._work_left > 0:
            runs.run.done = 1 - self._work_left / aim.work
        else:  # only the fewest runs are still owed
            runs.run.done = len(results) / aim.runs


def _affordable_particles(aim: Aim, runs: Runs) -> int:
    """Return the aim's number of particles, or fewer if the work or the memory would not do."""
    work_per_particle = max(1, runs.tree.tables.most) * runs.tree.cost
    affordable = max(_FEWEST_PARTICLES, aim.work / (aim.runs * work_per_particle))
    return int(min(aim.particles, affordable, runs.max_particles))

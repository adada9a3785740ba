"""How many runs to make, with how many particles, and what they say together.

The particles of one run share their ancestors, so only the spread between runs shows the error.
Work is counted and never timed, so that a seed gives the same answer every time.
"""

import math
from contextlib import closing
from typing import NamedTuple

import numpy as np

from cp_queens.errors import InputError
from cp_queens.search.chance.runs import MAX_BYTES, Harvest, Runs, log_sum

_FEWEST_RUNS = 4  # for any interval at all
_ROUNDING = 1e-9
_RETRY_WORK = 4  # a second try may do so many times the work of the first


class Aim(NamedTuple):
    particles: int  # at first, if the work allows
    runs: int  # at least
    margin: float  # it goes on until the interval is so narrow,
    work: float  # or until it has done this much


PRECISE, ROUGH = Aim(2048, 32, 0.01, 7e9), Aim(256, 16, math.inf, 4e9)


class Verdict:
    """On some runs with the same number of particles. All sizes are natural logarithms."""

    def __init__(self, harvests: list[Harvest], particles: int) -> None:
        self.particles, self.runs = particles, len(harvests)
        self.met, self.is_exact = sum(each.met for each in harvests), harvests[0].is_whole
        self.nodes = log_sum(np.array([each.log_nodes for each in harvests])) - math.log(self.runs)
        self.solutions, self.margin, self.carriers = -math.inf, math.inf, 0.0
        if not self.met:
            return
        logs = np.array([each.log_solutions for each in harvests])
        self.solutions = log_sum(logs) - math.log(self.runs)
        ratios = np.exp(logs - self.solutions)
        self.carriers = self.runs / float(np.mean(ratios**2))  # the effective number of runs
        if self.is_exact:
            self.solutions, self.margin = math.log(round(math.exp(self.solutions))), _ROUNDING
        else:
            # Student's t, a tenth wider since totals are skewed. Even runs that all agree may have
            # missed a kind of board that is rarer than 3 in all that they met.
            t = 1.96 + 2.4 / (self.runs - 1) + 4 / (self.runs - 1) ** 2
            error = float(ratios.std(ddof=1)) / math.sqrt(self.runs)
            self.margin = math.hypot(1.1 * t * error, min(1, 3 / self.met))

    @property
    def is_trusted(self) -> bool:
        """If a few runs carry the weight, heavier ones are likely to have been missed."""
        return self.is_exact or self.carriers >= max(12, self.runs / 4)

    @property
    def is_steady(self) -> bool:
        """Whether runs differ by less than half of their mean."""
        return self.is_exact or self.carriers >= 0.8 * self.runs


class Estimator:
    """`verdict` is the best so far."""

    def __init__(self) -> None:
        self.verdict: Verdict | None = None
        self._work_per_run = 0.0  # with the latest number of particles

    def retry(self, aim: Aim, runs: Runs, doubted: Verdict) -> None:
        """Try again after an estimate that cannot be trusted, with as many more particles as a
        fixed amount of work and the memory allow."""
        growth = _RETRY_WORK * aim.work / (aim.runs * self._work_per_run)
        particles = min(int(doubted.particles * max(2, growth)), MAX_BYTES // runs.tree.bytes)
        if particles > doubted.particles:
            runs.run.observer.notice(
                f"The runs differ too widely to be trusted; trying {particles:,} particles."
            )
            self.reach(aim, runs, particles)

    def reach(self, aim: Aim, runs: Runs, particles: int | None = None) -> Verdict:
        """Given a number of particles, it makes just the fewest runs."""
        tree, room = runs.tree, MAX_BYTES // runs.tree.bytes
        if particles is None:
            affordable = aim.work / (aim.runs * max(1, tree.tables.most) * tree.cost)
            particles, left = int(min(aim.particles, max(16, affordable), room)), aim.work
        elif particles <= room:
            left = 0
        else:
            raise InputError(f"there is room for {room:,} particles of this problem, and no more")
        while True:
            harvests: list[Harvest] = []
            with closing(runs.harvests(particles)) as more:
                for harvest in more:
                    harvests.append(harvest)
                    left -= harvest.work
                    self._work_per_run = sum(each.work for each in harvests) / len(harvests)
                    runs.run.done = 1 - max(0, left) / aim.work or len(harvests) / aim.runs
                    if len(harvests) < _FEWEST_RUNS and not harvests[0].is_whole:
                        continue
                    verdict = Verdict(harvests, particles)
                    is_full = verdict.is_exact or verdict.runs >= aim.runs
                    if is_full or not self.verdict or self.verdict.particles == particles:
                        self.verdict = verdict
                    if not is_full:
                        continue
                    if verdict.is_exact or left <= 0:
                        return verdict
                    if verdict.is_steady and verdict.margin <= aim.margin:
                        return verdict
                    # Where runs differ widely, larger ones help more than further ones.
                    growth = min(8, left / sum(each.work for each in harvests), room / particles)
                    if not verdict.is_steady and growth >= 2:
                        particles = int(particles * growth)
                        break

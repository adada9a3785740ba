"""Independent runs of particles (sequential Monte Carlo), on threads.

A run grows partial boards a piece at a time, and keeps only so many. Those that it keeps carry the
weight of the rest, so the weight of its solutions is an unbiased estimate of their number.
"""

import math
import secrets
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import Future, wait
from contextlib import closing
from functools import partial
from importlib import import_module
from itertools import count
from threading import Event
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from cp_queens.engines import catalog
from cp_queens.problems.board import Batch
from cp_queens.search.listing.sieve import Sieve
from cp_queens.search.query import Query
from cp_queens.search.run.run import Run, Stopped, checked_seed
from cp_queens.threads import TICK, Crew, Returned

if TYPE_CHECKING:  # Numba is imported only when a run needs it
    from cp_queens.engines.native.particles.tree import ParticleTree

Steps: TypeAlias = Generator[None, None, Returned]

MAX_BYTES = 2**29  # of the particles of all the runs that are under way
_WORK_PER_STEP, _WORK_PER_CALL = 60_000, 5_000  # what Python adds, and a user's Python


def seed_or_fresh(seed: object) -> int:
    return secrets.randbelow(10**9) if (given := checked_seed(seed)) is None else given


class Harvest(NamedTuple):
    """Of one run."""

    log_solutions: float
    log_nodes: float  # of a search that lists them all
    met: int  # solutions
    is_whole: bool  # it passed over no move, so its number is exact
    nodes: int
    work: int  # in about nanoseconds
    board: Batch  # one of its solutions, drawn by weight; or none


class Runs:
    def __init__(self, query: Query, unique: bool, seed: int, jobs: int, run: Run) -> None:
        self.run, self.jobs, self._seed, self._series = run, jobs, seed, count()
        self.sieve = Sieve(catalog.engine("backtrack"), query, unique=unique)
        with run.off_the_clock():
            trees = run.call(lambda: import_module("cp_queens.engines.native.particles.tree"))
            self.tree: ParticleTree = run.call(lambda: trees.load(query.model, run.observer))

    def chance(self) -> np.random.Generator:
        return np.random.default_rng([next(self._series), 0, self._seed])

    def repeat(
        self, task: Callable[[np.random.Generator], Steps[Returned]], particles: int
    ) -> Generator[Returned, None, None]:
        """Without end, and in the same order for any number of threads."""
        series, pending = next(self._series), deque[tuple[Crew, Future[Returned]]]()
        jobs = max(1, min(self.jobs, MAX_BYTES // (particles * self.tree.bytes)))
        try:
            for index in count():
                crew, steps = Crew(), task(np.random.default_rng([series, index, self._seed]))
                pending.append((crew, crew.start(partial(_finish, steps, crew.stop))))
                while len(pending) >= jobs:
                    self.run.check()
                    if wait([pending[0][1]], TICK).done:
                        yield pending.popleft()[1].result()
        finally:
            for crew, _ in pending:
                crew.stop.set()
            for crew, _ in pending:
                crew.close()

    def harvests(self, particles: int) -> Generator[Harvest, None, None]:
        with closing(self.repeat(lambda chance: self._one(particles, chance), particles)) as each:
            for harvest in each:
                self.run.add_effort({"nodes": harvest.nodes})
                yield harvest

    def _one(self, most: int, chance: np.random.Generator) -> Steps[Harvest]:
        tree, particles, weights = self.tree, self.tree.root, np.zeros(1)
        board = tree.model.as_stated(tree.boards(particles.path[:0]))
        total, size, met, is_whole, nodes, work = -math.inf, -math.inf, 0, True, 0, 0
        while len(weights):
            size = np.logaddexp(size, log_sum(weights))
            nodes, work = nodes + len(weights), work + _WORK_PER_STEP + tree.cost * len(weights)
            if len(found := np.flatnonzero(particles.is_solution)) and not self.sieve.keeps_all:
                work += _WORK_PER_CALL * len(found)
                found = found[(yield from self._passes(tree.boards(particles.path[found])))]
            if len(found):
                added, met = log_sum(weights[found]), met + len(found)
                total = np.logaddexp(total, added)
                if chance.random() < math.exp(added - total):
                    pick = chance.choice(found, 1, p=np.exp(weights[found] - added))
                    board = tree.model.as_stated(tree.boards(particles.path[pick]))
            is_whole &= bool(particles.moves.sum() <= most)
            particles, weights = tree.thinned(particles, weights, most, chance)
            yield
        return Harvest(float(total), float(size), met, is_whole, nodes, work, board)

    def sifted(self, boards: Batch) -> Steps[Batch]:
        """Those that a user's Python and --unique let through, as the problem states them."""
        kept = []
        for batch in self.sieve.sifted(each for each in [boards]):
            kept.append(batch)
            yield
        return np.concatenate(kept)

    def _passes(self, boards: Batch) -> Steps[NDArray[np.bool_]]:
        kept = set(map(bytes, (yield from self.sifted(boards))))
        return np.array([bytes(each) in kept for each in self.tree.model.as_stated(boards)])


def _finish(steps: Steps[Returned], stop: Event) -> Returned:
    try:
        while not stop.is_set():
            next(steps)
    except StopIteration as end:
        return cast(Returned, end.value)
    raise Stopped("interrupted")


def log_sum(logs: NDArray[np.float64]) -> float:
    return float(logs.max() + math.log(np.exp(logs - logs.max()).sum()))

"""Sequential Monte Carlo: independent runs of particles down the search tree.

A particle is a partial board with a weight. A run starts from the empty board, and gives every
particle one more piece at each step. Where there are too many children, it resamples: it keeps only
so many, and those carry the weight of the rest. So the total weight of the solutions that a run
meets is an unbiased estimate of their number. Weights are kept as natural logarithms.
"""

import itertools
import math
import secrets
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cp_queens.engines import catalog
from cp_queens.problems.board import Batch
from cp_queens.search.listing.filtering import SolutionFilter
from cp_queens.search.query import Query
from cp_queens.search.run.ordered import ordered_map
from cp_queens.search.run.run import Run, checked_seed
from cp_queens.threads import Returned

if TYPE_CHECKING:  # Numba is imported only when a run needs it
    from cp_queens.engines.native.particles.tree import ParticleTree

Steps: TypeAlias = Generator[None, None, Returned]
"""Work that yields now and then, so that it can be stopped, and returns its result."""

MAX_BYTES = 2**29  # of the particles of all the runs that are under way

# Work is counted in about nanoseconds.
_WORK_PER_STEP = 60_000  # what Python adds to the kernel
_WORK_PER_CALL = 5_000  # of a user's Python


def seed_or_fresh(seed: object) -> int:
    """Return the seed that a user gave, or else a random one."""
    given = checked_seed(seed)
    return secrets.randbelow(10**9) if given is None else given


class RunResult(NamedTuple):
    """What one run of particles has found."""

    log_solutions: float  # its estimate of their number
    log_nodes: float  # its estimate of the nodes in a search that lists them all
    met: int  # how many solutions it met
    is_exact: bool  # it never had to resample
    nodes: int
    work: int
    board: Batch  # one of its solutions, drawn by weight; empty if it met none


class Runs:
    """Makes random runs down the tree of one problem, all from one seed."""

    def __init__(self, query: Query, unique: bool, seed: int, jobs: int, run: Run) -> None:
        self.run = run
        self.jobs = jobs
        self.filter = SolutionFilter(catalog.engine("backtrack"), query, unique=unique)
        self._seed = seed
        self._series = itertools.count()  # each use of chance gets a number, and so its own draws
        with run.off_the_clock():
            trees = run.call(lambda: import_module("cp_queens.engines.native.particles.tree"))
            self.tree: ParticleTree = run.call(lambda: trees.load(query.model, run.observer))

    @property
    def max_particles(self) -> int:
        """How many particles there is memory for."""
        return MAX_BYTES // int(self.tree.bytes)

    def chance(self) -> np.random.Generator:
        """Return a random generator that is independent of all the earlier ones."""
        return np.random.default_rng([next(self._series), 0, self._seed])

    def repeat(
        self, task: Callable[[np.random.Generator], Steps[Returned]], particles: int
    ) -> Generator[Returned, None, None]:
        """Yield the results of a random task without end, the same for any number of threads.

        The task holds so many `particles`, which limits how many threads there is memory for.
        """
        series = next(self._series)
        jobs = max(1, min(self.jobs, self.max_particles // particles))

        def work(index: int) -> Generator[Returned | None, None, None]:
            result = yield from task(np.random.default_rng([series, index, self._seed]))
            yield result

        yield from ordered_map(work, itertools.count(), self.run, jobs=jobs, ahead=jobs)

    def results(self, particles: int) -> Generator[RunResult, None, None]:
        """Yield the results of runs with so many particles, without end."""
        with closing(self.repeat(partial(self._one_run, particles), particles)) as results:
            for result in results:
                self.run.add_effort({"nodes": result.nodes})
                yield result

    def _one_run(self, most: int, chance: np.random.Generator) -> Steps[RunResult]:
        tree = self.tree
        particles = tree.root
        weights = np.zeros(1)
        board = tree.model.as_stated(tree.boards(particles.path[:0]))
        log_solutions = log_nodes = -math.inf
        met = nodes = work = 0
        is_exact = True
        while len(weights):
            log_nodes = np.logaddexp(log_nodes, log_sum(weights))
            nodes += len(weights)
            work += _WORK_PER_STEP + tree.cost * len(weights)

            found = np.flatnonzero(particles.is_solution)
            if len(found) and not self.filter.keeps_all:
                work += _WORK_PER_CALL * len(found)
                is_kept = yield from self._are_kept(tree.boards(particles.path[found]))
                found = found[is_kept]
            if len(found):
                met += len(found)
                log_found = log_sum(weights[found])
                log_solutions = np.logaddexp(log_solutions, log_found)
                # Reservoir sampling: these replace the board so far by their share of the weight.
                if chance.random() < math.exp(log_found - log_solutions):
                    drawn = chance.choice(found, 1, p=np.exp(weights[found] - log_found))
                    board = tree.model.as_stated(tree.boards(particles.path[drawn]))

            if particles.moves.sum() > most:
                is_exact = False
            particles, weights = tree.thinned(particles, weights, most, chance)
            yield
        return RunResult(float(log_solutions), float(log_nodes), met, is_exact, nodes, work, board)

    def kept(self, boards: Batch) -> Steps[Batch]:
        """Return the boards that pass a user's Python and --unique, as the problem states them."""
        kept = []
        for batch in self.filter.apply_to_batch(boards):
            kept.append(batch)
            yield
        return np.concatenate(kept)

    def _are_kept(self, boards: Batch) -> Steps[NDArray[np.bool_]]:
        kept = yield from self.kept(boards)
        keys = set(map(bytes, kept))
        return np.array([bytes(board) in keys for board in self.tree.model.as_stated(boards)])


def log_sum(logs: NDArray[np.float64]) -> float:
    """Return the logarithm of a sum from those of its terms, without overflow (log-sum-exp)."""
    return float(logs.max() + math.log(np.exp(logs - logs.max()).sum()))

"""Exactly uniform solutions by rejection sampling.

A trial walks down the tree. At each depth it draws a number below a bound on the moves, and fails
if there is no such move. The bounds are fixed at its start, so every path from there is as likely.

Most trials would share their first moves. So the top of the tree is grown in full, once, and trials
start from its leaves. Each leaf is drawn in proportion to the product of its bounds, which evens
out the chances of the paths below different leaves.
"""

import math
from contextlib import closing
from functools import partial

import numpy as np
from numpy.typing import NDArray

from cp_queens.engines.protocols import Batches
from cp_queens.problems.board import Batch
from cp_queens.search.chance.runs import Runs, Steps, log_sum

# The limits on the particles that are held at once.
_MAX_BYTES = 2**26
_MAX_WORK = 10**8


class Rejection:
    """Draws solutions by random trials.

    A trial gives any particular solution with a chance of 1 in exp(`log_outcomes`).

    The top of the tree has at most `most_leaves` leaves; by default, as many as there is room for.
    """

    def __init__(self, runs: Runs, most_leaves: int | None = None) -> None:
        self._runs = runs
        self._tree = tree = runs.tree
        if not tree.model.by_rows:
            self._tree = tree = type(tree)(tree.model, even=True)
        self._room = max(1, min(_MAX_BYTES // tree.bytes, _MAX_WORK // tree.cost))
        top_depth = self._grow_top(most_leaves or self._room)
        self._starts = np.flatnonzero(self._top.moves | self._top.is_solution)
        self._depths = range(top_depth, tree.tables.most + 1)
        self._sizes = np.arange(tree.tables.fewest, tree.tables.most + 1)  # numbers of pieces
        self._bounds = self._most_moves()

        log_odds = self._log_odds()
        self.log_outcomes = log_sum(log_odds)
        self._cumulative_odds = np.exp(log_odds - self.log_outcomes).cumsum()

    def _grow_top(self, most_leaves: int) -> int:
        """Grow whole levels of the tree while they fit, and return the depth of the last."""
        self._top = self._tree.root
        depth = 0
        while depth < self._tree.tables.fewest and self._top.moves.sum() <= most_leaves:
            # Every child is kept, so the weights and the random generator play no part.
            weights = np.zeros(len(self._top.moves))
            chance = np.random.default_rng(0)
            self._top, _ = self._tree.thinned(self._top, weights, most_leaves, chance)
            depth += 1
        return depth

    def _most_moves(self) -> NDArray[np.int32]:
        """Return a bound on the number of moves, for each start and each depth from there on."""
        tree = self._tree
        added = np.arange(len(self._depths), dtype=np.int32)  # pieces, since the start
        if not tree.model.by_rows:  # each piece closes its own square at least
            return (self._top.moves[self._starts, None].astype(np.int32) - added).clip(0)
        # After k more queens, one of the k + 1 rows that are now scarcest is still to be filled.
        rows = tree.tables.most
        choices = self._top.choices[self._starts, :rows]
        is_filled = self._top.wanted[self._starts, :rows] == 0
        order = np.argsort(choices + tree.tables.delays[:rows] + 3 * rows * is_filled)
        scarcest = np.take_along_axis(choices, order[:, : len(added) - 1], axis=1)
        free_columns = added[::-1]
        return np.minimum(np.pad(scarcest, ((0, 0), (0, 1))), free_columns)

    def _log_odds(self) -> NDArray[np.float64]:
        """Return the log odds with which a trial picks each start and each number of pieces."""
        factors = np.insert(self._bounds, 0, 1, axis=1)
        with np.errstate(divide="ignore"):
            log_paths = np.log(factors, dtype=float).cumsum(axis=1)
        log_odds: NDArray[np.float64] = log_paths[:, self._sizes[0] - self._depths[0] : -1]
        model = self._tree.model
        if not model.by_rows:  # a position lies below each order of the pieces that were not placed
            log_odds -= [math.lgamma(1 + size - len(model.placed)) for size in self._sizes]
        return log_odds

    def boards(self, expected_trials: float) -> Batches:
        """Yield uniform solutions without end. `expected_trials` sets the size of a round."""
        trials = int(min(64 + expected_trials, self._room // 4 + 1))
        with closing(self._runs.repeat(partial(self._round, trials), trials)) as rounds:
            for boards, nodes in rounds:
                self._runs.run.add_effort({"nodes": nodes})
                yield boards

    def _round(self, trials: int, chance: np.random.Generator) -> Steps[tuple[Batch, int]]:
        """Make so many trials side by side. Return the solutions, and the number of nodes."""
        tree = self._tree
        starts, sizes = self._draw_starts(trials, chance)
        particles = self._top
        current = self._starts[starts]  # each trial's particle
        boards = []
        nodes = 0
        for depth, bounds in zip(self._depths, self._bounds.T, strict=True):
            has_won = (sizes == depth) & (particles.is_solution[current] > 0)
            boards.append(tree.boards(particles.path[current[has_won]]))
            moves = chance.integers(bounds[starts].clip(1))
            survivors = np.flatnonzero((sizes > depth) & (moves < particles.moves[current]))
            if not len(survivors):
                break
            particles = tree.grow(particles, current[survivors], moves[survivors], depth + 1)
            starts = starts[survivors]
            sizes = sizes[survivors]
            current = np.arange(len(survivors))
            nodes += len(survivors)
            yield
        solutions = yield from self._runs.kept(chance.permutation(np.concatenate(boards)))
        return solutions, nodes

    def _draw_starts(
        self, trials: int, chance: np.random.Generator
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Return each trial's start, and the number of pieces at which it will end."""
        # Memory is read much quicker in order; the boards are shuffled at the end of the round.
        draws = np.sort(chance.random(trials)) * self._cumulative_odds[-1]
        picks = np.searchsorted(self._cumulative_odds, draws, "right")
        starts, size_indexes = np.divmod(picks, len(self._sizes))
        return starts, self._sizes[size_indexes]

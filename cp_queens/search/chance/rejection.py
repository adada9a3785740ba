"""Exactly uniform solutions by rejection.

A trial walks down the tree. At each depth it draws a number below a bound on the moves, and fails
if there is no such move. The bounds are fixed at its start, so every path from there is as likely.
"""

import math
from contextlib import closing
from functools import partial

import numpy as np
from numpy.typing import NDArray

from cp_queens.engines.protocols import Batches
from cp_queens.problems.board import Batch
from cp_queens.search.chance.runs import Runs, Steps, log_sum

_TOP_BYTES, _TOP_WORK = 2**26, 10**8


class Rejection:
    """The top of the tree is grown once, and trials start from its live ends. A trial gives any one
    solution with a chance of one in exp(`log_outcomes`)."""

    def __init__(self, runs: Runs) -> None:
        model, self._runs = runs.tree.model, runs
        tree = self._tree = runs.tree if model.by_rows else type(runs.tree)(model, even=True)
        fewest, most, top, depth = tree.tables.fewest, tree.tables.most, tree.root, 0
        self._room = max(1, min(_TOP_BYTES // tree.bytes, _TOP_WORK // tree.cost))
        while depth < fewest and top.moves.sum() <= self._room:
            weights, chance = np.zeros(len(top.moves)), np.random.default_rng(0)  # neither is used
            top, depth = tree.thinned(top, weights, self._room, chance)[0], depth + 1
        self._top, self._starts = top, np.flatnonzero(top.moves | top.is_solution)
        self._depths, self._sizes = range(depth, most + 1), np.arange(fewest, most + 1)
        self._bounds = self._most_moves()

        # A trial draws its start and its number of pieces, with odds that even out the bounds.
        with np.errstate(divide="ignore"):
            log_odds = np.log(np.insert(self._bounds, 0, 1, axis=1), dtype=float).cumsum(axis=1)
        log_odds = log_odds[:, fewest - depth : -1]
        if not model.by_rows:  # a position lies below each order of the pieces that were not placed
            log_odds -= [math.lgamma(1 + size - len(model.placed)) for size in self._sizes]
        self.log_outcomes = log_sum(log_odds)
        self._odds = np.exp(log_odds - self.log_outcomes).cumsum()

    def _most_moves(self) -> NDArray[np.int32]:
        """For each start, and each depth from there on."""
        tree, top, starts = self._tree, self._top, self._starts
        taken = np.arange(len(self._depths), dtype=np.int32)
        if not tree.model.by_rows:  # each piece closes its own square at least
            return (top.moves[starts, None].astype(np.int32) - taken).clip(0)
        # After k more queens, one of the k + 1 rows that are now scarcest is still to be filled.
        rows = tree.tables.most
        choices, is_filled = top.choices[starts, :rows], top.wanted[starts, :rows] == 0
        order = np.argsort(choices + tree.tables.delays[:rows] + 3 * rows * is_filled)
        scarcest = np.take_along_axis(choices, order[:, : len(taken) - 1], axis=1)
        return np.minimum(np.pad(scarcest, ((0, 0), (0, 1))), taken[::-1])

    def boards(self, expected_trials: float) -> Batches:
        trials = int(min(64 + expected_trials, self._room // 4 + 1))
        with closing(self._runs.repeat(partial(self._try, trials), trials)) as rounds:
            for boards, nodes in rounds:
                self._runs.run.add_effort({"nodes": nodes})
                yield boards

    def _try(self, trials: int, chance: np.random.Generator) -> Steps[tuple[Batch, int]]:
        # Memory is read much quicker in order; the boards are shuffled at the end.
        luck = np.sort(chance.random(trials)) * self._odds[-1]
        starts, sizes = np.divmod(np.searchsorted(self._odds, luck, "right"), len(self._sizes))
        tree, particles, nodes, boards = self._tree, self._top, 0, []
        at, sizes = self._starts[starts], self._sizes[sizes]
        for depth, bounds in zip(self._depths, self._bounds.T, strict=True):
            has_won = (sizes == depth) & (particles.is_solution[at] > 0)
            boards.append(tree.boards(particles.path[at[has_won]]))
            moves = chance.integers(bounds[starts].clip(1))
            if not len(going := np.flatnonzero((sizes > depth) & (moves < particles.moves[at]))):
                break
            particles = tree.grow(particles, at[going], moves[going], depth + 1)
            starts, sizes, at = starts[going], sizes[going], np.arange(len(going))
            nodes += len(going)
            yield
        return (yield from self._runs.sifted(chance.permutation(np.concatenate(boards)))), nodes

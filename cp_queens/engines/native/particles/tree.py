"""The search tree in which particles grow, as the tasks use it."""

from copy import copy

import numpy as np

from cp_queens.engines.native import bits
from cp_queens.engines.native.intervals import new_intervals
from cp_queens.engines.native.jit.compiling import Floats, Words
from cp_queens.engines.native.jit.kernels import loading
from cp_queens.engines.native.particles import kernel
from cp_queens.engines.native.particles.kernel import Constraints, Particles, Shorts
from cp_queens.engines.native.particles.tables import (
    SetModel,
    make_particle_tables,
    sets_of_grid,
    sets_of_rows,
)
from cp_queens.engines.native.rows.tables import OpenBoard
from cp_queens.errors import InputError
from cp_queens.model.constraints import ExactlyOne
from cp_queens.model.model import Model
from cp_queens.model.rewriting import restricted
from cp_queens.observer import Observer
from cp_queens.problems.board import Batch

MAX_ROWS = 200  # the attacks take a bit for each pair of squares, which is then 200 MB


class ParticleTree:
    """A model's search tree.

    An `even` tree of a grid branches on no quota but the placed pieces, so that all the solutions
    of one size lie at the end of equally many paths. On rows, each has just one path.

    Attributes:
        root: One particle, the board without pieces.
        bytes: About the size of one particle.
        cost: The work of growing one, in about nanoseconds.
    """

    def __init__(self, model: Model, *, even: bool = False) -> None:
        self._board: OpenBoard | None = None
        if model.by_rows:
            if model.open_rows > MAX_ROWS:
                raise InputError(
                    f"sample and estimate take at most {MAX_ROWS} rows without a placed queen, not "
                    f"{model.open_rows:,}; solve --limit K --seed N gives boards of any size, "
                    "which are not uniform"
                )
            model = restricted(model, [ExactlyOne])
            self._board = OpenBoard(model)
        self.model = model
        sets = sets_of_rows(self._board) if self._board else sets_of_grid(model, even)
        self.tables = make_particle_tables(sets)
        self._constraints = _make_constraints(sets)
        self._words = sets.attacks.shape[1]
        self._sets = len(sets.sets)
        self._quotas_and_covers = len(sets.quotas) + len(sets.covers)
        self.root = self._make_root(sets)
        self.bytes = 8 * (self._words + 16) + 2 * (self._sets + self._quotas_and_covers + sets.most)
        self.cost = self._estimate_cost(sets)

    def _make_root(self, sets: SetModel) -> Particles:
        is_open = sets.is_open.copy()
        for quota in sets.quotas:
            if quota.pieces <= 0:
                is_open[list(quota.squares)] = False
        wanted = np.array(
            [quota.pieces for quota in sets.quotas] + [1] * len(sets.covers), np.int64
        )
        blank = self._empty(1, 0)
        blank.open[:] = bits.packed([np.flatnonzero(is_open)], len(is_open))
        sets_of_open_squares = self.tables.sets_of[is_open].ravel()
        blank.choices[:] = np.bincount(sets_of_open_squares, minlength=self._sets + 1)
        blank.wanted[:] = wanted.clip(0)
        first = np.zeros(1, np.int64)
        root = self.grow(blank, first, first, depth=0)
        if self.model.impossible_queens or sets.fewest > sets.most or (wanted < 0).any():
            root.moves[:] = 0
            root.is_solution[:] = 0
        return root

    def _estimate_cost(self, sets: SetModel) -> int:
        memberships = sum(map(len, sets.sets))
        cost: int = 150 + self.bytes // 3 + 3 * memberships // max(1, sets.most)
        cost += 3 * self._quotas_and_covers + 10 * len(sets.covers)
        if sets.program:
            cost += 4 * len(sets.program.operands) + 8 * len(sets.program.steps)
        return cost

    def _empty(self, count: int, depth: int) -> Particles:
        """Return room for so many particles of so many pieces."""
        quota, moves, orders, is_solution = np.empty((4, count), np.int64)
        return Particles(
            open=np.empty((count, self._words), np.int64),
            path=np.empty((count, depth), np.uint16),
            choices=np.empty((count, self._sets + 1), np.uint16),
            wanted=np.empty((count, self._quotas_and_covers), np.uint16),
            quota=quota,
            moves=moves,
            orders=orders,
            is_solution=is_solution,
            heuristic=np.empty(count),
        )

    def grow(self, old: Particles, parents: Words, moves: Words, depth: int) -> Particles:
        """Return the particles that each parent's move leads to, which have `depth` pieces."""
        constraints = self._constraints
        if constraints:  # each thread needs room of its own
            program, intervals, values = constraints
            constraints = Constraints(program, copy(intervals), values.copy())
        new = self._empty(len(parents), depth)
        kernel.grow(self.tables, constraints, old, parents, moves, new)
        return new

    def thinned(
        self, old: Particles, weights: Floats, most: int, chance: np.random.Generator
    ) -> tuple[Particles, Floats]:
        """Return the next particles, and the logarithms of their weights. They are all the children
        if there are no more than `most`, and else about so many, drawn by weight and heuristic."""
        children = int(old.moves.sum())
        if children <= most:
            expected, room = old.moves.astype(float), children
        else:
            expected, room = self._expected_picks(old, weights, most), most + 1
        picks, new_weights = np.empty((2, room), np.int64), np.empty(room)
        uniform = chance.random(len(expected) + 1)
        count = kernel.resample(old, expected, weights, uniform, picks, new_weights)
        parents, moves = picks[0, :count], picks[1, :count]
        return self.grow(old, parents, moves, old.path.shape[1] + 1), new_weights[:count]

    def _expected_picks(self, old: Particles, weights: Floats, total: int) -> Floats:
        """Share out so many children among the living parents."""
        # The sets of a grid overlap, so its heuristic counts the same risk several times.
        scores = weights + old.heuristic * (1 if self._board else 0.5)
        scores[old.moves == 0] = -np.inf
        shares: Floats = np.exp(scores - scores.max())
        shares *= total / shares.sum()
        return shares

    def boards(self, paths: Shorts) -> Batch:
        """Return the boards at the ends of some paths, coded as an engine gives them."""
        model, board = self.model, self._board
        paths = np.sort(paths, axis=1)
        boards = np.zeros((len(paths), model.layout.width), np.int32)
        if board:
            boards[:, list(model.column_of)] = list(model.column_of.values())
            rows, columns = np.divmod(paths, max(1, len(board.rows)))
            np.put_along_axis(boards, board.rows[rows], board.columns[columns], axis=1)
        else:
            boards[:, : paths.shape[1]] = paths + 1
        return boards


def _make_constraints(sets: SetModel) -> Constraints | None:
    if sets.program is None:
        return None
    intervals = new_intervals(sets.program)
    for variable in range(len(sets.is_open) // len(sets.values)):
        intervals[variable].high = sets.values[-1]
    return Constraints(sets.program, intervals, sets.program.registers)


def load(model: Model, observer: Observer) -> ParticleTree:
    """Return a model's tree, with all that it needs loaded."""
    with loading(observer):
        tree = ParticleTree(model)
        tree.thinned(tree.root, np.zeros(1), 1, np.random.default_rng(0))
    return tree

"""A model as the tree in which particles grow. Rows and grids differ only in how it is set up."""

from collections.abc import Collection, Sequence
from copy import copy
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cp_queens.engines.native.interpreter import UNDEFINED, Program, assemble
from cp_queens.engines.native.jit.compiling import Words, announcing_compilation
from cp_queens.engines.native.particles.kernel import (
    LOG_UNIT,
    NEVER,
    UNROLLED,
    Needs,
    Particles,
    Shorts,
    Terrain,
    grow,
    thin,
)
from cp_queens.engines.native.rows.lagrangian import Floats
from cp_queens.engines.native.rows.rules import SortedRules
from cp_queens.engines.native.rows.tables import OpenBoard, Terms
from cp_queens.engines.native.squares import bits
from cp_queens.engines.native.squares.propagators import new_machine
from cp_queens.engines.native.squares.rules import SquareRules
from cp_queens.engines.native.squares.tables import Expressions, make_tables
from cp_queens.engines.protocols import Job
from cp_queens.errors import InputError
from cp_queens.expressions.tree import postorder
from cp_queens.model.constraints import ExactlyOne
from cp_queens.model.model import Model
from cp_queens.model.rewriting import restricted
from cp_queens.observer import Observer
from cp_queens.problems.board import Batch
from cp_queens.problems.pieces import COLUMN, ROW

MAX_ROWS = 200  # the attacks take a bit for each pair of squares, which is then 200 MB


class Need(NamedTuple):
    squares: Collection[int]
    pieces: int
    delay: int


class Ground(NamedTuple):
    """A model in the kernel's numbers for squares."""

    is_open: NDArray[np.bool_]
    attacks: Words
    quotas: list[Need]
    covers: Sequence[Collection[int]]
    lines: Sequence[Collection[int]]
    fewest: int
    most: int
    values: Words
    program: Program | None


class ParticleTree:
    """`cost` is the work on one particle, in about nanoseconds, and `bytes` is its size.

    An `even` tree of a grid branches on no quota but the placed pieces, so that all the solutions
    of one size lie at the end of equally many paths. On rows, each has just one path.
    """

    def __init__(self, model: Model, *, even: bool = False) -> None:
        if model.by_rows and model.open_rows > MAX_ROWS:
            raise InputError(
                f"sample and estimate take at most {MAX_ROWS} rows without a placed queen, not "
                f"{model.open_rows:,}; solve --limit K --seed N gives boards of any size, which "
                "are not uniform"
            )
        if model.by_rows:
            model = restricted(model, [ExactlyOne])
        self.model, self._board = model, OpenBoard(model) if model.by_rows else None
        ground = _of_rows(self._board) if self._board else _of_squares(model, even)
        is_open, attacks, quotas, covers, lines, fewest, most, values, program = ground
        size, each = len(is_open), np.arange(len(is_open))
        attacks[each, each >> 6] |= 1 << (each & 63)
        for quota in quotas:
            is_open[list(quota.squares)] &= quota.pieces > 0
        sets = [*(quota.squares for quota in quotas), *covers, *lines]
        if max(size, len(sets)) >= 2**16:
            raise InputError("sample and estimate take at most 65,535 squares, lines and counts")
        owners, squares = bits.pairs_of(sets)
        owners, squares = owners[np.argsort(squares, kind="stable")], np.sort(squares)
        places = np.arange(len(squares)) - np.searchsorted(squares, squares)
        blocks = 1 + places.max(initial=-1) // UNROLLED
        of_square = np.full((size, UNROLLED * blocks), len(sets), np.uint16)
        of_square[squares, places] = owners
        needs = Needs(
            bits.packed([*sets[: len(quotas)], range(size)], size),
            np.array([quota.delay for quota in quotas], np.int64),
            of_square,
            (LOG_UNIT * np.log(np.arange(size + 2).clip(1)).cumsum()).astype(np.int64),
        )
        self.terrain = Terrain(attacks, needs, fewest, most, values)
        self._machine = machine = program and new_machine(Expressions(program, each))
        if machine:
            for variable in range(size // len(values)):
                machine.spans[variable].high = values[-1]

        wanted = np.array([quota.pieces for quota in quotas] + [1] * len(covers), np.int64)
        self._widths = attacks.shape[1], len(sets) + 1, len(wanted)
        blank, first = self._room(1, 0), np.zeros(1, np.int64)
        blank.open[:] = bits.packed([np.flatnonzero(is_open)], size)
        blank.choices[:] = np.bincount(of_square[is_open].ravel(), minlength=len(sets) + 1)
        blank.wanted[:] = wanted.clip(0)
        self.root = self.grow(blank, first, first, depth=0)
        if model.impossible_queens or fewest > most or (wanted < 0).any():
            self.root.moves[:] = self.root.is_solution[:] = 0
        self.bytes = 8 * (attacks.shape[1] + 16) + 2 * (len(sets) + len(wanted) + most)
        self.cost = 150 + self.bytes // 3 + 3 * len(squares) // max(1, most) + 3 * len(wanted)
        self.cost += 10 * len(covers)
        self.cost += 4 * len(program.operands) + 8 * len(program.steps) if program else 0

    def _room(self, count: int, depth: int) -> Particles:
        words, sets, needs = self._widths
        path, choices, wanted = (np.empty((count, k), np.uint16) for k in (depth, sets, needs))
        need, moves, orders, is_solution = np.empty((4, count), np.int64)
        squares, promise = np.empty((count, words), np.int64), np.empty(count)
        return Particles(squares, path, choices, wanted, need, moves, orders, is_solution, promise)

    def grow(self, old: Particles, parents: Words, moves: Words, depth: int) -> Particles:
        new, machine = self._room(len(parents), depth), self._machine
        if machine:  # each thread needs room of its own
            machine = machine._replace(spans=copy(machine.spans), registers=copy(machine.registers))
        grow(self.terrain, machine, old, parents, moves, new)
        return new

    def thinned(
        self, old: Particles, weights: Floats, most: int, chance: np.random.Generator
    ) -> tuple[Particles, Floats]:
        """All the children if there are no more than `most`, and else about so many, drawn by
        weight and promise. Their weights are logarithms."""
        masses = old.moves.astype(float)
        if (room := int(masses.sum())) > most:
            # A grid's needs overlap, so its promise counts the same risk several times.
            masses = weights + old.promise * (1 if self._board else 0.5)
            masses[old.moves == 0] = -np.inf
            masses = np.exp(masses - masses.max())
            masses, room = masses * (most / masses.sum()), most + 1
        picks, shares = np.empty((2, room), np.int64), np.empty(room)
        count = thin(old, masses, weights, chance.random(len(masses) + 1), picks, shares)
        parents, moves = picks[0, :count], picks[1, :count]
        return self.grow(old, parents, moves, old.path.shape[1] + 1), shares[:count]

    def boards(self, paths: Shorts) -> Batch:
        """As an engine gives them."""
        model, paths = self.model, np.sort(paths, axis=1)
        boards = np.zeros((len(paths), model.layout.width), np.int32)
        if board := self._board:
            boards[:, list(model.column_of)] = list(model.column_of.values())
            places, values = np.divmod(paths, max(1, len(board.rows)))
            np.put_along_axis(boards, board.rows[places], board.columns[values], axis=1)
        else:
            boards[:, : paths.shape[1]] = paths + 1
        return boards


def load(model: Model, observer: Observer) -> ParticleTree:
    """Set it up, which compiles what the model needs."""
    with announcing_compilation(observer):
        tree = ParticleTree(model)
        tree.thinned(tree.root, np.zeros(1), 1, np.random.default_rng(0))
    return tree


def _of_rows(board: OpenBoard) -> Ground:
    model, size = board.model, len(board.rows)
    squares = np.arange(size * size).reshape(size, size)
    attacks = np.zeros((size * size, bits.words_for(size * size)), np.int64)

    def clash(some: Words, others: Words) -> None:
        for a, b in ((some, others), (others, some)):
            np.bitwise_or.at(attacks, (a, b >> 6), 1 << (b & 63))

    lines = []
    for ride in model.piece.rides:
        keys = ride.key(board.rows[:, None], board.columns, model.n)
        for line in (squares[keys == key] for key in np.unique(keys)):
            attacks[line] |= bits.packed([line], size * size)
            lines += [] if ride in (ROW, COLUMN) else [line]
    for _, down, across, _ in model.piece.leaps:
        row, other_row = np.nonzero(board.rows[:, None] + down == board.rows)
        column, other = np.nonzero(abs(board.columns[:, None] - board.columns) == across)
        clash(squares[row][:, column], squares[other_row][:, other])

    rules, terms, is_open = SortedRules(board, None), Terms(board), board.free.copy()
    for rows, tables in terms.tabulate(rules.narrow):
        for (row, other), table in zip(rows, tables, strict=True):
            fails = (table == 0) | (table == UNDEFINED)
            if other < 0:
                is_open[row] &= ~fails[0]
            else:
                clash(*(squares[r, c] for r, c in zip((row, other), fails.nonzero(), strict=True)))

    # Rows that a clause waits for go first, so that it is judged early.
    awaited = {r for root in rules.roots if terms.width(root) < size for r in terms.rows(root)}
    quotas = [Need(squares[r], 1, 0 if r in awaited else size) for r in range(size)]
    quotas += [Need(column, 1, size) for column in squares.T]
    for region in model.regions:
        placed = len(model.column_of.items() & region)
        quotas.append(Need(squares[board.grid(region)], 1 - placed, size))
    program = terms.program(list(map(postorder, rules.roots))) if rules.roots else None
    values = board.columns if size else np.ones(1, np.int64)
    return Ground(is_open.ravel(), attacks, quotas, [], lines, size, size, values, program)


def _of_squares(model: Model, even: bool) -> Ground:
    rules = SquareRules(model, with_cost=False)
    (attacks, partitions, _), limits = make_tables(Job(model), rules), rules.limits()
    parts = int(partitions.starts[1])  # each holds one piece at most
    quotas = [Need([square], 1, 0) for square in model.placed]
    delay = NEVER if even else 1
    quotas += [Need(*quota, delay) for quota in rules.quotas]
    if limits.fewest_queens == parts:
        quotas += [Need(bits.members(p, rules.size), 1, delay) for p in partitions.squares[:parts]]
    program = None
    if rules.sums or rules.expressions:
        clauses = [postorder(tree) for tree in rules.as_expressions()]
        program = assemble(clauses, range(rules.size), {})
    return Ground(
        np.isin(np.arange(rules.size), rules.free),
        attacks,
        quotas,
        rules.covers,
        [clique for clique in rules.cliques if len(clique) > 4],
        max(len(model.placed), limits.fewest_queens),
        min(parts, limits.most_queens),
        np.ones(1, np.int64),
        program,
    )

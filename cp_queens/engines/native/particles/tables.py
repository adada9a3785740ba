"""A model as sets of squares, and those as the kernel's tables. Only here do rows and grids differ.

On rows, the squares are those of the open board, numbered row by row. On a grid they are literals.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cp_queens.engines.attacks import attack_table
from cp_queens.engines.native import bits
from cp_queens.engines.native.interpreter import UNDEFINED, Program, assemble
from cp_queens.engines.native.jit.compiling import Words
from cp_queens.engines.native.particles.kernel import (
    LOG_UNIT,
    NEVER,
    UNROLLED,
    ParticleTables,
    Shorts,
)
from cp_queens.engines.native.rows.rules import SortedConstraints
from cp_queens.engines.native.rows.tables import OpenBoard
from cp_queens.engines.native.rows.terms import NO_ROW
from cp_queens.engines.native.squares.rules import SquareRules
from cp_queens.engines.native.squares.tables import make_tables
from cp_queens.engines.protocols import Job
from cp_queens.errors import InputError
from cp_queens.expressions.tree import postorder
from cp_queens.model.model import Model
from cp_queens.problems.pieces import COLUMN, ROW


class SquareQuota(NamedTuple):
    """Squares that hold exactly so many pieces."""

    squares: Collection[int]
    pieces: int
    delay: int  # the higher it is, the later the quota is branched on


class SetModel(NamedTuple):
    """A model as sets of squares. The other fields are as in ParticleTables."""

    is_open: NDArray[np.bool_]  # [square]
    attacks: Words
    quotas: list[SquareQuota]
    covers: Sequence[Collection[int]]
    lines: Sequence[Collection[int]]  # they hold one piece at most; only the heuristic reads them
    fewest: int
    most: int
    values: Words
    program: Program | None  # the constraints that the sets do not state

    @property
    def sets(self) -> list[Collection[int]]:
        return [*(quota.squares for quota in self.quotas), *self.covers, *self.lines]


def sets_of_rows(board: OpenBoard) -> SetModel:
    """Return a model that has a variable for each row as sets of squares."""
    model, size = board.model, len(board.rows)
    squares = np.arange(size * size).reshape(size, size)
    attacks = attack_table(model.piece, model.n, board.rows, board.columns, bits_per_row=size)
    is_open = board.free.copy()
    constraints = SortedConstraints(board, None)
    _apply_narrow(constraints, is_open, attacks)

    lines = []
    for ride in model.piece.rides:
        if ride not in (ROW, COLUMN):
            keys = board.keys(ride)
            lines += [squares[keys == key] for key in np.unique(keys)]

    # Rows that a constraint waits for go first, so that it can fail early.
    terms, wide = constraints.terms, constraints.wide
    awaited = {row for root in wide if terms.width(root) < size for row in terms.rows(root)}
    quotas = [SquareQuota(squares[row], 1, 0 if row in awaited else size) for row in range(size)]
    quotas += [SquareQuota(column, 1, size) for column in squares.T]
    for region in model.regions:
        placed = len(model.column_of.items() & region)
        quotas.append(SquareQuota(squares[board.grid(region)], 1 - placed, size))
    return SetModel(
        is_open=is_open.ravel(),
        attacks=attacks,
        quotas=quotas,
        covers=[],
        lines=lines,
        fewest=size,
        most=size,
        values=board.columns if size else np.ones(1, np.int64),
        program=terms.program([postorder(root) for root in wide]) if wide else None,
    )


def _apply_narrow(
    constraints: SortedConstraints, is_open: NDArray[np.bool_], attacks: Words
) -> None:
    """Close the squares that break a constraint on one row, and add as attacks the pairs of squares
    that break one on two rows."""
    size = len(is_open)
    for rows, tables in constraints.terms.tabulate(constraints.narrow):
        for (row, other_row), table in zip(rows, tables, strict=True):
            fails = (table == 0) | (table == UNDEFINED)
            if other_row == NO_ROW:
                is_open[row] &= ~fails[0]
                continue
            columns, other_columns = fails.nonzero()
            some, others = row * size + columns, other_row * size + other_columns
            np.bitwise_or.at(attacks, (some, others >> 6), 1 << (others & 63))
            np.bitwise_or.at(attacks, (others, some >> 6), 1 << (some & 63))


def sets_of_grid(model: Model, even: bool) -> SetModel:
    """Return a model that has a Boolean for each square as sets of squares. `even` is as for
    ParticleTree."""
    rules = SquareRules(model, with_cost=False)
    limits = rules.limits()
    tables = make_tables(Job(model), rules)
    own = np.arange(rules.size)
    tables.attacks[own, own >> 6] |= 1 << (own & 63)

    delay = NEVER if even else 1
    quotas = [SquareQuota([square], 1, 0) for square in model.placed]
    quotas += [SquareQuota(quota.squares, quota.queens, delay) for quota in rules.quotas]
    parts = tables.partitions.squares[: tables.partitions.starts[1]]  # each has one piece at most
    if limits.fewest_queens == len(parts):
        quotas += [SquareQuota(bits.members(part, rules.size), 1, delay) for part in parts]
    program = None
    if rules.sums or rules.expressions:
        tests = [postorder(tree) for tree in rules.as_expressions()]
        program = assemble(tests, range(rules.size), {})
    return SetModel(
        is_open=np.isin(own, rules.free),
        attacks=tables.attacks,
        quotas=quotas,
        covers=rules.covers,
        lines=[clique for clique in rules.cliques if len(clique) > 4],
        fewest=max(len(model.placed), limits.fewest_queens),
        most=min(len(parts), limits.most_queens),
        values=np.ones(1, np.int64),
        program=program,
    )


def make_particle_tables(model: SetModel) -> ParticleTables:
    size, sets = len(model.is_open), model.sets
    if max(size, len(sets)) >= 2**16:
        raise InputError("sample and estimate take at most 65,535 squares, lines and counts")
    logarithms = np.log(np.arange(size + 2).clip(1))
    return ParticleTables(
        attacks=model.attacks,
        quotas=bits.packed([*sets[: len(model.quotas)], range(size)], size),
        delays=np.array([quota.delay for quota in model.quotas], np.int64),
        sets_of=_sets_of_each_square(sets, size),
        log_factorials=(LOG_UNIT * logarithms.cumsum()).astype(np.int64),
        fewest=model.fewest,
        most=model.most,
        values=model.values,
    )


def _sets_of_each_square(sets: Sequence[Collection[int]], size: int) -> Shorts:
    """Return a row of set numbers for each square, padded to a multiple of UNROLLED."""
    owners, squares = bits.pairs_of(sets)
    by_square = np.argsort(squares, kind="stable")
    owners, squares = owners[by_square], squares[by_square]
    places = np.arange(len(squares)) - np.searchsorted(squares, squares)  # in the square's row
    blocks = 1 + places.max(initial=-1) // UNROLLED
    table = np.full((size, UNROLLED * blocks), len(sets), np.uint16)
    table[squares, places] = owners
    return table

"""Counts a few pieces of several kinds on a small board, where a set of squares is one word.

The pieces are placed one after another, those of a group on rising squares. Each leaves a mask of
open squares to every group, and the last is not placed at all: its open squares are counted.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cp_queens.engines.native import bits
from cp_queens.engines.native.jit.compiling import Words, compiled
from cp_queens.engines.native.jit.kernels import loading, warm_up
from cp_queens.engines.native.jit.words import lowest_index, popcount, without_lowest
from cp_queens.engines.protocols import Effort, Job, Subproblem, Tallies, split_on_first_piece
from cp_queens.model.conflicts import conflict_graph, literals_in
from cp_queens.model.constraints import AnyConstraint, AtMostOne, AtMostOneSide, exactly
from cp_queens.model.model import Model
from cp_queens.observer import Observer

_MAX_PIECES = 10  # a more crowded board needs the bounds of the general search
_NODES_PER_UNIT = 5 * 10**7
_NODES_PER_TICK = _NODES_PER_UNIT // 50


def applies(model: Model) -> bool:
    """Return whether a model has a fixed, small number of pieces in each of several groups, and
    otherwise only forbids squares and pairs of pieces."""
    layout = model.layout
    if len(layout.groups) == 1 or layout.size > 64 or model.placed:
        return False
    if any(group.size == "any" for group in layout.groups):
        return False
    if not 2 <= layout.most_queens <= _MAX_PIECES:
        return False
    numbers: list[AnyConstraint] = [exactly(layout.most_queens, range(layout.literals))]
    for index, group in enumerate(layout.groups):
        numbers.append(exactly(int(group.size), layout.literals_of_group(index)))
    others = [each for each in model.constraints if not isinstance(each, AtMostOne | AtMostOneSide)]
    return set(others) == set(numbers)


class Masks(NamedTuple):
    """What the kernel reads. Groups are numbered in the order in which they are placed."""

    allowed: Words  # [group, square, later group]: the squares that such a piece leaves open
    group: Words  # [piece]


class MixedCounter:
    """Counts the positions of a few pieces.

    It splits only once, on the square of the first piece.
    """

    def __init__(self, job: Job) -> None:
        model, layout = job.model, job.model.layout
        size = layout.size
        self._groups = len(layout.groups)
        clashes = _clashes(model)
        pieces = {g: int(group.size) for g, group in enumerate(layout.groups) if group.size}
        # The groups that rule out most go first, which keeps the tree narrow.
        order = sorted(pieces, key=lambda g: -int(clashes[:, g, :, g].sum()))
        for g in order:  # the next piece of a group must be on a later square
            clashes[:, g, :, g] |= np.tri(size, dtype=bool)
        allowed = [
            np.flatnonzero(~clashes[square, g, :, later])
            for g in order
            for square in range(size)
            for later in order
        ]
        self._masks = Masks(
            allowed=bits.packed(allowed, size).reshape(len(order), size, len(order)),
            group=np.repeat(np.arange(len(order)), [pieces[g] for g in order]),
        )
        free = [
            [square for square in range(size) if square * self._groups + g not in model.forbidden]
            for g in order
        ]
        self._open = bits.packed(free, size).ravel()
        self._first_literals = layout.literals_of_group(order[0], free[0])
        self._pieces_in_first = pieces[order[0]]

    def is_large(self, subproblem: Subproblem) -> bool:
        return self.can_split(subproblem) and len(self._masks.group) > 4

    def can_split(self, subproblem: Subproblem) -> bool:
        return subproblem == Subproblem() and len(self._first_literals) >= self._pieces_in_first

    def split(self, subproblem: Subproblem) -> list[Subproblem]:
        return split_on_first_piece(self._first_literals, self._pieces_in_first)

    def tally(self, subproblem: Subproblem, effort: Effort) -> Tallies:
        open_squares = np.zeros((len(self._masks.group), len(self._open)), np.int64)
        open_squares[0] = self._open
        untried = open_squares[:, 0].copy()
        for literal in subproblem.true:
            untried[0] &= np.int64(1) << (literal // self._groups)
        piece = 0
        while piece >= 0:
            piece, found, nodes = search(self._masks, open_squares, untried, piece, _NODES_PER_TICK)
            effort["nodes"] += int(nodes)
            effort.allowance -= nodes / _NODES_PER_UNIT
            yield int(found)


def _clashes(model: Model) -> NDArray[np.bool_]:
    """Return, by [square, group, other square, other group], which two pieces cannot both be."""
    layout = model.layout
    pairs = np.eye(layout.literals, dtype=bool)
    for literal, rivals in enumerate(conflict_graph(model.constraints, layout.literals)):
        pairs[literal, list(literals_in(rivals))] = True
    return pairs.reshape(layout.size, len(layout.groups), layout.size, len(layout.groups))


@compiled
def search(
    masks: Masks, open_squares: Words, untried: Words, piece: int, max_nodes: int
) -> tuple[int, int, int]:
    """Go on from a piece for about so many nodes. Return the piece that is next to move, or -1 at
    the end, and the numbers of solutions and nodes.

    `open_squares[piece, group]` is what the pieces before that one leave to a group.
    """
    allowed, group_of = masks.allowed, masks.group
    last_piece, groups = len(group_of) - 1, open_squares.shape[1]
    count = nodes = 0
    while piece >= 0 and nodes < max_nodes:
        squares, group = untried[piece], group_of[piece]
        if piece == last_piece - 1:  # for each of its squares, count those of the last piece
            nodes += popcount(squares)
            for_last = open_squares[piece, groups - 1]
            while squares:
                count += popcount(for_last & allowed[group, lowest_index(squares), groups - 1])
                squares = without_lowest(squares)
        if not squares:
            piece -= 1
            continue
        square = lowest_index(squares)
        untried[piece] = without_lowest(squares)
        nodes += 1
        is_alive = True
        for later in range(group_of[piece + 1], groups):
            left = open_squares[piece, later] & allowed[group, square, later]
            open_squares[piece + 1, later] = left
            is_alive &= left != 0
        if is_alive:
            piece += 1
            untried[piece] = open_squares[piece, group_of[piece]]
    return piece, count, nodes


def load_tallier(job: Job, observer: Observer) -> type[MixedCounter]:
    """Load the kernel, and return the engine."""
    with loading(observer):
        _run_tiny()
    return MixedCounter


@warm_up
def _run_tiny() -> None:
    pair = np.zeros(2, np.int64)
    search(Masks(np.zeros((1, 1, 1), np.int64), pair), np.zeros((2, 1), np.int64), pair, -1, 0)

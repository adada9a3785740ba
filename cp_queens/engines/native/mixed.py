"""Counting a few pieces of several kinds on a small board, where a set of squares is one word.

The pieces are placed one after another, those of a group on rising squares. Each leaves a mask of
open squares to every group, and the last is not placed at all: its open squares are counted.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from cp_queens.engines.native.jit.compiling import (
    Words,
    announcing_compilation,
    compiled,
    lowest_index,
    popcount,
    without_lowest,
)
from cp_queens.engines.native.squares import bits
from cp_queens.engines.protocols import Effort, Job, Subproblem, Tallies, split_on_first_piece
from cp_queens.model.constraints import AnyConstraint, AtMostOne, AtMostOneSide, exactly
from cp_queens.model.model import Model
from cp_queens.model.rewriting import sides_as_pairs
from cp_queens.observer import Observer

_MAX_PIECES = 10  # a more crowded board needs the bounds of the general search
_NODES_PER_UNIT = 5 * 10**7
_NODES_PER_TICK = _NODES_PER_UNIT // 50


def applies(model: Model) -> bool:
    """To fixed numbers of pieces, where all else that matters is which pairs may not be."""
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
    """For the groups in the order in which they are placed."""

    allowed: Words  # [group, square, later group]: the squares that such a piece leaves open
    group: Words  # of each piece


class MixedCounter:
    """It splits once, on the square of the first piece."""

    def __init__(self, job: Job) -> None:
        model, layout = job.model, job.model.layout
        size, depth = layout.size, len(layout.groups)
        pairs = np.eye(layout.literals, dtype=bool)
        for count in sides_as_pairs(model.constraints):
            if isinstance(count, AtMostOne):
                pairs[np.ix_(count.literals, count.literals)] = True
        clashes = pairs.reshape(size, depth, size, depth)
        # Those that rule out most go first, which keeps the tree narrow.
        sizes = {g: int(group.size) for g, group in enumerate(layout.groups) if group.size}
        order = sorted(sizes, key=lambda g: -int(clashes[:, g, :, g].sum()))
        for g in order:
            clashes[:, g, :, g] |= np.tri(size, dtype=bool)
        allowed = [
            np.flatnonzero(~clashes[s, g, :, h]) for g in order for s in range(size) for h in order
        ]
        self._masks = Masks(
            bits.packed(allowed, size).reshape(len(order), size, len(order)),
            np.repeat(np.arange(len(order)), [sizes[g] for g in order]),
        )
        free = [[s for s in range(size) if s * depth + g not in model.forbidden] for g in order]
        self._open = bits.packed(free, size).ravel()
        self._first = layout.literals_of_group(order[0], free[0])
        self._depth, self._in_first = depth, sizes[order[0]]

    def is_large(self, subproblem: Subproblem) -> bool:
        return self.can_split(subproblem) and len(self._masks.group) > 4

    def can_split(self, subproblem: Subproblem) -> bool:
        return subproblem == Subproblem() and len(self._first) >= self._in_first

    def split(self, subproblem: Subproblem) -> list[Subproblem]:
        return split_on_first_piece(self._first, self._in_first)

    def tally(self, subproblem: Subproblem, effort: Effort) -> Tallies:
        opens = np.zeros((len(self._masks.group), len(self._open)), np.int64)
        opens[0] = self._open
        untried = opens[:, 0].copy()
        for literal in subproblem.true:
            untried[0] &= np.int64(1) << (literal // self._depth)
        piece = 0
        while piece >= 0:
            piece, found, nodes = search(self._masks, opens, untried, piece, _NODES_PER_TICK)
            effort["nodes"] += nodes
            effort.allowance -= nodes / _NODES_PER_UNIT
            yield int(found)


@compiled
def search(
    masks: Masks, opens: Words, untried: Words, piece: int, allowance: int
) -> tuple[int, int, int]:
    """Go on from a piece until the allowance is spent. Returns the piece that is next to move, or
    -1 at the end, and the solutions and nodes."""
    allowed, group = masks
    last, groups = len(group) - 1, opens.shape[1]
    count = nodes = 0
    while piece >= 0 and nodes < allowance:
        word, own = untried[piece], group[piece]
        if piece == last - 1:
            nodes += popcount(word)
            left = opens[piece, groups - 1]
            while word:
                count += popcount(left & allowed[own, lowest_index(word), groups - 1])
                word = without_lowest(word)
        if not word:
            piece -= 1
            continue
        square, untried[piece], is_alive = lowest_index(word), without_lowest(word), True
        nodes += 1
        for later in range(group[piece + 1], groups):
            opens[piece + 1, later] = opens[piece, later] & allowed[own, square, later]
            is_alive &= opens[piece + 1, later] != 0
        if is_alive:
            piece += 1
            untried[piece] = opens[piece, group[piece]]
    return piece, count, nodes


def load_tallier(job: Job, observer: Observer) -> type[MixedCounter]:
    with announcing_compilation(observer):
        compile_kernel()
    return MixedCounter


@cache
def compile_kernel() -> None:
    pair = np.zeros(2, np.int64)
    search(Masks(np.zeros((1, 1, 1), np.int64), pair), np.zeros((2, 1), np.int64), pair, -1, 0)

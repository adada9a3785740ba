"""Propagates covers: "at least one of these squares has a queen".

The *gain* of a square is the number of unmet covers that a queen there would meet. If there is room
for k more queens, the k highest gains must add up to the number of unmet covers. A square is closed
if they would fall short with it in the place of the last of them.
"""

from typing import NamedTuple, Self

import numpy as np

from cp_queens.engines.native import bits
from cp_queens.engines.native.intervals import INFINITY
from cp_queens.engines.native.jit.compiling import Words, inlined
from cp_queens.engines.native.jit.words import bits_of, popcount
from cp_queens.engines.native.squares.nodes import Limits, SearchNode
from cp_queens.engines.native.squares.rules import SquareRules
from cp_queens.engines.native.squares.tables import SquareTables


class Covers(NamedTuple):
    """Sets of squares that each need a queen."""

    squares: Words  # [cover]: a set
    met_by: Words  # [word, square]: that word of the set of covers that a queen there meets
    gains: Words  # [square]: at the latest node that had room for several queens
    histogram: Words  # [gain]: how many open squares have it; all 0 between calls

    @staticmethod
    def is_needed(rules: SquareRules) -> bool:
        return rules.has_counts

    @classmethod
    def make(cls, rules: SquareRules, tables: SquareTables) -> Self:
        covers, squares = bits.pairs_of(rules.covers)
        count = len(rules.covers)
        return cls(
            squares=bits.from_pairs(covers, squares, count, rules.size),
            met_by=np.ascontiguousarray(bits.from_pairs(squares, covers, rules.size, count).T),
            gains=np.zeros(rules.size, np.int64),
            histogram=np.zeros(count + 1, np.int64),
        )

    def for_a_search(self) -> Self:
        return self._replace(gains=self.gains.copy(), histogram=self.histogram.copy())

    def propagate(self, node: SearchNode, limits: Limits) -> bool:
        if node.facts.needed > node.facts.room:
            return False
        unmet = bits.size_of(node.unmet)
        if not unmet or node.facts.room == 1:
            return _last_queen_meets_all(self.squares, node)

        gains, open_squares = self.gains, node.open
        _count_gains(self.met_by, node.unmet, gains)
        node.facts.work += len(gains) * (len(node.unmet) + 6) // 3
        total, lowest = _highest_gains(gains, self.histogram, open_squares, node.facts.room)
        if total < unmet:
            return False
        needed_gain = unmet - (total - lowest)
        if needed_gain > 0:
            for w in range(len(open_squares)):
                for bit in bits_of(open_squares[w]):
                    is_too_poor = int(gains[64 * w + bit] < needed_gain)
                    open_squares[w] &= ~(is_too_poor << bit)  # a branch would be mispredicted
        return True


@inlined
def _last_queen_meets_all(squares: Words, node: SearchNode) -> bool:
    """Keep open only the squares that are in every unmet cover. Return False if there is none."""
    for w in range(len(node.unmet)):
        for bit in bits_of(node.unmet[w]):
            node.facts.work += len(node.open)
            if not bits.keep_only(node.open, squares[64 * w + bit]):
                return False
    return True


@inlined
def _count_gains(met_by: Words, unmet: Words, gains: Words) -> None:
    """Set the gain of every square, open or not, since that loop runs on vectors."""
    bits.clear(gains)
    for w in range(len(unmet)):
        word = unmet[w]
        if word:
            for square in range(len(gains)):
                gains[square] += popcount(met_by[w, square] & word)


@inlined
def _highest_gains(
    gains: Words, histogram: Words, open_squares: Words, room: int
) -> tuple[int, int]:
    """Return the sum of the `room` highest gains of open squares, by a counting sort, and the
    lowest of them. That is 0 if there are fewer squares."""
    gain = 0
    for w in range(len(open_squares)):
        for bit in bits_of(open_squares[w]):
            square = 64 * w + bit
            histogram[gains[square]] += 1
            gain = max(gain, gains[square])
    total = lowest = 0
    while gain >= 0:
        taken = min(room, histogram[gain])
        histogram[gain] = 0
        total += taken * gain
        room -= taken
        if taken and not room:
            lowest = gain
        gain -= 1
    return total, lowest


@inlined
def smallest_cover(covers: Covers, node: SearchNode) -> tuple[Words, int]:
    """Return the squares of the unmet cover that has the fewest open ones, and the number of those.
    That is INFINITY if every cover is met."""
    smallest, fewest = -1, INFINITY
    for w in range(len(node.unmet)):
        node.facts.work += popcount(node.unmet[w]) * (2 + len(node.open) // 2)
        for bit in bits_of(node.unmet[w]):
            cover = 64 * w + bit
            squares = bits.overlap(covers.squares[cover], node.open)
            if squares < fewest:
                smallest, fewest = cover, squares
    if smallest < 0:
        return node.open, INFINITY
    return covers.squares[smallest], fewest

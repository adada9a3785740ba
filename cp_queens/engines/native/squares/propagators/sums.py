"""Propagates weighted sums: "the weights of the queens' squares come to so much at most".

A partition lets in one queen for each part. So k more queens weigh no less than the k lightest of
the parts' lightest open squares. That bounds the sum, the number of queens to come, and the weight
of any square that can still get one.
"""

from typing import NamedTuple, Self

import numpy as np

from cp_queens.engines.native import bits
from cp_queens.engines.native.intervals import INFINITY
from cp_queens.engines.native.jit.compiling import Words, inlined
from cp_queens.engines.native.jit.words import bits_of
from cp_queens.engines.native.squares.nodes import Limits, SearchNode
from cp_queens.engines.native.squares.rules import SquareRules
from cp_queens.engines.native.squares.tables import SquareTables, weight_table


class Sums(NamedTuple):
    """Sums with a weight for each square. Their limits are in Limits."""

    weights: Words  # [sum, square]
    lightest_first: Words  # [sum]: the squares in order of weight
    part_of: Words  # as in Partitions
    lightest: Words  # room to work in: for each part, the weight of its lightest open square

    @staticmethod
    def is_needed(rules: SquareRules) -> bool:
        return rules.has_counts

    @classmethod
    def make(cls, rules: SquareRules, tables: SquareTables) -> Self:
        weights = weight_table(rules.sums, rules.size)
        return cls(
            weights=weights,
            lightest_first=np.argsort(weights, axis=1, kind="stable"),
            part_of=tables.partitions.part_of,
            lightest=np.empty(rules.size, np.int64),
        )

    def for_a_search(self) -> Self:
        return self._replace(lightest=np.empty_like(self.lightest))

    def propagate(self, node: SearchNode, limits: Limits) -> bool:
        for index in range(len(limits.sums)):
            if limits.sums[index] == INFINITY:
                continue
            for partition in range(len(self.part_of)):
                if node.facts.needed > node.facts.room:
                    return False
                if not _bound_sum(self, index, self.part_of[partition], limits.sums[index], node):
                    return False
        return True


@inlined
def _bound_sum(sums: Sums, index: int, part_of: Words, limit: int, node: SearchNode) -> bool:
    """Propagate one sum by one partition. Return False if it cannot keep to its limit."""
    weights, lightest_first = sums.weights[index], sums.lightest_first[index]
    lightest, open_squares = sums.lightest, node.open
    needed, room = node.facts.needed, node.facts.room
    node.facts.work += 3 * len(weights)
    slack = limit
    for w in range(len(node.queens)):
        for bit in bits_of(node.queens[w]):
            slack -= weights[64 * w + bit]
    for part in range(len(lightest)):
        lightest[part] = INFINITY

    # Add the lightest square of one part after another. Weights may be negative, so every number
    # of queens from `needed` to `room` is a candidate for the least weight.
    least = 0 if needed == 0 else INFINITY  # of all the queens to come
    least_but_one = 0 if needed <= 1 else INFINITY  # of all but one of them
    fewest, most = (0, 0) if slack >= 0 else (INFINITY, -1)  # how many queens the slack pays for
    total = count = 0
    for i in range(len(lightest_first)):
        square = lightest_first[i]
        if not bits.has(open_squares, square) or lightest[part_of[square]] != INFINITY:
            continue
        lightest[part_of[square]] = weights[square]
        if count < room:
            total += weights[square]
            count += 1
            if total <= slack:
                fewest, most = min(fewest, count), count
            if count >= needed:
                least = min(least, total)
            if needed - 1 <= count < room:
                least_but_one = min(least_but_one, total)
    if least > slack:
        return False

    for w in range(len(open_squares)):
        for bit in bits_of(open_squares[w]):
            square = 64 * w + bit
            others = max(least - lightest[part_of[square]], least_but_one)
            if weights[square] + others > slack:
                bits.discard(open_squares, square)
    node.facts.needed = max(needed, fewest)
    node.facts.room = min(room, most)
    return True

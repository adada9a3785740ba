"""Random choices that a seed fixes on every version of Python, since people publish seeds."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from random import Random
from typing import TypeVar

Item = TypeVar("Item")

_FRACTIONS = 2**53  # how many different values `random()` has


class SeededRandom:
    """Every choice is made from `random()`, the only method whose sequence Python promises."""

    def __init__(self, seed: int) -> None:
        self.fraction = Random(seed).random

    def below(self, limit: int) -> int:
        """Return a whole number from 0 to `limit - 1`."""
        return int(self.fraction() * _FRACTIONS) * limit // _FRACTIONS

    def choice(self, items: Sequence[Item]) -> Item:
        return items[self.below(len(items))]

    def weighted(self, weights: Iterable[int]) -> int:
        """Return an index, with a chance in proportion to its weight."""
        totals = list(accumulate(weights))
        return bisect_right(totals, self.below(totals[-1]))

    def sample(self, limit: int, size: int) -> list[int]:
        """Return `size` different numbers below `limit`, in a random order.

        This is the start of a Fisher-Yates shuffle, which stores only the entries that it moves.
        """
        moved: dict[int, int] = {}
        drawn = []
        for position in range(size):
            other = position + self.below(limit - position)
            drawn.append(moved.get(other, other))
            moved[other] = moved.get(position, position)
        return drawn

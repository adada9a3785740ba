"""The number of ways to reach each state of a layer, exact at any size.

Python's own integers are slow in an array. So each number is cut into *limbs* of 32 bits, like the
digits of a very large base, and each limb has a word with room to spare. Carries can then wait for
many additions.
"""

import numpy as np

from cp_queens.engines.dp.frontier import Edges

_LIMB_BITS = 32
_LIMB = 2**_LIMB_BITS - 1
_FULL_WORD = 2**63


class Ways:
    """The number of ways to reach each state of one layer, starting from the empty board."""

    def __init__(self) -> None:
        self._limbs = np.ones((1, 1), np.uint64)  # [limb, state], the lowest limb first
        self._largest_sum = 1  # of one limb, over all the states

    @property
    def words(self) -> int:
        """The number of words that each state's number takes."""
        return len(self._limbs)

    def follow(self, edges: Edges) -> None:
        """Go on to the next layer, in which each state has the ways of all its parents."""
        if 2 * self._largest_sum >= _FULL_WORD:
            self._carry()
        self._largest_sum *= 2  # a state has two children at most
        following = np.zeros((self.words, edges.width), np.uint64)
        if self.words > len(edges.parents):  # NumPy is quick along the longer side
            for parent, child in zip(edges.parents, edges.children, strict=True):
                following[:, child] += self._limbs[:, parent]
        else:
            for old, new in zip(self._limbs, following, strict=True):
                np.add.at(new, edges.children, old.take(edges.parents))
        self._limbs = following

    def _carry(self) -> None:
        limbs = self._limbs
        for index in range(len(limbs) - 1):
            limbs[index + 1] += limbs[index] >> _LIMB_BITS
            limbs[index] &= _LIMB
        overflow = limbs[-1] >> _LIMB_BITS
        if overflow.any():
            limbs[-1] &= _LIMB
            self._limbs = np.vstack([limbs, overflow])
        self._largest_sum = _LIMB * limbs.shape[1]

    def of_each_state(self) -> list[int]:
        return [_joined(limbs) for limbs in self._limbs.T.tolist()]

    def total(self) -> int:
        """Return the ways of all the states together: the number of partial boards."""
        return _joined(self._limbs.sum(axis=1).tolist())


def _joined(limbs: list[int]) -> int:
    return sum(limb << _LIMB_BITS * index for index, limb in enumerate(limbs))

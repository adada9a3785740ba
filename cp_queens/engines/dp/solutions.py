"""All the solutions at once, as the paths through the layers of a finished search.

A second pass, backwards, counts the completions of each state. They give each literal's share of
the solutions, and the solution of any rank, and so exactly uniform samples.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cp_queens.engines.dp.frontier import Edges
from cp_queens.engines.protocols import Working

Numbers: TypeAlias = NDArray[Any]
"""One of Python's own integers for each state."""

_NOWHERE = -1  # as a state: the last item of Numbers, which is an extra 0


class Fork(NamedTuple):
    """Where each state of a layer leads, for each value of one literal."""

    literal: int
    if_false: NDArray[np.int32]
    if_true: NDArray[np.int32]


class SolutionGraph:
    """Keeps the edges of every layer. Call `count_completions` once the last one is added."""

    def __init__(self) -> None:
        self._forks: list[Fork] = []
        self._width = 1  # of the last layer
        self._completions: list[Numbers] = []  # for each layer

    def add_layer(self, literal: int, edges: Edges) -> None:
        """Record the edges of one more decision."""
        targets = np.full((2, self._width), _NOWHERE, np.int32)
        targets[edges.is_true.astype(np.intp), edges.parents] = edges.children
        self._forks.append(Fork(literal, targets[0], targets[1]))
        self._width = edges.width

    def count_completions(self) -> Working[int]:
        """Run the backward pass, yielding after each layer. Return the number of solutions."""
        completions = np.array([1] * self._width + [0], object)
        backwards = [completions]
        for fork in reversed(self._forks):
            completions = np.append(completions[fork.if_false] + completions[fork.if_true], 0)
            backwards.append(completions)
            yield 1.0
        self._completions = backwards[::-1]
        return int(completions[0])

    def count_uses(self) -> Working[dict[int, int]]:
        """Return how many solutions have each literal, yielding after each layer.

        That is, over the edges that make it true, the ways to their start times the completions
        from their end.
        """
        uses = {}
        ways = np.array([1], object)
        for fork, completions in zip(self._forks, self._completions[1:], strict=True):
            uses[fork.literal] = int(np.dot(ways, completions[fork.if_true]))
            next_ways = np.zeros(len(completions), object)
            np.add.at(next_ways, fork.if_false, ways)
            np.add.at(next_ways, fork.if_true, ways)
            ways = next_ways[:_NOWHERE]
            yield 1.0
        return uses

    def solutions(self, ranks: list[int]) -> list[list[int]]:
        """Return the true literals of the solutions that have these ranks.

        At each fork, those in which the literal is false come first.
        """
        left = np.array(ranks, object)
        states = np.zeros(len(ranks), np.int32)
        solutions: list[list[int]] = [[] for _ in ranks]
        for fork, completions in zip(self._forks, self._completions[1:], strict=True):
            without = completions[fork.if_false[states]]
            is_true = left >= without
            left[is_true] -= without[is_true]
            states = np.where(is_true, fork.if_true[states], fork.if_false[states])
            for index in np.flatnonzero(is_true).tolist():
                solutions[index].append(fork.literal)
        return solutions

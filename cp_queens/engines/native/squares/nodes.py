"""The stack of a search, and the view of one node that a propagator gets.

A node's queens and open squares decide its moves. So a subproblem that has just those is searched
in the same order by itself as within the whole.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from cp_queens.engines.native import bits
from cp_queens.engines.native.jit.compiling import Words, pasted
from cp_queens.engines.native.jit.records import Records, records

_MAX_MOVES = 128  # of one node at a time; it lists more when they are tried


class Limits(NamedTuple):
    """The bounds of the constraints. They tighten during a search, as the best board improves."""

    fewest_queens: int
    most_queens: int
    sums: Words  # [sum]: the most that it may come to
    expressions: Words  # [expression]: the least and the most


class NodeFacts:
    """The single numbers of a node."""

    queens: int  # how many are placed
    last_queen: int  # the highest square that has one
    fewest: int  # the solutions with fewer queens than this have been given
    needed: int  # at least so many queens are still to come
    room: int  # and at most so many
    moves: int  # how many are listed
    next_move: int
    is_exhaustive: int  # every solution of the node makes one of the listed moves
    work: int  # of the present step; a unit takes about a nanosecond


class QuotaFacts:
    """What the latest propagation of one quota found."""

    open_squares: int  # how many it had
    choices: int  # how many moves it takes to branch on it; 0 if it is met
    first_choice: int  # a square


class SearchNode(NamedTuple):
    """One node. Its sets are those of native/bits.py."""

    facts: NodeFacts
    open: Words  # the squares that may still get a queen
    queens: Words
    due: Words  # the squares that must get one, and are about to
    unmet: Words  # the covers that have no queen
    quotas: Records[QuotaFacts]


class NodeStack(NamedTuple):
    """The nodes on the path from the root."""

    facts: Records[NodeFacts]  # [depth]
    sets: Words  # [depth]: the node's four sets in one row, so that they are quick to copy
    quotas: Any  # [depth, quota]: QuotaFacts
    moves: Words  # [depth, i]
    keys: Words  # room for sorting one node's moves
    words: int  # in a set of squares


@pasted
def node_at(stack: NodeStack, depth: int) -> SearchNode:
    """Return a view of the node at a depth. Changing it changes the stack."""
    row, words = stack.sets[depth], stack.words
    return SearchNode(
        stack.facts[depth],
        row[:words],
        row[words : 2 * words],
        row[2 * words : 3 * words],
        row[3 * words :],
        stack.quotas[depth],
    )


def new_stack(
    depths: int, size: int, covers: int, quotas: int, placed: Iterable[int], closed: Iterable[int]
) -> NodeStack:
    """Return a stack for so many squares, covers and quotas, with the root not yet propagated."""
    words = bits.words_for(size)
    stack = NodeStack(
        facts=records(NodeFacts, depths),
        sets=np.zeros((depths, 3 * words + bits.words_for(covers)), np.int64),
        quotas=np.asarray(records(QuotaFacts, depths * quotas)).reshape(depths, quotas),
        moves=np.empty((depths, _MAX_MOVES), np.int64),
        keys=np.empty(_MAX_MOVES, np.int64),
        words=words,
    )
    due, unavailable = bits.packed([list(placed), list(closed)], size)
    root = node_at(stack, 0)
    root.due[:] = due
    root.open[:] = bits.all_below(size) & ~unavailable
    root.unmet[:] = bits.all_below(covers)
    root.facts.last_queen = -1
    stack.quotas[0] = -1  # no quota has been propagated
    return stack

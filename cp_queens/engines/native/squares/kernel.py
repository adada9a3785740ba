"""Depth-first search on sets of squares: branch, propagate and backtrack.

A move puts a queen on a square. That square is then closed in the parent, which is propagated again
once its moves are tried. The search keeps its own stack, so it can pause anywhere.
"""

from cp_queens.engines.native import bits
from cp_queens.engines.native.jit.compiling import Words, compiled, inlined
from cp_queens.engines.native.jit.words import bits_of
from cp_queens.engines.native.squares.branching import STOP, list_moves
from cp_queens.engines.native.squares.nodes import Limits, NodeStack, SearchNode, node_at
from cp_queens.engines.native.squares.propagation import propagate
from cp_queens.engines.native.squares.propagators import SquarePropagator
from cp_queens.engines.native.squares.propagators.covers import Covers
from cp_queens.engines.native.squares.tables import SquareTables
from cp_queens.problems.board import Batch

FINISHED = -1  # as a depth
_WORK_PER_STEP = 20  # besides one for each word of a set


@compiled
def search(
    tables: SquareTables,
    propagators: tuple[SquarePropagator, ...] | None,
    covers: Covers | None,
    limits: Limits,
    stack: NodeStack,
    depth: int,
    budget: int,
    found: Batch,
) -> tuple[int, int, int, int]:
    """Search from `depth` until `budget` is spent or `found`, which starts as zeros, is full. If it
    has no rows, solutions are only counted. Return the new depth, solutions, nodes and work.

    `covers` is one of the propagators. Placing a queen and branching read it too.
    """
    only_counts = len(found) == 0
    count = nodes = work = 0
    while depth != FINISHED and work < budget and (only_counts or count < len(found)):
        node = node_at(stack, depth)
        facts = node.facts
        work += facts.work + _WORK_PER_STEP + len(node.open)
        facts.work = 0

        # Go down by the next move.
        if facts.next_move < facts.moves:
            move = stack.moves[depth, facts.next_move]
            _make_move(stack, depth, node, move)
            if move != STOP:
                nodes += 1
            depth += 1
            continue

        # Propagate, until nothing changes.
        facts.next_move = facts.moves = 0
        is_alive, has_changed = propagate(tables, propagators, covers, limits, node)
        if has_changed:
            continue

        # Keep a solution, or branch.
        if is_alive:
            open_squares = bits.size_of(node.open)
            if open_squares == 0 and facts.needed == 0:
                if not only_counts:
                    _write(node.queens, found[count])
                count += 1
            elif only_counts and facts.needed == facts.room == 1 and not tables.needs_fixpoint:
                count += open_squares  # the last queen may stand on any of them
                nodes += open_squares
            elif open_squares:
                list_moves(tables, covers, node, stack.moves[depth], stack.keys)

        # Backtrack.
        if not facts.moves:
            work += facts.work
            depth -= 1
    return depth, count, nodes, work


@inlined
def _make_move(stack: NodeStack, depth: int, node: SearchNode, move: int) -> None:
    """Make the node's child for a move, and rule the move out for the node itself."""
    child = node_at(stack, depth + 1)
    bits.assign(stack.sets[depth + 1], stack.sets[depth])
    for quota in range(len(node.quotas)):
        stack.quotas[depth + 1, quota] = node.quotas[quota]
    stack.facts[depth + 1] = node.facts  # type: ignore[index]
    child.facts.moves = child.facts.is_exhaustive = 0
    node.facts.next_move += 1
    if move == STOP:
        bits.clear(child.open)
        node.facts.fewest = node.facts.queens + 1
    else:
        bits.add(child.due, move)
        bits.discard(node.open, move)


@inlined
def _write(queens: Words, board: Batch) -> None:
    """Write the queens' squares in order. Each gets 1 added, since 0 pads a board."""
    count = 0
    for w in range(len(queens)):
        for bit in bits_of(queens[w]):
            board[count] = 64 * w + bit + 1
            count += 1

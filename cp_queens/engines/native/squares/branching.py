"""Which moves to try at a node, and in what order.

The search branches on the set that must get a queen and has the fewest open squares (first fail).
That is an unmet cover, a quota, or a part of a partition in which every open part needs a queen.
"""

from cp_queens.engines.native import bits
from cp_queens.engines.native.intervals import INFINITY
from cp_queens.engines.native.jit.compiling import Words, inlined
from cp_queens.engines.native.jit.words import bits_of, popcount
from cp_queens.engines.native.squares.nodes import SearchNode
from cp_queens.engines.native.squares.propagators.covers import Covers, smallest_cover
from cp_queens.engines.native.squares.tables import Partitions, Preferences, SquareTables

STOP = -1  # the move that places no more queens
_SEVERAL = -2


@inlined
def list_moves(
    tables: SquareTables, covers: Covers | None, node: SearchNode, moves: Words, keys: Words
) -> None:
    """List the node's moves and set their number, which stays 0 if it has no solution after all."""
    facts, partitions = node.facts, tables.partitions
    cover, in_cover = node.open, INFINITY
    gains = keys[:0]  # none are known
    if covers is not None:
        cover, in_cover = smallest_cover(covers, node)
        if facts.room > 1 and in_cover != INFINITY:
            gains = covers.gains
    part, in_part, open_parts = _smallest_part(partitions, node)
    if in_cover == 0 or open_parts < facts.needed:
        return
    fewest = min(in_cover, in_part) if open_parts == facts.needed else in_cover

    move = _single_move(tables.preferences, node, fewest)
    if move != _SEVERAL:
        moves[0] = move
        facts.moves = 1
        return
    if in_cover == fewest and fewest != INFINITY:
        squares = cover
    elif part >= 0:
        squares = partitions.squares[part]
    else:
        squares = node.open
    facts.moves = _list_squares(squares, node.open, tables.preferences.ranks, gains, moves, keys)
    facts.is_exhaustive = facts.moves == fewest


@inlined
def _single_move(preferences: Preferences, node: SearchNode, fewest: int) -> int:
    """Return the one move to make before the node is propagated again, or _SEVERAL. `fewest` is the
    size of the smallest cover or part that must get a queen."""
    quota_square, quota_choices = _smallest_quota(node)
    may_stop = node.facts.needed == 0 and quota_choices == INFINITY
    if preferences.in_order:
        # A board comes before those that add later squares to it.
        first = bits.lowest(node.open)
        return STOP if may_stop and first > node.facts.last_queen else first
    if may_stop and not bits.overlap(node.open, preferences.try_first):
        return STOP
    if quota_choices < fewest:
        return quota_square
    if fewest == INFINITY and preferences.is_weighted:
        ranks = preferences.ranks
        cheapest = bits.lowest(node.open)
        for square in range(cheapest, len(ranks)):
            if bits.has(node.open, square) and ranks[square] < ranks[cheapest]:
                cheapest = square
        return cheapest
    return _SEVERAL


@inlined
def _list_squares(
    squares: Words, open_squares: Words, ranks: Words, gains: Words, moves: Words, keys: Words
) -> int:
    """List as many open squares of a set as `moves` has room for, and return their number. The
    cheapest go first, and among equals those that meet most covers, unless `gains` is empty."""
    count = 0
    for w in range(len(squares)):
        for bit in bits_of(squares[w] & open_squares[w]):
            if count == len(moves):
                return count
            square = 64 * w + bit
            key = ranks[square] << 32
            if len(gains):
                key -= gains[square]
            place = count  # an insertion sort
            while place and keys[place - 1] > key:
                moves[place], keys[place] = moves[place - 1], keys[place - 1]
                place -= 1
            moves[place], keys[place] = square, key
            count += 1
    return count


@inlined
def _smallest_quota(node: SearchNode) -> tuple[int, int]:
    """Return a square of the unmet quota that has the fewest choices, and their number. That is
    INFINITY if every quota is met."""
    square, fewest = -1, INFINITY
    for index in range(len(node.quotas)):
        quota = node.quotas[index]
        if 0 < quota.choices < fewest:
            square, fewest = quota.first_choice, quota.choices
    return square, fewest


@inlined
def _smallest_part(partitions: Partitions, node: SearchNode) -> tuple[int, int, int]:
    """Find the partition with the fewest open parts, which is how many more queens can fit. Return
    its part with the fewest open squares, the number of those, and the number of its open parts.
    The part is -1 if the only parts are single squares."""
    if partitions.starts[1] == partitions.part_of.shape[1]:
        return -1, INFINITY, bits.size_of(node.open)
    best, in_best = -1, INFINITY
    fewest_parts = INFINITY
    for partition in range(len(partitions.part_of)):
        smallest, in_smallest = -1, INFINITY
        open_parts = 0
        for part in range(partitions.starts[partition], partitions.starts[partition + 1]):
            squares = 0
            for w in range(partitions.spans[part, 0], partitions.spans[part, 1]):
                squares += popcount(partitions.squares[part, w] & node.open[w])
            open_parts += squares > 0
            if 0 < squares < in_smallest:
                smallest, in_smallest = part, squares
        if open_parts < fewest_parts or (open_parts == fewest_parts and in_smallest < in_best):
            best, in_best = smallest, in_smallest
            fewest_parts = open_parts
    node.facts.work += len(partitions.spans) * (5 + 2 * len(node.open) // 3)
    return best, in_best, fewest_parts

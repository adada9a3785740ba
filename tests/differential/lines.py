"""The lines of a board, found by walking both ways from each square. Their order means nothing."""

from functools import lru_cache

from differential.moves import KINDS

RIDERS = ["rook", "bishop", "queen", "queen", "nightrider", "amazon", "Q2", "DDF"]


@lru_cache(maxsize=2000)
def lines_through(board, kind, square):
    """Return each line of a kind that has this square, as a set."""
    if square not in board.floor:
        return set()
    found = set()
    for (down, across), reach in KINDS[kind].items():
        line = {square, *board.ray(square, (down, across)), *board.ray(square, (-down, -across))}
        if reach > 1 and len(line) > 1:
            found.add(frozenset(line))
    return found


def lines(board, kind, *square):
    """Return all the lines of a kind, or those through a square, as lists."""
    starts = [square] if square else board.floor
    found = set().union(*(lines_through(board, kind, start) for start in starts))
    return [sorted(line) for line in found]

"""The conflict graph of a model: which two literals cannot both be true.

A set of literals is kept as the bits of one integer, which makes an intersection one operation.
"""

from collections.abc import Iterable, Iterator, Sequence

from cp_queens.model.constraints import AnyConstraint, AtMostOneSide, Cardinality


def mask_of(literals: Iterable[int]) -> int:
    """Return the integer that has a bit for each of the literals."""
    mask = 0
    for literal in literals:
        mask |= 1 << literal
    return mask


def literals_in(mask: int) -> Iterator[int]:
    """Yield the literals of a mask, in rising order."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def conflict_graph(constraints: Iterable[AnyConstraint], literals: int) -> list[int]:
    """Return, for each literal, the mask of the others that it rules out."""
    rivals = [0] * literals
    for constraint in constraints:
        if isinstance(constraint, AtMostOneSide):
            everyone = mask_of(literal for side in constraint.sides for literal in side)
            for side in constraint.sides:
                other_sides = everyone ^ mask_of(side)
                for literal in side:
                    rivals[literal] |= other_sides
        elif isinstance(constraint, Cardinality) and constraint.high <= 1:
            clique = mask_of(constraint.literals)
            for literal in constraint.literals:
                rivals[literal] |= clique ^ (1 << literal)
    return rivals


def clique_partition(literals: Sequence[int], rivals: Sequence[int]) -> list[list[int]]:
    """Return the literals, cut into few cliques. At most one of each clique can be true.

    It is greedy: a clique starts from the first literal that is left, and takes in turn every later
    one that conflicts with all of its members.
    """
    rank = {literal: index for index, literal in enumerate(literals)}
    left = mask_of(literals)
    cliques = []
    for first in literals:
        if not left >> first & 1:
            continue
        clique = [first]
        candidates = rivals[first] & left
        for literal in sorted(literals_in(candidates), key=rank.__getitem__):
            if candidates >> literal & 1:
                clique.append(literal)
                candidates &= rivals[literal]
        left ^= mask_of(clique)
        cliques.append(clique)
    return cliques

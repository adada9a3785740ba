"""Hall sets of a bipartite graph, found from a matching.

A Hall set is a set of k left vertices that have only k neighbours between them. Every perfect
matching gives those neighbours to the set, so no other vertex can have one.
"""

from cp_queens.puzzles.bitboard import members, union


def hall_sets(neighbours: list[int]) -> list[int]:
    """Return the smallest Hall set around each left vertex, as bit sets, without repeats.

    `neighbours[v]` is the bit set of the right vertices that v is joined to, and the graph must
    have a perfect matching. A Hall set that holds v also holds the partner of each neighbour of v.
    So the smallest one is all that can be reached from v in that way: a transitive closure, which
    Warshall's algorithm finds without trying any subsets.
    """
    partner = _maximum_matching(neighbours)
    reach = [union(1 << partner[right] for right in members(rights)) for rights in neighbours]
    for via in range(len(reach)):
        for vertex, reached in enumerate(reach):
            if reached >> via & 1:
                reach[vertex] = reached | reach[via]
    return list(dict.fromkeys(reach))


def _maximum_matching(neighbours: list[int]) -> dict[int, int]:
    """Return the left partner of each right vertex, by augmenting paths (Kuhn's algorithm)."""
    partner: dict[int, int] = {}

    def augment(left: int, visited: set[int]) -> bool:
        for right in members(neighbours[left]):
            if right in visited:
                continue
            visited.add(right)
            if right not in partner or augment(partner[right], visited):
                partner[right] = left
                return True
        return False

    for left in range(len(neighbours)):
        augment(left, set())
    return partner

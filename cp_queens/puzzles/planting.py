"""The planted solution of a new puzzle, and the smallest regions that hold its stars.

A draw that hits a dead end gives None.
"""

from cp_queens.puzzles.bitboard import Bitboard, PlayState, Puzzle, members, squares_of
from cp_queens.puzzles.randomness import SeededRandom

_MAX_NODES = 300  # after so many, a restart is the better bet


def random_stars(grid: Bitboard, random: SeededRandom) -> int | None:
    """Draw stars that fill each row and column and do not touch, by randomised backtracking."""
    puzzle = Puzzle(grid, [])
    pairs = [squares_of(pair) for pair in grid.line_pairs]
    nodes = 0

    def pair_has_room(pair: int, state: PlayState) -> bool:
        need = 2 * grid.stars - (pair & state.queens).bit_count()
        return grid.has_room(pair & state.open, need)

    def search(state: PlayState) -> int | None:
        nonlocal nodes
        lines = puzzle.tightest_first(state)
        if not lines:
            return state.queens
        if any(puzzle.lacks_room(line, state) for line in lines):
            return None
        if not all(pair_has_room(pair, state) for pair in pairs):
            return None
        squares = list(members(lines[0].squares & state.open))
        for index in random.sample(len(squares), len(squares)):
            nodes += 1
            if nodes > _MAX_NODES:
                break
            if stars := search(puzzle.placing(squares[index], state)):
                return stars
            state = state._replace(open=state.open ^ (1 << squares[index]))
        return None

    return search(PlayState(grid.everything))


def smallest_regions(grid: Bitboard, stars: int, random: SeededRandom) -> list[int] | None:
    """Return regions that are each a star, joined to as many of the nearest as a region needs."""
    free = grid.everything
    regions = []
    while left := stars & free:
        region = 1 << next(members(left))
        for _ in range(grid.stars - 1):
            path = _shortest_path(grid, region, left & ~region, free, random)
            if path is None:
                return None
            region |= path
        regions.append(region)
        free &= ~region
    return regions


def _shortest_path(
    grid: Bitboard, start: int, goals: int, free: int, random: SeededRandom
) -> int | None:
    """Draw a shortest path over free squares from `start` to a goal, by breadth-first search."""
    reach = [start]  # in no steps, in one, and so on
    while not reach[-1] & goals:
        further = grid.with_neighbours(reach[-1]) & free
        if further == reach[-1]:
            return None
        reach.append(further)
    path = 0
    choices = reach[-1] & goals
    for nearer in reversed(reach[:-1]):
        square = 1 << random.choice(list(members(choices)))
        path |= square
        choices = grid.with_neighbours(square) & nearer
    return path

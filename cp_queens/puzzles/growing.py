"""Grows regions around the queens of a planted solution, without ever letting in a second one.

A square that has no region yet counts as blocked, so the puzzle has one solution from the start.
Squares join regions one at a time, and one that lets in a second solution is taken out again.
"""

import math
from collections.abc import Callable, Sequence

from cp_queens.puzzles.bitboard import Bitboard, members, union
from cp_queens.puzzles.deductions import work_out
from cp_queens.puzzles.randomness import SeededRandom

# By the number of stars. A search for a second solution that needs more nodes counts as if it had
# found one: it is slow, and a player would seldom find such a proof.
_MAX_NODES = {1: math.inf, 2: 300, 3: 1500}
# On a larger board than this, several stars are pinned down only if some regions stay small.
_EVEN_REGIONS_UP_TO = {2: 10, 3: 13}
_WEIGHT_SCALE = 10**6  # weights are whole numbers, so that they are the same on every machine


class Growth:
    """The regions of one puzzle while they grow. A region is known by its index in `regions`."""

    def __init__(
        self,
        grid: Bitboard,
        queens: int,
        regions: Sequence[int],
        random: SeededRandom,
        *,
        is_easy: bool,
    ) -> None:
        self.regions = list(regions)
        self._grid = grid
        self._queens = queens
        self._random = random
        self._is_easy = is_easy
        self._used = union(regions)
        self._region_of = {
            square: region for region, squares in enumerate(regions) for square in members(squares)
        }
        self._lines = [unit.squares for unit in (*grid.rows, *grid.columns)]
        bits = (1 << square for square in range(grid.n**2))
        self._neighbours = [grid.with_neighbours(bit) ^ bit for bit in bits]
        # The squares that each region has tried in vain. More squares only add solutions, so these
        # are not tried again until some are taken away.
        self._refused = [0] * grid.n
        self._nodes_left = 0.0
        self._growth_rates = [1] * grid.n
        if grid.stars > 1:
            ratio = 1 if grid.n <= _EVEN_REGIONS_UP_TO[grid.stars] else 2 * (grid.n - 10)
            self._growth_rates = [ratio ** random.below(3) for _ in regions]

    def fill(self, check: Callable[[], None]) -> bool:
        """Grow the regions, and return whether every square found one.

        `check` is called at each step, and raises if the work is to stop.
        """
        repairs_left = self._grid.n**2 // 3  # after so many, a restart is the better bet
        while self._used != self._grid.everything:
            check()
            if move := self._next_move():
                square, region = move
                self._add(square, region)
                if self._ambiguous_squares(square):
                    self._remove(square)
                    self._refused[region] |= 1 << square
            elif repairs_left:
                repairs_left -= 1
                self._repair()
            else:
                return False
        return True

    def _next_move(self) -> tuple[int, int] | None:
        """Draw a square and the region that it is to join, or return None if no region can grow."""
        frontiers = [
            self._grid.with_neighbours(squares) & ~self._used & ~refused
            for squares, refused in zip(self.regions, self._refused, strict=True)
        ]
        growing = [region for region, frontier in enumerate(frontiers) if frontier]
        if not growing:
            return None
        region = self._region_to_grow(growing)
        # A square that touches the region on several sides is preferred, which keeps it compact.
        squares = list(members(frontiers[region]))
        contacts = (self._neighbours[square] & self.regions[region] for square in squares)
        index = self._random.weighted(contact.bit_count() ** 3 for contact in contacts)
        return squares[index], region

    def _region_to_grow(self, regions: list[int]) -> int:
        """Prefer small regions. Only an easy puzzle may keep one of a single square."""
        sizes = [self.regions[region].bit_count() for region in regions]
        if 1 in sizes and not self._is_easy:
            return regions[sizes.index(1)]
        weights = (
            _WEIGHT_SCALE * self._growth_rates[region] // size**2
            for region, size in zip(regions, sizes, strict=True)
        )
        return regions[self._random.weighted(weights)]

    def _repair(self) -> None:
        """Force a refused square on a region, and take others out until one solution is left."""
        stuck = self._grid.with_neighbours(self._used) & ~self._used
        square = self._random.choice(list(members(stuck)))
        neighbour = self._random.choice(list(members(self._neighbours[square] & self._used)))
        self._add(square, self._region_of[neighbour])
        self._refused = [0] * self._grid.n
        bit = 1 << square
        while ambiguous := self._ambiguous_squares(square):
            cuts = [
                self._cut_off_with(other) for other in members(ambiguous & ~self._queens & ~bit)
            ]
            cuts = [cut for cut in cuts if cut and not cut & bit]
            if not cuts:
                self._remove(square)
                break
            weights = (_WEIGHT_SCALE // cut.bit_count() ** 3 + 1 for cut in cuts)
            for other in members(cuts[self._random.weighted(weights)]):
                self._remove(other)

    def _ambiguous_squares(self, newest: int) -> int:
        """Return the queens of a second solution, which must use the newest square; or else 0.

        For an easy puzzle, return the squares that the easy deductions leave open.
        """
        if self._is_easy:
            return work_out(self._grid, self.regions, "easy").open
        self._nodes_left = _MAX_NODES[self._grid.stars]
        return self._solution_with(newest, self._used, 0, [*self.regions, *self._lines])

    def _solution_with(self, queen: int, open: int, queens: int, units: list[int]) -> int:
        """Place a queen, and search on by backtracking, from the unit with the fewest squares.

        Return the queens of a solution, or those so far if the nodes run out, or else 0. `units`
        has the open squares and the queens of each unit that is not full.
        """
        n = self._grid.n
        stars = self._grid.stars
        bit = 1 << queen
        queens |= bit
        open &= ~(self._grid.attacks[queen] | bit)
        region = self.regions[self._region_of[queen]]
        for unit in (region, self._lines[queen // n], self._lines[n + queen % n]):
            if (unit & queens).bit_count() == stars:
                open &= ~unit
        left = open | queens
        units = [
            unit & left for unit in units if not unit & bit or (unit & queens).bit_count() < stars
        ]
        self._nodes_left -= 1
        if not units or self._nodes_left < 0:
            return queens
        unit = min(units, key=int.bit_count)
        while (unit & (open | queens)).bit_count() >= stars:
            square = next(members(unit & open))
            if found := self._solution_with(square, open, queens, units):
                return found
            open ^= 1 << square
        return 0

    def _cut_off_with(self, square: int) -> int:
        """Return a square and the part of its region that would be cut off without it.

        Return 0 if that part holds a star, or if only a single square would remain.
        """
        region = self.regions[self._region_of[square]]
        others = region & ~(1 << square)
        kept = 1 << next(members(region & self._queens))
        while (flooded := self._grid.with_neighbours(kept) & others) != kept:
            kept = flooded
        cut = region ^ kept
        if kept.bit_count() == 1 or cut & self._queens:
            return 0
        return cut

    def _add(self, square: int, region: int) -> None:
        self._region_of[square] = region
        self.regions[region] |= 1 << square
        self._used |= 1 << square

    def _remove(self, square: int) -> None:
        self.regions[self._region_of.pop(square)] ^= 1 << square
        self._used ^= 1 << square

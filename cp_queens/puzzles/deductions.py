"""The deductions that a player makes, from the simplest. None of them looks at a solution.

Each takes a state that can still be finished, and gives one step or None. A "queen" may be a star,
and a "unit" is a row, a column or a region. Sets of squares are bit sets, as in `bitboard`.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import permutations, product
from typing import Literal, NamedTuple

from cp_queens.puzzles.bitboard import (
    Bitboard,
    PlayState,
    Puzzle,
    Unit,
    members,
    squares_of,
    union,
)
from cp_queens.puzzles.hall import hall_sets

DIFFICULTIES = ("easy", "medium", "hard")
DIFFICULTY_OF = {
    "last-square": "easy",
    "queen": "easy",
    "confined": "easy",
    "blocks": "easy",
    "confined-group": "medium",
    "would-empty": "medium",
    "line-pair": "medium",
    "band-full": "medium",
    "band-tight": "medium",
    "chain": "hard",
    "search": "hard",
}
_LONGEST_CHAIN = 6  # forced queens; more do not fit in a sentence, or in a head
_WIDEST_BAND = 5  # lines, for the same reason


class Deduction(NamedTuple):
    """One step of reasoning, with all that is needed to put it into words.

    Attributes:
        rule: A key of DIFFICULTY_OF.
        squares: The squares that it fills, or rules out.
        units: The units that it reasons about.
        within: The units in which those are confined, or the lines of a band.
        queens: The queen that it starts from, or those that a chain forces, one for each unit.
        needs: How many stars it counts on from each of the `units`.
        blocks: How many 2 x 2 blocks it finds that must each hold one star.
        spot: The open squares of one such block: a star is on one of them.
        filled: The units that a star anywhere on the spot would fill.
    """

    rule: str
    squares: int
    units: Sequence[Unit] = ()
    within: Sequence[Unit] = ()
    queens: Sequence[int] = ()
    needs: Sequence[int] = ()
    blocks: int = 0
    spot: int = 0
    filled: Sequence[Unit] = ()

    @property
    def action(self) -> Literal["place", "block"]:
        if self.rule == "last-square" or self.squares == self.spot:
            return "place"
        return "block"

    def after(self, state: PlayState) -> PlayState:
        """Return the state once the step is carried out."""
        placed = self.squares if self.action == "place" else 0
        return PlayState(state.open & ~self.squares, state.queens | placed)


def last_square(puzzle: Puzzle, state: PlayState) -> Deduction | None:
    """Find a unit that has only as many open squares as it needs queens."""
    for unit in puzzle.unfinished(state):
        left = unit.squares & state.open
        if left.bit_count() == puzzle.need(unit, state):
            return Deduction("last-square", left, [unit])
    return None


def ruled_out_by_queen(puzzle: Puzzle, state: PlayState) -> Deduction | None:
    """Find a queen that rules out squares which are still open."""
    for queen in members(state.queens):
        ruled_out = state.open ^ puzzle.placing(queen, state).open
        if ruled_out:
            full = [unit for unit in puzzle.units_of(queen) if not puzzle.need(unit, state)]
            return Deduction("queen", ruled_out, full, queens=[queen])
    return None


def confined(puzzle: Puzzle, state: PlayState) -> Deduction | None:
    """Find a unit whose open squares all lie in another unit, which needs just as many queens."""
    left = [(unit, unit.squares & state.open) for unit in puzzle.unfinished(state)]
    for unit, inner in left:
        for other, outer in left:
            if inner & outer != inner or inner == outer:
                continue
            need = puzzle.need(unit, state)
            if need == puzzle.need(other, state):
                return Deduction("confined", outer ^ inner, [unit], [other], needs=[need])
    return None


def blocks(puzzle: Puzzle, state: PlayState) -> Deduction | None:
    """Find a unit that is covered by as many 2 x 2 blocks as it needs stars."""
    for unit in puzzle.tightest_first(state):
        if found := _one_in_each_block(puzzle, state, unit.squares, puzzle.need(unit, state)):
            return found._replace(units=[unit])
    return None


def line_pair(puzzle: Puzzle, state: PlayState) -> Deduction | None:
    """Find two neighbouring lines that are covered by as many 2 x 2 blocks as they need stars."""
    for pair in puzzle.grid.line_pairs:
        need = sum(puzzle.need(line, state) for line in pair)
        if found := _one_in_each_block(puzzle, state, squares_of(pair), need):
            return found._replace(rule="line-pair", units=pair)
    return None


def _one_in_each_block(
    puzzle: Puzzle, state: PlayState, squares: int, need: int
) -> Deduction | None:
    """Return what follows if the `squares` need so many stars, and as many blocks cover them.

    A block holds at most one star, so each then holds exactly one. That places a star if the block
    has one open square, and otherwise rules out whatever all of its squares would rule out.
    """
    for spot in _spots(puzzle.grid, squares & state.open, need):
        if spot.bit_count() == 1:
            return Deduction("blocks", spot, blocks=need, spot=spot)
        spared = union(puzzle.placing(square, state).open for square in members(spot))
        ruled_out = state.open & ~spot & ~spared
        if ruled_out:
            filled = [
                unit
                for unit in puzzle.units_of(spot.bit_length() - 1)
                if unit.squares & spot == spot
                and unit.squares & ruled_out
                and puzzle.need(unit, state) == 1
            ]
            return Deduction("blocks", ruled_out, blocks=need, spot=spot, filled=filled)
    return None


def _spots(grid: Bitboard, squares: int, need: int) -> list[int]:
    """Return the *spots*, the parts of the `squares` that must each hold a star, smallest first."""
    spots = {block for cover in grid.covers(squares, need) for block in cover}
    return sorted(spots, key=lambda spot: (spot.bit_count(), spot))


def hall_set(puzzle: Puzzle, state: PlayState) -> Deduction | None:
    """Find the fewest units that lie within units of another kind, and take all their queens.

    This is Hall's condition on a bipartite graph: regions on one side and rows on the other, say,
    with an edge where the two share an open square. A unit is one vertex for each queen it needs.
    """
    sides = [_once_for_each_need(puzzle, state, partition) for partition in puzzle.partitions]
    found = []
    for units, others in permutations(sides, 2):
        neighbours = [_meeting(others, unit.squares & state.open) for unit in units]
        for vertices in hall_sets(neighbours):
            taken = union(neighbours[vertex] for vertex in members(vertices))
            inner = Counter(units[vertex] for vertex in members(vertices))
            outer = Counter(others[vertex] for vertex in members(taken))
            rest = squares_of(outer) & ~squares_of(inner) & state.open
            if rest:
                needs = list(inner.values())
                found.append(
                    Deduction("confined-group", rest, list(inner), list(outer), needs=needs)
                )
    return min(found, key=lambda deduction: len(deduction.units), default=None)


def _once_for_each_need(puzzle: Puzzle, state: PlayState, units: Iterable[Unit]) -> list[Unit]:
    return [unit for unit in units for _ in range(puzzle.need(unit, state))]


def _meeting(units: Sequence[Unit], squares: int) -> int:
    """Return the positions in the list, as a bit set, of the units that have some of `squares`."""
    return union(1 << index for index, unit in enumerate(units) if unit.squares & squares)


def would_empty(puzzle: Puzzle, state: PlayState) -> Deduction | None:
    """Find squares from which a queen would leave some unit too little room."""
    for unit in puzzle.tightest_first(state):
        squares = union(
            1 << square
            for square in members(_threats_to(puzzle, state, unit))
            if puzzle.lacks_room(unit, puzzle.placing(square, state))
        )
        if squares:
            return Deduction("would-empty", squares, [unit])
    return None


def _threats_to(puzzle: Puzzle, state: PlayState, unit: Unit) -> int:
    """Return the squares from which a queen might leave the unit too little room.

    This only saves time. It fills the unit greedily in a few ways. A square that is still open
    after one of them is compatible with a full unit, and need not be tested. Most squares are.
    """
    threats = state.open
    for first in members(unit.squares & state.open):
        filling = puzzle.placing(first, state)
        while left := unit.squares & filling.open:
            filling = puzzle.placing(left.bit_length() - 1, filling)
        if not puzzle.need(unit, filling):
            threats &= ~(filling.open | filling.queens)
        if not threats:
            break
    return threats


def band(puzzle: Puzzle, state: PlayState) -> Deduction | None:
    """Find neighbouring lines that need just the stars that the regions must, or can, put there."""
    widths = range(1, _WIDEST_BAND + 1)
    directions = (puzzle.grid.rows, puzzle.grid.columns)
    for width, regions, lines in product(widths, puzzle.region_partitions, directions):
        for first in range(len(lines) - width + 1):
            if found := _in_band(puzzle, state, regions, lines[first : first + width]):
                return found
    return None


def _in_band(
    puzzle: Puzzle, state: PlayState, regions: Sequence[Unit], lines: Sequence[Unit]
) -> Deduction | None:
    """Bound each region's stars in the lines. If the lower bounds, or the upper ones, add up to
    what the lines need, then each region's share is exactly its bound."""
    inside = state.open & squares_of(lines)
    outside = state.open & ~inside
    fewest, most = {}, {}
    for region in regions:
        if region.squares & inside:
            need = puzzle.need(region, state)
            fewest[region] = need - puzzle.grid.room(region.squares & outside, need)
            most[region] = puzzle.grid.room(region.squares & inside, need)
    wanted = sum(puzzle.need(line, state) for line in lines)
    for rule, shares in (("band-full", fewest), ("band-tight", most)):
        if sum(shares.values()) != wanted:
            continue
        shares = {region: share for region, share in shares.items() if share}
        if found := _from_exact_shares(puzzle, state, rule, inside, shares):
            needs = list(shares.values())
            return found._replace(rule=rule, units=list(shares), within=lines, needs=needs)
    return None


def _from_exact_shares(
    puzzle: Puzzle, state: PlayState, rule: str, inside: int, shares: dict[Unit, int]
) -> Deduction | None:
    """Return what follows if these regions have just their shares of stars on the squares `inside`
    a band, and the other regions have none there."""
    outside = state.open & ~inside
    if rule == "band-full":
        ruled_out = inside & ~squares_of(shares)
    else:
        spent = [region for region, share in shares.items() if share == puzzle.need(region, state)]
        ruled_out = outside & squares_of(spent)
    if ruled_out:
        return Deduction(rule, ruled_out)
    for region, share in shares.items():
        for side, stars in ((inside, share), (outside, puzzle.need(region, state) - share)):
            if found := _one_in_each_block(puzzle, state, region.squares & side, stars):
                return found
    return None


def chain(puzzle: Puzzle, state: PlayState) -> Deduction | None:
    """Find the square whose queen forces the fewest others before some unit lacks room."""
    unfinished = puzzle.unfinished(state)
    best = None
    longest = _LONGEST_CHAIN
    for square in members(state.open):
        found = _chain_from(puzzle, state, unfinished, square)
        if found and len(found.queens) <= longest:
            best = found
            longest = len(found.queens) - 1
            if len(found.queens) == 1:
                break
    return best


class _Link(NamedTuple):
    """A queen that is forced in a chain."""

    unit: Unit  # that forces her
    queen: int
    settled: int  # her square, and those that she rules out
    rests_on: int  # the unit's squares, and the stars together with which she fills other units


def _chain_from(
    puzzle: Puzzle, state: PlayState, unfinished: list[Unit], start: int
) -> Deduction | None:
    """Put a queen on `start`, and then every forced one. Return the contradiction, if any."""
    grid = puzzle.grid
    state = puzzle.placing(start, state)
    links: list[_Link] = []
    while True:
        tight = _tight_units(grid, state, unfinished)
        for unit, left, need in tight:
            if not grid.has_room(left, need):
                links = _links_that_matter(links, unit)
                units = [*(link.unit for link in links), unit]
                return Deduction("chain", 1 << start, units, queens=[link.queen for link in links])
        forced = _forced_queen(grid, tight)
        if forced is None:
            return None
        unit, queen = forced
        after = puzzle.placing(queen, state)
        partners = squares_of(puzzle.units_of(queen)) & state.queens
        links.append(_Link(unit, queen, state.open ^ after.open, unit.squares | partners))
        state = after


def _tight_units(
    grid: Bitboard, state: PlayState, units: list[Unit]
) -> list[tuple[Unit, int, int]]:
    """Return the units that may force a queen or lack room, each with its open squares and need.

    To force a queen, all of a unit's open squares but one must fit in `need - 1` blocks of four.
    """
    tight = []
    for unit in units:
        left = unit.squares & state.open
        need = grid.stars - (unit.squares & state.queens).bit_count()
        if left.bit_count() <= 4 * (need - 1) + 1:
            tight.append((unit, left, need))
    return tight


def _forced_queen(grid: Bitboard, tight: list[tuple[Unit, int, int]]) -> tuple[Unit, int] | None:
    """Return the first of the units that must have a queen on a certain square, and that square."""
    for unit, left, need in tight:
        for spot in _spots(grid, left, need):
            if spot.bit_count() == 1:
                return unit, spot.bit_length() - 1
    return None


def _links_that_matter(links: list[_Link], without_room: Unit) -> list[_Link]:
    """Return the links that have a part in the contradiction, by working back from it."""
    kept = []
    matters = without_room.squares
    for link in reversed(links):
        if link.settled & matters:
            kept.append(link)
            matters |= link.rests_on
    return kept[::-1]


_RULES: dict[str, Sequence[Callable[[Puzzle, PlayState], Deduction | None]]] = {
    "easy": (last_square, ruled_out_by_queen, confined, blocks),
    "medium": (hall_set, would_empty, line_pair, band),
    "hard": (chain,),
}
_FOR_SEVERAL_STARS = (blocks, line_pair, band)  # with one, they would change what a seed makes


def simplest(puzzle: Puzzle, state: PlayState, hardest: str = "hard") -> Deduction | None:
    """Return the first deduction that applies, among those up to the `hardest` difficulty."""
    for difficulty in DIFFICULTIES[: DIFFICULTIES.index(hardest) + 1]:
        for rule in _RULES[difficulty]:
            if puzzle.grid.stars == 1 and rule in _FOR_SEVERAL_STARS:
                continue
            if deduction := rule(puzzle, state):
                return deduction
    return None


class WorkedOut(NamedTuple):
    """How far the deductions get with a puzzle."""

    rules: list[str]  # of each step
    open: int  # the squares that they leave undecided


def work_out(grid: Bitboard, regions: Sequence[int], hardest: str = "hard") -> WorkedOut:
    """Make deductions until none applies. A square that is in no region counts as blocked."""
    puzzle = Puzzle(grid, [Unit("region", "", squares) for squares in regions])
    state = PlayState(union(regions))
    rules = []
    while deduction := simplest(puzzle, state, hardest):
        rules.append(deduction.rule)
        state = deduction.after(state)
    return WorkedOut(rules, state.open)


def hardest_of(rules: Sequence[str]) -> str | None:
    """Return the difficulty of the hardest of the rules, or None if there are none."""
    return max((DIFFICULTY_OF[rule] for rule in rules), key=DIFFICULTIES.index, default=None)

"""The subgradient method, which finds good multipliers for the bound in propagators/sums.py.

In each round every open row takes its cheapest square. The multiplier of a line that several rows
took then rises, and that of an empty line falls. The steps use floating point, but any multipliers
give a true bound, and multipliers and bounds are integers.

The rounds read only two short lists: the open squares, and the *live* lines, which are those that
have an open square. The columns are the first lines.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cp_queens.engines.native.jit.compiling import Floats, Words, inlined
from cp_queens.engines.native.jit.records import Records, records
from cp_queens.engines.native.jit.words import at_least, at_most, bits_of
from cp_queens.engines.native.rows.state import LINES
from cp_queens.engines.native.rows.tables import OpenBoard
from cp_queens.problems.pieces import COLUMN, ROW, Ride

LineNumbers: TypeAlias = NDArray[np.uint32]  # unsigned, so that indexing needs no test of sign

LIVE = -1  # marks a line in `places`, until the live ones are listed
_MAX_MULTIPLIER = 2.0**48
_MOMENTUM = 0.6  # how much of one step's direction goes into the next


class OpenSquare:
    """An entry in the list of the open squares."""

    cost: int  # times 64, plus its place in its row, so that a single `min` finds both
    chosen: int  # how many rounds took it
    row: np.uint16
    column: np.uint16
    first: np.uint16  # its three lines, by their places among the live ones
    second: np.uint16
    third: np.uint16


class Relaxation(NamedTuple):
    """The relaxed problem of one sum at one node, with the multipliers that are being tried."""

    diagonals: LineNumbers  # [row, column]: the two lines through a square besides its column
    costs: Words  # [row, column]: its weight, with its share of the pairs
    squares: Records[OpenSquare]
    starts: Words  # [row]: where its squares start in that list
    cheapest: Words  # [row]: the least packed cost of its squares, with the multipliers
    places: Words  # [line]: its place among the live lines
    live_lines: Words  # [place]: the line
    multipliers: Words  # [place]
    best: Words  # [place]: the multipliers that gave the highest bound
    queens: Words  # [place]: how many rows took a square of the line
    directions: Floats  # [place]: of the latest step
    subtrees: Floats  # [row or column]: a guess at the search below its squares


def new_relaxation(diagonals: LineNumbers, lines: int) -> Relaxation:
    """Return room to work in, for a board with these diagonals and so many lines in all."""
    size = len(diagonals)
    starts, cheapest, places, live_lines, multipliers, best, queens = np.zeros((7, lines), np.int64)
    return Relaxation(
        diagonals=diagonals,
        costs=np.zeros((size, size), np.int64),
        squares=records(OpenSquare, size * size),
        starts=starts,
        cheapest=cheapest,
        places=places,
        live_lines=live_lines,
        multipliers=multipliers,
        best=best,
        queens=queens,
        directions=np.zeros(lines),
        subtrees=np.zeros(LINES),
    )


def relaxed_rides(open_board: OpenBoard) -> list[Ride]:
    """Return the two directions, besides the columns, whose lines get multipliers. Rows stand in
    for diagonals that a variant lacks: they are never crowded, so their multipliers stay 0."""
    diagonals = [ride for ride in open_board.model.piece.crossing_rides if ride != COLUMN]
    return [*diagonals, ROW, ROW][:2]


def number_diagonals(open_board: OpenBoard) -> tuple[LineNumbers, int]:
    """Return the numbers of those two lines through each square, and how many lines there are."""
    size = len(open_board.rows)
    diagonals = np.empty((size, size, 2), np.uint32)
    lines = size  # the columns
    for index, ride in enumerate(relaxed_rides(open_board)):
        distinct, which = np.unique(open_board.keys(ride), return_inverse=True)
        diagonals[:, :, index] = lines + which.reshape(size, size)
        lines += len(distinct)
    return diagonals, lines


@inlined
def list_live_lines(relaxation: Relaxation, multipliers: Words, size: int) -> tuple[int, int]:
    """List the lines that are marked LIVE, each with its first multiplier. Return how many of them
    are columns, and how many there are in all."""
    columns = count = 0
    for line in range(len(multipliers)):  # a dead one is overwritten, which needs no branch
        is_live = relaxation.places[line] == LIVE
        relaxation.live_lines[count] = line
        relaxation.multipliers[count] = multipliers[line]
        relaxation.directions[line] = 0.0
        relaxation.places[line] = count
        count += is_live
        if line < size:
            columns = count
    return columns, count


@inlined
def list_squares(relaxation: Relaxation, domains: Words, rows: int) -> int:
    """List the open squares row by row, and return how many there are."""
    places = relaxation.places
    count = 0
    for row in bits_of(rows):
        start = count
        relaxation.starts[row] = start
        for column in bits_of(domains[row]):
            square = relaxation.squares[count]
            square.cost = relaxation.costs[row, column] << 6 | count - start
            square.chosen = 0
            square.row, square.column = row, column  # type: ignore[assignment]
            square.first = places[column]
            square.second = places[relaxation.diagonals[row, column, 0]]
            square.third = places[relaxation.diagonals[row, column, 1]]
            count += 1
    return count


@inlined
def raise_bound(
    relaxation: Relaxation,
    rows: int,
    squares: int,
    columns: int,
    lines: int,
    spent: int,
    limit: int,
    max_rounds: int,
) -> tuple[int, int]:
    """Take steps until the bound passes `limit` or stops rising. Return the highest bound, whose
    multipliers are then in `best`, and the number of rounds. `spent` is part of every bound."""
    best = -(2**62)
    target = 0.0
    pace = 1.0  # it is halved whenever the bound has stalled for some rounds
    rounds = stalls = 0
    while True:
        rounds += 1
        bound = spent + _solve_relaxed(relaxation, squares, rows, lines)
        if bound > best:
            best = bound
            stalls = 0
            for i in range(lines):
                relaxation.best[i] = relaxation.multipliers[i]
        elif stalls < 3 + max_rounds // 100:
            stalls += 1
        else:
            pace /= 2
            stalls = 0
        if best > limit or rounds == max_rounds or pace * max_rounds * max_rounds < 10:
            break
        if rounds == 1:  # aim a little beyond the limit, or the bound would only creep up to it
            target = 1.0005 * limit + 0.2 * (limit - bound)
        if not _step(relaxation, columns, lines, pace * (target - bound)):
            break
    return best, rounds


@inlined
def packed_cost(square: OpenSquare, multipliers: Words) -> int:
    """Return the square's cost with the multipliers of its lines, packed as in OpenSquare."""
    added = multipliers[square.first] + multipliers[square.second] + multipliers[square.third]
    return int(square.cost + (added << 6))


@inlined
def find_cheapest(relaxation: Relaxation, squares: int, multipliers: Words) -> None:
    """Set `cheapest` for each open row. One loop serves all rows, since the end of a loop for each
    would be mispredicted."""
    cheapest = relaxation.cheapest
    for row in range(len(relaxation.costs)):
        cheapest[row] = 2**61
    for i in range(squares):
        square = relaxation.squares[i]
        cheapest[square.row] = min(cheapest[square.row], packed_cost(square, multipliers))


@inlined
def _solve_relaxed(relaxation: Relaxation, squares: int, rows: int, lines: int) -> int:
    """Let each open row take its cheapest square, count the queens that this puts on each line,
    and return the bound for those rows."""
    queens = relaxation.queens
    bound = 0
    for i in range(lines):
        bound -= relaxation.multipliers[i]
        queens[i] = 0
    find_cheapest(relaxation, squares, relaxation.multipliers)
    for row in bits_of(rows):
        bound += relaxation.cheapest[row] >> 6
        square = relaxation.squares[relaxation.starts[row] + (relaxation.cheapest[row] & 63)]
        square.chosen += 1
        queens[square.first] += 1
        queens[square.second] += 1
        queens[square.third] += 1
    return bound


@inlined
def _step(relaxation: Relaxation, columns: int, lines: int, gain: float) -> bool:
    """Move the multipliers as far as should raise the bound by `gain` (Polyak's step). Return
    False if no line is crowded or wrongly empty, so that the bound cannot rise."""
    multipliers, directions = relaxation.multipliers, relaxation.directions
    any_excess = 0
    for i in range(lines):
        # A diagonal may stay empty once its multiplier is down to 0.
        may_stay_empty = (i >= columns) & (multipliers[i] | relaxation.queens[i] == 0)
        excess = relaxation.queens[i] - 1 + may_stay_empty
        directions[i] = excess + _MOMENTUM * directions[i]
        any_excess |= excess
    norm = 0.0
    for i in range(lines):  # a loop of its own, so that the others can run on vectors
        norm += directions[i] * directions[i]
    length = gain / at_least(norm, 1.0)
    for i in range(lines):
        moved = at_most(multipliers[i] + length * directions[i], _MAX_MULTIPLIER)
        multipliers[i] = at_least(moved, -_MAX_MULTIPLIER if i < columns else 0.0)
    return any_excess != 0

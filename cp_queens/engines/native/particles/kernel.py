"""One step of sequential Monte Carlo on many partial boards, the *particles*.

`resample` picks the moves to follow, by weight. `grow` makes them: each new particle gains a piece,
and finds its own moves.

A particle branches on its smallest unmet *quota*, a set of squares that must get so many more
pieces. Once all are met, it may take any open square. No move is closed to its siblings, so that
they have subtrees of like size. A solution then lies below several moves, and `orders` makes up
for that.
"""

from math import log
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cp_queens.engines.native import bits
from cp_queens.engines.native.interpreter import Program, value_of
from cp_queens.engines.native.intervals import Interval, enclose
from cp_queens.engines.native.jit.compiling import Floats, Words, compiled, inlined
from cp_queens.engines.native.jit.records import Records
from cp_queens.engines.native.jit.words import lowest_index, popcount, without_lowest

Shorts: TypeAlias = NDArray[np.uint16]  # unsigned, so that indexing by them needs no test of sign

LOG_UNIT = 2**20  # logarithms are summed as integers, which is quicker
NEVER = 2**30  # as a delay
UNROLLED = 4  # the lines through a square of a classic board


class ParticleTables(NamedTuple):
    """A model as the kernel reads it.

    A particle counts the open squares of some *sets*. The quotas come first. Then come the covers,
    which may get more pieces than they want, and last the lines, which get one at most.
    """

    attacks: Words  # [square]: the squares that a piece there closes, with its own
    quotas: Words  # [quota]: its squares; and last, the whole board
    delays: Words  # [quota]: added to its open squares, when the smallest is chosen
    sets_of: Shorts  # [square, i]: the sets that it is in, padded with a spare one after them all
    log_factorials: Words
    fewest: int  # pieces in a solution
    most: int
    values: Words  # square s gives values[s % len(values)] to the variable s // len(values)


class Constraints(NamedTuple):
    """The expressions that must hold, and one thread's room to work them out in."""

    program: Program
    intervals: Records[Interval]  # [register]
    values: Words  # [register]


class Particles(NamedTuple):
    """Partial boards with the same number of pieces. Each array has a row for each."""

    open: Words  # a set of squares
    path: Shorts  # the squares taken
    choices: Shorts  # [set]: how many open squares it has
    wanted: Shorts  # [quota or cover]: the pieces that it lacks
    quota: Words  # the one to branch on, or -1
    moves: Words  # how many; none if it is dead
    orders: Words  # of its moves, so many lead to any one solution
    is_solution: Words
    heuristic: Floats  # a guess at the logarithm of its number of solutions, but for a constant


@compiled
def resample(
    old: Particles,
    expected: Floats,
    weights: Floats,
    uniform: Floats,
    picks: Words,
    new_weights: Floats,
) -> int:
    """Pick the parents and moves of the next particles, and return their number.

    This is systematic resampling: a parent gets as many picks as is `expected`, rounded up or down.
    A pick also carries the weight of the moves that were passed over, so that the expected total
    stays the same. Weights are logarithms. `uniform` has a draw for each parent, and one more.
    """
    count = 0
    carried = uniform[-1]  # the fraction of a pick that the parents so far are owed
    for parent in range(len(expected)):
        moves = old.moves[parent]
        mean = min(expected[parent], moves)
        taken = min(int(carried + mean), moves, picks.shape[1] - count)
        carried += mean - taken
        if not taken:
            continue
        weight = weights[parent] + log(moves / mean / old.orders[parent])
        first = int(uniform[parent] * moves)
        for i in range(taken):  # evenly spaced, so that none comes twice
            picks[0, count] = parent
            picks[1, count] = (first + i * moves // taken) % moves
            new_weights[count] = weight
            count += 1
    return count


@compiled
def grow(
    tables: ParticleTables,
    constraints: Constraints | None,
    old: Particles,
    parents: Words,
    moves: Words,
    new: Particles,
) -> None:
    """Fill `new` by making each move from its parent. The root has no path, and makes no move."""
    depth = new.path.shape[1]
    for child in range(len(parents)):
        parent = parents[child]
        squares, path = new.open[child], new.path[child]
        choices, wanted = new.choices[child], new.wanted[child]
        bits.assign(squares, old.open[parent])
        _copy(old.choices[parent], choices)
        _copy(old.wanted[parent], wanted)
        _copy(old.path[parent], path)
        if depth:
            square = _nth_shared(squares, tables.quotas[old.quota[parent]], moves[child])
            path[depth - 1] = square
            _place(tables, square, squares, choices, wanted)

        open_squares = bits.size_of(squares) if depth < tables.most else 0
        quota, lacking, heuristic = _assess(tables, choices, wanted, open_squares, depth)
        is_alive = lacking >= 0
        is_solution = lacking == 0 and depth >= tables.fewest
        if constraints is not None:  # noqa: SIM102 (Numba drops only a plain test of None)
            if is_alive:
                is_alive, is_solution = _check(constraints, tables.values, path, is_solution)

        count, orders = open_squares, 1
        if quota >= 0:
            count = min(open_squares, _signed(choices[quota]))
            orders = _signed(wanted[quota])
        elif depth and old.quota[parent] < 0:
            orders += old.orders[parent]  # the pieces that no quota asks for come in any order
        new.quota[child] = quota
        new.moves[child] = count if is_alive else 0
        new.orders[child] = orders
        new.is_solution[child] = is_solution
        new.heuristic[child] = heuristic


@inlined
def _signed(short: int) -> int:
    return np.int64(short)  # type: ignore[return-value]


@inlined
def _copy(source: Shorts, target: Shorts) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@inlined
def _nth_shared(squares: Words, others: Words, skipped: int) -> int:
    """Return the member of both sets that has so many such members before it."""
    w = 0
    while skipped >= popcount(squares[w] & others[w]):
        skipped -= popcount(squares[w] & others[w])
        w += 1
    word = squares[w] & others[w]
    for _ in range(skipped):
        word = without_lowest(word)
    return 64 * w + lowest_index(word)


@inlined
def _place(
    tables: ParticleTables, square: int, squares: Words, choices: Shorts, wanted: Shorts
) -> None:
    """Close what a piece on a square attacks, and the rest of each quota that it completes."""
    _close(tables.sets_of, squares, tables.attacks[square], choices)
    for i in range(tables.sets_of.shape[1]):
        met = tables.sets_of[square, i]
        if met < len(wanted) and wanted[met]:
            wanted[met] -= 1
            if met < len(tables.delays) and choices[met] and not wanted[met]:
                _close(tables.sets_of, squares, tables.quotas[met], choices)


@inlined
def _close(sets_of: Shorts, squares: Words, closed: Words, choices: Shorts) -> None:
    """Take some squares out of the open ones, and off the counts of their sets."""
    for w in range(len(squares)):
        word = squares[w] & closed[w]
        squares[w] ^= word
        while word:
            square = np.uint64(64 * w + lowest_index(word))
            word = without_lowest(word)
            for block in range(sets_of.shape[1] // UNROLLED):
                for i in range(UNROLLED):
                    choices[sets_of[square, UNROLLED * block + i]] -= np.uint16(1)


@inlined
def _assess(
    tables: ParticleTables, choices: Shorts, wanted: Shorts, open_squares: int, depth: int
) -> tuple[int, int, float]:
    """Return a particle's smallest unmet quota or -1, the pieces that its quotas and covers lack,
    and its heuristic. The number of pieces is -1 if one of them cannot be met.

    The heuristic counts the ways to scatter the pieces to come. It multiplies that by the chance of
    meeting each quota and cover, as if they were independent, and that no two pieces share a line.
    """
    delays, factorials = tables.delays, tables.log_factorials
    to_come = max(1, tables.fewest - depth)
    squares_per_piece = max(1, open_squares) / to_come
    smallest = NEVER << 16  # a quota's spare squares and its number, packed for a single `min`
    lacking = log_ways = 0
    for quota in range(len(delays)):
        short = wanted[quota]
        spare = _signed(choices[quota]) - short
        if spare < 0:  # this also keeps the loop off vectors, whose look-ups are slower
            return -1, -1, 0.0
        lacking += _signed(short)
        log_ways += factorials[choices[quota]] - factorials[short] - factorials[spare]
        delay = delays[quota] + (NEVER if short == 0 else 0)
        smallest = min(smallest, (spare + delay) << 16 | quota)
    heuristic = log_ways / LOG_UNIT + (to_come - lacking) * log(squares_per_piece)

    for cover in range(len(delays), len(wanted)):
        if wanted[cover]:
            if not choices[cover]:
                return -1, -1, 0.0
            lacking += 1
            chance = (_signed(choices[cover]) * (tables.most - depth) + 1) / (open_squares + 1)
            heuristic += log(min(1, chance))

    lines = choices[len(wanted) : -1]
    pairs_on_lines = 0
    for line in range(len(lines)):
        pairs_on_lines += _signed(lines[line]) * (_signed(lines[line]) - 1)
    heuristic -= 0.5 * pairs_on_lines / (squares_per_piece * squares_per_piece)
    return smallest & 0xFFFF if smallest < NEVER << 16 else -1, lacking, heuristic


@inlined
def _check(
    constraints: Constraints, values: Words, path: Shorts, is_whole: bool
) -> tuple[bool, bool]:
    """Return whether the constraints may yet hold, and whether they hold on a whole board as it
    stands. Between calls, every variable has its full interval and the value 0."""
    program = constraints.program
    intervals = constraints.intervals
    registers = constraints.values
    for i in range(len(path)):
        variable, value = path[i] // len(values), values[path[i] % len(values)]
        registers[variable] = intervals[variable].low = intervals[variable].high = value
    may_hold, holds = True, is_whole
    for expression in range(len(program.results)):
        enclose(program, expression, intervals)
        if intervals[program.results[expression]].high <= 0:
            may_hold = holds = False
            break
        holds = holds and value_of(program, expression, registers) > 0
    for i in range(len(path)):
        variable = path[i] // len(values)
        registers[variable] = intervals[variable].low = 0
        intervals[variable].high = values[-1]
    return may_hold, holds

"""The kernel of the `local` engine: min-conflicts search, after Sosič and Gu.

The columns are always a permutation, so only diagonals can clash. The rows are first filled at
random, taking a clash only when many tries find nothing better. Swaps then repair the few rows that
are left in conflict. A broken constraint is a conflict too, for the rows that it reads.

A step is one square tried for a row, or one look at a suspect row to swap it with another. Here
`i` and `j` count the open rows, which are those without a placed queen.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cp_queens.engines.native.interpreter import UNDEFINED, Program, value_of
from cp_queens.engines.native.jit.compiling import Words, called, compiled, inlined
from cp_queens.problems.board import Batch

TRIES_PER_ROW = 64
PLACE, LIFT = 1, -1
_SCANS_PER_SWEEP = 8  # of the whole board, in as many steps as it has rows
_WORK_PER_TICK = 2**23


class LocalStatus:
    """The single numbers of one attempt."""

    filled: int  # rows
    tries: int  # for the next row
    suspects: int  # how many are listed
    swaps: int
    work: int  # operands that constraints have read


class LocalState(NamedTuple):
    """One attempt in progress."""

    status: LocalStatus
    rows: Batch  # [i]: the board's own number for the row
    columns: Batch  # [i]
    rising: NDArray[np.uint8]  # queens on each diagonal; bytes, because cache misses are the cost
    falling: NDArray[np.uint8]
    forbidden: Words  # row * n + column, sorted
    suspects: Batch  # rows that may be in conflict; every conflict has one of its rows here
    is_suspect: NDArray[np.bool_]  # [i]


class Penalties(NamedTuple):
    """For each constraint, an expression that is 0 where it holds, and grows with the way to go."""

    program: Program
    values: Words  # its registers
    register: Words  # [i]: the one that holds the row's column, or -1
    penalty: Words  # [constraint]: as it stands
    constraint_starts: Words  # [i]: where the constraints that read the row start in `constraints`
    constraints: Words
    row_starts: Words  # [constraint]: where the rows that it blames start in `rows`
    rows: Words
    work: Words  # [constraint]: of evaluating it


@compiled
def search(state: LocalState, penalties: Penalties | None, random: Words) -> int:
    """Take a step for each random word, until no conflict is left. Return how many it took."""
    size, status = len(state.rows), state.status
    pause_at = status.work + _WORK_PER_TICK
    for steps, word in enumerate(random):
        # `half * k >> 32` is then a random number below k.
        low_half, high_half = word & 0xFFFFFFFF, word >> 32 & 0xFFFFFFFF
        i = status.filled
        if i < size:
            _try_column(state, i, i + (low_half * (size - i) >> 32))
            if penalties is not None:  # noqa: SIM102 (Numba drops only a plain test of None)
                if status.filled == size:
                    _evaluate_all(penalties, state)
        elif status.suspects and status.work < pause_at:
            status.swaps += 1
            _repair(state, penalties, low_half * status.suspects >> 32, high_half * size >> 32)
        else:
            return steps
    return len(random)


@inlined
def _try_column(state: LocalState, i: int, j: int) -> None:
    """Fill row i with the column that row j is keeping, if that is free or the tries are up."""
    status, column = state.status, state.columns[j]
    status.tries += 1
    if _clashes(state, i, column) and status.tries <= TRIES_PER_ROW:
        return
    state.columns[j] = state.columns[i]
    if _put(state, i, column, PLACE):
        _suspect(state, i)
    status.filled = i + 1
    status.tries = 0


@inlined
def _repair(state: LocalState, penalties: Penalties | None, slot: int, j: int) -> None:
    """Swap the columns of the suspect in `slot` and row j, unless that adds conflicts."""
    i = int(state.suspects[slot])
    a, b = state.columns[i], state.columns[j]
    broken = 0
    if penalties is not None:
        broken = _count_broken(penalties, i)
        if j < _SCANS_PER_SWEEP:  # a constraint may pin this queen, so her attackers must move
            _suspect_attackers(state, i)
    if _clashes(state, i, a) == 2 and not broken:  # she meets only herself, on both diagonals
        state.is_suspect[i] = False
        state.status.suspects -= 1
        state.suspects[slot] = state.suspects[state.status.suspects]
        return
    if i == j:
        return

    added = -_put(state, i, a, LIFT) - _put(state, j, b, LIFT)
    added += _put(state, i, b, PLACE) + _put(state, j, a, PLACE)
    is_evaluated = False
    if penalties is not None:
        is_evaluated = added <= 2 * (broken + _count_broken(penalties, j))  # or it cannot pay
        if is_evaluated:
            added = 2 * added + _evaluate_rows(penalties, state, i, j)
    if added <= 0:
        if penalties is None or _clashes(state, j, a) > 2:
            _suspect(state, j)
        return

    # Undo the swap.
    _put(state, i, b, LIFT)
    _put(state, j, a, LIFT)
    _put(state, i, a, PLACE)
    _put(state, j, b, PLACE)
    if penalties is not None:  # noqa: SIM102 (Numba drops only a plain test of None)
        if is_evaluated:
            _evaluate_rows(penalties, state, i, j)


@inlined
def _clashes(state: LocalState, i: int, column: int) -> int:
    """Return how many queens are on the diagonals of a square, and 1 more if it is forbidden."""
    n, row = len(state.rising) // 2, int(state.rows[i])
    clashes = int(state.rising[row + column]) + int(state.falling[row - column + n])
    square = row * n + int(column)
    low, high = 0, len(state.forbidden)
    while low < high:  # a binary search
        middle = (low + high) // 2
        if state.forbidden[middle] == square:
            return clashes + 1
        if state.forbidden[middle] < square:
            low = middle + 1
        else:
            high = middle
    return clashes


@inlined
def _put(state: LocalState, i: int, column: int, change: int) -> int:
    """PLACE or LIFT a queen, and return her clashes with the others."""
    n, row = len(state.rising) // 2, state.rows[i]
    state.columns[i] = column
    state.rising[row + column] = int(state.rising[row + column]) + change
    state.falling[row - column + n] = int(state.falling[row - column + n]) + change
    clashes = _clashes(state, i, column)
    return clashes - 2 if change == PLACE else clashes


@inlined
def _suspect(state: LocalState, i: int) -> None:
    """Add a row to the suspects, unless it is one."""
    if not state.is_suspect[i]:
        state.is_suspect[i] = True
        state.suspects[state.status.suspects] = i
        state.status.suspects += 1


@inlined
def _suspect_attackers(state: LocalState, i: int) -> None:
    for other in range(len(state.rows)):
        if abs(state.rows[other] - state.rows[i]) == abs(state.columns[other] - state.columns[i]):
            _suspect(state, other)


@inlined
def _count_broken(penalties: Penalties, i: int) -> int:
    """Return how many of the constraints that read a row are broken."""
    broken = 0
    for at in range(penalties.constraint_starts[i], penalties.constraint_starts[i + 1]):
        broken += int(penalties.penalty[penalties.constraints[at]] > 0)
    return broken


@called
def _evaluate(penalties: Penalties, state: LocalState, constraint: int) -> int:
    """Bring a constraint's penalty up to date, and return the half conflicts that this adds: four
    to break it, and one to move further from a broken one."""
    old = penalties.penalty[constraint]
    new = value_of(penalties.program, constraint, penalties.values)
    if new == UNDEFINED:
        new = 1
    penalties.penalty[constraint] = new
    state.status.work += penalties.work[constraint]
    if new and not old:
        for at in range(penalties.row_starts[constraint], penalties.row_starts[constraint + 1]):
            _suspect(state, penalties.rows[at])
    newly_broken = int(new > 0) - int(old > 0)
    further = int(new > old) - int(new < old)
    return 3 * newly_broken + further


@inlined
def _evaluate_rows(penalties: Penalties, state: LocalState, i: int, j: int) -> int:
    """Evaluate the constraints that read two rows, and return the half conflicts that this adds."""
    for side in range(2):
        row = j if side else i
        if penalties.register[row] >= 0:
            penalties.values[penalties.register[row]] = state.columns[row]
    added = 0
    for side in range(2):
        row = j if side else i
        for at in range(penalties.constraint_starts[row], penalties.constraint_starts[row + 1]):
            added += _evaluate(penalties, state, penalties.constraints[at])
    return added


@inlined
def _evaluate_all(penalties: Penalties, state: LocalState) -> None:
    for i in range(len(state.rows)):
        if penalties.register[i] >= 0:
            penalties.values[penalties.register[i]] = state.columns[i]
    for constraint in range(len(penalties.penalty)):
        penalties.penalty[constraint] = 0
        _evaluate(penalties, state, constraint)

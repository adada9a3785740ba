"""Min-conflicts search, after Sosič and Gu: a few boards of almost any size.

The columns are always a permutation, so only diagonals can clash. The rows are first filled at
random, taking a clash only when many tries find nothing better. Swaps then repair the few rows
that are left. A broken clause is a conflict too, and troubles the rows that it reads. The
search can fail where there is a solution, so its silence proves nothing.

A step is one square tried for a row, or one look at a troubled row to swap it with another.
"""

from collections.abc import Generator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cp_queens.engines.native.interpreter import UNDEFINED, Program, assemble, value_of
from cp_queens.engines.native.jit.compiling import (
    Words,
    announcing_compilation,
    called,
    compiled,
    inlined,
)
from cp_queens.engines.protocols import Batches, Effort, Job, RowSplitter, Subproblem
from cp_queens.expressions import build
from cp_queens.expressions.build import FALSE
from cp_queens.expressions.evaluate import evaluate
from cp_queens.expressions.tree import Node, Op, postorder, variables_of
from cp_queens.model.lowering import lower
from cp_queens.model.sums import inequalities
from cp_queens.observer import Observer
from cp_queens.problems.board import Batch, as_batch, digest
from cp_queens.problems.problem import Problem

_TRIES_PER_ROW = 64
_SWAPS_PER_CLASH = 2000
_SCANS_PER_SWEEP = 8  # of the whole board, in as many steps as it has rows
_MAX_SWAPS = 3_000_000
_PATIENCE = 10_000_000  # random words without a new board, beyond those that fill the rows
_WORK_PER_WORD = 100  # operands that clauses read in the time of a step without them
_STEPS_PER_UNIT = 5_000_000  # of an allowance
_WORK_PER_TICK = 2**23
_MAX_DISTANCE = 2**40  # beyond this a clause is only true or false, so that no sum overflows
_STATUS = np.dtype([(name, np.int64) for name in ("filled", "tries", "troubled", "swaps", "work")])


class LocalState(NamedTuple):
    status: (
        Any  # one record: the filled rows, the tries for the next, the troubled rows, the effort
    )
    rows: Batch  # the open rows
    columns: Batch  # [i]: the column of rows[i]
    rising: NDArray[np.uint8]  # queens on each diagonal; bytes, because cache misses are the cost
    falling: NDArray[np.uint8]
    forbidden: Words  # row * n + column, sorted
    troubled: Batch  # indexes into `rows`; every clash has one of its queens here
    is_troubled: NDArray[np.bool_]


class Penalties(NamedTuple):
    """For each clause, an expression that is 0 where it holds, and grows with the way to go."""

    program: Program
    values: Words  # its registers
    register: Words  # [i]: that of rows[i], or -1
    penalty: Words  # [clause]: as it stands
    clause_starts: Words  # rows[i] is read by clauses[clause_starts[i]:clause_starts[i + 1]]
    clauses: Words
    row_starts: Words  # the same, for the rows that each clause troubles when it breaks
    rows: Words
    work: Words  # [clause]


class Local(RowSplitter):
    def boards(self, subproblem: Subproblem, effort: Effort) -> Batches:
        """Ends when it gives up."""
        model = self.model
        open_clauses = [each for each in model.expressions if self._open_rows_of(each)]
        settled = set(model.expressions) - set(open_clauses)
        if model.impossible_queens or not all(
            evaluate(postorder(c), model.column_of) for c in settled
        ):
            return
        penalties = self._penalties(open_clauses) if open_clauses else None
        forbidden = np.sort(np.fromiter(model.forbidden, np.int64))
        source = np.random.PCG64(self.job.seed or 0)
        patience = min(_PATIENCE, 10_000 * model.open_rows**2) + 8 * model.open_rows
        seen: set[bytes] = set()
        drawn, give_up_at = 0, patience
        while drawn <= give_up_at:
            board, words = yield from self._attempt(
                self._start(forbidden), penalties, source, effort
            )
            drawn += words
            if board is not None and (name := digest(board)) not in seen:
                seen.add(name)
                give_up_at = drawn + patience
                yield board

    def _open_rows_of(self, clause: Node, *, to_blame: bool = False) -> list[int]:
        """In `q[q[0]]` the index is to blame, and not each of the rows that it might name."""
        nodes = postorder(clause)
        indexes = [node.args[0] for node in nodes if to_blame and node.op is Op.ELEMENT]
        items = {item for node in nodes if node.op is Op.ELEMENT for item in node.args[1:]}
        rows = variables_of([node for node in nodes if not to_blame or node not in items])
        rows = sorted({*rows, *variables_of(postorder(*indexes))} - self.model.column_of.keys())
        return rows or (self._open_rows_of(clause) if to_blame else [])

    def _penalties(self, clauses: list[Node]) -> Penalties:
        open_rows = np.delete(np.arange(self.n), list(self.model.column_of))
        read = [self._open_rows_of(clause) for clause in clauses]
        blamed = [self._open_rows_of(clause, to_blame=True) for clause in clauses]
        rows, lengths = np.searchsorted(open_rows, np.concatenate(read)), [*map(len, read)]
        inputs, register = np.unique(rows), np.full(len(open_rows), -1)
        register[inputs] = np.arange(len(inputs))
        expressions = [postorder(_penalty(clause)) for clause in clauses]
        program = assemble(expressions, open_rows[inputs].tolist(), self.model.column_of)
        return Penalties(
            program,
            program.registers,
            register,
            np.zeros(len(clauses), np.int64),
            np.searchsorted(np.sort(rows), np.arange(len(open_rows) + 1)),
            np.repeat(np.arange(len(clauses)), lengths)[np.argsort(rows, kind="stable")],
            np.cumsum([0, *map(len, blamed)]),
            np.searchsorted(open_rows, np.concatenate(blamed)),
            np.array([sum(map(_work, nodes)) for nodes in expressions]),
        )

    def _start(self, forbidden: Words) -> LocalState:
        n, size = self.n, self.model.open_rows
        rows, columns = as_batch(list(self.model.column_of.items()), 2).T
        rising, falling = np.zeros((2, 2 * n), np.uint8)
        rising[rows + columns] = falling[rows - columns + n] = 1
        every = np.arange(n, dtype=np.int32)
        return LocalState(
            status=np.zeros(1, _STATUS),
            rows=np.delete(every, rows),
            columns=np.delete(every, columns),
            rising=rising,
            falling=falling,
            forbidden=forbidden,
            troubled=np.empty(size, np.int32),
            is_troubled=np.zeros(size, bool),
        )

    def _attempt(
        self,
        state: LocalState,
        penalties: Penalties | None,
        source: np.random.PCG64,
        effort: Effort,
    ) -> Generator[Batch, None, tuple[Batch | None, int]]:
        """Gives the board, if it gets one, and its effort, counted in random words."""
        size, status, drawn = len(state.rows), state.status[0], 0
        least = improved_at = 0  # the lowest total penalty so far, while a clause is broken
        allowance = min(_MAX_SWAPS, _SWAPS_PER_CLASH * size)
        while True:
            random = source.random_raw(min(2**17, 64 * size + 64)).view(np.int64)
            before, steps = int(status["work"]), int(_search(state, penalties, random))
            effort["nodes"] += steps
            effort.allowance -= (
                steps + (int(status["work"]) - before) / _WORK_PER_WORD
            ) / _STEPS_PER_UNIT
            drawn, on_clauses = (
                drawn + (len(random) if penalties is None else steps),
                int(status["work"]) // _WORK_PER_WORD,
            )
            yield as_batch([], self.n)
            if status["filled"] == size and not status["troubled"]:
                break
            penalty = 0 if penalties is None else sum(penalties.penalty.tolist())
            if not 0 < least <= penalty:
                least, improved_at = penalty, status["swaps"]
            is_stuck = status["swaps"] > improved_at + _TRIES_PER_ROW * size
            if is_stuck or status["swaps"] > allowance or on_clauses > _PATIENCE:
                return None, drawn + on_clauses
        board = np.empty((1, self.n), np.int32)
        board[0, list(self.model.column_of)] = list(self.model.column_of.values())
        board[0, state.rows] = state.columns
        return board, drawn + on_clauses


def _penalty(clause: Node, depth: int = 0) -> Node:
    """Only of a clause that is always defined may every part be worked out."""
    compared = inequalities(clause)
    if clause.total and clause.op in (Op.ALL, Op.ANY) and depth < 3:
        parts = [_penalty(part, depth + 1) for part in clause.args]
        return build.add(parts) if clause.op is Op.ALL else build.extreme(Op.MIN, parts)
    if clause.total and compared:
        (factors, offset), limit, is_equation = compared[0]
        reach = sum(abs(f) * max(-term.low, term.high, 1) for term, f in factors.items())
        if reach + abs(offset) < _MAX_DISTANCE:
            excess = build.weighted_sum(((f, term) for term, f in factors.items()), offset - limit)
            return build.absolute(excess) if is_equation else build.extreme(Op.MAX, [excess, FALSE])
    return build.negation(clause)


def _work(node: Node) -> int:
    """About how many operands the interpreter reads."""
    return len(node.args) ** 2 // 2 if node.op is Op.DISTINCT else 3 * len(node.args)


@inlined
def _clashes(state: LocalState, i: int, column: int) -> int:
    """What a queen would meet on that square, if it were not there yet."""
    n, row = len(state.rising) // 2, state.rows[i]
    clashes = int(state.rising[row + column]) + int(state.falling[row - column + n])
    low, high = 0, len(state.forbidden)
    while low < high:
        middle = (low + high) // 2
        if state.forbidden[middle] == row * n + column:
            return clashes + 1
        low, high = (
            (middle + 1, high) if state.forbidden[middle] < row * n + column else (low, middle)
        )
    return clashes


@inlined
def _put(state: LocalState, i: int, column: int, change: int) -> int:
    """Place (+1) or lift (-1) a queen, and return its clashes with the others."""
    n, row = len(state.rising) // 2, state.rows[i]
    state.columns[i] = column
    state.rising[row + column] = int(state.rising[row + column]) + change
    state.falling[row - column + n] = int(state.falling[row - column + n]) + change
    return _clashes(state, i, column) - (2 if change > 0 else 0)


@inlined
def _mark(state: LocalState, i: int) -> None:
    if not state.is_troubled[i]:
        state.is_troubled[i] = True
        state.troubled[state.status[0]["troubled"]] = i
        state.status[0]["troubled"] += 1


@inlined
def _mark_attackers(state: LocalState, i: int) -> None:
    for other in range(len(state.rows)):
        if abs(state.rows[other] - state.rows[i]) == abs(state.columns[other] - state.columns[i]):
            _mark(state, other)


@inlined
def _broken(penalties: Penalties, i: int) -> int:
    """How many of the clauses that read a row."""
    broken = 0
    for at in range(penalties.clause_starts[i], penalties.clause_starts[i + 1]):
        broken += int(penalties.penalty[penalties.clauses[at]] > 0)
    return broken


@called
def _weigh(penalties: Penalties, state: LocalState, clause: int) -> int:
    """Bring a clause up to date, and return the half conflicts that it adds: four to break it, and
    one to move further from a broken one."""
    old = penalties.penalty[clause]
    new = value_of(penalties.program, clause, penalties.values)
    penalties.penalty[clause] = new = 1 if new == UNDEFINED else new
    state.status[0]["work"] += penalties.work[clause]
    if new and not old:
        for read in range(penalties.row_starts[clause], penalties.row_starts[clause + 1]):
            _mark(state, penalties.rows[read])
    return int(new > old) - int(new < old) + 3 * (int(new > 0) - int(old > 0))


@inlined
def _reweigh(penalties: Penalties, state: LocalState, i: int, j: int) -> int:
    """The same for all the clauses of two rows."""
    added = 0
    for side in range(2):
        row = j if side else i
        if penalties.register[row] >= 0:
            penalties.values[penalties.register[row]] = state.columns[row]
    for side in range(2):
        row = j if side else i
        for at in range(penalties.clause_starts[row], penalties.clause_starts[row + 1]):
            clause = penalties.clauses[at]
            added += _weigh(penalties, state, clause)
    return added


@inlined
def _repair(state: LocalState, penalties: Penalties | None, slot: int, j: int) -> None:
    """Swap the columns of a troubled row and row j, unless that adds conflicts."""
    i, status = int(state.troubled[slot]), state.status[0]
    a, b, broken = state.columns[i], state.columns[j], 0
    if penalties is not None:
        broken = _broken(penalties, i)
        if (
            j < _SCANS_PER_SWEEP
        ):  # a clause may hold this queen in place, so her attackers must move
            _mark_attackers(state, i)
    if _clashes(state, i, a) == 2 and not broken:  # it meets only itself
        state.is_troubled[i] = False
        status["troubled"] -= 1
        state.troubled[slot] = state.troubled[status["troubled"]]
    elif i != j:
        added = -_put(state, i, a, -1) - _put(state, j, b, -1)
        added += _put(state, i, b, 1) + _put(state, j, a, 1)
        is_weighed = False
        if penalties is not None:
            is_weighed = added <= 2 * (broken + _broken(penalties, j))  # or it cannot pay
            added = 2 * added + (_reweigh(penalties, state, i, j) if is_weighed else 0)
        if added <= 0:
            if penalties is None or _clashes(state, j, a) > 2:
                _mark(state, j)
            return
        _put(state, i, b, -1)
        _put(state, j, a, -1)
        _put(state, i, a, 1)
        _put(state, j, b, 1)
        if penalties is not None:  # noqa: SIM102 (Numba drops only a plain test of None)
            if is_weighed:
                _reweigh(penalties, state, i, j)


@compiled
def _search(state: LocalState, penalties: Penalties | None, random: Words) -> int:
    """Take a step for each random word, until no conflict is left. Returns how many it took."""
    size, status = len(state.rows), state.status[0]
    pause_at = status["work"] + _WORK_PER_TICK
    for steps, word in enumerate(random):
        first, second, i = word & 0xFFFFFFFF, word >> 32 & 0xFFFFFFFF, status["filled"]
        if i < size:
            j = i + (first * (size - i) >> 32)
            status["tries"] += 1
            if not _clashes(state, i, state.columns[j]) or status["tries"] > _TRIES_PER_ROW:
                column, state.columns[j] = state.columns[j], state.columns[i]
                if _put(state, i, column, 1):
                    _mark(state, i)
                status["filled"], status["tries"] = i + 1, 0
                if penalties is not None:  # noqa: SIM102
                    if i + 1 == size:
                        _weigh_all(penalties, state)
        elif status["troubled"] and status["work"] < pause_at:
            status["swaps"] += 1
            _repair(state, penalties, first * status["troubled"] >> 32, second * size >> 32)
        else:
            return steps
    return len(random)


@inlined
def _weigh_all(penalties: Penalties, state: LocalState) -> None:
    for i in range(len(state.rows)):
        if penalties.register[i] >= 0:
            penalties.values[penalties.register[i]] = state.columns[i]
    for clause in range(len(penalties.penalty)):
        penalties.penalty[clause] = 0
        _weigh(penalties, state, clause)


def load(job: Job, observer: Observer) -> type[Local]:
    problem = Problem(4).require(*["q[0] < q[1]"] * bool(job.model.expressions))
    with announcing_compilation(observer):
        next(Local(Job(lower(problem))).boards(Subproblem(), Effort()))
    return Local

"""The `local` engine, which finds a few boards of almost any size by min-conflicts search.

This file sets up one attempt after another for the kernel in min_conflicts.py, and decides when to
give up. The search can fail where there is a solution, so its silence proves nothing.
"""

from collections.abc import Generator, Mapping
from typing import NamedTuple

import numpy as np

from cp_queens.engines.native.interpreter import assemble
from cp_queens.engines.native.jit.compiling import Words
from cp_queens.engines.native.jit.kernels import loading
from cp_queens.engines.native.jit.records import records
from cp_queens.engines.native.min_conflicts import (
    TRIES_PER_ROW,
    LocalState,
    LocalStatus,
    Penalties,
    search,
)
from cp_queens.engines.protocols import Batches, Effort, Job, RowSplitter, Subproblem
from cp_queens.expressions import build
from cp_queens.expressions.build import FALSE
from cp_queens.expressions.evaluate import evaluate
from cp_queens.expressions.tree import Node, Op, postorder, variables_of
from cp_queens.model.constraints import Holds
from cp_queens.model.model import Model
from cp_queens.model.sums import inequalities
from cp_queens.observer import Observer
from cp_queens.problems.board import Batch, as_batch, digest
from cp_queens.problems.layout import RowLayout

_SWAPS_PER_ROW = 2000
_MAX_SWAPS = 3_000_000
_PATIENCE = 10_000_000  # steps without a new board, beyond those that fill the rows
_WORK_PER_STEP = 250  # operands that constraints read in the time of a step without them
_STEPS_PER_UNIT = 5_000_000  # of an allowance
_MAX_DISTANCE = 2**40  # beyond this a constraint is only true or false, so that no sum overflows
_MAX_NESTING = 3  # of `and` and `or`; anything deeper is only true or false


class Restart(NamedTuple):
    """The result of one attempt, from an empty board."""

    board: Batch | None
    steps: int  # or the work that would take as long


class Local(RowSplitter):
    """Lists different boards, until many steps have brought no new one."""

    def boards(self, subproblem: Subproblem, effort: Effort) -> Batches:
        model = self.model
        if model.impossible_queens:
            return
        open_constraints = []
        for constraint in model.expressions:
            if _rows_read(constraint, model.column_of):
                open_constraints.append(constraint)
            elif not evaluate(postorder(constraint), model.column_of):
                return
        penalties = self._penalties(open_constraints) if open_constraints else None
        forbidden = np.sort(np.fromiter(model.forbidden, np.int64))
        source = np.random.PCG64(self.job.seed or 0)
        patience = min(_PATIENCE, 10_000 * model.open_rows**2) + 8 * model.open_rows
        seen: set[bytes] = set()
        fruitless_steps = 0
        while fruitless_steps <= patience:
            board, steps = yield from self._attempt(
                self._start(forbidden), penalties, source, effort
            )
            fruitless_steps += steps
            if board is not None and (name := digest(board)) not in seen:
                seen.add(name)
                fruitless_steps = 0
                yield board

    def _penalties(self, constraints: list[Node]) -> Penalties:
        placed = self.model.column_of
        open_rows = np.delete(np.arange(self.n), list(placed))
        read = [_rows_read(constraint, placed) for constraint in constraints]
        blamed = [_rows_to_blame(constraint, placed) for constraint in constraints]
        # These two have an entry for each row of each constraint.
        rows = np.searchsorted(open_rows, np.concatenate(read))
        readers = np.repeat(np.arange(len(constraints)), [len(each) for each in read])
        inputs = np.unique(rows)
        register = np.full(len(open_rows), -1)
        register[inputs] = np.arange(len(inputs))
        expressions = [postorder(_penalty(constraint)) for constraint in constraints]
        program = assemble(expressions, open_rows[inputs].tolist(), placed)
        return Penalties(
            program=program,
            values=program.registers,
            register=register,
            penalty=np.zeros(len(constraints), np.int64),
            constraint_starts=np.searchsorted(np.sort(rows), np.arange(len(open_rows) + 1)),
            constraints=readers[np.argsort(rows, kind="stable")],
            row_starts=np.cumsum([0, *map(len, blamed)]),
            rows=np.searchsorted(open_rows, np.concatenate(blamed)),
            work=np.array([sum(map(_operands_read, nodes)) for nodes in expressions]),
        )

    def _start(self, forbidden: Words) -> LocalState:
        """Return a board that has only the placed queens."""
        n, size = self.n, self.model.open_rows
        rows, columns = as_batch(list(self.model.column_of.items()), 2).T
        rising, falling = np.zeros((2, 2 * n), np.uint8)
        rising[rows + columns] = 1
        falling[rows - columns + n] = 1
        every = np.arange(n, dtype=np.int32)
        return LocalState(
            status=records(LocalStatus, 1)[0],
            rows=np.delete(every, rows),
            columns=np.delete(every, columns),
            rising=rising,
            falling=falling,
            forbidden=forbidden,
            suspects=np.empty(size, np.int32),
            is_suspect=np.zeros(size, bool),
        )

    def _attempt(
        self,
        state: LocalState,
        penalties: Penalties | None,
        source: np.random.PCG64,
        effort: Effort,
    ) -> Generator[Batch, None, Restart]:
        """Search until the board has no conflict or is stuck. Yield an empty batch each tick."""
        size, status = len(state.rows), state.status
        max_swaps = min(_MAX_SWAPS, _SWAPS_PER_ROW * size)
        words_drawn = 0
        least_penalty = 0  # the lowest total so far, since a constraint was last broken
        improved_at = 0
        while True:
            random = source.random_raw(min(2**17, 64 * size + 64)).view(np.int64)
            work_before = int(status.work)
            steps = int(search(state, penalties, random))
            work = int(status.work) - work_before
            effort["nodes"] += steps
            effort.allowance -= (steps + work / _WORK_PER_STEP) / _STEPS_PER_UNIT
            words_drawn += len(random) if penalties is None else steps
            steps_on_constraints = int(status.work) // _WORK_PER_STEP
            yield as_batch([], self.n)

            if status.filled == size and not status.suspects:
                return Restart(self._whole_board(state), words_drawn + steps_on_constraints)
            penalty = 0 if penalties is None else sum(penalties.penalty.tolist())
            if least_penalty == 0 or penalty < least_penalty:
                least_penalty = penalty
                improved_at = status.swaps
            is_stuck = status.swaps > improved_at + TRIES_PER_ROW * size
            if is_stuck or status.swaps > max_swaps or steps_on_constraints > _PATIENCE:
                return Restart(None, words_drawn + steps_on_constraints)

    def _whole_board(self, state: LocalState) -> Batch:
        placed = self.model.column_of
        board = np.empty((1, self.n), np.int32)
        board[0, list(placed)] = list(placed.values())
        board[0, state.rows] = state.columns
        return board


def _rows_read(constraint: Node, placed: Mapping[int, int]) -> list[int]:
    """Return the open rows that a constraint reads."""
    return sorted(set(variables_of(postorder(constraint))) - placed.keys())


def _rows_to_blame(constraint: Node, placed: Mapping[int, int]) -> list[int]:
    """Return the open rows to move when a constraint is broken. In `q[q[0]]` the index is to blame,
    and not each of the rows that it might name."""
    nodes = postorder(constraint)
    elements = [node for node in nodes if node.op is Op.ELEMENT]
    indexes = [element.args[0] for element in elements]
    items = {item for element in elements for item in element.args[1:]}
    rows = set(variables_of([node for node in nodes if node not in items]))
    rows.update(variables_of(postorder(*indexes)))
    return sorted(rows - placed.keys()) or _rows_read(constraint, placed)


def _penalty(constraint: Node, depth: int = 0) -> Node:
    """Return an expression for how far a constraint is from holding."""
    if not constraint.total:  # some part may be undefined, so the parts cannot be weighed alone
        return build.negation(constraint)
    if constraint.op in (Op.ALL, Op.ANY) and depth < _MAX_NESTING:
        parts = [_penalty(part, depth + 1) for part in constraint.args]
        return build.add(parts) if constraint.op is Op.ALL else build.extreme(Op.MIN, parts)
    if compared := inequalities(constraint):
        total, limit, is_equation = compared[0]
        terms = [(factor, term) for term, factor in total.factors.items()]
        reach = sum(abs(factor) * max(-term.low, term.high, 1) for factor, term in terms)
        if reach + abs(total.offset) < _MAX_DISTANCE:
            excess = build.weighted_sum(terms, total.offset - limit)
            return build.absolute(excess) if is_equation else build.extreme(Op.MAX, [excess, FALSE])
    return build.negation(constraint)


def _operands_read(node: Node) -> int:
    """Return about how many operands the interpreter reads for one node."""
    return len(node.args) ** 2 // 2 if node.op is Op.DISTINCT else 3 * len(node.args)


def load(job: Job, observer: Observer) -> type[Local]:
    """Load the kernel, with or without constraints, by running it on a tiny model."""
    first_column = Node(Op.VAR, (), 0, 3, True, 0)
    model = Model(RowLayout(4), constraints=(Holds(first_column),) if job.model.expressions else ())
    with loading(observer):
        next(Local(Job(model)).boards(Subproblem(), Effort()))
    return Local

"""The `backtrack` engine: feeds pieces to the kernel."""

from collections import Counter
from functools import cache

import numpy as np

from cp_queens.board import Batch
from cp_queens.constraints.variants import QUEEN_LIKE
from cp_queens.engines.backtrack import kernel
from cp_queens.engines.backtrack.border import border_pieces
from cp_queens.engines.backtrack.counter import LaneCounter, lanes_win, load_lanes
from cp_queens.engines.backtrack.tables import Frame, make_tables
from cp_queens.engines.native import announcing_compilation
from cp_queens.engines.protocol import Batches, Engine, Job, Tallies
from cp_queens.piece import Piece
from cp_queens.problem import Problem, shapes_of
from cp_queens.run import Effort

_WORK_PER_TICK = 3_000_000
_CELLS_PER_BATCH = 2**16
_SMALL_ROWS = 10  # a piece with no more open rows than this is not worth splitting
_BORDER_ROWS = 15  # from here, the saving is worth the thousands of pieces


class Backtrack(Engine):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._frame = Frame(self.shapes)
        self._native = make_tables(self._frame)
        self._grain = _grain(job)

    def is_large(self, piece: Piece) -> bool:
        return piece.share > self._grain and self.open_rows(piece) > _SMALL_ROWS

    def split(self, piece: Piece) -> list[Piece]:
        state = self._start(piece)
        if state is None or self._native is None:
            return []
        if self.job.counting and self.job.shortcuts and not piece.placed:
            if self.shapes.open_rows >= _BORDER_ROWS and (parts := border_pieces(self._frame)):
                return parts
            if self.may_mirror:
                return super().split(piece)
        no_room = np.empty((0, self.shapes.open_rows), np.int32)
        kernel.search(*self._native, state, self.job.in_order, 2**62, no_room)
        depth = state.status[kernel.DEPTH]
        if depth == kernel.FINISHED:
            return []
        moves = state.moves[depth, : state.move_count[depth]]
        rows, columns = self._frame.rows[moves >> 6], self._frame.columns[moves & 63]
        return piece.extended(list(zip(rows.tolist(), columns.tolist(), strict=True)))

    def boards(self, piece: Piece, effort: Effort) -> Batches:
        for found in self._search(piece, effort, max(1, _CELLS_PER_BATCH // self.n)):
            yield self._with_placed_queens(found)

    def tally(self, piece: Piece, effort: Effort) -> Tallies:
        yield from map(len, self._search(piece, effort, _CELLS_PER_BATCH // 4))

    def _search(self, piece: Piece, effort: Effort, room: int) -> Batches:
        state = self._start(piece)
        if state is None or self._native is None:
            return
        found = np.empty((room, self.shapes.open_rows), np.int32)
        size = 1  # small batches first, so that the first boards do not wait for the others
        while state.status[kernel.DEPTH] != kernel.FINISHED:
            count = kernel.search(
                *self._native, state, self.job.in_order, _WORK_PER_TICK, found[:size]
            )
            effort["nodes"] += int(state.status[kernel.NODES])
            state.status[kernel.NODES] = 0
            size = min(room, 16 * size) if count else size
            yield found[:count]

    def _start(self, piece: Piece) -> kernel.State | None:
        extra = [(r, c) for r, c in piece.placed if self.shapes.placed.get(r) != c]
        located = self._frame.locate(extra)
        if self._native is None or len(located) < len(extra):
            return None
        return kernel.start(*self._native, [64 * row + column for row, column in located])

    def _with_placed_queens(self, found: Batch) -> Batch:
        boards = np.empty((len(found), self.n), np.int32)
        if len(found):
            boards[:, list(self.shapes.placed)] = list(self.shapes.placed.values())
            boards[:, self._frame.rows] = found
        return boards


def _grain(job: Job) -> float:
    """The largest share of a job that is left in one piece."""
    rows = shapes_of(job.problem).open_rows
    if not job.counting:
        return 1 / 32  # a piece's boards should fit in its buffer
    if rows >= _BORDER_ROWS:
        return 1 / 1024  # progress is shown by the piece
    is_brief = rows < _BORDER_ROWS - 1 and job.problem.variant in QUEEN_LIKE
    return 1 / 4 if is_brief else 1 / 32


def load(job: Job) -> type[Engine]:
    if job.counting and job.shortcuts and lanes_win(job.problem):
        load_lanes()
        return LaneCounter
    _load_kernel()
    return Backtrack


@cache
def _load_kernel() -> None:
    with announcing_compilation():
        list(Backtrack(Job(Problem(1))).boards(Piece(), Counter()))

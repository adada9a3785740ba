"""Writes a stream of boards in the format that was asked for."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, suppress

from cp_queens.cli.output import ClosedPipe, Output
from cp_queens.errors import InputError
from cp_queens.formats.own import writers
from cp_queens.problems.board import Batch, Square
from cp_queens.problems.layout import Layout
from cp_queens.problems.problem import AnyProblem
from cp_queens.render import sheets
from cp_queens.render.scene import Panel, Scene, queens_of
from cp_queens.render.terminal import Chessboard
from cp_queens.threads import Crew

FORMATS = (*writers.WRITERS, "svg")
_MAX_DEFAULT_BOARD_SIZE = 64


def default_format(problem: AnyProblem) -> str:
    return "board" if problem.layout.rows <= _MAX_DEFAULT_BOARD_SIZE else "columns"


class BoardWriter:
    """Made before the search, so that a format that cannot show the boards is refused at once."""

    def __init__(
        self, format: str | None, problem: AnyProblem, out: Output, fewer: str = "solve --limit"
    ) -> None:
        layout, self._fewer = problem.layout, fewer
        n = max(layout.rows, layout.columns)
        if format == "columns" and not writers.has_columns(layout):
            raise InputError("--format columns needs one queen in each row; use --format squares")
        self._format = format or default_format(problem)
        self._problem, self._out = problem, out
        self._room = sheets.capacity(problem) if self._format == "svg" else 0
        if self._format == "fen":
            writers.need_chess(layout)
        is_rows = self._format in ("board", "leetcode", "fen")
        if is_rows:
            writers.need_drawable(n)
        self._chessboard = None
        if self._format == "board" and out.screen and layout.columns < out.screen.width:
            chessboard = Chessboard(Scene.of(problem), out.screen)
            self._chessboard = chessboard if chessboard.per_row else None
        self.batch_size = (
            8 if out.screen else max(1, 2**20 // (n * n if is_rows else 4 * layout.width))
        )

    def write(
        self,
        batches: Iterable[Batch],
        outcome: Callable[[], Mapping[str, object]],
        caption: Callable[[], str],
    ) -> None:
        """`outcome` and `caption` are called after the last board."""
        if self._format == "svg":
            self._out.write(self._picture(batches, caption))
        elif self._chessboard:
            _Gallery(self._chessboard, self._out).show(batches, self._problem.layout)
        else:
            for chunk in writers.WRITERS[self._format](batches, self._problem.layout, outcome):
                self._out.write(chunk)

    def in_small_batches(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """Cut batches of any size into those of at most `batch_size` boards."""
        for batch in batches:
            for start in range(0, len(batch), self.batch_size):
                yield batch[start : start + self.batch_size]

    def _picture(self, batches: Iterable[Batch], caption: Callable[[], str]) -> str:
        boards: list[list[int]] = []
        for batch in batches:
            boards += batch.tolist()
            if len(boards) > self._room:
                raise InputError(
                    f"one picture has room for {self._room} of these boards, and there are more; "
                    f"ask for fewer, as with {self._fewer} {min(12, self._room)}"
                )
        scene = Scene.of(self._problem)
        solution = self._problem.layout.solution
        panels = [
            Panel(scene, queens_of(solution(board)), str(number) if len(boards) > 1 else "")
            for number, board in enumerate(boards, 1)
        ]
        return sheets.sheet(
            panels or [Panel(scene, scene.placed)], [caption(), *sheets.legend(scene)]
        )


class _Gallery:
    """Rows of chessboards. A row that is slow to fill is shown as far as it has come."""

    def __init__(self, chessboard: Chessboard, out: Output) -> None:
        self._chessboard, self._out = chessboard, out
        self._waiting: list[tuple[str, Iterable[Square]]] = []
        self._lock = threading.Lock()

    def show(self, batches: Iterable[Batch], layout: Layout) -> None:
        number = 0
        with closing(Crew()) as crew:
            crew.start(lambda: self._show_stale_rows(crew.stop))
            for batch in batches:
                for board in batch.tolist():
                    number += 1
                    with self._lock:
                        self._waiting.append((f"#{number}", queens_of(layout.solution(board))))
                    self._flush(self._chessboard.per_row)
        self._flush(1)
        if number and (legend := self._chessboard.legend()):
            self._out.commentator.notice(legend)

    def _show_stale_rows(self, finished: threading.Event) -> None:
        row = None
        while not finished.wait(0.5):
            if row is self._waiting:
                with suppress(ClosedPipe, InputError):  # the main thread will meet these too
                    self._flush(1)
            row = self._waiting if self._waiting else None

    def _flush(self, least: int) -> None:
        with self._lock:
            if len(self._waiting) >= least:
                row, self._waiting = self._waiting, []
                self._out.write(self._chessboard.side_by_side(row) + "\n")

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
from cp_queens.render.terminal import Chessboard, Screen
from cp_queens.threads import ThreadGroup

FORMATS = (*writers.WRITERS, "svg")
_DRAWN_FORMATS = ("board", "leetcode", "fen")  # they have a mark for each square
_MAX_DEFAULT_BOARD_SIZE = 64
_BYTES_PER_BATCH = 2**20
_BOARDS_PER_BATCH_ON_A_SCREEN = 8


def default_format(problem: AnyProblem) -> str:
    """Return the format for boards where none is asked for: drawn, unless they are too large."""
    return "board" if problem.layout.rows <= _MAX_DEFAULT_BOARD_SIZE else "columns"


class BoardWriter:
    """Writes boards in one format. Make it before the search, since it may refuse the format.

    `fewer` is the option that asks for fewer boards, and `batch_size` is how many to hand it at a
    time.
    """

    def __init__(
        self, format: str, problem: AnyProblem, out: Output, fewer: str = "solve --limit"
    ) -> None:
        _need_format(format, problem.layout)
        self._format = format
        self._problem = problem
        self._out = out
        self._fewer = fewer
        self._room = sheets.capacity(problem) if format == "svg" else 0
        self._chessboard = _chessboard(problem, out.screen) if format == "board" else None
        self.batch_size = _batch_size(format, problem.layout, out.screen)

    def write(
        self,
        batches: Iterable[Batch],
        outcome: Callable[[], Mapping[str, object]],
        caption: Callable[[], str],
    ) -> None:
        """Write the boards as they come.

        After the last one, `outcome` is asked for the rest of the JSON, or `caption` for the words
        under a picture.
        """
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
        panels = []
        for number, board in enumerate(boards, 1):
            queens = queens_of(self._problem.layout.solution(board))
            panels.append(Panel(scene, queens, str(number) if len(boards) > 1 else ""))
        if not panels:
            panels.append(Panel(scene, scene.placed))
        return sheets.sheet(panels, [caption(), *sheets.legend(scene)])


def _need_format(format: str, layout: Layout) -> None:
    """Raise InputError if the format cannot show boards of this layout."""
    if format == "columns" and not writers.has_columns(layout):
        raise InputError("--format columns needs one queen in each row; use --format squares")
    if format == "fen":
        writers.need_chess(layout)
    if format in _DRAWN_FORMATS:
        writers.need_drawable(max(layout.rows, layout.columns))


def _chessboard(problem: AnyProblem, screen: Screen | None) -> Chessboard | None:
    """Return what draws the boards on a terminal, if there is one that is wide enough."""
    if screen is None or problem.layout.columns >= screen.width:
        return None
    chessboard = Chessboard(Scene.of(problem), screen)
    return chessboard if chessboard.per_row else None


def _batch_size(format: str, layout: Layout, screen: Screen | None) -> int:
    if screen:
        return _BOARDS_PER_BATCH_ON_A_SCREEN
    if format in _DRAWN_FORMATS:
        bytes_per_board = max(layout.rows, layout.columns) ** 2
    else:
        bytes_per_board = 4 * layout.width
    return max(1, _BYTES_PER_BATCH // bytes_per_board)


class _Gallery:
    """Draws chessboards side by side. A row that is slow to fill is shown as far as it has come."""

    def __init__(self, chessboard: Chessboard, out: Output) -> None:
        self._chessboard = chessboard
        self._out = out
        self._waiting: list[tuple[str, Iterable[Square]]] = []
        self._lock = threading.Lock()

    def show(self, batches: Iterable[Batch], layout: Layout) -> None:
        number = 0
        with closing(ThreadGroup()) as threads:
            threads.start(lambda: self._show_stale_rows(threads.stop))
            for batch in batches:
                for board in batch.tolist():
                    number += 1
                    with self._lock:
                        self._waiting.append((f"#{number}", queens_of(layout.solution(board))))
                    self._flush(self._chessboard.per_row)
        self._flush(1)
        if number and (legend := self._chessboard.legend()):
            self._out.observer.notice(legend)

    def _show_stale_rows(self, finished: threading.Event) -> None:
        """Draw an unfinished row once it has waited for half a second. This runs in a thread."""
        row = None
        while not finished.wait(0.5):
            if row is self._waiting:
                with suppress(ClosedPipe, InputError):  # the main thread will meet these too
                    self._flush(1)
            row = self._waiting if self._waiting else None

    def _flush(self, least: int) -> None:
        """Draw the waiting boards, if there are at least so many."""
        with self._lock:
            if len(self._waiting) >= least:
                row = self._waiting
                self._waiting = []
                self._out.write(self._chessboard.side_by_side(row) + "\n")

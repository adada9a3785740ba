"""What happens beside a search: notes and the progress line on standard error, and Ctrl-C."""

import math
import shutil
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rich.console import Console

from cp_queens.errors import one_line, printable
from cp_queens.numerals import with_commas
from cp_queens.observer import Observer, Progress

QUIET_SECONDS = 1.0  # shorter work shows no progress
_BAR_WIDTH = 20
_SAME_CTRL_C = 0.2  # seconds within which two signals are taken for one key press
_SECONDS_IN = {"years": 31_557_600, "days": 86_400, "h": 3600, "min": 60}


def say(text: str) -> None:
    """Print a note on standard error. During a search, use the observer's `notice` instead."""
    with suppress(OSError):
        if sys.stderr:
            print(printable(text), file=sys.stderr, flush=True)


class ConsoleObserver(Observer):
    """Shows a search's notes and progress on standard error, and stops the search at Ctrl-C.

    The answer may go to the same terminal, so notes wait while a line of it is unfinished. Rich's
    live display is not used, since every board would then have to be written through it.
    """

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._shows_progress = False
        self._is_mid_line = False
        self._waiting_notes: list[str] = []
        self._progress_from = math.inf
        self._interrupted_at: float | None = None

    def notice(self, text: str) -> None:
        with self._lock:
            self._waiting_notes.append(text)
            self._say_waiting_notes()

    def remark(self, text: str) -> None:
        self.notice(text)

    def progress(self, progress: Progress) -> None:
        with self._lock:
            if time.monotonic() >= self._progress_from and not self._is_mid_line:
                self._draw(progress_line(progress))

    def should_stop(self) -> bool:
        return self._interrupted_at is not None

    @contextmanager
    def making_way(self, *, ends_line: bool) -> Iterator[None]:
        """Clear the progress line while a part of the answer is written.

        Unless that part ends its line, nothing is said or drawn until a later one does. For a
        stream of JSON, that is at the very end.
        """
        with self._lock:
            self._erase()
            yield
            self._is_mid_line = not ends_line
            self._say_waiting_notes()

    def end_line(self) -> None:
        """End the line of an answer that broke off, so that the next note has one of its own."""
        with self._lock:
            if self._is_mid_line:
                self._waiting_notes.insert(0, "")
                self._is_mid_line = False
                self._say_waiting_notes()

    @contextmanager
    def searching(self) -> Iterator[Observer]:
        """Show progress and catch Ctrl-C for the length of a search.

        The first Ctrl-C ends the search and keeps its results. A second one ends everything.
        """
        previous = signal.signal(signal.SIGINT, self._interrupt)
        try:
            if _can_redraw_a_line():
                self._progress_from = time.monotonic() + QUIET_SECONDS
            yield self
        finally:
            signal.signal(signal.SIGINT, previous)
            with self._lock:
                self._erase()
                self._progress_from = math.inf

    def _interrupt(self, *_: object) -> None:
        now = time.monotonic()
        if self._interrupted_at is not None and now - self._interrupted_at > _SAME_CTRL_C:
            raise KeyboardInterrupt
        self._interrupted_at = now

    def _say_waiting_notes(self) -> None:
        while self._waiting_notes and not self._is_mid_line:
            self._erase()
            say(self._waiting_notes.pop(0))

    def _erase(self) -> None:
        if self._shows_progress:
            self._draw("")

    def _draw(self, line: str) -> None:
        self._shows_progress = bool(line)
        width = shutil.get_terminal_size().columns - 1
        with suppress(OSError):
            sys.stderr.write(f"\r\x1b[K{line[:width]}")  # go to the line's start, and clear it
            sys.stderr.flush()


def _can_redraw_a_line() -> bool:
    if not sys.stderr or not sys.stderr.isatty():
        return False
    return not Console(stderr=True).is_dumb_terminal


def progress_line(progress: Progress) -> str:
    """Return a line such as "counting 12 s  [#####...............] 25%  about 36 s left"."""
    if progress.seconds is None:
        return "loading"
    parts = [f"{one_line(progress.activity)} {_rough_time(progress.seconds)}"]
    if 0 < progress.done < 1:
        bar = "#" * int(_BAR_WIDTH * progress.done)
        parts.append(f"[{bar.ljust(_BAR_WIDTH, '.')}] {math.floor(100 * progress.done)}%")
    if progress.found is not None:
        parts.append(f"{with_commas(progress.found)} found")
    if progress.seconds_left is not None and progress.seconds > 2:
        about = "very roughly" if progress.seconds_left > 100 * progress.seconds else "about"
        parts.append(f"{about} {_rough_time(progress.seconds_left)} left")
    return "  ".join(parts)


def _rough_time(seconds: float) -> str:
    """Write a time in the largest unit of which it has at least two."""
    for unit, length in _SECONDS_IN.items():
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} s"

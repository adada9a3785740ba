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
from cp_queens.observer import Observer, Progress

_QUIET_SECONDS = 1.0  # shorter work shows no progress
_BAR = 20


def say(text: str) -> None:
    """While a search runs, use the commentator's `notice` instead."""
    with suppress(OSError):
        if sys.stderr:
            print(printable(text), file=sys.stderr, flush=True)


class Commentator(Observer):
    """Not Rich's live display, which would have to carry every board written beside it."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._is_showing = False
        self._is_mid_line = False
        self._held: list[str] = []
        self._show_from = math.inf
        self._interrupted_at: float | None = None

    def notice(self, text: str) -> None:
        with self._lock:
            self._held.append(text)
            self._speak()

    remark = notice

    def progress(self, progress: Progress) -> None:
        with self._lock:
            if time.monotonic() >= self._show_from and not self._is_mid_line:
                self._draw(progress_line(progress))

    def should_stop(self) -> bool:
        return self._interrupted_at is not None

    @contextmanager
    def aside(self, ends_line: bool = True) -> Iterator[None]:
        """Make way for a part of the answer. Nothing is said or drawn until its line is ended,
        which for a stream of JSON is at the very end."""
        with self._lock:
            self._erase()
            yield
            self._is_mid_line = not ends_line
            self._speak()

    def end_line(self) -> None:
        """After an answer that broke off, so that what is said next has a line of its own."""
        with self._lock:
            if self._is_mid_line:
                self._held.insert(0, "")
                self._is_mid_line = False
                self._speak()

    @contextmanager
    def searching(self) -> Iterator[Observer]:
        """The first Ctrl-C ends the search and keeps its results; a second one ends everything."""

        def interrupt(*_: object) -> None:
            if self._interrupted_at and time.monotonic() - self._interrupted_at > 0.2:
                raise KeyboardInterrupt
            self._interrupted_at = time.monotonic()

        previous = signal.signal(signal.SIGINT, interrupt)
        try:
            if sys.stderr and sys.stderr.isatty() and not Console(stderr=True).is_dumb_terminal:
                self._show_from = time.monotonic() + _QUIET_SECONDS
            yield self
        finally:
            signal.signal(signal.SIGINT, previous)
            with self._lock:
                self._erase()
                self._show_from = math.inf

    def _speak(self) -> None:
        while self._held and not self._is_mid_line:
            self._erase()
            say(self._held.pop(0))

    def _erase(self) -> None:
        if self._is_showing:
            self._draw("")

    def _draw(self, line: str) -> None:
        self._is_showing = bool(line)
        with suppress(OSError):
            sys.stderr.write(f"\r\x1b[K{line[: shutil.get_terminal_size().columns - 1]}")
            sys.stderr.flush()


def progress_line(progress: Progress) -> str:
    if progress.seconds is None:
        return "loading"
    done = progress.done
    parts = [f"{one_line(progress.activity)} {_span(progress.seconds)}"]
    if 0 < done < 1:
        filled = int(_BAR * done)
        parts.append(f"[{'#' * filled}{'.' * (_BAR - filled)}] {math.floor(100 * done)}%")
    if progress.found is not None:
        parts.append(f"{progress.found:,} found")
    if progress.seconds_left is not None and progress.seconds > 2:
        is_rough = progress.seconds_left > 100 * progress.seconds
        parts.append(
            f"{'very roughly' if is_rough else 'about'} {_span(progress.seconds_left)} left"
        )
    return "  ".join(parts)


def _span(seconds: float) -> str:
    for unit, length in (("years", 31_557_600), ("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} s"

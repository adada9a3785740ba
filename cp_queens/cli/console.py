"""Standard error: notes, the progress line, and Ctrl-C."""

import math
import shutil
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rich.console import Console

from cp_queens.errors import printable
from cp_queens.run import Monitor, Run, watched_by

_QUIET_SECONDS = 1.0  # shorter work shows no progress
_BAR = 20


class Commentator(Monitor):
    """Not Rich's live display, which would have to carry every board written beside it."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._is_showing = False

    def notice(self, text: str) -> None:
        with self.aside(), suppress(OSError):
            if sys.stderr:
                print(printable(text), file=sys.stderr, flush=True)

    remark = notice

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Take the progress line away while something else is written to the terminal."""
        with self._lock:
            if self._is_showing:
                self._draw("")
            yield

    @contextmanager
    def searching(self) -> Iterator[None]:
        """The first Ctrl-C ends the search and keeps its results; a second one ends everything."""

        def interrupt(*_: object) -> None:
            if self.interrupted and time.monotonic() - pressed[0] > 0.2:
                raise KeyboardInterrupt
            self.interrupted, pressed[0] = True, time.monotonic()

        pressed = [0.0]
        finished = threading.Event()
        ticker = threading.Thread(target=self._show_progress, args=[finished], daemon=True)
        previous = signal.signal(signal.SIGINT, interrupt)
        self.interrupted, self.current = False, None
        try:
            with watched_by(self):
                if sys.stderr and sys.stderr.isatty() and not Console(stderr=True).is_dumb_terminal:
                    ticker.start()
                yield
        finally:
            finished.set()
            signal.signal(signal.SIGINT, previous)
            with self.aside():
                self.current = None

    def _show_progress(self, finished: threading.Event) -> None:
        finished.wait(_QUIET_SECONDS)
        while not finished.wait(0.1):
            with self._lock:
                if self.current:
                    self._draw(progress_line(self.current))

    def _draw(self, line: str) -> None:
        self._is_showing = bool(line)
        with suppress(OSError):
            sys.stderr.write(f"\r\x1b[K{line[: shutil.get_terminal_size().columns - 1]}")
            sys.stderr.flush()


def progress_line(run: Run) -> str:
    if not run.on_the_clock:
        return "loading"
    parts = [f"{run.activity} {_span(run.seconds)}"]
    if 0 < run.done < 1:
        filled = int(_BAR * run.done)
        parts.append(f"[{'#' * filled}{'.' * (_BAR - filled)}] {math.floor(100 * run.done)}%")
    if run.found is not None:
        parts.append(f"{run.found:,} found")
    # A count takes its pieces in random order, so the finished ones are a fair sample.
    sampled = run.done - run.done_before
    if run.activity == "counting" and sampled > 0 and run.done < 1 and run.seconds > 2:
        left = _span(run.seconds * (1 - run.done) / sampled)
        parts.append(f"{'very roughly' if sampled < 0.01 else 'about'} {left} left")
    return "  ".join(parts)


def _span(seconds: float) -> str:
    for unit, length in (("years", 31_557_600), ("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} s"


commentator = Commentator()
say = commentator.notice

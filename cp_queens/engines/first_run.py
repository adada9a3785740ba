"""What a process does about native searches that are not compiled yet. It imports nothing heavy.

Compiling one takes seconds, and a small job takes less than that even as plain Python. So such a
search runs as plain Python until the process has spent its allowance that way, and is compiled
then. Both forms take the same steps, so the change shows only in the time.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

plain_seconds_left = 1.5
"""The allowance: for how much longer this process may run native searches as plain Python."""


def compile_first() -> None:
    """Run nothing more as plain Python. A time limit and a timing mean little otherwise."""
    global plain_seconds_left
    plain_seconds_left = 0.0


class _SearchClock:
    """A clock that stands still while a search waits for the compiler, which is not search time."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._seconds_paused = 0.0
        self._paused_at: float | None = None

    def now(self) -> float:
        """Return the seconds since some fixed moment, without the pauses."""
        with self._lock:
            moment = time.perf_counter() if self._paused_at is None else self._paused_at
            return moment - self._seconds_paused

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the clock for a block. Only one thread may do so at a time."""
        paused_at = time.perf_counter()
        with self._lock:
            self._paused_at = paused_at
        try:
            yield
        finally:
            with self._lock:
                self._seconds_paused += time.perf_counter() - paused_at
                self._paused_at = None


search_clock = _SearchClock()

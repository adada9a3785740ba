"""The one way in which threads are started and stopped."""

import atexit
import os
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import TypeVar

from cp_queens.errors import InputError, whole_number

Returned = TypeVar("Returned")

TICK = 0.02
"""Seconds. Everything that works or waits looks up about this often to see if it should stop."""

MAX_JOBS = 256
_GRACE = 0.4  # seconds to wait for a thread that was told to stop, before leaving it behind


def thread_count(jobs: int | None) -> int:
    """Return how many threads to use: the `jobs` that a user asked for, or one for each core."""
    if jobs is not None:
        wanted = whole_number(jobs, "jobs", least=1)
    elif hasattr(os, "sched_getaffinity"):  # the cores that this process may use
        wanted = len(os.sched_getaffinity(0))
    else:
        wanted = os.cpu_count() or 1
    return min(MAX_JOBS, wanted)


class _Member(threading.Thread):
    """A thread of a group, with the event that tells it to stop."""

    def __init__(self, work: Callable[[], None], stop: threading.Event) -> None:
        super().__init__(target=work, daemon=True, name="cpqueens")
        self.stop = stop


class ThreadGroup:
    """Threads that stop together. The work that each does must watch the event `stop`.

    They are daemons, unlike those of a ThreadPoolExecutor, so that a search which nobody reads to
    its end cannot keep the program alive.
    """

    def __init__(self) -> None:
        self.stop = threading.Event()
        self._members: list[_Member] = []

    def start(self, work: Callable[[], Returned]) -> Future[Returned]:
        """Do some work in a new thread. The future gets its result, or its exception."""
        future: Future[Returned] = Future()

        def guarded() -> None:
            try:
                future.set_result(work())
            except BaseException as error:
                future.set_exception(error)

        member = _Member(guarded, self.stop)
        try:
            member.start()
        except RuntimeError as error:
            raise InputError(
                f"the system cannot start another thread after {threading.active_count()}; "
                "ask for fewer jobs, or raise its limit on processes or memory"
            ) from error
        self._members.append(member)
        return future

    def close(self) -> None:
        """Tell the threads to stop, and wait a moment for them. A slow one is left behind."""
        members = self._members
        self._members = []
        self.stop.set()
        _join(members, _GRACE)


def is_told_to_stop() -> bool:
    """Return whether this thread's group has stopped, for work that is too deep to yield."""
    thread = threading.current_thread()
    return isinstance(thread, _Member) and thread.stop.is_set()


def left_behind() -> list[_Member]:
    """Return the threads, of all groups, that are still at work."""
    return [thread for thread in threading.enumerate() if isinstance(thread, _Member)]


def _join(members: Sequence[_Member], seconds: float) -> None:
    """Wait for some threads to end, for so many seconds in all."""
    deadline = time.monotonic() + seconds
    for member in members:
        if member.is_alive() and member is not threading.current_thread():
            member.join(max(0, deadline - time.monotonic()))


@atexit.register
def _stop_all() -> None:
    """Stop every thread at exit, since a CP-SAT solve that outlives Python can crash it."""
    members = left_behind()
    for member in members:
        member.stop.set()
    _join(members, 10)

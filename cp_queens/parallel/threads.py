"""Background threads. The main thread only waits, so a time limit or Ctrl-C always gets through."""

import atexit
import os
import threading
import time
from collections.abc import Callable, Generator
from concurrent.futures import Future, wait
from contextlib import closing
from importlib import import_module
from typing import TypeVar

from cp_queens.errors import whole_number
from cp_queens.run import TICK, Run

Result = TypeVar("Result")

MAX_JOBS = 256
_GRACE = 0.4  # seconds to wait for a thread that was told to stop, before leaving it behind
_running: dict[threading.Thread, threading.Event] = {}


def thread_count(jobs: int | None) -> int:
    if jobs is not None:
        return min(MAX_JOBS, whole_number(jobs, "jobs", least=1))
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(MAX_JOBS, cores or 1)


class Crew:
    """Threads that stop together. They are daemons, unlike those of a ThreadPoolExecutor, so that
    a search which nobody reads to its end cannot keep the program alive."""

    def __init__(self) -> None:
        self.stop = threading.Event()
        self._threads: list[threading.Thread] = []

    def start(self, work: Callable[[], Result]) -> Future[Result]:
        future: Future[Result] = Future()

        def guarded() -> None:
            try:
                future.set_result(work())
            except BaseException as error:
                future.set_exception(error)
            finally:
                del _running[thread]

        thread = threading.Thread(target=guarded, daemon=True, name="cpqueens")
        _running[thread] = self.stop
        thread.start()
        self._threads.append(thread)
        return future

    def close(self) -> None:
        self.stop.set()
        threads, self._threads = self._threads, []
        _join(threads, _GRACE)


def call(run: Run, work: Callable[[], Result]) -> Result:
    """Do something that cannot be interrupted. If the run stops first, it is left behind."""
    return _result(run, Crew().start(work))


def preload(run: Run, module: str, function: str | None = None) -> None:
    """Import a heavy module, and call its function that compiles, off the run's clock."""
    with run.off_the_clock():
        loaded = call(run, lambda: import_module(module))
        if function:
            call(run, getattr(loaded, function))


def exhaust(
    run: Run, steps: Generator[Result, None, None], on_step: Callable[[Result], object]
) -> None:
    """Read a generator to its end in the background, or close it when the run stops."""

    def work() -> None:
        with closing(steps):
            for step in steps:
                if crew.stop.is_set():
                    return
                on_step(step)

    with closing(Crew()) as crew:
        _result(run, crew.start(work))


def _result(run: Run, future: Future[Result]) -> Result:
    while not wait([future], TICK).done:
        run.check()
    return future.result()


def any_left_behind() -> bool:
    return bool(_running)


def _join(threads: list[threading.Thread], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    for thread in threads:
        if thread.is_alive() and thread is not threading.current_thread():
            thread.join(max(0, deadline - time.monotonic()))


@atexit.register
def _stop_all() -> None:
    """A CP-SAT solve that is still running when Python shuts down can crash it."""
    running = _running.copy()
    for stop in running.values():
        stop.set()
    _join(list(running), 10)

"""An ordered parallel map: threads work on items side by side, and the results keep their order.

So the output is the same for any number of threads. Each item has a slot, a bounded buffer that its
thread fills. The reader empties the first slot before it turns to the next.
"""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from cp_queens.engines.protocols import Batches, Subproblem
from cp_queens.problems.board import Batch
from cp_queens.search.run.run import Run, Stopped
from cp_queens.threads import TICK, ThreadGroup

Item = TypeVar("Item")
Result = TypeVar("Result")

# Together these bound the memory, however slowly the results are read.
_SUBPROBLEMS_AHEAD_PER_THREAD = 4
_SIZE_OF_A_SLOT = 2**20


def ordered_map(
    work: Callable[[Item], Generator[Result | None, None, None]],
    items: Iterable[Item],
    run: Run,
    *,
    jobs: int,
    ahead: int,
    size_of: Callable[[Result], int] = lambda result: 1,
    on_finished: Callable[[Item], None] = lambda item: None,
) -> Generator[Result, None, None]:
    """Yield what `work` yields for the first item, then for the second, and so on.

    When the run stops, this yields the results that have no gap before them, and raises Stopped.

    Args:
        work: A generator, which yields None while it has no result so that it can be stopped.
        items: There may be no end of them.
        run: It is checked while the reader waits.
        jobs: The most threads to use.
        ahead: The most items that are begun and not yet read to their end.
        size_of: How much of its slot a result takes up.
        on_finished: Called with each item, once its results have been read.
    """
    pipeline = _Pipeline(work, items, jobs, ahead, size_of, on_finished)
    try:
        pipeline.add_thread()
        while not pipeline.is_done():
            run.check()
            result = pipeline.take(wait=TICK)
            if result is not None:
                yield result
    except Stopped:
        pipeline.close()
        while (result := pipeline.take(wait=0)) is not None:
            yield result
        raise
    finally:
        pipeline.close()


def in_order(
    subproblems: Iterable[Subproblem], search: Callable[[Subproblem], Batches], jobs: int, run: Run
) -> Batches:
    """Search subproblems side by side, and yield their boards in order. No batch is empty."""

    def work(subproblem: Subproblem) -> Generator[Batch | None, None, None]:
        with closing(search(subproblem)) as batches:
            for batch in batches:
                yield batch if len(batch) else None

    def add_progress(subproblem: Subproblem) -> None:
        run.done += subproblem.share

    return ordered_map(
        work,
        subproblems,
        run,
        jobs=jobs,
        ahead=_SUBPROBLEMS_AHEAD_PER_THREAD * jobs,
        size_of=lambda batch: batch.size,
        on_finished=add_progress,
    )


@dataclass
class _Slot(Generic[Item, Result]):
    """The unread results of one item, and how its work has ended, if it has."""

    item: Item
    results: deque[Result] = field(default_factory=deque)
    size: int = 0
    is_finished: bool = False
    error: BaseException | None = None


class _Pipeline(Generic[Item, Result]):
    """The slots and the threads of one `ordered_map`."""

    def __init__(
        self,
        work: Callable[[Item], Generator[Result | None, None, None]],
        items: Iterable[Item],
        jobs: int,
        ahead: int,
        size_of: Callable[[Result], int],
        on_finished: Callable[[Item], None],
    ) -> None:
        self._work = work
        self._items = iter(items)
        self._spare_threads = jobs
        self._ahead = ahead
        self._size_of = size_of
        self._on_finished = on_finished
        self._slots: deque[_Slot[Item, Result]] = deque()
        self._no_more_items = False
        self._final_error: BaseException | None = None  # it is raised after the last slot
        self._changed = threading.Condition()
        self._taking_an_item = threading.Lock()
        self._threads = ThreadGroup()

    # The reader's side

    def is_done(self) -> bool:
        with self._changed:
            return self._no_more_items and not self._slots and not self._final_error

    def take(self, wait: float) -> Result | None:
        """Return the next result. If it is not there, wait up to so many seconds and give None."""
        with self._changed:
            while self._slots:
                first = self._slots[0]
                if first.results:
                    result = first.results.popleft()
                    first.size -= self._size_of(result)
                    self._changed.notify_all()
                    return result
                if first.error:
                    raise first.error
                if not first.is_finished:
                    break
                self._slots.popleft()
                self._on_finished(first.item)
                self._changed.notify_all()
            if self._slots or not self._no_more_items:
                self._changed.wait(wait)
            elif self._final_error:
                raise self._final_error
            return None

    def close(self) -> None:
        self._threads.stop.set()
        with self._changed:
            self._changed.notify_all()
        self._threads.close()

    # The threads' side

    def add_thread(self) -> None:
        if self._spare_threads and not self._threads.stop.is_set():
            self._spare_threads -= 1
            self._threads.start(self._fill_slots)

    def _fill_slots(self) -> None:
        while slot := self._next_slot():
            try:
                self._fill(slot)
            except BaseException as error:
                slot.error = error
            with self._changed:
                self._changed.notify_all()

    def _next_slot(self) -> _Slot[Item, Result] | None:
        """Give the next item a slot, once there is room. Return None if there is no more to do."""
        with self._taking_an_item:
            if self._no_more_items or not self._wait_until(lambda: len(self._slots) < self._ahead):
                return None
            try:
                slot: _Slot[Item, Result] = _Slot(next(self._items))
                self.add_thread()  # for the item after it, so that a small job starts few threads
            except StopIteration:
                self._end_items(None)
                return None
            except BaseException as error:
                self._end_items(error)
                return None
            with self._changed:
                self._slots.append(slot)
            return slot

    def _end_items(self, error: BaseException | None) -> None:
        with self._changed:
            self._no_more_items = True
            self._final_error = error
            self._changed.notify_all()

    def _fill(self, slot: _Slot[Item, Result]) -> None:
        with closing(self._work(slot.item)) as results:
            for result in results:
                if result is not None:
                    with self._changed:
                        slot.results.append(result)
                        slot.size += self._size_of(result)
                        self._changed.notify_all()
                if not self._wait_until(lambda: slot.size < _SIZE_OF_A_SLOT):
                    return
        slot.is_finished = True

    def _wait_until(self, is_ready: Callable[[], bool]) -> bool:
        """Wait for a condition to hold. Return False if the threads are told to stop instead."""
        with self._changed:
            while not self._threads.stop.is_set() and not is_ready():
                self._changed.wait(0.2)  # at exit, the stop comes with no notification
        return not self._threads.stop.is_set()

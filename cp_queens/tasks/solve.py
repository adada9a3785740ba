"""`solve`: a lazy stream of solutions."""

import math
import time
from collections.abc import Iterator
from contextlib import closing
from types import TracebackType
from typing import Self

from cp_queens.board import Batch, Board, boards_of
from cp_queens.engines.auto import engine_to_solve
from cp_queens.engines.protocol import Batches, Job
from cp_queens.errors import one_of, whole_number
from cp_queens.parallel.threads import thread_count
from cp_queens.problem import Problem, as_problem
from cp_queens.run import Run, Stats, Status, Stopped, checked_time_limit
from cp_queens.tasks.crosscheck import confirm_boards, second_engine
from cp_queens.tasks.listing import first_boards, listing
from cp_queens.tasks.searching import local_listing

MAX_SORTED_SIZE = 16
_GRACE = 0.3  # seconds that a slow reader gets, after a stop, for the boards already found


class Stream:
    """A search and its outcome so far. The command line reads it in batches."""

    def __init__(
        self,
        problem: Problem,
        *,
        engine: str = "auto",
        limit: int | None = None,
        time_limit: float | None = None,
        jobs: int | None = None,
        unique: bool = False,
        order: str | None = None,
        seed: int | None = None,
        cross_check: bool = False,
    ) -> None:
        limit = None if limit is None else whole_number(limit, "the limit", least=1)
        order = None if order is None else one_of(order, ("sorted", "found"), "order")
        self._may_hand_over = str(engine).strip().lower() == "auto"
        in_order = order == "sorted" or (order is None and problem.n <= MAX_SORTED_SIZE)
        # Asking for `local` by name waives the default order, but not one that was asked for.
        any_order = not in_order if self._may_hand_over else order != "sorted"
        few = limit is not None and any_order
        self.engine = engine_to_solve(engine, problem, few=few, seeded=seed is not None)
        self._job = Job(
            problem,
            in_order=in_order and self.engine != "local",
            shortcuts=not cross_check,
            limit=limit,
            timed=math.isfinite(checked_time_limit(time_limit)),
            seed=0 if seed is None else whole_number(seed, "the seed", least=0),
        )
        self._time_limit, self._jobs = time_limit, thread_count(jobs)
        self._unique, self._cross_check = unique, cross_check
        if cross_check:
            second_engine(self.engine, problem, samples=few and not self._job.in_order)
        self.status: Status = "running"
        self.count = 0
        self.confirmed_by: str | None = None
        self._run: Run | None = None
        self._final_stats = Stats(seconds=0.0, nodes=0)

    @property
    def stats(self) -> Stats:
        return self._run.stats() if self._run else self._final_stats

    def batches(self, size: int) -> Batches:
        """At most `size` boards at a time."""
        run = self._run = Run(self._time_limit)
        run.found = 0
        kept: list[Batch] = []
        try:
            with closing(first_boards(self._search(run), self._job.limit)) as batches:
                for batch in _in_time(batches, size, run):
                    run.found = self.count = self.count + len(batch)
                    if self._cross_check:
                        kept.append(batch)
                    elif self.count == self._job.limit:
                        batches.close()  # the reader may never ask again, so end here
                        self._end("limit")
                    yield batch
            self._stop_the_clock()
            is_whole = self.count != self._job.limit
            if self._cross_check:
                self.confirmed_by = confirm_boards(
                    self.engine, self._job, kept, run, self._jobs, unique=self._unique
                )
            self._end("complete" if is_whole else "limit")
        except Stopped as stop:
            self._end(stop.status)
        finally:
            self._end("interrupted")

    def _search(self, run: Run) -> Batches:
        if self.engine != "local":
            return listing(self.engine, self._job, run, self._jobs, unique=self._unique)

        def hand_over(successor: str) -> None:
            run.monitor.remark(f"Local search gave up; going on with {successor}.")
            self.engine = successor

        on_handover = hand_over if self._may_hand_over else None
        return local_listing(
            self._job, run, self._jobs, unique=self._unique, on_handover=on_handover
        )

    def _stop_the_clock(self) -> None:
        self._final_stats, self._run = self.stats, None

    def _end(self, status: Status) -> None:
        self._stop_the_clock()
        if self.status == "running":
            self.status = status


def _in_time(batches: Batches, size: int, run: Run) -> Iterator[Batch]:
    give_up_at = math.inf
    for batch in batches:
        for start in range(0, len(batch), size):
            try:
                run.check()
            except Stopped:
                give_up_at = min(give_up_at, time.monotonic() + _GRACE)
                if time.monotonic() > give_up_at:
                    raise
            yield batch[start : start + size]


class Solutions(Iterator[Board]):
    """The boards, to be read once. `status` is "running" until the search ends."""

    def __init__(self, stream: Stream) -> None:
        self._stream, self._batches = stream, stream.batches(1)

    def __next__(self) -> Board:
        return next(boards_of(next(self._batches)))

    @property
    def status(self) -> Status:
        return self._stream.status

    @property
    def engine(self) -> str:
        return self._stream.engine

    @property
    def count(self) -> int:
        """How many boards have been read so far."""
        return self._stream.count

    @property
    def stats(self) -> Stats:
        return self._stream.stats

    def close(self) -> None:
        """Stop a search that is not going to be read to its end."""
        self._batches.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Solutions from {self.engine}: {self.count:,} read, {self.status}>"


def solve(
    problem: Problem | int,
    *,
    engine: str = "auto",
    limit: int | None = None,
    time_limit: float | None = None,
    jobs: int | None = None,
    unique: bool = False,
    order: str | None = None,
    seed: int | None = None,
    cross_check: bool = False,
) -> Solutions:
    """Every solution, lazily. The search and its clock start when the first board is asked for."""
    return Solutions(
        Stream(
            as_problem(problem),
            engine=engine,
            limit=limit,
            time_limit=time_limit,
            jobs=jobs,
            unique=unique,
            order=order,
            seed=seed,
            cross_check=cross_check,
        )
    )


def solve_n_queens(n: int) -> list[list[str]]:
    """Every solution, each as a list of strings of `Q` and `.`; none for n <= 0."""
    return [board.rows() for board in solve(n)] if whole_number(n, "n") > 0 else []

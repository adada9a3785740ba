"""`solve`: a lazy stream of solutions."""

import math
from collections.abc import Iterator
from dataclasses import replace
from types import TracebackType
from typing import Any, Self

from cp_queens.engines import auto
from cp_queens.engines.catalog import Engine
from cp_queens.errors import InputError, one_of, whole_number
from cp_queens.model.passes import simplified
from cp_queens.observer import Observer
from cp_queens.problems.base import solutions_of
from cp_queens.problems.problem import AnyProblem, as_problem
from cp_queens.search.comparing.crosscheck import CrossCheck, need_second_engine
from cp_queens.search.listing.finding import Finder
from cp_queens.search.query import Query
from cp_queens.search.run.run import (
    Stats,
    Status,
    checked_observer,
    checked_seed,
    checked_time_limit,
)
from cp_queens.search.stream import Stream
from cp_queens.threads import thread_count


class Solutions(Iterator[Any]):
    """Each Board or Position, to be read once. `status` is "running" until the search ends."""

    def __init__(self, stream: Stream, observer: Observer) -> None:
        self._stream, self._batches = stream, stream.batches(1, observer)

    def __next__(self) -> Any:
        return next(solutions_of(self._stream.finder.query.problem, next(self._batches)))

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

    @property
    def cross_check(self) -> CrossCheck | None:
        """What the second engine did, once the last board has been read."""
        return self._stream.cross_check

    def close(self) -> None:
        """Stop a search that is not going to be read to its end."""
        self._batches.close()
        self._stream.end("interrupted")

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
    problem: AnyProblem | int,
    *,
    engine: str = "auto",
    limit: int | None = None,
    time_limit: float | None = None,
    jobs: int | None = None,
    unique: bool = False,
    order: str | None = None,
    seed: int | None = None,
    cross_check: bool = False,
    observer: Observer | None = None,
) -> Solutions:
    """List every solution, lazily. The search and its clock start at the first board.

    Args:
        problem: A problem, or the size of a classic board.
        engine: "auto", or an engine's name with any settings.
        limit: Stop after this many boards.
        time_limit: Seconds of search. It ends the loop without an error, so look at `status`.
        jobs: Threads; by default, one for each core. The order does not depend on it.
        unique: Keep the smallest solution of each class under rotation and reflection.
        order: "sorted", the default up to n = 16, or "found", the engine's own.
        seed: For an engine that makes random choices.
        cross_check: Have a second engine give the same boards; else DisagreementError.
        observer: Hears of progress.

    Returns:
        An iterator of boards, which also has `status`, `engine`, `count`, `stats` and `close()`.

    >>> list(solve(4))
    [Board([1, 3, 0, 2]), Board([2, 0, 3, 1])]
    """
    stream = open_stream(
        as_problem(problem), engine, limit, time_limit, jobs, unique, order, seed, cross_check
    )
    return Solutions(stream, checked_observer(observer))


def open_stream(
    problem: AnyProblem,
    engine: str,
    limit: int | None,
    time_limit: float | None,
    jobs: int | None,
    unique: bool,
    order: str | None,
    seed: int | None,
    cross_check: bool,
) -> Stream:
    """`solve`, for a reader that takes many boards at a time."""
    limit = None if limit is None else whole_number(limit, "the limit", least=1)
    order = None if order is None else one_of(order, ("sorted", "found"), "order")
    model, is_auto = simplified(problem), auto.is_auto(engine)
    in_order = order == "sorted" or (order is None and problem.layout.is_sorted_by_default)
    # Naming an incomplete engine waives the default order, but not one that was asked for.
    any_order = not in_order if is_auto else order != "sorted"
    few = limit is not None and any_order
    engines = auto.to_solve(engine, model, few=few, seeded=seed is not None)
    query = Query(
        model,
        problem=problem,
        in_order=in_order and engines[0].is_complete,
        use_symmetry=not cross_check,
        limit=limit,
        timed=math.isfinite(checked_time_limit(time_limit)),
        seed=checked_seed(seed),
    )
    notice = None
    if query.in_order and (query.limit or query.timed) and not engines[0].keeps_order(query):
        own_order = f"{engines[0].name} searches in an order of its own"
        if order == "sorted":
            raise InputError(
                f"{own_order}, so it cannot give the first boards in sorted order; "
                "use --order found, or leave out the limits"
            )
        query, notice = (
            replace(query, in_order=False),
            f"{own_order}, so its boards are not sorted.",
        )
    if cross_check:
        need_second_engine(engines, model, samples=few and not query.in_order)
    # In any other order the winner must not depend on the limit, or a limit would give no prefix.
    for_all = query.in_order and limit is None
    finder = Finder(
        engines, query, thread_count(jobs), unique=unique, for_all=for_all, may_hand_over=is_auto
    )

    def tell(answering: Engine, observer: Observer) -> None:
        if notice:
            observer.notice(notice)
        if seed is not None and query.in_order:
            observer.notice(
                "--seed has no effect on boards in sorted order; for others, use --order found "
                "with --limit."
            )
        answering.note_unused(observer, None if query.in_order else seed, jobs)

    return Stream(finder, time_limit, cross_check, tell)


def solve_n_queens(n: int) -> list[list[str]]:
    """Every classic solution of size `n`, as strings of `Q` and `.`; none for n <= 0.

    >>> solve_n_queens(4)[0]
    ['.Q..', '...Q', 'Q...', '..Q.']
    """
    return [board.rows() for board in solve(n)] if whole_number(n, "n") > 0 else []

"""`solve`: a lazy stream of solutions."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from types import TracebackType
from typing import Any, Self

from cp_queens.engines import auto
from cp_queens.engines.protocols import Batches
from cp_queens.errors import InputError, one_of, whole_number
from cp_queens.observer import Observer
from cp_queens.problems.base import solutions_of
from cp_queens.problems.board import Batch
from cp_queens.problems.problem import AnyProblem, as_problem
from cp_queens.search.comparing import crosscheck
from cp_queens.search.comparing.crosscheck import CrossCheck, need_second_engine
from cp_queens.search.comparing.differences import Answer
from cp_queens.search.listing.boards import first_boards
from cp_queens.search.listing.finding import Finder
from cp_queens.search.query import Query, model_of
from cp_queens.search.run.run import (
    Run,
    Stats,
    Status,
    checked_seed,
    checked_time_limit,
)
from cp_queens.search.stream import Stream
from cp_queens.tasks import words
from cp_queens.tasks.result import Report, attributes, cross_check_keys
from cp_queens.threads import thread_count


class Solutions(Report, Iterator[Any]):
    """The result of `solve`: each Board or Position, to be read once.

    `status` is "running" until the search ends.
    """

    def __init__(self, stream: "_Listing") -> None:
        self._stream = stream
        self._request = stream.request
        # The stream does not hold its own generator, so dropping this object ends the search.
        self._one_by_one = stream.batches(1)

    def __next__(self) -> Any:
        return next(solutions_of(self._request.problem, next(self._one_by_one)))

    def batches(self, size: int) -> Batches:
        """Yield the boards as arrays of up to `size`, for a writer that must keep up with them."""
        return self._stream.batches(size)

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

    def json_keys(self) -> dict[str, object]:
        """Return the keys of the JSON output that follow the boards, and are known only after the
        last.
        """
        keys = attributes(self, "engine", "status", "count", "stats")
        return keys | cross_check_keys(self.cross_check)

    def finding(self) -> str:
        """Say how many solutions were found, and whether there may be more."""
        found = words.counted(self.count, "solution", unique=self._request.unique)
        if not words.has_finished(self.status, self.cross_check):
            return words.partial(self.status, f"{found} so far")
        if self.count == self._request.limit:
            return f"Stopped at the limit of {found}; there may be more"
        return found if self.count else words.NO_SOLUTION

    def summary_lines(self) -> list[str]:
        return words.summary(self.finding(), self.engine, self.stats, self.cross_check)

    def advice(self) -> list[str]:
        if self.status == "complete" and self.count == 0:
            return words.advice_to_explain(self._request.problem)
        return []

    def close(self) -> None:
        """Stop a search that is not going to be read to its end."""
        self._one_by_one.close()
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
    """List every solution, lazily. The search starts when the first board is asked for.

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
    problem = as_problem(problem)
    if limit is not None:
        limit = whole_number(limit, "the limit", least=1)
    if order is not None:
        order = one_of(order, ("sorted", "found"), "order")
    request = _Request(
        problem=problem,
        engine=auto.checked_name(engine),
        limit=limit,
        is_timed=math.isfinite(checked_time_limit(time_limit)),
        jobs=jobs,
        unique=unique,
        order=order,
        seed=checked_seed(seed),
        cross_check=cross_check,
    )
    return Solutions(_Listing(request, time_limit, observer))


@dataclass(frozen=True)
class _Request:
    """The arguments of `solve`, which decide the engines and the order of the boards."""

    problem: AnyProblem
    engine: str
    limit: int | None
    is_timed: bool
    jobs: int | None
    unique: bool
    order: str | None
    seed: int | None
    cross_check: bool

    def plan(self, run: Run) -> Finder:
        """Make the model, pick the engines, and state what is wanted of them."""
        threads = thread_count(self.jobs)
        model = model_of(self.problem, run)
        engines = auto.to_solve(
            self.engine, model, few=self._wants_any_few, seeded=self.seed is not None
        )
        query = Query(
            model,
            problem=self.problem,
            in_order=self._wants_sorted and engines[0].is_complete,
            use_symmetry=not self.cross_check,
            limit=self.limit,
            timed=self.is_timed,
            seed=self.seed,
        )
        # An engine with an order of its own must find every board before it can sort them.
        may_stop_early = self.limit is not None or self.is_timed
        if query.in_order and may_stop_early and not engines[0].keeps_order(query):
            if self.order == "sorted":
                raise InputError(
                    f"{engines[0].name} searches in an order of its own, so it cannot give the "
                    "first boards in sorted order; use --order found, or leave out the limits"
                )
            query = replace(query, in_order=False)
        if self.cross_check:
            need_second_engine(engines, model, samples=self._wants_any_few and not query.in_order)
        # In any other order, a winner that depended on the limit would give no prefix.
        for_all = query.in_order and self.limit is None
        is_auto = auto.is_auto(self.engine)
        return Finder(
            engines, query, threads, unique=self.unique, for_all=for_all, may_hand_over=is_auto
        )

    def tell(self, finder: Finder, observer: Observer) -> None:
        """Tell the user of whatever the engine that answers does not do as they might expect."""
        engine = finder.engine
        in_order = finder.query.in_order
        if self._wants_sorted and engine.is_complete and not in_order:
            observer.notice(
                f"{engine.name} searches in an order of its own, so its boards are not sorted."
            )
        if self.seed is not None and in_order:
            observer.notice(
                "--seed has no effect on boards in sorted order; for others, use --order found "
                "with --limit."
            )
        engine.note_unused(observer, None if in_order else self.seed, self.jobs)

    @property
    def _wants_sorted(self) -> bool:
        if self.order is None:
            return self.problem.layout.is_sorted_by_default
        return self.order == "sorted"

    @property
    def _wants_any_few(self) -> bool:
        """Whether a limited number of boards will do, in any order."""
        if self.limit is None:
            return False
        if auto.is_auto(self.engine):
            return not self._wants_sorted
        # Naming an incomplete engine waives the default order, but not one that was asked for.
        return self.order != "sorted"


class _Listing(Stream):
    """The stream of a request's boards, with the cross-check after the last if one is wanted."""

    def __init__(
        self, request: _Request, time_limit: float | None, observer: Observer | None
    ) -> None:
        self.request = request
        self.cross_check: CrossCheck | None = None
        self._finder: Finder | None = None
        self._kept: list[Batch] = []  # for the cross-check
        super().__init__(time_limit, observer)
        if self._finder is None and request.cross_check:  # it was stopped while it planned
            self.cross_check = crosscheck.not_run(request.engine)

    @property
    def engine(self) -> str:
        return self._finder.engine.name if self._finder else self.request.engine

    def _plan(self, run: Run) -> None:
        self._finder = self.request.plan(run)

    def _search(self, run: Run) -> Batches:
        assert self._finder
        return first_boards(self._finder.boards(run), self.request.limit)

    def _on_batch(self, batch: Batch, run: Run) -> None:
        assert self._finder
        if self.count == len(batch):  # with the first boards, it is known which engine answers
            self.request.tell(self._finder, run.observer)
        if self.request.cross_check:
            self._kept.append(batch)

    def _is_full(self) -> bool:
        return self.count == self.request.limit and not self.request.cross_check

    def _final_status(self, status: Status, run: Run) -> Status:
        finder = self._finder
        assert finder
        if self.count == 0:
            self.request.tell(finder, run.observer)
        if status == "complete" and self.count == self.request.limit:
            status = "limit"
        if not self.request.cross_check:
            return status
        answer = Answer(finder.engine, self._kept, is_whole=True)
        confirm = partial(
            crosscheck.confirm_boards, answer, finder.query, finder.jobs, finder.unique
        )
        self.cross_check = crosscheck.cross_check(finder.engine, status, run, confirm)
        self._kept = []
        return self.cross_check.overall(status)


def solve_n_queens(n: int) -> list[list[str]]:
    """Every classic solution of size `n`, as strings of `Q` and `.`; none for n <= 0.

    >>> solve_n_queens(4)[0]
    ['.Q..', '...Q', 'Q...', '..Q.']
    """
    if whole_number(n, "n") <= 0:
        return []
    return [board.rows() for board in solve(n)]

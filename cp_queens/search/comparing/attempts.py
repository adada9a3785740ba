"""One engine's attempt at one problem, for each task that `compare` can set.

No attempt uses symmetry, so that the work is like for like and a mistake cannot be shared.
"""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from cp_queens.engines import auto
from cp_queens.engines.auto import Contenders
from cp_queens.engines.catalog import Engine
from cp_queens.engines.protocols import NO_COST, Batches
from cp_queens.errors import InputError
from cp_queens.model.model import Model
from cp_queens.problems.board import Batch
from cp_queens.problems.formula import Score
from cp_queens.search.counting.ledger import Ledger
from cp_queens.search.counting.tallying import Counting, Workers
from cp_queens.search.listing.boards import first_boards, listing, number_of_boards
from cp_queens.search.listing.finding import Finder
from cp_queens.search.optimum import Best, OptimumSearch
from cp_queens.search.query import Query
from cp_queens.search.run.run import Run, Status


@dataclass
class EngineAttempt:
    """What an engine has found. Its search fills this in as it goes, so a stop loses nothing."""

    name: str  # as it was written, which may be "auto"
    seed: int | None
    engine: Engine  # the one that answered
    status: Status = "running"
    count: int = 0
    boards: list[Batch] = field(default_factory=list)
    first_board_seconds: float | None = None
    objective: Score | None = None
    bound: Score | None = None
    least_cost: int = NO_COST  # the bound, as a cost
    objection: str | None = None  # why the search itself found its engine wrong

    @property
    def label(self) -> str:
        """The name by which a message tells this attempt from the others."""
        return self.name if self.seed is None else f"{self.name} (seed {self.seed})"


class ComparedTask(NamedTuple):
    """How a task chooses the engines that a name stands for, and how it searches with them."""

    choose: Callable[[str, Model, bool], Contenders]  # by name, model, and if there is a seed
    search: Callable[[EngineAttempt, Contenders, Query, int, Run], None]
    needs_complete_engine: bool = True


def _choose_to_list(name: str, model: Model, is_seeded: bool) -> Contenders:
    return auto.to_solve(name, model, few=False, seeded=False)


def _list(attempt: EngineAttempt, engines: Contenders, query: Query, jobs: int, run: Run) -> None:
    if len(engines) == 1:  # a board that a loose `post` lets through is kept, to be shown
        _keep(listing(engines[0], query, run, jobs, trust_posts=True), attempt, query, run)
    else:
        _find(Finder(engines, query, jobs, for_all=True), attempt, run)


def _choose_for_first(name: str, model: Model, is_seeded: bool) -> Contenders:
    return auto.to_solve(name, model, few=True, seeded=is_seeded)


def _first(attempt: EngineAttempt, engines: Contenders, query: Query, jobs: int, run: Run) -> None:
    query = replace(query, limit=1)
    _find(Finder(engines, query, jobs, may_hand_over=auto.is_auto(attempt.name)), attempt, run)


def _find(finder: Finder, attempt: EngineAttempt, run: Run) -> None:
    try:
        _keep(finder.boards(run), attempt, finder.query, run)
    finally:
        attempt.engine = finder.engine


def _keep(batches: Batches, attempt: EngineAttempt, query: Query, run: Run) -> None:
    """Store a search's boards in the attempt, a byte to a cell where that is enough."""
    fits_a_byte = query.problem.layout.largest_code < 256
    run.found = 0
    with closing(first_boards(batches, query.limit)) as wanted:
        for batch in wanted:
            if not attempt.boards:
                attempt.first_board_seconds = round(run.seconds, 6)
            attempt.boards.append(batch.astype(np.uint8) if fits_a_byte else batch)
            attempt.count += len(batch)
            run.found = attempt.count


def _choose_to_count(name: str, model: Model, is_seeded: bool) -> Contenders:
    return auto.to_count(name, model)


def _count(attempt: EngineAttempt, engines: Contenders, query: Query, jobs: int, run: Run) -> None:
    counting = Counting(engines, query, Workers(jobs, scheduler=None), unique=False)
    try:
        counting.count(Ledger(), run)
    finally:
        attempt.engine = counting.engine
        attempt.count = counting.found


def _choose_to_optimize(name: str, model: Model, is_seeded: bool) -> Contenders:
    if model.cost is None:
        raise InputError("optimize needs an objective: give minimize or maximize an expression")
    return auto.to_optimize(name, model)


def _optimize(
    attempt: EngineAttempt, engines: Contenders, query: Query, jobs: int, run: Run
) -> None:
    best = Best(query, run, is_quiet=True)
    search = OptimumSearch(engines, query, best, run, jobs)
    try:
        search.prove()
    finally:
        attempt.engine = search.engine
        attempt.boards = list(best.boards)
        attempt.count = number_of_boards(attempt.boards)
        attempt.objective = best.value(best.cost)
        attempt.bound = best.value(best.bound)
        attempt.least_cost = best.bound


TASKS = {
    "list": ComparedTask(_choose_to_list, _list),
    "count": ComparedTask(_choose_to_count, _count),
    "first": ComparedTask(_choose_for_first, _first, needs_complete_engine=False),
    "optimize": ComparedTask(_choose_to_optimize, _optimize),
}

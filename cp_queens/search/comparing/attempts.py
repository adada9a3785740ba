"""Each engine's attempt at one problem, held against the others, the checker and brute force.

No attempt uses symmetry, so that the work is like for like and a mistake cannot be shared.
"""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from cp_queens.checker import checker_of
from cp_queens.engines import auto
from cp_queens.engines.auto import Contenders
from cp_queens.engines.catalog import Engine
from cp_queens.engines.protocols import NO_COST, Batches
from cp_queens.errors import InputError
from cp_queens.model.model import Model
from cp_queens.problems.board import Batch
from cp_queens.problems.formula import Score
from cp_queens.problems.problem import AnyProblem
from cp_queens.search.comparing.differences import CHECKER, Answer, Difference, find_differences
from cp_queens.search.counting.dispatch import Ledger
from cp_queens.search.counting.tallying import Counting, Workers
from cp_queens.search.listing.boards import first_boards, listing
from cp_queens.search.listing.finding import Finder
from cp_queens.search.optimum import Best, OptimumSearch
from cp_queens.search.query import Query
from cp_queens.search.run.run import Run, Status


@dataclass
class Attempt:
    """A search fills this in as it goes, so that it holds what was found however that ends."""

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
        return self.name if self.seed is None else f"{self.name} (seed {self.seed})"


class Task(NamedTuple):
    choose: Callable[[str, Model, bool], Contenders]  # by name, model, and if there is a seed
    search: Callable[[Attempt, Contenders, Query, int, Run], None]
    needs_complete_engine: bool = True


def _list(attempt: Attempt, engines: Contenders, query: Query, jobs: int, run: Run) -> None:
    if len(engines) == 1:  # a board that a loose `post` lets through is kept, to be shown
        _keep(listing(engines[0], query, run, jobs, trust_posts=True), attempt, query, run)
    else:
        _find(Finder(engines, query, jobs, for_all=True), attempt, run)


def _first(attempt: Attempt, engines: Contenders, query: Query, jobs: int, run: Run) -> None:
    query = replace(query, limit=1)
    _find(Finder(engines, query, jobs, may_hand_over=auto.is_auto(attempt.name)), attempt, run)


def _find(finder: Finder, attempt: Attempt, run: Run) -> None:
    try:
        _keep(finder.boards(run), attempt, finder.query, run)
    finally:
        attempt.engine = finder.engine


def _keep(batches: Batches, attempt: Attempt, query: Query, run: Run) -> None:
    fits_a_byte = query.problem.layout.largest_code < 256
    run.found = 0
    with closing(first_boards(batches, query.limit)) as wanted:
        for batch in wanted:
            if not attempt.boards:
                attempt.first_board_seconds = round(run.seconds, 6)
            attempt.boards.append(batch.astype(np.uint8) if fits_a_byte else batch)
            run.found = attempt.count = attempt.count + len(batch)


def _count(attempt: Attempt, engines: Contenders, query: Query, jobs: int, run: Run) -> None:
    workers = Workers(jobs, None)
    counting = Counting(engines, query, workers, unique=False)
    try:
        counting.count(Ledger(), run)
    finally:
        attempt.engine, attempt.count = counting.engine, counting.found


def _to_optimize(name: str, model: Model, _: bool) -> Contenders:
    if model.cost is None:
        raise InputError("optimize needs an objective: give minimize or maximize an expression")
    return auto.to_optimize(name, model)


def _optimize(attempt: Attempt, engines: Contenders, query: Query, jobs: int, run: Run) -> None:
    best = Best(query, run, is_quiet=True)
    search = OptimumSearch(engines, query, best, run, jobs)
    try:
        search.prove()
    finally:
        attempt.engine, attempt.boards = search.engine, list(best.boards)
        attempt.count = sum(map(len, attempt.boards))
        attempt.objective, attempt.bound = best.value(best.cost), best.value(best.bound)
        attempt.least_cost = best.bound


TASKS = {
    "list": Task(lambda name, model, _: auto.to_solve(name, model, few=False, seeded=False), _list),
    "count": Task(lambda name, model, _: auto.to_count(name, model), _count),
    "first": Task(
        lambda name, model, seeded: auto.to_solve(name, model, few=True, seeded=seeded),
        _first,
        needs_complete_engine=False,
    ),
    "optimize": Task(_to_optimize, _optimize),
}


# Holds the attempts at one problem against each other, the checker and brute force.
#
# What an unfinished attempt has found counts too: its boards, its lower bound, its proved bound.

_ANSWERS_AT_A_TIME = 1000
Judge = Callable[[AnyProblem, Sequence[Attempt], Run], list[Difference]]


def disputes(
    task: str, problem: AnyProblem, attempts: Sequence[Attempt], run: Run
) -> list[Difference]:
    objections = [
        Difference(problem.n, (), [attempt.label], [CHECKER], attempt.objection)
        for attempt in attempts
        if attempt.objection
    ]
    return [*_JUDGES[task](problem, attempts, run), *objections]


def _on_the_set(problem: AnyProblem, attempts: Sequence[Attempt], run: Run) -> list[Difference]:
    answers = [_answer(each, each.status == "complete") for each in attempts]
    return find_differences(problem, answers, run, brute_force=True)


def _on_the_verdict(problem: AnyProblem, attempts: Sequence[Attempt], run: Run) -> list[Difference]:
    """Only "there is none" is a whole list of boards."""
    answers = [_answer(each, each.status == "complete" and not each.count) for each in attempts]
    has_denial = any(answer.is_whole for answer in answers)
    # The work grows with the answers times their boards, and there may be thousands of seeds.
    size = len(answers) if has_denial else _ANSWERS_AT_A_TIME
    groups = (answers[start : start + size] for start in range(0, len(answers), size))
    found = (find_differences(problem, each, run, brute_force=has_denial) for each in groups)
    return next(filter(None, found), [])


def _on_the_count(problem: AnyProblem, attempts: Sequence[Attempt], run: Run) -> list[Difference]:
    exact = {each.label: each.count for each in attempts if each.status == "complete"}
    if (solutions := _brute_force(problem, run)) is not None:
        exact[CHECKER] = len(solutions)
    if not exact:
        return []
    least = min(exact.values())
    beyond = {e.label: e.count for e in attempts if e.label not in exact and e.count > least}
    higher = [name for name, count in (exact | beyond).items() if count > least]
    if not higher:
        return []
    claims = [f"{name} counts {count:,}" for name, count in exact.items()]
    claims += (f"{name} counts at least {count:,}" for name, count in beyond.items())
    reason = f"{'; '.join(claims)}. The task list shows the smallest board in dispute."
    return [Difference(problem.n, (), higher, [n for n in exact if n not in higher], reason)]


def _on_the_optimum(problem: AnyProblem, attempts: Sequence[Attempt], run: Run) -> list[Difference]:
    """Every board must be a solution, and none may beat a bound that an engine has proved."""
    answers = [_answer(each, False) for each in attempts]
    if wrong := find_differences(problem, answers, run, brute_force=False):
        return wrong
    solutions = _brute_force(problem, run)
    boards = [] if solutions is None else [solutions]
    boards += (batch for each in attempts for batch in each.boards)
    if not sum(map(len, boards)):
        return []
    assert problem.objective
    known, sign = np.concatenate(boards), problem.objective.sign
    values, is_defined = run.call(lambda: checker_of(problem).objective(known))
    costs = np.where(is_defined, sign * values, NO_COST)
    best = int(costs.argmin())
    # A finished search with no bound has proved that there is no board.
    beaten = [each for each in attempts if costs[best] < each.least_cost]
    if not beaten:
        return []
    value = problem.objective.score(int(values[best]))
    claims = (
        f"{each.label} proves that "
        + ("there is no board" if each.bound is None else f"none is better than {each.bound}")
        for each in beaten
    )
    return [
        Difference(
            problem.n,
            problem.layout.stated(known[best].tolist()),
            [*(each.label for each in attempts if each.objective == value), CHECKER],
            [each.label for each in beaten],
            f"Its objective is {value}, but {' and '.join(claims)}.",
        )
    ]


def _answer(attempt: Attempt, is_whole: bool) -> Answer:
    return Answer(replace(attempt.engine, name=attempt.label), attempt.boards, is_whole)


def _brute_force(problem: AnyProblem, run: Run) -> Batch | None:
    """Every solution, by the checker alone, if the problem is small enough."""
    every = problem.layout.candidates()
    return None if every is None else every[run.call(lambda: checker_of(problem).accepts(every))]


_JUDGES: dict[str, Judge] = {
    "list": _on_the_set,
    "count": _on_the_count,
    "first": _on_the_verdict,
    "optimize": _on_the_optimum,
}

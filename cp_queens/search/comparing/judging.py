"""Holds the attempts at one problem against each other, the checker and brute force.

What an unfinished attempt has found counts too: its boards, its lower bound, its proved bound.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from cp_queens.checker import checker_of
from cp_queens.engines.protocols import NO_COST
from cp_queens.numerals import with_commas
from cp_queens.problems.board import Batch
from cp_queens.problems.problem import AnyProblem
from cp_queens.search.comparing.attempts import EngineAttempt
from cp_queens.search.comparing.differences import CHECKER, Answer, Difference, find_differences
from cp_queens.search.listing.boards import number_of_boards
from cp_queens.search.run.run import Run

_ANSWERS_AT_A_TIME = 1000


def disputes(
    task: str, problem: AnyProblem, attempts: Sequence[EngineAttempt], run: Run
) -> list[Difference]:
    """Return what the attempts at a task disagree about, with each other or with the checker."""
    objections = [
        Difference(problem.n, (), [attempt.label], [CHECKER], attempt.objection)
        for attempt in attempts
        if attempt.objection
    ]
    return [*_JUDGES[task](problem, attempts, run), *objections]


def _judge_list(
    problem: AnyProblem, attempts: Sequence[EngineAttempt], run: Run
) -> list[Difference]:
    answers = [_answer(each, is_whole=each.status == "complete") for each in attempts]
    return find_differences(problem, answers, run, brute_force=True)


def _judge_first(
    problem: AnyProblem, attempts: Sequence[EngineAttempt], run: Run
) -> list[Difference]:
    """Check each board, and each claim that there is none: only that claim is a whole list."""
    answers = [
        _answer(each, is_whole=each.status == "complete" and not each.count) for each in attempts
    ]
    if any(answer.is_whole for answer in answers):
        return find_differences(problem, answers, run, brute_force=True)
    # The work grows with the answers times their boards, and there may be thousands of seeds.
    for start in range(0, len(answers), _ANSWERS_AT_A_TIME):
        some = answers[start : start + _ANSWERS_AT_A_TIME]
        differences = find_differences(problem, some, run, brute_force=False)
        if differences:
            return differences
    return []


def _judge_count(
    problem: AnyProblem, attempts: Sequence[EngineAttempt], run: Run
) -> list[Difference]:
    """The finished counts must be equal, and no unfinished one may be past them."""
    exact = {each.label: each.count for each in attempts if each.status == "complete"}
    solutions = _brute_force(problem, run)
    if solutions is not None:
        exact[CHECKER] = len(solutions)
    if not exact:
        return []
    least = min(exact.values())
    beyond = {
        each.label: each.count
        for each in attempts
        if each.label not in exact and each.count > least
    }
    higher = [name for name, count in (exact | beyond).items() if count > least]
    if not higher:
        return []
    lower = [name for name in exact if name not in higher]
    claims = [f"{name} counts {with_commas(count)}" for name, count in exact.items()]
    claims += [f"{name} counts at least {with_commas(count)}" for name, count in beyond.items()]
    reason = f"{'; '.join(claims)}. The task list shows the smallest board in dispute."
    return [Difference(problem.n, (), higher, lower, reason)]


def _judge_optimum(
    problem: AnyProblem, attempts: Sequence[EngineAttempt], run: Run
) -> list[Difference]:
    """Every board must be a solution, and none may beat a bound that an engine has proved."""
    answers = [_answer(each, is_whole=False) for each in attempts]
    wrong = find_differences(problem, answers, run, brute_force=False)
    if wrong:
        return wrong
    batches = [batch for each in attempts for batch in each.boards]
    solutions = _brute_force(problem, run)
    if solutions is not None:
        batches.insert(0, solutions)
    if not number_of_boards(batches):
        return []

    assert problem.objective
    known = np.concatenate(batches)
    values, is_defined = run.call(lambda: checker_of(problem).objective(known))
    costs = np.where(is_defined, problem.objective.sign * values, NO_COST)
    best = int(costs.argmin())
    beaten = [each for each in attempts if costs[best] < each.least_cost]
    if not beaten:
        return []
    value = problem.objective.score(int(values[best]))
    finders = [each.label for each in attempts if each.objective == value]
    claims = " and ".join(map(_claim, beaten))
    return [
        Difference(
            problem.n,
            problem.layout.stated(known[best].tolist()),
            found_by=[*finders, CHECKER],
            missed_by=[each.label for each in beaten],
            reason=f"Its objective is {value}, but {claims}.",
        )
    ]


def _claim(attempt: EngineAttempt) -> str:
    """Put an attempt's bound in words. A finished search without one has found no board."""
    if attempt.bound is None:
        return f"{attempt.label} proves that there is no board"
    return f"{attempt.label} proves that none is better than {attempt.bound}"


def _answer(attempt: EngineAttempt, *, is_whole: bool) -> Answer:
    return Answer(replace(attempt.engine, name=attempt.label), attempt.boards, is_whole)


def _brute_force(problem: AnyProblem, run: Run) -> Batch | None:
    """Return every solution, by the checker alone; or None if the problem is too large."""
    candidates = problem.layout.candidates()
    if candidates is None:
        return None
    solutions: Batch = candidates[run.call(lambda: checker_of(problem).accepts(candidates))]
    return solutions


_JUDGES: dict[str, Callable[[AnyProblem, Sequence[EngineAttempt], Run], list[Difference]]] = {
    "list": _judge_list,
    "count": _judge_count,
    "first": _judge_first,
    "optimize": _judge_optimum,
}

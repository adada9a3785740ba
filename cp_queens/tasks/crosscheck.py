"""`--cross-check`: a second engine must give the same answer."""

from dataclasses import replace

from cp_queens.board import Batch
from cp_queens.engines import catalog
from cp_queens.engines.protocol import Job
from cp_queens.errors import DisagreementError, InputError
from cp_queens.problem import Problem
from cp_queens.run import Run
from cp_queens.tasks.differences import Answer, find_differences, finds
from cp_queens.tasks.listing import first_boards, listing


def second_engine(first: str, problem: Problem, *, samples: bool = False) -> str:
    """With `samples`, it may only have to confirm given boards, which leave no row open."""
    second = "cp" if first == "backtrack" else "backtrack"
    refusal = catalog.entry(second).refusal(problem)
    if refusal and not (samples and second == "backtrack"):
        raise InputError(f"a cross-check needs the {second} engine, which {refusal}")
    return second


def confirm_boards(
    first: str, job: Job, batches: list[Batch], run: Run, jobs: int, *, unique: bool
) -> str:
    """Returns the engine that confirmed them, or raises DisagreementError."""
    run.activity, run.done = "cross-checking", 0.0
    # Engines have different orders of their own, so then there is no list to hold against ours.
    samples = sum(map(len, batches)) == job.limit and not job.in_order
    second = second_engine(first, job.problem, samples=samples)
    if samples:
        found = [
            batch[[finds(second, job.problem, board, run) for board in batch.tolist()]]
            for batch in batches
        ]
    else:
        search = listing(second, replace(job, shortcuts=False), run, jobs, unique=unique)
        found = list(first_boards(search, job.limit))
    compare_answers(job.problem, Answer(first, batches, True), Answer(second, found, True), run)
    return second


def compare_answers(problem: Problem, first: Answer, second: Answer, run: Run) -> None:
    if differences := find_differences(problem, [first, second], run, brute_force=False):
        raise DisagreementError(f"the cross-check failed at {differences[0]}")

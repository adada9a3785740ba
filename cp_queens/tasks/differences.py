"""Where sets of boards differ, and why."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cp_queens.board import Batch, as_batch, spaced
from cp_queens.constraints.squares import Place
from cp_queens.constraints.variants import VARIANTS
from cp_queens.engines.protocol import Job
from cp_queens.errors import shorten
from cp_queens.parallel.threads import call
from cp_queens.problem import Problem, accepts, revise, shapes_of
from cp_queens.run import Run
from cp_queens.tasks.listing import first_boards, listing

CHECKER = "checker"
MAX_BRUTE_FORCE = 8
_MAX_DIFFERENCES = 5
_CELLS_PER_CHECK = 2**16


@dataclass(frozen=True)
class Difference:
    """A board in dispute. The checker has "found" it if it is a solution."""

    n: int
    columns: tuple[int, ...]
    found_by: list[str]
    missed_by: list[str]
    reason: str

    def __str__(self) -> str:
        sides = [f"found by {', '.join(self.found_by)}"]
        if self.missed_by:
            sides.append(f"not by {', '.join(self.missed_by)}")
        board = shorten(spaced(self.columns), 200)
        return f"n = {self.n}, board {board}: {', '.join(sides)}.\n{self.reason}"


class Answer(NamedTuple):
    engine: str
    batches: Sequence[Batch]
    is_whole: bool


def find_differences(
    problem: Problem, answers: list[Answer], run: Run, *, brute_force: bool
) -> list[Difference]:
    """The smallest boards that are wrong, lost or repeated."""
    n = problem.n
    brute_force = brute_force and n <= MAX_BRUTE_FORCE
    if brute_force:
        every = as_batch(list(permutations(range(n))), n)
        answers = [*answers, Answer(CHECKER, [every[_checked(problem, every, run)]], True)]
    keys, times = call(run, lambda: _tabulate(answers, n))
    boards = keys.view(_cell_type(n)).reshape(-1, n)
    valid = times[-1] > 0 if brute_force else _checked(problem, boards, run)
    whole = np.array([answer.is_whole for answer in answers])
    disputed = ~valid | (times > 1).any(axis=0) | (times[whole] == 0).any(axis=0)
    differences = []
    for index in np.flatnonzero(disputed)[:_MAX_DIFFERENCES]:
        columns = tuple(boards[index].tolist())
        counts = {a.engine: int(times[i, index]) for i, a in enumerate(answers)}
        counts[CHECKER] = int(valid[index])
        partial = {answer.engine for answer in answers if not answer.is_whole}
        found_by = [name for name, count in counts.items() if count]
        missed_by = [name for name, count in counts.items() if not count and name not in partial]
        reason = _reason(problem, columns, counts, missed_by, run)
        differences.append(Difference(n, columns, found_by, missed_by, reason))
    return differences


def _cell_type(n: int) -> str:
    return "u1" if n < 256 else ">u4"  # as bytes, these sort the way that boards do


def _tabulate(answers: list[Answer], n: int) -> tuple[NDArray[Any], NDArray[np.uint8]]:
    """Every board, once and in order, and how often each engine gave it (0, 1, or 2 for more)."""
    cell = np.dtype(_cell_type(n))
    owned = []
    for answer in answers:
        cells = np.concatenate(
            [np.empty((0, n), cell), *answer.batches], dtype=cell, casting="unsafe"
        )
        owned.append(np.unique(cells.view(f"S{n * cell.itemsize}").ravel(), return_counts=True))
    keys = np.sort(np.concatenate([own for own, _ in owned]), kind="stable")
    keys = np.delete(keys, np.flatnonzero(keys[1:] == keys[:-1]))
    times = np.zeros((len(answers), len(keys)), np.uint8)
    for row, (own, counts) in zip(times, owned, strict=True):
        row[np.searchsorted(keys, own)] = np.minimum(counts, 2)
    return keys, times


def _checked(problem: Problem, boards: NDArray[Any], run: Run) -> NDArray[np.bool_]:
    size = max(1, _CELLS_PER_CHECK // problem.n) if not shapes_of(problem).python else 256

    def check() -> NDArray[np.bool_]:
        valid = np.zeros(len(boards), bool)
        for start in range(0, len(boards), size):
            run.check()
            valid[start : start + size] = accepts(
                problem, boards[start : start + size].astype(np.int32)
            )
        return valid

    return call(run, check)


def _reason(
    problem: Problem,
    columns: tuple[int, ...],
    counts: dict[str, int],
    missed_by: list[str],
    run: Run,
) -> str:
    by_cp = {"cp", "cp-plain"}
    if not counts[CHECKER]:
        if not VARIANTS[problem.variant].accepts(as_batch(columns, problem.n))[0]:
            return "Its queens attack each other."
        broken = next(
            rule
            for rule in problem.constraints
            if not accepts(revise(problem, constraints=(rule,)), as_batch(columns, problem.n))[0]
        )
        posted = any(rule is broken and rule.has_post for rule in shapes_of(problem).python)
        if posted and any(counts.get(name) for name in by_cp):
            return f"{broken}: post is too loose: it allows this board, which holds rejects."
        return f"It breaks {shorten(str(broken))}."
    if repeaters := [name for name, count in counts.items() if count > 1]:
        return f"It was repeated by {', '.join(repeaters)}."
    if by_cp.intersection(missed_by):
        for rule in shapes_of(problem).python:
            if rule.has_post and not finds(
                "cp", revise(problem, constraints=(rule,)), columns, run
            ):
                return f"{rule}: post is too tight: it rules out this board, which holds accepts."
    return "It is a solution."


def finds(engine: str, problem: Problem, columns: Iterable[int], run: Run) -> bool:
    """Whether an engine finds a solution when it is given all the queens."""
    queens = [Place(row, column) for row, column in enumerate(columns)]
    job = Job(revise(problem, constraints=(*problem.constraints, *queens)), shortcuts=False)
    return bool(list(first_boards(listing(engine, job, run, 1), 1)))

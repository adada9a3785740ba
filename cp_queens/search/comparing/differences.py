"""Where sets of boards differ, and why."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cp_queens.checker import checker_of
from cp_queens.engines.catalog import Engine, Trait
from cp_queens.errors import shorten
from cp_queens.problems.board import Batch, as_batch
from cp_queens.problems.position import squares_text
from cp_queens.problems.problem import AnyProblem, Problem
from cp_queens.problems.rules import Block, Place, Rule
from cp_queens.problems.user import UserRule
from cp_queens.search.listing.boards import first_boards, listing
from cp_queens.search.query import Query, model_of
from cp_queens.search.run.run import Run

CHECKER = "checker"
_MAX_DIFFERENCES = 5
_CELLS_PER_CHECK = 2**16


@dataclass(frozen=True)
class Difference:
    """A board in dispute. The checker has "found" it if it is a solution.

    For a GridProblem, `columns` has the position's squares, and `n` is None unless it is square.
    """

    n: int | None
    columns: tuple[Any, ...]
    found_by: list[str]
    missed_by: list[str]
    reason: str

    def __str__(self) -> str:
        sides = [f"found by {', '.join(self.found_by)}"]
        if self.missed_by:
            sides.append(f"not by {', '.join(self.missed_by)}")
        cells = (squares_text([c]) if isinstance(c, tuple) else str(c) for c in self.columns)
        size = f"n = {self.n}, " if self.n else ""
        return f"{size}board {shorten(' '.join(cells), 200)}: {', '.join(sides)}.\n{self.reason}"


class Answer(NamedTuple):
    engine: Engine
    batches: Sequence[Batch]
    is_whole: bool


def find_differences(
    problem: AnyProblem, answers: list[Answer], run: Run, *, brute_force: bool
) -> list[Difference]:
    """The smallest boards that are wrong, lost or repeated."""
    layout = problem.layout
    # As bytes, these sort the way that boards do.
    cell = np.dtype("u1" if layout.largest_code < 256 else ">u4")
    every = layout.candidates() if brute_force else None
    lists = [answer.batches for answer in answers]
    if every is not None:
        lists.append([every[_checked(problem, every, run)]])
    keys, times = run.call(lambda: _tabulate(lists, layout.width, cell))
    boards = keys.view(cell).reshape(-1, layout.width)
    valid = _checked(problem, boards, run) if every is None else times[-1] > 0
    times = times[: len(answers)]
    whole = np.array([answer.is_whole for answer in answers])
    disputed = ~valid | (times > 1).any(axis=0) | (times[whole] == 0).any(axis=0)
    differences = []
    for index in np.flatnonzero(disputed)[:_MAX_DIFFERENCES]:
        columns = tuple(boards[index].tolist())
        counts = {a.engine.name: int(times[i, index]) for i, a in enumerate(answers)}
        counts[CHECKER] = int(valid[index])
        partial = {answer.engine.name for answer in answers if not answer.is_whole}
        found_by = [name for name, count in counts.items() if count]
        missed_by = [name for name, count in counts.items() if not count and name not in partial]
        reason = _reason(
            problem, columns, counts, [answer.engine for answer in answers], missed_by, run
        )
        differences.append(
            Difference(problem.n, layout.stated(columns), found_by, missed_by, reason)
        )
    return differences


def _tabulate(
    lists: list[Sequence[Batch]], n: int, cell: np.dtype[Any]
) -> tuple[NDArray[Any], NDArray[np.uint8]]:
    """Every board, once and in order, and how often each engine gave it (0, 1, or 2 for more)."""
    owned = []
    for batches in lists:
        cells = np.concatenate([np.empty((0, n), cell), *batches], dtype=cell, casting="unsafe")
        owned.append(np.unique(cells.view(f"S{n * cell.itemsize}").ravel(), return_counts=True))
    keys = np.sort(np.concatenate([own for own, _ in owned]), kind="stable")
    keys = np.delete(keys, np.flatnonzero(keys[1:] == keys[:-1]))
    times = np.zeros((len(lists), len(keys)), np.uint8)
    for row, (own, counts) in zip(times, owned, strict=True):
        row[np.searchsorted(keys, own)] = np.minimum(counts, 2)
    return keys, times


def _checked(problem: AnyProblem, boards: NDArray[Any], run: Run) -> NDArray[np.bool_]:
    has_python = any(isinstance(rule, UserRule) for rule in problem.constraints)
    size = 256 if has_python else max(1, _CELLS_PER_CHECK // problem.layout.width)
    checker = checker_of(problem)

    def check() -> NDArray[np.bool_]:
        valid = np.zeros(len(boards), bool)
        for start in range(0, len(boards), size):
            run.check()
            valid[start : start + size] = checker.accepts(
                boards[start : start + size].astype(np.int32)
            )
        return valid

    return run.call(check)


def _reason(
    problem: AnyProblem,
    columns: tuple[int, ...],
    counts: dict[str, int],
    engines: list[Engine],
    missed_by: list[str],
    run: Run,
) -> str:
    posted = [r for r in problem.constraints if isinstance(r, UserRule) and r.has_post]
    by_post = [engine for engine in engines if engine.has(Trait.READS_POST)]

    def passes(*rules: Rule) -> bool:
        checker = checker_of(problem.with_constraints(rules))
        return bool(checker.accepts(as_batch(columns, len(columns)))[0])

    if not counts[CHECKER]:
        if not passes():
            is_classic = isinstance(problem, Problem)
            return "Its queens attack each other." if is_classic else "It breaks the basic rules."
        broken = next(rule for rule in problem.constraints if not passes(rule))
        if broken in posted and any(counts[engine.name] for engine in by_post):
            return f"{broken}: post is too loose: it allows this board, which holds rejects."
        return f"It breaks {shorten(str(broken))}."
    if repeaters := [name for name, count in counts.items() if count > 1]:
        return f"It was repeated by {', '.join(repeaters)}."
    for engine, rule in product(by_post, posted):
        alone = problem.with_constraints([rule])
        if engine.name in missed_by and not finds(engine, alone, columns, run):
            return f"{rule}: post is too tight: it rules out this board, which holds accepts."
    return "It is a solution."


def finds(engine: Engine, problem: AnyProblem, code: Sequence[int], run: Run) -> bool:
    """Whether an engine finds a solution when it is given all the queens."""
    layout = problem.layout
    queens = layout.queens(code)
    groups = [piece[2] for piece in layout.stated(code)] if layout.names_pieces else repeat(None)
    rules: list[Rule] = [Place(r, c, group=g) for (r, c), g in zip(queens, groups, strict=False)]
    if len(queens) < layout.width:  # there is room for more
        every = product(range(layout.rows), range(layout.columns))
        rules += (Block(*square) for square in sorted(set(every) - set(queens)))
    given = problem.require(*rules)
    query = Query(model_of(given, run), problem=given, use_symmetry=False)
    return bool(list(first_boards(listing(engine, query, run, 1), 1)))

"""Finds the boards on which some engines' answers differ, and says why."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cp_queens.checker import checker_of
from cp_queens.engines.catalog import Engine, Trait
from cp_queens.errors import shorten
from cp_queens.problems.board import Batch, as_batch, spaced
from cp_queens.problems.layout import Layout
from cp_queens.problems.position import squares_text
from cp_queens.problems.problem import AnyProblem, Problem
from cp_queens.problems.rules import Block, Place, Rule
from cp_queens.search.listing.boards import first_boards, listing
from cp_queens.search.query import Query, model_of
from cp_queens.search.run.run import Run

CHECKER = "checker"
_MAX_DIFFERENCES = 5
_CELLS_PER_CHECK = 2**16
_BOARDS_PER_CHECK_OF_PYTHON = 256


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
        is_position = any(isinstance(item, tuple) for item in self.columns)
        board = squares_text(self.columns) if is_position else spaced(self.columns)
        size = f"n = {self.n}, " if self.n else ""
        sides = f"found by {', '.join(self.found_by)}"
        if self.missed_by:
            sides += f", not by {', '.join(self.missed_by)}"
        return f"{size}board {shorten(board, 200)}: {sides}.\n{self.reason}"


class Answer(NamedTuple):
    """The boards that an engine gave. If it `is_whole`, it claims that there are no others."""

    engine: Engine
    batches: Sequence[Batch]
    is_whole: bool


def find_differences(
    problem: AnyProblem, answers: list[Answer], run: Run, *, brute_force: bool
) -> list[Difference]:
    """Return the first few boards, in sorted order, that are wrong, lost or repeated.

    With `brute_force`, a board that every engine has lost is found too, if the problem is small.
    """
    layout = problem.layout
    lists = [answer.batches for answer in answers]
    candidates = layout.candidates() if brute_force else None
    if candidates is not None:
        lists.append([candidates[_are_solutions(problem, candidates, run)]])
    boards, times = run.call(lambda: _tabulate(lists, layout))
    if candidates is None:
        is_solution = _are_solutions(problem, boards, run)
    else:
        is_solution = times[-1] > 0
        times = times[:-1]

    is_whole = np.array([answer.is_whole for answer in answers])
    is_repeated = (times > 1).any(axis=0)
    is_missed = (times[is_whole] == 0).any(axis=0)
    disputed = np.flatnonzero(~is_solution | is_repeated | is_missed)
    differences = []
    for index in disputed[:_MAX_DIFFERENCES]:
        counts = {
            answer.engine.name: int(count)
            for answer, count in zip(answers, times[:, index], strict=True)
        }
        counts[CHECKER] = int(is_solution[index])
        differences.append(_difference(problem, boards[index].tolist(), answers, counts, run))
    return differences


def _tabulate(lists: list[Sequence[Batch]], layout: Layout) -> tuple[Batch, NDArray[np.uint8]]:
    """Return every board once, in order, and how often each list has it: 0, 1, or 2 for more."""
    # Each board is seen as a string of big-endian bytes, which sorts as the board does.
    cell = np.dtype("u1" if layout.largest_code < 256 else ">u4")
    string = f"S{layout.width * cell.itemsize}"
    no_boards = np.empty((0, layout.width), cell)
    counted = []
    for batches in lists:
        cells = np.concatenate([no_boards, *batches], dtype=cell, casting="unsafe")
        counted.append(np.unique(cells.view(string).ravel(), return_counts=True))

    keys = np.sort(np.concatenate([own for own, _ in counted]), kind="stable")  # merges sorted runs
    keys = np.delete(keys, np.flatnonzero(keys[1:] == keys[:-1]))
    times = np.zeros((len(lists), len(keys)), np.uint8)
    for row, (own, counts) in zip(times, counted, strict=True):
        row[np.searchsorted(keys, own)] = np.minimum(counts, 2)
    return keys.view(cell).reshape(-1, layout.width), times


def _are_solutions(problem: AnyProblem, boards: NDArray[Any], run: Run) -> NDArray[np.bool_]:
    """Ask the checker about some boards, a few at a time so that the run can stop."""
    checker = checker_of(problem)
    size = max(1, _CELLS_PER_CHECK // problem.layout.width)
    if problem.user_rules:
        size = _BOARDS_PER_CHECK_OF_PYTHON

    def check() -> NDArray[np.bool_]:
        is_solution = np.zeros(len(boards), bool)
        for start in range(0, len(boards), size):
            run.check()
            some = slice(start, start + size)
            is_solution[some] = checker.accepts(boards[some].astype(np.int32))
        return is_solution

    return run.call(check)


def _difference(
    problem: AnyProblem, code: list[int], answers: list[Answer], counts: dict[str, int], run: Run
) -> Difference:
    """Describe the dispute over one board. `counts` says how often each party gave it."""
    unfinished = {answer.engine.name for answer in answers if not answer.is_whole}
    found_by = [name for name, count in counts.items() if count]
    missed_by = [name for name, count in counts.items() if not count and name not in unfinished]
    repeated_by = [name for name, count in counts.items() if count > 1]
    post_readers = [answer.engine for answer in answers if answer.engine.has(Trait.READS_POST)]
    if not counts[CHECKER]:
        came_by_post = any(engine.name in found_by for engine in post_readers)
        reason = _why_wrong(problem, code, came_by_post)
    elif repeated_by:
        reason = f"It was repeated by {', '.join(repeated_by)}."
    else:
        losers = [engine for engine in post_readers if engine.name in missed_by]
        reason = _why_lost(problem, code, losers, run)
    return Difference(problem.n, problem.layout.stated(code), found_by, missed_by, reason)


def _why_wrong(problem: AnyProblem, code: list[int], came_by_post: bool) -> str:
    """Name the first rule that a board breaks."""

    def passes(*rules: Rule) -> bool:
        checker = checker_of(problem.with_constraints(rules))
        return bool(checker.accepts(as_batch(code, len(code)))[0])

    if not passes():
        if isinstance(problem, Problem):
            return "Its queens attack each other."
        return "It breaks the basic rules."
    broken = next(rule for rule in problem.constraints if not passes(rule))
    if came_by_post and broken in _rules_with_a_post(problem):
        return f"{broken}: post is too loose: it allows this board, which holds rejects."
    return f"It breaks {shorten(str(broken))}."


def _why_lost(problem: AnyProblem, code: list[int], post_readers: list[Engine], run: Run) -> str:
    """Name a user's `post` that keeps one of these engines from a solution, if one does."""
    for engine, rule in product(post_readers, _rules_with_a_post(problem)):
        if not finds(engine, problem.with_constraints([rule]), code, run):
            return f"{rule}: post is too tight: it rules out this board, which holds accepts."
    return "It is a solution."


def _rules_with_a_post(problem: AnyProblem) -> list[Rule]:
    return [rule for rule in problem.user_rules if rule.has_post]


def finds(engine: Engine, problem: AnyProblem, code: Sequence[int], run: Run) -> bool:
    """Return whether an engine finds a solution when it is given all the pieces of a board."""
    layout = problem.layout
    squares = layout.queens(code)
    rules: list[Rule]
    if layout.names_pieces:
        rules = [Place(row, column, group=group) for row, column, group in layout.stated(code)]
    else:
        rules = [Place(row, column) for row, column in squares]
    if len(squares) < layout.width:  # there is room for more pieces, so block the other squares
        every_square = product(range(layout.rows), range(layout.columns))
        rules += [Block(*square) for square in sorted(set(every_square) - set(squares))]
    given = problem.require(*rules)
    query = Query(model_of(given, run), problem=given, use_symmetry=False)
    return bool(list(first_boards(listing(engine, query, run, 1), 1)))

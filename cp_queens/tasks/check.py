"""`check`: everything that is wrong with a board."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any

import numpy as np

from cp_queens.checker import checker_of
from cp_queens.checker.base import BaseChecker, Violation, Violations
from cp_queens.checker.boards import Checker
from cp_queens.errors import InputError
from cp_queens.problems.board import Batch, Board, as_batch, square_on_board
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.grid_layout import GridLayout
from cp_queens.problems.layout import Layout
from cp_queens.problems.position import Placements, Position
from cp_queens.problems.problem import AnyProblem, as_problem


def check(
    board: Board | Position | Iterable[Any], problem: AnyProblem | int | None = None
) -> Violations:
    """Hold a board against a problem.

    Args:
        board: A Board, or the column of each row's queen; or a Position, or the queens' squares;
            other pieces as (row, column, group).
        problem: A Problem, a GridProblem or a size. Without one, the classic rules apply to a
            Board, and a Position from a search is held against its own problem.

    Returns:
        Every violation, each with its `constraint` and `squares`; none for a solution. For a Board,
        the list also has `attacking_pairs`.

    >>> [str(violation) for violation in check([2, 1, 3, 0])]
    ['same diagonal: 0,2 and 1,1']
    >>> check([4, 5, 6, 3, 4, 5, 6, 5]).attacking_pairs
    17
    >>> check([(0, 0), (1, 2)], GridProblem(2, 3))
    []
    """
    solution = _solution(board, problem)
    if isinstance(solution, Board):
        posed = as_problem(solution.n if problem is None else problem)
        columns = as_batch(solution.columns, solution.n)
        given = Placements(solution.n, solution.n, columns, by_row=True)
    else:
        if problem is None:
            problem = solution.problem
        if problem is None:
            raise InputError("squares do not say how large the board is; give the problem too")
        posed = as_problem(problem)
        given = _placed(solution, posed.layout)
    checker = checker_of(posed)
    found = dict(failures(given, checker))
    if found:
        return found[0]
    # Even an empty list of violations knows its board, so that a notebook can draw it.
    if isinstance(checker, Checker):
        return Violations([], posed, given.queens(0))
    return checker.violations(_codes(given)[0])


def _placed(position: Position, layout: Layout) -> Placements:
    """Put a position into the form in which the boards of a file are checked."""
    squares = [square_on_board(row, column, layout) for row, column in position]
    groups = [*map(layout.spelled, position.groups)]
    if not (isinstance(layout, GridLayout) and layout.names_pieces):
        return Placements.of_queens(layout.rows, layout.columns, squares)
    pieces = zip(squares, groups or repeat(None), strict=False)
    codes = layout.batch([[layout.literal(*square, group) for square, group in pieces]])
    names = [group.name for group in layout.groups]
    return Placements(layout.rows, layout.columns, codes, by_row=False, groups=names)


def _solution(board: Any, problem: object) -> Board | Position:
    """Take a user's list as a Position if it holds squares, and as a Board if it holds columns."""
    if isinstance(board, Board | Position):
        return board
    if isinstance(board, Iterator):
        board = list(board)
    return Position(board) if _holds_squares(board, problem) else Board(board)


def _holds_squares(board: object, problem: object) -> bool:
    if not isinstance(board, Sequence | set | frozenset | np.ndarray):
        return False
    if isinstance(board, np.ndarray) and board.ndim == 0:
        return False
    if len(board) == 0:
        return isinstance(problem, GridProblem)
    return isinstance(next(iter(board)), tuple | list | np.ndarray)


def failures(given: Placements, checker: BaseChecker) -> Iterator[tuple[int, Violations]]:
    """Yield the index and the violations of each placement that is not a solution, in order."""
    layout = checker.problem.layout
    if (given.rows, given.columns) != (layout.rows, layout.columns):
        wrong_size = Violation(
            f"the board is {given.rows} x {given.columns}, "
            f"and the problem is {layout.rows} x {layout.columns}",
            [],
        )
        violations = Violations([wrong_size], checker.problem, [])
        for index in range(len(given.codes)):
            yield index, violations
    elif isinstance(checker, Checker):
        yield from _failures_by_rows(given, checker)
    else:
        codes = _codes(given)
        for index in np.flatnonzero(~checker.accepts(codes)).tolist():
            yield index, checker.violations(codes[index])


def _failures_by_rows(given: Placements, checker: Checker) -> Iterator[tuple[int, Violations]]:
    """Yield the failures for a problem by rows.

    A placement without one queen in each row always fails.
    """
    is_board, columns = given.as_columns()
    boards = as_batch(columns, given.rows)
    is_solution = is_board.copy()
    is_solution[is_board] = checker.accepts(boards)
    index_among_boards = np.cumsum(is_board) - 1
    for index in np.flatnonzero(~is_solution).tolist():
        if is_board[index]:
            yield index, checker.violations(boards[index_among_boards[index]])
        else:
            yield index, checker.violations_of_queens(given.queens(index), given.rows)


def solutions_among(given: Placements, checker: BaseChecker, failed: Collection[int]) -> Batch:
    """Return the placements whose index is not among the `failed`, in the problem's own code."""
    width = checker.problem.layout.width
    good = given._replace(codes=np.delete(given.codes, list(failed), axis=0))
    solutions = np.zeros((len(good.codes), width), np.int32)
    if len(solutions) == 0:
        return solutions
    if isinstance(checker, Checker):
        _, codes = good.as_columns()
    else:
        codes = _codes(good)
    solutions[:, : codes.shape[1]] = codes[:, :width]
    return solutions


def _codes(given: Placements) -> Batch:
    return given.by_square().astype(np.int32)

"""`check`: everything that is wrong with a board."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cp_queens.board import Board, Placement, Square, as_batch
from cp_queens.constraints.variants import VARIANTS
from cp_queens.problem import Problem, accepts, as_problem


@dataclass(frozen=True)
class Violation:
    constraint: str
    squares: list[Square]

    def __str__(self) -> str:
        names = [f"{row},{column}" for row, column in self.squares]
        listed = " and ".join(names) if len(names) == 2 else "; ".join(names)
        return f"{self.constraint}: {listed}" if names else self.constraint


def check(board: Board | Iterable[int], problem: Problem | int | None = None) -> list[Violation]:
    """Every violation; none for a solution. Without a problem, the classic rules apply."""
    board = board if isinstance(board, Board) else Board(board)
    problem = as_problem(board.n if problem is None else problem)
    if board.n != problem.n:
        return [_wrong_size(board.n, problem)]
    violations = []
    variant = VARIANTS[problem.variant]
    if not variant.accepts(as_batch(board.columns, board.n))[0]:
        violations += _clashes(list(enumerate(board.columns)), problem)
    for rule in problem.constraints:
        if not rule.holds(board.columns):
            violations.append(Violation(str(rule), rule.culprits(board.columns)))
    return violations


def check_all(placements: Sequence[Placement], problem: Problem) -> list[list[Violation]]:
    """The violations of each of some placements of one size."""
    boards = [p.columns for p in placements if p.columns and p.n == problem.n]
    verdicts = iter(accepts(problem, as_batch(boards, problem.n)))  # a quick pass for good ones
    violations = []
    for _, n, columns, queens in placements:
        if columns is None:
            violations.append(_check_queens(queens, n, problem))
        else:
            violations.append([] if n == problem.n and next(verdicts) else check(columns, problem))
    return violations


def _check_queens(queens: Sequence[Square], n: int, problem: Problem) -> list[Violation]:
    """For a drawing that does not have one queen in each row, and so is not a Board."""
    if n != problem.n:
        return [_wrong_size(n, problem)]
    by_row: dict[int, list[Square]] = defaultdict(list)
    for queen in queens:
        by_row[queen[0]].append(queen)
    return [
        *(Violation(f"no queen in row {row}", []) for row in range(n) if row not in by_row),
        *(Violation("same row", squares) for squares in by_row.values() if len(squares) > 1),
        *_clashes(queens, problem),
    ]


def _clashes(queens: Sequence[Square], problem: Problem) -> list[Violation]:
    return [Violation(*clash) for clash in VARIANTS[problem.variant].clashes(queens, problem.n)]


def _wrong_size(n: int, problem: Problem) -> Violation:
    return Violation(f"the board is {n} x {n}, and the problem is {problem.n} x {problem.n}", [])

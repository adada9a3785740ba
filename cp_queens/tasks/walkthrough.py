"""What is worked out about a puzzle before it goes to a player, as a page or on paper."""

from collections.abc import Iterator
from dataclasses import dataclass

from cp_queens.display import Displayable
from cp_queens.errors import InputError
from cp_queens.observer import Observer
from cp_queens.problems.board import Board, Square
from cp_queens.problems.position import Position
from cp_queens.problems.problem import AnyProblem
from cp_queens.problems.rules import Place
from cp_queens.puzzles import oracle
from cp_queens.puzzles.bitboard import PlayState
from cp_queens.puzzles.coaching import Coach, as_puzzle
from cp_queens.puzzles.deductions import Deduction
from cp_queens.search.run.run import CatchStop, Run, Status
from cp_queens.tasks.solve import solve

MAX_SOLUTIONS = 1000
PATIENCE = 10  # seconds for the solutions, and as many for the steps


@dataclass(frozen=True)
class Walkthrough(Displayable):
    """A puzzle with its solutions, and the deductions that lead to them."""

    problem: AnyProblem
    solutions: list[list[Square]]
    has_all: bool  # of the solutions
    steps: list[tuple[Deduction, PlayState]]  # each with the state that those before it leave


@dataclass(frozen=True)
class BlankPuzzle(Displayable):
    """A problem for paper, with a few words if it cannot be solved."""

    problem: AnyProblem
    caveat: str = ""


def blank_puzzle(problem: AnyProblem, observer: Observer, name: str = "The puzzle") -> BlankPuzzle:
    """Look for one solution, so that nobody is handed an impossible puzzle without a word.

    A problem that `hint` does not take is no puzzle for a player, and is not searched.
    """
    try:
        as_puzzle(problem)
    except InputError:
        return BlankPuzzle(problem)
    with CatchStop() as ending:
        if oracle.solution(problem, problem.constraints, Run(PATIENCE, observer)):
            return BlankPuzzle(problem)
    _end_if_interrupted(ending.status)
    if ending.status == "complete":
        observer.notice(f"{name} has no solution, and its picture says so.")
        return BlankPuzzle(problem, "no solution")
    observer.notice(f"{name} was not solved in {PATIENCE} s, and its picture says so.")
    return BlankPuzzle(problem, "perhaps no solution")


def as_playable(problem: AnyProblem) -> AnyProblem:
    """Return the problem if a page can be made of it, and otherwise raise InputError."""
    try:
        return as_puzzle(problem)
    except InputError as error:
        raise InputError(f"a page to play on needs hints, and {error}") from None


def walkthrough(problem: AnyProblem, observer: Observer, name: str = "The puzzle") -> Walkthrough:
    """Solve a puzzle for its page. The observer hears, under its `name`, of what the page lacks."""
    if as_playable(problem).objective:
        observer.notice("A page to play on has no objective, so any solution ends the game.")
    listing = solve(
        problem, limit=MAX_SOLUTIONS + 1, order="found", time_limit=PATIENCE, observer=observer
    )
    solutions = [_queens(board) for board in listing]
    _end_if_interrupted(listing.status)
    has_all = listing.status == "complete"
    if not solutions:
        finding = "has no solution" if has_all else f"was not solved in {PATIENCE} s"
        observer.notice(f"{name} {finding}, and its page says so.")
        return Walkthrough(problem, [], has_all, [])

    run = Run(PATIENCE, observer, "reasoning")
    coach = Coach(problem, solutions[0], run)
    steps = []
    spread: list[list[Square]] = []
    with CatchStop() as ending:
        for step in coach.deductions():
            steps.append(step)
        if not has_all:
            for solution in _some_with_each_square(problem, coach, run):
                spread.append(solution)
    _end_if_interrupted(ending.status)

    if not has_all:
        # The first solutions of a search all start alike, so they only fill the room that is left.
        # Between them, those that the coach met have every square that is in any solution.
        met = [coach.puzzle.grid.squares(queens) for queens in coach.solutions]
        different = dict.fromkeys(map(tuple, [*met, *spread, *solutions]))
        solutions = [list(solution) for solution in different][:MAX_SOLUTIONS]
        observer.notice(
            f"{name} may have more solutions than the {len(solutions):,} in its page, "
            "which therefore cannot point out every mistake."
        )
    elif ending.status != "complete":
        observer.notice(f"{name} got only the deductions that were found in {PATIENCE} s.")
    return Walkthrough(problem, solutions, has_all, steps)


def _some_with_each_square(problem: AnyProblem, coach: Coach, run: Run) -> Iterator[list[Square]]:
    """Yield solutions with a queen on each open square in turn, if the page has room for that."""
    squares = coach.puzzle.grid.squares(coach.state.open)
    room = MAX_SOLUTIONS - len(coach.solutions)
    if not 0 < len(squares) <= room:
        return
    for square in squares:
        rules = [*problem.constraints, Place(*square)]
        yield from oracle.solutions(problem, rules, room // len(squares), run)


def _queens(board: Board | Position) -> list[Square]:
    return list(enumerate(board) if isinstance(board, Board) else board.pieces)


def _end_if_interrupted(status: Status) -> None:
    if status == "interrupted":
        raise KeyboardInterrupt  # half a page is of no use

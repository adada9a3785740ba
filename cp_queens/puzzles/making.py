"""Makes one problem of each kind from a seed, in a limited number of attempts."""

from collections.abc import Callable
from string import ascii_uppercase
from typing import NamedTuple, TypeVar

from cp_queens.problems.board import Square
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.pieces import VARIANTS
from cp_queens.problems.problem import AnyProblem, Problem
from cp_queens.problems.rules import Block, Place
from cp_queens.puzzles import oracle, planting
from cp_queens.puzzles.bitboard import Bitboard, members
from cp_queens.puzzles.deductions import hardest_of, work_out
from cp_queens.puzzles.growing import Growth
from cp_queens.puzzles.instances import blocked_squares, peaceful_queens
from cp_queens.puzzles.randomness import SeededRandom
from cp_queens.search.run.run import Run, Stopped

Result = TypeVar("Result")

# Attempts are counted and never timed, so a seed succeeds or fails on every machine alike.
# Each limit is on all the attempts at one problem together.
_MAX_SQUARES_GROWN = 60_000
_MAX_SQUARES_DRAWN = 20_000_000
_MAX_QUEENS_DRAWN = 150_000
_MAX_STAR_DRAWS = 1_000


class Made(NamedTuple):
    """A new problem, and the seed that makes it."""

    problem: AnyProblem
    seed: int
    difficulty: str | None = None
    confirmed_by: tuple[str, ...] = ()  # the engines that found its solution to be the only one


def blocked(bare: Problem, squares: int, seed: int, run: Run) -> Made:
    """Block so many random squares of a bare board."""
    random = SeededRandom(seed)
    drawn_each_time = min(squares, bare.n**2 - squares)
    attempts = _MAX_SQUARES_DRAWN // (1 + drawn_each_time)
    chosen = _retry(attempts, lambda: blocked_squares(bare.n, squares, random), run)
    return Made(bare.require(*(Block(*square) for square in chosen)), seed)


def completion(bare: Problem, placed: int, seed: int, run: Run) -> Made:
    """Place so many random queens on a bare board."""
    queens = _random_queens(bare, placed, SeededRandom(seed), run)
    return Made(bare.require(*(Place(*queen) for queen in queens)), seed)


def regions(bare: Problem, stars: int, difficulty: str | None, seed: int, run: Run) -> Made:
    """Make a puzzle of regions: plant a solution, grow regions around it, and grade the result.

    Without a `difficulty`, take the first puzzle that the deductions can solve.
    """
    n = bare.n
    random = SeededRandom(seed)
    grid = Bitboard(n, VARIANTS[bare.variant], stars)
    blank = GridProblem(n, stars=stars) if stars > 1 else bare

    def attempt() -> Made | None:
        if stars > 1:
            queens = _retry(_MAX_STAR_DRAWS, lambda: planting.random_stars(grid, random), run)
        else:
            queens = grid.bits(_random_queens(bare, n, random, run))
        smallest = planting.smallest_regions(grid, queens, random)
        if not smallest or work_out(grid, smallest, "easy").open:  # growth needs one solution
            return None
        growth = Growth(grid, queens, smallest, random, is_easy=difficulty == "easy")
        if not growth.fill(run.check):
            return None
        # The order of the regions decides between equal deductions, so it is that of the file.
        shapes = sorted(growth.regions, key=lambda squares: next(members(squares)))
        worked_out = work_out(grid, shapes)
        grade = hardest_of(worked_out.rules)
        if worked_out.open or difficulty not in (None, grade) or not _is_balanced(shapes, grade):
            return None
        problem = blank.regions(_lettered(shapes))
        engines = oracle.confirm_only_solution(problem, grid.squares(queens), run)
        return Made(problem, seed, grade, tuple(engines))

    return _retry(_MAX_SQUARES_GROWN // n**2, attempt, run)


def _is_balanced(shapes: list[int], difficulty: str | None) -> bool:
    """Return whether no region is huge, and only an easy puzzle has regions of one square."""
    n = len(shapes)
    sizes = [squares.bit_count() for squares in shapes]
    most_single_squares = 2 if difficulty == "easy" else 0
    return max(sizes) <= n * n // 4 + n and sizes.count(1) <= most_single_squares


def _lettered(shapes: list[int]) -> list[list[str]]:
    """Return the grid in which each square has the letter of its region."""
    n = len(shapes)
    letters = [[""] * n for _ in range(n)]
    for letter, squares in zip(ascii_uppercase, shapes, strict=False):
        for square in members(squares):
            letters[square // n][square % n] = letter
    return letters


def _random_queens(bare: Problem, placed: int, random: SeededRandom, run: Run) -> list[Square]:
    variant = VARIANTS[bare.variant]
    attempts = min(_MAX_QUEENS_DRAWN // (1 + placed), 20 * bare.n**3)  # a small board has few ways
    return _retry(
        attempts, lambda: peaceful_queens(bare.n, placed, variant, random, run.check), run
    )


def _retry(attempts: int, attempt: Callable[[], Result | None], run: Run) -> Result:
    """Return the first result that is not None, or give up after so many attempts."""
    for _ in range(attempts):
        run.check()
        result = attempt()
        if result is not None:
            return result
    raise Stopped("gave_up")

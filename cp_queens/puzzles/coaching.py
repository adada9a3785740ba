"""Takes a player from a position to the end, one deduction at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from cp_queens.errors import DisagreementError, InputError, shorten
from cp_queens.problems.board import Square
from cp_queens.problems.pieces import VARIANTS
from cp_queens.problems.problem import AnyProblem, Problem
from cp_queens.problems.rules import Block, NoQueenOn, Place, Region
from cp_queens.puzzles import oracle, sentences
from cp_queens.puzzles.bitboard import Bitboard, PlayState, Puzzle, Unit, members, squares_of
from cp_queens.puzzles.deductions import Deduction, simplest
from cp_queens.search.run.run import Run

MAX_SIZE = 128
MAX_STARS = 6
_WHAT_IT_HANDLES = (
    f"hint handles boards up to n = {MAX_SIZE} with one queen in each row, in any variant, and "
    f"Star Battle with up to {MAX_STARS} stars, with placed queens, blocked squares, excluded "
    "diagonals and regions"
)
_INSTEAD = "heatmap shows the forced squares of any problem"


@dataclass(frozen=True)
class HintStep:
    """One deduction: "place" a queen on the `squares`, or "block" them."""

    action: Literal["place", "block"]
    squares: list[Square]
    rule: str
    reason: str
    evidence: list[Square] = field(repr=False)  # the open squares that the reason rests on


def as_puzzle(problem: AnyProblem) -> AnyProblem:
    """Return the problem if `hint` can handle it, and otherwise raise InputError."""
    if isinstance(problem, Problem):
        if problem.n > MAX_SIZE:
            raise InputError(f"{_WHAT_IT_HANDLES}, but this one has n = {problem.n:,}")
    elif not problem.stars:
        raise InputError(
            f"{_WHAT_IT_HANDLES}, but not pieces, rectangles, walls, domination or another "
            f"number of queens; {_INSTEAD}"
        )
    elif problem.stars > MAX_STARS:
        raise InputError(f"{_WHAT_IT_HANDLES}, but this one has {problem.stars} stars")
    for rule in problem.constraints:
        if not isinstance(rule, Place | NoQueenOn | Region):
            raise InputError(
                f"{_WHAT_IT_HANDLES}, but not the constraint {shorten(str(rule))}; {_INSTEAD}"
            )
    return problem


def noun_of(problem: AnyProblem) -> str:
    """Return what a hint calls the pieces of a puzzle."""
    return "queen" if isinstance(problem, Problem) else "star"


def puzzle_of(problem: AnyProblem) -> Puzzle:
    """Return the rows, columns and regions of a problem as bit sets."""
    stars = 1 if isinstance(problem, Problem) else problem.stars or 1
    grid = Bitboard(problem.layout.rows, VARIANTS[problem.variant], stars)
    regions = (rule for rule in problem.constraints if isinstance(rule, Region))
    return Puzzle(grid, [Unit("region", each.name, grid.bits(each.members)) for each in regions])


class Coach:
    """Makes the deductions for a puzzle that has a solution.

    The `solution` serves to check each deduction, and to spare the engines some searches.
    """

    def __init__(self, problem: AnyProblem, solution: list[Square], run: Run) -> None:
        self._problem = problem
        self._run = run
        self.puzzle = puzzle_of(problem)
        grid = self.puzzle.grid
        queens = blocked = 0
        for rule in problem.constraints:
            if isinstance(rule, Place):
                queens |= grid.bits([(rule.row, rule.column)])
            elif isinstance(rule, NoQueenOn):
                blocked |= grid.bits(rule.squares(problem.layout))
        self.state = PlayState(grid.everything & ~queens & ~blocked, queens)
        self._solution = grid.bits(solution)
        self.solutions = [self._solution]  # with each one that a search meets
        self._in_some_solution = self._solution  # of those
        self._in_every_solution = self._solution

    @property
    def is_solved(self) -> bool:
        return self.state.queens == self._solution

    def steps(self) -> Iterator[HintStep]:
        """Yield each of the `deductions` in words."""
        for deduction, before in self.deductions():
            yield self._worded(deduction, before)

    def deductions(self) -> Iterator[tuple[Deduction, PlayState]]:
        """Yield each deduction, with the state in which it is made.

        They end when the puzzle is solved, or when each open square is in only some solutions.
        """
        while not self.is_solved:
            self._run.check()
            deduction = self._run.call(lambda: simplest(self.puzzle, self.state))
            if deduction is None:
                deduction = self._by_search()
            if deduction is None:
                return
            before = self.state
            self.state = deduction.after(before)
            if self._contradicts_a_solution():
                reason = self._worded(deduction, before).reason
                raise DisagreementError(f"a solution contradicts this hint: {reason}")
            yield deduction, before

    def _contradicts_a_solution(self) -> bool:
        wrongly_placed = self.state.queens & ~self._in_every_solution
        wrongly_blocked = self._in_some_solution & ~(self.state.open | self.state.queens)
        return bool(wrongly_placed or wrongly_blocked)

    def _by_search(self) -> Deduction | None:
        """Ask the engines for a square that is in no solution, or else for one that is in all.

        The units with the fewest open squares come first. The second kind of square arises only
        with several stars, where a certain star may have open squares beside it in its unit.
        """
        candidates = [
            (unit, square)
            for unit in self.puzzle.tightest_first(self.state)
            for square in members(unit.squares & self.state.open)
        ]
        for unit, square in candidates:
            bit = 1 << square
            if not bit & self._in_some_solution and not self._has_solution(Place, square):
                return Deduction("search", bit, [unit])
        for unit, square in candidates:
            bit = 1 << square
            if bit & self._in_every_solution and not self._has_solution(Block, square):
                return Deduction("search", bit, [unit], spot=bit)
        return None

    def _has_solution(self, move: type[Place | Block], square: int) -> bool:
        """Return whether some solution has this move, and remember the one that is found."""
        problem = self._problem
        grid = self.puzzle.grid
        rules = [*problem.constraints, move(*divmod(square, grid.n))]
        found = oracle.solutions(problem, rules, 1, self._run)
        if not found:
            return False
        queens = grid.bits(found[0])
        self.solutions.append(queens)
        self._in_some_solution |= queens
        self._in_every_solution &= queens
        return True

    def _worded(self, deduction: Deduction, state: PlayState) -> HintStep:
        grid = self.puzzle.grid
        if deduction.rule == "queen":
            # The evidence is the queen, with the other stars of the units that she fills.
            filled = [unit for unit in deduction.units if unit.squares & deduction.squares]
            evidence = (1 << deduction.queens[0]) | (squares_of(filled) & state.queens)
        else:
            evidence = squares_of(deduction.units) & state.open
        return HintStep(
            deduction.action,
            grid.squares(deduction.squares),
            deduction.rule,
            sentences.reason(deduction, grid, noun_of(self._problem)),
            grid.squares(evidence & ~deduction.squares),
        )

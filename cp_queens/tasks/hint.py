"""`hint`: the next deduction that a player can make."""

from dataclasses import dataclass, field
from itertools import islice
from typing import Literal, TypeAlias

from cp_queens.display import Displayable
from cp_queens.errors import InputError, plural, whole_number
from cp_queens.observer import Observer
from cp_queens.problems.board import Square
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.problem import AnyProblem, Problem, as_problem
from cp_queens.puzzles import oracle
from cp_queens.puzzles.coaching import Coach, HintStep, as_puzzle, noun_of
from cp_queens.puzzles.deductions import hardest_of
from cp_queens.puzzles.oracle import Mistakes, find_mistakes
from cp_queens.puzzles.sentences import about_mistakes
from cp_queens.search.run.run import CatchStop, Run, Stats, Status
from cp_queens.tasks import words
from cp_queens.tasks.result import Report, attributes

HintOutcome: TypeAlias = Literal[
    "unfinished", "solved", "nothing_forced", "mistakes", "clash", "no_solution"
]

_MESSAGES = {
    "solved": "The puzzle is solved.",
    "nothing_forced": "Nothing more is forced: every open square is in one of several solutions.",
    "no_solution": "This puzzle has no solution.",
}


@dataclass(frozen=True)
class Hint(Report, Displayable):
    """The result of `hint`.

    `outcome` is where the steps leave the player, and `message` says it, unless "unfinished".
    `difficulty` is that of the hardest of the steps, or None if there are none.
    """

    n: int
    status: Status
    difficulty: str | None
    mistakes: list[Square]
    steps: list[HintStep]
    outcome: HintOutcome
    message: str | None
    stats: Stats
    problem: AnyProblem = field(repr=False)

    def json_keys(self) -> dict[str, object]:
        steps = [attributes(step, "action", "squares", "rule", "reason") for step in self.steps]
        return {
            **attributes(self, "n", "status", "difficulty", "mistakes"),
            "steps": steps,
            **attributes(self, "outcome", "message", "stats"),
        }

    def summary_lines(self) -> list[str]:
        steps = plural(len(self.steps), "step")
        if self.status != "complete":
            finding = words.partial(self.status, f"{steps} so far")
        elif self.steps:
            finding = f"{steps} ({self.difficulty})"
        else:
            finding = "No step to give"
        return [f"{finding}, after {words.duration(self.stats.seconds)}."]

    def advice(self) -> list[str]:
        if self.outcome == "no_solution":
            return words.advice_to_explain(self.problem)
        return []


def hint(
    problem: AnyProblem | int,
    *,
    all: bool = False,
    steps: int | None = None,
    stars: int | None = None,
    time_limit: float | None = None,
    observer: Observer | None = None,
) -> Hint:
    """Give the simplest next deduction, or point out the player's mistakes.

    Args:
        problem: A problem of squares and regions, with the player's placed and blocked squares.
        all: Give every step to the end.
        steps: Or give so many, instead of one.
        stars: Play it as Star Battle, with so many in each row, column and region.
        time_limit: Seconds of search.
        observer: Hears of progress.

    Returns:
        The `steps`, each with its `action`, `squares`, `rule` and `reason`, and their `difficulty`;
        or else the `mistakes`. Also the `outcome` with its `message`, `status` and `stats`.

    >>> hint(Problem(4).block(0, 0).block(0, 1).block(0, 3)).steps[0].reason
    'There is only one square left in row 0, so its queen goes on 0,2.'
    >>> hint(Problem(4).place(0, 0)).mistakes
    [(0, 0)]
    """
    problem = as_problem(problem)
    if stars is not None:
        problem = _with_stars(problem, whole_number(stars, "the number of stars", least=1))
    problem = as_puzzle(problem)
    most = _most_steps(problem, all, steps)
    run = Run(time_limit, observer, "reasoning")
    outcome: HintOutcome = "unfinished"
    found: list[HintStep] = []
    mistakes = Mistakes()
    with CatchStop() as ending:
        solution = oracle.solution(problem, problem.constraints, run)
        if solution:
            coach = Coach(problem, problem.layout.queens(solution), run)
            for step in islice(coach.steps(), most):
                found.append(step)
            if coach.is_solved:
                outcome = "solved"
            elif len(found) < most:
                outcome = "nothing_forced"
        else:
            mistakes = find_mistakes(problem, run)
            outcome = _why_unsolvable(mistakes)

    message = _MESSAGES.get(outcome)
    if mistakes.moves:
        message = about_mistakes(mistakes, noun_of(problem))
    return Hint(
        n=problem.layout.rows,
        status=ending.status,
        difficulty=hardest_of([step.rule for step in found]),
        mistakes=sorted({(move.row, move.column) for move in mistakes.moves}),
        steps=found,
        outcome=outcome,
        message=message,
        stats=run.stats(),
        problem=problem,
    )


def _most_steps(problem: AnyProblem, wants_all: bool, steps: int | None) -> int:
    """Return how many steps to give at most."""
    if wants_all and steps is not None:
        raise InputError("ask for either all the steps or a number of them, not both")
    squares = problem.layout.rows**2  # each step settles at least one
    if wants_all:
        return squares
    if steps is None:
        return 1
    return min(squares, whole_number(steps, "the number of steps", least=1))


def _why_unsolvable(mistakes: Mistakes) -> HintOutcome:
    if not mistakes.moves:
        return "no_solution"
    return "clash" if mistakes.only_together else "mistakes"


def _with_stars(problem: AnyProblem, stars: int) -> AnyProblem:
    """Return the same puzzle as Star Battle, with so many stars in each row."""
    if not isinstance(problem, Problem):
        if problem.stars != stars:
            raise InputError(f"stars is {stars}, but the problem states {problem.stars or 'none'}")
        return problem
    variant = None if problem.variant == "classic" else problem.variant  # the default says nothing
    bare: AnyProblem = GridProblem(problem.n, stars=stars, variant=variant)
    if stars == 1:  # as a file with one star is read
        bare = Problem(problem.n, variant=bare.variant)
    return bare.with_constraints(as_puzzle(problem).constraints)

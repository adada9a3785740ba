"""A problem's basic rules in words, for the pictures and pages that show it."""

from cp_queens.problems.grid import GridProblem
from cp_queens.problems.pieces import COLUMN, FALLING, ROW, VARIANTS
from cp_queens.problems.problem import AnyProblem
from cp_queens.problems.rules import Region


def basic_rules(problem: AnyProblem) -> str:
    """Return a list such as "8 x 8, classic, 5 queens, every square covered"."""
    return ", ".join(fact.caption for fact in problem.facts() if fact.caption)


def rules_of_play(problem: AnyProblem) -> str:
    """Return a sentence for a player, of a problem with the same number of queens in each row."""
    stars = problem.stars if isinstance(problem, GridProblem) else None
    if not stars:
        pieces = "One queen"
    elif stars == 1:
        pieces = "One star"
    else:
        pieces = f"{stars} stars"
    has_regions = any(isinstance(rule, Region) for rule in problem.constraints)
    units = "row, column and region" if has_regions else "row and column"
    if attacks := _other_attacks(problem.variant):
        return f"{pieces} in each {units}, and no two {' or '.join(attacks)}."
    return f"{pieces} in each {units}."


def said_of_two(move: str) -> str:
    """Return the name of a ride or a leap as it reads after "two queens are"."""
    return f"on the {move}" if move.startswith("same ") else move


def _other_attacks(variant: str) -> list[str]:
    """Return each way in which two queens attack each other, besides a row and a column."""
    piece = VARIANTS[variant]
    names = [ride.name for ride in piece.rides if ride not in (ROW, COLUMN)]
    names += [leap.name for leap in piece.leaps]
    if FALLING not in piece.rides:
        names = ["same rising diagonal (/)" if name == FALLING.name else name for name in names]
    return [said_of_two(name) for name in dict.fromkeys(names)]

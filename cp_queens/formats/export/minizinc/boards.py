"""What the model of every board must write, and some text that those with squares share.

rows.py, squares.py and pieces.py each write one kind of board. They work from the problem and not
from our model, so that MiniZinc is an independent witness.
"""

from collections.abc import Iterable
from typing import Protocol, TypeAlias

from cp_queens.formats.export.minizinc.tables import Subscript
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.rules import OneQueenOn, Rule

Paragraph: TypeAlias = list[str]  # statements and comments; an empty one is left out

EACH_SQUARE = "r in ROW, c in COLUMN"


class BoardVariables(Protocol):
    preludes: frozenset[str]  # those of terms.PRELUDES that it uses

    def variable(self, number: int) -> Subscript:
        """Return MiniZinc's name for a variable of the expression trees."""

    def paragraphs(self) -> list[Paragraph]:
        """Declare the variables, and state the rules that every such board has."""

    def constraints(self, rule: Rule) -> Paragraph:
        """State a rule about squares: a placed piece, blocked squares or a region."""

    def output(self) -> str:
        """Return the statement that prints a solution in a form that `check` reads."""


def dimensions(problem: GridProblem) -> Paragraph:
    return [
        f"int: rows = {problem.rows};",
        f"int: columns = {problem.columns};",
        "set of int: ROW = 0..rows - 1;",
        "set of int: COLUMN = 0..columns - 1;",
    ]


def walls_declaration(problem: GridProblem) -> str:
    return f"set of int: WALLS = {set_of(map(problem.layout.number, problem.walls))};"


def pieces_wanted(rule: Rule) -> int:
    """Return how many pieces a rule about squares wants on them."""
    return rule.queens if isinstance(rule, OneQueenOn) else 0


def set_of(numbers: Iterable[int]) -> str:
    return "{" + ", ".join(map(str, sorted(numbers))) + "}"


def sum_of(terms: Iterable[object]) -> str:
    return f"sum([{', '.join(map(str, terms))}])"

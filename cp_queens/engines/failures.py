"""Why the engines in plain Python reject a square. A search only says which; words come later."""

from typing import NamedTuple, TypeAlias

from cp_queens.errors import shorten
from cp_queens.expressions.tree import Node, variables_of
from cp_queens.model.constraints import ExactlyOne, Holds
from cp_queens.model.model import Model
from cp_queens.problems.board import Square

RegionSquares: TypeAlias = tuple[Square, ...]  # a region: it holds exactly one queen
Clause: TypeAlias = list[Node]  # an expression, in postorder


class Clash(NamedTuple):
    """A square cannot go with a queen that is on the board."""

    square: Square
    queen: Square


class EmptyRow(NamedTuple):
    row: int


class EmptyGroup(NamedTuple):
    group: RegionSquares


class FalseClause(NamedTuple):
    clause: Clause


Failure: TypeAlias = Clash | EmptyRow | EmptyGroup | FalseClause


class Wording:
    """Failures in the words of the problem."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._rule_of: dict[Node | RegionSquares, str] = {}
        for expression in model.all_of_type(Holds):
            self._rule_of[expression.tree] = whole_text(expression.name)
        for region in model.all_of_type(ExactlyOne):
            self._rule_of[model.squares(region.literals)] = whole_text(region.name)

    def reason(self, failure: Failure) -> str:
        match failure:
            case Clash(square, queen):
                return f"clashes with the queen on {named(queen)}: {self._link(square, queen)}"
            case EmptyRow(row):
                return f"row {row} has no square left"
            case EmptyGroup(group):
                return f"{self._rule_of[group]} has no square left"
            case FalseClause(clause):
                return f"breaks the rule {self._rule_of[clause[-1]]}"

    def listed(self, rejections: dict[Square, Failure]) -> str:
        """Some rejected squares, grouped by their cause."""
        by_cause: dict[str, list[Square]] = {}
        for square, failure in rejections.items():
            by_cause.setdefault(self._cause(failure), []).append(square)
        return ", ".join(f"{named(*squares)} ({cause})" for cause, squares in by_cause.items())

    def _cause(self, failure: Failure) -> str:
        if not isinstance(failure, Clash):
            return self.reason(failure)
        if self._model.piece.attacks(*failure, self._model.n):
            return f"attacked by {named(failure.queen)}"
        return f"in {self._shared_group(*failure)} with {named(failure.queen)}"

    def _link(self, a: Square, b: Square) -> str:
        n, piece = self._model.n, self._model.piece
        for line in piece.crossing_rides:
            if line.key(*a, n) == line.key(*b, n):
                return line.name
        for leap in piece.leaps:
            if (abs(a[0] - b[0]), abs(a[1] - b[1])) == (leap.rows, leap.columns):
                return leap.name
        return f"both in {self._shared_group(a, b)}"

    def _shared_group(self, a: Square, b: Square) -> str:
        return next(self._rule_of[g] for g in self._model.regions if a in g and b in g)


def culprits(failure: Failure, queens: dict[int, int], last_squares: list[Square]) -> RegionSquares:
    """The squares to point at. `last_squares` were open until this failure."""
    match failure:
        case Clash(_, queen):
            return (queen,)
        case EmptyRow(row):
            return tuple(square for square in last_squares if square[0] == row)
        case EmptyGroup(group):
            return group
        case FalseClause(clause):
            return tuple((row, queens[row]) for row in variables_of(clause))


def whole_text(rule: object) -> str:
    """Only a rule of absurd length is cut, since thousands of nodes may repeat it."""
    return shorten(str(rule), 500)


def named(*squares: Square) -> str:
    return " ".join(f"{row},{column}" for row, column in squares)

"""Why a search rejects a square. A search only says which failure it met; `Wording` words it."""

from typing import NamedTuple, TypeAlias

from cp_queens.errors import shorten
from cp_queens.expressions.tree import Node, variables_of
from cp_queens.model.constraints import ExactlyOne, Holds
from cp_queens.model.model import Model
from cp_queens.problems.board import Square

RegionSquares: TypeAlias = tuple[Square, ...]  # a region: it holds exactly one queen
Postorder: TypeAlias = list[Node]  # the nodes of an expression, each after its arguments


class Clash(NamedTuple):
    """A square is attacked by a queen on the board, or shares a region with her."""

    square: Square
    queen: Square


class EmptyRow(NamedTuple):
    """A row has no square left."""

    row: int


class EmptyRegion(NamedTuple):
    """A region has no queen, and no square left for one."""

    region: RegionSquares


class FalseExpression(NamedTuple):
    """An expression is false or undefined."""

    expression: Postorder


Failure: TypeAlias = Clash | EmptyRow | EmptyRegion | FalseExpression


class Wording:
    """Puts failures into words, with the user's own text for each rule."""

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
                return f"clashes with the queen on {named(queen)}: {self._relation(square, queen)}"
            case EmptyRow(row):
                return f"row {row} has no square left"
            case EmptyRegion(region):
                return f"{self._rule_of[region]} has no square left"
            case FalseExpression():
                return f"breaks the rule {self.rule(failure)}"

    def rule(self, failure: FalseExpression) -> str:
        """Return the text of the rule that an expression is a part of."""
        root = failure.expression[-1]
        return self._rule_of[root]

    def listed(self, rejections: dict[Square, Failure]) -> str:
        """Return a list of rejected squares, grouped by their cause."""
        by_cause: dict[str, list[Square]] = {}
        for square, failure in rejections.items():
            by_cause.setdefault(self._short_reason(failure), []).append(square)
        return ", ".join(f"{named(*squares)} ({cause})" for cause, squares in by_cause.items())

    def _short_reason(self, failure: Failure) -> str:
        if not isinstance(failure, Clash):
            return self.reason(failure)
        square, queen = failure.square, failure.queen
        if self._model.piece.attacks(square, queen, self._model.n):
            return f"attacked by {named(queen)}"
        return f"in {self._shared_region(square, queen)} with {named(queen)}"

    def _relation(self, a: Square, b: Square) -> str:
        """Return why two squares clash, such as "same diagonal"."""
        n, piece = self._model.n, self._model.piece
        for line in piece.crossing_rides:
            if line.key(*a, n) == line.key(*b, n):
                return line.name
        for leap in piece.leaps:
            if (abs(a[0] - b[0]), abs(a[1] - b[1])) == (leap.rows, leap.columns):
                return leap.name
        return f"both in {self._shared_region(a, b)}"

    def _shared_region(self, a: Square, b: Square) -> str:
        shared = [region for region in self._model.regions if a in region and b in region]
        return self._rule_of[shared[0]]


def culprits(failure: Failure, queens: dict[int, int], removed: list[Square]) -> tuple[Square, ...]:
    """Return the squares that a trace points at for a failure.

    `queens` has each filled row's column, and `removed` the squares that the failed step closed.
    """
    match failure:
        case Clash(_, queen):
            return (queen,)
        case EmptyRow(row):
            return tuple(square for square in removed if square[0] == row)
        case EmptyRegion(region):
            return region
        case FalseExpression(expression):
            return tuple((row, queens[row]) for row in variables_of(expression))


def whole_text(rule: object) -> str:
    """Return a rule's text. Only one of absurd length is cut, since many nodes may repeat it."""
    return shorten(str(rule), 500)


def named(*squares: Square) -> str:
    """Return squares as a user writes them, such as "0,1 2,3"."""
    return " ".join(f"{row},{column}" for row, column in squares)

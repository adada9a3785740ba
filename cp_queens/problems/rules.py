"""What a constraint is, and the built-in rules about squares and regions."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self, TypeAlias, final

from cp_queens.errors import one_line
from cp_queens.expressions.expand import Datum
from cp_queens.problems.board import Square, has_queen, named_square, square_on_board
from cp_queens.problems.groups import selected
from cp_queens.problems.layout import Layout

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, IntVar

Data: TypeAlias = Mapping[str, Datum]


class Constraint(ABC):
    """Subclass this for a rule of your own. `str()` names it in messages.

    >>> from cp_queens import Problem, count
    >>> class StartsEven(Constraint):
    ...     def holds(self, columns):
    ...         return columns[0] % 2 == 0
    >>> count(Problem(8).require(StartsEven())).value
    46
    """

    @abstractmethod
    def holds(self, columns: Sequence[Any]) -> bool:
        """The rule's meaning, on each row's column; in a GridProblem, on the sorted squares."""

    def post(self, model: "CpModel", queens: "Sequence[IntVar]") -> None:
        """Optional: the same rule in raw CP-SAT. `cp` then searches by this alone.

        `queens` has each row's column; in a GridProblem, a Boolean for each square, row by row.
        """
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Rule(Constraint):
    """A constraint as a problem holds it.

    A problem keeps one of two equal rules, so a rule equals only itself unless its own class says
    otherwise. The classes that do are final.
    """

    origin: str = field(default="", compare=False, kw_only=True)  # such as "puzzle.toml, line 3"

    def fitted(self, layout: Layout, data: Data) -> Self:
        """Return this rule for a problem's board, or raise InputError if it does not fit."""
        for row, column in self.squares(layout):
            square_on_board(row, column, layout)
        return self

    def squares(self, layout: Layout) -> Iterable[Square]:
        """Return the squares that the rule is about. The checker must never rely on this."""
        return ()


class NoQueenOn(Rule):
    """A base for rules that keep all pieces off their `squares`."""

    @abstractmethod
    def squares(self, layout: Layout) -> Iterable[Square]: ...


class OneQueenOn(Rule):
    """A base for rules that want exactly so many `queens`, usually one, on their `squares`."""

    queens = 1
    group: str | None = None  # the colour, kind or group that is counted; None is all

    @abstractmethod
    def squares(self, layout: Layout) -> Iterable[Square]: ...


DIRECTIONS = ("rising", "falling")


@dataclass(frozen=True, eq=False)
class _OnSquare(Rule):
    row: int
    column: int
    name: str = field(default="", compare=False)  # the user's word for it, such as d5

    def squares(self, layout: Layout) -> list[Square]:
        return [(self.row, self.column)]

    def _words(self) -> str:
        return self.name or f"{self.row},{self.column}"


@final
@dataclass(frozen=True)
class Place(_OnSquare, OneQueenOn):
    """A piece stands on a square."""

    group: str | None = None  # a selector; without one, any piece will do

    def fitted(self, layout: Layout, data: Data) -> Self:
        if self.group is not None:
            selected(layout.groups, self.group)
        return super().fitted(layout, data)

    def holds(self, columns: Sequence[Any]) -> bool:
        square = self.row, self.column
        for piece in columns:
            has_a_group = isinstance(piece, tuple) and len(piece) == 3
            if self.group is not None and has_a_group and piece[:2] == square:
                return self.group in (piece[2], *piece[2].split(":"))
        return has_queen(columns, square)

    def __str__(self) -> str:
        if self.group:
            return f"place {self._words()}={self.group}"
        return f"place {self._words()}"


def placed(text: str, layout: Layout) -> Place:
    """Return the rule that SQUARE or SQUARE=GROUP states."""
    square, has_group, group = text.partition("=")
    return Place(*named_square(square, None, layout), layout.spelled(group) if has_group else None)


@final
@dataclass(frozen=True)
class Block(_OnSquare, NoQueenOn):
    """No piece stands on a square. Attacks pass over it."""

    def holds(self, columns: Sequence[Any]) -> bool:
        return not has_queen(columns, (self.row, self.column))

    def __str__(self) -> str:
        return f"block {self._words()}"


@final
@dataclass(frozen=True)
class ExcludedDiagonal(NoQueenOn):
    """No queen on the diagonal through a square. A rising one climbs to the right."""

    row: int
    column: int
    direction: str

    def fitted(self, layout: Layout, data: Data) -> Self:
        square_on_board(self.row, self.column, layout)
        return self

    def holds(self, columns: Sequence[Any]) -> bool:
        queens = (q[:2] if isinstance(q, tuple) else (row, q) for row, q in enumerate(columns))
        if self.direction == "rising":
            return all(r + c != self.row + self.column for r, c in queens)
        return all(r - c != self.row - self.column for r, c in queens)

    def squares(self, layout: Layout) -> Iterator[Square]:
        slope = -1 if self.direction == "rising" else 1
        for row in range(layout.rows):
            column = self.column + slope * (row - self.row)
            if 0 <= column < layout.columns:
                yield row, column

    def __str__(self) -> str:
        return f"exclude diagonal {self.row},{self.column} {self.direction}"


@final
@dataclass(frozen=True)
class Region(OneQueenOn):
    """The squares of one colour in a puzzle hold exactly one queen, or so many stars."""

    name: str
    members: tuple[Square, ...]
    queens: int = 1

    def holds(self, columns: Sequence[Any]) -> bool:
        return sum(has_queen(columns, square) for square in self.members) == self.queens

    def squares(self, layout: Layout) -> tuple[Square, ...]:
        return self.members

    def __str__(self) -> str:
        return f"region {one_line(self.name)}"

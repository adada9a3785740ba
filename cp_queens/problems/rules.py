"""What a constraint is, and the built-in rules about squares and regions."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self, TypeAlias, final

from cp_queens.errors import InputError, one_line, plural, quoted, shorten, whole_number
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


_EMOJI_STYLE = dict.fromkeys((0xFE0E, 0xFE0F))  # invisible marks that may follow a coloured square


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


def regions_of(grid: object, n: int) -> list[Region]:
    """Return the n regions of an n x n grid of names."""
    return regions_in(grid, n, n, n)


def regions_in(grid: object, height: int, width: int, wanted: int | None) -> list[Region]:
    """Return the regions of a grid whose rows are strings or lists of names.

    There must be `wanted` of them, if that is given. Letter case is ignored if that makes it so.
    """
    if isinstance(grid, str):
        grid = [line for line in grid.splitlines() if line.strip()]
    if not isinstance(grid, Iterable):
        raise InputError(f"regions must be a list of rows, not {quoted(grid)}")
    rows = [_names(row, width) for row in grid]
    if len(rows) != height:
        raise InputError(f"the regions have {plural(len(rows), 'row')} on a board of {height}")
    for index, row in enumerate(rows):
        if len(row) != width:
            raise InputError(
                f"row {index} of the regions has {plural(len(row), 'square')}, not {width}"
            )
    names = dict.fromkeys(name for row in rows for name in row)
    spelling: dict[str, str] = {}
    for name in names:
        spelling.setdefault(name.casefold(), name)
    ignores_case = len(spelling) == wanted
    if not ignores_case and wanted not in (None, len(names)):
        raise InputError(
            f"{plural(len(names), 'region')} on a board of {height}, which needs one for each row: "
            + shorten(", ".join(map(one_line, names)), 120)
        )
    members: dict[str, list[Square]] = {}
    for r, row in enumerate(rows):
        for c, name in enumerate(row):
            region = spelling[name.casefold()] if ignores_case else name
            members.setdefault(region, []).append((r, c))
    return [Region(name, tuple(squares)) for name, squares in members.items()]


def _names(row: object, n: int) -> list[str]:
    """Return the name on each square of a row: its words if it has several, else its letters."""
    if isinstance(row, str):
        row = row.translate(_EMOJI_STYLE).strip()
        words = re.split(r"[\s,;]+", row)
        return words if len(words) > 1 or n == 1 else list(row)
    if not isinstance(row, Iterable):
        raise InputError(f"a row of regions must be a string or a list, not {quoted(row)}")
    return [
        name if isinstance(name, str) else str(whole_number(name, "a region that is not a word"))
        for name in row
    ]

"""A problem with any number of any pieces on any board."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

from cp_queens.errors import InputError, one_of, plural, quoted, whole_number
from cp_queens.problems.base import BaseProblem, Fact
from cp_queens.problems.board import Square, named_square
from cp_queens.problems.formula import checked_data
from cp_queens.problems.grid_layout import GridLayout
from cp_queens.problems.groups import (
    ARMY_COLOURS,
    PEACES,
    Number,
    PieceGroup,
    number_of,
    stated_groups,
    with_armies,
)
from cp_queens.problems.pieces import KING, QUEEN, VARIANTS
from cp_queens.problems.regions import regions_in

MAX_GRID_SIZE = 64
_KIND_OF_VARIANT = {"amazon": "amazon", "nightrider": "QNN", "no-touch": "RF", "rooks": "rook"}
_PEACE_IN_WORDS = {
    "all": "no attacks",
    "enemies": "no attacks on another colour",
    "alike": "no attacks within a group",
}


@dataclass(frozen=True, init=False, eq=False, repr=False)
class GridProblem(BaseProblem):
    """Place any number of queens, or other pieces, on a rectangle. Every method returns a new
    GridProblem.

    Args:
        rows: The height of the board, up to 64.
        columns: Its width; by default the same.
        queens: How many, or "any". By default any with `dominate`, and else the shorter side.
        dominate: Every square but a wall holds a queen or is attacked.
        allow_attacks: Pieces may attack each other; the same as the peace "none".
        stars: Star Battle: so many in each row, column and region, and no two touching.
        variant: What counts as an attack besides a row and a column; by default "classic".
        data: Integers and nested lists of them, by the names that expressions use for them.
        pieces: How many of each kind, or "any", as in {"white:queen": 5, "black:knight": "any"}.
        armies: So many colours, each with the same number of each kind.
        peace: Who may not attack whom: "all", "enemies", "alike" or "none".
        line_of_sight: A ride stops at the first piece. Otherwise only walls and blockers stop one.

    >>> from cp_queens import count
    >>> count(GridProblem(3, 4, queens=3)).value
    4
    """

    rows: int
    columns: int
    queens: int | Literal["any"]
    dominate: bool
    allow_attacks: bool
    stars: int | None
    walls: frozenset[Square]
    armies: int | None
    peace: str
    line_of_sight: bool
    _stated: tuple[PieceGroup, ...]  # of one army; none if the pieces are plain queens
    layout: GridLayout

    def __init__(
        self,
        rows: int,
        columns: int | None = None,
        *,
        queens: int | str | None = None,
        dominate: bool = False,
        allow_attacks: bool = False,
        stars: int | None = None,
        variant: str | None = None,
        data: Mapping[str, Any] | None = None,
        pieces: Mapping[Any, int | str] | Iterable[Any] | None = None,
        armies: int | None = None,
        peace: str | None = None,
        line_of_sight: bool = False,
    ) -> None:
        rows = _side(rows, "rows")
        columns = _side(rows if columns is None else columns, "columns")
        _need_truth_value("dominate", dominate)
        _need_truth_value("allow_attacks", allow_attacks)
        _need_truth_value("line_of_sight", line_of_sight)
        if stars is not None:
            stars = _number_of("stars", stars, 1, MAX_GRID_SIZE)
        if armies is not None:
            armies = _number_of("armies", armies, 2, len(ARMY_COLOURS))
        stated = []
        if pieces is not None or armies:
            stated = _groups_of_one_army(pieces, queens, armies)
            queens = _number_of_queens(with_armies(stated, armies))
        elif queens is None:
            queens = _default_queens(rows, columns, stars, dominate)
        if variant is None:
            variant = "no-touch" if stars else "classic"
        has_colours = bool(armies) or any(group.colour for group in stated)
        peace = _peace(peace, allow_attacks, has_colours)
        self._set(
            rows=rows,
            columns=columns,
            queens=number_of("queens", queens),
            dominate=dominate,
            allow_attacks=peace == "none",
            armies=armies,
            peace=peace,
            line_of_sight=line_of_sight,
            _stated=tuple(stated),
            stars=stars,
            walls=frozenset(),
            variant=one_of(variant, VARIANTS, "variant"),
            constraints=(),
            objective=None,
            _data=checked_data({} if data is None else data),
        )
        self._set(layout=self._laid_out())

    @property
    def n(self) -> int | None:
        """The size of a square board, and otherwise None."""
        return self.rows if self.rows == self.columns else None

    @property
    def pieces(self) -> dict[str, int | Literal["any"]] | None:
        """The number of each group as it was stated, so for one army; None for plain queens."""
        return {group.name: group.size for group in self._stated} or None

    @property
    def stated_groups(self) -> tuple[PieceGroup, ...]:
        """The groups that `pieces` names, each with its moves."""
        return self._stated

    def wall(self, row: int | str | Square, column: int | None = None) -> Self:
        """Build a wall: it holds no queen, and stops rows, columns and diagonals, but not leaps."""
        return self.with_walls([*self.walls, named_square(row, column, self.layout)[:2]])

    def with_walls(self, squares: Iterable[Square]) -> Self:
        """Have walls on just these squares."""
        walls = frozenset(named_square(row, column, self.layout)[:2] for row, column in squares)
        return self._with(walls=walls)._refitted()

    def regions(self, grid: Iterable[Iterable[str | int]]) -> Self:
        """Want exactly one queen, or `stars` of them, in each region that a grid of names shows."""
        return self.require(
            *regions_in(grid, self.rows, self.columns, self.rows if self.stars else None)
        )

    @property
    def _queens_in_a_region(self) -> int:
        return self.stars or 1

    def _laid_out(self) -> GridLayout:
        self._need_compatible_options()
        groups = self._groups()
        fewest = sum(group.size for group in groups if group.size != "any")
        if all(group.size != "any" for group in groups):
            most = fewest
        elif self._stated or self.allow_attacks:
            most = self.rows * self.columns
        else:  # one queen in each row, of which a wall can make two
            most = min(self.rows, self.columns) + len(self.walls)
        return GridLayout(
            self.rows,
            self.columns,
            self.walls,
            groups,
            fewest,
            most,
            names_pieces=bool(self._stated),
            line_of_sight=self.line_of_sight,
            armies=self.armies or 0,
            is_torus=self._is_torus,
        )

    @property
    def _is_torus(self) -> bool:
        return any(ride.wraps for ride in VARIANTS[self.variant].rides)

    def _groups(self) -> tuple[PieceGroup, ...]:
        if self._stated:
            groups = with_armies(self._stated, self.armies)
        elif self.stars:  # no two stars touch, which is how kings attack
            groups = (PieceGroup(KING, "", self.queens),)
        else:
            groups = (PieceGroup(VARIANTS[self.variant], "", self.queens),)
        if self._is_torus and (self._stated or self.line_of_sight):
            return tuple(group._replace(piece=group.piece.wrapped()) for group in groups)
        return groups

    def _need_compatible_options(self) -> None:
        variant = f"the {self.variant} variant"
        is_square = self.rows == self.columns
        if self.stars:
            _refuse_if(self._stated, "stars and pieces or armies")
            _refuse_if(self.line_of_sight, "stars and line_of_sight")
            _refuse_if(not is_square, "stars and a board that is not square")
            _refuse_if(self.queens != self.stars * self.rows, "stars and another number of queens")
            _refuse_if(self.dominate, "stars and dominate")
            _refuse_if(self.allow_attacks, "stars and allow_attacks")
            _refuse_if(self.walls, "stars and walls")
            _refuse_if(self.variant != "no-touch", f"stars and {variant}")
        elif self._stated and self.variant not in ("classic", "toroidal"):
            kind = _KIND_OF_VARIANT.get(self.variant)
            advice = f"use the kind {kind}" if kind else "use a Piece with directed=True"
            raise InputError(f"pieces take no variant but toroidal; for {variant}, {advice}")
        elif self._is_torus:
            _refuse_if(not is_square, f"{variant} and a board that is not square")
            _refuse_if(self.walls, f"{variant} and walls")

    def _identity(self) -> tuple[object, ...]:
        return *super()._identity(), self.queens, self.dominate, self.peace, self.stars

    def facts(self) -> list[Fact]:
        board = self._board_fact()
        if self.stars:
            each = f"{plural(self.stars, 'star')} in each row"
            return [
                board._replace(caption=f"{self.rows} x {self.columns}"),
                Fact(f"stars {self.stars}", each, f"{each}, column and region"),
            ]
        facts = [board, self._pieces_fact()]
        if self.armies:
            facts.append(Fact(f"armies {self.armies}", f"{self.armies} armies", ""))
        if self.peace != "none":
            facts.append(self._peace_fact())
        if self.line_of_sight:
            facts.append(Fact("line of sight", "line of sight", "a ride stops at the first piece"))
        if self.dominate:
            facts.append(Fact("dominate", "domination", "every square covered"))
        if self.allow_attacks:
            facts.append(Fact("allow attacks", "attacks allowed", "attacks allowed"))
        if self.walls:  # a note counts them with the constraints, and a picture draws them
            facts.append(Fact(f"walls {len(self.walls)}", "", ""))
        return facts

    def _pieces_fact(self) -> Fact:
        if not self._stated:
            words = "any number of queens" if self.queens == "any" else plural(self.queens, "queen")
            return Fact(f"queens {self.queens}", words, words)
        groups = [f"{group.name} {group.size}" for group in self._stated]
        note = ", ".join(f"{group.name}={group.size}" for group in self._stated)
        armies = f"{self.armies} equal armies of " if self.armies else ""
        return Fact("; ".join(groups), note, armies + ", ".join(groups))

    def _peace_fact(self) -> Fact:
        setting = f"peace {self.peace}"
        note = "" if self.peace == "all" else setting
        if not self._stated:  # that plain queens do not attack goes without saying
            return Fact("", note, "")
        return Fact(setting, note, _PEACE_IN_WORDS[self.peace])


def _refuse_if(condition: object, options: str) -> None:
    if condition:
        raise InputError(f"{options} have no clear meaning together")


def _need_truth_value(name: str, value: object) -> None:
    if not isinstance(value, bool):
        raise InputError(f"{name} is true or false, not {quoted(value)}")


def _groups_of_one_army(pieces: Any, queens: object, armies: int | None) -> list[PieceGroup]:
    """Return the groups as they are stated. An army that has no kind of its own is of queens."""
    groups = stated_groups(() if pieces is None else pieces, queens)
    if armies and all(group.is_blocker for group in groups):
        groups.append(PieceGroup(QUEEN))
    return groups


def _number_of_queens(groups: Iterable[PieceGroup]) -> Number:
    sizes = [group.size for group in groups if group.piece == QUEEN]
    return "any" if "any" in sizes else sum(map(int, sizes))


def _default_queens(rows: int, columns: int, stars: int | None, dominate: bool) -> Number:
    if stars:
        return stars * rows
    return "any" if dominate else min(rows, columns)


def _side(value: object, what: str) -> int:
    side = whole_number(value, f"the number of {what}", least=1)
    if side > MAX_GRID_SIZE:
        raise InputError(
            f"a board with any number of queens can have at most {MAX_GRID_SIZE} {what}, "
            f"not {quoted(side)}"
        )
    return side


def _number_of(what: str, value: object, least: int, most: int) -> int:
    number = whole_number(value, f"the number of {what}", least=least)
    if number > most:
        raise InputError(f"the number of {what} can be at most {most:,}, not {quoted(number)}")
    return number


def _peace(peace: object, allow_attacks: bool, has_colours: bool) -> str:
    """Return who may not attack whom, from the two options that say it."""
    if peace is None and allow_attacks:
        return "none"
    if peace is None:
        return "enemies" if has_colours else "all"
    peace = one_of(peace, PEACES, "peace")
    _refuse_if(allow_attacks and peace != "none", f"allow_attacks and the peace {peace}")
    if peace == "enemies" and not has_colours:
        raise InputError("the peace enemies needs colours, as with armies or white:queen")
    return peace

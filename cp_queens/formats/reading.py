"""What the readers of problem files take and give, and the checks that they share."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from itertools import count
from string import ascii_uppercase
from typing import Any, NamedTuple, Self, TypeAlias

from cp_queens.errors import InputError, one_line, one_of, plural, shorten, suggestion
from cp_queens.problems.board import Square, named_square
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.groups import PieceGroup
from cp_queens.problems.pieces import VARIANTS, Piece
from cp_queens.problems.problem import AnyProblem, Problem
from cp_queens.problems.rules import Block, ExcludedDiagonal, Place, Region, regions_in

HOLES = frozenset("#@")
_NOUNS = {
    Place: "placed queen",
    Block: "blocked square",
    ExcludedDiagonal: "excluded diagonal",
    Region: "region",
}


@dataclass(frozen=True)
class Setup:
    """None and False leave a choice open. A wall is a pair, or text such as "d5". A piece is
    a key of GridProblem's `pieces`, with its count."""

    variant: str | None = None
    queens: int | str | None = None
    walls: tuple[Any, ...] = ()
    dominate: bool = False
    allow_attacks: bool = False
    stars: int | None = None
    pieces: tuple[tuple[Any, Any], ...] = ()
    armies: int | None = None
    peace: str | None = None
    line_of_sight: bool = False

    def over(self, **stated: Any) -> Self:
        """With what a file states, where this leaves it open. Walls and pieces add up."""
        walls = (*stated.pop("walls", ()), *self.walls)
        counts = dict(self.pieces)
        pieces = [(key, counts.pop(name_of(key), count)) for key, count in stated.pop("pieces", ())]
        own = {field.name: getattr(self, field.name) for field in fields(self)}
        is_open = (name for name in stated if own[name] is None or own[name] is False)
        taken = {name: stated[name] for name in is_open}
        return replace(self, walls=walls, pieces=(*pieces, *counts.items()), **taken)

    @property
    def names_pieces(self) -> bool:
        return bool(self.pieces) or self.armies is not None

    @property
    def needs_a_grid(self) -> bool:
        if self.names_pieces or self.peace is not None or self.line_of_sight:
            return True
        flags = (self.dominate, self.allow_attacks)
        has_stars = self.stars is not None and (self.stars != 1 or self.stars is True)
        return bool(self.queens is not None or self.walls or has_stars or flags != (False, False))

    def problem(
        self, rows: int, columns: int | None = None, data: Any = None, *, has_regions: bool = False
    ) -> AnyProblem:
        """An empty board. It is a Problem if it can be, and `columns` is not given."""
        variant = self.variant
        if variant is None:
            is_puzzle = self.stars or (has_regions and not self.names_pieces)
            variant = "no-touch" if is_puzzle else "classic"
        if not self.needs_a_grid and (columns is None or (self.stars and columns == rows)):
            if self.stars and one_of(variant, VARIANTS, "variant") != "no-touch":
                raise InputError(f"stars and the {variant} variant have no clear meaning together")
            return Problem(rows, variant=variant, data=data)
        problem = GridProblem(
            rows,
            columns,
            queens=self.queens,
            dominate=self.dominate,
            allow_attacks=self.allow_attacks,
            stars=self.stars,
            variant=variant,
            data=data,
            pieces=dict(self.pieces) or None,
            armies=self.armies,
            peace=self.peace,
            line_of_sight=self.line_of_sight,
        )
        parts = ((wall, None) if isinstance(wall, str) else wall for wall in self.walls)
        return problem.with_walls([named_square(r, c, problem.layout)[:2] for r, c in parts])


def name_of(key: str | tuple[str, Piece]) -> str:
    """Of the group that a key of `pieces` states."""
    return key if isinstance(key, str) else PieceGroup(key[1], key[0]).name


class Request(NamedTuple):
    """What the caller says about a file."""

    setup: Setup = Setup()
    input_format: str | None = None
    first_diagonals: int | None = None
    takes_moves: bool = False


class Reading(NamedTuple):
    problem: AnyProblem
    form: str
    remarks: tuple[str, ...] = ()
    is_family: bool = False  # its diagonals are a list, of which an instance takes the first few
    source: str = ""  # the file, and which of its levels
    names_pieces: bool = False  # otherwise what it places are queens
    moves: tuple[Place | Block, ...] = ()  # a player's marks, which are no part of the problem
    drawing: str = ""  # of what a picture was seen to show

    def with_moves(self, *, taken: bool) -> Self:
        if not self.moves:
            return self
        marks = "the player's " + plural(len(self.moves), "mark")
        if not taken:
            return self._replace(
                remarks=(*self.remarks, f"leaving out {marks}, which only hint takes")
            )
        problem = self.problem.require(*self.moves)
        return self._replace(problem=problem, remarks=(*self.remarks, f"taking {marks} as moves"))

    def summary(self) -> str:
        problem, layout = self.problem, self.problem.layout
        nouns = _NOUNS | ({Place: "placed piece"} if layout.names_pieces else {})
        kinds = Counter(nouns.get(type(rule), "expression") for rule in problem.constraints)
        kinds.update("wall" for _ in layout.walls)
        facts = [f"{layout.rows} x {layout.columns}", *(plural(k, n) for n, k in kinds.items())]
        facts += [fact.note for fact in problem.facts() if fact.note]
        regions = (rule for rule in problem.constraints if isinstance(rule, Region))
        if split := [region.name for region in regions if connected_parts(region.members)[1:]]:
            names = one_line(shorten(", ".join(split)))
            facts.append(f"{plural(len(split), 'region')} in several pieces ({names})")
        return f"{self.form}: {', '.join([*facts, *self.remarks])}"


Level: TypeAlias = Callable[[Request], Reading]
"""One of the problems in a file, found but not yet read."""


def connected_parts(
    squares: Iterable[Square], joins: Callable[[Square, Square], bool] = lambda *_: True
) -> list[list[Square]]:
    """In reading order. `joins` is asked of two neighbours, the upper or left one first."""
    parts, left = [], set(squares)
    for first in sorted(left):
        if first not in left:
            continue
        parts.append(part := [first])
        left.remove(first)
        for r, c in part:
            beside = left & {(r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)}
            beside = {other for other in beside if joins(*sorted([(r, c), other]))}
            part += sorted(beside)
            left -= beside
    return parts


def regions_puzzle(grid: Sequence[Sequence[Hashable]], setup: Setup, stars: int = 1) -> AnyProblem:
    """From a square grid whose regions have no names. They get letters, in reading order."""
    keys = dict.fromkeys(key for row in grid for key in row)
    names = dict(
        zip(keys, ascii_uppercase if len(keys) <= 26 else map(str, count(1)), strict=False)
    )
    n = len(grid)
    problem = setup.over(stars=None if stars == 1 else stars).problem(n, has_regions=True)
    return problem.require(*regions_in([[names[key] for key in row] for row in grid], n, n, n))


def field_names(names: Iterable[tuple[str, str]], known: Collection[str]) -> list[str]:
    """The known field that each (name, place) means. None may be unknown or come twice."""
    fields: list[str] = []
    for name, place in names:
        field = name.strip().lower()
        if field not in known:
            hint = suggestion(field, known) or f"; this format has {', '.join(known)}"
            raise InputError(f"{place}unknown key {one_line(shorten(name))}{hint}")
        if field in fields:
            raise InputError(f"{place}{field} is given twice")
        fields.append(field)
    if {"n", "regions", "rows"}.isdisjoint(fields):
        raise InputError("the board size n is missing")
    return fields


def region_rules(grid: Any, rows: int, columns: int, wanted: int | None) -> list[Region | Block]:
    """Beside exactly the regions that are wanted, a square marked # or @ is in none, and
    blocked."""
    names = {region.name for region in regions_in(grid, rows, columns, None)}
    every, others = ({len(s), len({*map(str.casefold, s)})} for s in (names, names - HOLES))
    holes = names & HOLES if wanted in others - every else set()
    rules: list[Region | Block] = []
    for region in regions_in(grid, rows, columns, wanted and wanted + len(holes)):
        rules += [Block(*square) for square in region.members] if region.name in holes else [region]
    return rules


def based_square(pair: tuple[int, int], n: int, base: int, field: str, line: int) -> Square:
    if not all(base <= index < n + base for index in pair):
        raise InputError(
            f"line {line}: [{pair[0]},{pair[1]}] is off the board: {field} are {base}-based, "
            f"from {base} to {n - 1 + base}"
        )
    return pair[0] - base, pair[1] - base

"""What the readers of problem files take and give, and the checks that they share."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from itertools import count
from string import ascii_uppercase
from typing import Any, NamedTuple, Self, TypeAlias

from cp_queens.errors import InputError, one_line, shorten, suggestion
from cp_queens.formats.board_setup import Setup
from cp_queens.formats.remarks import Remark, merged
from cp_queens.problems.board import Square
from cp_queens.problems.problem import AnyProblem
from cp_queens.problems.rules import Block, ExcludedDiagonal, Place, Region, regions_in

HOLES = frozenset("#@")
_NOUNS = {
    Place: "placed queen",
    Block: "blocked square",
    ExcludedDiagonal: "excluded diagonal",
    Region: "region",
}


class Request(NamedTuple):
    """What the caller says about a file."""

    setup: Setup = Setup()
    input_format: str | None = None
    first_diagonals: int | None = None
    takes_moves: bool = False


class Reading(NamedTuple):
    problem: AnyProblem
    form: str
    remarks: tuple[Remark | str, ...] = ()
    is_family: bool = False  # its diagonals are a list, of which an instance takes the first few
    source: str = ""  # the file, and which of its levels
    names_pieces: bool = False  # otherwise what it places are queens
    moves: tuple[Place | Block, ...] = ()  # a player's marks, which are no part of the problem
    drawing: str = ""  # of what a picture was seen to show

    def with_moves(self, *, taken: bool) -> Self:
        if not self.moves:
            return self
        marks = Remark.counting(len(self.moves), "mark")
        if not taken:
            remark = Remark(
                "leaving out the player's ", marks.figure, f"{marks.after}, which only hint takes"
            )
            return self._replace(remarks=(*self.remarks, remark))
        remark = Remark("taking the player's ", marks.figure, f"{marks.after} as moves")
        problem = self.problem.require(*self.moves)
        return self._replace(problem=problem, remarks=(*self.remarks, remark))

    def findings(self) -> list[Remark]:
        """Return what the file was found to hold, and then the reader's own remarks."""
        problem = self.problem
        layout = problem.layout
        nouns = _NOUNS | {Place: "placed piece"} if layout.names_pieces else _NOUNS
        kinds = Counter(nouns.get(type(rule), "expression") for rule in problem.constraints)
        kinds.update("wall" for _ in layout.walls)
        found = [Remark(figure=f"{layout.rows} x {layout.columns}")]
        found += [Remark.counting(number, noun) for noun, number in kinds.items()]
        found += [Remark(fact.note) for fact in problem.facts() if fact.note]
        regions = (rule for rule in problem.constraints if isinstance(rule, Region))
        split = [region.name for region in regions if len(connected_parts(region.members)) > 1]
        if split:
            counted = Remark.counting(len(split), "region")
            names = one_line(shorten(", ".join(split)))
            found.append(counted._replace(after=f"{counted.after} in several pieces", aside=names))
        found += [Remark(each) if isinstance(each, str) else each for each in self.remarks]
        return found


def notes_on(readings: Iterable[Reading]) -> Iterator[str]:
    """Say how some problems were read. Those that differ only in their figures share a note."""
    alike: dict[Hashable, list[tuple[Reading, list[Remark]]]] = {}
    for reading in readings:
        findings = reading.findings()
        wording = (reading.form, *(remark.wording for remark in findings))
        alike.setdefault(wording, []).append((reading, findings))
    for group in alike.values():
        first, _ = group[0]
        source = first.source if len(group) == 1 else f"{len(group):,} problems"
        columns = zip(*(findings for _, findings in group), strict=True)
        remarks = ", ".join(str(merged(column)) for column in columns)
        yield f"Read {source} as {first.form}: {remarks}."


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

"""What the readers of problem files take and give, and the checks that they share."""

from collections import Counter, deque
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from string import ascii_uppercase
from typing import Any, NamedTuple, Self, TypeAlias

from cp_queens.errors import InputError, one_line, shorten, suggestion
from cp_queens.formats.board_setup import Setup
from cp_queens.formats.remarks import Remark, merged
from cp_queens.observer import Observer
from cp_queens.problems.board import Square
from cp_queens.problems.problem import AnyProblem
from cp_queens.problems.regions import regions_in
from cp_queens.problems.rules import Block, ExcludedDiagonal, Place, Region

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
    """A problem that has been read, and what the note says about its file."""

    problem: AnyProblem
    form: str  # such as "a grid of regions"
    remarks: tuple[Remark | str, ...] = ()
    is_family: bool = False  # its diagonals are a list, of which an instance takes the first few
    source: str = ""  # the file, and which of its levels
    names_pieces: bool = False  # otherwise what it places are queens
    moves: tuple[Place | Block, ...] = ()  # a player's marks, which are no part of the problem
    drawing: str = ""  # of what a picture was seen to show
    is_migrated: bool = False  # its remarks say how a file of an earlier release was taken

    def with_moves(self, *, taken: bool) -> Self:
        """Add the player's marks to the problem, or say that they are left out."""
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


def problem_of(reading: Reading) -> AnyProblem:
    """Return the problem to a Python caller, who sees no note unless the file was migrated."""
    if reading.is_migrated:
        for note in notes_on([reading]):
            Observer().notice(note)
    return reading.problem


Level: TypeAlias = Callable[[Request], Reading]
"""One of the problems in a file, found but not yet read."""


def connected_parts(
    squares: Iterable[Square], joins: Callable[[Square, Square], bool] = lambda *_: True
) -> list[list[Square]]:
    """Return the connected components of some squares, in reading order, by breadth-first search.

    `joins` tells whether two neighbours are connected. It gets the upper or left one first.
    """
    unvisited = set(squares)
    parts = []
    for first in sorted(unvisited):
        if first not in unvisited:
            continue
        unvisited.remove(first)
        part = []
        queue = deque([first])
        while queue:
            square = queue.popleft()
            part.append(square)
            r, c = square
            for other in (r - 1, c), (r, c - 1), (r, c + 1), (r + 1, c):
                if other in unvisited and joins(min(square, other), max(square, other)):
                    unvisited.remove(other)
                    queue.append(other)
        parts.append(part)
    return parts


def regions_puzzle(grid: Sequence[Sequence[Hashable]], setup: Setup, stars: int = 1) -> AnyProblem:
    """Return the puzzle of a square grid of regions, which get letters in reading order."""
    keys = dict.fromkeys(key for row in grid for key in row)
    if len(keys) <= len(ascii_uppercase):
        names = dict(zip(keys, ascii_uppercase, strict=False))
    else:
        names = {key: str(number) for number, key in enumerate(keys, 1)}
    n = len(grid)
    problem = setup.over(stars=None if stars == 1 else stars).problem(n, has_regions=True)
    return problem.require(*regions_in([[names[key] for key in row] for row in grid], n, n, n))


def field_names(names: Iterable[tuple[str, str]], known: Collection[str]) -> list[str]:
    """Return the known key that each name means. Each comes with its place, for an error."""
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
    """Return the regions of a grid, of which there must be `wanted`, if that is given.

    Beside exactly so many regions, a square marked # or @ is in none, and is blocked.
    """
    names = {region.name for region in regions_in(grid, rows, columns, None)}
    has_holes = _are_so_many(names - HOLES, wanted) and not _are_so_many(names, wanted)
    holes = names & HOLES if has_holes else set()
    rules: list[Region | Block] = []
    for region in regions_in(grid, rows, columns, wanted and wanted + len(holes)):
        if region.name in holes:
            rules += [Block(*square) for square in region.members]
        else:
            rules.append(region)
    return rules


def _are_so_many(names: set[str], wanted: int | None) -> bool:
    """Tell whether there are so many names, with or without regard to letter case."""
    return wanted in (len(names), len({name.casefold() for name in names}))


def based_square(pair: tuple[int, int], n: int, base: int, field: str, line: int) -> Square:
    """Return the square that a pair means when it counts from `base`. `field` names its list."""
    if not all(base <= index < n + base for index in pair):
        raise InputError(
            f"line {line}: [{pair[0]},{pair[1]}] is off the board: {field} are {base}-based, "
            f"from {base} to {n - 1 + base}"
        )
    return pair[0] - base, pair[1] - base

"""Reads a grid as a problem: a position, a matrix of 0 and 1, or coloured regions."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from cp_queens.errors import InputError, quoted
from cp_queens.formats import fen
from cp_queens.formats.board_setup import Setup
from cp_queens.formats.cells import (
    BLOCKED,
    COMMENT,
    FREE,
    POSITION,
    QUEENS,
    WALLS,
    TextLine,
    numbered_lines,
    without_comment,
    without_point,
)
from cp_queens.formats.foreign.grid_finder import find_grids
from cp_queens.formats.foreign.grid_lists import grids_in_lists, starts_a_list
from cp_queens.formats.foreign.grid_rows import GridRow, TextGrid, symbols_in
from cp_queens.formats.foreign.titles import stars_in_titles
from cp_queens.formats.reading import Level, Reading, Request, region_rules
from cp_queens.formats.remarks import Remark, on_titles
from cp_queens.formats.text import errors_at, line_numbers
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.problem import AnyProblem
from cp_queens.problems.rules import Block, Place

MATRICES: Mapping[str, tuple[str, str]] = {
    "matrix": (".Q", "a matrix of 0 and 1"),
    "allowed": ("x.", "a mask with 1 for an allowed square"),
    "blocked": (".x", "a mask with 1 for a blocked square"),
    "walls": (".W", "a mask with 1 for a wall"),
}
"""The marks for 0 and 1, and the words for the note, by the names that --input-format takes."""

_COLOURED_QUEENS = {"Q": "white:queen", "♕": "white:queen", "q": "black:queen", "♛": "black:queen"}
_SIZES = re.compile(r"(?P<n>[0-9]+)(\s+[0-9]+){1,2}")


def grid_levels(text: str) -> list[Level]:
    """Find the grids in a text, whether they are drawn or listed."""
    return [partial(_read_grid, grid) for grid in _grids(list(numbered_lines(text)))]


def _grids(lines: list[TextLine]) -> list[TextGrid]:
    for index, line in enumerate(lines):
        if starts_a_list(line.text):
            return grids_in_lists(lines[:index], lines[index:])
    return find_grids(lines)


def is_fen(lines: list[str]) -> bool:
    """Look for FEN at the top. With no number beside a slash, it is a grid on one line."""
    return any(_fen_ranks(line) and re.search("[0-9]/|/[0-9]", line) for line in lines[:3])


def fen_levels(text: str) -> list[Level]:
    """Find a position on each line. The other lines are titles above the first, or comments."""
    grids: list[TextGrid] = []
    titles: list[TextLine] = []
    for line in numbered_lines(text):
        may_be_a_title = not grids and "/" not in line.text
        if ranks := _fen_ranks(line.text):
            fen.need_only_queens(line.number, ranks)
            fen.need_even_ranks(line.number, ranks)
            rows = [GridRow(line.number, list(rank)) for rank in ranks]
            grids.append(TextGrid(rows, titles=titles))
        elif may_be_a_title or COMMENT.match(line.text):
            titles.append(line)
        else:
            raise InputError(f"line {line.number}: cannot read {quoted(line.text)} as FEN")
    return [partial(_read_grid, grid) for grid in grids]


def _fen_ranks(text: str) -> list[str]:
    ranks = fen.fen_ranks(without_comment(text.strip()))
    return ranks if fen.is_plainly_fen(ranks) else []


def _read_grid(grid: TextGrid, request: Request) -> Reading:
    first = grid.rows[0]
    n = len(grid.rows)
    sizes = _SIZES.fullmatch(first.text)
    if sizes and int(sizes["n"]) > n and not request.input_format:
        raise InputError(
            f"line {first.line}: {quoted(first.text)} could be the size of a larger board, in a "
            f"format that cpqueens does not know, or a row of a grid of {n} (--input-format grid)"
        )
    remarks: list[Remark | str] = []
    if grid.ignored:
        remarks.append(f"ignoring {grid.ignored}")
    if grid.titles:
        remarks.append(on_titles(line_numbers(line.number for line in grid.titles)))
    return interpret(grid, request)._replace(remarks=tuple(remarks))


def interpret(grid: TextGrid, request: Request) -> Reading:
    """Return the problem that a grid shows. Its symbols tell which kind of grid it is."""
    rows = [row._replace(cells=[without_point(cell) for cell in row.cells]) for row in grid.rows]
    setup = request.setup.over(stars=_stars(grid, request))
    symbols = symbols_in(rows)
    if symbols <= {"0", "1", ""}:
        return _matrix(rows, setup, _kind_of_matrix(rows, request.input_format))
    if request.input_format in ("matrix", "allowed"):
        raise InputError(f"--input-format {request.input_format} needs a grid of 0 and 1")
    is_named_a_position = request.input_format in ("walls", "blocked")
    if is_named_a_position or symbols <= POSITION or not symbols.isdisjoint([*FREE, *"♛♕"]):
        return _position(rows, setup, request.input_format)
    return _regions(rows, setup)


def _stars(grid: TextGrid, request: Request) -> int | None:
    """Return the stars that the header or the titles give, if they are more than one."""
    in_titles = stars_in_titles(grid.titles, len(grid.rows), request)
    if grid.stars and in_titles and in_titles != grid.stars:
        raise InputError(
            f"it gives both {grid.stars} and {in_titles} stars; say which with --stars"
        )
    stars = grid.stars or in_titles
    return None if stars == 1 else stars


def _kind_of_matrix(rows: list[GridRow], input_format: str | None) -> str:
    """Return a key of MATRICES. The ones are queens, unless they outnumber the rows."""
    if input_format and input_format in MATRICES:
        return input_format
    ones = sum(row.cells.count("1") for row in rows)
    if ones > len(rows):
        raise InputError(
            f"line {rows[0].line}: the {ones} ones in this grid could be the allowed squares "
            "(--input-format allowed), the blocked squares (--input-format blocked), or placed "
            "queens (--input-format matrix); say which"
        )
    return "matrix"


def _matrix(rows: list[GridRow], setup: Setup, kind: str) -> Reading:
    """Read a grid of 0 and 1. Its queens have no colour."""
    marks, form = MATRICES[kind]
    rows = [row._replace(cells=[marks[cell == "1"] for cell in row.cells]) for row in rows]
    return Reading(_marked_problem(rows, setup, WALLS, has_colours=False), form)


def _position(rows: list[GridRow], setup: Setup, input_format: str | None) -> Reading:
    """Read a grid of queens, walls, and blocked and free squares."""
    symbols = symbols_in(rows)
    if not symbols <= POSITION | WALLS:
        raise _mixed(rows)
    wall_marks = WALLS | BLOCKED if input_format == "walls" else WALLS
    problem = _marked_problem(rows, setup, wall_marks, has_colours=True)
    is_settled = input_format in ("walls", "blocked") or not symbols.isdisjoint(WALLS)
    if not is_settled and _walls_would_matter(problem):
        _refuse_blocked_marks(rows)
    return Reading(problem, "a position")


def _walls_would_matter(problem: AnyProblem) -> bool:
    """Tell whether the problem can have walls, and has a piece that a wall would stop."""
    if not isinstance(problem, GridProblem):
        return False
    return any(group.piece.rides for group in problem.layout.groups)


def _refuse_blocked_marks(rows: list[GridRow]) -> None:
    for row in rows:
        for cell in row.cells:
            if cell in BLOCKED:
                raise InputError(
                    f"line {row.line}: {quoted(cell)} could be a wall, which stops attacks "
                    "(--input-format walls), or a blocked square, which lets them pass "
                    "(--input-format blocked); say which"
                )


def _marked_problem(
    rows: list[GridRow], setup: Setup, wall_marks: frozenset[str], *, has_colours: bool
) -> AnyProblem:
    """Return the problem that the marks draw. With `has_colours`, Q is white and q is black."""
    squares = [(r, c, cell) for r, row in enumerate(rows) for c, cell in enumerate(row.cells)]
    walls = [(r, c) for r, c, cell in squares if cell in wall_marks]
    problem = setup.over(walls=walls).problem(*_shape(rows))
    takes_colours = has_colours and any(group.colour for group in problem.layout.groups)
    rules: list[Place | Block] = []
    for r, c, cell in squares:
        origin = f"line {rows[r].line}"
        if cell in QUEENS:
            group = _coloured_queen(cell, origin, problem) if takes_colours else None
            rules.append(Place(r, c, group=group, origin=origin))
        elif cell in BLOCKED - wall_marks:
            rules.append(Block(r, c, origin=origin))
    return problem.require(*rules)


def _coloured_queen(mark: str, origin: str, problem: AnyProblem) -> str:
    """Return the group that the mark of a queen stands for, which the problem must have."""
    wanted = _COLOURED_QUEENS[mark]
    names = [group.name for group in problem.layout.groups]
    if wanted not in names:
        raise InputError(
            f"{origin}: {quoted(mark)} stands for {wanted}, but the groups are {', '.join(names)}; "
            "for any other piece, leave its square empty and use --place SQUARE=GROUP"
        )
    return wanted


def _shape(rows: list[GridRow]) -> tuple[int, int | None]:
    """Return the height, and the width if it differs."""
    height, width = len(rows), len(rows[0].cells)
    return height, None if width == height else width


def _regions(rows: list[GridRow], setup: Setup) -> Reading:
    height, width = _shape(rows)
    with errors_at(f"line {rows[0].line} to line {rows[-1].line}"):
        problem = setup.problem(height, width, has_regions=True)
        has_a_region_a_row = setup.stars or (width is None and not setup.needs_a_grid)
        wanted = height if has_a_region_a_row else None
        regions = region_rules([row.cells for row in rows], height, width or height, wanted)
    rules = []
    for region in regions:
        top, _ = min(region.squares(problem.layout))
        rules.append(replace(region, origin=f"line {rows[top].line}"))
    return Reading(problem.require(*rules), "a grid of regions")


def _mixed(rows: list[GridRow]) -> InputError:
    """Return the error for a grid with both free squares and names. It blames the rarer kind."""
    cells = [(row.line, cell) for row in rows for cell in row.cells]
    free = [(line, cell) for line, cell in cells if cell in FREE]
    named = [(line, cell) for line, cell in cells if cell not in POSITION | WALLS]
    if 0 < len(free) < len(named):
        line, cell = free[0]
        return InputError(f"line {line}: a square has no region, only {quoted(cell)}")
    line, cell = named[0]
    return InputError(
        f"line {line}: {quoted(cell)} is not a symbol of a position; "
        "write Q for a queen, x for a blocked square, W for a wall and . for a free one"
    )

"""A grid as a problem: a position of queens and blocked squares, a matrix, or coloured regions."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import product
from math import isqrt

from cp_queens.errors import InputError, quoted
from cp_queens.formats import cells
from cp_queens.formats.board_setup import Setup
from cp_queens.formats.brackets import Atom, Brackets, ListItem, atoms, pairs, parse_brackets
from cp_queens.formats.cells import BLOCKED, FREE, POSITION, QUEENS, TextLine, numbered, splits
from cp_queens.formats.foreign import grid_finder
from cp_queens.formats.foreign.grid_finder import GridRow, TextGrid
from cp_queens.formats.reading import Level, Reading, Request, based_square, region_rules
from cp_queens.formats.remarks import Remark, on_titles
from cp_queens.formats.text import blaming, line_numbers
from cp_queens.problems.board import Square
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.problem import AnyProblem
from cp_queens.problems.rules import Block, Place

WALLS = frozenset("Ww█")
_COLOURED_QUEENS = {"Q": "white:queen", "♕": "white:queen", "q": "black:queen", "♛": "black:queen"}
MATRICES: Mapping[str, tuple[str, str]] = {
    "matrix": (".Q", "a matrix of 0 and 1"),
    "allowed": ("x.", "a mask with 1 for an allowed square"),
    "blocked": (".x", "a mask with 1 for a blocked square"),
    "walls": (".W", "a mask with 1 for a wall"),
}
"""What 0 and 1 stand for, by the names that --input-format takes."""

ROW_LIST = re.compile(
    r"""\[\s*($|[\]\["'])|\[(?![A-Za-z]{3}[^\]]*\]$)[^\]]*(,|[^\]]{999}|\b\w \w\b)"""
)
"""The first line of a list of rows, and not a title such as [Level 3]."""

_SPELLED = {"null": "", "None": "", "false": "0", "False": "0", "true": "1", "True": "1"}


def grid_levels(text: str) -> list[Level]:
    lines = list(numbered(text))
    starts = (i for i, line in enumerate(lines) if ROW_LIST.match(line.text.strip()[:1000]))
    start = next(starts, None)
    grids = grid_finder.find_grids(lines) if start is None else _in_brackets(lines, start)
    return [partial(_read_grid, grid) for grid in grids]


def fen_levels(text: str) -> list[Level]:
    """A position on each line. The other lines are titles above the first, or comments."""
    grids: list[TextGrid] = []
    titles: list[TextLine] = []
    for line in numbered(text):
        if ranks := cells.fen_ranks(line.number, cells.without_comment(line.text.strip())):
            grids.append(TextGrid([GridRow(line.number, [*rank]) for rank in ranks], None, titles))
        elif cells.COMMENT.match(line.text) or not (grids or "/" in line.text):
            titles.append(line)
        else:
            raise InputError(f"line {line.number}: cannot read {quoted(line.text)} as FEN")
    return [partial(_read_grid, grid) for grid in grids]


def _read_grid(grid: TextGrid, request: Request) -> Reading:
    first, n = grid.rows[0], len(grid.rows)
    could_be_sizes = re.fullmatch(r"([0-9]+)(\s+[0-9]+){1,2}", first.text)
    if could_be_sizes and int(could_be_sizes[1]) > n and not request.input_format:
        raise InputError(
            f"line {first.line}: {quoted(first.text)} could be the size of a larger board, in a "
            f"format that cpqueens does not know, or a row of a grid of {n} (--input-format grid)"
        )
    remarks: list[Remark | str] = [f"ignoring {grid.ignored}"] if grid.ignored else []
    if grid.titles:
        remarks.append(on_titles(line_numbers(line.number for line in grid.titles)))
    return interpret(grid, request)._replace(remarks=tuple(remarks))


def _in_brackets(lines: list[TextLine], start: int) -> list[TextGrid]:
    items = parse_brackets(lines[start:])
    if len(items) == 1 and isinstance(items[0], Brackets):
        items = items[0].items
    elif stray := next((item for item in items if isinstance(item, Atom)), None):
        raise InputError(f"line {stray.line}: {quoted(stray.text)} is outside the brackets")
    if not items:
        raise InputError("the list of rows is empty")
    above = [GridRow(k, list(line), line) for k, line, _ in cells.without_frames(lines[:start])]
    if len(items) > 1 and all(map(_is_a_whole_grid, items)):
        return [
            grid_finder.with_asides(rows_of(i.items), above)
            for i in items
            if isinstance(i, Brackets)
        ]
    rows = rows_from_squares(items) or rows_of(items)
    texts = atoms(Brackets(0, items)) or []
    if len(texts) == len(rows) > 1 and all(t.isdigit() and len(t) < len(rows) for t in texts):
        raise InputError("this is a list of columns, not a grid; to verify a board, use check")
    return [grid_finder.with_asides(rows, above)]


def _is_a_whole_grid(item: ListItem) -> bool:
    parts = item.items if isinstance(item, Brackets) else []
    rows = [_cells(part) if isinstance(part, Atom) else atoms(part) or [] for part in parts]
    return (
        len(rows) > 2
        and all(len(row) == len(rows) for row in rows)
        and grid_finder.is_a_level(rows)
    )


def rows_from_squares(regions: list[ListItem]) -> list[GridRow]:
    """From a list of regions that are each a list of squares; none from any other list."""
    lists = [region.items if isinstance(region, Brackets) else [] for region in regions]
    if not all(squares and isinstance(squares[0], Brackets) for squares in lists):
        return []
    listed = [pairs(region) for region in regions]
    base = int(all(0 not in pair for squares in listed for _, pair in squares))
    n = isqrt(sum(map(len, listed)) - 1) + 1
    names: dict[Square, str] = {}
    for name, squares in enumerate(listed, 1):
        for line, pair in squares:
            if (square := based_square(pair, n, base, "these squares", line)) in names:
                raise InputError(f"line {line}: [{pair[0]},{pair[1]}] comes twice in the regions")
            names[square] = str(name)
    for r, c in product(range(n), repeat=2):
        if (r, c) not in names:
            raise InputError(f"line {regions[0].line}: [{r + base},{c + base}] is in no region")
    return [GridRow(regions[0].line, [names[r, c] for c in range(n)]) for r in range(n)]


def rows_of(items: list[ListItem]) -> list[GridRow]:
    """From a list of rows, each a string or a list of cells, or from one list of all the cells."""
    rows = [GridRow(item.line, _cells(item)) for item in items]
    flat = grid_finder.folded(
        [_SPELLED.get(text, text) for text in atoms(Brackets(0, items)) or []]
    )
    if flat and grid_finder.is_a_level(flat) and all(len(row.cells) != len(rows) for row in rows):
        return [GridRow(items[r * len(flat)].line, row) for r, row in enumerate(flat)]
    return rows


def _cells(row: ListItem) -> list[str]:
    if isinstance(row, Atom):
        return next(splits(row.text))[1]
    if (texts := atoms(row)) is None:
        raise InputError(f"line {row.line}: a row holds lists; a problem is a single grid")
    return [_SPELLED.get(cell, cell) for cell in texts]


def interpret(grid: TextGrid, request: Request) -> Reading:
    rows = [row._replace(cells=[*map(cells.whole, row.cells)]) for row in grid.rows]
    symbols = {cell for row in rows for cell in row.cells}
    stars = grid_finder.stars_in(grid.titles, len(rows), request)
    if grid.stars and stars and stars != grid.stars:
        raise InputError(f"it gives both {grid.stars} and {stars} stars; say which with --stars")
    stars = grid.stars or stars
    setup = request.setup.over(stars=None if stars == 1 else stars)
    if symbols <= {"0", "1", ""}:
        return _matrix(rows, setup, _kind_of_matrix(rows, request))
    if request.input_format in ("matrix", "allowed"):
        raise InputError(f"--input-format {request.input_format} needs a grid of 0 and 1")
    says_position = request.input_format in ("walls", "blocked")
    if says_position or symbols <= POSITION or not symbols.isdisjoint([*FREE, *"♛♕"]):
        return _position(rows, setup, request.input_format)
    return _regions(rows, setup)


def _matrix(rows: list[GridRow], setup: Setup, kind: str) -> Reading:
    """Read a grid of 0 and 1. Its queens have no colour."""
    marks, form = MATRICES[kind]
    rows = [row._replace(cells=[marks[cell == "1"] for cell in row.cells]) for row in rows]
    return Reading(_marked_problem(rows, setup, WALLS, has_colours=False), form)


def _position(rows: list[GridRow], setup: Setup, input_format: str | None) -> Reading:
    """Read a grid of queens, walls, and blocked and free squares."""
    symbols = {cell for row in rows for cell in row.cells}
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
            group = _COLOURED_QUEENS[cell] if takes_colours else None
            rules.append(Place(r, c, group=group, origin=origin))
        elif cell in BLOCKED - wall_marks:
            rules.append(Block(r, c, origin=origin))
    return problem.require(*rules)


def _shape(rows: list[GridRow]) -> tuple[int, int | None]:
    return len(rows), None if len(rows) == len(rows[0].cells) else len(rows[0].cells)


def _kind_of_matrix(rows: list[GridRow], request: Request) -> str:
    """The 1s are queens, unless there are more of them than rows."""
    if request.input_format and request.input_format in MATRICES:
        return request.input_format
    if (ones := sum(row.cells.count("1") for row in rows)) > len(rows):
        raise InputError(
            f"line {rows[0].line}: the {ones} ones in this grid could be the allowed squares "
            "(--input-format allowed), the blocked squares (--input-format blocked), or placed "
            "queens (--input-format matrix); say which"
        )
    return "matrix"


def _regions(rows: list[GridRow], setup: Setup) -> Reading:
    with blaming(f"line {rows[0].line} to line {rows[-1].line}"):
        height, width = _shape(rows)
        problem = setup.problem(height, width, has_regions=True)
        is_one_a_row = setup.stars or not (width or setup.needs_a_grid)
        names = [row.cells for row in rows]
        regions = region_rules(names, height, width or height, height if is_one_a_row else None)
    lines = (rows[min(each.squares(problem.layout))[0]].line for each in regions)
    rules = (replace(each, origin=f"line {k}") for each, k in zip(regions, lines, strict=True))
    return Reading(problem.require(*rules), "a grid of regions")


def _mixed(rows: list[GridRow]) -> InputError:
    """A grid with both free squares and names. The rarer kind is likely the mistake."""
    free = [(row.line, cell) for row in rows for cell in row.cells if cell in FREE]
    named = [(row.line, c) for row in rows for c in row.cells if c not in POSITION | WALLS]
    if 0 < len(free) < len(named):
        return InputError(f"line {free[0][0]}: a square has no region, only {quoted(free[0][1])}")
    return InputError(
        f"line {named[0][0]}: {quoted(named[0][1])} is not a symbol of a position; "
        "write Q for a queen, x for a blocked square, W for a wall and . for a free one"
    )

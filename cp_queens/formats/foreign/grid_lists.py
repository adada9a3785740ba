"""Finds the grids in nested lists: of rows, of all the cells, or of each region's squares."""

import re
from itertools import product
from math import isqrt

from cp_queens.errors import InputError, quoted
from cp_queens.formats.brackets import Atom, Brackets, Item, Record, atoms, pairs, parse_brackets
from cp_queens.formats.cells import TextLine, likeliest_cells
from cp_queens.formats.foreign.grid_rows import GridRow, TextGrid, cut_into_rows, is_a_level
from cp_queens.formats.foreign.titles import with_titles
from cp_queens.formats.frames import without_frames
from cp_queens.formats.reading import based_square
from cp_queens.problems.board import Square

_LIST_OF_ROWS = re.compile(
    r"""\[\s*($|[\]\["'])|\[(?![A-Za-z]{3}[^\]]*\]$)[^\]]*(,|[^\]]{999}|\b\w \w\b)"""
)
_CONSTANTS = {"null": "", "None": "", "false": "0", "False": "0", "true": "1", "True": "1"}


def starts_a_list(text: str) -> bool:
    """Tell the first line of a list of rows from a title such as [Level 3]."""
    return bool(_LIST_OF_ROWS.match(text.strip()[:1000]))


def grids_in_lists(above: list[TextLine], lines: list[TextLine]) -> list[TextGrid]:
    """Return the grid in the lines, or each grid of a list of them. Titles may stand `above`."""
    listed = _outer_list(parse_brackets(lines))
    titles = [GridRow(line.number, list(line.text), line.text) for line in without_frames(above)]
    grids = [item for item in listed.items if isinstance(item, Brackets) and _is_a_grid(item)]
    if len(grids) == len(listed.items) > 1:
        return [with_titles(rows_of(grid), titles) for grid in grids]
    rows = rows_from_squares(listed) or rows_of(listed)
    texts = atoms(listed) or []
    if len(texts) == len(rows) > 1 and all(t.isdigit() and len(t) < len(rows) for t in texts):
        raise InputError("this is a list of columns, not a grid; to verify a board, use check")
    return [with_titles(rows, titles)]


def _outer_list(items: list[Item]) -> Brackets:
    """Return the list that holds everything. Its own brackets may be left out."""
    for item in items:
        if isinstance(item, Atom):
            raise InputError(f"line {item.line}: {quoted(item.text)} is outside the brackets")
    if len(items) == 1 and isinstance(items[0], Brackets):
        items = items[0].items
    if not items:
        raise InputError("the list of rows is empty")
    return Brackets(items[0].line, items)


def _is_a_grid(listed: Brackets) -> bool:
    rows = [_cells(row) if isinstance(row, Atom) else atoms(row) or [] for row in listed.items]
    return len(rows) > 2 and all(len(row) == len(rows) for row in rows) and is_a_level(rows)


def rows_of(listed: Brackets) -> list[GridRow]:
    """Return the grid in a list of rows, each a string or a list, or in a list of all the cells."""
    rows = [GridRow(item.line, _cells(item)) for item in listed.items]
    cut = cut_into_rows([_CONSTANTS.get(text, text) for text in atoms(listed) or []])
    if cut and is_a_level(cut) and all(len(row.cells) != len(rows) for row in rows):
        return [GridRow(rows[r * len(cut)].line, cells) for r, cells in enumerate(cut)]
    return rows


def _cells(row: Item) -> list[str]:
    if isinstance(row, Atom):
        return likeliest_cells(row.text)
    texts = atoms(row)
    if texts is None:
        raise InputError(f"line {row.line}: a row holds lists; a problem is a single grid")
    return [_CONSTANTS.get(text, text) for text in texts]


def rows_from_squares(listed: Item) -> list[GridRow]:
    """Return the grid in a list or an object of regions that list their squares; else no rows."""
    regions = regions_as_squares(listed)
    if not regions:
        return []
    squares = [(name, line, pair) for name in regions for line, pair in pairs(regions[name])]
    base = 0 if any(0 in pair for _, _, pair in squares) else 1
    n = isqrt(len(squares) - 1) + 1
    names: dict[Square, str] = {}
    for name, line, pair in squares:
        square = based_square(pair, n, base, "these squares", line)
        if square in names:
            raise InputError(f"line {line}: [{pair[0]},{pair[1]}] comes twice in the regions")
        names[square] = name
    first_line = next(iter(regions.values())).line
    for r, c in product(range(n), repeat=2):
        if (r, c) not in names:
            raise InputError(f"line {first_line}: [{r + base},{c + base}] is in no region")
    return [GridRow(first_line, [names[r, c] for c in range(n)]) for r in range(n)]


def regions_as_squares(item: Item) -> dict[str, Item]:
    """Return the regions by name, if each is a list of squares. Those of a list get numbers."""
    if isinstance(item, Atom):
        return {}
    if isinstance(item, Record):
        regions = item.members
    else:
        regions = {str(number): region for number, region in enumerate(item.items, 1)}
    return regions if all(map(_lists_squares, regions.values())) else {}


def _lists_squares(item: Item) -> bool:
    return isinstance(item, Brackets) and bool(item.items) and isinstance(item.items[0], Brackets)

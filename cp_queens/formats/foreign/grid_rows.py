"""A grid that has been found in a file, and the tests of its shape that every finder uses."""

from collections import Counter
from collections.abc import Sequence
from math import isqrt
from typing import NamedTuple

from cp_queens.errors import InputError, plural
from cp_queens.formats.cells import (
    POSITION,
    TextLine,
    likeliest_cells,
    possible_splits,
    without_point,
)
from cp_queens.formats.reading import HOLES


class GridRow(NamedTuple):
    line: int
    cells: list[str]
    text: str = ""  # of its line


class TextGrid(NamedTuple):
    """The cells of a grid, before they are given a meaning."""

    rows: list[GridRow]
    stars: int | None = None  # as its header gives them
    titles: Sequence[TextLine] = ()  # and comments
    ignored: str = ""  # the columns of a table that are not squares


def symbols_in(rows: Sequence[GridRow]) -> set[str]:
    return {cell for row in rows for cell in row.cells}


def is_a_level(rows: list[list[str]]) -> bool:
    """Tell a grid from other text that happens to make a square.

    A grid has a region for each row, or it is a position, or a matrix of 0 and 1.
    """
    symbols = {cell for row in rows for cell in row}
    are_regions = len(rows) in (len(symbols), len(symbols - HOLES))
    return are_regions or symbols <= POSITION - {""} or symbols == {"0", "1"}


def rows_on_one_line(text: str) -> list[list[str]]:
    """Return the rows of a grid that is written on one line, parted or not; otherwise none."""
    text = text.replace("/", " ").replace("\n", ";").strip(" ;").removesuffix(",")
    for _, parts in possible_splits(text):
        if len(parts) > 2 and all(parts):
            rows = [likeliest_cells(part) for part in parts]
            if all(len(row) == len(rows) for row in rows) and is_a_level(rows):
                return rows
        rows = cut_into_rows([without_point(part) for part in parts])
        if rows and " " not in parts and is_a_level(rows):
            return rows
    return []


def cut_into_rows(cells: list[str]) -> list[list[str]]:
    """Return the rows of a square from a list of all its cells; none if they make no square."""
    n = isqrt(len(cells))
    if n <= 2 or n * n != len(cells):
        return []
    return [cells[start : start + n] for start in range(0, len(cells), n)]


def common_width(rows: list[GridRow]) -> int:
    """Return the width of the rows. A row that differs from most of them is an error."""
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    for row in rows:
        if len(row.cells) != width:
            raise ragged(row, width)
    return width


def need_square(rows: list[GridRow]) -> None:
    width = common_width(rows)
    if len(rows) == width:
        return
    message = (
        f"line {rows[0].line} to line {rows[-1].line}: the grid has {plural(len(rows), 'row')} "
        f"of {plural(width, 'square')}, and a board must be square, unless a line such as 6x8 "
        "above it says otherwise"
    )
    if "" in symbols_in(rows):
        message += " (empty cells count, even after the last separator)"
    raise InputError(message)


def ragged(row: GridRow, width: int) -> InputError:
    """Return the error for a row that is not as wide as the others."""
    if " " in row.cells:
        return InputError(f"line {row.line} has spaces between its squares, and other rows do not")
    return InputError(f"line {row.line} has {plural(len(row.cells), 'square')}, not {width}")

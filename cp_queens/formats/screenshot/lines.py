"""Measures the lines between the squares, and reads a board without colours by the thick ones."""

from typing import TypeAlias

import numpy as np

from cp_queens.errors import InputError, plural
from cp_queens.formats.reading import connected_parts
from cp_queens.formats.screenshot.arrays import Array
from cp_queens.formats.screenshot.marks import SIDE
from cp_queens.problems.board import Square

Pair: TypeAlias = tuple[Square, Square]  # two neighbours, the upper or left one first
Regions: TypeAlias = dict[Square, int]

_REACH = SIDE // 6  # to either side of a line


def is_dark(paper: Array) -> bool:
    """Tell whether a board without colours has light lines, and so is read as its negative."""
    return bool(np.median(paper) < 100)


def line_widths(board: Array, colours: Array) -> dict[Pair, float]:
    """Return the ink between each two neighbours, as the width of a black line that has as much."""
    brightness = board.sum(axis=2)
    paper = colours.sum(axis=2)
    widths = {}
    for (r, c), width in np.ndenumerate(_widths_in_rows(brightness, paper)):
        widths[(r, c), (r, c + 1)] = float(width)
    for (c, r), width in np.ndenumerate(_widths_in_rows(brightness.T, paper.T)):
        widths[(r, c), (r + 1, c)] = float(width)
    return widths


def _widths_in_rows(brightness: Array, paper: Array) -> Array:
    """Return the width of the line to the right of each square, but for the last column."""
    rows, columns = paper.shape
    middles = brightness.reshape(rows, SIDE, -1)[:, SIDE // 5 : -SIDE // 5]
    darkness = 1 - middles / (np.repeat(paper, SIDE, axis=1)[:, None] + 1)
    widths = np.zeros((rows, columns - 1))
    for c in range(columns - 1):
        line = (c + 1) * SIDE
        along = darkness[:, :, line - _REACH : line + _REACH].sum(axis=2)
        # A large piece can touch much of a line, and make it seem wider or narrower there.
        ends = np.hstack([along[:, :4], along[:, -4:]])
        widths[:, c] = np.median(ends, axis=1)
    return widths


def ways_to_pick_thick_lines(widths: dict[Pair, float]) -> list[set[Pair]]:
    """Return the lines above each clear gap in the sorted widths, the widest gap first.

    There is usually one such gap. Lines of whole pixels can make a second, as when thin ones are
    one or two pixels wide. With n connected regions, at least half of all the lines are thin.
    """
    pairs = sorted(widths, key=lambda pair: widths[pair])
    gaps = {}
    for count_of_thin in range(max(1, len(pairs) // 2), len(pairs)):
        thin = max(0, widths[pairs[count_of_thin - 1]])
        thick = widths[pairs[count_of_thin]]
        if thick > 1.15 * thin + 0.25:
            gaps[count_of_thin] = thick / (thin + 0.5)
    return [set(pairs[count:]) for count in sorted(gaps, key=lambda count: -gaps[count])]


def regions_by_lines(n: int, ways: list[set[Pair]]) -> Regions:
    """Return the n regions that thick lines enclose. At most one way to pick them can give n."""
    refusals = []
    for thick in ways:
        try:
            return _enclosed(n, thick)
        except InputError as error:
            refusals.append(error)
    raise refusals[0]


def _enclosed(n: int, thick: set[Pair]) -> Regions:
    """Flood-fill the board. Each thick line must part two regions, and there must be n."""
    squares = [(r, c) for r in range(n) for c in range(n)]
    parts = connected_parts(squares, lambda a, b: (a, b) not in thick)
    regions = {square: number for number, part in enumerate(parts) for square in part}
    for a, b in sorted(thick):
        if regions[a] == regions[b]:
            raise InputError(
                f"the thick line between {square_name(a)} and {square_name(b)} closes no region"
            )
    if len(parts) != n:
        raise InputError(
            f"the board has {n} rows but its thick lines enclose {plural(len(parts), 'region')}, "
            "and it needs one for each row"
        )
    return regions


def square_name(square: Square) -> str:
    row, column = square
    return f"{row},{column}"

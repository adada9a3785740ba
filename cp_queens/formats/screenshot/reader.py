"""Reads the puzzles, and the player's moves, from the bytes of a screenshot.

The picture is decoded, and its boards are found. Each square of a board gives its colour and its
mark. The colours give the regions or, where there are none, the thick lines do. A stage that is
in doubt refuses. Only what is seen decides: no solver is asked.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from cp_queens.errors import InputError, shorten
from cp_queens.formats.reading import Level, Reading, Request, regions_puzzle
from cp_queens.formats.screenshot.arrays import Array
from cp_queens.formats.screenshot.boards import cut_out, find_boards
from cp_queens.formats.screenshot.decoding import decode
from cp_queens.formats.screenshot.frame import MAY_BE_CUT, Style, check_size, is_framed
from cp_queens.formats.screenshot.lattice import Lattice
from cp_queens.formats.screenshot.lines import (
    Regions,
    is_dark,
    line_widths,
    regions_by_lines,
    square_name,
    ways_to_pick_thick_lines,
)
from cp_queens.formats.screenshot.marks import SIDE, Mark
from cp_queens.formats.screenshot.regions import is_colourless, regions_by_colour
from cp_queens.formats.screenshot.squares import read_squares
from cp_queens.problems.board import Square
from cp_queens.problems.problem import AnyProblem
from cp_queens.problems.rules import Block, Place, Region

_MOVES: dict[Mark, type[Place | Block]] = {"piece": Place, "cross": Block}
_SIGNS: dict[Mark, str] = {"piece": "*", "cross": "-"}


class _SeenRegions(NamedTuple):
    regions: Regions
    by_lines: bool  # rather than by colours
    is_framed: bool


def screenshot_levels(content: bytes) -> list[Level]:
    """Return a level for each board in a picture, in reading order."""
    image = decode(content)
    pixels = np.asarray(image)
    return [partial(_read_board, pixels, lattice) for lattice in find_boards(image)]


def _read_board(pixels: Array, lattice: Lattice, request: Request) -> Reading:
    """Return the puzzle on one board, with the player's marks as its moves."""
    check_size(lattice, *pixels.shape[:2])
    n = lattice.rows.squares
    board = cut_out(pixels, lattice)
    squares = read_squares(board)
    colours = np.array([square.colour for square in squares.values()]).reshape(n, n, 3)
    marks = {place: square.mark for place, square in squares.items()}

    seen = _read_regions(pixels, lattice, board, colours)
    if seen.by_lines and list(marks.values()).count("unclear") > n:
        raise InputError("many squares hold something other than a mark, as those of a Sudoku do")
    grid = [[seen.regions[r, c] for c in range(n)] for r in range(n)]
    problem = regions_puzzle(grid, request.setup)
    return Reading(
        problem,
        "a screenshot",
        (*_remarks_on_regions(seen, request), *_remarks_on_marks(marks, request)),
        moves=tuple(_MOVES[mark](*square) for square, mark in marks.items() if mark in _MOVES),
        drawing=_drawing(problem, marks),
    )


def _read_regions(pixels: Array, lattice: Lattice, board: Array, colours: Array) -> _SeenRegions:
    """Check the frame, and read the regions by their colours or else by their thick lines."""
    has_no_colours = is_colourless(colours)
    if has_no_colours and is_dark(colours):
        pixels = 255 - pixels
        board = 255 - board
        colours = 255 - colours
    widths = line_widths(board, colours)
    ways = ways_to_pick_thick_lines(widths) if has_no_colours else []
    style = Style(
        colours,
        ink=float(np.quantile(board.mean(axis=2), 0.005)),
        thin=max(0, float(np.quantile(list(widths.values()), 0.3))) / SIDE,
        is_colourless=has_no_colours,
    )
    has_frame = is_framed(pixels, lattice, style)
    try:
        if ways:
            regions = regions_by_lines(len(colours), ways)
        else:
            regions = regions_by_colour(colours, widths, may_be_cut=not has_frame)
    except InputError as error:
        if has_frame:
            raise
        raise InputError(f"{error}; {MAY_BE_CUT}") from None
    return _SeenRegions(regions, bool(ways), has_frame)


def _remarks_on_regions(seen: _SeenRegions, request: Request) -> list[str]:
    """Say what was assumed, because the picture does not show it."""
    remarks = []
    if not seen.is_framed:
        remarks.append("taken as whole though its frame is cropped")
    if seen.by_lines:
        remarks.append("read by its thick lines")
        if request.setup.stars is None:
            remarks.append("assuming 1 star (give --stars K for more)")
    return remarks


def _remarks_on_marks(marks: dict[Square, Mark], request: Request) -> list[str]:
    """Name the marks that are unclear. If the moves are wanted, refuse them."""
    unclear = [square_name(square) for square, mark in marks.items() if mark == "unclear"]
    if not unclear:
        return []
    names = shorten(" ".join(unclear))
    if request.takes_moves:
        raise InputError(
            f"what is on {names} is neither plainly a piece nor a cross; export the puzzle, "
            "and give your moves with --place and --block"
        )
    return [f"ignoring what is on {names}"]


def _drawing(problem: AnyProblem, marks: dict[Square, Mark]) -> str:
    """Draw the regions and marks in text, for the user to hold against the picture."""
    cells = {}
    for rule in problem.constraints:
        if isinstance(rule, Region):
            for square in rule.members:
                cells[square] = rule.name + _SIGNS.get(marks[square], " ")
    n = problem.layout.rows
    lines = [" ".join(cells[r, c] for c in range(n)).rstrip() for r in range(n)]
    if any(mark in _SIGNS for mark in marks.values()):
        lines.append("* a piece   - a cross")
    return "\n".join(f"  {line}" for line in lines)

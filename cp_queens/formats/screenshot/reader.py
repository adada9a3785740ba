"""Reads a puzzle, and the player's moves, from the bytes of a screenshot.

The picture is decoded, the board is cut out of it, each square gives its colour and its mark, and
the colours give the regions. A stage that is in doubt refuses. Only what is seen decides: no
solver is asked.
"""

import numpy as np

from cp_queens.errors import InputError, shorten
from cp_queens.formats.reading import Reading, Request, regions_puzzle
from cp_queens.formats.screenshot.boards import board_in
from cp_queens.formats.screenshot.decoding import decode
from cp_queens.formats.screenshot.lines import line_widths
from cp_queens.formats.screenshot.marks import SIDE, Mark
from cp_queens.formats.screenshot.regions import regions_by_colour
from cp_queens.formats.screenshot.squares import read_squares
from cp_queens.problems.board import Square
from cp_queens.problems.problem import AnyProblem
from cp_queens.problems.rules import Block, Place, Region

_MOVES: dict[Mark, type[Place | Block]] = {"crown": Place, "cross": Block}
_SIGNS: dict[Mark, str] = {"crown": "*", "cross": "-"}


def read_screenshot(content: bytes, request: Request) -> Reading:
    """Return the puzzle that a picture shows, with the player's marks as its moves."""
    board = board_in(decode(content))
    n = len(board) // SIDE
    squares = read_squares(board)
    colours = np.array([seen.colour for seen in squares.values()]).reshape(n, n, 3)
    regions = regions_by_colour(colours, line_widths(board, colours))
    grid = [[regions[r, c] for c in range(n)] for r in range(n)]
    problem = regions_puzzle(grid, request.setup)

    marks = {square: seen.mark for square, seen in squares.items()}
    return Reading(
        problem,
        "a screenshot",
        _remarks_on_marks(marks, request),
        moves=tuple(_MOVES[mark](*square) for square, mark in marks.items() if mark in _MOVES),
        drawing=_drawing(problem, marks),
    )


def _remarks_on_marks(marks: dict[Square, Mark], request: Request) -> tuple[str, ...]:
    """Name the marks that are unclear. If the moves are wanted, refuse them."""
    unclear = [f"{r},{c}" for (r, c), mark in marks.items() if mark == "unclear"]
    if not unclear:
        return ()
    names = shorten(" ".join(unclear))
    if request.takes_moves:
        raise InputError(
            f"what is on {names} is neither plainly a crown nor a cross; export the puzzle, "
            "and give your moves with --place and --block"
        )
    return (f"ignoring what is on {names}",)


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
        lines.append("* a crown   - a cross")
    return "\n".join(f"  {line}" for line in lines)

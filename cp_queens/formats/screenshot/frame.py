"""Tells a whole board from a part of one, by its size and by what lies along its four sides.

A board that is cut along the line under a row and the line beside a column is still square. It
gives itself away by that line, which is thick only in places or has more squares beyond it, or
by the wide margin that is left on the other sides.
"""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.linalg import norm

from cp_queens.errors import InputError
from cp_queens.formats.screenshot.arrays import Array
from cp_queens.formats.screenshot.lattice import Axis, Lattice

MAY_BE_CUT = "the board may be cut off, as the picture lacks a part of its frame"

# In squares:
MARGIN = 0.1  # less room than this beside the board may be all frame
_CLOSE_CROP = 0.3  # the most room that is left by someone who crops a picture to its board
_DEEPEST_CROP = 0.16  # how much of its outer squares a whole board may have lost

_SMALLEST_SQUARE = 14  # in pixels
_SIZES = range(4, 27)

_Side: TypeAlias = Literal[
    "margin",  # the picture goes on beyond the board
    "frame",  # it ends on a line that is thick all along
    "bare",  # it ends on a thin line, or on none
    "inner",  # it ends on a line like those inside a board
    "covered",  # it goes on, but the board ends on such a line
]


class Style(NamedTuple):
    """How a board is drawn, as far as that is needed to recognise its frame."""

    colours: Array  # of its squares
    ink: float  # the brightness of its darkest lines
    thin: float  # the width of a thin line, in squares
    is_colourless: bool


def check_size(board: Lattice, height: int, width: int) -> None:
    """Refuse a board that lacks a row, a column or a part of one, or that is too small."""
    for side, room in _rooms(board, height, width).items():
        if room < -_DEEPEST_CROP:
            raise InputError(f"the board is cut off at the {side}")
    n = board.rows.squares
    if n != board.columns.squares:
        raise InputError(
            f"the board shows {n} by {board.columns.squares} squares, so it is cut off, "
            "covered or not square"
        )
    if n not in _SIZES:
        raise InputError(f"a board in a picture has {_SIZES[0]} to {_SIZES[-1]} rows, not {n}")
    if min(board.rows.pitch, board.columns.pitch) < _SMALLEST_SQUARE:
        raise InputError(f"the squares are under {_SMALLEST_SQUARE} pixels wide: too small to read")


def is_framed(pixels: Array, board: Lattice, style: Style) -> bool:
    """Tell whether two opposite sides are seen to be the ends of the board.

    If they are not, the picture must be cropped to the board all round, or it is refused.
    """
    top_and_bottom = _sides(pixels, board.rows, board.columns, style)
    turned = style._replace(colours=style.colours.swapaxes(0, 1))
    left_and_right = _sides(pixels.swapaxes(0, 1), board.columns, board.rows, turned)
    sides = top_and_bottom | left_and_right
    if "covered" in sides:
        raise InputError(MAY_BE_CUT)

    # Beside an inner line, what looks like a frame may be a thick line between regions.
    ends = {"margin"} if "inner" in sides else {"margin", "frame"}
    if top_and_bottom <= ends or left_and_right <= ends:
        return True

    rooms = np.array(list(_rooms(board, *pixels.shape[:2]).values()))
    if board.rows.squares == _SIZES[0]:
        # Hardly any puzzle is so small, but a part of any is. It must fill the picture exactly.
        is_cropped = sides == {"bare"} and np.abs(rooms).max() < 0.04
    else:
        is_cropped = "inner" not in sides and rooms.max() < _CLOSE_CROP
    if not is_cropped:
        raise InputError(MAY_BE_CUT)
    return False


def _rooms(board: Lattice, height: int, width: int) -> dict[str, float]:
    """Return how far the picture goes on beyond each side of the board, in squares."""
    rows, columns = board.rows, board.columns
    return {
        "top": rows.start / rows.pitch,
        "bottom": (height - rows.end) / rows.pitch,
        "left": columns.start / columns.pitch,
        "right": (width - columns.end) / columns.pitch,
    }


def _sides(pixels: Array, rows: Axis, columns: Axis, style: Style) -> set[_Side]:
    """Return what lies along the top and the bottom of the board."""
    upside_down = style._replace(colours=style.colours[::-1])
    return {
        _top_side(pixels, rows, columns, style),
        _top_side(pixels[::-1], rows.mirrored(len(pixels)), columns, upside_down),
    }


def _top_side(pixels: Array, rows: Axis, columns: Axis, style: Style) -> _Side:
    """Classify the top of the board, from a cross-section of the line above each square."""
    first = max(0, round(rows.start - 0.15 * rows.pitch))
    last = max(1, round(rows.start + 0.13 * rows.pitch))
    shares = np.array([0.2, 0.25, 0.3, 0.7, 0.75, 0.8])  # clear of the middle, where marks are
    x = (columns.lines[:-1, None] + columns.pitch * shares).astype(int)
    sections = np.median(pixels[first:last].take(x, axis=1, mode="clip"), axis=2)

    widths = _widths(sections, style.colours[0], style.ink)
    is_uneven = np.ptp(widths) > max(0.6, 0.3 * widths.max())
    is_thick = widths.min() > 1.2 * style.thin * rows.pitch + 0.3
    if rows.start > MARGIN * rows.pitch:
        # Paper that covers a board without colours looks like a margin, but for the line.
        is_covered = style.is_colourless and is_uneven and not is_thick
        return "covered" if is_covered else "margin"
    if is_uneven:
        return "inner"
    if is_thick:
        return "frame"
    if _has_squares_beyond(sections, style.colours[0]):
        return "inner"
    return "bare"


def _widths(sections: Array, colours: Array, ink: float) -> Array:
    """Return the width in pixels of the line above each square that is plainly lighter than it."""
    paper = colours.mean(axis=1)
    ink = min(ink, sections.mean(axis=2).min())
    is_light = paper > ink + 30
    if not is_light.any():
        return np.zeros(1)
    darkness = (paper - sections.mean(axis=2))[:, is_light] / (paper[is_light] - ink)
    return np.asarray(np.where(darkness > 0.1, darkness, 0).sum(axis=0))  # less is noise


def _has_squares_beyond(sections: Array, colours: Array) -> bool:
    """Tell whether the colours of the squares come back beyond the line, for many of them."""
    distances = norm(sections - colours, axis=2)
    at_line = distances.max(axis=0)
    comes_back = (at_line > 40) & (distances[0] < np.minimum(at_line / 3, 30))
    return bool(comes_back.mean() > 0.4)

"""Tells a whole board from a part of one, by what lies along its four sides.

A board that is cut along the line under a row and the line beside a column is still square, so
counting its squares does not show that anything is missing.
"""

from typing import Literal, TypeAlias

import numpy as np

from cp_queens.errors import InputError
from cp_queens.formats.screenshot.arrays import Array
from cp_queens.formats.screenshot.lattice import Axis, Lattice

MARGIN = 0.1  # of a square: less room than this beside the board may be all frame

_Side: TypeAlias = Literal[
    "margin",  # the picture goes on beyond the board
    "frame",  # it ends on a line that is thick all along
    "thin",  # it ends on a thin line, or on none
    "uneven",  # it ends on a line that is thick in places, as those inside a board are
]


def check_frame(grey: Array, board: Lattice) -> None:
    """Refuse the board unless two opposite sides are seen to be its ends."""
    rows, columns = board.rows, board.columns
    top_and_bottom = _sides(grey, rows, columns)
    left_and_right = _sides(grey.T, columns, rows)
    sides = top_and_bottom | left_and_right

    height, width = grey.shape
    gaps = np.abs([rows.start, columns.start, height - rows.end, width - columns.end])
    if sides == {"thin"} and gaps.max() < max(2, 0.03 * rows.pitch):
        return  # it has no frame, and fills the picture exactly
    # Beside an uneven side, what looks like a frame may be a thick line between regions.
    ends = {"margin"} if "uneven" in sides else {"margin", "frame"}
    if not top_and_bottom <= ends and not left_and_right <= ends:
        raise InputError("the board may be cut off, as the picture lacks a part of its frame")


def _sides(grey: Array, rows: Axis, columns: Axis) -> set[_Side]:
    """Return what lies along the top and the bottom of the board."""
    top, *inner, bottom = _line_widths(grey, rows, columns)
    thin = float(np.quantile(inner, 0.3))
    room_above = rows.start / rows.pitch
    room_below = (len(grey) - rows.end) / rows.pitch
    return {_side(room_above, top, thin), _side(room_below, bottom, thin)}


def _line_widths(grey: Array, rows: Axis, columns: Axis) -> list[Array]:
    """Return the width in pixels of each horizontal line, at the middle of each column."""
    middles = columns.lines[:-1, None] + columns.pitch * np.linspace(0.3, 0.7, 5)
    profiles = np.median(grey[:, middles.astype(int)], axis=2)
    paper = np.quantile(profiles[max(0, round(rows.start)) : round(rows.end)], 0.3, axis=0)
    ink = (1 - profiles / (0.8 * paper + 1)).clip(0)
    reach = 0.15 * rows.pitch
    return [ink[max(0, round(y - reach)) : round(y + reach)].sum(axis=0) for y in rows.lines]


def _side(room: float, widths: Array, thin: float) -> _Side:
    """Classify a side by the room beyond it, in squares, and the widths of the line along it."""
    if room > MARGIN:
        return "margin"
    if np.ptp(widths) > max(0.6, 0.3 * widths.max()):
        return "uneven"
    if widths.min() > 1.2 * thin + 0.3:
        return "frame"
    return "thin"

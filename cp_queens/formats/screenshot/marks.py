"""Recognises a player's mark on one square, by its shape."""

from typing import Literal, TypeAlias

import numpy as np
from numpy.linalg import norm
from scipy import ndimage

from cp_queens.formats.screenshot.arrays import Array

Mark: TypeAlias = Literal["none", "crown", "cross", "unclear"]

SIDE = 48  # every square is scaled to so many pixels
INSET = SIDE // 8  # the lines reach no further into a square
INNER = SIDE - 2 * INSET  # the side of what is left, which is all that this file looks at
_CENTRE = np.s_[INNER // 3 : -INNER // 3, INNER // 3 : -INNER // 3]


def mark_on(square: Array, colour: Array, tolerance: float) -> Mark:
    """Return the mark on a square of that colour. Noise strays from it by up to `tolerance`."""
    ink = norm(square - colour, axis=2)
    shape = _shape(ink, tolerance)
    if not shape[_CENTRE].any():
        return "none"
    box = ndimage.find_objects(shape.astype(int))[0]
    height, width = shape[box].shape
    if not _is_central(*box) or not 0.5 < height / width < 1.7:
        return "unclear"

    # JPEG blurs a gold crown to a blot, as it is about as bright as its square.
    is_gold = _is_gold(square[shape].mean(axis=0), colour)
    if max(height, width) < 0.25 * SIDE:  # a dot, or a cross that is blurred into one
        return "unclear" if is_gold else "cross"
    if _is_symmetric(shape[box]):
        if _is_cross(ink[box]):
            return "cross"
        if _is_crown(shape[box]):
            return "crown"
    if is_gold and shape[box].mean() > 0.4:
        return "crown"
    return "unclear"


def mark_under_stripes(square: Array, colour: Array, stripe: Array, tolerance: float) -> Mark:
    """Return the mark on a square that has stripes of the colour `stripe` drawn over it."""
    towards_stripe = stripe - colour
    share = (square - colour) @ towards_stripe / (towards_stripe @ towards_stripe)
    without_stripes = square - share.clip(-0.3, 1.3)[..., None] * towards_stripe
    mark = mark_on(without_stripes, colour, 1.3 * tolerance)

    # A crown as red as the stripes has gone with them. It is broader, so it survives an erosion.
    broad = np.argwhere(ndimage.binary_erosion(share > 0.7, np.ones((4, 11))))
    if mark == "crown" or not len(broad):
        return mark
    is_central = np.abs(broad - INNER / 2).max() < INNER / 3
    if is_central and mark != "cross":
        return "crown"
    return "unclear"


def _shape(ink: Array, tolerance: float) -> Array:
    """Return which pixels belong to a mark, given how far each is from the square's colour."""
    strongest = ink[_CENTRE].max()
    if strongest < 1.75 * tolerance:
        return np.zeros(ink.shape, bool)
    labels, _ = ndimage.label(ink > min(strongest / 2, 4 * tolerance), np.ones((3, 3)))
    is_kept = np.bincount(labels.ravel()) > 3  # a speck is noise
    is_kept[0] = False  # the background
    # What only reaches in from the edge is a line, or a region's letter.
    at_edge = [labels[0], labels[-1], labels[:, 0], labels[:, -1]]
    is_kept[np.setdiff1d(at_edge, labels[_CENTRE])] = False
    return np.asarray(is_kept[labels])


def _is_central(rows: slice, columns: slice) -> bool:
    """Tell whether a box is in the middle of the square. A glyph may sit a little high or low."""
    off_down = abs(rows.start + rows.stop - INNER) / 2
    off_across = abs(columns.start + columns.stop - INNER) / 2
    return bool(off_down < 0.16 * SIDE and off_across < 0.1 * SIDE)


def _is_gold(mark_colour: Array, square_colour: Array) -> bool:
    """Tell whether a mark is yellower than its square, rather than just darker or lighter."""
    change = mark_colour - square_colour
    red, green, blue = change
    is_warm = mark_colour[0] > mark_colour[2]
    return bool(is_warm and (red + green) / 2 - blue > 0.4 * norm(change))


def _coordinates(box: Array) -> tuple[Array, Array]:
    """Return y and x of each pixel, from -1 at the top or left to 1 at the bottom or right."""
    height, width = box.shape
    y, x = np.meshgrid(np.linspace(-1, 1, height), np.linspace(-1, 1, width), indexing="ij")
    return y, x


def _is_symmetric(shape: Array) -> bool:
    """Tell whether a shape is its own mirror image, to within a pixel."""
    mirrored = ndimage.binary_dilation(shape[:, ::-1])
    return bool((shape & mirrored).sum() >= 0.8 * shape.sum())


def _is_cross(ink: Array) -> bool:
    """Tell whether the ink lies on the two diagonals, with notches between the arms."""
    y, x = _coordinates(ink)
    above = ink[(y < -0.7) & (abs(x) < 0.25)].mean()
    below = ink[(y > 0.7) & (abs(x) < 0.25)].mean()
    beside = ink[(abs(x) > 0.7) & (abs(y) < 0.25)].mean()
    on_diagonals = ink[abs(abs(x) - abs(y)) < 0.2].mean()
    return bool(max(above, below, beside) < 0.6 * on_diagonals)


def _is_crown(shape: Array) -> bool:
    """Tell whether a shape has a broad base, and points on top."""
    y, _ = _coordinates(shape)
    has_base = shape[y[:, 0] > 0.7].mean(axis=1).max() > 0.55
    has_points = shape[y < -0.3].mean() < 0.6
    return bool(has_base and has_points and shape.shape[1] > 0.27 * SIDE)

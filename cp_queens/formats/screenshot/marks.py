"""Recognises a player's mark on one square, by its shape."""

from typing import Literal, TypeAlias

import numpy as np
from numpy.linalg import norm
from scipy import ndimage

from cp_queens.formats.screenshot.arrays import Array

Mark: TypeAlias = Literal["none", "piece", "cross", "unclear"]

SIDE = 48  # every square is scaled to so many pixels
INSET = SIDE // 8  # the lines reach no further into a square
INNER = SIDE - 2 * INSET  # the side of what is left, which is all that this file looks at
CORNERS = (np.s_[:4, :4], np.s_[:4, -4:], np.s_[-4:, :4], np.s_[-4:, -4:])
_CENTRE = np.s_[INNER // 3 : -INNER // 3, INNER // 3 : -INNER // 3]


def mark_on(square: Array, colour: Array, tolerance: float) -> Mark:
    """Return the mark on a square of that colour. Noise strays from it by up to `tolerance`."""
    ink = norm(square - colour, axis=2)
    shape = _shape(ink, tolerance)
    if not shape[_CENTRE].any():
        return "unclear" if _surrounds_centre(ink > 2 * tolerance) else "none"
    box = ndimage.find_objects(shape.astype(int))[0]
    height, width = shape[box].shape
    if not _is_central(*box) or not 0.5 < height / width < 1.7:
        return "unclear"

    outline = shape[box]
    size = max(height, width) / SIDE
    if size > 0.22 and _is_star(outline):
        return "piece"
    if size > 0.35 and _is_star(_filled_across_gaps(outline)):
        return "piece"
    # JPEG blurs a gold piece to a blot, as it is about as bright as its square.
    is_gold = _is_gold(square[shape].mean(axis=0), colour)
    if size < 0.25:  # a dot, or a cross that is blurred into one
        return "unclear" if is_gold else "cross"
    if _symmetry(outline) >= 0.8:
        if _is_cross(ink[box], outline):
            return "cross"
        if _is_crown(outline) or _is_large_piece(outline):
            return "piece"
    if is_gold and outline.mean() > 0.4:
        return "piece"
    return "unclear"


def mark_under_stripes(square: Array, colour: Array, stripe: Array, tolerance: float) -> Mark:
    """Return the mark on a square that has stripes of the colour `stripe` drawn over it."""
    towards_stripe = stripe - colour
    share = (square - colour) @ towards_stripe / (towards_stripe @ towards_stripe)
    without_stripes = square - share.clip(-0.3, 1.3)[..., None] * towards_stripe
    mark = mark_on(without_stripes, colour, 1.3 * tolerance)

    # A crown as red as the stripes has gone with them. It is broader, so it survives an erosion.
    broad = np.argwhere(ndimage.binary_erosion(share > 0.7, np.ones((4, 11))))
    if mark == "piece" or not len(broad):
        return mark
    is_central = np.abs(broad - INNER / 2).max() < INNER / 3
    if is_central and mark != "cross":
        return "piece"
    return "unclear"


def _shape(ink: Array, tolerance: float) -> Array:
    """Return which pixels belong to a mark, given how far each is from the square's colour."""
    is_inked = ink >= 1.75 * tolerance
    if not is_inked.any():
        return is_inked
    labels, _ = ndimage.label(_filled(is_inked), np.ones((3, 3)))
    is_central = np.isin(labels, labels[_CENTRE]) & is_inked
    if not is_central.any():
        return is_central
    # A blurred edge lies where the ink is half as strong as it gets.
    threshold = min(ink[is_central].max() / 2, 4 * tolerance)
    labels, _ = ndimage.label(_filled(ink > threshold), np.ones((3, 3)))
    is_kept = np.bincount(labels.ravel()) > 3  # a speck is noise
    is_kept[0] = False  # the background
    # What only reaches in from the edge is a line, or a region's letter.
    at_edge = [labels[0], labels[-1], labels[:, 0], labels[:, -1]]
    is_kept[np.setdiff1d(at_edge, labels[_CENTRE])] = False
    return np.asarray(is_kept[labels])


def _filled(is_inked: Array) -> Array:
    """Fill in what is drawn in outline, but for a box through the corners, such as a cursor."""
    outline = is_inked.copy()
    for corner in CORNERS:
        outline[corner] = False
    # A large ring leaves this part of the square at the middle of each side, so close it there.
    outline = np.pad(outline, 1)
    middle = slice(INNER // 4, -INNER // 4)
    outline[[0, -1], middle] = True
    outline[middle, [0, -1]] = True
    return np.asarray(is_inked | ndimage.binary_fill_holes(outline)[1:-1, 1:-1])


def _filled_across_gaps(shape: Array) -> Array:
    """Fill in a thin outline that is broken for a pixel or two."""
    widened = ndimage.binary_dilation(np.pad(shape, 2), np.ones((3, 3)))
    inside = ndimage.binary_fill_holes(widened) & ~widened
    return np.asarray(shape | ndimage.binary_dilation(inside, iterations=3)[2:-2, 2:-2])


def _surrounds_centre(is_inked: Array) -> bool:
    """Tell whether there is ink on the way from the centre to each corner, as of a broken ring."""
    steps = np.arange(3, INNER // 2)
    return all(np.rot90(is_inked, turns)[steps, steps].any() for turns in range(4))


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


def _symmetry(shape: Array) -> float:
    """Return the share of a shape that lies within a pixel of its mirror image."""
    mirrored = ndimage.binary_dilation(shape[:, ::-1])
    return float((shape & mirrored).sum() / shape.sum())


def _is_star(shape: Array) -> bool:
    """Tell whether a shape has five points, one of them upward, with a notch between each two."""
    height, width = shape.shape
    # Such a star reaches 1 above its centre, 0.81 below it, and 0.95 to either side.
    angles = np.radians(np.arange(0, 360, 36))
    radii = np.tile([0.55, 0.78], 5)  # into a point, and into a notch
    rows = (1 - radii * np.cos(angles)) / 1.81 * height
    columns = (0.95 + radii * np.sin(angles)) / 1.9 * width
    is_inked = shape[rows.astype(int), columns.astype(int)]
    y, x = _coordinates(shape)
    in_top_corners = shape[(y < -0.6) & (abs(x) > 0.45)]  # where a blurred cross has its arms
    return bool(is_inked[0::2].all() and not is_inked[1::2].any() and in_top_corners.mean() < 0.1)


def _is_cross(ink: Array, shape: Array) -> bool:
    """Tell whether the ink lies on the two diagonals, with notches between the arms."""
    if shape.mean() > 0.7 and min(shape.shape) > SIDE / 2:
        return False  # a large piece that is drawn in outline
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


def _is_large_piece(shape: Array) -> bool:
    """Tell whether a shape is a solid figure, such as a cat's face, of half the square or more.

    A fat cross is none, as it has a notch below. Nor is a box, which may be shading.
    """
    if min(shape.shape) < SIDE / 2 or _symmetry(shape) < 0.9:
        return False
    y, x = _coordinates(shape)
    is_solid = shape.mean() > 0.45 and shape[(y > 0.6) & (abs(x) < 0.2)].mean() > 0.7
    is_box = shape[(abs(y) > 0.75) & (abs(x) > 0.75)].mean() > 0.7
    return bool(is_solid and not is_box)

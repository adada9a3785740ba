"""Finds the board in a picture, checks that all of it is there, and cuts it out."""

import math

import numpy as np
from PIL import Image

from cp_queens.errors import InputError
from cp_queens.formats.screenshot.arrays import Array
from cp_queens.formats.screenshot.frame import MARGIN, check_frame
from cp_queens.formats.screenshot.lattice import Axis, Lattice, find_lattices
from cp_queens.formats.screenshot.marks import SIDE

_SEARCHED_PIXELS = 1500**2
_SMALLEST_SQUARE = 14  # in pixels
_SIZES = range(4, 27)


def board_in(image: Image.Image) -> Array:
    """Return the pixels of the board alone, scaled so that a square is SIDE pixels wide."""
    largest, *others = _lattices(image)
    pixels = np.asarray(image)
    rows = _extend(pixels, largest.rows, largest.columns, ("top", "bottom"))
    columns = _extend(pixels.swapaxes(0, 1), largest.columns, rows, ("left", "right"))
    board = Lattice(rows, columns, largest.patch_area)
    for other in others:
        if not other.overlaps(board) and other.patch_area > board.patch_area / 2:
            raise InputError("the picture has several boards; crop it to one")
    _check_size(board)
    check_frame(np.asarray(image.convert("L")), board)
    return _cut_out(image, board)


def _lattices(image: Image.Image) -> list[Lattice]:
    """Return the lattices, largest first. A large picture is first searched at a smaller scale."""
    coarse = math.ceil(math.sqrt(image.width * image.height / _SEARCHED_PIXELS))
    finer = math.ceil(coarse / 2)
    for scale in sorted({coarse, finer}, reverse=True):
        if lattices := find_lattices(image, scale):
            return lattices
    raise InputError("no board was found: a grid of coloured squares, with lines between them")


def _extend(pixels: Array, rows: Axis, columns: Axis, sides: tuple[str, str]) -> Axis:
    """Add the rows above and below in which no patch was found, but the lines go on."""
    contrasts = [_row_contrast(pixels, top, rows.pitch, columns) for top in rows.lines[:-1]]
    faintest = max(8, min(contrasts) / 3)
    for side in sides:
        while rows.start > MARGIN * rows.pitch:
            top = rows.start - rows.pitch
            if _row_contrast(pixels, top, rows.pitch, columns) <= faintest:
                break
            rows = Axis(top, rows.pitch, rows.squares + 1)
        if rows.start < -0.1 * rows.pitch:
            raise InputError(f"the board is cut off at the {side}")
        # Upside down, the same steps serve the other side. The second turn undoes the first.
        pixels = pixels[::-1]
        rows = rows.mirrored(len(pixels))
    return rows


def _row_contrast(pixels: Array, top: float, height: float, columns: Axis) -> float:
    """Return how plainly the fainter of the lines between columns cross a row of squares."""
    first = max(0, round(top + 0.15 * height))
    last = max(1, round(top + 0.85 * height))
    strip = pixels[first:last]
    profile = np.median(strip[:: 1 + len(strip) // 30], axis=0)
    reach = 0.14 * columns.pitch
    changes = []
    for line in columns.lines[1:-1]:
        around = profile[max(0, round(line - reach)) : round(line + reach)]
        changes.append(np.ptp(around, axis=0).max())
    if not changes:
        return 0
    contrast = float(np.quantile(changes, 0.2))
    if last <= 0.15 * height:  # JPEG echoes the lines a little way into a margin
        return contrast / 2
    return contrast


def _check_size(board: Lattice) -> None:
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


def _cut_out(image: Image.Image, board: Lattice) -> Array:
    rows, columns = board.rows, board.columns
    box = (
        max(columns.start, 0),
        max(rows.start, 0),
        min(columns.end, image.width),
        min(rows.end, image.height),
    )
    size = (SIDE * columns.squares, SIDE * rows.squares)
    return np.asarray(image.resize(size, Image.Resampling.HAMMING, box), dtype=np.float32)

"""Finds the boards among the lattices in a picture, and cuts them out."""

import math

import numpy as np
from PIL import Image

from cp_queens.errors import InputError
from cp_queens.formats.screenshot.arrays import Array
from cp_queens.formats.screenshot.frame import MARGIN
from cp_queens.formats.screenshot.lattice import Axis, Lattice, find_lattices
from cp_queens.formats.screenshot.lines import is_dark, line_widths, ways_to_pick_thick_lines
from cp_queens.formats.screenshot.marks import SIDE

_SEARCHED_PIXELS = 1500**2


def find_boards(image: Image.Image) -> list[Lattice]:
    """Return the boards in reading order, whole or not, but for small examples.

    A large picture is first searched at a smaller scale.
    """
    pixels = np.asarray(image)
    coarse = math.ceil(math.sqrt(image.width * image.height / _SEARCHED_PIXELS))
    finer = math.ceil(coarse / 2)
    for scale in sorted({coarse, finer}, reverse=True):
        if boards := _boards_among(find_lattices(image, scale), pixels):
            largest = max(boards, key=lambda board: board.area)
            return _in_reading_order([each for each in boards if not _is_example(each, largest)])
    raise InputError(
        "no board was found: a grid of squares, with colours or thick lines to show its regions"
    )


def cut_out(pixels: Array, board: Lattice) -> Array:
    """Return the pixels of the board alone, scaled so that a square is SIDE pixels wide.

    Where the board reaches beyond the picture, the outermost pixels are repeated.
    """
    rows, columns = board.rows, board.columns
    top = math.floor(rows.start)
    left = math.floor(columns.start)
    part = pixels.take(np.arange(top, math.ceil(rows.end) + 1), axis=0, mode="clip")
    part = part.take(np.arange(left, math.ceil(columns.end) + 1), axis=1, mode="clip")
    box = (columns.start - left, rows.start - top, columns.end - left, rows.end - top)
    size = (SIDE * columns.squares, SIDE * rows.squares)
    scaled = Image.fromarray(part).resize(size, Image.Resampling.HAMMING, box)
    return np.asarray(scaled, dtype=np.float32)


def _boards_among(lattices: list[Lattice], pixels: Array) -> list[Lattice]:
    """Return one lattice for each board, at its full extent. The best-fitted ones come first."""
    boards: list[Lattice] = []
    for lattice in lattices:
        if any(lattice.overlaps(board) or lattice.area < board.area / 10 for board in boards):
            continue
        rows = _extend(pixels, lattice.rows, lattice.columns)
        columns = _extend(pixels.swapaxes(0, 1), lattice.columns, rows)
        extended = Lattice(rows, columns, lattice.patch_area)
        if any(extended.overlaps(other) for other in lattices if _is_another(other, lattice)):
            extended = lattice  # the lines that seemed to go on were those of the next board
        is_new = not any(extended.overlaps(board) for board in boards)
        if is_new and _shows_regions(pixels, extended):
            boards.append(extended)
    return boards


def _is_another(other: Lattice, lattice: Lattice) -> bool:
    """Tell whether `other` is a grid of its own, rather than a further part of the same one."""
    is_large = other.area > lattice.area / 4
    return is_large and not lattice.overlaps(other) and not lattice.is_in_step(other)


def _shows_regions(pixels: Array, lattice: Lattice) -> bool:
    """Tell whether a lattice has colours or thick lines, as a keyboard or a table does not."""
    y = lattice.rows.lines[:-1] + 0.22 * lattice.rows.pitch  # clear of the lines and most marks
    x = lattice.columns.lines[:-1] + 0.22 * lattice.columns.pitch
    colours = pixels.take(y.astype(int), 0, mode="clip").take(x.astype(int), 1, mode="clip")
    if np.ptp(colours, axis=(0, 1)).max() > 20:
        return True
    board = cut_out(pixels, lattice)
    paper = np.broadcast_to(np.median(colours, axis=(0, 1)), colours.shape)
    if is_dark(paper):
        board, paper = 255 - board, 255 - paper
    return bool(ways_to_pick_thick_lines(line_widths(board, paper)))


def _is_example(board: Lattice, largest: Lattice) -> bool:
    """Tell whether a board is much smaller than the largest, and not just by having fewer rows."""
    has_equal_squares = abs(board.rows.pitch / largest.rows.pitch - 1) < 0.1
    least_share = 0.24 if has_equal_squares else 0.5
    return board.area < least_share * largest.area


def _in_reading_order(boards: list[Lattice]) -> list[Lattice]:
    """Sort the boards into lines from the top, and each line from the left."""
    left = sorted(boards, key=lambda board: board.rows.start)
    ordered = []
    while left:
        middle = (left[0].rows.start + left[0].rows.end) / 2
        line = [board for board in left if board.rows.start < middle]
        ordered += sorted(line, key=lambda board: board.columns.start)
        left = left[len(line) :]
    return ordered


def _extend(pixels: Array, rows: Axis, columns: Axis) -> Axis:
    """Add the rows above and below in which no patch was found, but the lines go on."""
    if columns.squares == 1:
        return rows
    strips = [_strip(pixels, top, rows.pitch, 0.15, 0.85) for top in rows.lines[:-1]]
    faintest = max(8, min(_contrast_of_lines(strip, columns) for strip in strips) / 3)
    for _ in ("above", "below"):
        while rows.start > MARGIN * rows.pitch and _has_row_above(pixels, rows, columns, faintest):
            rows = Axis(rows.start - rows.pitch, rows.pitch, rows.squares + 1)
        # Upside down, the same steps serve the other side. The second turn undoes the first.
        pixels = pixels[::-1]
        rows = rows.mirrored(len(pixels))
    return rows


def _has_row_above(pixels: Array, rows: Axis, columns: Axis, faintest: float) -> bool:
    """Tell whether the lines between the columns go on through one more row.

    They must start right at the board, which those of a second board do not. They must stand out
    from what lies between them, which the detail in an advertisement or a text does not.
    """
    top = rows.start - rows.pitch
    if rows.start <= 0.15 * rows.pitch:  # JPEG echoes the lines a little way into a margin
        faintest *= 2
    whole = _strip(pixels, top, rows.pitch, 0.15, 0.85)
    nearest = _strip(pixels, top, rows.pitch, 0.72, 0.87)
    of_lines = _contrast_of_lines(whole, columns)
    if of_lines <= faintest or _contrast_of_lines(nearest, columns) <= faintest / 2:
        return False
    inner = columns.lines[1:-1]
    beside_lines = np.concatenate([inner - 0.3 * columns.pitch, inner + 0.3 * columns.pitch])
    return bool(of_lines > 1.5 * np.median(_contrasts(whole, beside_lines, columns.pitch)))


def _strip(pixels: Array, top: float, height: float, start: float, end: float) -> Array:
    """Return the median colour at each x, in a part of a row given as shares of its height."""
    first = max(0, round(top + start * height))
    last = max(first + 1, round(top + end * height))
    strip = pixels[min(first, len(pixels) - 1) : last]
    return np.asarray(np.median(strip[:: 1 + len(strip) // 15], axis=0))


def _contrast_of_lines(strip: Array, columns: Axis) -> float:
    """Return how plainly the fainter of the lines between columns cross a strip."""
    return float(np.quantile(_contrasts(strip, columns.lines[1:-1], columns.pitch), 0.2))


def _contrasts(strip: Array, places: Array, pitch: float) -> Array:
    """Return how much the colour of a strip varies close to each of the places."""
    reach = round(0.14 * pitch)
    around = np.rint(places).astype(int)[:, None] + np.arange(-reach, reach + 1)
    return np.asarray(np.ptp(strip.take(around, axis=0, mode="clip"), axis=1).max(axis=1))

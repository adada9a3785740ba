"""Takes the colour of each square of a board, and the player's mark on it."""

from typing import NamedTuple

import numpy as np
from numpy.linalg import norm

from cp_queens.errors import InputError
from cp_queens.formats.screenshot.arrays import Array
from cp_queens.formats.screenshot.marks import (
    CORNERS,
    INSET,
    SIDE,
    Mark,
    mark_on,
    mark_under_stripes,
)
from cp_queens.problems.board import Square

_RIM = 5  # pixels along the inside of a square's lines, which most marks leave free


class SeenSquare(NamedTuple):
    colour: Array
    mark: Mark


class _Stripes(NamedTuple):
    """The colours of a square that a game has hatched in red, to show a clash."""

    between: Array
    stripe: Array


def read_squares(board: Array) -> dict[Square, SeenSquare]:
    """Return what each square shows, row by row. A square that is covered is refused."""
    n = len(board) // SIDE
    squares = board.reshape(n, SIDE, n, SIDE, 3).swapaxes(1, 2)
    tolerance = 20 + 2 * _noise(squares[:, :, INSET:-INSET, INSET:-INSET])
    seen = {}
    for r, c in np.ndindex(n, n):
        square = _read_square(squares[r, c], tolerance)
        if square is None:
            raise InputError(f"square {r},{c} has no single colour; something may cover it")
        seen[r, c] = square
    return seen


def _noise(squares: Array) -> float:
    """Return how far a typical pixel of the plainer squares is from its square's colour."""
    colours = np.median(squares, axis=(2, 3), keepdims=True)
    deviations = np.median(norm(squares - colours, axis=4), axis=(2, 3))
    return float(np.quantile(deviations, 0.3))


def _read_square(whole: Array, tolerance: float) -> SeenSquare | None:
    """Return what a square shows, or None if no one colour runs round it."""
    square = whole[INSET:-INSET, INSET:-INSET]
    if norm(np.ptp(square, axis=(0, 1))) < tolerance:  # most squares are plain
        return SeenSquare(np.median(square, axis=(0, 1)), "none")
    rims = np.stack([np.rot90(square, turns)[:_RIM, _RIM:].reshape(-1, 3) for turns in range(4)])
    if stripes := _stripes(square, rims, tolerance):
        mark = mark_under_stripes(square, stripes.between, stripes.stripe, tolerance)
        return SeenSquare(stripes.between, mark)

    reach = 1.5 * tolerance
    colour = _common_colour(rims, reach)
    if colour is None or not _reaches_corners(square, colour, reach):
        return _read_round_large_mark(whole, tolerance)
    # Two steps of mean shift bring in the rest of the square, which evens out the noise.
    colour = square[norm(square - colour, axis=2) < reach].mean(axis=0)
    colour = np.median(square[norm(square - colour, axis=2) < reach], axis=0)
    return SeenSquare(colour, mark_on(square, colour, tolerance))


def _read_round_large_mark(whole: Array, tolerance: float) -> SeenSquare | None:
    """Read a square whose mark covers its rim. Its colour is what shows in the four corners."""
    y, x = np.abs(np.indices((SIDE, SIDE)) - (SIDE - 1) / 2) / SIDE
    in_corners = (np.hypot(y, x) > 0.44) & (np.maximum(y, x) < 0.42)
    in_top_left = in_corners[: SIDE // 2, : SIDE // 2]
    corners = np.stack(
        [np.rot90(whole, turns)[: SIDE // 2, : SIDE // 2][in_top_left] for turns in range(4)]
    )
    colour = _common_colour(corners, 1.5 * tolerance)
    if colour is None:
        return None
    colour = np.median(corners[norm(corners - colour, axis=2) < 1.5 * tolerance], axis=0)
    mark = mark_on(whole[INSET:-INSET, INSET:-INSET], colour, tolerance)
    if mark == "none":
        return None
    return SeenSquare(colour, mark)


def _common_colour(parts: Array, reach: float) -> Array | None:
    """Return the colour of most of these pixels, if each of the four parts has some of it."""
    colour: Array = np.median(parts, axis=(0, 1))
    shares = (norm(parts - colour, axis=2) < reach).mean(axis=1)
    if shares.mean() < 0.5 or shares.min() < 0.15:
        return None
    return colour


def _reaches_corners(square: Array, colour: Array, reach: float) -> bool:
    """Tell whether a colour fills much of the corners, as that of a round piece does not."""
    corners = np.stack([square[corner] for corner in CORNERS])
    return bool((norm(corners - colour, axis=3) < reach).mean() > 0.4)


def _stripes(square: Array, rims: Array, tolerance: float) -> _Stripes | None:
    """Return the colours of red stripes, if they cross all four rims of a square."""
    pixels = rims.reshape(-1, 3)
    by_green = pixels[np.argsort(pixels[:, 1])]  # red takes the green out of any colour
    stripe = np.median(by_green[: len(pixels) // 8], axis=0)
    between = np.median(by_green[-len(pixels) // 3 :], axis=0)
    if norm(stripe - between) <= 1.5 * tolerance:
        return None
    red_kept, green_kept, _ = (stripe + 1) / (between + 1)
    if red_kept <= max(green_kept + 0.06, 0.5):
        return None
    is_stripe = norm(rims - stripe, axis=2) < norm(rims - between, axis=2)
    shares = is_stripe.mean(axis=1)
    if shares.min() <= 0.08 or shares.max() >= 0.8:
        return None
    if not _runs_diagonally(norm(square - stripe, axis=2) < norm(square - between, axis=2)):
        return None
    return _Stripes(between, stripe)


def _runs_diagonally(pattern: Array) -> bool:
    """Tell whether a pattern changes along one diagonal much more than along the other.

    Stripes do. A large red piece does not, as it is its own mirror image.
    """
    falling = (pattern[1:, 1:] != pattern[:-1, :-1]).sum()
    rising = (pattern[1:, :-1] != pattern[:-1, 1:]).sum()
    return bool(max(falling, rising) > 1.4 * min(falling, rising))

"""Undoes the two shades that some games give each region, in the pattern of a chessboard."""

import numpy as np
from numpy.linalg import norm

from cp_queens.formats.screenshot.arrays import Array


def is_chequered(colours: Array) -> bool:
    """Tell whether squares are like their diagonal neighbours, and unlike those beside them.

    At least half of all neighbours share a region, so on any other board many are alike.
    """
    even, odd = _neighbours(colours)
    beside = norm(even - odd, axis=1)
    diagonal = [
        norm(colours[1:, 1:] - colours[:-1, :-1], axis=2),
        norm(colours[1:, :-1] - colours[:-1, 1:], axis=2),
    ]
    noise = np.quantile(diagonal, 0.15)
    return bool(np.quantile(beside, 0.15) > 2.5 + 2 * noise)


def in_one_shade(colours: Array) -> Array:
    """Return the colours, with the odd squares brought to the shade of the even ones.

    A shade is a see-through layer of some colour, so `even = gain * odd + offset` within any
    region. Neighbours from two regions do not fit this, and so it is fitted by least median of
    squares, which ignores up to half of the pairs.
    """
    even, odd = _neighbours(colours)

    def offset(gain: float) -> Array:
        return np.asarray(np.median(even - gain * odd, axis=0))

    def misfit(gain: float) -> float:
        errors = norm(even - gain * odd - offset(gain), axis=1)
        return float(np.median(errors) / np.sqrt(gain))  # so that a small gain is not favoured

    gain = min(np.geomspace(0.6, 1 / 0.6, 101), key=misfit)
    return np.where(_is_odd(len(colours))[..., None], gain * colours + offset(gain), colours)


def _is_odd(n: int) -> Array:
    return np.asarray(np.indices((n, n)).sum(axis=0) % 2 == 1)


def _neighbours(colours: Array) -> tuple[Array, Array]:
    """Return the colour of the even square and of the odd square in each pair of neighbours."""
    is_odd = _is_odd(len(colours))[:-1, :, None]
    even = []
    odd = []
    for grid in (colours, colours.swapaxes(0, 1)):
        upper, lower = grid[:-1], grid[1:]
        even.append(np.where(is_odd, lower, upper))
        odd.append(np.where(is_odd, upper, lower))
    return np.reshape(even, (-1, 3)), np.reshape(odd, (-1, 3))

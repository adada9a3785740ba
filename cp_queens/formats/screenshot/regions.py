"""Groups the squares into regions by colour. Thick lines, where a board has them, must agree.

The grouping is single-linkage clustering: two squares are of one colour if a chain of squares
leads from one to the other, each within a tolerance of the last. The tolerance is raised until
the clusters lie well apart, and there is one for each row.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.linalg import norm

from cp_queens.errors import InputError, plural
from cp_queens.formats.reading import connected_parts
from cp_queens.formats.screenshot.arrays import Array, connected_components
from cp_queens.formats.screenshot.chequer import in_one_shade, is_chequered
from cp_queens.formats.screenshot.lines import Pair, Regions, square_name
from cp_queens.problems.board import Square

_TOLERANCES = (3, 5, 8, 12, 17, 24)  # distances in RGB; a noisier picture needs a larger one
_UNDER_POINTER = 0.8  # the share of its brightness that a square usually keeps there


class _Shaded(NamedTuple):
    """A square whose colour is a darker or lighter shade of a neighbour's, as under a pointer."""

    square: Square
    region: int  # the neighbour's
    shade: float  # how much of the neighbour's colour is left in it
    may_join: bool  # no thick line parts them


def is_colourless(colours: Array) -> bool:
    """Tell whether the squares are all of the paper's colour, but for a highlight or two."""
    return len(connected_components(_distances(colours) < 12)) <= 3


def regions_by_colour(colours: Array, widths: dict[Pair, float], *, may_be_cut: bool) -> Regions:
    """Return the region of each square, given the n by n colours and the lines between them.

    A region may be in several parts, unless something else could have split it: a cut through
    the board, two shades that were not matched, or noise.
    """
    has_two_shades = is_chequered(colours)
    if has_two_shades:
        colours = in_one_shade(colours)
    refusal = None
    for tolerance in _TOLERANCES:
        clusters = _clusters(colours, tolerance)
        if clusters is None:
            continue
        must_connect = may_be_cut or has_two_shades or tolerance > 12
        try:
            return _as_regions(clusters, colours, widths, tolerance, must_connect)
        except InputError as error:
            # A small tolerance counts noise as colours, and a large one merges true colours.
            if refusal is None or tolerance <= 8:
                refusal = error
    if refusal is None:
        raise InputError("the colours of the squares are too alike to tell the regions apart")
    raise refusal


def _distances(colours: Array) -> Array:
    """Return the matrix of the distances in RGB between each two squares."""
    listed = colours.reshape(-1, 3)
    return np.asarray(norm(listed[:, None] - listed[None], axis=2))


def _clusters(colours: Array, tolerance: int) -> Regions | None:
    """Return the cluster of each square, or None if two clusters nearly merge."""
    n = len(colours)
    distances = _distances(colours)
    labels = np.zeros(n * n, int)
    for label, members in enumerate(connected_components(distances < tolerance)):
        labels[members] = label
    between_clusters = distances[labels[:, None] != labels[None]]
    if (between_clusters < 1.4 * tolerance).any():
        return None
    return {divmod(index, n): int(label) for index, label in enumerate(labels)}


def _as_regions(
    clusters: Regions, colours: Array, widths: dict[Pair, float], tolerance: int, must_connect: bool
) -> Regions:
    """Put the square under the pointer back in its region, and refuse whatever is in doubt."""
    n = len(colours)
    thin = _thin_lines(clusters, widths)
    shaded = []
    for a, b in widths:
        if clusters[a] == clusters[b]:
            continue
        may_join = thin is None or (a, b) in thin
        for square, neighbour in ((a, b), (b, a)):
            if shade := _shade(colours[square], colours[neighbour], tolerance):
                shaded.append(_Shaded(square, clusters[neighbour], shade, may_join))

    regions = clusters
    if _count(clusters) == n + 1:
        regions = _without_pointer(clusters, shaded)
    if _count(regions) != n:
        found = plural(_count(regions), "colour")
        raise InputError(f"the board has {n} rows but {found}, and it needs one for each row")
    if thin is not None:
        _check_lines(regions, thin)
    _check_strays(regions, shaded, must_connect)
    return regions


def _count(regions: Regions) -> int:
    return len(set(regions.values()))


def _thin_lines(regions: Regions, widths: dict[Pair, float]) -> set[Pair] | None:
    """Return the thin lines, or None if those between regions are not plainly thicker."""
    inside = [width for (a, b), width in widths.items() if regions[a] == regions[b]]
    between = [width for (a, b), width in widths.items() if regions[a] != regions[b]]
    if not inside or not between:
        return None
    thin = np.quantile(inside, 0.8)
    thick = np.quantile(between, 0.25)
    if thick < max(1.3 * thin, thin + 0.4):
        return None
    return {pair for pair, width in widths.items() if width < thin + 0.3 * (thick - thin)}


def _shade(colour: Array, plain: Array, tolerance: int) -> float | None:
    """Return how much of `plain` is left in `colour`, if that is its blend with black or white."""
    for blend in (0, 255):
        towards_plain = plain - blend
        share = float((colour - blend) @ towards_plain / (towards_plain @ towards_plain + 1))
        error = norm(colour - blend - share * towards_plain)
        if 0.55 < share < 0.98 and error < 4 + tolerance:
            return share
    return None


def _without_pointer(clusters: Regions, shaded: list[_Shaded]) -> Regions:
    """Join a square with a colour of its own to a neighbour, if there is just one way to do so."""
    sizes = Counter(clusters.values())
    lone = [each for each in shaded if sizes[clusters[each.square]] == 1]
    by_lines = [each for each in lone if each.may_join]
    by_shade = [each for each in lone if abs(each.shade - _UNDER_POINTER) < 0.025]
    for candidates in (by_lines, by_shade):
        moves = {(each.square, each.region) for each in candidates}
        if len(moves) == 1:
            return clusters | dict(moves)
    return clusters


def _check_lines(regions: Regions, thin: set[Pair]) -> None:
    """Refuse two colours with a thin line between them, if a colour may have misled.

    That is so for a lone square, or if thick lines cut up a colour. Otherwise the line has only
    lost a pixel in scaling.
    """
    parts = connected_parts(regions, lambda a, b: regions[a] == regions[b] and (a, b) in thin)
    is_cut_up = len(parts) > _count(regions)
    lone = {part[0] for part in parts if len(part) == 1}
    for a, b in sorted(thin):
        if regions[a] != regions[b] and (is_cut_up or a in lone or b in lone):
            raise InputError(
                f"{square_name(a)} and {square_name(b)} differ in colour, "
                "but no thick line parts them"
            )


def _check_strays(regions: Regions, shaded: list[_Shaded], must_connect: bool) -> None:
    """Refuse a region in several parts, if it must connect or the pointer may have made one."""
    parts = connected_parts(regions, lambda a, b: regions[a] == regions[b])
    parts_in_region = Counter(regions[part[0]] for part in parts)
    maybe_under_pointer = {
        each.square for each in shaded if each.may_join and abs(each.shade - _UNDER_POINTER) < 0.05
    }
    for part in parts:
        first = part[0]
        if parts_in_region[regions[first]] == 1:
            continue
        if must_connect or (len(part) == 1 and first in maybe_under_pointer):
            raise InputError(f"it is unclear which region {square_name(first)} belongs to")

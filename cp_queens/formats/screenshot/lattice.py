"""Finds the lattices of equal squares in a picture.

Edge detection marks where the colour changes. What is left falls into patches of flat colour.
The square patches that lie side by side form a group, and evenly spaced lines are fitted to each
group by least squares.
"""

from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from cp_queens.formats.screenshot.arrays import Array, connected_components

# The change of colour that counts as an edge. Pale lines need a low one, and noise a high one.
_EDGE_THRESHOLDS = (3, 7, 15, 35)
_LEAST_PATCH_AREA = 30  # in pixels
_MOST_PATCHES = 3000
_LEAST_GROUP = 5  # patches


class Axis(NamedTuple):
    """Evenly spaced lines along one axis of a picture, measured in pixels."""

    start: float
    pitch: float  # from one line to the next
    squares: int

    @property
    def end(self) -> float:
        return self.start + self.pitch * self.squares

    @property
    def lines(self) -> Array:
        return self.start + self.pitch * np.arange(self.squares + 1)

    def mirrored(self, length: int) -> "Axis":
        """Return the same lines, measured from the other end of a picture of that length."""
        return self._replace(start=length - self.end)

    def overlaps(self, other: "Axis") -> bool:
        """Tell whether the two have half a square or more in common."""
        return min(self.end, other.end) - max(self.start, other.start) >= self.pitch / 2

    def is_in_step(self, other: "Axis") -> bool:
        """Tell whether the lines of the other lie where these would go on."""
        steps = (other.start - self.start) / self.pitch
        return bool(abs(steps - round(steps)) < 0.1)


class Lattice(NamedTuple):
    """The lines between the rows of a grid, and those between its columns."""

    rows: Axis
    columns: Axis
    patch_area: float  # of the patches that it was fitted to

    @property
    def area(self) -> float:
        return (self.rows.end - self.rows.start) * (self.columns.end - self.columns.start)

    def overlaps(self, other: "Lattice") -> bool:
        return self.rows.overlaps(other.rows) and self.columns.overlaps(other.columns)

    def is_in_step(self, other: "Lattice") -> bool:
        return self.rows.is_in_step(other.rows) and self.columns.is_in_step(other.columns)


class _Patches(NamedTuple):
    """Square patches of flat colour."""

    centres: Array  # y and x of each
    sides: Array

    def take(self, indices: Array) -> "_Patches":
        return _Patches(self.centres[indices], self.sides[indices])


def find_lattices(image: Image.Image, scale: int) -> list[Lattice]:
    """Return the lattices that show in the picture when it is `scale` times smaller.

    The largest comes first. One grid is usually found several times, at different thresholds.
    """
    pixels = np.asarray(image.reduce(scale))
    edges = np.maximum(_change_from_above(pixels), _change_from_above(pixels.swapaxes(0, 1)).T)
    lattices = []
    for threshold in _EDGE_THRESHOLDS:
        for group in _side_by_side(_square_patches(edges < threshold)):
            for grid in _in_step(group):
                patches = _Patches(grid.centres * scale, grid.sides * scale)
                lattices.append(_fit_lattice(patches, image.height, image.width))
    return sorted(lattices, key=lambda lattice: -lattice.patch_area)


def _change_from_above(pixels: Array) -> Array:
    """Return how much each pixel differs from the one above, in the channel that differs most.

    The change is averaged over five pixels of a row: along a line it adds up, and noise cancels.
    """
    width = pixels.shape[1]
    channels = np.ascontiguousarray(np.moveaxis(pixels, 2, 0), dtype=np.int16)
    change = np.pad(np.diff(channels, axis=1), ((0, 0), (1, 0), (2, 2)))
    total: Array = np.abs(sum(change[..., shift : shift + width] for shift in range(5)))
    return np.asarray(total.max(axis=0) // 5)


def _square_patches(is_flat: Array) -> _Patches:
    """Return the connected areas of flat colour that are about square. A mark may leave a hole."""
    labels, _ = ndimage.label(is_flat)
    areas = np.bincount(labels.ravel())
    areas[0] = 0  # the label of the edges
    count = min(_MOST_PATCHES, (areas >= _LEAST_PATCH_AREA).sum())
    largest = np.argsort(-areas, kind="stable")[:count]
    new_labels = np.zeros(len(areas), np.int32)
    new_labels[largest] = np.arange(1, count + 1)
    boxes = ndimage.find_objects(new_labels.take(labels))

    centres = []
    sides = []
    for area, (rows, columns) in zip(areas[largest], boxes, strict=True):
        height = rows.stop - rows.start
        width = columns.stop - columns.start
        if max(height, width) < 1.3 * min(height, width) and area > 0.4 * height * width:
            centres.append((rows.start + height / 2, columns.start + width / 2))
            sides.append((height + width) / 2)
    return _Patches(np.array(centres).reshape(-1, 2), np.array(sides))


def _side_by_side(patches: _Patches) -> list[_Patches]:
    """Return the groups of patches that are of a size, and next to each other."""
    side = np.maximum.outer(patches.sides, patches.sides)
    down = _differences(patches.centres[:, 0]) / side
    across = _differences(patches.centres[:, 1]) / side
    shorter = np.minimum(down, across)
    longer = np.maximum(down, across)
    are_of_a_size = _differences(patches.sides) / side < 0.25
    are_near = (longer > 0.85) & (longer < 1.7)
    are_in_line = (shorter < 0.2) | (longer - shorter < 0.2)  # straight or diagonally
    groups = connected_components(are_of_a_size & are_near & are_in_line)
    return [patches.take(group) for group in groups if len(group) >= _LEAST_GROUP]


def _in_step(patches: _Patches) -> list[_Patches]:
    """Split a group into grids, in each of which neighbours are one pitch apart.

    Two boards that stand close together form one group, but the gap puts them out of step.
    """
    grids = []
    while len(patches.sides) >= _LEAST_GROUP:
        steps = np.abs(patches.centres[:, None] - patches.centres) / _rough_pitches(patches)
        are_in_step = ((steps < 0.1) | (np.abs(steps - 1) < 0.1)).all(axis=2)
        largest = max(connected_components(are_in_step), key=len)
        if len(largest) < _LEAST_GROUP:
            break
        grids.append(patches.take(largest))
        patches = patches.take(np.delete(np.arange(len(patches.sides)), largest))
    return grids


def _rough_pitches(patches: _Patches) -> Array:
    """Return the usual distance between neighbours, down and across. A picture may be stretched."""
    offsets = np.abs(patches.centres[:, None] - patches.centres)
    distances = offsets.max(axis=2)
    np.fill_diagonal(distances, np.inf)
    nearest = max(1.0, np.median(distances.min(axis=1)))
    pitches = np.full(2, nearest)
    for axis, of_neighbours in enumerate(offsets[distances < 1.5 * nearest].T):
        steps = of_neighbours[of_neighbours > nearest / 2]
        if len(steps):
            pitches[axis] = np.median(steps)
    return pitches


def _differences(values: Array) -> Array:
    """Return the matrix of the distances between each two values."""
    return np.asarray(np.abs(np.subtract.outer(values, values)))


def _fit_lattice(patches: _Patches, height: int, width: int) -> Lattice:
    y, x = patches.centres.T
    down, across = _rough_pitches(patches)
    side = float(np.median(patches.sides))
    rows = _fit_axis(y, down, side, height)
    columns = _fit_axis(x, across, side, width)
    return Lattice(rows, columns, float((patches.sides**2).sum()))


def _fit_axis(centres: Array, rough_pitch: float, side: float, length: int) -> Axis:
    """Number the row that each centre is in, and fit a straight line from numbers to centres."""
    centres = np.sort(centres)
    # One patch alone in an outer row may be an icon beside the board.
    if centres[1] - centres[0] > rough_pitch / 2:
        centres = centres[1:]
    if centres[-1] - centres[-2] > rough_pitch / 2:
        centres = centres[:-1]
    steps = np.diff(centres, prepend=centres[0])
    numbers = np.cumsum(np.rint(steps / rough_pitch))
    squares = int(numbers[-1]) + 1
    if squares == 1:
        return Axis(centres.mean() - rough_pitch / 2, rough_pitch, 1)
    # The end of the picture may have cut a patch short, and so moved its centre.
    is_cut = np.minimum(centres, length - centres) < side / 2
    pitch, first_centre = np.polyfit(numbers, centres, 1, w=np.where(is_cut, 0.1, 1))
    return Axis(first_centre - pitch / 2, pitch, squares)

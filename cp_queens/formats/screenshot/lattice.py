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
_MOST_PATCHES = 1000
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


class Lattice(NamedTuple):
    """The lines between the rows of a grid, and those between its columns."""

    rows: Axis
    columns: Axis
    patch_area: float  # of the patches that it was fitted to

    def overlaps(self, other: "Lattice") -> bool:
        return self.rows.overlaps(other.rows) and self.columns.overlaps(other.columns)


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
            if _is_colourful(pixels, group):
                lattices.append(_fit_lattice(_Patches(group.centres * scale, group.sides * scale)))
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
    boxes = ndimage.find_objects(new_labels[labels])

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


def _differences(values: Array) -> Array:
    """Return the matrix of the distances between each two values."""
    return np.asarray(np.abs(np.subtract.outer(values, values)))


def _is_colourful(pixels: Array, patches: _Patches) -> bool:
    """Tell whether the patches differ in colour, as those of a keyboard or a table do not."""
    y, x = (patches.centres - 0.3 * patches.sides[:, None]).astype(int).T  # clear of any mark
    return bool(np.ptp(pixels[y, x], axis=0).max() > 20)


def _fit_lattice(patches: _Patches) -> Lattice:
    y, x = patches.centres.T
    distances = np.maximum(_differences(y), _differences(x))
    to_nearest = np.sort(distances, axis=1)[:, 1]
    pitch = float(np.median(to_nearest))
    return Lattice(_fit_axis(y, pitch), _fit_axis(x, pitch), float((patches.sides**2).sum()))


def _fit_axis(centres: Array, rough_pitch: float) -> Axis:
    """Number the row that each centre is in, and fit a straight line from numbers to centres."""
    centres = np.sort(centres)
    steps = np.diff(centres, prepend=centres[0])
    numbers = np.cumsum(np.rint(steps / rough_pitch))
    squares = int(numbers[-1]) + 1
    if squares == 1:
        return Axis(centres.mean() - rough_pitch / 2, rough_pitch, 1)
    pitch, first_centre = np.polyfit(numbers, centres, 1)
    return Axis(first_centre - pitch / 2, pitch, squares)

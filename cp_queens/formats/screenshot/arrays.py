"""The type of the arrays in this folder, and the one graph search that works on them."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def connected_components(are_linked: Array) -> list[Array]:
    """Return the indices in each component of a graph, given its adjacency matrix.

    This is breadth-first search. SciPy has one too, but importing it takes longer than running
    this.
    """
    components = []
    is_left = np.ones(len(are_linked), bool)
    while is_left.any():
        frontier = np.flatnonzero(is_left)[:1]
        layers = []
        while len(frontier):
            layers.append(frontier)
            is_left[frontier] = False
            frontier = np.flatnonzero(are_linked[frontier].any(axis=0) & is_left)
        components.append(np.sort(np.concatenate(layers)))
    return components

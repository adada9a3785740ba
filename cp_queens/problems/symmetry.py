"""The eight rotations and reflections of a board."""

from itertools import product
from typing import NamedTuple, TypeVar

import numpy as np

from cp_queens.problems.board import Batch

Index = TypeVar("Index", int, Batch)


class Symmetry(NamedTuple):
    """Swap rows with columns, then turn the board upside down, then mirror it; each or not."""

    transpose: bool = False
    flip: bool = False
    mirror: bool = False
    regrouped: tuple[int, ...] = ()  # if armies exchange colours: what becomes of each group

    def square(self, row: Index, column: Index, n: int) -> tuple[Index, Index]:
        """Return where a square of an n x n board goes."""
        if self.transpose:
            row, column = column, row
        if self.flip:
            row = n - 1 - row
        if self.mirror:
            column = n - 1 - column
        return row, column

    def boards(self, batch: Batch) -> Batch:
        """Return the images of some boards that have one queen in each row and column."""
        if self.transpose:
            batch = np.argsort(batch, axis=1).astype(np.int32)
        if self.flip:
            batch = batch[:, ::-1]
        return batch.shape[1] - 1 - batch if self.mirror else batch


IDENTITY = Symmetry()
MIRROR = Symmetry(mirror=True)
ALL_SYMMETRIES = frozenset(Symmetry(a, b, c) for a, b, c in product((False, True), repeat=3))

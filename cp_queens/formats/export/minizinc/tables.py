"""The tables of numbers that a MiniZinc model looks up with a computed index."""

import re
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cp_queens.problems.rules import Data

_MAX_DIMENSIONS = 6  # MiniZinc has array1d to array6d

Numbers: TypeAlias = tuple[int, ...]


class Subscript(NamedTuple):
    """An item of an array; or a line through it, with None where the computed index goes."""

    array: str
    indexes: tuple[str | None, ...]

    def at(self, index: str) -> "Subscript":
        """Return the item of this line at an index."""
        return Subscript(self.array, tuple(index if i is None else i for i in self.indexes))

    def __str__(self) -> str:
        return f"{self.array}[{', '.join(map(str, self.indexes))}]"


class DataTables:
    """Names the lists of numbers that a model looks up, and declares the arrays that hold them.

    An expression tree keeps the numbers of a problem's data, but not their names. So a list is
    recognised by its values, as a row, a column or another line of some array of the data.
    """

    def __init__(self, data: Data) -> None:
        self._arrays: dict[str, NDArray[np.int64]] = {}
        self._lines: dict[Numbers, Subscript] = {}
        self._used_arrays: dict[str, None] = {}  # a set that keeps its order
        self._unnamed_lists = 0
        for number, (name, value) in enumerate(data.items(), 1):
            is_plain = re.fullmatch(r"[A-Za-z0-9_]+", name)
            # The prefix keeps a name clear of MiniZinc's keywords and its library.
            self._add_array(f"data_{name if is_plain else number}", value)

    def line_of(self, numbers: Numbers) -> Subscript:
        """Return the line of an array that holds these numbers. If none does, declare a new one."""
        if numbers not in self._lines:
            self._unnamed_lists += 1
            self._add_array(f"list_{self._unnamed_lists}", numbers)
        line = self._lines[numbers]
        self._used_arrays[line.array] = None
        return line

    def declarations(self) -> list[str]:
        return [_declaration(name, self._arrays[name]) for name in self._used_arrays]

    def _add_array(self, name: str, value: object) -> None:
        try:
            array = np.array(value, np.int64)
        except ValueError:  # rows of different lengths; each that is used becomes a list
            return
        if array.size == 0 or not 1 <= array.ndim <= _MAX_DIMENSIONS:
            return
        self._arrays[name] = array
        for axis in reversed(range(array.ndim)):
            lines = np.moveaxis(array, axis, -1)
            for place in np.ndindex(lines.shape[:-1]):
                indexes: list[str | None] = [str(index) for index in place]
                indexes.insert(axis, None)
                numbers = tuple(lines[place].tolist())
                self._lines.setdefault(numbers, Subscript(name, tuple(indexes)))


def _declaration(name: str, array: NDArray[np.int64]) -> str:
    ranges = ", ".join(f"0..{size - 1}" for size in array.shape)
    rows = [", ".join(map(str, row)) for row in array.reshape(-1, array.shape[-1])]
    body = ",\n  ".join(rows)
    if array.ndim > 1:
        body = f"\n  {body}"
    return f"array[{ranges}] of int: {name} = array{array.ndim}d({ranges}, [{body}]);"

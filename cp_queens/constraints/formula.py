"""A rule or an objective written as an expression, and the data that it may use."""

import keyword
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from cp_queens.board import Square
from cp_queens.constraints.base import Data, Rule
from cp_queens.constraints.geometry import FUNCTIONS
from cp_queens.errors import InputError, quoted, whole_number
from cp_queens.expressions import build
from cp_queens.expressions.evaluate import evaluate
from cp_queens.expressions.expand import Datum, parse
from cp_queens.expressions.tree import Node, conjuncts, postorder, rows_of

_MAX_DATA_DEPTH = 8


@dataclass(frozen=True)
class Formula(Rule):
    """Holds when its value is defined and is not 0."""

    text: str
    n: int = field(repr=False)
    data: Data = field(compare=False, repr=False)
    equals: int | None = None  # if set, holds when the value is this instead

    def on(self, n: int, data: Data) -> Self:
        fitted = self if (n, data) == (self.n, self.data) else replace(self, n=n, data=data)
        _ = fitted.tree  # refuse a bad text now, not in the middle of a search
        return fitted

    @cached_property
    def tree(self) -> Node:
        tree = parse(self.text, self.n, self.data, FUNCTIONS)
        return tree if self.equals is None else build.equal(tree, build.constant(self.equals))

    @cached_property
    def _nodes(self) -> list[Node]:
        return postorder(self.tree)

    def value(self, columns: Sequence[int]) -> int | None:
        return evaluate(self._nodes, columns)

    def holds(self, columns: Sequence[int]) -> bool:
        return bool(self.value(columns))

    def culprits(self, columns: Sequence[int]) -> list[Square]:
        parts = map(postorder, conjuncts(self.tree))
        rows = {row for part in parts if not evaluate(part, columns) for row in rows_of(part)}
        return [(row, columns[row]) for row in sorted(rows)]

    def __str__(self) -> str:
        return self.text if self.equals is None else f"({self.text}) == {self.equals}"

    def __getstate__(self) -> dict[str, Any]:
        # A tree can be too deep to pickle, and its text says it all.
        return {name: getattr(self, name) for name in ("text", "n", "equals", "origin")} | {
            "data": dict(self.data)
        }


class Objective(NamedTuple):
    sense: str  # "minimize" or "maximize"
    formula: Formula

    @property
    def sign(self) -> int:
        """Multiplying by this makes smaller better."""
        return 1 if self.sense == "minimize" else -1


def checked_data(data: object) -> dict[str, Datum]:
    """A private copy of a problem's data, made of integers and tuples."""
    if not isinstance(data, Mapping):
        raise InputError(f"data must be a table of names and values, not {quoted(data)}")
    for name in data:
        if not (isinstance(name, str) and name.isidentifier()) or keyword.iskeyword(name):
            raise InputError(f"{quoted(name)} cannot be a name in an expression")
        if name in ("q", "n", "implies", *FUNCTIONS):
            raise InputError(f"data cannot be called {name}, which has a meaning of its own")
    return {name: _datum(value, name, 0) for name, value in data.items()}


def _datum(value: object, name: str, depth: int) -> Datum:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple | range):
        if depth == _MAX_DATA_DEPTH:
            raise InputError(f"data {name} is nested more than {_MAX_DATA_DEPTH} lists deep")
        return tuple(_datum(part, name, depth + 1) for part in value)
    number = (
        int(value) if isinstance(value, bool) else whole_number(value, f"a value in data {name}")
    )
    if abs(number) > build.MAX_VALUE:
        raise InputError(f"data {name} holds a number beyond the limit of 2**60 either way")
    return number

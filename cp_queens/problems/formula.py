"""A rule or an objective written as an expression, and the data that it may use."""

import keyword
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self, TypeAlias, final

import numpy as np

from cp_queens.errors import InputError, quoted, whole_number
from cp_queens.expressions import build
from cp_queens.expressions.evaluate import evaluate
from cp_queens.expressions.expand import Datum, expand, expand_objective
from cp_queens.expressions.migration import may_leave_the_rows
from cp_queens.expressions.operators import Expression
from cp_queens.expressions.tree import Node, postorder
from cp_queens.problems.layout import Layout
from cp_queens.problems.rules import Data, Rule

Goal: TypeAlias = str | Expression | Sequence[str | Expression]
"""An objective as it is given. Of several, the first decides, then the second."""
Score: TypeAlias = int | tuple[int, ...]
"""The value of an objective."""

_MAX_DATA_DEPTH = 8
# This list never grows. Data hides any newer name, so that a new one breaks no stored problem.
_RESERVED = (
    *("q", "n", "implies", "abs", "min", "max", "sum", "len", "all", "any", "range", "enumerate"),
    *("zip", "at", "all_different", "no_three_in_line", "symmetric"),
)


@final
@dataclass(frozen=True)
class Formula(Rule):
    """Holds when its value is defined and is not 0."""

    text: str
    source: Goal = field(compare=False, repr=False)
    layout: Layout = field(repr=False)
    data: Data = field(compare=False, repr=False)
    equals: int | None = None  # if set, holds when the value is this instead
    is_objective: bool = field(default=False, repr=False)  # which may be a tuple

    @classmethod
    def of(cls, source: Goal, layout: Layout, data: Data, *, is_objective: bool = False) -> Self:
        """A bad expression is refused now, not in the middle of a search."""
        formula = cls(_text(source), source, layout, data, is_objective=is_objective)
        _ = formula.tree
        return formula

    def fitted(self, layout: Layout, data: Data) -> Self:
        is_same = (layout, data) == (self.layout, self.data)
        fitted = self if is_same else replace(self, layout=layout, data=data)
        _ = fitted.tree
        return fitted

    @cached_property
    def expanded(self) -> Node | list[Node]:
        """A list is the items of a tuple."""
        source, language = self.source, self.layout.language()
        if isinstance(source, str | Expression):
            return (expand_objective if self.is_objective else expand)(source, language, self.data)
        return [expand(item, language, self.data) for item in source]

    @cached_property
    def tree(self) -> Node:
        tree = self.expanded if isinstance(self.expanded, Node) else _packed(self.expanded)
        return tree if self.equals is None else build.equal(tree, build.constant(self.equals))

    @cached_property
    def _nodes(self) -> list[Node]:
        return postorder(self.tree)

    def value(self, columns: Sequence[Any]) -> int | None:
        return evaluate(self._nodes, self.layout.variables(columns))

    def holds(self, columns: Sequence[Any]) -> bool:
        return bool(self.value(columns))

    def may_leave_the_rows(self) -> bool:
        """Return whether this constraint may give `at` a row that is off the board."""
        assert isinstance(self.source, str | Expression)
        return may_leave_the_rows(self.source, self.layout.language(), self.data, self.layout.rows)

    def __str__(self) -> str:
        return self.text if self.equals is None else f"({self.text}) == {self.equals}"

    def __getstate__(self) -> dict[str, Any]:
        # A tree can be too deep to pickle, and its source says it all.
        state = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return state | {"data": dict(self.data)}


def _text(source: Goal) -> str:
    if isinstance(source, str | Expression):
        return str(source).strip()
    items = [text + "\n" * ("#" in text) for text in map(_text, source)]  # a comment ends its line
    return f"({', '.join(items)}{',' * (len(items) == 1)})"


def _packed(items: list[Node]) -> Node:
    """One number that orders boards as the tuple does: each item is a digit, in a mixed radix."""
    digits, weight = [], 1
    try:
        for item in reversed(items):
            digits.append((weight, build.weighted_sum([(1, item)], -item.low)))
            weight = build.constant(weight * (item.high - item.low + 1)).value
        return build.weighted_sum(reversed(digits))
    except build.ExpressionError:
        raise InputError(
            "this objective can have more than 2**60 different tuples as its value; optimize "
            "the first items, require their best values, and then optimize the rest"
        ) from None


def checked_data(data: object) -> dict[str, Datum]:
    """A private copy of a problem's data, made of integers and tuples."""
    if not isinstance(data, Mapping):
        raise InputError(f"data must be a table of names and values, not {quoted(data)}")
    for name in data:
        if not (isinstance(name, str) and name.isidentifier()) or keyword.iskeyword(name):
            raise InputError(f"{quoted(name)} cannot be a name in an expression")
        if name in _RESERVED:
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


Sense: TypeAlias = Literal["minimize", "maximize"]


@dataclass(frozen=True)
class Objective:
    """An expression to make small or large. `str()` gives its text."""

    sense: Sense
    formula: Formula

    @property
    def sign(self) -> int:
        """The value times this is a cost: smaller is better."""
        return 1 if self.sense == "minimize" else -1

    @property
    def is_tuple(self) -> bool:
        return isinstance(self.formula.expanded, list)

    def score(self, value: int) -> Score:
        """What a value of the tree stands for. The order is kept, so a bound stays a bound."""
        items = self.formula.expanded
        if isinstance(items, Node):
            return value
        rest = []
        for item in reversed(items[1:]):
            value, digit = divmod(value, item.high - item.low + 1)
            rest.append(item.low + digit)
        return (items[0].low + value, *reversed(rest))

    def __str__(self) -> str:
        return str(self.formula)

    def __repr__(self) -> str:
        return f"<Objective {self.sense} {self}>"

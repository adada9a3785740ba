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
Sense: TypeAlias = Literal["minimize", "maximize"]

_MAX_DATA_DEPTH = 8
# This list never grows. Data hides any newer name, so that a new one breaks no stored problem.
_RESERVED = (
    *("q", "n", "implies", "abs", "min", "max", "sum", "len", "all", "any", "range", "enumerate"),
    *("zip", "at", "all_different", "no_three_in_line", "symmetric"),
)


@final
@dataclass(frozen=True)
class Formula(Rule):
    """An expression about one board. As a rule, it holds when it is defined and is not 0."""

    text: str
    source: Goal = field(compare=False, repr=False)  # as it was given: text or operators
    layout: Layout = field(repr=False)
    data: Data = field(compare=False, repr=False)
    equals: int | None = None  # if set, it holds when the expression has this value instead
    is_objective: bool = field(default=False, repr=False)  # and so it may be a tuple

    @classmethod
    def of(cls, source: Goal, layout: Layout, data: Data, *, is_objective: bool = False) -> Self:
        """Return the formula of an expression, or raise InputError if it is a bad one."""
        return cls(_text(source), source, layout, data, is_objective=is_objective)._checked()

    def fitted(self, layout: Layout, data: Data) -> Self:
        """Return the same expression about another board, or with other data."""
        if layout == self.layout and data == self.data:
            return self._checked()
        return replace(self, layout=layout, data=data)._checked()

    def _checked(self) -> Self:
        """Expand it now, so that a bad expression is not refused in the middle of a search."""
        _ = self.tree
        return self

    @cached_property
    def expanded(self) -> Node | list[Node]:
        """The tree of the expression; for a tuple, that of each item."""
        language = self.layout.language()
        if not isinstance(self.source, str | Expression):
            return [expand(item, language, self.data) for item in self.source]
        if self.is_objective:
            return expand_objective(self.source, language, self.data)
        return expand(self.source, language, self.data)

    @cached_property
    def tree(self) -> Node:
        """The one tree that engines and the checker get."""
        tree = self.expanded if isinstance(self.expanded, Node) else _packed(self.expanded)
        if self.equals is None:
            return tree
        return build.equal(tree, build.constant(self.equals))

    @cached_property
    def _nodes(self) -> list[Node]:
        return postorder(self.tree)

    def value(self, columns: Sequence[Any]) -> int | None:
        """Return the value of the tree on a solution, or None where it is undefined."""
        return evaluate(self._nodes, self.layout.variables(columns))

    def holds(self, columns: Sequence[Any]) -> bool:
        return bool(self.value(columns))

    def may_leave_the_rows(self) -> bool:
        """Return whether this constraint may give `at` a row that is off the board."""
        assert isinstance(self.source, str | Expression)
        return may_leave_the_rows(self.source, self.layout.language(), self.data)

    def __str__(self) -> str:
        return self.text if self.equals is None else f"({self.text}) == {self.equals}"

    def __getstate__(self) -> dict[str, Any]:
        """Leave the trees out. They can be too deep to pickle, and the source says it all."""
        state = {name: getattr(self, name) for name in self.__dataclass_fields__}
        state["data"] = dict(self.data)
        return state


def _text(source: Goal) -> str:
    """Return the text of an expression, or of several as one tuple."""
    if isinstance(source, str | Expression):
        return str(source).strip()
    items = []
    for item in source:
        text = _text(item)
        if "#" in text:
            text += "\n"  # or the comment would swallow the next item
        items.append(text)
    if len(items) == 1:
        return f"({items[0]},)"
    return f"({', '.join(items)})"


def _packed(items: list[Node]) -> Node:
    """Return one number that orders boards as a tuple of these items does.

    Each item, less its lowest value, is a digit of a *mixed-radix* number. On a board of 8,
    `(q[0], q[1])` becomes `8 * q[0] + q[1]`.
    """
    digits = []
    weight = 1
    try:
        for item in reversed(items):
            digits.append((weight, build.weighted_sum([(1, item)], offset=-item.low)))
            weight *= _radix(item)
            if weight > build.MAX_VALUE:
                raise _too_many_tuples()
        return build.weighted_sum(reversed(digits))
    except build.ExpressionError:
        raise _too_many_tuples() from None


def _unpacked(value: int, items: list[Node]) -> tuple[int, ...]:
    """Return the tuple that a value of `_packed(items)` stands for."""
    last_first = []
    for item in reversed(items[1:]):
        value, digit = divmod(value, _radix(item))
        last_first.append(item.low + digit)
    last_first.append(items[0].low + value)
    return tuple(reversed(last_first))


def _radix(item: Node) -> int:
    return item.high - item.low + 1


def _too_many_tuples() -> InputError:
    return InputError(
        "this objective can have more than 2**60 different tuples as its value; optimize "
        "the first items, require their best values, and then optimize the rest"
    )


@dataclass(frozen=True)
class Objective:
    """An expression to make small or large. `str()` gives its text."""

    sense: Sense
    formula: Formula

    @property
    def sign(self) -> int:
        """The factor that turns the objective's value into a cost, of which smaller is better."""
        return 1 if self.sense == "minimize" else -1

    @property
    def is_tuple(self) -> bool:
        return isinstance(self.formula.expanded, list)

    def score(self, value: int) -> Score:
        """Return what a value of the tree stands for. The order is kept, so a bound stays one."""
        items = self.formula.expanded
        return value if isinstance(items, Node) else _unpacked(value, items)

    def __str__(self) -> str:
        return str(self.formula)

    def __repr__(self) -> str:
        return f"<Objective {self.sense} {self}>"


def checked_data(data: object) -> dict[str, Datum]:
    """Return a private copy of a problem's data, made of integers and tuples."""
    if not isinstance(data, Mapping):
        raise InputError(f"data must be a table of names and values, not {quoted(data)}")
    for name in data:
        if not (isinstance(name, str) and name.isidentifier()) or keyword.iskeyword(name):
            raise InputError(f"{quoted(name)} cannot be a name in an expression")
        if name in _RESERVED:
            raise InputError(f"data cannot be called {name}, which has a meaning of its own")
    return {name: _datum(value, name, depth=0) for name, value in data.items()}


def _datum(value: object, name: str, depth: int) -> Datum:
    """Return a copy of a value that stands `depth` lists deep in the data called `name`."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple | range):
        if depth == _MAX_DATA_DEPTH:
            raise InputError(f"data {name} is nested more than {_MAX_DATA_DEPTH} lists deep")
        return tuple(_datum(part, name, depth + 1) for part in value)
    if isinstance(value, bool):
        return int(value)
    number = whole_number(value, f"a value in data {name}")
    if abs(number) > build.MAX_VALUE:
        raise InputError(f"data {name} holds a number beyond the limit of 2**60 either way")
    return number

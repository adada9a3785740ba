"""Parses nested lists as people write them and solvers print them, into a tree.

Any brackets, quotes and separators will do. These forms give the same tree as plain lists:

    [1 2; 3 4]                          MATLAB's matrix
    [| 1, 2 | 3, 4 |]                   MiniZinc's matrix
    array2d(1..2, 1..2, [1, 2, 3, 4])   FlatZinc's array
    [0: 1, 1: 2]   {0: 1, 1: 2}         an indexed array, or a dictionary
    (1 --> 1, 2 --> 2)                  Essence's function
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from cp_queens.errors import InputError, quoted
from cp_queens.formats.cells import TextLine, without_point

MAX_DEPTH = 10
SOLVER_LIST = r"array[12]d\s*\(|\[\||[\[{]\s*-?[0-9]+\s*:"
"""The start of a list in one of MiniZinc's forms."""

_CLOSERS = {"[": "]", "(": ")", "{": "}", "[|": "]", "array1d": ")", "array2d": ")"}
_TOKEN = re.compile(
    r"""(?P<skip>(?://|%|\#(?![,\]])).*|[\s,]+)
    |(?P<semicolon>;)
    |(?P<opener>\[\||[\[({]|array[12]d(?=\s*\())(?:(?<=d)\s*\()?
    |(?P<closer>[\])}])
    |(?P<index>-?[0-9]{1,9})[ \t]*(?::|-->)
    |"(?P<double>(?:[^"\\]|\\.)*+|[^"]*)"
    |'(?P<single>[^']*)'
    |(?P<bare>[^\s,;\[\](){}"']+)
    |(?P<quote>.)""",
    re.VERBOSE,
)
_LAST_RANGE = re.compile(r"(?:^| )(-?[0-9]{1,9}) ?\.\. ?(-?[0-9]{1,9})$")


class Atom(NamedTuple):
    """A word, a number or a string."""

    line: int
    text: str


class Brackets(NamedTuple):
    """A list."""

    line: int
    items: "list[Item]"


class Record(NamedTuple):
    """An object of JSON."""

    line: int
    members: "dict[str, Item]"


Item: TypeAlias = Atom | Brackets | Record


def parse_brackets(lines: Iterable[TextLine]) -> list[Item]:
    """Return the lists in the lines, and the atoms that stand outside them."""
    stack = [_OpenList("", 0)]
    for line in lines:
        _parse_text(line.text, line.number, stack)
    if len(stack) > 1:
        raise InputError(f"line {stack[-1].line}: a bracket is never closed")
    return stack[0].items


@dataclass(slots=True)
class _OpenList:
    """A list whose closing bracket is still to come."""

    opener: str
    line: int
    items: list[Item] = field(default_factory=list)
    row_ends: list[int] = field(default_factory=list)  # how many items come before each
    indices: list[tuple[int, int]] = field(default_factory=list)  # each, and the items before it

    def takes_an_index(self) -> bool:
        return bool(self.opener) and (bool(self.indices) or not self.items)

    def closed(self) -> Brackets:
        if self.opener == "[|":
            return Brackets(self.line, _as_rows(self.items, self.row_ends))
        if self.opener in ("array1d", "array2d"):
            return self._array()
        if self.indices:
            return Brackets(self.line, self._indexed_items())
        if self.row_ends and all(isinstance(item, Atom) for item in self.items):
            # A semicolon ends a row only where something else parts the cells.
            rows = _as_rows(self.items, self.row_ends)
            if 1 < len(rows) < len(self.items):
                return Brackets(self.line, rows)
        return Brackets(self.line, self.items)

    def _array(self) -> Brackets:
        """Return the values. Those of an `array2d` are cut into rows if it gives their length."""
        if not self.items or not isinstance(self.items[-1], Brackets):
            raise InputError(f"line {self.line}: {self.opener} needs its values as a list")
        values = self.items[-1]
        ranges = " ".join(item.text if isinstance(item, Atom) else "?" for item in self.items[:-1])
        last_range = _LAST_RANGE.search(ranges)
        if self.opener == "array1d" or last_range is None or atoms(values) is None:
            return values
        width = max(1, int(last_range[2]) - int(last_range[1]) + 1)
        return Brackets(self.line, _as_rows(values.items, range(width, len(values.items), width)))

    def _indexed_items(self) -> list[Item]:
        ends = [start for _, start in self.indices[1:]] + [len(self.items)]
        values = [
            (index, self.items[start:end])
            for (index, start), end in zip(self.indices, ends, strict=True)
        ]
        return in_order_of_index(values, self.line)


def _parse_text(text: str, line: int, stack: list[_OpenList]) -> None:
    """Add the tokens of a text to the innermost open list, opening and closing lists on the way."""
    for token in _TOKEN.finditer(text):
        kind = token.lastgroup
        if kind == "skip":
            continue
        innermost = stack[-1]
        in_matrix = innermost.opener == "[|"
        if kind == "bare" and in_matrix and "|" in token[0]:
            first, *others = token[0].split("|")
            _parse_text(first, line, stack)
            for other in others:
                innermost.row_ends.append(len(innermost.items))
                _parse_text(other, line, stack)
        elif kind in ("bare", "double", "single"):
            innermost.items.append(Atom(line, without_point(token[kind].strip())))
        elif kind == "opener":
            if len(stack) > MAX_DEPTH:
                raise InputError(f"line {line}: the brackets are nested too deeply")
            stack.append(_OpenList(token[kind], line))
        elif kind == "closer":
            _need_opener(token[0], line, innermost)
            stack.pop()
            stack[-1].items.append(innermost.closed())
        elif kind == "quote":
            raise InputError(f"line {line}: the quote {token[0]} is never closed")
        elif in_matrix:
            continue  # its indices only label the rows and the columns
        elif kind == "semicolon":
            innermost.row_ends.append(len(innermost.items))
        elif innermost.takes_an_index():
            innermost.indices.append((int(token["index"]), len(innermost.items)))
        else:
            innermost.items.append(Atom(line, token[0]))


def _need_opener(closer: str, line: int, innermost: _OpenList) -> None:
    if not innermost.opener:
        raise InputError(f"line {line}: this {closer} closes no bracket that is open")
    if closer != _CLOSERS[innermost.opener]:
        raise InputError(
            f"line {line}: {closer} cannot close the {innermost.opener} on line {innermost.line}"
        )


def _as_rows(items: list[Item], ends: Iterable[int]) -> list[Item]:
    """Cut the items into a list for each row that is not empty."""
    rows = (items[start:end] for start, end in pairwise([0, *ends, len(items)]))
    return [Brackets(row[0].line, row) for row in rows if row]


def in_order_of_index(values: list[tuple[int, list[Item]]], line: int) -> list[Item]:
    """Return the items that follow each index, sorted by it. The indices must be consecutive."""
    values = sorted(values, key=lambda value: value[0])
    indices = [index for index, _ in values]
    if indices != list(range(indices[0], indices[0] + len(indices))):
        raise InputError(f"line {line}: the indices of this list skip or repeat a number")
    return [item for _, items in values for item in items]


def atoms(item: Item) -> list[str] | None:
    """Return the texts in a list that holds only atoms, and otherwise None."""
    if not isinstance(item, Brackets):
        return None
    texts = [part.text for part in item.items if isinstance(part, Atom)]
    return texts if len(texts) == len(item.items) else None


def integer(item: Item) -> int:
    if not isinstance(item, Atom):
        kind = "a list" if isinstance(item, Brackets) else "an object"
        raise InputError(f"line {item.line}: a whole number is needed here, not {kind}")
    if not re.fullmatch(r"[-+]?[0-9]{1,18}", item.text):
        raise InputError(f"line {item.line}: {quoted(item.text)} is not a whole number")
    return int(item.text)


def pairs(item: Item) -> list[tuple[int, tuple[int, int]]]:
    """Return the pairs of numbers in a list of them, each after the number of its line."""
    listed = item.items if isinstance(item, Brackets) else [item]
    found = []
    for pair in listed:
        if not isinstance(pair, Brackets) or len(pair.items) != 2:
            raise InputError(f"line {pair.line}: a list of pairs is needed, as in [[1,2], [3,4]]")
        found.append((pair.line, (integer(pair.items[0]), integer(pair.items[1]))))
    return found

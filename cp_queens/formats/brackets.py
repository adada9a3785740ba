"""Nested lists as people write and paste them: any brackets, quotes and separators."""

import re
from typing import NamedTuple

from cp_queens.errors import InputError, quoted

_MAX_DEPTH = 10
_CLOSERS = {"[": "]", "(": ")", "{": "}"}
_TOKEN = re.compile(
    r"""(?P<skip>(?://|%|\#(?![,\]]))[^\n]*|[\s,;]+)
    |"(?P<double>[^"\n]*)"|'(?P<single>[^'\n]*)'|(?P<bare>[^\s,;\[\](){}"']+)|.""",
    re.VERBOSE,
)


class Atom(NamedTuple):
    line: int
    text: str


class Group(NamedTuple):
    line: int
    items: "list[Atom | Group]"


def parse_brackets(text: str, line: int = 1) -> list[Atom | Group]:
    stack = [("", Group(line, []))]
    for token in _TOKEN.finditer(text):
        items = stack[-1][1].items
        if token.lastgroup == "skip":
            line += token[0].count("\n")
        elif token.lastgroup:
            items.append(Atom(line, token[token.lastgroup].strip()))
        elif token[0] in _CLOSERS:
            if len(stack) > _MAX_DEPTH:
                raise InputError(f"line {line}: the brackets are nested too deeply")
            items.append(group := Group(line, []))
            stack.append((_CLOSERS[token[0]], group))
        elif token[0] == stack[-1][0]:
            stack.pop()
        else:
            raise InputError(f"line {line}: this {token[0]} has no partner")
    if len(stack) > 1:
        raise InputError(f"line {stack[-1][1].line}: a bracket is never closed")
    return stack[0][1].items


def atoms(group: Group) -> list[str] | None:
    """The group's texts, if it holds no other group."""
    texts = [item.text for item in group.items if isinstance(item, Atom)]
    return texts if len(texts) == len(group.items) else None


def integer(item: Atom | Group) -> int:
    if isinstance(item, Group):
        raise InputError(f"line {item.line}: a whole number is needed here, not a list")
    if not re.fullmatch(r"[-+]?[0-9]{1,18}", item.text):
        raise InputError(f"line {item.line}: {quoted(item.text)} is not a whole number")
    return int(item.text)


def pairs(item: Atom | Group) -> list[tuple[int, tuple[int, int]]]:
    """A list of pairs of numbers, each with its line."""
    found = []
    for pair in item.items if isinstance(item, Group) else [item]:
        if not isinstance(pair, Group) or len(pair.items) != 2:
            raise InputError(f"line {pair.line}: a list of pairs is needed, as in [[1,2], [3,4]]")
        found.append((pair.line, (integer(pair.items[0]), integer(pair.items[1]))))
    return found

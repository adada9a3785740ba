"""Named values, of which the files of Essence, MiniZinc and JSON are made."""

import re
from collections.abc import Collection
from typing import NamedTuple

from cp_queens.errors import InputError, quoted
from cp_queens.formats.brackets import Atom, Item, integer, parse_brackets
from cp_queens.formats.cells import numbered_lines
from cp_queens.formats.reading import field_names
from cp_queens.formats.text import STRING, errors_at
from cp_queens.problems.board import board_size


class Field(NamedTuple):
    name: str
    value: Item


def statements(text: str, head: str) -> list[Field]:
    """Return the values of a text of statements such as `n = 8;`.

    `head` is a pattern for what comes before a value. Its one group is the name.
    """
    heads = [match for match in re.finditer(f"{STRING}|{head}", text, re.IGNORECASE) if match[1]]
    starts = [match.start() for match in heads] + [len(text)]
    if strays := parse_brackets(numbered_lines(text[: starts[0]])):
        raise _unexpected(strays[0])
    fields = []
    line = 1
    counted_to = 0
    for match, end in zip(heads, starts[1:], strict=True):
        line += text.count("\n", counted_to, match.end())
        counted_to = match.end()
        items = parse_brackets(numbered_lines(text[match.end() : end], line))
        if not items:
            raise InputError(f"line {line}: {match[1]} has no value")
        if len(items) > 1:
            raise _unexpected(items[1])
        fields.append(Field(match[1], items[0]))
    return fields


def _unexpected(item: Item) -> InputError:
    if not isinstance(item, Atom):
        return InputError(f"line {item.line}: cannot understand this list")
    message = f"line {item.line}: cannot understand {quoted(item.text)}"
    if re.match(r"[-+*/]|mod$|div$", item.text):
        message += "; arithmetic is not worked out, so write its result"
    return InputError(message)


def known_fields(fields: list[Field], known: Collection[str]) -> dict[str, Item]:
    """Return the values by their names in lower case. Any name that is not known is an error."""
    names = field_names(((field.name, f"line {field.value.line}: ") for field in fields), known)
    return {name: field.value for name, field in zip(names, fields, strict=True)}


def size_of(item: Item) -> int:
    """Return the size of a board that a value gives."""
    n = integer(item)
    with errors_at(f"line {item.line}"):
        return board_size(n)

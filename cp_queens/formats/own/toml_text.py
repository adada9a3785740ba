"""What `tomllib` leaves to us: saying on which line a value stands, and writing TOML."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any

from cp_queens.errors import InputError, shorten
from cp_queens.formats.cells import whole_or_float
from cp_queens.formats.text import as_typed

_LINE_WIDTH = 100
_CHARACTERS_SOUGHT = 40  # of an item, to find it in the text
_LONGEST_GAP = 10_000  # between two items of a list
_LONGEST_INNER_LIST = 100


def parse_toml(text: str) -> dict[str, Any]:
    """Return the table. Curly quotes are put right only if need be: a string may mean them."""
    for attempt in (text, as_typed(text)):
        try:
            return tomllib.loads(attempt, parse_float=whole_or_float)
        except (ValueError, RecursionError) as error:
            reason = str(error)
    last_line = text.count("\n") + 1
    reason = reason.replace("end of document", f"line {last_line}")
    raise InputError(f"this is not valid TOML: {shorten(reason, 200)}")


class LineFinder:
    """Finds the lines of keys and items by searching the text. Only messages rely on it."""

    def __init__(self, text: str) -> None:
        self._text = text

    def of_key(self, key: str) -> str:
        """Return where a key stands, as in "line 3"."""
        return f"line {self._line_at(self._start(key))}"

    def of_items(self, key: str, items: list[Any]) -> Iterator[tuple[str, Any]]:
        """Yield each item of a key's list, after the line on which it starts."""
        position = self._start(key)
        line = self._line_at(position)
        for item in items:
            start, end = self._find(item, position)
            line += self._text.count("\n", position, start)
            yield f"line {line}", item
            line += self._text.count("\n", start, end)
            position = end

    def _find(self, item: Any, position: int) -> tuple[int, int]:
        """Return where an item starts, and where to seek the next; `position` if it is not seen."""
        first = item[0] if isinstance(item, list) and item else item
        sought = str(first).split("\n")[0][:_CHARACTERS_SOUGHT]
        start = self._text.find(sought, position, position + _LONGEST_GAP)
        if start < 0:
            return position, position
        if isinstance(item, list):
            closer = self._text.find("]", start, start + _LONGEST_INNER_LIST)
            if closer >= 0:
                return start, closer
        return start, start + len(sought)

    def _start(self, key: str) -> int:
        match = re.search(rf"(?im)^[ \t\[\"']*{re.escape(key)}[\"' \t]*[=.\]]", self._text)
        return match.start() if match else 0

    def _line_at(self, position: int) -> int:
        return self._text.count("\n", 0, position) + 1


def assignment(key: str, value: object, *, stacked: bool = False) -> str:
    """Return `key = value`. A list that is long, or `stacked`, has each item on a line."""
    if not isinstance(value, list | tuple):
        return f"{_key(key)} = {_value(value)}"
    items = [_value(item) for item in value]
    line = f"{_key(key)} = [{', '.join(items)}]"
    if not stacked and len(line) <= _LINE_WIDTH:
        return line
    return "\n".join([f"{_key(key)} = [", *(f"    {item}," for item in items), "]"])


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _string(key)


def _value(value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str):
        return _string(value)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, dict):
        pairs = [f"{_key(key)} = {_value(each)}" for key, each in value.items()]
        return f"{{ {', '.join(pairs)} }}"
    return str(value)


def _string(text: str) -> str:
    if '"' in text and "'" not in text and text.isprintable():
        return f"'{text}'"
    return '"' + "".join(map(_escaped, text)) + '"'


def _escaped(character: str) -> str:
    if character == "\n":
        return "\\n"
    if character in '"\\' or not character.isprintable():
        return f"\\U{ord(character):08X}"
    return character

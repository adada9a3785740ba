"""Reads MiniZinc's data files: a size, blocked squares as two arrays, or a level.

A level that is written as assignments of Python has the same form, but for the semicolons.
"""

import re
from collections.abc import Collection

from cp_queens.errors import InputError
from cp_queens.formats.brackets import Brackets, Item, integer
from cp_queens.formats.cells import TextLine
from cp_queens.formats.foreign.fields import known_fields, size_of, statements
from cp_queens.formats.foreign.levels import is_level, read_level
from cp_queens.formats.reading import Reading, Request, based_square
from cp_queens.formats.text import C_COMMENT, STRING, as_typed, blanked
from cp_queens.problems.rules import Block

_FORM = "MiniZinc data"
_TYPE = r"(?:array\s*\[[^\]]{0,99}\]\s*of\s+)?(?:int|bool|string|-?\w{1,9}\.\.-?\w{1,9})\s*:\s*"
_HEAD = rf"\b(?:{_TYPE})?(\w+)\s*="
_STRING_OR_COMMENT = re.compile(rf"(?P<string>{STRING})|(?:%|#|//).*|{C_COMMENT}")


def has_level(text: str, reserved: Collection[str]) -> bool:
    """Tell whether a text of assignments is a level, and no file with the `reserved` keys."""
    try:
        return is_level(statements(_without_comments(as_typed(text)), _HEAD), reserved)
    except InputError:
        return False


def read_minizinc(text: str, request: Request) -> Reading:
    text = as_typed(text)
    fields = statements(_without_comments(text), _HEAD)
    if any(field.name.lower() in ("row", "col") for field in fields):
        return _with_blocks(known_fields(fields, ("n", "m", "row", "col")), request)
    form = _FORM if ";" in text or "[|" in text else "assignments"
    if level := read_level(fields, request, form, _comments(text)):
        return level
    n = size_of(known_fields(fields, ("n",))["n"])
    return Reading(request.setup.problem(n), _FORM)


def _without_comments(text: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda match: match["string"] or blanked(".+", match[0]), text)


def _comments(text: str) -> list[TextLine]:
    """Return each comment as one line, since it may give the number of stars."""
    comments = []
    line = 1
    counted_to = 0
    for match in _STRING_OR_COMMENT.finditer(text):
        line += text.count("\n", counted_to, match.start())
        counted_to = match.start()
        if not match["string"]:
            words = match[0].strip("%#/*").split()
            comments.append(TextLine(line, f"% {' '.join(words)}"))
    return comments


def _with_blocks(fields: dict[str, Item], request: Request) -> Reading:
    """Read the m blocked squares, whose rows and columns are in the arrays `row` and `col`."""
    n = size_of(fields["n"])
    problem = request.setup.problem(n)
    rows = _array(fields, "row")
    columns = _array(fields, "col")
    if len(rows) != len(columns):
        raise InputError(f"row lists {len(rows)} blocked squares, and col lists {len(columns)}")
    if "m" in fields:
        m = integer(fields["m"])
        if m != len(rows):
            raise InputError(f"line {fields['m'].line}: m is {m}, but row and col list {len(rows)}")
    blocks = []
    for row, column in zip(rows, columns, strict=True):
        r, c = integer(row), integer(column)
        square = based_square((r, c), n, 1, "row and col", row.line)
        blocks.append(Block(*square, origin=f"line {row.line}: [{r},{c}]"))
    return Reading(problem.require(*blocks), _FORM, ("1-based",))


def _array(fields: dict[str, Item], name: str) -> list[Item]:
    array = fields.get(name)
    if not isinstance(array, Brackets):
        raise InputError(f"blocked squares need the arrays row and col, and {name} is not one")
    return array.items

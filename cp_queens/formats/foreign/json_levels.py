"""Reads problems in JSON or JavaScript: the levels of a game, and the data of PyCSP3."""

import re
from functools import partial

from cp_queens.errors import InputError
from cp_queens.formats.brackets import Brackets, Record, pairs
from cp_queens.formats.foreign.fields import Field, known_fields, size_of
from cp_queens.formats.foreign.grid_lists import starts_a_list
from cp_queens.formats.foreign.levels import fields_of, read_level, split_levels
from cp_queens.formats.foreign.loose_json import parse_json
from cp_queens.formats.reading import Level, Reading, Request, based_square
from cp_queens.formats.text import as_typed, blanked
from cp_queens.problems.rules import Block

_DECLARATION = r"(?:(?:export\s+)?(?:const|let|var)\s+\w+(?:\s*:\s*\w+)?\s*=|export\s+default)\s*"
# What a module of JavaScript has around its object.
_SCRIPT = rf"""(?m)^import\s[^;"']*["'].*|^{_DECLARATION}(?=\{{)|^export\s+default\s+\w+;?"""
_KEY = re.compile(r"""["']?[^\W\d]\w*["']?\s*:\s*(?P<value>.*)""")


def is_json(lines: list[str]) -> bool:
    is_script = any(re.match(rf"{_DECLARATION}\{{", line) for line in lines)
    return is_script or bool(re.match(r"\[?\s*\{", "".join(lines[:2]))) or _are_members(lines)


def _are_members(lines: list[str]) -> bool:
    """Tell whether lines are the inside of an object, with a list of rows under some key."""
    members = [_KEY.match(line) for line in lines]
    if not members or members[0] is None:
        return False
    return any(member and starts_a_list(member["value"]) for member in members)


def json_levels(text: str) -> list[Level]:
    """Find the levels in one object, in several, or in a list of them."""
    values = parse_json(blanked(_SCRIPT, as_typed(text)))
    if len(values) == 1 and isinstance(values[0], Brackets):
        values = values[0].items
    records = [value for value in values if isinstance(value, Record)]
    if not records or len(records) < len(values):
        raise InputError("this is neither a JSON object nor a list of them")
    return [
        partial(_read_object, level)
        for record in records
        for level in split_levels(fields_of(record))
    ]


def _read_object(fields: list[Field], request: Request) -> Reading:
    if level := read_level(fields, request, "JSON"):
        return level
    known = known_fields(fields, ("n", "blocks"))
    n = size_of(known["n"])
    listed = pairs(known["blocks"]) if "blocks" in known else []
    blocks = [
        Block(*based_square(pair, n, 0, "blocks", line), origin=f"line {line}")
        for line, pair in listed
    ]
    return Reading(request.setup.problem(n).require(*blocks), "PyCSP3 data", ("0-based",))

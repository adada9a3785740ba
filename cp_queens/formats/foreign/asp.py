"""Reads the facts in which the competitions of answer set programming publish blocked queens."""

import re
from typing import NamedTuple

from cp_queens.errors import InputError, quoted
from cp_queens.formats.brackets import Atom
from cp_queens.formats.foreign.fields import size_of
from cp_queens.formats.reading import Reading, Request, based_square
from cp_queens.formats.text import ASP_COMMENT, as_typed, blanked
from cp_queens.problems.rules import Block

_NUMBER = r"-?[0-9]{1,18}"
_FACT = re.compile(
    rf"""board\s*\(\s*(?P<size>{_NUMBER})\s*\)\s*\.
    |num\s*\(\s*(?:(?P<low>{_NUMBER})\s*\.\.\s*)?(?P<high>{_NUMBER})\s*\)\s*\.
    |block\s*\(\s*(?P<row>{_NUMBER})\s*,\s*(?P<column>{_NUMBER})\s*\)\s*\.
    |(?P<other>\S+)""",
    re.IGNORECASE | re.VERBOSE,
)
_ANY_FACT = re.compile(r"(\w+|(?i:board|block|num)\s+)\([-\w\s,.]*\)\s*\.")
_COMMENT = rf"{ASP_COMMENT}|(?:%|#\s|//).*"


class _Range(NamedTuple):
    """A fact `num(1..8)` or `num(3)`. The competition of 2009 gives the size by listing them."""

    low: int
    high: int
    line: int


def is_asp(lines: list[str]) -> bool:
    return any(map(_ANY_FACT.match, lines))


def read_asp(text: str, request: Request) -> Reading:
    sizes: dict[int, int] = {}  # the first line that gives each
    ranges = []
    blocks = []
    for line, content in enumerate(blanked(_COMMENT, as_typed(text)).split("\n"), 1):
        for fact in _FACT.finditer(content):
            if fact["size"]:
                sizes.setdefault(size_of(Atom(line, fact["size"])), line)
            elif fact["high"]:
                low = size_of(Atom(line, fact["low"] or fact["high"]))
                ranges.append(_Range(low, size_of(Atom(line, fact["high"])), line))
            elif fact["row"]:
                blocks.append((line, (int(fact["row"]), int(fact["column"]))))
            else:
                raise InputError(
                    f"line {line}: cannot understand {quoted(fact['other'])}; "
                    "the facts are board(n). and block(row,column)."
                )
    if ranges:
        sizes.setdefault(_last_number(ranges), ranges[-1].line)
    n = _only_size(sizes)
    rules = [
        Block(*based_square((r, c), n, 1, "blocks", line), origin=f"line {line}: block({r},{c})")
        for line, (r, c) in blocks
    ]
    return Reading(request.setup.problem(n).require(*rules), "ASP facts", ("1-based",))


def _last_number(ranges: list[_Range]) -> int:
    """Return the n for which the ranges cover 1 to n."""
    last = 0
    for each in sorted(ranges):
        if each.low > last + 1:
            raise InputError(f"line {each.line}: num({last + 1}) is missing")
        last = max(last, each.high)
    return last


def _only_size(sizes: dict[int, int]) -> int:
    if not sizes:
        raise InputError("the board size is missing; add a fact such as board(8).")
    n, *others = sizes
    if others:
        raise InputError(f"line {sizes[others[0]]}: the size is given as both {n} and {others[0]}")
    return n

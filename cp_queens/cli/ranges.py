"""Ranges such as 4..10, of board sizes or of seeds."""

import re

from cp_queens.errors import InputError, quoted
from cp_queens.formats.suite import MAX_SIZES
from cp_queens.problems.board import board_size

_RANGE = re.compile(r"\s*(-?[0-9]{1,18})\s*\.\.\s*(-?[0-9]{1,18})\s*")


def sizes_in(argument: str) -> range | None:
    """Return the board sizes of a range, or None if the argument is no range."""
    ends = _RANGE.fullmatch(argument)
    if not ends:
        return None
    sizes = _from_to(board_size(int(ends[1])), board_size(int(ends[2])))
    if len(sizes) > MAX_SIZES:
        raise InputError(f"a range can have at most {MAX_SIZES:,} sizes")
    return sizes


def seeds_in(text: str) -> range:
    """Return the seeds of a range, or of a single number."""
    ends = _RANGE.fullmatch(text) or _RANGE.fullmatch(f"{text}..{text}")
    if not ends:
        raise InputError(f"--seeds takes a range such as 1..5, or numbers, not {quoted(text)}")
    return _from_to(int(ends[1]), int(ends[2]))


def _from_to(first: int, last: int) -> range:
    if first > last:
        raise InputError(f"the range {first}..{last} runs backwards; write {last}..{first}")
    return range(first, last + 1)

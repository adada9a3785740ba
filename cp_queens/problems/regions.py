"""Turns a grid of names, as a user writes it, into the regions of a puzzle."""

import re
from collections.abc import Iterable

from cp_queens.errors import InputError, one_line, plural, quoted, shorten, whole_number
from cp_queens.problems.board import Square
from cp_queens.problems.rules import Region

_EMOJI_STYLE = dict.fromkeys((0xFE0E, 0xFE0F))  # invisible marks that may follow a coloured square


def regions_of(grid: object, n: int) -> list[Region]:
    """Return the n regions of an n x n grid of names."""
    return regions_in(grid, n, n, n)


def regions_in(grid: object, height: int, width: int, wanted: int | None) -> list[Region]:
    """Return the regions of a grid whose rows are strings or lists of names.

    There must be `wanted` of them, if that is given. Letter case is ignored if that makes it so.
    """
    if isinstance(grid, str):
        grid = [line for line in grid.splitlines() if line.strip()]
    if not isinstance(grid, Iterable):
        raise InputError(f"regions must be a list of rows, not {quoted(grid)}")
    rows = [_names(row, width) for row in grid]
    if len(rows) != height:
        raise InputError(f"the regions have {plural(len(rows), 'row')} on a board of {height}")
    for index, row in enumerate(rows):
        if len(row) != width:
            raise InputError(
                f"row {index} of the regions has {plural(len(row), 'square')}, not {width}"
            )
    names = dict.fromkeys(name for row in rows for name in row)
    spelling: dict[str, str] = {}
    for name in names:
        spelling.setdefault(name.casefold(), name)
    ignores_case = len(spelling) == wanted
    if not ignores_case and wanted not in (None, len(names)):
        raise InputError(
            f"{plural(len(names), 'region')} on a board of {height}, which needs one for each row: "
            + shorten(", ".join(map(one_line, names)), 120)
        )
    members: dict[str, list[Square]] = {}
    for r, row in enumerate(rows):
        for c, name in enumerate(row):
            region = spelling[name.casefold()] if ignores_case else name
            members.setdefault(region, []).append((r, c))
    return [Region(name, tuple(squares)) for name, squares in members.items()]


def _names(row: object, n: int) -> list[str]:
    """Return the name on each square of a row: its words if it has several, else its letters."""
    if isinstance(row, str):
        row = row.translate(_EMOJI_STYLE).strip()
        words = re.split(r"[\s,;]+", row)
        return words if len(words) > 1 or n == 1 else list(row)
    if not isinstance(row, Iterable):
        raise InputError(f"a row of regions must be a string or a list, not {quoted(row)}")
    return [
        name if isinstance(name, str) else str(whole_number(name, "a region that is not a word"))
        for name in row
    ]

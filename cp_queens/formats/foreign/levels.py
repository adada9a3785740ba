"""Reads the level that a game or a model saved as named values, of which one is a grid.

Programs choose their own keys. Each key is understood, or refused because it may change the
rules, or named in the note as ignored.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cp_queens.errors import InputError, one_line, quoted, shorten
from cp_queens.formats.brackets import Atom, Brackets, Item, Record, atoms, integer
from cp_queens.formats.cells import FREE, LONGEST_ROW, QUEENS, TextLine
from cp_queens.formats.foreign.fields import Field
from cp_queens.formats.foreign.grid import interpret
from cp_queens.formats.foreign.grid_lists import regions_as_squares, rows_from_squares, rows_of
from cp_queens.formats.foreign.grid_rows import (
    GridRow,
    TextGrid,
    is_a_level,
    need_square,
    rows_on_one_line,
    symbols_in,
)
from cp_queens.formats.reading import Reading, Request
from cp_queens.problems.pieces import VARIANTS

# These match a key in snake case, after the keys of the objects around it and a dot for each.
_SIZE = re.compile(
    r"(grid_|board_|num_|n_)?(n|size|dim|dimension|order|width|height|rows|col(umn)?s)"
)
_STARS = re.compile(
    r"(.*\.)?(k|(?!.*(total|rat(ed|ing)))(\w*_|n|num)?(stars?|trees)(_\w*|count)?|queens_per_\w+)"
)
_SOLUTION = re.compile(r"(.*[._])?(solutions?|solved|answers?)([._].*)?")
_REGIONS = re.compile(r"(.*[._])?(region|zone|area|cage|shape|sector|colou?r)s?(_.*)?")
_RULE = re.compile(
    r"(.*[._])?(queen|block|wall|hole|forbid|obstacle|given|clue|place|pre_?(fill|place|set)|fixed"
    r"|init|mask|allow|exclu|variant|rule|constraint|tor(us|oid)|wrap|diag|touch|adjacen|knight"
    r"|attack|dominat|per_(row|col|region)|stars?\b|(row|col)s?$).*"
)
_MASKS = {  # by the names that --input-format takes
    "allowed": re.compile(r"(.*[._])?(allowed|available|free|open)(_.*)?"),
    "blocked": re.compile(r"(.*[._])?(blocked|forbidden|holes)(_.*)?"),
    "walls": re.compile(r"(.*[._])?walls?(_.*)?"),
}
_COORDINATES = frozenset(["r", "row", "c", "col", "column", "x", "y"])


class _NamedGrid(NamedTuple):
    name: str
    rows: list[GridRow]


def fields_of(record: Record) -> list[Field]:
    """Return the members of an object. Those of an inner one are named as in `outer.inner`."""
    fields = []
    for name, value in record.members.items():
        if isinstance(value, Record) and not _holds_named_regions(name, value):
            fields += [Field(f"{name}.{inner.name}", inner.value) for inner in fields_of(value)]
        else:
            fields.append(Field(name, value))
    return fields


def _holds_named_regions(name: str, record: Record) -> bool:
    """Tell whether an object is such as "regions": {"A": [[0, 0], [0, 1]], ...}."""
    regions = regions_as_squares(record) if _REGIONS.fullmatch(_snake_case(name)) else {}
    squares = (
        item for each in regions.values() if isinstance(each, Brackets) for item in each.items
    )
    return len(regions) > 1 and all(len(atoms(square) or []) == 2 for square in squares)


def split_levels(fields: list[Field]) -> list[list[Field]]:
    """Return the fields of each level. Where a list holds the levels, they share all the others."""
    if _grids(fields):
        return [fields]
    for name, value in fields:
        if not isinstance(value, Brackets) or _SOLUTION.fullmatch(name):
            continue
        levels = [
            fields_of(item) if isinstance(item, Record) else [Field(name, item)]
            for item in value.items
        ]
        if any(map(_grids, levels)):
            shared = [other for other in fields if other.name != name]
            return [shared + level for level in levels]
    return [fields]


def is_level(fields: list[Field], reserved: Collection[str]) -> bool:
    """Tell whether fields are a level, and not a file of another format with the `reserved` keys.

    Of those keys it may have only a size, stars and regions. If the grid is under one of them,
    every other key must hold an answer, since it may as well be a mistyped one of that format.
    """
    keys = {_snake_case(each.name) for each in fields}
    others = keys.difference(reserved)
    if any(name == "queens" and isinstance(value, Brackets) for name, value in fields):
        others.add("queens")  # that format has their number, and never a list of them
    if not others or not keys - others <= {"n", "stars", "regions"}:
        return False
    if "regions" in keys:
        return all(map(_SOLUTION.fullmatch, others))
    return bool(_grids(fields))


def read_level(
    fields: list[Field], request: Request, form: str, comments: Sequence[TextLine] = ()
) -> Reading | None:
    """Read the level in the fields, or return None if no value is a grid."""
    grid = _the_grid(fields)
    if grid is None:
        return None
    need_square(grid.rows)
    others = _OtherKeys(grid, has_stars=request.setup.stars is not None, titles=list(comments))
    for other in fields:
        if other.name != grid.name:
            others.read(other)
    if len(others.stars) > 1 and not others.has_stars:
        stars = quoted(sorted(others.stars))
        raise InputError(f"it gives {stars} as the stars; say which with --stars")
    setup = request.setup.over(variant=others.variant, stars=min(others.stars, default=None))
    input_format = request.input_format or _kind_of_mask(grid.name)
    request = request._replace(setup=setup, input_format=input_format)
    reading = interpret(TextGrid(grid.rows, titles=others.titles), request)
    remarks = (f"ignoring {_listed(others.ignored)}",) if others.ignored else ()
    form = f"{form}, with {reading.form} under {_listed([grid.name])}"
    return Reading(reading.problem, form, remarks)


@dataclass
class _OtherKeys:
    """What the keys beside a grid say."""

    grid: _NamedGrid
    has_stars: bool  # the user has said how many
    titles: list[TextLine]  # texts that may give the stars in words
    stars: set[int] = field(default_factory=set)
    variant: str | None = None
    ignored: list[str] = field(default_factory=list)

    def read(self, other: Field) -> None:
        name, value = other
        key = _snake_case(name)
        n = len(self.grid.rows)
        grid_key = _snake_case(self.grid.name)
        path = grid_key[: grid_key.rfind(".") + 1]  # of the object that holds the grid
        text = value.text.lower() if isinstance(value, Atom) else ""
        place = f"line {value.line}: {_listed([name])}"
        if text.isdecimal() and _SIZE.fullmatch(key.removeprefix(path)):
            if integer(value) != n:
                raise InputError(f"{place} is {text}, but the grid has {n} rows")
        elif text.isdecimal() and _STARS.fullmatch(key):
            self.stars.add(integer(value))
        elif text.isdecimal() and len(key) == 1 and 1 < integer(value) < n and not self.has_stars:
            raise InputError(f"{place} may be the stars; say how many with --stars")
        elif key == "variant" and text in VARIANTS:
            self.variant = text
        elif _may_change_the_rules(key, value, n):
            raise InputError(
                f"line {value.line}: unknown key {_listed([name])}, which may change the rules; "
                "take it out, and give its meaning as options or in a TOML problem file"
            )
        else:
            if text and not re.search("difficult|rating", key):
                self.titles.append(TextLine(value.line, text))
            is_beside_the_grid = path and key.startswith(path)
            self.ignored.append(name if is_beside_the_grid else name.partition(".")[0])


def _may_change_the_rules(key: str, value: Item, n: int) -> bool:
    """Tell whether a key is named like a rule or lists squares, and its value is not empty."""
    if _SOLUTION.fullmatch(key):
        return False
    is_named_like_a_rule = bool(_RULE.fullmatch(key))
    if isinstance(value, Atom):
        only_counts_the_queens = "queens" in key and value.text == str(n)
        is_empty = value.text in ("", "null")
        return is_named_like_a_rule and not is_empty and not only_counts_the_queens
    if isinstance(value, Record):  # it lists squares, or it would have become several fields
        return True
    rows = _rows(key, value)
    if not value.items or (rows and _is_blank(rows)):
        return False
    return is_named_like_a_rule or all(map(_may_be_a_square, value.items))


def _may_be_a_square(item: Item) -> bool:
    if isinstance(item, Record):
        return len(item.members) == 2 and _COORDINATES.issuperset(item.members)
    return isinstance(item, Brackets) and len(item.items) == 2


def _kind_of_mask(name: str) -> str | None:
    for kind, keys in _MASKS.items():
        if keys.fullmatch(_snake_case(name)):
            return kind
    return None


def _the_grid(fields: list[Field]) -> _NamedGrid | None:
    """Return the one grid. Among several, a ragged or blank one or an answer does not count."""
    grids = _grids(fields)
    if len(grids) > 1:
        likely = [grid for grid in grids if _is_square(grid.rows) and not _is_blank(grid.rows)]
        grids = [grid for grid in likely if not _is_an_answer(grid.rows)] or likely or grids
    if len(grids) > 1:
        names = _listed([grid.name for grid in grids], " or ")
        raise InputError(f"the grid could be {names}; keep only one")
    return grids[0] if grids else None


def _grids(fields: list[Field]) -> list[_NamedGrid]:
    """Return each value that is a grid; or else each that lists the squares of its regions."""
    grids = []
    for name, value in fields:
        if rows := _rows(_snake_case(name), value):
            grids.append(_NamedGrid(name, rows))
    if grids:
        return grids
    for name, value in fields:
        if _REGIONS.fullmatch(_snake_case(name)) and (rows := rows_from_squares(value)):
            grids.append(_NamedGrid(name, rows))
    return grids


def _rows(key: str, value: Item) -> list[GridRow]:
    """Return the rows of a value that is meant as a grid, even a ragged one; otherwise none."""
    if _SOLUTION.fullmatch(key) or isinstance(value, Record):
        return []
    if isinstance(value, Atom):
        return [GridRow(value.line, cells) for cells in rows_on_one_line(value.text[:LONGEST_ROW])]
    if len(value.items) < 2 or not all(isinstance(i, Atom) or atoms(i) for i in value.items):
        return []
    rows = rows_of(value)
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    if atoms(value):  # a list of words is a grid only if it is plainly one
        is_named = re.search("region|grid|board", key) and not re.search("colou?rs|names", key)
        is_level = _is_square(rows) and is_a_level([row.cells for row in rows])
        return rows if width > 2 and (is_named or is_level) else []
    are_pairs = width == 2 and (len(rows) > 2 or _RULE.fullmatch(key))
    return [] if are_pairs else rows


def _is_square(rows: list[GridRow]) -> bool:
    return all(len(row.cells) == len(rows) for row in rows)


def _is_an_answer(rows: list[GridRow]) -> bool:
    """Tell whether a square grid is a finished board: as many queens in every row and column."""
    empty = FREE | {"0"}
    marks = symbols_in(rows) - empty
    if len(marks) != 1 or not marks <= {*QUEENS, "1", "*"}:
        return False
    lines = [row.cells for row in rows]
    lines += [list(column) for column in zip(*lines, strict=True)]
    counts = {sum(cell in marks for cell in line) for line in lines}
    return len(counts) == 1 and 2 * min(counts) < len(rows)


def _is_blank(rows: list[GridRow]) -> bool:
    return all(cell in FREE or cell == "0" for row in rows for cell in row.cells)


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[-\s]+", "_", name.strip()[:200]).lower()


def _listed(names: list[str], between: str = ", ") -> str:
    """Return the names for a message, each of them once."""
    return one_line(shorten(between.join(dict.fromkeys(names)), 300))

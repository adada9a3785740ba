"""Files made of named values, and the level that a game or a model saved as one of them."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from cp_queens.errors import InputError, one_line, quoted, shorten
from cp_queens.formats.brackets import Atom, Brackets, ListItem, atoms, integer, parse_brackets
from cp_queens.formats.cells import FREE, TextLine, numbered
from cp_queens.formats.foreign.grid import interpret, rows_from_squares, rows_of
from cp_queens.formats.foreign.grid_finder import GridRow, TextGrid, is_a_level, square, unpacked
from cp_queens.formats.reading import Reading, Request, field_names
from cp_queens.formats.text import STRING, blaming
from cp_queens.problems.board import board_size
from cp_queens.problems.pieces import VARIANTS

Fields = list[tuple[str, ListItem]]

# These match a key in snake case, after the keys of the objects around it and a dot for each.
_SIZE = re.compile(
    r"(grid_|board_|num_|n_)?(n|size|dim|dimension|order|width|height|rows|col(umn)?s)"
)
_STARS = re.compile(
    r"(.*\.)?(k|(?!.*(total|rat(ed|ing)))(\w*_|n|num)?(stars?|trees)(_\w*|count)?|queens_per_\w+)"
)
_SOLUTION = re.compile(r"(.*[._])?(solutions?|solved|answers?)([._].*)?")
_ALLOWED = re.compile(r"(.*[._])?(allowed|available|free|open)(_.*)?")
_BLOCKED = re.compile(r"(.*[._])?(blocked|forbidden|holes)(_.*)?")
_WALLS = re.compile(r"(.*[._])?walls?(_.*)?")
_REGIONS = re.compile(r"(.*[._])?(region|zone|area|cage|shape|sector|colou?r)s?(_.*)?")
_SQUARE = re.compile(r"\{(r|row|c|col|column|x|y),(r|row|c|col|column|x|y)\}")
_RULE = re.compile(
    r"(.*[._])?(queen|block|wall|hole|forbid|obstacle|given|clue|place|pre_?(fill|place|set)|fixed"
    r"|init|mask|allow|exclu|variant|rule|constraint|tor(us|oid)|wrap|diag|touch|adjacen|knight"
    r"|attack|dominat|per_(row|col|region)|stars?\b|(row|col)s?$).*"
)


def statements(text: str, head: str) -> Fields:
    """`head` is a pattern for the start of a statement, whose one group is the field's name."""
    heads = [match for match in re.finditer(f"{STRING}|{head}", text, re.IGNORECASE) if match[1]]
    for stray in parse_brackets(numbered(text[: heads[0].start()] if heads else text)):
        raise _unexpected(stray)
    fields = []
    line, counted = 1, 0
    for match, end in zip(heads, [*(h.start() for h in heads[1:]), len(text)], strict=False):
        line, counted = line + text.count("\n", counted, match.end()), match.end()
        items = parse_brackets(numbered(text[match.end() : end], line))
        if not items:
            raise InputError(f"line {line}: {match[1]} has no value")
        if len(items) > 1:
            raise _unexpected(items[1])
        fields.append((match[1], items[0]))
    return fields


def only(fields: Fields, known: Collection[str]) -> dict[str, ListItem]:
    """The fields by their known names. Any other is an error."""
    names = field_names(((name, f"line {item.line}: ") for name, item in fields), known)
    return {name: item for name, (_, item) in zip(names, fields, strict=True)}


def size_of(item: ListItem) -> int:
    n = integer(item)
    with blaming(f"line {item.line}"):
        return board_size(n)


def _unexpected(item: ListItem) -> InputError:
    what = quoted(item.text) if isinstance(item, Atom) else "this list"
    if isinstance(item, Atom) and re.match(r"[-+*/]|mod$|div$", item.text):
        what += "; arithmetic is not worked out, so write its result"
    return InputError(f"line {item.line}: cannot understand {what}")


def split_levels(fields: Fields) -> list[Fields]:
    """Where a list holds the levels, each has its own values and those beside the list."""
    for name, item in [] if _grids(fields) else fields:
        parts = item.items if isinstance(item, Brackets) and not _SOLUTION.fullmatch(name) else []
        levels = [[*p.members] if isinstance(p, Atom) and p.members else [(name, p)] for p in parts]
        if any(map(_grids, levels)):
            return [[field for field in fields if field[0] != name] + level for level in levels]
    return [fields]


def _grids(fields: Fields) -> list[tuple[str, str, list[GridRow]]]:
    """Each value that is a grid, with its key and its name; or else regions as lists of squares."""
    named = [(_snake_case(name), name, item) for name, item in fields]
    return [(key, name, rows) for key, name, item in named if (rows := _grid(key, item))] or [
        (key, name, rows)
        for key, name, item in named
        if isinstance(item, Brackets) and item.items and _REGIONS.fullmatch(key)
        if (rows := rows_from_squares(item.items))
    ]


def read_level(
    fields: Fields, request: Request, form: str, comments: Sequence[TextLine] = ()
) -> Reading | None:
    """None if no value is a grid. A key is understood, or refused, or named as ignored."""
    grids = _grids(fields)
    if len(grids) > 1:
        grids = [grid for grid in grids if _is_square(grid[2]) and not _is_blank(grid[2])] or grids
    if not grids:
        return None
    if len(grids) > 1:
        names = _listed([name for _, name, _ in grids], " or ")
        raise InputError(f"the grid could be {names}; keep only one")
    grid_key, grid_name, rows = grids[0]
    n, beside = len(square(rows)), grid_key[: grid_key.rfind(".") + 1]
    stars, variant, titles, ignored = set(), None, [*comments], []
    for name, item in fields:
        key, text = _snake_case(name), item.text.lower() if isinstance(item, Atom) else ""
        if name == grid_name:
            continue
        place, has_stars = f"line {item.line}: {_listed([name])}", request.setup.stars
        if text.isdecimal() and _SIZE.fullmatch(key.removeprefix(beside)):
            if integer(item) != n:
                raise InputError(f"{place} is {text}, but the grid has {n} rows")
        elif text.isdecimal() and _STARS.fullmatch(key):
            stars.add(integer(item))
        elif len(key) == 1 and text.isdecimal() and 1 < integer(item) < n and not has_stars:
            raise InputError(f"{place} may be the stars; say how many with --stars")
        elif key == "variant" and text in VARIANTS:
            variant = text
        elif _changes_the_rules(key, item, n):
            raise InputError(
                f"line {item.line}: unknown key {_listed([name])}, which may change the rules; "
                "take it out, and give its meaning as options or in a TOML problem file"
            )
        else:
            if text and not re.search("difficult|rating", key):
                titles.append(TextLine(item.line, text))
            ignored.append(name if key.startswith(beside) and beside else name.partition(".")[0])
    if len(stars) > 1 and request.setup.stars is None:
        raise InputError(f"it gives {quoted(sorted(stars))} as the stars; say which with --stars")
    masks = {"allowed": _ALLOWED, "blocked": _BLOCKED, "walls": _WALLS}
    mask = next((kind for kind, words in masks.items() if words.fullmatch(grid_key)), None)
    setup = request.setup.over(variant=variant, stars=min(stars, default=None))
    request = request._replace(setup=setup, input_format=request.input_format or mask)
    reading = interpret(TextGrid(rows, None, titles), request)
    remarks = (f"ignoring {_listed([*dict.fromkeys(ignored)])}",) if ignored else ()
    form = f"{form}, with {reading.form} under {_listed([grid_name])}"
    return Reading(reading.problem, form, remarks)


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[-\s]+", "_", name.strip()[:200]).lower()


def _listed(names: list[str], between: str = ", ") -> str:
    return one_line(shorten(between.join(names), 300))


def _grid(key: str, item: ListItem) -> list[GridRow]:
    """The rows of a value that is meant as a grid, even a ragged one; otherwise none."""
    if _SOLUTION.fullmatch(key):
        return []
    if isinstance(item, Atom):
        return [GridRow(item.line, cells) for cells in unpacked(item.text[:100_000]) or []]
    if len(item.items) < 2 or any(isinstance(r, Brackets) and not atoms(r) for r in item.items):
        return []
    if any(text.startswith("{") for text in atoms(item) or []):
        return []
    rows = rows_of(item.items)
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    if atoms(item):  # a list of words is a grid only if it is plainly one
        cells = [row.cells for row in rows]
        is_named = re.search("region|grid|board", key) and not re.search("colou?rs|names", key)
        return rows if width > 2 and (is_named or (_is_square(rows) and is_a_level(cells))) else []
    is_pairs = width == 2 and (len(rows) > 2 or _RULE.fullmatch(key))
    return [] if is_pairs else rows


def _is_square(rows: list[GridRow]) -> bool:
    return all(len(row.cells) == len(rows) for row in rows)


def _is_blank(rows: list[GridRow]) -> bool:
    return all(cell in FREE or cell == "0" for row in rows for cell in row.cells)


def _changes_the_rules(key: str, item: ListItem, n: int) -> bool:
    """By its name, or because it lists squares. Nothing that is empty does."""
    if _SOLUTION.fullmatch(key):
        return False
    if isinstance(item, Atom):
        is_their_number = "queens" in key and item.text == str(n)
        return bool(_RULE.fullmatch(key)) and item.text not in ("", "null") and not is_their_number
    if not item.items or ((rows := _grid(key, item)) and _is_blank(rows)):
        return False
    are_squares = all(
        len(part.items) == 2 if isinstance(part, Brackets) else _SQUARE.fullmatch(part.text)
        for part in item.items
    )
    return are_squares or bool(_RULE.fullmatch(key))

"""Reads the lines around a grid: its header, its titles and its comments.

A header gives the size and perhaps the stars. A title may give the stars in words. No line that
could be a row of the grid, or could change its rules, is passed over.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from cp_queens.errors import InputError, plural, quoted
from cp_queens.formats.cells import COMMENT, POSITION, TextLine, stated_size
from cp_queens.formats.foreign.grid_rows import (
    GridRow,
    TextGrid,
    common_width,
    need_square,
    ragged,
    symbols_in,
)
from cp_queens.formats.reading import Request
from cp_queens.formats.text import COLOUR_CODE

_LONGEST_TITLE = 500
_SIDES_AND_STARS = re.compile(r"(?P<n>[0-9]{1,3})[ x,;](?P=n)[ ,;](?P<stars>[0-9]{1,2})")
_SETTING = re.compile(r"(?i)\W*(?!sep=)(\w+\s*=(?!=)|(variant|place|blocks?|constraints?)\s*:)")

_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBERS = {word: k for k, word in enumerate(_WORDS, 1)} | {"single": 1, "double": 2, "triple": 3}
_NUMBER = rf"\b([0-9]{{1,3}}|{'|'.join(_NUMBERS)})"
_EACH = r"\s+(?:per|in each|in every|for each)\s+(?:row|line|col|region|colou?r|zone|area|unit)"
_STARS = re.compile(
    rf"""{_NUMBER}[-\s]*(?:stars?\b|[★☆⭐]|\*(?![\w*\s]*[0-9])|not[-\s]touch)    # two stars
    |{_NUMBER}(?:\s+\w+)?{_EACH}                                                # 2 trees per row
    |(?:\b(?:num_?|n_?)?stars?(?:{_EACH}\w*)?|^k)\s*[:=,;]\s*{_NUMBER}\b        # stars: 2
    |\bqueens?{_EACH}\w*\s*[:=,;]\s*{_NUMBER}\b                                 # queens per row: 2
    |\bstars\s+{_NUMBER}\W*$""",
    re.IGNORECASE | re.VERBOSE,
)
# Such as "Difficulty: 3 stars" and "Level 3".
_NOT_THE_STARS = re.compile(
    r"(?i)\b(difficulty|rating|rated)\b[^,;]*"
    r"|(\b(level|puzzle|day|no\.?)\s*|#)[0-9]++(?!\s*stars|-star|[★☆⭐*])"
)
_OTHER_RULES = re.compile(
    r"(?i)\b(toroidal|torus|amazons|amazon rules|super-?queens?|rooks|dominat\w+|anti-?knight)\b"
)
_PLACE_QUEENS = re.compile(rf"(?i)\bplace\s+{_NUMBER}\s+(?:non-?attacking\s+)?queens\b(?!{_EACH})")


class _Header(NamedTuple):
    """A line of numbers above a grid: the rows and the columns, or the size and the stars."""

    row: GridRow
    first: int
    second: int  # the same as the first, if the line has only one


def with_titles(grid: list[GridRow], others: list[GridRow]) -> TextGrid:
    """Return the grid with the other lines, each a comment, or a header or a title above it."""
    height, width = len(grid), common_width(grid)
    symbols = symbols_in(grid)
    if symbols <= POSITION:
        symbols = set(POSITION)
    headers = []
    titles = []
    for row in others:
        if header := _as_header(row, grid, symbols):
            headers.append(header)
        elif _filled_cells(row):
            _need_title(row, grid, symbols)
            titles.append(TextLine(row.line, row.text))
    if height != width and any((each.first, each.second) == (height, width) for each in headers):
        return TextGrid(grid, titles=titles)
    stars = _stars_in_headers(headers, width, has_regions=not symbols <= {*POSITION, "0", "1"})
    need_square(grid)
    return TextGrid(grid, stars, titles)


def _filled_cells(row: GridRow) -> list[str]:
    return [cell for cell in row.cells if cell.strip()]


def _as_header(row: GridRow, grid: list[GridRow], symbols: set[str]) -> _Header | None:
    """Return the numbers of a line above the grid, unless it may be a row that the grid lacks."""
    height, width = len(grid), len(grid[0].cells)
    three = _SIDES_AND_STARS.fullmatch(row.text)
    if three and int(three["n"]) == width:
        numbers: tuple[int, int] | None = width, int(three["stars"])
    else:
        numbers = stated_size(row.text)
    if numbers is None or row.line >= grid[0].line:
        return None
    may_be_a_row = height not in (width, numbers[0]) and symbols.issuperset(_filled_cells(row))
    return None if may_be_a_row else _Header(row, *numbers)


def _stars_in_headers(headers: list[_Header], n: int, has_regions: bool) -> int | None:
    """Return the number of stars, which may stand beside the size or below it."""
    stars = None
    for index, header in enumerate(headers):
        if header.first == header.second == n:
            continue
        is_beside = header.first == n
        is_below = header.first == header.second and index > 0
        if stars or not ((is_beside or is_below) and has_regions and 0 < header.second < n):
            raise InputError(
                f"line {header.row.line} gives the size {quoted(header.row.text)}, "
                f"but the rows have {plural(n, 'square')}"
            )
        stars = header.second
    return stars


def _need_title(row: GridRow, grid: list[GridRow], symbols: set[str]) -> None:
    """Refuse a line outside the grid that may be a mistyped row, or a setting."""
    height, width = len(grid), len(grid[0].cells)
    filled = _filled_cells(row)
    is_above = row.line < grid[0].line
    is_comment = bool(COMMENT.match(row.text))
    is_one_mark = len(set(row.text) - {" "}) == 1 and row.text[0] in "#-_*"
    is_rule = is_one_mark and height == width and len(filled) not in (width - 1, width)
    if is_rule and (is_above or is_comment):
        return
    if is_above and is_stars_setting(row.text):
        return
    are_numbers = all(map(str.isdigit, symbols))
    familiar = sum(cell in symbols or (are_numbers and cell.isdigit()) for cell in filled)
    if familiar == len(filled) > 1 or (2 * familiar > len(filled) and height < width):
        raise ragged(row, width)
    if not is_comment and (not is_above or _SETTING.match(row.text)):
        raise InputError(
            f"line {row.line}: {quoted(row.text)} is not a row of {plural(width, 'square')}; "
            "start a comment with #, and use a TOML problem file for settings"
        )


def is_stars_setting(text: str) -> bool:
    """Tell whether a line only gives the stars, as `stars = 2` does."""
    return bool(_STARS.fullmatch(text.strip(' \t,;"')))


def stars_in_titles(titles: Iterable[TextLine], n: int, request: Request) -> int | None:
    """Return the stars that the titles and comments ask for. Refuse any other rule in a title."""
    setup = request.setup
    has_rules = request.input_format or setup.variant or setup.needs_a_grid
    found = None
    for title in titles:
        text = re.sub(COLOUR_CODE, "", title.text)
        if not has_rules and not COMMENT.match(text):
            _refuse_other_rules(title.number, text[:_LONGEST_TITLE], n)
        if setup.stars is not None:
            continue
        for match in _STARS.finditer(_NOT_THE_STARS.sub("", text[:_LONGEST_TITLE])):
            stars = _number(match[match.lastindex or 0])
            if stars == n > 1:  # all of them, and not those in a row
                continue
            if not _fit_in_a_row(stars, n) or found not in (None, stars):
                raise InputError(
                    f"line {title.number}: {quoted(text)} may ask for {plural(stars, 'star')} in "
                    f"each row of a board of {n}; say how many with --stars"
                )
            found = stars
    return found


def _refuse_other_rules(line: int, title: str, n: int) -> None:
    queens = _PLACE_QUEENS.search(title)
    rule = queens if queens and _number(queens[1]) != n else _OTHER_RULES.search(title)
    if rule:
        raise InputError(
            f"line {line}: {quoted(rule[0])} in the title may change the rules; give them as "
            "options, such as --variant or --queens, or make the title a comment with #"
        )


def _number(word: str) -> int:
    return int(word) if word.isdigit() else _NUMBERS.get(word.lower(), 0)


def _fit_in_a_row(stars: int, n: int) -> bool:
    """Tell whether a board is wide enough for so many stars in each row.

    Two neighbouring rows hold 2k stars that do not touch, which takes 4k - 1 columns.
    """
    return stars == 1 or 0 < 4 * stars - 1 <= n

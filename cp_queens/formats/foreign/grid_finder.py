"""Finds the grid in a text, and what its header, titles and comments say about its rules."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, groupby, pairwise
from math import isqrt
from typing import NamedTuple

from cp_queens.errors import InputError, plural, quoted
from cp_queens.formats.cells import (
    COMMENT,
    DELIMITERS,
    POSITION,
    SEPARATORS,
    TextLine,
    is_ruler,
    split_cells,
    splits,
    stated_size,
    table_cells,
    whole,
    without_comment,
    without_frames,
)
from cp_queens.formats.reading import HOLES, Request
from cp_queens.formats.text import COLOUR_CODE, NO_FORMAT

NO_PROBLEM = f"there is no problem in this file that cpqueens can read: {NO_FORMAT}"

_THREE_NUMBERS = re.compile(r"([0-9]{1,3})[ x,;]\1[ ,;]([0-9]{1,2})")  # 10 10 2
_HEADER_BEFORE_ROWS = re.compile(r"([0-9]{1,2}x[0-9]{1,2})[.: ]\s*(\S{9,})")  # 10x2.AAAB...
_SENTENCE = re.compile(r"\s*(#+|%|//)\s.*[^\W\d_qxQX]{3}")
_SETTING = re.compile(r"(?i)\W*(?!sep=)(\w+\s*=(?!=)|(variant|place|blocks?|constraints?)\s*:)")

_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBERS = {word: k for k, word in enumerate(_WORDS, 1)} | {"single": 1, "double": 2, "triple": 3}
_NUMBER = rf"\b([0-9]{{1,3}}|{'|'.join(_NUMBERS)})"
_EACH = r"\s+(?:per|in each|in every|for each)\s+(?:row|line|col|region|colou?r|zone|area|unit)"
_STARS = re.compile(
    rf"""{_NUMBER}[-\s]*(?:stars?\b|[★☆⭐]|\*(?![\w*\s]*[0-9])|not[-\s]touch)
    |{_NUMBER}(?:\s+\w+)?{_EACH}
    |(?:\b(?:num_?|n_?)?stars?(?:{_EACH}\w*)?|^k)\s*[:=,;]\s*{_NUMBER}\b
    |\bqueens?{_EACH}\w*\s*[:=,;]\s*{_NUMBER}\b
    |\bstars\s+{_NUMBER}\W*$""",
    re.IGNORECASE | re.VERBOSE,
)
_OTHER_NUMBERS = re.compile(
    r"(?i)\b(difficulty|rating|rated)\b[^,;]*"
    r"|(\b(level|puzzle|day|no\.?)\s*|#)[0-9]++(?!\s*stars|-star|[★☆⭐*])"
)
_OTHER_RULES = re.compile(
    r"(?i)\b(toroidal|torus|amazons|amazon rules|super-?queens?|rooks|dominat\w+|anti-?knight)\b"
)
_PLACE_QUEENS = re.compile(rf"(?i)\bplace\s+{_NUMBER}\s+(?:non-?attacking\s+)?queens\b(?!{_EACH})")


class GridRow(NamedTuple):
    line: int
    cells: list[str]
    text: str = ""


class TextGrid(NamedTuple):
    rows: list[GridRow]
    stars: int | None = None  # as its header gives them
    titles: Sequence[TextLine] = ()  # and comments
    ignored: str = ""  # the columns of a table that are not squares


def find_grids(lines: list[TextLine]) -> list[TextGrid]:
    """Every level is found before any is read, so that a broken one cannot shift their numbers."""
    lines, _, _, ignored = table_cells(lines)
    return [_find_grid(each)._replace(ignored=ignored) for each in _levels(without_frames(lines))]


def _levels(lines: list[TextLine]) -> list[list[TextLine]]:
    """The lines of each level: a whole square grid that stands apart, and what is above it."""
    rows = [next(splits(line.text[:100_000]))[1] for line in lines]
    paragraphs = [*accumulate(line.follows_blank for line in lines)]
    ends = []
    for (_, width), group in groupby(range(len(rows)), lambda i: (paragraphs[i], len(rows[i]))):
        run = list(group)
        if len(run) >= width > 2 and len({cell for i in run for cell in rows[i]}) <= 2 * width:
            ends += [] if all(COMMENT.match(lines[i].text) for i in run) else [run[-1] + 1]
    if not ends:  # perhaps a level on each line, unless those lines are the rows of one grid
        ends = [i + 1 for i, line in enumerate(lines) if _is_a_level_on_one_line(line.text)]
        widths = Counter(map(len, rows))
        ends = [end for end in ends if abs(widths[len(rows[end - 1])] - len(rows[end - 1])) > 1]
    return [lines[start:end] for start, end in pairwise([0, *ends[:-1], len(lines)])]


def _is_a_level_on_one_line(text: str) -> bool:
    header = _HEADER_BEFORE_ROWS.fullmatch(text)
    rows = 15 < len(text) < 100_000 and unpacked(header[2] if header else text)
    return bool(rows and len(rows) > 3 and len({cell for row in rows for cell in row}) > 3)


def _find_grid(lines: list[TextLine]) -> TextGrid:
    """A comment after a row is looked for only if need be, since a region can be called #."""
    if packed := _on_one_line(lines):
        return packed
    try:
        return _find(lines)
    except InputError:
        return _find([line._replace(text=without_comment(line.text)) for line in lines])


def _on_one_line(lines: list[TextLine]) -> TextGrid | None:
    content = [line for line in lines if not COMMENT.match(line.text)]
    if not 0 < len(content) <= 3 or len(content[-1].text) > 100_000:
        return None
    number, text, _ = content[-1]
    asides = [GridRow(k, [other], other) for k, other, _ in lines if k != number]
    if header := _HEADER_BEFORE_ROWS.fullmatch(text):
        asides, text = [*asides, GridRow(number - 1, [header[1]], header[1])], header[2]
    rows = unpacked(text)
    if not rows or any(len(row.text) >= len(text) - 2 and " " not in row.text for row in asides):
        return None
    return with_asides([GridRow(number, cells) for cells in rows], asides)


def unpacked(text: str) -> list[list[str]] | None:
    """The rows of a square grid that is written on one line, with or without marks between them."""
    for _, parts in splits(text.replace("/", " ").replace("\n", ";").strip(" ;")):
        if len(parts) > 2 and all(parts):
            rows = [next(splits(part))[1] for part in parts]
            if all(len(row) == len(rows) for row in rows) and is_a_level(rows):
                return rows
        if (rows := folded(parts)) and " " not in parts and is_a_level(rows):
            return rows
    return None


def folded(cells: list[str]) -> list[list[str]]:
    """The rows of a square, from its cells in one list; none if they make no square."""
    n = isqrt(len(cells))
    return [cells[r * n : r * n + n] for r in range(n)] if n > 2 and n * n == len(cells) else []


def is_a_level(rows: list[list[str]]) -> bool:
    """Tells a grid from other text that happens to make a square."""
    symbols = {cell for row in rows for cell in row}
    are_regions = len(rows) in (len(symbols), len(symbols - HOLES))
    return are_regions or symbols <= POSITION - {""} or symbols == {"0", "1"}


def _find(lines: list[TextLine]) -> TextGrid:
    separator, width = _layout(lines)
    rows = [
        GridRow(line.number, split_cells(line.text, separator), line.text)
        for line in lines
        if separator == "\t" or line.text.strip()
    ]
    rows, width = _without_margins(rows, width)
    grid = _grid_rows(rows, width)
    in_grid = {row.line for row in grid}
    are_marks = {cell for row in grid for cell in row.cells} <= {*POSITION, "0", "1"}
    if not grid or (width == 1 and len(rows) > 1 and not are_marks):
        raise InputError(NO_PROBLEM)
    try:
        return with_asides(grid, [row for row in rows if row.line not in in_grid])
    except InputError:
        # What is wrong with a grid is worth saying only if most of the text looks like one.
        content = sum(not COMMENT.match(row.text) for row in rows)
        if are_marks or 2 * len(grid) >= max(width, content, 3):
            raise
        raise InputError(NO_PROBLEM) from None


def with_asides(grid: list[GridRow], asides: list[GridRow]) -> TextGrid:
    """A line outside the grid must be a comment, or a header or a title above it."""
    height, width = len(grid), even_width(grid)
    known = {cell for row in grid for cell in row.cells}
    known |= POSITION if known <= POSITION else set()
    header: list[tuple[GridRow, tuple[int, int]]] = []
    titles = []
    for row in asides:
        filled = [cell for cell in row.cells if cell.strip()]
        is_above, three = row.line < grid[0].line, _THREE_NUMBERS.fullmatch(row.text)
        size = (width, int(three[2])) if three and int(three[1]) == width else stated_size(row.text)
        if is_above and size and (height == width or size[0] == height or not known >= {*filled}):
            header.append((row, size))
        elif filled:
            _check_aside(row, known, width, is_above=is_above, height=height)
            titles.append(TextLine(row.line, row.text))
    if height != width and any(size == (height, width) for _, size in header):
        return TextGrid(grid, None, titles)
    stars = _stars(header, width, has_regions=not known <= {*POSITION, "0", "1"})
    return TextGrid(square(grid), stars, titles)


def _stars(header: list[tuple[GridRow, tuple[int, int]]], n: int, has_regions: bool) -> int | None:
    """A header gives the size, and may give the number of stars beside it or below it."""
    stars = None
    for index, (row, (first, second)) in enumerate(header):
        is_stars = first == n or (first == second and index > 0)
        if (first, second) == (n, n):
            continue
        if stars or not (is_stars and has_regions and 0 < second < n):
            raise InputError(
                f"line {row.line} gives the size {quoted(row.text)}, "
                f"but the rows have {plural(n, 'square')}"
            )
        stars = second
    return stars


def even_width(rows: list[GridRow]) -> int:
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    for row in rows:
        if len(row.cells) != width:
            raise _ragged(row, width)
    return width


def square(rows: list[GridRow]) -> list[GridRow]:
    if len(rows) != (width := even_width(rows)):
        has_empty_cells = any("" in row.cells for row in rows)
        hint = " (empty cells count, even after the last separator)" * has_empty_cells
        raise InputError(
            f"line {rows[0].line} to line {rows[-1].line}: the grid has {plural(len(rows), 'row')} "
            f"of {plural(width, 'square')}, and a board must be square, unless a line such as 6x8 "
            f"above it says otherwise{hint}"
        )
    return rows


def _layout(lines: list[TextLine]) -> tuple[str, int]:
    """The separator and the width under which the text holds the largest square."""
    votes = Counter(
        (separator, len(cells))
        for line in lines
        if not _SENTENCE.match(line.text)
        for separator in SEPARATORS
        if len(cells := split_cells(line.text, separator)) > bool(separator)
        if separator in DELIMITERS or {*DELIMITERS, " "}.isdisjoint("".join(cells))
    )

    def score(layout: tuple[str, int]) -> tuple[int, int, int]:
        separator, width = layout
        rows = votes[layout]
        return min(rows, width), -abs(rows - width), -SEPARATORS.index(separator)

    return max(votes, key=score, default=("", 1))


def _without_margins(rows: list[GridRow], width: int) -> tuple[list[GridRow], int]:
    """A spreadsheet may pad a grid with empty cells. That shows only if it has none inside."""
    full = [row.cells for row in rows if len(row.cells) == width]
    used = [column for column in range(width) if any(cells[column] for cells in full)]
    if (len(full) == width and len(used) == width) or len(used) < 2:
        return rows, width
    inner = slice(used[0], used[-1] + 1)
    size = inner.stop - inner.start
    has_only_marks = {cell for cells in full for cell in cells} <= POSITION - {".", "_", "-"}
    if sum(all(cells[inner]) for cells in full) != size or has_only_marks:
        return rows, width
    trimmed = [r._replace(cells=r.cells[inner]) if len(r.cells) == width else r for r in rows]
    return [row for row in trimmed if any(row.cells)], size


def _grid_rows(rows: list[GridRow], width: int) -> list[GridRow]:
    """The lines of full width. If they are too many, those that could not be rows go."""
    full = [row for row in rows if len(row.cells) == width and " " not in row.cells]
    if full and "x" in full[0].text and stated_size(full[0].text) == (len(full) - 1, width):
        return full[1:]  # 2x3 is as wide as the rows below it
    lines_with = Counter(cell for row in full for cell in set(row.cells))
    lines_with_kind = Counter(kind for row in full for kind in _kinds(row))
    surplus = len(full) - width
    grid: list[GridRow] = []
    for row in full:
        filled = [cell for cell in row.cells if cell]
        foreign = [cell for cell in filled if lines_with[cell] == 1 and cell not in POSITION]
        is_spelled = len({*filter(str.isalpha, foreign)}) > 2
        is_unlike = is_ruler(filled) or any(lines_with_kind[kind] == 1 for kind in _kinds(row))
        is_words = (is_spelled or is_unlike) and 2 * len(foreign) >= len(filled) > 0
        is_heading = not grid and (is_words or stated_size(row.text) == (width, width))
        if surplus > 0 and (is_heading or (is_words and COMMENT.match(row.text))):
            surplus -= 1
        else:
            grid.append(row)
    return grid


def _kinds(row: GridRow) -> set[tuple[bool, ...]]:
    """The names in one grid are alike: all numbers, or all capitals, or all words."""
    names = (re.sub("[0-9]+", "0", whole(cell)) for cell in {*row.cells} - (POSITION - {""}))
    return {(len(name) == 1, name.isalpha(), name.isupper(), name.isalnum()) for name in names}


def _check_aside(row: GridRow, known: set[str], width: int, *, is_above: bool, height: int) -> None:
    filled = [cell for cell in row.cells if cell.strip()]
    are_numbers = all(map(str.isdigit, known))
    familiar = sum(cell in known or (are_numbers and cell.isdigit()) for cell in filled)
    is_comment = COMMENT.match(row.text)
    is_rule = len(set(row.text) - set(" ")) == 1 and row.text[0] in "#-_*" and height == width
    if is_rule and (is_above or is_comment) and len(filled) not in (width - 1, width):
        return
    if is_above and is_stars_setting(row.text):
        return
    if familiar == len(filled) > 1 or (2 * familiar > len(filled) and height < width):
        raise _ragged(row, width)
    if not is_comment and (not is_above or _SETTING.match(row.text)):
        raise InputError(
            f"line {row.line}: {quoted(row.text)} is not a row of {plural(width, 'square')}; "
            "start a comment with #, and use a TOML problem file for settings"
        )


def _ragged(row: GridRow, width: int) -> InputError:
    if " " in row.cells:
        return InputError(f"line {row.line} has spaces between its squares, and other rows do not")
    return InputError(f"line {row.line} has {plural(len(row.cells), 'square')}, not {width}")


def is_stars_setting(text: str) -> bool:
    """Such as `stars = 2`."""
    return bool(_STARS.fullmatch(text.strip(' \t,;"')))


def _number(word: str) -> int:
    return int(word) if word.isdigit() else _NUMBERS.get(word.lower(), 0)


def _is_possible(stars: int, n: int) -> bool:
    """Two neighbouring rows hold 2k stars that do not touch, which takes 4k - 1 columns."""
    return stars == 1 or 0 < 4 * stars - 1 <= n


def stars_in(titles: Iterable[TextLine], n: int, request: Request) -> int | None:
    """How many stars the titles and comments ask for. Any other rule in a title is refused."""
    setup, found = request.setup, None
    is_settled = request.input_format or setup.variant or setup.needs_a_grid
    for number, text, _ in titles:
        text = re.sub(COLOUR_CODE, "", text)
        rule = _OTHER_RULES.search(text[:500])
        if (queens := _PLACE_QUEENS.search(text[:500])) and _number(queens[1]) != n:
            rule = queens
        if rule and not is_settled and not COMMENT.match(text):
            raise InputError(
                f"line {number}: {quoted(rule[0])} in the title may change the rules; give them as "
                "options, such as --variant or --queens, or make the title a comment with #"
            )
        words = _OTHER_NUMBERS.sub("", text[:500]) if setup.stars is None else ""
        for match in _STARS.finditer(words):
            stars = _number(match[match.lastindex or 0])
            if stars == n > 1:  # all of them, and not those in a row
                continue
            if not _is_possible(stars, n) or found not in (None, stars):
                raise InputError(
                    f"line {number}: {quoted(text)} may ask for {plural(stars, 'star')} in each "
                    f"row of a board of {n}; say how many with --stars"
                )
            found = stars
    return found

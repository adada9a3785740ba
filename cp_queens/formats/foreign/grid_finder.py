"""Finds the grids in lines of text: where each level ends, its separator, and its rows."""

import re
from collections import Counter, defaultdict
from itertools import accumulate, groupby, pairwise, product

from cp_queens.errors import InputError
from cp_queens.formats.cells import (
    COMMENT,
    DELIMITERS,
    LONGEST_ROW,
    POSITION,
    SEPARATORS,
    TextLine,
    likeliest_cells,
    split_cells,
    stated_size,
    without_comment,
    without_point,
)
from cp_queens.formats.foreign.grid_rows import GridRow, TextGrid, rows_on_one_line, symbols_in
from cp_queens.formats.foreign.titles import with_titles
from cp_queens.formats.frames import are_column_labels, without_frames
from cp_queens.formats.reading import connected_parts
from cp_queens.formats.tables import read_table
from cp_queens.formats.text import NO_FORMAT

# Such as 10x2.AAAB..., with the size and the stars before all the cells.
_HEADER_AND_CELLS = re.compile(r"(?P<header>[0-9]{1,2}x[0-9]{1,2})[.: ]\s*(?P<cells>\S{9,})")
_COMMENT_IN_WORDS = re.compile(r"\s*(#+|%|//)\s.*[^\W\d_qxQX]{3}")


class NoProblemError(InputError):
    """The text is not even a faulty problem."""

    def __init__(self) -> None:
        super().__init__(f"there is no problem in this file that cpqueens can read: {NO_FORMAT}")


def find_grids(lines: list[TextLine]) -> list[TextGrid]:
    """Find every level before any is read, so that a broken one cannot shift their numbers."""
    table = read_table(lines)
    levels = _split_levels(without_frames(table.lines))
    return [_find_grid(level)._replace(ignored=table.ignored) for level in levels]


def _split_levels(lines: list[TextLine]) -> list[list[TextLine]]:
    """Return the lines of each level: its grid, and what stands above that."""
    rows = [likeliest_cells(line.text[:LONGEST_ROW]) for line in lines]
    ends = _ends_of_grids(lines, rows) or _ends_of_one_line_levels(lines, rows)
    return [lines[start:end] for start, end in pairwise([0, *ends[:-1], len(lines)])]


def _ends_of_grids(lines: list[TextLine], rows: list[list[str]]) -> list[int]:
    """Return the index after each run of lines of one width that makes a whole square or more.

    There are none if such a run turns out to have a level on each line.
    """
    paragraphs = list(accumulate(line.follows_blank for line in lines))
    ends = []
    for (_, width), group in groupby(range(len(rows)), lambda i: (paragraphs[i], len(rows[i]))):
        run = list(group)
        if not len(run) >= width > 2:
            continue
        has_few_symbols = len({cell for i in run for cell in rows[i]}) <= 2 * width
        if not has_few_symbols or all(COMMENT.match(lines[i].text) for i in run):
            continue
        if _ends_of_lines_that_are_levels(run, lines, rows):
            return []
        ends.append(run[-1] + 1)
    return ends


def _ends_of_one_line_levels(lines: list[TextLine], rows: list[list[str]]) -> list[int]:
    """Return the index after each line that is a level, unless such lines may be one grid."""
    of_width: defaultdict[int, list[int]] = defaultdict(list)
    for index, row in enumerate(rows):
        of_width[len(row)].append(index)
    ends = []
    for width, alike in of_width.items():
        found = _ends_of_lines_that_are_levels(alike, lines, rows)
        if not found and abs(len(alike) - width) > 1:
            found = [i + 1 for i in alike if _is_a_level_on_one_line(lines[i].text)]
        ends += found
    return sorted(ends)


def _ends_of_lines_that_are_levels(
    alike: list[int], lines: list[TextLine], rows: list[list[str]]
) -> list[int]:
    """Return the index after each of some lines of one width, or none if they are one grid.

    One grid would have about a name for each row, or else be a square of connected regions.
    """
    width = len(rows[alike[0]])
    filled = [i for i in alike if sum(map(bool, rows[i])) > 1]  # not a title or a gap of a sheet
    grid = [[without_point(cell) for cell in rows[i]] for i in filled]
    names = {cell for row in grid for cell in row}
    if names <= POSITION or 2 * len(names) > width:
        return []
    others = [i for i in filled if not _is_a_level_on_one_line(lines[i].text)]
    if 2 * len(others) >= len(filled):
        return []
    if len(grid) == width:
        squares = product(range(width), range(width))
        parts = connected_parts(squares, lambda a, b: grid[a[0]][a[1]] == grid[b[0]][b[1]])
        if len(parts) == len(names):
            return []
    if others:
        number = lines[others[0]].number
        raise InputError(f"line {number} is not a whole level, as the lines around it are")
    return [i + 1 for i in filled]


def _is_a_level_on_one_line(text: str) -> bool:
    if not 15 < len(text) < LONGEST_ROW:
        return False
    headed = _HEADER_AND_CELLS.fullmatch(text)
    rows = rows_on_one_line(headed["cells"] if headed else text)
    return len(rows) > 3 and len({cell for row in rows for cell in row}) > 3


def _find_grid(lines: list[TextLine]) -> TextGrid:
    if grid := _grid_on_one_line(lines):
        return grid
    try:
        return _grid_on_several_lines(lines)
    except InputError:
        # Comments after the rows are looked for only now, since a region can be called #.
        bare = [line._replace(text=without_comment(line.text)) for line in lines]
        return _grid_on_several_lines(bare)


def _grid_on_one_line(lines: list[TextLine]) -> TextGrid | None:
    """Return the grid on the last line, if at most two titles stand above it."""
    lines = [line for line in lines if line.text.strip(" \t,;")]
    content = [line for line in lines if not COMMENT.match(line.text)]
    if not 0 < len(content) <= 3 or len(content[-1].text) > LONGEST_ROW:
        return None
    number = content[-1].number
    text = content[-1].text
    others = [GridRow(o.number, [o.text], o.text) for o in lines if o.number != number]
    if headed := _HEADER_AND_CELLS.fullmatch(text):
        others.append(GridRow(number - 1, [headed["header"]], headed["header"]))
        text = headed["cells"]
    rows = rows_on_one_line(text)
    has_a_like_line = any(len(o.text) >= len(text) - 2 and " " not in o.text for o in others)
    if not rows or has_a_like_line:
        return None
    return with_titles([GridRow(number, cells) for cells in rows], others)


def _grid_on_several_lines(lines: list[TextLine]) -> TextGrid:
    separator, width = _separator_and_width(lines)
    rows = [
        GridRow(line.number, split_cells(line.text, separator), line.text)
        for line in lines
        if separator == "\t" or line.text.strip()
    ]
    rows, width = _without_margins(rows, width)
    grid = _rows_of_the_grid(rows, width)
    are_marks = symbols_in(grid) <= {*POSITION, "0", "1"}
    if not grid or (width == 1 and len(rows) > 1 and not are_marks):
        raise NoProblemError
    in_grid = {row.line for row in grid}
    try:
        return with_titles(grid, [row for row in rows if row.line not in in_grid])
    except InputError:
        # What is wrong with a grid is worth saying only if most of the text looks like one.
        content = sum(not COMMENT.match(row.text) for row in rows)
        if are_marks or 2 * len(grid) >= max(width, content, 3):
            raise
        raise NoProblemError from None


def _separator_and_width(lines: list[TextLine]) -> tuple[str, int]:
    """Return the separator and the width under which the text holds the largest square."""
    heights: Counter[tuple[str, int]] = Counter()
    for line in lines:
        if _COMMENT_IN_WORDS.match(line.text):
            continue
        for separator in SEPARATORS:
            cells = split_cells(line.text, separator)
            if _is_split_by(separator, cells):
                heights[separator, len(cells)] += 1

    def score(layout: tuple[str, int]) -> tuple[int, int, int]:
        separator, width = layout
        height = heights[layout]
        return min(height, width), -abs(height - width), -SEPARATORS.index(separator)

    return max(heights, key=score, default=("", 1))


def _is_split_by(separator: str, cells: list[str]) -> bool:
    """Tell whether a separator explains a line: it occurs, and leaves no stronger one unused."""
    fewest_cells = 2 if separator else 1
    if len(cells) < fewest_cells:
        return False
    return separator in DELIMITERS or {*DELIMITERS, " "}.isdisjoint("".join(cells))


def _without_margins(rows: list[GridRow], width: int) -> tuple[list[GridRow], int]:
    """Remove the empty cells with which a spreadsheet pads a grid, and return the new width.

    Padding can be told from free squares only if the grid has no empty cell inside.
    """
    full = [row.cells for row in rows if len(row.cells) == width]
    used = [column for column in range(width) if any(cells[column] for cells in full)]
    if (len(full) == width and len(used) == width) or len(used) < 2:
        return rows, width
    inner = slice(used[0], used[-1] + 1)
    size = inner.stop - inner.start
    empty_means_free = {cell for cells in full for cell in cells} <= POSITION - {".", "_", "-"}
    if empty_means_free or sum(all(cells[inner]) for cells in full) != size:
        return rows, width
    trimmed = [r._replace(cells=r.cells[inner]) if len(r.cells) == width else r for r in rows]
    return [row for row in trimmed if any(row.cells)], size


def _rows_of_the_grid(rows: list[GridRow], width: int) -> list[GridRow]:
    """Return the lines of full width. If they are too many, those that read as words are left."""
    full = [row for row in rows if len(row.cells) == width and " " not in row.cells]
    if full and "x" in full[0].text and stated_size(full[0].text) == (len(full) - 1, width):
        return full[1:]  # 2x3 is as wide as the rows below it
    rows_with_cell = Counter(cell for row in full for cell in set(row.cells))
    rows_with_kind = Counter(kind for row in full for kind in _kinds_of_name(row))

    def reads_as_words(row: GridRow) -> bool:
        filled = [cell for cell in row.cells if cell]
        own = [cell for cell in filled if rows_with_cell[cell] == 1 and cell not in POSITION]
        if not filled or 2 * len(own) < len(filled):
            return False
        is_spelled = len({cell for cell in own if cell.isalpha()}) > 2
        has_its_own_kind = any(rows_with_kind[kind] == 1 for kind in _kinds_of_name(row))
        return is_spelled or has_its_own_kind or are_column_labels(filled)

    surplus = len(full) - width
    grid: list[GridRow] = []
    for row in full:
        if grid:
            is_no_row = bool(COMMENT.match(row.text)) and reads_as_words(row)
        else:
            is_no_row = reads_as_words(row) or stated_size(row.text) == (width, width)
        if surplus > 0 and is_no_row:
            surplus -= 1
        else:
            grid.append(row)
    return grid


def _kinds_of_name(row: GridRow) -> set[tuple[bool, ...]]:
    """Classify a row's names. Those of one grid are alike: all numbers, capitals or words."""
    cells = set(row.cells) - (POSITION - {""})
    names = (re.sub("[0-9]+", "0", without_point(cell)) for cell in cells)
    return {(len(name) == 1, name.isalpha(), name.isupper(), name.isalnum()) for name in names}

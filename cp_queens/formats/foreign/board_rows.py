"""What every reader of boards gives, and what a run of such rows of numbers or of marks means."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from math import isqrt
from typing import Any, Literal, NamedTuple

from cp_queens.errors import InputError, plural, quoted
from cp_queens.formats.cells import BLOCKED, FREE, QUEENS
from cp_queens.formats.own.bulk import Shelf
from cp_queens.problems.position import Placements

CHESS_NAME = re.compile(r"(?i)[Q♛♕]?([a-z][0-9]{1,2})")

RowKind = Literal["marks", "numbers", "pairs", "names", "bulk", "size", "digits", "prose"]

RowStyle = Literal["list", "bare", "set apart", "labelled", "packed", "square", "digits", "wrapped"]
"""How a row was written. Numbers that are not in a "list" may start with a serial number, the more
likely if that is "set apart" or "labelled". "packed" marks share a line with other rows.
A "square" is a line as the format `squares` writes a lone queen. "digits" stand side by side,
and a "wrapped" list takes several lines."""

_NO_SERIAL = ("list", "digits", "wrapped")

_QUEENS = QUEENS | frozenset("★☆⭐👑♚♔")
_FREE = FREE | frozenset("0□■⬜⬛◻◼░▒▓")
_OTHERS = frozenset("oO@●")
MARKS = _QUEENS | _FREE | BLOCKED | _OTHERS


class BoardRow(NamedTuple):
    kind: RowKind
    line: int
    cells: Sequence[Any] = ()  # of prose, its text
    style: RowStyle = "list"
    is_first: bool = False  # it follows a blank line, or starts a list of rows


@dataclass
class BoardContext:
    """What is known of a file's boards, from the command line or from the file itself."""

    shelf: Shelf
    reading: str | None = None  # as --input-format names it
    shape: tuple[int, int] | None = None
    queens: int | str | None = None  # None for one in each row; otherwise a number, or "any"
    base: int | None = None
    shows_walls: bool = False  # a drawing has #, which is how `solve` prints a wall
    unit: str = "line"  # what the rows' `line` counts
    skipped: list[int] = field(default_factory=list)  # the lines of titles and comments
    headers: dict[int, int] = field(default_factory=dict)  # the columns that each line names
    remarks: dict[str, None] = field(default_factory=dict)

    def remark(self, text: str) -> None:
        self.remarks[text] = None

    def error(self, line: int, message: str) -> InputError:
        return InputError(f"{self.unit} {line}: {message}")

    def two_readings(self, line: int, **readings: str) -> InputError:
        named = (f"{words} (--input-format {name})" for name, words in readings.items())
        return self.error(line, f"this could be {', or '.join(named)}; say which")


def settle_numbers(rows: list[BoardRow], context: BoardContext) -> list[BoardRow]:
    """Lines of numbers are columns, perhaps numbered or joined; a matrix of 0 and 1; or pairs.

    The shape of the text decides among them, and never whether a board comes out valid.
    Afterwards, every row of numbers is the columns of one board.
    """
    rows = _without_serials(rows, context)
    has_positions = any(row.kind in ("pairs", "bulk") for row in rows)
    settled: list[BoardRow] = []
    for (kind, width, is_binary), group in groupby(rows, key=_shape):
        run = list(group)
        if kind != "numbers" or context.reading == "columns":
            settled += run
        elif is_binary and (marks := _matrices(run, width, context)):
            settled += marks
        elif width == 2 and not are_boards_of_two(run, context):
            settled += _pairs(run, context, has_positions)
        else:
            settled += (board for row in run for board in _unjoined(row, context))
    return settled


def _shape(row: BoardRow) -> tuple[str, int, bool]:
    """Its kind, its width, and whether it could be a row of a matrix."""
    if row.kind != "numbers":
        return row.kind, 0, False
    width = len(row.cells)
    has_one_mark = width > 3 and row.cells.count(0) == width - 1
    return row.kind, width, width > 2 and (has_one_mark or set(row.cells) <= {0, 1})


def _fit(boards: list[list[int]]) -> bool:
    """Whether these can be columns, all counted from 0 or all from 1."""
    return any(all(base <= min(b) and max(b) < len(b) + base for b in boards) for base in (0, 1))


def _without_serials(rows: list[BoardRow], context: BoardContext) -> list[BoardRow]:
    lines = [row for row in rows if row.kind == "numbers"]
    if not lines or context.reading not in (None, "numbered"):
        return rows
    if context.reading is None and not _are_numbered(lines, context):
        return rows
    if short := next((row for row in lines if len(row.cells) < 2), None):
        raise context.error(short.line, "there is no board after the serial number")
    context.remark("The first number on each line was read as a serial number.")
    return [row._replace(cells=row.cells[1:]) if row.kind == "numbers" else row for row in rows]


def _are_numbered(lines: list[BoardRow], context: BoardContext) -> bool:
    first, width = lines[0], len(lines[0].cells)
    if width < 5 or any(row.style in _NO_SERIAL or len(row.cells) != width for row in lines):
        return False
    is_counting = all(b.cells[0] == a.cells[0] + 1 for a, b in pairwise(lines))
    is_marked = first.style in ("set apart", "labelled") or len(set(first.cells[1:])) == width - 1
    if not is_counting or (len(lines) == 1 and not (is_marked and first.cells[0] == 1)):
        return False
    if not _fit([[*row.cells[1:]] for row in lines]):
        return False
    if context.shape and context.shape[0] in (width, width - 1):
        return context.shape[0] == width - 1
    if first.style == "labelled" or not _fit([[*row.cells] for row in lines]):
        return True
    raise context.two_readings(
        first.line,
        columns=f"the columns of a board of {width}",
        numbered=f"a serial number and a board of {width - 1}",
    )


def _matrices(run: list[BoardRow], width: int, context: BoardContext) -> list[BoardRow]:
    """Lines of 0 and 1 as rows of marks, if they make whole boards or are a whole board each."""
    side = isqrt(width)
    rows, columns = context.shape or (side, side)
    height = rows if context.shape and columns == width else width
    is_drawn = len(run) % height == 0
    is_flat = rows * columns == width and rows > 2 and all(1 in row.cells for row in run)
    if context.reading in ("drawing", "matrix"):
        is_drawn, is_flat = context.reading == "drawing", context.reading == "matrix"
        if is_flat and rows * columns != width:
            raise context.error(run[0].line, f"{plural(width, 'number')} do not make a whole board")
    elif is_flat and len(run) > 1 and sum(sum(row.cells) for row in run) < 2 * len(run):
        is_drawn, is_flat = True, False  # each line has a row's share of queens, not a board's
    elif is_flat and is_drawn and not context.shape:
        raise context.two_readings(
            run[0].line, drawing=f"a row of a board of {width}", matrix=f"a whole board of {side}"
        )
    has_one_zero = all(row.cells.count(0) == 1 for row in run)
    if is_drawn and width > 3 and has_one_zero and context.queens is None:
        raise context.error(run[0].line, "the queens could be 0 or 1; draw them as Q")
    marks = [r._replace(kind="marks", cells="".join(".Q"[c != 0] for c in r.cells)) for r in run]
    if not is_flat:
        return [row._replace(style="list") for row in marks] if is_drawn else []
    context.remark("A line of 0 and 1 was read as a whole board, row by row.")
    return [
        BoardRow("marks", row.line, row.cells[start : start + columns], is_first=not start)
        for row in marks
        for start in range(0, width, columns)
    ]


def are_boards_of_two(rows: Sequence[BoardRow], context: BoardContext) -> bool:
    if context.reading in ("columns", "pairs", "squares") or context.shape == (1, 1):
        return context.reading == "columns"
    numbers = {number for row in rows for number in row.cells}
    return context.queens is None and len(rows) <= 4 and (numbers <= {0, 1} or numbers <= {1, 2})


def _pairs(run: list[BoardRow], context: BoardContext, has_positions: bool) -> Iterator[BoardRow]:
    """A pair on each line. Blank lines part the boards, unless they stand between all the pairs."""
    may_be_alone = context.queens == "any" and all(row.style == "square" for row in run)
    if may_be_alone and len(run) > 1 and not has_positions and not context.reading:
        raise context.two_readings(
            run[0].line,
            pairs=f"one position of {len(run)} queens",
            squares=f"{len(run)} positions of one queen",
        )
    is_alone = context.queens == 1 or may_be_alone
    if context.reading == "squares" or (is_alone and not context.reading):
        context.remark("A pair on a line of its own was read as a position with one queen.")
        yield from (BoardRow("pairs", row.line, [row.cells]) for row in run)
        return
    starts = [index for index, row in enumerate(run) if row.is_first or not index]
    is_uneven = len({b - a for a, b in pairwise([*starts, len(run)])}) > 1
    if is_uneven and context.queens is None and len({row.cells[0] for row in run}) == len(run):
        raise context.error(run[starts[1]].line, "a blank line above parts what may be one board")
    for start, end in pairwise([*(starts if len(starts) < len(run) else [0]), len(run)]):
        yield BoardRow("pairs", run[start].line, [row.cells for row in run[start:end]])


def _unjoined(row: BoardRow, context: BoardContext) -> list[BoardRow]:
    """Several boards with nothing between them use the columns of only one."""
    width = len(row.cells)
    size = max(row.cells) + (0 in row.cells)
    is_whole = 0 < size <= width and width % size == 0 and min(row.cells) >= 0
    if context.reading == "joined":
        size = context.shape[0] if context.shape else size
        if not 0 < size <= width or width % size:
            raise context.error(row.line, f"{plural(width, 'number')} make no boards of {size}")
    elif not is_whole or not 3 < size < width or row.style in ("list", "digits"):
        return [row]
    elif not context.shape:
        raise context.two_readings(
            row.line, columns=f"one board of {width}", joined=f"{width // size} boards of {size}"
        )
    elif context.shape[0] != size:
        return [row]
    return [row._replace(cells=row.cells[start : start + size]) for start in range(0, width, size)]


def drawings(rows: list[BoardRow], context: BoardContext) -> Iterator[Placements]:
    rows = _without_rules(rows)
    packed = {row.line for row in rows if row.style == "packed"}
    if packed and len(packed) % len(rows[0].cells) == 0 and context.reading != "drawing":
        raise context.error(
            rows[0].line,
            "these could be boards side by side, which cannot be read, "
            "or a board on each line (--input-format drawing)",
        )
    heights = _paragraph_heights(rows)
    start = 0
    while start < len(rows):
        first, width = rows[start], len(rows[start].cells)
        if _is_dashes(first) and context.queens is None:  # a rule between boards
            start += 1
            continue
        if context.shape and context.shape[1] == width:
            height = context.shape[0]
        elif context.queens is not None or _are_rectangles(heights, width):
            height = heights.get(start, width)
        else:
            height = width
        drawing = rows[start : start + height]
        for row in drawing:
            if len(row.cells) != width:
                raise InputError(
                    f"{context.unit} {row.line} has {plural(len(row.cells), 'square')}, not {width}"
                )
        if len(drawing) < height or (height != width and context.queens is None):
            raise context.error(
                first.line,
                f"this board has {plural(len(drawing), 'row')}, not {max(height, width)}"
                + f"; for a rectangle, add --problem {len(drawing)}x{width}" * (not context.shape),
            )
        marks = _queen_marks(drawing, context)
        cells = [row.cells for row in drawing]
        queens = [(r, c) for r, row in enumerate(cells) for c, x in enumerate(row) if x in marks]
        yield Placements.of_queens(height, width, queens, first.line)
        start += height


def _is_dashes(row: BoardRow) -> bool:
    return len(row.cells) > 2 and set(row.cells) == {"-"}


def _without_rules(rows: list[BoardRow]) -> list[BoardRow]:
    """A line of dashes or underscores is a rule unless it is as wide as the rows of squares."""
    widths = {len(row.cells) for row in rows if set(row.cells) not in ({"-"}, {"_"})}
    return [row for row in rows if len(row.cells) in widths or not (widths or _is_dashes(row))]


def _paragraph_heights(rows: list[BoardRow]) -> dict[int, int]:
    starts = [index for index, row in enumerate(rows) if row.is_first or not index]
    return {start: end - start for start, end in pairwise([*starts, len(rows)])}


def _are_rectangles(heights: dict[int, int], width: int) -> bool:
    """Otherwise a blank line may stand anywhere in a drawing, or between all its rows."""
    height = heights[0]
    if height == 1 or height % width == 0 or len(heights) * height == width:
        return False
    return len(heights) > 1 and heights.get(height) == height


def _queen_marks(drawing: list[BoardRow], context: BoardContext) -> frozenset[str]:
    """Where there is no Q, the queens are the one mark that stands out from the squares."""
    counts = Counter(cell for row in drawing for cell in row.cells)
    if not _QUEENS.isdisjoint(counts):
        for row in drawing if not _OTHERS.isdisjoint(counts) else []:
            if stray := _OTHERS.intersection(row.cells):
                raise context.error(row.line, f"{quoted(min(stray))} could be a queen or a square")
        return _QUEENS
    if counts.total() == 1:
        return frozenset()
    walls = "#" if context.queens is not None else ""
    marks = [mark for mark, _ in counts.most_common() if mark not in _FREE and mark != walls]
    if len(counts) == len(marks) == 2 and counts[marks[0]] > counts[marks[1]]:
        del marks[0]  # it stands for the free squares
    if len(marks) > 1:
        named = " or ".join(map(quoted, marks))
        raise context.error(drawing[0].line, f"the queens could be {named}; draw them as Q")
    for mark in marks:
        context.remark(f"The queens were taken to be the squares marked {mark}.")
    return frozenset(marks)

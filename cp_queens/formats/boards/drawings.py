"""Cuts rows of marks into drawings, and finds the pieces in each."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from cp_queens.errors import InputError, plural, quoted
from cp_queens.formats.boards.context import BoardContext, BoardRow, Shape
from cp_queens.formats.cells import BLOCKED, FREE, QUEENS
from cp_queens.formats.text import errors_at

ONE_OF_A_MATRIX = "1"

_QUEENS = QUEENS | frozenset("★☆⭐👑♚♔")
_FREE = FREE | frozenset("0□■⬜⬛◻◼░▒▓")
_QUEEN_OR_FREE = frozenset("oO@●")
MARKS = _QUEENS | _FREE | BLOCKED | _QUEEN_OR_FREE
"""What people draw a square of a board of queens with."""

_AS_QUEENS = dict.fromkeys([*_QUEENS, ONE_OF_A_MATRIX], 0)


class ReadBoard(NamedTuple):
    """One board that has been read."""

    shape: Shape
    line: int
    literals: list[int]  # for each piece, its square's number times the depth, plus its group


def read_drawings(rows: list[BoardRow], context: BoardContext) -> Iterator[ReadBoard]:
    """Yield the boards in consecutive rows of marks."""
    depth = context.depth
    rows = _without_trailing_separators(_without_rules(rows), context)
    for drawing in _cut(rows, context):
        cells = [cell for row in drawing for cell in row.cells]
        groups = _groups_of_marks(cells, drawing, context)
        literals = [k * depth + groups[cell] for k, cell in enumerate(cells) if cell in groups]
        yield ReadBoard((len(drawing), len(drawing[0].cells)), drawing[0].line, literals)


def paragraph_starts(rows: Sequence[BoardRow]) -> list[int]:
    return [index for index, row in enumerate(rows) if row.is_first or index == 0]


def _without_rules(rows: list[BoardRow]) -> list[BoardRow]:
    """Drop each line of dashes or underscores, unless it can be a row of free squares."""
    drawn = [row for row in rows if set(row.cells) not in ({"-"}, {"_"})]
    if len(drawn) == len(rows):
        return rows
    marks = {cell for row in drawn for cell in row.cells}
    if not drawn or ("." in marks and "-" not in marks):
        rows = [row for row in rows if not _is_dashes(row)]
    widths = {len(row.cells) for row in drawn}
    return [row for row in rows if len(row.cells) in widths or not drawn]


def _without_trailing_separators(rows: list[BoardRow], context: BoardContext) -> list[BoardRow]:
    """Drop an empty last cell from every row, if that gives them the problem's width."""
    if context.shape is None:
        return rows
    width = context.shape[1]
    if all(
        row.style != "list" and len(row.cells) == width + 1 and row.cells[-1] == "" for row in rows
    ):
        return [row._replace(cells=row.cells[:-1]) for row in rows]
    return rows


def _is_dashes(row: BoardRow) -> bool:
    return len(row.cells) > 2 and row.cells[0] == "-" and set(row.cells) == {"-"}


def _cut(rows: list[BoardRow], context: BoardContext) -> Iterator[list[BoardRow]]:
    """Yield the rows of each drawing."""
    _refuse_boards_side_by_side(rows, context)
    _refuse_empty_rows_among_letters(rows, context)
    heights = {start: end - start for start, end in pairwise([*paragraph_starts(rows), len(rows)])}
    # Queens that fall short of the problem's rows are refused; other pieces are of another size.
    height = context.shape[0] if context.shape else 1
    fit_the_problem = not context.letters or len(rows) % height == 0
    start = 0
    while start < len(rows):
        if context.queens is None and _is_dashes(rows[start]):  # a rule between boards
            start += 1
            continue
        width = len(rows[start].cells)
        if stated := rows[start].shape:
            height = stated[0]
        elif context.shape and context.shape[1] == width and fit_the_problem:
            height = context.shape[0]
        elif context.queens is not None or _are_rectangles(heights, width):
            height = heights.get(start, width)
        else:
            height = width
        drawing = rows[start : start + height]
        _need_shape(drawing, height, width, context)
        yield drawing
        start += height


def _refuse_boards_side_by_side(rows: list[BoardRow], context: BoardContext) -> None:
    packed = {row.line for row in rows if row.style == "packed"}
    if packed and len(packed) % len(rows[0].cells) == 0 and context.reading != "drawing":
        raise context.error(
            rows[0].line,
            "these could be boards side by side, which cannot be read, "
            "or a board on each line (--input-format drawing)",
        )


def _refuse_empty_rows_among_letters(rows: list[BoardRow], context: BoardContext) -> None:
    """Refuse a spreadsheet's empty row, unless the rows make whole boards that are not empty."""
    if not context.letters or context.shape is None:
        return
    height = context.shape[0]
    boards = (rows[start : start + height] for start in range(0, len(rows), height))
    if len(rows) % height == 0 and all(any(any(row.cells) for row in each) for each in boards):
        return
    for row in rows:
        if not any(row.cells):
            message = "this could be a row of free squares or a gap; leave a gap's line blank"
            raise context.error(row.line, message)


def _are_rectangles(heights: dict[int, int], width: int) -> bool:
    """Tell whether the paragraphs are boards of one height that are not square.

    Otherwise a blank line may stand anywhere in a drawing, or between all its rows.
    """
    height = heights[0]
    if height == 1 or height % width == 0 or len(heights) * height == width:
        return False
    return len(heights) > 1 and heights.get(height) == height


def _need_shape(drawing: list[BoardRow], height: int, width: int, context: BoardContext) -> None:
    for row in drawing:
        if len(row.cells) != width:
            raise InputError(
                f"{context.place(row.line)} has {plural(len(row.cells), 'square')}, not {width}"
            )
    if len(drawing) < height or (height != width and context.queens is None):
        wanted = height if len(drawing) < height else width
        message = f"this board has {plural(len(drawing), 'row')}, not {wanted}"
        if context.shape is None:
            message += f"; for a rectangle, add --problem {len(drawing)}x{width}"
        raise context.error(drawing[0].line, message)


def _groups_of_marks(
    cells: list[str], drawing: list[BoardRow], context: BoardContext
) -> Mapping[str, int]:
    """Return the group for each mark that stands for a piece in a drawing."""
    marks = set(cells)
    groups = context.letters or _AS_QUEENS
    if context.letters:
        unknown = marks - groups.keys() - (MARKS - _QUEENS) - {ONE_OF_A_MATRIX}
        if unknown:
            message = f"no piece is marked {quoted(min(unknown))}; {context.legend()}"
            raise context.error(drawing[0].line, message)
    if not marks.isdisjoint(groups):
        if not marks.isdisjoint(_QUEEN_OR_FREE):
            _refuse_unclear_mark(drawing, context)
        return groups
    mark = _mark_that_stands_out(cells, drawing[0].line, context)
    if mark is None:
        return {}
    with errors_at(context.place(drawing[0].line)):
        return {mark: context.group_named(None)}


def _refuse_unclear_mark(drawing: list[BoardRow], context: BoardContext) -> None:
    for row in drawing:
        if unclear := _QUEEN_OR_FREE.intersection(row.cells):
            raise context.error(row.line, f"{quoted(min(unclear))} could be a queen or a square")


def _mark_that_stands_out(cells: list[str], line: int, context: BoardContext) -> str | None:
    """Return the mark of the pieces in a drawing with none of the usual ones, if it has pieces."""
    if len(cells) == 1:
        return None
    counts = Counter(cells)
    empty = _FREE if context.queens is None else _FREE | {"#"}
    marks = [mark for mark, _ in counts.most_common() if mark not in empty]
    if len(counts) == len(marks) == 2 and counts[marks[0]] > counts[marks[1]]:
        del marks[0]  # it stands for the free squares
    if len(marks) > 1:
        named = " or ".join(map(quoted, marks))
        raise context.error(line, f"the queens could be {named}; draw them as Q")
    if not marks:
        return None
    pieces = "pieces" if context.letters else "queens"
    context.remark(f"The {pieces} were taken to be the squares marked {marks[0]}.")
    return marks[0]

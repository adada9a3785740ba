"""Decides what lines of numbers mean: columns, numbered or joined; a matrix; pairs; or a model.

The shape of the text decides among them, and never whether a board comes out valid.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from math import isqrt

from cp_queens.errors import plural
from cp_queens.formats.boards.context import BoardContext, BoardRow
from cp_queens.formats.boards.drawings import ONE_OF_A_MATRIX, paragraph_starts
from cp_queens.formats.boards.sat import need_every_square

_STYLES_WITHOUT_SERIAL = ("list", "digits", "wrapped")


def settle_numbers(rows: list[BoardRow], context: BoardContext) -> list[BoardRow]:
    """Return the rows, such that each that is still of numbers is the columns of one board."""
    rows = [_as_model(row, context) if _is_a_model(row) else row for row in rows]
    rows = _without_serials(rows, context)
    has_positions = any(row.kind in ("pairs", "pieces", "block") for row in rows)
    settled: list[BoardRow] = []
    for (kind, width, is_binary), group in groupby(rows, key=_form):
        run = list(group)
        if kind != "numbers" or context.reading == "columns":
            settled += run
        elif is_binary and (marks := _as_matrices(run, context)):
            settled += marks
        elif width == 2 and not are_boards_of_two(run, context):
            settled += _as_pairs(run, context, has_positions)
        else:
            settled += (board for row in run for board in _split_joined(row, context))
    return settled


def _is_a_model(row: BoardRow) -> bool:
    """Tell whether numbers count from 1, some with a minus sign, as a SAT solver's literals do."""
    if row.kind != "numbers" or len(row.cells) < 4 or min(row.cells) >= 0:
        return False
    literals = row.cells[:-1] if row.cells[-1] == 0 else row.cells
    return all(abs(literal) == variable for variable, literal in enumerate(literals, 1))


def _as_model(row: BoardRow, context: BoardContext) -> BoardRow:
    if row.cells[-1] != 0:
        need_every_square(set(row.cells), row.line, context)
    context.remark("Numbers with signs were read as a SAT solver's model.")
    return row._replace(kind="model")


def _form(row: BoardRow) -> tuple[str, int, bool]:
    """Return a row's kind, its width, and whether it could be a row of a matrix."""
    if row.kind != "numbers":
        return row.kind, 0, False
    width = len(row.cells)
    has_one_mark = width > 3 and row.cells.count(0) == width - 1
    return row.kind, width, width > 2 and (has_one_mark or set(row.cells) <= {0, 1})


def _without_serials(rows: list[BoardRow], context: BoardContext) -> list[BoardRow]:
    lines = [row for row in rows if row.kind == "numbers"]
    if not lines or context.reading not in (None, "numbered"):
        return rows
    if context.reading is None and not _are_numbered(lines, context):
        return rows
    for row in lines:
        if len(row.cells) < 2:
            raise context.error(row.line, "there is no board after the serial number")
    context.remark("The first number on each line was read as a serial number.")
    return [row._replace(cells=row.cells[1:]) if row.kind == "numbers" else row for row in rows]


def _are_numbered(lines: list[BoardRow], context: BoardContext) -> bool:
    """Tell whether the first number of each line counts the boards. Refuse if it may or may not."""
    first = lines[0]
    width = len(first.cells)
    if width < 5:
        return False
    if any(row.style in _STYLES_WITHOUT_SERIAL or len(row.cells) != width for row in lines):
        return False
    if len(lines) == 1:
        stands_out = first.style in ("set apart", "labelled")
        the_rest_differ = len(set(first.cells[1:])) == width - 1
        is_counting = first.cells[0] == 1 and (stands_out or the_rest_differ)
    else:
        is_counting = all(b.cells[0] == a.cells[0] + 1 for a, b in pairwise(lines))
    if not is_counting or not _can_be_columns([row.cells[1:] for row in lines]):
        return False
    if context.shape and context.shape[0] in (width, width - 1):
        return context.shape[0] == width - 1
    if first.style == "labelled" or not _can_be_columns([row.cells for row in lines]):
        return True
    raise context.two_readings(
        first.line,
        columns=f"the columns of a board of {width}",
        numbered=f"a serial number and a board of {width - 1}",
    )


def _can_be_columns(boards: list[Sequence[int]]) -> bool:
    """Tell whether all the numbers are on the board, when counted from 0 or when from 1."""
    return any(all(base <= min(b) and max(b) < len(b) + base for b in boards) for base in (0, 1))


def _as_matrices(run: list[BoardRow], context: BoardContext) -> list[BoardRow]:
    """Return lines of 0 and 1 as rows of marks, if they make whole boards or are one each."""
    width = len(run[0].cells)
    rows, columns = context.shape or (isqrt(width), isqrt(width))
    is_drawn, is_flat = _layouts_of_matrix(run, rows, columns, context)
    has_one_zero = all(row.cells.count(0) == 1 for row in run)
    if is_drawn and width > 3 and has_one_zero and context.queens is None:
        raise context.error(run[0].line, "the queens could be 0 or 1; draw them as Q")
    if is_flat:
        context.remark("A line of 0 and 1 was read as a whole board, row by row.")
        return [
            BoardRow("marks", row.line, _marks(row.cells[at : at + columns]), is_first=at == 0)
            for row in run
            for at in range(0, width, columns)
        ]
    if is_drawn:
        return [row._replace(kind="marks", cells=_marks(row.cells), style="list") for row in run]
    return []


def _layouts_of_matrix(
    run: list[BoardRow], rows: int, columns: int, context: BoardContext
) -> tuple[bool, bool]:
    """Tell whether each line can be a row of a board, and whether it can be a whole board."""
    first = run[0]
    width = len(first.cells)
    if context.reading == "drawing":
        return True, False
    if context.reading == "matrix":
        if rows * columns != width:
            raise context.error(first.line, f"{plural(width, 'number')} do not make a whole board")
        return False, True
    height = rows if context.shape and columns == width else width
    is_drawn = len(run) % height == 0
    is_flat = rows * columns == width and rows > 2 and all(1 in row.cells for row in run)
    if is_flat and len(run) > 1 and sum(sum(row.cells) for row in run) < 2 * len(run):
        return True, False  # each line has a row's share of queens, and not a board's
    if is_flat and is_drawn and not context.shape:
        raise context.two_readings(
            first.line, drawing=f"a row of a board of {width}", matrix=f"a whole board of {rows}"
        )
    return is_drawn, is_flat


def _marks(numbers: Sequence[int]) -> str:
    return "".join(ONE_OF_A_MATRIX if number else "." for number in numbers)


def are_boards_of_two(rows: Sequence[BoardRow], context: BoardContext) -> bool:
    """Tell whether rows of two numbers are the columns of 2 x 2 boards, and not squares."""
    if context.reading in ("columns", "pairs", "squares") or context.shape == (1, 1):
        return context.reading == "columns"
    numbers = {number for row in rows for number in row.cells}
    return context.queens is None and len(rows) <= 4 and (numbers <= {0, 1} or numbers <= {1, 2})


def _as_pairs(
    run: list[BoardRow], context: BoardContext, has_positions: bool
) -> Iterator[BoardRow]:
    """Read a pair on each line. Blank lines part the boards, unless they part all the pairs."""
    if _is_each_a_position(run, context, has_positions):
        if not context.letters:
            context.remark("A pair on a line of its own was read as a position with one queen.")
        yield from (BoardRow("pairs", row.line, [row.cells]) for row in run)
        return
    starts = paragraph_starts(run)
    is_uneven = len({end - start for start, end in pairwise([*starts, len(run)])}) > 1
    if is_uneven and context.queens is None and len({row.cells[0] for row in run}) == len(run):
        raise context.error(run[starts[1]].line, "a blank line above parts what may be one board")
    if len(starts) == len(run):
        starts = [0]
    for start, end in pairwise([*starts, len(run)]):
        yield BoardRow("pairs", run[start].line, [row.cells for row in run[start:end]])


def _is_each_a_position(run: list[BoardRow], context: BoardContext, has_positions: bool) -> bool:
    """Tell whether a pair on a line of its own is a whole position, with one piece."""
    if context.reading is not None:
        return context.reading == "squares"
    if context.queens != "any" or any(row.style != "square" for row in run):
        return context.queens == 1
    if len(run) == 1 or has_positions or context.letters:
        return True
    raise context.two_readings(
        run[0].line,
        pairs=f"one position of {len(run)} queens",
        squares=f"{len(run)} positions of one queen",
    )


def _split_joined(row: BoardRow, context: BoardContext) -> list[BoardRow]:
    """Split several boards with nothing between them. They use the columns of only one."""
    width = len(row.cells)
    size = max(row.cells) + 1 if 0 in row.cells else max(row.cells)
    if context.reading == "joined":
        if context.shape:
            size = context.shape[0]
        if not 0 < size <= width or width % size:
            raise context.error(row.line, f"{plural(width, 'number')} make no boards of {size}")
    else:
        may_be_joined = 3 < size < width and width % size == 0 and min(row.cells) >= 0
        if not may_be_joined or row.style in ("list", "digits"):
            return [row]
        if context.shape is None:
            raise context.two_readings(
                row.line,
                columns=f"one board of {width}",
                joined=f"{width // size} boards of {size}",
            )
        if context.shape[0] != size:
            return [row]
    return [row._replace(cells=row.cells[start : start + size]) for start in range(0, width, size)]
